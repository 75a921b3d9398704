"""Each cluster's centroid and variance in one pass over the stored rows, its scatter in another."""

from typing import NamedTuple

import numpy as np

from clustergrade.distances.exact_differences import joined
from clustergrade.distances.metrics.magnitudes import is_safe
from clustergrade.distances.partition import Partition, cached_summary, memberships
from clustergrade.distances.row_blocks import Block, cut
from clustergrade.inputs.arrays.labels import find_each
from clustergrade.utils.typing import Floats, Integers

# A span's result has a row per cluster, so it is given several times as many rows to read.
_ROWS_PER_CLUSTER = 4
# The variance is a difference of two terms. Below this share of them it has lost too many
# digits, and is measured again from the centroid.
_CANCELLED = 2.0**-8


class Centres(NamedTuple):
    """A centroid is one of its cluster's rows plus an offset; their sum would lose digits."""

    anchors: Block
    offsets: Block


@cached_summary
def _about_anchors(partition: Partition) -> tuple[Floats, Floats]:
    """The anchors, and the sums of the rows' offsets from them with that of their squares last.

    One more row of sums takes the unclustered rows.
    """
    points = partition.space.points
    anchors = points.take(find_each(partition.codes, partition.k))
    anchors = anchors.astype(np.result_type(anchors, np.float64), copy=False)
    parts = points.stream(
        _offset_sums,
        lambda span: (*partition.labels_at(span), anchors, points.compiled),
        fewest_rows=_ROWS_PER_CLUSTER * partition.k,
        light=True,
    )
    with np.errstate(invalid="ignore", over="ignore"):
        return anchors, sum(part for _, part in parts)  # type: ignore[return-value]


def are_sound(partition: Partition) -> bool:
    """Whether the values were finite and of a safe size, which the sums show without a scan."""
    if partition.space.scanned:
        return True
    anchors, sums = _about_anchors(partition)
    magnitude = float(np.abs(anchors).max()) + float(sums[:, -1].max()) ** 0.5
    return is_safe(magnitude, partition.space.matrix.dtype)


@cached_summary
def centres(partition: Partition) -> Centres:
    if partition.space.points.sparse:
        return _sparse_centres(partition)
    anchors, sums = _about_anchors(partition)
    return Centres(anchors, sums[:-1, :-1] / partition.sizes[:, None])


@cached_summary
def variances(partition: Partition) -> Floats:
    """The mean squared distance to the centroid."""
    if not partition.space.points.sparse:
        offsets, about_anchor = centres(partition).offsets, _about_anchors(partition)[1][:-1, -1]
        about_anchor = about_anchor / partition.sizes
        variance: Floats = about_anchor - np.einsum("ij,ij->i", offsets, offsets)
        if (variance >= _CANCELLED * about_anchor).all():
            return variance
    return _about_centroids(partition)[1]  # type: ignore[no-any-return]


def scatters(partition: Partition) -> Floats:
    """The mean distance to the centroid."""
    return _about_centroids(partition)[0]  # type: ignore[no-any-return]


@cached_summary
def _about_centroids(partition: Partition) -> Floats:
    points, centre = partition.space.points, centres(partition)
    if points.sparse:
        sums = _radius_sums(
            _sparse_squared_radii(partition), *partition.labels_at(slice(None)), partition.k
        )
    else:
        parts = points.stream(
            _block_radius_sums,
            lambda span: (*partition.labels_at(span), centre, points.compiled),
            fewest_rows=_ROWS_PER_CLUSTER * partition.k,
            light=True,
        )
        sums = np.asarray(sum(part for _, part in parts))
    return sums / partition.sizes


def squared_radii(block: Block, codes: Integers, centre: Centres, compiled: bool) -> Floats:
    """Each row's squared distance to the centroid of its cluster."""
    if compiled and block.itemsize <= 8:
        from clustergrade.distances.kernels.rowwise import find_squared_radii

        squares = np.empty(len(block))
        find_squared_radii(block, codes, *centre, squares)
        return squares
    gaps = centre.anchors.take(codes, axis=0)
    gaps = joined(np.subtract(block, gaps, out=gaps))
    gaps -= centre.offsets.take(codes, axis=0)
    return np.einsum("ij,ij->i", gaps, gaps).astype(float, copy=False)  # type: ignore[no-any-return]


def _offset_sums(
    block: Block, codes: Integers, weights: Floats, anchors: Floats, compiled: bool
) -> Floats:
    k, columns = anchors.shape
    sums = np.zeros((k + 1, columns + 1))
    if compiled and block.itemsize <= 8:
        from clustergrade.distances.kernels.rowwise import add_offsets

        add_offsets(block, codes, weights, anchors, sums)
        return sums
    gaps = anchors.take(codes, axis=0)
    gaps = joined(np.subtract(block, gaps, out=gaps))
    members = memberships(codes % (k + 1), k + 1, weights if len(weights) else None)
    sums[:, :-1] = members @ gaps
    sums[:, -1] = members @ np.einsum("ij,ij->i", gaps, gaps)
    return sums


def _block_radius_sums(
    block: Block, codes: Integers, weights: Floats, centre: Centres, compiled: bool
) -> Floats:
    squares = squared_radii(block, codes, centre, compiled)
    return _radius_sums(squares, codes, weights, len(centre.anchors), compiled)


def _radius_sums(
    squares: Floats, codes: Integers, weights: Floats, k: int, compiled: bool = False
) -> Floats:
    if compiled:
        from clustergrade.distances.kernels.rowwise import add_radii

        sums = np.zeros((2, k))
        add_radii(squares, codes, weights, sums)
        return sums
    factor, bins = weights if len(weights) else 1, codes + 1
    return np.array([np.bincount(bins, v * factor, k + 1)[1:] for v in (np.sqrt(squares), squares)])


def _sparse_centres(partition: Partition) -> Centres:
    """Sparse rows have lost any large offset already, so here the sum is safe and is taken."""
    from scipy.sparse import csr_array

    points, rows = partition.space.points, partition.rows(slice(None))
    anchors, codes = points.take(rows.numbers[partition.starts[:-1]]), partition.codes[rows.numbers]
    shares = (1 if rows.weights is None else rows.weights) / partition.sizes[codes]
    averaging = csr_array((shares, np.arange(len(codes)), partition.starts))
    centroids = anchors + averaging @ (points.take(rows.numbers) - anchors[codes])
    centroids.sort_indices()
    return Centres(centroids, None)


def _sparse_squared_radii(partition: Partition) -> Floats:
    from clustergrade.distances.backends.sparse import SparseBackend

    backend, centroids = SparseBackend("sqeuclidean"), centres(partition).anchors
    squares = np.zeros(partition.space.rows)
    for span in cut(len(partition.order), backend.side):
        rows = partition.order[span]
        codes = partition.codes[rows]
        table = backend.table(
            centroids[codes[0] : codes[-1] + 1], partition.space.points.take(rows)
        )
        squares[rows] = table[codes - codes[0], np.arange(len(rows))]
    return squares
