"""Precomputed matrices that are large enough for the compiled passes."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import clustergrade as cg

# Not a multiple of the squares that are transposed, so that every edge is reached.
ROWS = 2003
X = np.random.default_rng(0).normal(size=(ROWS, 3))
LABELS = np.digitize(X[:, 0], [-1, 0, 0.5])
DISTANCES = cdist(X, X)


@pytest.mark.parametrize(("dtype", "order"), [("f8", "C"), ("f8", "F"), ("f4", "C")])
@pytest.mark.parametrize("weights", [None, 1 + np.arange(ROWS) % 3])
def test_the_silhouette_is_that_of_the_rows(dtype, order, weights):
    matrix = DISTANCES.astype(dtype, order)
    found = cg.silhouette_score(matrix, LABELS, metric="precomputed", sample_weight=weights)
    assert found == pytest.approx(cg.silhouette_score(X, LABELS, sample_weight=weights), abs=1e-8)


@pytest.mark.parametrize("place", [(5, 9), (1500, 300), (300, 2002), (2002, 7), (2001, 1990)])
@pytest.mark.parametrize(
    ("value", "mirrored", "message"),
    [(99, False, "not symmetric"), (np.nan, False, "NaN"), (-1, True, "negative")],
)
def test_one_bad_entry_is_found_anywhere(place, value, mirrored, message):
    matrix = DISTANCES.copy()
    matrix[place] = matrix[place[::-1] if mirrored else place] = value
    with pytest.raises(ValueError, match=message):
        cg.silhouette_score(matrix, LABELS, metric="precomputed")
