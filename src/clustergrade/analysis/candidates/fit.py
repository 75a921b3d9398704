"""What is asked of an algorithm, and what comes back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np

from clustergrade.analysis.geometry.subsample import WorkingSample
from clustergrade.utils.typing import Doubles, Integers


class Setting(NamedTuple):
    """A wanted number of clusters, or else the algorithm's own parameters."""

    k: int | None = None
    values: tuple[float, ...] = ()


class Model(Protocol):
    def predict(self, rows: Doubles) -> Integers:
        """The labels of rows that are given in the sample's coordinates."""


class Clustering(NamedTuple):
    """``labels`` are those of the sample's rows. Without a ``model``, any other row follows the
    nearest of them. ``title`` tells it from the algorithm's other fits, where k does not.
    """

    labels: Integers
    settings: dict[str, object]
    model: Model | None = None
    title: str = ""
    criterion: float | None = None  # a model's BIC


def each_k(sample: WorkingSample, ks: Sequence[int], asked: bool) -> list[Setting]:
    return [Setting(k) for k in ks]


class Algorithm(NamedTuple):
    """``title`` is its name in a sentence. Algorithms of one ``family`` share a bias, so their
    agreement proves nothing.

    ``settings`` lists what to try, given the values of k and whether the user asked for them.
    ``cluster`` raises where a setting gives no partition.
    """

    name: str
    title: str
    family: str
    cluster: Callable[[WorkingSample, Setting], Clustering]
    settings: Callable[[WorkingSample, Sequence[int], bool], list[Setting]] = each_k
    needs_centres: bool = False


@dataclass(frozen=True, eq=False)
class Fit:
    """``labels`` is None where there is a ``failure`` instead. ``whole`` has no noise."""

    algorithm: Algorithm
    setting: Setting
    name: str
    k: int | None
    settings: dict[str, object] = field(default_factory=dict)
    labels: Integers | None = None
    whole: Integers | None = None
    model: Model | None = None
    criterion: float | None = None
    failure: str | None = None


def count_clusters(labels: Integers) -> int:
    return int(np.count_nonzero(np.bincount(labels + 1)[1:]))


def size_order(labels: Integers) -> Integers:
    """A table from label to code: largest cluster first, then first seen. Index -1 stays noise."""
    sizes = np.bincount(labels + 1)[1:]
    first = np.full(len(sizes) + 1, len(labels))
    first[labels[::-1]] = np.arange(len(labels))[::-1]
    table = np.argsort(np.lexsort((first[:-1], -sizes)))
    return np.append(table, -1).astype(np.int32)


def by_size(labels: Integers) -> Integers:
    """Numbered so that equal partitions have equal codes."""
    return size_order(labels)[labels]
