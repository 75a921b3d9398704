"""Cuts of a merge tree, and where the rows that a cut leaves out belong."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from clustergrade.analysis.search.records import Codes
from clustergrade.analysis.search.sample import neighbour_finder
from clustergrade.inputs.arrays.labels import NOISE
from clustergrade.utils.typing import Doubles

# Stray rows follow steps to their nearest rows, and a step costs its length to this power: so
# they go round a gap, not across it.
STEPS = 10
STEP_POWER = 8
# A row that an algorithm calls noise stays so only if it lies this many times farther from every
# clustered row than the loneliest of those lies from its STEPS nearest. Others are fringe.
STRAY = 2.0


def cuts(tree: Doubles, smallest: int) -> Iterator[Codes]:
    """The partitions into 2, 3, ... branches of at least ``smallest`` rows, from the top down.

    Rows that fall off in smaller twigs are noise. A plain cut would spend its clusters on them.
    """
    count = len(tree) + 1
    left, right = tree[:, :2].astype(np.intp).T
    sizes = np.append(np.ones(count, np.intp), tree[:, 3].astype(np.intp))
    starts = _starts(left, right, sizes)
    branch = np.zeros(count, np.int32)
    forks = np.flatnonzero(np.minimum(sizes[left], sizes[right]) >= smallest)[::-1]
    for new, fork in enumerate(forks[tree[forks, 2] > 0], start=1):
        old = branch[starts[count + fork]]
        branch[branch == old] = NOISE
        for code, node in (old, left[fork]), (new, right[fork]):
            branch[starts[node] : starts[node] + sizes[node]] = code
        yield branch[starts[:count]]


def _starts(left: Codes, right: Codes, sizes: Codes) -> NDArray[np.intp]:
    """Where each node's rows begin, when the leaves are laid out in the tree's order."""
    count = len(left) + 1
    starts, size = [0] * len(sizes), sizes.tolist()
    for fork, (a, b) in reversed(list(enumerate(zip(left.tolist(), right.tolist(), strict=True)))):
        starts[a] = starts[count + fork]
        starts[b] = starts[a] + size[a]
    return np.array(starts)


class Paths:
    """The steps from each row to its nearest rows."""

    def __init__(self, rows: Doubles) -> None:
        self._rows = rows
        lengths, near = neighbour_finder(rows).kneighbors(n_neighbors=min(STEPS, len(rows) - 1))
        self._reach = lengths[:, -1]
        costs = (lengths / (lengths.max() or 1)) ** STEP_POWER + np.finfo(float).tiny
        starts = np.arange(0, near.size + 1, near.shape[1], dtype=np.int32)
        parts = costs.ravel(), near.ravel().astype(np.int32), starts
        self._graph = csr_array(parts, shape=(len(rows), len(rows)))

    def joined(self, codes: Codes) -> Codes:
        """Give each noise row the cluster that is the cheapest walk away."""
        if codes.min() > NOISE:
            return codes
        clustered = np.flatnonzero(codes > NOISE)
        source = dijkstra(self._graph, False, clustered, True, min_only=True)[2]
        if (stranded := source < 0).any():
            finder = neighbour_finder(self._rows[clustered])
            source[stranded] = clustered[finder.kneighbors(self._rows[stranded], 1, False)[:, 0]]
        joined: Codes = codes[source]
        return joined

    def strays(self, codes: Codes) -> NDArray[np.intp]:
        """The noise rows that lie far from every cluster."""
        noise, clustered = np.flatnonzero(codes == NOISE), codes > NOISE
        if not len(noise):
            return noise
        gaps = neighbour_finder(self._rows[clustered]).kneighbors(self._rows[noise], 1)[0][:, 0]
        far: NDArray[np.intp] = noise[gaps > STRAY * self._reach[clustered].max()]
        return far
