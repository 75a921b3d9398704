"""Carries fits from the sample to all rows, and scores them there."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clustergrade.analysis.noise import COUNTS_NOISE, choosing_score
from clustergrade.analysis.search.bench import Bench
from clustergrade.analysis.search.fits import Fit, Job, size_order
from clustergrade.analysis.search.records import Codes
from clustergrade.analysis.search.sample import Sample, by_blocks
from clustergrade.distances.space import MetricSpace
from clustergrade.indices.scoresheet import Score, Scoresheet
from clustergrade.inputs.arrays.labels import NOISE
from clustergrade.inputs.arrays.matrix import as_matrix
from clustergrade.utils.lazy import lazy


class Field:
    """Partitions that recur are extended and scored once."""

    def __init__(self, space: MetricSpace, bench: Bench, exact: bool) -> None:
        self.space, self.bench, self.sample, self.exact = space, bench, bench.sample, exact
        self._labels: dict[Fit, Codes] = {}
        self._extended: dict[Any, tuple[Codes, NDArray[np.int32]]] = {}
        self._scores: dict[tuple[Any, bool, bool, str], Score] = {}
        self._latest: tuple[Any, Scoresheet] | None = None

    def labels(self, fit: Fit) -> Codes:
        """The sample's labels as they are reported: only far strays are left as noise."""
        assert fit.labels is not None
        if fit.job.algorithm not in ("tree", "density"):
            return fit.labels
        if fit not in self._labels:
            labels = self.bench.codes(fit).copy()
            if fit.job.algorithm == "density":
                labels[self.bench.judge.paths.strays(fit.labels)] = NOISE
            self._labels[fit] = labels
        return self._labels[fit]

    def codes(self, fit: Fit) -> Codes:
        return self._extend(fit)[0]

    def assigner(self, fit: Fit) -> Any:
        lean = Fit(Job(fit.algorithm), fit.algorithm, fit.k, model=fit.model)
        sample = self.sample.for_new_rows(by_nearest=not fit.model)
        return partial(_assign, sample, lean, self.labels(fit), self._table(fit))

    def sheet(self, fit: Fit) -> Scoresheet:
        """Only the latest is kept, since a sheet holds several numbers for every row."""
        key, latest = self._key(fit), self._latest
        if latest is None or latest[0] != key:
            codes = self.codes(fit).astype(np.int32)
            self._latest = latest = key, Scoresheet(self.space, codes, self.exact, self.sample.seed)
        return latest[1]

    def score(self, fit: Fit, index: str, sampled: bool = False, choosing: bool = False) -> Score:
        """``sampled`` takes the sample's rows, and ``choosing`` charges for noise. Both are for
        sorting, and never shown.
        """
        sampled = sampled and not (self.sample.complete or self.exact)
        choosing = choosing and index not in COUNTS_NOISE and self.codes(fit).min() == NOISE
        key = self._key(fit), sampled, choosing, index
        if key not in self._scores:
            try:
                sheet = Scoresheet(self._part, self.labels(fit)) if sampled else self.sheet(fit)
                self._scores[key] = choosing_score(sheet, index) if choosing else sheet.score(index)
            except ValueError as error:
                self._scores[key] = Score(None, reason=str(error))
        return self._scores[key]

    @lazy
    def _part(self) -> MetricSpace:
        return self.space.subset(self.sample.index)

    @lazy
    def _nearest(self) -> NDArray[np.int32]:
        nearest = by_blocks(self.sample.nearest, self.space.matrix)
        nearest[self.sample.index] = np.arange(len(self.sample.index))
        return nearest

    def _key(self, fit: Fit) -> Any:
        if fit.model and not self.sample.complete:
            return fit
        labels = self.labels(fit)
        return size_order(labels)[labels].tobytes()

    def _table(self, fit: Fit) -> NDArray[np.int32]:
        return size_order(self.labels(fit)) if self.sample.complete else self._extend(fit)[1]

    def _extend(self, fit: Fit) -> tuple[Codes, NDArray[np.int32]]:
        if fit not in self._extended:
            labels = self.labels(fit)
            if not self.sample.complete:
                model = fit.model and partial(fit.model, self.sample)
                labels = by_blocks(model, self.space.matrix) if model else labels[self._nearest]
            table = size_order(labels)
            # Dozens of candidates may each hold a million codes.
            self._extended[fit] = table.astype(np.min_scalar_type(-len(table)))[labels], table
        return self._extended[fit]


def _assign(sample: Sample, fit: Fit, labels: Codes, table: NDArray[np.int32], rows: Any) -> Codes:
    matrix = as_matrix(rows)
    if matrix.shape[1] != sample.width:
        raise ValueError(f"The new rows have {matrix.shape[1]} columns, not {sample.width}.")

    def label(block: Any) -> Codes:
        return fit.model(sample, block) if fit.model else labels[sample.nearest(block)]

    found = by_blocks(label, matrix)
    # A model may name a cluster that holds none of the rows it was fitted to.
    codes = table[np.minimum(found, len(table) - 1)]
    return np.where(codes <= table[labels].max() if sample.complete else True, codes, NOISE)
