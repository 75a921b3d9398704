"""Scores fits on all rows, and turns them into the records that a user sees."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np

from clustergrade.analysis.candidates.extend import Assigner, extended
from clustergrade.analysis.candidates.fit import Fit, by_size
from clustergrade.analysis.geometry.subsample import WorkingSample
from clustergrade.analysis.noise import choosing_score
from clustergrade.analysis.selection.results import Candidate
from clustergrade.distances.space import MetricSpace
from clustergrade.indices.registry import INDICES
from clustergrade.indices.scoresheet import Score, Scoresheet, score_together
from clustergrade.utils.lazy import lazy
from clustergrade.utils.typing import Floats, Integers

# Beyond this many rows, these indices cost several times all the others together.
FEW_ROWS, COSTLY = 1000, ("dunn", "dbcv")
_GROW_WITH_ROWS = ("inertia", "calinski_harabasz")
# Twice the usual, since a row's value also varies with the other rows that were drawn.
_ERRORS_AT_99 = 5.2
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
        self._sheets: dict[bytes, Scoresheet] = {}
        self._expected: tuple[list[Fit], Collection[str]] = [], ()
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
        """``sampled`` takes the sample's rows, and ``choosing`` charges for noise."""
        assert fit.labels is not None
        choosing = choosing and bool(fit.labels.min() < 0)
        sampled = self.sample.complete or (sampled and not self.exact)
        own = not sampled and (fit.model or fit is self._winner)
        same = (fit, fit is self._winner) if own else by_size(fit.labels).tobytes()
        if (key := (same, index, sampled, choosing)) not in self._scores:
            try:
                sheet = self._sampled(fit) if sampled else self.extended(fit)[0]
                score = choosing_score(sheet, index) if choosing else sheet.score(index)
                self._scores[key] = self._for_all_rows(score, index, sheet)
            except ValueError as error:
                self._scores[key] = Score(None, reason=str(error))
        return self._scores[key]

    def expect(self, fits: Iterable[Fit], names: Collection[str]) -> None:
        """Once one of these is scored on the sample, one pass over the pairs serves them all."""
        self._expected = [fit for fit in fits if fit.labels is not None], names

    def _sampled(self, fit: Fit) -> Scoresheet:
        expected, names = self._expected
        if fit in expected:
            self._expected = [], ()
            score_together(dict.fromkeys(map(self._sheet, expected)), names)
        return self._sheet(fit)

    def _sheet(self, fit: Fit) -> Scoresheet:
        assert fit.labels is not None
        if (key := (codes := by_size(fit.labels)).tobytes()) not in self._sheets:
            rows = self._nearest if self.sample.complete else slice(None)
            weights = None if self._weights is None else self._weights[self.sample.index][rows]
            self._sheets[key] = Scoresheet(self._part, codes[rows], weights=weights)
        return self._sheets[key]

    @lazy
    def _part(self) -> MetricSpace:
        return self.space if self.sample.complete else self.space.subset(self.sample.index)

    def _for_all_rows(self, score: Score, index: str, sheet: Scoresheet) -> Score:
        """What a sample's score says of all rows."""
        growth = self.space.rows / len(sheet.codes)
        if growth == 1 or score.value is None:
            return score
        if index == "silhouette":
            error = sheet.silhouettes.value.std() * np.sqrt((1 - 1 / growth) / len(sheet.codes))
            return score._replace(margin=float(_ERRORS_AT_99 * error))
        return Score(score.value * growth) if index in _GROW_WITH_ROWS else score

    def candidates(
        self, reasons: dict[Fit, str | None], shown: Collection[Fit], by: str
    ) -> list[Candidate]:
        """``reasons`` has every fit, the winner first. It is scored last, to keep its sheet."""
        self._winner, self._latest = next(iter(reasons)), None
        self.expect([fit for fit in reasons if fit in shown or self.exact], ["silhouette"])
        return [
            self._candidate(fit, reason, fit in shown, by)
            for fit, reason in reversed(reasons.items())
        ][::-1]

    def _candidate(self, fit: Fit, reason: str | None, shown: bool, by: str) -> Candidate:
        plain = fit.name, fit.algorithm.name, fit.k, fit.settings
        if fit.labels is None:
            return Candidate(*plain, reason=reason)
        if reason is None:
            sheet = self.extended(fit)[0]
            score_together([sheet])
            return Candidate(*plain, sheet.scores(), float(np.mean(sheet.codes >= 0)))
        everything = self.exact or (shown and self.space.rows <= FEW_ROWS)
        scores = {
            name: self.score(fit, name, sampled=name != by)
            if everything or name == by or (shown and name not in COSTLY)
            else (NOT_WINNER if shown else NOT_SCORED)
            for name in INDICES
        }
        return Candidate(*plain, scores, float(np.mean(fit.labels >= 0)), reason)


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
