"""Whether labels were made on the values as given, or on standardised and logged ones."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from clustergrade.analysis.constants import HANDFUL
from clustergrade.analysis.geometry.row_order import draw
from clustergrade.analysis.preprocessing.pipeline import as_given, prepare
from clustergrade.distances.space import MetricSpace
from clustergrade.distances.summaries.neighbours import nearest_neighbours
from clustergrade.inputs.features.select import FeatureSelection
from clustergrade.utils.typing import Doubles, Integers

# So many rows show a difference of a few percent in purity, in a few hundredths of a second.
_ROWS, _NEIGHBOURS = 1_500, 10
# The values as given are left only for a fit that is better by this many standard errors.
_SURE = 2.0


def fit_prepared(columns: FeatureSelection, labelings: Sequence[Integers], seed: int) -> list[bool]:
    """For each labeling, whether it fits the columns better as ``find`` would prepare them."""
    matrix, unchanged = columns.matrix, [False] * len(labelings)
    if not isinstance(matrix, np.ndarray) or len(matrix) < 3 * HANDFUL or not labelings:
        return unchanged
    rows = draw(matrix, _ROWS, seed)
    some = replace(columns, matrix=matrix[rows])
    prepared = prepare(some, fill_later=False)
    if prepared.shared_unit or (some.matrix == some.matrix[0]).all():
        return unchanged
    views = [_View(each.values) for each in (as_given(some), prepared)]
    fits = []
    for codes in labelings:
        gain = views[0].misfit(codes[rows]) - views[1].misfit(codes[rows])
        margin = _SURE * gain.std() / np.sqrt(len(gain))
        # Categories have no scale of their own for a tie to fall back on.
        fits.append(bool(gain.mean() >= -margin if columns.categorical else gain.mean() > margin))
    return fits


class _View:
    def __init__(self, values: Doubles) -> None:
        self.near = nearest_neighbours(MetricSpace(values), _NEIGHBOURS)[0]
        halves = np.asarray(values, np.float64) / 2
        moved = halves - np.median(halves, axis=0)
        self.rows = moved / (np.abs(moved).max() or 1)

    def misfit(self, codes: Integers) -> Doubles:
        """For each row, the share of its neighbours in other clusters, plus 1 if another cluster's
        centroid is nearer than its own. The first sees any shape, the second a tilted border.
        """
        _, codes, sizes = np.unique(codes, return_inverse=True, return_counts=True)
        centres = np.zeros((len(sizes), self.rows.shape[1]))
        np.add.at(centres, codes, self.rows)
        centres /= sizes[:, None]
        nearest = ((centres**2).sum(axis=1) - 2 * self.rows @ centres.T).argmin(axis=1)
        return np.asarray((codes[self.near] != codes[:, None]).mean(axis=1) + (nearest != codes))
