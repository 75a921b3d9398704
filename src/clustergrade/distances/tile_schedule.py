"""Cuts clustered rows into ranges, so that any two ranges make a tile of a good size."""

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from clustergrade.distances.partition import Partition, memberships
from clustergrade.distances.row_blocks import cut
from clustergrade.distances.tile_evaluator import TileEvaluator, WeightedRows
from clustergrade.parallel.executor import run
from clustergrade.parallel.task import Result, Task
from clustergrade.utils.typing import Floats, Integers

# What Python spends on a tile, in nominal nanoseconds.
TILE_OVERHEAD = 1e5
# At least this many ranges, where the back end allows, so that all threads finish together.
_FEWEST_RUNS = 8
# Work shorter than this is over before a second thread has woken.
_WORTH_THREADS = 5e5
# Below this, BLAS starts no threads of its own either.
_WORTH_A_GUARD = 1e5
# Tiles travel to a Dask worker in batches of about this much work, since the client spends
# milliseconds on each batch.
_BATCH_NANOSECONDS = 6e8


class RowRange(NamedTuple):
    """Rows that are several whole clusters, or else some or all of one."""

    span: slice  # in Partition.order
    rows: WeightedRows
    first: int  # its first cluster
    starts: Integers  # where each of its clusters begins, from 0
    sizes: Floats  # of those clusters, whole
    ends_cluster: bool

    @property
    def mixed(self) -> bool:
        return len(self.starts) > 1

    def totals(self, table: Floats) -> Floats:
        """The weighted sums of a table's rows, cluster by cluster."""
        members = memberships(self.places(), len(self.starts), self.rows.weights, table.dtype)
        return (members @ table).astype(float, copy=False)  # type: ignore[no-any-return]

    def places(self) -> Integers:
        """Each row's cluster, counted from the first."""
        return self.starts.searchsorted(np.arange(len(self.rows.numbers)), "right") - 1


def tile_side(partition: Partition) -> int:
    backend = partition.space.backend
    return min(backend.side, max(2 * backend.table_side, partition.space.rows // _FEWEST_RUNS))


def row_ranges(partition: Partition, tables: bool = True) -> list[RowRange]:
    """Without ``tables``, no tile is held whole, so small clusters may form long ranges."""
    starts, small = np.array(partition.starts), partition.space.backend.table_side
    bundle = small if tables else tile_side(partition)
    # A longer cluster stays by itself, so that its pairs can serve both of their rows.
    longer = np.append(np.flatnonzero(partition.counts > small), partition.k)
    edges = [0]
    while edges[-1] < partition.k:
        fitting = int(starts.searchsorted(starts[edges[-1]] + bundle, "right")) - 1
        edges.append(max(min(fitting, int(longer[longer.searchsorted(edges[-1])])), edges[-1] + 1))
    # A table with a mixed range may not have a long other side.
    side = (
        tile_side(partition) if len(edges) > partition.k else min(tile_side(partition), 4 * bundle)
    )
    return [
        RowRange(
            span,
            partition.rows(span),
            first,
            starts[first:stop] - starts[first],
            partition.sizes[first:stop],
            span.stop == starts[stop],
        )
        for first, stop in pairwise(edges)
        for span in cut(partition.starts[stop], max(side, bundle), partition.starts[first])
    ]


def upper_triangle(count: int) -> Iterator[tuple[int, int]]:
    return ((i, j) for i in range(count) for j in range(i, count))


def run_tiles(
    partition: Partition,
    function: Callable[[TileEvaluator, Task], Result],
    tasks: Iterable[Task],
    count: int,
    pairs: float,
    title: str,
) -> Iterator[Result]:
    """Run ``count`` tiles that hold about ``pairs`` pairs in all."""
    shared, work = partition.space.pairs, pairs * partition.space.backend.cost
    if work < (_WORTH_THREADS if partition.space.points.compiled else _WORTH_A_GUARD):
        return (function(shared, task) for task in tasks)
    batch = int(_BATCH_NANOSECONDS / (work / count + TILE_OVERHEAD)) + 1
    return run(function, tasks, shared, title=title, remote=True, total=count, batch=batch)


def over_range_pairs(
    partition: Partition,
    function: Callable[[TileEvaluator, tuple[RowRange, RowRange | None]], Result],
    title: str,
    wanted: Callable[[RowRange, RowRange], bool] | None = None,
    optional: bool = False,
    tables: bool = True,
) -> Iterator[tuple[RowRange, RowRange, Result]]:
    """Every pair of ranges once, or the wanted ones. Each range meets the others in rising order.

    Work that is ``optional`` keeps to the budget.
    """
    ranges = row_ranges(partition, tables)

    def chosen() -> Iterator[tuple[RowRange, RowRange]]:
        both = ((ranges[i], ranges[j]) for i, j in upper_triangle(len(ranges)))
        return both if wanted is None else (pair for pair in both if wanted(*pair))

    count, pairs = 0, 0.0
    for left, right in chosen():
        count += 1
        pairs += len(left.rows.numbers) * len(right.rows.numbers)
        if optional:
            partition.afford(pairs)
    tasks = ((left, None if left is right else right) for left, right in chosen())
    results = run_tiles(partition, function, tasks, count, pairs, title)
    return ((left, right, result) for result, (left, right) in zip(results, chosen(), strict=True))
