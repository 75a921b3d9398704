"""Plots of the candidates: every index against k, and the algorithms side by side."""

import math
from itertools import pairwise
from typing import TYPE_CHECKING

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from clustergrade.indices.registry import INDICES
from clustergrade.report.formatting import number, shorten
from clustergrade.report.plots import style
from clustergrade.report.plots.style import COLOURS, FONT_POINTS, GREY, INK, LITERAL
from clustergrade.report.report import Report

if TYPE_CHECKING:
    from clustergrade.analysis.selection.results import Candidate

# More bars than this in a panel leave no room for their names.
MAX_BARS = 10
# A line across a longer step in k would suggest scores that nobody measured.
MAX_STEP = 5


def _value(candidate: "Candidate", index: str) -> float | None:
    return candidate.scores[index].value if index in candidate.scores else None


def scored_indices(report: Report) -> list[str]:
    """The indices that can tell candidates apart: on large data some are the winner's alone."""
    tried = report.candidates
    counts = {name: sum(_value(each, name) is not None for each in tried) for name in INDICES}
    return [name for name, count in counts.items() if count >= min(2, max(counts.values()))]


def _heading(index: str) -> str:
    entry = INDICES[index]
    arrow = " ↑" if entry.direction > 0 else " ↓"
    return entry.title + (arrow if entry.can_choose else "")


def against_k(report: Report, ax: Axes, indices: list[str]) -> None:
    search = report.search
    assert search
    key = {}
    for index, panel in zip(indices, style.panels(ax, len(indices), gap=0.17), strict=True):
        algorithms = dict.fromkeys([search.swept, search.winner.algorithm])
        for algorithm, colour, marker in zip(algorithms, COLOURS, "os", strict=False):
            # Where several settings give the same k, the best ranked stands for it.
            line = {
                each.k or 0: value
                for each in reversed(search.candidates)
                if each.algorithm == algorithm and (value := _value(each, index)) is not None
            }
            label = shorten(algorithm, style.NAME_WIDTH)
            if line:
                (key[label],) = panel.plot(*_curve(line), color=colour, marker=marker, ms=3, lw=1.2)
        if baseline := search.baseline.get(index):
            (key["no groups"],) = panel.plot(
                *_curve(baseline), color=GREY, ls="--", lw=1.2, marker=".", ms=3
            )
        key["chosen k"] = panel.axvline(search.winner.k or 0, color=INK, ls=":", lw=1)
        panel.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
        panel.yaxis.set_major_locator(MaxNLocator(4))
        panel.yaxis.set_major_formatter(lambda value, _: _tick(value))
        style.tidy(panel)
        style.title(panel, _heading(index))
    # Under the last row of tick labels, however tall the axes are.
    drop = 1.6 * FONT_POINTS * ax.figure.dpi / 72 / ax.bbox.height
    legend = ax.legend(
        key.values(),
        key,
        title="Number of segments, k",
        loc="upper center",
        bbox_to_anchor=(0.5, -drop),
        ncols=4,
        frameon=False,
        fontsize=FONT_POINTS - 0.5,
        title_fontsize=FONT_POINTS,
        columnspacing=1,
        handlelength=1.6,
    )
    for text in legend.get_texts():
        text.set(**LITERAL)


def _curve(scores: dict[int, float]) -> tuple[list[int], list[float]]:
    """A line that breaks off over a long run of k that was not tried."""
    ks = sorted(scores)
    breaks = {low + 1: math.nan for low, high in pairwise(ks) if high - low > MAX_STEP}
    ks = sorted([*ks, *breaks])
    return ks, [(scores | breaks)[k] for k in ks]


def _tick(value: float) -> str:
    for unit, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if unit <= abs(value) < unit * 1e3:
            return f"{value / unit:.4g}{suffix}"
    return f"{value:.4g}"


def finalists(report: Report) -> "list[Candidate]":
    """The user's own labelings, or the best ranked candidate of each algorithm."""
    best: dict[str, Candidate] = {}
    for each in report.candidates:
        if any(_value(each, name) is not None for name in each.scores):
            best.setdefault(each.algorithm if report.search else each.name, each)
    return list(best.values())[:MAX_BARS]


def side_by_side(report: Report, ax: Axes, indices: list[str]) -> None:
    shown = finalists(report)
    names = [shorten(each.name, style.NAME_WIDTH + 3) for each in shown]
    colours = [COLOURS[0]] + ["#B9BEC6"] * (len(shown) - 1)
    panels = style.panels(ax, len(indices), gap=0.06)
    for position, (index, panel) in enumerate(zip(indices, panels, strict=True)):
        values = [_value(each, index) for each in shown]
        lengths = [value if value is not None and math.isfinite(value) else 0 for value in values]
        panel.barh(range(len(shown)), lengths, height=0.7, color=colours)
        size = style.fitting_font(panel, len(shown) * 1.1) - 0.5
        for row, (value, length) in enumerate(zip(values, lengths, strict=True)):
            text = f"\N{NO-BREAK SPACE}{number(value)}"
            panel.text(max(length, 0), row, text, va="center", fontsize=size, in_layout=False)
        low, high = min(0, *lengths), max(0, *lengths)
        # The figures stand to the right of the bars.
        panel.set(xlim=(low, high + 0.6 * ((high - low) or 1)), ylim=(len(shown) - 0.5, -0.5))
        panel.set_xticks([])
        labelled = names if position % 2 == 0 else []
        panel.set_yticks(range(len(labelled)), labelled, fontsize=size, **LITERAL)
        panel.tick_params(length=0)
        panel.spines[:].set_visible(False)
        panel.axvline(0, color=INK, linewidth=0.8)
        style.title(panel, _heading(index))
