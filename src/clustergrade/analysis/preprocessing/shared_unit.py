"""Whether the columns are in one unit, so that their relative scale is part of the data.

Standardising such columns blows up the quiet ones: late components, border pixels, dim markers.
"""

from typing import NamedTuple

import numpy as np

from clustergrade.inputs.arrays.blocks import blocks
from clustergrade.utils.typing import Doubles, Matrix

# Columns in different units have spreads that lie orders of magnitude apart. Ten of them seldom
# fall within one order by chance; a handful often do.
_MANY_COLUMNS, _LIKE_SPREADS = 10, 10.0
# Two columns have one range, or rows of length 1, too easily: a square, a ring.
_LEAST_COLUMNS = 3
# Room for embeddings that were saved as float16 or with three decimals.
_LENGTH_ERROR = 0.01
# How seldom columns that are merely independent may pass for principal components.
_CHANCE = 1e-6
# Correlating every pair is slow beyond this width, and so many components have like spreads.
_MOST_COMPONENTS = 500
# Larger values are no-data markers, or integers that must be centred before they are floats.
_LARGEST = 2.0**53


class _Summary(NamedTuple):
    low: Doubles
    high: Doubles
    mean: Doubles
    spread: Doubles
    unit_length: bool


@np.errstate(all="ignore")  # a spread that overflows or vanishes passes no test
def shared_unit(matrix: Matrix) -> str | None:
    """What shows that the columns share a unit, in words, or None if nothing does.

    >>> shared_unit(np.array([[0, 255, 0], [255, 0, 9], [40, 80, 255]] * 4))
    'most columns span one range, as pixels and ratings do'
    """
    low, high, mean, spread, unit_length = summary = _summarise(matrix)
    varying = spread > 0
    width = int(varying.sum())
    if width < 2 or max(np.nanmax(high), -np.nanmin(low)) > _LARGEST:
        return None
    if width >= _LEAST_COLUMNS and unit_length:
        return "every row has length 1, as embeddings do"
    if _are_components(matrix, summary):
        return "the columns are centred and uncorrelated, as principal components are"
    # One wild row gives all columns the same range and spread. It then holds most of the variance.
    reach = (np.maximum(high - mean, mean - low) / spread)[varying]
    if np.median(reach) ** 2 > matrix.shape[0] / 2:
        return None
    spanning = np.count_nonzero((low == np.nanmin(low)) & (high == np.nanmax(high)))
    if spanning >= _LEAST_COLUMNS and 2 * spanning > width:
        return "most columns span one range, as pixels and ratings do"
    small, middle, large, largest = np.quantile(spread[varying], [0.1, 0.5, 0.9, 1])
    if width >= _MANY_COLUMNS and max(largest / middle, large / small) < _LIKE_SPREADS:
        return f"all {width:,} columns have spreads of a like size, as markers and embeddings do"
    return None


def _summarise(matrix: Matrix) -> _Summary:
    """One pass over all rows. Gaps are left out."""
    low, high = np.full((2, matrix.shape[1]), np.nan)
    counts, sums, squares = np.zeros((3, matrix.shape[1]))
    unit_length, measured, origin = True, 0, None
    for _, block in blocks(matrix):
        values = block.astype(np.float64)
        low, high = np.fmin(low, np.fmin.reduce(values)), np.fmax(high, np.fmax.reduce(values))
        if unit_length:
            lengths = np.sqrt(np.einsum("ij,ij->i", values, values))
            # An empty text is often embedded as zeros, and a row with a gap has no length.
            measured += int(np.count_nonzero(lengths > 0))
            unit_length = bool((np.abs(lengths[lengths > 0] - 1) < _LENGTH_ERROR).all())
        # From a value of each column, plain sums lose nothing to an offset.
        origin = np.nan_to_num(low) if origin is None else origin
        values -= origin
        counts += len(values)
        if (gaps := np.isnan(values)).any():
            values[gaps] = 0
            counts -= gaps.sum(axis=0)
        sums += np.einsum("ij->j", values)
        squares += np.einsum("ij,ij->j", values, values)
    mean = sums / counts
    spread = np.where(low < high, np.sqrt(squares / counts - mean**2), 0)
    return _Summary(
        low, high, mean + origin, spread, unit_length and 2 * measured > matrix.shape[0]
    )


def _are_components(matrix: Matrix, summary: _Summary) -> bool:
    """Whether means and correlations lie far closer to 0 than sampling leaves them."""
    from scipy.special import chdtri

    varying = summary.spread > 0
    rows, width = matrix.shape[0], int(varying.sum())
    mean, spread = summary.mean[varying], summary.spread[varying]
    # For independent columns about 0, rows times the sum of these squares is chi-squared.
    room = chdtri(width * (width + 1) // 2, 1 - _CHANCE) / rows - np.sum((mean / spread) ** 2)
    if not room > 0 or width > _MOST_COMPONENTS:
        return False
    correlations = np.zeros((width, width))
    for _, block in blocks(matrix):
        scores = np.nan_to_num((block[:, varying] - mean) / spread)
        correlations += scores.T @ scores / rows
    return bool(np.sum(np.triu(correlations, 1) ** 2) < room)
