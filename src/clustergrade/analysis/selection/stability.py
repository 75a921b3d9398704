"""Whether each cluster comes back when the same algorithm sees other rows (Hennig, 2007)."""

from collections.abc import Sequence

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
_NEIGHBOURS = 10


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


def purity(sample: WorkingSample, codes: Integers, k: int) -> Doubles:
    """Each cluster's neighbour purity on the sample's own graph, which costs no further search."""
    nodes = codes[sample.counted]
    same = (nodes[sample.graph.near[:, :_NEIGHBOURS]] == nodes[:, None]).mean(axis=1)[sample.node]
    sums, sizes = np.bincount(codes + 1, same, k + 1), np.bincount(codes + 1, minlength=k + 1)
    return np.asarray(sums[1:] / sizes[1:].clip(1), float)


def kept_by(codes: Integers, others: Sequence[Integers], k: int) -> Doubles:
    """Each cluster's mean Jaccard similarity to its best match in other labelings of its rows."""
    means = np.mean([best_matches(codes, each, k) for each in others], axis=0)
    return np.where(np.bincount(codes + 1, minlength=k + 1)[1:] > 0, means, np.nan)


def best_matches(codes: Integers, others: Integers, k: int) -> Doubles:
    """For each of the k clusters, the highest Jaccard similarity to a cluster of ``others``."""
    width, both = int(others.max()) + 2, (codes >= 0) & (others >= 0)
    pairs, shared = np.unique_counts(codes[both].astype(np.int64) * width + others[both])
    own, other = np.divmod(pairs, width)
    union = np.bincount(codes + 1)[own + 1] + np.bincount(others + 1)[other + 1] - shared
    best = np.zeros(k)
    np.maximum.at(best, own, shared / union)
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
