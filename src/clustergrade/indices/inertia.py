"""Inertia: the sum of squared distances from the rows to their centroids."""

from clustergrade.distances.partition import Partition
from clustergrade.distances.summaries.moments import variances


def inertia(partition: Partition) -> float:
    within = (partition.sizes * variances(partition)).sum()
    return float(partition.space.in_units(within, power=2))
