"""Whether one set of rows is really two: across a dip in density, or across an empty gap."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import cdist

from clustergrade.analysis.findings.dips import deepest_dip
from clustergrade.utils.typing import Doubles, Mask

# Each part needs this many rows and this share of them; fewer are outliers, not a group.
SMALLEST_PART = 8
SMALLEST_SHARE = 0.05
# Rows this many times farther out than nine tenths of the others are left out. In choosing axes,
# all beyond the share FULL_SAY are drawn in, or rare large values would steer them.
FAR_OUT, FULL_SAY = 3.0, 0.75
# Dips are sought in this many principal axes. In more, the search finds dips in pure noise.
AXES = 3
# The z-score that a dip must reach, by how many of their own standard deviations its two parts
# lie apart. Uniform rows, the flattest that are still one group, give parts 3.5 to 4.5 apart and
# pass the higher bar about once in 200. The lower bar is for small samples of distant groups.
APART = (4.2, 5.5)
CLEAR_DIP = (3.8, 2.6)
# A valley holds at most this share of the lower peak. Two equal groups 3.4σ apart just pass.
SHALLOWEST = 0.5
# A way round a dip is dense ground if it has this share of the rows of a ball that holds half
# the smaller part, or of a ball of FINE_BALL rows among the DENSER_ROWS. Rings give 0.9 and two
# blobs under 0.3. Ground that is UNTHINNED joins the parts wherever it lies.
DENSE_COARSE, DENSE_FINE, UNTHINNED = 0.3, 0.5, 0.85
FINE_BALL, DENSER_ROWS = 20, 0.25
# It is a way round, not through, if the straight way has at most this share of its rows.
HOLLOW = 0.25
# An empty gap counts when a strip as wide as it holds FULL_BANK rows on either bank, which chance
# gaps along a thin curve do not reach, and those rows have CROWDED_BANK neighbours within that
# width, where chance gaps through an even spread leave about 5.
FULL_BANK = 30
CROWDED_BANK = 10


class Parts(NamedTuple):
    """The smaller part's share of the rows, and the counts in the valley and the lower peak."""

    share: float
    valley: int
    peak: int


def two_parts(points: Doubles, tests: int) -> Parts | None:
    """Find two groups in ``points``. The bar rises with the number of ``tests`` being made."""
    radius = np.linalg.norm(points - np.median(points, axis=0), axis=1)
    points = points[radius <= FAR_OUT * np.quantile(radius, 0.9)]
    axes = principal_axes(points, AXES)
    if len(points) < 2 * SMALLEST_PART or axes.shape[1] == 0:
        return None
    return _across_dip(axes, tests) or _across_gap(axes)


def principal_axes(points: Doubles, most: int) -> Doubles:
    """The rows' coordinates on their leading axes, leaving out any with no spread."""
    centred = points - points.mean(axis=0)
    radius = np.linalg.norm(centred, axis=1, keepdims=True)
    reach = np.quantile(radius, FULL_SAY) or 1.0
    drawn_in = centred * (reach / np.maximum(radius, reach))
    variances, directions = np.linalg.eigh(drawn_in.T @ drawn_in)
    leading = np.flatnonzero(variances > 1e-12 * variances[-1])[::-1][:most]
    coordinates: Doubles = centred @ directions[:, leading]
    return coordinates


def _across_dip(axes: Doubles, tests: int) -> Parts | None:
    spread = axes.std(axis=0)
    directions = _two_means_directions(axes / spread) / spread[:, None]
    views = axes @ directions
    dip = deepest_dip(views)
    along = views[:, dip.view] - dip.position
    side = along > 0
    smaller = min(side.sum(), (~side).sum())
    if not _large_enough(smaller, len(side)) or dip.valley > SHALLOWEST * dip.peak:
        return None
    within = np.sqrt((along[side].var() + along[~side].var()) / 2)
    apart = np.ptp([along[side].mean(), along[~side].mean()]) / max(within, 1e-9)
    # The tail of z falls as exp(−z²/2), so this keeps false alarms level as clusters multiply.
    if dip.strength**2 < np.interp(apart, APART, CLEAR_DIP) ** 2 + 2 * np.log(max(tests / 2, 1)):
        return None
    if _way_round(axes, directions[:, dip.view], along):
        return None
    return Parts(float(smaller / len(side)), dip.valley, dip.peak)


def _large_enough(part: NDArray[np.float64] | int, rows: int) -> Mask:
    return np.greater_equal(part, max(SMALLEST_PART, SMALLEST_SHARE * rows))


def _two_means_directions(white: Doubles) -> Doubles:
    """The first axis, and where 2-means settles from each axis and each diagonal."""
    rows, columns = white.shape
    unit = np.eye(columns)
    diagonals = [unit[i] + s * unit[j] for i in range(columns) for j in range(i) for s in (1, -1)]
    directions = np.array([*unit, *diagonals]).T
    border = np.zeros(directions.shape[1])
    for _ in range(10):
        above = white @ directions > border
        count = np.clip(above.sum(axis=0), 1, rows - 1)
        total = white.T @ above
        length = np.linalg.norm(total, axis=0)
        directions = total / length
        border = (length / count - length / (rows - count)) / 2
    return np.column_stack([unit[0], directions])


def _way_round(axes: Doubles, direction: Doubles, along: Doubles) -> bool:
    """Whether dense ground, off the straight line, joins the two sides of a dip.

    Seen from the side a ring, a moon or a spiral has a dip too. The coarse ball finds the
    ground in a small sample, and the fine one finds it between the turns of a spiral.
    """
    length = np.linalg.norm(direction)
    across = principal_axes(axes - np.outer(axes @ direction, direction) / length**2, 1)
    if axes.shape[1] == 1 or across.shape[1] == 0:
        return False
    plane = np.column_stack([along / length, across])
    parts = plane[along <= 0], plane[along > 0]
    ends = np.array([p[abs(p[:, 0]) >= np.median(abs(p[:, 0]))].mean(axis=0) for p in parts])
    heights = np.append(np.interp(0.0, *ends.T), _thin(across))
    distances = cdist(np.column_stack([np.zeros_like(heights), heights]), plane)

    half = min(map(len, parts)) // 2
    coarse = (distances <= max(_reach(part, half).min() for part in parts)).sum(axis=1)
    if _is_detour(coarse, DENSE_COARSE * (half + 1)):
        return True
    if half <= FINE_BALL:
        return False
    fine = (distances <= np.quantile(_reach(plane, FINE_BALL), DENSER_ROWS)).sum(axis=1)
    # A zigzag may cross the straight way itself, with no thinning at all.
    return _is_detour(fine, DENSE_FINE * FINE_BALL) or bool(fine.max() >= UNTHINNED * FINE_BALL)


def _is_detour(counts: NDArray[np.intp], dense: float) -> bool:
    """``counts`` has the rows round each place on the border, the straight way's first."""
    return bool(counts.max() >= dense and counts[0] <= HOLLOW * counts.max())


def _reach(points: Doubles, neighbours: int) -> Doubles:
    return np.partition(cdist(_thin(points), points), neighbours, axis=1)[:, neighbours]


def _thin(points: Doubles) -> Doubles:
    return points[:: 1 + len(points) // 100]


def _across_gap(axes: Doubles) -> Parts | None:
    """Rings inside rings and interlocked moons show no dip from any side, but lie apart."""
    rows = len(axes)
    merges = linkage(axes, "single")
    children = merges[:, :2].astype(np.intp)
    sizes = np.append(np.ones(rows), merges[:, 3])
    joins = np.flatnonzero(_large_enough(sizes[children].min(axis=1), rows))
    if len(joins) == 0:
        return None
    gap = merges[joins[-1], 2]
    first, second = (axes[_leaves(children, node)] for node in children[joins[-1]])
    between = cdist(first, second)
    banks = first[between.min(axis=1) < 2 * gap], second[between.min(axis=0) < 2 * gap]
    if min(map(len, banks)) < FULL_BANK:
        return None
    for bank, part in zip(banks, (first, second), strict=True):
        distances = cdist(_thin(bank), part)
        if np.median(((distances > 0) & (distances < gap)).sum(axis=1)) < CROWDED_BANK:
            return None
    return Parts(min(len(first), len(second)) / rows, 0, min(map(len, banks)))


def _leaves(children: NDArray[np.intp], node: int) -> list[int]:
    rows = len(children) + 1
    nodes = [node]
    for each in nodes:
        if each >= rows:
            nodes.extend(children[each - rows].tolist())
    return [each for each in nodes if each < rows]
