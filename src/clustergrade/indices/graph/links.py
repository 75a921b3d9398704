"""The neighbour graph of a partition's clustered rows, summed by cluster."""

from numbers import Integral
from typing import TYPE_CHECKING, cast

import numpy as np

from clustergrade.distances.backends.base import TABLE_COST
from clustergrade.distances.partition import Partition
from clustergrade.distances.summaries.neighbour_shares import neighbour_shares
from clustergrade.indices.weights import survey_weights
from clustergrade.utils.typing import Doubles, Integers

if TYPE_CHECKING:
    from scipy.sparse import csr_array

NEIGHBOURS = 10


class Links:
    """A count stands for copies that are the row's neighbours; a survey weight is all its own.

    ``copies`` has the neighbours that each row offers, and ``weights`` how much it counts.
    """

    def __init__(self, partition: Partition, count: int) -> None:
        if not isinstance(count, Integral) or count < 1:
            raise ValueError(f"n_neighbors must be a whole number from 1 up, not {count!r}.")
        space, clustered = partition.space, partition.codes >= 0
        partition.afford(space.rows**2 * (1 + TABLE_COST / space.backend.cost))
        self.weights: Doubles = clustered * np.asarray(
            1.0 if partition.weights is None else partition.weights, float
        )
        self.copies: Doubles = (
            self.weights if survey_weights(partition) is None else 1.0 * clustered
        )
        if self.copies.sum() <= count:
            raise ValueError(
                f"Its {count} neighbours for each row need over {count} clustered rows."
            )
        self._codes: Integers = partition.codes.clip(0)
        self._k: int = partition.k
        found = neighbour_shares(space, self.copies, count)
        self.node: Integers = found.node
        self.shares: csr_array[np.float64] = found.matrix

    def within(self, graph: "csr_array[np.float64]", ends: Doubles) -> Doubles:
        """For each cluster, the links to its own rows, each of which counts as its ``ends``."""
        reached: Doubles = (
            (graph @ self._table(ends)).multiply(self._table(self.weights)).sum(axis=0)
        )
        return np.asarray(reached - self._to_self(graph, ends))

    def from_each(self, graph: "csr_array[np.float64]", ends: Doubles) -> Doubles:
        """The same for the links to all rows."""
        reached = (graph @ np.bincount(self.node, ends).astype(float))[self.node]
        return self._by_cluster(reached * self.weights) - self._to_self(graph, ends)

    def _to_self(self, graph: "csr_array[np.float64]", ends: Doubles) -> Doubles:
        return self._by_cluster(
            graph.diagonal()[self.node] * self.weights * ends / self.copies.clip(1)
        )

    def _by_cluster(self, values: Doubles) -> Doubles:
        return np.bincount(self._codes, values, self._k).astype(np.float64)

    def _table(self, values: Doubles) -> "csr_array[np.float64]":
        from scipy.sparse import csr_array

        return csr_array((values, (self.node, self._codes)), (self.shares.shape[0], self._k))


def links(partition: Partition, count: int) -> Links:
    if (name := f"links {count!r}") not in partition.summaries:
        partition.summaries[name] = Links(partition, count)
    return cast(Links, partition.summaries[name])
