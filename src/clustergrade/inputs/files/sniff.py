"""Bytes as text, and text as records with their line numbers."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from clustergrade.inputs.arrays.limits import check_columns
from clustergrade.inputs.files.header import HEAD_CELLS, HEAD_ROWS
from clustergrade.inputs.text.patterns import is_number

# The separator shows in the first lines; the detector's time grows with what it is given.
_SAMPLE_LINES, _SAMPLE_LENGTH, _LONGEST_LINE = 60, 5000, 1500
_LEAST_ROWS = 6


class Record(NamedTuple):
    line: int
    cells: list[str]


def detect_encoding(data: bytes) -> str:
    from chardet import EncodingEra, detect

    # Without the bytes of terminal escapes, which would make a short file look binary.
    text = data.replace(b"\x1b", b"").replace(b"\x07", b"")
    # With DOS and old Mac code pages in the running, short Windows files are taken for them.
    found = detect(
        text, encoding_era=EncodingEra.MODERN_WEB, max_bytes=len(text) + 1, prefer_superset=True
    )
    if found["encoding"] is None:
        raise ValueError(
            "The file is binary: not text, a workbook, Parquet or .npy. If it is text with "
            "control characters in it, name its encoding with --encoding."
        )
    return found["encoding"]


def as_utf8(data: bytes, encoding: str) -> bytes:
    if data.isascii() and encoding.lower() in ("utf-8", "windows-1252"):
        return data
    try:
        return data.decode(encoding).encode().removeprefix(codecs.BOM_UTF8)
    except LookupError:
        raise ValueError(f"There is no encoding called {encoding!r}.") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ValueError(
            f"Line {line} is not valid {encoding}: the file is truncated, or --encoding must "
            "name another encoding."
        ) from None


def lines_of(data: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline="")


def detect_separator(data: bytes) -> str:
    from clevercsv import Detector

    lines: list[str] = []
    for line in lines_of(data):
        check_columns(max(map(line.count, ";\t")) or line.count(","))
        if line.strip() and not line.startswith("# "):
            lines.append(_shortened(line.replace("\0", "").strip("\r\n")))
        if len(lines) == _SAMPLE_LINES or (
            len(lines) > 2 and sum(map(len, lines)) > _SAMPLE_LENGTH
        ):
            break
    sample = "\n".join(lines)
    if lines and not re.search("[,;\t| ]", lines[0]) and all(map(is_number, lines[1:])):
        return "\t"  # one column, whose commas are decimal marks
    # Spaces divide numbers, as NumPy and R write them, but not the words of a lone text column
    # or the entries of a lone column of vectors.
    spaced = not re.search(r"[,;\t|]|(?m:^\"?\[)", sample) and sum(
        map(is_number, sample.split())
    ) > len(lines)
    dialect = Detector().detect(sample, delimiters=[" "] if spaced else list(",;\t|"))
    return str((dialect and dialect.delimiter) or (" " if spaced else ","))


def _shortened(line: str) -> str:
    cut = line[:_LONGEST_LINE]
    return cut + '"' * (cut.count('"') % 2) if len(cut) < len(line) else line


def records(text: Iterable[str], separator: str) -> Iterator[Record]:
    taken: list[str] = []

    def lines() -> Iterator[str]:
        # The last line of all makes a quote that is left open run over a line's end.
        for line in chain(text, ["\n"]):
            taken.append(line)
            yield line.strip(" \r\n") + "\n" if separator == " " else line

    line = 1
    try:
        for cells in csv.reader(lines(), delimiter=separator, skipinitialspace=True):
            if len(taken) > 1:
                list(csv.reader(taken, delimiter=separator, skipinitialspace=True, strict=True))
            yield Record(line, cells)
            line += len(taken)
            taken.clear()
    except csv.Error as error:
        raise ValueError(
            f"Line {line} opens a quote that is not closed, or has a cell of over "
            f"{csv.field_size_limit():,} characters. The file may be truncated."
        ) from error


def first_records(data: bytes, separator: str) -> list[Record]:
    head, cells = [], 0
    for record in records(lines_of(data), separator):
        head.append(record)
        cells += len(record.cells)
        if cells and (len(head) >= HEAD_ROWS or (cells > HEAD_CELLS and len(head) >= _LEAST_ROWS)):
            break
    return head
