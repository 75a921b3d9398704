"""The back end that keeps sparse rows sparse."""

import math

import numpy as np

from clustergrade.distances.backends.base import DistanceBackend
from clustergrade.distances.backends.gemm import DOUBT
from clustergrade.distances.kernels.jit import inlined, lean_kernel
from clustergrade.distances.row_blocks import Block
from clustergrade.utils.typing import Floats, Integers

# Where each line starts, and the places and values of its entries, as in CSR.
_Compressed = tuple[Integers, Integers, Floats]


class SparseBackend(DistanceBackend):
    """Two rows' sizes, less what they share, which an index from columns to rows finds quickly."""

    side = table_side = 1024

    def __init__(self, metric: str, cost: float = DistanceBackend.cost) -> None:
        self.squared, self.rooted, self.cost = metric != "cityblock", metric == "euclidean", cost

    def table(self, left: Block, right: Block) -> Floats:
        table = np.zeros((left.shape[0], right.shape[0]))
        parts = _parts(left), _parts(right), _parts(right.tocsc())
        _fill(*parts, self.squared, DOUBT[8], np.empty(right.shape[0]), table)
        return np.sqrt(table, out=table) if self.rooted else table


def _parts(block: Block) -> _Compressed:
    block.sort_indices()
    return block.indptr.astype(np.uint64), block.indices.astype(np.uint32), block.data


@inlined
def _term(value: float, squared: bool) -> float:
    return value * value if squared else math.fabs(value)


@inlined
def _size(rows: _Compressed, i: int, squared: bool) -> float:
    starts, _, values = rows
    size = 0.0
    for at in range(starts[i], starts[i + 1]):
        size += _term(values[at], squared)
    return size


@inlined
def _by_differences(left: _Compressed, i: int, right: _Compressed, j: int, squared: bool) -> float:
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
    left: _Compressed,
    right: _Compressed,
    index: _Compressed,
    squared: bool,
    doubt: float,
    sizes: Floats,
    table: Floats,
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
