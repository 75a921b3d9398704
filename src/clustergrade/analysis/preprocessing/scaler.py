"""The steps that make columns comparable: log, cap, standardise. None depends on a unit."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clustergrade.inputs.arrays.blocks import sorted_columns
from clustergrade.inputs.arrays.matrix import is_past_float64
from clustergrade.inputs.arrays.rounding import difference, is_rounding
from clustergrade.utils.typing import Doubles, Integers, Mask, Matrix

# The logarithm sets in gradually around Bulmer's rule of thumb for "highly skewed", 1, so that
# no one row decides. It fades as this share of the values turns negative.
_SKEWED, _MOST_NEGATIVE = (0.7, 1.3), 0.02
# Below this many rows, neither skew nor an outlier can be told from a small group.
_LEAST_ROWS = 30
# A normal column has one value in two million beyond five standard deviations.
_CAP_SPREADS = 5.0
# The spread that sets the cap ignores this share at each end, or outliers would hide
# themselves. A group larger than this share is never capped.
_TAIL = 0.01
# A change of unit moves a standardised value by a few last bits, which is enough to break a tie
# between distances the other way. Rounding to a billionth of a standard deviation removes that.
_GRID = 2.0**30
# No-data markers start at 1e20. One counts as a gap if it is also this many times all the rest,
# and a column has few different ones.
_LEAST_MARKER, _MARKER_RATIO, _MOST_MARKERS = 1e19, 1e9, 3
# A column without caps still needs squares that are finite.
_NO_CAP = 1e100


class Scaling(NamedTuple):
    """An entry for each column. All is measured from ``origin``, a value of the data's own type."""

    origin: NDArray[np.number]
    unit: Doubles
    median: Doubles
    logged: Mask
    low: Doubles
    high: Doubles
    marker: Doubles  # values of this size stand for no data
    mean: Doubles
    spread: Doubles

    def gaps(self, block: NDArray[np.number]) -> Mask:
        if block.dtype.kind != "f":
            return np.zeros(block.shape, bool)
        return np.asarray(~(np.abs(block) < self.marker))

    @np.errstate(over="ignore")  # what overflows is capped
    def uncapped(self, block: NDArray[np.number]) -> Doubles:
        values = _from_origin(block, self.origin)
        np.copyto(values, np.nan, where=self.gaps(block))
        values /= self.unit
        if self.logged.any():
            values[:, self.logged] = _log(values[:, self.logged])
        return values

    def standardised(self, block: NDArray[np.number]) -> Doubles:
        """With NaN for each gap."""
        values = self.uncapped(block)
        np.clip(values, self.low, self.high, out=values)
        values -= self.mean
        values *= _GRID / self.spread
        np.rint(values, out=values)
        values *= 1 / _GRID
        return values


class Counts(NamedTuple):
    """How many values of each column a step changed."""

    filled: Integers
    logged: Integers
    capped: Integers


def _from_origin(block: NDArray[np.number], origin: NDArray[np.number]) -> Doubles:
    # Small integers are exact as floats, and quicker.
    small = origin.dtype.kind != "f" and not is_past_float64(origin)
    return difference(block, origin.astype(np.float64) if small else origin)


def _log(values: Doubles) -> Doubles:
    return np.asarray(np.copysign(np.log1p(np.abs(values)), values))


def fit_scaling(matrix: Matrix, stepped: Mask) -> tuple[Scaling, Counts]:
    """From all rows, and from sorted columns, so that no sum depends on the order of the rows.

    ``stepped`` columns, such as ratings, are neither logged nor capped.
    """
    scalings, counts = zip(*map(_fit_column, sorted_columns(matrix), stepped), strict=True)
    joined = (np.concatenate(part) for part in zip(*scalings, strict=True))
    return Scaling(*joined), Counts(*np.array(counts).T)


def range_scaling(matrix: Matrix) -> tuple[Scaling, Counts]:
    """Each column over its range, as in Gower's distance."""
    scaling, counts = fit_scaling(matrix, np.ones(matrix.shape[1], bool))
    return scaling._replace(
        spread=np.array(list(map(_range, sorted_columns(matrix), scaling.unit, scaling.marker)))
    ), counts


def _range(ordered: NDArray[np.number], unit: float, marker: float) -> float:
    values = ordered[np.abs(ordered) < marker].astype(np.float64) / unit
    return float(values[-1] - values[0] if len(values) else 0) or 1.0


def _fit_column(ordered: NDArray[np.number], stepped: bool) -> tuple[Scaling, tuple[int, int, int]]:
    """The scaling of one column, and its entries of ``Counts``."""
    scaling = Scaling(*(np.array([part]) for part in (*_fit_steps(ordered, stepped), 0.0, 1.0)))
    values = scaling.uncapped(ordered[:, np.newaxis]).ravel()
    filled = int(np.count_nonzero(scaling.gaps(ordered)))
    values = values[~np.isnan(values)] if filled < len(values) else np.zeros(1)
    capped = int(np.count_nonzero((values < scaling.low) | (values > scaling.high)))
    np.clip(values, scaling.low[0], scaling.high[0], out=values)
    spread = values.std() if values.min() < values.max() else 0.0
    scaling.mean[0], scaling.spread[0] = values.mean(), spread or 1.0
    return scaling, (filled, len(values) * int(scaling.logged[0]), capped)


@np.errstate(over="ignore")
def _fit_steps(
    column: NDArray[Any], stepped: bool
) -> tuple[np.number, float, float, bool, float, float, float]:
    column = column[column == column].astype(np.result_type(column, np.uint8), copy=False)
    zero, marker = column.dtype.type(0), np.inf
    if not len(column):
        return zero, 1.0, 0.0, False, -_NO_CAP, _NO_CAP, marker
    if column.dtype.kind == "f":
        marker = _least_marker(column.astype(np.float64, copy=False))
        column = column[np.abs(column) < np.float64(marker)]
    origin = column[len(column) // 2] + zero  # -0.0 and 0.0 sort in any order
    if is_rounding(column):  # standardising would make a measurement of it
        return origin, np.inf, 0.0, False, -_NO_CAP, _NO_CAP, marker
    values = _from_origin(column, np.asarray(origin)).clip(
        -np.finfo(float).max, np.finfo(float).max
    )
    unit = float(max(values[-1], -values[0])) or abs(float(origin)) or 1.0
    large = len(column) >= _LEAST_ROWS and not stepped
    strength = _log_strength(column, values / unit) if large else 0.0
    if logged := strength > 0:
        origin, values = zero, column.astype(np.float64)
        unit = _middle(values[values > 0]) / strength
    elif large and values[_tail(values)] < values[-1 - _tail(values)]:
        # In units of one wild value, the squares of the others would vanish.
        unit = float(max(values[-1 - _tail(values)], -values[_tail(values)]))
    scaled = _log(values / unit) if logged else values / unit
    low, high = _caps(scaled.clip(-_NO_CAP, _NO_CAP)) if large else (-_NO_CAP, _NO_CAP)
    return origin, unit, _middle(values) + 0.0, logged, low, high, marker


def _log_strength(column: NDArray[np.number], ordered: Doubles) -> float:
    """From 0 for a column that stays as it is, to 1 for the full logarithm."""
    tail, rows = _tail(ordered), len(ordered)
    core = np.clip(ordered, ordered[tail], ordered[-1 - tail])
    skew = _skew(core / (np.abs(core).max() or 1))
    negative = np.count_nonzero(column < 0) / max(_MOST_NEGATIVE * rows, 2)
    strength = np.interp(skew, _SKEWED, (0, 1)) * max(1 - negative, 0)
    # Rounded, so that the last bits that a change of unit moves do not show.
    return float(np.round(strength * min(rows / _LEAST_ROWS - 1, 1), 3))


def _least_marker(column: Doubles) -> float:
    sizes = np.abs(column)
    rest = float(sizes.max(initial=0, where=sizes < _LEAST_MARKER))
    few = len(np.unique(column[sizes >= _LEAST_MARKER])) <= _MOST_MARKERS
    return max(_LEAST_MARKER, _MARKER_RATIO * rest) if few and rest else np.inf


def _tail(ordered: Doubles) -> int:
    return max(int(_TAIL * len(ordered)), 1)


def _middle(ordered: Doubles) -> float:
    return float(ordered[(len(ordered) - 1) // 2] / 2 + ordered[len(ordered) // 2] / 2)


def _skew(values: Doubles) -> float:
    centred = values - values.mean()
    squares = centred * centred
    return float((squares * centred).mean() / squares.mean() ** 1.5) if squares.any() else 0.0


def _caps(ordered: Doubles) -> tuple[float, float]:
    tail = _tail(ordered)
    first, last = ordered[tail], ordered[-1 - tail]
    # A column that is one value nearly everywhere has no spread but that of its exceptions.
    core = np.clip(ordered, first, last) if first < last else ordered
    mean, spread = core.mean(), core.std()
    if ordered[0] == ordered[-1]:
        return -_NO_CAP, _NO_CAP
    reach = _CAP_SPREADS * spread
    return min(mean - reach, first - spread), max(mean + reach, last + spread)
