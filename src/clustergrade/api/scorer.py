"""An index as a scorer for scikit-learn's model selection."""

import sys
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from clustergrade.analysis.noise import choosing_score
from clustergrade.api.types import Estimator
from clustergrade.distances.metrics import dispatch
from clustergrade.distances.row_blocks import take_rows
from clustergrade.distances.space import MetricSpace
from clustergrade.indices.registry import INDICES
from clustergrade.indices.scoresheet import Scoresheet
from clustergrade.inputs.arrays.labels import NOISE
from clustergrade.inputs.arrays.matrix import as_matrix
from clustergrade.parallel.executor import single_threaded_libraries
from clustergrade.utils.typing import Matrix, Metric, MetricOptions


def scorer(name: str = "silhouette", *, metric: Metric | None = None, **kwds: object) -> "Scorer":
    """An index for ``GridSearchCV(scoring=...)``. Greater is better, whichever index it is.

    Davies-Bouldin and inertia are negated. A pipeline is scored on what its last step sees. A
    fit with no score, such as one cluster or all noise, gets the worst value of the index.
    Noise is charged for as under ``by=``. ``metric`` is the estimator's own unless it is given;
    ``kwds`` go to it. What cannot be scored under it stops the search with a ValueError.

    >>> from sklearn.cluster import DBSCAN
    >>> from sklearn.model_selection import GridSearchCV
    >>> X = [[1, 1], [1, 2], [2, 1], [8, 8], [9, 8], [8, 9]]
    >>> grid, every_row = {"eps": [0.1, 2, 100]}, [(range(6), range(6))]
    >>> search = GridSearchCV(DBSCAN(min_samples=2), grid, scoring=scorer(), cv=every_row)
    >>> search.fit(X).cv_results_["mean_test_score"].round(2).tolist()
    [-1.0, 0.89, -1.0]
    """
    if name not in INDICES:
        raise ValueError(f"Unknown index {name!r}. Choose from {', '.join(INDICES)}.")
    plain = dispatch.canonical(metric or "euclidean", kwds) == ("euclidean", {})
    if INDICES[name].euclidean_only and not plain:
        raise ValueError(f"{INDICES[name].title} is defined for the Euclidean metric only.")
    return Scorer(name, metric, kwds)


@dataclass(frozen=True, eq=False)
class Scorer:
    """A class, not a closure, so that it can be pickled for ``n_jobs``."""

    name: str
    metric: Metric | None
    options: MetricOptions

    def __call__(self, estimator: Estimator, X: object, y: object = None) -> float:
        try:
            return self._score(*_last_step(estimator, X))
        except ValueError as refusal:
            if not sys._getframe(1).f_globals.get("__name__", "").startswith("sklearn."):
                raise
            # A search turns what a scorer raises into NaN, and then picks its first candidate.
            # A result that is no number makes it stop with a ValueError that quotes this one.
            return refusal  # type: ignore[return-value]

    def _score(self, estimator: Estimator, X: object) -> float:
        from clustergrade.analysis.candidates.user_estimators import encode_fitted

        index, (metric, options) = INDICES[self.name], _metric_of(estimator)
        if metric == "precomputed":
            _check_whole(as_matrix(X))
        elif self.metric is not None:
            metric, options = self.metric, self.options
        else:
            options = {**options, **self.options}
        if index.euclidean_only and dispatch.canonical(metric, options) != ("euclidean", {}):
            raise ValueError(
                f"{index.title} is defined for the Euclidean metric only, and the estimator's "
                f"is {metric!r}. Score with the silhouette or Dunn."
            )
        # Bad data is an error. Only a labeling without a score is the fit's own fault.
        space = MetricSpace(X, metric, **options)
        codes = encode_fitted(_labels(estimator, X)).codes
        try:
            value = choosing_score(Scoresheet(space, codes, exact=True), self.name).value
        except ValueError:
            value = None
        return index.direction * (index.worst if value is None else value)


def _metric_of(estimator: object) -> tuple[Metric, MetricOptions]:
    affinity = getattr(estimator, "affinity", None)
    if str(affinity).startswith("precomputed"):
        raise ValueError("The estimator takes similarities, and the indices need distances.")
    metric = getattr(estimator, "metric", None) or (
        "cosine" if affinity == "cosine" else "euclidean"
    )
    power = {"p": getattr(estimator, "p", None)} if metric == "minkowski" else {}
    return metric, power | (getattr(estimator, "metric_params", None) or {})


def _check_whole(distances: Matrix) -> None:
    if distances.shape[0] != distances.shape[1]:
        raise ValueError(
            "A fold of precomputed distances lacks those among its own rows. Fit and score on "
            "all rows: cv=[(range(n), range(n))]."
        )


def _last_step(estimator: Estimator, X: object) -> tuple[Estimator, object]:
    from sklearn.pipeline import Pipeline

    while isinstance(estimator, Pipeline):
        X = estimator[:-1].transform(X) if len(estimator) > 1 else X
        estimator = estimator[-1]
    return estimator, X


def _labels(estimator: Any, X: object) -> ArrayLike:
    """The fit's labels for these rows. A method that cannot place new rows is fitted to them."""
    from sklearn.base import clone

    if hasattr(estimator, "predict"):
        return cast(ArrayLike, estimator.predict(X))
    with single_threaded_libraries():
        if hasattr(estimator, "core_sample_indices_") and estimator.metric != "precomputed":
            return _by_core_rows(estimator, as_matrix(X))
        fresh: Estimator = clone(estimator)
        return fresh.fit_predict(X)


def _by_core_rows(dbscan: Any, matrix: Matrix) -> ArrayLike:
    """A row joins the nearest core row within eps. Fitting a fold anew would thin the density."""
    from sklearn.neighbors import NearestNeighbors

    cores = dbscan.core_sample_indices_
    if len(cores) == 0:
        return np.full(matrix.shape[0], NOISE)
    if (
        matrix.shape[0] == len(dbscan.labels_)
        and not (take_rows(matrix, cores) != dbscan.components_).sum()
    ):
        return np.asarray(dbscan.labels_)
    finder = NearestNeighbors(
        n_neighbors=1, metric=dbscan.metric, metric_params=dbscan.metric_params, p=dbscan.p or 2
    )
    distances, nearest = finder.fit(dbscan.components_).kneighbors(matrix)
    return np.where(distances[:, 0] <= dbscan.eps, dbscan.labels_[cores][nearest[:, 0]], NOISE)
