"""What calamine does not tell of a sheet in an .xlsx file: its extent and its number formats."""

import io
import re
import zipfile
from collections.abc import Iterator
from xml.etree import ElementTree

from clustergrade.inputs.arrays.limits import check_memory
from clustergrade.inputs.files.compression import ZIP

# The reader holds every cell between a sheet's corners, and Python a pointer to each.
_BYTES_A_CELL = 48
# A sheet that claims fewer cells than this fits anywhere, and is not searched.
_FEW_CELLS = 5_000_000
_CORNERS = re.compile(rb'dimension ref="([A-Z]+)(\d+):([A-Z]+)(\d+)"')
_FILLED = re.compile(rb'<(?:\w+:)?c (?:[^>]* )?r="([A-Z]+)(\d+)"[^>]*(?<!/)>\s*<(?!/)')
_CODE_FORMAT = re.compile(r"0[0 -]*0")


def check_extent(data: bytes, sheet: str) -> None:
    """One value typed far from the rest makes a small file enormous in memory."""
    part = _part(data, sheet)
    if part is None:
        return
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        with archive.open(part) as stream:
            claimed = _CORNERS.search(stream.read(4096))
        if not claimed or _cells([claimed.group(1, 2), claimed.group(3, 4)]) < _FEW_CELLS:
            return
        # The corners that a sheet claims take in cells that have a style and no value.
        filled = _FILLED.findall(archive.read(part))
    if filled:
        right = max({column for column, _ in filled}, key=_number)
        what = f"Sheet {sheet!r}, which reaches to cell {(right + filled[-1][1]).decode()},"
        check_memory(_cells(filled) * _BYTES_A_CELL, what, "Delete the cells outside the table.")


def code_formats(data: bytes, sheet: str) -> Iterator[tuple[int, int, str]]:
    """Row and column, from 0, and format of each cell that is shown like 00000 or 000-0000."""
    part = _part(data, sheet)
    if part is None:
        return
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "xl/styles.xml" not in archive.namelist():
            return
        styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
        formats = {
            each.get("numFmtId"): re.sub(r'[\\"]|;.*', "", each.get("formatCode", ""))
            for each in styles.iterfind("{*}numFmts/{*}numFmt")
        }
        codes = {
            b"%d" % style: code
            for style, each in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
            if _CODE_FORMAT.fullmatch(code := formats.get(each.get("numFmtId"), ""))
        }
        cells = rb'<(?:\w+:)?c(?=[^>]* s="(%b)")[^>]* r="([A-Z]+)(\d+)"' % b"|".join(codes)
        for style, column, row in re.findall(cells, archive.read(part)) if codes else ():
            yield int(row) - 1, _number(column) - 1, codes[style]


def _part(data: bytes, sheet: str) -> str | None:
    """The sheet's file in the archive, or None for a workbook of another format."""
    if not data.startswith(ZIP):
        return None
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            return None
        book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        parts = archive.namelist()
    about = next(each for each in book.iterfind("{*}sheets/*") if each.get("name") == sheet)
    key = next(value for name, value in about.items() if name.endswith("}id"))
    target = next(link.get("Target", "") for link in links if link.get("Id") == key)
    return next((part for part in parts if part.endswith(target.lstrip("/"))), None)


def _cells(places: list[tuple[bytes, ...]]) -> int:
    columns = [_number(letters) for letters in {column for column, _ in places}]
    rows = [int(row) for _, row in places]
    return (max(columns) - min(columns) + 1) * (max(rows) - min(rows) + 1)


def _number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))
