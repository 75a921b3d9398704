"""The drift report as a page, or as a fragment for a notebook."""

from clustergrade import __version__
from clustergrade.report import as_html
from clustergrade.report.drift.record import TITLES, DriftReport, moves_table, segments_table


def render(report: DriftReport, *, whole_page: bool) -> str:
    template = as_html.environment().get_template("page.html" if whole_page else "drift.html")
    return template.render(
        body="drift.html",
        source=report.source,
        verdict=report,
        report=report,
        titles=TITLES,
        segments=segments_table(report),
        moves=report.moves is not None and moves_table(report.moves),
        version=__version__,
    )
