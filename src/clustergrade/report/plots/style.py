"""What all the plots share: colours, text that stays text, panels and shaded tables."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from matplotlib.colors import Normalize
from numpy.typing import NDArray

from clustergrade.report.formatting import shorten
from clustergrade.report.report import Report

# Okabe and Ito's palette, which colour-blind readers can tell apart. Colour never works alone:
# every cluster is also named on the plot.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#C9BB2B")
GREY = "#8A8F98"
INK = "#22262B"
# Narrow enough that text of this size can be read when a phone shows the plot at full width.
WIDTH_INCHES = 4.8
FONT_POINTS = 9.0
NAME_WIDTH = 18
# Keeps matplotlib from reading "$" and "_" in a user's names as mathematics.
LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}


def colour(position: int) -> str:
    return COLOURS[position % len(COLOURS)]


def names(report: Report, codes: Sequence[int]) -> list[str]:
    return [shorten(report.clusters[code].name, NAME_WIDTH) for code in codes]


def title(ax: Axes, text: str, report: Report | None = None, shown: int = 0) -> None:
    """Given a report, the title owns up to clusters that are left out and to estimates."""
    caveats = []
    if report and shown < len(report.clusters):
        caveats.append(f"{shown} of {len(report.clusters):,} {report.noun}s shown")
    if report and report.estimated:
        caveats.append("rows' values are estimates")
    lines = filter(None, [text, "; ".join(caveats)])
    ax.set_title("\n".join(lines), loc="left", fontsize=FONT_POINTS + 0.5, **LITERAL)


def tidy(ax: Axes) -> None:
    ax.spines[["top", "right"]].set_visible(False)
    ax.tick_params(labelsize=FONT_POINTS - 0.5)


def fitting_font(ax: Axes, lines: float) -> float:
    """The font size at which this many lines of text fit the height of the axes."""
    points = ax.bbox.height * 72 / ax.figure.dpi
    return min(FONT_POINTS, points / lines)


def panels(ax: Axes, amount: int, gap: float) -> list[Axes]:
    """Divide the axes into panels, two abreast, ``gap`` of its width apart."""
    if amount == 1:
        return [ax]
    ax.set_axis_off()
    rows = -(-amount // 2)
    width = (1 - gap) / 2
    # The height of a row of tick labels and the next panel's title, as a share of the whole.
    between = min(0.5 / rows, 4.2 * FONT_POINTS * ax.figure.dpi / 72 / ax.bbox.height)
    height = (1 - between * (rows - 1)) / rows
    return [
        ax.inset_axes(
            (column * (width + gap), 1 - height - row * (height + between), width, height)
        )
        for row, column in (divmod(position, 2) for position in range(amount))
    ]


def shaded_table(
    ax: Axes,
    values: NDArray[np.float64],
    texts: Sequence[Sequence[str]],
    labels: tuple[Sequence[str], Sequence[str]],
    shading: tuple[str, float, float],
) -> QuadMesh:
    """Cells shaded by ``values`` with ``texts`` on them; ``labels`` names rows, then columns."""
    palette, scale = colormaps[shading[0]], Normalize(*shading[1:])
    mesh = ax.pcolormesh(values, cmap=palette, norm=scale, edgecolors="white", linewidth=0.5)
    rows, columns = labels
    size = fitting_font(ax, len(rows) * 1.1)
    # About this many characters fit side by side under the table.
    crowded = len(columns) * (max(map(len, columns)) + 1) > 42
    slant: dict[str, Any] = {"rotation": 50, "ha": "right", "rotation_mode": "anchor"}
    ax.set_yticks(np.arange(len(rows)) + 0.5, rows, fontsize=size, **LITERAL)
    ax.set_xticks(
        np.arange(len(columns)) + 0.5,
        columns,
        fontsize=size,
        **LITERAL,
        **(slant if crowded else {}),
    )
    ax.set_ylim(len(rows), 0)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    for row, line in enumerate(texts):
        for column, text in enumerate(line):
            if text:
                dark = sum(palette(scale(values[row, column]))[:3]) < 1.55
                ink = "white" if dark else INK
                label = ax.text(column + 0.5, row + 0.5, text, ha="center", va="center")
                label.set(color=ink, fontsize=size - 1, in_layout=False)
    return mesh
