import naive
import numpy as np
import pytest
from scipy.spatial.distance import cdist

from clustergrade.distances.mean_distances import pruned
from clustergrade.distances.mean_distances.all_pairs import means_from_all_pairs
from clustergrade.distances.mean_distances.bounds import bounds_for
from clustergrade.distances.mean_distances.prune_plan import unpruned_clusters
from clustergrade.distances.partition import Partition, grouping_order
from clustergrade.distances.space import MetricSpace

DRAWS = {
    "normal": lambda random, shape: random.normal(size=shape),
    "heavy tails": lambda random, shape: random.standard_cauchy(shape),
    "two values": lambda random, shape: random.integers(0, 2, shape).astype(float),
    "rare values": lambda random, shape: (random.random(shape) < 0.01).astype(float),
    "a line": lambda random, shape: random.normal(size=(shape[0], 1)) * np.ones(shape),
    "offset": lambda random, shape: random.normal(size=shape) + 1e12,
    "float32": lambda random, shape: random.exponential(size=shape).astype(np.float32),
}


@pytest.mark.parametrize("stored_order", [False, True])
@pytest.mark.parametrize("columns", [1, 3, 90])
@pytest.mark.parametrize("draw", DRAWS)
def test_bounds_are_bounds(draw, columns, stored_order, monkeypatch):
    monkeypatch.setattr("clustergrade.distances.row_blocks._COMPILE_FROM_ROWS", 0)
    monkeypatch.setattr("clustergrade.distances.row_blocks._FEWEST_VALUES", 1 << 13)
    random = np.random.default_rng([columns, stored_order])
    codes = random.permutation(np.repeat(np.arange(5), [200, 100, 17, 2, 1]))
    X, weights = DRAWS[draw](random, (320, columns)), random.integers(1, 4, 320).astype(float)
    X[codes == 1] += 3
    groups, D = Partition(MetricSpace(X), codes, weights), naive.distances(X)
    means = np.array([np.average(D[codes == j], 0, weights[codes == j]) for j in range(5)])
    lower, upper = bounds_for(groups, stored_order).squared(groups.space.points.take(slice(None)))
    true = groups.space.in_units(means, -1) ** 2
    assert (lower <= true).all()
    assert (true <= upper).all()


def test_pruning_skips_most_clusters_and_changes_nothing():
    random = np.random.default_rng(0)
    codes = random.integers(0, 12, 12_000)
    X = random.normal(size=(12, 8))[codes] * 2 + random.normal(size=(12_000, 8))
    groups = Partition(MetricSpace(X), codes)
    clusters, _ = unpruned_clusters(X, groups.codes, bounds_for(groups))
    assert len(clusters) < 2 * len(X)
    some, every = pruned.means_by_pruning(groups), means_from_all_pairs(groups)
    assert some.own == pytest.approx(every.own, rel=1e-11)
    assert some.other == pytest.approx(every.other, rel=1e-11)
    assert (some.neighbour == every.neighbour).all()


def test_many_small_clusters_name_the_nearest_as_neighbour():
    random = np.random.default_rng(0)
    codes, X = np.arange(2100) % 400, random.normal(size=(2100, 3))
    means = cdist(X, X) @ np.eye(400)[codes] / np.bincount(codes)
    means[np.arange(2100), codes] = np.inf
    assert (
        means_from_all_pairs(Partition(MetricSpace(X), codes)).neighbour == means.argmin(1)
    ).all()


def test_grouping_order_in_parts_is_a_stable_sort():
    codes = np.random.default_rng(0).integers(-1, 9, 600_000)
    expected = np.argsort(codes, kind="stable")[(codes < 0).sum() :]
    assert (grouping_order(codes, np.bincount(codes + 1)[1:]) == expected).all()
