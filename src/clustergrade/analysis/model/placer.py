"""A stored model at work: from rows in the table's units to segments."""

from typing import NamedTuple

import numpy as np

from clustergrade.analysis.geometry.prototypes import Prototypes
from clustergrade.analysis.model import steps
from clustergrade.analysis.model.format import Stored
from clustergrade.analysis.model.landmarks import to_landmarks
from clustergrade.distances.row_blocks import cut, take_rows
from clustergrade.inputs.arrays.blocks import dense
from clustergrade.inputs.arrays.labels import NOISE
from clustergrade.inputs.arrays.matrix import is_sparse
from clustergrade.parallel.executor import run, single_threaded_libraries
from clustergrade.utils.typing import Doubles, Integers, Mask, Matrix

_BLOCK_CELLS = 2**17


class Placed(NamedTuple):
    """Each row's nearest segment and the distance to it, which is infinite outside the limits.

    A row that is not ``usable`` is one that ``find`` would set aside.
    """

    nearest: Integers
    distances: Doubles
    usable: Mask


class Placer:
    def __init__(self, stored: Stored) -> None:
        self._transform = steps.transform_of(stored.preparation)
        self._landmarks, self._metric = stored.landmarks, stored.metric
        self._projection = steps.projection_of(stored.frame)
        self._reach = {segment.number: segment.reach for segment in stored.segments}
        self._limits = np.array([each.limits or (-np.inf, np.inf) for each in stored.columns]).T
        self._prototypes = Prototypes(
            np.array([each.centre for each in stored.prototypes]),
            np.array([each.segment for each in stored.prototypes]),
            np.array([each.penalty for each in stored.prototypes]),
            np.array(stored.whitening) if stored.whitening else None,
        )

    def place(self, matrix: Matrix) -> Placed:
        blocks = cut(matrix.shape[0], max(_BLOCK_CELLS // matrix.shape[1], 1024))
        with single_threaded_libraries():
            parts = list(run(self._block, blocks, matrix, title="Assigning rows"))
        return Placed(*map(np.concatenate, zip(*parts, strict=True)))

    def labels(self, placed: Placed) -> Integers:
        numbers, reach = zip(*sorted(self._reach.items()), strict=True)
        near = placed.distances <= np.array(reach)[np.searchsorted(numbers, placed.nearest)]
        return np.where(near & placed.usable, placed.nearest, NOISE)

    def _block(self, matrix: Matrix, at: slice) -> Placed:
        block, limited = take_rows(matrix, at), np.isfinite(self._limits).any()
        outside = np.zeros(block.shape[0], bool)
        if is_sparse(block) and not (limited or self._transform.fills_gaps):
            usable = ~np.isnan(np.ravel(block.sum(axis=1)))
        else:
            block = dense(block)
            gaps = np.isnan(block)
            lenient = self._transform.fills_gaps or self._metric == "nan_euclidean"
            usable = ~(gaps.all(axis=1) if lenient else gaps.any(axis=1))
            outside = ((block < self._limits[0]) | (block > self._limits[1])).any(axis=1)
            usable &= block.any(axis=1) | (not self._transform.unit_length)  # no direction
        block = self._transform.apply(block)
        if self._landmarks:
            block, measured = to_landmarks(block, self._landmarks, self._metric)
            usable &= measured
        points = np.nan_to_num(self._projection.apply(block), copy=False)
        nearest = self._prototypes.nearest(points)
        distances = np.linalg.norm(points - self._prototypes.centres[nearest], axis=1)
        distances[outside] = np.inf
        return Placed(self._prototypes.labels[nearest], distances, usable)


def checked(stored: Stored) -> Placer:
    """Types are checked on reading. That the parts fit each other shows on placing one row."""
    try:
        placer = Placer(stored)
        placer.place(np.zeros((1, len(stored.columns))))
        fits = {each.segment for each in stored.prototypes} <= {s.number for s in stored.segments}
        fits &= sum(segment.rows for segment in stored.segments) <= stored.rows
        fits &= all(
            len(c.seen.counts) == len(c.categories or c.seen.edges)
            for c in stored.columns
            if c.seen
        )
    except (ValueError, IndexError, TypeError):
        fits = False
    if not fits:
        raise ValueError("it is damaged: its columns, segments and prototypes do not match.")
    return placer
