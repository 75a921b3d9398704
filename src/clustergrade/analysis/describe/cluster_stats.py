"""Per-row silhouettes summed up by cluster, in memory linear in the rows."""

import re
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from clustergrade.inputs.arrays.labels import NOISE, Labels, tally
from clustergrade.utils.typing import Doubles, Floats, Integers, Mask

if TYPE_CHECKING:
    from clustergrade.indices.scoresheet import Scoresheet
    from clustergrade.indices.silhouette import Silhouettes

# Below this silhouette a row's own cluster is not even a tenth nearer than the next one, so a
# small change in the data could move it.
DOUBTFUL_BELOW = 0.1
# Steps in the outline of one cluster's silhouettes: more than a plot has pixels for.
OUTLINE_STEPS = 300


class Cluster(NamedTuple):
    """One cluster. ``nearest`` is the next best cluster for most of its rows.

    ``size`` counts rows; the shares and means follow their weights.
    """

    name: Hashable
    size: int
    share: float
    silhouette: float
    negative: float
    doubtful: float
    scatter: float | None
    nearest: Hashable
    neighbour_purity: float | None = None
    modularity: float | None = None  # its term of the sum


class ByRow(NamedTuple):
    """The figures of a scoresheet, without the rows that they came from."""

    codes: Integers
    sizes: Integers
    silhouettes: "Silhouettes"


def natural(text: str) -> str:
    """A key that sorts "2" before "10"."""
    return re.sub(r"\d+", lambda run: run[0].zfill(20), text)


def on_rows(labels: Labels, kept: Mask) -> tuple[Integers, list[Hashable]]:
    """Codes and names of the clusters left on the kept rows, with "2" sorted before "10"."""
    codes = labels.codes if kept.all() else labels.codes[kept]
    left = np.flatnonzero(tally(codes, NOISE, len(labels.names) + 1)[1:]).tolist()
    if all(isinstance(name, str) for name in labels.names):
        left.sort(key=lambda code: natural(labels.names[code]))
    if left != list(range(len(labels.names))):
        # NOISE is -1, and so reads the extra last entry.
        renumbered = np.full(len(labels.names) + 1, NOISE, np.int32)
        renumbered[left] = np.arange(len(left))
        codes = renumbered[codes]
    return codes, [labels.names[code] for code in left]


def summarise_clusters(sheet: "Scoresheet", names: Sequence[Hashable]) -> list[Cluster]:
    clustered = sheet.codes >= 0 if sheet.codes.min() < 0 else slice(None)
    codes = sheet.codes[clustered]
    values = sheet.silhouettes.value[clustered]
    k = len(names)
    sizes = np.bincount(codes, minlength=k)
    weights = None if sheet.weights is None else sheet.weights[clustered]
    totals = sizes if weights is None else np.bincount(codes, weights, k)
    means = [
        (np.bincount(codes, each if weights is None else each * weights, k) / totals).tolist()
        for each in (values, values < 0, values < DOUBTFUL_BELOW)
    ]
    nearest = _commonest(codes, sheet.silhouettes.neighbour[clustered], k, weights)
    columns = (
        names,
        sizes.tolist(),
        sheet.shares.tolist(),
        *means,
        _listed(sheet.scatter, k),
        [names[code] for code in nearest],
        _listed(sheet.by_cluster("neighbour_purity"), k),
        _listed(sheet.by_cluster("modularity"), k),
    )
    return [Cluster(*fields) for fields in zip(*columns, strict=True)]


def _listed(values: Floats | None, k: int) -> Sequence[float | None]:
    return [None] * k if values is None else values.tolist()


def _commonest(codes: Integers, neighbours: Integers, k: int, weights: Floats | None) -> Integers:
    """The commonest neighbour of each cluster, counting only the pairs that occur."""
    each = codes.astype(np.int64) * k + neighbours
    pairs, counts = np.unique(each, return_counts=True)
    if weights is not None:
        counts = np.bincount(pairs.searchsorted(each), weights)
    own, other = np.divmod(pairs, k)
    order = np.lexsort((-counts, own))
    return np.asarray(other[order][np.searchsorted(own[order], np.arange(k))])


def largest(sizes: Sequence[float], limit: int) -> list[int]:
    """The places of the ``limit`` largest sizes, in their own order."""
    return sorted(np.argsort(np.negative(sizes), kind="stable")[:limit].tolist())


def outlines(sheet: ByRow, shown: Sequence[int]) -> list[Doubles]:
    """Each shown cluster's silhouettes from best to worst, thinned evenly; both ends are kept."""
    result = []
    for code in shown:
        values = np.sort(sheet.silhouettes.value[sheet.codes == code])[::-1]
        steps = np.linspace(0, len(values) - 1, min(len(values), OUTLINE_STEPS))
        result.append(values[steps.round().astype(int)])
    return result


def overlap(sheet: ByRow, shown: Sequence[int]) -> Doubles:
    """At [i, j], the share of cluster i's rows that are doubtful and have j as next best."""
    doubtful = (sheet.silhouettes.value < DOUBTFUL_BELOW) & (sheet.codes >= 0)
    count = len(shown)
    # Clusters that are not shown share one extra slot, which is cut off at the end.
    slot = np.full(len(sheet.sizes), count)
    slot[list(shown)] = np.arange(count)
    pairs = slot[sheet.codes[doubtful]] * (count + 1) + slot[sheet.silhouettes.neighbour[doubtful]]
    counts = np.bincount(pairs, minlength=(count + 1) ** 2).reshape(count + 1, count + 1)
    return np.asarray(counts[:count, :count] / sheet.sizes[list(shown), None], dtype=np.float64)
