"""Bounds on a row's mean Euclidean distance to a cluster, from its distance to the centroid.

Let u be the row and y the cluster's rows, both less the centroid, and Z = |u - y|². Then

    E Z = |u|² + E|y|²        Var Z = 4 u'Σu - 4 u·E[|y|² y] + Var|y|²

and by Jensen's and Hölder's inequalities the squared mean distance lies between
max(|u|², E Z / (1 + Var Z / (E Z)²)) and E Z. Any upper bound on Var Z keeps that true.
"""

from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

from clustergrade.distances.partition import Partition, by_cluster
from clustergrade.distances.row_blocks import Block, cut
from clustergrade.distances.summaries.centroids import Centroids, centroids
from clustergrade.distances.summaries.moments import Centres, centres, variances
from clustergrade.parallel.executor import run
from clustergrade.utils.typing import Floats, Integers

# Covers the rounding in the centroids and in the tables of squares, which is near 1e-11.
_SLACK = 1e-9
# Up to this side, solving for all eigenvalues is quick.
_SOLVED_WHOLE = 64
# On a flat spectrum, this many power steps come within this factor of the largest eigenvalue.
_POWER_STEPS, _GUESS_MARGIN = 16, 1.1
_SPAN_VALUES = 1 << 21


class Bounds(NamedTuple):
    centroids: Centroids
    variance: Floats
    slope: Floats  # Var Z is at most slope |u|² + base
    base: Floats

    def squared(self, block: Block) -> tuple[Floats, Floats]:
        """Lower and upper bounds on the squared mean distance, as clusters × rows."""
        squares = self.centroids.squares_to(block, self.variance)
        upper = squares + self.variance[:, None]
        lower = squares * self.slope[:, None]
        lower += self.base[:, None]
        with np.errstate(all="ignore"):
            lower /= upper * upper
            lower += 1
            np.divide(upper, lower, out=lower)
        np.fmax(lower, squares, out=lower)
        lower *= 1 - _SLACK
        upper *= 1 + _SLACK
        return lower, upper


def bounds_for(partition: Partition, stored_order: bool = False) -> Bounds:
    """One more pass. ``stored_order`` reads the rows as they lie, for data not in memory."""
    points, variance = partition.space.points, variances(partition)
    if points.sparse:
        # A covariance of so many columns is out of reach, which leaves Jensen's bounds.
        return Bounds(
            centroids(partition), variance, np.zeros(partition.k), np.full(partition.k, np.inf)
        )
    if points.columns > _SOLVED_WHOLE:
        import_module("scipy.linalg")  # its BLAS must be loaded before the pool can limit it
    shared = centres(partition), variance
    if stored_order:
        spans = points.stream(_span_shapes, lambda span: (*partition.labels_at(span), *shared))
        shapes = (shape for _, found in spans for shape in found)
    else:
        resident = partition.space.pairs.points

        def of_span(_: None, task: tuple[int, slice]) -> tuple[int, Floats]:
            rows = partition.rows(task[1])
            return task[0], _shape(resident.take(rows.numbers), rows.weights, task[0], *shared)

        longest, starts = max(1, _SPAN_VALUES // points.columns), partition.starts
        tasks = [(j, s) for j in range(partition.k) for s in cut(starts[j + 1], longest, starts[j])]
        shapes = (shape for shape in run(of_span, tasks))
    sums = np.zeros((partition.k, points.columns + 2))
    for cluster, shape in shapes:
        sums[cluster] += shape
    sums /= partition.sizes[:, None]
    widest, unevenness, skew = sums[:, 0], sums[:, 1], np.linalg.norm(sums[:, 2:], axis=1)
    # 4 |u| skew is at most 2 skew (|u|² / r + r) for any r; rows that matter lie near 1.5.
    slope, base = 4 * widest + 2 * skew / 1.5, unevenness + 2 * skew * 1.5
    # The floor stands in for a fourth power that has underflowed.
    return Bounds(centroids(partition), variance, slope * variance, base * variance**2 + 1e-300)


def bounds_work(partition: Partition) -> float:
    """What ``bounds_for`` spends, in nominal nanoseconds.

    A cluster's product with itself takes about a quarter of that; copies and the proof, the rest.
    """
    sides = np.minimum(partition.counts, partition.space.points.columns)
    return float(partition.counts @ (2 * sides)) * partition.space.backend.cost


def _span_shapes(
    block: Block, codes: Integers, weights: Floats, centre: Centres, variance: Floats
) -> list[tuple[int, Floats]]:
    return [
        (
            j,
            _shape(
                block.take(at, axis=0), weights[at] if len(weights) else None, j, centre, variance
            ),
        )
        for j, at in by_cluster(codes, len(variance))
    ]


def _shape(
    rows: Block, weights: Floats | None, cluster: int, centre: Centres, variance: Floats
) -> Floats:
    """What some rows add to Σ's largest eigenvalue, to Var|y|² and to E[|y|² y], where E|y|² = 1.

    The largest eigenvalue of a sum is at most the sum of the largest, so parts may be added.
    """
    if not variance[cluster]:
        return np.zeros(rows.shape[1] + 2)
    # On wide rows float32 halves the time, and the bound allows for its rounding.
    dtype = np.float32 if rows.itemsize == 4 or rows.shape[1] > _SOLVED_WHOLE else np.float64
    rows -= centre.anchors[cluster].astype(rows.dtype)
    rows -= centre.offsets[cluster].astype(rows.dtype)
    rows *= rows.dtype.type(variance[cluster] ** -0.5)
    y = rows.astype(dtype, copy=False)
    # As E y = 0, the skew is also E[(|y|² - 1) y], whose parts are smaller.
    excess = np.einsum("ij,ij->i", y, y) - 1
    weighed = excess if weights is None else excess * weights.astype(dtype)
    unevenness, skew = weighed @ excess, weighed @ y
    if weights is not None:
        y *= np.sqrt(weights).astype(dtype)[:, None]
    count = len(y) if weights is None else weights.sum()
    rounding = (min(y.shape) + max(y.shape) ** 0.5) * float(np.finfo(dtype).eps)
    widest = _largest_eigenvalue_bound(y) + rounding * (count + weighed.sum())
    return np.concatenate([[widest, unevenness + rounding * (count + unevenness)], skew])


def _largest_eigenvalue_bound(y: Floats) -> float:
    """Of y'y. For a large matrix G, guess t and prove it: t - G has a Cholesky factor."""
    gram = y.T @ y if len(y) >= y.shape[1] else y @ y.T
    if len(gram) <= _SOLVED_WHOLE:
        return float(np.linalg.eigvalsh(gram)[-1])
    from scipy.linalg import lapack

    cholesky: Any = lapack.spotrf if gram.itemsize == 4 else lapack.dpotrf
    trace = float(gram.trace())
    vector, guess = gram[gram.diagonal().argmax()], 0.0
    for _ in range(_POWER_STEPS if trace else 0):
        vector = gram @ (vector / np.linalg.norm(vector))
        guess = float(np.linalg.norm(vector))
    while 0 < (guess := guess * _GUESS_MARGIN) < trace:
        difference = -gram
        difference.flat[:: len(gram) + 1] += guess
        if not cholesky(difference.T, clean=False, overwrite_a=True)[1]:
            return guess
    return trace
