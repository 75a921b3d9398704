"""The user's own estimators: copied, seeded and fitted."""

from collections.abc import Hashable, Sequence
from functools import partial
from inspect import signature
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from clustergrade.analysis.candidates.fit import Algorithm, Clustering, Setting, each_k
from clustergrade.analysis.geometry.subsample import WorkingSample
from clustergrade.inputs.arrays.labels import NOISE, Labels, encode_labels
from clustergrade.utils.typing import Integers, Matrix

UNKNOWN_FAMILY = ""
# The names that scikit-learn gives to the number of clusters.
COUNT_PARAMETERS = ("n_clusters", "n_components")


class FittedEstimator(NamedTuple):
    """It takes the data's own columns, not the sample's coordinates."""

    estimator: Any
    names: list[Hashable]

    def predict(self, rows: Matrix) -> Integers:
        code_of = {name: code for code, name in enumerate(self.names)}
        distinct, places = np.unique(self.estimator.predict(rows), return_inverse=True)
        return np.array([code_of.get(name, NOISE) for name in distinct.tolist()])[places]


def as_algorithm(name: str, estimator: object) -> Algorithm:
    return Algorithm(
        name, name, UNKNOWN_FAMILY, partial(_cluster, estimator), partial(_settings, estimator)
    )


def _settings(
    estimator: object, sample: WorkingSample, ks: Sequence[int], asked: bool
) -> list[Setting]:
    """One fit, or one for each k where k was asked for or the estimator leaves it open."""
    count = count_parameter(estimator)
    swept = count and (asked or has_default_count(estimator, count))
    return each_k(sample, ks, asked) if swept else [Setting()]


def _cluster(estimator: object, sample: WorkingSample, setting: Setting) -> Clustering:
    if setting.k:
        estimator = clone(estimator).set_params(**{str(count_parameter(estimator)): setting.k})
    fitted, labels, names = fit_labels(estimator, sample.for_estimators, sample.seed)
    settings = fitted.get_params(deep=False) if hasattr(fitted, "get_params") else {}
    model = FittedEstimator(fitted, names) if hasattr(fitted, "predict") else None
    return Clustering(labels, settings, model, f"k={setting.k or len(names)}")


def is_estimator(entry: object) -> bool:
    fits = any(callable(getattr(entry, method, None)) for method in ("fit", "fit_predict"))
    return fits and not isinstance(entry, type)


def fit_labels(estimator: object, rows: Matrix, seed: int) -> tuple[Any, Integers, list[Hashable]]:
    """A fitted copy, its codes for the rows, and the label behind each code."""
    fitted = clone(estimator, safe=False)
    unseeded = [
        name
        for name, value in _parameters(fitted).items()
        if name.rpartition("__")[2] == "random_state" and value is None
    ]
    if unseeded:
        fitted.set_params(**dict.fromkeys(unseeded, seed))
    rows = rows.copy() if hasattr(rows, "copy") else rows  # some estimators work in place
    if hasattr(fitted, "fit_predict"):
        labels = fitted.fit_predict(rows)
    else:
        fitted.fit(rows)
        labels = fitted.labels_ if hasattr(fitted, "labels_") else fitted.predict(rows)
    codes, names, _ = encode_fitted(labels)
    if len(codes) != rows.shape[0]:
        raise ValueError(f"it gave {len(codes)} labels for {rows.shape[0]} rows")
    return fitted, codes, names


def encode_fitted(labels: ArrayLike) -> Labels:
    """Every negative label is noise: HDBSCAN gives -2 to infinite rows, and -3 to missing ones."""
    given = np.asarray(labels)
    return encode_labels(np.maximum(given, NOISE) if given.dtype.kind == "i" else labels)


def count_parameter(estimator: object) -> str | None:
    """The parameter that sets how many clusters the estimator makes, if it has one."""
    if isinstance(estimator, Pipeline):
        # Only the last step clusters: an earlier one's n_components is a number of axes.
        step, last = estimator.steps[-1]
        inner = count_parameter(last)
        return inner and f"{step}__{inner}"
    parameters = _parameters(estimator)
    name = next((name for name in COUNT_PARAMETERS if name in parameters), None)
    return name if name and isinstance(parameters[name], Integral) else None


def has_default_count(estimator: object, name: str) -> bool:
    parameters, (step, _, own_name) = _parameters(estimator), name.rpartition("__")
    declared = signature(type(parameters.get(step, estimator))).parameters.get(own_name)
    return declared is not None and declared.default == parameters[name]


def _parameters(estimator: object) -> dict[str, Any]:
    return dict(estimator.get_params()) if hasattr(estimator, "get_params") else {}
