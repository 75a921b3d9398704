"""Each cluster's distinct rows, in an order that owes nothing to the order they came in."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from clustergrade.distances.exact_differences import joined
from clustergrade.distances.metrics.magnitudes import near_one
from clustergrade.distances.partition import Partition
from clustergrade.distances.reachability.state import sort_within, starts_of_runs
from clustergrade.distances.row_blocks import Block, cut
from clustergrade.inputs.arrays.matrix import is_sparse
from clustergrade.utils.typing import Floats, Integers, Mask

# Beside a range of 1, smaller coordinates count as 0: their differences squared would underflow.
_SMALLEST = 2.0**-440
# Up to this width NumPy finds the columns' ranges many times faster in a transposed copy.
_NARROW_COLUMNS = 32
# Without kernels, tables of distances have at most this many cells: 2 MB.
_TABLE_CELLS = 1 << 18


class UniqueRows(NamedTuple):
    """Rows sorted by cluster and then by their coordinates. ``columns`` counts empty ones too."""

    points: Block
    clusters: Integers
    copies: Integers
    columns: int
    compiled: bool


def unique_rows(partition: Partition, kept: Mask) -> UniqueRows:
    """The rows of the ``kept`` clusters, which are numbered anew."""
    members = np.flatnonzero(np.append(kept, False)[partition.codes])
    clusters = (np.cumsum(kept) - 1)[partition.codes[members]]
    points = partition.space.points.take(members)
    if is_sparse(points):
        points.data = near_one(points.data, abs(points).max())
        order, new = _sort_sparse(points, clusters)
    else:
        points = _rescaled(points)
        order, new = _sort_dense(points, clusters)
    firsts, copies = order[new], np.diff(np.flatnonzero(new), append=len(new))
    points = points[firsts] if is_sparse(points) else points.take(firsts, axis=0)
    compiled = partition.space.points.compiled and not is_sparse(points)
    return UniqueRows(points, clusters[firsts], copies, partition.space.matrix.shape[1], compiled)


def tables(left: Block, right: Block) -> Iterator[tuple[slice, Floats]]:
    """Squared distances without the vector kernels, a strip of left rows at a time."""
    for strip in cut(left.shape[0], max(1, _TABLE_CELLS // right.shape[0])):
        if is_sparse(left):
            from clustergrade.distances.backends.sparse import SparseBackend

            yield strip, SparseBackend("sqeuclidean").table(left[strip], right)
        else:
            from scipy.spatial.distance import cdist

            yield strip, cdist(left[strip], right, "sqeuclidean")


def _rescaled(points: Floats) -> Floats:
    """In float64, times the power of two that brings the widest column's range near 1."""
    if points.itemsize > 8:
        points = points - np.sort(points, axis=0)[len(points) // 2]
    points = joined(points)
    columns = np.ascontiguousarray(points.T) if points.shape[1] < _NARROW_COLUMNS else points.T
    ranges = np.ptp(columns, axis=1)
    points *= np.ldexp(1.0 * (ranges > 0), -np.frexp(ranges.max())[1].clip(-1000))
    points[abs(points) < _SMALLEST] = 0
    return points


def _sort_dense(points: Floats, clusters: Integers) -> tuple[Integers, Mask]:
    """The order, and where in it a new row begins. Later columns only sort what is still tied."""
    order = sort_within(clusters, points[:, 0])
    new = starts_of_runs(clusters[order]) | starts_of_runs(points[order, 0])
    tied = _in_long_runs(new)
    for column in points.T[1:]:
        if len(tied) == 0:
            break
        values = column[order[tied]]
        if (starts_of_runs(values) & ~new[tied]).any():
            within = sort_within(np.cumsum(new[tied]), values)
            order[tied] = order[tied[within]]
            new[tied] |= starts_of_runs(values[within])
            tied = tied[_in_long_runs(new[tied])]
    return order, new


def _in_long_runs(new: Mask) -> Integers:
    return np.flatnonzero(~new | np.append(~new[1:], False))


def _sort_sparse(points: Block, clusters: Integers) -> tuple[Integers, Mask]:
    """The order of the dense rows: an earlier entry puts a row further out on its sign's side."""
    points.eliminate_zeros()
    points.sort_indices()
    places = np.sign(points.data) * (points.shape[1] - points.indices)
    entries = np.column_stack([places, points.data])
    keys = [
        (cluster, *entries[start:stop].ravel().tolist(), 0)
        for cluster, (start, stop) in zip(clusters.tolist(), pairwise(points.indptr), strict=True)
    ]
    order = sorted(range(len(keys)), key=keys.__getitem__)
    return np.array(order), np.array([True] + [keys[a] != keys[b] for a, b in pairwise(order)])
