"""What a row's weight means to an index.

Whole numbers count copies of a row. Any others are survey weights, whose unit means nothing.
"""

import numpy as np

from clustergrade.distances.partition import Partition, cached_summary
from clustergrade.utils.typing import Floats, Integers


def are_counts(weights: Floats) -> bool:
    return bool((weights == np.round(weights)).all())


def for_scoring(weights: Floats | None, codes: Integers) -> Floats | None:
    """Counts as they are; survey weights scaled to add up to the number of clustered rows."""
    if weights is None or len(weights) != len(codes):
        return weights
    weights = np.ascontiguousarray(weights, np.float64)
    if not are_counts(weights) and (counted := (codes >= 0) & (weights > 0)).any():
        weights = weights / weights[counted].mean()
    return None if (weights == 1).all() else weights


@cached_summary
def survey_weights(partition: Partition) -> Floats | None:
    weights = partition.weights
    return None if weights is None or are_counts(weights) else weights
