"""Decides which fits a search needs, and keeps them, so that none is made twice."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from clustergrade.analysis.search import algorithms, estimators
from clustergrade.analysis.search.evidence import Evidence, Judge
from clustergrade.analysis.search.fits import Fit, Job
from clustergrade.analysis.search.mixtures import by_bic
from clustergrade.analysis.search.records import Codes
from clustergrade.analysis.search.sample import Sample
from clustergrade.analysis.search.witnesses import (
    Witness,
    kmeans_witness,
    mixture_witnesses,
    trust_in,
    votes,
)
from clustergrade.utils.typing import Doubles

# The search widens no further by itself: a sample has too few rows a cluster beyond it.
MOST_CLUSTERS = 100


class Bench:
    def __init__(self, sample: Sample) -> None:
        self.sample, self.judge = sample, Judge(sample)
        self._sweeps: dict[tuple[str, int], Fit] = {}
        self._estimators: dict[str, Any] = {}
        self._density: list[Fit] = []
        self._cut_up_to: dict[str, int] = {}
        self._votes: dict[Fit, Doubles] = {}
        self._judges: dict[bytes, Judge] = {}
        self._wholes: dict[Fit, Codes] = {}

    def impossible(self, k: int) -> str | None:
        if k < 2:
            return "one cluster is no partition"
        if k >= self.sample.total:
            return f"{self.sample.total:,} rows allow at most {self.sample.total - 1:,} clusters"
        if k > self.sample.distinct:
            among = "" if self.sample.complete else " in the sample"
            return f"only {self.sample.distinct:,} distinct rows{among}"
        return None

    def fits(self, names: list[str], ks: list[int], witness: bool) -> list[Fit]:
        """Our own algorithms' fits. With ``witness``, mixtures are fitted even if not named."""
        possible = [k for k in ks if not self.impossible(k)]
        mix = "gmm" in names or (witness and self.judge.able)
        self._run(self._first_jobs(names, possible, kmeans=mix or "kmeans" in names))
        if mix:
            self._run(self._mixture_jobs(possible))
        found = []
        for name in names:
            if name in ("hdbscan", "dbscan"):
                found += [fit for fit in self._density if fit.algorithm == name]
            else:
                found += [self._sweep(name, k) for k in ks]
        if "gmm" in names and (rescaled := self._rescaled()):
            found = [rescaled[0] if fit.name == rescaled[0].name else fit for fit in found]
        return found

    def estimator_fits(self, name: str, estimator: Any, ks: list[int], asked: bool) -> list[Fit]:
        """One fit, or one for each k where k was asked for or the estimator leaves it open."""
        count = estimators.count_parameter(estimator)
        if self._estimators.setdefault(name, estimator) is not estimator:
            self._estimators[name] = estimator
            self._sweeps = {key: fit for key, fit in self._sweeps.items() if key[0] != name}
        if not count or not (asked or estimators.has_default_count(estimator, count)):
            self._run([] if (name, 0) in self._sweeps else [Job(name, None, estimator)])
            return [self._sweeps[name, 0]]
        new = [k for k in ks if not self.impossible(k) and (name, k) not in self._sweeps]
        self._run([Job(name, k, estimators.with_count(estimator, count, k)) for k in new])
        return [self._sweep(name, k) for k in ks]

    def codes(self, fit: Fit) -> Codes:
        assert fit.labels is not None
        if fit not in self._wholes:
            self._wholes[fit] = self.judge.whole(fit.labels)
        return self._wholes[fit]

    def _mixtures(self, family: str = "gmm") -> list[Fit]:
        """Those that may compete by BIC: with no part a handful of rows, and the one-part fit."""
        return [
            fit
            for (name, _), fit in self._sweeps.items()
            if name == family
            and fit.likelihood
            and (sizes := np.bincount(self.codes(fit))).min() >= self.sample.smallest
            and len(sizes) == fit.k
        ]

    def weigh(self, partitions: Iterable[Codes]) -> list[Evidence]:
        witnesses, rescaled = self._witnesses(), self._rescaled()
        witnesses += [rescaled[1]] if rescaled else []
        found = []
        for codes in partitions:
            heard = (self._heard(codes, each) for each in witnesses if each.agrees_with(codes))
            best = max(heard, key=lambda evidence: evidence.merit, default=None)
            found.append(best or self.judge.weigh(codes))
        return found

    def _heard(self, codes: Codes, witness: Witness) -> Evidence:
        judge = self.judge
        if witness.units is not None:
            judge = self._judges.setdefault(
                witness.units.tobytes(), Judge(self.sample, witness.units)
            )
        plain = judge.weigh(codes)
        stands_alone = plain.divided and plain.merit > 0
        return judge.weigh(codes, witness.trust)._replace(vouched=not stands_alone)

    def best_mixture(self) -> Fit | None:
        rivals = self._mixtures()
        return by_bic(rivals, len(self.sample.untied[0])) if rivals and self.judge.able else None

    def _rescaled(self) -> tuple[Fit, Witness] | None:
        """Stretching a column draws stripes across any shape. So a rescaled mixture counts only if
        it is the best of all, and has valleys on every border.
        """
        plain, rows = self.best_mixture(), len(self.sample.untied[0])
        best = plain and by_bic([plain, *self._mixtures("rescaled")], rows)
        if not best or best is plain:
            return None
        witness = Witness(self.codes(best), trust_in(best), best.units)
        return (best, witness) if self._heard(witness.codes, witness).divided else None

    def ward_cuts(self) -> dict[int, Codes]:
        self._run(self._first_jobs(["ward"], [2], kmeans=False))
        cuts = (fit for (name, _), fit in self._sweeps.items() if name == "ward")
        return {fit.k or 0: self.codes(fit) for fit in cuts if fit.labels is not None}

    def _witnesses(self) -> list[Witness]:
        best = self.best_mixture()
        if best is None:
            return []
        found = mixture_witnesses(self._mixtures(), len(self.sample.untied[0]), self.codes)
        if found and best.settings["covariance_type"] == "spherical":
            return found  # k-means' own model, weighed better than any index can
        sweep = [fit for (name, _), fit in self._sweeps.items() if name == "kmeans"]
        for fit in sweep:
            if fit.labels is not None and fit not in self._votes:
                self._votes[fit] = votes(self.sample.rows, self.codes(fit))
        return found + kmeans_witness(self._votes, self.codes)

    def _first_jobs(self, names: list[str], ks: list[int], kmeans: bool) -> list[Job]:
        """The longest first, so that the threads finish together."""
        if not ks:
            return []
        top = max(*ks, MOST_CLUSTERS)
        uncut = [n for n in names if n in algorithms.LINKAGES and self._cut_up_to.get(n, 0) < top]
        self._cut_up_to |= dict.fromkeys(uncut, top)
        jobs = [Job("tree", top, tuple(uncut))] if uncut else []
        if {"hdbscan", "dbscan"} & set(names) and not self._density:
            jobs += algorithms.density_jobs(len(self.sample.rows))
        if kmeans:
            jobs += [Job("kmeans", k) for k in ks[::-1] if ("kmeans", k) not in self._sweeps]
        return jobs

    def _mixture_jobs(self, ks: list[int]) -> list[Job]:
        starts = {k: self._sweeps["kmeans", k].labels for k in ks[::-1]}
        starts[1] = np.zeros(len(self.sample.rows), np.int32)
        jobs = [Job(name, k, start) for name in ("gmm", "rescaled") for k, start in starts.items()]
        return [job for job in jobs if (job.algorithm, job.k) not in self._sweeps]

    def _run(self, jobs: list[Job]) -> None:
        for fit in algorithms.run_jobs(self.sample, jobs) if jobs else []:
            if fit.job.algorithm == "density":
                self._density.append(fit)
            else:
                name = "rescaled" if fit.job.algorithm == "rescaled" else fit.algorithm
                self._sweeps.setdefault((name, fit.job.k or 0), fit)

    def _sweep(self, name: str, k: int) -> Fit:
        reason = self.impossible(k)
        if not reason and (name, k) in self._sweeps:
            return self._sweeps[name, k]
        reason = reason or f"its tree has under {k} sizeable branches"
        return Fit(Job(name, k), name, k, failure=f"skipped: {reason}")
