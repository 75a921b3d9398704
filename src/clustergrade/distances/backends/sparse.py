"""Sparse rows: how they are prepared, and the ruler that keeps them sparse."""

import math
from typing import Any

import numpy as np

from clustergrade.distances.backends.generic import DOUBT, DistanceBackend
from clustergrade.distances.kernels.jit import inlined, lean_kernel
from clustergrade.distances.metrics.exact_differences import joined
from clustergrade.distances.metrics.magnitudes import Scale
from clustergrade.distances.metrics.transforms import OUTLYING, directionless
from clustergrade.distances.row_blocks import Block
from clustergrade.inputs.arrays.matrix import in_two_parts, is_past_float64
from clustergrade.utils.typing import Floats, Integers, Matrix


def prepared(matrix: Matrix, scale: Scale, as_directions: bool) -> Matrix:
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


class SparseBackend(DistanceBackend):
    """Two rows' sizes, less what they share, which an index from columns to rows finds quickly."""

    side = table_side = 1024

    def __init__(self, metric: str, cost: float = DistanceBackend.cost) -> None:
        self.squared, self.rooted, self.cost = metric != "cityblock", metric == "euclidean", cost

    def table(self, left: Block, right: Block) -> Any:
        table = np.zeros((left.shape[0], right.shape[0]))
        parts = _parts(left), _parts(right), _parts(right.tocsc())
        _fill(*parts, self.squared, DOUBT[8], np.empty(right.shape[0]), table)
        return np.sqrt(table, out=table) if self.rooted else table


def _parts(block: Block) -> tuple[Integers, Integers, Floats]:
    block.sort_indices()
    return block.indptr.astype(np.uint64), block.indices.astype(np.uint32), block.data


@inlined
def _term(value: float, squared: bool) -> float:
    return value * value if squared else math.fabs(value)


@inlined
def _size(rows: Any, i: int, squared: bool) -> float:
    starts, _, values = rows
    size = 0.0
    for at in range(starts[i], starts[i + 1]):
        size += _term(values[at], squared)
    return size


@inlined
def _by_differences(left: Any, i: int, right: Any, j: int, squared: bool) -> float:
    a, a_stop = np.int64(left[0][i]), np.int64(left[0][i + 1])
    b, b_stop = np.int64(right[0][j]), np.int64(right[0][j + 1])
    distance = 0.0
    while a < a_stop or b < b_stop:
        from_left = b == b_stop or (a < a_stop and left[1][a] <= right[1][b])
        from_right = a == a_stop or (b < b_stop and right[1][b] <= left[1][a])
        gap = (left[2][a] if from_left else 0.0) - (right[2][b] if from_right else 0.0)
        distance += _term(gap, squared)
        a, b = a + from_left, b + from_right
    return distance


@lean_kernel
def _fill(
    left: Any, right: Any, index: Any, squared: bool, doubt: float, sizes: Floats, table: Floats
) -> None:
    starts, holders, values = index
    for j in range(len(sizes)):
        sizes[j] = _size(right, j, squared)
    for i in range(len(table)):
        for entry in range(left[0][i], left[0][i + 1]):
            column, x = left[1][entry], left[2][entry]
            for at in range(starts[column], starts[column + 1]):
                y = values[at]
                table[i, holders[at]] += 2 * x * y if squared else abs(x) + abs(y) - abs(x - y)
        size, doubtful = _size(left, i, squared), 0
        for j in range(len(sizes)):
            table[i, j] = size + sizes[j] - table[i, j]
            doubtful += table[i, j] < doubt * size
        for j in range(len(sizes) if doubtful else 0):
            if table[i, j] < doubt * size:
                table[i, j] = _by_differences(left, i, right, j, squared)
