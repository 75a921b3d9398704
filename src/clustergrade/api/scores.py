"""One function per index, with scikit-learn's names and arguments. All are exact but one.

``X`` is an array, a list of rows, a sparse matrix, a data frame, a memory-mapped or Dask array,
or a PyTorch tensor. ``labels`` may be of any type. The label ``noise`` marks rows that belong to
no cluster, and ``noise=None`` makes it an ordinary one. ``sample_weight`` holds counts.
"""

import numbers
from collections.abc import Hashable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from clustergrade.api.types import Seed
from clustergrade.config import config_context
from clustergrade.distances.partition import Partition
from clustergrade.distances.space import MetricSpace
from clustergrade.distances.summaries.moments import are_sound
from clustergrade.indices.calinski_harabasz import calinski_harabasz
from clustergrade.indices.davies_bouldin import davies_bouldin
from clustergrade.indices.dbcv import dbcv
from clustergrade.indices.dunn import dunn
from clustergrade.indices.graph.links import NEIGHBOURS
from clustergrade.indices.graph.modularity import modularity
from clustergrade.indices.graph.neighbour_purity import neighbour_purity
from clustergrade.indices.inertia import inertia
from clustergrade.indices.preconditions import checked_partition
from clustergrade.indices.silhouette import silhouette, silhouettes
from clustergrade.indices.silhouette_estimate import Estimate, estimate
from clustergrade.indices.silhouette_sample import subsampled_silhouette
from clustergrade.inputs.arrays.labels import as_weights, check_alignment, encode_labels
from clustergrade.parallel.executor import thread_count
from clustergrade.utils.typing import Floats, Metric, MetricOptions


def silhouette_score(
    X: object,
    labels: object,
    *,
    metric: Metric = "euclidean",
    sample_size: int | None = None,
    random_state: Seed = None,
    noise: Hashable = -1,
    sample_weight: ArrayLike | None = None,
    **kwds: object,
) -> float:
    """The mean silhouette, from -1 to 1; higher is better (Rousseeuw, 1987).

    A row's silhouette is (b - a) / max(a, b), where a is its mean distance to the other rows of
    its cluster and b its lowest mean distance to another cluster. Noise and clusters of one
    score 0. ``metric`` is a name, a function or ``"precomputed"``, and ``kwds`` go to it.
    ``sample_size`` scores a stratified sample; ``silhouette_estimate`` also gives an error bar.

    >>> X = [[1, 1], [1, 2], [2, 1], [8, 8], [9, 8], [8, 9]]
    >>> round(silhouette_score(X, [0, 0, 0, 1, 1, 1]), 4)
    0.8853
    """
    if sample_size is not None and not (
        isinstance(sample_size, numbers.Integral) and sample_size > 0
    ):
        raise ValueError(f"sample_size must be a whole number above 0, not {sample_size!r}.")
    with _jobs(kwds):
        groups = _grouped(X, labels, noise, sample_weight, metric, kwds)
        if sample_size is None:
            return silhouette(groups)
        return subsampled_silhouette(groups, sample_size, _generator(random_state))


def silhouette_samples(
    X: object,
    labels: object,
    *,
    metric: Metric = "euclidean",
    noise: Hashable = -1,
    sample_weight: ArrayLike | None = None,
    **kwds: object,
) -> Floats:
    """Each row's silhouette; see ``silhouette_score``. A row of weight 0 gets 0.

    >>> silhouette_samples([[0], [2], [9], [11]], ["a", "a", "b", "b"]).tolist()
    [0.8, 0.75, 0.75, 0.8]
    """
    with _jobs(kwds):
        return silhouettes(_grouped(X, labels, noise, sample_weight, metric, kwds)).value


def silhouette_estimate(
    X: object,
    labels: object,
    *,
    metric: Metric = "euclidean",
    tolerance: float = 1e-3,
    confidence: float = 0.99,
    random_state: Seed = None,
    noise: Hashable = -1,
    **kwds: object,
) -> Estimate:
    """The mean silhouette to within ``tolerance``, in time linear in the rows.

    The result has ``value``, ``low`` and ``high``. All three are the exact score wherever that
    is cheaper.

    >>> found = silhouette_estimate([[0], [2], [9], [11]], ["a", "a", "b", "b"])
    >>> round(found.value, 3), found.high - found.low
    (0.775, 0.0)
    """
    if not tolerance > 0:
        raise ValueError(f"tolerance must be above 0, not {tolerance}.")
    if not 0 < confidence < 1:
        raise ValueError(f"confidence must lie between 0 and 1, such as 0.99, not {confidence}.")
    with _jobs(kwds):
        groups = _grouped(X, labels, noise, None, metric, kwds)
        found = estimate(groups, tolerance, confidence, _generator(random_state))
        return found or Estimate(*[silhouette(groups)] * 3)


def davies_bouldin_score(
    X: object, labels: object, *, noise: Hashable = -1, sample_weight: ArrayLike | None = None
) -> float:
    """From 0 to infinity; lower is better (Davies and Bouldin, 1979).

    The mean over clusters of the largest (σᵢ + σⱼ) / d(cᵢ, cⱼ), where σ is the mean Euclidean
    distance to the centroid c.

    >>> davies_bouldin_score([[0], [2], [10], [12]], [0, 0, 1, 1])
    0.2
    """
    return davies_bouldin(_about_centroids(X, labels, noise, sample_weight))


def calinski_harabasz_score(
    X: object, labels: object, *, noise: Hashable = -1, sample_weight: ArrayLike | None = None
) -> float:
    """From 0 to infinity; higher is better (Caliński and Harabasz, 1974).

    The sum of squares between clusters over that within them, each per degree of freedom.

    >>> calinski_harabasz_score([[0], [2], [10], [12]], [0, 0, 1, 1])
    50.0
    """
    return calinski_harabasz(_about_centroids(X, labels, noise, sample_weight))


def dunn_score(
    X: object,
    labels: object,
    *,
    metric: Metric = "euclidean",
    separation: str = "single",
    diameter: str = "complete",
    noise: Hashable = -1,
    sample_weight: ArrayLike | None = None,
    **kwds: object,
) -> float:
    """From 0 to infinity; higher is better (Dunn, 1974).

    The smallest separation of two clusters over the largest diameter of one. ``separation`` is
    their closest pair (``"single"``), their farthest (``"complete"``), the ``"average"`` pair or
    the gap between the ``"centroid"``s. ``diameter`` is the widest pair (``"complete"``), the
    ``"average"`` pair, or twice the mean distance to the ``"centroid"``.

    >>> dunn_score([[0], [2], [10], [12]], [0, 0, 1, 1])
    4.0
    """
    with _jobs(kwds):
        return dunn(_grouped(X, labels, noise, sample_weight, metric, kwds), separation, diameter)


def inertia_score(
    X: object, labels: object, *, noise: Hashable = -1, sample_weight: ArrayLike | None = None
) -> float:
    """The sum of squared distances to the centroids, which k-means lowers. It falls as k grows.

    >>> inertia_score([[0], [2], [10], [12]], [0, 0, 1, 1])
    4.0
    """
    return inertia(_about_centroids(X, labels, noise, sample_weight))


def dbcv_score(X: object, labels: object, *, noise: Hashable = -1) -> float:
    """Density-based clustering validation, from -1 to 1; higher is better (Moulavi et al., 2014).

    It suits clusters of any shape. Each scores (gap - step) / max(gap, step), where step is the
    widest inside it and gap the narrowest to another, both by mutual reachability on squared
    Euclidean distances. The result is the mean over rows; noise and clusters of one score 0.

    >>> dbcv_score([[0], [1], [3], [4]], [0, 0, 1, 1])
    0.75
    """
    return dbcv(_grouped(X, labels, noise, None))


def neighbour_purity_score(
    X: object,
    labels: object,
    *,
    metric: Metric = "euclidean",
    n_neighbors: int = NEIGHBOURS,
    noise: Hashable = -1,
    sample_weight: ArrayLike | None = None,
    **kwds: object,
) -> float:
    """From 0 to 1; higher is better, and merging clusters never lowers it.

    The mean over rows of the share of a row's ``n_neighbors`` nearest that carry its label. Rows
    tied for the last place share it. Noise scores 0, and is nobody's neighbour.

    >>> neighbour_purity_score([[0], [1], [2], [9]], [0, 0, 1, 1], n_neighbors=1)
    0.625
    """
    with _jobs(kwds):
        groups = _grouped(X, labels, noise, sample_weight, metric, kwds)
        return neighbour_purity(groups, n_neighbors)


def modularity_score(
    X: object,
    labels: object,
    *,
    metric: Metric = "euclidean",
    n_neighbors: int = NEIGHBOURS,
    resolution: float = 1.0,
    noise: Hashable = -1,
    sample_weight: ArrayLike | None = None,
    **kwds: object,
) -> float:
    """Newman's modularity, from -0.5 to 1 at resolution 1; higher is better.

    The graph links two rows when either is among the other's ``n_neighbors`` nearest. The score
    is the share of links inside clusters, less ``resolution`` times the share that chance gives.

    >>> modularity_score([[0], [1], [8], [9]], [0, 0, 1, 1], n_neighbors=1)
    0.5
    """
    with _jobs(kwds):
        groups = _grouped(X, labels, noise, sample_weight, metric, kwds)
        return modularity(groups, n_neighbors, resolution)


def _about_centroids(
    X: object, labels: object, noise: Hashable, weights: ArrayLike | None
) -> Partition:
    """These scores only read the data once or twice, so a pass just to check it is worth saving."""
    groups = _grouped(X, labels, noise, weights, options={"scan": False})
    return groups if are_sound(groups) else _grouped(X, labels, noise, weights)


def _grouped(
    X: object,
    labels: object,
    noise: Hashable,
    weights: ArrayLike | None,
    metric: Metric = "euclidean",
    options: MetricOptions | None = None,
) -> Partition:
    codes, counts = (
        encode_labels(labels, noise).codes,
        None if weights is None else as_weights(weights),
    )
    space = MetricSpace(X, metric, counts=counts, **options or {})
    check_alignment(X, labels)
    if counts is not None:
        check_alignment(X, weights, "weights")
    return checked_partition(space, codes, counts)


def _jobs(options: dict[str, Any]) -> AbstractContextManager[None]:
    """Take scikit-learn's own keywords out of the metric's. Memory is always small here."""
    options.pop("working_memory", None)
    jobs = options.pop("n_jobs", None)
    if jobs is None:
        return nullcontext()
    return config_context(threads=jobs if jobs >= 0 else max(1, thread_count() + 1 + jobs))


def _generator(seed: Seed) -> np.random.Generator:
    if isinstance(seed, np.random.RandomState):
        seed = seed.randint(2**31)
    return np.random.default_rng(seed)
