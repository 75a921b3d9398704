"""A report as text: the verdict first, in about 30 lines, complete without colour."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.table import Column, Table
from rich.text import Text

from clustergrade.indices.registry import INDICES
from clustergrade.report import tables, wording
from clustergrade.report.formatting import TextTable, sentence, shorten, visible
from clustergrade.report.report import Report
from clustergrade.utils.phrases import count

WIDTH = 80
# What fits on one screen. The page and --all have the rest.
MAX_CLUSTERS = 10
MAX_PORTRAITS = 6
# The traits of all segments together.
MAX_TRAITS = 12
MAX_NAMES = 16
MAX_FINDINGS = 4
BEST_CANDIDATES = 2
# One algorithm's whole sweep, k = 2..10, is short enough to print in full.
WHOLE_SWEEP = 10
# Beyond this many labelings the square table of their agreement is wider than a line.
MAX_AGREEMENT = 8
# A column of words that is at least this wide wraps well.
PROSE_WIDTH = 24
TONES = {"good": "bold green", "fair": "bold", "poor": "bold red"}

Section = list[RenderableType]


def render(
    report: Report, *, width: int = WIDTH, colour: bool = False, everything: bool = False
) -> str:
    return printed(_sections(report, everything), width, colour)


def printed(sections: Iterable[Section], width: int, colour: bool) -> str:
    stream = io.StringIO()
    console = Console(
        file=stream,
        width=width,
        color_system="standard" if colour else None,
        force_terminal=colour,
        force_jupyter=False,
        legacy_windows=False,
    )
    for section in filter(None, sections):
        for part in section:
            console.print(part)
        console.print()
    return "\n".join(line.rstrip() for line in stream.getvalue().rstrip().split("\n"))


def _sections(report: Report, everything: bool) -> Iterator[Section]:
    headline, detail, tone = wording.verdict(report)
    yield [prose(headline, TONES[tone]), prose(detail)]
    if report.ranking:
        yield from _ranking(report)
    if not report.selection:
        yield [FittedTable(tables.scores(report))]
    levels = _levels(report, everything)
    if sliced := bool(levels) and report.verdict == "none":
        yield levels
    clusters = tables.clusters(report, None if everything else MAX_CLUSTERS)
    whose = [prose(f"Clusters of {report.ranking.winner.name}", "bold")] if report.ranking else []
    yield [*whose, FittedTable(clusters), *more_line(clusters.hidden, f"smaller {report.noun}")]
    topics = tables.topics(report, None if everything else MAX_CLUSTERS, int(everything))
    # The segments of an embedding are named by their keywords already.
    if topics and (everything or not report.search or report.no_traits):
        yield [FittedTable(topics)]
    if report.search:
        yield _portraits(report, everything)
    if report.moves:
        yield [prose("Who moved where", "bold"), FittedTable(report.moves)]
    if not sliced:
        yield levels
    # The slicings are the candidates worth a look, unless an index was asked to choose.
    if report.search and (everything or not sliced or report.search.by != "auto"):
        yield _search(report, everything)
    yield _findings(report, everything)
    used, *skipped = wording.columns(report, None if everything else MAX_NAMES)
    paragraphs = [
        [*wording.left_out(report), *wording.estimates(report)],
        [wording.rows(report), used],
        skipped,
        wording.notes(report),
    ]
    yield [prose(" ".join(said)) for said in paragraphs if said]


def _levels(report: Report, everything: bool) -> Section:
    if not report.search or len(report.search.levels) < 2:
        return []
    if report.verdict != "none" and not everything:
        return [prose(wording.other_levels(report))]
    table = tables.levels(report.search, side_by_side=report.verdict == "none")
    return [FittedTable(table), prose(wording.how_to_pick(report))]


def _portraits(report: Report, everything: bool) -> Section:
    """Of many segments, or of nameless columns, the names say enough."""
    segments = report.plot_data.segments
    if not everything and (len(segments) > MAX_PORTRAITS or not report.plot_data.named):
        return []
    section: Section = [prose(wording.PORTRAITS, "bold")]
    for code, cluster in enumerate(report.clusters):
        own = tables.compared(
            report, code, limit=None if everything else min(3, MAX_TRAITS // len(segments))
        )
        other = tables.compared(report, code, other=True, limit=None if everything else 1)
        if said := "; also ".join(filter(None, [own, other])):
            section.append(bullet(str(cluster.name), said))
    return [*section, *map(prose, wording.concentration(report))] if section[1:] else []


def _search(report: Report, everything: bool) -> Section:
    assert report.search
    tried, runner_up = report.search.candidates, report.search.runner_up
    shown = [each for each in tried if any(s.value is not None for s in each.scores.values())]
    brief = not everything and len(shown) > WHOLE_SWEEP
    if brief:
        shown = tables.best(report.search, BEST_CANDIDATES)
    section: Section = [FittedTable(tables.candidates(shown, brief=brief), spill=everything)]
    said = wording.blanks(report, shown)
    if everything:
        section += [bullet(each.name, each.reason) for each in tried if each.reason]
    else:
        if runner_up:
            said.append(sentence(f"Runner-up: {runner_up.name} ({runner_up.reason})"))
        if rest := len(tried) - len(shown):
            said.append(f"--all lists {rest:,} more.")
    said += filter(None, [wording.preferences(report.search)])
    return [*section, prose(" ".join(said))] if said else section


def _ranking(report: Report) -> Iterator[Section]:
    assert report.ranking
    entries = report.ranking.candidates
    losers = [bullet(each.name, each.reason) for each in entries if each.reason]
    yield [
        FittedTable(tables.candidates(entries)),
        *losers,
        *map(prose, wording.blanks(report, entries)),
    ]
    agreement = tables.agreement(report.ranking)
    if len(entries) > MAX_AGREEMENT:
        agreement = TextTable(agreement.header[:2], "lr", [row[:2] for row in agreement.rows])
    if len(entries) > 1:
        yield [FittedTable(agreement)]


def _findings(report: Report, everything: bool) -> Section:
    news = shown = wording.news(report)
    if not everything and len(shown) > MAX_FINDINGS:
        # The first of each kind says more than four of one kind.
        firsts = {each.kind: each for each in reversed(shown)}
        shown = [each for each in shown if each is firsts[each.kind]][:MAX_FINDINGS]
    items = [bullet(finding.kind, finding.message) for finding in shown]
    more = more_line(len(news) - len(shown), "more finding")
    return [prose("Findings", "bold"), *items, *more] if items else []


def more_line(hidden: int, noun: str) -> Section:
    return [prose(f"--all lists {count(hidden, noun)}.")] if hidden else []


def prose(text: str, style: str = "") -> Text:
    """All text passes through here: a ``Text`` is never read as markup."""
    return Text(visible(text), style=style, overflow="fold")


def bullet(name: str, text: str) -> Table:
    item = Table.grid(padding=(0, 1))
    item.add_row("-", prose(f"{shorten(name, wording.NAME_WIDTH)}: {sentence(text)}"))
    return item


@dataclass
class FittedTable:
    """Words wrap and figures never do. The columns move closer before any word is broken.

    Figures that still do not fit go into a second table, or without ``spill`` are left out.
    """

    text: TextTable
    spill: bool = True

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        titles = {index.title for index in INDICES.values()}
        text, columns, widths = self.text, [], []
        for title, align, *cells in zip(text.header, text.align, *text.rows, strict=True):
            heading = visible(title)
            if title in titles:
                heading = title.replace("-", "-\n", 1).replace(" ", "\n", 1)
            if align == "l":
                columns.append(Column(Text(heading), overflow="fold"))
            else:
                columns.append(Column(Text(heading), justify="right", no_wrap=True))
            widths.append(min(max(map(cell_len, [*heading.split("\n"), *cells])), PROSE_WIDTH))
        # Several columns of words share the room of one.
        room = PROSE_WIDTH // text.align.count("l")
        least = (min(w, room) if a == "l" else w for w, a in zip(widths, text.align, strict=True))
        ends = accumulate(width + 1 for width in least)
        fitting = max(2, sum(end - 1 <= options.max_width for end in ends))
        gap = 2 if sum(widths[:fitting]) + 2 * (fitting - 1) <= options.max_width else 1
        table = Table(*columns[:fitting], box=None, padding=(0, gap, 0, 0), pad_edge=False)
        for row in text.rows:
            table.add_row(*map(prose, row[:fitting]))
        yield table
        if self.spill and fitting < len(columns):
            header, *rows = ([row[0], *row[fitting:]] for row in (text.header, *text.rows))
            rest = TextTable(header, text.align[0] + text.align[fitting:], rows)
            yield from ("", FittedTable(rest))
