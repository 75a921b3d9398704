"""The compiled passes over single rows."""

import math

import numpy as np

from clustergrade.distances.kernels.jit import inlined, lean_kernel, summing_kernel
from clustergrade.utils.typing import Floats, Integers


@lean_kernel
def count_codes(codes: Integers, counts: Integers) -> None:
    """Into four rows in turn, so that a run of equal codes does not wait on one counter."""
    for i in range(len(codes)):
        counts[i & 3, np.uint64(codes[i] + 1)] += 1


@summing_kernel
def add_offsets(
    block: Floats, codes: Integers, weights: Floats, anchors: Floats, sums: Floats
) -> None:
    columns = block.shape[1]
    for i in range(len(block)):
        anchor, weight = np.uint64(max(codes[i], 0)), weights[i] if len(weights) else 1.0
        j, square = np.uint64(codes[i] if codes[i] >= 0 else len(anchors)), 0.0
        for c in range(columns):
            gap = _gap(block[i, c], anchors[anchor, c], 0.0)
            sums[j, c] += weight * gap
            square += gap * gap
        # Rows of weight 0 are among the unclustered, whose values are only checked.
        sums[j, columns] += max(weight, 1.0) * square


@inlined
def _gap(value: float, anchor: float, offset: float) -> float:
    """Apart from the sum that uses it, so that these two subtractions keep their order."""
    return (value - anchor) - offset


@summing_kernel
def find_squared_radii(
    block: Floats, codes: Integers, anchors: Floats, offsets: Floats, squares: Floats
) -> None:
    for i in range(len(block)):
        j, square = np.uint64(max(codes[i], 0)), 0.0
        for c in range(block.shape[1]):
            gap = _gap(block[i, c], anchors[j, c], offsets[j, c])
            square += gap * gap
        squares[i] = square


@summing_kernel
def find_squares_to(centres: Floats, block: Floats, squares: Floats) -> None:
    """Centres × rows, from the rows as they lie. Two rows share each load of a centre."""
    for i in range(0, len(block), 2):
        after = min(i + 1, len(block) - 1)
        for j in range(len(centres)):
            square = next_square = 0.0
            for c in range(block.shape[1]):
                gap = _gap(block[i, c], centres[j, c], 0.0)
                next_gap = _gap(block[after, c], centres[j, c], 0.0)
                square += gap * gap
                next_square += next_gap * next_gap
            squares[j, i], squares[j, after] = square, next_square


@lean_kernel
def add_radii(squares: Floats, codes: Integers, weights: Floats, sums: Floats) -> None:
    """Spoils ``squares``: roots that are taken in a loop of their own are vectorised."""
    for i in range(len(squares)):
        squares[i] = math.sqrt(squares[i])
    for i in range(len(squares)):
        if codes[i] >= 0:
            j, weighed = np.uint64(codes[i]), squares[i] * (weights[i] if len(weights) else 1.0)
            sums[0, j] += weighed
            sums[1, j] += weighed * squares[i]


def to_length(block: Floats, length: float) -> Floats:
    block, scaled = np.ascontiguousarray(block), np.empty(block.shape)
    bits = block.view(f"u{block.itemsize}")
    _to_length(block, bits, bits.dtype.type(np.iinfo(bits.dtype).max >> 1), length, scaled)
    return scaled


@inlined
def _quotient(value: float, divisor: float | np.floating) -> float | np.floating:
    return value / divisor


@summing_kernel
def _to_length(block: Floats, bits: Integers, unsigned: int, length: float, scaled: Floats) -> None:
    for i in range(len(block)):
        # Magnitudes sort as their bits do, and a maximum of integers is vectorised.
        top = bits[i, 0] & unsigned
        for c in range(block.shape[1]):
            top = max(top, bits[i, c] & unsigned)
        largest = (
            np.uint64(top).view(np.float64)
            if block.itemsize == 8
            else np.uint32(top).view(np.float32)
        )
        square = 0.0
        for c in range(block.shape[1]):
            scaled[i, c] = unit = _quotient(np.float64(block[i, c]), largest)
            square += unit * unit
        factor = length / math.sqrt(square)
        for c in range(block.shape[1]):
            scaled[i, c] *= factor


@lean_kernel
def add_column_sums(
    order: Integers,
    gaps: Floats,
    codes: Integers,
    weights: Floats,
    first: int,
    state: Floats,
    sums: Floats,
) -> None:
    """Each row's sums of distances along one sorted column to the clusters from ``first`` on.

    One sweep from each end adds only positive terms, where a prefix sum would cancel.
    """
    rows, clusters = sums.shape
    for backwards in range(2):
        for j in range(clusters):
            state[0, j] = state[1, j] = 0.0
        for step in range(rows):
            at = np.uint64(rows - 1 - step if backwards else step)
            row, gap = np.uint64(order[at]), gaps[at + np.uint64(backwards)]
            passed, weight = codes[row] - first, weights[row] if len(weights) else 1.0
            for j in range(clusters):
                state[1, j] += gap * state[0, j]
                sums[row, j] += state[1, j]
                state[0, j] += weight if j == passed else 0.0
