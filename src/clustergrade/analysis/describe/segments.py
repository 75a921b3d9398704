"""Segments in the user's own terms: sizes, medians in the original units, what sets each apart."""

import copy
import math
from dataclasses import dataclass, replace

import numpy as np

from clustergrade.analysis.describe.breakdowns import breakdowns
from clustergrade.analysis.describe.cluster_stats import largest
from clustergrade.analysis.describe.privacy import LEAST_DESCRIBED
from clustergrade.analysis.describe.profiles import Draw, Trait, draw_rows, profiles, row_cells
from clustergrade.inputs.arrays.matrix import is_dask
from clustergrade.inputs.features.select import FeatureSelection
from clustergrade.inputs.tables.table import Table
from clustergrade.utils.lazy import lazy
from clustergrade.utils.typing import Integers

# Medians are exact up to this many values, about a second's sorting; beyond, they are sampled.
EXACT_CELLS = 20_000_000
# So many values are copied in a few milliseconds, and can wait until a plot needs them sorted.
KEPT_CELLS = 2**21


@dataclass(frozen=True)
class Segment:
    """What a cluster is like. Its share and its silhouette are in its ``Cluster``."""

    size: int
    medians: dict[str, float]
    standing: dict[str, float]  # the segment's mean less that of all rows, in standard deviations
    traits: list[Trait]
    breakdown: dict[str, dict[str, float]]  # column -> value -> share of the segment

    def for_others(self) -> "Segment":
        """Without the figures that, in a segment of very few rows, are those rows' own."""
        if self.size >= LEAST_DESCRIBED:
            return self
        return replace(
            self,
            medians=dict.fromkeys(self.medians, math.nan),
            traits=[trait._replace(median=math.nan) for trait in self.traits],
            breakdown={name: {} for name in self.breakdown},
        )


class Description:
    """Takes what it needs of the table at once, and leaves the sorting until it is asked for.

    ``codes`` cover the kept rows. Only the ``most`` largest segments get
    medians and breakdowns. The medians are ``sampled`` if there are more values than ``cells``.
    """

    def __init__(
        self,
        table: Table,
        columns: FeatureSelection,
        codes: Integers,
        *,
        most: int | None = None,
        cells: float = EXACT_CELLS,
        seed: int = 0,
    ) -> None:
        self._sizes = np.bincount(codes + 1)[1:]
        self._described = largest(self._sizes.tolist(), most or len(self._sizes))
        groups = codes
        if len(self._described) < len(self._sizes):
            places = np.full(len(self._sizes) + 1, -1, np.int32)
            places[self._described] = np.arange(len(self._described))
            groups = places[codes]
        self._breakdowns = breakdowns(table, columns, groups, len(self._described))
        self._draw: Draw | None = None
        self.sampled = False
        if columns.precomputed:
            return
        matrix = columns.matrix
        self._draw = draw = draw_rows(matrix, columns.used, groups, cells, seed)
        self.sampled = len(draw.groups) < len(groups)
        if draw.matrix is not matrix:
            return
        if len(groups) * row_cells(matrix) > KEPT_CELLS:
            self.segments, self._draw = self.segments, None
        else:
            own = matrix.compute() if is_dask(matrix) else copy.deepcopy(matrix)
            self._draw = draw._replace(matrix=own)

    @lazy
    def segments(self) -> list[Segment]:
        """A record for each code from 0 up."""
        found = dict(zip(self._described, profiles(self._draw), strict=True)) if self._draw else {}
        shares = {
            code: {name: each.shares(place) for name, each in self._breakdowns.items()}
            for place, code in enumerate(self._described)
        }
        return [
            Segment(size, *found.get(code, ({}, {}, [])), shares.get(code, {}))
            for code, size in enumerate(self._sizes.tolist())
        ]

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"segments": self.segments, "_draw": None}
