"""What is asked of an algorithm, and what comes back."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clustergrade.analysis.search.records import Codes
from clustergrade.analysis.search.sample import Sample
from clustergrade.utils.typing import Doubles


class Job(NamedTuple):
    """``detail`` is what else the algorithm needs: starting labels, an estimator, settings."""

    algorithm: str
    k: int | None = None
    detail: Any = None


class Likelihood(NamedTuple):
    """A mixture's log-likelihood and size, its parts' kurtosis as a share of a Gaussian's, and
    its gain in log-likelihood over round parts, for each row and column.
    """

    value: float
    parameters: int
    kurtosis: float
    over_round: float = 0.0


@dataclass(frozen=True, eq=False)
class Fit:
    """``labels`` are those of the sample's rows, and None where there is a ``failure`` instead.

    ``model`` labels a block of any rows; without one a row follows the nearest sampled row.
    ``job`` makes this fit again. ``units`` are those of its own in which it measures the columns.
    """

    job: Job
    algorithm: str
    k: int | None
    settings: dict[str, Any] = field(default_factory=dict)
    labels: Codes | None = None
    model: Callable[[Sample, Any], NDArray[Any]] | None = None
    likelihood: Likelihood | None = None
    failure: str | None = None
    units: Doubles | None = None

    @property
    def name(self) -> str:
        if "eps" in self.settings and self.algorithm == "dbscan":
            return "dbscan eps={eps:.3g} m={min_samples}".format(**self.settings)
        if self.job.algorithm == "density":
            return f"{self.algorithm} m={self.settings['min_samples']}"
        return self.algorithm if self.k is None else f"{self.algorithm} k={self.k}"


def count_clusters(labels: Codes) -> int:
    return len(np.unique(labels[labels >= 0]))


def size_order(labels: Codes) -> NDArray[np.int32]:
    """A table from label to code: largest cluster first, then first seen. Index -1 stays noise."""
    sizes = np.bincount(labels + 1)[1:]
    first = np.full(len(sizes) + 1, len(labels))
    first[labels[::-1]] = np.arange(len(labels))[::-1]
    table = np.argsort(np.lexsort((first[:-1], -sizes)))
    return np.append(table, -1).astype(np.int32)
