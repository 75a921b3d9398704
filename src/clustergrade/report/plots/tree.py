"""How the clusters of several labelings divide and mix: a column for each, joined by ribbons."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PolyCollection
from matplotlib.colors import Normalize

from clustergrade.report.formatting import shorten
from clustergrade.report.plots import style
from clustergrade.report.plots.style import FONT_POINTS, GREY, INK, LITERAL
from clustergrade.report.report import Report
from clustergrade.utils.phrases import count
from clustergrade.utils.typing import Doubles, Integers

if TYPE_CHECKING:
    from clustergrade.analysis.selection.results import Labeling

# More columns than this leave no room for the ribbons between them.
MAX_COLUMNS = 8
# Half a block's width, in columns; the share of a column's height that the gaps take at most.
_HALF_WIDTH, _GAPS = 0.2, 0.25
# A ribbon with less than this share of both its ends is a few stray rows, and only clutters.
_LEAST_FLOW = 0.05
# At this purity a row has as many neighbours outside its cluster as inside.
_SHADING = ScalarMappable(Normalize(0.5, 1), colormaps["cividis_r"])
_LABEL_POINTS = 6.5
# About this many characters fit side by side under the columns.
_CHARACTERS_ACROSS = 56


def columns(report: Report) -> "list[Labeling]":
    """Coarse to fine. Of many compared labelings, the best."""
    labelings = report.selection.labelings if report.selection else []
    return sorted(labelings[:MAX_COLUMNS], key=lambda each: len(each.names))


def tree(report: Report, ax: Axes) -> None:
    assert report.selection
    shown = columns(report)
    # Noise, whose code is -1, is a last block.
    groups = [each.codes.astype(np.int64) % (len(each.names) + 1) for each in shown]
    tops, heights = zip(*_stacked(groups), strict=True)
    for x, (left, right) in enumerate(pairwise(groups)):
        _ribbons(ax, x, (left, right), tops[x : x + 2], heights[x : x + 2])
    for x, each in enumerate(shown):
        _blocks(ax, x, each, tops[x], heights[x])
    titles = [
        f"k={len(each.names)}"
        if report.search
        else f"{shorten(each.candidate, style.NAME_WIDTH)}\nk={len(each.names)}"
        for each in shown
    ]
    widest = max(len(line) for title in titles for line in title.split("\n"))
    crowded = len(shown) * (widest + 1) > _CHARACTERS_ACROSS
    ax.set_xticks(range(len(shown)), titles, fontsize=FONT_POINTS - 1, **LITERAL)
    for label, each in zip(ax.get_xticklabels(), shown, strict=True):
        label.set_fontweight("bold" if each.candidate == report.selection.winner.name else "normal")
        label.set_rotation(90 * crowded)
    ax.set(xlim=(-1.5 * _HALF_WIDTH, len(shown) - 1 + 1.5 * _HALF_WIDTH), ylim=(1.01, -0.01))
    ax.set_yticks([])
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    key = ScalarMappable(_SHADING.norm, _SHADING.cmap)
    bar = ax.figure.colorbar(key, cax=ax.inset_axes((1.02, 0.25, 0.03, 0.5)), extend="min")
    bar.set_label("Neighbour purity", fontsize=FONT_POINTS - 0.5)
    bar.ax.tick_params(labelsize=FONT_POINTS - 1)
    heading = f"How the {report.noun}s divide and mix"
    if len(shown) < len(report.selection.labelings):
        heading += f"\nin the best {len(shown)} of {len(report.selection.labelings)} labelings"
    if len(groups[0]) < report.intake.rows:
        heading += f"\nin a sample of {count(len(groups[0]), 'row')}"
    style.title(ax, heading)


def _stacked(groups: Sequence[Integers]) -> list[tuple[Doubles, Doubles]]:
    """Each block's top and height. Blocks go by where their rows lay in the column before."""
    place, stacks = np.zeros(len(groups[0])), []
    for codes in groups:
        sizes = np.bincount(codes)
        order = np.argsort(np.bincount(codes, place) / sizes.clip(1), kind="stable")
        heights = (1 - _GAPS) * sizes / len(codes)
        gap = _GAPS / np.count_nonzero(sizes)
        steps = (heights + gap * (sizes > 0))[order]
        tops = (np.cumsum(steps) - steps + gap / 2)[np.argsort(order)]
        stacks.append((tops, heights))
        place = (tops + heights / 2)[codes]
    return stacks


def _ribbons(
    ax: Axes,
    x: int,
    groups: tuple[Integers, Integers],
    tops: Sequence[Doubles],
    heights: Sequence[Doubles],
) -> None:
    pairs, rows = np.unique(np.column_stack(groups), axis=0, return_counts=True)
    widths, starts = (1 - _GAPS) * rows / len(groups[0]), np.empty(pairs.shape)
    for side in (0, 1):
        # Within a block, ribbons go by where their other ends lie.
        own, other = pairs[:, side], tops[1 - side][pairs[:, 1 - side]]
        order = np.lexsort((other, own))
        starts[order, side] = np.cumsum(widths[order]) - widths[order]
        starts[:, side] += (tops[side] - np.cumsum(heights[side]) + heights[side])[own]
    smaller = np.minimum(heights[0][pairs[:, 0]], heights[1][pairs[:, 1]])
    wanted = widths >= _LEAST_FLOW * smaller
    along = np.linspace(0, 1, 16)
    xs, eased = x + _HALF_WIDTH + along * (1 - 2 * _HALF_WIDTH), along**2 * (3 - 2 * along)
    outlines = []
    for (first, last), width in zip(starts[wanted], widths[wanted], strict=True):
        ys = first + (last - first) * eased
        outlines.append(np.column_stack([np.r_[xs, xs[::-1]], np.r_[ys, ys[::-1] + width]]))
    ax.add_collection(PolyCollection(outlines, facecolors=GREY, alpha=0.45, linewidths=0))


def _blocks(ax: Axes, x: int, labeling: "Labeling", tops: Doubles, heights: Doubles) -> None:
    colours = np.vstack([_SHADING.to_rgba(labeling.purity), np.ones(4)])
    names = [*labeling.names, "noise"]
    ax.bar(
        x, heights, 2 * _HALF_WIDTH, tops, color=colours[: len(tops)], edgecolor=INK, linewidth=0.2
    )
    line = _LABEL_POINTS * ax.figure.dpi / 72 / ax.bbox.height
    # A name may reach into the gaps around its block, but not to the next name.
    room = heights + _GAPS / np.count_nonzero(heights)
    for code in np.flatnonzero((heights > 0) & (room >= line)):
        ax.text(
            x,
            tops[code] + heights[code] / 2,
            shorten(names[code], 10),
            ha="center",
            va="center_baseline",
            fontsize=_LABEL_POINTS,
            color=INK,
            bbox={"boxstyle": "square,pad=0.05", "fc": "white", "lw": 0, "alpha": 0.85},
            in_layout=False,
            **LITERAL,
        )
