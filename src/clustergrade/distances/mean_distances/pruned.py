"""Mean Euclidean distances, summed only to the clusters that the bounds cannot rule out."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from clustergrade.distances.mean_distances.all_pairs import TITLE
from clustergrade.distances.mean_distances.prune_plan import (
    RowClusterPairs,
    all_visits,
    shared_pairs,
)
from clustergrade.distances.mean_distances.result import Means
from clustergrade.distances.partition import Partition, by_cluster
from clustergrade.distances.row_blocks import cut
from clustergrade.distances.tiling.evaluator import Rows, TileEvaluator
from clustergrade.distances.tiling.schedule import (
    TILE_OVERHEAD,
    run_tiles,
    tile_side,
    upper_triangle,
)
from clustergrade.utils.typing import Floats, Integers

# Halving a smaller cluster's own pairs saves less than the extra tile costs.
_WORTH_A_TRIANGLE = 4 * TILE_OVERHEAD


class _Side(NamedTuple):
    """Rows, and where their sums of distances to one cluster are added up, if they are wanted."""

    rows: Rows
    sums: Floats | None = None

    def part(self, span: slice) -> "_Side":
        return _Side(self.rows.part(span), None if self.sums is None else self.sums[span])

    def pieces(self, longest: int) -> list["_Side"]:
        count = len(self.rows.numbers)
        return [self.part(span) for span in cut(count, longest)] if count else []


# Without a second side, the first meets itself.
_Tile = tuple[_Side, _Side | None]


def means_by_pruning(groups: Partition) -> Means | None:
    """None where taking all pairs once is cheaper."""
    visits = all_visits(groups)
    if visits is None:
        return None
    home, guests = _callers(groups, visits)
    side = tile_side(groups)
    tiles = [tile for j in range(groups.k) for tile in _at_home(groups, j, home[j], side)]
    tiles += [tile for a, b in guests if a < b for tile in _between(groups, a, b, guests, side)]
    tasks = [
        (left.rows, right and right.rows, right is None or right.sums is not None)
        for left, right in tiles
    ]
    pairs = sum(len(left.numbers) * len((right or left).numbers) for left, right, _ in tasks)
    for tile, found in zip(
        tiles, run_tiles(groups, _sums, tasks, len(tasks), pairs, TITLE), strict=True
    ):
        for each, sums in zip(tile, found, strict=True):
            if each and each.sums is not None:
                each.sums[:] += sums
    means = Means.unknown(groups.space.rows)
    callers = [*enumerate(home), *((j, visitors) for (_, j), visitors in guests.items())]
    for j, (rows, totals) in sorted(callers, key=lambda caller: caller[0]):
        assert totals is not None
        own = groups.counts[j] if totals is home[j].sums else 0
        totals /= groups.sizes[j]
        means.own[rows.numbers[:own]] = totals[:own]
        means.offer(rows.numbers[own:], totals[own:], j)
    return means


def _sums(pairs: TileEvaluator, task: tuple[Rows, Rows | None, bool]) -> tuple[Floats, Floats]:
    return pairs.sums(*task)


def _callers(
    groups: Partition, visits: RowClusterPairs
) -> tuple[list[_Side], dict[tuple[int, int], _Side]]:
    """Each cluster's members followed by its visitors, except for those that share their pairs.

    These are listed apart, by the clusters that they come from and go to.
    """

    def side(numbers: Integers) -> _Side:
        return _Side(groups.numbered(numbers), np.zeros(len(numbers)))

    partners: list[list[int]] = [[] for _ in range(groups.k)]
    for a, b in shared_pairs(groups, visits):
        partners[a].append(b)
        partners[b].append(a)
    places = dict(by_cluster(visits.clusters, groups.k))
    home, guests = [], {}
    for j in range(groups.k):
        visitors = visits.rows[places.get(j, slice(0))]
        for partner in partners[j]:
            theirs = groups.codes[visitors] == partner
            guests[partner, j], visitors = side(visitors[theirs]), visitors[~theirs]
        home.append(side(np.concatenate([groups.members(j).numbers, visitors])))
    return home, guests


def _at_home(groups: Partition, cluster: int, callers: _Side, side: int) -> Iterator[_Tile]:
    count = int(groups.counts[cluster])
    own = callers.part(slice(count))
    if count**2 * groups.space.backend.cost > _WORTH_A_TRIANGLE:
        pieces, callers = own.pieces(side), callers.part(slice(count, None))
        for i, j in upper_triangle(len(pieces)):
            yield pieces[i], None if i == j else pieces[j]
    yield from _grid(callers, _Side(own.rows), side)


def _between(
    groups: Partition, a: int, b: int, guests: dict[tuple[int, int], _Side], side: int
) -> Iterator[_Tile]:
    """Where visitors meet visitors, each pair serves both."""
    yield from _grid(guests[a, b], guests[b, a], side)
    for here, there in (a, b), (b, a):
        members, away = groups.members(there).numbers, guests[there, here].rows.numbers
        stayed = np.delete(members, members.searchsorted(away))
        yield from _grid(guests[here, there], _Side(groups.numbered(stayed)), side)


def _grid(left: _Side, right: _Side, side: int) -> Iterator[_Tile]:
    rights = right.pieces(side)
    return ((these, those) for these in left.pieces(side) for those in rights)
