"""Checks what the user asked of a search."""

from collections.abc import Iterable
from itertools import islice
from numbers import Integral, Real
from typing import Any

from clustergrade.analysis.candidates.fit import Algorithm
from clustergrade.analysis.candidates.registry import ALGORITHMS
from clustergrade.analysis.candidates.user_estimators import as_algorithm, is_estimator
from clustergrade.distances.metrics.dispatch import canonical
from clustergrade.indices.registry import INDICES
from clustergrade.inputs.text.names import resolve_name, unique_names
from clustergrade.utils.typing import Metric, MetricOptions

# Under these, candidates are fitted to Euclidean coordinates, in which a mean is a centre.
_WITH_CENTRES = ("euclidean", "cosine", "gower")
# Each value of k costs several fits, so a longer list is surely a slip.
MOST_KS = 1000


def check_ks(k: Any) -> list[int] | None:
    if k is None:
        return None
    several = isinstance(k, Iterable) and not isinstance(k, str)
    ks = list(islice(k, MOST_KS + 1)) if several else [k]
    if not 0 < len(ks) <= MOST_KS:
        raise ValueError(f"k must hold between 1 and {MOST_KS:,} numbers of clusters.")
    for value in ks:
        if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < 1:
            raise ValueError(f"k must be a whole number from 2 up, or several, not {value!r}.")
    return sorted(set(map(int, ks)))


def check_algorithms(algorithms: object) -> list[Algorithm]:
    if algorithms is None:
        return list(ALGORITHMS.values())
    one = isinstance(algorithms, str) or is_estimator(algorithms)
    given = list(algorithms) if isinstance(algorithms, Iterable) and not one else [algorithms]
    if not given:
        raise ValueError("algorithms is empty; leave it out to try them all.")
    for entry in given:
        if not isinstance(entry, str) and not is_estimator(entry):
            raise ValueError(
                f"algorithms holds {entry!r}, which is neither a name nor an estimator "
                "such as KMeans(3)."
            )
    named = {
        resolve_name(name, list(ALGORITHMS), "algorithm") for name in given if isinstance(name, str)
    }
    estimators = [entry for entry in given if not isinstance(entry, str)]
    names = unique_names([*ALGORITHMS, *(type(entry).__name__ for entry in estimators)])
    own = [algorithm for name, algorithm in ALGORITHMS.items() if name in named]
    return own + list(map(as_algorithm, names[len(ALGORITHMS) :], estimators))


def check_min_share(share: object) -> float:
    if share is None:
        return 0.0
    if not isinstance(share, Real) or not 0 <= float(share) <= 0.5:
        raise ValueError(f"min_share must be from 0 to 0.5, such as 0.05 for 5%; not {share!r}.")
    return float(share)


def check_by(by: object) -> str:
    name = str(by).strip().lower().replace("-", "_")
    if name in INDICES and not INDICES[name].can_choose:
        change = "merger of two clusters" if INDICES[name].direction > 0 else "added cluster"
        raise ValueError(f"{name} cannot choose: it improves with every {change}.")
    choices = ["auto", *(index.name for index in INDICES.values() if index.can_choose)]
    if name not in choices:
        raise ValueError(f"by must be one of {', '.join(choices)}; not {by!r}.")
    return name


def check_metric(metric: Metric, options: MetricOptions, algorithms: Iterable[Algorithm]) -> None:
    name = canonical(metric, options)[0]
    if name not in _WITH_CENTRES and all(each.needs_centres for each in algorithms):
        others = [each.name for each in ALGORITHMS.values() if not each.needs_centres]
        raise ValueError(
            f"The chosen algorithms need centres, which the metric {metric_name(metric)!r} does "
            f"not have. Choose from {', '.join(others)}."
        )


def metric_name(metric: Metric) -> str:
    return metric if isinstance(metric, str) else getattr(metric, "__name__", "custom")
