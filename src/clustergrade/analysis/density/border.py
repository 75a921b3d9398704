"""The border test: how much thinner the rows lie between two clusters than inside them."""

from math import inf, log
from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist
from scipy.special import xlogy

from clustergrade.analysis.constants import DEPTH, HANDFUL, LINKS, MOST_FROM_LINE, SURE, THIN
from clustergrade.utils.typing import Doubles, Integers

# Discs are laid on this many spots of each cluster and of the border, and hold at most this many
# rows. More cost time and tell no more.
_SPOTS, _FULLEST = 24, 400


class Dip(NamedTuple):
    """Rows in a window on the sparser cluster's peak, and in as large a one on the border."""

    peaks: Integers
    valleys: Doubles

    def z(self, depth: float = 1.0) -> float:
        """That at some window size, the valley has under ``depth`` times the peak's density."""
        peak, valley = self.peaks, self.valleys
        mean = (peak + valley) / (1 + depth)
        deviance = 2 * (xlogy(peak, peak / mean) + xlogy(valley, valley / (mean * depth)))
        return float((np.sqrt(deviance.clip(0)) * np.sign(depth * peak - valley)).max())


class Border(NamedTuple):
    """Three views of one border. The line sees compact groups in any number of columns, but a
    bent cluster piles up along any line; the plane sees bent and nested shapes; and ``neck``, the
    log of the links that a cut would cross over those that do, sees narrow gaps and bridges.
    """

    line: Dip
    straightness: float
    plane: Dip
    rows: int  # of the smaller cluster
    links: float
    thinness: float

    @property
    def neck(self) -> float:
        expected = (1 - self.thinness) * log(self.rows) + LINKS - THIN * self.thinness
        return expected - log(max(self.links, 1))

    @property
    def strength(self) -> float:
        """Above 0 there is more likely a deep valley than not."""
        line = self.straightness * min(max(self.line.z(DEPTH), -MOST_FROM_LINE), MOST_FROM_LINE)
        return line + self.plane.z(DEPTH) + self.neck

    @property
    def cut(self) -> float:
        """From 0 for a valley to 1 for a cut through dense ground."""
        return min(max((SURE - self.strength) / (2 * SURE), 0.0), 1.0)

    @property
    def dip(self) -> float:
        """The z-score for a dip of any depth."""
        return max(self.straightness * self.line.z(), self.strength)

    @property
    def density(self) -> float:
        """At the border, as a share of that at the lower peak."""
        return min(float((dip.valleys / dip.peaks).min()) for dip in (self.line, self.plane))


# For clusters too small to show anything.
NO_VALLEY = Border(
    Dip(np.ones(1, int), np.ones(1)), 1.0, Dip(np.ones(1, int), np.ones(1)), 1, inf, 0.0
)


def measure(first: Doubles, second: Doubles, links: int, thinness: float, laid_out: bool) -> Border:
    """``links`` of the neighbour graph join the two, and ``thinness`` is 1 / their dimension.

    Rows that were ``laid_out`` from distances have lesser axes that are curved images of the
    leading ones. Fisher's direction would build a step from those, so it is held to the centroids'.
    """
    view, rows = _view(first, second, laid_out), min(len(first), len(second))
    sides = view[: len(first)], view[len(first) :]
    counts = rows >> np.arange(1, rows.bit_length())
    counts = np.unique(counts[(counts >= HANDFUL * 0.8) | (counts == counts[0])].clip(1, _FULLEST))
    curve = _curve(first, second)
    return Border(
        _dip(sides[0][:, :1], sides[1][:, :1], counts[-1:]),
        _straightness(*sides) * (1 - curve),
        _dip(*sides, counts[::-1]),
        rows,
        links,
        max(thinness, curve),
    )


def _view(first: Doubles, second: Doubles, laid_out: bool) -> Doubles:
    """Places along Fisher's direction, and along the widest direction across it.

    A row is placed by the line fitted without it. With many columns it would otherwise pull the
    line its own way, and so open a valley that is not there.
    """
    rows = np.vstack([first, second])
    rows -= rows.mean(axis=0)
    rows /= abs(rows).max() or 1
    (count, width), scatter = rows.shape, rows.T @ rows
    side = (np.arange(count) >= len(first)) - len(second) / count
    apart = side @ rows
    spread = scatter.trace() - apart @ apart / (side @ side)
    ridge = spread if laid_out else spread / count * min(1, width / count)
    inverse = np.linalg.inv(scatter + max(ridge, 1e-9 * count) * np.eye(width))
    leverage = np.einsum("ij,ij->i", rows @ inverse, rows) + 1 / count
    length = np.linalg.norm(weights := inverse @ apart) or 1.0
    fitted = rows @ weights
    pull = leverage * (side - fitted) / (1 - leverage)
    # Taking it back may bring the two together, but must not push nested ones through each other.
    along = (fitted - pull * min(1, (side @ fitted) / max(side @ pull, 1e-300))) / length
    flat = np.eye(width) - np.outer(weights, weights) / length**2
    widest = eigh(flat @ scatter @ flat, subset_by_index=(width - 1,) * 2, check_finite=False)[1]
    return np.column_stack([along, rows @ (flat @ widest)])


def _curve(first: Doubles, second: Doubles) -> float:
    """Near 1 where two long clusters lie end to end. Noise can hide that from near neighbours."""
    curve = 1.0
    line = second.mean(axis=0) - first.mean(axis=0)
    for side in first, second:
        rows = side - side.mean(axis=0)
        scatter, axis = rows.T @ rows, line
        for _ in range(2):  # from the line between them towards its own longest axis
            axis = scatter @ axis
            axis /= np.linalg.norm(axis) or 1
        along = float(axis @ scatter @ axis)
        across = float(np.linalg.norm(scatter - along * np.outer(axis, axis)))
        end_to_end = 2 * abs(axis @ line) > np.linalg.norm(line) and across > 1e-12 * along > 0
        curve = min(curve, max(1 - 2 * across / along, 0.0) if end_to_end else 0.0)
        if not curve:
            break
    return curve


def _straightness(first: Doubles, second: Doubles) -> float:
    """Near 0 if, in either cluster, a parabola across the line explains the place along it."""
    sides = [side - side.mean(axis=0) for side in (first, second)]
    square, product = sides[0][:, 0] @ sides[0] + sides[1][:, 0] @ sides[1]
    unexplained = 1.0
    for along, across in (side.T for side in sides):
        across = across - product / (square or 1) * along  # a slant that both share is no bend
        terms = np.vander(across / (abs(across).max() or 1), 3)
        residual = along - terms @ np.linalg.lstsq(terms.T @ terms, along @ terms)[0]
        by_chance = max(len(along) - 3, 1) / (len(along) - 1)
        unexplained = min(unexplained, residual @ residual / (along @ along or 1) / by_chance)
    return float(unexplained**2)


def _dip(first: Doubles, second: Doubles, counts: Integers) -> Dip:
    """Each disc is as wide as it takes to hold that count where the sparser cluster is dense."""
    radii = np.maximum(_reach(first, counts), _reach(second, counts))[:, None, None]
    fewer, more = sorted((first, second), key=len)
    tree = cKDTree(fewer, balanced_tree=False, compact_nodes=False)
    gaps, nearest = map(np.asarray, tree.query(more))
    closest = gaps.argsort(kind="stable")[:_SPOTS]
    spots = (more[closest] + fewer[nearest[closest]]) / 2
    a, b = ((cdist(spots, side, "sqeuclidean") <= radii).sum(axis=2) for side in (first, second))
    # The harmonic mean: a dense side must not make up for an empty one.
    return Dip(counts, (4 * a * b / np.maximum(a + b, 1)).max(axis=1))


def _reach(side: Doubles, counts: Integers) -> Doubles:
    squares = np.sort(cdist(side[:_SPOTS], side, "sqeuclidean"), axis=1)[:, counts]
    # Not the densest spot, which owes too much to luck.
    return np.asarray(np.sort(squares, axis=0)[len(squares) // 5])
