"""The inputs of the speed tables: overlapping blobs with k-means labels, and variants of them."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.spatial.distance import cdist


class Case(NamedTuple):
    call: str
    rows: int
    columns: int
    k: int
    variant: str = ""

    def __str__(self):
        call = self.call.removesuffix("_score") + (f", {self.variant}" if self.variant else "")
        return f"{call} | {self.rows:,} × {self.columns:,}, {self.k:,}"


def blobs(rows, columns, k, seed=0, faint=False):
    """Unit blobs whose centres are typically 5 apart, or 0.7 in each column if that is more.

    The silhouette is then about 0.35 in 2 columns and falls to 0.1. ``faint`` blobs stay 5 apart.
    """
    from sklearn.cluster import KMeans

    random = np.random.default_rng(seed)
    centres = random.normal(size=(k, columns)) * max(3.5 / columns**0.5, 0 if faint else 0.5)
    labels = random.permutation(np.arange(rows) % k)
    X = random.standard_normal((rows, columns))
    for start in range(0, rows, 100_000):
        X[start : start + 100_000] += centres[labels[start : start + 100_000]]
    labels = KMeans(k, init=centres, n_init=1, max_iter=10).fit(X[:200_000]).predict(X)
    return X, np.unique(labels, return_inverse=True)[1]


def _tf_idf(labels, columns, random):
    """Eighty words a document, by Zipf's law, a fifth of them shifted by the topic."""
    from sklearn.feature_extraction.text import TfidfTransformer

    words = (columns ** random.random((len(labels), 80))).astype(int) - 1
    words[:, :16] = (words[:, :16] + 997 * labels[:, None]) % columns
    places = np.repeat(np.arange(len(labels)), 80), words.ravel()
    counts = sparse.csr_matrix((np.ones(words.size), places), (len(labels), columns))
    return TfidfTransformer().fit_transform(counts)


def _own_function(x, y):
    return abs(x[0] - y[0]) + abs(x[1] - y[1])


def build(case):
    """X, labels and keywords."""
    random, options, words = np.random.default_rng(1), {}, case.variant.split(", ")
    X, y = blobs(
        case.rows, 8 if "TF-IDF" in words else case.columns, case.k, faint="faint" in words
    )
    for word in filter(None, words):
        match word:
            case "float32":
                X = X.astype(np.float32)
            case "random labels":
                y = random.permutation(y)
            case "99% in one":
                y = np.where(random.random(len(y)) < 0.99, 0, y)
            case "integers":
                X = np.round(X * 100).astype(np.int64)
            case "duplicates":
                X, y = X[np.arange(len(X)) % 200], y[np.arange(len(X)) % 200]
            case "Fortran order":
                X = np.asfortranarray(X)
            case "strided":
                X = np.repeat(X, 2, axis=1)[:, ::2]
            case "TF-IDF":
                X = _tf_idf(y, case.columns, random)
            case "noise":
                y = np.where(random.random(len(y)) < 0.2, -1, y)
            case "weights":
                options["sample_weight"] = random.integers(1, 3, len(y))
            case "precomputed":
                X, options["metric"] = cdist(X, X), word
            case "hamming" | "jaccard":
                X, options["metric"] = X > 0.5, word
            case "data frame":
                X = pd.DataFrame(X)
            case "text labels":
                y = np.char.add("cluster ", y.astype(str))
            case "minkowski":
                options |= {"metric": word, "p": 3}
            case "sample_size":
                options |= {word: case.rows // 10, "random_state": 0}
            case "callable":
                options["metric"] = _own_function
            case "k-means":
                options = {"k": range(2, 11), "algorithms": ["kmeans"], "by": "silhouette"}
            case "one thread" | "faint":
                pass
            case metric:
                options["metric"] = metric
    return X, y, options


S, DUNN, DB, CH = (
    "silhouette_score",
    "dunn_score",
    "davies_bouldin_score",
    "calinski_harabasz_score",
)
HEADLINE = [
    Case(S, 30_000, 2, 10),
    Case(S, 30_000, 16, 10),
    Case(S, 30_000, 16, 3),
    Case(S, 30_000, 50, 20, "float32"),
    Case(S, 20_000, 128, 10),
    Case(S, 20_000, 768, 20, "float32"),
    Case(S, 20_000, 16, 10, "random labels"),
    Case(S, 20_000, 64, 10, "cosine"),
    Case(S, 20_000, 16, 10, "manhattan"),
    Case(DUNN, 20_000, 2, 10),
    Case(DUNN, 20_000, 16, 10),
    Case(DB, 1_000_000, 32, 20),
    Case(CH, 1_000_000, 32, 20),
    Case("dbcv_score", 10_000, 8, 10),
    Case("grade", 30_000, 16, 10),
    Case("find", 30_000, 16, 10, "k-means"),
    Case("find", 30_000, 16, 10),
]

_LAYOUTS = ["random labels", "99% in one", "integers", "duplicates", "Fortran order", "strided"]
_VARIANTS = [*_LAYOUTS, "weights", "noise", "one thread"]
_FORMS = ["float32", "data frame", "text labels"]
_METRICS = ["chebyshev", "correlation", "cosine", "manhattan", "hamming", "jaccard", "mahalanobis"]
_SHAPES = [(100, 4, 3), (150, 4, 3), (100, 4096, 3), (500, 64, 5), (1500, 16, 8)]
_SHAPES += [(2000, 1, 2), (2000, 3, 400), (2000, 20, 7), (2000, 4096, 5), (2000, 1024, 400)]
_SHAPES += [(8000, 1, 5), (8000, 5, 2), (8000, 12, 60), (8000, 12, 1600), (6000, 300, 2)]
_LONG = [(100_000, 8, 12), (1_000_000, 1, 4), (1_000_000, 3, 100), (50_000, 1024, 10)]
WIDE = [
    *(Case(call, *shape) for shape in _SHAPES for call in (S, DUNN, DB, CH)),
    *(Case(call, 8000, 24, 6, variant) for variant in _VARIANTS for call in (S, DUNN)),
    *(Case(call, *shape) for shape in _LONG for call in (DB, CH, "inertia_score")),
    *(Case(call, 200_000, 24, 6, variant) for variant in _VARIANTS for call in (DB, CH)),
    *(Case(call, 5000, 40, 8, metric) for metric in _METRICS for call in (S, DUNN)),
    *(Case(S, 4000, 10, 8, metric) for metric in ("canberra", "braycurtis", "nan_euclidean")),
    *(Case(S, 6000, 30_000, 12, f"TF-IDF, {m}") for m in ("euclidean", "cosine", "manhattan")),
    *(Case(S, rows, 8, k, "precomputed") for rows, k in ((2000, 5), (8000, 5), (8000, 1600))),
    *(Case("dbcv_score", *shape) for shape in ((2000, 2, 4), (4000, 100, 5), (4000, 8, 40))),
    *(Case(call, 8000, 24, 6) for call in ("silhouette_samples", "silhouette_estimate", "grade")),
    *(Case(S, 2000, 2048, 6, m) for m in ("cosine", "manhattan", "chebyshev", "jaccard")),
    *(Case(S, 5000, 30, 1000, m) for m in ("cosine", "manhattan", "hamming", "braycurtis")),
    *(Case(S, 4000, 2, 8, metric) for metric in ("minkowski", "seuclidean", "haversine")),
    *(Case(call, 300_000, 16, 8, form) for form in _FORMS for call in (DB, CH)),
    *(Case("dbcv_score", 4000, 8, 2, variant) for variant in ("", "duplicates", "random labels")),
    *(Case("grade", *shape) for shape in ((2000, 4, 3), (4000, 512, 10), (5000, 8, 1000))),
    Case(S, 3000, 2048, 8),
    Case(S, 3000, 4096, 8, "float32"),
    Case(S, 100_000, 16, 10, "sample_size"),
    Case(S, 10_000, 768, 10, "faint, float32"),
    Case(S, 600, 2, 3, "callable"),
]
