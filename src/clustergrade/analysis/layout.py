"""Coordinates for rows under any metric, for the checks that need more than distances."""

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh

from clustergrade.distances.space import MetricSpace
from clustergrade.utils.typing import Integers

# These distances, cosine and correlation among them, are squared Euclidean ones already.
_SQUARED = ("sqeuclidean", "hamming")


def laid_out(space: MetricSpace, rows: Integers, axes: int) -> NDArray[np.float64]:
    """Points whose Euclidean distances keep the metric's as well as can be (classical scaling).

    It takes time cubic in the rows.
    """
    squares = np.asarray(space.pairs.table(rows, None), np.float64)
    squares = (squares / (squares.max() or 1)) ** (1 if space.kind in _SQUARED else 2)
    means = squares.mean(axis=0)
    products = (means + means[:, None] - squares - means.mean()) / 2
    leading = max(len(rows) - axes, 0), len(rows) - 1
    variances, directions = eigh(products, subset_by_index=leading)
    points: NDArray[np.float64] = directions * np.sqrt(variances.clip(0))
    # Rounding must not tell copies apart.
    return np.asarray(points[(squares <= 0).argmax(axis=1)])
