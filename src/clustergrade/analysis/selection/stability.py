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
# A limit on time: a draw has no more rows than the larger of these asks for.
LEAST_ROWS, ROWS_PER_CLUSTER = 1000, 50


def stability(sample: WorkingSample, fit: Fit, codes: Integers, k: int) -> Doubles:
    """Each cluster's mean Jaccard similarity to its best match. ``codes`` are the sample's."""
    if (key := (fit.algorithm, fit.setting)) not in (refits := sample.shared(_refits)):
        parts = sample.shared(_parts, max(LEAST_ROWS, ROWS_PER_CLUSTER * (fit.k or 0) // 500 * 500))
        fits = run(_refit, [part for _, part in parts], key, title="Stability", remote=True)
        refits[key] = [(rows, labels) for labels, (rows, _) in zip(fits, parts, strict=True)]
    total, seen = np.zeros(k), np.zeros(k)
    for rows, labels in refits[key]:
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


def _parts(sample: WorkingSample, most: int) -> list[tuple[Integers, WorkingSample]]:
    generator, count = np.random.default_rng(sample.seed), len(sample.index)
    size = min(round(SHARE * count), most)
    draws = (np.sort(generator.choice(count, size, replace=False)) for _ in range(DRAWS))
    return [(rows, sample.part(rows)) for rows in draws]


def _refits(sample: WorkingSample) -> dict[Job, list[tuple[Integers, Integers | None]]]:
    return {}


def _refit(job: Job, part: WorkingSample) -> Integers | None:
    return fit_one(part, job).labels
