"""The adjusted Rand index, and how far a partition agrees with algorithms of unlike bias."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from clustergrade.analysis.candidates import gmm
from clustergrade.analysis.candidates.fit import Fit
from clustergrade.analysis.geometry.subsample import WorkingSample
from clustergrade.utils.typing import Integers

# Limits on time: so many rows give the index to 0.02, and a partition is compared only with
# those that have within this factor of its number of clusters.
_ROWS, _MOST_K_RATIO = 1500, 3


def adjusted_rand(first: Integers, second: Integers) -> float:
    """Of codes from 0. scikit-learn's checks take a millisecond, and the rule needs thousands."""
    width, rows = int(second.max()) + 1, len(first)
    cells = first.astype(np.int64, copy=False) * width + second
    few = (int(first.max()) + 1) * width <= 16 * rows
    joint = np.bincount(cells) if few else np.unique(cells, return_counts=True)[1]
    both, a, b = (float(n @ n - rows) for n in (joint, np.bincount(first), np.bincount(second)))
    chance = a * b / (rows * (rows - 1))
    return (both - chance) / spread if (spread := (a + b) / 2 - chance) else 1.0


class Consensus:
    """Two methods with different biases agree only where the data makes them."""

    def __init__(self, sample: WorkingSample, fits: Sequence[Fit]) -> None:
        self._families: dict[str, dict[bytes, tuple[int, Integers]]] = defaultdict(dict)
        for fit in fits:
            if fit.whole is not None and fit.algorithm.family:
                family, rows = self._families[fit.algorithm.family], fit.whole[:_ROWS]
                family[rows.tobytes()] = fit.k or 0, rows.astype(np.intp)
        mixture = gmm.supported(sample, fits)
        self._mixture = mixture.whole if mixture else None

    def agreement(self, labels: Integers) -> float:
        """Of the best index with a fit of each family, the second highest: one may be its own."""
        k, rows = int(labels.max()) + 1, labels[:_ROWS]
        return sorted([0.0, 0.0, *(self._best(each, k, rows) for each in self._families.values())])[
            -2
        ]

    def with_mixture(self, labels: Integers) -> float:
        """Near 1 only for the very partition that the best mixture makes."""
        if self._mixture is None:
            return 0.0
        return max(adjusted_rand(labels[:_ROWS], self._mixture[:_ROWS]), 0.0) ** 4

    def _best(self, family: dict[bytes, tuple[int, Integers]], k: int, rows: Integers) -> float:
        if rows.tobytes() in family:
            return 1.0
        alike = (other for n, other in family.values() if max(n, k) <= _MOST_K_RATIO * min(n, k))
        return max((adjusted_rand(rows, other) for other in alike), default=0.0)
