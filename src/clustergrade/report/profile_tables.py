"""The page's profiles: each figure beside that of all rows, with its index."""

import math
from collections.abc import Sequence

import numpy as np

from clustergrade.analysis.describe.figures import Figure
from clustergrade.report.formatting import TextTable, percent, quantity, shorten
from clustergrade.report.report import Report
from clustergrade.report.tables import NAME_WIDTH, transposed

MAX_LINES = 40
# Up to this many clusters fit across a printed page as the columns of a table.
MAX_ACROSS = 8
# With more clusters than fit across, only this many figures do.
MAX_LINES_ACROSS = 7
# A share of a total that is within this of the share of the rows only repeats it.
_LEAST_EXCESS = 0.1
# Cohen's small and large differences, in standard deviations.
_SHADES = (-0.8, -0.2, 0.2, 0.8)


def profile_tables(report: Report, codes: Sequence[int]) -> dict[str, TextTable]:
    plot_data, used = report.plot_data, set(report.intake.used)
    across = len(codes) <= MAX_ACROSS
    most = MAX_LINES if across else MAX_LINES_ACROSS
    shares = [report.clusters[code].share for code in codes]
    rows = Figure("Rows", "share", None, 1.0, shares, [math.nan] * len(codes), [0.0] * len(codes))
    totals = [
        line
        for line in plot_data.figures(codes, list(plot_data.everyone.totals))
        if line.kind == "share of total"
        and (np.subtract(line.values, shares) >= _LEAST_EXCESS).any()
    ]
    of = " of a sample of the rows" * plot_data.description.sampled
    others = set(plot_data.description.columns) - used
    sections = {
        f"Columns clustered on: medians{of} and shares": plot_data.telling(codes, most, used),
        f"Other columns: medians{of} and shares": plot_data.telling(codes, most, others),
        f"Shares of the totals{of}": totals and [rows, *totals[:most]],
    }
    noun, titles = report.noun.capitalize(), [f"{report.clusters[code].name}" for code in codes]
    if across:
        names = (
            [f": {name}" for name in report.names] if report.search else [""] * len(report.clusters)
        )
        titles = [f"{noun} {title}{names[code]}" for code, title in zip(codes, titles, strict=True)]
    header = ["Column" if across else noun, "All", *titles]
    tables = {title: _table(header, lines) for title, lines in sections.items() if lines}
    return tables if across else {title: transposed(table) for title, table in tables.items()}


def _table(header: list[str], lines: Sequence[Figure]) -> TextTable:
    rows, shades = [], []
    for line in lines:
        show = percent if line.is_share else quantity
        cells = [
            show(value) + f" ({index:,.0f})" * math.isfinite(index)
            for value, index in zip(line.values, line.indices, strict=True)
        ]
        rows.append([shorten(line.label, 2 * NAME_WIDTH), show(line.overall), *cells])
        shades.append([0, *(np.digitize(np.nan_to_num(line.standings), _SHADES) - 2).tolist()])
    return TextTable(header, "l" + "r" * (len(header) - 1), rows, shades=shades)
