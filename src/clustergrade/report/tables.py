"""The tables that the terminal and the page share, as rows of finished text."""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from rich.cells import cell_len

from clustergrade.analysis.describe.cluster_stats import largest
from clustergrade.indices.registry import INDICES
from clustergrade.report.formatting import (
    BLANK,
    TextTable,
    number,
    percent,
    quantity,
    score,
    shorten,
)
from clustergrade.report.report import Intake, Report

if TYPE_CHECKING:
    from clustergrade.analysis.describe.traits import Trait
    from clustergrade.analysis.selection.results import Candidate, Ranking, Search

# A name wraps up to this length, and is cut beyond it.
NAME_WIDTH = 48
# The start of a text is enough to recognise its kind.
QUOTE_WIDTH = 140
# Names that together take more than this are too wide to head the columns of a table.
HEADER_WIDTH = 48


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


def clusters(report: Report, limit: int | None) -> TextTable:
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
        stability, names = report.search.stability, report.names
        cells = [shorten(names[code], 2 * NAME_WIDTH) for code in codes]
        if cells != [f"segment {each.name}" for each in shown]:
            columns.insert(1, ("Name", "l", cells))
        columns += [
            ("Stability", "r", [f"{stability[code]:.2f}".replace("nan", BLANK) for code in codes]),
        ]
    else:
        columns += [
            ("Negative", "r", [mark + percent(each.negative) for each in shown]),
            ("Purity", "r", [number(each.neighbour_purity, 2) for each in shown]),
            ("Scatter", "r", [number(each.scatter) for each in shown]),
            ("Nearest", "l", [shorten(each.nearest, NAME_WIDTH) for each in shown]),
        ]
    if report.ranking:
        best = report.ranking.labelings[0]
        columns[-1:-1] = [
            (title, "r", [f"{values[code]:.2f}".replace("nan", BLANK) for code in codes])
            for title, values in (("Stability", best.stability), ("Kept", best.kept))
            if values is not None
        ]
    return _grid(columns, len(report.clusters) - len(shown))


def shown_codes(report: Report, limit: int | None) -> list[int]:
    return largest([cluster.size for cluster in report.clusters], limit or len(report.clusters))


def traits(
    said: "Sequence[Trait]", means: "Mapping[str, tuple[float, float]] | None" = None
) -> str:
    """With ``means``, each figure is set against that of all rows: see ``compared``."""
    overall = means is not None

    def words(trait: "Trait") -> str:
        column = shorten(trait.column, NAME_WIDTH)
        if trait.value is not None:
            having = f"{percent(trait.share)} have {column}: {shorten(trait.value, NAME_WIDTH)}"
            return having + f" (vs {percent(trait.overall)})" * overall
        figure = quantity(trait.median) + f" vs {quantity(trait.overall)}" * overall
        if means and not trait.is_plain and trait.column in means:
            figure = f"mean {' vs '.join(map(quantity, means[trait.column]))}"
        return f"{trait.direction} {column}" + f" ({figure})" * (not math.isnan(trait.median))

    return ", ".join(map(words, said))


def compared(report: Report, code: int, other: bool = False, limit: int | None = None) -> str:
    """A segment's traits against all rows, by the means where the medians do not show them."""
    segment, everyone = report.plot_data.segments[code], report.plot_data.everyone
    said = (segment.other_traits if other else segment.traits)[:limit]
    means = {name: (mean, everyone.means[name]) for name, mean in segment.means.items()}
    return traits(said, means) or ("" if other else report.no_traits)


def portraits(report: Report, limit: int) -> TextTable | None:
    """Who each segment is, by the columns that made it and by the others."""
    codes = shown_codes(report, limit)
    table = _grid(
        [
            ("Segment", "l", [str(report.clusters[code].name) for code in codes]),
            ("Set apart by", "l", [compared(report, code) or BLANK for code in codes]),
            ("In other columns", "l", [compared(report, c, other=True) or BLANK for c in codes]),
        ]
    )
    return table if len(table.header) > 1 else None


def topics(report: Report, limit: int | None, quotes: int) -> TextTable | None:
    """What each cluster is about, by its words and by up to so many of its most typical rows."""
    if not (found := report.plot_data.topics):
        return None
    codes = shown_codes(report, limit)
    words = [", ".join(shorten(word, NAME_WIDTH) for word in found[c].keywords) for c in codes]
    said = [" ".join(map(_quoted, found[code].quotes[:quotes])) for code in codes]
    table = _grid(
        [
            (
                report.noun.capitalize(),
                "l",
                [shorten(report.clusters[c].name, NAME_WIDTH) for c in codes],
            ),
            ("Keywords", "l", [each or BLANK for each in words]),
            ("Typical rows", "l", [each or BLANK for each in said]),
        ]
    )
    return table if len(table.header) > 1 else None


def _quoted(text: str) -> str:
    return f"“{text[:QUOTE_WIDTH]}{'…' * (len(text) > QUOTE_WIDTH)}”"


def levels(search: "Search", side_by_side: bool = False) -> TextTable:
    shown, chosen = search.levels, search.winner.name
    stability = [each.stability for each in shown]
    alike = side_by_side and all(each.verdict == "none" for each in shown)
    table = _grid(
        [
            (
                "Slicing" if side_by_side else "Level",
                "l",
                [f"k={e.k}{' (chosen)' * (e.candidate == chosen)}" for e in shown],
            ),
            ("Algorithm", "l", [shorten(each.algorithm, NAME_WIDTH) for each in shown]),
            ("Groups", "l", [BLANK if alike else each.verdict for each in shown]),
            ("Stability", "r", [number(each, 2) for each in stability]),
            ("Silhouette", "r", [number(each.silhouette) for each in shown]),
            ("Smallest", "r", [percent(each.smallest) for each in shown]),
            ("Largest", "r", [percent(each.largest) for each in shown]),
        ]
    )
    return transposed(table) if side_by_side else table


def transposed(table: TextTable) -> TextTable:
    header, *rows = (list(column) for column in zip(table.header, *table.rows, strict=True))
    shades = [list(column) for column in zip(*table.shades, strict=True)]
    return TextTable(header, "l" + "r" * (len(header) - 1), rows, shades=shades)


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
    columns += [
        ("Stability", "r", [number(each.stability, 2) for each in shown]),
        ("Kept", "r", [number(each.kept, 2) for each in shown]),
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


def treatments(intake: Intake, limit: int) -> TextTable:
    used = [[name, "used", intake.treatments.get(name, "as given")] for name in intake.used]
    skipped = [[name, "skipped", reason] for name, reason in intake.skipped.items()]
    rows = used[:limit] + skipped[:limit]
    header = ["Column", "Role", "Treatment or reason"]
    return TextTable(header, "lll", rows, len(used) + len(skipped) - len(rows))
