"""Each segment's medians, and how far it stands from the rest in each column."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from clustergrade.distances.row_blocks import take_rows
from clustergrade.inputs.arrays.blocks import dense
from clustergrade.inputs.arrays.matrix import is_sparse
from clustergrade.utils.typing import Doubles, Integers, Mask, Matrix

# Cohen's "medium" difference, in standard deviations. Less does not set a segment apart.
_NOTABLE = 0.5
_MOST_TRAITS = 3
# Values that are sorted at once, and the fewest rows of a segment that a sample takes.
_BAND_CELLS, _LEAST_SAMPLE = 2_000_000, 500
# A group with this many rows due in a sample is missed once in 10¹³ times.
_SURE_SAMPLE = 30
# Of a sparse matrix, only the columns that vary most are described.
_MOST_SPARSE_COLUMNS = 200
# Means are taken within these quantiles, so that one wild value does not make a trait.
_TAILS = (0.01, 0.99)


class Trait(NamedTuple):
    column: str
    direction: Literal["high", "low"]
    median: float
    overall: float
    standing: float


class Draw(NamedTuple):
    """The rows that profiles are made of. ``groups`` is -1 for a row that stands for no group,
    and ``overall`` marks the rows that stand for all.
    """

    matrix: Matrix
    names: list[str]
    groups: Integers
    overall: Mask


def row_cells(matrix: Matrix) -> int:
    """About how many values it takes to hold and describe a row."""
    rows, width = matrix.shape
    if is_sparse(matrix):
        return int(max(matrix.nnz // rows, min(width, _MOST_SPARSE_COLUMNS)))
    return int(width)


def draw_rows(matrix: Matrix, names: list[str], groups: Integers, cells: float, seed: int) -> Draw:
    """All rows, not copied, or if they hold more than ``cells`` values a copy of about so many."""
    rows = cells / row_cells(matrix)
    if len(groups) <= rows:
        return Draw(matrix, names, groups, np.ones(len(groups), bool))
    share, sizes = rows / len(groups), np.bincount(groups + 1)[1:]
    least = np.clip(rows / len(sizes), _SURE_SAMPLE, _LEAST_SAMPLE)
    chances = np.append(np.maximum(share, least / sizes), share).astype(np.float32)
    lots = np.random.default_rng(seed).random(len(groups), np.float32)
    drawn = np.flatnonzero(lots < chances[groups])
    overall = lots[drawn] <= max(share, lots.min())
    return Draw(take_rows(matrix, drawn), names, groups[drawn], overall)


def profiles(draw: Draw) -> Iterator[tuple[dict[str, float], dict[str, float], list[Trait]]]:
    """Medians, standings and traits for each group."""
    matrix, names = _described(draw.matrix, draw.names)
    everyone, ends = np.flatnonzero(draw.overall), np.cumsum(np.bincount(draw.groups + 1))
    members = np.split(np.argsort(draw.groups, kind="stable"), ends[:-1])[1:]
    step = max(_BAND_CELLS // len(draw.groups), 1)
    bands = [
        _band(dense(matrix[:, j : j + step]), everyone, members) for j in range(0, len(names), step)
    ]
    overall, all_medians, standings = (np.hstack(part) for part in zip(*bands, strict=True))
    for medians, standing in zip(all_medians.tolist(), standings.tolist(), strict=True):
        traits = [
            Trait(names[j], "high" if s > 0 else "low", medians[j], float(overall[j]), s)
            for j in np.argsort(-np.abs(standing), kind="stable")[:_MOST_TRAITS]
            if abs(s := standing[j]) >= _NOTABLE
        ]
        yield (
            dict(zip(names, medians, strict=True)),
            dict(zip(names, standing, strict=True)),
            traits,
        )


def _band(
    matrix: Matrix, everyone: Integers, members: Sequence[Integers]
) -> tuple[Doubles, Doubles, Doubles]:
    """For a few columns: the medians of all rows, and each segment's medians and standings."""
    ordered = _ordered(matrix, everyone)
    overall = _quantile(ordered, 0.5)
    low, high = (_quantile(ordered, tail)[:, None] for tail in _TAILS)
    # A column that is one value nearly everywhere is told apart by its exceptions alone.
    low, high = np.where(low < high, low, -np.inf), np.where(low < high, high, np.inf)
    unit = np.fmax(np.abs(ordered[:, 0]), np.abs(_quantile(ordered, 1)))[:, None]
    unit[~(unit > 0)] = 1

    def core(values: Doubles) -> Doubles:
        return np.asarray((np.clip(values, low, high) - overall[:, None]) / unit)

    ordered = core(ordered)
    centre = _mean(ordered)
    spread = np.sqrt(_mean((ordered - centre[:, None]) ** 2))
    medians, means = np.empty((2, len(members), len(overall)))
    for code, rows in enumerate(members):
        values = _ordered(matrix, rows)
        medians[code], means[code] = _quantile(values, 0.5), _mean(core(values))
    return overall, medians, np.nan_to_num((means - centre) / np.where(spread > 0, spread, np.inf))


def _described(matrix: Matrix, names: list[str]) -> tuple[Matrix, list[str]]:
    if not is_sparse(matrix) or matrix.shape[1] <= _MOST_SPARSE_COLUMNS:
        return matrix, names
    variance = matrix.multiply(matrix).mean(axis=0) - matrix.mean(axis=0) ** 2
    chosen = np.sort(np.argsort(-variance, kind="stable")[:_MOST_SPARSE_COLUMNS])
    return matrix[:, chosen], [names[j] for j in chosen]


def _ordered(matrix: Matrix, rows: Integers) -> Doubles:
    """A sorted row for each column, with its gaps at the end."""
    values = np.array(matrix[rows].T, dtype=np.float64, order="C")
    values.sort()
    return values


def _quantile(ordered: Doubles, share: float) -> Doubles:
    counts = np.full(len(ordered), ordered.shape[1])
    gappy = np.isnan(ordered[:, -1])
    counts[gappy] -= np.isnan(ordered[gappy]).sum(axis=1)
    place, each = share * np.maximum(counts - 1, 0), np.arange(len(ordered))
    below, above = (ordered[each, end(place).astype(int)] for end in (np.floor, np.ceil))
    return np.asarray(below / 2 + above / 2)


def _mean(values: Doubles) -> Doubles:
    """Of each row, without its gaps; NaN where there is nothing else."""
    means = values.mean(axis=1)
    if (gappy := np.isnan(means)).any():
        counts = (~np.isnan(values[gappy])).sum(axis=1)
        means[gappy] = np.nansum(values[gappy], axis=1) / np.where(counts, counts, np.nan)
    return np.asarray(means)
