"""What the plots and the page need beyond the scores, with no tie to the input."""

import math
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from clustergrade.analysis.describe import cluster_stats
from clustergrade.analysis.describe.map_2d import Projection, map_rows, project
from clustergrade.analysis.describe.segments import EXACT_CELLS, KEPT_CELLS, Description, Segment
from clustergrade.utils.lazy import lazy
from clustergrade.utils.typing import Doubles

if TYPE_CHECKING:
    from clustergrade.indices.scoresheet import Scoresheet
    from clustergrade.inputs.features.select import FeatureSelection
    from clustergrade.inputs.tables.table import Table

# The most clusters that one plot can name legibly. Beyond it, the largest are drawn.
MAX_SHOWN = 50
# Longer tables are not read, only scrolled past.
MAX_LISTED = 200


class Subject(NamedTuple):
    """``names`` has each code's label, and ``axes`` the name of each column that was scored."""

    table: "Table"
    columns: "FeatureSelection"
    sheet: "Scoresheet"
    names: Sequence[Hashable]
    axes: Sequence[str]


class PlotData:
    """Copies bounded samples of the rows at once, and sums them up when first asked or pickled.

    With ``segmented``, the medians are part of the answer, and so every cluster gets them.
    """

    def __init__(self, subject: Subject, segmented: bool) -> None:
        table, columns, sheet, self.names, self.axes = subject
        self.kept, self.named, self.paths = columns.kept, columns.schema.named, list(table.paths)
        self.index = None if table.index is None else table.index.copy(deep=True)
        self.sheet = cluster_stats.ByRow(sheet.codes, sheet.sizes, sheet.silhouettes)
        self.shown = cluster_stats.largest(sheet.sizes.tolist(), MAX_SHOWN)
        seed = sheet.seed
        self._map_rows = map_rows(sheet, self.shown, seed)
        self.description = Description(
            table,
            columns,
            sheet.codes,
            most=None if segmented else MAX_LISTED,
            cells=math.inf if sheet.exact else EXACT_CELLS if segmented else KEPT_CELLS,
            seed=seed,
        )

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"projection": self.projection, "_map_rows": None}

    @lazy
    def outlines(self) -> list[Doubles]:
        return cluster_stats.outlines(self.sheet, self.shown)

    @lazy
    def projection(self) -> Projection:
        return project(self._map_rows, self.axes)

    @lazy
    def segments(self) -> list[Segment]:
        """As a report may show them."""
        return [each.for_others() for each in self.description.segments]

    def overlap(self, limit: int) -> tuple[list[int], Doubles]:
        """The codes of up to ``limit`` clusters, from the pairs that overlap most, and shares."""
        shares = cluster_stats.overlap(self.sheet, self.shown)
        order = np.argsort(-shares, axis=None, kind="stable")
        if len(shares) > limit and shares.any():
            order = order[: np.count_nonzero(shares)]
        pairs = np.column_stack(np.unravel_index(order, shares.shape))
        chosen = sorted(list(dict.fromkeys(pairs.ravel().tolist()))[:limit])
        return [self.shown[at] for at in chosen], shares[np.ix_(chosen, chosen)]

    def telling_columns(self, codes: Sequence[int], limit: int) -> list[str]:
        """The ``limit`` columns in which one of these clusters stands out most, in table order."""
        names = list(self.segments[codes[0]].standing)
        standing = [[self.segments[code].standing[name] for name in names] for code in codes]
        strength = np.nan_to_num(np.abs(standing)).max(axis=0)
        return [names[at] for at in cluster_stats.largest(strength.tolist(), limit)]

    def telling_values(
        self, codes: Sequence[int], limit: int
    ) -> dict[tuple[str, str], list[float]]:
        """The clusters' shares of the ``limit`` descriptive values whose shares differ most."""
        segments = [self.segments[code] for code in codes]
        shares = {}
        for name in segments[0].breakdown:
            values = sorted({value for each in segments for value in each.breakdown[name]})
            # Of two values, one says it all.
            for value in values[1:] if len(values) == 2 else values:
                shares[name, value] = [
                    each.breakdown[name].get(value, 0.0) if each.breakdown[name] else math.nan
                    for each in segments
                ]
        keys = list(shares)
        spreads = [np.nanmax(each) - np.nanmin(each) for each in shares.values()]
        return {keys[at]: shares[keys[at]] for at in cluster_stats.largest(spreads, limit)}
