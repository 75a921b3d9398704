import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import clustergrade as cg

CASES = json.loads((Path(__file__).parents[1] / "data/hard_inputs.json").read_text())
MESSAGES = {
    "all_identical": "identical",
    "one_cluster": "Only 1 cluster was found; at least 2",
    "all_singletons": r"own cluster \(4 clusters, 4 rows\)",
    "one_cluster_plus_noise": "Only 1 cluster remains once the 4 noise rows",
    "labels_missing_string": "2 of the labels are missing, the first at row 1",
    "labels_wrong_length": "12 rows, but there are 11 labels",
    "pandas_index_misaligned": "indexes of X and the labels differ",
    "nan_in_X": r"NaN\) at row 6, column 1",
    "cosine_zero_vector": "row 6 is a zero vector",
    "precomputed_diagonal": "diagonal has 3.0 at row 0",
    "precomputed_similarity": "all ones, so this looks like a similarity matrix",
    "precomputed_triangle": "not symmetric: row 0, column 1 has 1.5",
    "precomputed_sparse_knn": "missing pairs",
}


def build(case):
    X = np.array([[np.nan if v is None else v for v in row] for row in case["X"]], case["dtype"])
    labels = [np.nan if label is None else label for label in case["labels"]]
    if "categories" in case:
        labels = pd.Categorical(labels, case["categories"])
    if "X_index" in case:
        X, labels = pd.DataFrame(X, case["X_index"]), pd.Series(labels)
    options = {} if case["metric"] == "euclidean" else {"metric": case["metric"]}
    return sparse.csr_matrix(X) if "sparse" in case else X, labels, options


def cases_with(key):
    chosen = [case for case in CASES if key in case]
    return pytest.mark.parametrize("case", chosen, ids=lambda case: case["name"])


@cases_with("expect")
def test_case_gives_its_value(case, path):
    X, labels, options = build(case)
    for name, value in case["expect"].items():
        score = getattr(cg, f"{name}_score")(X, labels, **options)
        narrow = case["dtype"] in ("float16", "float32") and path != "plain"
        assert score == pytest.approx(float(value), rel=1e-5 if narrow else 1e-9, abs=0), name


# Input is refused before a kernel is chosen.
@pytest.mark.parametrize("path", ["plain", "differences", "torch"], indirect=True)
@cases_with("expect_error")
def test_case_gives_its_error(case, path):
    X, labels, options = build(case)
    others = [] if options else [cg.davies_bouldin_score, cg.calinski_harabasz_score]
    for score in [cg.silhouette_score, cg.silhouette_samples, cg.dunn_score, *others]:
        with pytest.raises(ValueError, match=MESSAGES[case["name"]]):
            score(X, labels, **options)
