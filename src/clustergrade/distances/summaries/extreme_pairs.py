"""The closest pair between clusters and the widest within one.

In Euclidean space each row gets a key, such that two rows can beat the best pair so far only if
their keys add up to less than a limit. Sorted by key, those pairs form a thin staircase.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from clustergrade.distances.partition import Partition, cached_summary
from clustergrade.distances.row_blocks import cut
from clustergrade.distances.summaries import between_within as linkage
from clustergrade.distances.summaries.centroids import centroids
from clustergrade.distances.summaries.moments import centres, squared_radii
from clustergrade.distances.tiling.evaluator import TileEvaluator
from clustergrade.distances.tiling.schedule import TILE_OVERHEAD, run_tiles
from clustergrade.parallel.executor import run
from clustergrade.utils.typing import Floats, Integers

# A first best pair comes from this many rows with the lowest keys, in this many pairs of clusters.
_SEED_ROWS, _SEEDS = 128, 3
# The keys' rounding errors are far below this share of the distances that they come from.
_SLACK = 1e-11
# The table of centroid gaps is held whole.
_MOST_CLUSTERS = 2048
# Keys held at once: so many per row, or so many in all.
_KEYS_PER_ROW, _KEYS = 4, 1 << 21
_PROJECTED_VALUES = 1 << 18


class _Side(NamedTuple):
    rows: Integers
    keys: Floats

    def below(self, limit: float) -> "_Side":
        kept = np.flatnonzero(self.keys < limit)
        kept = kept[self.keys[kept].argsort()]
        return _Side(self.rows[kept], self.keys[kept])

    def front(self) -> Integers:
        count = min(_SEED_ROWS, len(self.rows))
        return self.rows[self.keys.argpartition(count - 1)[:count]]


class _Search:
    """``sign`` is 1 for the closest pair and -1 for the widest; lower signed lengths are better."""

    def __init__(self, groups: Partition, sign: int) -> None:
        self.groups, self.sign, self.best, self.pairs = groups, sign, math.inf, 0.0

    @property
    def limit(self) -> float:
        """The best so far as a signed Euclidean length, widened by a ruler's own error."""
        length = abs(self.best) ** (0.5 if self.groups.space.kind == "sqeuclidean" else 1)
        return math.copysign(length, self.best) + 1e-5 * length

    def through(self, meetings: list[tuple[_Side, _Side]]) -> None:
        """The limit moves only between waves, so the tiles do not depend on who runs them."""
        meetings.sort(key=lambda sides: sides[0].keys.min() + sides[1].keys.min())
        self._measure([(left.front(), right.front(), None) for left, right in meetings[:_SEEDS]])
        start = 0
        while start < len(meetings) and not (self.sign > 0 and self.best == 0):
            wave, start = meetings[start : 4 * start + 2], 4 * start + 2
            self._measure([tile for sides in wave for tile in self._staircase(*sides)])

    def _staircase(
        self, left: _Side, right: _Side
    ) -> Iterator[tuple[Integers, Integers, Integers]]:
        limit, side, same = self.limit, self.groups.space.backend.side, left is right
        left = left.below(limit - right.keys.min())
        if not len(left.rows):
            return
        right = left if same else right.below(limit - left.keys[0])
        reach = right.keys.searchsorted(limit - left.keys)
        self.pairs += reach.sum() / (2 if same else 1)
        self.groups.afford(self.pairs)
        for part in cut(len(reach), side):
            # Within one cluster, the pairs before the diagonal are mirror images.
            for across in cut(int(reach[part.start]), side, part.start if same else 0):
                needed = np.minimum(reach[part], across.stop) - across.start
                if across.stop > across.start and (count := np.count_nonzero(needed > 0)):
                    yield left.rows[part][:count], right.rows[across], needed[:count]

    def _measure(self, tiles: list[tuple[Integers, Integers, Integers | None]]) -> None:
        pairs = sum(len(left) * len(right) for left, right, _ in tiles)
        for low, high in run_tiles(
            self.groups, _extremes, tiles, len(tiles), pairs, "Comparing clusters"
        ):
            self.best = min(self.best, low if self.sign > 0 else -high)


def _extremes(
    pairs: TileEvaluator, tile: tuple[Integers, Integers, Integers | None]
) -> tuple[float, float]:
    return pairs.extremes(*tile)


def _worth_searching(groups: Partition, meetings: int, pairs: float) -> bool:
    space = groups.space
    euclidean = space.kind in ("euclidean", "sqeuclidean") and not space.points.sparse
    return (
        euclidean
        and space.points.compiled
        and meetings * TILE_OVERHEAD < pairs * space.backend.cost
    )


@cached_summary
def _radii(groups: Partition) -> Floats:
    """Distances to the centroid, rounded up, in the order of ``Groups.order``."""
    points, centre = groups.space.points, centres(groups)
    parts = points.stream(squared_radii, lambda span: (groups.codes[span], centre, True))
    radii = np.concatenate([part for _, part in parts])[groups.order]
    return np.sqrt(radii, out=radii) * (1 + _SLACK)  # type: ignore[no-any-return]


def widest_pair(groups: Partition) -> float:
    """No pair is wider than the sum of its distances to the centroid."""
    if not _worth_searching(groups, groups.k, float(groups.counts @ (groups.counts / 2))):
        return linkage.highest_within(groups, "greatest")
    keys, search = -_radii(groups), _Search(groups, -1)
    spans = map(slice, groups.starts, groups.starts[1:])
    search.through([(side := _Side(groups.order[span], keys[span]), side) for span in spans])
    return abs(search.best)


def closest_pair(groups: Partition) -> float:
    """No pair is closer than its gap along the line between the two centroids."""
    all_pairs = float(groups.counts.sum()) ** 2 / 2
    if groups.k > _MOST_CLUSTERS or not _worth_searching(groups, 2 * groups.k, all_pairs):
        return linkage.lowest_between(groups, "least")
    radius = np.maximum.reduceat(_radii(groups), groups.starts[:-1])
    first, second = np.triu_indices(groups.k, 1)
    gaps = centroids(groups).gaps(slice(0, groups.k))[first, second]
    floors = gaps * (1 - 1e-9) - radius[first] - radius[second]
    waiting, search = floors.argsort(kind="stable"), _Search(groups, 1)
    held, most = max(_KEYS_PER_ROW * len(groups.order), _KEYS), max(4 * groups.k, 64)
    while len(waiting := waiting[floors[waiting] < search.limit]) and search.best > 0:
        if search.best < math.inf and not _worth_searching(groups, len(waiting), all_pairs):
            return linkage.lowest_between(groups, "least")
        keys = np.cumsum(
            groups.counts[first[waiting[:most]]] + groups.counts[second[waiting[:most]]]
        )
        now, waiting = np.split(waiting, [keys.searchsorted(held, "right")])
        search.through(_facing(groups, first[now], second[now], radius))
    return search.best


def _facing(
    groups: Partition, first: Integers, second: Integers, radius: Floats
) -> list[tuple[_Side, _Side]]:
    """Keys for pairs of clusters: how far each row lies behind the midpoint of the centroids."""
    these, those = np.concatenate([first, second]), np.concatenate([second, first])
    axes = centroids(groups).differences(these, those)
    lengths = np.linalg.norm(axes, axis=1)
    axes /= np.where(lengths > 0, lengths, 1)[:, None]
    anchors, offsets = centres(groups)
    shifts = (
        lengths / 2
        - np.einsum("ij,ij->i", offsets[these], axes)
        - _SLACK * (lengths + radius[these])
    )
    points = groups.space.pairs.points

    def sides(_: None, cluster: int) -> dict[int, _Side]:
        mine, rows = np.flatnonzero(these == cluster), groups.members(cluster).numbers
        keys = np.empty((len(mine), len(rows)))
        for part in cut(len(rows), max(1, _PROJECTED_VALUES // points.columns)):
            keys[:, part] = axes[mine] @ (points.take(rows[part]) - anchors[cluster]).T
        keys += shifts[mine, None]
        return {at: _Side(rows, row) for at, row in zip(mine.tolist(), keys, strict=True)}

    found = {
        at: side for some in run(sides, np.unique(these).tolist()) for at, side in some.items()
    }
    return [(found[at], found[at + len(first)]) for at in range(len(first))]
