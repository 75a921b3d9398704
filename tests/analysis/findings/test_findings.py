import json
import tracemalloc
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.datasets import load_digits, load_wine, make_circles, make_moons
from sklearn.preprocessing import scale

import clustergrade as cg
from clustergrade.analysis.findings import scale as scale_check
from clustergrade.analysis.findings.diagnose import diagnose
from clustergrade.analysis.geometry.subsample import draw
from clustergrade.distances.space import MetricSpace
from clustergrade.indices.scoresheet import Scoresheet

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def blobs(seed=0, sizes=(150, 150, 150), columns=2, apart=8):
    """In a row along a random direction, away from the origin."""
    random = np.random.default_rng(seed)
    labels = np.repeat(np.arange(len(sizes)), sizes)
    direction = np.linalg.qr(random.normal(size=(columns, 2)))[0].T
    centres = np.outer(np.arange(len(sizes)) * apart, direction[0]) + 40 * direction[-1]
    return centres[labels] + random.normal(size=(len(labels), columns)), labels


def cut_first(X, labels, seed=0):
    along = X @ np.random.default_rng(seed).normal(size=X.shape[1])
    return np.where(
        (labels == 0) & (along > np.median(along[labels == 0])), labels.max() + 1, labels
    )


def kmeans(X, k):
    return KMeans(k, n_init=1, random_state=0).fit_predict(X)


def diagnosis(X, labels, metric="euclidean", **options):
    sheet = Scoresheet(MetricSpace(X, metric), np.asarray(labels, np.int32))
    return diagnose(sheet, draw(sheet.space, 0), range(len(sheet.sizes)), **options)


def found(X, labels, metric="euclidean"):
    return [(each.kind, each.clusters) for each in diagnosis(X, labels, metric).findings]


def kinds(X, labels, metric="euclidean"):
    return {kind for kind, _ in found(X, labels, metric)}


@pytest.mark.parametrize("columns", [1, 2, 10, 50, 200])
def test_good_merged_and_split_blobs(columns):
    for seed in range(4):
        X, labels = blobs(seed, (240, 80, 150), columns, apart=6)
        assert found(X, labels) == []
        assert ("merged", (0,)) in found(X, labels // 2)
        assert ("merged", (1,)) not in found(X, labels // 2)
        assert [each for each in found(X, cut_first(X, labels)) if each[0] != "misplaced"] == [
            ("split", (0, 3))
        ]


def test_merged_digits():
    X, digit = load_digits(return_X_y=True)
    caught = 0
    for a, b in combinations(range(10), 2):
        rows = np.isin(digit, [a, b]) | (np.arange(len(X)) < 10)
        caught += ("merged", (1,)) in found(X[rows], np.isin(digit[rows], [a, b]))
    assert caught >= 0.85 * 45


@pytest.mark.parametrize(
    "make",
    [
        lambda seed: make_moons(600, noise=0.05, random_state=seed),
        lambda seed: make_circles(800, noise=0.03, factor=0.5, random_state=seed),
    ],
)
def test_curves_are_sound_but_not_round_and_two_of_them_are_merged(make):
    for seed in range(5):
        X, labels = make(seed)
        assert kinds(X, labels) == {"shape"}
        beside = np.vstack([X, 0.2 * X[:20] + 9])
        assert ("merged", (0,)) in found(beside, np.arange(len(beside)) >= len(X))
        assert "shape" not in kinds(X, kmeans(X, 2))


def test_long_clusters_side_by_side_are_sound():
    random, labels = np.random.default_rng(0), np.arange(600) % 2
    X = (random.normal(size=(600, 2)) * [8, 1] + np.outer(labels, [0, 9])) @ [[1, 1], [-1, 1]]
    assert found(X, labels) == [("shape", (0, 1))]


def test_skewed_blobs_get_neither_merged_nor_split():
    for seed in range(10):
        labels = np.arange(600) % 3
        X = np.random.default_rng(seed).gamma(2, size=(600, 4)) + 9 * np.eye(4)[labels]
        assert not kinds(X, labels) & {"merged", "split"}


@pytest.mark.parametrize("distribution", ["uniform", "normal", "lognormal"])
def test_slices_of_one_group_have_no_structure(distribution):
    for columns, k in (2, 3), (5, 4), (10, 2):
        X = getattr(np.random.default_rng(k), distribution)(size=(800, columns))
        assert "no_structure" in (result := kinds(X, kmeans(X, k)))
        assert not result & {"merged", "shape"}


def test_random_labels_on_real_groups_do_not_deny_the_groups():
    X, labels = blobs()
    assert kinds(X, np.random.default_rng(0).permutation(labels)) == {"merged", "misplaced"}


def test_stray_labels_are_misplaced_and_do_not_join_distant_clusters():
    X, labels = blobs()
    labels[::7] = (labels[::7] + 1) % 3
    result = {each.kind: each for each in diagnosis(X, labels).findings}
    assert "split" not in result
    assert result["misplaced"].evidence["rows"] == pytest.approx(len(labels[::7]), abs=3)


def test_outliers_are_trivial_but_a_small_tight_group_is_not():
    X, labels = blobs(sizes=(1000, 30), apart=30)
    assert found(X, labels) == []
    assert found(X[:1002], labels[:1002]) == [("trivial", (1,))]
    X[1000:] += 6 * np.random.default_rng(0).normal(size=(30, 2))
    assert ("trivial", (1,)) in found(X, labels)


def test_noise():
    X, labels = blobs()
    assert found(X, np.where(np.arange(450) % 10, labels, -1)) == []
    [finding] = diagnosis(X, np.where(np.arange(450) % 3, labels, -1)).findings
    assert (finding.kind, finding.evidence) == ("noise", {"rows": 150, "share": 1 / 3})


def test_scale_names_the_column_and_gives_standardised_scores():
    wine = load_wine()
    result = diagnosis(wine.data, wine.target, column_names=wine.feature_names)
    assert result.findings[0].kind == "scale"
    assert result.findings[0].evidence["columns"] == ["proline"]
    for name, score in result.standardised.items():
        expected = getattr(cg, f"{name}_score")(scale(wine.data), wine.target)
        assert score.value == pytest.approx(expected)
    assert diagnosis(scale(wine.data), wine.target).standardised is None
    assert "scale" not in kinds(wine.data, wine.target, "seuclidean")


def test_a_column_that_parts_good_clusters_is_not_a_matter_of_scale():
    X, labels = np.random.default_rng(0).normal(size=(300, 4)), np.arange(300) % 2
    X[:, 0] += 100 * labels
    assert found(X, labels) == []


def test_large_data_is_standardised_on_a_sample_and_says_so(monkeypatch):
    monkeypatch.setattr(scale_check, "MOST_STANDARDISED", 600)
    X, labels = blobs(sizes=(500, 500))
    _, [finding, *_], scores = diagnosis(X * [1, 1000], labels)
    assert "sample of 300 rows" in finding.message
    value, margin, _ = scores["silhouette"]
    assert abs(value - cg.silhouette_score(scale(X), labels)) < margin < 0.05
    assert scores["inertia"].value is None and scores["inertia"].reason


FORMS = {
    "cosine": lambda X: (X, "cosine"),
    "manhattan": lambda X: (X, "manhattan"),
    "canberra": lambda X: (X + 100, "canberra"),
    "precomputed": lambda X: (cdist(X, X), "precomputed"),
    "sparse": lambda X: (csr_array(np.hstack([X, np.zeros((len(X), 3000))])), "euclidean"),
    "float32 far off": lambda X: ((X + 1e4).astype(np.float32), "euclidean"),
    "tiny unit": lambda X: (X * 1e-250, "euclidean"),
    "huge unit": lambda X: (X * 1e250, "euclidean"),
    "whole numbers": lambda X: (X.round().astype(np.int64) + 2**60, "euclidean"),
    "every row thrice": lambda X: (X[np.arange(len(X)) // 3 * 3], "euclidean"),
    "dask": lambda X: (pytest.importorskip("dask.array").from_array(X, (100, -1)), "euclidean"),
    "tensor": lambda X: (pytest.importorskip("torch").tensor(X), "euclidean"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_metric_and_form_of_input(form):
    X, labels = blobs(sizes=(210, 210, 210), columns=5)
    data, metric = FORMS[form](X)
    assert found(data, labels, metric) == []
    assert ("merged", (0,)) in found(data, labels // 2, metric)
    assert ("split", (0, 3)) in found(data, cut_first(X, labels), metric)


@pytest.mark.parametrize("metric", ["euclidean", "hamming"])
@pytest.mark.parametrize("levels", [2, 3, 5])
def test_the_steps_of_a_rating_scale_are_not_groups(levels, metric):
    labels = np.arange(600) % 2
    X = np.random.default_rng(0).integers(0, levels, (600, 3)) + 20 * labels[:, None]
    assert found(X, labels, metric) == []


def test_clusters_that_are_single_repeated_points_are_good():
    labels = np.arange(300) % 3
    assert found(np.outer(labels, [5, 5]), labels) == []


def test_any_small_input_gets_an_answer():
    for seed in range(150):
        random = np.random.default_rng(seed)
        rows, columns = random.integers(4, 90), random.choice([1, 2, 5, 80])
        X = random.normal(size=(rows, columns)) ** random.choice([1, 7])
        X = (X * random.choice([0.3, 1, 100])).round()
        X[0] += 1000 * (seed % 2) + 0.5
        labels = np.append([0, 0, 1], random.integers(-1, random.choice([1, 2, 3]), rows - 3))
        for each in diagnosis(X, labels, ("euclidean", "chebyshev", "hamming")[seed % 3]).findings:
            assert "nan" not in each.message and "inf" not in each.message
            json.dumps(each.evidence, allow_nan=False)


def test_the_six_customers_get_no_finding():
    assert found([[1, 1], [1, 2], [2, 1], [8, 8], [9, 8], [8, 9]], [0, 0, 0, 1, 1, 1]) == []


def test_grade_gives_the_users_labels_and_columns():
    X, labels = blobs()
    frame = pd.DataFrame(X, columns=["age", "income"])
    [finding] = cg.grade(frame, np.array(["north", "north", "south"])[labels]).findings
    assert finding.clusters == ("north",) and "north" in finding.message
    assert "income" in cg.grade(frame * [1, 1000], labels).findings[0].message


def test_the_faults_among_a_thousand_clusters_are_found_in_bounded_memory():
    labels = np.arange(100_000) % 1000
    X = np.random.default_rng(0).normal(size=(100_000, 2)) + 12 * np.c_[labels // 32, labels % 32]
    labels = cut_first(X, np.where(labels == 999, 998, labels))
    sheet = Scoresheet(MetricSpace(X), labels.astype(np.int32))
    assert sheet.silhouettes
    tracemalloc.start()
    findings = diagnose(sheet, draw(sheet.space, 0), range(1000)).findings
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert [(each.kind, each.clusters) for each in findings] == [
        ("merged", (998,)),
        ("split", (0, 999)),
    ]
    assert peak < 50e6


def test_the_same_seed_gives_the_same_findings_on_any_number_of_threads():
    X, labels = blobs(sizes=(1500, 1500, 1500))
    results = []
    for threads in 1, 3:
        with cg.config_context(threads=threads):
            results.append(diagnosis(X, cut_first(X, labels.clip(0, 1))).findings)
    assert results[0] == results[1] != []


def test_a_category_that_nothing_bears_out_is_no_second_group():
    random = np.random.default_rng(0)
    table = pd.DataFrame({name: random.choice(["yes", "no", "maybe"], 800) for name in "abcde"})
    graded = cg.grade(table, ((table.a == "yes") + 2 * (table.b == "no")).to_numpy())
    assert graded.verdict == "none"
    assert "merged" not in {each.kind for each in graded.findings}
