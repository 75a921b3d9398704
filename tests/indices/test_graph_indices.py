"""Neighbour purity and modularity against their definitions, written out on the full table."""

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist

import clustergrade as cg
from clustergrade.distances.summaries import neighbour_shares
from clustergrade.indices import scoresheet


def naive_shares(X, metric, count):
    table = cdist(X, X, metric) + np.diag(np.full(len(X), np.inf))
    last = np.sort(table, axis=1)[:, count - 1, None]
    nearer, tied = table < last, table == last
    return nearer + tied * (count - nearer.sum(1, keepdims=True)) / tied.sum(1, keepdims=True)


def naive(X, labels, metric="euclidean", count=10, resolution=1.0, weights=None):
    weights = np.ones(len(X)) if weights is None else weights
    total, kept = weights.sum(), labels >= 0
    shares, weights = naive_shares(X[kept], metric, count), weights[kept]
    same = labels[kept, None] == labels[kept]
    graph = np.maximum(shares, shares.T) * np.outer(weights, weights)
    chance = np.outer(graph.sum(1), graph.sum(1)) / graph.sum()
    purity = weights @ (shares * same).sum(1) / count / total
    return purity, ((graph - resolution * chance) * same).sum() / graph.sum()


def drawn(kind):
    random = np.random.default_rng(0)
    labels = random.integers(0, 3, 250)
    noise = {
        "smooth": random.normal(size=(250, 20)),
        "lattice": random.integers(0, 3, (250, 20)),
        "copies": random.integers(0, 2, (250, 2)),
        "equidistant": 5 * np.eye(250),
    }[kind]
    return noise + (labels[:, None] == np.arange(noise.shape[1])), labels


@pytest.mark.parametrize("kind", ["smooth", "lattice", "copies", "equidistant"])
@pytest.mark.parametrize("metric", ["euclidean", "cityblock"])
@pytest.mark.parametrize("noisy", [False, True])
def test_both_match_the_definition_in_any_row_order(kind, metric, noisy):
    X, labels = drawn(kind)
    labels[: 200 * noisy] = -1
    purity, modularity = naive(X, labels, metric, 7, 0.5)
    for order in np.arange(250), np.random.default_rng(1).permutation(250):
        given, options = (X[order], labels[order]), {"metric": metric, "n_neighbors": 7}
        assert cg.neighbour_purity_score(*given, **options) == pytest.approx(purity)
        assert cg.modularity_score(*given, resolution=0.5, **options) == pytest.approx(modularity)


def test_sparse_fingerprints_and_precomputed_distances():
    X, labels = drawn("lattice")
    X = (X > 1)[np.arange(250) % 200]
    expected = pytest.approx(naive(X, labels, "jaccard")[1])
    assert cg.modularity_score(csr_array(X), labels, metric="jaccard") == expected
    assert cg.modularity_score(cdist(X, X, "jaccard"), labels, metric="precomputed") == expected


def test_a_survey_weight_makes_no_neighbours():
    (X, labels), weights = drawn("copies"), np.linspace(0.1, 4, 250)
    scores = cg.grade(X, labels, weight=weights).scores
    expected = naive(X, labels, weights=weights)
    assert (scores["neighbour_purity"], scores["modularity"]) == pytest.approx(expected)


def test_modularity_is_igraphs():
    igraph = pytest.importorskip("igraph")
    X, labels = drawn("smooth")
    graph = igraph.Graph.Adjacency(naive_shares(X, "euclidean", 10).astype(int).tolist(), "max")
    expected = graph.modularity(labels.tolist(), resolution=2)
    assert cg.modularity_score(X, labels, resolution=2) == pytest.approx(expected)


def test_the_clusters_figures_add_up_and_labelings_share_one_search(monkeypatch):
    (X, labels), searches = drawn("smooth"), []
    search = neighbour_shares._search
    monkeypatch.setattr(neighbour_shares, "_search", lambda *a: searches.append(1) or search(*a))
    result = cg.compare(X, {"three": labels, "two": labels > 0}, by="modularity").grade
    clusters, scores = result.clusters, result.scores
    assert len(searches) == 1
    assert clusters["modularity"].sum() == pytest.approx(scores["modularity"])
    purity = clusters["neighbour_purity"] @ clusters["share"]
    assert purity == pytest.approx(scores["neighbour_purity"])


def test_they_are_left_out_on_too_few_rows_and_beyond_the_budget(monkeypatch):
    X, labels = drawn("smooth")
    assert "over 10 clustered rows" in cg.grade(X[:10], labels[:10]).left_out["modularity"]
    monkeypatch.setattr(scoresheet, "ALWAYS_EXACT_ROWS", 0)
    monkeypatch.setattr(scoresheet, "WORK_LIMIT", 1e5)
    result = cg.grade(X, labels)
    assert "exact=True" in result.left_out["neighbour_purity"]
    assert result.clusters["modularity"].isna().all()
    with pytest.raises(ValueError, match="n_neighbors"):
        cg.modularity_score(X, labels, n_neighbors=0)
