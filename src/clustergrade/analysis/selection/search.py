"""The search behind ``find``: fit candidates to a sample, rank them, and describe the winner."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from clustergrade.analysis.candidates.fit import Algorithm, Fit, by_size, count_clusters
from clustergrade.analysis.candidates.kmeans import KMEANS
from clustergrade.analysis.candidates.leiden import LEIDEN
from clustergrade.analysis.candidates.sweep import KS, Sweep
from clustergrade.analysis.density.borders import Borders, is_testable
from clustergrade.analysis.geometry.embedding import MOST_AXES
from clustergrade.analysis.geometry.nearest import with_small_groups
from clustergrade.analysis.geometry.subsample import draw
from clustergrade.analysis.selection import candidate_table, null_reference, options, reasons
from clustergrade.analysis.selection.agreement import Consensus
from clustergrade.analysis.selection.ranking import Contender, Ranker
from clustergrade.analysis.selection.results import Candidate, Level, Outcome, Search
from clustergrade.analysis.selection.slicings import useful_slicings
from clustergrade.analysis.selection.stability import stability
from clustergrade.analysis.selection.verdict import verdict_of
from clustergrade.distances.space import MetricSpace
from clustergrade.indices.registry import INDICES
from clustergrade.parallel.executor import single_threaded_libraries
from clustergrade.utils.typing import Floats, Integers


class _Choice(NamedTuple):
    """``reasons`` has every fit in order, and why it lost or failed."""

    winner: Fit
    runner_up: Fit | None
    why: str
    reasons: dict[Fit, str | None]
    failed: set[Fit]


class Searcher:
    """Keeps the fits and what was measured on them, so that another pick costs little.

    >>> rows = MetricSpace(np.array([[1, 1], [1, 2], [2, 1], [8, 8], [9, 8], [8, 9]]))
    >>> found = Searcher(rows, None, [KMEANS], "auto", False, 0).best()
    >>> found.search.winner.name, found.sheet.codes.tolist()
    ('kmeans k=2', [0, 0, 0, 1, 1, 1])
    """

    def __init__(
        self,
        space: MetricSpace,
        ks: list[int] | None,
        algorithms: list[Algorithm],
        by: str,
        exact: bool,
        seed: int,
        min_share: float = 0.0,
        weights: Floats | None = None,
    ) -> None:
        if space.rows < 3:
            raise ValueError(f"Finding groups takes at least 3 rows, not {space.rows}.")
        with single_threaded_libraries():
            self.sample, nearest = with_small_groups(space, draw(space, seed, growing=True))
            if self.sample.distinct < 2:
                raise ValueError("All rows are identical, so there are no groups to find.")
            self._sweep = Sweep(self.sample, min_share)
            self._fits = self._sweep.fits(algorithms, ks)
        self._ks, self._algorithms, self._by = ks, algorithms, by
        self._scores = candidate_table.FitScores(space, self.sample, nearest, exact, weights)
        self._ranker = Ranker(self.sample, self._consensus)
        self._levels: dict[Fit, Level] = {}
        self._ranked: list[Fit] = []

    def _consensus(self) -> Consensus:
        """The rule hears both families, whichever algorithms may win."""
        return Consensus(self.sample, [*self._fits, *self._sweep.fits([KMEANS, LEIDEN], self._ks)])

    def best(self) -> Outcome:
        with single_threaded_libraries():
            return self._conclude(self._fits, self._fits, self._ks)

    def pick(self, k: object, algorithm: object) -> Outcome:
        """The best candidate with this k or algorithm, fitted now if it was not tried."""
        if k is None and algorithm is None:
            raise ValueError("pick needs k, algorithm or both.")
        ks, known = options.check_ks(k), {each.name: each for each in self._algorithms}
        named = isinstance(algorithm, str) and algorithm in known
        algorithms = self._algorithms
        if algorithm is not None:
            algorithms = [known[str(algorithm)]] if named else options.check_algorithms(algorithm)
        with single_threaded_libraries():
            wanted = [fit for fit in self._levels if algorithm is None and ks == [fit.k]]
            wanted = wanted or [
                *self._sweep.fits(algorithms, ks or self._ks),
                *(fit for fit in self._fits if fit.algorithm in algorithms and fit.k in (ks or ())),
            ]
            return self._conclude([*self._fits, *wanted], wanted, ks or self._ks, picked=True)

    def labels_of(self, candidate: str) -> Integers:
        """A ranked candidate's codes on the sample, largest cluster first."""
        labels = next(
            fit.labels
            for fit in [*self._levels, *self._ranked]
            if fit.name == candidate and fit.labels is not None
        )
        return by_size(labels)

    def with_every_score(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        """Few read the scores of candidates that lost, so small data gets them only on request."""
        if not self.sample.complete:
            return list(candidates)
        fits = {fit.name: fit for fit in self._ranked if fit.labels is not None}
        self._scores.expect(fits.values(), INDICES)
        with single_threaded_libraries():
            return [
                replace(
                    each,
                    scores={name: self._scores.score(fits[each.name], name) for name in INDICES},
                )
                if each.scores
                else each
                for each in candidates
            ]

    def _conclude(
        self, fits: list[Fit], wanted: list[Fit], ks: list[int] | None, picked: bool = False
    ) -> Outcome:
        choice = self._choose(fits, wanted, ks, picked)
        winner, lost = choice.winner, choice.reasons
        self._ranked += lost
        levels = self._levels_beside(choice)
        fitted = [fit for fit in lost if fit.labels is not None and fit not in choice.failed]
        swept = next((f for f in fits if f.setting.k and f in fitted), winner).algorithm
        curve = [
            f for f in fitted if f.algorithm is swept and (self._ks or f.k in KS or not f.setting.k)
        ]
        best_of_each = {fit.algorithm.name: fit for fit in reversed(fitted)}.values()
        shown = {*curve, *levels, *best_of_each, choice.runner_up or winner}
        candidates = dict(zip(lost, self._scores.candidates(lost, shown, self._by), strict=True))
        sheet, assigner = self._scores.extended(winner)
        preferred = candidate_table.preferred([candidates[fit] for fit in curve])
        codes = sheet.codes[self.sample.index]
        search = Search(
            winner=candidates[winner],
            runner_up=candidates[choice.runner_up] if choice.runner_up else None,
            why=choice.why,
            candidates=list(candidates.values()),
            by=self._by,
            levels=[
                level._replace(silhouette=candidates[fit].scores["silhouette"].value)
                for fit, level in levels.items()
            ],
            swept=swept.name,
            titles={fit.algorithm.name: fit.algorithm.title for fit in fits},
            preferred=preferred,
            agree=preferred.get("silhouette", 0) == preferred.get("davies_bouldin"),
            baseline=null_reference.baseline(self.sample, sorted({fit.k or 0 for fit in curve})),
            stability=stability(self.sample, winner, codes, len(sheet.sizes)),
            notes=self._notes(),
        )
        return Outcome(search, sheet, assigner)

    def _choose(
        self, fits: list[Fit], wanted: list[Fit], ks: list[int] | None, picked: bool
    ) -> _Choice:
        by, ranker = self._by, self._ranker
        failed = {f: why for f in fits if (why := _failure(f, ks if f in wanted else None))}
        fit_of = {self._contender(fit): fit for fit in dict.fromkeys(wanted) if fit not in failed}
        if not fit_of:
            raise ValueError(_nothing_found([failed[fit] for fit in wanted], ks))
        index = "silhouette" if by == "auto" else by
        self._scores.expect([f for e, f in fit_of.items() if e.round or by != "auto"], [index])
        ordered, levels, chooser = ranker.order(list(fit_of), by)
        stable: dict[Contender, float] = {}
        if by != chooser and is_testable(self.sample) and not (picked or ks or len(ordered) == 1):
            measure = cache(lambda each: self._stability(fit_of[each]))
            levels = useful_slicings(ordered, measure)
            stable = {each: measure(each) for each in levels}
            ordered = list(dict.fromkeys([*levels, *ordered]))
        best, second = ordered[0], reasons.runner_up(ordered)
        why = reasons.why_it_won(ranker, ordered, by, chooser)
        lost: dict[Fit, str | None] = {fit_of[best]: None}
        lost |= {fit_of[e]: reasons.why_it_lost(ranker, e, best, by, chooser) for e in ordered[1:]}
        lost |= {fit: "not picked" for fit in fits if fit not in lost and fit not in failed}
        if len(stable) > 1:
            why = f"Of {len(levels)} slicings, it has the best mix of stability and silhouette."
            lost |= {fit_of[each]: "a less useful slicing" for each in ordered[1:] if each.round}
        if picked:
            why = f"It is the best of the {len(ordered)} candidates that were picked from."
            why = why if len(ordered) > 1 else "It was picked."
        else:
            self._levels = {fit_of[e]: self._level(e, fit_of[e], stable.get(e)) for e in levels}
        return _Choice(
            fit_of[best], fit_of[second] if second else None, why, lost | failed, set(failed)
        )

    def _levels_beside(self, choice: _Choice) -> dict[Fit, Level]:
        """Coarse to fine. A pick that is no level takes the place of the nearest."""
        winner, levels = choice.winner, dict(self._levels)
        if winner not in levels:
            del levels[min(levels, key=lambda fit: abs(np.log((fit.k or 1) / (winner.k or 1))))]
            levels[winner] = self._level(self._contender(winner), winner)
        return dict(sorted(levels.items(), key=lambda item: item[1].k))

    def _contender(self, fit: Fit) -> Contender:
        assert fit.labels is not None and fit.whole is not None
        return Contender(
            fit.name,
            count_clusters(fit.labels),
            fit.whole,
            float(np.mean(fit.labels >= 0)),
            bool(np.bincount(fit.whole).min() < self.sample.smallest),
            partial(self._scores.score, fit, sampled=self._by == "auto", choosing=True),
            round=fit.algorithm.name == KMEANS.name,
            modelled=fit.model is not None,
        )

    def _stability(self, fit: Fit) -> float:
        assert fit.whole is not None
        return float(np.nan_to_num(stability(self.sample, fit, fit.whole, fit.k or 0)).mean())

    def _level(self, contender: Contender, fit: Fit, stable: float | None = None) -> Level:
        borders = Borders(self.sample, contender.labels)
        verdict = verdict_of(borders, lambda: contender.score("silhouette").value or 0.0)
        shares = np.bincount(contender.labels) / len(contender.labels)
        return Level(
            contender.k,
            fit.algorithm.name,
            verdict,
            None,
            float(shares.min()),
            float(shares.max()),
            fit.name,
            stable,
        )

    def _notes(self) -> list[str]:
        sample, said = self.sample, []
        if not sample.complete:
            said.append(
                f"Candidates were fitted to {len(sample.rows):,} random rows, and extended to all."
                + " The scores of those that lost are estimated from these."
                * (not self._scores.exact)
            )
        if sample.projection and sample.projection.axes is not None:
            width = len(sample.projection.columns)
            said.append(
                f"Candidates used the first {MOST_AXES} principal axes of the {width:,} columns."
            )
        return said


def _failure(fit: Fit, ks: list[int] | None) -> str | None:
    unasked = ks and fit.k not in ks
    return fit.failure or (f"found {fit.k} clusters, not the k asked for" if unasked else None)


def _nothing_found(failures: list[str], ks: list[int] | None) -> str:
    causes = list(dict.fromkeys(failure.removeprefix("skipped: ") for failure in failures))
    wish = f" with k = {', '.join(map(str, ks))}" if ks else ""
    return f"No candidate gave a partition{wish}" + (
        f": {'; '.join(causes[:3])}." if causes else "."
    )
