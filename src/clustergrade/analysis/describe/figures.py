"""A profile as lines of figures: one for each segment, beside that of all rows."""

import math
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from clustergrade.analysis.describe.cluster_stats import largest
from clustergrade.analysis.describe.segments import Segment

_NO = {"0", "n", "no", "false"}


class Figure(NamedTuple):
    """A column's median, mean or share of its total, or the share that has one ``value`` of it.

    ``indices`` are 100 where a segment is like all rows, and ``standings`` 0.
    """

    column: str
    kind: Literal["median", "mean", "share of total", "share"]
    value: str | None
    overall: float
    values: list[float]
    indices: list[float]
    standings: list[float]

    @property
    def label(self) -> str:
        return self.column if self.value is None else f"{self.column}: {self.value}"

    @property
    def title(self) -> str:
        return f"{self.kind} {self.label}"

    @property
    def is_share(self) -> bool:
        return self.kind in ("share", "share of total")


def figures(segments: Sequence[Segment], everyone: Segment, columns: Sequence[str]) -> list[Figure]:
    found: list[Figure] = []
    for name in columns:
        if name in everyone.standing:
            found += _of_number(name, segments, everyone)
        else:
            found += _of_category(name, segments, everyone)
    return found


def _of_number(name: str, segments: Sequence[Segment], everyone: Segment) -> Iterator[Figure]:
    standings = [each.standing.get(name, math.nan) for each in segments]
    medians, overall = (
        [each.medians.get(name, math.nan) for each in segments],
        everyone.medians[name],
    )
    yield Figure(name, "median", None, overall, medians, _indices(medians, overall), standings)
    if name in everyone.means:
        means, overall = [each.means.get(name, math.nan) for each in segments], everyone.means[name]
        yield Figure(name, "mean", None, overall, means, _indices(means, overall), standings)
    if name in everyone.totals:
        totals = [each.totals.get(name, math.nan) for each in segments]
        indices = [100 * total / each.share for total, each in zip(totals, segments, strict=True)]
        yield Figure(name, "share of total", None, 1.0, totals, indices, standings)


def _of_category(name: str, segments: Sequence[Segment], everyone: Segment) -> Iterator[Figure]:
    for value, overall in everyone.breakdown[name].items():
        own = [each.breakdown.get(name) for each in segments]
        shares = [each.get(value, 0.0) if each else math.nan for each in own]
        spread = math.sqrt(overall * (1 - overall)) or math.inf
        standings = [(share - overall) / spread for share in shares]
        yield Figure(name, "share", value, overall, shares, _indices(shares, overall), standings)


def _indices(values: Sequence[float], overall: float) -> list[float]:
    """A ratio says nothing of figures that can be negative."""
    if not overall > 0 or any(value < 0 for value in values):
        return [math.nan] * len(values)
    return [100 * (value / overall) for value in values]


def telling(lines: Sequence[Figure], limit: int) -> list[Figure]:
    """The ``limit`` medians and shares in which some segment stands out most, in their order.

    Of a yes and a no, the yes says it all; and a line that repeats another says nothing.
    """
    values: dict[str, int] = {}
    for line in lines:
        values[line.column] = values.get(line.column, 0) + (line.kind == "share")
    distinct: dict[object, Figure] = {}
    for line in lines:
        if line.kind == "median":
            distinct[line.column] = line
        elif line.kind == "share" and not (
            values[line.column] == 2 and str(line.value).lower() in _NO
        ):
            distinct.setdefault((line.value, *np.nan_to_num(line.values)), line)
    kept = list(distinct.values())
    strengths = [float(np.nan_to_num(np.abs(line.standings)).max()) for line in kept]
    return [kept[at] for at in largest(strengths, limit)]
