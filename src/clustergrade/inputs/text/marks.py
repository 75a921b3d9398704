"""A mark that every number of a column shares is its unit, whatever character it is."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from clustergrade.inputs.text.patterns import is_number

_MARK = r"[^0-9\s()+\-−.,:@_#№]"
_MARKED = re.compile(
    rf"[\s(+\-−]*(?P<before>{_MARK}{{0,4}})[\s(+\-−]*(?P<digits>[0-9](?:[0-9.,'’\s]*[0-9])?)"
    rf"\s?(?P<after>{_MARK}{{0,8}})[\s)\-]*"
)
_CENTS = re.compile(r"[.,][0-9]{2}$")
# Far longer than any amount.
_LONGEST = 50


def without_mark(cells: pa.Array, sample: list[str]) -> pa.Array | None:
    """The cells less their unit, or None if the sample shares none."""
    counted = [cell for cell in sample if re.search("[0-9]", cell)]
    found = [m for cell in counted if len(cell) < _LONGEST and (m := _MARKED.fullmatch(cell))]
    marks = {m.group("before", "after") for m in found} - {("", "")}
    if len(found) < len(counted) or len(marks) != 1:
        return None
    ((before, after),) = marks
    digits = [m["digits"] for m in found]
    if not all(map(is_number, digits)) or (_names_things(before) and not _are_amounts(digits)):
        return None
    for mark in filter(None, (before, after)):
        cells = pc.replace_substring(cells, mark, "", max_replacements=1)
    return cells


def _names_things(before: str) -> bool:
    """As in C17, Q3 or Käse4. A currency sign in the wrong code page is no such word."""
    word = before.isalpha() and (before.isascii() or len(before) > 1)
    return word or bool(re.search("[A-Za-z]{2}|/", before))


def _are_amounts(digits: list[str]) -> bool:
    return 2 * sum(bool(_CENTS.search(each)) for each in digits) > len(digits)
