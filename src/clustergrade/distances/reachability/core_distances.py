"""Every row's core distance: a mean of its distances within its cluster, led by the nearest."""

from itertools import pairwise
from typing import Any

import numpy as np

from clustergrade.distances.reachability.state import FAR, FLOOR_BITS, cut_by_work, rounded, spans
from clustergrade.distances.reachability.unique_rows import UniqueRows
from clustergrade.parallel.executor import run
from clustergrade.utils.typing import Floats

# Pairs × (columns + _PAIR_OVERHEAD) in a task: about 10 ms.
_TASK_WORK = 3e8
_PAIR_OVERHEAD = 10
# The table of squared distances that a task fills and sums is this many rows wide: 64 KB.
_TABLE_WIDTH = 256


def core_distances(rows: UniqueRows) -> Floats:
    """(The mean of square**-d over the other rows of the cluster) ** (-1 / d), for d columns.

    A row's copies count among the others but add nothing to the sum. Where a cluster is one row
    and its copies, the core distance is 0.
    """
    scales, sums = _compiled_sums(rows) if rows.compiled else _plain_sums(rows)
    starts, stops = spans(rows.clusters)
    others = np.bincount(rows.clusters, rows.copies)[rows.clusters] - 1
    alone = stops - starts == 1
    factors = (others / np.where(alone, 1, sums)) ** (1 / rows.columns)
    return rounded(np.where(alone, 0, scales) * factors)


def _plain_sums(rows: UniqueRows) -> Floats:
    result = np.empty((2, len(rows.clusters)))
    for start, stop in pairwise([0, *np.cumsum(np.bincount(rows.clusters))]):
        copies = rows.copies[start:stop].astype(float)
        cluster = slice(start, stop)
        for strip in rows.strips(np.arange(start, stop), cluster):
            squares = rows.within(strip, cluster)
            squares[squares == 0] = FAR
            nearest = squares.min(axis=1)
            terms = np.divide(nearest[:, None], squares, out=squares)
            np.maximum(terms, 2.0 ** (-FLOOR_BITS / rows.columns), out=terms)
            terms **= rows.columns
            result[:, strip] = nearest, np.einsum("ij,j->i", terms, copies)
    return result


def _compiled_sums(rows: UniqueRows) -> Floats:
    from clustergrade.distances.kernels.packing import SQUARES, pack
    from clustergrade.distances.reachability.core_kernels import LANES, merge_sums

    count, columns = rows.points.shape
    padding = -count % LANES
    points = np.concatenate([rows.points, np.zeros((padding, columns))])
    copies = np.concatenate([rows.copies, np.zeros(padding)])
    # Each row of padding is a cluster of its own, and so meets nobody.
    starts = np.append(spans(rows.clusters)[0], np.arange(count, len(points)))
    tops = np.arange(0, len(points), LANES)
    work = (tops + 2 * LANES - starts[tops]) * LANES * (columns + _PAIR_OVERHEAD)
    tasks = [
        (int(starts[first * LANES]) // LANES * LANES, first * LANES, stop * LANES)
        for first, stop in cut_by_work(work, _TASK_WORK)
    ]
    shared = pack(SQUARES, 0.0, points, points), copies, starts
    result = _empty_sums(len(points))
    parts = run(_sum_span, tasks, shared, title="Core distances")
    for (origin, _, stop), part in zip(tasks, parts, strict=True):
        merge_sums(result, origin, part, stop - origin, columns)
    return result[:, :count]


def _sum_span(shared: Any, span: tuple[int, int, int]) -> Floats:
    from clustergrade.distances.kernels.packing import aligned
    from clustergrade.distances.reachability.core_kernels import LANES, add_inverse_powers

    sums = _empty_sums(span[2] - span[0])
    shapes = (LANES, _TABLE_WIDTH), (2, _TABLE_WIDTH), (2, LANES)
    table, lane_sums, row_sums = (aligned(np.float64, *shape) for shape in shapes)
    packed, copies, starts = shared
    add_inverse_powers(packed, copies, starts, span, sums, (table, lane_sums, row_sums))
    return sums


def _empty_sums(rows: int) -> Floats:
    return np.array([[FAR], [0.0]]).repeat(rows, axis=1)
