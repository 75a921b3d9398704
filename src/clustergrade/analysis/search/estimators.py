"""The user's own estimators: copied, seeded and fitted."""

from inspect import signature
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from clustergrade.analysis.search.records import Codes
from clustergrade.inputs.arrays.labels import NOISE, Labels, encode_labels

# The names that scikit-learn gives to the number of clusters.
COUNT_PARAMETERS = ("n_clusters", "n_components")


def is_estimator(entry: Any) -> bool:
    fits = any(callable(getattr(entry, method, None)) for method in ("fit", "fit_predict"))
    return fits and not isinstance(entry, type)


def fit_labels(estimator: Any, rows: Any, seed: int) -> tuple[Any, Codes, list[Any]]:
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


def count_parameter(estimator: Any) -> str | None:
    """The parameter that sets how many clusters the estimator makes, if it has one."""
    if isinstance(estimator, Pipeline):
        # Only the last step clusters: an earlier one's n_components is a number of axes.
        step, last = estimator.steps[-1]
        inner = count_parameter(last)
        return inner and f"{step}__{inner}"
    parameters = _parameters(estimator)
    name = next((name for name in COUNT_PARAMETERS if name in parameters), None)
    return name if name and isinstance(parameters[name], Integral) else None


def has_default_count(estimator: Any, name: str) -> bool:
    parameters, (step, _, own_name) = _parameters(estimator), name.rpartition("__")
    declared = signature(type(parameters.get(step, estimator))).parameters.get(own_name)
    return declared is not None and declared.default == parameters[name]


def with_count(estimator: Any, name: str, k: int) -> Any:
    return clone(estimator).set_params(**{name: k})


def _parameters(estimator: Any) -> dict[str, Any]:
    return dict(estimator.get_params()) if hasattr(estimator, "get_params") else {}
