import tracemalloc
from functools import cache

import numpy as np
import pytest
from naive_dbcv import naive_dbcv
from scipy.sparse import csr_array
from sklearn.datasets import make_moons

import clustergrade as cg
from clustergrade.distances import row_blocks
from clustergrade.distances.reachability import boruvka, unique_rows
from clustergrade.distances.space import MetricSpace
from clustergrade.indices.scoresheet import Scoresheet


@pytest.fixture(params=["held tables", "strips", "one kernel", "rounds and balls"])
def path(request, monkeypatch):
    """Send small inputs down each of the ways that large ones take."""
    if request.param != "held tables":
        monkeypatch.setattr(unique_rows, "_HELD_CELLS", 0)
    if request.param in ("held tables", "strips"):
        monkeypatch.setattr(boruvka, "_TABLE_SIDE", 16)
    else:
        monkeypatch.setattr(row_blocks, "_COMPILE_FROM_ROWS", 0)
    if request.param == "rounds and balls":
        for name, value in ("_SMALL_CLUSTER", 200), ("_LARGE_COMPONENT", 4), ("_FEW_ROWS", 0):
            monkeypatch.setattr(boruvka, name, value)


def generated(seed, kind):
    random = np.random.default_rng(seed)
    rows, columns = random.integers(20, 200), (1, 2, 3, 7, 16, 100, 768)[seed % 7]
    k = random.choice([2, 3, 10, rows // 3])
    labels = np.append([0, 0, 1, 1], random.integers(-1, k, rows - 4))
    centres = random.choice([0, 3, 50]) * random.normal(size=(k + 1, columns))
    X = centres[labels] + random.normal(size=(rows, columns))
    return {
        "smooth": X,
        "whole numbers": X.round(),
        "copies": X[random.integers(0, rows // 3, rows)],
        "wild scales": X * np.exp(5 * random.normal(size=(rows, 1))),
    }[kind], labels


@cache
def by_definition(seed, kind):
    return naive_dbcv(*generated(seed, kind))


@pytest.mark.parametrize("kind", ["smooth", "whole numbers", "copies", "wild scales"])
def test_matches_the_definition(path, kind):
    for seed in range(14):
        X, labels = generated(seed, kind)
        assert cg.dbcv_score(X, labels) == pytest.approx(by_definition(seed, kind), abs=1e-9), seed


def test_a_case_worked_by_hand(path):
    # Three rows a step apart have cores 8/5, 1 and 8/5, so both edges are 8/5 long. Only the
    # middle rows are inner, and those are 10² apart. The seventh row is noise.
    X = [[0], [1], [2], [10], [11], [12], [50]]
    assert cg.dbcv_score(X, [0, 0, 0, 1, 1, 1, -1]) == pytest.approx(6 / 7 * (100 - 8 / 5) / 100)
    assert cg.dbcv_score(X, [0, 0, 0, 1, 1, 1, 2]) == pytest.approx(6 / 7 * (100 - 8 / 5) / 100)


@pytest.mark.parametrize("columns", [2, 12])
def test_large_clusters_of_distant_pieces_match_the_definition(columns):
    random = np.random.default_rng(0)
    blob = random.integers(0, 6, 2200)
    X = 20 * random.normal(size=(6, columns))[blob] + random.normal(size=(2200, columns))
    assert cg.dbcv_score(X, blob % 2) == pytest.approx(naive_dbcv(X, blob % 2), abs=1e-9)


@pytest.mark.parametrize("kind", ["smooth", "whole numbers", "copies"])
def test_row_order_names_offset_and_unit_play_no_part(path, kind):
    for seed in range(1, 5):
        X, labels = generated(seed, kind)
        expected, order = cg.dbcv_score(X, labels), np.random.default_rng(0).permutation(len(X))
        assert cg.dbcv_score(X[order], np.where(labels < 0, -1, 99 - labels)[order]) == expected
        for moved in X * 0.1, X * 1e-200, X * 3e200, X + 1024:
            assert cg.dbcv_score(moved, labels) == pytest.approx(expected, abs=1e-9)


def test_huge_integers_are_subtracted_before_they_are_rounded(path):
    X, labels = generated(1, "whole numbers")
    assert cg.dbcv_score(X.astype(np.int64) + 2**62, labels) == cg.dbcv_score(X, labels)


def test_threads_give_the_same_bits():
    X = np.random.default_rng(0).normal(size=(12_000, 16))
    scores = set()
    for threads in 1, 5:
        with cg.config_context(threads=threads):
            scores.add(cg.dbcv_score(X, X[:, 0] > 0))
    assert len(scores) == 1


def test_sparse_rows_give_the_dense_score():
    random = np.random.default_rng(0)
    labels = random.integers(0, 3, 300)
    X = random.integers(-1, 3, (300, 900)) * (random.random((300, 900)) < 0.004)
    X[np.arange(300), labels] = 2
    X[200:] = X[:100]
    assert MetricSpace(csr_array(X)).points.sparse
    assert cg.dbcv_score(csr_array(X), labels) == pytest.approx(naive_dbcv(X, labels), abs=1e-9)


def test_repeated_points(path):
    assert cg.dbcv_score([[0], [0], [0], [5], [5]], [0, 0, 0, 1, 1]) == 1
    assert cg.dbcv_score([[0], [0], [0], [0], [5], [5]], [0, 0, 1, 1, 2, 2]) == pytest.approx(1 / 3)


def test_prefers_the_moons_to_a_straight_cut():
    X, labels = make_moons(400, noise=0.05, random_state=0)
    assert cg.dbcv_score(X, labels) > 0 > cg.dbcv_score(X, X[:, 0] > 0.5)


def test_needs_two_clusters_of_two():
    with pytest.raises(ValueError, match="clusters of one row"):
        cg.dbcv_score([[0], [1], [2], [9]], [0, 0, 0, 1])


def test_input_is_left_alone(path):
    X, labels = generated(1, "smooth")
    X.flags.writeable = False
    assert np.isfinite(cg.dbcv_score(X, labels.clip(0)))


def test_memory_is_linear():
    X = np.random.default_rng(0).normal(size=(20_000, 4))
    cg.dbcv_score(X, X[:, 0] > 0)
    tracemalloc.start()
    cg.dbcv_score(X, X[:, 0] > 0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1000 * len(X)


def test_is_left_out_with_a_reason_where_it_would_take_long():
    X = np.random.default_rng(0).normal(size=(400_000, 2))
    score = Scoresheet(MetricSpace(X), (X[:, 0] > 0).astype(np.int32)).score("dbcv")
    assert score.value is None and "--exact" in score.reason
