"""Rousseeuw's silhouette: how much nearer a row is to its own cluster than to the next."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from clustergrade.distances.mean_distances.plan import mean_distances
from clustergrade.distances.mean_distances.result import Means
from clustergrade.distances.partition import Partition
from clustergrade.indices.preconditions import total_weight
from clustergrade.indices.weights import survey_weights
from clustergrade.inputs.arrays.labels import NOISE
from clustergrade.utils.typing import Floats, Integers


class Silhouettes(NamedTuple):
    """A row per input row. Noise scores 0, and has no distances and no neighbour."""

    value: Floats
    own: Floats  # a: the mean distance to the other rows of the cluster
    other: Floats  # b: the lowest mean distance to another cluster
    neighbour: Integers  # that other cluster
    exact: bool


def widths(
    own: Floats, b: Floats, codes: Integers, sizes: Floats, itself: Floats | None = None
) -> tuple[Floats, Floats]:
    """s and a, where ``own`` is a mean that still counts the row itself: once, or by ``itself``."""
    # The last entry serves noise, whose code is -1.
    if itself is None:
        correction = np.append(np.where(sizes > 1, sizes / (sizes - 1).clip(1), 0), 0).take(codes)
    else:
        whole = np.append(sizes, 0).take(codes)
        correction = np.divide(whole, whole - itself, out=np.zeros(len(own)), where=whole > itself)
    a = own * correction
    larger = np.maximum(a, b)
    defined = (correction > 0) & (larger > 0)
    return np.divide(b - a, larger, out=np.zeros(len(a)), where=defined), a


def widths_at(partition: Partition, rows: slice | Integers, means: Means) -> tuple[Floats, Floats]:
    """A count stands for copies that are the row's neighbours; a survey weight is all its own."""
    weights = survey_weights(partition)
    itself = None if weights is None else weights[rows]
    return widths(means.own, means.other, partition.codes[rows], partition.sizes, itself)


def silhouette(partition: Partition) -> float:
    total = 0.0
    for span, means in mean_distances(partition):
        s, _ = widths_at(partition, span, means)
        total += float((s if partition.weights is None else s * partition.weights[span]).sum())
    return total / total_weight(partition)


def silhouettes(partition: Partition) -> Silhouettes:
    return gather(partition, mean_distances(partition), exact=True)


def gather(partition: Partition, spans: Iterable[tuple[slice, Means]], exact: bool) -> Silhouettes:
    count, in_units = partition.space.rows, partition.space.in_units
    rows = Silhouettes(
        np.empty(count), np.empty(count), np.empty(count), np.empty(count, np.int32), exact
    )
    for span, means in spans:
        noise = partition.codes[span] == NOISE
        rows.value[span], a = widths_at(partition, span, means)
        rows.own[span] = np.where(noise, np.nan, in_units(a))
        rows.other[span] = np.where(noise, np.nan, in_units(means.other))
        rows.neighbour[span] = np.where(noise, NOISE, means.neighbour)
    return rows
