"""The traps that the highest silhouette falls into."""

import numpy as np
import pytest
from samples import blobs
from sklearn.cluster import DBSCAN, KMeans
from sklearn.datasets import make_moons

import clustergrade as cg


@pytest.mark.parametrize("seed", range(3))
def test_right_dbscan_beats_wrong_kmeans(seed):
    X, _ = make_moons(400, noise=0.06, random_state=seed)
    ranked = cg.compare(X, {"kmeans": KMeans(2), "dbscan": DBSCAN(0.2)})
    assert ranked.best == "dbscan"
    assert ranked.table["silhouette"].idxmax() == "kmeans"


@pytest.mark.parametrize("apart", [3, 4, 8])
@pytest.mark.parametrize("columns", [2, 10])
def test_the_true_split_beats_an_outlier_and_a_few_tight_rows(apart, columns):
    X, truth = blobs((150, 150), columns, apart)
    X[0] -= 300
    centres = np.array([np.median(X[truth == group], axis=0) for group in (0, 1)])
    radii = np.linalg.norm(X - centres[truth], axis=1)
    tight = np.where(radii <= np.quantile(radii, 0.1), truth, -1)
    ranked = cg.compare(X, {"outlier": np.arange(300) == 0, "tight": tight, "true": truth})
    assert ranked.best == "true"


def test_a_merge_raises_the_silhouette_and_still_loses():
    X, truth = blobs((100, 100, 100), apart=6)
    X[truth == 2] += 20
    ranked = cg.compare(X, {"merged": truth == 2, "true": truth})
    assert (ranked.best, ranked.table["silhouette"].idxmax()) == ("true", "merged")
