"""The one rule by which ``find`` and ``compare`` put partitions in order."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import itemgetter

import numpy as np

from clustergrade.analysis import constants
from clustergrade.analysis.density.borders import Borders, is_testable
from clustergrade.analysis.geometry.subsample import WorkingSample
from clustergrade.analysis.selection.agreement import Consensus
from clustergrade.indices.registry import INDICES
from clustergrade.indices.scoresheet import Score
from clustergrade.utils.typing import Integers

MOST_LEVELS = 6
# Of a partition's borders, about this many are tested to rank it.
_MOST_TESTS = 20


class Merit:
    """A partition's score. Cuts only lower it, so its borders are tested one at a time, and only
    for as long as it leads: until ``settled``, ``value`` is an upper bound.
    """

    def __init__(self, sample: WorkingSample, consensus: Consensus, labels: Integers) -> None:
        self.borders = Borders(sample, labels)
        self.agreement, self.cuts = consensus.agreement(labels), 0.0
        self._mixing = sample.graph.mixing(self.borders.codes)
        self._mixture = consensus.with_mixture(labels)
        self._untested: list[tuple[float, int]] | None = None

    @property
    def support(self) -> float:
        modularity = self._mixing[0] - constants.RESOLUTION * self._mixing[1]
        return (
            self.agreement
            + constants.MODULARITY_WEIGHT * modularity
            + constants.MIXTURE_WEIGHT * self._mixture
        )

    @property
    def value(self) -> float:
        return self.support + constants.INFORMATION_WEIGHT * self.divided

    @property
    def divided(self) -> float:
        """The information that it gives, less the cost of its cuts."""
        return self.borders.information - constants.CUT_COST * self.cuts

    @property
    def settled(self) -> bool:
        return self._untested == []

    def refine(self) -> None:
        if self._untested is None:
            self._untested = sorted(self._tests())
        if self._untested:
            information, at = self._untested.pop()
            self.cuts += information * self.borders.border(self.borders.merges[at]).cut

    def _tests(self) -> list[tuple[float, int]]:
        """Each border and its information; of many, a draw in proportion that stands for all."""
        information = np.array([merge.information for merge in self.borders.merges])
        if len(information) <= _MOST_TESTS:
            return [(each, at) for at, each in enumerate(information.tolist())]
        step = information.sum() / _MOST_TESTS
        drawn = np.bincount(
            information.cumsum().searchsorted(step * (np.arange(_MOST_TESTS) + 0.5))
        )
        return [(float(step * drawn[at]), int(at)) for at in np.flatnonzero(drawn)]


@dataclass(frozen=True, eq=False)
class Contender:
    """``labels`` are the sample's, with no noise, and numbered so that equal partitions are equal.

    ``handful`` says that it rests on a cluster of a few rows. Without groups, one that is
    ``round`` makes the better slicing.
    """

    name: str
    k: int
    labels: Integers
    clustered: float
    handful: bool
    score: Callable[[str], Score]
    round: bool = True
    modelled: bool = False

    def same_as(self, other: "Contender") -> bool:
        return self.clustered == other.clustered and np.array_equal(self.labels, other.labels)


class Ranker:
    def __init__(self, sample: WorkingSample, consensus: Callable[[], Consensus]) -> None:
        self.sample, self._make_consensus = sample, consensus
        self._consensus: Consensus | None = None
        self._merits: dict[bytes, Merit] = {}

    def merit(self, contender: Contender) -> Merit:
        if (key := contender.labels.tobytes()) not in self._merits:
            self._consensus = self._consensus or self._make_consensus()
            self._merits[key] = Merit(self.sample, self._consensus, contender.labels)
        return self._merits[key]

    def order(
        self, contenders: Sequence[Contender], by: str
    ) -> tuple[list[Contender], list[Contender], str]:
        """All of them, best first; the levels; and the index that chose, or "auto" for the rule."""
        if by == "auto" and is_testable(self.sample) and len(contenders) > 1:
            leaders = _levels(contenders, self._leader, MOST_LEVELS // 2)
            # Other levels need only be well supported, or the finest would crowd out the coarse.
            supported = sorted(contenders, key=self._support, reverse=True)
            sure = leaders[:1] if self.merit(leaders[0]).divided > 0 else []
            hopeful = [*sure, supported[0], *leaders, *_levels(supported)]
            if best := next((e for e in hopeful if self._shows_groups(e, e is leaders[0])), None):
                levels = _levels([best, *leaders, *supported])
                second = self._leader([e for e in contenders if not e.same_as(best)] or [best])
                ordered = sorted(contenders, key=self._standing, reverse=True)
                return list(dict.fromkeys([best, second, *ordered])), levels, by
        index = INDICES["silhouette" if by == "auto" else by]
        slicing = by == "auto" and any(each.round and not each.handful for each in contenders)

        def standing(each: Contender) -> tuple[bool, bool, float]:
            unfit = slicing and not each.round
            value = None if unfit else each.score(index.name).value
            return each.handful, value is None, -index.direction * (value or 0)

        ordered = sorted(contenders, key=standing)
        sound = [each for each in ordered if not any(standing(each)[:2])] or ordered[:1]
        return ordered, _levels(sound), index.name

    def _shows_groups(self, contender: Contender, leads: bool) -> bool:
        """A fainter dip will do for the leader, which has more to speak for it."""
        return self.merit(contender).borders.dip >= constants.LEAST_DIP * (0.8 if leads else 1)

    def _support(self, contender: Contender) -> tuple[bool, float]:
        merit = self.merit(contender)
        # Chipping a few rows off one cluster makes a new k, but no new level.
        evenness = np.exp(merit.borders.information) / contender.k
        return not merit.borders.handful, merit.support * contender.clustered + float(evenness)

    def _standing(self, contender: Contender) -> tuple[bool, float]:
        merit = self.merit(contender)
        # Rows that it calls noise were placed for it, so it forgoes their share of the agreement.
        value = merit.value - (1 - contender.clustered) * merit.agreement
        return not merit.borders.handful, value + constants.MODEL_BONUS * contender.modelled

    def _leader(self, contenders: Sequence[Contender]) -> Contender:
        """Equals keep the order that they came in."""
        standings = [self._standing(each) for each in contenders]
        while True:
            at = standings.index(max(standings))
            merit = self.merit(contenders[at])
            if merit.settled and standings[at] == self._standing(contenders[at]):
                return contenders[at]
            if standings[at] == self._standing(contenders[at]):
                merit.refine()
            standings[at] = self._standing(contenders[at])


def _levels(
    rest: Sequence[Contender],
    leader: Callable[[Sequence[Contender]], Contender] = itemgetter(0),
    most: int = MOST_LEVELS,
) -> list[Contender]:
    """The leader, then each next leader whose k is unlike that of all before it."""
    levels: list[Contender] = []
    while rest and len(levels) < most:
        levels.append(best := leader(rest))
        rest = [e for e in rest if max(e.k, best.k) >= constants.LEVEL_STEP * min(e.k, best.k)]
    return levels
