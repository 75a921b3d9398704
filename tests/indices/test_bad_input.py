import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import clustergrade as cg

X, LABELS = [[0, 1], [1, 3], [5, 4], [6, 8]], [0, 0, 1, 1]
FRAME = pd.DataFrame(X, columns=["age", "spend"])


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ([1, 2, 3, 4], {}, r"reshape\(-1, 1\)"),
        (np.empty((4, 0)), {}, "empty"),
        ([[0, 1], [1], [5, 4], [6, 8]], {}, "row 1 has 1 values"),
        ([[0, 1], [1, None], [5, 4], [6, 8]], {}, r"NaN\) at row 1, column 1"),
        (np.ma.masked_equal(X, 5), {}, r"NaN\) at row 2, column 0"),
        (
            sparse.csr_array([[0, 1], [1, 3], [0, np.inf], [6, 8]]),
            {},
            "infinite value at row 2, column 1",
        ),
        (FRAME.assign(spend=[1, 2, "n/a", 4]), {}, r"'n/a' at row 2, column 1 \('spend'\)"),
        (FRAME.assign(age=pd.array([1, None, 2, 3])), {}, r"row 1, column 0 \('age'\)"),
        (
            FRAME.assign(day=pd.Timestamp("2020-01-01")),
            {},
            r"column 2 \('day'\), which is not a number",
        ),
        (np.array(X) * 1j, {}, "complex"),
        (X, {"metric": "euclid"}, "Unknown metric 'euclid'"),
        (X, {"p": 3}, "does not take p"),
        (X, {"metric": "precomputed"}, "square, not 4 × 2"),
        (np.zeros((4, 4)), {"metric": "precomputed"}, "identical"),
        (np.eye(4) - 1, {"metric": "precomputed"}, "negative, but row 0, column 1"),
        ([[1, 2], [2, 4], [3, 6], [7, 14]], {"metric": "cosine"}, "identical"),
        ([[1, 2], [2, 2], [3, 6], [7, 1]], {"metric": "correlation"}, "row 1 is constant"),
        ([[1, 2], [2, 4], [3, 6], [7, 14]], {"metric": "mahalanobis"}, "combination"),
        ([[1, 2], [2, 2], [3, 2], [7, 2]], {"metric": "seuclidean"}, "column 1 is constant"),
        ([[0, np.nan], [np.nan, 3], [5, 4], [6, 8]], {"metric": "nan_euclidean"}, "rows 0 and 1"),
        (X, {"metric": lambda x, y: np.nan}, "between rows 0 and 1 is nan"),
        (X, {"sample_weight": [1, 0.5, 1, 1]}, "row 1 has 0.5"),
        (X, {"sample_weight": [1, 1, -1, 1]}, "row 2 has -1"),
        (X, {"sample_weight": [1, 1]}, "4 rows, but there are 2 weights"),
        (X, {"sample_weight": [1, 1, 0, 0]}, "Only 1 cluster was found"),
        (X, {"sample_size": 0}, "sample_size"),
    ],
)
def test_message_names_the_cause(data, options, message):
    with pytest.raises(ValueError, match=message):
        cg.silhouette_score(data, LABELS, **options)


@pytest.mark.parametrize("score", [cg.dunn_score, cg.davies_bouldin_score])
def test_zero_over_zero_is_an_error(score):
    with pytest.raises(ValueError, match="0 / 0"):
        score([[1], [1], [1], [1], [2], [2]], [0, 0, 1, 1, 2, 2])


def test_dunn_options():
    with pytest.raises(ValueError, match="Unknown diameter 'single'"):
        cg.dunn_score(X, LABELS, diameter="single")
    with pytest.raises(ValueError, match="needs the Euclidean"):
        cg.dunn_score(X, LABELS, separation="centroid", metric="cosine")


def test_fresh_labels_beside_a_filtered_frame_pair_by_position():
    filtered = FRAME.set_axis([2, 5, 7, 9])
    assert cg.silhouette_score(filtered, pd.Series(LABELS)) == cg.silhouette_score(X, LABELS)


def test_large_integers_beside_floats_keep_their_digits():
    frame = FRAME.assign(age=FRAME.age + 2**60, spend=FRAME.spend.astype(float))
    assert cg.silhouette_score(frame, LABELS) == pytest.approx(cg.silhouette_score(X, LABELS))


def test_an_unsorted_sparse_matrix_is_left_as_it_was():
    matrix = sparse.csr_matrix(
        ([1.0, 2, 3, 1, 5, 6, 7], [1, 0, 0, 0, 900, 900, 1], [0, 2, 4, 5, 7])
    )
    expected = cg.silhouette_score(matrix.toarray(), LABELS)
    assert cg.silhouette_score(matrix, LABELS) == pytest.approx(expected)
    assert matrix.indices.tolist() == [1, 0, 0, 0, 900, 900, 1]
