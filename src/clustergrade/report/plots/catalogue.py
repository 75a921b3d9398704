"""Which plots a report has, how large each wants to be, and how to read it."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from matplotlib.axes import Axes

from clustergrade.indices.registry import INDICES
from clustergrade.report.plots import candidates, partition, tree
from clustergrade.report.plots.style import WIDTH_INCHES
from clustergrade.report.report import Report

# The height of one label, in inches.
LINE = 0.155


class Plot(NamedTuple):
    title: str
    caption: str
    height: float
    draw: Callable[[Axes], None]


def catalogue(report: Report, index: str | None = None) -> dict[str, Plot]:
    """The plots that apply to this report. ``index`` narrows those with a panel per index."""
    noun, shown = report.noun, report.plot_data.shown
    plots = {
        "silhouette": Plot(
            "Silhouettes",
            f"One bar a row. Long bars sit firmly in their {noun}; bars to the left of zero are"
            " nearer another.",
            max(4.0, 1 + LINE * len(shown)),
            partial(partition.silhouette, report),
        ),
        "map": Plot(
            "Map",
            f"Rows lie near their nearest neighbours (t-SNE). The sizes of {noun}s and the gaps"
            " between them mean nothing here, and clumps can appear where the data has none."
            if report.plot_data.view.links
            else f"The rows flattened to two dimensions. The less variance it shows, the more"
            f" {noun}s can seem to overlap when they do not.",
            4.0 if len(shown) <= partition.MAX_CELLS else 5.2,
            partial(partition.flat_map, report),
        ),
        "overlap": Plot(
            "Overlap",
            f"Where the borders are soft: rows that are about as near another {noun} as their own.",
            min(4.6, 2.4 + LINE * len(shown)),
            partial(partition.overlap, report),
        ),
    }
    if columns := report.plot_data.telling(shown, partition.MAX_CELLS, set(report.intake.used)):
        tall = len(shown) > partition.MAX_CELLS
        plots["profiles"] = Plot(
            "Profiles",
            f"The columns that differ most between {noun}s. Red is above the mean of all rows and"
            " blue is below it.",
            1.8 + LINE * len(shown) if tall else max(2.7, 1.2 + 0.24 * len(columns)),
            partial(partition.profiles, report),
        )
    if len(layers := tree.columns(report)) > 1:
        plots["tree"] = Plot(
            "Tree",
            f"A block is a {noun}, as tall as it has rows, and a ribbon the rows that two share."
            " Dark blocks are sound: their rows' nearest neighbours lie inside. Many crossing"
            " ribbons mean that the division is arbitrary.",
            min(7.5, max(4.0, 1.5 + LINE * len(layers[-1].names))),
            partial(tree.tree, report),
        )
    indices = [index] if index else candidates.scored_indices(report)
    rows = -(-len(indices) // 2)
    if report.search:
        plots["k"] = Plot(
            "Every index against k",
            "Arrows point to better. The dashed line is what look-alike data without any groups"
            " scores: only the distance from it is evidence of groups.",
            max(3.2, 0.6 + 1.6 * rows),
            partial(candidates.against_k, report, indices=indices),
        )
    if report.selection:
        plots["candidates"] = Plot(
            "Algorithms compared" if report.search else "Labelings compared",
            "The winner is the first, in blue. Arrows point to better. A high score can come from"
            " splitting off a few outliers, so the winner need not have the best.",
            max(2.4, rows * (0.6 + 1.1 * LINE * len(candidates.finalists(report)))),
            partial(candidates.side_by_side, report, indices=indices),
        )
    # In a comparison, the candidates are what was asked about.
    return {"candidates": plots["candidates"]} | plots if report.ranking else plots


def draw(report: Report, kind: str, ax: Axes | None, index: str | None) -> Axes:
    if index is not None and index not in INDICES:
        raise ValueError(f"There is no index {index!r}. Choose from {', '.join(INDICES)}.")
    if index is not None and kind not in ("k", "candidates"):
        raise ValueError(f"index= applies to the plots 'k' and 'candidates', not to {kind!r}.")
    plots = catalogue(report, index)
    if kind not in plots:
        raise ValueError(f"This result has no plot {kind!r}. Choose from {', '.join(plots)}.")
    if ax is None:
        from matplotlib import pyplot

        size = (WIDTH_INCHES * 1.25, plots[kind].height)
        _, ax = pyplot.subplots(figsize=size, layout="constrained")
    plots[kind].draw(ax)
    return ax
