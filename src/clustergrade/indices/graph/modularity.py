"""Newman's modularity: the share of links that stay inside clusters, less what chance keeps."""

import math

from clustergrade.distances.partition import Partition
from clustergrade.indices.graph.links import NEIGHBOURS, links
from clustergrade.utils.typing import Doubles


def modularities(
    partition: Partition, neighbours: int = NEIGHBOURS, resolution: float = 1.0
) -> Doubles:
    """Each cluster's term. Two rows are linked when either is among the other's nearest."""
    if not 0 <= resolution < math.inf:
        raise ValueError(f"resolution must be a finite number from 0 up, not {resolution!r}.")
    graph = links(partition, neighbours)
    either = graph.shares.maximum(graph.shares.T)
    inside, degrees = graph.within(either, graph.weights), graph.from_each(either, graph.weights)
    terms: Doubles = inside / degrees.sum() - resolution * (degrees / degrees.sum()) ** 2
    return terms


def modularity(
    partition: Partition, neighbours: int = NEIGHBOURS, resolution: float = 1.0
) -> float:
    return float(modularities(partition, neighbours, resolution).sum())
