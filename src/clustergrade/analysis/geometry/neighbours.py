"""The one neighbour graph that the candidates, the rule and the findings share."""

import numpy as np
from scipy.sparse import csr_array, triu
from scipy.sparse.csgraph import dijkstra

from clustergrade.analysis.constants import NEIGHBOURS
from clustergrade.distances.space import MetricSpace
from clustergrade.distances.summaries.neighbours import (
    Neighbours,
    nearest_among,
    nearest_neighbours,
)
from clustergrade.inputs.arrays.labels import NOISE
from clustergrade.utils.lazy import lazy
from clustergrade.utils.typing import Doubles, Integers

# A step costs its length to this power, so that a walk goes round a gap and not across it.
_STEP_POWER = 8


class NeighbourGraph:
    """Each row's nearest others: ``near`` and ``distances`` have a line for it, nearest first."""

    def __init__(self, space: MetricSpace) -> None:
        self.space = space
        # Among few rows, a full list would link every group to every other.
        count = min(NEIGHBOURS, max(space.rows // 3, 1))
        alone = Neighbours(np.zeros((1, 1), np.int32), np.zeros((1, 1)))
        self.near, self.distances = nearest_neighbours(space, count) if space.rows > 1 else alone

    def matrix(self, values: Doubles) -> "csr_array[np.float64]":
        """A value for each of the first neighbours of each row."""
        rows, count = len(self.near), values.shape[-1]
        starts = np.arange(0, rows * count + 1, count, dtype=np.int32)
        flat = np.broadcast_to(values, (rows, count)).flatten()
        return csr_array((flat, self.near[:, :count].flatten(), starts), shape=(rows, rows))

    @lazy
    def weights(self) -> "csr_array[np.float64]":
        """One over the neighbour's rank, from both ends."""
        directed = self.matrix(1 / np.arange(1.0, self.near.shape[1] + 1))
        return csr_array(directed + directed.T)

    @lazy
    def links(self) -> Integers:
        """The two ends of each pair of rows that are among each other's neighbours."""
        directed = self.matrix(np.ones(self.near.shape[1]))
        return np.array(triu(directed.multiply(directed.T)).coords)

    @lazy
    def _steps(self) -> "csr_array[np.float64]":
        lengths = self.distances[:, : (self.near.shape[1] + 1) // 2]
        return self.matrix((lengths / (lengths.max() or 1)) ** _STEP_POWER + np.finfo(float).tiny)

    @lazy
    def _degrees(self) -> Doubles:
        return np.asarray(self.weights.sum(axis=1) / self.weights.sum())

    @lazy
    def thinness(self) -> Doubles:
        """One over the intrinsic dimension around each row (Levina and Bickel, 2004)."""
        logs = np.log(self.distances + np.finfo(float).tiny)
        return np.asarray(logs[:, -1] - logs[:, :-1].mean(axis=1))

    def mixing(self, codes: Integers) -> tuple[float, float]:
        """The share of the weights that stays inside clusters, and the share that chance keeps."""
        by_rank = (codes[self.near] == codes[:, None]).mean(axis=0)
        inside = np.average(by_rank, weights=1 / np.arange(1.0, len(by_rank) + 1))
        return float(inside), float(np.square(np.bincount(codes, self._degrees)).sum())

    def without_noise(self, codes: Integers) -> Integers:
        """Give each noise row the cluster that is the cheapest walk away."""
        clustered = np.flatnonzero(codes > NOISE)
        if len(clustered) in (0, len(codes)):
            return codes.clip(0)
        source = dijkstra(self._steps, False, clustered, True, min_only=True)[2]
        if len(stranded := np.flatnonzero(source < 0)):
            source[stranded] = clustered[nearest_among(self.space, stranded, clustered, 1)[0][:, 0]]
        return np.asarray(codes[source])
