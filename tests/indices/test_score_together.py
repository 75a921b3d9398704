import naive
import numpy as np
import pytest

import clustergrade as cg
from clustergrade.distances.mean_distances import many_partitions
from clustergrade.distances.space import MetricSpace
from clustergrade.indices.scoresheet import Scoresheet, score_together

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(120, 15)) + 4 * RANDOM.integers(0, 2, (120, 1))
LABELINGS = [
    (X[:, 0] > 2).astype(int),
    RANDOM.integers(0, 40, 120),
    *(RANDOM.integers(-1, k, 120) for k in (2, 3, 9)),
]
for codes in LABELINGS[2:]:
    codes[:3] = -1


def together(labelings=LABELINGS, metric="euclidean", weights=None, rows=X):
    space = MetricSpace(rows, metric)
    space.backend.table_side, space.backend.cost = 32, 1e3
    sheets = [Scoresheet(space, codes, weights=weights) for codes in labelings]
    score_together(sheets)
    return sheets


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
def test_one_pass_matches_the_definitions(path, metric):
    table = naive.distances(X, metric)
    for sheet in together(metric=metric):
        assert sheet.partition.paired.closest
        assert np.allclose(sheet.silhouettes.value, naive.silhouettes(table, sheet.codes))
        assert sheet.score("dunn").value == pytest.approx(naive.dunn(table, sheet.codes))


@pytest.mark.parametrize("weights", [RANDOM.integers(0, 4, 120) * 1.0, RANDOM.random(120)])
def test_weights_and_batches_change_nothing(weights, monkeypatch):
    monkeypatch.setattr(many_partitions, "_SUMS_HELD", 10 * len(X))
    sheets = together(LABELINGS[1:], weights=weights)
    # The first has too many clusters for any batch.
    assert [each.partition.paired.means is None for each in sheets] == [True, False, False, False]
    for sheet in sheets:
        alone = Scoresheet(sheet.space, sheet.codes, weights=weights)
        assert np.allclose(sheet.silhouettes[:4], alone.silhouettes[:4], equal_nan=True)
        assert sheet.score("dunn").value == pytest.approx(alone.score("dunn").value)


def test_threads_change_no_bit():
    def scores(threads):
        with cg.config_context(threads=threads):
            return [(each.silhouettes.value.tolist(), each.score("dunn")) for each in together()]

    assert scores(1) == scores(3)


def test_an_undefined_distance_fails_only_the_labelings_that_need_it():
    def metric(x, y):
        return np.nan if {x[0], y[0]} == {0, 1} else abs(x - y).sum()

    labelings = np.array([[0, 0, 1, 1, 1], [-1, 0, 0, 1, 1]])
    first, second = together(labelings, metric, rows=np.array([[0.0], [1], [2], [5], [6]]))
    assert "is nan" in first.score("dunn").reason
    assert second.score("dunn").value == 3
