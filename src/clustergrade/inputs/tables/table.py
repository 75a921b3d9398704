"""Whatever the verbs take as data, turned into one plain record."""

import os
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from clustergrade.inputs.arrays.limits import check_columns
from clustergrade.inputs.arrays.matrix import as_matrix, is_anndata
from clustergrade.inputs.files.annotated import Annotated, from_anndata, is_h5ad, read_h5ad
from clustergrade.inputs.files.cells import RawTable
from clustergrade.inputs.files.dataframes import as_frame
from clustergrade.inputs.files.read import STANDARD_INPUT, read_file
from clustergrade.inputs.tables.column import Column, Notation, series_column, shown_by, text_column
from clustergrade.inputs.tables.durations import in_days
from clustergrade.inputs.tables.totals_row import ends_in_totals
from clustergrade.inputs.tables.vectors import Vectors, entries_of
from clustergrade.inputs.text.names import find_name, resolve_name, unique_names
from clustergrade.utils.typing import Matrix

# Columns whose cells are searched for proof of the table's decimal mark.
_WITNESSES = 200


@dataclass
class Table:
    """Named columns in ``columns``, or else a bare array in ``matrix``, which is never copied."""

    rows: int
    names: list[str]
    columns: dict[str, Column] = field(default_factory=dict)
    matrix: Matrix = None
    header: list[str] | None = None  # the names as given, where there were any
    index: pd.Index | None = None
    source: str | None = None
    paths: list[Path] = field(default_factory=list)  # every file read, so none is overwritten
    notes: list[str] = field(default_factory=list)
    where: Callable[[int], str] = "row {}".format
    vectors: dict[str, Vectors] = field(default_factory=dict)  # now one column for each entry
    obs: pd.DataFrame | None = None  # an AnnData's columns about its rows
    rep: str | None = None  # and which of its matrices this is

    @property
    def own_index(self) -> pd.Index | None:
        """That of per-row results. A file has none, unless it is an AnnData's."""
        return None if self.source and self.obs is None else self.index

    def annotation(self, name: str) -> "pd.Series[str]":
        """A column of ``obs``."""
        assert self.obs is not None
        return self.obs[resolve_name(name, list(self.obs.columns), "obs column")]

    @cached_property
    def totals(self) -> bool:
        """Whether this is a file whose last row sums the others."""
        return bool(self.source and self.columns) and ends_in_totals(list(self.columns.values()))

    def fault(self, name: str) -> tuple[int, str] | None:
        """What bars a column from use. The word "Total" under its numbers does not."""
        fault = self.columns[name].fault
        return None if fault and fault[0] == self.rows - 1 and self.totals else fault

    def column_name(self, wanted: str | int) -> str:
        """The column that a user means by a name or, in Python, by a position."""
        if isinstance(wanted, str) or find_name(str(wanted), self.names):
            return resolve_name(str(wanted), self.names)
        if not isinstance(wanted, int | np.integer) or abs(wanted + 0.5) > len(self.names):
            raise ValueError(f"There is no column {wanted!r} among {len(self.names)} columns.")
        return self.names[wanted]

    @cached_property
    def _given_names(self) -> dict[str, str]:
        return dict(zip(self.names, self.header or self.names, strict=True))

    def given_name(self, name: str) -> str:
        """A column's name before it was made unique."""
        return self._given_names[name] or name

    def is_saved_index(self, name: str) -> bool:
        if self.header is None:
            return False
        unnamed = name == self.names[0] and not self.header[0]
        return unnamed or name.startswith(("Unnamed: 0", "__index_level_"))

    @cached_property
    def _namesakes(self) -> dict[str, list[str]]:
        groups = {name: list(vectors.names) for name, vectors in self.vectors.items()}
        for name in self.names:
            groups.setdefault(self.given_name(name), []).append(name)
        return groups

    def columns_called(self, wanted: str | int) -> list[str]:
        """All that a name stands for: a vector's entries, or the columns that share the name."""
        if isinstance(wanted, str) and (name := find_name(wanted, self._namesakes)):
            return self._namesakes[name]
        return [self.column_name(wanted)]

    def as_written(self) -> tuple[list[str], list[pa.Array]]:
        """The names and cell text of the columns, with vectors that were text in one piece."""
        written = {n: (self._given_names[n], column) for n, column in self.columns.items()}
        for name, (entries, given) in self.vectors.items():
            if not isinstance(given.cells, pd.Series):
                written[entries[0]] = name, given
                for entry in entries[1:]:
                    del written[entry]
        return [name for name, _ in written.values()], [c.text() for _, c in written.values()]


def load_table(
    data: Any,
    *,
    sheet: str | int | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    rep: str | None = None,
    text_columns: Collection[str] = (),
) -> Table:
    """Read a path ("-" is standard input), a data frame, an AnnData or an array.

    ``text_columns`` names label columns, whose spelling says nothing of the decimal mark.

    >>> table = load_table({"spend": ["$1,200", "$85"], "city": ["Oslo", "Lima"]})
    >>> table.columns["spend"].numbers.tolist(), table.columns["city"].kind
    ([1200, 85], 'text')
    """
    if isinstance(data, Table):
        return data
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', not {decimal!r}.")
    if rep is not None and not is_annotated(data):
        raise ValueError("rep (--rep) is for an AnnData or an .h5ad file, and the data is neither.")
    if is_anndata(data):
        return _from_annotated(from_anndata(data, rep))
    if not isinstance(data, str | os.PathLike):
        return _from_object(data, decimal, text_columns)
    source = os.fsdecode(data)
    piped = source == STANDARD_INPUT
    title = "standard input" if piped else source
    try:
        if is_annotated(source):
            table = _from_annotated(read_h5ad(Path(source).expanduser(), rep))
        else:
            read = read_file(
                source, sheet=sheet, encoding=encoding, header=header, expected=text_columns
            )
            table = _from_content(read, decimal, text_columns)
    except ValueError as error:
        raise ValueError(f"{title}: {error}") from error
    table.source = title
    table.paths.append(Path("/dev/stdin") if piped else Path(source).expanduser().absolute())
    return table


def is_annotated(data: object) -> bool:
    """Whether this is an AnnData, or the path of one."""
    if isinstance(data, str | os.PathLike):
        return is_h5ad(Path(os.fsdecode(data)).expanduser())
    return is_anndata(data)


def _from_annotated(content: Annotated) -> Table:
    matrix, rep, header, obs, note = content
    names = unique_names(header or (f"{rep}[{j}]" for j in range(matrix.shape[1])))
    return Table(len(obs), names, {}, matrix, header, obs.index, notes=[note], obs=obs, rep=rep)


def _from_content(
    content: RawTable | pd.DataFrame | Matrix, decimal: str | None, text_columns: Collection[str]
) -> Table:
    if isinstance(content, RawTable):
        return _from_cells(content, decimal, text_columns)
    if isinstance(content, pd.DataFrame):
        table = _from_object(content, decimal, text_columns)
        plain = content.index.names == [None] and content.index.equals(pd.RangeIndex(table.rows))
        return replace(table, index=None) if plain else table
    if content.ndim == 1 and content.dtype.names is None:
        content = content[:, np.newaxis]
    content = pd.DataFrame(content) if content.dtype.kind == "U" else content
    return _from_object(content, decimal, text_columns)


def _from_cells(raw: RawTable, decimal: str | None, text_columns: Collection[str]) -> Table:
    names = unique_names(raw.header or [""] * len(raw.columns))
    labels = {find_name(str(name), names) for name in text_columns}
    given = list(enumerate(zip(names, raw.columns, strict=True)))
    witnesses = [cells for j, (name, cells) in given if name not in labels and j not in raw.pointed]
    shown = shown_by(witnesses[:_WITNESSES])
    notation = Notation(decimal, shown, raw.separator == ";")
    columns = {
        name: text_column(cells, Notation(".") if j in raw.pointed else notation)
        for j, (name, cells) in given
    }
    for name in (names[j] for j in raw.coded if columns[names[j]].kind == "number"):
        columns[name] = replace(columns[name], kind="zero-padded")
    rows = len(raw.columns[0])
    table = Table(rows, names, columns, header=raw.header, notes=raw.notes, where=raw.where)
    return _as_numbers(table, text_columns)


def _as_numbers(table: Table, text_columns: Collection[str]) -> Table:
    """The table with its durations in days, and a column for each entry of its vectors."""
    labels = {find_name(str(name), table.names) for name in text_columns}
    columns: list[tuple[str, str, Column]] = []
    spans: dict[str, slice] = {}
    for name, given in zip(table.names, table.header or table.names, strict=True):
        column = table.columns[name]
        if name in labels:
            columns.append((name, given, column))
        elif entries := entries_of(column):
            spans[name] = slice(len(columns), len(columns) + len(entries))
            columns += [(f"{name}[{j}]", f"{name}[{j}]", each) for j, each in enumerate(entries)]
        else:
            columns.append((name, given, in_days(column, name) or column))
    check_columns(len(columns))
    names = unique_names(name for name, _, _ in columns)
    return replace(
        table,
        names=names,
        columns={name: column for name, (_, _, column) in zip(names, columns, strict=True)},
        header=table.header and [given for _, given, _ in columns],
        vectors={name: Vectors(names[span], table.columns[name]) for name, span in spans.items()},
    )


def _from_object(data: Any, decimal: str | None, text_columns: Collection[str]) -> Table:
    frame = as_frame(data)
    if frame is None:
        return _from_array(data)
    for level in filter(None, frame.index.names):  # labels may be in the index
        if level in list(text_columns) and level not in frame.columns:
            frame = frame.assign(**{str(level): frame.index.get_level_values(str(level))})
    if not frame.size:
        raise ValueError(f"The table is empty: {len(frame)} rows and {frame.shape[1]} columns.")
    index = frame.index if isinstance(data, pd.DataFrame | pd.Series) else None
    kinds = set(frame.dtypes)
    if all(isinstance(kind, pd.SparseDtype) and kind.fill_value == 0 for kind in kinds):
        names = unique_names(map(str, frame.columns))
        return Table(len(frame), names, matrix=as_matrix(frame), index=index)
    if len(kinds) == 1 and frame.columns.equals(pd.RangeIndex(frame.shape[1])):
        (kind,) = kinds
        if isinstance(kind, np.dtype) and kind.kind in "biuf":  # an array in a frame's clothes
            return _from_array(frame.to_numpy(), index)
    check_columns(frame.shape[1])
    header = [" ".join(map(str, c)).strip() if isinstance(c, tuple) else str(c) for c in frame]
    names = unique_names(header)
    columns = {
        name: series_column(series, Notation(decimal))
        for name, (_, series) in zip(names, frame.items(), strict=True)
    }
    return _as_numbers(Table(len(frame), names, columns, header=header, index=index), text_columns)


def _from_array(data: Any, index: pd.Index | None = None) -> Table:
    matrix = as_matrix(data)
    rows, columns = matrix.shape
    return Table(int(rows), [f"column {j}" for j in range(columns)], matrix=matrix, index=index)
