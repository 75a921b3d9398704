"""Calinski and Harabasz's index: the variance between clusters over that within them."""

from clustergrade.distances.partition import Partition
from clustergrade.distances.summaries.centroids import squares_to_overall_centroid
from clustergrade.distances.summaries.moments import variances
from clustergrade.indices.preconditions import ratio


def calinski_harabasz(partition: Partition) -> float:
    n, k = partition.sizes.sum(), partition.k
    between = (partition.sizes * squares_to_overall_centroid(partition)).sum()
    within = (partition.sizes * variances(partition)).sum()
    undefined = "The rows do not vary, so the index is 0 / 0."
    return ratio(partition, between / (k - 1), within / (n - k), undefined, power=2)
