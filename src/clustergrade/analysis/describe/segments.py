"""Segments in the user's own terms: sizes, figures in the original units, what sets each apart."""

import copy
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from clustergrade.analysis.describe import traits
from clustergrade.analysis.describe.breakdowns import Breakdown, breakdowns
from clustergrade.analysis.describe.cluster_stats import largest
from clustergrade.analysis.describe.profiles import Draw, Numbers, draw_rows, profiles, row_cells
from clustergrade.analysis.describe.subjects import anonymous, is_amount, subjects
from clustergrade.analysis.describe.traits import Trait
from clustergrade.inputs.arrays.matrix import is_dask
from clustergrade.inputs.features.select import FeatureSelection
from clustergrade.inputs.tables.table import Table
from clustergrade.inputs.text.privacy import LEAST_DESCRIBED
from clustergrade.utils.lazy import lazy
from clustergrade.utils.typing import Floats, Integers

# Medians are exact up to this many values, about a second's sorting; beyond, they are sampled.
EXACT_CELLS = 20_000_000
# So many values are copied in a few milliseconds, and can wait until a plot needs them sorted.
KEPT_CELLS = 2**21


@dataclass(frozen=True)
class Segment:
    """What a cluster is like. ``size`` counts rows; every other figure follows their weights.

    ``traits`` are of columns that were clustered on, and ``other_traits`` of those that were not.
    ``standing`` is the segment's mean less that of all rows, in standard deviations.
    """

    size: int
    share: float
    medians: dict[str, float] = field(default_factory=dict)
    standing: dict[str, float] = field(default_factory=dict)
    means: dict[str, float] = field(default_factory=dict)
    totals: dict[str, float] = field(default_factory=dict)  # shares of the columns' sums
    breakdown: dict[str, dict[str, float]] = field(default_factory=dict)  # column, value, share
    traits: list[Trait] = field(default_factory=list)
    other_traits: list[Trait] = field(default_factory=list)

    def for_others(self, sums: bool = True) -> "Segment":
        """Without the figures that, in a segment of very few rows, are those rows' own."""
        if self.size >= LEAST_DESCRIBED:
            return self if sums else replace(self, means={}, totals={})
        return Segment(
            self.size,
            self.share,
            dict.fromkeys(self.medians, math.nan),
            self.standing,
            breakdown={name: {} for name in self.breakdown},
            traits=[each._replace(median=math.nan) for each in self.traits if each.value is None],
        )


class Description:
    """Takes what it needs of the table at once, and leaves the sorting until it is asked for.

    ``codes`` and ``weights`` cover the kept rows. Only the ``most`` largest segments get figures.
    Those of numbers are ``sampled`` if there are more values than ``cells``.
    """

    def __init__(
        self,
        table: Table,
        columns: FeatureSelection,
        codes: Integers,
        *,
        weights: Floats | None = None,
        most: int | None = None,
        cells: float = EXACT_CELLS,
        seed: int = 0,
    ) -> None:
        self._rows, self._sizes = len(codes), np.bincount(codes + 1)[1:]
        self._described = largest(self._sizes.tolist(), most or len(self._sizes))
        groups, count = codes, len(self._described)
        if count < len(self._sizes):
            places = np.full(len(self._sizes) + 1, -1, np.int32)
            places[self._described] = np.arange(count)
            groups = places[codes]
        total = len(codes) if weights is None else weights.sum()
        self._shares = np.bincount(codes + 1, weights)[1:] / total
        self._group_shares = np.bincount(groups + 1, weights) / total
        categories, others, numbers = subjects(table, columns)
        self.anonymous = anonymous(columns)
        categories = [name for name in categories if name not in self.anonymous]
        self._categories = set(categories)
        self._worded = set(columns.schema.categories)
        self._breakdowns, self._other_breakdowns = (
            breakdowns(table, names, columns, groups, weights) for names in (categories, others)
        )
        self._order, self._sums = table.names, columns.schema.named
        self._draws: dict[str, Draw] = {}
        if not columns.precomputed:
            self._draws["used"] = draw_rows(
                columns.given, columns.used, groups, weights, cells, seed
            )
        if numbers:
            matrix = np.column_stack(list(numbers.values()))
            self._draws["other"] = draw_rows(matrix, list(numbers), groups, weights, cells, seed)
        self.sampled = any(len(draw.groups) < len(groups) for draw in self._draws.values())
        draw = self._draws.get("used")
        if draw is None or draw.matrix is not columns.given:
            return
        if len(groups) * row_cells(draw.matrix) > KEPT_CELLS:
            self._numbers, self._draws = self._numbers, {}
        else:
            own = draw.matrix.compute() if is_dask(draw.matrix) else copy.deepcopy(draw.matrix)
            self._draws["used"] = draw._replace(matrix=own)

    @lazy
    def _numbers(self) -> dict[str, Numbers]:
        return {
            key: profiles(draw, self._group_shares, self._sums) for key, draw in self._draws.items()
        }

    @lazy
    def _measured(self) -> dict[str, list[int]]:
        """The places of the numbers that are no codes for categories, and have a meaning."""
        mute = self._categories | self.anonymous
        return {
            key: [j for j, name in enumerate(numbers.names) if name not in mute]
            for key, numbers in self._numbers.items()
        }

    @lazy
    def _amounts(self) -> set[str]:
        names = (name for numbers in self._numbers.values() for name in numbers.names)
        return set(filter(is_amount, names)) if self._sums else set()

    @lazy
    def segments(self) -> list[Segment]:
        """A record for each code from 0 up."""
        found = [
            Segment(*each) for each in zip(self._sizes.tolist(), self._shares.tolist(), strict=True)
        ]
        for place, code in enumerate(self._described):
            found[code] = replace(
                self._filled(found[code], place),
                traits=traits.strongest(self._traits("used", self._breakdowns, place)),
                other_traits=traits.strongest(self._traits("other", self._other_breakdowns, place)),
            )
        return found

    @lazy
    def everyone(self) -> Segment:
        """All rows as one segment, noise included."""
        return self._filled(Segment(self._rows, 1.0), None)

    @lazy
    def columns(self) -> list[str]:
        """Those with figures, in the table's order."""
        known = {*self.everyone.standing, *self.everyone.breakdown}
        return [name for name in self._order if name in known]

    def _filled(self, segment: Segment, place: int | None) -> Segment:
        row = -1 if place is None else place
        blank: list[dict[str, float]] = [{}, {}, {}, {}]
        medians, standing, means, totals = blank
        for numbers in self._numbers.values():
            medians |= _by_name(numbers.names, numbers.medians[row], self._worded)
            standing |= _by_name(numbers.names, numbers.standings[row], self._categories)
            if self._sums:
                means |= _by_name(numbers.names, numbers.means[row], self._categories)
                totals |= _by_name(numbers.names, numbers.totals[row], self._categories)
        totals = {name: x for name, x in totals.items() if name in self._amounts and x == x}
        spread = self._breakdowns | self._other_breakdowns
        shares = {name: each.shares(place) for name, each in spread.items()}
        return Segment(segment.size, segment.share, medians, standing, means, totals, shares)

    def _traits(self, key: str, spread: dict[str, Breakdown], place: int) -> Iterator[Trait]:
        if key in self._numbers:
            yield from traits.of_numbers(self._numbers[key], place, self._measured[key])
        yield from traits.of_categories(spread, place)

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_numbers": self._numbers, "_draws": {}}


def _by_name(names: Iterable[str], values: Floats, left_out: set[str]) -> dict[str, float]:
    found = dict(zip(names, values.tolist(), strict=True))
    for name in left_out:
        found.pop(name, None)
    return found
