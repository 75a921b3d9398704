"""Scores fits on all rows, and turns them into the records that a user sees."""

from collections.abc import Collection, Sequence

import numpy as np

from clustergrade.analysis.candidates.extend import Assigner, extended
from clustergrade.analysis.candidates.fit import Fit, by_size
from clustergrade.analysis.geometry.subsample import WorkingSample
from clustergrade.analysis.noise import choosing_score
from clustergrade.analysis.selection.results import Candidate
from clustergrade.distances.space import MetricSpace
from clustergrade.indices.registry import INDICES
from clustergrade.indices.scoresheet import Score, Scoresheet
from clustergrade.utils.lazy import lazy
from clustergrade.utils.typing import Floats, Integers

# Beyond this many rows, these indices cost several times all the others together.
FEW_ROWS, COSTLY = 2000, ("dunn", "dbcv")
NOT_SCORED = Score(None, reason="Only the best candidates and the sweep get it, unless exact=True.")
NOT_WINNER = Score(None, reason="On this many rows only the winner gets it, unless exact=True.")


class FitScores:
    """Partitions that recur are scored once."""

    def __init__(
        self,
        space: MetricSpace,
        sample: WorkingSample,
        nearest: Integers,
        exact: bool,
        weights: Floats | None,
    ) -> None:
        self.space, self.sample, self.exact, self._nearest = space, sample, exact, nearest
        self._weights = weights
        self._winner: Fit | None = None
        self._scores: dict[tuple[object, str, bool, bool], Score] = {}
        self._latest: tuple[Fit, Scoresheet, Assigner | None] | None = None

    def extended(self, fit: Fit) -> tuple[Scoresheet, Assigner | None]:
        """Only the latest is kept, since a sheet holds several numbers for every row."""
        if (latest := self._latest) is None or latest[0] is not fit:
            codes, assigner = extended(
                self.space, self.sample, self._nearest, fit, fit is self._winner
            )
            sheet = Scoresheet(
                self.space, codes, self.exact, self.sample.seed, weights=self._weights
            )
            self._latest = latest = fit, sheet, assigner
        return latest[1:]

    def score(self, fit: Fit, index: str, sampled: bool = False, choosing: bool = False) -> Score:
        """``sampled`` takes the sample's rows, and ``choosing`` charges for noise. Both are for
        sorting, and never shown.
        """
        assert fit.labels is not None
        sampled = sampled and self._weights is None and not (self.sample.complete or self.exact)
        choosing = choosing and bool(fit.labels.min() < 0)
        own = (fit.model or fit is self._winner) and not self.sample.complete
        same = (fit, fit is self._winner) if own else by_size(fit.labels).tobytes()
        if (key := (same, index, sampled, choosing)) not in self._scores:
            try:
                sheet = Scoresheet(self._part, fit.labels) if sampled else self.extended(fit)[0]
                self._scores[key] = choosing_score(sheet, index) if choosing else sheet.score(index)
            except ValueError as error:
                self._scores[key] = Score(None, reason=str(error))
        return self._scores[key]

    @lazy
    def _part(self) -> MetricSpace:
        return self.space.subset(self.sample.index)

    def candidates(
        self, reasons: dict[Fit, str | None], shown: Collection[Fit], by: str
    ) -> list[Candidate]:
        """``reasons`` has every fit, the winner first. It is scored last, to keep its sheet."""
        self._winner, self._latest = next(iter(reasons)), None
        return [
            self._candidate(fit, reason, fit in shown, by)
            for fit, reason in reversed(reasons.items())
        ][::-1]

    def _candidate(self, fit: Fit, reason: str | None, shown: bool, by: str) -> Candidate:
        plain = fit.name, fit.algorithm.name, fit.k, fit.settings
        if fit.labels is None:
            return Candidate(*plain, reason=reason)
        everything = self.exact or reason is None or (shown and self.space.rows <= FEW_ROWS)
        scores = {
            name: self.score(fit, name)
            if everything or name == by or (shown and name not in COSTLY)
            else (NOT_WINNER if shown else NOT_SCORED)
            for name in INDICES
        }
        codes = fit.labels if reason else self.extended(fit)[0].codes
        return Candidate(*plain, scores, float(np.mean(codes >= 0)), reason)


def preferred(curve: Sequence[Candidate]) -> dict[str, int]:
    """Each index's best k, where the whole sweep has that index. A tie goes to the smaller k."""
    choices = {}
    for name, index in INDICES.items():
        scores = [(each.scores[name], each.k or 0) for each in curve]
        ranks = [(-index.direction * s.value, k) for s, k in scores if s.value is not None]
        several = len({k for _, k in ranks}) > 1
        if index.can_choose and several and all(s is not NOT_WINNER for s, _ in scores):
            choices[name] = min(ranks)[1]
    return choices
