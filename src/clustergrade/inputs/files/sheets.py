"""Which sheet of a workbook holds the table."""

import re
from collections import Counter
from collections.abc import Callable, Collection

import python_calamine as calamine
from python_calamine import CalamineSheet

from clustergrade.inputs.files.header import HEAD_ROWS, find_layout
from clustergrade.inputs.text.names import folded, listed, resolve_name

# A summary of a table has at most this share of its rows, since each group has several.
_SUMMARY_SHARE = 0.5


def choose_sheet(
    book: calamine.CalamineWorkbook,
    load: Callable[[str], CalamineSheet],
    sheet: str | int | None,
    expected: Collection[str],
) -> tuple[CalamineSheet, list[str]]:
    """The sheet that was asked for, or the first that is a table; and a note on the others."""
    names = book.sheet_names
    if sheet is not None:
        if str(sheet) not in names and str(sheet).isdigit() and 1 <= int(sheet) <= len(names):
            sheet = names[int(sheet) - 1]
        return load(resolve_name(str(sheet), names, "sheet")), []
    visible = [
        about.name
        for about in book.sheets_metadata
        if about.visible == calamine.SheetVisibleEnum.Visible
        and about.typ == calamine.SheetTypeEnum.WorkSheet
    ]
    tables = list(filter(_has_numbers, map(load, visible)))
    tables = [each for each in tables if _mentions(each, expected)] or tables
    chosen = _first_table(tables) if tables else load((visible or names)[0])
    others = [name for name in visible if name != chosen.name]
    note = f"Read sheet {chosen.name!r}; --sheet can pick {listed(others)}."
    return chosen, [note] if others else []


def _first_table(tables: list[CalamineSheet]) -> CalamineSheet:
    longest = max(tables, key=lambda sheet: sheet.height)
    first = next(sheet for sheet in tables if not _summarises(sheet, longest))
    if first.height < _SUMMARY_SHARE * longest.height:
        raise ValueError(
            f"Sheet {first.name!r} comes first with {first.height:,} rows, but {longest.name!r} "
            f"has {longest.height:,}. Say which holds the data with --sheet."
        )
    return first


def _has_numbers(sheet: CalamineSheet) -> bool:
    """Tells a table from an empty sheet or a cover page."""
    rows = sheet.to_python(nrows=HEAD_ROWS)
    return sum(any(isinstance(cell, int | float) for cell in row) for row in rows) > 2


def _head(sheet: CalamineSheet) -> list[list[str]]:
    return [[folded(str(cell)) for cell in row] for row in sheet.to_python(nrows=HEAD_ROWS)]


def _mentions(sheet: CalamineSheet, names: Collection[str]) -> bool:
    return {folded(str(name)) for name in names} <= {c for row in _head(sheet) for c in row}


def _summarises(sheet: CalamineSheet, table: CalamineSheet) -> bool:
    """A pivot has a row for each value that the table repeats, under the table's own words."""
    if sheet.height >= _SUMMARY_SHARE * table.height:
        return False
    ours, theirs = _head(sheet), _head(table)
    layout, names = find_layout(ours, None, ()), find_layout(theirs, None, ()).header or []
    counts = Counter(cell for row in theirs for cell in row if cell)
    groups = [row[0] for row in ours[layout.start :] if row[0]]
    headings = [heading for heading in layout.header or [] if heading]
    words = {*_words(" ".join(names)), "count", "mean", "sum", "total", "size", "labels"}
    borrowed = sum(heading in counts or bool(words & _words(heading)) for heading in headings)
    repeated = sum(counts[group] > 1 for group in groups)
    distinct = len(set(groups)) == len(groups)
    return distinct and 2 * repeated > len(groups) and 2 * borrowed > len(headings)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))
