"""Coordinates on a few axes: principal axes of columns, or classical scaling of any distances."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh

from clustergrade.distances.space import MetricSpace
from clustergrade.inputs.arrays.blocks import dense
from clustergrade.inputs.arrays.matrix import is_sparse
from clustergrade.inputs.arrays.rounding import difference
from clustergrade.inputs.arrays.unit_rows import unit_rows
from clustergrade.utils.typing import Doubles, Floats, Integers, Matrix

# The directions that divide groups are nearly always among the leading ones: on real data a
# neighbour graph on this many is as good as one on all columns.
MOST_AXES = 50
# Classical scaling takes cubic time in the rows that span the axes; the others are placed by them.
LANDMARKS = 400
# The origin and the unit are those of this many rows. A wild value is drawn in to this many units,
# where it is still far off and leaves the other rows their digits.
_TYPICAL_ROWS, _FARTHEST = 201, 2.0**24
# These distances, cosine and correlation among them, are squared Euclidean ones already.
_SQUARED = ("sqeuclidean", "hamming")


class Projection(NamedTuple):
    """From a row of the data to centred coordinates of about unit size."""

    on_sphere: bool  # rows are brought to unit length first
    origin: Floats | Integers
    unit: float  # a power of two, so that a unit too large or small to square costs no precision
    columns: Integers  # their canonical order
    axes: Floats | None = None

    def apply(self, block: Matrix) -> Doubles:
        rows = self._rescaled(block)
        return np.ascontiguousarray(dense(rows if self.axes is None else rows @ self.axes), float)

    @np.errstate(over="ignore")
    def roughly(self, block: Matrix) -> Floats:
        """The same to float32's precision, several times as fast for wide float32 rows."""
        plain = isinstance(block, np.ndarray) and block.dtype == np.float32 and not self.on_sphere
        if self.axes is None or not plain:
            return self.apply(block)
        axes = self.axes[np.argsort(self.columns)].astype(np.float32)
        rows = ((block - self.origin) @ axes).astype(float) / self.unit
        return np.asarray(rows) if (abs(rows) < _FARTHEST).all() else self.apply(block)

    @np.errstate(over="ignore")
    def _rescaled(self, block: Matrix) -> Matrix:
        block = block if is_sparse(block) else dense(block)
        block = unit_rows(block) if self.on_sphere else block
        if is_sparse(block) and not self.origin.any():
            block = block / self.unit
            block.data = block.data.clip(-_FARTHEST, _FARTHEST)
        else:
            block = difference(dense(block), self.origin) / self.unit
            block.clip(-_FARTHEST, _FARTHEST, out=block)
        return block[:, self.columns]


@np.errstate(over="ignore")
def fit_projection(rows: Matrix, columns: Integers, on_sphere: bool, seed: int) -> Projection:
    some = unit_rows(rows[:_TYPICAL_ROWS]) if on_sphere else rows[:_TYPICAL_ROWS]
    if is_sparse(rows):
        origin, sizes = np.zeros(rows.shape[1]), abs(some.data)
    else:
        origin = np.sort(some, axis=0)[len(some) // 2]
        sizes = abs(difference(some, origin)).max(axis=1)
    typical = np.median(sizes[sizes > 0]) if sizes.any() else 1.0
    projection = Projection(on_sphere, origin, float(np.ldexp(0.5, np.frexp(typical)[1])), columns)
    if rows.shape[1] <= MOST_AXES:
        return projection
    return projection._replace(axes=principal_axes(projection._rescaled(rows), MOST_AXES, seed))


def principal_axes(rows: Matrix, count: int, seed: int) -> Floats:
    """A column for each axis, by subspace iteration, which leaves sparse rows sparse."""
    rows = rows.astype(np.float32)
    mean, count = np.asarray(rows.mean(axis=0)), min(count, *rows.shape)
    spanned = np.random.default_rng(seed).standard_normal((rows.shape[1], 2 * count), np.float32)
    for _ in range(4):
        basis = np.linalg.qr(spanned)[0]
        scores = rows @ basis - mean @ basis
        spanned = rows.T @ scores
    return np.asarray(basis @ np.linalg.eigh(scores.T @ scores)[1][:, ::-1][:, :count], float)


def classical_mds(space: MetricSpace, axes: int = MOST_AXES) -> Doubles:
    """Points whose Euclidean distances keep the metric's as well as can be, widest axis first."""
    landmarks = np.arange(min(space.rows, LANDMARKS))
    table = np.asarray(space.pairs.table(np.arange(space.rows), landmarks), np.float64)
    squares = (table / (table.max() or 1)) ** (1 if space.kind in _SQUARED else 2)
    products = (squares[landmarks].mean(axis=0) - squares) / 2
    products -= products.mean(axis=1, keepdims=True)
    leading = max(len(landmarks) - axes, 0), len(landmarks) - 1
    variances, directions = eigh(products[landmarks], subset_by_index=leading)
    real = np.flatnonzero(variances > 1e-9 * variances[-1])[::-1]
    if not len(real):
        return np.zeros((space.rows, 1))
    return np.asarray(products @ (directions[:, real] / np.sqrt(variances[real])))
