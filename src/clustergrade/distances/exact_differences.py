"""Differences that need more digits than float64 has, from float64 alone.

An integer that float64 would round is held as a complex number: the sum of its two parts.
"""

import numpy as np

from clustergrade.distances.row_blocks import Block
from clustergrade.utils.typing import Doubles, Floats

# Multiplying by this cuts a float64 into two halves whose products are exact (Veltkamp).
_HALVING = 2.0**27 + 1


def joined(differences: Block) -> Doubles:
    """In float64, whatever the rows were held in."""
    if differences.dtype.kind == "c":
        differences = differences.real + differences.imag
    return differences.astype(np.float64, copy=False)  # type: ignore[no-any-return]


def cross_difference(a: Floats, b: Floats, c: Floats, d: Floats) -> Floats:
    """a b - c d, with all its digits where the two products nearly cancel (Dekker)."""
    return (a * b - c * d) + (_product_error(a, b) - _product_error(c, d))


def _product_error(a: Floats, b: Floats) -> Floats:
    a_high, b_high = (x * _HALVING - (x * _HALVING - x) for x in (a, b))
    a_low, b_low = a - a_high, b - b_high
    return a_high * b_high - a * b + a_high * b_low + a_low * b_high + a_low * b_low  # type: ignore[no-any-return]
