"""The rows below the header as columns of text, without the rows that are not data."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from clustergrade.inputs.files.header import Layout
from clustergrade.inputs.text.parse_numbers import Arrow, mask
from clustergrade.inputs.text.patterns import is_missing, is_word
from clustergrade.utils.phrases import count

# Python's strings are several times the size of Arrow's, so few of them live at once.
_BATCH_CELLS = 1_000_000
# Footnotes begin with a mark or a bracket, or hold a colon or at least four words.
_REMARK = re.compile(r"^\s*([#*`©]|\(.*[a-z])|: |(\S+\s+){3}[^\W\d]")
_MOST_FOOTNOTES = 20


class RawTable(NamedTuple):
    header: list[str] | None
    columns: list[Arrow]  # of text
    where: Callable[[int], str]  # a row's place in the file, in words
    notes: list[str]
    separator: str | None = None  # None for a workbook
    pointed: Collection[int] = ()  # columns of a workbook's own fractions, written with a point
    coded: Collection[int] = ()  # columns that a workbook formats as codes, like 00000


def is_remark(cell: str) -> bool:
    return not is_missing(cell) and bool(_REMARK.search(cell[:200]))


def to_columns(rows: Iterable[Sequence[str]], width: int) -> list[Arrow]:
    """Transpose rows that all have ``width`` cells."""
    rows, batches = iter(rows), []
    while batch := list(islice(rows, max(_BATCH_CELLS // width, 1000))):
        batches.append([pa.array(column, pa.string()) for column in zip(*batch, strict=True)])
    return [pa.chunked_array([batch[j] for batch in batches], pa.string()) for j in range(width)]


def raw_table(
    layout: Layout,
    columns: list[Arrow],
    where: Callable[[int], str],
    pointed: Collection[int] = (),
    coded: Collection[int] = (),
) -> RawTable:
    """Drop blank rows, repeats of the header, footnotes and columns that hold nothing at all."""
    notes, header = list(layout.notes), layout.header
    keep = np.ones(len(columns[0]), dtype=bool)
    if len(columns) > 1:  # in a single column, an empty cell is a gap in the data
        keep[_rows_like(columns, [""] * len(columns))] = False
        if header is not None and len(repeats := _rows_like(columns, header)):
            keep[repeats] = False
            notes.append(f"Skipped {len(repeats)} repeat(s) of the header.")
        if footnotes := _footnotes(columns, keep):
            keep[footnotes] = False
            notes.append(f"Skipped {count(len(footnotes), 'line')} below the table.")
    if not keep.any():
        raise ValueError("The file has a header but no rows of data.")
    places = None if keep.all() else np.flatnonzero(keep)
    if places is not None:
        columns = [column.filter(keep) for column in columns]
    real = [j for j, cells in enumerate(columns) if (header and header[j]) or not _blank(cells)]
    return RawTable(
        header and [header[j] for j in real],
        [columns[j] for j in real],
        where if places is None else partial(_among, where, places),
        notes,
        pointed={new for new, old in enumerate(real) if old in pointed},
        coded={new for new, old in enumerate(real) if old in coded},
    )


def _among(where: Callable[[int], str], places: NDArray[np.intp], row: int) -> str:
    return where(int(places[row]))


def _blank(cells: Arrow) -> bool:
    if cells[0].as_py().strip():
        return False
    return bool(mask(pc.equal(pc.utf8_trim_whitespace(cells), "")).all())


def _rows_like(columns: list[Arrow], cells: Sequence[str]) -> NDArray[np.intp]:
    """The rows that hold just these cells. Each column is read only at the rows still in play."""
    rows = np.flatnonzero(mask(pc.equal(pc.utf8_trim_whitespace(columns[0]), cells[0])))
    for column, cell in zip(columns[1:], cells[1:], strict=True):
        if not len(rows):
            break
        rows = rows[mask(pc.equal(pc.utf8_trim_whitespace(column.take(rows)), cell))]
    return rows


def _footnotes(columns: list[Arrow], keep: NDArray[np.bool_]) -> list[int]:
    """Last rows with text in the first cell alone, that read like a remark or follow a blank."""
    found = []
    for row in map(int, np.flatnonzero(keep)[:0:-1][:_MOST_FOOTNOTES]):
        first = columns[0][row].as_py()
        if any(column[row].as_py().strip() for column in columns[1:]):
            break
        if not is_remark(first) and (keep[row - 1] or not is_word(first)):
            break
        found.append(row)
    return found
