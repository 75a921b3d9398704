"""The compiled passes over a precomputed matrix."""

import numpy as np

from clustergrade.distances.kernels.jit import lean_kernel
from clustergrade.distances.kernels.simd_intrinsics import SQUARE, copy_transposed
from clustergrade.utils.typing import Floats, Integers


def is_sound(matrix: Floats, rows: range, noise: float, highest: float) -> bool:
    """Whether these rows of a C array, from the diagonal on, lie between 0 and ``highest`` and
    within ``noise`` of their mirror image. If not, ``check_strip`` decides and says why.
    """
    number = matrix.dtype.type
    mirror, zeros = np.empty((len(rows), len(rows)), number), np.zeros(SQUARE, number)
    roof = number(min(highest, float(np.finfo(number).max)))
    return _is_sound(matrix, rows.start, number(noise), roof, mirror, zeros)


@lean_kernel
def _is_sound(
    matrix: Floats,
    first: int,
    noise: np.floating,
    highest: np.floating,
    mirror: Floats,
    zeros: Floats,
) -> bool:
    count, side = len(matrix), len(mirror)
    for start in range(first, count, side):
        width = min(side, count - start)
        whole = width // SQUARE * SQUARE if side % SQUARE == 0 else 0
        for j in range(0, whole, SQUARE):
            for i in range(0, side, SQUARE):
                at = (start + j) * count + first + i
                copy_transposed(matrix, at, zeros, 0, mirror, i * side + j)
        for j in range(whole, width):
            for i in range(side):
                mirror[i, j] = matrix[start + j, first + i]
        sound = True
        for i in range(side):
            for j in range(width):
                value = matrix[first + i, np.uint64(start + j)]
                # A NaN on either side fails the first comparison.
                sound &= (abs(value - mirror[i, j]) <= noise) & (value >= 0) & (value <= highest)
        if not sound:
            return False
    return True


@lean_kernel
def add_rows(
    matrix: Floats, numbers: Integers, places: Integers, weights: Floats, sums: Floats
) -> None:
    for at in range(len(numbers)):
        row, place = np.uint64(numbers[at]), np.uint64(places[at])
        weight = weights[at]
        for column in range(matrix.shape[1]):
            sums[place, column] += weight * matrix[row, column]
