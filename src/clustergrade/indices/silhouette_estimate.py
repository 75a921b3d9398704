"""The silhouette of very many rows, with an interval.

Every row gets a cheap proxy. The mean proxy is corrected by the exact values of a sample, which
is stratified by cluster and by how wrong each proxy can be at worst.
"""

import math
from itertools import product
from typing import NamedTuple

import numpy as np

from clustergrade.distances.mean_distances import approximate
from clustergrade.distances.mean_distances.approximate import (
    ApproximateMeans,
    over_approximate_means,
)
from clustergrade.distances.mean_distances.plan import exact_work
from clustergrade.distances.mean_distances.result import Means
from clustergrade.distances.partition import Partition, grouping_order
from clustergrade.distances.row_blocks import cut
from clustergrade.distances.tile_evaluator import WeightedRows
from clustergrade.indices.silhouette import Silhouettes, gather, widths, widths_at
from clustergrade.inputs.arrays.labels import tally
from clustergrade.utils.typing import Floats, Integers

# A proxy's greatest possible error is classed in half-octaves down from 2, the whole range.
_CLASSES = 32
_CLASS_ERRORS = 2 * 0.5 ** (np.arange(_CLASSES) / 2)
# Fewer draws than these say too little about a variance: in all, and in one stratum.
_FEWEST_DRAWS, _FEWEST_PER_STRATUM = 200, 3
# Each of the margin's two parts is planned to be this share of the tolerance, so that a second
# sample is nearly always the last.
_AIM = 0.6
# What an estimate costs however small the data, in nominal nanoseconds.
_OVERHEAD = 1e7


class Estimate(NamedTuple):
    """The exact score lies between ``low`` and ``high``, at the confidence that was asked for."""

    value: float
    low: float
    high: float

    @property
    def margin(self) -> float:
        """0 when the value is exact."""
        return max(self.high - self.value, self.value - self.low)


def estimate(
    partition: Partition, tolerance: float, confidence: float, random: np.random.Generator
) -> Estimate | None:
    """None where the exact score is cheaper."""
    spare = exact_work(partition) / 2 - approximate.guide_work(partition) - _OVERHEAD
    affordable = spare / (partition.counts.sum() * partition.space.backend.cost)
    if affordable < _FEWEST_DRAWS:
        return None
    return by_sampling(partition, tolerance, confidence, random, affordable)


def by_sampling(
    partition: Partition,
    tolerance: float,
    confidence: float,
    random: np.random.Generator,
    most_draws: float = math.inf,
) -> Estimate | None:
    """None if it would take more than ``most_draws`` rows."""
    approximate.guide(partition, random)
    proxy_total, strata = 0.0, np.empty(partition.space.rows, np.int32)
    # A weighted mean is the plain mean of the values times these.
    factors = None if partition.weights is None else partition.weights / partition.weights.mean()
    heaviest = 1.0 if factors is None else float(factors.max())
    for span, (proxy, found) in over_approximate_means(partition, _stratify):
        proxy_total += float((proxy if factors is None else proxy * factors[span]).sum())
        strata[span] = found if factors is None else _lightened(found, factors[span] / heaviest)
    counts = tally(strata, -1, partition.k * _CLASSES + 1)[1:]
    order, live = grouping_order(strata, counts), np.flatnonzero(counts)
    counts, starts = counts[live], (np.cumsum(counts) - counts)[live]
    shares = counts / partition.space.rows
    stakes = shares * heaviest * _CLASS_ERRORS[live % _CLASSES]
    # Rows that are rare enough to escape the sample can still move the mean by this much per draw.
    escape = -math.log(1 - confidence)
    wanted = max(_FEWEST_DRAWS, escape * stakes.sum() / (_AIM * tolerance))
    while True:
        planned = np.ceil(wanted * stakes / stakes.sum()).clip(_FEWEST_PER_STRATUM)
        draws = np.minimum(planned, counts).astype(int)
        if draws.sum() > most_draws:
            return None
        # Each round draws afresh: the last one only fixed the size.
        places = [
            at + random.choice(n, m, replace=False)
            for at, n, m in zip(starts, counts, draws, strict=True)
        ]
        rows = order[np.concatenate(places)]
        errors = _proxy_errors(partition, rows) * (1 if factors is None else factors[rows])
        correction, sampling = _stratified_mean(errors, draws, counts, shares, confidence)
        margin = math.hypot(sampling, escape * (stakes / draws)[draws < counts].max(initial=0))
        if margin <= tolerance:
            value = min(max(proxy_total / partition.space.rows + correction, -1.0), 1.0)
            return Estimate(value, max(value - margin, -1.0), min(value + margin, 1.0))
        wanted *= max(2.0, (sampling / (_AIM * tolerance)) ** 2)


def rough_silhouettes(partition: Partition) -> Silhouettes:
    """Every row's proxy."""
    return gather(partition, over_approximate_means(partition, _as_means, True), exact=False)


def _as_means(rough: ApproximateMeans, codes: Integers, sizes: Floats) -> Means:
    return Means(*rough[:3])  # type: ignore[arg-type]


def _stratify(rough: ApproximateMeans, codes: Integers, sizes: Floats) -> tuple[Floats, Integers]:
    proxy, _ = widths(rough.own, rough.other, codes, sizes)
    classes = np.zeros(len(codes), np.int32)
    if rough.low and rough.high:
        # The silhouette falls with a and rises with b.
        worst, _ = widths(rough.high[0], rough.low[1], codes, sizes)
        best, _ = widths(rough.low[0], rough.high[1], codes, sizes)
        error = np.maximum(best - proxy, proxy - worst).clip(_CLASS_ERRORS[-1])
        classes = (2 * np.log2(2 / error)).astype(np.int32).clip(0, _CLASSES - 1)
    return proxy, np.where(codes < 0, -1, codes * _CLASSES + classes)


def _lightened(strata: Integers, share_of_heaviest: Floats) -> Integers:
    """A light row's error counts for less, so it moves to a later class of its cluster."""
    steps = (-2 * np.log2(share_of_heaviest.clip(_CLASS_ERRORS[-1]))).astype(np.int32)
    return np.asarray(strata + np.minimum(steps, _CLASSES - 1 - strata % _CLASSES))


def _proxy_errors(partition: Partition, rows: Integers) -> Floats:
    measure = approximate.means_of_rows if partition.weights is None else _weighted_means
    rough, exact = measure(partition, rows)
    proxy, _ = widths(rough.own, rough.other, partition.codes[rows], partition.sizes)
    return widths_at(partition, rows, exact)[0] - proxy


def _weighted_means(partition: Partition, rows: Integers) -> tuple[ApproximateMeans, Means]:
    space, codes = partition.space, partition.codes[rows]
    sums = np.zeros((partition.k, len(rows)))
    for j in range(partition.k):
        members = partition.members(j)
        for here, there in product(
            *(cut(n, space.backend.side) for n in (len(rows), len(members.numbers)))
        ):
            sums[j, here] += space.pairs.sums(WeightedRows(rows[here]), members.part(there), False)[
                0
            ]
    rough = approximate.approximate_means(
        space.points.take(rows), codes, approximate.guide(partition)
    )
    return rough, Means.from_table(sums / partition.sizes[:, None], codes)


def _stratified_mean(
    values: Floats, draws: Integers, counts: Integers, shares: Floats, confidence: float
) -> tuple[float, float]:
    """The mean, and Student's margin with Satterthwaite's degrees of freedom."""
    from scipy.special import stdtrit

    stratum, freedom = np.repeat(np.arange(len(draws)), draws), (draws - 1).clip(1)
    means = np.bincount(stratum, values) / draws
    variances = np.bincount(stratum, (values - means[stratum]) ** 2) / freedom
    parts = shares**2 * variances / draws * (1 - draws / counts)
    mean, variance = float((shares * means).sum()), float(parts.sum())
    if not variance:
        return mean, 0.0
    degrees = 1 / ((parts / variance) ** 2 / freedom).sum()
    return mean, float(stdtrit(degrees, (1 + confidence) / 2)) * math.sqrt(variance)
