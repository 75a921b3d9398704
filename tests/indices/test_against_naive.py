"""Every path of the engine against the definitions, on data that breaks careless arithmetic."""

from functools import cache

import naive
import numpy as np
import pytest
from scipy import sparse

import clustergrade as cg

KINDS = {
    "plain": lambda X, y: X,
    "float32": lambda X, y: X.astype(np.float32),
    "offset": lambda X, y: X + 1e10,
    "offset float32": lambda X, y: (X + 1e4).astype(np.float32),
    "far apart": lambda X, y: X + 1e9 * (y[:, None] % 2),
    "far apart within clusters": lambda X, y: X + 1e9 * (np.arange(len(X))[:, None] % 2),
    "far apart float32": lambda X, y: (X + 1e4 * (y[:, None] % 2)).astype(np.float32),
    "tiny": lambda X, y: X * 1e-200,
    "huge": lambda X, y: X * 1e200,
    "huge float32": lambda X, y: (X * 1e30).astype(np.float32),
    "duplicates": lambda X, y: X[np.arange(len(X)) % 40],
    "timestamps": lambda X, y: (X * 9).astype(np.int64) + 1_750_000_000_000_000_000,
    "wide integers": lambda X, y: (X * 9).astype(np.int64) + 2**56 * (y[:, None] % 2),
}
LAYOUTS = {"few": [90, 150, 60, 100, 75, 1], "many": [3] * 60 + [1, 30, 2, 110, 9, 9]}

# Only sums of squares can be taken as matrix products.
not_by_products = pytest.mark.parametrize(
    "path", ["plain", "differences", "tables", "torch"], indirect=True
)


@cache
def make(kind, layout, columns):
    random = np.random.default_rng([list(KINDS).index(kind), columns])
    sizes = LAYOUTS[layout]
    labels = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
    centres = random.normal(size=(len(sizes), columns)) * 6 / columns**0.5
    X = KINDS[kind](centres[labels] + random.normal(size=(len(labels), columns)), labels)
    labels[:7] = -1
    X.flags.writeable = labels.flags.writeable = False
    return X, labels


@cache
def reference(kind, layout, columns, metric):
    X, labels = make(kind, layout, columns)
    D = naive.distances(X, metric)
    return naive.silhouettes(D, labels), naive.dunn(D, labels)


def tolerance(X):
    return 1e-5 if X.dtype == np.float32 else 1e-9


def check(kind, layout, columns, metric, convert=lambda X: X):
    X, labels = make(kind, layout, columns)
    rows, dunn = reference(kind, layout, columns, metric)
    given, close = convert(X), tolerance(X)
    assert cg.silhouette_samples(given, labels, metric=metric) == pytest.approx(rows, abs=close)
    assert cg.dunn_score(given, labels, metric=metric) == pytest.approx(dunn, rel=close, abs=0)


@pytest.mark.parametrize(
    ("kind", "layout", "columns"),
    [(kind, "few", 33) for kind in KINDS]
    + [(kind, "few", 2) for kind in ("float32", "offset", "far apart within clusters", "tiny")]
    + [(kind, "many", 5) for kind in ("plain", "far apart float32", "huge", "duplicates")],
)
def test_euclidean(kind, layout, columns, path):
    check(kind, layout, columns, "euclidean")
    X, labels = make(kind, layout, columns)
    # Centroids that agree to nine digits of their clusters' size leave seven in their difference.
    close = 1e-6 if kind == "far apart within clusters" else tolerance(X)
    for name, value in naive.centroid_scores(X, labels).items():
        options = {"separation": "centroid", "diameter": "centroid"} if name == "dunn" else {}
        score = getattr(cg, f"{name}_score")(X, labels, **options)
        assert score == pytest.approx(value, rel=close, abs=0), name


@pytest.mark.parametrize("kind", ["plain", "float32", "far apart", "huge", "timestamps"])
def test_squared_euclidean(kind, path):
    check(kind, "few", 4, "sqeuclidean")


@not_by_products
@pytest.mark.parametrize(
    ("metric", "kind"),
    [("manhattan", kind) for kind in ("float32", "far apart", "huge", "timestamps")]
    + [("chebyshev", kind) for kind in ("float32", "far apart", "huge")]
    + [("hamming", "timestamps")],
)
def test_other_metrics_with_kernels(kind, metric, path):
    check(kind, "few", 4, metric)


@pytest.mark.parametrize(
    ("metric", "kind"),
    [("euclidean", kind) for kind in ("float32", "far apart", "duplicates", "timestamps")]
    + [("chebyshev", "plain"), ("hamming", "duplicates")],
)
def test_all_pairs_of_many_small_clusters(kind, metric, path, monkeypatch):
    monkeypatch.setattr(
        "clustergrade.distances.mean_distances.pruned.all_unpruned", lambda groups: None
    )
    check(kind, "many", 5, metric)


@pytest.mark.parametrize("kind", ["plain", "far apart", "duplicates"])
def test_one_column(kind, path):
    check(kind, "few", 1, "euclidean")


@pytest.mark.parametrize(
    ("metric", "kind"),
    [("cosine", kind) for kind in ("plain", "offset float32", "tiny", "huge")]
    + [("correlation", kind) for kind in ("offset float32", "huge")],
)
def test_directions(kind, metric, path):
    check(kind, "few", 6, metric)


def test_nearly_parallel_float64_vectors(path):
    X, labels = make("plain", "few", 6)
    X = (X + 1e8) * np.arange(1, len(X) + 1)[:, None]
    expected = naive.silhouettes(naive.distances(X, "cosine"), labels)
    assert cg.silhouette_samples(X, labels, metric="cosine") == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(
    ("separation", "diameter"),
    [("single", "average"), ("complete", "complete"), ("average", "complete")],
)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_dunn_variants_with_weights(layout, separation, diameter, path):
    X, labels = make("plain", layout, 2)
    weights = np.random.default_rng(0).integers(0, 3, len(X))
    D = naive.distances(X.repeat(weights, axis=0))
    expected = naive.dunn(D, labels.repeat(weights), separation, diameter)
    score = cg.dunn_score(
        X, labels, separation=separation, diameter=diameter, sample_weight=weights
    )
    assert score == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize(
    ("layout", "metric"),
    [("few", metric) for metric in ("euclidean", "manhattan", "cosine", "mahalanobis", "canberra")]
    + [("many", metric) for metric in ("euclidean", "manhattan", "chebyshev")],
)
def test_weights_are_copies(layout, metric, path):
    X, labels = make("plain", layout, 5)
    weights = np.random.default_rng(1).integers(0, 4, len(X))
    copies = cg.silhouette_samples(X.repeat(weights, axis=0), labels.repeat(weights), metric=metric)
    weighed = cg.silhouette_samples(X, labels, metric=metric, sample_weight=weights)
    assert weighed.repeat(weights) == pytest.approx(copies, abs=1e-9)
    score = cg.silhouette_score(X, labels, metric=metric, sample_weight=weights)
    assert score == pytest.approx(copies.mean(), abs=1e-9)


@pytest.mark.parametrize("metric", ["euclidean", "sqeuclidean", "manhattan", "chebyshev"])
@pytest.mark.parametrize(
    ("kind", "empty_columns"),
    [("plain", 0), ("timestamps", 0)]
    + [(kind, 2000) for kind in ("offset", "duplicates", "huge", "timestamps")],
)
def test_sparse(kind, metric, empty_columns):
    def widened(X):
        return sparse.hstack(
            [sparse.csr_array(X), sparse.csr_array((len(X), empty_columns), dtype=X.dtype)]
        )

    check(kind, "many", 5, metric, widened)


def test_sparse_text():
    X = sparse.csr_array(sparse.random(200, 900, density=0.02, random_state=0))
    X, labels = X[np.arange(230) % 200], np.arange(230) % 50 - 1
    for metric in "euclidean", "cosine", "manhattan":
        expected = naive.silhouettes(naive.distances(X.toarray(), metric), labels)
        assert cg.silhouette_samples(X, labels, metric=metric) == pytest.approx(expected, abs=1e-9)
    for name, value in naive.centroid_scores(X.toarray(), labels).items():
        if name != "dunn":
            assert getattr(cg, f"{name}_score")(X, labels) == pytest.approx(value, rel=1e-9)


@pytest.mark.parametrize("kind", ["offset", "far apart", "duplicates", "offset float32"])
def test_thousands_of_rows_and_hundreds_of_columns(kind):
    """No thresholds are moved here. SciPy's differences are accurate on these kinds."""
    from scipy.spatial.distance import pdist, squareform

    random = np.random.default_rng(2)
    labels = random.integers(0, 7, 2100)
    X = KINDS[kind](random.normal(size=(7, 200))[labels] + random.normal(size=(2100, 200)), labels)
    D, close = squareform(pdist(X.astype(float))), tolerance(X)
    assert cg.silhouette_samples(X, labels) == pytest.approx(
        naive.silhouettes(D, labels), abs=close
    )
    assert cg.dunn_score(X, labels) == pytest.approx(naive.dunn(D, labels), rel=close)
