"""What k-means scores on look-alike data without groups, and the verdict that follows."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri
from scipy.stats import rankdata
from sklearn.cluster import KMeans

from clustergrade.analysis.search.evidence import LEAST_MEAN_DIP
from clustergrade.analysis.search.records import Codes, Verdict
from clustergrade.analysis.search.rule import Contender
from clustergrade.analysis.search.sample import Sample
from clustergrade.distances.space import MetricSpace
from clustergrade.indices.scoresheet import Scoresheet
from clustergrade.parallel.executor import run
from clustergrade.utils.typing import Doubles

# Silhouettes of this many rows vary by about 0.01, and need no compiled code.
LOOK_ALIKE_ROWS = 1000
# Data without groups has many partitions that are about equally good, so few starts will do.
RESTARTS = 3
# Even spreads, skewed or not, rarely score this far above their look-alike.
LEAST_LIFT = 0.08
# Too few rows to test: the silhouettes that random points of that number seldom reach.
TINY_CLEAR, TINY_OVERLAPPING = 0.7, 0.6


class Null(NamedTuple):
    """``within`` is the share of the variance that lies inside the clusters."""

    silhouette: float
    davies_bouldin: float | None
    within: float


def look_alike(rows: Doubles, generator: np.random.Generator) -> Doubles:
    """A Gaussian copula: each column's own values and the same rank correlations, in one group."""
    count = len(rows)
    scores = ndtri(rankdata(rows, axis=0) / (count + 1))
    drawn = generator.standard_normal((count, count)) @ (scores - scores.mean(axis=0))
    places = drawn.argsort(axis=0).argsort(axis=0)
    return np.take_along_axis(np.sort(rows, axis=0), places, axis=0)


class Baseline:
    def __init__(self, sample: Sample) -> None:
        generator = np.random.default_rng(sample.seed)
        self._seed = sample.seed
        self._places = np.sort(generator.permutation(len(sample.rows))[:LOOK_ALIKE_ROWS])
        self._rows = sample.rows[self._places]
        self._twin = look_alike(self._rows, generator)
        self._nulls: dict[int, Null | None] = {}

    def at(self, ks: Iterable[int]) -> dict[int, Null]:
        ks, distinct = list(ks), len(np.unique(self._twin, axis=0))
        new = [k for k in ks if k not in self._nulls and k < distinct]
        found = run(_null, new, (self._twin, self._seed), title="Baseline", remote=True)
        self._nulls |= dict(zip(new, found, strict=True))
        return {k: null for k in ks if (null := self._nulls.get(k))}

    def lift(self, codes: Codes) -> float:
        """How far the partition's silhouette stands above k-means' on the look-alike."""
        k, own = int(codes.max()) + 1, codes[self._places]
        if own.min() == own.max() or not (null := self.at([k]).get(k)):
            return 0.0
        score = Scoresheet(MetricSpace(self._rows), own).score("silhouette")
        return (score.value or 0.0) - null.silhouette


def _null(shared: tuple[Doubles, int], k: int) -> Null:
    rows, seed = shared
    model = KMeans(k, n_init=RESTARTS, random_state=seed).fit(rows)
    sheet = Scoresheet(MetricSpace(rows), model.labels_)
    within = float(model.inertia_ / (rows.var(axis=0).sum() * len(rows)))
    return Null(sheet.score("silhouette").value or 0.0, sheet.score("davies_bouldin").value, within)


def verdict_of(
    winner: Contender, rivals: Sequence[Contender], baseline: Baseline, testable: bool
) -> Verdict:
    """Where a rival shows groups, the data has them, however the winner came to be chosen."""
    if not testable:
        silhouette = 0.0 if winner.handful else winner.score("silhouette").value or 0.0
        if silhouette >= TINY_CLEAR:
            return "clear"
        return "overlapping" if silhouette >= TINY_OVERLAPPING else "none"
    evidence = winner.evidence
    if evidence.merit > 0 and evidence.divided and not evidence.vouched:
        return "clear"
    if any(each.evidence.shows_groups for each in (winner, *rivals)):
        return "overlapping"
    # A ring or a moon has lift too, since its look-alike is not hollow. But it has no dips.
    dips = evidence.dip >= LEAST_MEAN_DIP and not winner.handful
    return "overlapping" if dips and baseline.lift(winner.codes) >= LEAST_LIFT else "none"
