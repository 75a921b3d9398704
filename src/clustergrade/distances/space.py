"""Checked rows under one metric: what every labeling of the same data shares."""

import copy
from typing import Any

import numpy as np

from clustergrade.config import current_config
from clustergrade.distances import metrics
from clustergrade.distances.lazy import lazy
from clustergrade.distances.pairs import Pairs
from clustergrade.distances.points import Points, is_large
from clustergrade.inputs.arrays import Floats, Integers, as_matrix, column_names, is_tensor
from clustergrade.inputs.labels import check_alignment


class Space:
    """``counts`` are the rows' weights, for metrics that are fitted to the data.

    Without ``scan``, the values of a large array are not checked: see ``moments.are_sound``.
    """

    def __init__(
        self,
        X: Any,
        metric: Any = "euclidean",
        *,
        counts: Floats | None = None,
        scan: bool = True,
        **options: Any,
    ) -> None:
        name, options = metrics.canonical(metric, options)
        self.matrix, self.metric = as_matrix(X, movable=name in metrics.OF_DIFFERENCES), metric
        self.rows = int(self.matrix.shape[0])
        if counts is not None:
            check_alignment(self.matrix, counts, "weights")
        self.euclidean = name == "euclidean" and not options
        device = current_config().device or (self.matrix.device if is_tensor(self.matrix) else None)
        if device is not None:
            from clustergrade.distances.device import checked_device

            device = checked_device(device)
        plain = isinstance(self.matrix, np.ndarray) and self.matrix.itemsize <= 8
        self.scanned = scan or not plain or not is_large(*self.matrix.shape)
        request = metrics.Request(self.matrix, column_names(X), counts, device, self.scanned)
        geometry = metrics.geometry_for(request, name, options)
        self.points, self.ruler, self.kind, self.scale = geometry

    @lazy
    def pairs(self) -> Pairs:
        return Pairs(self.points, self.ruler)

    def subset(self, rows: Integers) -> "Space":
        """Some rows under the same metric, which is not fitted again. ``matrix`` stays whole."""
        part = copy.copy(self)
        part.__dict__.pop("pairs", None)
        part.points, part.rows = Points(self.points.take(rows)), len(rows)
        return part

    def in_units(self, distances: Any, power: int = 1) -> Any:
        """Undo the power of two by which the engine keeps squares from overflowing."""
        return self.scale.undone(distances, power)
