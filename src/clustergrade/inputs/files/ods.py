"""What calamine does not tell of an OpenDocument sheet: merged cells and codes like 00501."""

import io
import re
import zipfile
from collections.abc import Iterator
from xml.etree import ElementTree

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_WORTH_PARSING = re.compile(rb"number-rows-spanned|<text:p>0[0-9]")
_CODE = re.compile("0[0-9]+")


def restore_cells(rows: list[list[object]], data: bytes, sheet: str, at: tuple[int, int]) -> None:
    """Fill cells merged downwards and spell codes as shown, in rows that start ``at`` a cell."""
    for row, column, cell in _cells(data, sheet):
        i, j = row - at[0], column - at[1]
        if not (0 <= i < len(rows) and 0 <= j < len(rows[i])):
            continue
        if _CODE.fullmatch(shown := "".join(cell.itertext())):
            rows[i][j] = shown
        if _times(cell, "columns-spanned") == 1:
            for below in rows[i + 1 : i + _times(cell, "rows-spanned")]:
                below[j] = rows[i][j]


def _cells(data: bytes, sheet: str) -> Iterator[tuple[int, int, ElementTree.Element]]:
    """Row and column, from 0, of each cell that has text."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        content = archive.read("content.xml")
    if not _WORTH_PARSING.search(content):
        return
    tables = ElementTree.fromstring(content).iter(f"{_TABLE}table")
    row = 0
    for line in next(t for t in tables if t.get(f"{_TABLE}name") == sheet).iter(
        f"{_TABLE}table-row"
    ):
        column, height = 0, _times(line, "rows-repeated")
        for cell in line:
            width = _times(cell, "columns-repeated")
            if len(cell):
                yield from (
                    (row + i, column + j, cell) for i in range(height) for j in range(width)
                )
            column += width
        row += height


def _times(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))
