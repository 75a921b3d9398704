"""The shortcut for a large, clean CSV file: pandas converts its numbers without keeping text.

Anything unusual gives None, and the general reader takes the file from the start.
"""

import os
import re
import warnings
from collections.abc import Callable, Collection, Sequence
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from clustergrade.inputs.arrays.limits import check_unpacked_size
from clustergrade.inputs.files.cells import Converted, RawTable
from clustergrade.inputs.files.delimited import read_delimited
from clustergrade.inputs.files.header import Layout, find_layout
from clustergrade.inputs.files.sniff import detect_separator, first_records, records
from clustergrade.inputs.text.names import folded
from clustergrade.inputs.text.parse_numbers import mask
from clustergrade.inputs.text.patterns import USUAL_GAPS

# Below this the general reader takes about a tenth of a second, and is the only one in play.
LEAST_BYTES = 16 * 2**20
_HEAD_BYTES = 2**17
_LEAST_ROWS = 10
# No zeros in front, which mark a code, and no whole number too long for a float.
_PLAIN = re.compile(r"(?:(?:-?(?:0|[1-9]\d{0,14})(?:\.\d+)?(?:[eE][+-]?\d+)?|NA|NaN|nan|)\n)+")
_PROVES_POINT = re.compile(r"\.(?!\d{3}\n)|\b0\.")
# pandas leaves such cells as text by itself, which is quicker than being told to.
_SURELY_TEXT = re.compile(r"(?i)(?!true|false|inf|nan)[^\W\d_]|\d+[-/]\d")


def read_clean(path: Path, header: bool | None, expected: Collection[str]) -> RawTable | None:
    size = path.stat().st_size
    if size < LEAST_BYTES:
        return None
    with path.open("rb") as stream:
        head = stream.read(_HEAD_BYTES)
        head += b"".join(stream.readline(_HEAD_BYTES) for _ in range(2 * _LEAST_ROWS))
    if b"\0" in head or not head.endswith(b"\n"):
        return None
    check_unpacked_size(size)
    try:
        return _read(path, head.removeprefix("\ufeff".encode()), header, expected)
    except ValueError:  # the general reader copes, or words the complaint
        return None


def _read(
    path: Path, head: bytes, header: bool | None, expected: Collection[str]
) -> RawTable | None:
    separator = detect_separator(head)
    first = first_records(head, separator)
    layout = find_layout([record.cells for record in first], header, expected)
    rows = [record.cells for record in first[layout.start :] if record.cells]
    if separator == " " or len(rows) < _LEAST_ROWS or set(map(len, rows)) != {layout.width}:
        return None
    samples = ["\n".join(cells) + "\n" for cells in zip(*rows[: 5 * _LEAST_ROWS], strict=True)]
    numeric = _plain_columns(samples, layout, expected)
    proven = any(_PROVES_POINT.search(samples[j]) for j in numeric)
    first_line = first[layout.start].line
    if not numeric or (separator == ";" and not proven) or first_line != layout.start + 1:
        return None
    frame = _parse(path, separator, layout.start, samples, numeric)
    general = cache(partial(_reread, path, _stamp(path), header, expected))
    columns = [
        _column(series, j in numeric, general, j) for j, (_, series) in enumerate(frame.items())
    ]
    if len(columns) != layout.width or any(column is None for column in columns):
        return None
    if _is_irregular(columns, samples, path):
        return None
    where = partial(_where, path, separator, first_line)
    return RawTable(layout.header, columns, where, layout.notes, separator, "." if proven else None)


def _plain_columns(samples: Sequence[str], layout: Layout, labels: Collection[str]) -> set[int]:
    spelled = {folded(str(name)) for name in labels}
    names = layout.header or [""] * layout.width
    return {
        j
        for j, (name, cells) in enumerate(zip(names, samples, strict=True))
        if folded(name) not in spelled and cells.strip() and _PLAIN.fullmatch(cells)
    }


def _parse(
    path: Path, separator: str, skipped: int, samples: Sequence[str], numeric: set[int]
) -> pd.DataFrame:
    text = [j for j in range(len(samples)) if j not in numeric]
    # "NA" is a gap among numbers only. A list for each column costs time, so only if it is seen.
    spelled = any("n" in samples[j].lower() for j in numeric)
    gaps: Any = dict.fromkeys(numeric, USUAL_GAPS) if spelled else [""]
    with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        return pd.read_csv(
            path,
            sep=separator,
            header=None,
            skiprows=skipped,
            dtype={j: str for j in text if not _SURELY_TEXT.match(samples[j])},
            keep_default_na=False,
            na_values=gaps,
            compression=None,
        )


def _column(
    series: "pd.Series[Any]", numeric: bool, general: Callable[[], RawTable], j: int
) -> Any:
    if numeric:
        plain = series.dtype.kind in "if"
        return Converted(series.to_numpy(), lambda: general().columns[j]) if plain else None
    if pd.api.types.infer_dtype(series, skipna=True) != "string":
        return None
    cells = pa.array(series, from_pandas=True)
    cells = cells.fill_null("") if cells.null_count else cells
    cells = cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells])
    # A line break in a cell may be a stray quote that has swallowed rows.
    content = (chunk.buffers()[2] for chunk in cells.chunks)
    return None if any(text and b"\n" in text.to_pybytes() for text in content) else cells


def _is_irregular(columns: Sequence[Any], samples: Sequence[str], path: Path) -> bool:
    """pandas pads short rows, blank rows and footnotes; each of them ends in an empty cell."""
    if not all(sample.strip() for sample in samples):
        return True  # the general reader drops a column with neither a name nor a value
    rows = _empty(columns[-1])
    if not rows.any():
        return False
    with path.open("rb") as stream:
        stream.seek(-1, os.SEEK_END)
        if stream.read() != b"\n" or "\n\n" not in samples[-1].replace("NA", ""):
            return True
    return all((rows := rows & _empty(column)).any() for column in columns[1:-1])


def _empty(column: Any) -> NDArray[np.bool_]:
    if isinstance(column, Converted):
        return np.asarray(np.isnan(column.numbers))
    return mask(pc.equal(pc.binary_length(column), 0))


def _stamp(path: Path) -> tuple[int, int]:
    return path.stat().st_size, path.stat().st_mtime_ns


def _reread(
    path: Path, stamp: tuple[int, int], header: bool | None, expected: Collection[str]
) -> RawTable:
    if not path.exists() or _stamp(path) != stamp:
        raise ValueError(f"{path} has changed since it was read.")
    return read_delimited(path.read_bytes(), "utf-8", header, expected)


def _where(path: Path, separator: str, first_line: int, row: int) -> str:
    with path.open(encoding="utf-8", newline="") as text:
        body = (r for r in records(text, separator) if r.line >= first_line and any(r.cells))
        return f"line {next(islice(body, row, None)).line}"
