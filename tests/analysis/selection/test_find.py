"""What the search answers, on data whose groups are known."""

import numpy as np
import pytest
from samples import blobs
from scipy import sparse
from sklearn import datasets
from sklearn.base import BaseEstimator
from sklearn.cluster import Birch
from sklearn.metrics import adjusted_rand_score as ari
from sklearn.preprocessing import scale

import clustergrade as cg
from clustergrade.analysis.candidates.registry import ALGORITHMS
from clustergrade.analysis.geometry import subsample
from clustergrade.analysis.selection.stability import best_matches

MOONS = datasets.make_moons(400, noise=0.05, random_state=0)


@pytest.mark.parametrize(
    ("X", "truth"),
    [
        MOONS,
        datasets.make_circles(500, noise=0.04, factor=0.4, random_state=0),
        blobs((300, 100, 30), columns=12, apart=8),
        (blobs((200, 200), apart=9)[0] @ [[1, 3], [0, 0.5]], np.repeat([0, 1], 200)),
    ],
    ids=["moons", "rings", "unequal blobs", "sheared blobs"],
)
def test_plain_groups_are_found_and_called_clear(X, truth):
    found = cg.find(X, raw=True)
    assert ari(truth, found.labels) > 0.98
    assert found.verdict == "clear"
    assert (found.segments["stability"] > 0.75).all()


@pytest.mark.parametrize(
    ("name", "prepare", "least"),
    [("digits", np.asarray, 0.65), ("wine", scale, 0.85), ("breast_cancer", scale, 0.6)],
)
def test_real_data_with_many_columns(name, prepare, least):
    X, truth = getattr(datasets, f"load_{name}")(return_X_y=True)
    assert ari(truth, cg.find(prepare(X), raw=True).labels) >= least


def test_fifty_groups():
    truth = np.arange(1500) % 50
    X = np.column_stack(np.divmod(truth, 10)) * 8 + np.random.default_rng(0).normal(size=(1500, 2))
    found = cg.find(X, raw=True)
    assert found.k == 50
    assert ari(truth, found.labels) > 0.99


@pytest.mark.parametrize("kind", ["uniform", "normal", "lognormal", "ring"])
@pytest.mark.parametrize("columns", [2, 8])
def test_data_without_groups_gets_none_and_still_a_partition(kind, columns):
    random = np.random.default_rng(columns)
    X = getattr(random, kind.replace("ring", "normal"))(size=(400, columns))
    if kind == "ring":
        angles = random.uniform(0, 2 * np.pi, 400)
        X[:, :2] += 12 * np.column_stack([np.cos(angles), np.sin(angles)])
    found = cg.find(X, raw=True)
    assert found.verdict == "none"
    assert found.k >= 2
    assert found.segments["size"].min() >= 8


@pytest.mark.parametrize("seed", range(4))
def test_a_thin_arc_is_neither_beads_nor_groups(seed):
    random = np.random.default_rng(seed)
    angles = random.uniform(0, np.pi, 300)
    arc = np.column_stack([np.cos(angles), np.sin(angles)]) + random.normal(0, 0.07, (300, 2))
    assert cg.find(arc, raw=True).verdict == "none"
    with_blob = np.vstack([arc, random.normal(0, 0.1, (100, 2))])
    assert cg.find(with_blob, raw=True).segments["size"].tolist() == [300, 100]


@pytest.mark.parametrize(("columns", "k"), [(2, 6), (8, 3), (20, 2), (20, 4)])
def test_groups_in_one_column_survive_standardising(columns, k):
    truth = np.arange(240) % k
    X = np.random.default_rng(k).normal(size=(240, columns))
    X[:, 0] += 6 * truth
    found = cg.find(X)
    assert found.verdict != "none"
    assert ari(truth, found.labels) > 0.95
    assert (found.predict(X) == found.labels).all()
    assert (found.segments["stability"] > 0.75).all()


def test_long_groups_side_by_side():
    truth = np.arange(800) % 4
    X = np.random.default_rng(0).normal(size=(800, 2)) * [12, 1] + np.outer(truth, [0, 6])
    assert ari(truth, cg.find(X, raw=True).labels) > 0.95


def test_one_outlier_wins_nothing():
    X, truth = blobs((150, 150), apart=7)
    found = cg.find(np.vstack([X, [[500, -500]]]), raw=True)
    assert ari(truth, found.labels[:-1]) > 0.98


def test_rounding_and_copies_make_no_groups():
    X = np.random.default_rng(0).normal(size=(600, 2))
    assert cg.find(np.round(2 * X), raw=True).verdict == "none"
    assert cg.find(X[:120].repeat(5, axis=0), raw=True).verdict == "none"


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("most_rows", [subsample.MOST_ROWS, 150], ids=["whole", "sampled"])
def test_every_algorithm_labels_all_rows_and_predicts(algorithm, most_rows, monkeypatch):
    monkeypatch.setattr(subsample, "MOST_ROWS", most_rows)
    X, truth = blobs((200, 150, 100))
    found = cg.find(X, k=3, algorithms=[algorithm], raw=True)
    assert found.algorithm == algorithm
    assert ari(truth, found.labels) > 0.98
    middles = [X[truth == group].mean(axis=0) for group in range(3)]
    assert found.predict(np.array(middles)).tolist() == [0, 1, 2]


def test_the_answer_depends_on_the_seed_alone():
    X = np.random.default_rng(0).random((300, 3))
    first = cg.find(X).to_dict()
    with cg.config_context(threads=1):
        assert cg.find(X).to_dict() == first
    assert cg.find(X, random_state=1).to_dict() != first


@pytest.mark.parametrize("change", [lambda X: X * 1e-200, lambda X: X + 1e9, sparse.csr_array])
def test_unit_offset_and_storage_do_not_matter(change):
    X, truth = blobs()
    assert ari(truth, cg.find(change(X), raw=True).labels) == 1


class Broken(BaseEstimator):
    def fit_predict(self, X):
        raise RuntimeError("out of order")


def test_a_failing_estimator_is_listed_and_the_search_goes_on():
    found = cg.find(blobs()[0], algorithms=[Broken(), Birch()], raw=True)
    assert (found.algorithm, found.k) == ("Birch", 3)
    assert "out of order" in found.candidates.query("algorithm == 'Broken'")["reason"].item()


@pytest.mark.parametrize("by", ["silhouette", "davies_bouldin", "dunn", "calinski_harabasz"])
def test_an_index_chooses_its_own_best(by):
    found = cg.find(MOONS[0], k=range(2, 7), algorithms=["kmeans"], by=by, raw=True)
    scores = found.candidates.set_index("k")[by]
    assert found.k == (scores.idxmin() if by == "davies_bouldin" else scores.idxmax())
    assert found.k == found.preferred[by]


def test_every_loser_has_a_reason():
    found = cg.find(MOONS[0], raw=True)
    assert found.candidates["reason"].iloc[1:].str.len().gt(5).all()
    assert found.runner_up in found.candidates.index[1:]


def test_stability_is_the_best_jaccard_similarity():
    codes, others = np.array([0, 0, 0, 1, 1, -1]), np.array([0, 0, 1, 1, 1, 1])
    assert best_matches(codes, others, 2) == pytest.approx([2 / 3, 2 / 4])
