"""The borders of a whole partition, and how much information lies across each."""

from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.special import entr

from clustergrade.analysis.constants import HANDFUL, MERGED_DIP
from clustergrade.analysis.density.border import NO_VALLEY, Border, measure
from clustergrade.analysis.density.lattice import LEAST_SUPPORT, support
from clustergrade.analysis.geometry.subsample import WorkingSample
from clustergrade.utils.lazy import lazy
from clustergrade.utils.typing import Integers

# The fewest rows from which a cluster has a middle and an edge.
_MEASURABLE = 4
# A surer z-score than this counts no more, so that one border cannot speak for all.
_SUREST = 6.0


def is_testable(sample: WorkingSample) -> bool:
    return len(sample.counted) >= 3 * HANDFUL


class Merge(NamedTuple):
    """Two clusters that touch, and the entropy that is lost by joining them."""

    first: int
    second: int
    links: int
    information: float


class Borders:
    """``labels`` are those of the sample's rows, with no noise.

    Clusters are joined one by one, the most linked first, which tests k - 1 borders and not all
    pairs. What is left of ``information`` then lies between groups that touch nowhere.
    """

    def __init__(self, sample: WorkingSample, labels: Integers) -> None:
        self.sample, self.codes = sample, labels[sample.counted].astype(np.intp)
        self.sizes = np.bincount(self.codes, minlength=2)
        self._shares = np.where(self.sizes >= _MEASURABLE, self.sizes / len(self.codes), 0)
        self.information = float(entr(self._shares).sum())
        # One cluster and some outliers have no border to speak of.
        self.handful = bool(np.sort(np.bincount(labels, minlength=2))[-2] < sample.smallest)

    @lazy
    def merges(self) -> list[Merge]:
        k, ends = len(self.sizes), np.sort(self.codes[self.sample.graph.links], axis=0)
        ends = ends[:, ends[0] != ends[1]]
        pairs, links = np.unique(ends[0] * k + ends[1], return_counts=True)
        a, b = np.divmod(pairs, k)
        order = np.argsort(-links / np.sqrt(self.sizes[a] * self.sizes[b]), kind="stable")
        joined, shares, merges = DisjointSet(range(k)), self._shares.tolist(), []
        for first, second, count in np.array([a, b, links]).T[order].tolist():
            p, q = shares[joined[first]], shares[joined[second]]
            if joined.merge(first, second):
                shares[joined[first]] = p + q
                merges.append(Merge(first, second, count, float(entr(p) + entr(q) - entr(p + q))))
        return merges

    @lazy
    def lattice(self) -> bool:
        """Whether the clusters rest on categories that the other columns do not bear out."""
        return is_lattice(self.sample, np.arange(len(self.codes)), self.codes)

    def border(self, merge: Merge) -> Border:
        if not self._shares[list(merge[:2])].all():
            return NO_VALLEY
        first, second = (np.flatnonzero(self.codes == code) for code in merge[:2])
        return between(self.sample, first, second, merge.links)

    @property
    def dip(self) -> float:
        """The borders' mean z-score, discounted where neighbours lie in other clusters.

        In many columns an algorithm can carve clumps out of pure noise, but not tight ones, nor
        any with surer dips than a merged cluster needs.
        """
        if self.handful or np.count_nonzero(self._shares) < 2 or self.lattice:
            return 0.0
        short = sum(
            m.information * (_SUREST - min(self.border(m).dip, _SUREST)) for m in self.merges
        )
        inside, by_chance = self.sample.graph.mixing(self.codes)
        mean = max(_SUREST - short / self.information, 0.0)
        return mean - min(mean, MERGED_DIP) * (1 - inside) / (1 - by_chance)


def is_lattice(sample: WorkingSample, nodes: Integers, codes: Integers) -> bool:
    if sample.layout is None:
        return False
    return support(sample.given[sample.counted[nodes]], sample.layout, codes) < LEAST_SUPPORT


def between(sample: WorkingSample, first: Integers, second: Integers, links: int) -> Border:
    """Of two sets of the graph's nodes. Many candidates share a pair, which is measured once."""
    if first[0] > second[0]:
        first, second = second, first
    known, key = sample.shared(_known), (hash(first.tobytes()), hash(second.tobytes()))
    if key not in known:
        thinness = min(float(sample.graph.thinness[np.append(first, second)].mean()), 1.0)
        points, laid_out = sample.points, sample.projection is None
        known[key] = measure(points[first], points[second], links, thinness, laid_out)
    return known[key]


def _known(sample: WorkingSample) -> dict[tuple[int, int], Border]:
    return {}
