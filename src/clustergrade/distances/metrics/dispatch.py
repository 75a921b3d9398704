"""From a metric's name to rows in a suitable form and the back end that measures them."""

import math
from collections.abc import Hashable
from operator import methodcaller
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from clustergrade.distances.backends import generic
from clustergrade.distances.backends.base import DistanceBackend
from clustergrade.distances.backends.gemm import ProductBackend
from clustergrade.distances.metrics import gower, magnitudes, transforms
from clustergrade.distances.metrics.magnitudes import Extent, Scale, scale_for
from clustergrade.distances.row_blocks import RowBlocks, is_large, take_rows
from clustergrade.inputs.arrays import precomputed
from clustergrade.inputs.arrays.matrix import is_sparse, on_host, refuse_non_finite
from clustergrade.parallel.executor import run
from clustergrade.utils.typing import Floats, Matrix, Metric, MetricOptions

_ALIASES = {"l2": "euclidean", "l1": "cityblock", "manhattan": "cityblock", "matching": "hamming"}
_MINKOWSKI = {1: "cityblock", 2: "euclidean", math.inf: "chebyshev"}
# The metrics that have kernels, and the power of the data's unit that their distances carry.
_POWERS = {"euclidean": 1, "sqeuclidean": 2, "cityblock": 1, "chebyshev": 1, "hamming": 0}
_KEPT_SPARSE = ("euclidean", "sqeuclidean", "cityblock", "cosine")
_FROM_SCIPY = ("braycurtis", "canberra", "jensenshannon", "minkowski")
_OTHERS = (
    "correlation",
    "cosine",
    "gower",
    "haversine",
    "mahalanobis",
    "nan_euclidean",
    "seuclidean",
)
_WITH_GAPS = ("nan_euclidean", "gower")
# Moving a column's origin changes none of these.
OF_DIFFERENCES = (*_POWERS, "minkowski", "mahalanobis", "seuclidean", "nan_euclidean")
NAMES = sorted(
    {*_ALIASES, *_POWERS, *_FROM_SCIPY, *_OTHERS, *generic.BooleanBackend.FORMULAS, "precomputed"}
)
# Up to this width SciPy's loop beats a matrix product with its guard.
_NARROW_COLUMNS = 12
# A wider panel outgrows the second-level cache, and BLAS, which also cuts the columns, is quicker.
_WIDEST_PANEL = 2048
# Sums of values beyond the first may overflow, which the second averts.
_SUMMABLE, _SUMMING = 2.0**960, Scale((-64,))
# The greatest latitude and longitude in radians, with room for rounding.
_RADIANS = np.array([0.5, 2]) * math.pi * (1 + 1e-3)


class Geometry(NamedTuple):
    points: RowBlocks
    backend: DistanceBackend
    kind: str = (
        "other"  # what the back end measures between the points, where that opens a shortcut
    )
    scale: Scale = Scale()  # leads back from its distances to the true ones


class Request(NamedTuple):
    matrix: Matrix
    names: list[Hashable] | None
    weights: Floats | None
    device: str | None
    scan: bool


def canonical(metric: Metric, options: MetricOptions) -> tuple[Metric, MetricOptions]:
    """One spelling for each metric, and the options that are left."""
    if callable(metric):
        return metric, options
    if metric not in NAMES:
        raise ValueError(
            f"Unknown metric {metric!r}. Pass a function, or one of {', '.join(NAMES)}."
        )
    metric = _ALIASES.get(metric, metric)
    options = {name: value for name, value in options.items() if value is not None}
    if metric == "minkowski" and "w" not in options and options.get("p", 2) in _MINKOWSKI:
        metric = _MINKOWSKI[options.pop("p", 2)]
    if metric == "euclidean" and options.pop("squared", False):
        metric = "sqeuclidean"
    return metric, options


def geometry_for(request: Request, metric: Metric, options: MetricOptions) -> Geometry:
    matrix, points = request.matrix, RowBlocks(request.matrix)
    if metric == "precomputed":
        return _precomputed(request)
    if request.scan:
        extent = magnitudes.scanned_extent(points, request.names, metric in _WITH_GAPS)
    else:
        extent = magnitudes.probed_extent(points)
    if callable(metric):
        return Geometry(points, generic.CallableBackend(metric, options))
    if metric in generic.BooleanBackend.FORMULAS and not options:
        return Geometry(points, generic.BooleanBackend(metric, points.columns))
    if is_sparse(matrix):
        if metric in _KEPT_SPARSE and not options and (kept := _sparse(matrix, metric, extent)):
            return kept
        points = points.then(methodcaller("toarray"))
    if metric in ("correlation", "braycurtis", "canberra") and extent.largest > _SUMMABLE:
        points = _SUMMING.applied(points)
    if metric in ("cosine", "correlation") and not options:
        points = transforms.directions(points, centred=metric == "correlation").kept()
        return _with_kernel(points, np.float64, "sqeuclidean", Scale(), request.device)
    if metric in _POWERS and not options:
        floats, dtype = transforms.as_floats(points, extent, narrow=points.compiled)
        if dtype.kind == "c":
            return Geometry(floats, generic.SplitBackend(metric, points.columns))
        scale = scale_for(points, extent, dtype) if _POWERS[metric] else Scale()
        return _with_kernel(scale.applied(floats), dtype, metric, scale, request.device)
    if metric in ("mahalanobis", "seuclidean"):
        return _whitened(request, points, extent, metric == "seuclidean", options)
    if metric == "nan_euclidean":
        return _gapped(points, extent, options)
    if metric == "gower":
        _refuse_options(options, "categorical")
        nominal = gower.nominal_columns(options.get("categorical", ()), points.columns)
        points = gower.in_ranges(transforms.as_dtype(points, np.float64), nominal).kept()
        return Geometry(points, gower.GowerBackend(points.columns))
    if metric == "minkowski":
        return _minkowski(points, extent, options)
    return _without_kernel(points, metric, options)


def backend_for(
    metric: str, rows: int, columns: int, dtype: DTypeLike, device: str | None = None
) -> DistanceBackend:
    """The quickest back end for one of the metrics that have kernels."""
    if np.dtype(dtype).itemsize <= 8:
        if device:
            from clustergrade.distances.backends.pytorch import DeviceBackend

            return DeviceBackend(metric, columns, dtype, device)
        euclidean = metric.endswith("euclidean")
        if is_large(rows, columns) and not (euclidean and columns > _WIDEST_PANEL):
            from clustergrade.distances.backends.simd import VectorBackend

            return VectorBackend(metric, columns, dtype)
        return plain_backend(metric, columns)
    return generic.SciPyBackend(metric, columns, {})


def plain_backend(metric: str, columns: int) -> DistanceBackend:
    """The quickest that needs no compiler."""
    if metric.endswith("euclidean") and columns > _NARROW_COLUMNS:
        return ProductBackend(columns, rooted=metric == "euclidean")
    return generic.SciPyBackend(metric, columns, {})


def _with_kernel(
    points: RowBlocks, dtype: DTypeLike, metric: str, scale: Scale, device: str | None
) -> Geometry:
    backend = backend_for(metric, points.rows, points.columns, dtype, device)
    return Geometry(points, backend, metric, scale._replace(power=_POWERS[metric]))


def _sparse(matrix: Matrix, metric: str, extent: Extent) -> Geometry | None:
    """None where making one block at a time dense is quicker."""
    rows, columns = matrix.shape
    filled = np.unique_counts(matrix.indices).counts / rows
    cost = 2 + float((filled**2).sum())
    if cost > columns / 64:
        return None
    from clustergrade.distances.backends.sparse import SparseBackend

    kind = "sqeuclidean" if metric == "cosine" else metric
    scale = Scale() if metric == "cosine" else scale_for(RowBlocks(matrix), extent, np.float64)
    points = RowBlocks(transforms.compact_sparse(matrix, scale, as_directions=metric == "cosine"))
    backend = SparseBackend(kind, cost)
    return Geometry(points, backend, kind, scale._replace(power=_POWERS[kind]))


def _precomputed(request: Request) -> Geometry:
    matrix = on_host(request.matrix)
    precomputed.check_square(matrix)
    first_row = take_rows(matrix, slice(0, 1))
    refuse_non_finite(first_row, 0, None)
    if not (abs(first_row).max() or magnitudes.scanned_extent(RowBlocks(matrix), None).largest):
        raise ValueError("Every distance is 0: all rows are identical, so no index is defined.")
    noise = precomputed.rounding_noise(matrix)
    precomputed.check_diagonal(matrix, noise)
    if is_sparse(matrix):
        precomputed.check_complete(matrix)
    points = RowBlocks(np.arange(matrix.shape[0])[:, None])
    # A data frame lies column by column, and its mirror image holds the same distances.
    stored = matrix.T if isinstance(matrix, np.ndarray) and matrix.flags.fortran else matrix
    compiled = points.compiled and _is_c_floats(stored)

    def ends_of(_: None, strip: range) -> tuple[float, float]:
        if compiled:
            from clustergrade.distances.kernels.precomputed import is_sound

            if is_sound(stored, strip, noise, _SUMMABLE):
                return 0.0, 0.0
        return precomputed.check_strip(matrix, strip.start, noise)

    ends = np.array(list(run(ends_of, precomputed.strips(matrix))))
    precomputed.check_not_a_graph(matrix)
    scale = _SUMMING if ends.max() > _SUMMABLE else Scale()
    plain = ends.min() >= 0 and not matrix.diagonal().any() and scale is not _SUMMING
    backend = generic.LookUpBackend(stored, plain, 2.0 ** scale.shifts[0], compiled)
    return Geometry(points, backend, "precomputed", scale)


def _is_c_floats(matrix: Matrix) -> bool:
    laid_out = isinstance(matrix, np.ndarray) and matrix.flags.c_contiguous and matrix.flags.aligned
    return laid_out and matrix.dtype in (np.float32, np.float64)


def _whitened(
    request: Request, points: RowBlocks, extent: Extent, diagonal: bool, options: MetricOptions
) -> Geometry:
    name, shape = ("V", (points.columns,)) if diagonal else ("VI", (points.columns,) * 2)
    _refuse_options(options, name)
    (floats, dtype), given = transforms.as_floats(points, extent, narrow=False), options.get(name)
    if given is None:
        floats = scale_for(points, extent, dtype).applied(floats)
    else:
        given = np.asarray(given, float)
        if given.shape != shape or not np.isfinite(given).all() or (diagonal and given.min() <= 0):
            sign = "positive" if diagonal else "finite"
            raise ValueError(f"{name} must be {sign} with shape {shape}; it has {given.shape}.")
        floats = _SUMMING.applied(floats) if extent.largest > _SUMMABLE else floats
    points = transforms.whitened(floats, request.weights, given, diagonal).kept()
    scale = Scale()
    if given is not None:
        scale = scale_for(points, magnitudes.scanned_extent(points, None), np.float64)
        points = scale.applied(points)
        if extent.largest > _SUMMABLE:
            scale = scale.after(_SUMMING.shifts[0])
    return _with_kernel(points, np.float64, "euclidean", scale, request.device)


def _gapped(points: RowBlocks, extent: Extent, options: MetricOptions) -> Geometry:
    _refuse_options(options, "missing_values", "squared", "copy")
    marker, squared = options.get("missing_values", math.nan), bool(options.get("squared"))
    if marker == marker:
        floats = transforms.as_dtype(points, np.float64)
        floats = floats.then(lambda block: np.where(block == marker, np.nan, block))
    else:
        floats, dtype = transforms.as_floats(points, extent, narrow=False)
        if dtype.kind == "c":  # integers have no gaps
            metric = "sqeuclidean" if squared else "euclidean"
            return Geometry(floats, generic.SplitBackend(metric, points.columns))
    scale = scale_for(points, extent, np.float64)._replace(power=1 + squared)
    return Geometry(scale.applied(floats), generic.GappedBackend(rooted=not squared), scale=scale)


def _minkowski(points: RowBlocks, extent: Extent, options: MetricOptions) -> Geometry:
    _refuse_options(options, "p", "w")
    floats, dtype = transforms.as_floats(points, extent, narrow=False)
    scale = Scale() if dtype.kind == "c" else scale_for(points, extent, dtype, to_one=True)
    backend = generic.MinkowskiBackend(points.columns, options)
    return Geometry(scale.applied(floats), backend, scale=scale)


def _without_kernel(points: RowBlocks, metric: str, options: MetricOptions) -> Geometry:
    points = transforms.as_dtype(
        points, bool if metric in generic.BooleanBackend.FORMULAS else float
    )
    if metric == "haversine":
        _refuse_options(options)
        if points.columns != 2:
            raise ValueError(
                f"haversine needs 2 columns, latitude and longitude, not {points.columns}."
            )
        list(points.stream(_require_radians, lambda span: (span.start,), light=True))
        return Geometry(points, generic.HaversineBackend())
    backend, row = generic.SciPyBackend(metric, points.columns, options), points.take(slice(0, 1))
    try:
        backend.table(row, row)
    except TypeError:
        _refuse_options(options)
    return Geometry(points, backend)


def _require_radians(block: Floats, first: int) -> None:
    for row, column in np.argwhere(np.abs(block) > _RADIANS)[:1]:
        raise ValueError(
            f"haversine needs latitude and longitude in radians, in that order, but row "
            f"{first + row} has a {('latitude', 'longitude')[column]} of {block[row, column]:g}. "
            "Convert degrees with numpy.radians(X)."
        )


def _refuse_options(options: MetricOptions, *known: str) -> None:
    if unknown := sorted(set(options) - set(known)):
        raise ValueError(f"This metric does not take {', '.join(unknown)}.")
