"""Which other clusters may be a row's nearest, and whether it pays to find that out."""

from typing import NamedTuple

import numpy as np

from clustergrade.distances.backends.base import TABLE_COST
from clustergrade.distances.mean_distances.bounds import Bounds, bounds_for, bounds_work
from clustergrade.distances.mean_distances.result import take_own
from clustergrade.distances.partition import Partition
from clustergrade.distances.row_blocks import Block, cut
from clustergrade.distances.tile_schedule import TILE_OVERHEAD
from clustergrade.utils.typing import Integers

# Rows that show whether the bounds are worth computing for all.
_PROBED_ROWS = 128
# The lists of unpruned clusters may hold this many entries per row, or this many in all.
_UNPRUNED_PER_ROW, _UNPRUNED = 8, 1 << 22
# What one entry of the table of bounds costs beside its distance, in nominal nanoseconds.
_BOUND_COST = 4.0
# Sharing pairs between two clusters takes three more tiles, and lays their rows out once more.
# Laying out a row costs about as much as this many pairs.
_WORTH_SHARING, _PAIRS_PER_ROW = 4 * TILE_OVERHEAD, 100
# Bounds are paid for before it is known what they save. On real data that is often nothing, so
# they are tried only where they could save this many times their price.
_ODDS = 3


class RowClusterPairs(NamedTuple):
    """Rows, each with another cluster to which it needs its sum of distances."""

    clusters: Integers
    rows: Integers


def unpruned_clusters(block: Block, codes: Integers, bounds: Bounds) -> RowClusterPairs:
    """The clusters that may be each row's nearest other one."""
    found = []
    for part in cut(len(codes), bounds.centroids.rows_at_once):
        lower, upper = bounds.squared(block[part])
        take_own(lower, codes[part])
        take_own(upper, codes[part])
        possible = lower <= np.where(codes[part] < 0, -np.inf, upper.min(axis=0))
        clusters, rows = np.divmod(np.flatnonzero(possible), possible.shape[1])
        found.append((clusters.astype(np.int32), rows + part.start))
    return RowClusterPairs(*map(np.concatenate, zip(*found, strict=True)))


def shared_pairs(
    partition: Partition, unpruned: RowClusterPairs, copies: float = 1
) -> dict[tuple[int, int], float]:
    """For clusters whose rows need each other in numbers, how many pairs would serve both.

    Each entry stands for ``copies``.
    """
    k, least = partition.k, _WORTH_SHARING / partition.space.backend.cost
    keys = partition.codes[unpruned.rows].astype(np.int64) * k + unpruned.clusters
    keys, counts = np.unique(keys, return_counts=True)
    many = counts * copies * partition.counts.max() > least
    needs = dict(zip(keys[many].tolist(), (counts[many] * copies).tolist(), strict=True))
    both = ((divmod(key, k), count) for key, count in needs.items())
    pairs = {(a, b): count * needs.get(b * k + a, 0) for (a, b), count in both if a < b}
    bars = least / 2 + _PAIRS_PER_ROW * partition.counts
    return {(a, b): count for (a, b), count in pairs.items() if count > bars[a] + bars[b]}


def all_unpruned(partition: Partition) -> RowClusterPairs | None:
    """None where taking all pairs once is cheaper."""
    points, cost, k = partition.space.points, partition.space.backend.cost, partition.k
    rows, own_pairs = len(partition.order), float(partition.counts @ (partition.counts / 2))
    small = partition.counts[partition.counts < partition.space.backend.table_side].sum() / rows
    # What the unpruned pairs may cost and still beat all pairs.
    spare = rows**2 / 2 * (cost + small * min(cost, TABLE_COST)) - own_pairs * cost
    spare -= 2 * k * TILE_OVERHEAD + rows * k * (cost + _BOUND_COST)
    # At best each row needs the smallest cluster, and shares those pairs.
    if rows * float(partition.counts.min()) / 2 * cost + bounds_work(partition) >= spare:
        return None
    if (bounds_work(partition) + 2 * k * TILE_OVERHEAD) * _ODDS > spare:
        return None
    bounds, copies = bounds_for(partition), rows / _PROBED_ROWS
    probed = partition.order[np.arange(_PROBED_ROWS) * rows // _PROBED_ROWS]
    clusters, places = unpruned_clusters(points.take(probed), partition.codes[probed], bounds)
    shared = sum(
        shared_pairs(partition, RowClusterPairs(clusters, probed[places]), copies).values()
    )
    most, found = max(_UNPRUNED_PER_ROW * rows, _UNPRUNED), []
    pairs = partition.counts[clusters].sum() * copies - shared
    if pairs * cost >= spare or len(clusters) * copies > most:
        return None
    for span, (clusters, places) in points.stream(
        unpruned_clusters,
        lambda span: (partition.codes[span], bounds),
        most_rows=max(1, _UNPRUNED // k),
        title="Bounding distances",
    ):
        found.append((clusters, (places + span.start).astype(partition.order.dtype)))
        if (most := most - len(clusters)) < 0:
            return None
    return RowClusterPairs(*map(np.concatenate, zip(*found, strict=True)))
