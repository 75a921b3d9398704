"""Mean Euclidean distances, summed only to the clusters that the bounds cannot rule out."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from clustergrade.distances.mean_distances.all_pairs import TITLE
from clustergrade.distances.mean_distances.prune_plan import (
    RowClusterPairs,
    all_unpruned,
    shared_pairs,
)
from clustergrade.distances.mean_distances.result import Means
from clustergrade.distances.partition import Partition, by_cluster
from clustergrade.distances.row_blocks import cut
from clustergrade.distances.tile_evaluator import TileEvaluator, WeightedRows
from clustergrade.distances.tile_schedule import TILE_OVERHEAD, run_tiles, tile_side, upper_triangle
from clustergrade.utils.typing import Floats, Integers

# Halving a smaller cluster's own pairs saves less than the extra tile costs.
_WORTH_A_TRIANGLE = 4 * TILE_OVERHEAD


class _RowSums(NamedTuple):
    """Rows, and where their sums of distances to one cluster are added up, if they are wanted."""

    rows: WeightedRows
    sums: Floats | None = None

    def part(self, span: slice) -> "_RowSums":
        return _RowSums(self.rows.part(span), None if self.sums is None else self.sums[span])

    def split(self, longest: int) -> list["_RowSums"]:
        count = len(self.rows.numbers)
        return [self.part(span) for span in cut(count, longest)] if count else []


# Without a second side, the first meets itself.
_Tile = tuple[_RowSums, _RowSums | None]


def means_by_pruning(partition: Partition) -> Means | None:
    """None where taking all pairs once is cheaper."""
    unpruned = all_unpruned(partition)
    if unpruned is None:
        return None
    query_rows, shared_rows = _rows_by_target(partition, unpruned)
    side = tile_side(partition)
    tiles = [
        tile
        for j in range(partition.k)
        for tile in _against_cluster(partition, j, query_rows[j], side)
    ]
    tiles += [
        tile
        for a, b in shared_rows
        if a < b
        for tile in _between(partition, a, b, shared_rows, side)
    ]
    tasks = [
        (left.rows, right and right.rows, right is None or right.sums is not None)
        for left, right in tiles
    ]
    pairs = sum(len(left.numbers) * len((right or left).numbers) for left, right, _ in tasks)
    for tile, found in zip(
        tiles, run_tiles(partition, _sums, tasks, len(tasks), pairs, TITLE), strict=True
    ):
        for each, sums in zip(tile, found, strict=True):
            if each and each.sums is not None:
                each.sums[:] += sums
    means = Means.unknown(partition.space.rows)
    queries = [
        *enumerate(query_rows),
        *((j, outsiders) for (_, j), outsiders in shared_rows.items()),
    ]
    for j, (rows, totals) in sorted(queries, key=lambda query: query[0]):
        assert totals is not None
        own = partition.counts[j] if totals is query_rows[j].sums else 0
        totals /= partition.sizes[j]
        means.own[rows.numbers[:own]] = totals[:own]
        means.offer(rows.numbers[own:], totals[own:], j)
    return means


def _sums(
    tiles: TileEvaluator, task: tuple[WeightedRows, WeightedRows | None, bool]
) -> tuple[Floats, Floats]:
    return tiles.sums(*task)


def _rows_by_target(
    partition: Partition, unpruned: RowClusterPairs
) -> tuple[list[_RowSums], dict[tuple[int, int], _RowSums]]:
    """Each cluster's members, then the other rows that need it, except those that share pairs.

    These are listed apart, by the clusters that they come from and go to.
    """

    def side(numbers: Integers) -> _RowSums:
        return _RowSums(partition.numbered(numbers), np.zeros(len(numbers)))

    partners: list[list[int]] = [[] for _ in range(partition.k)]
    for a, b in shared_pairs(partition, unpruned):
        partners[a].append(b)
        partners[b].append(a)
    places = dict(by_cluster(unpruned.clusters, partition.k))
    query_rows, shared_rows = [], {}
    for j in range(partition.k):
        outsiders = unpruned.rows[places.get(j, slice(0))]
        for partner in partners[j]:
            theirs = partition.codes[outsiders] == partner
            shared_rows[partner, j], outsiders = side(outsiders[theirs]), outsiders[~theirs]
        query_rows.append(side(np.concatenate([partition.members(j).numbers, outsiders])))
    return query_rows, shared_rows


def _against_cluster(
    partition: Partition, cluster: int, queries: _RowSums, side: int
) -> Iterator[_Tile]:
    count = int(partition.counts[cluster])
    own = queries.part(slice(count))
    if count**2 * partition.space.backend.cost > _WORTH_A_TRIANGLE:
        parts, queries = own.split(side), queries.part(slice(count, None))
        for i, j in upper_triangle(len(parts)):
            yield parts[i], None if i == j else parts[j]
    yield from _grid(queries, _RowSums(own.rows), side)


def _between(
    partition: Partition, a: int, b: int, shared_rows: dict[tuple[int, int], _RowSums], side: int
) -> Iterator[_Tile]:
    """Where the rows of two clusters need each other's, each pair serves both."""
    yield from _grid(shared_rows[a, b], shared_rows[b, a], side)
    for here, there in (a, b), (b, a):
        members, shared = partition.members(there).numbers, shared_rows[there, here].rows.numbers
        unshared = np.delete(members, members.searchsorted(shared))
        yield from _grid(shared_rows[here, there], _RowSums(partition.numbered(unshared)), side)


def _grid(left: _RowSums, right: _RowSums, side: int) -> Iterator[_Tile]:
    rights = right.split(side)
    return ((these, those) for these in left.split(side) for those in rights)
