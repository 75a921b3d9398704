"""Plots of one partition: its silhouettes, its map, its overlaps and its profiles."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.transforms import ScaledTranslation

from clustergrade.analysis.describe.cluster_stats import DOUBTFUL_BELOW
from clustergrade.report.formatting import percent, quantity, score, shorten
from clustergrade.report.plots import style
from clustergrade.report.plots.style import FONT_POINTS, GREY, INK, LITERAL
from clustergrade.report.report import Report
from clustergrade.utils.typing import Floats

# One more shape than there are colours, so that 56 clusters pass before a look comes again.
MARKERS = "osD^vP<>"
# A table of overlaps or profiles keeps legible labels up to this many cells across.
MAX_CELLS = 14
# Medians such as "58,138" fit into the cells of a profile up to this many clusters.
MAX_ANNOTATED = 6
# Standard deviations from the mean at which a profile's shading is full.
FULL_SHADE = 2.0
# The map is true to scale, unless one axis is so much longer that all would be one line.
MAX_STRETCH = 5
# A cluster no taller than this share of the map would be hidden by its label, which goes above it.
LABEL_SHARE = 0.12


def silhouette(report: Report, ax: Axes) -> None:
    shown = report.plot_data.shown
    sizes = np.array([report.clusters[code].size for code in shown])
    # Every band gets room for its label; the rest of the height goes by size.
    least = min(0.06, 0.9 / len(shown))
    heights = least + (1 - least * len(shown)) * sizes / sizes.sum()
    tops = np.cumsum(heights) - heights
    for position, outline in enumerate(report.plot_data.outlines):
        edges = tops[position] + np.linspace(0, heights[position] - least / 5, len(outline) + 1)
        ax.stairs(outline, edges, orientation="horizontal", fill=True, color=style.colour(position))
    names = style.names(report, shown)
    labels = [f"{name} ({size:,})" for name, size in zip(names, sizes, strict=True)]
    style.tidy(ax)
    size = style.fitting_font(ax, 1 / least)
    ax.set_yticks(tops + (heights - least / 5) / 2, labels, fontsize=size, **LITERAL)
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)
    ax.axvline(0, color=INK, linewidth=0.8)
    mean = report.scores["silhouette"]
    ax.axvline(mean.value or 0, color=INK, linewidth=1, linestyle="--")
    lowest = min(outline[-1] for outline in report.plot_data.outlines)
    ax.set(xlim=(min(-0.05, lowest - 0.03), 1), ylim=(1, -least / 5))
    ax.set_xlabel("Silhouette of each row", fontsize=FONT_POINTS)
    ax.set_ylabel(f"{report.noun.capitalize()} (rows)", fontsize=FONT_POINTS)
    style.title(ax, f"Mean silhouette {score(mean)} (dashed)", report, len(shown))


def flat_map(report: Report, ax: Axes) -> None:
    view, shown = report.plot_data.projection, report.plot_data.shown
    # In many dimensions most rows of a sound cluster have a low silhouette.
    bound = 0 if view.links else DOUBTFUL_BELOW
    doubtful = view.silhouettes < bound
    area = float(np.clip(9000 / len(view.codes), 6, 40))
    # Thousands of marks make one image in a vector file, under text that stays text.
    ax.set_rasterization_zorder(0.2)
    rest = ~np.isin(view.codes, shown)
    ax.scatter(
        view.points[rest, 0],
        view.points[rest, 1],
        s=area,
        c=GREY,
        marker="x",
        linewidths=0.6,
        zorder=0.1,
    )
    spans = np.ptp(view.points, axis=0)
    for position, (code, name) in enumerate(zip(shown, style.names(report, shown), strict=True)):
        own = view.codes == code
        points, colour = view.points[own], style.colour(position)
        ax.scatter(
            points[:, 0],
            points[:, 1],
            s=area,
            c=colour,
            marker=MARKERS[position % len(MARKERS)],
            edgecolors="black",
            linewidths=np.where(doubtful[own], area**0.5 / 4, 0).tolist(),
            alpha=0.75,
            zorder=0.1,
        )
        _name_cluster(ax, name, points, spans, colour, crowded=len(shown) > MAX_CELLS)
    key = [_key("o", "white", INK, f"doubtful (silhouette < {bound})")]
    if rest.any():
        others = len(shown) < len(report.clusters)
        key.append(_key("x", GREY, GREY, "other rows" if others else "noise"))
    ax.legend(
        handles=key,
        loc="upper center",
        bbox_to_anchor=(0.5, -0.13 if view.columns else -0.05),
        ncols=2,
        frameon=False,
        fontsize=FONT_POINTS - 0.5,
        handletextpad=0.1,
    )
    style.tidy(ax)
    if spans.max() <= MAX_STRETCH * spans.min():
        ax.set_aspect("equal", adjustable="datalim")
    ax.margins(0.08)
    if view.columns is None:
        ax.set(xticks=[], yticks=[])
    axes = view.columns or (
        ("", "") if view.links else ("First principal axis", "Second principal axis")
    )
    for axis, name in zip((ax.xaxis, ax.yaxis), axes, strict=True):
        prepared = "standardised" in report.intake.treatments.get(name, "")
        axis.set_label_text(
            shorten(name, 36) + " (prepared)" * prepared, fontsize=FONT_POINTS, **LITERAL
        )
    heading = f"The map shows {percent(view.variance)} of the variance"
    if view.links:
        ax.spines[:].set_visible(False)
        heading = "t-SNE shows neighbours, not sizes or distances"
    if len(view.codes) < report.intake.rows:
        heading += f"\nin a sample of {len(view.codes):,} rows"
    style.title(ax, heading, report, len(shown))


def _name_cluster(
    ax: Axes, name: str, points: Floats, spans: Floats, colour: str, crowded: bool
) -> None:
    # On a row of the cluster, since the middle of a ring belongs to something else.
    x, y = points[np.abs(points - np.median(points, axis=0)).sum(axis=1).argmin()]
    low, high = np.quantile(points[:, 1], [0.05, 0.95])
    hidden = high - low <= LABEL_SHARE * spans.max()
    ax.text(
        x,
        high if hidden else y,
        name,
        ha="center",
        va="center",
        fontsize=FONT_POINTS - 2 * crowded,
        color=INK,
        bbox={"boxstyle": "round,pad=0.12", "fc": "white", "ec": colour, "alpha": 0.85},
        transform=ax.transData + ScaledTranslation(0, 0.11 * hidden, ax.figure.dpi_scale_trans),
        in_layout=False,
        **LITERAL,
    )


def _key(marker: str, face: str, edge: str, label: str) -> Line2D:
    return Line2D([], [], linestyle="", marker=marker, mfc=face, mec=edge, ms=5, label=label)


def overlap(report: Report, ax: Axes) -> None:
    codes, shares = report.plot_data.overlap(MAX_CELLS)
    names = style.names(report, codes)
    sign = "%" if len(codes) <= MAX_ANNOTATED else ""
    texts = [[percent(x).replace("%", sign) if x else "" for x in line] for line in shares]
    cells = np.where(np.eye(len(codes), dtype=bool), np.nan, shares)
    # A quarter of a cluster in doubt is a heavy overlap; less than that should look pale.
    style.shaded_table(ax, cells, texts, (names, names), ("Blues", 0, max(0.25, shares.max())))
    ax.set_ylabel(f"Rows of {report.noun}", fontsize=FONT_POINTS)
    ax.set_xlabel(f"that could as well be in {report.noun}", fontsize=FONT_POINTS)
    heading = f"Doubtful rows, in % of their {report.noun}" if shares.any() else "No doubtful rows"
    style.title(ax, heading, report, len(codes))


def profiles(report: Report, ax: Axes) -> None:
    shown = report.plot_data.shown
    lines = report.plot_data.telling(shown, MAX_CELLS, set(report.intake.used))
    values = np.array([line.standings for line in lines])
    labels = (
        [shorten(line.label, style.NAME_WIDTH + 4) for line in lines],
        style.names(report, shown),
    )
    texts = []
    if len(shown) <= MAX_ANNOTATED:
        texts = [[*map(percent if line.is_share else quantity, line.values)] for line in lines]
    across = len(shown) <= MAX_CELLS
    if not across:
        values, labels = values.T, labels[::-1]
    mesh = style.shaded_table(ax, values, texts, labels, ("RdBu_r", -FULL_SHADE, FULL_SHADE))
    (ax.set_xlabel if across else ax.set_ylabel)(report.noun.capitalize(), fontsize=FONT_POINTS)
    bar = ax.figure.colorbar(mesh, cax=ax.inset_axes((1.03, 0, 0.03, 1)), ticks=[-2, -1, 0, 1, 2])
    bar.set_label("SDs from the mean", fontsize=FONT_POINTS - 0.5)
    bar.ax.tick_params(labelsize=FONT_POINTS - 1)
    what = "Medians and shares" if any(line.is_share for line in lines) else "Medians"
    heading = f"{what}, shaded by standing" if texts else "Standing in each column"
    heading += ", in a sample" * report.plot_data.description.sampled
    if len(shown) < len(report.clusters):
        heading += f"\n{len(shown)} of {len(report.clusters):,} {report.noun}s shown"
    style.title(ax, heading)
