"""The shortest edge out of each group of rows, under mutual reachability.

No edge is shorter than the core distance at either end. With rows sorted by core distance, the
search from a row can therefore stop at the first core that exceeds the best edge so far, which
leaves a small share of the pairs. Where groups lie far apart every core is small enough, so rows
are sorted by group instead, and whole panels of them are ruled out by a ball round each.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from clustergrade.distances.reachability.state import (
    FAR,
    TIE_SLACK,
    Balls,
    EdgeSearch,
    cut_by_work,
    rounded,
    sort_within,
    spans,
)
from clustergrade.distances.reachability.unique_rows import UniqueRows
from clustergrade.distances.row_blocks import take_rows
from clustergrade.parallel.executor import run
from clustergrade.utils.typing import Floats, Integers, Mask

# Pairs × (columns + PAIR_OVERHEAD) in a task if nothing could be skipped: about 50 ms.
TASK_WORK = 1e9
PAIR_OVERHEAD = 4
# Up to this many tied edges a row wait to be sorted out with those of all other rows.
_TIES_PER_ROW = 8


class Edges(NamedTuple):
    first: Integers
    second: Integers
    square: Floats

    def lengths(self, core: Floats) -> Floats:
        return np.maximum(self.square, np.maximum(core[self.first], core[self.second]))

    def only(self, kept: Mask) -> "Edges":
        return Edges(self.first[kept], self.second[kept], self.square[kept])

    def between(self, names: Integers) -> "Edges":
        return Edges(names[self.first], names[self.second], self.square)


def concatenated(parts: list[Edges]) -> Edges:
    if len(parts) == 1:
        return parts[0]
    nothing = Edges(np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0))
    return Edges(*map(np.concatenate, zip(nothing, *parts, strict=True)))


def first_edges(edges: Edges, groups: Integers, core: Floats, ranks: Integers) -> Edges:
    """Of the edges whose first end is in each group, the one that comes first.

    Ties in length go to the smaller core distance at either end, then to the smaller distance,
    then to the smaller coordinates, so that the order of the rows plays no part.
    """
    keys: tuple[Callable[[Edges], Floats], ...] = (
        lambda e: e.lengths(core),
        lambda e: np.minimum(core[e.first], core[e.second]),
        lambda e: e.square,
        lambda e: np.minimum(ranks[e.first], ranks[e.second]).astype(float),
        lambda e: np.maximum(ranks[e.first], ranks[e.second]).astype(float),
    )
    for key in keys:
        values, owners, best = key(edges), groups[edges.first], np.full(groups.max() + 1, np.inf)
        np.minimum.at(best, owners, values)
        edges = edges.only(values == best[owners])
        if len(edges.first) == np.count_nonzero(best < np.inf):
            break
    return edges


def lay_out(rows: UniqueRows, core: Floats, order: Integers, segments: Integers) -> EdgeSearch:
    """Take the rows in ``order``, each a group of its own. An edge stays in its segment."""
    points: Floats = np.empty(0)
    panels, padding = points, 0
    if rows.compiled:
        from clustergrade.distances.kernels.packing import in_panels

        points = take_rows(rows.points, order)
        panels = in_panels(points, np.zeros(points.shape[1]))
        padding = -len(order) % panels.shape[2]
    starts, stops = spans(segments)
    groups, floors = np.arange(len(order)), core[order]
    # Kernels read whole panels. The padding lies in no segment.
    padded = np.full((3, len(order) + padding), [[FAR], [-1.0], [-1.0]])
    padded[:, : len(order)] = floors, starts, groups
    core, lane_starts, lane_groups = padded
    bounds = np.empty(len(rows.clusters))
    return EdgeSearch(
        points, panels, core, order, starts, stops, groups, lane_starts, lane_groups, floors, bounds
    )


def by_groups(rows: UniqueRows, core: Floats, members: Integers, groups: Integers) -> Integers:
    """An order of ``members`` with near groups side by side, and cores rising in each group."""
    from scipy.spatial import cKDTree

    one_each = np.full(groups.max() + 1, -1)
    one_each[groups] = members
    present = np.flatnonzero(one_each >= 0)
    tree = cKDTree(rows.points[one_each[present]], leafsize=2, balanced_tree=False)
    one_each[present[tree.indices]] = np.arange(len(present))
    return sort_within(one_each[groups], core[members])


def shortest_edges(
    rows: UniqueRows, search: EdgeSearch, groups: Integers, queries: Integers, grouped: bool
) -> Edges:
    """The first edge out of each group, from its rows in ``queries``.

    Within a segment the rows are in the order of their cores, or ``grouped`` by ``by_groups``.
    Without kernels they lie as in ``rows``, and a segment is a cluster.
    """
    search.groups[:] = search.lane_groups[: len(groups)] = groups
    search.bounds[:] = FAR
    if not rows.compiled:
        cuts = np.flatnonzero(np.diff(search.starts[queries])) + 1
        parts = [
            edges for part in np.split(queries, cuts) for edges in _compare_all(rows, search, part)
        ]
    else:
        pairs = search.stops[queries] - search.starts[queries]
        work = pairs * (search.points.shape[1] + PAIR_OVERHEAD)
        tasks = [queries[first:stop] for first, stop in cut_by_work(work, TASK_WORK)]
        balls = _balls(search) if grouped else Balls(search.panels[:0], *np.empty((3, 0)))
        parts = list(run(_scan, tasks, (search, balls), title="Shortest edges"))
    return first_edges(concatenated(parts), groups, search.core, search.ranks)


def _balls(search: EdgeSearch) -> Balls:
    from clustergrade.distances.kernels.packing import in_panels
    from clustergrade.distances.reachability.edge_kernels import fit_balls

    count, columns, lanes = search.panels.shape
    centres = np.zeros((count, columns))
    radii, cores, groups = np.full((3, count + -count % lanes), [[0.0], [FAR], [-1.0]])
    fit_balls(search.points, centres, radii)
    cores[:count] = search.core.reshape(count, lanes).min(axis=1)
    members = search.lane_groups.reshape(count, lanes)
    groups[:count] = np.where((members == members[:, :1]).all(axis=1), members[:, 0], -1)
    return Balls(in_panels(centres, np.zeros(columns)), radii, cores, groups)


def scratch_for(search: EdgeSearch) -> Floats:
    return np.empty(3 * search.panels.shape[2])


def _scan(shared: tuple[EdgeSearch, Balls], queries: Integers) -> Edges:
    from clustergrade.distances.reachability.edge_kernels import find_edges

    ends, squares = np.empty_like(queries), np.empty(len(queries))
    find_edges(*shared, queries, ends, squares, scratch_for(shared[0]))
    return Edges(queries, ends, squares).only(ends >= 0)


def _compare_all(unique: UniqueRows, search: EdgeSearch, queries: Integers) -> Iterator[Edges]:
    """Every edge that ties for its group's shortest so far, from rows that share one segment."""
    start = search.starts[queries[0]]
    segment = slice(start, search.stops[queries[0]])
    groups = search.groups[segment].astype(np.min_scalar_type(len(search.groups)))
    # Likely rows go first, and lower the bounds that spare the others.
    for strip in unique.strips(queries[search.floors[queries].argsort()], segment):
        rows = strip[search.floors[strip] <= search.bounds[search.groups[strip]] * TIE_SLACK]
        if not len(rows):
            continue
        squares = unique.within(rows, segment)
        owners, core = search.groups[rows], search.core[rows]
        lengths = np.maximum(squares, search.core[segment])
        np.putmask(lengths, groups[rows - start, None] == groups, FAR)
        shortest = np.maximum(lengths.min(axis=1), core)
        search.floors[rows] = shortest / TIE_SLACK
        np.minimum.at(search.bounds, owners, shortest)
        limits = search.bounds[owners] * TIE_SLACK
        leading = np.flatnonzero(shortest <= limits)
        first, second = np.divmod(
            np.flatnonzero(lengths[leading] <= limits[leading, None]), len(groups)
        )
        first = leading[first]
        edges = Edges(rows[first], start + second, rounded(squares[first, second]))
        # Ties can be as many as the table's cells, and must not pile up over many strips.
        many = len(first) > _TIES_PER_ROW * len(rows)
        yield first_edges(edges, search.groups, search.core, search.ranks) if many else edges
