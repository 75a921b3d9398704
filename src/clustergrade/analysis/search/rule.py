"""The one rule by which ``find`` and ``compare`` put partitions in order, and its reasons."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np

from clustergrade.analysis.noise import COUNTS_NOISE
from clustergrade.analysis.search.evidence import LEAST_ROWS, Evidence
from clustergrade.analysis.search.records import Codes
from clustergrade.indices.registry import INDICES
from clustergrade.indices.scoresheet import Score

# With no valley to set it apart, a cluster under this share of the rows is only a tail.
TAIL_SHARE = 0.02


class Tier(IntEnum):
    """Any partition of an earlier tier beats all of a later one."""

    VALLEYS = 0
    MIXTURE = 1
    KMEANS = 2
    SCORED = 3
    TAIL = 4
    HANDFUL = 5
    UNSCORED = 6


@dataclass(frozen=True, eq=False)
class Contender:
    """``codes`` are the sample's, with no noise. ``fallback`` is its tier if it has no valleys."""

    name: str
    codes: Codes
    evidence: Evidence
    clustered: float
    handful: bool
    fallback: Tier
    score: Callable[[str], Score]
    source: Any = None

    def tier(self, by: str) -> Tier:
        if self.handful:
            return Tier.HANDFUL
        if by != "auto":
            return Tier.UNSCORED if self.score(by).value is None else Tier.SCORED
        if self.evidence.merit > 0:
            return Tier.VALLEYS
        return Tier.TAIL if self.evidence.smallest < TAIL_SHARE * len(self.codes) else self.fallback

    def same_as(self, other: "Contender") -> bool:
        return self.clustered == other.clustered and np.array_equal(self.codes, other.codes)


def in_order(contenders: Sequence[Contender], by: str) -> list[Contender]:
    """Best first. Equals keep the order that they came in."""

    def standing(contender: Contender) -> tuple[Tier, float]:
        tier = contender.tier(by)
        if tier == Tier.VALLEYS:
            return tier, -contender.evidence.merit * contender.clustered
        index = INDICES["silhouette" if by == "auto" else by]
        value = contender.score(index.name).value
        return tier, np.inf if value is None else -index.direction * value

    return sorted(contenders, key=standing)


def runner_up(ordered: Sequence[Contender]) -> Contender | None:
    """The best that is not the winner's own partition over again."""
    return next((other for other in ordered[1:] if not other.same_as(ordered[0])), None)


def why_it_won(ordered: Sequence[Contender], by: str, testable: bool) -> str:
    winner = ordered[0]
    tier, count = winner.tier(by), len(ordered)
    if by != "auto" and tier == Tier.UNSCORED:
        raise ValueError(f"{INDICES[by].title} cannot choose here. {winner.score(by).reason}")
    if tier == Tier.HANDFUL:
        return "Every candidate makes a cluster of a handful of rows; this one scores best."
    if by != "auto":
        best = "highest" if INDICES[by].direction > 0 else "lowest"
        title = "silhouette" if by == "silhouette" else INDICES[by].title
        sizeable = [each for each in ordered if not each.handful]
        among = f"{count} candidates" if len(sizeable) == count else "those with no tiny cluster"
        among += _charge(ordered, by)
        return (
            f"It has the {best} {title} of {among}." if count > 1 else "It is the only candidate."
        )
    if not testable:
        return (
            f"With under {LEAST_ROWS} rows no valley can be tested, so the highest silhouette wins."
        )
    if tier == Tier.VALLEYS:
        if winner.evidence.vouched:
            return "Density dips between its clusters, and a mixture or the indices confirm them."
        borders = "all" if winner.evidence.divided else "most"
        return (
            f"It is the finest partition with valleys of low density on {borders} of its borders."
        )
    opening = "No candidate is divided by valleys of low density"
    if tier == Tier.MIXTURE:
        return f"{opening}; this mixture describes the rows best (lowest BIC)."
    among = " among k-means" if tier == Tier.KMEANS and count > 1 else ""
    return f"{opening}; this one has the highest silhouette{among}."


def why_it_lost(loser: Contender, winner: Contender, by: str) -> str:
    tier, evidence = loser.tier(by), loser.evidence
    if loser.same_as(winner):
        return f"same clusters as {winner.name}"
    if tier in (Tier.HANDFUL, Tier.TAIL) and tier != winner.tier(by):
        return "has a cluster of only a few rows"
    if tier == Tier.UNSCORED:
        return f"has no {INDICES[by].title} score"
    if by != "auto":
        worse = "lower" if INDICES[by].direction > 0 else "higher"
        return f"{worse} {INDICES[by].title}{_charge([loser, winner], by)}"
    if winner.tier(by) == Tier.MIXTURE:
        return "no valleys, and not the best mixture"
    if winner.tier(by) != Tier.VALLEYS:
        return "lower silhouette" if tier == winner.tier(by) else "no valleys to beat k-means with"
    if evidence.merit >= winner.evidence.merit and loser.clustered < winner.clustered:
        return f"leaves {_noise(loser.clustered)} of the rows as noise"
    if cuts := evidence.clusters - evidence.groups:
        return f"{cuts} border{'s' * (cuts > 1)} without a clear valley"
    if evidence.clusters < winner.evidence.clusters:
        return "merges groups that a valley divides"
    return "its borders are less clean"


def _charge(contenders: Sequence[Contender], by: str) -> str:
    charged = by not in COUNTS_NOISE and any(each.clustered < 1 for each in contenders)
    return ", once noise is counted" if charged else ""


def _noise(clustered: float) -> str:
    return f"{1 - clustered:.0%}" if clustered < 0.99 else "some"
