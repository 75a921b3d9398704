"""Rows laid out for the vector kernels, and the register tile that they all share.

One side of a tile lies in *panels*: as many rows as there are lanes, column by column. The other
side stays row by row and is read four rows at a time. Both are padded with their last row.
"""
# mypy: disable-error-code="no-any-return"

from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from clustergrade.distances.kernels.jit import inlined, lean_kernel, summing_kernel
from clustergrade.distances.kernels.simd_intrinsics import (
    LANE_BYTES,
    SQUARE,
    Vector,
    any_below,
    copy_transposed,
    differs,
    filled,
    higher,
    load,
    lower,
    magnitude,
    multiply_add,
    store,
)
from clustergrade.utils.typing import Floats, Integers

# How a column adds to a pair's running value. PRODUCTS reaches the squared Euclidean distance
# as |x|² - 2 x·y + |y|²: a matrix product, with half the arithmetic of SQUARES.
SQUARES, PRODUCTS, ABSOLUTE, LARGEST, UNEQUAL = range(5)
ROWS_AT_ONCE = 4
_CACHE_LINE = 64
RegisterTile = tuple[Vector, Vector, Vector, Vector, int]


class Packed(NamedTuple):
    step: int
    panels: Floats  # panel × column × lane
    rows: Floats
    lane_norms: Floats
    row_norms: Floats
    # PRODUCTS cancels where it is small beside the norms. Below this share of a norm, a pair is
    # recomputed from the rows as they were given.
    doubt: float
    lane_source: Floats
    row_source: Floats
    scratch: Floats


def aligned(dtype: DTypeLike, *shape: int) -> Floats:
    """An empty array that starts on a cache line, so that no vector straddles two."""
    size = int(np.dtype(dtype).itemsize)
    for length in shape:
        size *= length
    memory = np.empty(size + _CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, memory, _to_next_line(memory))


@lean_kernel
def _to_next_line(memory: Integers) -> np.int64:
    return (_CACHE_LINE - np.int64(memory.ctypes.data) % _CACHE_LINE) % _CACHE_LINE


def in_panels(block: Floats, centre: Floats) -> Floats:
    """``block - centre`` as panels, in the precision of ``centre``."""
    lanes = LANE_BYTES // centre.itemsize
    panels = aligned(centre.dtype, -(-len(block) // lanes), block.shape[1], lanes)
    _fill_panels(np.ascontiguousarray(block, centre.dtype), centre, panels)
    return panels


def pack(step: int, doubt: float, lane_side: Floats, row_side: Floats) -> Packed:
    dtype, columns = row_side.dtype, row_side.shape[1]
    centre = np.zeros(columns, dtype)
    rows = np.empty((-(-len(row_side) // ROWS_AT_ONCE) * ROWS_AT_ONCE, columns), dtype)
    row_norms = np.empty(len(rows), dtype)
    if step == PRODUCTS:
        _find_centre(row_side, centre)
    _fill_rows(row_side, centre, dtype.type(-2 if step == PRODUCTS else 1), rows)
    panels = in_panels(lane_side, centre)
    lane_norms = np.empty(panels.shape[0] * panels.shape[2], dtype)
    if step == PRODUCTS:
        _find_norms(panels, rows, lane_norms, row_norms)
    scratch = np.empty((ROWS_AT_ONCE, panels.shape[2]), dtype)
    return Packed(step, panels, rows, lane_norms, row_norms, doubt, lane_side, row_side, scratch)


@lean_kernel
def _find_centre(block: Floats, centre: Floats) -> None:
    """Near the mean of the rows. A few evenly spaced ones come close enough."""
    count = min(len(block), 32)
    for i in range(count):
        for c in range(len(centre)):
            centre[c] += block[i * len(block) // count, c]
    for c in range(len(centre)):
        centre[c] /= count


@lean_kernel
def _fill_rows(block: Floats, centre: Floats, factor: float | np.floating, rows: Floats) -> None:
    for i in range(len(rows)):
        source = min(i, len(block) - 1)
        for c in range(len(centre)):
            rows[i, c] = (block[source, c] - centre[c]) * factor


@lean_kernel
def _fill_panels(block: Floats, centre: Floats, panels: Floats) -> None:
    count, columns, lanes = panels.shape
    for panel in range(count):
        first = panel * lanes
        present = min(lanes, len(block) - first)
        squared = columns // SQUARE * SQUARE if present == lanes else 0
        for lane in range(0, lanes, SQUARE):
            for c in range(0, squared, SQUARE):
                at, to = (first + lane) * columns + c, (panel * columns + c) * lanes + lane
                copy_transposed(block, at, centre, c, panels, to)
        for c in range(squared, columns):
            for lane in range(present):
                panels[panel, c, lane] = block[np.uint64(first + lane), c] - centre[c]
            for lane in range(present, lanes):
                panels[panel, c, lane] = panels[panel, c, present - 1]


@summing_kernel
def _find_norms(panels: Floats, rows: Floats, lane_norms: Floats, row_norms: Floats) -> None:
    count, columns, lanes = panels.shape
    for panel in range(count):
        norms = filled(panels, 0)
        for c in range(columns):
            values = load(panels, (panel * columns + c) * lanes)
            norms = multiply_add(values, values, norms)
        store(lane_norms, panel * lanes, norms)
    for i in range(len(rows)):
        norm = 0.0
        for c in range(columns):
            norm += np.float64(rows[i, c]) * rows[i, c]
        row_norms[i] = norm / 4


@inlined
def _add_column(step: int, running: Vector, values: Vector, value: float) -> Vector:
    if step == PRODUCTS:
        return multiply_add(values, value, running)
    if step == UNEQUAL:
        return running + differs(values, value)
    gap = values - value
    if step == SQUARES:
        return multiply_add(gap, gap, running)
    if step == ABSOLUTE:
        return running + magnitude(gap)
    return higher(running, magnitude(gap))


@inlined
def _over_columns(
    step: int, panels: Floats, panel: int, rows: Floats, row: int
) -> tuple[Vector, ...]:
    _, columns, lanes = panels.shape
    lanes = LANE_BYTES // panels.itemsize
    a = b = c = d = filled(panels, 0)
    at = np.uint64(row)
    one = np.uint64(1)
    for column in range(columns):
        values = load(panels, (panel * columns + column) * lanes)
        a = _add_column(step, a, values, rows[at, column])
        b = _add_column(step, b, values, rows[at + one, column])
        c = _add_column(step, c, values, rows[at + one + one, column])
        d = _add_column(step, d, values, rows[at + one + one + one, column])
    return a, b, c, d


@inlined
def register_tile(step: int, packed: Packed, panel: int, row: int) -> RegisterTile:
    """A panel against four rows: four Vectors, and how many pairs had to be recomputed.

    Callers pass ``step`` as a constant, so that the compiler drops the other steps.
    """
    a, b, c, d = _over_columns(step, packed.panels, panel, packed.rows, row)
    if step != PRODUCTS:
        return a, b, c, d, 0
    lanes = LANE_BYTES // packed.panels.itemsize
    norms = load(packed.lane_norms, panel * lanes)
    a = a + norms + packed.row_norms[row]
    b = b + norms + packed.row_norms[row + 1]
    c = c + norms + packed.row_norms[row + 2]
    d = d + norms + packed.row_norms[row + 3]
    if not any_below(lower(lower(a, b), lower(c, d)), norms * packed.doubt):
        return a, b, c, d, 0
    scratch = packed.scratch
    store(scratch, 0, a)
    store(scratch, lanes, b)
    store(scratch, 2 * lanes, c)
    store(scratch, 3 * lanes, d)
    repairs = _repair(
        scratch,
        packed.lane_norms,
        packed.doubt,
        packed.lane_source,
        panel * lanes,
        packed.row_source,
        row,
    )
    return (
        load(scratch, 0),
        load(scratch, lanes),
        load(scratch, 2 * lanes),
        load(scratch, 3 * lanes),
        repairs,
    )


@summing_kernel
def _repair(
    squares: Floats, norms: Floats, doubt: float, left: Floats, first: int, right: Floats, row: int
) -> int:
    repairs = 0
    for i in range(ROWS_AT_ONCE):
        y = min(row + i, len(right) - 1)
        for lane in range(squares.shape[1]):
            if squares[i, lane] < norms[first + lane] * doubt:
                x = min(first + lane, len(left) - 1)
                square = 0.0
                for c in range(left.shape[1]):
                    gap = np.float64(left[x, c] - right[y, c])
                    square += gap * gap
                squares[i, lane] = square
                repairs += 1
    return repairs
