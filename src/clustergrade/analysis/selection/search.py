"""The search behind ``find``: fit candidates to a sample, rank them, and describe the winner."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np

from clustergrade.analysis.candidates.fit import Algorithm, Fit, count_clusters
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
from clustergrade.utils.typing import Floats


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
            self.sample, nearest = with_small_groups(space, draw(space, seed))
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

    def with_every_score(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        """Few read the scores of candidates that lost, so small data gets them only on request."""
        if not self.sample.complete:
            return list(candidates)
        fits = {fit.name: fit for fit in self._ranked if fit.labels is not None}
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
        by, ranker = self._by, self._ranker
        failures = {
            fit: why for fit in fits if (why := _failure(fit, ks if fit in wanted else None))
        }
        contenders = {
            self._contender(fit): fit for fit in dict.fromkeys(wanted) if fit not in failures
        }
        if not contenders:
            raise ValueError(_nothing_found([failures[fit] for fit in wanted], ks))
        ordered, levels, chooser = ranker.order(list(contenders), by)
        stabilities: dict[Contender, float] = {}
        if by != chooser and is_testable(self.sample) and not (picked or ks or len(ordered) == 1):
            measure = cache(lambda each: self._stability(contenders[each]))
            levels = useful_slicings(ordered, measure)
            stabilities = {each: measure(each) for each in levels}
            ordered = list(dict.fromkeys([*levels, *ordered]))
        best, second = ordered[0], reasons.runner_up(ordered)
        why, winner = reasons.why_it_won(ranker, ordered, by, chooser), contenders[best]
        lost: dict[Fit, str | None] = {winner: None}
        lost |= {
            contenders[e]: reasons.why_it_lost(ranker, e, best, by, chooser) for e in ordered[1:]
        }
        lost |= {fit: "not picked" for fit in fits if fit not in lost and fit not in failures}
        lost |= failures
        if len(stabilities) > 1:
            why = f"Of {len(levels)} slicings, it has the best mix of stability and silhouette."
            lost |= {
                contenders[each]: "a less useful slicing" for each in ordered[1:] if each.round
            }
        self._ranked += lost
        if picked:
            why = f"It is the best of the {len(ordered)} candidates that were picked from."
            why = why if len(ordered) > 1 else "It was picked."
        else:
            self._levels = {
                contenders[e]: self._level(e, contenders[e], stabilities.get(e)) for e in levels
            }
        shown_levels = {fit: level for fit, level in self._levels.items() if fit.k != winner.k}
        if picked and len(shown_levels) == len(self._levels) > 1:
            del shown_levels[min(shown_levels, key=lambda fit: abs(np.log((fit.k or 1) / best.k)))]
        shown_levels[winner] = self._levels.get(winner) or self._level(best, winner)
        fitted = [fit for fit in lost if fit not in failures]
        swept = next(
            (fit for fit in fits if fit.setting.k and fit not in failures), winner
        ).algorithm
        curve = [
            f for f in fitted if f.algorithm is swept and (self._ks or f.k in KS or not f.setting.k)
        ]
        shown = {*curve, *shown_levels, *([contenders[second]] if second else [])}
        shown |= {*{fit.algorithm.name: fit for fit in reversed(fitted)}.values()}
        candidates = dict(zip(lost, self._scores.candidates(lost, shown, by), strict=True))
        sheet, assigner = self._scores.extended(winner)
        preferred = candidate_table.preferred([candidates[fit] for fit in curve])
        search = Search(
            winner=candidates[winner],
            runner_up=candidates[contenders[second]] if second else None,
            why=why,
            candidates=list(candidates.values()),
            by=by,
            levels=sorted(
                level._replace(silhouette=candidates[fit].scores["silhouette"].value)
                for fit, level in shown_levels.items()
            ),
            swept=swept.name,
            titles={fit.algorithm.name: fit.algorithm.title for fit in fits},
            preferred=preferred,
            agree=preferred.get("silhouette", 0) == preferred.get("davies_bouldin"),
            baseline=null_reference.baseline(self.sample, sorted({fit.k or 0 for fit in curve})),
            stability=stability(
                self.sample, winner, sheet.codes[self.sample.index], len(sheet.sizes)
            ),
            notes=self._notes(),
        )
        return Outcome(search, sheet, assigner)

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
