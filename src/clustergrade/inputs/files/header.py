"""Where the table starts among a file's first rows, and what its columns are called."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import NamedTuple

from clustergrade.inputs.arrays.limits import check_columns
from clustergrade.inputs.text.names import folded
from clustergrade.inputs.text.patterns import is_missing, is_number, is_word
from clustergrade.utils.phrases import count

Row = Sequence[str]
# Rows and cells from which the layout is judged: room for a long preamble, yet read at once.
HEAD_ROWS, HEAD_CELLS = 200, 200_000
# The first columns show the layout as well as all of them.
_JUDGED_COLUMNS = 60
# This many rows of numbers on end are the table itself, not "Rows: 12" in a preamble.
_BODY_RUN = 3
# Column names that are numbers: wavelengths, hours. A row of data rarely counts up this far.
_LONG_COUNT = 5
# The steps between such names differ by rounding, or drift with the instrument.
_LIKE_STEPS = 1.1
# Below its names, a survey export has the questions and their keys; an instrument, its units.
_MORE_HEADER_ROWS = 3
# How a line of export details starts. It may be as wide as the table.
_DETAILS = re.compile(r"(?i)^\W*(exported|generated|printed|downloaded|prepared)\b|:\s*$")


class Layout(NamedTuple):
    start: int  # the first row of data
    width: int
    header: list[str] | None
    notes: list[str]


def find_layout(rows: Sequence[Row], header: bool | None, expected: Collection[str]) -> Layout:
    """``expected`` holds names that the user gave; a row that has one may be the header."""
    filled = [i for i, row in enumerate(rows) if _filled(row)]
    if not filled:
        raise ValueError("The file is empty: it has only blank lines.")
    lower = [rows[i] for i in filled[len(filled) // 2 :]]
    lower = [row for row in lower if _filled(row) > 1] or lower
    width = Counter(map(len, lower)).most_common(1)[0][0]
    check_columns(width)
    numeric = [j for j in range(min(width, _JUDGED_COLUMNS)) if _mostly_numbers(lower, j)]
    body = _body_start(rows, filled, numeric, width)
    if body - 1 in filled and not rows[body - 1][0].strip() and all(rows[body - 1][1:]):
        body -= len(rows[body - 1]) == width  # over a saved index, or a gap, stands nothing
    named = None if header is False else _header_row(rows, filled, body, numeric, expected)
    if named is None and header is not False and (header or _names(rows, body, numeric, expected)):
        named = body
    if named is None:
        notes = [*_skipped(rows[:body]), "No header was found, so columns go by their numbers."]
        return Layout(body, width, None, notes)
    top = named - (named > 0 and _completes(rows[named - 1], rows[named]))
    start, notes = _header_end(rows, named, numeric), _skipped(rows[:top])
    if start - top > 1:
        notes.append(f"The header takes {start - top} rows.")
    names = _merged(rows[named], rows[top], rows[named + 1 : start])
    for row in rows[max(named - 1, 0) : start]:  # the user may call a column by any of these rows
        for j, cell in enumerate(row[: len(names)] if _used(row[2:]) else []):
            if cell.strip() in expected and folded(cell) not in map(folded, names):
                names[j] = cell
    names = _fit_names(names, width, [rows[i] for i in filled if i >= start])
    return Layout(start, len(names), names, notes)


def _filled(row: Row) -> int:
    """Different cells, since a group's name may stand over each of its columns."""
    return len({cell.strip() for cell in row[:_JUDGED_COLUMNS]} - {""})


def _used(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row[:_JUDGED_COLUMNS])


def _cells(row: Row, columns: Sequence[int]) -> list[str]:
    return [row[j] for j in columns if j < len(row)]


def _mostly_numbers(rows: Sequence[Row], column: int) -> bool:
    cells = [cell for row in rows[-20:] for cell in _cells(row, [column]) if not is_missing(cell)]
    return 2 * sum(map(is_number, cells)) > len(cells)


def _body_start(rows: Sequence[Row], filled: list[int], numeric: list[int], width: int) -> int:
    """The first of a run of rows that have numbers where the rest of the table has them."""
    if not numeric:
        widest = max(len(rows[i]) - list(rows[i]).count("") for i in filled)
        return next(i for i in filled if 2 * (len(rows[i]) - list(rows[i]).count("")) > widest)
    run: list[int] = []
    for i in filled:
        cells = _cells(rows[i], numeric)
        numbers, words = sum(map(is_number, cells)), sum(map(is_word, cells))
        if numbers and numbers >= words and not rows[i][0].startswith("# "):
            run.append(i)
        elif words or _filled(rows[i]) == 1:
            run = []
        complete = numbers == len(numeric) and sum(bool(c.strip()) for c in rows[i]) == width
        if len(run) == _BODY_RUN or (run and complete):
            break
    return run[0] if run else filled[-1]


def _header_row(
    rows: Sequence[Row], filled: list[int], body: int, numeric: list[int], expected: Collection[str]
) -> int | None:
    """The fullest row of words above the body: titles, groups and units all have fewer."""
    above = [i for i in filled if i <= body and any(map(is_word, _cells(rows[i], numeric)))]
    above = [i for i in above if 2 * _used(rows[i]) >= _filled(rows[body])]
    if len(above) > 1:  # the last block of rows, after any export details
        blanks = [i for i in range(above[-1]) if not _filled(rows[i])]
        above = [i for i in above if i > max(blanks, default=-1)]

    def fitness(i: int) -> tuple[bool, int, bool]:
        row = rows[i]
        fullness = _filled(row[: len(rows[body])]) + _used(_cells(row, numeric))
        return not _DETAILS.search(row[0]), fullness, any(c.strip() in expected for c in row)

    best = max(above, key=fitness, default=None)
    if best is not None and _used(rows[best]) == 1 < _filled(rows[body]) and rows[best][0]:
        return None  # a title
    return best


def _names(rows: Sequence[Row], at: int, numeric: list[int], expected: Collection[str]) -> bool:
    """Whether a row with no word over a column of numbers is a header all the same."""
    row, below = rows[at], [row for row in rows[at + 1 : at + 1 + _LONG_COUNT] if row]
    if not numeric or any(is_word(cell) and cell.strip() in expected for cell in row):
        return True
    if not below:
        return False
    indexed = not row[0].strip()  # a saved index has no name
    if indexed and _steps([cells[0] for cells in below]) == {1} and below[0][0] in ("0", "1"):
        return True
    numeric = numeric[1:] if indexed and numeric[0] == 0 else numeric
    cells, data = _cells(row, numeric), _cells(below[0], numeric)
    rising = (_is_scale(_cells(other, numeric), indexed) for other in below)
    if len(cells) >= _LONG_COUNT and _is_scale(cells, indexed) and not any(rising):
        return True
    steps = _steps(cells)
    if steps is None or min(steps, default=1) < 1 or (len(cells) > 2 and _steps(data) == steps):
        return False
    if len(cells) > 1 and _are_years(cells) and not any(_are_years([cell]) for cell in data):
        return True
    fractions = not any(cell.strip().isdigit() for r in below[:2] for cell in _cells(r, numeric))
    positions = int(cells[0]) == 0 and steps <= {1} and (len(cells) > 2 or fractions or indexed)
    return positions or (len(steps) == 1 and len(cells) >= _LONG_COUNT)


def _is_scale(cells: list[str], uneven: bool) -> bool:
    """Whether the cells are numbers that rise, and unless ``uneven`` in like steps."""
    if len(cells) < 2 or not all(re.fullmatch(r" *-?[0-9]+([.,][0-9]+)? *", c) for c in cells):
        return False
    steps = [right - left for left, right in pairwise(float(c.replace(",", ".")) for c in cells)]
    return min(steps) > 0 and (uneven or max(steps) <= _LIKE_STEPS * min(steps))


def _steps(cells: list[str]) -> set[int] | None:
    """The differences between neighbours, if all cells are whole numbers."""
    if not cells or not all(re.fullmatch(r" *[0-9]{1,9} *", cell) for cell in cells):
        return None
    return {int(right) - int(left) for left, right in pairwise(cells)}


def _are_years(cells: list[str]) -> bool:
    return all(re.fullmatch(r" *(19|20)[0-9]{2} *", cell) for cell in cells)


def _header_end(rows: Sequence[Row], named: int, numeric: list[int]) -> int:
    """The first row below the names and the questions, keys or units that follow them."""
    end = named + 1
    for i, row in enumerate(rows[end : end + _MORE_HEADER_ROWS], end):
        cells, below = _cells(row, numeric), rows[i + 1 :]
        if _years_of_groups(cells, _cells(rows[named], numeric), below, numeric):
            return i + 1
        if 2 * sum(map(is_number, cells)) >= max(1, sum(map(is_word, cells))):
            break
        # Under a header of several rows, pandas gives the index's name a row of its own.
        above = rows[max(i - 2, 0) : i]
        index = i > 1 and _used(row) == 1 and all(_used(r) > 1 and not r[0] for r in above)
        if _describes(row, rows[named], below, numeric) or (index and row[0]):
            end = i + 1
    return end


def _years_of_groups(
    cells: list[str], names: Row, below: Sequence[Row], numeric: list[int]
) -> bool:
    """Years that tell apart the columns under one name, as 2023 and 2024 do under Sales."""
    if _filled(names) == len(names) or not _are_years(cells) or _filled(cells) < 2:
        return False
    return not any(_are_years([c]) for row in below[:_LONG_COUNT] for c in _cells(row, numeric))


def _describes(row: Row, names: Row, below: Sequence[Row], numeric: list[int]) -> bool:
    """One word alone could be a slip in the first row of data, which must not vanish."""
    words = [cell.strip() for cell in _cells(row, numeric) if is_word(cell)]
    bracketed = any(word[0] + word[-1] in ("()", "[]", "{}") or word[-1] == "?" for word in words)
    pairs = [(a.strip().lower(), b.strip().lower()) for a, b in zip(row, names, strict=False)]
    echoes = any(cell and cell == name for cell, name in pairs)
    others = (j for j in range(min(len(row), _JUDGED_COLUMNS)) if j not in numeric)
    strange = any(_is_strange(row[j], [c for r in below for c in _cells(r, [j])]) for j in others)
    return len(words) > 1 or bracketed or (bool(words) and (echoes or strange))


def _is_strange(cell: str, column: list[str]) -> bool:
    """Whether a word stands over a column of other values, each of which is repeated."""
    counts = Counter(column)
    return is_word(cell) and cell not in counts and min(counts.values(), default=0) >= _BODY_RUN


def _completes(above: Row, names: Row) -> bool:
    """Whether a row names columns that the next does not. A title or "Key,value" stays left."""
    lacking = [j for j, name in enumerate(names) if j and not name.strip()]
    wide = _used(above[2:]) > 0 and _used(above) > 1 and not _DETAILS.search(above[0])
    return wide and _used(_cells(above, lacking)) > 0


def _merged(names: Row, above: Row, below: Sequence[Row]) -> list[str]:
    """A column without a name takes one from the header's other rows; a saved index does not."""
    choices = (
        [name, *(cell for row in [above, *(below if j else [])] for cell in _cells(row, [j]))]
        for j, name in enumerate(names)
    )
    return [next(filter(str.strip, cells), "") for cells in choices]


def _fit_names(header: Row, width: int, body: Sequence[Row]) -> list[str]:
    names = [name.strip() for name in header]
    if names[0] == "#" and len(names) == width + 1:  # NumPy writes its header as a comment
        del names[0]
    names[0] = names[0].removeprefix("# ") if not names[0].startswith("# of") else names[0]
    if len(names) == width - 1 and any(len(row) == width and row[-1].strip() for row in body):
        row_names = [row[0] for row in body if len(row) == width]
        counted = row_names == [str(i + 1) for i in range(len(body))]
        if counted or (len(set(row_names)) == len(body) and all(map(is_word, row_names))):
            return ["", *names]  # R gives its row names no header
    return names


def _skipped(rows: Sequence[Row]) -> list[str]:
    """Notes go into reports, and such lines hold names and keys, so they are only counted."""
    lines = sum(bool(_filled(row)) for row in rows)
    return [f"Skipped {count(lines, 'line')} above the table."] if lines else []
