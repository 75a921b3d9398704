"""The compiled search for the first edge out of a group of rows, under mutual reachability.

An edge in hand is a tuple, ordered as the tie rule orders edges from one row: its length, the
smaller core distance of its ends, its squared distance, its far end's rank, and that end.
"""
# mypy: disable-error-code="no-any-return"

import numpy as np

from clustergrade.distances.kernels.jit import inlined, lean_kernel, summing_kernel
from clustergrade.distances.kernels.simd_intrinsics import (
    Vector,
    any_below,
    differs,
    filled,
    higher,
    load,
    lower,
    lowest,
    multiply_add,
    root,
    store,
)
from clustergrade.distances.reachability.core_kernels import LANES
from clustergrade.distances.reachability.state import (
    FAR,
    TIE_SLACK,
    Balls,
    EdgeKey,
    EdgeSearch,
    rounded,
)
from clustergrade.utils.typing import Floats, Integers

# Shrinks a lower bound by far more than rounding can have raised it.
_SAFE = 1 - 1e-9
_NO_EDGE = (FAR, FAR, FAR, -1, -1)
_rounded = inlined(rounded)


@inlined
def _squares_to(panels: Floats, first: int, points: Floats, row: int) -> Vector:
    squares, columns = filled(panels, 0), panels.shape[1]
    for column in range(columns):
        gap = load(panels, first * columns + column * LANES) - points[np.uint64(row), column]
        squares = multiply_add(gap, gap, squares)
    return squares


@inlined
def _scan_panel(
    search: EdgeSearch, row: int, first: int, best: EdgeKey, scratch: Floats
) -> tuple[EdgeKey, float]:
    """The better of ``best`` and the panel's edges, and a floor for the panel's lengths."""
    group, core = search.groups[row], search.core
    squares = _squares_to(search.panels, first, search.points, row)
    strangers = differs(load(search.lane_starts, first), search.lane_starts[row])
    barred = strangers - differs(load(search.lane_groups, first), group) + 1
    lengths = multiply_add(barred, FAR, higher(squares, load(core, first)))
    shortest = lowest(lengths)
    limit = min(best[0], search.bounds[group], FAR / 2)
    if shortest > limit * TIE_SLACK:
        return best, shortest
    store(scratch, 0, squares)
    store(scratch, LANES, lengths)
    tied = max(shortest, core[row]) * TIE_SLACK
    for lane in range(LANES):
        if scratch[LANES + lane] <= tied:
            other, square = first + lane, _rounded(scratch[lane])
            low, high = min(core[row], core[other]), max(core[row], core[other])
            edge = (max(square, high), low, square, search.ranks[other], other)
            if edge < best:
                best = edge
    # Threads race here, harmlessly: whatever is written is the length of a real edge.
    search.bounds[group] = min(best[0], search.bounds[group])
    return best, shortest


@lean_kernel
def search_by_core(search: EdgeSearch, row: int, scratch: Floats) -> EdgeKey:
    """Where cores rise along a span, stop at the first that is too large to matter."""
    best, floor, at = _NO_EDGE, FAR, search.starts[row]
    while at < search.stops[row]:
        # No edge is shorter than the row's own core, and only a lower core can beat one that long.
        limit = best[1] if best[0] == search.core[row] else search.bounds[search.groups[row]]
        if search.core[at] > limit:
            floor = min(floor, search.core[at])
            break
        best, shortest = _scan_panel(search, row, at // LANES * LANES, best, scratch)
        floor, at = min(floor, shortest), at // LANES * LANES + LANES
    search.floors[row] = max(search.floors[row], floor / TIE_SLACK)
    return best


@inlined
def _search_by_balls(search: EdgeSearch, balls: Balls, row: int, scratch: Floats) -> EdgeKey:
    """Test a vector of panels' balls at a time, from the row's own on, and open the near ones."""
    group, best, floor = search.groups[row], _NO_EDGE, FAR
    floors = filled(scratch, FAR)
    begin, end = search.starts[row] // LANES, (search.stops[row] - 1) // LANES + 1
    first = own = row // LANES // LANES * LANES
    while True:
        reach = root(_squares_to(balls.centres, first, search.points, row))
        gaps = higher(reach * _SAFE - load(balls.radii, first), 0)
        near = higher(gaps * gaps, load(balls.cores, first))
        near = multiply_add(differs(load(balls.groups, first), group) * -1 + 1, FAR, near)
        if any_below(near, search.bounds[group] * TIE_SLACK + 1 / FAR):
            store(scratch, 2 * LANES, near)
            for panel in range(max(first, begin), min(first + LANES, end)):
                shortest = scratch[2 * LANES + panel - first]
                if shortest <= min(search.bounds[group] * TIE_SLACK, FAR / 2):
                    best, shortest = _scan_panel(search, row, panel * LANES, best, scratch)
                floor = min(floor, shortest)
        else:
            floors = lower(floors, near)
        first = first + LANES if first + LANES < end else begin // LANES * LANES
        if first == own:
            break
    search.floors[row] = max(search.floors[row], min(floor, lowest(floors)) / TIE_SLACK)
    return best


@lean_kernel
def find_edges(
    search: EdgeSearch,
    balls: Balls,
    queries: Integers,
    ends: Integers,
    squares: Floats,
    scratch: Floats,
) -> None:
    """Each query row's first edge out of its group; -1 where the group has a shorter one."""
    for at, row in enumerate(queries):
        best = _NO_EDGE
        if search.floors[row] <= search.bounds[search.groups[row]]:
            if len(balls.radii):
                best = _search_by_balls(search, balls, row, scratch)
            else:
                best = search_by_core(search, row, scratch)
        ends[at] = best[4] if best[0] <= search.bounds[search.groups[row]] else -1
        squares[at] = best[2]


@summing_kernel
def fit_balls(points: Floats, centres: Floats, radii: Floats) -> None:
    """A ball round each panel's rows. ``centres`` and ``radii`` come in as zeros."""
    for row in range(len(points)):
        share = 1 / min(LANES, len(points) - row // LANES * LANES)
        for column in range(points.shape[1]):
            centres[row // LANES, column] += points[row, column] * share
    for row in range(len(points)):
        square = 0.0
        for column in range(points.shape[1]):
            square += (points[row, column] - centres[row // LANES, column]) ** 2
        radii[row // LANES] = max(radii[row // LANES], np.sqrt(square) / _SAFE)
