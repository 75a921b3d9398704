"""The compiled back end, which reduces distances while they are still in registers."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from clustergrade.distances.backends.base import TABLE_COST, DistanceBackend
from clustergrade.distances.backends.gemm import DOUBT
from clustergrade.distances.kernels import packing, pairwise
from clustergrade.distances.kernels.packing import Packed, aligned, pack
from clustergrade.distances.kernels.simd_intrinsics import FREE_SUBTRACTION
from clustergrade.distances.row_blocks import Block
from clustergrade.parallel.task import Result
from clustergrade.utils.typing import Floats, Integers, Weights

_STEPS = {
    "euclidean": packing.SQUARES,
    "sqeuclidean": packing.SQUARES,
    "cityblock": packing.ABSOLUTE,
    "chebyshev": packing.LARGEST,
    "hamming": packing.UNEQUAL,
}
# From here on the matrix product saves more than its guard costs.
_PRODUCTS_FROM_COLUMNS = 96 if FREE_SUBTRACTION else 12
# A tile should take about 20 ms, which keeps Ctrl-C quick.
_TILE_NANOSECONDS = 2e7


class VectorBackend(DistanceBackend):
    def __init__(self, metric: str, columns: int, dtype: DTypeLike) -> None:
        width = np.dtype(dtype).itemsize
        self.step, self.doubt = _STEPS[metric], DOUBT[width]
        if self.step == packing.SQUARES and columns >= _PRODUCTS_FROM_COLUMNS:
            self.step = packing.PRODUCTS
        self.rooted = metric == "euclidean"
        self.factor = 1 / columns if metric == "hamming" else 1.0
        self.cost = (columns + 8) * width / 512
        self.side = max(256, int(math.sqrt(_TILE_NANOSECONDS / self.cost)))
        self.table_side = min(self.side, 512)
        self.finds_nearest = self.cost < TABLE_COST

    def _measure(
        self, lanes: Block, rows: Block, reduce: Callable[[Packed], Result | None]
    ) -> Result:
        """``reduce`` gives None when the product cancels too often; differences never do."""
        if (result := reduce(pack(self.step, self.doubt, lanes, rows))) is None:
            result = reduce(pack(packing.SQUARES, 0.0, lanes, rows))
        assert result is not None
        return result

    def table(self, left: Block, right: Block) -> Floats:
        def reduce(packed: Packed) -> Floats | None:
            table = aligned(left.dtype, len(packed.rows), len(packed.lane_norms))
            return table if pairwise.fill_table(packed, self.rooted, table) else None

        table = self._measure(right, left, reduce)[: len(left), : len(right)]
        return table if self.factor == 1 else table * self.factor

    def sums(
        self, left: Block, right: Block, left_weights: Weights, right_weights: Weights, both: bool
    ) -> tuple[Floats, Floats]:
        same = left is right

        def reduce(packed: Packed) -> tuple[Floats, Floats] | None:
            lanes, rows = len(packed.lane_norms), len(packed.rows)
            across = _padded(0, 0, lanes, np.float64)
            down = across if same else np.zeros(rows if both else 0)
            weights = (
                _padded(left_weights, len(left), lanes, left.dtype),
                _padded(right_weights, len(right), rows, left.dtype),
            )
            done = pairwise.add_sums(packed, self.rooted, *weights, across, down, same)
            return (across, down) if done else None

        across, down = self._measure(left, right, reduce)
        return across[: len(left)] * self.factor, down[: len(right)] * self.factor

    def nearest(
        self,
        left: Block,
        right: Block,
        weights: Weights,
        stops: Integers,
        sizes: Floats,
        own: Integers,
    ) -> Floats:
        def reduce(packed: Packed) -> Floats | None:
            lanes, rows = len(packed.lane_norms), len(packed.rows)
            found, ends = _padded(0, 0, 4 * lanes, np.float64).reshape(4, lanes), np.zeros(rows)
            found[2], ends[stops - 1] = np.inf, self.factor / sizes
            given = _padded(weights, len(right), rows, left.dtype)
            places = _padded(own, len(left), lanes, np.int64)
            done = pairwise.find_nearest(packed, self.rooted, given, ends, places, found)
            return found if done else None

        return self._measure(left, right, reduce)[1:, : len(left)]

    def extremes(self, left: Block, right: Block, reach: Integers | None) -> tuple[float, float]:
        needed = np.full(len(left), len(right)) if reach is None else reach

        def reduce(packed: Packed) -> Floats | None:
            extremes = np.empty(2)
            return extremes if pairwise.find_extremes(packed, needed, extremes) else None

        extremes = self._measure(right, left, reduce)
        low, high = np.sqrt(extremes) if self.rooted else extremes * self.factor
        return float(low), float(high)


def _padded(values: ArrayLike | None, present: int, length: int, dtype: DTypeLike) -> NDArray[Any]:
    padded = aligned(dtype, length)
    padded[:present] = 1 if values is None else values
    padded[present:] = 0
    return padded
