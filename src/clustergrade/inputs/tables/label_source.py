"""Labels from a column, from a second file or from a sequence, a label for each row."""

import os
import re
import unicodedata
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from clustergrade.inputs.arrays.blocks import dense
from clustergrade.inputs.arrays.labels import check_alignment, encode_labels
from clustergrade.inputs.tables.pairing import pair
from clustergrade.inputs.tables.table import Table, load_table
from clustergrade.inputs.text.names import (
    find_name,
    folded,
    is_identifier_name,
    is_label_name,
    listed,
)
from clustergrade.inputs.text.parse_numbers import Arrow
from clustergrade.inputs.text.patterns import is_word, quoted

LabelVector: TypeAlias = "pd.Series[str] | NDArray[np.generic]"
# Labels that people typed, and so may have mistyped, are few.
_COMPARED_LABELS = 1000
# pandas writes the noise label as -1.0 in a column that has gaps.
_NOISE = re.compile(r"[-−]1([.,]0+)?")
# Programs write these for a gap, and unlike NA or None they name nothing.
_GAPS = frozenset({"", "NaN", "nan", "<NA>", "N/A", "#N/A", "NULL", "\\N"})
_LOOKS_LIKE_PATH = re.compile(r"[/\\].*\.|\.(csv|tsv|txt|xlsx?|parquet|npy|gz)$", re.IGNORECASE)


def labels_from(table: Table, spec: Any) -> Any:
    """``spec`` is a column's name, a path, "path:column" or the labels themselves.

    Text stays as it is spelled. A row without a label gets None.

    >>> labels_from(load_table({"x": [1, 2, 3], "area": ["NA", " EU", ""]}), "area").tolist()
    ['NA', 'EU', None]
    """
    if isinstance(spec, pd.Series | pd.DataFrame) and len(spec):
        return _from_pandas(table, spec)
    if not isinstance(spec, str | int | os.PathLike):
        check_alignment(range(table.rows), spec)
        return spec
    if table.obs is not None and isinstance(spec, str) and find_name(spec, list(table.obs.columns)):
        return table.annotation(spec)
    if isinstance(spec, int) or (isinstance(spec, str) and find_name(spec, table.names)):
        return _column(table, table.column_name(spec))
    path, wanted = os.fsdecode(spec), None
    if not _exists(path) and _exists(path.rpartition(":")[0]):
        path, _, wanted = path.rpartition(":")
    if isinstance(spec, str) and not _exists(path) and not _LOOKS_LIKE_PATH.search(path):
        look_up = table.column_name if table.obs is None else table.annotation
        look_up(spec)  # raises, with the nearest name
    return _from_file(table, path, wanted)


def in_row_order(table: Table, values: "pd.Series[str]", argument: str) -> "pd.Series[str]":
    """Weights or texts, paired with the rows by their index where the table has one."""
    index = table.index
    if index is None or index.equals(values.index):
        return values
    if not values.index.is_unique or not index.isin(values.index).all():
        raise ValueError(
            f"The index of {argument} does not match the table's. To pair them by position, "
            f"pass {argument}.to_numpy()."
        )
    return values.reindex(index)


def _exists(path: str) -> bool:
    return path == "-" or (bool(path) and os.path.exists(Path(path).expanduser()))  # noqa: PTH110


def _column(table: Table, name: str) -> LabelVector:
    if table.matrix is not None:
        j = table.names.index(name)
        values = dense(table.matrix[:, j : j + 1]).ravel()
        whole = values.dtype.kind == "f" and np.array_equal(
            values, np.round(values.clip(-1e15, 1e15))
        )
        return values.astype(np.int64) if whole else values
    column = table.columns[name]
    if isinstance(column.cells, pd.Series):
        return column.cells
    coded = pc.dictionary_encode(column.text().cast(pa.large_string()))
    coded = coded.combine_chunks() if isinstance(coded, pa.ChunkedArray) else coded
    spellings = ["-1" if _NOISE.fullmatch(label) else label for label in _tidy(coded.dictionary)]
    _note_near_twins(table, spellings)
    labels = np.array([None if s in _GAPS else s for s in spellings], dtype=object)
    return labels.take(np.asarray(coded.indices))


def _note_near_twins(table: Table, labels: list[str]) -> None:
    first: dict[str, str] = {}
    for label in filter(is_word, labels[:_COMPARED_LABELS]):
        twin = first.setdefault(folded(label).rstrip("."), label)
        if twin != label and len(label) > 1:
            table.notes.append(f"Labels {quoted(twin)} and {quoted(label)} count as two clusters.")
            return


def _tidy(cells: Arrow) -> list[str]:
    """Padding and the two ways to store an accent make no difference to a label."""
    return [unicodedata.normalize("NFC", cell.strip()) for cell in cells.to_pylist()]


def _from_file(table: Table, path: str, wanted: str | None) -> LabelVector:
    other = load_table(path, text_columns=[wanted] if wanted else [])
    if other.obs is not None:
        other = replace(load_table(other.obs), paths=other.paths)
    if len(other.names) == 1 and other.columns and path != "-":
        other = _settle_header(other, path, table.rows)
    table.paths.extend(other.paths)
    name = other.column_name(wanted) if wanted else _label_column(table, other, path)
    # What is noted about the labels belongs in the report, which is of the first table.
    labels = _column(replace(other, notes=table.notes), name)
    paired = _paired(table, other, name, labels, f"Labels from {Path(path).name}")
    if paired is not None:
        return paired
    if table.totals and other.rows == table.rows - 1:
        return _with_gap(labels)
    if other.rows != table.rows:
        raise ValueError(f"{path} has {other.rows:,} labels, but the data has {table.rows:,} rows.")
    return labels


def _from_pandas(table: Table, given: "pd.Series[str] | pd.DataFrame") -> LabelVector:
    if isinstance(given, pd.Series):
        other, name, labels = Table(len(given), [], index=given.index), "", given
    else:
        other = load_table(given)
        name = _label_column(table, other, None)
        labels = pd.Series(_column(other, name), given.index)
    in_step = len(other.names) < 2 and table.index is not None and table.index.equals(given.index)
    if in_step and given.index.names == [None]:
        return labels
    paired = _paired(table, other, name, labels, "Labels")
    if paired is None:
        rows = range(table.rows) if table.index is None else pd.DataFrame(index=table.index)
        check_alignment(rows, labels)
    return labels if paired is None else paired


def _paired(
    table: Table, other: Table, name: str, labels: LabelVector, title: str
) -> "LabelVector | None":
    found = pair(table, other, name, lambda: encode_labels(labels, None, allow_missing=True).codes)
    if found is None:
        return None
    places, key = found
    table.notes.append(f"{title} were matched to rows by {key}.")
    if (places < 0).any():
        return _with_gap(labels)[places]
    return labels.iloc[places] if isinstance(labels, pd.Series) else labels[places]


def _settle_header(other: Table, path: str, rows: int) -> Table:
    """In one column of labels, the first line alone cannot tell whether it is a header."""
    cells = other.columns[other.names[0]].text()
    if other.header is None and other.rows == rows + 1 and cells[0].as_py() == "0":
        return load_table(path, header=True)  # pandas' name for a Series without one
    if other.header is not None and other.rows == rows - 1:
        first = other.header[0]
        if first in _tidy(cells.unique()) or not is_label_name(first):
            return load_table(path, header=False)
    return other


def _is_key(table: Table, name: str) -> bool:
    return is_identifier_name(name) or table.is_saved_index(name)


def _label_column(table: Table, other: Table, path: str | None) -> str:
    if len(other.names) == 1:
        return other.names[0]
    free = [name for name in other.names if not _is_key(other, name)]
    new = [name for name in free if not find_name(name, table.names)]
    called = [name for name in other.names if is_label_name(name)]
    called = [name for name in called if "next_best" not in name]
    for choices in ([name for name in called if name not in table.names], called, free, new):
        if len(choices) == 1:
            return choices[0]
    if len(other.columns) == 2:  # a key of any name, and the labels
        repeating = [
            n for n, f in other.columns.items() if 2 * len(f.text().unique()) <= other.rows
        ]
        if len(repeating) == 1:
            return repeating[0]
    if path is None:
        raise ValueError(f"labels must hold one label per row, not {listed(other.names)}.")
    raise ValueError(
        f"{path} has the columns {listed(other.names)}. Say which holds the labels: {path}:COLUMN."
    )


def _with_gap(labels: LabelVector) -> NDArray[np.object_]:
    """The labels and, last, one that is missing."""
    return np.append(labels.astype(object), np.array([None]))
