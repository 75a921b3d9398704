"""For data too large for all pairs: rough means for every row, and exact ones for a few.

Both read the rows as they are stored, so the data need not fit in memory.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from clustergrade.distances.backends.generic import DistanceBackend
from clustergrade.distances.mean_distances.bounds import Bounds, bounds_for
from clustergrade.distances.mean_distances.prune_plan import rivals
from clustergrade.distances.mean_distances.result import Means, take_own
from clustergrade.distances.partition import Partition, by_cluster
from clustergrade.distances.row_blocks import Block, cut
from clustergrade.utils.typing import Floats, Integers

Result = TypeVar("Result")

# Without bounds, a cluster is stood in for by this many of its rows.
_STAND_INS = 64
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


def _has_bounds(groups: Partition) -> bool:
    return groups.space.kind == "euclidean" and not groups.space.points.sparse


def guide_work(groups: Partition) -> float:
    """What the rough means of all rows cost, in the rulers' nanoseconds."""
    cost = groups.space.backend.cost
    return (
        groups.space.rows * groups.k * (2 * cost + 8 if _has_bounds(groups) else _STAND_INS * cost)
    )


def guide(groups: Partition, random: np.random.Generator | None = None) -> Guide:
    """The first call draws it, with ``random``; the proxies and their errors must share one."""
    if "guide" not in groups.summaries:
        groups.summaries["guide"] = _new_guide(groups, random or np.random.default_rng(0))
    return groups.summaries["guide"]  # type: ignore[no-any-return]


def _new_guide(groups: Partition, random: np.random.Generator) -> Guide:
    if _has_bounds(groups):
        return bounds_for(groups, stored_order=True)
    picks = [
        random.choice(groups.members(j).numbers, min(count, _STAND_INS), replace=False)
        for j, count in enumerate(groups.counts)
    ]
    block, stops = (
        groups.space.points.take(np.concatenate(picks)),
        np.cumsum([len(p) for p in picks]),
    )
    return _Landmarks(
        groups.space.backend,
        [block[stop - len(p) : stop] for p, stop in zip(picks, stops, strict=True)],
    )


def rough_means(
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


def over_rough_means(
    groups: Partition, reduce: Callable[..., Result], name_neighbours: bool = False
) -> Iterator[tuple[slice, Result]]:
    """Each span with ``reduce(rough, codes, sizes)``, which runs where the rows are."""
    shared = guide(groups), name_neighbours, reduce, groups.sizes
    return groups.space.points.stream(
        _reduced, lambda span: (groups.codes[span], *shared), title="Bounding distances"
    )


def _reduced(
    block: Block, codes: Integers, by: Guide, named: bool, reduce: Any, sizes: Floats
) -> Any:
    return reduce(rough_means(block, codes, by, named), codes, sizes)


def means_of_rows(groups: Partition, rows: Integers) -> tuple[ApproximateMeans, Means]:
    """The rough and the exact means of some clustered rows."""
    space, codes, by = groups.space, groups.codes[rows], guide(groups)
    block, means = space.points.take(rows), Means.unknown(len(rows))
    for batch in cut(
        len(rows), max(1, _SUMS_AT_ONCE // (8 if isinstance(by, Bounds) else groups.k))
    ):
        askers, mine = block[batch], codes[batch]
        everyone = np.arange(len(mine))
        wanted: dict[int, Integers] = dict.fromkeys(range(groups.k), everyone)
        if isinstance(by, Bounds):
            clusters, places = rivals(askers, mine, by)
            clusters, places = np.concatenate([clusters, mine]), np.concatenate([places, everyone])
            wanted = {j: places[at] for j, at in by_cluster(clusters, groups.k)}
        sums = {j: np.zeros(len(places)) for j, places in wanted.items()}
        summing = partial(_span_sums, askers, wanted, space.backend, groups.k)
        for _, found in space.points.stream(
            summing, lambda span: (groups.codes[span],), title="Measuring a sample"
        ):
            for j, part in found.items():
                sums[j] += part
        for j, places in wanted.items():
            if not np.isfinite(sums[j]).all():
                row = rows[batch][places[np.isfinite(sums[j]).argmin()]]
                raise ValueError(f"Under this metric some distances from row {row} are undefined.")
            means.merge(
                batch.start + places,
                Means.from_table(sums[j][None] / groups.sizes[j], mine[places], j),
            )
    return rough_means(block, codes, by), means


def _span_sums(
    askers: Block,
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
                backend.sums(askers[wanted[j][part]], members, None, None, False)[0]
                for part in parts
            ]
            found[j] = np.concatenate(sums)
    return found
