"""The least, greatest or mean distance between and within clusters, under any metric."""

from collections.abc import Iterator
from functools import partial
from typing import Literal, TypeAlias

import numpy as np

from clustergrade.distances.partition import Partition
from clustergrade.distances.tile_evaluator import TileEvaluator
from clustergrade.distances.tile_schedule import RowRange, over_range_pairs
from clustergrade.utils.typing import Floats

Summary: TypeAlias = Literal["least", "greatest", "mean"]
_COMBINE: dict[Summary, np.ufunc] = {"least": np.minimum, "greatest": np.maximum, "mean": np.add}


def lowest_between(partition: Partition, summary: Summary) -> float:
    """The lowest summary of the distances between two different clusters."""
    lowest = np.inf
    for left, right, table in _tables(partition, summary, within=False):
        if summary == "mean":
            table /= left.sizes[:, None] * right.sizes
        if left is right and summary != "least":
            np.fill_diagonal(table, np.inf)
        lowest = min(lowest, table.min())
    return float(lowest)


def highest_within(partition: Partition, summary: Summary) -> float:
    """The highest summary of the distances between different rows of one cluster."""
    highest = 0.0
    for left, _, table in _tables(partition, summary, within=True):
        pairs = (left.sizes * (left.sizes - 1)).clip(1) if summary == "mean" else 1
        highest = max(highest, (table.diagonal() / pairs).max())
    return float(highest)


def _tables(
    partition: Partition, summary: Summary, within: bool
) -> Iterator[tuple[RowRange, RowRange, Floats]]:
    """Clusters × clusters, for each two ranges that complete their clusters."""

    def wanted(left: RowRange, right: RowRange) -> bool:
        return (left.first == right.first) == within or (left is right and left.mixed)

    unfinished: dict[tuple[int, int], Floats] = {}
    tile = partial(_tile, summary, within)
    for left, right, table in over_range_pairs(
        partition, tile, "Comparing clusters", wanted, optional=True
    ):
        if summary == "mean" and within and left is not right:
            table *= 2  # the tile below the diagonal is not computed
        key = left.first, right.first
        if key in unfinished:
            table = _COMBINE[summary](unfinished.pop(key), table)
        if left.ends_cluster and right.ends_cluster:
            yield left, right, table
        else:
            unfinished[key] = table


def _tile(
    summary: Summary, within: bool, tiles: TileEvaluator, task: tuple[RowRange, RowRange | None]
) -> Floats:
    left, right = task[0], task[1] or task[0]
    numbers = left.rows.numbers, None if task[1] is None else right.rows.numbers
    if summary == "least" and task[1] is not None:
        # Every pair here joins two clusters, and only the least of them all is wanted.
        return np.array([[tiles.extremes(*numbers)[0]]])
    if not (left.mixed or right.mixed):
        if summary == "greatest":
            return np.array([[tiles.extremes(*numbers)[1]]])
        return left.totals(tiles.sums(left.rows, task[1] and right.rows, both=False)[0][:, None])
    distances = tiles.table(*numbers)
    if summary == "mean":
        table = left.totals(right.totals(distances.T).T)
    elif within or summary == "least":
        # A range against itself, of which only the highest or lowest is wanted: a mask is enough.
        places = left.places().astype(np.int16)
        chosen = (places[:, None] == places) == within
        table = _COMBINE[summary].reduce(
            distances, None, where=chosen, initial=0 if within else np.inf
        )
        tiles.require_defined(table, *numbers)
        return np.array([[table]], float)
    else:
        reduce = np.maximum.reduceat
        table = reduce(reduce(distances, right.starts, axis=1), left.starts, axis=0).astype(float)
    tiles.require_defined(table, *numbers)
    return table
