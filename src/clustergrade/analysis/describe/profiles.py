"""Each segment's medians and means, and how far it stands from the rest in each column."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clustergrade.distances.row_blocks import take_rows
from clustergrade.inputs.arrays.blocks import dense
from clustergrade.inputs.arrays.matrix import is_sparse
from clustergrade.utils.typing import Doubles, Floats, Integers, Mask, Matrix

# Values that are sorted at once, and the fewest rows of a segment that a sample takes.
_BAND_CELLS, _LEAST_SAMPLE = 2_000_000, 500
# A group with this many rows due in a sample is missed once in 10¹³ times.
_SURE_SAMPLE = 30
# Of a sparse matrix, only the columns that vary most are described.
_MOST_SPARSE_COLUMNS = 200
# Means are taken within these quantiles, so that a few wild values neither make a trait nor,
# by widening the spread, hide one.
_TAILS = (0.05, 0.95)
# Sums of weights that differ by less than this share are equal but for rounding.
_ROUNDING = 1e-12


class Numbers(NamedTuple):
    """Arrays of groups by columns. The last row is that of all rows.

    ``standings`` are a group's mean less that of all rows, and ``contrasts`` less that of the
    other rows, both in standard deviations. ``totals`` are shares of a column's sum, and NaN for
    a column with negative values.
    """

    names: list[str]
    medians: Doubles
    standings: Doubles
    contrasts: Doubles
    means: Doubles
    totals: Doubles


class Draw(NamedTuple):
    """The rows that profiles are made of. ``groups`` is -1 for a row that stands for no group,
    and ``overall`` marks the rows that stand for all.
    """

    matrix: Matrix
    names: list[str]
    groups: Integers
    overall: Mask
    weights: Floats | None


def row_cells(matrix: Matrix) -> int:
    """About how many values it takes to hold and describe a row."""
    rows, width = matrix.shape
    if is_sparse(matrix):
        return int(max(matrix.nnz // rows, min(width, _MOST_SPARSE_COLUMNS)))
    return int(width)


def draw_rows(
    matrix: Matrix,
    names: list[str],
    groups: Integers,
    weights: Floats | None,
    cells: float,
    seed: int,
) -> Draw:
    """All rows, not copied, or if they hold more than ``cells`` values a copy of about so many."""
    rows = cells / row_cells(matrix)
    if len(groups) <= rows:
        return Draw(matrix, names, groups, np.ones(len(groups), bool), weights)
    share, sizes = rows / len(groups), np.bincount(groups + 1)[1:]
    least = np.clip(rows / len(sizes), _SURE_SAMPLE, _LEAST_SAMPLE)
    chances = np.append(np.maximum(share, least / sizes), share).astype(np.float32)
    lots = np.random.default_rng(seed).random(len(groups), np.float32)
    drawn = np.flatnonzero(lots < chances[groups])
    overall = lots[drawn] <= max(share, lots.min())
    weights = None if weights is None else weights[drawn]
    return Draw(take_rows(matrix, drawn), names, groups[drawn], overall, weights)


def profiles(draw: Draw, shares: Doubles, sums: bool) -> Numbers:
    """``shares`` has each group's share of all rows, and first that of the rows in no group.

    Without ``sums``, the means and totals are left as NaN.
    """
    matrix, names = _described(draw.matrix, draw.names)
    ends = np.cumsum(np.bincount(draw.groups + 1, minlength=len(shares)))
    members = np.split(np.argsort(draw.groups, kind="stable"), ends[:-1])
    step = max(_BAND_CELLS // len(draw.groups), 1)
    bands = [
        _band(draw._replace(matrix=dense(matrix[:, j : j + step])), members, shares, sums)
        for j in range(0, len(names), step)
    ]
    return Numbers(names, *np.concatenate(bands, axis=2))


@np.errstate(over="ignore", invalid="ignore", divide="ignore")
def _band(draw: Draw, members: Sequence[Integers], shares: Doubles, sums: bool) -> Doubles:
    """The arrays of ``Numbers`` for a few columns."""
    everyone = _Ordered.of(draw, np.flatnonzero(draw.overall))
    overall, least = everyone.quantile(0.5), everyone.values[:, 0]
    low, high = (everyone.quantile(tail)[:, None] for tail in _TAILS)
    # A column that is one value nearly everywhere is told apart by its exceptions alone.
    low, high = np.where(low < high, low, -np.inf), np.where(low < high, high, np.inf)
    unit = np.fmax(np.abs(least), np.abs(everyone.quantile(1)))[:, None]
    unit[~(unit > 0)] = 1

    def core(values: Doubles) -> Doubles:
        return np.asarray((np.clip(values, low, high) - overall[:, None]) / unit)

    clipped = core(everyone.values)
    centre = everyone.mean(clipped)
    spread = np.sqrt(everyone.mean((clipped - centre[:, None]) ** 2))
    medians, cores, means, present = np.full((4, len(members), len(overall)), np.nan)
    for place, rows in enumerate(members):
        if len(rows):
            group = _Ordered.of(draw, rows)
            medians[place], cores[place] = group.quantile(0.5), group.mean(core(group.values))
            if sums:
                means[place] = group.mean(group.values / unit)
                present[place] = group.present()
    standings = (cores - centre) / np.where(spread > 0, spread, np.inf)
    counted = np.where(np.isnan(standings), 0, shares[:, None])
    parts = counted * np.nan_to_num(standings)
    others = (parts.sum(axis=0) - parts) / (counted.sum(axis=0) - counted)
    counted = counted * np.nan_to_num(present)
    amounts = counted * np.nan_to_num(means)
    total = amounts.sum(axis=0)
    summable = np.where((least >= 0) & (total > 0), 1.0, np.nan)
    zeros = np.zeros(len(overall))
    by_group = (
        (medians, overall),
        (np.nan_to_num(standings), zeros),
        (np.nan_to_num(standings - others, posinf=0, neginf=0), zeros),
        (means * unit.T, total / counted.sum(axis=0) * unit[:, 0]),
        (amounts / total * summable, summable),
    )
    return np.array([np.vstack([each[1:], last]) for each, last in by_group])


def _described(matrix: Matrix, names: list[str]) -> tuple[Matrix, list[str]]:
    if not is_sparse(matrix) or matrix.shape[1] <= _MOST_SPARSE_COLUMNS:
        return matrix, names
    variance = matrix.multiply(matrix).mean(axis=0) - matrix.mean(axis=0) ** 2
    chosen = np.sort(np.argsort(-variance, kind="stable")[:_MOST_SPARSE_COLUMNS])
    return matrix[:, chosen], [names[j] for j in chosen]


class _Ordered(NamedTuple):
    """A sorted row of values for each column, with its gaps at the end, and their weights."""

    values: Doubles
    weights: Doubles | None

    @staticmethod
    def of(draw: Draw, rows: Integers) -> "_Ordered":
        values = np.array(draw.matrix[rows].T, dtype=np.float64, order="C")
        if draw.weights is None:
            values.sort()
            return _Ordered(values, None)
        order = values.argsort()
        weights = draw.weights[rows].astype(np.float64)[order]
        return _Ordered(np.take_along_axis(values, order, 1), weights)

    def quantile(self, share: float) -> Doubles:
        values = self.values
        if self.weights is None:
            counts = np.full(len(values), values.shape[1])
            gappy = np.isnan(values[:, -1])
            counts[gappy] -= np.isnan(values[gappy]).sum(axis=1)
            place = share * np.maximum(counts - 1, 0)
            below, above = np.floor(place).astype(int), np.ceil(place).astype(int)
        else:
            running = np.where(np.isnan(values), 0, self.weights).cumsum(axis=1)
            below, above = (
                (running < running[:, -1:] * min(share + slack, 1)).sum(axis=1)
                for slack in (-_ROUNDING, _ROUNDING)
            )
        each = np.arange(len(values))
        return np.asarray(values[each, below] / 2 + values[each, above] / 2)

    def mean(self, values: Doubles) -> Doubles:
        """Of each row of ``values``, without its gaps; NaN where there is nothing else."""
        means = np.average(values, axis=1, weights=self.weights)
        if (gappy := np.isnan(means)).any():
            weights = ~np.isnan(values[gappy]) * (
                1 if self.weights is None else self.weights[gappy]
            )
            means[gappy] = np.nansum(values[gappy] * weights, axis=1) / weights.sum(axis=1)
        return np.asarray(means)

    def present(self) -> Doubles:
        """The share of each column that is no gap."""
        return np.asarray(np.average(~np.isnan(self.values), axis=1, weights=self.weights))
