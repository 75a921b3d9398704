"""Carries a fit from the sample to all rows, and to new ones."""

from typing import NamedTuple

import numpy as np

from clustergrade.analysis.candidates.fit import Fit, Model, size_order
from clustergrade.analysis.candidates.user_estimators import FittedEstimator
from clustergrade.analysis.geometry.embedding import Projection
from clustergrade.analysis.geometry.nearest import by_blocks, nearest_point
from clustergrade.analysis.geometry.prototypes import condense
from clustergrade.analysis.geometry.subsample import WorkingSample
from clustergrade.distances.space import MetricSpace
from clustergrade.inputs.arrays.labels import NOISE
from clustergrade.utils.typing import Doubles, Integers, Matrix


class Exemplars(NamedTuple):
    """For an algorithm with no model: a row follows the nearest of these."""

    points: Doubles
    labels: Integers

    def predict(self, rows: Doubles) -> Integers:
        return self.labels[nearest_point(self.points, rows)]


class Assigner(NamedTuple):
    """All that it takes to place new rows. ``codes`` has each model label's segment."""

    projection: Projection
    model: Model
    codes: Integers

    def labels(self, matrix: Matrix) -> Integers:
        own_columns = isinstance(self.model, FittedEstimator)
        return by_blocks(
            lambda block: self.model.predict(
                block if own_columns else self.projection.apply(block)
            ),
            matrix,
        )


def extended(
    space: MetricSpace, sample: WorkingSample, nearest: Integers, fit: Fit, lasting: bool
) -> tuple[Integers, Assigner | None]:
    """Every row's segment, numbered from the largest. ``nearest`` has each row's sampled one.

    A saved model cannot trace the ragged borders between sampled rows through a much larger table.
    So a ``lasting`` partition of one is extended by the prototypes that the model will hold.
    """
    assert fit.labels is not None
    own, narrow = fit.model, sample.projection and sample.projection.axes is None
    if lasting and narrow and not own and sample.total > 2 * len(sample.rows):
        own = condense(sample.rows, fit.labels)
    model = own or Exemplars(sample.rows, fit.labels)
    assigner = sample.projection and Assigner(sample.projection, model, np.array([NOISE]))
    by_model = assigner and own and not sample.complete
    labels = assigner.labels(space.matrix) if assigner and by_model else fit.labels[nearest]
    table = size_order(labels)
    table[table > table[labels].max()] = NOISE
    return table[labels], assigner and assigner._replace(codes=table)
