"""Mean distances under any metric: each pair once, serving both of its rows."""

import numpy as np

from clustergrade.distances.mean_distances.result import Means
from clustergrade.distances.partition import Partition
from clustergrade.distances.tile_evaluator import TileEvaluator
from clustergrade.distances.tile_schedule import RowRange, over_range_pairs
from clustergrade.utils.typing import Floats

TITLE = "Measuring distances"


def means_from_all_pairs(partition: Partition) -> Means:
    means = Means.unknown(partition.space.rows)
    # A row meets a long cluster's ranges one after another, so one open sum per row is enough.
    open_sums = np.zeros(len(partition.order))

    def absorb(these: RowRange, those: RowRange, found: Floats | Means) -> None:
        rows = these.rows.numbers
        if isinstance(found, Means):
            return means.merge(rows, found)
        sums = open_sums[these.span]
        sums += found
        if those.ends_cluster:
            if these.first == those.first:
                means.own[rows] = sums / those.sizes[0]
            else:
                means.offer(rows, sums / those.sizes[0], those.first)
            sums[:] = 0
        return None

    tables = not partition.space.backend.finds_nearest
    for left, right, found in over_range_pairs(partition, _tile, TITLE, tables=tables):
        absorb(left, right, found[0])
        if left is not right:
            absorb(right, left, found[1])
    return means


def _tile(
    tiles: TileEvaluator, task: tuple[RowRange, RowRange | None]
) -> tuple[Floats | Means, ...]:
    left, right = task
    if not (left.mixed or (right and right.mixed)):
        return tiles.sums(left.rows, right and right.rows, both=True)
    if tiles.backend.finds_nearest:
        sides = [(left, left)] if right is None else [(left, right), (right, left)]
        return tuple(_one_way(tiles, *each) for each in sides)
    numbers = left.rows.numbers, None if right is None else right.rows.numbers
    table = tiles.table(*numbers)

    def seen_from(these: RowRange, those: RowRange, distances: Floats) -> Floats | Means:
        sums = those.totals(distances)
        tiles.require_defined(sums.sum(), *numbers)
        if not those.mixed:
            return sums[0]  # type: ignore[no-any-return]
        sums /= those.sizes[:, None]
        return Means.from_table(sums, these.first + these.places(), those.first)

    if right is None:
        return (seen_from(left, left, table),)
    return seen_from(left, right, table.T), seen_from(right, left, table)


def _one_way(tiles: TileEvaluator, these: RowRange, those: RowRange) -> Floats | Means:
    if not those.mixed:
        return tiles.sums(these.rows, those.rows, both=False)[0]
    stops = np.append(those.starts[1:], len(those.rows.numbers))
    places = these.first - those.first + these.places()
    own, other, place = tiles.nearest(these.rows.numbers, those.rows, stops, those.sizes, places)
    return Means(own, other, those.first + place.astype(np.int32))
