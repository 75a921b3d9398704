"""For data too large for all pairs: approximate means for every row, and exact ones for a few.

Both read the rows as they are stored, so the data need not fit in memory.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from clustergrade.distances.backends.base import DistanceBackend
from clustergrade.distances.mean_distances.bounds import Bounds, bounds_for
from clustergrade.distances.mean_distances.prune_plan import unpruned_clusters
from clustergrade.distances.mean_distances.result import Means, take_own
from clustergrade.distances.partition import Partition, by_cluster
from clustergrade.distances.row_blocks import Block, cut
from clustergrade.parallel.task import Result
from clustergrade.utils.typing import Floats, Integers

# Without bounds, a cluster is represented by this many landmark rows.
_LANDMARKS = 64
# To second order, the mean lies this share of the way from the upper bound to the lower.
_TOWARDS_LOWER = 0.25
# Sums of one row to one cluster that a pass may carry.
_SUMS_AT_ONCE = 1 << 19
_ROWS_AT_ONCE = 2048


class ApproximateMeans(NamedTuple):
    """A guess at the means, and what is certain about them: None where nothing is."""

    own: Floats
    other: Floats
    neighbour: Integers | None = None
    low: tuple[Floats, Floats] | None = None
    high: tuple[Floats, Floats] | None = None


class _Landmarks(NamedTuple):
    backend: DistanceBackend
    blocks: list[Block]


Guide = Bounds | _Landmarks


def _has_bounds(partition: Partition) -> bool:
    return partition.space.kind == "euclidean" and not partition.space.points.sparse


def guide_work(partition: Partition) -> float:
    """What the approximate means of all rows cost, in nominal nanoseconds."""
    cost = partition.space.backend.cost
    return (
        partition.space.rows
        * partition.k
        * (2 * cost + 8 if _has_bounds(partition) else _LANDMARKS * cost)
    )


def guide(partition: Partition, random: np.random.Generator | None = None) -> Guide:
    """The first call draws it, with ``random``; the proxies and their errors must share one."""
    if "guide" not in partition.summaries:
        partition.summaries["guide"] = _new_guide(partition, random or np.random.default_rng(0))
    return partition.summaries["guide"]  # type: ignore[return-value]


def _new_guide(partition: Partition, random: np.random.Generator) -> Guide:
    if _has_bounds(partition):
        return bounds_for(partition, stored_order=True)
    picks = [
        random.choice(partition.members(j).numbers, min(count, _LANDMARKS), replace=False)
        for j, count in enumerate(partition.counts)
    ]
    block, stops = (
        partition.space.points.take(np.concatenate(picks)),
        np.cumsum([len(p) for p in picks]),
    )
    return _Landmarks(
        partition.space.backend,
        [block[stop - len(p) : stop] for p, stop in zip(picks, stops, strict=True)],
    )


def approximate_means(
    block: Block, codes: Integers, by: Guide, name_neighbours: bool = False
) -> ApproximateMeans:
    if isinstance(by, _Landmarks):
        means = Means.unknown(len(codes))
        for part in cut(len(codes), _ROWS_AT_ONCE):
            for j, rows in enumerate(by.blocks):
                sums = by.backend.sums(block[part], rows, None, None, False)[0]
                means.merge(part, Means.from_table(sums[None] / rows.shape[0], codes[part], j))
        return ApproximateMeans(*means)
    ends, neighbour = np.empty((2, 2, len(codes))), np.empty(len(codes), np.int32)
    for part in cut(len(codes), by.centroids.rows_at_once):
        for end, table in zip(ends, by.squared(block[part]), strict=True):
            end[0, part] = take_own(table, codes[part])
            end[1, part] = table.min(axis=0)
        if name_neighbours:
            neighbour[part] = table.argmin(axis=0)
    low, high = np.sqrt(ends.clip(0, out=ends), out=ends)
    own, other = high + _TOWARDS_LOWER * (low - high)
    return ApproximateMeans(own, other, neighbour, tuple(low), tuple(high))


def over_approximate_means(
    partition: Partition, reduce: Callable[..., Result], name_neighbours: bool = False
) -> Iterator[tuple[slice, Result]]:
    """Each span with ``reduce(means, codes, sizes)``, which runs where the rows are."""
    shared = guide(partition), name_neighbours, reduce, partition.sizes
    return partition.space.points.stream(
        _reduced, lambda span: (partition.codes[span], *shared), title="Bounding distances"
    )


def _reduced(
    block: Block,
    codes: Integers,
    by: Guide,
    named: bool,
    reduce: Callable[..., Result],
    sizes: Floats,
) -> Result:
    return reduce(approximate_means(block, codes, by, named), codes, sizes)


def means_of_rows(partition: Partition, rows: Integers) -> tuple[ApproximateMeans, Means]:
    """The approximate and the exact means of some clustered rows."""
    space, codes, by = partition.space, partition.codes[rows], guide(partition)
    block, means = space.points.take(rows), Means.unknown(len(rows))
    for batch in cut(
        len(rows), max(1, _SUMS_AT_ONCE // (8 if isinstance(by, Bounds) else partition.k))
    ):
        queries, mine = block[batch], codes[batch]
        everyone = np.arange(len(mine))
        wanted: dict[int, Integers] = dict.fromkeys(range(partition.k), everyone)
        if isinstance(by, Bounds):
            clusters, places = unpruned_clusters(queries, mine, by)
            clusters, places = np.concatenate([clusters, mine]), np.concatenate([places, everyone])
            wanted = {j: places[at] for j, at in by_cluster(clusters, partition.k)}
        sums = {j: np.zeros(len(places)) for j, places in wanted.items()}
        summing = partial(_span_sums, queries, wanted, space.backend, partition.k)
        for _, found in space.points.stream(
            summing, lambda span: (partition.codes[span],), title="Measuring a sample"
        ):
            for j, part in found.items():
                sums[j] += part
        for j, places in wanted.items():
            if not np.isfinite(sums[j]).all():
                row = rows[batch][places[np.isfinite(sums[j]).argmin()]]
                raise ValueError(f"Under this metric some distances from row {row} are undefined.")
            means.merge(
                batch.start + places,
                Means.from_table(sums[j][None] / partition.sizes[j], mine[places], j),
            )
    return approximate_means(block, codes, by), means


def _span_sums(
    queries: Block,
    wanted: dict[int, Integers],
    backend: DistanceBackend,
    k: int,
    block: Block,
    codes: Integers,
) -> dict[int, Floats]:
    found = {}
    for j, at in by_cluster(codes, k):
        if j in wanted:
            members, parts = block[at], cut(len(wanted[j]), backend.side)
            sums = [
                backend.sums(queries[wanted[j][part]], members, None, None, False)[0]
                for part in parts
            ]
            found[j] = np.concatenate(sums)
    return found
