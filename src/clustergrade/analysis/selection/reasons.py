"""Why a partition won or lost, in words."""

from collections.abc import Sequence

from clustergrade.analysis.constants import HANDFUL, LEAST_DIP
from clustergrade.analysis.density.borders import is_testable
from clustergrade.analysis.noise import COUNTS_NOISE
from clustergrade.analysis.selection.ranking import Contender, Ranker
from clustergrade.indices.registry import INDICES


def runner_up(ordered: Sequence[Contender]) -> Contender | None:
    """The best that is not the winner's own partition over again."""
    return next((other for other in ordered[1:] if not other.same_as(ordered[0])), None)


def why_it_won(ranker: Ranker, ordered: Sequence[Contender], by: str, chooser: str) -> str:
    """``by`` is what the user asked for, and ``chooser`` what chose."""
    winner = ordered[0]
    if by != "auto" and (score := winner.score(by)).value is None:
        raise ValueError(f"{INDICES[by].title} cannot choose here. {score.reason}")
    if len(ordered) == 1:
        return "It is the only candidate."
    if chooser == "auto":
        merit = ranker.merit(winner)
        if merit.borders.dip < LEAST_DIP:
            return "It leads the candidates, but the dips between its clusters are faint."
        borders = [
            merit.borders.border(merge) for merge in merit.borders.merges if merge.information
        ]
        where = "many of" if any(border.cut for border in borders) else "all of"
        agreed = f", and another kind of method matches it to {merit.agreement:.0%}"
        return f"The rows thin out between {where} its groups{agreed * (merit.agreement > 0)}."
    if winner.handful:
        return "Every candidate makes a cluster of a handful of rows; this one scores best."
    if by != "auto":
        best = "highest" if INDICES[by].direction > 0 else "lowest"
        title = "silhouette" if by == "silhouette" else INDICES[by].title
        tiny = any(each.handful for each in ordered)
        among = "those with no tiny cluster" if tiny else f"{len(ordered)} candidates"
        return f"It has the {best} {title} of {among}{_charge(ordered, by)}."
    if not is_testable(ranker.sample):
        return f"Under {3 * HANDFUL} distinct rows show no valley, so the highest silhouette wins."
    among = " among k-means" if winner.round and not all(each.round for each in ordered) else ""
    return f"No valley of low density divides any candidate; this has the best silhouette{among}."


def why_it_lost(ranker: Ranker, loser: Contender, winner: Contender, by: str, chooser: str) -> str:
    if loser.same_as(winner):
        return f"same clusters as {winner.name}"
    if chooser == "auto":
        lost, won = ranker.merit(loser), ranker.merit(winner)
        if lost.borders.handful:
            return "has a cluster of only a few rows"
        if lost.value >= won.value and loser.clustered < winner.clustered:
            share = f"{1 - loser.clustered:.0%}" if loser.clustered < 0.99 else "some"
            return f"leaves {share} of the rows as noise"
        if lost.cuts > won.cuts:
            return "cuts through more dense ground"
        if loser.k < winner.k:
            return "tells fewer groups apart"
        return "less agreed on" if lost.agreement < won.agreement else "its borders are less clean"
    if loser.handful and not winner.handful:
        return "has a cluster of only a few rows"
    if by == "auto" and winner.round and not loser.round:
        return "no valleys to beat k-means with"
    index = INDICES[chooser]
    if loser.score(chooser).value is None:
        return f"has no {index.title} score"
    worse = "lower" if index.direction > 0 else "higher"
    return f"{worse} {index.title}{_charge([loser, winner], chooser)}"


def _charge(contenders: Sequence[Contender], by: str) -> str:
    charged = by not in COUNTS_NOISE and any(each.clustered < 1 for each in contenders)
    return ", once noise is counted" if charged else ""
