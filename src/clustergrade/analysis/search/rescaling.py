"""Groups that are round once each column is measured in its spread within them.

Standardising shrinks the very columns that divide groups, until k-means sees only the others.
"""

import numpy as np
from scipy.spatial.distance import cdist
from scipy.stats import differential_entropy
from sklearn.cluster import KMeans

from clustergrade.analysis.search.records import Codes
from clustergrade.distances.partition import memberships
from clustergrade.utils.typing import Doubles

# A start that leads anywhere has done so by now, and the mixture does the rest.
ROUNDS = 8
# A column that is constant within groups is taken to vary by this share of its spread.
LEAST_SPREAD = 1e-3
# Entropy is judged from the gaps between values this many places apart: fewer than a group has.
WINDOW = 4


def rescaled_groups(rows: Doubles, start: Codes, seed: int) -> tuple[Codes, Doubles]:
    """Labels and each column's unit, from ``start`` or from slices of the clumpiest column."""
    spread, k = rows.std(axis=0), int(start.max()) + 1
    rows = (rows - rows.mean(axis=0)) / spread
    starts = [start]
    if k > 1 and len(rows) > 2 * WINDOW:
        with np.errstate(divide="ignore"):
            column = rows[:, [differential_entropy(rows, window_length=WINDOW).argmin()]]
        if len(np.unique(column)) >= k:
            starts.append(KMeans(k, n_init=2, random_state=seed).fit_predict(column))
    settled = (_settled(rows, labels, k) for labels in starts)
    labels, units = min(settled, key=lambda found: _cost(*found))
    return labels, units * spread


def _settled(rows: Doubles, labels: Codes, k: int) -> tuple[Codes, Doubles]:
    """k-means, with the units measured anew in each round."""
    following = labels
    for _ in range(ROUNDS):
        labels = following
        means = memberships(labels, k, None) @ rows / np.bincount(labels)[:, None]
        units = np.maximum((rows - means[labels]).std(axis=0), LEAST_SPREAD)
        following = cdist(rows / units, means / units, "sqeuclidean").argmin(axis=1)
        if (following == labels).all() or len(np.unique(following)) < k:
            break
    return labels, units


def _cost(labels: Codes, units: Doubles) -> float:
    """Minus the log-likelihood of a row."""
    return float(np.log(units).sum() - np.log(np.bincount(labels)[labels]).mean())
