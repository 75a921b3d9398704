"""What every back end offers. It holds no rows itself.

Passing the same block twice means a cluster against itself.
"""

from types import ModuleType

import numpy as np

from clustergrade.distances.row_blocks import Block, RowBlocks, cut
from clustergrade.utils.typing import Floats, Integers, Weights

# What summing a table by cluster and finding the nearest adds to each pair, in nanoseconds.
TABLE_COST = 3.0


class DistanceBackend:
    side = 256  # rows along a tile's edge; this table stays in the second-level cache
    table_side = 256  # the same where the whole table is wanted, not just its sums
    cost = 5.0  # nominal nanoseconds for one pair, to choose between plans and not to promise
    finds_nearest = False  # whether ``nearest`` from each side is quicker than one table for both
    xp: ModuleType = np

    def table(self, left: Block, right: Block) -> Block:
        raise NotImplementedError

    def place(self, values: Block) -> Block:
        """``values`` where this back end computes, and ``fetch`` brings them back."""
        return values

    def hold(self, points: RowBlocks) -> Block | None:
        """All rows where this back end computes, if that is not where they are stored."""
        return None

    def fetch(self, values: Block) -> Floats:
        return values  # type: ignore[no-any-return]

    def sums(
        self, left: Block, right: Block, left_weights: Weights, right_weights: Weights, both: bool
    ) -> tuple[Floats, Floats]:
        """Each left row's weighted sum of distances to the right; with ``both``, vice versa."""
        across, down = np.zeros(left.shape[0]), np.zeros(right.shape[0] if both else 0)
        parts = cut(right.shape[0], max(1, self.side**2 // left.shape[0]))
        for part in parts:
            table = self.table(left, right if len(parts) == 1 else right[part])
            across += self._total(table, None if right_weights is None else right_weights[part])
            if both:
                down[part] = self._total(table.T, left_weights)
        return across, down

    def _total(self, table: Block, weights: Weights) -> Floats:
        return self.fetch((table if weights is None else table * self.place(weights)).sum(1))

    def nearest(
        self,
        left: Block,
        right: Block,
        weights: Weights,
        stops: Integers,
        sizes: Floats,
        own: Integers,
    ) -> Floats:
        """The fields of ``Means`` for the left rows, whose clusters are ``own``.

        The right rows are whole clusters, numbered from 0, that end before ``stops``.
        """
        raise NotImplementedError

    def extremes(self, left: Block, right: Block, reach: Integers | None) -> tuple[float, float]:
        """The least and greatest distance. Left row i needs only ``reach[i]`` right rows."""
        table = self.table(left, right)
        return float(table.min()), float(table.max())
