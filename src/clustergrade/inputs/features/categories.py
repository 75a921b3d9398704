"""Columns of words as numbered levels, which another table's cells can be matched with."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from clustergrade.inputs.tables.column import Column, as_text
from clustergrade.inputs.tables.table import Table
from clustergrade.inputs.text.names import folded
from clustergrade.inputs.text.patterns import is_missing
from clustergrade.inputs.text.word_scales import in_order
from clustergrade.utils.typing import Doubles, Mask

# Each level becomes a column. With more than this, the cells are names or free text.
MOST_LEVELS = 200
# A value that fewer rows share forms no segment, and a saved model would give them away.
_LEAST_LISTED = 10
_TRUTHS = {"false": "0", "true": "1"}


class Category(NamedTuple):
    """A cell's code is its place in ``levels``. The share ``rare`` of the rows had values too
    rare to list; if there were any, all unlisted values have the code after the last.
    """

    levels: list[str]
    ordered: bool
    rare: float = 0.0

    @property
    def size(self) -> int:
        return len(self.levels) + (self.rare > 0)


def _key(cell: str) -> str | None:
    """One spelling for Yes and yes, and for TRUE, 1 and 1.0. None for a gap."""
    key = folded(cell)
    if is_missing(cell) and key != "none":  # as an answer, "none" is a value
        return None
    with suppress(ValueError):
        return key if key.isdigit() else f"{float(key):.15g}"
    return _TRUTHS.get(key, key)


def level_counts(column: Column, rows: int | Mask) -> dict[str, int] | None:
    """The rows with each value, under its first spelling. None if the values are too many."""
    cells = column.text()
    tally = pc.value_counts(cells[:rows] if isinstance(rows, int) else cells.filter(rows))
    if len(tally) > 2 * MOST_LEVELS:
        return None
    spellings: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for cell, count in sorted((each["values"], each["counts"]) for each in tally.to_pylist()):
        if (key := _key(cell)) is not None:
            counts[spellings.setdefault(key, cell.strip())] += count
    return dict(counts) if len(counts) <= MOST_LEVELS else None


def category_of(column: Column, counts: dict[str, int], pool: bool = False) -> Category:
    spelled = {str(_key(level)): level for level in counts}
    order = in_order(list(spelled))
    dtype = column.cells.dtype if isinstance(column.cells, pd.Series) else None
    if isinstance(dtype, pd.CategoricalDtype) and dtype.ordered:
        keys = map(_key, as_text(pd.Series(dtype.categories)).to_pylist())
        order = list(dict.fromkeys(key for key in keys if key is not None and key in spelled))
    if order and column.kind != "zero-padded" and (column.kind != "number" or len(order) == 2):
        return Category([spelled[key] for key in order], ordered=True)
    listed = [level for level, count in counts.items() if count >= _LEAST_LISTED]
    # In a small table every value is rare.
    if not pool or 2 * sum(map(counts.__getitem__, listed)) <= sum(counts.values()):
        listed = list(counts)
    rare = sum(count for level, count in counts.items() if level not in listed)
    return Category(listed, False, rare / max(sum(counts.values()), 1))


def level_codes(column: Column, category: Category) -> Doubles:
    """Each cell's place among the levels: NaN for a gap, and -1 for a value that is not listed."""
    places = {_key(level): float(at) for at, level in enumerate(category.levels)} | {None: np.nan}
    cells = column.text()
    values = cells.unique()
    codes = np.array([places.get(_key(value), -1.0) for value in values.to_pylist()])
    return np.asarray(codes[np.asarray(pc.index_in(cells, values))])


def with_codes(table: Table, categories: dict[str, Category]) -> Table:
    """The table with these columns' codes as their numbers. Its cells stay as they are."""
    if not categories or not table.columns:
        return table
    columns = dict(table.columns)
    for name, category in categories.items():
        codes = level_codes(columns[name], category)
        codes[codes < 0] = len(category.levels) if category.rare else np.nan
        columns[name] = Column(columns[name].cells, "category", codes)
    return replace(table, columns=columns)
