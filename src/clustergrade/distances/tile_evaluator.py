"""Tiles named by row numbers: the part of the engine that is sent to workers."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from clustergrade.distances.backends.base import DistanceBackend
from clustergrade.distances.row_blocks import Block, RowBlocks
from clustergrade.utils.typing import Floats, Integers


class WeightedRows(NamedTuple):
    numbers: Integers
    weights: Floats | None = None

    def part(self, span: slice) -> "WeightedRows":
        return WeightedRows(
            self.numbers[span], None if self.weights is None else self.weights[span]
        )


class TileEvaluator:
    """In every method, a ``right`` of None means the left rows against themselves."""

    stays_on_workers = True

    def __init__(self, points: RowBlocks, backend: DistanceBackend) -> None:
        self.points, self.backend = points.resident(), backend
        self._on_device = backend.hold(self.points)

    def _blocks(self, left: Integers, right: Integers | None) -> tuple[Block, Block]:
        def take(rows: Integers) -> Block:
            if self._on_device is not None:
                return self._on_device[rows.astype(np.int64)]
            return self.points.take(rows)

        block = take(left)
        return block, block if right is None else take(right)

    def table(self, left: Integers, right: Integers | None) -> Floats:
        return self.backend.fetch(self.backend.table(*self._blocks(left, right)))

    def sums(
        self, left: WeightedRows, right: WeightedRows | None, both: bool
    ) -> tuple[Floats, Floats]:
        others = None if right is None else right.numbers
        weights = left.weights, (right or left).weights
        sums = self.backend.sums(
            *self._blocks(left.numbers, others), *weights, both and right is not None
        )
        self.require_defined(sums[0], left.numbers, others)
        return sums

    def nearest(
        self, left: Integers, right: WeightedRows, stops: Integers, sizes: Floats, own: Integers
    ) -> Floats:
        """See ``DistanceBackend.nearest``."""
        blocks = self._blocks(left, right.numbers)
        return self.backend.nearest(*blocks, right.weights, stops, sizes, own)

    def extremes(
        self, left: Integers, right: Integers | None, reach: Integers | None = None
    ) -> tuple[float, float]:
        extremes = self.backend.extremes(*self._blocks(left, right), reach)
        self.require_defined(extremes, left, right)
        return extremes

    def require_defined(self, summary: ArrayLike, left: Integers, right: Integers | None) -> None:
        """A NaN spreads to any summary of its tile, so only then is the pair looked for."""
        if not np.isfinite(summary).all():
            table = self.table(left, right)
            i, j = np.unravel_index(np.isfinite(table).argmin(), table.shape)
            raise ValueError(
                f"Under this metric the distance between rows {left[i]} and "
                f"{(left if right is None else right)[j]} is {table[i, j]}."
            )
