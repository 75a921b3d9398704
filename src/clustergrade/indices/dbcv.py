"""Density-based clustering validation (Moulavi, Jaskowiak, Campello, Zimek and Sander, 2014).

A cluster is valid when the widest step inside it is narrower than its gap to any other cluster.
Both are measured by mutual reachability, between rows that are not leaves of their cluster's
minimum spanning tree.
"""

import numpy as np

from clustergrade.distances.partition import Partition
from clustergrade.distances.reachability.boruvka import (
    Forest,
    afford_trees,
    gaps_between,
    spanning_trees,
)
from clustergrade.distances.reachability.core_distances import core_distances
from clustergrade.distances.reachability.unique_rows import unique_rows
from clustergrade.utils.typing import Floats, Integers


def dbcv(partition: Partition) -> float:
    kept = partition.counts > 1
    if np.count_nonzero(kept) < 2:
        raise ValueError(
            "DBCV counts clusters of one row as noise, and fewer than 2 others remain."
        )
    afford_trees(partition)
    rows = unique_rows(partition, kept)
    core = core_distances(rows)
    forest = spanning_trees(rows, core)
    inner = forest.degrees > 1
    # A cluster of two rows has only leaves, which then stand in.
    only_leaves = np.bincount(rows.clusters, inner) == 0
    separation = gaps_between(rows, core, inner | only_leaves[rows.clusters])
    sparseness = _sparseness(forest, rows.clusters)
    # Both are 0 for clusters that are one and the same point, which are neither good nor bad.
    larger = np.maximum(separation, sparseness)
    validity = (separation - sparseness) / np.where(larger > 0, larger, 1)
    return float(np.sort(validity * partition.counts[kept]).sum() / partition.space.rows)


def _sparseness(forest: Forest, clusters: Integers) -> Floats:
    """Each cluster's longest edge between inner rows, or its longest edge if it has no such."""
    inner = (forest.degrees[forest.first] > 1) & (forest.degrees[forest.second] > 1)
    owners = clusters[forest.first]
    longest, longest_inner = np.zeros((2, clusters[-1] + 1))
    np.maximum.at(longest, owners, forest.lengths)
    np.maximum.at(longest_inner, owners[inner], forest.lengths[inner])
    return np.asarray(np.where(longest_inner > 0, longest_inner, longest))
