"""Brings rows into a form in which plain floating-point differences are accurate."""

import math
from functools import partial

import numpy as np
from numpy.typing import DTypeLike

from clustergrade.distances.exact_differences import cross_difference, joined
from clustergrade.distances.metrics.magnitudes import Extent, Scale, near_one, probe
from clustergrade.distances.row_blocks import Block, RowBlocks
from clustergrade.inputs.arrays.matrix import in_two_parts, is_past_float64
from clustergrade.utils.typing import Floats, Integers, Matrix

# Float32 sums over more columns than this could drift past the promised accuracy.
_WIDEST_FLOAT32 = 8192
# Directions closer than this lose digits when each is rounded to unit length by itself.
_NEARLY_PARALLEL = 1e-4
# Subtracting a value that is this many times the others would cost them their digits.
OUTLYING = 2.0**20
# Rows of this length have a squared distance of 1 - cos.
_LENGTH = math.sqrt(0.5)


def as_dtype(points: RowBlocks, dtype: DTypeLike) -> RowBlocks:
    return points if _dtype(points) == dtype else points.then(partial(np.asarray, dtype=dtype))


def _dtype(points: RowBlocks) -> np.dtype[np.generic]:
    known = isinstance(points.source.dtype, np.dtype) and not points.conversions
    dtype: np.dtype[np.generic] = points.source.dtype if known else points.take(slice(0, 1)).dtype
    return dtype


def as_floats(
    points: RowBlocks, extent: Extent, narrow: bool
) -> tuple[RowBlocks, np.dtype[np.generic]]:
    """For metrics that depend on differences alone. ``narrow`` lets float32 stay float32."""
    given = _dtype(points)
    dtype: np.dtype[np.generic] = np.dtype(np.float64)
    if given.kind in "iu" and extent.largest >= 2**53:
        rows = np.sort(probe(points), axis=0)
        points = points.then(partial(_integers_from, rows[len(rows) // 2]))
        if any(rounds for _, rounds in points.stream(lambda block: block.imag.any(), light=True)):
            return points, np.dtype(np.complex128)
        points = points.then(joined)
    elif given.itemsize > 8:
        dtype = given
    elif given.kind == "f" and given.itemsize < 8 and narrow and points.columns <= _WIDEST_FLOAT32:
        dtype = np.dtype(np.float32 if extent.fits_float32() else np.float64)
    return as_dtype(points, dtype), dtype


def _integers_from(origin: Integers, block: Block) -> Block:
    """The differences in float64, with what that rounds away as their imaginary part."""
    parts = in_two_parts(block) - in_two_parts(origin)
    rounded = joined(parts)
    return rounded + 1j * (parts.real - rounded + parts.imag)


def directions(points: RowBlocks, centred: bool) -> RowBlocks:
    """Rows whose squared distances are the cosine distances, or if centred the correlation ones."""
    refusals = points.stream(_refuse_directionless, lambda span: (span.start, centred), light=True)
    for _ in refusals:
        pass
    if centred:
        points = points.then(_less_row_mean)
    rows = probe(points).astype(np.float64)
    probed = _to_length(rows)
    if np.abs(probed - probed[0]).max() < _NEARLY_PARALLEL:
        return as_dtype(points, np.float64).then(
            partial(_beside, near_one(rows[0], abs(rows[0]).max()))
        )
    if not points.compiled:
        return as_dtype(points, np.float64).then(_to_length)
    from clustergrade.distances.kernels.rowwise import to_length

    if _dtype(points) != np.float32:
        points = as_dtype(points, np.float64)
    return points.then(partial(to_length, length=_LENGTH))


def _refuse_directionless(block: Block, first: int, centred: bool) -> None:
    # Two columns rule out nearly every row.
    flat = block[:, 0] if centred else np.zeros(len(block), block.dtype)
    suspects = np.flatnonzero((block[:, 0] == flat) & (block[:, -1] == flat))
    found = suspects[(block[suspects] == flat[suspects, None]).all(axis=1)]
    if len(found):
        raise directionless(first + found[0], centred)


def directionless(row: int, centred: bool) -> ValueError:
    kind, metric = ("constant", "correlation") if centred else ("a zero vector", "cosine")
    return ValueError(f"X's row {row} is {kind}, so its {metric} distance is undefined.")


def _less_row_mean(block: Block) -> Floats:
    shifted = np.subtract(block, block[:, :1], dtype=np.result_type(block, np.float64))
    shifted -= shifted.mean(axis=1, keepdims=True)
    return shifted  # type: ignore[no-any-return]


def _to_length(block: Floats) -> Floats:
    # Dividing by the largest entry averts overflow, and makes exact multiples exactly equal.
    units = block / np.abs(block).max(axis=1, keepdims=True)
    units *= (_LENGTH / np.sqrt(np.einsum("ij,ij->i", units, units)))[:, None]
    return units  # type: ignore[no-any-return]


def _beside(reference: Floats, block: Block) -> Floats:
    """Each row's direction less the reference's, without rounding either of them first."""
    rows, pivot = near_one(block, abs(block).max(axis=1, keepdims=True)), abs(reference).argmax()
    gaps = _to_length(rows) - _to_length(reference[None])
    near = np.abs(gaps).max(axis=1) < abs(reference[pivot]) / np.linalg.norm(reference) / 4
    rows, pivots = rows[near], rows[near, pivot, None]
    # Scaled to agree with the reference at the pivot, a row is the reference plus this step.
    step = cross_difference(rows, reference[pivot], reference, pivots) / pivots
    growth = np.einsum("ij,ij->i", step, 2 * reference + step)[:, None]
    before = math.sqrt(reference @ reference)
    after = np.sqrt(before**2 + growth)
    gaps[near] = _LENGTH * (step - reference * growth / (before * (before + after))) / after
    return gaps


def whitened(
    points: RowBlocks, weights: Floats | None, matrix: Floats | None, diagonal: bool
) -> RowBlocks:
    """Rows whose Euclidean distances are the Mahalanobis ones, or if diagonal the standardised.

    ``matrix`` is the inverse covariance or the variances; without it they come from all rows.
    """
    rows = probe(points)
    origin = np.where(np.abs(rows[0]) / OUTLYING > np.median(np.abs(rows), axis=0), 0, rows[0])
    if matrix is None:
        covariance = _covariance(points, origin, weights, diagonal)
        spread = np.sqrt(covariance if diagonal else np.diag(covariance))
        if not spread.all():
            raise ValueError(f"X's column {spread.argmin()} is constant, so it cannot be scaled.")
        factor = 1 / spread
        if not diagonal:
            variances, axes = np.linalg.eigh(covariance / spread / spread[:, None])
            if variances[0] < variances[-1] * len(spread) * np.finfo(float).eps:
                raise ValueError(
                    f"X's column {np.abs(axes[:, 0]).argmax()} is a combination of the others, "
                    "so the Mahalanobis distance is undefined."
                )
            factor = axes / np.sqrt(variances) / spread[:, None]
    elif diagonal:
        factor = 1 / np.sqrt(matrix)
    else:
        spread = np.sqrt(np.abs(np.diag(matrix))) + (np.diag(matrix) == 0)
        strengths, axes = np.linalg.eigh((matrix + matrix.T) / 2 / spread / spread[:, None])
        if strengths[0] < -1e-9 * strengths[-1]:
            raise ValueError("VI is not an inverse covariance: it has a negative eigenvalue.")
        factor = axes * np.sqrt(strengths.clip(0)) * spread[:, None]
    return points.then(partial(_whiten, origin, factor))


def _whiten(origin: Floats, factor: Floats, block: Block) -> Block:
    centred = joined(block - origin)
    return centred * factor if factor.ndim == 1 else centred @ factor


def _covariance(
    points: RowBlocks, origin: Floats, weights: Floats | None, diagonal: bool
) -> Floats:
    counts = np.ones(points.rows) if weights is None else weights
    sums = points.stream(lambda block, w: w @ joined(block - origin), lambda span: (counts[span],))
    mean = sum(part for _, part in sums) / counts.sum()

    def products(block: Block, w: Floats) -> Floats:
        centred = joined(block - origin) - mean
        return np.asarray(w @ centred**2 if diagonal else (centred.T * w) @ centred)

    parts = points.stream(products, lambda span: (counts[span],))
    return np.asarray(sum(part for _, part in parts) / max(counts.sum() - 1, 1))


def compact_sparse(matrix: Matrix, scale: Scale, as_directions: bool) -> Matrix:
    """A float64 copy without empty columns, scaled by a power of two or to length sqrt(1/2)."""
    from scipy.sparse import csr_array

    used, columns, counts = np.unique(matrix.indices, return_inverse=True, return_counts=True)
    values, lengths = matrix.data, np.diff(matrix.indptr)
    if as_directions:
        rows = np.repeat(np.arange(len(lengths)), lengths)
        values, largest = values.astype(float), np.zeros(len(lengths))
        np.maximum.at(largest, rows, np.abs(values))
        if not largest.all():
            raise directionless(int(largest.argmin()), centred=False)
        values /= largest[rows]
        values /= np.sqrt(2 * np.bincount(rows, values**2))[rows]
    values = in_two_parts(values) if is_past_float64(values) else scale.shifted(joined(values))
    # A column that every row fills may carry a large offset, and can be moved at no cost.
    full = counts == len(lengths)
    if full.any():
        offsets, least = np.zeros(len(used), values.dtype), np.full(len(used), np.inf)
        offsets[columns[: lengths[0]]] = values[: lengths[0]]
        np.minimum.at(least, columns, np.abs(values))
        values = values - (offsets * (full & (np.abs(offsets) / OUTLYING <= least)))[columns]
    values = joined(values)
    return csr_array((values, columns, matrix.indptr), shape=(len(lengths), max(len(used), 1)))
