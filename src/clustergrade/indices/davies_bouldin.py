"""Davies and Bouldin's index: how much each cluster resembles the one most like it."""

import numpy as np

from clustergrade.distances.centroids import over_centroid_gaps
from clustergrade.distances.groups import Groups
from clustergrade.distances.moments import scatters
from clustergrade.inputs.arrays import Floats


def davies_bouldin(groups: Groups) -> float:
    scatter = scatters(groups)

    def worst_likeness(these: slice, gaps: Floats) -> Floats:
        return groups.space.scale.quotient(scatter[these, None] + scatter, gaps).max(axis=1)  # type: ignore[no-any-return]

    worst = over_centroid_gaps(groups, worst_likeness)
    if np.isnan(worst).any():
        row = (groups.codes == np.isnan(worst).argmax()).argmax()
        raise ValueError(
            f"The cluster of row {row} and another are copies of one and the same point, "
            "so Davies-Bouldin is 0 / 0."
        )
    with np.errstate(over="ignore"):
        return float(worst.mean())
