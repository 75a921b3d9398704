"""A sample of the rows flattened to two dimensions, for the map."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from clustergrade.analysis.describe.profiles import row_cells
from clustergrade.distances.row_blocks import take_rows
from clustergrade.inputs.arrays.matrix import is_sparse
from clustergrade.parallel.executor import single_threaded_libraries
from clustergrade.utils.typing import Floats, Integers, Matrix

if TYPE_CHECKING:
    from clustergrade.indices.scoresheet import Scoresheet

# More marks than this only hide one another.
MAP_ROWS = 4000
# Scaling a matrix of distances takes cubic time; this many rows take a fraction of a second.
SCALED_ROWS = 800
# Of wide rows, fewer are kept: about this many values, but no fewer rows than are scaled.
MAP_CELLS = 2**21
# Enough marks to show where a small cluster lies.
LEAST_PER_CLUSTER = 5


class Projection(NamedTuple):
    """``variance`` is the share of the sample's variance that the two axes hold."""

    points: Floats
    codes: Integers
    silhouettes: Floats
    variance: float
    axes: tuple[str, str]


class MapRows(NamedTuple):
    """A copy of the rows to draw; of a matrix of distances, those among them."""

    values: Matrix
    codes: Integers
    silhouettes: Floats
    metric: str | None
    seed: int


def map_rows(sheet: "Scoresheet", shown: Sequence[int], seed: int) -> MapRows:
    matrix, metric = sheet.space.matrix, sheet.space.metric
    if metric == "precomputed":
        rows = _sample(sheet.codes, shown, SCALED_ROWS, seed)
        dense = isinstance(matrix, np.ndarray)
        values = matrix[np.ix_(rows, rows)] if dense else take_rows(matrix, rows)[:, rows]
    else:
        size = min(max(MAP_CELLS // row_cells(matrix), SCALED_ROWS), MAP_ROWS)
        rows = _sample(sheet.codes, shown, size, seed)
        values = take_rows(matrix, rows)
    named = metric if isinstance(metric, str) else None
    return MapRows(values, sheet.codes[rows], sheet.silhouettes.value[rows], named, seed)


def project(rows: MapRows, columns: Sequence[str]) -> Projection:
    sample, metric = rows.values.astype(np.float64), rows.metric
    precomputed = metric == "precomputed"
    if is_sparse(sample) and (precomputed or min(sample.shape) <= 2):
        sample = sample.toarray()
    if not is_sparse(sample):
        sample = np.ma.masked_invalid(sample)
        sample = np.where(sample.mask, sample.mean(axis=0).filled(0), sample.data)
    axes = ("First principal axis", "Second principal axis")
    with single_threaded_libraries():
        if precomputed:
            points, variance = _classical_scaling(sample)
        elif sample.shape[1] == 1:
            generator = np.random.default_rng(rows.seed)
            jitter = generator.uniform(-0.2, 0.2, sample.shape) * np.ptp(sample)
            points, variance, axes = np.hstack([sample, jitter]), 1.0, (columns[0], "Random spread")
        elif sample.shape[1] == 2 and metric != "cosine":
            points, variance, axes = sample, 1.0, (columns[0], columns[1])
        else:
            points, variance = _principal_axes(sample, rows.seed, unit_rows=metric == "cosine")
    return Projection(points, rows.codes, rows.silhouettes, variance, axes)


def _sample(codes: Integers, shown: Sequence[int], size: int, seed: int) -> Integers:
    if len(codes) <= size:
        return np.arange(len(codes))
    generator = np.random.default_rng(seed)
    parts = [generator.choice(len(codes), size, replace=False)]
    drawn = codes[parts[0]]
    for code in shown:
        if np.count_nonzero(drawn == code) < LEAST_PER_CLUSTER:
            parts.append(generator.permutation(np.flatnonzero(codes == code))[:LEAST_PER_CLUSTER])
    return np.unique(np.concatenate(parts))


def _principal_axes(sample: Matrix, seed: int, unit_rows: bool) -> tuple[Floats, float]:
    from sklearn.decomposition import PCA
    from sklearn.preprocessing import normalize

    # Centring and rescaling first keeps squares of extreme units and offsets accurate.
    if unit_rows:
        sample = normalize(sample / abs(sample).max())
    if not is_sparse(sample):
        sample = sample - sample.mean(axis=0)
    scale = abs(sample).max()
    if scale == 0:
        return np.zeros((sample.shape[0], 2)), 1.0
    analysis = PCA(2, random_state=seed)
    points = analysis.fit_transform(sample / scale) * scale
    return points, min(1.0, round(float(analysis.explained_variance_ratio_.sum()), 9))


def _classical_scaling(distances: Floats) -> tuple[Floats, float]:
    """Torgerson's method: the principal axes of points that would have these distances."""
    scale = distances.max() or 1.0
    products = -0.5 * (distances / scale) ** 2
    products -= products.mean(axis=0)
    products -= products.mean(axis=1, keepdims=True)
    spreads, directions = np.linalg.eigh(products)
    spreads = np.clip(spreads[::-1], 0, None)
    points = directions[:, :-3:-1] * np.sqrt(spreads[:2]) * scale
    return points, round(float(spreads[:2].sum() / (spreads.sum() or 1.0)), 9)
