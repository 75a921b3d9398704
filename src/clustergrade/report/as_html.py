"""A report as one HTML page that needs no network, or as a fragment for a notebook."""

import base64
import io
import os
import threading
import warnings
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import jinja2
import matplotlib.style
from markupsafe import Markup
from matplotlib.figure import Figure

from clustergrade import __version__
from clustergrade.analysis.describe.plot_data import MAX_LISTED
from clustergrade.analysis.describe.topics import MOST_QUOTES
from clustergrade.report import tables, wording
from clustergrade.report.formatting import visible
from clustergrade.report.plots.catalogue import Plot, catalogue
from clustergrade.report.plots.style import WIDTH_INCHES
from clustergrade.report.profile_tables import profile_tables
from clustergrade.report.report import Report

BEST_CANDIDATES = 6
TALL_INCHES = 6
# A notebook shows a result on every run of a cell, so it gets the two main plots only.
NOTEBOOK_PLOTS = ("silhouette", "map")

# Text is left to the browser, which has fonts for every script. The salt makes pages repeatable.
_SVG = {
    "svg.fonttype": "none",
    "svg.hashsalt": "clustergrade",
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
}


class Picture(NamedTuple):
    title: str
    caption: str
    source: str


def page(report: Report) -> str:
    # Tall plots go first, so that they stand side by side.
    plots = sorted(catalogue(report).values(), key=lambda plot: plot.height < TALL_INCHES)
    return _render("page.html", report, plots)


def fragment(report: Report) -> str:
    plots = catalogue(report)
    return _render("report.html", report, (plots[kind] for kind in NOTEBOOK_PLOTS))


def _render(template: str, report: Report, plots: Iterable[Plot]) -> str:
    tried = report.candidates
    best = tables.best(report.search, BEST_CANDIDATES) if report.search else tried
    rest = [each for each in tried if each not in best]
    context = {
        "report": report,
        "version": __version__,
        "source": report.intake.source,
        "verdict": wording.verdict(report),
        "wording": wording,
        "scores": tables.scores(report),
        "clusters": tables.clusters(report, MAX_LISTED),
        "levels": report.search
        and len(report.search.levels) > 1
        and tables.levels(report.search, report.verdict == "none"),
        "topics": tables.topics(report, MAX_LISTED, MOST_QUOTES),
        "portraits": report.search and tables.portraits(report, MAX_LISTED),
        "profiles": profile_tables(report, tables.shown_codes(report, MAX_LISTED)),
        "pictures": [Picture(plot.title, plot.caption, _image(plot)) for plot in plots],
        "best": best and tables.candidates(best, reasons=True),
        "rest": rest and tables.candidates(rest, reasons=True),
        "agreement": report.ranking and tables.agreement(report.ranking),
        "treatments": tables.treatments(report.intake, MAX_LISTED),
    }
    return environment().get_template(template).render(context)


@cache
def environment() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.PackageLoader("clustergrade.report"),
        autoescape=True,
        finalize=lambda value: value if isinstance(value, Markup) else visible(value),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


@cache
def _drawing(process: int) -> threading.Lock:
    """matplotlib's settings are global. Keyed by process: a fork may copy a lock that is held."""
    return threading.Lock()


def _image(plot: Plot) -> str:
    """An image cannot run a script or fetch anything, whatever text is drawn in it."""
    svg = io.BytesIO()
    with (
        _drawing(os.getpid()),
        matplotlib.style.context(["default", _SVG]),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure((WIDTH_INCHES, plot.height), layout="constrained")
        plot.draw(figure.add_subplot())
        figure.savefig(svg, format="svg", dpi=200, metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"
