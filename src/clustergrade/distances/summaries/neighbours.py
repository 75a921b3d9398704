"""Exact nearest neighbours under any metric. Of each tile only the few near entries are kept."""

from typing import NamedTuple

import numpy as np

from clustergrade.distances.row_blocks import cut
from clustergrade.distances.space import MetricSpace
from clustergrade.distances.tile_evaluator import TileEvaluator
from clustergrade.distances.tile_schedule import upper_triangle
from clustergrade.parallel.executor import run
from clustergrade.utils.typing import Doubles, Floats, Integers

_TITLE = "Finding neighbours"
# Where a tile offers this many times the wanted entries, selecting in it is quicker than listing.
_CROWDED = 3
# Offers wait for at most this many tiles, which bounds the table in which they are merged.
_MOST_WAITING = 16


class Neighbours(NamedTuple):
    """One line per query, nearest first. ``MetricSpace.in_units`` converts the distances."""

    rows: Integers
    distances: Doubles


class _Offer(NamedTuple):
    """Entries of a tile. Each query's come in the order of their places."""

    queries: Integers
    places: Integers
    distances: Floats


class _Shortlist:
    """The nearest so far of some queries. Places are offered in rising order, so a tie loses."""

    def __init__(self, queries: int, count: int) -> None:
        self.places: Integers = np.zeros((queries, count), np.int32)
        self.distances: Floats = np.full((queries, count), np.inf)
        self.limits: Floats = np.full(queries, np.inf)
        self._waiting: list[_Offer] = []

    def pick(self, table: Floats, first: int, across: bool = True) -> _Offer:
        """From queries × places, or else its transpose. Stale limits only let more through."""
        limits, count = self.limits.astype(table.dtype), self.places.shape[1]
        near = table < (limits[:, None] if across else limits)
        if np.count_nonzero(near) > _CROWDED * self.places.size:
            columns, least = _least(np.ascontiguousarray(table if across else table.T), count)
            lines = np.arange(len(limits)).repeat(columns.shape[1])
            return _Offer(lines, columns.ravel() + first, least.ravel())
        rows, columns = np.divmod(np.flatnonzero(near), table.shape[1])
        queries, places = (rows, columns) if across else (columns, rows)
        return _Offer(queries, places + first, table[rows, columns])

    def take(self, offer: _Offer) -> None:
        self._waiting.append(offer)
        entries = sum(len(each.queries) for each in self._waiting)
        if entries >= self.places.size or len(self._waiting) == _MOST_WAITING:
            self._merge()

    def nearest_first(self) -> Neighbours:
        if self._waiting:
            self._merge()
        order = self.distances.argsort(axis=1, kind="stable")
        distances = np.take_along_axis(self.distances, order, 1).astype(np.float64, copy=False)
        return Neighbours(np.take_along_axis(self.places, order, 1), distances)

    def _merge(self) -> None:
        queries, places, distances = map(np.concatenate, zip(*self._waiting, strict=True))
        (lines, count), self._waiting = self.places.shape, []
        order = queries.astype(np.min_scalar_type(lines)).argsort(kind="stable")
        offered = np.bincount(queries, minlength=lines)
        width = count + offered.max()
        starts = np.arange(lines) * width + count - (offered.cumsum() - offered)
        cells = starts.repeat(offered) + np.arange(len(order))
        table, names = np.full((lines, width), np.inf), np.zeros((lines, width), np.int32)
        table[:, :count], names[:, :count] = self.distances, self.places
        table.ravel()[cells], names.ravel()[cells] = distances[order], places[order]
        kept, self.distances = _least(table, count)
        self.places, self.limits = np.take_along_axis(names, kept, 1), self.distances.max(axis=1)


def nearest_neighbours(space: MetricSpace, count: int) -> Neighbours:
    """Each row's ``count`` nearest other rows. Among equal distances the lower row comes first."""
    _check_count(count, space.rows - 1)
    spans, rows = cut(space.rows, space.backend.table_side), np.arange(space.rows)
    lists = [_Shortlist(span.stop - span.start, count) for span in spans]

    def offers(evaluator: TileEvaluator, tile: tuple[int, int]) -> list[tuple[int, _Offer]]:
        """Each pair is measured once, and serves both of its rows."""
        i, j = tile
        numbers = rows[spans[i]], None if i == j else rows[spans[j]]
        table = evaluator.table(*numbers)
        evaluator.require_defined(table.max(), *numbers)
        if i == j:
            np.fill_diagonal(table, np.inf)
        mirrored = [] if i == j else [(j, lists[j].pick(table, spans[i].start, across=False))]
        return [(i, lists[i].pick(table, spans[j].start)), *mirrored]

    total = len(spans) * (len(spans) + 1) // 2
    for found in run(offers, upper_triangle(len(spans)), space.pairs, title=_TITLE, total=total):
        for at, offer in found:
            lists[at].take(offer)
    return _joined([each.nearest_first() for each in lists])


def nearest_among(
    space: MetricSpace, queries: Integers, targets: Integers, count: int
) -> Neighbours:
    """The places in ``targets`` of each query's nearest. A query that is a target finds itself."""
    _check_count(count, len(targets))
    side = space.backend.table_side

    def search(evaluator: TileEvaluator, strip: slice) -> Neighbours:
        shortlist = _Shortlist(strip.stop - strip.start, count)
        for part in cut(len(targets), 2 * side) if len(queries) else []:
            table = _table(evaluator, queries[strip], targets[part])
            shortlist.take(shortlist.pick(table, part.start))
        return shortlist.nearest_first()

    return _joined(list(run(search, cut(len(queries), side), space.pairs, title=_TITLE)))


def _check_count(count: int, most: int) -> None:
    if not 0 < count <= most:
        raise ValueError(f"The number of neighbours must be from 1 to {most}, not {count}.")


def _joined(parts: list[Neighbours]) -> Neighbours:
    return Neighbours(*map(np.concatenate, zip(*parts, strict=True)))


def _table(evaluator: TileEvaluator, left: Integers, right: Integers) -> Floats:
    table = evaluator.table(left, right)
    shared = np.flatnonzero(np.isin(right, left))
    rows, places = np.nonzero(left[:, None] == right[shared])
    table[rows, shared[places]] = 0
    evaluator.require_defined(table.max(), left, right)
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
