"""CSV, TSV and their kin. Arrow reads a regular file; the csv module reads a ragged one."""

import re
from collections import deque
from collections.abc import Callable, Collection, Iterator
from functools import partial
from itertools import islice

import pyarrow as pa
import pyarrow.csv

from clustergrade.inputs.files.cells import RawTable, is_remark, raw_table, to_columns
from clustergrade.inputs.files.header import Layout, find_layout
from clustergrade.inputs.files.sniff import (
    Record,
    as_utf8,
    detect_encoding,
    detect_separator,
    first_records,
    lines_of,
    records,
)
from clustergrade.inputs.text.parse_numbers import Arrow

_TAIL_BYTES = 100_000
# Each block costs a little for each column, so a wide file needs long blocks.
_BLOCK_BYTES, _BLOCK_BYTES_A_COLUMN = 4 * 2**20, 8192
_OTHER_FORMAT = re.compile(rb'\s*(<!doctype html|<html|<\?xml|\{\s*"|\[\s*[{\[])', re.IGNORECASE)


def read_delimited(
    data: bytes, encoding: str | None, header: bool | None, expected: Collection[str]
) -> RawTable:
    codec = encoding or detect_encoding(data)
    data = as_utf8(data, codec)
    if _OTHER_FORMAT.match(data):
        raise ValueError("The file holds HTML, XML or JSON, not a table. Save it as CSV.")
    separator = detect_separator(data)
    head = first_records(data, separator)
    layout = find_layout([record.cells for record in head], header, expected)
    if layout.start >= len(head):
        raise ValueError("The file has a header but no rows of data.")
    if not (encoding or codec.lower().startswith("utf") or data.isascii()):
        layout.notes.append(f"Read as {codec} text; if letters look wrong, give --encoding.")
    first_line = head[layout.start].line
    body = partial(_body, data, separator, first_line)
    columns = _read_regular(data, separator, first_line, layout.width)
    if columns is None:
        columns = to_columns(_evened(body(), layout, data.endswith((b"\n", b"\r"))), layout.width)
    elif b'"' in data and _may_hide_rows(data, first_line - 1 + len(columns[0])):
        deque(body(), maxlen=0)
    table = raw_table(layout, columns, partial(_where, body))
    return table._replace(separator=separator)


def _body(data: bytes, separator: str, first_line: int) -> Iterator[Record]:
    return (r for r in records(lines_of(data), separator) if r.line >= first_line and r.cells)


def _where(body: Callable[[], Iterator[Record]], row: int) -> str:
    return f"line {next(islice(body(), row, None)).line}"


def _read_regular(data: bytes, separator: str, first_line: int, width: int) -> list[Arrow] | None:
    """The columns, or None unless every row has ``width`` cells as Arrow counts them."""
    if separator == " " or (b'"' in data and f'{separator} "'.encode() in data):
        return None
    start = sum(len(line.encode()) for line in islice(lines_of(data), first_line - 1))
    names = list(map(str, range(width)))
    block = max(_BLOCK_BYTES, _BLOCK_BYTES_A_COLUMN * width)
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(data).slice(start)),
            pyarrow.csv.ReadOptions(column_names=names, block_size=block),
            pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=b'"' in data),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), check_utf8=False
            ),
        )
    except pa.ArrowInvalid:
        return None
    return list(table.columns)


def _may_hide_rows(data: bytes, lines_read: int) -> bool:
    """Arrow lets an open quote swallow the lines after it, or the end of the file."""
    tail = data[-_TAIL_BYTES:]
    kept = tail.rstrip(b"\r\n")
    lines = data.count(b"\n" if b"\n" in tail else b"\r", 0, len(data) - len(tail) + len(kept)) + 1
    return lines != lines_read or kept.rpartition(b"\n")[2].count(b'"') % 2 == 1


def _evened(body: Iterator[Record], layout: Layout, ends_whole: bool) -> Iterator[list[str]]:
    """Rows of the table's width. A cell too many is an error; cells too few are gaps."""
    width, short, line = layout.width, [], 0
    for line, cells in body:
        if len(cells) > width and any(cell.strip() for cell in cells[width:]):
            raise ValueError(
                f"Line {line} has {len(cells)} fields, but the table has {width} columns. A "
                "value that holds the separator, such as 1,250.5, must be in quotes."
            )
        if len(cells) < width and (
            len(cells) > 1 or (cells[0].strip() and not is_remark(cells[0]))
        ):
            short.append(line)
        yield cells[:width] + [""] * (width - len(cells))
    if short == [line] and not ends_whole:
        raise ValueError(f"The file is truncated: it ends in the middle of line {line}.")
    if short:
        layout.notes.append(
            f"{len(short):,} row(s), first on line {short[0]}, have fewer than {width} fields. "
            "Their last cells count as empty."
        )
