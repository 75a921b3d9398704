"""Whole spanning trees of small clusters, where a call from Python per round would dominate."""

from clustergrade.distances.kernels.jit import inlined, lean_kernel
from clustergrade.distances.reachability.edge_kernels import search_by_core
from clustergrade.distances.reachability.state import FAR, EdgeKey, EdgeSearch
from clustergrade.utils.typing import Floats, Integers


@lean_kernel
def grow_trees(
    search: EdgeSearch, firsts: Integers, links: Integers, squares: Floats, scratch: Floats
) -> None:
    """Borůvka's algorithm on the clusters that begin at rows ``firsts``.

    A component is named after one of its rows, and has that place in ``squares`` and in the four
    rows of ``links``: both ends of the edge by which it joins another, that other, and its size.
    """
    groups, parents, sizes = search.groups, links[2], links[3]
    for start in firsts:
        stop, largest = search.stops[start], start
        while sizes[largest] < stop - start:
            _choose_edges(search, start, largest, links, squares, scratch)
            for component in range(start, stop):
                if groups[component] == component and component != largest:
                    other = _top(parents, links[1, component])
                    if other != component:
                        parents[component] = other
                        sizes[other] += sizes[component]
            for row in range(start, stop):
                groups[row] = search.lane_groups[row] = component = _top(parents, row)
                if sizes[component] > sizes[largest]:
                    largest = component


@inlined
def _choose_edges(
    search: EdgeSearch, start: int, largest: int, links: Integers, squares: Floats, scratch: Floats
) -> None:
    for row in range(start, search.stops[start]):
        if search.groups[row] == row:
            search.bounds[row], links[0, row] = FAR, -1
    for row in range(start, search.stops[start]):
        component = search.groups[row]
        if component == largest or search.floors[row] > search.bounds[component]:
            continue
        _, _, square, _, other = search_by_core(search, row, scratch)
        if other >= 0 and (
            links[0, component] < 0
            or _order(search, row, other, square)
            < _order(search, links[0, component], links[1, component], squares[component])
        ):
            links[0, component], links[1, component], squares[component] = row, other, square


@inlined
def _order(search: EdgeSearch, row: int, other: int, square: float) -> EdgeKey:
    cores = search.core[row], search.core[other]
    ranks = search.ranks[row], search.ranks[other]
    return max(square, max(cores)), min(cores), square, min(ranks), max(ranks)


@inlined
def _top(parents: Integers, row: int) -> int:
    while parents[row] != row:
        parents[row] = parents[parents[row]]
        row = parents[row]
    return row
