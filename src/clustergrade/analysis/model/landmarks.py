"""Coordinates under a metric that has no centres: a row's distances to a few summaries of rows."""

from collections.abc import Mapping

import numpy as np
from scipy import sparse, stats

from clustergrade.analysis.model.format import Landmarks, Option
from clustergrade.distances.backends.generic import BooleanBackend
from clustergrade.distances.metrics.dispatch import canonical
from clustergrade.distances.space import MetricSpace
from clustergrade.distances.summaries.neighbours import nearest_among
from clustergrade.inputs.arrays.blocks import dense, some_rows
from clustergrade.inputs.arrays.matrix import is_sparse
from clustergrade.utils.typing import Doubles, Integers, Mask, Matrix, MetricOptions

# Besides one for each segment, about this many trace the segments' shapes.
_LOCAL = 32
# Each is a summary of at least this many rows, and so gives none away.
_SUMMED = 10
_NEEDS_A_SUM = ("braycurtis", "jensenshannon")


def fit_landmarks(
    rows: Matrix, codes: Integers, metric: str, options: Mapping[str, object], degrees: bool
) -> Landmarks:
    """``rows`` are prepared, and none is noise."""
    rows, stored = _in_radians(rows, degrees), _options(rows, metric, options)
    segments = [np.flatnonzero(codes == code) for code in np.unique(codes)]
    share = -(-_LOCAL // len(segments))
    seeds = np.concatenate([each[some_rows(len(each), share)] for each in segments])
    space, every = MetricSpace(rows, metric, **_arguments(stored)), np.arange(len(codes))
    local = nearest_among(space, seeds, every, min(_SUMMED, max(len(codes) // 2, 2))).rows
    groups = [*(each for each in segments if len(each) >= _SUMMED), *local]
    points = np.unique([_summary(rows[each], canonical(metric, {})[0]) for each in groups], axis=0)
    return Landmarks(
        [[value or 0 for value in point] for point in points.tolist()], stored, degrees
    )


def to_landmarks(rows: Matrix, landmarks: Landmarks, metric: str) -> tuple[Doubles, Mask]:
    """Each row's distances, and whether the metric gives it any."""
    points, rows = np.array(landmarks.points, float), _in_radians(rows, landmarks.degrees)
    usable, count = _measurable(rows, metric), len(points)
    kept, found = rows[np.flatnonzero(usable)], np.zeros((len(usable), count))
    if usable.any():
        both = (
            sparse.vstack([sparse.csr_array(points), kept])
            if is_sparse(kept)
            else np.vstack([points, kept])
        )
        space = MetricSpace(both, metric, **_arguments(landmarks.options))
        table = space.pairs.table(np.arange(count, space.rows), np.arange(count))
        found[usable] = space.in_units(table)
    return found, usable & np.isfinite(found).all(axis=1)


def _in_radians(rows: Matrix, degrees: bool) -> Matrix:
    return np.radians(dense(rows).astype(float)) if degrees else rows


def _measurable(rows: Matrix, metric: str) -> Mask:
    low, high = (dense(each).ravel() for each in (rows.min(axis=1), rows.max(axis=1)))
    if metric == "nan_euclidean":
        return np.asarray(~np.isnan(dense(rows)).all(axis=1))
    if metric == "haversine":
        return np.asarray(
            (np.abs(dense(rows)) <= np.array([np.pi / 2, 2 * np.pi], np.float32)).all(axis=1)
        )
    if metric in _NEEDS_A_SUM:
        return np.asarray((low < 0) | (high > 0))
    return np.asarray(low < high if metric == "correlation" else low <= high)


def _options(rows: Matrix, metric: str, given: Mapping[str, object]) -> dict[str, Option]:
    """A metric that is fitted to the data must not be fitted anew to later rows."""
    options = {name: value for name, value in given.items() if value is not None}
    if metric == "seuclidean" and "V" not in options:
        variances = dense(rows).var(axis=0, ddof=1, dtype=float)
        options["V"] = np.where(variances > 0, variances, 1)
    if metric == "mahalanobis" and "VI" not in options:
        spreads = dense(rows).std(axis=0, dtype=float)
        spreads[spreads == 0] = 1  # so that no unit decides which directions count as empty
        related = np.atleast_2d(np.cov(dense(rows) / spreads, rowvar=False))
        options["VI"] = np.linalg.pinv(related, hermitian=True) / np.outer(spreads, spreads)
    # JSON has neither NaN, which is a default, nor infinity, for which a vast power will do.
    arrays = {name: np.asarray(value, float) for name, value in options.items()}
    return {name: np.nan_to_num(a).tolist() for name, a in arrays.items() if not np.isnan(a).all()}


def _arguments(options: Mapping[str, Option]) -> MetricOptions:
    return {name: np.array(v) if isinstance(v, list) else v for name, v in options.items()}


def _summary(rows: Matrix, metric: object) -> Doubles:
    """A mean, or where only equality counts the commonest values."""
    if metric in BooleanBackend.FORMULAS:
        shares = np.ravel((rows != 0).mean(axis=0))
        commonest = np.argsort(-shares, kind="stable")[: round(shares.sum())]
        return np.isin(np.arange(len(shares)), commonest).astype(float)
    if metric == "hamming":
        return np.asarray(stats.mode(dense(rows).astype(float)).mode, float)
    if is_sparse(rows):
        return np.ravel(rows.mean(axis=0)).astype(float)
    present = np.count_nonzero(rows == rows, axis=0).clip(1)
    return np.asarray(np.nansum(rows, axis=0, dtype=float) / present)
