"""Dunn's index: the smallest separation of two clusters over the largest diameter of one."""

from collections.abc import Callable

from clustergrade.distances.partition import Partition
from clustergrade.distances.summaries.between_within import highest_within, lowest_between
from clustergrade.distances.summaries.centroids import over_centroid_gaps
from clustergrade.distances.summaries.extreme_pairs import closest_pair, widest_pair
from clustergrade.distances.summaries.moments import scatters
from clustergrade.indices.preconditions import ratio

SEPARATIONS: dict[str, Callable[[Partition], float]] = {
    "single": closest_pair,
    "complete": lambda partition: lowest_between(partition, "greatest"),
    "average": lambda partition: lowest_between(partition, "mean"),
    "centroid": lambda partition: over_centroid_gaps(
        partition, lambda _, gaps: gaps.min(axis=1)
    ).min(),
}
DIAMETERS: dict[str, Callable[[Partition], float]] = {
    "complete": widest_pair,
    "average": lambda partition: highest_within(partition, "mean"),
    "centroid": lambda partition: 2 * scatters(partition).max(),
}


def dunn(partition: Partition, separation: str = "single", diameter: str = "complete") -> float:
    for role, name, known in (
        ("separation", separation, SEPARATIONS),
        ("diameter", diameter, DIAMETERS),
    ):
        if name not in known:
            raise ValueError(f"Unknown {role} {name!r}. Choose from {', '.join(known)}.")
        if name == "centroid" and not partition.space.euclidean:
            raise ValueError(f"{role}='centroid' needs the Euclidean metric.")
    return ratio(
        partition,
        SEPARATIONS[separation](partition),
        DIAMETERS[diameter](partition),
        "Every cluster is a single repeated point and two of them coincide, so Dunn is 0 / 0.",
    )
