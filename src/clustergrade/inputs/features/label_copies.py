"""Columns that hold the labels once more, under the same numbers or others."""

import numpy as np

from clustergrade.inputs.arrays.labels import Labels, find_each
from clustergrade.inputs.tables.column import Column
from clustergrade.inputs.tables.table import Table
from clustergrade.utils.typing import Integers

# In a toy table, a measurement may well have one value for each cluster. With this many more
# rows than clusters, that is no accident.
_LEAST_REPEATS = 10
# This many rows rule out nearly every column.
_SCREENED_ROWS = 64


def copies_of(labels: Labels, table: Table) -> list[str]:
    """Numeric columns with one value for each cluster, and another for every other."""
    count = len(labels.names)
    if count < 2 or not table.columns:
        return []
    rows = np.flatnonzero(labels.codes >= 0)
    partners = find_each(labels.codes, count)[labels.codes[rows[:_SCREENED_ROWS]]]
    screened = rows[:_SCREENED_ROWS]
    return [
        name
        for name, column in table.columns.items()
        if (values := column.numbers) is not None
        and (column.gaps is not None or np.array_equal(values[screened], values[partners]))
        and _is_copy(column, labels, rows)
    ]


def _is_copy(column: Column, labels: Labels, rows: Integers) -> bool:
    assert column.numbers is not None
    rows = rows if column.gaps is None else rows[~column.gaps[rows]]
    values, codes = column.numbers[rows], labels.codes[rows]
    each = find_each(codes, len(labels.names))
    if len(rows) < 2 or not np.array_equal(values, values[each][codes]):
        return False
    present = np.flatnonzero(each >= 0).tolist()
    levels = values[each[present]].tolist()
    if len(set(levels)) < max(len(present), 2):
        return False
    same = all(labels.names[c] in (v, str(v)) for c, v in zip(present, levels, strict=True))
    return same or len(rows) - len(present) >= _LEAST_REPEATS
