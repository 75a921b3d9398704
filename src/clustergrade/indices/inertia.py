"""Inertia: the sum of squared distances from the rows to their centroids."""

from clustergrade.distances.partition import Partition
from clustergrade.distances.summaries.moments import variances


def inertia(groups: Partition) -> float:
    within = (groups.sizes * variances(groups)).sum()
    return float(groups.space.in_units(within, power=2))
