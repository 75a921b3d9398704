"""Where floats fall short: values that differ by rounding alone, and integers past 2**53."""

from typing import cast

import numpy as np
from numpy.typing import NDArray

from clustergrade.inputs.arrays.matrix import in_two_parts
from clustergrade.utils.typing import Doubles, Integers

# Sums of thousands of terms stray by fewer units in the last place than this. float32 has few
# digits to spare, so it is allowed less.
_DOUBLE_ERROR, _SINGLE_ERROR = 64 * 2.0**-52, 16 * 2.0**-23
# What is left of a total less its parts lies in this range and has only a few bits, whereas a
# measurement in a tiny unit has all of them.
_RESIDUE, _RESIDUE_BITS = (1e-20, 1e-8), 12


def is_rounding(values: NDArray[np.number]) -> bool:
    """Whether values without gaps differ, but only by the rounding of floats.

    >>> is_rounding(np.array([0.1 + 0.2, 0.3])), is_rounding(np.array([1e-30, 2e-30]))
    (True, False)
    """
    if values.dtype.kind != "f" or not len(values):
        return False
    low, high = float(values.min()), float(values.max())
    size = max(high, -low)
    if low == high or size == np.inf:
        return False
    if _RESIDUE[0] < size < _RESIDUE[1] and _are_whole(np.frexp(values)[0] * 2**_RESIDUE_BITS):
        return True
    if high - low > _SINGLE_ERROR * size or (size <= 2**53 and _are_whole(values)):
        return False
    return high - low <= _DOUBLE_ERROR * size or (size < 2**24 and _are_single(np.unique(values)))


def _are_whole(values: NDArray[np.number]) -> bool:
    return np.array_equal(values, np.round(values))


def _are_single(values: NDArray[np.number]) -> bool:
    """Whether these are float32 values, perhaps widened or written out as text."""
    return all(v in (float(np.float32(v)), float(str(np.float32(v)))) for v in values.tolist())


def difference(values: NDArray[np.number], origin: NDArray[np.number]) -> Doubles:
    """``values - origin``, where integers are rounded only after the subtraction."""
    if values.dtype.kind not in "iu" or origin.dtype.kind not in "iu" or origin.itemsize < 8:
        return np.asarray(
            np.subtract(values, origin, dtype=np.result_type(values, origin, float)), float
        )
    parts = in_two_parts(cast(Integers, values)) - in_two_parts(cast(Integers, origin))
    return np.asarray(parts.real + parts.imag)
