"""A bounded stand-in for the data, on which partitions are made and judged."""

import copy
from collections.abc import Callable
from threading import Lock
from typing import TypeVar, cast

import numpy as np

from clustergrade.analysis.constants import HANDFUL
from clustergrade.analysis.geometry import row_order
from clustergrade.analysis.geometry.embedding import Projection, classical_mds, fit_projection
from clustergrade.analysis.geometry.jitter import dequantise
from clustergrade.analysis.geometry.neighbours import NeighbourGraph
from clustergrade.distances.encoded_space import layout_in
from clustergrade.distances.row_blocks import take_rows
from clustergrade.distances.space import MetricSpace
from clustergrade.inputs.arrays.blocks import dense
from clustergrade.inputs.arrays.matrix import is_sparse
from clustergrade.utils.typing import Doubles, Integers, Matrix

Value = TypeVar("Value")

# The exact neighbour graph takes quadratic time: a few tenths of a second at this size.
MOST_ROWS = 5_000
_ROWS_PER_DRAWN = 64
# A yes is no rounded amount: spread in full, flags would drown their own groups. This share of
# the spread breaks their ties, and the test of the lattice answers for the valleys that stay.
FLAG_SPREAD = 0.4


def draw(space: MetricSpace, seed: int, growing: bool = False) -> "WorkingSample":
    """A ``growing`` sample of a very large table is larger, so that small groups keep some rows."""
    most = (
        min(max(space.rows // _ROWS_PER_DRAWN, MOST_ROWS), 3 * MOST_ROWS) if growing else MOST_ROWS
    )
    return WorkingSample(space, row_order.draw(space.matrix, most, seed), seed)


class WorkingSample:
    """The rows ``index`` of the data, in an order that owes nothing to the one they came in.

    So its first rows are a smaller random draw. ``given`` are those rows as they came, and
    ``rows`` their coordinates. ``projection`` gives those of any row, and is None under a
    metric that has no centres.

    The graph's nodes are the rows ``counted``, at ``points``: copies count once and rounded
    values are spread, so that neither looks like a peak of density. ``node`` has each row's.
    """

    def __init__(self, space: MetricSpace, index: Integers, seed: int) -> None:
        self.seed, self.total = seed, space.rows
        self.layout = layout_in(space)
        block = _taken(space, index)
        order, columns, keys = row_order.canonical(block, seed)
        self.index, self.given = index[order], block[order]
        self.projection: Projection | None = None
        self._space: MetricSpace | None = None
        if space.euclidean or space.metric == "cosine":
            self.projection = fit_projection(self.given, columns, not space.euclidean, seed)
            self.rows = self.projection.apply(self.given)
        else:
            self._space = space.subset(self.index)
            self.rows = classical_mds(self._space)
        self._settle(keys[order])

    def _settle(self, keys: row_order.Keys) -> None:
        self._keys = keys
        self._kept: dict[object, object] = {}
        self._locks: dict[object, Lock] = {}
        _, first, kind = np.unique(keys, return_index=True, return_inverse=True)
        self.distinct, original = len(first), first[kind]
        self.rows = self.rows[original]  # rounding must not tell copies apart
        self.counted: Integers = np.sort(first)
        self.points: Doubles = self.rows[self.counted]
        if self.projection and self.projection.axes is None:
            self.counted, self.points = dequantise(self.rows, self.counted, self.seed)
            if self.layout is not None:
                exact = self.rows[self.counted]
                flags = ((exact == exact.min(axis=0)) | (exact == exact.max(axis=0))).all(axis=0)
                self.points[:, flags] = (exact + FLAG_SPREAD * (self.points - exact))[:, flags]
        self.node = self.counted.searchsorted(original)

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_locks": {}}

    @property
    def complete(self) -> bool:
        return len(self.index) == self.total

    @property
    def for_estimators(self) -> Matrix:
        """``given``, which of precomputed distances must be square."""
        square = self._space is not None and self._space.kind == "precomputed"
        return self.given[:, self.index] if square else self.given

    @property
    def smallest(self) -> int:
        """With fewer rows than this, a cluster is a handful of outliers."""
        return int(np.clip(len(self.rows) // (HANDFUL * 1.5), 2, HANDFUL))

    @property
    def graph(self) -> NeighbourGraph:
        return self.shared(_graph)

    def shared(self, compute: Callable[..., Value], *arguments: object) -> Value:
        """``compute(self, *arguments)``, done once for all the fits and threads that need it."""
        key = compute, *arguments
        if key not in self._kept:
            with self._locks.setdefault(key, Lock()):
                if key not in self._kept:
                    self._kept[key] = compute(self, *arguments)
        return cast(Value, self._kept[key])

    def without_noise(self, labels: Integers) -> Integers:
        if labels.min() >= 0:
            return labels
        return np.where(
            labels < 0, self.graph.without_noise(labels[self.counted])[self.node], labels
        )

    def part(self, places: Integers) -> "WorkingSample":
        part = copy.copy(self)
        part.index, part.given, part.rows = (
            self.index[places],
            self.given[places],
            self.rows[places],
        )
        part._space = self._space and self._space.subset(places)
        part._settle(self._keys[places])
        return part


def _graph(sample: WorkingSample) -> NeighbourGraph:
    space, wide = sample._space, sample.projection and sample.projection.axes is not None
    points = sample.points.astype(np.float32) if wide else sample.points  # as exact as its axes
    return NeighbourGraph(space.subset(sample.counted) if space else MetricSpace(points))


def _taken(space: MetricSpace, index: Integers) -> Matrix:
    block = take_rows(space.matrix, index)
    return block if is_sparse(block) else dense(block)
