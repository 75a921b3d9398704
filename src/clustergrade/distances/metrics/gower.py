"""Gower's distance (1971), for rows of numbers and categories with gaps."""

from functools import partial

import numpy as np

from clustergrade.distances.backends.base import DistanceBackend
from clustergrade.distances.row_blocks import Block, RowBlocks
from clustergrade.utils.typing import Doubles, Floats, Mask


class GowerBackend(DistanceBackend):
    """For rows from ``in_ranges``. Two rows with no column in common are as far apart as can be."""

    def __init__(self, columns: int) -> None:
        self.cost = 3.0 * columns

    def table(self, left: Block, right: Block) -> Floats:
        shared = (~np.isnan(left)).astype(float) @ (~np.isnan(right)).T.astype(float)
        total, steps = np.zeros(shared.shape), np.empty(shared.shape)
        for x, y in zip(left.T, np.ascontiguousarray(right.T), strict=True):
            np.abs(np.subtract(x[:, None], y, out=steps), out=steps)
            total += np.fmax(np.minimum(steps, 1, out=steps), 0, out=steps)  # a gap adds 0
        return np.asarray(np.divide(total, shared, out=np.ones_like(total), where=shared > 0))


def nominal_columns(categorical: object, columns: int) -> Mask:
    """From positions or a mask."""
    nominal, given = np.zeros(columns, bool), np.asarray(categorical)
    try:
        nominal[given if given.size else []] = True
    except IndexError as error:
        raise ValueError(
            f"categorical must hold positions among the {columns} columns, or a flag for each."
        ) from error
    return nominal


def in_ranges(points: RowBlocks, nominal: Mask) -> RowBlocks:
    """Numbers from 0 to 1, and categories as whole numbers, which differ by 1 or more."""
    parts = [part for _, part in points.stream(partial(_summary, nominal), light=True)]
    low = np.fmin.reduce([part[0] for part in parts])
    span = np.fmax.reduce([part[1] for part in parts]) - low
    levels = {
        int(j): np.unique(np.concatenate([part[2][at] for part in parts]))
        for at, j in enumerate(np.flatnonzero(nominal))
    }
    return points.then(partial(_rescaled, low, np.where(span > 0, span, 1), levels))


def _summary(nominal: Mask, block: Block) -> tuple[Doubles, Doubles, list[Doubles]]:
    halves = block / 2  # so that a range cannot overflow
    levels = [np.unique(column) for column in block.T[nominal]]
    return np.fmin.reduce(halves), np.fmax.reduce(halves), levels


def _rescaled(low: Doubles, span: Doubles, levels: dict[int, Doubles], block: Block) -> Block:
    rows = (block / 2 - low) / span
    for j, values in levels.items():
        rows[:, j] = np.where(np.isnan(block[:, j]), np.nan, values.searchsorted(block[:, j]))
    return rows
