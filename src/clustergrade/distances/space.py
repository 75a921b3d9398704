"""Checked rows under one metric: what every labeling of the same data shares."""

import copy

import numpy as np

from clustergrade.config import current_config
from clustergrade.distances.metrics import dispatch
from clustergrade.distances.row_blocks import RowBlocks, is_large
from clustergrade.distances.tile_evaluator import TileEvaluator
from clustergrade.inputs.arrays.labels import check_alignment
from clustergrade.inputs.arrays.matrix import as_matrix, column_names, is_tensor
from clustergrade.utils.lazy import lazy
from clustergrade.utils.typing import Floats, Integers, Metric


class MetricSpace:
    """``counts`` are the rows' weights, for metrics that are fitted to the data.

    Without ``scan``, the values of a large array are not checked: see ``moments.are_sound``.
    """

    def __init__(
        self,
        X: object,
        metric: Metric = "euclidean",
        *,
        counts: Floats | None = None,
        scan: bool = True,
        **options: object,
    ) -> None:
        name, left = dispatch.canonical(metric, options)
        self.matrix, self.metric = as_matrix(X, movable=name in dispatch.OF_DIFFERENCES), metric
        self.rows = int(self.matrix.shape[0])
        if counts is not None:
            check_alignment(self.matrix, counts, "weights")
        self.euclidean = name == "euclidean" and not left
        device = current_config().device or (self.matrix.device if is_tensor(self.matrix) else None)
        if device is not None:
            from clustergrade.distances.backends.pytorch import checked_device

            device = checked_device(device)
        plain = isinstance(self.matrix, np.ndarray) and self.matrix.itemsize <= 8
        self.scanned = scan or not plain or not is_large(*self.matrix.shape)
        request = dispatch.Request(self.matrix, column_names(X), counts, device, self.scanned)
        geometry = dispatch.geometry_for(request, name, left)
        self.points, self.backend, self.kind, self.scale = geometry

    @lazy
    def pairs(self) -> TileEvaluator:
        return TileEvaluator(self.points, self.backend)

    def subset(self, rows: Integers) -> "MetricSpace":
        """Some rows under the same metric, which is not fitted again. ``matrix`` stays whole."""
        part = copy.copy(self)
        part.__dict__.pop("pairs", None)
        part.points, part.rows = RowBlocks(self.points.take(rows)), len(rows)
        return part

    def in_units(self, distances: Floats, power: int = 1) -> Floats:
        """Undo the power of two by which the engine keeps squares from overflowing."""
        return self.scale.undone(distances, power)
