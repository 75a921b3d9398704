"""segments.csv and segments.xlsx: the segments and their profiles, fit to hand on.

The same result always gives the same bytes, and no cell is a formula.
"""

import io
import math
from collections.abc import Sequence
from datetime import datetime
from typing import TypeAlias

import pyarrow as pa

from clustergrade.analysis.describe.figures import Figure
from clustergrade.analysis.describe.plot_data import MAX_LISTED
from clustergrade.report import tables
from clustergrade.report.files.labels_file import write_csv
from clustergrade.report.formatting import visible
from clustergrade.report.report import Report

# Of an array's nameless columns, only so many that tell the segments apart are written.
_MOST_ARRAY_COLUMNS = 100
# Later digits would differ from one machine's sums to another's.
_DIGITS = 10
# A workbook records when it was made; this is the date that its archive's files bear anyway.
_CREATED = datetime(1980, 1, 1)
_PERCENT, _WHOLE, _AS_IT_IS = "0%", "#,##0", "General"
_SUMMARY_FORMATS = {"size": _WHOLE, "share": _PERCENT, "silhouette": "0.00", "stability": "0.00"}
_BELOW, _ABOVE = "#9cc3e4", "#f2a988"
_Cell: TypeAlias = str | float | None


def as_csv(report: Report) -> bytes:
    """A row for each segment: its summary, its figures, and then their indices."""
    codes = range(len(report.clusters))
    lines = _figures(report, codes)
    columns = list(_summary(report).items())
    columns += [(line.title, _rounded(line.values)) for line in lines]
    columns += [(f"index of {line.title}", _rounded(line.indices, 1)) for line in lines]
    stream = io.BytesIO()
    names = [visible(name) for name, _ in columns]
    write_csv(stream, names, [pa.array(cells) for _, cells in columns], len(codes))
    return stream.getvalue()


def as_xlsx(report: Report) -> bytes:
    """The sheets Segments, Profile and Index. The last two have a column for each segment."""
    from xlsxwriter import Workbook

    codes, stream = tables.shown_codes(report, MAX_LISTED), io.BytesIO()
    # Text that looks like a formula or a link stays text only if written by write_string.
    book = Workbook(stream, {"in_memory": True})
    book.set_properties({"created": _CREATED})
    heading = book.add_format({"bold": True, "text_wrap": True, "bottom": 1, "valign": "top"})

    def sheet(
        name: str,
        header: Sequence[str],
        widths: Sequence[int],
        rows: Sequence[Sequence[tuple[_Cell, str]]],
    ) -> None:
        page = book.add_worksheet(name)
        page.freeze_panes(1, 2)
        styles = {
            style: book.add_format({"num_format": style, "text_wrap": True, "valign": "top"})
            for style in sorted({style for row in rows for _, style in row})
        }
        for j, (title, width) in enumerate(zip(header, widths, strict=True)):
            page.set_column(j, j, width)
            page.write_string(0, j, visible(title), heading)
        for i, row in enumerate(rows, 1):
            for j, (cell, style) in enumerate(row):
                if isinstance(cell, str):
                    page.write_string(i, j, visible(cell), styles[style])
                elif cell is not None:
                    page.write_number(i, j, cell, styles[style])

    summary = _summary(report)
    formats = [_SUMMARY_FORMATS.get(title, _AS_IT_IS) for title in summary]
    widths = [50 if isinstance(cells[0], str) else 11 for cells in summary.values()]
    rows = [list(zip(row, formats, strict=True)) for row in zip(*summary.values(), strict=True)]
    sheet("Segments", list(summary), widths, rows)

    names, used, lines = report.names, set(report.intake.used), _figures(report, codes)
    header = ["Column", "Figure", "Clustered on", "All"]
    header += [f"{report.clusters[code].name}: {names[code]}" for code in codes]
    widths = [26, 26, 10, 11] + [20] * len(codes)
    shares = _rounded([1.0, *(report.clusters[code].share for code in codes)])
    profile = [_row(["Rows", "share", None], shares, _PERCENT)]
    index = []
    for line in lines:
        start = [line.column, line.value or line.kind, "yes" if line.column in used else "no"]
        style = _PERCENT if line.is_share else _style(line.overall)
        profile.append(_row(start, _rounded([line.overall, *line.values]), style))
        index.append(_row(start, _rounded([100, *line.indices], 1), _WHOLE))
    sheet("Profile", header, widths, profile)
    sheet("Index", header, widths, index)
    scale: dict[str, object] = {"type": "3_color_scale"}
    for end, value, colour in (("min", 0, _BELOW), ("mid", 100, "#ffffff"), ("max", 200, _ABOVE)):
        scale |= {f"{end}_type": "num", f"{end}_value": value, f"{end}_color": colour}
    book.worksheets()[-1].conditional_format(1, 4, max(len(index), 1), len(header) - 1, scale)
    book.close()
    return stream.getvalue()


def _row(start: Sequence[_Cell], figures: Sequence[_Cell], style: str) -> list[tuple[_Cell, str]]:
    return [*((cell, _AS_IT_IS) for cell in start), *((cell, style) for cell in figures)]


def _style(overall: float) -> str:
    """About four digits, as on the page."""
    return "0" if abs(overall) >= 1000 else "0.00" if abs(overall) >= 1 else _AS_IT_IS


def _summary(report: Report) -> dict[str, list[_Cell]]:
    assert report.search
    clusters = report.clusters
    suffix, topics = "_estimated" * report.estimated, report.plot_data.topics
    summary: dict[str, list[_Cell]] = {
        "segment": [
            each.name if isinstance(each.name, int) else str(each.name) for each in clusters
        ],
        "name": [*map(visible, report.names)],
        "size": [each.size for each in clusters],
        "share": _rounded([each.share for each in clusters]),
        f"silhouette{suffix}": _rounded([each.silhouette for each in clusters], 4),
        "stability": _rounded(report.search.stability.tolist(), 4),
        "traits": [tables.compared(report, code) for code in range(len(clusters))],
    }
    if topics:
        summary["keywords"] = [", ".join(topic.keywords) for topic in topics]
    return summary


def _figures(report: Report, codes: Sequence[int]) -> list[Figure]:
    plot_data = report.plot_data
    columns = None if plot_data.named else plot_data.telling_columns(codes, _MOST_ARRAY_COLUMNS)
    return plot_data.figures(codes, columns)


def _rounded(values: Sequence[float], decimals: int | None = None) -> list[_Cell]:
    def rounded(value: float) -> float:
        return float(f"{value:.{_DIGITS}g}") if decimals is None else round(value, decimals)

    return [rounded(value) + 0.0 if math.isfinite(value) else None for value in values]
