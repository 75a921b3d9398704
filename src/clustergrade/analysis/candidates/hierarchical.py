"""Ward, average and single linkage: one tree each, cut into k sizeable branches."""

from functools import partial
from typing import Literal

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from clustergrade.analysis.candidates.fit import Algorithm, Clustering, Setting
from clustergrade.analysis.geometry.subsample import WorkingSample
from clustergrade.distances.space import MetricSpace
from clustergrade.inputs.arrays.labels import NOISE
from clustergrade.utils.typing import Doubles, Integers

Method = Literal["ward", "average", "single"]

# A tree takes quadratic time. It is grown on this many rows, and the others walk to its branches.
TREE_ROWS = 1500


def tree(sample: WorkingSample, method: Method) -> Doubles:
    return np.asarray(linkage(sample.shared(_distances), method), np.float64)


def _distances(sample: WorkingSample) -> Doubles:
    space = MetricSpace(sample.rows[:TREE_ROWS])
    table = space.in_units(space.pairs.table(np.arange(space.rows), None))
    return np.asarray(squareform(table, checks=False), np.float64)


def _cluster(method: Method, sample: WorkingSample, setting: Setting) -> Clustering:
    leaves, parents = sample.shared(_branches, method)
    branch = np.arange(len(parents))
    for new in range(setting.k or 1, len(parents)):
        branch[new] = branch[parents[new]]
    return Clustering(branch[leaves], {"linkage": method})


def _branches(sample: WorkingSample, method: Method) -> tuple[Integers, list[int]]:
    """Each row's finest sizeable branch, numbered from the top down, and the one that each left.

    A plain cut would spend its clusters on twigs of a few rows. Those join the nearest branch.
    """
    merges = sample.shared(tree, method)
    count = len(merges) + 1
    children = merges[:, :2].astype(np.intp).tolist()
    sizes = [1] * count + merges[:, 3].tolist()
    least = max(sample.smallest * count // len(sample.rows), 2)
    branch, parents = [0] * len(sizes), [0]
    for fork in reversed(range(count - 1)):
        smaller, larger = sorted(children[fork], key=sizes.__getitem__)
        branch[smaller] = branch[larger] = own = branch[count + fork]
        if sizes[smaller] >= least and merges[fork, 2] > 0:
            branch[smaller] = len(parents)
            parents.append(own)
    # A twig that fell off before its branch's last fork belongs to neither side of that fork.
    forked = [False] * len(sizes)
    for fork, pair in enumerate(children):
        forked[count + fork] = branch[pair[0]] != branch[pair[1]] or any(forked[c] for c in pair)
    for fork in reversed(range(count - 1)):
        for child in children[fork]:
            if branch[count + fork] == NOISE or (forked[count + fork] and sizes[child] < least):
                branch[child] = NOISE
    labels = np.append(branch[:count], np.full(len(sample.rows) - count, NOISE))
    return sample.without_noise(labels), parents


WARD = Algorithm("ward", "Ward linkage", "centroid", partial(_cluster, "ward"), needs_centres=True)
AVERAGE = Algorithm("average", "average linkage", "centroid", partial(_cluster, "average"))
SINGLE = Algorithm("single", "single linkage", "density", partial(_cluster, "single"))
