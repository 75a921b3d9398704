"""Counts and survey weights in a scoresheet."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from clustergrade.analysis.describe.cluster_stats import summarise_clusters
from clustergrade.distances.space import MetricSpace
from clustergrade.indices.scoresheet import Scoresheet
from clustergrade.indices.silhouette_estimate import by_sampling


def rows(count):
    rng = np.random.default_rng(0)
    codes = (np.arange(count) % 4 - 1).astype(np.int32)
    return rng.normal(size=(count, 3)) + 2 * codes[:, None], codes, rng


def values(sheet):
    return {name: each.value for name, each in sheet.scores().items() if name != "dbcv"}


def test_counts_give_the_scores_of_repeated_rows():
    X, codes, rng = rows(60)
    counts = rng.integers(1, 5, 60)
    weighted = Scoresheet(MetricSpace(X), codes, weights=counts.astype(float))
    repeated = Scoresheet(MetricSpace(X.repeat(counts, axis=0)), codes.repeat(counts))
    assert values(weighted) == pytest.approx(values(repeated))
    assert "weighted" in weighted.score("dbcv").reason
    clusters = (summarise_clusters(each, "abc") for each in (weighted, repeated))
    for ours, theirs in zip(*clusters, strict=True):
        assert ours.size == 15
        assert ours[2:] == pytest.approx(theirs[2:])


@pytest.mark.parametrize("unit", [1e-6, 1, 7e5])
def test_survey_weights_have_no_unit(unit):
    X, codes, rng = rows(60)
    weights = rng.uniform(0.5, 2, 60) * np.where(codes == 0, 0.01, 1)
    sheet = Scoresheet(MetricSpace(X), codes, weights=weights * unit)
    others = (codes == np.arange(3)[:, None, None]) * weights * (1 - np.eye(60))
    means = (others * cdist(X, X)).sum(axis=2) / others.sum(axis=2)
    own = codes == np.arange(3)[:, None]
    a, b = (means * own).sum(axis=0), np.where(own, np.inf, means).min(axis=0)
    expected = np.average((codes >= 0) * (b - a) / np.maximum(a, b), weights=weights)
    assert sheet.score("silhouette").value == pytest.approx(expected)
    assert values(sheet) == pytest.approx(
        values(Scoresheet(MetricSpace(X), codes, weights=weights / 3))
    )


def test_the_estimate_follows_the_weights():
    X, codes, rng = rows(1900)
    weights = rng.uniform(0.5, 1, 1900) * np.where(X[:, 0] > 3, 9, 1)
    sheet = Scoresheet(MetricSpace(X), codes, weights=weights)
    found = by_sampling(sheet.partition, 0.005, 0.99, rng)
    assert found.low <= sheet.score("silhouette").value <= found.high
    assert Scoresheet(MetricSpace(X), codes).score("silhouette").value < found.low
