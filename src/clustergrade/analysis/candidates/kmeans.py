"""k-means, started from the cuts of Ward's tree, which beats many random starts."""

from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import fcluster
from sklearn.cluster import KMeans

from clustergrade.analysis.candidates.fit import Algorithm, Clustering, Setting
from clustergrade.analysis.candidates.hierarchical import TREE_ROWS, tree
from clustergrade.analysis.geometry.subsample import WorkingSample
from clustergrade.distances.partition import memberships
from clustergrade.utils.typing import Doubles, Integers


class Centres(NamedTuple):
    points: Doubles

    def predict(self, rows: Doubles) -> Integers:
        nearness = rows @ self.points.T - np.square(self.points).sum(axis=1) / 2
        return np.asarray(nearness.argmax(axis=1))


def centres(sample: WorkingSample, k: int) -> Centres:
    start = fcluster(sample.shared(tree, "ward"), k, "maxclust") - 1
    if start.max() + 1 == k:
        means = memberships(start, k, None) @ sample.rows[:TREE_ROWS] / np.bincount(start)[:, None]
        model = KMeans(k, init=means, n_init=1, tol=1e-3)
    else:  # equal heights leave no cut with k branches
        model = KMeans(k, n_init=3, random_state=sample.seed)
    return Centres(model.fit(sample.rows).cluster_centers_)


def _cluster(sample: WorkingSample, setting: Setting) -> Clustering:
    model = sample.shared(centres, setting.k or 1)
    return Clustering(model.predict(sample.rows), {"init": "ward"}, model)


KMEANS = Algorithm("kmeans", "k-means", "centroid", _cluster, needs_centres=True)
