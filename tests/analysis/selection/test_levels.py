"""Groups within groups, slicings where there are none, and answers that hold still."""

import numpy as np
import pytest
from samples import blobs
from sklearn.datasets import load_iris, make_moons
from sklearn.metrics import adjusted_rand_score as ari

import clustergrade as cg
from clustergrade.analysis.geometry import subsample
from clustergrade.analysis.selection.agreement import adjusted_rand


def test_topics_within_themes_are_both_levels():
    random, topic = np.random.default_rng(0), np.arange(600) % 20
    centres = random.normal(size=(4, 200))[np.arange(20) % 4] + 0.6 * random.normal(size=(20, 200))
    rows = centres[topic] + random.normal(size=(600, 200))
    found = cg.find(rows / np.linalg.norm(rows, axis=1, keepdims=True))
    ks = found.levels["k"].tolist()
    assert {4, 20, found.k} <= set(ks) and ks == sorted(ks) and len(ks) <= 6
    coarse = found.pick(k=4)
    assert (ari(topic % 4, coarse.labels), ari(topic, found.pick(k=20).labels)) == (1, 1)
    assert coarse.verdict == found.levels.set_index("k")["verdict"][4] == "overlapping"
    assert ".pick(k=" in found.to_text()


@pytest.mark.parametrize("most_rows", [subsample.MOST_ROWS, 100], ids=["whole", "sampled"])
def test_the_order_of_rows_and_columns_changes_nothing(most_rows, monkeypatch):
    monkeypatch.setattr(subsample, "MOST_ROWS", most_rows)
    X, random = load_iris().data, np.random.default_rng(0)
    rows = random.permutation(150)
    first, other = cg.find(X), cg.find(X[rows][:, [2, 0, 3, 1]])
    assert (other.verdict, ari(first.labels[rows], other.labels)) == (first.verdict, 1)
    assert other.levels["candidate"].tolist() == first.levels["candidate"].tolist()


def test_a_group_that_the_sample_would_miss_is_found(monkeypatch):
    monkeypatch.setattr(subsample, "MOST_ROWS", 600)
    X, _ = blobs((20_000, 20_000, 60), columns=4, apart=16)
    assert cg.find(X, raw=True).segments["size"].tolist() == [20_000, 20_000, 60]


def test_a_cloud_gets_balanced_slicings_and_one_k_is_not_endorsed():
    X = np.random.default_rng(0).normal(size=(300, 3))
    found = cg.find(X)
    assert found.verdict == "none" and 3 <= found.k <= 6
    assert {3, 4, 5, 6} <= set(found.levels["k"])
    assert found.levels["stability"].between(0, 1).all()
    assert "agree" not in cg.find(X, k=7).to_text()


def test_noise_in_many_columns_has_no_groups():
    assert cg.find(np.random.default_rng(0).normal(size=(300, 400))).verdict == "none"


@pytest.mark.parametrize(
    ("X", "verdict"),
    [
        (make_moons(300, noise=0.05, random_state=0)[0], "clear"),
        (blobs((200, 200), columns=6, apart=3.5)[0], "overlapping"),
        (np.random.default_rng(0).random((300, 4)), "none"),
    ],
    ids=["clear", "overlapping", "none"],
)
def test_the_verbs_agree_about_the_same_labels(X, verdict):
    found = cg.find(X, raw=True)
    graded, compared = cg.grade(X, found.labels), cg.compare(X, {"found": found.labels})
    assert found.verdict == graded.verdict == compared.verdict == verdict
    assert [each.kind for each in found.findings] == [each.kind for each in graded.findings]


def test_compare_under_another_metric_is_not_misled_by_singletons():
    random = np.random.default_rng(0)
    family = np.r_[np.repeat(range(6), 25), np.arange(6, 46)]
    bits = (random.random((46, 512)) < 0.08)[family] & (random.random((190, 512)) < 0.85)
    labelings = {"random": random.integers(0, 4, 190), "families": family}
    compared = cg.compare(bits, labelings, metric="jaccard")
    assert (compared.best, compared.verdict) == ("families", "clear")


def test_find_under_cosine_ignores_the_rows_lengths():
    X, truth = blobs((80, 80, 80), columns=3, apart=0)
    X = (X + 12 * np.eye(3)[truth]) * np.random.default_rng(0).lognormal(0, 2, (240, 1))
    assert ari(truth, cg.find(X, metric="cosine").labels) == 1


def test_our_adjusted_rand_index_is_scikit_learns():
    random = np.random.default_rng(0)
    for k in 1, 2, 7, 90:
        first, second = random.integers(0, k, (2, 100))
        second[:50] = first[:50]
        assert adjusted_rand(first, second) == pytest.approx(ari(first, second))
