"""labels.csv: every input row as it was written, with its segment, safe for a spreadsheet."""

import codecs
from typing import BinaryIO, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from clustergrade.inputs.arrays.blocks import dense
from clustergrade.inputs.arrays.matrix import is_sparse
from clustergrade.inputs.tables.column import as_text
from clustergrade.inputs.tables.table import Table
from clustergrade.utils.typing import Floats, Integers, Mask, Matrix

# A spreadsheet runs a cell that starts with one of these, unless it is a number or a lone dash.
_FORMULA = r"^\s*[=+\-@]"
_HARMLESS = (
    r"^\s*(-*|[+-] ?\p{Sc}?[0-9.,'’ \x{a0}\x{202f}]+([eE][+-]?[0-9]+)? ?[%\p{Sc}]?|-inf)\s*$"
)
# Where a spreadsheet splits at semicolons or tabs instead, our quotes do not hold: a new cell
# starts after each and after a line break, and quotes at its start are dropped.
_INNER_FORMULA = r'([;\t\r\n][\s"]*)([=+\-@])'
# The values of a wider array are embeddings, which nobody reads in a spreadsheet.
_MOST_ARRAY_COLUMNS = 100
_BATCH_CELLS = 1_000_000
_DIGITS = 4
_Cells: TypeAlias = "pa.Array | pa.ChunkedArray | Matrix"


def write_labels(
    stream: BinaryIO,
    table: Table,
    kept: Mask,
    segment: Integers,
    silhouette: Floats | None = None,
    neighbour: Integers | None = None,
    *,
    estimated: bool = False,
) -> None:
    """The three arrays cover the kept rows. A row that was set aside gets empty cells."""
    names, columns = _input_columns(table)
    suffix = "_estimated" * estimated
    added = ["segment", f"silhouette{suffix}", f"next_best_segment{suffix}"]
    while any(name.lower() in added for name in names):
        added = [f"found_{name}" for name in added]
    columns.append(_spread(segment, kept, np.zeros(len(segment), dtype=bool)))
    if silhouette is not None and neighbour is not None:
        rounded = np.round(silhouette.astype(np.float64), _DIGITS) + 0.0
        columns.append(_spread(rounded, kept, np.isnan(silhouette)))
        columns.append(_spread(neighbour, kept, neighbour == -1))
    write_csv(stream, (names + added)[: len(columns)], columns, table.rows)


def write_csv(stream: BinaryIO, names: list[str], columns: list[_Cells], rows: int) -> None:
    header = [pa.array([name]) for name in names]
    # Excel reads UTF-8 only after this mark, and some programs stumble on it; so only if needed.
    if not all(map(_is_ascii, header + columns)):
        stream.write(codecs.BOM_UTF8)
    stream.write(_lines(header))
    step = max(_BATCH_CELLS // len(columns), 1000)
    for start in range(0, rows, step):
        stream.write(_lines([column[start : start + step] for column in columns]))


def _input_columns(table: Table) -> tuple[list[str], list[_Cells]]:
    names, columns = [], []
    if table.index is not None and not table.index.equals(pd.RangeIndex(table.rows)):
        for level, name in enumerate(table.index.names):
            names.append("" if name is None else str(name))
            columns.append(as_text(pd.Series(table.index.get_level_values(level))))
    elif not table.columns:
        names, columns = ["row"], [np.arange(table.rows)]
    if table.matrix is None:
        written, cells = table.as_written()
        names, columns = names + written, columns + cells
    elif len(table.names) <= _MOST_ARRAY_COLUMNS and not is_sparse(table.matrix):
        names += table.names
        columns += [table.matrix[:, j] for j in range(len(table.names))]
    return names, columns


def _spread(values: Integers | Floats, kept: Mask, empty: Mask) -> pa.Array:
    places = pa.array(np.maximum(np.cumsum(kept) - 1, 0), mask=~kept)
    return pa.array(values, mask=empty).take(places)


def _is_text(column: _Cells) -> bool:
    return getattr(column, "type", None) in (pa.string(), pa.large_string())


def _is_ascii(column: _Cells) -> bool:
    return not _is_text(column) or pc.all(pc.string_is_ascii(column)).as_py() is not False


def _cells(column: _Cells) -> pa.Array:
    if not _is_text(column):
        if not isinstance(column, pa.Array):
            column = pa.array(dense(column), from_pandas=True)
        return column.cast(pa.string()).fill_null("")
    cells = column.cast(pa.string()).fill_null("")
    if not pc.any(pc.match_substring_regex(cells, r"[^0-9A-Za-z._-]|^-[^0-9]|^-.*[^0-9.]")).as_py():
        return cells
    runs = pc.and_not(
        pc.match_substring_regex(cells, _FORMULA), pc.match_substring_regex(cells, _HARMLESS)
    )
    cells = pc.if_else(runs, pc.binary_join_element_wise("'", cells, ""), cells)
    cells = pc.replace_substring_regex(cells, _INNER_FORMULA, r"\1'\2")
    in_quotes = pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(cells, '[",\r\n]'), in_quotes, cells)


def _lines(columns: list[_Cells]) -> bytes:
    lines = pc.binary_join_element_wise(*map(_cells, columns), ",")
    return ("\n".join(lines.to_pylist()) + "\n").encode()
