"""The rows of a space, cut into clusters."""

from collections.abc import Callable
from functools import wraps
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from clustergrade.distances.row_blocks import cut
from clustergrade.distances.space import MetricSpace
from clustergrade.distances.tile_evaluator import WeightedRows
from clustergrade.inputs.arrays.labels import tally
from clustergrade.utils.lazy import lazy
from clustergrade.utils.typing import Floats, Integers, Matrix

Summary = TypeVar("Summary")
_SORTED_AT_ONCE = 1 << 18
# Up to this many clusters, a dense matrix of memberships multiplies faster than a sparse one.
_FEW_CLUSTERS = 32


class TooMuchWork(Exception):
    """A summary would need more pairs than its caller allowed."""


class PairSummaries(NamedTuple):
    """What a pass over all pairs, which partitions may share, has found for one of them."""

    means: tuple[Floats, Floats, Integers] | None = None  # the fields of ``Means``
    closest: float | None = None  # of the pairs between clusters
    widest: float | None = None  # of the pairs within one


class Partition:
    """``codes`` number the clusters from 0, and are -1 for rows that belong to none.

    ``counts`` are a cluster's rows and ``sizes`` their total weight. ``budget`` bounds the work
    of summaries whose cost shows only on the way, in nominal nanoseconds.
    """

    def __init__(
        self,
        space: MetricSpace,
        codes: Integers,
        weights: Floats | None = None,
        budget: float = np.inf,
    ) -> None:
        self.space, self.weights, self.budget = space, weights, budget
        self.codes = np.ascontiguousarray(codes, np.int32)
        self.k = int(self.codes.max()) + 1
        self.counts = _counts(self.codes, self.k, space.points.compiled)
        weighed = self.counts if weights is None else tally(self.codes, -1, self.k + 1, weights)[1:]
        self.sizes: Floats = weighed.astype(float)
        self.summaries: dict[str, object] = {}
        self.paired = PairSummaries()

    @lazy
    def starts(self) -> list[int]:
        """Where each cluster begins in ``order``, and last where that ends."""
        return [0, *np.cumsum(self.counts).tolist()]

    @lazy
    def order(self) -> Integers:
        """The clustered rows, cluster by cluster."""
        return grouping_order(self.codes, self.counts)

    def rows(self, span: slice) -> WeightedRows:
        return self.numbered(self.order[span])

    def numbered(self, numbers: Integers) -> WeightedRows:
        return WeightedRows(numbers, None if self.weights is None else self.weights[numbers])

    def members(self, cluster: int) -> WeightedRows:
        return self.rows(slice(self.starts[cluster], self.starts[cluster + 1]))

    def labels_at(self, span: slice) -> tuple[Integers, Floats]:
        """Codes and weights of stored rows, as kernels take them: no weights is an empty array."""
        return self.codes[span], np.empty(0) if self.weights is None else self.weights[span]

    def afford(self, pairs: float) -> None:
        if pairs * self.space.backend.cost > self.budget:
            raise TooMuchWork


def _counts(codes: Integers, k: int, compiled: bool) -> Integers:
    if not compiled:
        return tally(codes, -1, k + 1)[1:]
    from clustergrade.distances.kernels.rowwise import count_codes

    counts = np.zeros((4, k + 1), np.intp)
    count_codes(codes, counts)
    return counts[:, 1:].sum(axis=0)  # type: ignore[no-any-return]


def cached_summary(summarise: Callable[[Partition], Summary]) -> Callable[[Partition], Summary]:
    """Several indices ask for the same summary, which is computed once."""

    @wraps(summarise)
    def summary(partition: Partition) -> Summary:
        if (name := summarise.__qualname__) not in partition.summaries:
            partition.summaries[name] = summarise(partition)
        return partition.summaries[name]  # type: ignore[return-value]

    return summary


def grouping_order(codes: Integers, counts: Integers) -> Integers:
    """A stable argsort that leaves out negative codes, with little memory beside the result."""
    narrow = np.int16 if len(counts) < 2**15 else np.int32  # NumPy sorts 16 bits by radix
    index = np.int32 if len(codes) < 2**31 else np.int64
    if len(codes) <= _SORTED_AT_ONCE:
        return (
            codes.astype(narrow).argsort(kind="stable")[len(codes) - counts.sum() :].astype(index)
        )
    order, filled = np.empty(counts.sum(), index), np.cumsum(counts) - counts
    for span in cut(len(codes), max(_SORTED_AT_ONCE, len(counts))):
        here = tally(codes[span], -1, len(counts) + 1)
        rows = codes[span].astype(narrow).argsort(kind="stable")[here[0] :]
        shifts = filled - (np.cumsum(here[1:]) - here[1:])
        order[np.repeat(shifts, here[1:]) + np.arange(len(rows))] = rows + span.start
        filled += here[1:]
    return order


def memberships(
    places: Integers, count: int, weights: Floats | None, dtype: DTypeLike = float
) -> Matrix:
    """The matrix whose product with a table sums the table's rows by their places."""
    rows = np.arange(len(places))
    if count <= _FEW_CLUSTERS:
        matrix = np.zeros((count, len(rows)), dtype)
        matrix[places, rows] = 1 if weights is None else weights
        return matrix
    from scipy.sparse import csc_array

    values = np.ones(len(rows), dtype) if weights is None else weights.astype(dtype)
    return csc_array((values, places, np.arange(len(rows) + 1)), (count, len(rows)))


def by_cluster(codes: Integers, k: int) -> list[tuple[int, Integers]]:
    """Each cluster that occurs in ``codes``, with its places there."""
    counts = tally(codes, -1, k + 1)[1:]
    order, stops = grouping_order(codes, counts), np.cumsum(counts)
    return [(j, order[stops[j] - counts[j] : stops[j]]) for j in np.flatnonzero(counts).tolist()]
