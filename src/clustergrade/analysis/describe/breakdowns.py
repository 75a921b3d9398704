"""How the values of categories are spread over the segments."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from clustergrade.analysis.describe.cluster_stats import natural
from clustergrade.inputs.arrays.blocks import dense
from clustergrade.inputs.features.categories import Category, level_codes
from clustergrade.inputs.features.select import FeatureSelection
from clustergrade.inputs.tables.column import Column, as_text
from clustergrade.inputs.tables.table import Table
from clustergrade.inputs.text.privacy import LEAST_SHARING, is_personal
from clustergrade.utils.typing import Doubles, Floats, Integers

# A breakdown into more values than a year has weeks is not read.
_MOST_LEVELS = 60
# So many first rows show at once that most numeric columns have too many values.
_SCREENED_ROWS = 200
NO_VALUE, RARE = "(missing)", "(rare values)"
Levels = tuple[NDArray[np.intp], list[str]]


class Breakdown(NamedTuple):
    values: list[str]
    counts: Doubles  # weights, as groups by values; the last row is of the rows in no group
    steps: int = 0  # so many first values are the steps of a scale, from low to high

    def shares(self, group: int | None) -> dict[str, float]:
        """Of a group, commonest first; or of all rows, in the values' own order."""
        counts = self.counts.sum(axis=0) if group is None else self.counts[group]
        order = np.arange(len(counts)) if group is None else np.argsort(-counts, kind="stable")
        return {self.values[j]: float(counts[j] / counts.sum()) for j in order if counts[j]}


def breakdowns(
    table: Table,
    names: Sequence[str],
    columns: FeatureSelection,
    groups: Integers,
    weights: Floats | None,
) -> dict[str, Breakdown]:
    """``groups`` has a number from 0 up, or -1, for each kept row.

    Personal columns are left out, and values that few rows share are counted as one.
    """
    found, count = {}, int(groups.max()) + 2
    for name in names:
        category = columns.schema.categories.get(name)
        levels = _coded(table.columns[name], category) if category else _levels(table, name)
        if levels is None or is_personal(name, [value for value in levels[1] if value != RARE]):
            continue
        codes, values = levels[0][columns.kept], levels[1]
        cells = groups.astype(np.int64) % count * len(values) + codes
        counts = np.bincount(cells, weights, count * len(values)).reshape(count, -1).astype(float)
        # Rows are counted here, not weights: one heavy row is still one person.
        totals = np.bincount(codes[groups >= 0], minlength=len(values))
        shown = (totals >= LEAST_SHARING) | [not value for value in values]
        shown &= [value != RARE for value in values]
        order, steps = np.flatnonzero(shown).tolist(), 0
        if category and category.ordered:
            steps = sum(bool(values[j]) for j in order)
        else:
            order.sort(key=lambda j: (not values[j], natural(values[j])))
        # Where most rows have a rare value, the column tells rows apart and not kinds of them.
        if 2 * totals[shown].sum() >= totals.sum():
            found[name] = Breakdown(
                [*(values[j] or NO_VALUE for j in order), RARE],
                np.column_stack([counts[:, order], counts[:, ~shown].sum(axis=1)]),
                steps,
            )
    return found


def _coded(column: Column, category: Category) -> Levels:
    """As the segments were formed: Yes and yes are one value."""
    codes, count = level_codes(column, category), len(category.levels)
    codes = np.where(np.isnan(codes), count + 1, np.where(codes < 0, count, codes))
    return codes.astype(np.intp), [*category.levels, RARE, ""]


def _levels(table: Table, name: str) -> Levels | None:
    """A code for each row and the text of each code, if they are few. Dates go by their year."""
    if table.matrix is not None:
        j = table.names.index(name)
        return _number_levels(dense(table.matrix[:, j : j + 1]).ravel().astype(np.float64))
    field = table.columns[name]
    if field.kind == "number":
        return _number_levels(field.floats())
    if not isinstance(field.cells, pd.Series):
        coded = pc.dictionary_encode(field.text())
        coded = coded.combine_chunks() if isinstance(coded, pa.ChunkedArray) else coded
        places, spellings = np.asarray(coded.indices), coded.dictionary
    elif field.cells.dtype.kind == "M":
        return _number_levels(np.asarray(field.cells.dt.year, np.float64))
    else:
        places, distinct = field.cells.factorize(use_na_sentinel=False)
        spellings = as_text(pd.Series(distinct)).fill_null("")
    text = pc.utf8_trim_whitespace(spellings)
    if field.kind == "date":
        text = pc.replace_substring_regex(text, r"^.*?((?:19|20)[0-9]{2}).*$", r"\1")
    values = text.unique()
    if len(values) > _MOST_LEVELS:
        return None
    return np.asarray(pc.index_in(text, values))[places], values.to_pylist()


def _number_levels(column: NDArray[np.float64]) -> Levels | None:
    if len(pd.unique(column[:_SCREENED_ROWS])) > _MOST_LEVELS:
        return None
    levels, numbers = pd.factorize(column, use_na_sentinel=False)
    if len(numbers) > _MOST_LEVELS:
        return None
    return levels, [f"{n:.15g}" if n == n else "" for n in numbers]
