"""One column of a table: its cells as given, and its numbers if it has any."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from clustergrade.inputs.text.marks import without_mark
from clustergrade.inputs.text.parse_numbers import (
    Arrow,
    Parsed,
    Spelled,
    mask,
    plain_numbers,
    read_numbers,
    shown_decimal,
    split_cells,
)
from clustergrade.inputs.text.patterns import is_missing, is_number
from clustergrade.utils.typing import Doubles, Mask

ColumnKind = Literal["number", "zero-padded", "text", "date", "duration", "flag", "category"]
# Cells, spread over a column, from which its kind and its decimal mark are first judged.
_SAMPLE = 200
# Slips are few. A column with this many different words, in this share of its cells, holds
# codes of which some happen to be all digits: tickets, postcodes, part numbers.
_CODE_WORDS, _CODE_SHARE = 10, 0.05
# A word that is repeated this often, in a column with this few values, is a step of a scale.
_STEP_ROWS, _STEPS, WORDED_STEPS = 5, 7, 20
_YEAR, _MONTH = "(19|20)[0-9]{2}", "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_PERIOD = (
    f"{_YEAR}([-/M][01]?[0-9]|[- ]?([QH][1-4]|W[0-5][0-9]))"
    f"|([01]?[0-9]/|([QH][1-4]|{_MONTH})[- ]){_YEAR}"
)
_DATE = (
    r"^\s*([0-9]{1,4}[-/. ]([0-9]{1,2}|[A-Za-z]{3})[-/. ][0-9]{2,4}|[0-9]{1,2}:[0-9]{2}"
    rf"|({_PERIOD})\s*$)"
)


@dataclass(frozen=True)
class Column:
    cells: Arrow | pd.Series  # text, or the Series of a data frame
    kind: ColumnKind
    numbers: NDArray[Any] | None = None  # whole numbers stay whole; anything may stand at a gap
    whole_gaps: Mask | None = None  # floats mark their gaps with NaN
    fault: tuple[int, str] | None = None  # a row, and why it bars the column from being used
    note: str | None = None

    @cached_property
    def gaps(self) -> Mask | None:
        if self.numbers is None or self.numbers.dtype.kind != "f":
            return self.whole_gaps
        gaps = np.isnan(self.numbers)
        return gaps if gaps.any() else None

    def text(self) -> Arrow:
        """The cells as Arrow text, with gaps of a typed column as empty text."""
        cells = self.cells
        return (as_text(cells) if isinstance(cells, pd.Series) else cells).fill_null("")

    def floats(self) -> Doubles:
        assert self.numbers is not None
        values = self.numbers.astype(np.float64, copy=self.gaps is not None)
        if self.gaps is not None:
            values[self.gaps] = np.nan
        return values


@dataclass(frozen=True)
class Notation:
    """What is known of a table's decimal mark before a column is read."""

    given: str | None = None  # by the user
    shown: str | None = None  # by the other columns
    semicolons: bool = False  # such files come from places with either mark


def shown_by(columns: list[Arrow]) -> str | None:
    """The decimal mark that a sample of the mostly numeric columns proves."""
    cells = [cell for column in columns for cell in _numeric_sample(column, _SAMPLE // 4)]
    if not cells:
        return None
    return shown_decimal([split_cells(pa.array(cells, pa.string()))])


def sampled(cells: Arrow, size: int = _SAMPLE) -> list[str]:
    rows = np.unique(np.linspace(0, len(cells) - 1, size, dtype=np.int64))
    picked = [cells[int(row)].as_py() for row in rows] if len(cells) > size else cells.to_pylist()
    return [cell for cell in picked if cell is not None and not is_missing(cell)]


def _numeric_sample(cells: Arrow, size: int) -> list[str]:
    sample = sampled(cells, size)
    numbers = [cell for cell in sample if is_number(cell)]
    return numbers if 2 * len(numbers) > len(sample) else []


def text_column(cells: Arrow, notation: Notation) -> Column:
    decimal = notation.given or notation.shown
    numbers = plain_numbers(cells, decimal or ".")
    if numbers is not None and (decimal or not notation.semicolons or numbers.type == pa.int64()):
        return _number_column(cells, numbers)
    sample = sampled(cells)
    if 4 * sum(map(is_number, sample)) < len(sample):  # far from "mostly numbers"
        dates = mask(pc.match_substring_regex(pa.array(sample, pa.string()), _DATE))
        if dates.mean() > 0.5:
            return Column(cells, "date")
        bare = without_mark(cells, sample)
        column = None if bare is None else _spelled_column(bare, notation)
        return replace(column, cells=cells) if column else Column(cells, "text")
    return _spelled_column(cells, notation)


def _spelled_column(cells: Arrow, notation: Notation) -> Column:
    spelled = split_cells(cells)
    decimal = notation.given or shown_decimal([spelled]) or notation.shown
    fault = note = None
    if decimal is None:
        decimal, fault, note = _unproven_decimal(cells, spelled, notation)
    parsed = read_numbers(spelled, decimal)
    if (parsed.words.any() or parsed.odd_unit is not None) and _is_scale(cells, spelled, parsed):
        return Column(cells, "text")
    if parsed.words.any():
        words, count = cells.filter(parsed.words), len(cells) - parsed.numbers.null_count
        many = len(words) > _CODE_SHARE * count and len(words.unique()) >= _CODE_WORDS
        if many or len(words) >= count:
            return Column(cells, "text")
        fault = int(np.argmax(parsed.words)), "is not a number, but most of the column is"
    elif parsed.odd_unit is not None:
        fault = parsed.odd_unit, "is not in the unit of the rest of the column"
    return _number_column(cells, parsed.numbers, fault, note)


def _is_scale(cells: Arrow, spelled: Spelled, parsed: Parsed) -> bool:
    """Steps such as 0, 1, 2, "3+" or "1 year", "2 years" are categories, and no slips."""
    worded = mask(pc.match_substring_regex(spelled.unit, "^[a-z]{4}")).mean() > 0.5
    counts = np.asarray(pc.value_counts(cells.filter(parsed.words)).field("counts"))
    few = len(cells.unique()) <= (WORDED_STEPS if worded else _STEPS)
    return few and (bool(worded) or (len(counts) > 0 and counts.min() >= _STEP_ROWS))


def _unproven_decimal(
    cells: Arrow, spelled: Spelled, notation: Notation
) -> tuple[str, tuple[int, str] | None, str | None]:
    """Settle a column like 1,234 / 5,678, of which no cell in the table proves the reading."""
    marked = mask(pc.match_substring_regex(spelled.digits, "^[0-9]+[.,][0-9]{3}$"))
    if not marked.any():
        return ".", None, None
    row = int(np.argmax(marked))
    mark = "," if "," in spelled.digits[row].as_py() else "."
    mixed = marked.sum() < len(cells) - spelled.digits.null_count
    if notation.semicolons and (mixed or mark == "."):
        doubt = "may have a decimal mark or a thousands separator (--decimal says which is which)"
        return ".", (row, doubt), None
    if not notation.semicolons and mark == ".":
        return ".", None, None
    decimal = mark if notation.semicolons else "."
    reading = "a decimal mark" if decimal == mark else "a thousands separator"
    note = f"Its comma was read as {reading}; --decimal overrules that."
    return decimal, None, note


def _number_column(
    cells: Arrow, numbers: Arrow, fault: tuple[int, str] | None = None, note: str | None = None
) -> Column:
    if not pa.types.is_integer(numbers.type):
        return Column(cells, "number", np.asarray(numbers), None, fault, note)
    gaps = mask(numbers.is_null()) if numbers.null_count else None
    values = np.asarray(numbers.fill_null(0))
    padded = not isinstance(cells, pd.Series) and _zero_padded(cells, values)
    return Column(cells, "zero-padded" if padded else "number", values, gaps, fault, note)


def _zero_padded(cells: Arrow, values: NDArray[Any]) -> bool:
    """Padding shows on the smallest positive number, if anywhere."""
    positive = np.flatnonzero(values > 0)
    if not len(positive):
        return False
    smallest = cells[int(positive[np.argmin(values[positive])])].as_py()
    return bool(smallest.strip().startswith("0"))


def series_column(series: pd.Series, notation: Notation) -> Column:
    """A column of a data frame, whose type is believed unless it is text."""
    if isinstance(series.dtype, np.dtype) and not series.dtype.isnative:
        series = series.astype(series.dtype.newbyteorder("="))
    if series.dtype == np.longdouble:  # Arrow has no such type
        series = series.astype(np.float64)
    kind = series.dtype.kind
    if isinstance(series.dtype, pd.CategoricalDtype):
        return Column(series, "category")
    objects = pd.api.types.infer_dtype(series) if series.dtype == object else ""
    if kind == "m" or objects in ("timedelta", "timedelta64"):
        return Column(series, "duration")
    if kind == "M" or objects == "period" or isinstance(series.dtype, pd.PeriodDtype):
        return Column(series, "date")
    if kind == "c" or (kind == "O" and _holds_lists(series)):
        return Column(series, "text")
    if kind == "b":
        gaps = series.isna().to_numpy()
        values = series.to_numpy(dtype=bool, na_value=False).astype(np.int64)
        return Column(series, "flag", values, gaps if gaps.any() else None)
    if kind in "iuf":
        dense = series.to_numpy() if isinstance(series.dtype, pd.SparseDtype) else series
        return _number_column(series, pa.array(dense, from_pandas=True))
    return text_column(as_text(series), notation)


def _holds_lists(series: "pd.Series[str]") -> bool:
    if isinstance(series.dtype, pd.ArrowDtype):
        return bool(pa.types.is_nested(series.dtype.pyarrow_dtype))
    cells = (cell for cell in series if isinstance(cell, str) or not pd.api.types.is_scalar(cell))
    first = next(cells, "")
    return isinstance(first, list | tuple) or hasattr(first, "__array__")


def as_text(series: pd.Series) -> Arrow:
    with suppress(pa.ArrowException, TypeError, OverflowError):  # mixed or unusual objects
        cells = pa.array(series, from_pandas=True)
        kind = cells.type.value_type if pa.types.is_dictionary(cells.type) else cells.type
        # Arrow would spell periods and durations as the whole numbers that it stores.
        if not isinstance(kind, pa.BaseExtensionType | pa.DurationType):
            return cells.cast(pa.large_string())
    gaps = series.isna().to_numpy()
    return pa.array([str(cell) for cell in series], pa.large_string(), mask=gaps)
