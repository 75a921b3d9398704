"""Mean distances that need no pairs."""

from collections.abc import Iterator

import numpy as np

from clustergrade.distances.backends.generic import LookUpBackend
from clustergrade.distances.mean_distances.result import Means
from clustergrade.distances.partition import Partition
from clustergrade.distances.row_blocks import Block, RowBlocks, cut
from clustergrade.distances.summaries.centroids import Centroids, centroids
from clustergrade.distances.summaries.moments import variances
from clustergrade.distances.tile_schedule import RowRange, row_ranges
from clustergrade.parallel.executor import run, thread_count
from clustergrade.utils.typing import Floats, Integers

# Sums and sorted columns may each hold this many values, or as many as an input in memory does.
_VALUES_HELD = 1 << 23
# One sweep serves up to this many clusters, whose sums for a row then fill two cache lines.
_CLUSTERS_PER_SWEEP = 16
# What a sweep spends on one value for one cluster, in nominal nanoseconds.
SWEEP_COST = 1.0


def squared_means(partition: Partition) -> Iterator[tuple[slice, Means]]:
    """The mean squared distance to a cluster is that to its centroid plus its variance."""
    shared = centroids(partition), variances(partition)
    return partition.space.points.stream(
        _squared_means, lambda span: (partition.codes[span], *shared), title="Measuring distances"
    )


def _squared_means(block: Block, codes: Integers, table: Centroids, variance: Floats) -> Means:
    parts = []
    for part in cut(len(codes), table.rows_at_once):
        means = table.squares_to(block[part], variance)
        means += variance[:, None]
        parts.append(Means.from_table(means, codes[part]))
    return Means(*map(np.concatenate, zip(*parts, strict=True)))


def manhattan_means(partition: Partition) -> Means:
    """Along one sorted column, a sum of distances changes by the gap times the rows passed."""
    from clustergrade.distances.kernels.rowwise import add_column_sums

    points, (codes, weights) = partition.space.points, partition.labels_at(slice(None))
    held = max(_VALUES_HELD // points.rows, 4, points.columns if points.in_memory else 0)
    batches = cut(points.columns, held)
    kept = _sorted_columns(points, batches[0]) if len(batches) == 1 else None
    means = Means.unknown(points.rows)

    def sweep(columns: list[tuple[Integers, Floats]], task: tuple[int, Floats]) -> None:
        first, sums = task
        state = np.empty((2, sums.shape[1]))
        for order, gaps in columns:
            add_column_sums(order, gaps, codes, weights, first, state, sums)

    for wave in cut(partition.k, held):
        # Each cluster's sums stand alone, so this cut may follow the number of threads.
        width = min(_CLUSTERS_PER_SWEEP, -(-(wave.stop - wave.start) // thread_count()))
        tasks = [
            (s.start, np.zeros((points.rows, s.stop - s.start)))
            for s in cut(wave.stop, width, wave.start)
        ]
        for batch in batches:
            list(run(sweep, tasks, kept or _sorted_columns(points, batch)))
        for first, sums in tasks:
            sums /= partition.sizes[first : first + sums.shape[1]]
            for span in points.spans():
                means.merge(span, Means.from_table(sums[span].T, codes[span], first))
    return means


def _sorted_columns(points: RowBlocks, batch: slice) -> list[tuple[Integers, Floats]]:
    """For each column, its order and the gap before each value, with 0 at both ends."""
    # Each column's gaps take the place of its values.
    columns = np.zeros((batch.stop - batch.start, points.rows + 1))
    for span, values in points.stream(lambda block: block[:, batch].T.copy()):
        columns[:, span] = values

    def sort(_: None, column: Floats) -> tuple[Integers, Floats]:
        order = column[:-1].argsort()
        column[1:-1], column[0] = np.diff(column[order]), 0
        return order.astype(np.int32 if len(order) < 2**31 else np.int64), column

    return list(run(sort, list(columns), title="Sorting columns"))


def looked_up_means(partition: Partition) -> Means:
    """From a whole precomputed matrix, read a row at a time as it is stored."""
    backend, rows = partition.space.backend, partition.space.rows
    assert isinstance(backend, LookUpBackend)
    means = Means.unknown(rows)
    open_sums: Floats = np.zeros((1, rows))

    def summed(_: None, these: RowRange) -> Floats:
        return backend.row_totals(these.rows.numbers, these.places(), these.rows.weights)

    ranges = row_ranges(partition)
    for sums, these in zip(run(summed, ranges), ranges, strict=True):
        sums += open_sums
        open_sums = np.zeros_like(open_sums) if these.ends_cluster else sums
        if these.ends_cluster:
            means.merge(
                slice(None),
                Means.from_table(sums / these.sizes[:, None], partition.codes, these.first),
            )
    return means
