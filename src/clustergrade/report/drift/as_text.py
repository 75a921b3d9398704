"""The drift report in a terminal."""

from clustergrade.report import as_text
from clustergrade.report.drift.record import DriftReport, moves_table, segments_table

MAX_FINDINGS = 8


def render(report: DriftReport, *, width: int, colour: bool, everything: bool) -> str:
    tone = as_text.TONES["fair" if report.findings else "good"]
    shown = report.findings if everything else report.findings[:MAX_FINDINGS]
    sections: list[as_text.Section] = [
        [as_text.prose(report.headline, tone), as_text.prose(report.detail)],
        [as_text.FittedTable(segments_table(report))],
    ]
    if report.moves is not None:
        title = as_text.prose("Who moved where", "bold")
        sections.append([title, as_text.FittedTable(moves_table(report.moves))])
    if shown:
        items = [as_text.bullet(each.kind, each.message) for each in shown]
        more = as_text.more_line(len(report.findings) - len(shown), "more finding")
        sections.append([as_text.prose("Findings", "bold"), *items, *more])
    sections.append([as_text.prose(" ".join(report.notes))])
    return as_text.printed(sections, width, colour)
