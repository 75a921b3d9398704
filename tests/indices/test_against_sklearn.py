"""Changing the import is all that a scikit-learn user does."""

from functools import cache

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist, squareform
from sklearn import metrics as sk
from sklearn.datasets import load_iris

import clustergrade as cg
from clustergrade.distances.backends.generic import BooleanBackend
from clustergrade.distances.metrics.dispatch import NAMES

IRIS, SPECIES = load_iris(return_X_y=True)
SHARED = ["silhouette_score", "davies_bouldin_score", "calinski_harabasz_score"]


def data_for(metric, rows=600):
    random = np.random.default_rng(0)
    labels = random.integers(0, 3, rows)
    X = random.random((3, 14))[labels] + random.random((rows, 14))
    if metric in BooleanBackend.FORMULAS or metric in ("hamming", "matching"):
        X = X > 1
        X[:, 0] = True
    if metric == "nan_euclidean":
        X[random.random(X.shape) < 0.1] = np.nan
    if metric == "precomputed":
        X = squareform(pdist(X))
    return X[:, :2] / abs(X).max() if metric == "haversine" else X, labels


@pytest.mark.parametrize("metric", sorted(set(NAMES) - {"gower", "jensenshannon", "nan_euclidean"}))
def test_every_named_metric(metric):
    X, labels = data_for(metric)
    # Newer SciPy knows "matching" only by its other name.
    expected = sk.silhouette_samples(X, labels, metric=metric.replace("matching", "hamming"))
    assert cg.silhouette_samples(X, labels, metric=metric) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("offset", [0, 2.0**20])
def test_missing_values_under_nan_euclidean(offset):
    X, labels = data_for("nan_euclidean")
    X = np.round(X * 1024) / 1024
    D = sk.pairwise.nan_euclidean_distances(X)
    expected = sk.silhouette_score(D, labels, metric="precomputed")
    score = cg.silhouette_score(X + offset, labels, metric="nan_euclidean")
    assert score == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(
    "options",
    [
        {"metric": "minkowski", "p": 3},
        {"metric": "minkowski", "p": 1},
        {"metric": "minkowski", "p": 2, "w": [1, 2, 3, 4]},
        {"metric": "euclidean", "squared": True},
        {"metric": "seuclidean", "V": np.array([1.0, 2, 3, 4])},
        {"metric": "mahalanobis", "VI": np.diag([1.0, 2, 3, 4]) + 0.3},
        {"metric": lambda x, y, power: np.abs(x - y).sum() ** power, "power": 0.5},
        {"n_jobs": -1},
        {"n_jobs": 1, "working_memory": 10},
    ],
)
def test_metric_keywords(options):
    expected = sk.silhouette_score(IRIS, SPECIES, **options)
    assert cg.silhouette_score(IRIS, SPECIES, **options) == pytest.approx(expected, abs=1e-8)


@cache
def tiled_iris(copies):
    X, labels = np.tile(IRIS, (copies, 1)), np.tile(SPECIES, copies)
    return X, labels, {name: getattr(sk, name)(X, labels) for name in SHARED}


@pytest.mark.parametrize(
    "hold",
    [
        np.ndarray.tolist,
        np.asfortranarray,
        lambda X: X.repeat(2, axis=1)[:, ::2],
        lambda X: X.astype(">f8"),
        lambda X: X.astype(object),
        pd.DataFrame,
        lambda X: pd.DataFrame(X).convert_dtypes(),
        lambda X: pd.DataFrame(X).astype(pd.SparseDtype(float, 0)),
        pl.DataFrame,
        sparse.coo_matrix,
        sparse.csc_array,
    ],
)
@pytest.mark.parametrize("copies", [1, 14])
def test_containers(hold, copies):
    X, labels, expected = tiled_iris(copies)
    assert {name: getattr(cg, name)(hold(X), labels) for name in SHARED} == pytest.approx(expected)


@pytest.mark.parametrize(
    "spell",
    [
        lambda y: y.astype(float) / 2,
        lambda y: y.astype(np.uint64) + 2**63,
        lambda y: (y * 127 - 127).astype(np.int8),
        lambda y: y[:, None],
        lambda y: [(label, "x") for label in y],
        lambda y: [[1, "1", 2.5][label] for label in y],
        lambda y: y.astype("datetime64[D]"),
        lambda y: y.astype("S1"),
        lambda y: pd.Series(y).astype("string"),
        lambda y: pd.Series(y).astype("Int64"),
        lambda y: pd.Series(y).astype("category"),
        lambda y: pl.Series(y).cast(pl.String),
    ],
)
def test_labels_of_any_type(spell):
    assert cg.silhouette_score(IRIS, spell(SPECIES)) == pytest.approx(0.5034774407)


def test_dunn_agrees_with_r():
    assert cg.dunn_score(IRIS, SPECIES) == pytest.approx(0.0584805, abs=1e-7)


@pytest.mark.parametrize(
    ("separation", "theirs"),
    [
        ("single", [0.058480532, 0.380031349, 0.136455537]),
        ("complete", [1.265667881, 8.224847735, 2.953245876]),
        ("average", [0.481851437, 3.131275399, 1.124327946]),
        ("centroid", [0.423811124, 2.754104781, 0.988899594]),
    ],
)
def test_the_forms_of_dunn_agree_with_genieclust(separation, theirs):
    ours = [
        factor * cg.dunn_score(IRIS, SPECIES, separation=separation, diameter=diameter)
        for diameter, factor in (("complete", 1), ("average", 2), ("centroid", 1))
    ]
    assert ours == pytest.approx(theirs, abs=1e-8)


def test_noise_none_makes_a_cluster_of_minus_one():
    assert cg.silhouette_score(IRIS, SPECIES - 1, noise=None) == pytest.approx(0.5034774407)
    two = sk.silhouette_score(IRIS[50:], SPECIES[50:])
    assert cg.silhouette_score(IRIS, SPECIES - 1) == pytest.approx(two * 2 / 3)
    assert cg.silhouette_score(IRIS, SPECIES, noise=0) == pytest.approx(two * 2 / 3)


@pytest.mark.parametrize("hold", [np.array, sparse.csr_array, lambda D: D.astype(np.float32)])
def test_precomputed_with_duplicates_noise_and_weights(hold):
    X, labels = data_for("euclidean", 700)
    X[:9], labels[-300:], weights = X[0], np.arange(300) % 60 - 1, np.arange(700) % 3
    D = hold(squareform(pdist(X)))
    for score in cg.silhouette_score, cg.dunn_score:
        expected = score(X[5:], labels[5:], sample_weight=weights[5:])
        given = score(D[5:, 5:], labels[5:], metric="precomputed", sample_weight=weights[5:])
        assert given == pytest.approx(expected, abs=1e-7)


def test_sample_size_keeps_small_clusters_and_is_unbiased():
    random = np.random.default_rng(0)
    labels = np.repeat([0, 1, 2], [1470, 20, 10])
    X = random.normal(size=(1500, 2)) + np.array([[0, 0], [4, 0], [0, 5]])[labels]
    draws = [cg.silhouette_score(X, labels, sample_size=100, random_state=s) for s in range(60)]
    assert np.mean(draws) == pytest.approx(cg.silhouette_score(X, labels), abs=0.02)
    D = squareform(pdist(X))
    same_draw = cg.silhouette_score(
        D, labels, metric="precomputed", sample_size=100, random_state=0
    )
    assert same_draw == pytest.approx(draws[0])
    assert cg.silhouette_score(X, labels, sample_size=9999) == cg.silhouette_score(X, labels)
    weighed = cg.silhouette_score(
        X, labels, sample_size=900, sample_weight=[3] * 1500, random_state=0
    )
    assert weighed == pytest.approx(np.mean(draws), abs=0.05)
