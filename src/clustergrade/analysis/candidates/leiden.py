"""Leiden communities of the neighbour graph, at many resolutions or with a wanted k."""

from collections.abc import Sequence

import numpy as np
from graspologic_native import leiden_csr

from clustergrade.analysis.candidates.fit import Algorithm, Clustering, Setting, each_k
from clustergrade.analysis.geometry.subsample import WorkingSample
from clustergrade.distances.partition import memberships
from clustergrade.utils.typing import Integers

RESOLUTIONS = (0.01, 0.02, 0.04, 0.07, 0.1, 0.15, 0.22, 0.33, 0.5, 0.7, 1, 1.5, 2.2, 3.3, 5, 7, 10)


def _settings(sample: WorkingSample, ks: Sequence[int], asked: bool) -> list[Setting]:
    return each_k(sample, ks, asked) if asked else [Setting(None, (r,)) for r in RESOLUTIONS]


def _cluster(sample: WorkingSample, setting: Setting) -> Clustering:
    if setting.k is None:
        (resolution,) = setting.values
        labels = _communities(sample, resolution)[sample.node]
        return Clustering(labels, {"resolution": resolution}, title=f"r={resolution:g}")
    for resolution in (*RESOLUTIONS, *(RESOLUTIONS[-1] * 3.0**step for step in range(1, 8))):
        if (labels := sample.shared(_communities, resolution)).max() + 1 >= setting.k:
            break
    return Clustering(_merged(sample, labels, setting.k)[sample.node], {"resolution": resolution})


def _communities(sample: WorkingSample, resolution: float) -> Integers:
    weights, nodes = sample.graph.weights, len(sample.counted)
    parts = weights.indptr.astype(np.int64), weights.indices.astype(np.int32), weights.data
    found = leiden_csr(*parts, nodes, resolution=resolution, iterations=2, seed=sample.seed)[1]
    labels = np.empty(nodes, np.int32)
    labels[list(found)] = list(found.values())
    return np.unique(labels, return_inverse=True)[1]


def _merged(sample: WorkingSample, labels: Integers, k: int) -> Integers:
    """No resolution may give k exactly. So join the pairs that a lower one would join first."""
    while (count := int(labels.max()) + 1) > k:
        members = memberships(labels, count, None)
        between = (members @ sample.graph.weights @ members.T).toarray()
        # The small term orders communities that nothing links: the smallest join first.
        pull = (between + 1e-9) / np.outer(between.sum(axis=0), between.sum(axis=0))
        first, second = divmod(int(np.triu(pull, 1).argmax()), count)
        labels = np.where(labels == second, first, labels - (labels > second))
    return labels


LEIDEN = Algorithm("leiden", "Leiden", "graph", _cluster, _settings)
