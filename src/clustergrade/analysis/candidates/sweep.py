"""Runs algorithms over their settings, each setting once."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from clustergrade.analysis.candidates.fit import Algorithm, Fit, Setting, by_size, count_clusters
from clustergrade.analysis.candidates.leiden import LEIDEN
from clustergrade.analysis.geometry.subsample import WorkingSample
from clustergrade.inputs.arrays.labels import NOISE
from clustergrade.parallel.executor import run

Job = tuple[Algorithm, Setting]

# Every small k, then steps of about a third. Algorithms that find their own k fill the gaps.
KS = (*range(2, 11), 12, 15, 20, 26, 35, 50, 80)


class Sweep:
    def __init__(self, sample: WorkingSample, min_share: float = 0.0) -> None:
        self.sample, self._min_share = sample, min_share
        self._fits: dict[Job, Fit] = {}

    def fits(self, algorithms: Iterable[Algorithm], ks: Sequence[int] | None) -> list[Fit]:
        """Without ``ks``, the algorithms that are told k also try each that Leiden finds."""
        if ks is not None:
            return self._run(self._jobs(algorithms, ks, True))
        algorithms = list(algorithms)
        own = self._run([job for job in self._jobs(algorithms, (), False) if job[1].k is None])
        found = {fit.k for fit in own if fit.k and fit.algorithm.name == LEIDEN.name}
        most = max(min(self.sample.distinct - 1, len(self.sample.rows) // self.sample.smallest), 2)
        return self._run(
            self._jobs(algorithms, sorted(k for k in {*KS, *found} if 1 < k <= most), False)
        )

    def _jobs(self, algorithms: Iterable[Algorithm], ks: Sequence[int], asked: bool) -> list[Job]:
        usable = [each for each in algorithms if self.sample.projection or not each.needs_centres]
        return [(each, one) for each in usable for one in each.settings(self.sample, ks, asked)]

    def _run(self, jobs: list[Job]) -> list[Fit]:
        new = [job for job in jobs if job not in self._fits]
        _ = self.sample.graph  # on all threads, before each takes a job
        fitted = run(fit_one, new, self.sample, title="Fitting candidates", remote=True)
        for fit, job in zip(fitted, new, strict=True):
            self._fits[job] = with_least_share(self.sample, fit, self._min_share)
        return [self._fits[job] for job in jobs]


def fit_one(sample: WorkingSample, job: Job) -> Fit:
    algorithm, (k, values) = job
    name = (
        f"{algorithm.name} {f'k={k}' if k else ' '.join(f'{value:g}' for value in values)}".strip()
    )
    if k and not 1 < k <= min(sample.distinct, len(sample.rows) - 1):
        reason = (
            "one cluster is no partition" if k == 1 else f"only {sample.distinct} distinct rows"
        )
        return Fit(*job, name, k, failure=f"skipped: {reason}")
    try:
        labels, settings, model, title, criterion = algorithm.cluster(sample, job[1])
    except Exception as error:  # one candidate's failure, whatever it is, must not end the search
        return Fit(*job, name, k, failure=f"failed: {type(error).__name__}: {error}")
    name, found = f"{algorithm.name} {title}" if title else name, count_clusters(labels)
    if found < 2:
        failure = "found only one cluster" if found else "called every row noise"
    elif found == len(labels):
        failure = "gave each row a cluster of its own"
    elif k and found < k:
        failure = f"found only {found} clusters"
    else:
        return Fit(
            *job,
            name,
            found,
            settings,
            labels,
            by_size(sample.without_noise(labels)),
            model,
            criterion,
        )
    return Fit(*job, name, k or found, settings, failure=failure)


def with_least_share(sample: WorkingSample, fit: Fit, share: float) -> Fit:
    """Smaller clusters join their neighbours, the smallest first."""
    if fit.labels is None or fit.whole is None:
        return fit
    whole, least = fit.whole, share * len(fit.whole)
    while (sizes := np.bincount(whole))[-1] < least and len(sizes) > 2:
        whole = by_size(sample.without_noise(np.where(whole == len(sizes) - 1, NOISE, whole)))
    if sizes[-1] < least:
        return replace(fit, labels=None, whole=None, failure="has a segment under min_share")
    if whole is fit.whole:
        return fit
    name = f"{fit.name}, joined to {len(sizes)}"
    return replace(
        fit, name=name, k=len(sizes), labels=whole, whole=whole, model=None, criterion=None
    )
