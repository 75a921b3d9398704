"""Whether each cluster comes back when the same algorithm sees other rows (Hennig, 2007)."""

import numpy as np

from clustergrade.analysis.candidates.fit import Fit
from clustergrade.analysis.candidates.sweep import Job, fit_one
from clustergrade.analysis.geometry.subsample import WorkingSample
from clustergrade.parallel.executor import run
from clustergrade.utils.typing import Doubles, Integers

# The mean of this many similarities is good to about 0.05, which is all that it is read to.
DRAWS = 8
# The share of distinct rows in a bootstrap sample. Copies are left out: they would fake density.
SHARE = 1 - 1 / np.e
# Keeps the draws together about as quick as the search's own quadratic fits.
MOST_ROWS = 2000


def stability(sample: WorkingSample, fit: Fit, codes: Integers, k: int) -> Doubles:
    """Each cluster's mean Jaccard similarity to its best match. ``codes`` are the sample's."""
    generator = np.random.default_rng(sample.seed)
    count = len(codes)
    size = min(round(SHARE * count), MOST_ROWS)
    draws = [np.sort(generator.choice(count, size, replace=False)) for _ in range(DRAWS)]
    shared = sample, (fit.algorithm, fit.setting)
    total, seen = np.zeros(k), np.zeros(k)
    for rows, labels in zip(
        draws, run(_refit, draws, shared, title="Stability", remote=True), strict=True
    ):
        if labels is not None:
            total += best_matches(codes[rows], labels, k)
            seen += np.bincount(codes[rows] + 1, minlength=k + 1)[1:] > 0
    means: Doubles = np.divide(total, seen, out=np.full(k, np.nan), where=seen > 0)
    return means


def best_matches(codes: Integers, others: Integers, k: int) -> Doubles:
    """For each of the k clusters, the highest Jaccard similarity to a cluster of ``others``."""
    table = np.zeros((k + 1, others.max() + 2))
    np.add.at(table, (codes + 1, others + 1), 1)
    union = table.sum(axis=1, keepdims=True) + table.sum(axis=0) - table
    best: Doubles = (table / np.maximum(union, 1))[1:, 1:].max(axis=1, initial=0)
    return best


def _refit(shared: tuple[WorkingSample, Job], rows: Integers) -> Integers | None:
    return fit_one(shared[0].part(rows), shared[1]).labels
