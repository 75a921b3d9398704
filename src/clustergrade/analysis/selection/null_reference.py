"""What k-means scores on look-alike data without groups, for the plot against k."""

from collections.abc import Sequence

import numpy as np
from scipy.special import ndtri
from sklearn.cluster import KMeans

from clustergrade.analysis.geometry.subsample import WorkingSample
from clustergrade.distances.space import MetricSpace
from clustergrade.indices.scoresheet import Scoresheet
from clustergrade.parallel.executor import run
from clustergrade.utils.typing import Doubles

# Silhouettes of this many rows vary by about 0.01, and need no compiled code.
_ROWS = 800


def baseline(sample: WorkingSample, ks: Sequence[int]) -> dict[str, dict[int, float]]:
    """Each index at each k, where it is on the same scale as the candidates'."""
    projection = sample.projection
    if projection is None or projection.axes is not None or projection.on_sphere:
        return {}
    twin = _look_alike(sample.rows[:_ROWS], np.random.default_rng(sample.seed))
    ks = [k for k in ks if k < len(np.unique(twin, axis=0))]
    nulls = dict(zip(ks, run(_scores, ks, (twin, sample.seed), title="Baseline"), strict=True))
    with np.errstate(over="ignore"):
        total = float(sample.rows.var(axis=0).sum() * sample.total * np.square(projection.unit))
    return {
        "silhouette": {k: null[0] for k, null in nulls.items()},
        "davies_bouldin": {k: null[1] for k, null in nulls.items() if null[1]},
        "calinski_harabasz": {
            k: (1 / null[2] - 1) * (sample.total - k) / (k - 1) for k, null in nulls.items()
        },
        "inertia": {k: null[2] * total for k, null in nulls.items()},
    }


def _look_alike(rows: Doubles, generator: np.random.Generator) -> Doubles:
    """A Gaussian copula: each column's own values and the same rank correlations, in one group."""
    count, ordered = len(rows), np.sort(rows, axis=0)
    scores = ndtri((rows.argsort(axis=0).argsort(axis=0) + 1) / (count + 1))
    drawn = generator.standard_normal((count, count)) @ scores
    return np.take_along_axis(ordered, drawn.argsort(axis=0).argsort(axis=0), axis=0)


def _scores(shared: tuple[Doubles, int], k: int) -> tuple[float, float, float]:
    """The silhouette, Davies-Bouldin, and the share of the variance that lies inside clusters."""
    rows, seed = shared
    model = KMeans(k, n_init=1, random_state=seed).fit(rows)
    sheet = Scoresheet(MetricSpace(rows), model.labels_)
    within = float(model.inertia_ / (rows.var(axis=0).sum() * len(rows)))
    return (
        sheet.score("silhouette").value or 0.0,
        sheet.score("davies_bouldin").value or 0.0,
        within,
    )
