"""How sure we can be that a valley of low density runs between two clusters that touch."""

from math import log, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, triu
from scipy.spatial.distance import cdist

from clustergrade.analysis.search.axis import Dip, dip_between, excess
from clustergrade.analysis.search.records import Codes
from clustergrade.analysis.search.sample import neighbour_finder
from clustergrade.utils.typing import Doubles

Places = NDArray[np.intp]

# The z-score at which a border counts as a valley. Each test below is scaled to it.
CLEAR = 2.5
# Two rows are linked when each is among the other's nearest LINKED rows.
LINKED = 20
# A dip along a line must be CLEAR. That it is deep, and that it shows in balls too, which hold
# fewer rows, need be less sure by these amounts.
DEPTH_LEEWAY = 1.5
BALL_LEEWAY = 1.0
# The sizes of the balls laid on the border, in rows, and the most rows counted in a cluster's.
BALLS = (10, 20)
COUNTED = 80
# A cluster's density is what its densest tenth reach: its peak, less the luck of one row.
DENSEST = 0.1
# Algorithms put borders where rows happen to be sparse, so one sparse spot proves little on a
# border that many links cross, and more at a neck. A cut through m evenly spread rows crosses
# about 9√m links. The ball's z-score gains this much for each factor e by which the links fall
# short of √m, up to a limit, and loses as much for each by which they exceed it.
Z_PER_NECK = 2.0
MOST_FOR_NECK = 1.0
# The border's densest spot is sought among this many links, those with the densest ends.
SADDLE_LINKS = 16
# A gap counts when no link across it ranks under NARROWEST_GAP, and is clear when GAP_ROWS rows
# line it. A chance break in a thin curve is lined by about a dozen.
NARROWEST_GAP = 4
GAP_ROWS = 40
# Among n rows along a curve, chance leaves breaks that links of rank up to about 2 ln n cannot
# cross, and each further rank halves that chance. A gap is clear SPARE_RANKS beyond, where one
# line in twenty has one by chance, and each rank is worth this much z.
SPARE_RANKS = 2
Z_PER_RANK = 0.5


class Border(NamedTuple):
    """``strength`` is the best z-score of the three tests: axis, ball and gap."""

    first: int
    second: int
    strength: float
    dip: Dip
    rows: int  # in both clusters


class Terrain:
    """The rows' neighbourhoods, found once. Pairs of clusters that recur are measured once too."""

    def __init__(self, rows: Doubles) -> None:
        self.rows = rows
        count = len(rows)
        self.distances, self.neighbours = neighbour_finder(rows).kneighbors(
            n_neighbors=min(COUNTED, count - 1)
        )
        near = self.neighbours[:, :LINKED]
        ranks = np.broadcast_to(np.arange(1, near.shape[1] + 1), near.shape)
        starts = np.arange(0, near.size + 1, near.shape[1])
        ranked = csr_array((ranks.ravel(), near.ravel(), starts), shape=(count, count))
        links = triu(ranked.maximum(ranked.T).multiply(ranked.minimum(ranked.T) > 0))
        links.eliminate_zeros()
        self._ends, self._ranks = np.array(links.coords), links.data
        self._balls = np.minimum(BALLS, self.distances.shape[1])
        self._profiles: dict[int, Doubles] = {}
        self._pairs: dict[tuple[int, int], tuple[float, Dip]] = {}

    def crossing(self, codes: Codes) -> float:
        """The share of the links that join rows of different clusters."""
        return float(np.mean(codes[self._ends[0]] != codes[self._ends[1]]))

    def borders(self, codes: Codes) -> list[Border]:
        """Every two clusters that touch. ``codes`` run from 0, with no noise and none unused."""
        members = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
        names = [hash(rows.tobytes()) for rows in members]
        sides = codes[self._ends]
        links = np.flatnonzero(sides[0] != sides[1])
        pairs = sides[:, links].min(axis=0) * len(members) + sides[:, links].max(axis=0)
        found = []
        for pair in np.unique(pairs):
            a, b = divmod(int(pair), len(members))
            key = min(names[a], names[b]), max(names[a], names[b])
            if key not in self._pairs:
                self._pairs[key] = self._measure(members[a], members[b], links[pairs == pair])
            found.append(Border(a, b, *self._pairs[key], len(members[a]) + len(members[b])))
        return found

    def _measure(self, first: Places, second: Places, links: Places) -> tuple[float, Dip]:
        if first[0] > second[0]:
            first, second = second, first
        dip = dip_between(self.rows[first], self.rows[second])
        axis = min(dip.shallow, dip.deep + DEPTH_LEEWAY, dip.in_balls + BALL_LEEWAY)
        gap = self._gap(links, len(first) + len(second))
        return max(axis, self._ball(first, second, links), gap), dip

    def _ball(self, first: Places, second: Places, links: Places) -> float:
        """Lay the smallest ball that holds q rows on the border, then on each cluster's peak."""
        ends = self._ends[:, links]
        radii = self.distances[ends[:, :, None], self._balls - 1].max(axis=0)
        densest = np.argsort(radii[:, 0], kind="stable")[:SADDLE_LINKS]
        middles = self.rows[ends[:, densest]].mean(axis=0)
        near = self.rows[np.unique(self.neighbours[ends[:, densest], : 2 * BALLS[-1]])]
        around = np.sort(cdist(middles, near), axis=1)[:, self._balls - 1]
        saddle = np.maximum(radii[densest], around).min(axis=0)
        peaks = np.min([self._profile(c).searchsorted(saddle, "right") for c in (first, second)], 0)
        neck = Z_PER_NECK * log(sqrt(min(len(first), len(second))) / len(links))
        return max(map(excess, peaks, self._balls)) + min(neck, MOST_FOR_NECK)

    def _profile(self, rows: Places) -> Doubles:
        """The radius that holds 1, 2, ... rows of this cluster where it is dense."""
        name = hash(rows.tobytes())
        if name not in self._profiles:
            inside = np.zeros(len(self.rows), bool)
            inside[rows] = True
            own = np.where(inside[self.neighbours[rows]], self.distances[rows], np.inf)
            own.sort(axis=1)
            place = int(DENSEST * len(rows))
            self._profiles[name] = np.partition(own, place, axis=0)[place]
        return self._profiles[name]

    def _gap(self, links: Places, rows: int) -> float:
        """An empty strip that is too wide, or runs on for too long, to be chance."""
        ranks = self._ranks[links]
        narrowest = int(ranks.min())
        # Chance has the whole sample to work in, and this pair's share of it: n lies between.
        wide = CLEAR + Z_PER_RANK * (narrowest - log(rows * len(self.rows)) - SPARE_RANKS)
        if narrowest < NARROWEST_GAP:
            return float(wide)
        lining = np.unique(self._ends[:, links[ranks <= 2 * narrowest]])
        return float(max(wide, CLEAR * sqrt(len(lining) / GAP_ROWS)))
