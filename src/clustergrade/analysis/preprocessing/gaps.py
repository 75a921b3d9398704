"""Fills a row's gaps from the rows that resemble it.

One value for all gaps would put those rows on planes of their own, which then pass for segments.
"""

import numpy as np
from scipy.sparse import csr_array

from clustergrade.analysis.preprocessing.encoding import Encoding
from clustergrade.utils.typing import Doubles, Floats, Integers, Mask

# Cells are halved this many times, and then settle for so many rounds of k-means: 32 prototypes
# are a few for each segment of a usual table.
_HALVINGS, _ROUNDS = 5, 3
# A mean of fewer rows is unsteady, and too much like one of them to be saved.
_LEAST_ROWS = 10
# In whole steps of this share of a typical spread, and at most so many, products and sums are
# exact. So the order of rows and columns changes no bit.
_STEP, _MOST_STEPS = 2.0**-8, 2.0**14
# More rows or values than this move the prototypes no further.
_MOST_ROWS, _MOST_CELLS = 5_000, 2**20


def filled(block: Doubles, prototypes: Doubles) -> Doubles:
    """Each gap takes the value of the prototype that is nearest in the row's other columns."""
    gappy = np.flatnonzero(np.isnan(block).any(axis=1))
    if not len(gappy):
        return block
    rows, origin = block[gappy], prototypes[0]
    unit = np.abs(prototypes - origin).max() or 1.0
    moved = ((rows - origin) / unit).clip(-_MOST_STEPS, _MOST_STEPS)
    nearest = _nearest(np.nan_to_num(moved), ~np.isnan(rows) + 0.0, (prototypes - origin) / unit)
    block = block.copy()
    block[gappy] = np.where(np.isnan(rows), prototypes[nearest], rows)
    return block


def sample_size(columns: int) -> int:
    return int(np.clip(_MOST_CELLS // columns, _LEAST_ROWS * 2**_HALVINGS, _MOST_ROWS))


def fit_prototypes(rows: Floats) -> Doubles:
    """Means of cells of like rows, by bisecting k-means on the values that each row has."""
    has = ~np.isnan(rows)
    ordered = np.sort(rows.astype(np.float64), axis=0)
    origin = np.nan_to_num(ordered[(has.sum(axis=0) - 1) // 2, np.arange(rows.shape[1])])
    sizes = np.abs(rows - origin)[has]
    typical = np.median(sizes[sizes > 0]) if sizes.any() else 1.0
    step = np.ldexp(_STEP, np.frexp(typical)[1])
    values = np.rint(np.nan_to_num((rows - origin) / step).clip(-_MOST_STEPS, _MOST_STEPS))
    known = has + 0.0
    cells: Integers = np.zeros(len(rows), np.intp)
    centres = _means(values, known, cells, np.zeros((1, rows.shape[1])))
    for _ in range(_HALVINGS):
        scatter = _sums(known * (values - centres[cells]) ** 2, cells, len(centres))
        nudge = scatter == scatter.max(axis=1, keepdims=True)
        large = np.bincount(cells, minlength=len(centres)) >= 3 * _LEAST_ROWS
        centres = np.vstack([centres - nudge * large[:, None], (centres + nudge)[large]])
        for _ in range(_ROUNDS):
            counts = np.bincount(_nearest(values, known, centres), minlength=len(centres))
            centres = centres[counts >= min(_LEAST_ROWS, counts.max())]
            cells = _nearest(values, known, centres)
            centres = _means(values, known, cells, centres)
    return np.asarray(centres * step + origin)


def on_levels(
    prototypes: Doubles, rows: Floats, stepped: Mask, encoding: Encoding | None
) -> Doubles:
    """With a real answer in each ``stepped`` column: half a yes would be a level of its own."""
    snapped = prototypes.copy()
    for j in np.flatnonzero(stepped):
        if len(levels := np.unique(rows[~np.isnan(rows[:, j]), j])):
            snapped[:, j] = levels[np.abs(prototypes[:, j, None] - levels).argmin(axis=1)]
    if encoding is not None:
        for source in np.flatnonzero(np.bincount(encoding.source) > 1):
            (own,) = np.nonzero(encoding.source == source)
            snapped[:, own] = np.diag(encoding.weight[own])[prototypes[:, own].argmax(axis=1)]
    return snapped


def _nearest(values: Doubles, known: Doubles, centres: Doubles) -> Integers:
    """``values`` is 0 where it is not ``known``."""
    return np.asarray((known @ (centres**2).T - 2 * values @ centres.T).argmin(axis=1))


def _sums(values: Doubles, cells: Integers, count: int) -> Doubles:
    rows = np.arange(len(cells))
    return np.asarray(csr_array((np.ones(len(rows)), (cells, rows)), (count, len(rows))) @ values)


def _means(values: Doubles, known: Doubles, cells: Integers, before: Doubles) -> Doubles:
    sums, counts = _sums(values, cells, len(before)), _sums(known, cells, len(before))
    return np.where(counts > 0, np.rint(sums / counts.clip(1)), before)
