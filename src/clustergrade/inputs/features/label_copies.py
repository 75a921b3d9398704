"""Columns that hold the labels once more, under the same numbers or others."""

import numpy as np
from numpy.typing import NDArray

from clustergrade.inputs.arrays.labels import Labels, find_each
from clustergrade.inputs.tables.table import Table
from clustergrade.utils.typing import Integers

# In a toy table, a measurement may well have one value for each cluster. With this many more
# rows than clusters, that is no accident.
_LEAST_REPEATS = 10
# This many rows rule out nearly every column.
_SCREENED_ROWS = 64


def copies_of(labels: Labels, table: Table) -> dict[str, bool]:
    """Columns with one value for each cluster and another for every other, and whether those
    values are the labels themselves.
    """
    count = len(labels.names)
    if count < 2 or not table.columns:
        return {}
    rows = np.flatnonzero(labels.codes >= 0)
    partners = find_each(labels.codes, count)[labels.codes[rows[:_SCREENED_ROWS]]]
    screened = rows[:_SCREENED_ROWS]
    copies = {}
    for name, column in table.columns.items():
        if column.kind in ("text", "category"):
            cells = column.text()
            if cells.take(screened) != cells.take(partners):
                continue
            values, known = cells.to_numpy(zero_copy_only=False), rows
        elif column.numbers is None:
            continue
        else:
            values = column.numbers
            if column.gaps is None and not np.array_equal(values[screened], values[partners]):
                continue
            known = rows if column.gaps is None else rows[~column.gaps[rows]]
        if (same := _spelled_alike(values[known], labels.codes[known], labels)) is not None:
            copies[name] = same
    return copies


def _spelled_alike(values: NDArray[np.generic], codes: Integers, labels: Labels) -> bool | None:
    """None if the values are no copy at all."""
    each = find_each(codes, len(labels.names))
    if len(codes) < 2 or not np.array_equal(values, values[each][codes]):
        return None
    present = np.flatnonzero(each >= 0).tolist()
    levels = values[each[present]].tolist()
    if len(set(levels)) < max(len(present), 2):
        return None
    same = all(labels.names[c] in (v, str(v)) for c, v in zip(present, levels, strict=True))
    return same if same or len(codes) - len(present) >= _LEAST_REPEATS else None
