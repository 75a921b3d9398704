"""Any partition as a nearest-prototype rule, whose prototypes are means of rows and never rows."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from clustergrade.analysis.geometry.nearest import nearest_point
from clustergrade.utils.typing import Doubles, Integers

# Each prototype is the mean of at least this many rows, as in microaggregation.
LEAST_ROWS = 5
# Segments that their means do not tell apart are first cut into about this many cells in all.
_CELLS = 64
# Up to the first number of prototypes every row is to be placed rightly, and up to the second
# all but this share. The second limits time and the size of the file.
_FEW, _MOST, _MISPLACED = 200, 2500, 0.005
_PASSES = 20


class Prototypes(NamedTuple):
    """A row goes to the centre with the least squared distance plus penalty.

    ``whitening`` turns the distance into Mahalanobis's: a matrix for each centre, or one for all.
    """

    centres: Doubles
    labels: Integers
    penalties: Doubles
    whitening: Doubles | None = None

    def nearest(self, rows: Doubles) -> Integers:
        if self.whitening is not None:
            differences = (rows - self.centres[:, None]) @ self.whitening
            squares = np.einsum("kij,kij->ik", differences, differences)
            return np.asarray((squares + self.penalties).argmin(axis=1))
        # A penalty is a distance along one more axis.
        heights = np.sqrt(self.penalties - self.penalties.min())
        lifted = np.column_stack([rows, np.zeros(len(rows))])
        return nearest_point(np.column_stack([self.centres, heights]), lifted)

    def predict(self, rows: Doubles) -> Integers:
        return self.labels[self.nearest(rows)]


def condense(rows: Doubles, labels: Integers) -> Prototypes:
    """Prototypes that give these rows these labels: as few as will do."""
    least = int(np.clip(len(rows) // 2, 2, LEAST_ROWS))
    for size in len(rows), max(least, len(rows) // _CELLS):
        cells = [
            cell
            for label in np.unique(labels)
            for cell in _cells(rows, np.flatnonzero(labels == label), size)
        ]
        centres = [_mean(rows[_topped_up(rows, cell, least)]) for cell in cells]
        owners = labels[[cell[0] for cell in cells]]
        start = Prototypes(np.array(centres), owners, np.zeros(len(cells)))
        if np.mean(start.predict(rows) != labels) <= _MISPLACED:
            break
    return _patched(start, rows, labels, least)


def _cells(rows: Doubles, members: Integers, size: int) -> Iterator[Integers]:
    """Halves across the widest direction, until they would have fewer rows than ``size``."""
    if len(members) < 2 * size:
        yield members
        return
    centred = rows[members] - rows[members].mean(axis=0)
    along = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1]
    for half in np.array_split(members[along.argsort()], 2):
        yield from _cells(rows, half, size)


def _topped_up(rows: Doubles, members: Integers, least: int) -> Integers:
    if len(members) >= least:
        return members
    squares = _squares(rows, rows[members].mean(axis=0))
    squares[members] = -1
    return np.argsort(squares)[:least]


def _mean(rows: Doubles) -> Doubles:
    """To within a third of the rows' spread, which keeps the file short."""
    spread = np.sqrt(rows.var(axis=0).mean())
    decimals = -np.floor(np.log10(spread / 3)) if spread > 1e-12 else 6
    return np.asarray(rows.mean(axis=0).round(int(decimals)) + 0.0)


def _squares(rows: Doubles, centre: Doubles) -> Doubles:
    differences = rows - centre
    return np.asarray(np.einsum("ij,ij->i", differences, differences))


def _patched(start: Prototypes, rows: Doubles, labels: Integers, least: int) -> Prototypes:
    """Hart's condensing, with the mean of some neighbours in place of each misplaced row."""
    nearest, lengths = start.nearest(rows), np.einsum("ij,ij->i", rows, rows)
    costs, wrong = _squares(rows, start.centres[nearest]), start.labels[nearest] != labels
    centres, owners, penalties = map(list, start[:3])
    generator = np.random.default_rng(0)
    for _ in range(_PASSES):
        for row in generator.permutation(np.flatnonzero(wrong)):
            if len(centres) >= (_FEW if wrong.mean() <= _MISPLACED else _MOST):
                break
            if not wrong[row]:
                continue
            own = labels == labels[row]
            others = np.setdiff1d(np.flatnonzero(own), row, assume_unique=True)
            if len(others) > 2 * least:
                squares = (lengths - 2 * (rows @ rows[row]))[others]
                others = others[np.argpartition(squares, 2 * least)[: 2 * least]]
            members = np.append(generator.permutation(others)[: least - 1], row)
            centre = _mean(rows[_topped_up(rows, members, least)])
            savings = costs - (lengths - 2 * (rows @ centre) + centre @ centre)
            penalty = _best_penalty(savings, own.astype(int) - ~wrong, savings[row])
            if penalty is not None:
                won = savings > penalty
                costs[won] -= savings[won] - penalty
                wrong[won] = ~own[won]
                centres.append(centre)
                owners.append(labels[row])
                penalties.append(penalty)
    return Prototypes(np.array(centres), np.array(owners), np.array(penalties))


def _best_penalty(savings: Doubles, gains: Integers, needed: float) -> float | None:
    """A new prototype wins the rows whose saving exceeds its penalty, and each adds its gain.

    The penalty lies midway between two savings, so that rounding moves no row.
    """
    near = np.flatnonzero((gains != 0) & (savings >= needed - abs(needed)))
    near = near[np.argsort(-savings[near])]
    ordered = np.append(savings[near], needed - abs(needed))
    totals = np.where(ordered[:-1] > ordered[1:] + 1e-9, np.cumsum(gains[near]), 0)
    if totals.max(initial=0) <= 0:
        return None
    high, low = ordered[totals.argmax() :][:2]
    return float(round((high + low) / 2, 2 - int(np.floor(np.log10(high - low)))))
