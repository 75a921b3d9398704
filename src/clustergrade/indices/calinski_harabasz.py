"""Calinski and Harabasz's index: the variance between clusters over that within them."""

from clustergrade.distances.centroids import squares_to_overall_centroid
from clustergrade.distances.groups import Groups
from clustergrade.distances.moments import variances
from clustergrade.indices.partition import ratio


def calinski_harabasz(groups: Groups) -> float:
    n, k = groups.sizes.sum(), groups.k
    between = (groups.sizes * squares_to_overall_centroid(groups)).sum()
    within = (groups.sizes * variances(groups)).sum()
    undefined = "The rows do not vary, so the index is 0 / 0."
    return ratio(groups, between / (k - 1), within / (n - k), undefined, power=2)
