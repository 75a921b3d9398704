"""Whether one cluster is really two: divisions are proposed, and the border test judges them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from clustergrade.analysis.constants import DEPTH, HANDFUL, LEAST_PART, MERGED_DIP
from clustergrade.analysis.density.border import Border
from clustergrade.analysis.density.borders import between, is_lattice
from clustergrade.analysis.geometry.subsample import WorkingSample
from clustergrade.utils.typing import Doubles, Integers, Mask

_ROUNDS = 10


class Parts(NamedTuple):
    share: float  # of the smaller
    border: Border


def two_parts(sample: WorkingSample, nodes: Integers) -> Parts | None:
    """``nodes`` are the cluster's, in rising order."""
    least = max(HANDFUL, LEAST_PART * len(nodes))
    if len(nodes) < 2 * least:
        return None
    # Ties cannot be spread in rows laid out from distances: their few values would pass for groups.
    if sample.projection is None and np.isin(sample.node, nodes).sum() > 2 * len(nodes):
        return None
    place = np.full(len(sample.counted), -1)
    place[nodes] = np.arange(len(nodes))
    ends = place[sample.graph.links]
    ends = ends[:, ends.min(axis=0) >= 0]
    for side in _divisions(sample.points[nodes], ends):
        if (smaller := int(min(side.sum(), (~side).sum()))) >= least:
            links = int(np.count_nonzero(side[ends[0]] != side[ends[1]]))
            border = between(sample, nodes[side], nodes[~side], links)
            deep = border.dip >= MERGED_DIP and border.density < (1 + DEPTH) / 2
            if deep and not is_lattice(sample, nodes, side.astype(np.intp)):
                return Parts(smaller / len(nodes), border)
    return None


def _divisions(points: Doubles, ends: Integers) -> Iterator[Mask]:
    """The second largest piece that no link joins to the rest, and 2-means along leading axes."""
    links = coo_array((np.ones(ends.shape[1]), tuple(ends)), shape=(len(points),) * 2)
    count, piece = connected_components(links, directed=False)
    if count > 1:
        yield piece == np.bincount(piece).argsort(kind="stable")[-2]
    centred = points - points.mean(axis=0)
    # Far rows are drawn in, or a few of them would steer the axes.
    radii = np.linalg.norm(centred, axis=1, keepdims=True)
    reach = np.quantile(radii, 0.9) or 1.0
    centred *= reach / np.maximum(radii, reach)
    axes = centred @ np.linalg.eigh(centred.T @ centred)[1][:, :-4:-1]
    yield _two_means(axes, axes[:, 0] > 0)
    # Of three groups in a row, that would halve the middle one.
    yield _two_means(axes, axes[:, 0] > axes[:, 0].std())
    if axes.shape[1] > 1:  # long groups side by side lie apart along a lesser axis
        yield _two_means(axes / (axes.std(axis=0) + 1e-12 * reach), axes[:, 1] > 0)


def _two_means(points: Doubles, side: Mask) -> Mask:
    for _ in range(_ROUNDS):
        if side.all() or not side.any():
            break
        first, second = side @ points / side.sum(), ~side @ points / (~side).sum()
        side = points @ (first - second) > (first @ first - second @ second) / 2
    return side
