import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_matrix
from scipy.spatial.distance import cdist
from sklearn.cluster import DBSCAN, AgglomerativeClustering, KMeans
from sklearn.datasets import make_blobs, make_moons
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import clustergrade as cg
from clustergrade.indices.registry import INDICES

X, TRUTH = make_blobs(300, centers=[[0, 0], [10, 0], [0, 10]], random_state=0)
EVERY_ROW = [(np.arange(300), np.arange(300))]


def kmeans(k=3):
    return KMeans(k, n_init=3, random_state=0)


@pytest.mark.parametrize("name", INDICES)
def test_is_the_index_with_greater_better(name):
    good, bad = kmeans().fit(X), kmeans(9 if name == "neighbour_purity" else 2).fit(X)
    expected = getattr(cg, f"{name}_score")(X, good.labels_)
    negated = name in ("davies_bouldin", "inertia")
    assert cg.scorer(name)(good, X) == (-expected if negated else expected)
    assert cg.scorer(name)(good, X) > cg.scorer(name)(bad, X)


@pytest.mark.parametrize(
    ("estimator", "setting"),
    [
        (kmeans(), "n_clusters"),
        (GaussianMixture(random_state=0), "n_components"),
        (AgglomerativeClustering(), "n_clusters"),
    ],
)
def test_a_search_with_folds_finds_k(estimator, setting):
    search = GridSearchCV(estimator, {setting: [1, 2, 3, 5]}, scoring=cg.scorer("silhouette"))
    assert search.fit(X).best_params_ == {setting: 3}


@pytest.mark.parametrize(
    ("name", "worst"),
    [
        ("silhouette", -1),
        ("dbcv", -1),
        ("dunn", 0),
        ("calinski_harabasz", 0),
        ("davies_bouldin", -np.inf),
        ("inertia", -np.inf),
    ],
)
def test_degenerate_fits_score_worst(name, worst):
    for fit in DBSCAN(eps=1e-6), DBSCAN(eps=99), DBSCAN(eps=1e-6, min_samples=1):
        assert cg.scorer(name)(fit.fit(X), X) == worst


def test_dbcv_tunes_dbscan_on_moons():
    moons, truth = make_moons(300, noise=0.05, random_state=0)
    grid = {"eps": [0.001, 0.06, 0.2, 5]}
    search = GridSearchCV(
        DBSCAN(), grid, scoring=cg.scorer("dbcv"), cv=EVERY_ROW, error_score="raise"
    ).fit(moons)
    assert search.best_params_ == {"eps": 0.2}
    assert search.best_score_ == cg.dbcv_score(moons, truth)


@pytest.mark.parametrize("form", [np.asarray, pd.DataFrame, csr_matrix])
def test_dbscan_places_held_out_rows_by_its_core_rows(form):
    fit = DBSCAN(eps=1.5, min_samples=10).fit(form(X[20:]))
    held_out, labels = np.vstack([X[:20], [[50, 50]]]), [*TRUTH[:20], -1]
    assert cg.scorer()(fit, form(held_out)) == pytest.approx(cg.silhouette_score(held_out, labels))
    assert cg.scorer()(fit, form(X[20:])) == pytest.approx(cg.silhouette_score(X[20:], fit.labels_))


@pytest.mark.parametrize("last", [kmeans(), DBSCAN(eps=0.4), make_pipeline(kmeans())])
def test_a_pipeline_is_scored_on_what_its_last_step_sees(last):
    stretched = X * [1, 1000]
    scaled = StandardScaler().fit_transform(stretched)
    pipeline = make_pipeline(StandardScaler(), last)
    expected = cg.silhouette_score(scaled, pipeline.fit_predict(stretched))
    assert cg.scorer()(pipeline, stretched) == pytest.approx(expected)
    assert expected > 0.7


def test_metrics():
    expected = cg.silhouette_score(X, TRUTH, metric="minkowski", p=3)
    assert cg.scorer(metric="minkowski", p=3)(kmeans().fit(X), X) == pytest.approx(expected)
    distances = cdist(X, X)
    fit = DBSCAN(eps=2, metric="precomputed").fit(distances)
    assert cg.scorer()(fit, distances) == pytest.approx(cg.silhouette_score(X, fit.labels_))


def test_survives_pickling():
    fit, scorer = kmeans().fit(X), cg.scorer("dunn", metric="manhattan")
    assert pickle.loads(pickle.dumps(scorer))(fit, X) == scorer(fit, X)


def test_mistakes_are_errors_not_bad_scores():
    with pytest.raises(ValueError, match="Unknown index 'silhuette'"):
        cg.scorer("silhuette")
    with pytest.raises(ValueError, match="Euclidean"):
        cg.scorer("davies_bouldin", metric="cosine")
    with pytest.raises(ValueError, match="row 1, column 0"):
        cg.scorer()(kmeans().fit(X), [[0, 0], [np.nan, 1], [9, 0]])


@pytest.mark.parametrize(
    ("estimator", "metric"),
    [
        (DBSCAN(0.01, metric="cosine"), {"metric": "cosine"}),
        (DBSCAN(2, metric="minkowski", p=3), {"metric": "minkowski", "p": 3}),
        (AgglomerativeClustering(3, metric="l1", linkage="average"), {"metric": "manhattan"}),
    ],
)
def test_follows_the_estimators_metric_unless_told_otherwise(estimator, metric):
    labels = estimator.fit_predict(X)
    assert cg.scorer()(estimator, X) == pytest.approx(cg.silhouette_score(X, labels, **metric))
    told = cg.scorer(metric="euclidean")(estimator, X)
    assert told == pytest.approx(cg.silhouette_score(X, labels))


@pytest.mark.parametrize("several", [False, True])
@pytest.mark.parametrize(
    ("metric", "name", "data", "cause"),
    [
        ("cosine", "davies_bouldin", X, "Euclidean metric only"),
        ("precomputed", "silhouette", cdist(X, X), "score on all rows"),
    ],
)
def test_a_refusal_stops_the_search(metric, name, data, cause, several):
    scoring = {"it": cg.scorer(name)} if several else cg.scorer(name)
    search = GridSearchCV(DBSCAN(metric=metric), {"eps": [0.01, 2]}, scoring=scoring, refit=False)
    with pytest.raises(ValueError, match=cause):
        search.fit(data)
