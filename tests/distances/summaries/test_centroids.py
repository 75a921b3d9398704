"""Few centroids of many columns, which are measured against the rows as they lie."""

import numpy as np
import pytest
from sklearn.metrics import silhouette_samples

import clustergrade as cg


@pytest.mark.parametrize(("metric", "offset"), [("cosine", 0), ("sqeuclidean", 1e6)])
def test_every_row_agrees_with_sklearn(metric, offset):
    random = np.random.default_rng(0)
    labels = np.arange(2001) % 5
    X = random.normal(size=(2001, 37)) + random.normal(size=(5, 37))[labels]
    found = cg.silhouette_samples(X + offset, labels, metric=metric)
    np.testing.assert_allclose(found, silhouette_samples(X, labels, metric=metric), atol=1e-9)
