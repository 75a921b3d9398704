import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist

import clustergrade as cg
from clustergrade.distances.space import MetricSpace
from clustergrade.distances.summaries.neighbours import nearest_among, nearest_neighbours

TIED = np.random.default_rng(0).integers(0, 3, (90, 4)).astype(float)
TABLE = cdist(TIED, TIED, "cityblock")
FORMS = {
    "dense": (TIED, "manhattan"),
    "sparse": (csr_array(TIED), "manhattan"),
    "precomputed": (TABLE, "precomputed"),
    "callable": (TIED, lambda x, y: abs(x - y).sum()),
}


def in_small_tiles(X, metric):
    space = MetricSpace(X, metric)
    space.backend.table_side = 4
    return space


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("count", "threads"), [(1, 1), (7, 2), (89, 3)])
def test_neighbours_are_other_rows_with_ties_to_the_lower(form, count, threads):
    table = TABLE + np.diag(np.full(len(TABLE), np.inf))
    with cg.config_context(threads=threads):
        found = nearest_neighbours(in_small_tiles(*FORMS[form]), count)
    assert np.array_equal(found.rows, table.argsort(axis=1, kind="stable")[:, :count])
    assert np.array_equal(found.distances, np.sort(table)[:, :count])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_compiled_tiles_find_the_same_neighbours(dtype):
    X = (np.random.default_rng(1).normal(size=(2000, 20)) + 100).astype(dtype)
    found = nearest_neighbours(MetricSpace(X), 5)
    table = cdist(X[:200], X)
    assert np.allclose(found.distances[:200], np.sort(table)[:, 1:6], rtol=1e-5)
    assert np.allclose(np.take_along_axis(table, found.rows[:200], 1), found.distances[:200])


@pytest.mark.parametrize("order", [np.arange(300), np.random.default_rng(2).permutation(300)])
def test_sorted_and_shuffled_rows_in_tiles_much_wider_than_the_lists(order):
    X = (order // 3.0)[:, None]
    space = MetricSpace(X)
    space.backend.table_side = 16
    table = cdist(X, X) + np.diag(np.full(len(X), np.inf))
    assert np.array_equal(nearest_neighbours(space, 3).rows, table.argsort(1, kind="stable")[:, :3])


def test_nearest_among_gives_places_in_the_targets():
    queries, targets = np.arange(0, 90, 2), np.arange(89, 10, -1)
    found = nearest_among(in_small_tiles(TIED, "manhattan"), queries, targets, 3)
    assert np.array_equal(found.rows, TABLE[queries][:, targets].argsort(1, kind="stable")[:, :3])
    assert nearest_among(MetricSpace(TIED), queries[:0], targets, 3).rows.shape == (0, 3)


def test_too_many_neighbours_and_undefined_distances_are_refused():
    with pytest.raises(ValueError, match="from 1 to 89"):
        nearest_neighbours(MetricSpace(TIED), 90)
    with pytest.raises(ValueError, match="is nan"):
        nearest_neighbours(MetricSpace(TIED, lambda x, y: np.nan), 2)
