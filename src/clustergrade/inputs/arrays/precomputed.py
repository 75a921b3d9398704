"""Checks that a precomputed matrix holds distances."""

import numpy as np

from clustergrade.inputs.arrays.blocks import dense, some_rows
from clustergrade.inputs.arrays.matrix import refuse_non_finite
from clustergrade.utils.typing import Matrix

# Mirror entries may differ by this share. Matrices that were computed in float32 and then widened
# are common, so that is the precision assumed.
ROUNDING = 100 * float(np.finfo(np.float32).eps)
# An entry that should be 0 may be this many units in the last place of a large one.
_DIAGONAL_ULPS = 100
# Square parts of this side and their mirror images stay in the cache together.
_SIDE = 248
# A neighbour graph shows in any few rows: more than this share of their entries are 0, between
# rows whose distances to some third row differ by more than this share of their largest.
_PROBED_ROWS, _MANY_ZEROS, _UNLIKE = 16, 0.05, 0.2
_ALL_PAIRS = "All pairwise distances are needed, not a triangle or a neighbour graph."


def check_square(matrix: Matrix) -> None:
    rows, columns = matrix.shape
    if rows != columns:
        raise ValueError(f"A precomputed matrix must be square, not {rows} × {columns}.")


def rounding_noise(matrix: Matrix) -> float:
    """How far from 0 rounding may have taken an entry that should be 0."""
    if matrix.dtype.kind != "f":
        return 0.0
    row = np.abs(dense(matrix[:1])[0].astype(float))
    # By the triangle inequality, any row shows the size of the distances. Its very largest may
    # be the one to a no-data value.
    size = float(np.quantile(row[row > 0], 0.9, method="lower")) if row.any() else 0.0
    noise = float(np.finfo(matrix.dtype).eps) * size
    # 1 - similarity errs as numbers near 1 do, and its small entries lie on their grid.
    small = np.append(row, np.abs(matrix.diagonal()))
    for eps in float(np.finfo(np.float32).eps), float(np.finfo(np.float64).eps):
        if not (small[small < 0.25] % (eps / 4)).any():
            return _DIAGONAL_ULPS * max(noise, eps)
    return _DIAGONAL_ULPS * noise


def check_diagonal(matrix: Matrix, noise: float) -> None:
    diagonal = np.abs(matrix.diagonal().astype(float))
    if np.allclose(diagonal, 1):
        raise ValueError(
            "The diagonal is all ones, so this looks like a similarity matrix. "
            "Convert it to distances first, for example with 1 - similarity."
        )
    row = diagonal.argmax()
    if diagonal[row] > noise:
        raise ValueError(
            f"A row's distance to itself must be 0, but the diagonal has "
            f"{matrix.diagonal()[row]} at row {row}."
        )


def strips(matrix: Matrix) -> list[range]:
    rows = range(matrix.shape[0])
    return [rows[first : first + _SIDE] for first in rows[::_SIDE]]


def check_strip(matrix: Matrix, first: int, noise: float) -> tuple[float, float]:
    """One strip of rows, from the diagonal on, against its mirror image.

    Gives the lowest and highest entry, or 0 in place of a positive lowest.
    """
    rows, lowest, highest = slice(first, first + _SIDE), 0.0, 0.0
    for start in range(first, matrix.shape[0], _SIDE):
        columns = slice(start, start + _SIDE)
        upper, lower = dense(matrix[rows, columns]), dense(matrix[columns, rows]).T
        top = _highest_distance(upper)
        if 0 <= top < np.inf and (upper == lower).all():
            highest = max(highest, top)
            continue
        if not (np.isfinite(upper).all() and np.isfinite(lower).all()):
            for strip in rows, columns:
                refuse_non_finite(matrix[strip], strip.start, None)
        least = float(upper.min())
        lowest, highest = min(lowest, least), max(highest, top if top > 0 else float(upper.max()))
        if least < -noise:
            i, j = np.unravel_index(upper.argmin(), upper.shape)
            raise ValueError(
                f"Distances cannot be negative, but row {first + i}, column {start + j} "
                f"has {upper[i, j]}."
            )
        gaps = np.subtract(upper, lower, dtype=np.result_type(upper, np.float32))
        if max(gaps.max(), -gaps.min()) <= noise:
            continue
        unequal = np.argwhere(np.abs(gaps) > noise + ROUNDING * upper)
        if len(unequal):
            (i, j), (row, column) = unequal[0], unequal[0] + (first, start)
            raise ValueError(
                f"The distance matrix is not symmetric: row {row}, column {column} has "
                f"{upper[i, j]}, but row {column}, column {row} has {lower[i, j]}."
                + ("" if upper[i, j] and lower[i, j] else f" {_ALL_PAIRS}")
            )
    return lowest, highest


def _highest_distance(values: Matrix) -> float:
    """Negative, infinite or NaN if any entry is: as unsigned integers, those sort highest."""
    if values.dtype not in (np.float32, np.float64):
        return float(values.max() if values.min() >= 0 else values.min())
    return float(values.view(f"u{values.itemsize}").max().view(values.dtype))


def check_not_a_graph(matrix: Matrix) -> None:
    """A dense neighbour graph has 0 for its missing pairs, which are then no duplicates."""
    count, zeros, example = matrix.shape[0], 0, None
    probed = some_rows(count, _PROBED_ROWS)
    for i, row in zip(probed, dense(matrix[probed]).astype(float), strict=True):
        twins = np.flatnonzero((row == 0) & (np.arange(count) != i))
        for j in twins[len(twins) // 2 :][:1]:
            both = np.array([row, dense(matrix[j : j + 1])[0]], float)
            largest = both.max()
            # Rounded distances differ by a step, which is at most the least of them.
            step = both.min(where=both > 0, initial=largest)
            if np.ptp(both, axis=0).max() > max(_UNLIKE * largest, step if step < largest else 0):
                zeros, example = zeros + len(twins), (i, j)
    if example and zeros > max(_MANY_ZEROS * count, 1) * len(probed):
        raise ValueError(
            f"The matrix has 0 for many pairs of rows that differ, such as rows {example[0]} and "
            f"{example[1]}. {_ALL_PAIRS}"
        )


def check_complete(matrix: Matrix) -> None:
    """An absent entry is a distance of 0 only between duplicates, whose rows are then equal."""
    for strip in strips(matrix):
        first, stored = strip.start, matrix[strip.start : strip.stop]
        present = np.zeros(stored.shape, bool)
        present[stored.tocoo().coords] = True
        present[np.arange(len(present)), first + np.arange(len(present))] = True
        for i in np.flatnonzero(~present.all(axis=1)):
            absent = np.flatnonzero(~present[i])
            # Duplicates form classes, so the first and the last stand for the others.
            for j in absent[[0, -1]]:
                if (matrix[[j]] != stored[[i]]).nnz:
                    raise ValueError(
                        f"The sparse distance matrix has missing pairs, such as rows {first + i} "
                        f"and {j}. {_ALL_PAIRS}"
                    )
