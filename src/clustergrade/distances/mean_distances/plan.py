"""Each row's mean distance to its own and the nearest other cluster, by the cheapest exact way."""

from collections.abc import Iterator

import numpy as np

from clustergrade.distances.mean_distances import closed_forms
from clustergrade.distances.mean_distances.all_pairs import means_from_all_pairs
from clustergrade.distances.mean_distances.pruned import means_by_pruning
from clustergrade.distances.mean_distances.result import Means
from clustergrade.distances.partition import Partition


def mean_distances(partition: Partition) -> Iterator[tuple[slice, Means]]:
    """Spans of the stored rows, with their means. Those of unclustered rows mean nothing."""
    space = partition.space
    if space.kind == "sqeuclidean":
        return closed_forms.squared_means(partition)
    if partition.paired.means:
        return iter([(slice(0, space.rows), Means(*partition.paired.means))])
    means = None
    if _sweeping_is_cheaper(partition):
        means = closed_forms.manhattan_means(partition)
    elif space.kind == "precomputed" and _is_whole_and_dense(partition):
        means = closed_forms.looked_up_means(partition)
    elif space.kind == "euclidean" and space.points.compiled:
        means = means_by_pruning(partition)
    return iter([(slice(0, space.rows), means or means_from_all_pairs(partition))])


def exact_work(partition: Partition) -> float:
    """The most that ``mean_distances`` spends on pairs, in nominal nanoseconds."""
    if partition.space.kind in ("sqeuclidean", "precomputed") or _sweeping_is_cheaper(partition):
        return 0.0
    return float(partition.counts.sum()) ** 2 / 2 * partition.space.backend.cost


def _sweeping_is_cheaper(partition: Partition) -> bool:
    space, points = partition.space, partition.space.points
    # In one column, Euclidean and Chebyshev distances are Manhattan ones.
    kinds = ("cityblock", "euclidean", "chebyshev") if points.columns == 1 else ("cityblock",)
    if space.kind not in kinds or not points.compiled or points.sparse:
        return False
    sweeping = points.columns * (partition.k + 16) * closed_forms.SWEEP_COST
    return (
        sweeping < points.rows / 2 * space.backend.cost and points.take(slice(0, 1)).itemsize <= 8
    )


def _is_whole_and_dense(partition: Partition) -> bool:
    matrix = partition.space.backend.matrix  # type: ignore[attr-defined]
    tiles = partition.space.rows > partition.space.backend.side
    return tiles and isinstance(matrix, np.ndarray) and len(matrix) == partition.space.rows
