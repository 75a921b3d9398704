"""What the tiles of an exact silhouette hold."""

from typing import NamedTuple
from unittest.mock import patch

import clustergrade as cg
from clustergrade.distances.tile_evaluator import TileEvaluator


class Tiles(NamedTuple):
    count: int
    pairs: float
    rows_named: int
    sums_returned: int


def counted(X, y):
    """The exact value, and its tiles."""
    sums, seen = TileEvaluator.sums, []

    def counting(self, left, right, both):
        a, b = len(left.numbers), len(right.numbers) if right else 0
        seen.append((1, a * b if right else a * a / 2, a + b, a + b * both))
        return sums(self, left, right, both)

    with patch.object(TileEvaluator, "sums", counting):
        return cg.silhouette_score(X, y), Tiles(*map(sum, zip(*seen, strict=True)))
