import numpy as np
import pytest
from scipy import sparse

import clustergrade as cg
from clustergrade.distances.space import MetricSpace
from clustergrade.indices import scoresheet
from clustergrade.indices.preconditions import checked_partition
from clustergrade.indices.silhouette_estimate import by_sampling


def make(kind, rows=5000):
    random = np.random.default_rng(0)
    labels = random.integers(0, 3, rows)
    if kind == "unbalanced":
        labels = np.repeat([0, 1, 2], [rows - 30, 20, 10])
    X = 3 * np.eye(3, 6)[labels] + random.normal(size=(rows, 6))
    if kind == "rare values":
        X = np.eye(3, 6)[labels] + (random.random((rows, 6)) < 0.003)
    if kind == "heavy tails":
        X += random.standard_cauchy((rows, 6))
    if kind == "noise":
        labels[::5] = -1
    return X, random.permutation(labels) if kind == "random labels" else labels


@pytest.mark.parametrize(
    "kind", ["blobs", "unbalanced", "rare values", "heavy tails", "random labels", "noise"]
)
def test_the_interval_holds_the_exact_value(kind):
    X, labels = make(kind)
    exact, groups = cg.silhouette_score(X, labels), checked_partition(MetricSpace(X), labels)
    found = [by_sampling(groups, 0.004, 0.99, np.random.default_rng(seed)) for seed in range(12)]
    assert all(0 < each.margin <= 0.004 for each in found)
    assert sum(each.low <= exact <= each.high for each in found) >= 11


@pytest.mark.parametrize(
    ("metric", "hold"),
    [("chebyshev", np.array), ("canberra", np.array), ("euclidean", sparse.csr_array)],
)
def test_metrics_without_bounds(metric, hold):
    X, labels = make("unbalanced", 2500)
    X = hold(np.pad(X, ((0, 0), (0, 600 * (hold is not np.array)))))
    found = by_sampling(
        checked_partition(MetricSpace(X, metric), labels), 0.03, 0.99, np.random.default_rng(0)
    )
    assert found.low < cg.silhouette_score(X, labels, metric=metric) < found.high


def test_exact_where_that_is_cheaper_and_repeatable_where_not():
    X, labels = make("blobs", 50_000)
    assert set(cg.silhouette_estimate(X[:900], labels[:900])) == {
        cg.silhouette_score(X[:900], labels[:900])
    }
    assert cg.silhouette_estimate(X, labels, metric="cosine").margin == 0
    found = cg.silhouette_estimate(X, labels, random_state=3)
    assert 0 < found.margin <= 1e-3
    assert found.low < cg.silhouette_score(X, labels) < found.high
    assert found == cg.silhouette_estimate(X, labels, random_state=3)


def test_a_scoresheet_estimates_past_the_limit_and_says_what_it_leaves_out(monkeypatch):
    monkeypatch.setattr(scoresheet, "WORK_LIMIT", 1e3)
    X, labels = make("blobs", 50_000)
    rough, exact = (scoresheet.Scoresheet(MetricSpace(X), labels, exact) for exact in (False, True))
    value, margin, _ = rough.score("silhouette")
    assert abs(value - exact.score("silhouette").value) <= margin <= 1e-3
    assert exact.score("silhouette").margin is None
    assert not rough.silhouettes.exact
    assert np.abs(rough.silhouettes.value - exact.silhouettes.value).mean() < 0.01
    assert rough.score("dunn").value is None
    assert "--exact" in rough.score("dunn").reason
    assert rough.score("davies_bouldin") == exact.score("davies_bouldin")


@pytest.mark.parametrize("options", [{"tolerance": 0}, {"confidence": 99}])
def test_bad_options(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        cg.silhouette_estimate(*make("blobs", 50), **options)
