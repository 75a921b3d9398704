"""Exact nearest neighbours under any metric, from one strip of query rows at a time."""

from typing import NamedTuple

import numpy as np

from clustergrade.distances.row_blocks import cut
from clustergrade.distances.space import MetricSpace
from clustergrade.distances.tile_evaluator import TileEvaluator
from clustergrade.parallel.executor import run
from clustergrade.utils.typing import Doubles, Floats, Integers

# Selection is quickest in long rows, so a tile is half a table's side high and this many wide.
_SIDES_WIDE = 8


class Neighbours(NamedTuple):
    """One line per query, nearest first. ``MetricSpace.in_units`` converts the distances."""

    rows: Integers
    distances: Doubles


def nearest_neighbours(space: MetricSpace, count: int) -> Neighbours:
    """Each row's ``count`` nearest other rows. Among equal distances the lower row comes first."""
    rows = np.arange(space.rows)
    return _search(space, rows, rows, count, np.inf)


def nearest_among(
    space: MetricSpace, queries: Integers, targets: Integers, count: int
) -> Neighbours:
    """The places in ``targets`` of each query's nearest. A query that is a target finds itself."""
    return _search(space, queries, targets, count, 0.0)


def _search(
    space: MetricSpace, queries: Integers, targets: Integers, count: int, to_self: float
) -> Neighbours:
    if not 0 < count <= (most := len(targets) - (to_self > 0)):
        raise ValueError(f"The number of neighbours must be from 1 to {most}, not {count}.")
    shape = len(queries), count
    found = Neighbours(np.empty(shape, np.int32), np.empty(shape))
    side = space.backend.table_side
    strips = cut(len(queries), max(1, side // 2)) if len(queries) else []

    def fill(evaluator: TileEvaluator, strip: slice) -> None:
        places: Integers = found.rows[strip, :0]
        distances: Floats = found.distances[strip, :0]
        for part in cut(len(targets), _SIDES_WIDE * side):
            table = _table(evaluator, queries[strip], targets[part], to_self)
            columns, nearest = _least(table, count)
            kept, distances = _least(np.hstack([distances, nearest]), count)
            places = np.take_along_axis(np.hstack([places, columns + part.start]), kept, 1)
        order = distances.argsort(axis=1, kind="stable")
        found.rows[strip] = np.take_along_axis(places, order, 1)
        found.distances[strip] = np.take_along_axis(distances, order, 1)

    list(run(fill, strips, space.pairs, title="Finding neighbours"))
    return found


def _table(evaluator: TileEvaluator, left: Integers, right: Integers, to_self: float) -> Floats:
    table = evaluator.table(left, right)
    shared = np.flatnonzero(np.isin(right, left))
    rows, places = np.nonzero(left[:, None] == right[shared])
    table[rows, shared[places]] = 0
    evaluator.require_defined(table.max(), left, right)
    table[rows, shared[places]] = to_self
    return table


def _least(table: Floats, count: int) -> tuple[Integers, Floats]:
    """The columns and values of each row's least entries, in column order; ties go to the left."""
    count = min(count, table.shape[1])
    limit = np.partition(table, count - 1, axis=1)[:, count - 1, None]
    chosen = table <= limit
    surplus = np.count_nonzero(chosen, axis=1) - count
    if len(crowded := np.flatnonzero(surplus)):
        tied = table[crowded] == limit[crowded]
        from_right = tied[:, ::-1].cumsum(axis=1, dtype=np.int32)[:, ::-1]
        chosen[crowded] &= ~tied | (from_right > surplus[crowded, None])
    columns = (np.flatnonzero(chosen) % table.shape[1]).reshape(-1, count)
    return columns, np.take_along_axis(table, columns, 1)
