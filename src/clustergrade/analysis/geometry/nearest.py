"""From the sample to all rows: each row's nearest sampled one, and groups that the draw missed."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree

from clustergrade.analysis.constants import HANDFUL, REMOTE
from clustergrade.analysis.geometry.neighbours import NeighbourGraph
from clustergrade.analysis.geometry.subsample import MOST_ROWS, WorkingSample
from clustergrade.distances.row_blocks import cut, take_rows
from clustergrade.distances.space import MetricSpace
from clustergrade.distances.summaries.neighbours import nearest_among
from clustergrade.parallel.executor import run
from clustergrade.utils.typing import Doubles, Floats, Integers, Matrix

# A search tree beats comparing all pairs only in a few dimensions.
_MOST_TREE_COLUMNS = 6
# Rows go in blocks of about this many cells, which keeps Ctrl-C quick, and are compared with the
# sample this many at a time, which keeps the table in the cache.
_BLOCK_CELLS, _ROWS_AT_ONCE = 2**19, 128


def by_blocks(label: Callable[[Matrix], Integers], matrix: Matrix) -> Integers:
    """Apply ``label`` to every row, without copying the matrix whole."""
    blocks = cut(matrix.shape[0], int(np.clip(_BLOCK_CELLS // matrix.shape[1], 1024, 2**14)))
    parts = run(lambda rows, at: label(take_rows(rows, at)), blocks, matrix, title="Assigning rows")
    return np.concatenate(list(parts), dtype=np.int32)


def nearest_point(points: Doubles, rows: Floats) -> Integers:
    if points.shape[1] <= _MOST_TREE_COLUMNS:
        return np.asarray(cKDTree(points).query(rows)[1])
    # One product gives x·p - |p|² / 2, which is greatest at the nearest p.
    targets = np.vstack([points.T, -np.square(points).sum(axis=1) / 2])
    dtype = np.float32 if targets[-1].min() > -(2.0**12) else np.float64
    targets, rows = targets.astype(dtype), np.column_stack([rows, np.ones(len(rows))]).astype(dtype)
    return np.concatenate([(rows[at] @ targets).argmax(1) for at in cut(len(rows), _ROWS_AT_ONCE)])


def nearest_sampled(space: MetricSpace, sample: WorkingSample) -> Integers:
    """For each row of the data, the place in the sample of the nearest."""
    if sample.complete:
        return np.argsort(sample.index)
    if sample.projection is None:
        return nearest_among(space, np.arange(space.rows), sample.index, 1).rows[:, 0]
    project, find = sample.projection.roughly, partial(nearest_point, sample.rows)
    nearest = by_blocks(lambda block: find(project(block)), space.matrix)
    nearest[sample.index] = np.arange(len(sample.index))
    return nearest


def with_small_groups(space: MetricSpace, sample: WorkingSample) -> tuple[WorkingSample, Integers]:
    """The sample, topped up from each remote group that it holds too few rows of, and each row's
    nearest in it. Other rows are left as they were drawn, so that no tail looks denser than it is.
    """
    nearest = nearest_sampled(space, sample)
    if sample.complete or sample.projection is None:
        return sample, nearest
    graph, project = sample.graph, sample.projection.roughly
    reach = graph.space.in_units(graph.distances[:, :HANDFUL][:, -1])
    # A sampled row of such a group reaches much farther for its neighbours than they do.
    alone = (reach > REMOTE * reach[graph.near[:, :HANDFUL][:, -1]])[sample.node]
    strays = []
    for at in cut(space.rows, max(_BLOCK_CELLS // space.matrix.shape[1], 1024)):
        gaps = np.linalg.norm(
            project(take_rows(space.matrix, at)) - sample.rows[nearest[at]], axis=1
        )
        far = alone[nearest[at]] | (gaps > REMOTE * reach[sample.node[nearest[at]]])
        strays.append(at.start + np.flatnonzero(far))
    rows = np.concatenate(strays)
    if not 3 * HANDFUL <= len(rows) <= 4 * MOST_ROWS:
        return sample, nearest
    found = WorkingSample(space, rows, sample.seed)
    groups = _remote_groups(found.graph, project(found.given[found.counted]), sample.rows[~alone])
    if not groups:
        return sample, nearest
    added = found.index[found.counted][np.concatenate(groups)]
    sample = WorkingSample(space, np.union1d(sample.index, added), sample.seed)
    return sample, nearest_sampled(space, sample)


def _remote_groups(graph: NeighbourGraph, points: Floats, bulk: Doubles) -> list[Integers]:
    piece = connected_components(graph.weights, directed=False)[1]
    gaps = np.linalg.norm(points - bulk[nearest_point(bulk, points)], axis=1)
    groups: list[Integers] = []
    for code in np.flatnonzero(np.bincount(piece) >= 3 * HANDFUL):
        members = np.flatnonzero(piece == code)
        radii = np.linalg.norm(points[members] - np.median(points[members], axis=0), axis=1)
        if np.median(gaps[members]) > REMOTE * np.median(radii):
            groups.append(members[: 5 * HANDFUL])
    return groups
