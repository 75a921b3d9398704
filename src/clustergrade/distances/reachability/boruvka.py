"""Each cluster's minimum spanning tree, and the gaps between clusters, by mutual reachability."""

from typing import NamedTuple

import numpy as np

from clustergrade.distances.partition import Partition
from clustergrade.distances.reachability.lightest_edges import (
    PAIR_OVERHEAD,
    Edges,
    by_groups,
    concatenated,
    first_edges,
    lay_out,
    scratch_for,
    shortest_edges,
)
from clustergrade.distances.reachability.state import (
    FAR,
    EdgeSearch,
    cut_by_work,
    rounded,
    sort_within,
)
from clustergrade.distances.reachability.unique_rows import UniqueRows
from clustergrade.distances.row_blocks import cut
from clustergrade.parallel.blas_limits import one_thread_each
from clustergrade.parallel.executor import run
from clustergrade.utils.typing import Floats, Integers, Mask

# Up to this many rows × (columns + PAIR_OVERHEAD), a cluster stays in the cache and its whole
# tree takes a few milliseconds at worst.
_SMALL_CLUSTER = 50_000
# Such a row costs about as much as this many pairs, and a task of them takes about 2 ms.
_ROW_OVERHEAD = 4_000
_SMALL_TASK = 2e8
# Once components average this many rows, most panels can be filled from a single component.
_LARGE_COMPONENT = 256
# With fewer rows, comparing them takes less time than fitting balls round them.
_FEW_ROWS = 2_000
# What a pair within a cluster costs one core: so much a column, and as many columns' worth
# beside. The gaps between clusters take about this share of all pairs at the same price.
_COLUMN_NANOSECONDS, _COLUMNS_PER_PAIR, _SHARE_BETWEEN = 0.03, 14, 0.01
# Sparse rows have no kernel here, and every pair is measured about this many times.
_SPARSE_PASSES = 10
# Without kernels, gaps come from tables of this many rows a side, which stay in the cache.
_TABLE_SIDE = 256


class Forest(NamedTuple):
    """The edges between distinct rows, and each row's degree in the tree over all its copies."""

    first: Integers
    second: Integers
    lengths: Floats
    degrees: Integers


def afford_trees(partition: Partition) -> None:
    """Raise TooMuchWork if core distances, trees and gaps together would pass the budget."""
    space, counts = partition.space, partition.counts.astype(float)
    pairs = counts @ counts / 2 + _SHARE_BETWEEN * counts.sum() ** 2
    dense = _COLUMN_NANOSECONDS * (space.points.columns + _COLUMNS_PER_PAIR)
    pair = _SPARSE_PASSES * space.backend.cost if space.points.sparse else dense
    partition.afford(pairs * pair / space.backend.cost)


def spanning_trees(rows: UniqueRows, core: Floats) -> Forest:
    # Only the kernels stop early along rising cores. Tables have the rows as they lie.
    order = sort_within(rows.clusters, core) if rows.compiled else np.arange(len(core))
    sizes = np.bincount(rows.clusters)
    small = rows.compiled & (sizes * (rows.points.shape[1] + PAIR_OVERHEAD) <= _SMALL_CLUSTER)
    small = small[rows.clusters]
    ways = (_in_kernel, order[small]), (_in_rounds, order[~small])
    tree = concatenated([grow(rows, core, members) for grow, members in ways if len(members)])
    degrees = np.bincount(np.append(tree.first, tree.second), minlength=len(order))
    if rows.copies.max() > 1:
        np.add.at(degrees, _holders_of_copies(tree, core), rows.copies - 1)
    return Forest(tree.first, tree.second, tree.lengths(core), degrees)


def gaps_between(rows: UniqueRows, core: Floats, among: Mask) -> Floats:
    """Each cluster's shortest edge to another, with both ends ``among`` the chosen rows."""
    order = np.flatnonzero(among)
    if not rows.compiled:
        return _gaps_by_tables(rows, core, order[np.argsort(core[order])])
    grouped = len(order) > _FEW_ROWS
    order = order[
        by_groups(rows, core, order, rows.clusters[order]) if grouped else np.argsort(core[order])
    ]
    search = lay_out(rows, core, order, np.zeros_like(order))
    edges = shortest_edges(rows, search, rows.clusters[order], np.arange(len(order)), grouped)
    gaps = np.empty(rows.clusters[-1] + 1)
    gaps[search.groups[edges.first]] = edges.lengths(search.core)
    return gaps


def _gaps_by_tables(rows: UniqueRows, core: Floats, order: Integers) -> Floats:
    """Rows meet those of lower cores. A gap is settled once the cores have risen past it."""
    gaps = np.full(rows.clusters[-1] + 1, FAR)

    def measure(left: Integers, right: Integers) -> None:
        for part in cut(len(right), _TABLE_SIDE) if len(left) and len(right) else []:
            these, those = rows.clusters[left], rows.clusters[right[part]]
            lengths = np.maximum(rows.between(left, right[part]), core[right[part]])
            np.maximum(lengths, core[left, None], out=lengths)
            np.putmask(lengths, these[:, None] == those, FAR)
            np.minimum.at(gaps, these, lengths.min(axis=1))
            np.minimum.at(gaps, those, lengths.min(axis=0))

    with one_thread_each():
        for strip in cut(len(order), _TABLE_SIDE):
            seen = order[: strip.stop]
            unsettled = gaps[rows.clusters[seen]] > core[seen[strip.start]]
            measure(seen[strip][unsettled[strip]], seen)
            measure(seen[strip][~unsettled[strip]], seen[unsettled])
    return rounded(gaps)


def _in_rounds(rows: UniqueRows, core: Floats, order: Integers) -> Edges:
    """Borůvka's algorithm, on all clusters at once: every component takes its shortest edge out."""
    clusters = rows.clusters[order]
    search, grouped = lay_out(rows, core, order, clusters), False
    components: Integers = np.arange(len(order))
    count, found = len(order), []
    while len(queries := _outside_largest_components(components, search.starts)):
        if rows.compiled and not grouped and count * _LARGE_COMPONENT <= len(order):
            anew = by_groups(rows, core, order, components)
            anew = anew[np.argsort(clusters[anew], kind="stable")]
            order, floors, grouped = order[anew], search.floors[anew], True
            search = lay_out(rows, core, order, clusters)._replace(floors=floors)
            components = components[anew]
            continue
        shortest = shortest_edges(rows, search, components, queries, grouped)
        edges, components = _join(shortest, components)
        found.append(edges.between(order))
        count -= len(edges.first)
    return concatenated(found)


def _in_kernel(rows: UniqueRows, core: Floats, order: Integers) -> Edges:
    search = lay_out(rows, core, order, rows.clusters[order])
    firsts = np.flatnonzero(search.starts == search.groups)
    sizes = search.stops[firsts] - firsts
    work = sizes * (sizes + _ROW_OVERHEAD) * (rows.points.shape[1] + PAIR_OVERHEAD)
    tasks = [firsts[first:stop] for first, stop in cut_by_work(work, _SMALL_TASK)]
    links, squares = np.ones((4, len(order)), np.intp), np.empty(len(order))
    links[2] = search.groups
    for _ in run(_grow, tasks, (search, links, squares), title="Spanning trees"):
        pass
    joining = links[2] != np.arange(len(order))
    return Edges(links[0], links[1], squares).only(joining).between(order)


def _grow(shared: tuple[EdgeSearch, Integers, Floats], firsts: Integers) -> None:
    from clustergrade.distances.reachability.boruvka_kernels import grow_trees

    search, links, squares = shared
    grow_trees(search, firsts, links, squares, scratch_for(search))


def _outside_largest_components(components: Integers, starts: Integers) -> Integers:
    """A cluster's largest component need not search: the others will come to it."""
    standing = np.bincount(components)[components] * len(components) - components
    largest = np.zeros_like(standing)
    np.maximum.at(largest, starts, standing)
    return np.flatnonzero(standing < largest[starts])


def _join(edges: Edges, components: Integers) -> tuple[Edges, Integers]:
    own, other = components[edges.first], components[edges.second]
    parents = np.arange(len(components))
    parents[own] = other
    # Two components that choose each other have chosen the same edge.
    twice = (parents[other] == own) & (own < other)
    parents[own[twice]] = own[twice]
    for _ in range(len(own).bit_length()):
        parents[own] = parents[parents[own]]
    return edges.only(~twice), parents[components]


def _holders_of_copies(tree: Edges, core: Floats) -> Integers:
    """The row on which each row's further copies hang as leaves.

    A copy has the same edges as its original, and one more, of distance 0, to the original.
    Only an edge of the same length to a smaller core distance comes before that one.
    """
    every = np.arange(len(core))
    both_ways = concatenated([tree, Edges(tree.second, tree.first, tree.square)])
    choices = concatenated([both_ways, Edges(every, every, np.zeros(len(core)))])
    chosen = first_edges(choices, every, core, every)
    return chosen.second[np.argsort(chosen.first)]
