"""One sheet of an Excel or OpenDocument workbook, as cell text."""

import datetime
import io
from collections import Counter
from collections.abc import Collection
from functools import partial
from typing import cast
from xml.etree.ElementTree import ParseError

import pandas as pd
import python_calamine as calamine

from clustergrade.inputs.files.cells import RawTable, raw_table, to_columns
from clustergrade.inputs.files.compression import DAMAGE
from clustergrade.inputs.files.header import HEAD_ROWS, find_layout
from clustergrade.inputs.files.ods import restore_cells
from clustergrade.inputs.files.sheets import choose_sheet
from clustergrade.inputs.files.xlsx import check_extent, code_formats

_OPEN_DOCUMENT = b"opendocument"
# Hours and ages are formatted 00 too. A longer format marks a code even where no zero shows.
_CODE_DIGITS = 3


def read_workbook(
    data: bytes, sheet: str | int | None, header: bool | None, expected: Collection[str]
) -> RawTable:
    def load(name: str) -> calamine.CalamineSheet:
        check_extent(data, name)
        # The reader knows merged cells in Excel's formats only.
        return book.get_sheet_by_name(name, load_merged_cells=_OPEN_DOCUMENT not in data[:100])

    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        chosen, notes = choose_sheet(book, load, sheet, expected)
        rows = cast(list[list[object]], chosen.to_python())
        coded = _show_codes(rows, data, chosen)
    except (calamine.CalamineError, ParseError, *DAMAGE) as error:
        raise ValueError(
            f"The workbook is truncated, damaged or protected by a password ({error})."
        ) from error
    if not rows:
        raise ValueError(f"Sheet {chosen.name!r} is empty.")
    layout = find_layout([list(map(_text, row)) for row in rows[:HEAD_ROWS]], header, expected)
    layout.notes.extend(notes)
    if _OPEN_DOCUMENT not in data[:100]:
        _fill_merged(rows, chosen, layout.start)
    else:
        top, left = chosen.start or (0, 0)
        restore_cells(rows[layout.start :], data, chosen.name, (top + layout.start, left))
    columns = to_columns((list(map(_text, row)) for row in rows[layout.start :]), layout.width)
    first = (chosen.start or (0, 0))[0] + layout.start + 1
    pointed = {
        j
        for j in range(layout.width)
        if any(isinstance(cell := r[j], float) and cell % 1 for r in rows[layout.start :])
    }
    return raw_table(layout, columns, partial(_where, first, chosen.name), pointed, coded)


def _fill_merged(rows: list[list[object]], sheet: calamine.CalamineSheet, start: int) -> None:
    """A cell that is merged downwards, such as a group's label, holds for each row it spans."""
    top, left = sheet.start or (0, 0)
    for (first, column), (last, right) in sheet.merged_cell_ranges or ():
        if (
            column == right
            and start <= first - top < len(rows)
            and 0 <= column - left < len(rows[0])
        ):
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left] = rows[first - top][column - left]


def _show_codes(rows: list[list[object]], data: bytes, sheet: calamine.CalamineSheet) -> set[int]:
    """Spell a number formatted like 00000 as it is shown. Returns the columns of such codes."""
    (top, left), coded = sheet.start or (0, 0), Counter[int]()
    for row, column, code in code_formats(data, sheet.name):
        i, j = row - top, column - left
        value = rows[i][j] if 0 <= i < len(rows) and 0 <= j < len(rows[i]) else None
        if isinstance(value, int | float) and value >= 0 and not value % 1:
            digits = f"{int(value):0{code.count('0')}}"
            extra = len(digits) - code.count("0")
            rows[i][j] = digits[:extra] + code.replace("0", "{}").format(*digits[extra:])
            coded[j] += len(code) >= _CODE_DIGITS
    return {j for j, cells in coded.items() if 2 * cells > len(rows)}


def _where(first: int, sheet: str, row: int) -> str:
    return f"row {first + row} of sheet {sheet!r}"


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, datetime.datetime):
        return cell.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(cell, datetime.timedelta):
        return str(pd.Timedelta(cell))  # with its days, unlike a time of day
    return str(cell)
