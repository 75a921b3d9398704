"""Columns of cell text read as numbers, whole columns at a time."""

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clustergrade.inputs.text.patterns import GAP, MISSING, NUMBER, USUAL_GAPS, digits_pattern
from clustergrade.utils.typing import Mask

Arrow: TypeAlias = pa.Array | pa.ChunkedArray
_MISSING = pa.array(sorted(MISSING))
_USUAL_GAPS = pa.array(USUAL_GAPS)
# Arrow fails slowly on a long column, so a few cells are tried first.
_TRIAL = 64


class Parsed(NamedTuple):
    numbers: Arrow  # null at gaps and at words
    words: Mask  # cells that are neither numbers nor gaps
    odd_unit: int | None  # the first row whose sign or unit is not that of the others


class Spelled(NamedTuple):
    """Cells cut into the parts of a number. The parts are null where a cell is no number."""

    digits: Arrow
    negative: Arrow
    unit: Arrow
    gaps: Mask


def plain_numbers(cells: Arrow, decimal: str) -> Arrow | None:
    """The fast path: numbers as programs write them, or None if any cell is something else."""
    if len(cells) > _TRIAL and plain_numbers(cells[:_TRIAL], decimal) is None:
        return None
    if decimal == ",":
        if pc.any(pc.match_substring(cells, ".")).as_py():
            return None
        cells = pc.replace_substring(cells, ",", ".")
    if _cast(cells[:_TRIAL]) is not None and (numbers := _cast(cells)) is not None:
        return numbers
    return _cast(pc.if_else(pc.is_in(cells, _USUAL_GAPS), pa.scalar(None, cells.type), cells))


def _cast(cells: Arrow) -> Arrow | None:
    for kind in (pa.int64(), pa.float64()):
        try:
            cells[:_TRIAL].cast(kind)
            return cells.cast(kind)
        except pa.ArrowInvalid:
            continue
    return None


def split_cells(cells: Arrow) -> Spelled:
    text = pc.utf8_trim_whitespace(cells.fill_null(""))
    if not pc.all(pc.string_is_ascii(text)).as_py():
        # Full-width digits, no-break spaces and the typographer's minus.
        text = pc.replace_substring(pc.utf8_normalize(text, "NFKC"), "−", "-")
    parts = pc.extract_regex(text, NUMBER)
    part = {field.name: pc.struct_field(parts, field.name) for field in parts.type}
    signs = _join(part["open"], part["sign"], part["close"])
    balanced = pc.is_in(signs, pa.array(["", "+", "-", "()"]))
    digits = pc.if_else(balanced, part["digits"], pa.scalar(None, text.type))
    unit = pc.utf8_trim_whitespace(_join(part["currency"], part["unit"]))
    return Spelled(digits, pc.is_in(signs, pa.array(["-", "()"])), unit, gaps_in(text))


def gaps_in(cells: pa.Array) -> Mask:
    text = pc.utf8_lower(pc.utf8_trim_whitespace(cells.fill_null("")))
    return mask(pc.is_in(text, _MISSING)) | mask(pc.match_substring_regex(text, GAP))


def _join(*parts: Arrow) -> Arrow:
    return pc.binary_join_element_wise(*parts, pa.scalar("", parts[0].type))


def mask(flags: Arrow) -> Mask:
    return np.asarray(flags.fill_null(False), dtype=bool)


def fits(spelled: Spelled, decimal: str) -> Mask:
    return mask(pc.match_substring_regex(spelled.digits, digits_pattern(decimal)))


def shown_decimal(columns: Iterable[Spelled]) -> str | None:
    """The decimal mark that the cells prove: 0,5 and 1.234,5 do, but 1,234 does not."""
    lead = sum(int(fits(column, ".").sum()) - int(fits(column, ",").sum()) for column in columns)
    return None if lead == 0 else "." if lead > 0 else ","


def read_numbers(spelled: Spelled, decimal: str) -> Parsed:
    valid = fits(spelled, decimal)
    digits = pc.if_else(valid, spelled.digits, pa.scalar(None, spelled.digits.type))
    for mark in ("," if decimal == "." else ".") + "'’ ":
        digits = pc.replace_substring(digits, mark, "")
    numbers = _cast(pc.replace_substring(digits, ",", "."))
    signed = pc.if_else(spelled.negative, pc.negate(numbers), numbers)
    odd_unit = _odd_unit(spelled.unit, mask(pc.not_equal(signed.cast("double", safe=False), 0)))
    return Parsed(signed, ~valid & ~spelled.gaps, odd_unit)


def _odd_unit(units: Arrow, counted: Mask) -> int | None:
    """5% beside 0.05, or $5 beside €5, cannot be compared. $5 beside 5 can."""
    counted = counted & ~mask(pc.equal(units, "")) if _all_money(units) else counted
    counts = pc.value_counts(units.filter(counted))
    if len(counts) < 2:
        return None
    usual = counts.field("values")[int(np.argmax(counts.field("counts")))]
    return int(np.argmax(counted & mask(pc.not_equal(units, usual))))


def _all_money(units: Arrow) -> bool:
    return bool(pc.all(pc.match_substring_regex(pc.unique(units), r"^$|\p{Sc}")).as_py())
