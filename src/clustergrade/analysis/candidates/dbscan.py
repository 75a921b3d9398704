"""HDBSCAN and DBSCAN, from one spanning tree of the neighbour graph under mutual reachability."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree
from sklearn.cluster import HDBSCAN as SklearnHDBSCAN

from clustergrade.analysis.candidates.fit import Algorithm, Clustering, Setting
from clustergrade.analysis.constants import REMOTE
from clustergrade.analysis.geometry.subsample import WorkingSample
from clustergrade.distances.summaries.neighbours import nearest_among
from clustergrade.inputs.arrays.labels import NOISE
from clustergrade.utils.typing import Doubles, Integers

# Density is measured over few neighbours to follow thin shapes, and over more to see past noise.
MIN_SAMPLES = (5, 15)
# DBSCAN's eps is set so that these shares of the rows are core rows.
CORE_SHARES = (0.7, 0.8, 0.85, 0.9, 0.95, 0.99)
# In a large sample, clumps under this share of the rows arise by chance.
_LEAST_SHARE = 0.005


def _hdbscan_settings(sample: WorkingSample, ks: Sequence[int], asked: bool) -> list[Setting]:
    most = sample.graph.near.shape[1] + 1
    return [Setting(None, (count,)) for count in sorted({min(m, most) for m in MIN_SAMPLES})]


def _dbscan_settings(sample: WorkingSample, ks: Sequence[int], asked: bool) -> list[Setting]:
    counts = _hdbscan_settings(sample, ks, asked)
    return [Setting(None, (*each.values, share)) for each in counts for share in CORE_SHARES]


def _cores(sample: WorkingSample, min_samples: int) -> Doubles:
    return sample.graph.distances[:, :min_samples][:, -2:][:, 0]  # a row counts itself


def _spanning_tree(sample: WorkingSample, min_samples: int) -> "coo_array[np.float64]":
    graph, cores = sample.graph, _cores(sample, min_samples)
    reach = np.maximum(graph.distances, np.maximum(cores[:, None], cores[graph.near]))
    return coo_array(minimum_spanning_tree(graph.matrix(reach + np.finfo(float).tiny)))


def _hdbscan(sample: WorkingSample, setting: Setting) -> Clustering:
    min_samples = int(setting.values[0])
    tree = sample.shared(_spanning_tree, min_samples)
    # Parts that the graph does not link meet above every edge.
    roots = np.unique(connected_components(tree, directed=False)[1], return_index=True)[1]
    ends = np.hstack([tree.coords, [roots[:-1], roots[1:]]]).astype(np.int32)
    lengths = np.append(tree.data, np.full(len(roots) - 1, 2 * tree.data.max()))
    edges = csr_array((lengths, tuple(ends)), shape=tree.shape)
    model = SklearnHDBSCAN(_least(sample), 1, metric="precomputed", copy=True)
    labels = _with_fringes(sample, model.fit_predict(edges + edges.T))
    settings: dict[str, object] = {"min_samples": min_samples, "min_cluster_size": _least(sample)}
    return Clustering(labels, settings, title=f"m={min_samples}")


def _dbscan(sample: WorkingSample, setting: Setting) -> Clustering:
    min_samples, share = int(setting.values[0]), setting.values[1]
    tree = sample.shared(_spanning_tree, min_samples)
    # Just past the core distance, so that rows tied at it are all inside.
    radius = float(np.quantile(_cores(sample, min_samples), share)) * (1 + 1e-6)
    short = tree.data <= radius
    edges = coo_array((tree.data[short], tuple(np.array(tree.coords)[:, short])), shape=tree.shape)
    labels = connected_components(edges, directed=False)[1]
    labels = np.where(np.bincount(labels)[labels] >= _least(sample), labels, NOISE)
    unit = sample.projection.unit if sample.projection else 1.0
    eps = float(sample.graph.space.in_units(np.array(radius))) * unit
    settings: dict[str, object] = {"min_samples": min_samples, "eps": eps}
    return Clustering(
        _with_fringes(sample, labels), settings, title=f"eps={eps:.3g} m={min_samples}"
    )


def _least(sample: WorkingSample) -> int:
    return max(sample.smallest, int(_LEAST_SHARE * len(sample.counted)))


def _with_fringes(sample: WorkingSample, labels: Integers) -> Integers:
    """Noise stays noise only if it is remote from every cluster. The rest is their fringe."""
    graph, clustered = sample.graph, labels > NOISE
    if clustered.all() or not clustered.any():
        return labels[sample.node]
    joined, limit = (
        graph.without_noise(labels),
        REMOTE * _cores(sample, MIN_SAMPLES[0])[clustered].max(),
    )
    near_one = (clustered[graph.near] & (graph.distances <= limit)).any(axis=1)
    doubtful = np.flatnonzero(~clustered & ~near_one & (graph.distances[:, -1] > limit))
    gaps = nearest_among(graph.space, doubtful, np.flatnonzero(clustered), 1).distances[:, 0]
    joined[doubtful[gaps > limit]] = NOISE
    return joined[sample.node]


HDBSCAN = Algorithm("hdbscan", "HDBSCAN", "density", _hdbscan, _hdbscan_settings)
DBSCAN = Algorithm("dbscan", "DBSCAN", "density", _dbscan, _dbscan_settings)
