"""The compiled loops over a tile of pairs: its sums, extremes, nearest clusters or values.

Each returns False when so many pairs need recomputing that differences would be quicker.
"""

import numpy as np

from clustergrade.distances.kernels.jit import inlined, lean_kernel
from clustergrade.distances.kernels.packing import (
    ABSOLUTE,
    LARGEST,
    PRODUCTS,
    ROWS_AT_ONCE,
    SQUARES,
    UNEQUAL,
    Packed,
    RegisterTile,
    register_tile,
)
from clustergrade.distances.kernels.simd_intrinsics import (
    LANE_BYTES,
    add_to,
    filled,
    higher,
    highest,
    load,
    lower,
    lowest,
    multiply_add,
    root,
    store,
    total,
)
from clustergrade.utils.typing import Floats, Integers

# Panels are taken in stretches that stay in the second-level cache while every row passes.
_STRETCH_BYTES = 1 << 18
# Float32 lanes add up at most this many panels before they reach a float64 sum.
_LONGEST_STRETCH = 32
# A recomputed pair costs about as much as this many ordinary ones.
_REPAIR_COST = 256


@inlined
def _stretch(panels: Floats) -> int:
    return max(1, min(_LONGEST_STRETCH, _STRETCH_BYTES // (panels.shape[1] * LANE_BYTES)))


@inlined
def _repair_allowance(packed: Packed) -> int:
    lanes, rows = len(packed.lane_norms), len(packed.rows)
    # Every row may meet itself, and so may the padding.
    return lanes * rows // _REPAIR_COST + rows + LANE_BYTES


@inlined
def _any_step(packed: Packed, panel: int, row: int) -> RegisterTile:
    if packed.step == PRODUCTS:
        return register_tile(PRODUCTS, packed, panel, row)
    if packed.step == SQUARES:
        return register_tile(SQUARES, packed, panel, row)
    if packed.step == ABSOLUTE:
        return register_tile(ABSOLUTE, packed, panel, row)
    if packed.step == LARGEST:
        return register_tile(LARGEST, packed, panel, row)
    return register_tile(UNEQUAL, packed, panel, row)


@lean_kernel
def add_sums(
    packed: Packed,
    rooted: bool,
    lane_weights: Floats,
    row_weights: Floats,
    lane_sums: Floats,
    row_sums: Floats,
    same: bool,
) -> bool:
    """Each side's weighted sums of distances to the other; empty ``row_sums`` are not wanted.

    With ``same``, both sides are the same rows, and half of the pairs are enough.
    """
    lanes = LANE_BYTES // packed.panels.itemsize
    allowance, stretch = _repair_allowance(packed), _stretch(packed.panels)
    for first in range(0, len(packed.panels), stretch):
        for row in range(first * lanes if same else 0, len(packed.rows), ROWS_AT_ONCE):
            stop = min(first + stretch, row // lanes + 1 if same else len(packed.panels))
            # The panel that holds these very rows sees each of its pairs from both ends anyway.
            mirrored = row // lanes if same else stop if len(row_sums) else 0
            wa, wb, wc, wd = (
                row_weights[row],
                row_weights[row + 1],
                row_weights[row + 2],
                row_weights[row + 3],
            )
            sa = sb = sc = sd = filled(lane_weights, 0)
            for panel in range(first, stop):
                a, b, c, d, repairs = _any_step(packed, panel, row)
                allowance -= repairs
                if rooted:
                    a, b, c, d = root(a), root(b), root(c), root(d)
                down = multiply_add(d, wd, multiply_add(c, wc, multiply_add(b, wb, a * wa)))
                add_to(lane_sums, panel * lanes, down)
                if panel < mirrored:
                    weights = load(lane_weights, panel * lanes)
                    sa, sb = multiply_add(a, weights, sa), multiply_add(b, weights, sb)
                    sc, sd = multiply_add(c, weights, sc), multiply_add(d, weights, sd)
            if first < mirrored:
                row_sums[row] += total(sa)
                row_sums[row + 1] += total(sb)
                row_sums[row + 2] += total(sc)
                row_sums[row + 3] += total(sd)
            if allowance < 0:
                return False
    return True


@lean_kernel
def find_nearest(
    packed: Packed, rooted: bool, weights: Floats, ends: Floats, places: Integers, found: Floats
) -> bool:
    """For rows that are whole clusters, one after another: each lane's mean distances to them.

    ``ends`` is 1 / size at a cluster's last row and otherwise 0. ``places`` has each lane's own
    cluster. The rows of ``found`` are an open sum, then the fields of ``Means``.
    """
    lanes, allowance = LANE_BYTES // packed.panels.itemsize, _repair_allowance(packed)
    for panel in range(len(packed.panels)):
        at, place = panel * lanes, 0
        for row in range(0, len(packed.rows), ROWS_AT_ONCE):
            a, b, c, d, repairs = _any_step(packed, panel, row)
            allowance -= repairs
            if rooted:
                a, b, c, d = root(a), root(b), root(c), root(d)
            for step, distances in enumerate((a, b, c, d)):
                add_to(found, at, distances * weights[row + step])
                if ends[row + step]:
                    _close_cluster(found, at, lanes, ends[row + step], place, places)
                    place += 1
        if allowance < 0:
            return False
    return True


@inlined
def _close_cluster(
    found: Floats, at: int, lanes: int, share: float, place: int, places: Integers
) -> None:
    for step in range(lanes):
        lane = np.uint64(at + step)
        mean, mine = found[0, lane] * share, places[lane] == place
        nearer = (mean < found[2, lane]) & (not mine)
        found[0, lane] = 0.0
        found[1, lane] += mean if mine else 0.0
        found[2, lane] = min(found[2, lane], np.inf if mine else mean)
        found[3, lane] += nearer * (place - found[3, lane])


@lean_kernel
def find_extremes(packed: Packed, reach: Integers, extremes: Floats) -> bool:
    """The lowest and highest value, before any root. Row i needs only ``reach[i]`` lanes."""
    lanes = LANE_BYTES // packed.panels.itemsize
    allowance, stretch = _repair_allowance(packed), _stretch(packed.panels)
    low, high = filled(packed.panels, np.inf), filled(packed.panels, 0)
    for first in range(0, len(packed.panels), stretch):
        for row in range(0, len(packed.rows), ROWS_AT_ONCE):
            for panel in range(first, min(first + stretch, (reach[row] + lanes - 1) // lanes)):
                a, b, c, d, repairs = _any_step(packed, panel, row)
                allowance -= repairs
                low = lower(low, lower(lower(a, b), lower(c, d)))
                high = higher(high, higher(higher(a, b), higher(c, d)))
            if allowance < 0:
                return False
    extremes[0], extremes[1] = lowest(low), highest(high)
    return True


@lean_kernel
def fill_table(packed: Packed, rooted: bool, table: Floats) -> bool:
    """Every distance, as rows × lanes."""
    lanes, width = LANE_BYTES // packed.panels.itemsize, table.shape[1]
    allowance, stretch = _repair_allowance(packed), _stretch(packed.panels)
    for first in range(0, len(packed.panels), stretch):
        for row in range(0, len(packed.rows), ROWS_AT_ONCE):
            for panel in range(first, min(first + stretch, len(packed.panels))):
                a, b, c, d, repairs = _any_step(packed, panel, row)
                allowance -= repairs
                if rooted:
                    a, b, c, d = root(a), root(b), root(c), root(d)
                at = row * width + panel * lanes
                store(table, at, a)
                store(table, at + width, b)
                store(table, at + 2 * width, c)
                store(table, at + 3 * width, d)
            if allowance < 0:
                return False
    return True
