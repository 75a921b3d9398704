"""The columns that were chosen in one table, taken from another."""

from typing import NamedTuple

import numpy as np

from clustergrade.inputs.features.categories import Category, level_codes, with_codes
from clustergrade.inputs.features.to_matrix import count_gaps, from_origins, gather
from clustergrade.inputs.tables.table import Table
from clustergrade.inputs.text.names import listed
from clustergrade.utils.typing import Mask, Matrix


class Schema(NamedTuple):
    used: list[str]
    names: list[str]  # of all the table's columns
    named: bool  # whether the table gave those names
    origins: dict[int, int]  # what was subtracted from columns of huge integers, by position
    categories: dict[str, Category]  # the used columns that hold codes of levels


def new_matrix(table: Table, schema: Schema, allow_gaps: bool) -> Matrix:
    """Every row of ``table``, in the used columns. A category never seen is a gap."""
    names = names_in(table, schema)
    table = with_codes(table, _categories_in(names, schema))
    for name in names:
        if table.columns and table.columns[name].numbers is None:
            raise ValueError(f"Column {name!r} of the new rows does not hold numbers.")
    gaps = count_gaps(table, names)
    if gaps.any() and not allow_gaps:
        raise ValueError(f"The new data has a missing value in {table.where(int(gaps.argmax()))}.")
    every = np.ones(table.rows, dtype=bool)
    return from_origins(gather(table, names, every), table, names, every, schema.origins)


def unseen(table: Table, schema: Schema) -> dict[str, Mask]:
    """For each category, the rows whose value is not among its levels."""
    return {
        old: level_codes(table.columns[new], schema.categories[old]) < 0
        for new, old in zip(names_in(table, schema), schema.used, strict=True)
        if old in schema.categories and table.columns
    }


def _categories_in(names: list[str], schema: Schema) -> dict[str, Category]:
    pairs = zip(names, schema.used, strict=True)
    return {new: schema.categories[old] for new, old in pairs if old in schema.categories}


def names_in(table: Table, schema: Schema) -> list[str]:
    if table.header is not None and schema.named:
        known = set(table.names)
        return [name if name in known else table.column_name(name) for name in schema.used]
    if len(table.names) == len(schema.used):
        return table.names
    if len(table.names) == len(schema.names):
        chosen = set(schema.used)
        return [new for new, old in zip(table.names, schema.names, strict=True) if old in chosen]
    raise ValueError(
        f"The new rows have {len(table.names)} columns, but the segments were found on "
        f"{len(schema.used)}: {listed(schema.used)}."
    )
