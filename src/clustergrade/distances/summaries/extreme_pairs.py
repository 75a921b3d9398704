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
from clustergrade.distances.summaries import between_within
from clustergrade.distances.summaries.centroids import centroids
from clustergrade.distances.summaries.moments import centres, squared_radii
from clustergrade.distances.tile_evaluator import TileEvaluator
from clustergrade.distances.tile_schedule import TILE_OVERHEAD, run_tiles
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


class _KeyedRows(NamedTuple):
    rows: Integers
    keys: Floats

    def below(self, limit: float) -> "_KeyedRows":
        kept = np.flatnonzero(self.keys < limit)
        kept = kept[self.keys[kept].argsort()]
        return _KeyedRows(self.rows[kept], self.keys[kept])

    def front(self) -> Integers:
        count = min(_SEED_ROWS, len(self.rows))
        return self.rows[self.keys.argpartition(count - 1)[:count]]


class _PairSearch:
    """``sign`` is 1 for the closest pair and -1 for the widest; lower signed lengths are better."""

    def __init__(self, partition: Partition, sign: int) -> None:
        self.partition, self.sign, self.best, self.pairs = partition, sign, math.inf, 0.0

    @property
    def limit(self) -> float:
        """The best so far as a signed Euclidean length, widened by a back end's own error."""
        length = abs(self.best) ** (0.5 if self.partition.space.kind == "sqeuclidean" else 1)
        return math.copysign(length, self.best) + 1e-5 * length

    def through(self, cluster_pairs: list[tuple[_KeyedRows, _KeyedRows]]) -> None:
        """The limit moves only between waves, so the tiles do not depend on who runs them."""
        cluster_pairs.sort(key=lambda sides: sides[0].keys.min() + sides[1].keys.min())
        self._measure(
            [(left.front(), right.front(), None) for left, right in cluster_pairs[:_SEEDS]]
        )
        start = 0
        while start < len(cluster_pairs) and not (self.sign > 0 and self.best == 0):
            wave, start = cluster_pairs[start : 4 * start + 2], 4 * start + 2
            self._measure([tile for sides in wave for tile in self._staircase(*sides)])

    def _staircase(
        self, left: _KeyedRows, right: _KeyedRows
    ) -> Iterator[tuple[Integers, Integers, Integers]]:
        limit, side, same = self.limit, self.partition.space.backend.side, left is right
        left = left.below(limit - right.keys.min())
        if not len(left.rows):
            return
        right = left if same else right.below(limit - left.keys[0])
        reach = right.keys.searchsorted(limit - left.keys)
        self.pairs += reach.sum() / (2 if same else 1)
        self.partition.afford(self.pairs)
        for part in cut(len(reach), side):
            # Within one cluster, the pairs before the diagonal are mirror images.
            for across in cut(int(reach[part.start]), side, part.start if same else 0):
                needed = np.minimum(reach[part], across.stop) - across.start
                if across.stop > across.start and (count := np.count_nonzero(needed > 0)):
                    yield left.rows[part][:count], right.rows[across], needed[:count]

    def _measure(self, tiles: list[tuple[Integers, Integers, Integers | None]]) -> None:
        pairs = sum(len(left) * len(right) for left, right, _ in tiles)
        for low, high in run_tiles(
            self.partition, _extremes, tiles, len(tiles), pairs, "Comparing clusters"
        ):
            self.best = min(self.best, low if self.sign > 0 else -high)


def _extremes(
    tiles: TileEvaluator, tile: tuple[Integers, Integers, Integers | None]
) -> tuple[float, float]:
    return tiles.extremes(*tile)


def _worth_searching(partition: Partition, cluster_pairs: int, pairs: float) -> bool:
    space = partition.space
    euclidean = space.kind in ("euclidean", "sqeuclidean") and not space.points.sparse
    return (
        euclidean
        and space.points.compiled
        and cluster_pairs * TILE_OVERHEAD < pairs * space.backend.cost
    )


@cached_summary
def _radii(partition: Partition) -> Floats:
    """Distances to the centroid, rounded up, in the order of ``Partition.order``."""
    points, centre = partition.space.points, centres(partition)
    parts = points.stream(squared_radii, lambda span: (partition.codes[span], centre, True))
    radii = np.concatenate([part for _, part in parts])[partition.order]
    return np.sqrt(radii, out=radii) * (1 + _SLACK)  # type: ignore[no-any-return]


def widest_pair(partition: Partition) -> float:
    """No pair is wider than the sum of its distances to the centroid."""
    if partition.paired.widest is not None:
        return partition.paired.widest
    if not _worth_searching(
        partition, partition.k, float(partition.counts @ (partition.counts / 2))
    ):
        return between_within.highest_within(partition, "greatest")
    keys, search = -_radii(partition), _PairSearch(partition, -1)
    spans = map(slice, partition.starts, partition.starts[1:])
    search.through(
        [(side := _KeyedRows(partition.order[span], keys[span]), side) for span in spans]
    )
    return abs(search.best)


def closest_pair(partition: Partition) -> float:
    """No pair is closer than its gap along the line between the two centroids."""
    if partition.paired.closest is not None:
        return partition.paired.closest
    all_pairs = float(partition.counts.sum()) ** 2 / 2
    if partition.k > _MOST_CLUSTERS or not _worth_searching(partition, 2 * partition.k, all_pairs):
        return between_within.lowest_between(partition, "least")
    radius = np.maximum.reduceat(_radii(partition), partition.starts[:-1])
    first, second = np.triu_indices(partition.k, 1)
    gaps = centroids(partition).gaps(slice(0, partition.k))[first, second]
    floors = gaps * (1 - 1e-9) - radius[first] - radius[second]
    waiting, search = floors.argsort(kind="stable"), _PairSearch(partition, 1)
    held, most = max(_KEYS_PER_ROW * len(partition.order), _KEYS), max(4 * partition.k, 64)
    while len(waiting := waiting[floors[waiting] < search.limit]) and search.best > 0:
        if search.best < math.inf and not _worth_searching(partition, len(waiting), all_pairs):
            return between_within.lowest_between(partition, "least")
        keys = np.cumsum(
            partition.counts[first[waiting[:most]]] + partition.counts[second[waiting[:most]]]
        )
        now, waiting = np.split(waiting, [keys.searchsorted(held, "right")])
        search.through(_facing(partition, first[now], second[now], radius))
    return search.best


def _facing(
    partition: Partition, first: Integers, second: Integers, radius: Floats
) -> list[tuple[_KeyedRows, _KeyedRows]]:
    """Keys for pairs of clusters: how far each row lies behind the midpoint of the centroids."""
    these, those = np.concatenate([first, second]), np.concatenate([second, first])
    axes = centroids(partition).differences(these, those)
    lengths = np.linalg.norm(axes, axis=1)
    axes /= np.where(lengths > 0, lengths, 1)[:, None]
    anchors, offsets = centres(partition)
    shifts = (
        lengths / 2
        - np.einsum("ij,ij->i", offsets[these], axes)
        - _SLACK * (lengths + radius[these])
    )
    points = partition.space.pairs.points

    def sides(_: None, cluster: int) -> dict[int, _KeyedRows]:
        mine, rows = np.flatnonzero(these == cluster), partition.members(cluster).numbers
        keys = np.empty((len(mine), len(rows)))
        for part in cut(len(rows), max(1, _PROJECTED_VALUES // points.columns)):
            keys[:, part] = axes[mine] @ (points.take(rows[part]) - anchors[cluster]).T
        keys += shifts[mine, None]
        return {at: _KeyedRows(rows, row) for at, row in zip(mine.tolist(), keys, strict=True)}

    found = {
        at: side for some in run(sides, np.unique(these).tolist()) for at, side in some.items()
    }
    return [(found[at], found[at + len(first)]) for at in range(len(first))]
