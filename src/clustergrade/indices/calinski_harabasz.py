"""Calinski and Harabasz's index: the variance between clusters over that within them."""

from clustergrade.distances.partition import Partition
from clustergrade.distances.summaries.centroids import squares_to_overall_centroid
from clustergrade.distances.summaries.moments import variances
from clustergrade.indices.preconditions import ratio


def calinski_harabasz(groups: Partition) -> float:
    n, k = groups.sizes.sum(), groups.k
    between = (groups.sizes * squares_to_overall_centroid(groups)).sum()
    within = (groups.sizes * variances(groups)).sum()
    undefined = "The rows do not vary, so the index is 0 / 0."
    return ratio(groups, between / (k - 1), within / (n - k), undefined, power=2)
