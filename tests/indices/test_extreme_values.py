"""No-data values, high powers, and input that is no distance: the right score or the cause."""

from decimal import Decimal
from functools import cache

import naive
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from scipy.stats import entropy
from sklearn.neighbors import kneighbors_graph, radius_neighbors_graph

import clustergrade as cg

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

LOWEST = float(np.finfo(float).min)
NO_DATA = [("f4", -3.4e38), ("f4", 9.97e36), ("f8", 9.97e36), ("f8", 1e300), ("f8", LOWEST)]
SCORES = ["silhouette", "dunn", "davies_bouldin", "calinski_harabasz", "inertia", "dbcv"]


def blobs(kind="f8", rows=60):
    labels = np.arange(rows) % 3
    X = np.random.default_rng(0).normal(size=(rows, 3)) + 5 * labels[:, None]
    return X.astype(kind), labels


def scores(X, labels):
    return {name: getattr(cg, f"{name}_score")(X, labels) for name in SCORES}


def widened(X):
    return sparse.hstack([sparse.csr_array(X), sparse.csr_array((len(X), 900), dtype=X.dtype)])


@pytest.mark.parametrize(
    ("kind", "value", "row"),
    [
        ("f4", -3.4e38, 0),
        ("f4", 9.97e36, 7),
        ("f8", 9.97e36, 0),
        ("f8", LOWEST, 7),
        ("i8", -(2**63), 0),
    ],
)
def test_a_noise_row_changes_nothing(kind, value, row, path):
    X, labels = blobs(kind)
    labels[row] = -1
    right = scores(X, labels)
    X[row, :2] = value
    assert scores(X, labels) == pytest.approx(right, rel=1e-5 if kind == "f4" else 1e-9)


@pytest.mark.parametrize(("kind", "unit"), [("f4", 1e-25), ("f8", 1e-200)])
def test_an_ordinary_no_data_value_among_tiny_ones(kind, unit, path):
    X, labels = blobs(kind)
    X, labels[0] = X * unit, -1
    right = scores(X, labels)
    X[0] = -9999
    assert scores(X, labels) == pytest.approx(right, rel=1e-5, abs=0)


@pytest.mark.parametrize("value", [9.97e36, LOWEST])
@pytest.mark.parametrize(
    "options",
    [{"metric": name} for name in ("euclidean", "sqeuclidean", "manhattan", "chebyshev")]
    + [{"metric": name} for name in ("cosine", "correlation", "nan_euclidean", "canberra")]
    + [{"metric": "minkowski", "p": 7}, {"metric": "seuclidean", "V": [1, 0.01, 3]}],
    ids=lambda options: options["metric"],
)
def test_a_noise_row_under_any_metric(value, options):
    X, labels = blobs()
    labels[0] = -1
    spoilt = X.copy()
    spoilt[0, 0] = value
    for form in [np.asarray] if "V" in options else [np.asarray, widened]:
        for score in cg.silhouette_score, cg.dunn_score:
            right = score(form(X), labels, **options)
            assert score(form(spoilt), labels, **options) == pytest.approx(right, rel=1e-9)


@cache
def in_decimals(kind, value, apart):
    """Decimals have room for any square."""
    X, labels = blobs(kind, 30)
    X[[0, 3, 4], 0] = value
    if apart:
        labels[[0, 3, 4]] = 3
    rows = np.vectorize(lambda cell: Decimal(float(cell)))(X)
    D = np.sqrt(((rows[:, None] - rows) ** 2).sum(axis=2))
    parts, same = [labels == j for j in np.unique(labels)], labels[:, None] == labels
    means = np.array([D[:, part].sum(axis=1) / int(part.sum()) for part in parts])
    a = np.array([D[i, same[i]].sum() / int(same[i].sum() - 1) for i in range(30)])
    b = np.array([np.delete(means[:, i], labels[i]).min() for i in range(30)])
    local = [rows[part] - rows[part][0] for part in parts]
    squares = [((each - each.sum(axis=0) / len(each)) ** 2).sum(axis=1) for each in local]
    centres = np.array([rows[part].sum(axis=0) / int(part.sum()) for part in parts])
    gaps, k = ((centres[:, None] - centres) ** 2).sum(axis=2), len(parts)
    scatter, sizes = (
        [np.sqrt(s).sum() / len(s) for s in squares],
        np.bincount(labels).astype(object),
    )
    likeness = [
        max((scatter[i] + scatter[j]) / gaps[i, j].sqrt() for j in range(k) if j != i)
        for i in range(k)
    ]
    within = sum(s.sum() for s in squares)
    right = {
        "silhouette": ((b - a) / np.maximum(a, b)).sum() / 30,
        "dunn": D[~same].min() / D[same].max(),
        "davies_bouldin": sum(likeness) / k,
        "calinski_harabasz": sizes @ gaps @ sizes / 60 / (k - 1) / (within / (30 - k)),
        "inertia": within,
    }
    return X, labels, {name: float(score) for name, score in right.items()}, a.astype(float)


@pytest.mark.parametrize(("kind", "value"), NO_DATA)
@pytest.mark.parametrize("apart", [False, True])
def test_no_data_values_in_clusters(kind, value, apart, path):
    X, labels, right, _ = in_decimals(kind, value, apart)
    found, moderate = scores(X, labels), np.where(np.abs(X) > 1e30, 1e15, X.astype(float))
    assert found.pop("dbcv") == pytest.approx(cg.dbcv_score(moderate, labels))
    assert found == pytest.approx(right, rel=1e-9, abs=0)


@pytest.mark.parametrize(("kind", "value"), NO_DATA)
@pytest.mark.parametrize("apart", [False, True])
def test_grade_gives_distances_in_the_unit_of_the_data(kind, value, apart):
    X, labels, right, a = in_decimals(kind, value, apart)
    result = cg.grade(X, labels)
    assert {name: result.scores[name] for name in right} == pytest.approx(right, rel=1e-9, abs=0)
    assert result.points["a"].to_numpy() == pytest.approx(a, rel=1e-9)


def test_magnitudes_with_no_gap_to_narrow():
    X = 10.0 ** np.linspace(-300, 0, 90)[:, None]
    assert 0 < cg.silhouette_score(X, X[:, 0] > 0.5) < 1
    with pytest.raises(ValueError, match="Take logarithms"):
        cg.silhouette_score(X, np.arange(90) // 9)


@pytest.mark.parametrize(("p", "offset"), [(40, 1.7e9), (400, 0), (5000, 0)])
def test_high_minkowski_powers(p, offset):
    X, labels = blobs()
    X += offset
    gaps = np.abs(X[:, None] - X)
    with np.errstate(divide="ignore"):
        D = np.exp(np.logaddexp.reduce(p * np.log(gaps), axis=2) / p)
    found = cg.silhouette_samples(X, labels, metric="minkowski", p=p)
    assert found == pytest.approx(naive.silhouettes(D, labels), abs=1e-9)


@pytest.mark.parametrize(
    ("metric", "message"),
    [
        (lambda x, y: abs(x - y).sum() - 2, "negative"),
        (lambda x, y: entropy(abs(x), abs(y)), "not symmetric"),
    ],
)
@pytest.mark.parametrize("score", [cg.silhouette_score, cg.dunn_score])
def test_a_function_that_is_no_distance(metric, message, score):
    with pytest.raises(ValueError, match=message):
        score(*blobs(), metric=metric)


def test_dense_neighbour_graphs_are_refused():
    X, labels = blobs()
    nearest = kneighbors_graph(X, 10, mode="distance").toarray()
    within = radius_neighbors_graph(X, 9, mode="distance").toarray()
    for graph in nearest, np.maximum(nearest, nearest.T), within, 1 * (within > 0):
        with pytest.raises(ValueError, match="neighbour graph"):
            cg.silhouette_score(graph, labels, metric="precomputed")


def test_duplicates_and_rounded_distances_are_no_graph():
    X, labels = blobs()
    for D in cdist(X[labels], X[labels]), (cdist(X, X) / 4).round():
        found = cg.silhouette_samples(D, labels, metric="precomputed")
        assert found == pytest.approx(naive.silhouettes(D, labels))


@pytest.mark.parametrize("rows", [60, 600])
@pytest.mark.parametrize("kind", ["f4", "f8"])
def test_one_minus_float32_cosine_similarity(rows, kind):
    X, labels = blobs("f4", rows)
    X = X[np.arange(rows) % 45] + 300
    X /= np.linalg.norm(X, axis=1, keepdims=True)
    D = (1 - X @ X.T).astype(kind)
    assert D.min() < 0 < D.diagonal().max()
    right = naive.silhouettes(D.clip(0) * (1 - np.eye(rows)), labels)
    assert cg.silhouette_samples(D, labels, metric="precomputed") == pytest.approx(right, abs=1e-9)


@pytest.mark.parametrize("rows", [60, 600])
def test_distances_whose_sums_overflow(rows):
    X, labels = blobs(rows=rows)
    D = cdist(X, X)
    right = cg.silhouette_score(D, labels, metric="precomputed")
    assert cg.silhouette_score(D * 5e306, labels, metric="precomputed") == pytest.approx(right)


def test_haversine_refuses_degrees():
    with pytest.raises(ValueError, match=r"radians.*row 1 has a latitude of 48.9"):
        cg.dunn_score([[0, 0], [48.9, 2], [1, 1], [1, 2]], [0, 0, 1, 1], metric="haversine")


def test_identical_is_said_only_of_rows_that_are():
    with pytest.raises(ValueError, match="All rows that are in a cluster are identical"):
        cg.silhouette_score([[1], [1], [1], [1], [5]], [0, 0, 1, 1, -1])
    X, labels = blobs()
    beside = np.column_stack([X * 1e-100, np.full(len(X), 1e300)])
    assert cg.silhouette_score(beside, labels) == pytest.approx(cg.silhouette_score(X, labels))


def test_nothing_needs_a_wider_float(monkeypatch):
    monkeypatch.setattr(np, "longdouble", np.float64)
    X, labels = blobs("i8")
    right = cg.silhouette_score(X, labels)
    frame = pd.DataFrame(X + 2**62).assign(rest=0.5)
    for given in frame, frame.astype(object).to_numpy(), widened(X + 2**62):
        assert cg.silhouette_score(given, labels) == pytest.approx(right)
    twice, both = np.vstack([X - 2**62, X + 2**62]), np.append(labels, labels + 3)
    for options in {}, {"metric": "minkowski", "p": 3}:
        right = cg.silhouette_score(X, labels, **options)
        assert cg.silhouette_score(twice, both, **options) == pytest.approx(right)
    assert cg.davies_bouldin_score(twice, both) == pytest.approx(cg.davies_bouldin_score(X, labels))
    assert cg.grade(twice, both).scores["inertia"] == pytest.approx(2 * cg.inertia_score(X, labels))


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "precomputed"])
def test_big_endian_arrays(metric, path, tmp_path):
    X, labels = blobs("f4")
    X = cdist(X, X) if metric == "precomputed" else X
    swapped = X.astype(X.dtype.newbyteorder())
    np.save(tmp_path / "rows.npy", swapped)
    right = cg.silhouette_score(X, labels, metric=metric)
    for given in swapped, pd.DataFrame(swapped), np.load(tmp_path / "rows.npy", mmap_mode="r"):
        assert cg.silhouette_score(given, labels, metric=metric) == pytest.approx(right)
