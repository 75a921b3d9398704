"""Each row's nearest neighbours in a form that owes nothing to the order of the rows.

Rows that tie for the last place share it. Copies of a row are one node, so that a table with few
distinct rows does not become a graph of all its pairs.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from clustergrade.distances.row_blocks import cut
from clustergrade.distances.space import MetricSpace
from clustergrade.distances.summaries.neighbours import (
    Neighbours,
    nearest_among,
    nearest_neighbours,
)
from clustergrade.inputs.arrays.limits import check_memory
from clustergrade.inputs.arrays.matrix import is_sparse
from clustergrade.utils.typing import Doubles, Integers, Mask

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Distances this close are tied, by bytes per value: the engine's rounding follows the row order.
_TIED = {8: 2.0**-32, 4: 2.0**-20}
# Lists that end inside a tie, or in noise, are searched again this many times as long.
_LONGER = 8
_CELLS_AT_ONCE, _BYTES_PER_LINK = 2**21, 80


class Shares(NamedTuple):
    """``matrix[u, v]`` is how much each row of node v is a neighbour of each other row of u."""

    node: Integers  # of each row
    matrix: "csr_array[np.float64]"


class _Search(NamedTuple):
    node: Integers
    first: Integers  # each node's first row
    found: Neighbours  # each node's list starts with itself
    tied: float


# All labelings of one space share its search, by the length of the lists.
_searches: WeakKeyDictionary[MetricSpace, dict[int, _Search]] = WeakKeyDictionary()


def neighbour_shares(space: MetricSpace, copies: Doubles, count: int) -> Shares:
    """``copies`` says how many rows each stands for: over ``count`` in all. 0 is no neighbour."""
    from scipy.sparse import csr_array

    known, length = _searches.setdefault(space, {}), 2 * count
    search = known[length] = known.get(length) or _search(space, length)
    links = _links(space, search, np.bincount(search.node, copies).astype(float), count)
    shares, rows, columns = map(np.concatenate, zip(*links, strict=True))
    return Shares(search.node, csr_array((shares, (rows, columns)), (len(search.first),) * 2))


def _search(space: MetricSpace, length: int) -> _Search:
    node = _nodes(space)
    first = np.unique(node, return_index=True)[1]
    found = Neighbours(np.arange(len(first))[:, None], np.zeros((len(first), 1)))
    if len(first) > 1:
        distinct = space if len(first) == space.rows else space.subset(first)
        others = nearest_neighbours(distinct, min(length, len(first) - 1))
        found = Neighbours(
            np.hstack([found.rows, others.rows]), np.hstack([found.distances, others.distances])
        )
    precision = space.pairs.table(first[:1], first[-1:]).itemsize
    return _Search(node, first, found, _TIED.get(precision, _TIED[8]))


def _nodes(space: MetricSpace) -> Integers:
    """A number for each row, in order of appearance, that only equal rows share."""
    keys: list[bytes] = []
    for span in space.points.spans():
        block = space.points.take(span)
        if is_sparse(block):
            columns, values = (np.split(a, block.indptr[1:-1]) for a in (block.indices, block.data))
            keys += [a.tobytes() + b.tobytes() for a, b in zip(columns, values, strict=True)]
        else:
            keys += [row.tobytes() for row in block]
    numbers: dict[bytes, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])


def _links(
    space: MetricSpace, search: _Search, masses: Doubles, count: int
) -> Iterator[tuple[Doubles, Integers, Integers]]:
    """Shares, each with its two nodes."""
    alive, shared = np.flatnonzero(masses), search.found.rows.shape[1]
    pending = [(alive, shared)]
    while pending:
        nodes, length = pending.pop()
        if length == shared:
            near, distances = search.found.rows[nodes], search.found.distances[nodes]
            whole = length == len(masses)
        else:
            whole = length >= len(alive)
            queries, targets = search.first[nodes], search.first[alive]
            near, distances = nearest_among(space, queries, targets, min(length, len(alive)))
            near = alive[near]
        others = masses[near] - (near == nodes[:, None])
        shares, settled = _shares(others, distances, count, search.tied)
        settled |= whole
        at, place = np.nonzero(shares * settled[:, None])
        yield shares[at, place], nodes[at], near[at, place]
        if len(left := nodes[~settled]):
            cells = min(_LONGER * length, len(alive))
            advice = "Too many rows are equally far from each other."
            check_memory(len(left) * cells * _BYTES_PER_LINK, "The neighbour graph", advice)
            parts = cut(len(left), max(_CELLS_AT_ONCE // cells, 1))
            pending += [(left[part], _LONGER * length) for part in parts]


def _shares(masses: Doubles, distances: Doubles, count: int, tied: float) -> tuple[Doubles, Mask]:
    """For sorted lists, each entry's share, and whether the list goes past the last place."""
    reached = masses.cumsum(axis=1) >= count
    last = np.take_along_axis(distances, reached.argmax(axis=1)[:, None], 1)
    nearer, within = distances < last * (1 - tied), distances <= last * (1 + tied)
    places = count - (masses * nearer).sum(axis=1, keepdims=True)
    rivals = (masses * (within & ~nearer)).sum(axis=1, keepdims=True)
    shares = np.where(nearer, 1.0, within * places / rivals.clip(1)) * (masses > 0)
    return shares, reached[:, -1] & ~within[:, -1]
