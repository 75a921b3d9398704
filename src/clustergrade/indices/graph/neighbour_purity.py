"""Neighbour purity: the share of a row's nearest neighbours that carry its label."""

from clustergrade.distances.partition import Partition
from clustergrade.indices.graph.links import NEIGHBOURS, links
from clustergrade.indices.preconditions import total_weight
from clustergrade.utils.typing import Doubles


def purities(partition: Partition, neighbours: int = NEIGHBOURS) -> Doubles:
    """The mean over each cluster's rows."""
    graph = links(partition, neighbours)
    means: Doubles = graph.within(graph.shares, graph.copies) / (neighbours * partition.sizes)
    return means.clip(0, 1)


def neighbour_purity(partition: Partition, neighbours: int = NEIGHBOURS) -> float:
    """Noise rows score 0."""
    total = (purities(partition, neighbours) * partition.sizes).sum()
    return float(total / total_weight(partition))
