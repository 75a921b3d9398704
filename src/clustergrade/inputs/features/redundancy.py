"""Points out columns that repeat or add up others, and so count twice in every distance."""

from collections.abc import Sequence

import numpy as np

from clustergrade.inputs.arrays.blocks import sample
from clustergrade.inputs.text.names import listed
from clustergrade.inputs.text.patterns import quoted
from clustergrade.utils.typing import Doubles, Matrix

# An exact relation shows in a few rows. Beyond this width there are no names worth reading.
_ROWS, _MOST_COLUMNS = 1000, 200
# Leaves room for a copy in another unit, or a total, that was rounded.
_COPY_CORRELATION, _SUM_ERROR = 0.99995, 2e-3
# With fewer rows than this, columns agree by chance.
_LEAST_ROWS = 10


def redundancy_notes(matrix: Matrix, names: Sequence[str]) -> list[str]:
    if not 1 < len(names) <= _MOST_COLUMNS:
        return []
    values = sample(matrix, _ROWS).astype(np.float64)
    values = values[np.isfinite(values).all(axis=1)]
    if len(values) < _LEAST_ROWS or not values.any():
        return []
    sizes = np.abs(values).max(axis=0)
    # Each column in its own unit, or one huge value would make the others' squares vanish.
    scaled = values / np.where(sizes > 0, sizes, 1)
    varying = np.flatnonzero(np.ptp(scaled, axis=0) > 0)
    values, names = scaled[:, varying], [names[j] for j in varying.tolist()]
    sizes = sizes[varying]
    if len(names) < 2:
        return []
    # Far-apart groups make any two columns correlate; the steps between rows that are
    # neighbours in one column do not.
    alike = np.abs(np.corrcoef(values, rowvar=False)) > _COPY_CORRELATION
    copies = {j: i for i, j in np.argwhere(np.triu(alike, 1))[::-1] if _in_step(values, i, j)}
    notes = [
        f"{quoted(names[j])} is a copy of {quoted(names[i])}, up to its scale, so it counts twice."
        for j, i in sorted(copies.items())
    ]
    rest = [j for j in range(len(names)) if j not in copies]
    return notes + _sum_notes(values[:, rest], sizes[rest], [names[j] for j in rest])


def _in_step(values: Doubles, i: int, j: int) -> bool:
    steps = np.diff(values[np.argsort(values[:, i], kind="stable"), j])
    return bool((steps >= 0).all() or (steps <= 0).all() or np.mean(steps * steps.sum() < 0) < 0.1)


@np.errstate(all="ignore")  # a weight that overflows is not 1
def _sum_notes(values: Doubles, sizes: Doubles, names: list[str]) -> list[str]:
    """Regress each column on the rest; a sum has weights that round to 0 and 1."""
    if len(names) < 3 or len(values) <= len(names) + 2:
        return []
    spread = values.std(axis=0) * sizes
    # The slight ridge makes an exact relation solvable.
    inverse = np.linalg.inv(np.corrcoef(values, rowvar=False) + 1e-10 * np.eye(len(names)))
    weights = np.round(-inverse / np.diag(inverse)[:, None] * spread[:, None] / spread)
    np.fill_diagonal(weights, 0)
    values = values * sizes
    notes = []
    for j, row in enumerate(weights):
        parts = np.flatnonzero(row)
        if len(parts) < 2 or (row[parts] != 1).any():
            continue
        error = np.abs(values[:, parts].sum(axis=1) - values[:, j]).max()
        if error <= min(_SUM_ERROR * np.abs(values[:, j]).max(), 0.1 * spread[parts].min()):
            notes.append(
                f"{quoted(names[j])} is the sum of {listed([names[i] for i in parts])}, "
                "so they count twice."
            )
    return notes
