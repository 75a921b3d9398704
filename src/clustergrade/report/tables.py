"""The tables that the terminal and the page share, as rows of finished text."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from rich.cells import cell_len

from clustergrade.analysis.describe.cluster_stats import largest
from clustergrade.indices.registry import INDICES
from clustergrade.report.formatting import BLANK, number, percent, quantity, score, shorten
from clustergrade.report.report import Intake, Report

if TYPE_CHECKING:
    from clustergrade.analysis.describe.segments import Segment
    from clustergrade.analysis.selection.results import Candidate, Ranking, Search

# A name wraps up to this length, and is cut beyond it.
NAME_WIDTH = 48
# Names that together take more than this are too wide to head the columns of a table.
HEADER_WIDTH = 48


class TextTable(NamedTuple):
    """``align`` has a letter for each column: "l" for words, "r" for figures.

    ``hidden`` counts the rows that a limit left out.
    """

    header: list[str]
    align: str
    rows: list[list[str]]
    hidden: int = 0


def _grid(columns: Sequence[tuple[str, str, list[str]]], hidden: int = 0) -> TextTable:
    """Columns of (title, alignment, cells), without those that are blank all the way down."""
    filled = [columns[0], *(column for column in columns[1:] if set(column[2]) - {BLANK})]
    titles, align, cells = zip(*filled, strict=True)
    rows = [list(row) for row in zip(*cells, strict=True)]
    return TextTable(list(titles), "".join(align), rows, hidden)


def scores(report: Report) -> TextTable:
    standardised = report.standardised or {}
    indices = INDICES.values()
    return _grid(
        [
            ("Index", "l", [index.title for index in indices]),
            ("Score", "r", [score(report.scores.get(name), 4) for name in INDICES]),
            ("Standardised", "r", [score(standardised.get(name), 4) for name in INDICES]),
            ("How to read it", "l", [f"{index.range}. {index.reading}" for index in indices]),
        ]
    )


def clusters(report: Report, limit: int | None, most_traits: int | None = None) -> TextTable:
    codes = shown_codes(report, limit)
    shown = [report.clusters[code] for code in codes]
    mark = "~" if report.estimated else ""
    columns = [
        (report.noun.capitalize(), "l", [shorten(each.name, NAME_WIDTH) for each in shown]),
        ("Rows", "r", [f"{each.size:,}" for each in shown]),
        ("Share", "r", [percent(each.share) for each in shown]),
        ("Silhouette", "r", [f"{mark}{each.silhouette:z.3f}" for each in shown]),
    ]
    if report.search:
        stability, segments = report.search.stability, report.plot_data.segments
        columns += [
            ("Stability", "r", [f"{stability[code]:.2f}".replace("nan", BLANK) for code in codes]),
            ("Set apart by (median)", "l", [traits(segments[c], most_traits) for c in codes]),
        ]
    else:
        columns += [
            ("Negative", "r", [mark + percent(each.negative) for each in shown]),
            ("Scatter", "r", [number(each.scatter) for each in shown]),
            ("Nearest", "l", [shorten(each.nearest, NAME_WIDTH) for each in shown]),
        ]
    return _grid(columns, len(report.clusters) - len(shown))


def shown_codes(report: Report, limit: int | None) -> list[int]:
    return largest([cluster.size for cluster in report.clusters], limit or len(report.clusters))


def traits(segment: "Segment", limit: int | None = None) -> str:
    said = [
        f"{trait.direction} {shorten(trait.column, NAME_WIDTH)}"
        + f" ({quantity(trait.median)})" * (not math.isnan(trait.median))
        for trait in segment.traits[:limit]
    ]
    return ", ".join(said) or "near the average"


def levels(search: "Search") -> TextTable:
    shown, chosen = search.levels, search.winner.name
    return _grid(
        [
            ("Level", "l", [f"k={e.k}{' (chosen)' * (e.candidate == chosen)}" for e in shown]),
            ("Algorithm", "l", [shorten(each.algorithm, NAME_WIDTH) for each in shown]),
            ("Groups", "l", [each.verdict for each in shown]),
            ("Silhouette", "r", [number(each.silhouette) for each in shown]),
            ("Smallest", "r", [percent(each.smallest) for each in shown]),
            ("Largest", "r", [percent(each.largest) for each in shown]),
        ]
    )


def best(search: "Search", limit: int) -> "list[Candidate]":
    """The winner, the runner-up, and then the best for other k: many candidates are near copies."""
    shown = [each for each in (search.winner, search.runner_up) if each]
    for each in search.candidates:
        scored = any(result.value is not None for result in each.scores.values())
        if scored and each.k not in {other.k for other in shown}:
            shown.append(each)
    return shown[:limit]


def candidates(
    shown: "Sequence[Candidate]", *, brief: bool = False, reasons: bool = False
) -> TextTable:
    """Every index for each candidate, or if ``brief`` those that can choose between them."""
    columns = [("Candidate", "l", [shorten(each.name, NAME_WIDTH) for each in shown])]
    if not all(f"k={each.k}" in each.name for each in shown):
        columns.append(("k", "r", [str(each.k or BLANK) for each in shown]))
    if any(each.clustered not in (None, 1) for each in shown):
        columns.append(("Clustered", "r", [percent(each.clustered) for each in shown]))
    columns += [
        (index.title, "r", [score(each.scores.get(name)) for each in shown])
        for name, index in INDICES.items()
        if index.can_choose or not brief
    ]
    if reasons:
        columns.append(("Outcome", "l", [each.reason or "chosen" for each in shown]))
    return _grid(columns)


def agreement(ranking: "Ranking") -> TextTable:
    names = [shorten(each.name, NAME_WIDTH) for each in ranking.candidates]
    cells = [[number(value + 0, 2) for value in column] for column in ranking.agreement.T.round(2)]
    titles = names
    if sum(cell_len(name) + 2 for name in names) > HEADER_WIDTH:
        titles = [f"({place})" for place in range(1, len(names) + 1)]
        names = [f"{title} {name}" for title, name in zip(titles, names, strict=True)]
    pairs = zip(titles, cells, strict=True)
    return _grid([("Agreement (ARI)", "l", names), *((name, "r", ari) for name, ari in pairs)])


def medians(report: Report, codes: Sequence[int], limit: int) -> TextTable:
    segments = [report.plot_data.segments[code] for code in codes]
    names = report.plot_data.telling_columns(codes, limit)
    columns = [
        (report.noun.capitalize(), "l", [str(report.clusters[code].name) for code in codes]),
        *((name, "r", [quantity(each.medians.get(name)) for each in segments]) for name in names),
    ]
    return _grid(columns)


def breakdown(report: Report, codes: Sequence[int], limit: int) -> TextTable:
    """Each cluster's share of the ``limit`` values of descriptive columns that vary most."""
    columns = [(report.noun.capitalize(), "l", [str(report.clusters[code].name) for code in codes])]
    for (name, value), shares in report.plot_data.telling_values(codes, limit).items():
        columns.append((f"{name}: {shorten(value, NAME_WIDTH)}", "r", [*map(percent, shares)]))
    return _grid(columns)


def transposed(table: TextTable, corner: str) -> TextTable:
    """Turn a table with a row per cluster into one with a column per cluster."""
    header, *rows = (list(column) for column in zip(table.header, *table.rows, strict=True))
    titles = [f"{header[0]} {name}" for name in header[1:]]
    return TextTable([corner, *titles], "l" + "r" * len(titles), rows)


def treatments(intake: Intake, limit: int) -> TextTable:
    used = [[name, "used", intake.treatments.get(name, "as given")] for name in intake.used]
    skipped = [[name, "skipped", reason] for name, reason in intake.skipped.items()]
    rows = used[:limit] + skipped[:limit]
    header = ["Column", "Role", "Treatment or reason"]
    return TextTable(header, "lll", rows, len(used) + len(skipped) - len(rows))
