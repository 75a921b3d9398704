"""Davies and Bouldin's index: how much each cluster resembles the one most like it."""

import numpy as np

from clustergrade.distances.partition import Partition
from clustergrade.distances.summaries.centroids import over_centroid_gaps
from clustergrade.distances.summaries.moments import scatters
from clustergrade.utils.typing import Floats


def davies_bouldin(partition: Partition) -> float:
    scatter = scatters(partition)

    def worst_likeness(these: slice, gaps: Floats) -> Floats:
        return partition.space.scale.quotient(scatter[these, None] + scatter, gaps).max(axis=1)  # type: ignore[no-any-return]

    worst = over_centroid_gaps(partition, worst_likeness)
    if np.isnan(worst).any():
        row = (partition.codes == np.isnan(worst).argmax()).argmax()
        raise ValueError(
            f"The cluster of row {row} and another are copies of one and the same point, "
            "so Davies-Bouldin is 0 / 0."
        )
    with np.errstate(over="ignore"):
        return float(worst.mean())
