"""Pipelines, noise, the seed, exact=True and the user's scikit-learn settings."""

import numpy as np
import pytest
import sklearn
from sklearn.cluster import DBSCAN, HDBSCAN, KMeans
from sklearn.datasets import make_blobs
from sklearn.decomposition import PCA
from sklearn.mixture import GaussianMixture
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import clustergrade as cg
from clustergrade.analysis.findings import scale
from clustergrade.analysis.geometry import subsample
from clustergrade.indices import scoresheet

CENTRES = np.array([[0, 0, 0], [8, 0, 0], [0, 8, 0]])
X, TRUTH = make_blobs(300, centers=CENTRES, random_state=0)
RADII = np.linalg.norm(X - CENTRES[TRUTH], axis=1)
BLIND_TO_NOISE = ["davies_bouldin", "dunn", "calinski_harabasz"]


@pytest.mark.parametrize("k", [None, range(2, 6)])
@pytest.mark.parametrize("last", [KMeans(n_init=3), make_pipeline(GaussianMixture())])
def test_a_pipeline_is_swept_by_its_last_step(last, k):
    found = cg.find(X, k, [make_pipeline(PCA(2), last)], raw=True)
    assert found.k == 3
    assert {2, 3, 4, 5} <= set(found.candidates.k)


def test_a_pipeline_keeps_a_count_of_its_own():
    for last, k in (KMeans(4, n_init=3), 4), (DBSCAN(1.5), 3):
        found = cg.find(X, algorithms=make_pipeline(PCA(2), last), raw=True)
        assert found.candidates.k.tolist() == [k]


def test_hdbscans_rows_with_gaps_are_noise():
    gapped = X.copy()
    gapped[:12, 0] = np.nan
    graded = cg.compare(gapped, {"h": HDBSCAN(10, copy=True)}, metric="nan_euclidean").grade
    assert len(graded.clusters) == 3


@pytest.mark.parametrize("share", [0.05, 0.4, 0.7])
@pytest.mark.parametrize("by", BLIND_TO_NOISE)
def test_calling_the_hard_rows_noise_does_not_win(by, share):
    cores = np.where(np.quantile(RADII, share) > RADII, TRUTH, -1)
    ranked = cg.compare(X, {"cores": cores, "whole": TRUTH}, by=by)
    assert ranked.best == "whole"
    assert "noise" in ranked.why


@pytest.mark.parametrize("by", BLIND_TO_NOISE)
def test_a_little_noise_does_not_lose_to_wrong_clusters(by):
    nearly = np.where(np.quantile(RADII, 0.95) > RADII, TRUTH, -1)
    assert cg.compare(X, {"merged": TRUTH.clip(1), "nearly": nearly}, by=by).best == "nearly"


@pytest.mark.parametrize("by", BLIND_TO_NOISE)
def test_find_and_the_scorer_charge_for_noise_too(by):
    cores, whole = DBSCAN(0.9, min_samples=12).fit(X), DBSCAN(2.5).fit(X)
    assert cores.labels_.max() == 2
    assert (cores.labels_ < 0).mean() > 0.4
    assert cg.scorer(by)(cores, X) < cg.scorer(by)(whole, X)
    assert cg.find(X, algorithms=[cores, whole], by=by, raw=True).labels.min() == 0


def test_exact_scores_every_candidate_in_full(monkeypatch):
    monkeypatch.setattr(subsample, "MOST_ROWS", 100)
    options = {"k": range(2, 7), "algorithms": ["kmeans", "ward"]}
    assert cg.find(X, **options).candidates.dbcv.isna().any()
    assert cg.find(X, **options, exact=True).candidates.dbcv.notna().all()


def test_exact_standardises_every_row(monkeypatch):
    monkeypatch.setattr(scale, "MOST_STANDARDISED", 300)
    loud = X * [1, 1, 1000]
    expected = cg.dunn_score(StandardScaler().fit_transform(loud), TRUTH)
    assert cg.grade(loud, TRUTH).standardised["dunn"] is None
    assert cg.grade(loud, TRUTH, exact=True).standardised["dunn"] == pytest.approx(expected)


@pytest.mark.parametrize(
    "verb",
    [
        lambda rows, labels, **options: cg.compare(rows, {"a": labels}, **options).grade,
        lambda rows, labels, **options: cg.find(rows, 3, "kmeans", **options).grade,
    ],
)
def test_the_seed_reaches_the_estimate(monkeypatch, verb):
    monkeypatch.setattr(scoresheet, "ALWAYS_EXACT_ROWS", 0)
    monkeypatch.setattr(scoresheet, "WORK_LIMIT", 0)
    monkeypatch.setattr(subsample, "MOST_ROWS", 200)
    rows, labels = make_blobs(40_000, centers=5 * CENTRES, random_state=0)
    first, again, other = (verb(rows, labels, random_state=seed) for seed in (1, 1, 2))
    assert first.estimated
    assert first.scores["silhouette"] == again.scores["silhouette"] != other.scores["silhouette"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("threads", [1, 2])
def test_the_users_scikit_learn_settings_change_nothing_and_are_kept(threads):
    wide = np.hstack([X, np.random.default_rng(0).normal(size=(300, 70))])[:120]

    def outcome():
        found = cg.find(wide, [2, 3], ["kmeans", "ward"], raw=True)
        points = found.plot("map").collections[0].get_offsets().tolist()
        return found.to_text(), found.predict(wide).tolist(), points

    settings = {"transform_output": "pandas", "enable_metadata_routing": True, "working_memory": 1}
    with cg.config_context(threads=threads):
        expected = outcome()
        with sklearn.config_context(**settings):
            assert outcome() == expected
            assert sklearn.get_config().items() >= settings.items()
