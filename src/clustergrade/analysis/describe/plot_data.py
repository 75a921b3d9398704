"""What the plots and the page need beyond the scores, with no tie to the input."""

import math
from collections.abc import Container, Hashable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from clustergrade.analysis.describe import cluster_stats, topics
from clustergrade.analysis.describe.figures import Figure, figures, telling
from clustergrade.analysis.describe.map_2d import Projection, lay_out, project
from clustergrade.analysis.describe.segments import EXACT_CELLS, KEPT_CELLS, Description, Segment
from clustergrade.inputs.text.privacy import LEAST_DESCRIBED
from clustergrade.utils.lazy import lazy
from clustergrade.utils.typing import Doubles

if TYPE_CHECKING:
    from clustergrade.analysis.geometry.subsample import WorkingSample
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
    ``sample`` is the working sample of the scored rows, if there is one.
    """

    def __init__(self, subject: Subject, sample: "WorkingSample | None", segmented: bool) -> None:
        table, columns, sheet, self.names, axes = subject
        self.kept, self.named, self.paths = columns.kept, columns.schema.named, list(table.paths)
        self.index = None if table.index is None else table.index.copy(deep=True)
        self.sheet = cluster_stats.ByRow(sheet.codes, sheet.sizes, sheet.silhouettes)
        self.shown = cluster_stats.largest(sheet.sizes.tolist(), MAX_SHOWN)
        seed, self.weighted = sheet.seed, sheet.weights is not None
        self.view, self._seed = project(sheet, sample, self.shown, axes), seed
        texts = columns.texts
        self.topics = (
            None if texts is None else topics.topics(texts, self.sheet, self._typical, seed)
        )
        self.description = Description(
            table,
            columns,
            sheet.codes,
            weights=sheet.weights,
            most=None if segmented else MAX_LISTED,
            cells=math.inf if sheet.exact else EXACT_CELLS if segmented else KEPT_CELLS,
            seed=seed,
        )

    @lazy
    def _typical(self) -> list[list[int]]:
        return topics.exemplars(self.sheet)

    @lazy
    def exemplars(self) -> list[list[int]]:
        """By code, the places of the most typical rows among those of the input."""
        places = np.flatnonzero(self.kept)
        return [places[rows].tolist() for rows in self._typical]

    @lazy
    def outlines(self) -> list[Doubles]:
        return cluster_stats.outlines(self.sheet, self.shown)

    @lazy
    def projection(self) -> Projection:
        return lay_out(self.view, self._seed)

    @lazy
    def segments(self) -> list[Segment]:
        """As a report may show them."""
        return [each.for_others(self._shows_sums) for each in self.description.segments]

    @lazy
    def everyone(self) -> Segment:
        """All rows, as a report may show them."""
        return self.description.everyone.for_others(self._shows_sums)

    @lazy
    def _shows_sums(self) -> bool:
        """Sums would give away, by subtraction, the values of the few rows that are not shown."""
        sizes = self.sheet.sizes
        return (
            not 0 < len(self.sheet.codes) - sizes[sizes >= LEAST_DESCRIBED].sum() < LEAST_DESCRIBED
        )

    def overlap(self, limit: int) -> tuple[list[int], Doubles]:
        """The codes of up to ``limit`` clusters, from the pairs that overlap most, and shares."""
        shares = cluster_stats.overlap(self.sheet, self.shown)
        order = np.argsort(-shares, axis=None, kind="stable")
        if len(shares) > limit and shares.any():
            order = order[: np.count_nonzero(shares)]
        pairs = np.column_stack(np.unravel_index(order, shares.shape))
        chosen = sorted(list(dict.fromkeys(pairs.ravel().tolist()))[:limit])
        return [self.shown[at] for at in chosen], shares[np.ix_(chosen, chosen)]

    def figures(
        self, codes: Sequence[int], columns: Sequence[str] | None = None, own: bool = False
    ) -> list[Figure]:
        """These clusters' profile, as a report may show it, or with ``own`` in full."""
        source = self.description if own else self
        segments = [source.segments[code] for code in codes]
        return figures(
            segments, source.everyone, self.description.columns if columns is None else columns
        )

    def telling_columns(self, codes: Sequence[int], limit: int) -> list[str]:
        """Every category, and the ``limit`` numbers in which one of these stands out most."""
        names = list(self.everyone.standing)
        standing = [list(self.segments[code].standing.values()) for code in codes]
        strength = np.abs([each for each in standing if each] or [[]]).max(axis=0)
        chosen = {names[at] for at in cluster_stats.largest(strength.tolist(), limit)}
        return [n for n in self.description.columns if n in chosen or n in self.everyone.breakdown]

    def telling(self, codes: Sequence[int], limit: int, columns: Container[str]) -> list[Figure]:
        """The ``limit`` medians and shares of these columns that tell these clusters apart."""
        names, anonymous = self.telling_columns(codes, MAX_LISTED), self.description.anonymous
        wanted = [name for name in names if name in columns and name not in anonymous]
        return telling(self.figures(codes, wanted), limit)
