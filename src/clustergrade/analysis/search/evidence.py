"""What speaks for a partition: how much of what it tells apart is divided by valleys."""

from math import log
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from clustergrade.analysis.search.fits import size_order
from clustergrade.analysis.search.records import Codes
from clustergrade.analysis.search.sample import Sample
from clustergrade.analysis.search.trees import Paths
from clustergrade.analysis.search.valleys import BALL_LEEWAY, CLEAR, Border, Terrain
from clustergrade.inputs.arrays.labels import NOISE
from clustergrade.utils.lazy import lazy
from clustergrade.utils.typing import Doubles

# With fewer rows than this no density can be measured.
LEAST_ROWS = 30
# A border earns from -1 to 1 as its z-score passes from CLEAR - 1 to CLEAR + 1. Beyond that it
# earns a little more, up to a limit, and links that are cut cost a little: so of two like
# partitions, the one with the cleaner borders wins.
BONUS_PER_Z = 0.04
BONUS_LIMIT = 5.0
COST_OF_LINKS = 2.0
# Slices of one group seldom reach this mean z-score for a dip. No one border counts for more
# than the second.
LEAST_MEAN_DIP = 1.2
SUREST_DIP = 4.0
# A witness adds this much to the z-score of a dip between two clusters of up to FEW_ROWS rows,
# and less in proportion for more: with many rows, real groups show their dip unaided. With these,
# groups 4σ apart pass from about 30 rows each, and slices of a ring do not.
ALLOWANCE = 2.0
FEW_ROWS = 100
# A mixture also strings parts like beads along a curve. The borders between beads have a mean
# z-score under this for a dip, and then no witness is heard.
BEADS = 1.4


class Trust(NamedTuple):
    """Where a witness vouches for the clusters, a dip need not be deep.

    ``leeway`` takes the place of the valley test's own BALL_LEEWAY.
    """

    leeway: float
    allowance: float = ALLOWANCE

    def strength(self, border: Border) -> float:
        dip = min(border.dip.shallow, border.dip.in_balls + self.leeway)
        return max(border.strength, dip + self.allowance * min(1, FEW_ROWS / border.rows))

    def strengths(self, merges: list[Border]) -> Doubles:
        """With infinity last, for the groups that touch nowhere."""
        return np.array([*map(self.strength, merges), np.inf])


UNVOUCHED = Trust(BALL_LEEWAY, -np.inf)
_ANY_DIP = Trust(BALL_LEEWAY, 0.0)


class Evidence(NamedTuple):
    """``merit`` is above 0 where valleys outweigh cuts through dense ground.

    ``groups`` is how many remain once clusters with no valley between them are merged, and
    ``smallest`` the rows of the smallest cluster. ``dip`` is the borders' mean z-score for a dip of
    any depth, and ``vouched`` says that the merit rests on a witness.
    """

    merit: float
    clusters: int
    groups: int
    smallest: int
    dip: float = -np.inf
    vouched: bool = False

    @property
    def divided(self) -> bool:
        return self.groups == self.clusters > 1

    @property
    def shows_groups(self) -> bool:
        """A witness may choose the partition, but cannot alone prove that there are groups."""
        return self.merit > 0 and (not self.vouched or self.dip >= LEAST_MEAN_DIP)


class Judge:
    """Weighs any number of partitions of one sample, whose columns it measures in ``units``."""

    def __init__(self, sample: Sample, units: Doubles | float = 1.0) -> None:
        self.sample, self._units = sample, units
        self.able = len(sample.untied[0]) >= LEAST_ROWS
        self._weighed: dict[tuple[bytes, Trust], Evidence] = {}

    @lazy
    def paths(self) -> Paths:
        return Paths(self.sample.rows)

    @lazy
    def _terrain(self) -> Terrain:
        return Terrain(self.sample.untied[1] / self._units)

    def whole(self, labels: Codes) -> Codes:
        """Every row in a cluster, numbered so that equal partitions have equal codes."""
        labels = labels if labels.min() > NOISE else self.paths.joined(labels)
        return size_order(labels)[labels]

    def weigh(self, codes: Codes, trust: Trust = UNVOUCHED) -> Evidence:
        """``codes`` come from ``whole``."""
        key = codes.tobytes(), trust
        if key not in self._weighed:
            self._weighed[key] = self._weigh(codes, trust)
        return self._weighed[key]

    def _weigh(self, codes: Codes, trust: Trust) -> Evidence:
        clusters, smallest = int(codes.max()) + 1, int(np.bincount(codes).min())
        counted = codes[self.sample.untied[0]]
        # A handful of rows earns nothing, and takes nothing away from the other clusters.
        handful = np.bincount(counted, minlength=clusters) < self.sample.smallest
        if not self.able or np.count_nonzero(~handful) < 2:
            return Evidence(-np.inf, clusters, 1, smallest)
        if handful.any():
            counted = self.whole(np.where(handful[codes], NOISE, codes))[self.sample.untied[0]]
        borders = self._terrain.borders(counted)
        shares = np.bincount(counted) / len(counted)
        merges, worth = _merges(shares, borders, trust)
        doubtful = [max(border.dip.shallow, 0) for border in merges if border.strength < CLEAR]
        if trust != UNVOUCHED and doubtful and np.mean(doubtful) < BEADS:
            return self.weigh(codes)
        lead = trust.strengths(merges) - CLEAR
        earned = lead.clip(-1, 1) + BONUS_PER_Z * lead.clip(0, BONUS_LIMIT)
        merit = float(worth @ earned) - COST_OF_LINKS * self._terrain.crossing(counted)
        groups = len(shares) - int(np.count_nonzero(lead < 0))
        merges, worth = _merges(shares, borders, _ANY_DIP)
        dips = _ANY_DIP.strengths(merges).clip(-SUREST_DIP, SUREST_DIP)
        dip = float(np.average(dips, weights=worth))
        return Evidence(merit, clusters, groups, smallest, dip)


def _merges(sizes: Doubles, borders: list[Border], trust: Trust) -> tuple[list[Border], Doubles]:
    """Merge clusters, weakest border first: each merge's border, and the entropy that it costs.

    One more entropy follows, that of the groups that touch nowhere.
    """
    shares, merged = sizes.tolist(), DisjointSet(range(len(sizes)))
    crossed, lost = [], []
    for border in sorted(borders, key=trust.strength):
        a, b = merged[border.first], merged[border.second]
        if merged.merge(a, b):
            together = shares[a] + shares[b]
            crossed.append(border)
            lost.append(_entropy(shares[a]) + _entropy(shares[b]) - _entropy(together))
            shares[a] = shares[b] = 0.0
            shares[merged[a]] = together
    return crossed, np.array([*lost, sum(map(_entropy, shares))])


def _entropy(share: float) -> float:
    return -share * log(share) if share else 0.0
