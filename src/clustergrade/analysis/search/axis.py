"""The valley between two compact clusters, seen along the line that best divides them."""

from math import log, sqrt
from typing import NamedTuple

import numpy as np

from clustergrade.utils.typing import Doubles

# A deep valley has at most this share of the density of its lower bank. Two equal bell-shaped
# groups 3.2σ apart just pass; the bends and uneven stretches of one long group do not.
DEPTH = 0.6
# The border's window, as a share of the narrower bank's: it then stops short of both.
BORDER_WINDOW = 0.8
# A bent group dips along any straight line, so the dip must also show in balls around the two
# centres and the border. They are this much wider than the windows, to hold enough rows.
BALL_RADIUS = 1.5
# The balls use the line and the widest directions across it; more would only add noise.
ACROSS = 2
BORDER_ROWS = 20
# Long clusters side by side would leave the balls nearly empty. So a direction in which they lie
# abreast is squeezed, until their deviation in it is this share of the distance between them.
LONGEST = 0.5


class Dip(NamedTuple):
    """Three z-scores: that the border has under DEPTH of the density of its banks, that it has
    less at all, and that it has less also when counted in balls, which no bend deceives.
    """

    deep: float
    shallow: float
    in_balls: float


def excess(peak: float, valley: float, ratio: float = 1.0) -> float:
    """The z-score (signed root of the deviance) that ``valley`` is under ``ratio`` × ``peak``."""
    expected = (peak + valley) / (1 + ratio)
    counts = (peak, expected), (valley, expected * ratio)
    z = sqrt(max(2 * sum(seen * log(seen / mean) for seen, mean in counts if seen), 0.0))
    return z if valley < ratio * peak else -z


def dip_between(first: Doubles, second: Doubles) -> Dip:
    rows = np.vstack([first, second])
    rows -= rows.mean(axis=0)
    split = len(first)
    scatter = rows.T @ rows
    direction, along = _dividing_line(rows, scatter, split)
    ordered = np.sort(along)
    border = (ordered[split - 1] + ordered[split]) / 2
    banks = np.array([_middle(along[:split]), _middle(along[split:])])
    halves = (border - banks) * (0.5, -0.5)
    if halves.min() <= 0:
        return Dip(-np.inf, -np.inf, -np.inf)
    places, widths = np.append(banks, border), np.append(halves, BORDER_WINDOW * halves.min())
    *peaks, valley = ordered.searchsorted(places + widths) - ordered.searchsorted(places - widths)
    deep, shallow = (
        min(excess(peaks[side], valley, depth * widths[2] / widths[side]) for side in (0, 1))
        for depth in (DEPTH, 1.0)
    )
    if shallow <= 0:
        return Dip(deep, shallow, shallow)
    flat = np.eye(len(direction)) - np.outer(direction, direction)
    across = rows @ (flat @ np.linalg.eigh(flat @ scatter @ flat)[1][:, -ACROSS:])
    reach = np.sqrt((across[:split].var(axis=0) + across[split:].var(axis=0)) / 2)
    abreast = abs(across[:split].mean(axis=0) - across[split:].mean(axis=0)) < reach
    across /= np.maximum(1, abreast * reach / (LONGEST * np.ptp(banks)))
    view = np.column_stack([along, across])
    return Dip(deep, shallow, _ball_excess(view, split, places, BALL_RADIUS * halves.min()))


def _dividing_line(rows: Doubles, scatter: Doubles, split: int) -> tuple[Doubles, Doubles]:
    """Fisher's direction, shrunk towards the line between the centroids, and each row's place.

    A row is placed by the line fitted without it. With many columns it would otherwise pull the
    line its own way, and so open a valley that is not there.
    """
    count, width = rows.shape
    side = (np.arange(count) >= split) - (1 - split / count)
    apart = rows.T @ side
    spread = (np.trace(scatter) - apart @ apart / (side @ side)) / count
    ridge = max(spread, 1e-9 * np.trace(scatter), np.finfo(float).tiny ** 0.5)
    inverse = np.linalg.inv(scatter + ridge * np.eye(width))
    weights = inverse @ apart
    leverage = np.einsum("ij,ij->i", rows @ inverse, rows) + 1 / count
    length = np.linalg.norm(weights) or 1.0
    return weights / length, (rows @ weights - leverage * side) / (1 - leverage) / length


def _ball_excess(view: Doubles, split: int, places: Doubles, radius: float) -> float:
    """Rows around the emptier centre, against those around the fullest spot on the border."""
    on_border = view[np.argsort(abs(view[:, 0] - places[2]))[:BORDER_ROWS]]
    spots = np.vstack([view[:split].mean(axis=0), view[split:].mean(axis=0), on_border])
    spots[:2, 0], spots[2:, 0] = places[:2], places[2]
    beyond = radius**2 - np.einsum("ij,ij->i", spots, spots)
    squares = np.einsum("ij,ij->i", view, view) - 2 * spots @ view.T
    counts = np.count_nonzero(squares < beyond[:, None], axis=1)
    return excess(counts[:2].min(), counts[2:].max())


def _middle(values: Doubles) -> float:
    return float(np.partition(values, len(values) // 2)[len(values) // 2])
