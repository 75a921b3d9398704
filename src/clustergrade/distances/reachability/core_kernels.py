"""The compiled sums of inverse powers behind core distances, safe from overflow at any power."""

from clustergrade.distances.kernels.jit import inlined, lean_kernel
from clustergrade.distances.kernels.packing import ROWS_AT_ONCE, SQUARES, Packed, register_tile
from clustergrade.distances.kernels.simd_intrinsics import (
    LANE_BYTES,
    Vector,
    filled,
    higher,
    highest,
    load,
    lower,
    lowest,
    multiply_add,
    store,
    total,
)
from clustergrade.distances.reachability.state import FAR, FLOOR_BITS
from clustergrade.utils.typing import Floats, Integers

LANES = LANE_BYTES // 8
# One scale serves a whole table when that leaves every row's largest term above 2 to the minus
# this, where the floor is still far below rounding.
_SHARED_BITS = 800


@inlined
def _power(base: Vector, floor: float, exponent: int) -> Vector:
    base = higher(base, floor)
    while exponent & 1 == 0:
        base, exponent = base * base, exponent >> 1
    result = base
    while exponent > 1:
        base, exponent = base * base, exponent >> 1
        if exponent & 1:
            result = result * base
    return result


@lean_kernel
def merge_sums(into: Floats, at: int, part: Floats, count: int, exponent: int) -> None:
    """Add sums of powers. Each is a pair (scale, sum), and stands for sum / scale**exponent."""
    floor = 2.0 ** (-FLOOR_BITS / exponent)
    for i in range(0, count, LANES):
        ours, theirs = load(into[0], at + i), load(part[0], i)
        scale = lower(ours, theirs)
        kept = load(into[1], at + i) * _power(scale / ours, floor, exponent)
        added = load(part[1], i) * _power(scale / theirs, floor, exponent)
        store(into[0], at + i, scale)
        store(into[1], at + i, kept + added)


@lean_kernel
def add_inverse_powers(
    packed: Packed,
    copies: Floats,
    starts: Integers,
    span: tuple[int, int, int],
    sums: Floats,
    scratch: tuple[Floats, Floats, Floats],
) -> None:
    """Sum 1 / square**columns over each pair of a row and an earlier row of its cluster.

    ``span`` holds three multiples of LANES: the row at which ``sums`` begins, the first row to
    take, and the end. A pair adds to the sums of both of its rows.
    """
    origin, first, stop = span
    table, lane_sums, row_sums = scratch
    columns = packed.rows.shape[1]
    for left in range(origin, stop, table.shape[1]):
        for top in range(max(first, left), stop, LANES):
            begin = max(left, starts[top] // LANES * LANES)
            width = min(left + table.shape[1], top + LANES) - begin
            if width > 0:
                _fill_table(packed, starts, top, begin, width, table)
                shared = _choose_scales(table, width, columns, lane_sums[0], row_sums[0])
                weights = copies[begin:], copies[top:]
                _sum_table(table, width, columns, shared, weights, lane_sums, row_sums)
                merge_sums(sums, begin - origin, lane_sums, width, columns)
                merge_sums(sums, top - origin, row_sums, LANES, columns)


@inlined
def _fill_table(
    packed: Packed, starts: Integers, top: int, begin: int, width: int, table: Floats
) -> None:
    stride = table.shape[1]
    for at in range(0, width, LANES):
        for i in range(0, LANES, ROWS_AT_ONCE):
            a, b, c, d, _ = register_tile(SQUARES, packed, (begin + at) // LANES, top + i)
            store(table, i * stride + at, a)
            store(table, (i + 1) * stride + at, b)
            store(table, (i + 2) * stride + at, c)
            store(table, (i + 3) * stride + at, d)
    for i in range(LANES):
        for at in range(min(starts[top + i] - begin, width)):
            table[i, at] = FAR
        for at in range(top + i - begin, width):
            table[i, at] = FAR


@inlined
def _choose_scales(
    table: Floats, width: int, exponent: int, lane_scales: Floats, row_scales: Floats
) -> bool:
    """Factor out each row's nearest distance, or the nearest of all if that loses nothing."""
    low, high = FAR, 0.0
    for at in range(0, width, LANES):
        store(lane_scales, at, filled(table, FAR))
    for i in range(LANES):
        nearest = filled(table, FAR)
        for at in range(0, width, LANES):
            squares = load(table, i * table.shape[1] + at)
            nearest = lower(nearest, squares)
            store(lane_scales, at, lower(squares, load(lane_scales, at)))
        row_scales[i] = lowest(nearest)
        low, high = min(low, row_scales[i]), max(high, row_scales[i])
    for at in range(0, width, LANES):
        high = max(high, highest(load(lane_scales, at)))
    if high > low * 2.0 ** (_SHARED_BITS / exponent):
        return False
    store(row_scales, 0, filled(table, low))
    for at in range(0, width, LANES):
        store(lane_scales, at, filled(table, low))
    return True


@inlined
def _sum_table(
    table: Floats,
    width: int,
    exponent: int,
    shared: bool,
    weights: tuple[Floats, Floats],
    lane_sums: Floats,
    row_sums: Floats,
) -> None:
    floor = 2.0 ** (-FLOOR_BITS / exponent)
    lane_copies, row_copies = weights
    lane_scales, lane_totals = lane_sums[0], lane_sums[1]
    for at in range(0, width, LANES):
        store(lane_totals, at, filled(table, 0))
    for i in range(LANES):
        scale, running = filled(table, row_sums[0, i]), filled(table, 0)
        for at in range(0, width, LANES):
            squares = load(table, i * table.shape[1] + at)
            term = _power(scale / squares, floor, exponent)
            running = multiply_add(term, load(lane_copies, at), running)
            if not shared:
                term = _power(load(lane_scales, at) / squares, floor, exponent)
            store(lane_totals, at, multiply_add(term, row_copies[i], load(lane_totals, at)))
        row_sums[1, i] = total(running)
