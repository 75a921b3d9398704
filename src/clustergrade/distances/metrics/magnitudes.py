"""How large the values are, and the powers of two that keep their squares within range."""

import math
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from clustergrade.distances.row_blocks import Block, RowBlocks
from clustergrade.inputs.arrays.matrix import is_sparse, refuse_non_finite
from clustergrade.utils.typing import Floats, Integers

# The binary exponents between which the largest value is left alone, and where it is moved to
# otherwise. There, squares (and in float64 fourth powers) neither overflow nor vanish.
_SAFE_EXPONENTS = {4: (-10, 50, 40), 8: (-60, 200, 200)}
# In a smaller float32 row, the square of a last digit would vanish.
_SMALLEST_FLOAT32 = 2.0**-30
# Where no value lies in so many octaves, the values below add nothing to a distance that involves
# one above: not to its 53 bits, even in the last place of a mean over 2**40 rows. So a wider gap
# can be narrowed to this. Distances among the lower values end within ``_REACH`` octaves of them.
_GAP, _REACH = 160, 40
# The exponents of float64 lie within this of 0.
_EXPONENTS = 1100
_PROBED_ROWS = 16
# Below this, the square of a value's last digit vanishes in float64.
FAINT = 2.0**-460


class Extent(NamedTuple):
    largest: float
    smallest: float  # the least that a few rows have as their largest magnitude, 0 aside

    def fits_float32(self) -> bool:
        shift = _safe_shift(self.largest, np.float32)
        return shift >= 0 and math.ldexp(self.smallest, shift) >= _SMALLEST_FLOAT32


class Scale(NamedTuple):
    """Values are multiplied by a power of two, which changes no digit.

    No one power serves both 1 and a no-data value such as 1e300, so each band of magnitudes
    has its own. The size of a distance tells which band it comes from.
    """

    shifts: tuple[int, ...] = (0,)
    borders: tuple[int, ...] = ()  # the binary exponents between the bands, before the shifts
    power: int = 1  # of the data's unit, that a distance carries
    loses: bool = False  # whether some values still end below ``FAINT``

    def applied(self, points: RowBlocks) -> RowBlocks:
        return points.then(self.shifted) if any(self.shifts) else points

    def shifted(self, values: Floats) -> Floats:
        bands = np.searchsorted(self.borders, np.frexp(values)[1]) if self.borders else 0
        with np.errstate(over="ignore"):  # only values that a probe has missed
            return np.ldexp(values, np.array(self.shifts, np.intc)[bands])

    def after(self, shift: int) -> "Scale":
        """For values that had already been shifted once."""
        shifts = tuple(each + shift for each in self.shifts)
        return self._replace(shifts=shifts, borders=tuple(each - shift for each in self.borders))

    def undone(self, distances: Floats, power: int = 1) -> Floats:
        """Distances, or that power of them, in the data's own unit."""
        if not any(self.shifts):
            return distances
        with np.errstate(over="ignore"):
            return np.ldexp(distances, -self._shift_of(distances, power))

    def quotient(self, top: Floats | float, bottom: Floats | float, power: int = 1) -> Floats:
        """What the same two distances give in the data's own unit, where both might overflow."""
        with np.errstate(all="ignore"):
            quotient: Floats = np.divide(top, bottom)
            if self.borders:
                shift = self._shift_of(bottom, power) - self._shift_of(top, power)
                quotient = np.ldexp(quotient, shift)
        return quotient

    def _shift_of(self, distances: Floats | float, power: int) -> Integers:
        power, shifts = power * self.power, np.array(self.shifts, np.intc)
        borders = np.exp2(shifts[:-1] + np.array(self.borders, float))
        bands = borders.searchsorted(np.abs(distances) ** (1 / power)) if self.borders else 0
        return np.asarray(shifts[bands] * power)


def scale_for(points: RowBlocks, extent: Extent, dtype: DTypeLike, to_one: bool = False) -> Scale:
    """With ``to_one`` the largest value always moves there, as high powers overflow early."""
    top, roof = math.frexp(extent.largest)[1], _SAFE_EXPONENTS[8][1]
    even = top <= roof and top - math.frexp(extent.smallest)[1] <= _GAP
    if even or np.dtype(dtype) != np.float64:
        return Scale((-top if to_one else _safe_shift(extent.largest, dtype),))
    counts = sum(part for _, part in points.stream(_count_exponents, light=True))
    exponents = np.flatnonzero(counts) - _EXPONENTS
    gaps = np.diff(exponents)
    excess = np.append(gaps[gaps > _GAP] - _GAP, (0 if to_one else roof) - exponents[-1])
    borders = exponents[:-1][gaps > _GAP] + _REACH
    shifts = excess[::-1].cumsum()[::-1]
    loses = exponents[0] + shifts[0] < math.log2(FAINT)
    return Scale(tuple(shifts.tolist()), tuple(borders.tolist()), loses=bool(loses))


def near_one(values: Floats, largest: Floats | float) -> Floats:
    """Times the power of two that brings ``largest`` just below 1, which changes no digit."""
    return np.asarray(np.ldexp(values, -np.frexp(largest)[1]))


def _count_exponents(block: Block) -> Integers:
    values = block.data if is_sparse(block) else block
    exponents = np.frexp(values[np.isfinite(values) & (values != 0)].astype(float))[1]
    return np.bincount(exponents + _EXPONENTS, minlength=2 * _EXPONENTS)


def _safe_shift(largest: float, dtype: DTypeLike) -> int:
    low, high, target = _SAFE_EXPONENTS[min(np.dtype(dtype).itemsize, 8)]
    exponent = math.frexp(largest)[1]
    return 0 if low <= exponent <= high else target - exponent


def scanned_extent(
    points: RowBlocks, names: list[Hashable] | None, allow_nan: bool = False
) -> Extent:
    """The same pass refuses NaN and infinity."""
    parts = points.stream(_checked_extent, lambda span: (span.start, names, allow_nan), light=True)
    largest, smallest = zip(*(extent for _, extent in parts), strict=True)
    return Extent(max(largest), min(*smallest, max(largest)))


def probed_extent(points: RowBlocks) -> Extent:
    """A guess from a few rows, which ``is_safe`` must confirm later."""
    rows = probe(points)
    largest = max(float(rows.max()), -float(rows.min()))
    if not math.isfinite(largest):
        return Extent(1.0, 1.0)
    return Extent(largest, min(_smallest_row(rows), largest))


def probe(points: RowBlocks) -> Block:
    return points.take(np.arange(_PROBED_ROWS) * points.rows // _PROBED_ROWS)


def is_safe(magnitude: float, given: np.dtype[np.generic]) -> bool:
    """Whether converted values of about this size have lost nothing, and square safely."""
    return 2.0**-60 < magnitude < 2.0 ** (220 if given.kind == "f" else 52)


def _checked_extent(
    block: Block, first: int, names: list[Hashable] | None, allow_nan: bool
) -> Extent:
    values = block.data if is_sparse(block) else block
    if not values.size:
        return Extent(0.0, math.inf)
    largest = max(float(values.max()), -float(values.min()))
    if not math.isfinite(largest):
        refuse_non_finite(block, first, names, allow_nan)
        largest = float(np.nanmax(np.abs(values), initial=0))
    rows = values[:: 1 + len(values) // _PROBED_ROWS]
    return Extent(largest, _smallest_row(rows.reshape(len(rows), -1)))


def _smallest_row(rows: Block) -> float:
    sizes = np.fmax.reduce(np.abs(rows, dtype=float), axis=1).tolist()
    return min([size for size in sizes if size > 0], default=math.inf)
