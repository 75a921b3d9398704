"""A column whose cells are vectors, such as embeddings, as one column of numbers per entry."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from clustergrade.inputs.tables.column import Column, sampled
from clustergrade.inputs.text.parse_numbers import gaps_in, mask, plain_numbers

# As JSON, Python, NumPy, PyTorch and PostgreSQL print them.
_WRAPPER = r"^\s*(?:array|tensor)\(|,\s*dtype=[\w.]+\)\s*$|np\.[a-z]+[0-9]+"
_ENTRY = r"(?:[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?|nan|null|none|-?inf|\.\.\.)"
_BETWEEN = r"[\s,;()\[\]{}]+"
_BRACKETED = r"(?s)^\s*(?:\[.*\]\)?|\(.*\)|\{.*\})\s*$"
_VECTOR = f"(?i)^(?:{_BETWEEN}{_ENTRY})*{_BETWEEN}$"
_START = re.compile(r"\s*(array\(|tensor\(|[\[({])")


class Vectors(NamedTuple):
    names: list[str]  # of the columns that the entries became
    given: Column


class _Lists(NamedTuple):
    values: NDArray[np.number]  # of all cells, end to end
    lengths: NDArray[np.int64]  # 0 at a gap
    fault: tuple[int, str] | None = None


def entries_of(column: Column) -> list[Column] | None:
    """None unless the cells are lists of numbers, and most are equally long."""
    if column.kind != "text":
        return None
    typed = isinstance(column.cells, pd.Series)
    lists = _typed_lists(column.cells) if typed else _spelled_lists(column.cells)
    if lists is None or not lists.lengths.any():
        return None
    values, lengths, fault = lists
    width = int(np.bincount(lengths[lengths > 0]).argmax())
    whole, odd = lengths == width, (lengths != width) & (lengths > 0)
    if odd.any():
        if odd.sum() >= whole.sum() or np.array_equal(values, np.round(values), equal_nan=True):
            return None  # lists of things, such as the goods in a basket
        fault = fault or (int(odd.argmax()), f"is not {width} entries long, as most cells are")
    if whole.all():
        matrix = values.reshape(-1, width)
    else:
        matrix = np.full((len(lengths), width), np.nan, np.result_type(values, np.float32))
        matrix[whole] = values[np.repeat(whole, lengths)].reshape(-1, width)
    entries = [Column(pd.Series(entry), "number", entry) for entry in matrix.T]
    if fault:
        entries = [Column(column.cells, "number", entry, fault=fault) for entry in matrix.T]
    return entries


def _typed_lists(series: "pd.Series[str]") -> _Lists | None:
    if isinstance(series.dtype, pd.ArrowDtype):
        lists = pa.array(series)
        if not isinstance(lists.type, pa.ListType | pa.LargeListType | pa.FixedSizeListType):
            return None
        values, lengths = pc.list_flatten(lists), pc.list_value_length(lists).fill_null(0)
    else:
        try:
            cells = [np.ravel(cell) for cell in series.dropna()]
            values = pa.array(np.concatenate([cell for cell in cells if cell.size]).reshape(-1))
        except (ValueError, TypeError, pa.ArrowException):  # not numbers
            return None
        lengths = np.zeros(len(series), np.int64)
        lengths[series.notna().to_numpy()] = [cell.size for cell in cells]
    values = values.cast(pa.int8()) if pa.types.is_boolean(values.type) else values
    if not (pa.types.is_floating(values.type) or pa.types.is_integer(values.type)):
        return None
    return _Lists(np.asarray(values), np.asarray(lengths, np.int64))


def _spelled_lists(cells: pa.Array) -> _Lists | None:
    sample = sampled(cells)
    if 2 * sum(bool(_START.match(cell)) for cell in sample) <= len(sample):
        return None
    text = pc.replace_substring_regex(cells.fill_null(""), _WRAPPER, "")
    valid = mask(pc.match_substring_regex(text, _BRACKETED))
    valid &= mask(pc.match_substring_regex(text, _VECTOR))
    words = ~valid & ~gaps_in(cells)
    if words.sum() >= valid.sum():
        return None
    fault = (int(words.argmax()), "is not a vector, but most of the column is")
    shortened = valid & mask(pc.match_substring(text, "..."))
    if shortened.any():
        fault = int(shortened.argmax()), "was saved with '...' for some entries (Parquet keeps all)"
    text = pc.replace_substring_regex(text, r"(?i)null|none|\.\.\.", "nan")
    text = pc.utf8_trim_whitespace(pc.replace_substring_regex(text, _BETWEEN, " "))
    valid &= mask(pc.not_equal(text, ""))
    lists = pc.split_pattern(pc.if_else(valid, text, pa.scalar(None, text.type)), " ")
    values = plain_numbers(pc.utf8_ltrim(pc.list_flatten(lists), "+"), ".")
    lengths = np.asarray(pc.list_value_length(lists).fill_null(0), np.int64)
    return _Lists(np.asarray(values), lengths, fault if (words | shortened).any() else None)
