"""Euclidean distances by matrix product, and the repair of pairs in which it cancels."""

from collections.abc import Callable
from types import ModuleType

import numpy as np

from clustergrade.distances.backends.base import DistanceBackend
from clustergrade.distances.row_blocks import Block, cut
from clustergrade.utils.typing import Integers

# |x|² - 2 x·y + |y|² is trusted down to this share of |x|², by bytes per value. That leaves
# relative errors near 1e-11 in float64 and 1e-6 in float32.
DOUBT = {8: 2.0**-13, 4: 2.0**-3}
# Rows are centred once their centre makes up this share of their squared norms, by bytes per
# value. Until then float64 loses at most five of its spare bits.
_OFF_CENTRE = {8: 1 - 2.0**-5, 4: 2.0**-2}
# So many rows come close enough to the mean of a block.
_CENTRED_ON = 32
# Doubtful pairs are recomputed in batches of this many values.
REPAIRED_AT_ONCE = 1 << 20


class ProductBackend(DistanceBackend):
    """Euclidean distances from one matrix product, for NumPy arrays and PyTorch tensors alike."""

    def __init__(self, columns: int, rooted: bool) -> None:
        self.rooted, self.cost = rooted, 2 + columns / 64
        if columns > self.side:
            self.side = self.table_side = 512  # copying the rows now costs more than the table

    def table(self, left: Block, right: Block) -> Block:
        xp, same = self.xp, left is right
        left, right = self.place(left), self.place(right)
        x, y, centre = left, right, right[:: 1 + len(right) // _CENTRED_ON].mean(0)
        y_norms = xp.linalg.vecdot(y, y)
        # Centring copies both blocks, and helps only if the centre makes up much of the norms.
        if (centre * centre).sum() > _OFF_CENTRE[y.itemsize] * y_norms.mean():
            y = right - centre
            x, y_norms = y if same else left - centre, xp.linalg.vecdot(y, y)
        x_norms = (y_norms if same else xp.linalg.vecdot(x, x))[:, None]
        squares = x @ y.T
        squares *= -2
        squares += x_norms
        squares += y_norms
        doubtful = squares < DOUBT[squares.itemsize] * x_norms
        if same:
            for table in squares, doubtful:
                table.reshape(-1)[:: len(x) + 1] = 0
        repair(squares, doubtful, left.shape[1], lambda i, j: left[i] - right[j], xp)
        return xp.sqrt(squares, out=squares) if self.rooted else squares


def repair(
    squares: Block,
    doubtful: Block,
    columns: int,
    differences: Callable[[Integers, Integers], Block],
    xp: ModuleType = np,
) -> None:
    """Recompute the doubtful squared distances from ``differences(rows, columns)``."""
    places = xp.where(doubtful.reshape(-1))[0]
    for part in cut(len(places), max(1, REPAIRED_AT_ONCE // columns)):
        i, j = places[part] // squares.shape[1], places[part] % squares.shape[1]
        gaps = differences(i, j)
        squares[i, j] = xp.einsum("ij,ij->i", gaps, gaps)
