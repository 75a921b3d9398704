"""Each cluster's distinct rows, in an order that owes nothing to the order they came in."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from clustergrade.distances.backends.base import DistanceBackend
from clustergrade.distances.backends.generic import SciPyBackend
from clustergrade.distances.exact_differences import joined
from clustergrade.distances.metrics.dispatch import plain_backend
from clustergrade.distances.metrics.magnitudes import near_one
from clustergrade.distances.partition import Partition
from clustergrade.distances.reachability.state import sort_within, starts_of_runs
from clustergrade.distances.row_blocks import Block, cut
from clustergrade.inputs.arrays.matrix import is_sparse
from clustergrade.parallel.executor import run
from clustergrade.utils.typing import Floats, Integers, Mask

# Beside a range of 1, smaller coordinates count as 0: their differences squared would underflow.
_SMALLEST = 2.0**-440
# Up to this width NumPy finds the columns' ranges many times faster in a transposed copy.
_NARROW_COLUMNS = 32
# Without kernels, tables of distances have at most this many cells: 2 MB. Strips of a held table
# are smaller, and stay in the cache through the several passes that use them.
_TABLE_CELLS, _CACHED_CELLS = 1 << 18, 1 << 16
# The clusters' own tables are held if they have at most this many cells in all: 128 MB.
_HELD_CELLS = 1 << 24
# From this width on, measuring each pair once by a product beats the kernels, which measure a
# pair again in every round.
_TABLES_FROM_COLUMNS = 96
# So many rows are transposed at once, within the cache.
_MIRRORED_ROWS = 64


class UniqueRows(NamedTuple):
    """Rows sorted by cluster and then by their coordinates. ``columns`` counts empty ones too."""

    points: Block
    clusters: Integers
    copies: Integers
    columns: int
    compiled: bool
    held: list[Floats]  # each cluster's squared distances, or none at all

    def strips(self, rows: Integers, cluster: slice) -> list[Integers]:
        """``rows`` cut so that each part's table ``within`` the cluster stays in the cache."""
        cells = _CACHED_CELLS if self.held else _TABLE_CELLS
        return [rows[at] for at in cut(len(rows), max(1, cells // (cluster.stop - cluster.start)))]

    def within(self, rows: Integers, cluster: slice) -> Floats:
        """Squared distances from some rows of a cluster to all of it.

        A pair has the same bits from both ends, since a tree's edges must sort in one order.
        """
        if self.held:
            table = self.held[self.clusters[cluster.start]]
            return np.asarray(table.take(rows - cluster.start, axis=0))
        backend = _backend(self.points, products=False)
        return backend.table(self.points[rows], self.points[cluster])  # type: ignore[no-any-return]

    def between(self, left: Integers, right: Integers) -> Floats:
        """Squared distances of any rows, without the vector kernels."""
        return _backend(self.points).table(self.points[left], self.points[right])  # type: ignore[no-any-return]


def _backend(points: Block, products: bool = True) -> DistanceBackend:
    if is_sparse(points):
        from clustergrade.distances.backends.sparse import SparseBackend

        return SparseBackend("sqeuclidean")
    columns = points.shape[1]
    return (
        plain_backend("sqeuclidean", columns)
        if products
        else SciPyBackend("sqeuclidean", columns, {})
    )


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
    clusters, columns = clusters[firsts], partition.space.matrix.shape[1]
    sizes, dense = np.bincount(clusters), not is_sparse(points)
    compiled, held = dense and partition.space.points.compiled, []
    if dense and sizes @ sizes <= _HELD_CELLS and (not compiled or columns >= _TABLES_FROM_COLUMNS):
        blocks = np.split(points, sizes.cumsum()[:-1])
        compiled, held = False, list(run(_own_table, blocks, title="Measuring distances"))
    return UniqueRows(points, clusters, copies, columns, compiled, held)


def _own_table(_: None, block: Floats) -> Floats:
    """One triangle serves for both, which a product may round differently."""
    table = _backend(block).table(block, block)
    for strip in cut(len(table), _MIRRORED_ROWS):
        corner = table[strip, strip]
        np.minimum(corner, corner.T, out=corner)
        table[strip.stop :, strip] = table[strip, strip.stop :].T
    return table  # type: ignore[no-any-return]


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
    later = tied[~new[tied]]
    for column in np.flatnonzero((points[order[later]] != points[order[later - 1]]).any(axis=0)):
        if len(tied) == 0:
            break
        values = points[order[tied], column]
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
