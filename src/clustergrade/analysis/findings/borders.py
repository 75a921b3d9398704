"""What lies between two clusters: whether they touch, and whether the density falls there.

The border is compared with the geometric mean of the two sides, which does not change when one
side's rows are drawn more thinly than the other's.
"""

from collections.abc import Sequence

import numpy as np

from clustergrade.utils.lazy import lazy
from clustergrade.utils.typing import Doubles

# A line through one group rarely has fewer links than this, and noisy moons rarely more.
FEW_LINKS = 0.2
# Clusters whose rows mingle have about 16 links for each share of overlap. Interlocked moons and
# nested rings overlap along a line too, but have next to none.
LINKS_PER_OVERLAP = 4
# Rows are linked within the distance that gives a typical row this many neighbours, or half the
# root of the number of rows if that is more. With more, links jump the gap between two moons.
FEWEST_LINKS = 6
# So few neighbours stay on a thin curve even in a small sample.
NEIGHBOURS = 3
# With this many rows a column, the clusters' common covariance is known well enough to undo.
ROWS_PER_COLUMN = 5
# Half the width of the counting windows, as a share of the distance between the centroids:
# as wide as it can be while the border's window stays clear of the centroids'.
WINDOW = 0.2
# Where the centroids nearly coincide, this share of a standard deviation takes its place.
NARROWEST = 0.25
# A cluster is long only if its first axis has this share of its variance. In many columns the
# first axis of a round cluster is long too, by chance, but has a small share.
LEADING_SHARE = 1 / 3
# Both measures sink between a skewed group's peak and its tail, so that is told apart by counts
# along the line: one centre is this much denser than the other, and the line does divide them.
STEEP, SLIGHT_OVERLAP = 3, 0.1


class Border:
    """``first`` and ``second`` are drawn from two clusters of ``sizes`` rows.

    ``density`` and ``links`` are 1 or more on a line through one group, and near 0 in a valley.
    """

    def __init__(self, first: Doubles, second: Doubles, sizes: Sequence[int]) -> None:
        origin = first.mean(axis=0)
        self._sides = first, second = first - origin, second - origin
        self._along = along = _along_centroids(first, second), -_along_centroids(second, first)
        shares = _shares_on_the_way(*along)
        # Rows at the border, over those at the centres.
        self.density = _density(*shares)
        # The share of rows that are nearer to the other centroid than to their own.
        self.overlap = float((along[0] > 0).mean() + (along[1] < 0).mean()) / 2
        rows = np.dot(sizes, shares)
        low, high = sorted(rows[[0, -1]])
        thinning = high > STEEP * low and rows[2:-2].min() > low
        self.slope = bool(thinning and self.overlap < SLIGHT_OVERLAP)

    @lazy
    def links(self) -> float:
        """Neighbours across the border, over those across a cut through either cluster's middle."""
        return _links(*self._sides, self._along)

    def strays(self) -> float:
        """The share of nearest neighbours that lie across the border, on the worse side."""
        squares, border = _squares(np.vstack(self._sides)), len(self._sides[0])
        np.fill_diagonal(squares, np.inf)
        in_first = np.argpartition(squares, NEIGHBOURS, axis=1)[:, :NEIGHBOURS] < border
        return float(max(1 - in_first[:border].mean(), in_first[border:].mean()))

    def cuts_a_group(self, least_density: float) -> bool:
        enough = FEW_LINKS + LINKS_PER_OVERLAP * self.overlap
        return self.slope or (
            self.density >= least_density and self.links >= enough and self._rounded >= enough
        )

    def elongation(self, side: int) -> float:
        """A cluster's length, over its width towards the other."""
        centred = self._sides[side] - self._sides[side].mean(axis=0)
        variances = np.linalg.eigvalsh(centred.T @ centred / len(centred))
        if variances[-1] <= LEADING_SHARE * variances.sum():
            return 1.0
        return float(np.sqrt(variances[-1] / max(self._along[side].var(), 1e-18 * variances[-1])))

    @lazy
    def _rounded(self) -> float:
        """Two long clusters side by side look linked until their common shape is taken out."""
        first, second = self._sides
        if len(first) + len(second) < ROWS_PER_COLUMN * first.shape[1]:
            return self.links
        rounding = _rounding(np.vstack([first, second - second.mean(axis=0)]))
        return _links(first @ rounding, second @ rounding, self._along)


def _rounding(centred: Doubles) -> Doubles:
    variances, directions = np.linalg.eigh(centred.T @ centred)
    floor = max(1e-4 * variances[-1], np.finfo(float).tiny ** 0.5)
    matrix: Doubles = directions / np.sqrt(np.maximum(variances, floor))
    return matrix


def _along_centroids(own: Doubles, other: Doubles) -> Doubles:
    """Each row's place on the line to the other centroid, with 0 half-way.

    The row is left out of its own centroid. With many columns it would pull the line towards
    itself, and so open a valley that is not there.
    """
    centroids = (own.sum(axis=0) - own) / (len(own) - 1)
    target = other.mean(axis=0)
    lines = target - centroids
    lengths = np.maximum(np.linalg.norm(lines, axis=1), np.finfo(float).tiny)
    places: Doubles = np.einsum("ij,ij->i", own - (centroids + target) / 2, lines) / lengths
    return places


def _shares_on_the_way(first: Doubles, second: Doubles) -> Doubles:
    """The share of each cluster's rows in eleven windows, from one centre to the other."""
    centres = np.array([np.median(first), np.median(second)])
    half = max(WINDOW * np.ptp(centres), NARROWEST * min(first.std(), second.std()))
    places = np.linspace(centres[0], centres[1], 11)[:, None]
    return np.array([(abs(side - places) <= half).mean(axis=1) for side in (first, second)])


def _density(ours: Doubles, theirs: Doubles) -> float:
    ours, theirs = ours / (ours[0] or 1), theirs / (theirs[-1] or 1)
    meeting = 2 * np.sqrt((ours * theirs)[1:-1].max())
    # Stray labels make two clusters meet inside either, across a valley. The lowest of the
    # windows shows that, and is doubled because chance alone can halve it.
    return float(min(meeting, 2 * (ours + theirs).min()))


def _squares(points: Doubles) -> Doubles:
    norms = np.einsum("ij,ij->i", points, points)
    squares: Doubles = points @ (-2 * points.T)
    squares += norms
    squares += norms[:, None]
    return squares


def _links(first: Doubles, second: Doubles, along: tuple[Doubles, Doubles]) -> float:
    squares = _squares(np.vstack([first[np.argsort(along[0])], second[np.argsort(along[1])]]))
    rows, border = len(squares), len(first)
    links = min(max(FEWEST_LINKS, round(rows**0.5 / 2)), rows // 4)
    probes = np.partition(squares[:: 1 + rows // 100], links, axis=1)[:, links]
    # The allowance keeps rounding from linking only some of a set of equally distant rows.
    linked = squares <= np.median(probes) + 1e-12 * squares.max()
    cuts = [
        np.count_nonzero(linked[start : (start + stop) // 2, (start + stop) // 2 : stop]) or 1
        for start, stop in ((0, border), (border, rows))
    ]
    return float(np.count_nonzero(linked[:border, border:]) / np.sqrt(cuts[0] * cuts[1]))
