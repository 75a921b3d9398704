"""Rows scaled to length 1, to the same bits in any order of the columns."""

import numpy as np

from clustergrade.inputs.arrays.matrix import is_sparse
from clustergrade.utils.typing import Floats, Matrix

# Squares up to 1, rounded to this many steps, add up exactly and so in any order.
_SQUARE_STEPS = 2.0**36


def unit_rows(rows: Matrix) -> Matrix:
    """A dense or CSR array with its rows scaled to length 1. Rows of zeros stay."""
    # By the largest entry first, so that the squares neither overflow nor vanish.
    if is_sparse(rows):
        from sklearn.preprocessing import normalize

        scaled = normalize(rows, "max")
        squares = scaled.astype(np.float64)
        squares.data = _rounded_squares(scaled.data)
        lengths = np.sqrt(np.ravel(squares.sum(axis=1)))
        scaled.data /= np.repeat(np.maximum(lengths, 1), np.diff(scaled.indptr))
        return scaled
    scaled = rows.astype(np.result_type(rows, np.float64))
    largest = np.abs(scaled).max(axis=1, keepdims=True)
    scaled /= np.where(largest > 0, largest, 1)
    scaled /= np.maximum(np.sqrt(_rounded_squares(scaled).sum(axis=1, keepdims=True)), 1)
    return scaled


def _rounded_squares(values: Floats) -> Floats:
    return np.asarray(np.rint(np.square(values, dtype=np.float64) * _SQUARE_STEPS) / _SQUARE_STEPS)
