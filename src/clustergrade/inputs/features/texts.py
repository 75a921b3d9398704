"""Reads each row's text, which describes clusters and never forms them."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from clustergrade.inputs.tables.column import as_text
from clustergrade.inputs.tables.label_source import in_row_order
from clustergrade.inputs.tables.table import Table


class RowTexts(NamedTuple):
    name: str
    cells: pa.Array  # for every row of the table; empty where there is none
    columns: list[str]  # those that hold them


def read_texts(table: Table, text: object) -> RowTexts:
    """``text`` is a column's name or a sequence."""
    if isinstance(text, str) and table.obs is None:
        if not table.columns:
            raise ValueError("An array has no column of text. Give text= a string for each row.")
        name = table.column_name(text)
        return RowTexts(name, _whole(table.columns[name].text()), [name])
    given = table.annotation(text) if isinstance(text, str) else text
    if isinstance(given, pd.Series):
        given = in_row_order(table, given, "text")
    cells = np.asarray(given, object)
    if cells.shape != (table.rows,):
        raise ValueError(
            f"text must be a column's name, or a string for each of the {table.rows:,} rows."
        )
    spelled = _whole(as_text(pd.Series(cells)).fill_null(""))
    copies = [
        name
        for name, column in table.columns.items()
        if column.numbers is None and _whole(column.text()).equals(spelled)
    ]
    return RowTexts(text if isinstance(text, str) else "text", spelled, copies)


def _whole(cells: "pa.Array | pa.ChunkedArray") -> pa.Array:
    cells = cells.cast(pa.large_string())
    return cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
