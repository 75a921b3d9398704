"""All scores of one labeling, each computed once and only when asked for."""

import math
from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from clustergrade.distances.mean_distances.many_partitions import share_passes
from clustergrade.distances.mean_distances.plan import exact_work
from clustergrade.distances.partition import Partition, TooMuchWork
from clustergrade.distances.space import MetricSpace
from clustergrade.distances.summaries.moments import scatters
from clustergrade.indices.preconditions import checked_partition, total_weight
from clustergrade.indices.registry import INDICES
from clustergrade.indices.silhouette import Silhouettes, silhouettes
from clustergrade.indices.silhouette_estimate import estimate, rough_silhouettes
from clustergrade.indices.weights import for_scoring
from clustergrade.utils.lazy import lazy
from clustergrade.utils.typing import Floats, Integers

# Past this much work on pairs, in nominal nanoseconds, the silhouette is estimated and other
# scores are left out: about 100,000 rows of 16 columns, or two seconds of one core.
WORK_LIMIT = 2e9
# Fewer rows than this are always scored exactly, however slow the metric.
ALWAYS_EXACT_ROWS = 20_000
TOLERANCE, CONFIDENCE = 1e-3, 0.99


class Score(NamedTuple):
    value: float | None
    margin: float | None = None  # half the interval's width, where the value is an estimate
    reason: str | None = None  # why there is no value


class Scoresheet:
    """``sizes`` count each cluster's rows, whatever their ``weights``; ``shares`` follow those."""

    def __init__(
        self,
        space: MetricSpace,
        codes: Integers,
        exact: bool = False,
        seed: int = 0,
        *,
        weights: Floats | None = None,
    ) -> None:
        self.exact, self.seed, self.weights = exact, seed, weights
        budget = math.inf if exact or space.rows <= ALWAYS_EXACT_ROWS else WORK_LIMIT
        self.space = space
        self.partition = checked_partition(space, codes, for_scoring(weights, codes), budget)
        self.codes, self.sizes = self.partition.codes, self.partition.counts
        self._scores: dict[str, Score] = {}

    def score(self, name: str) -> Score:
        if name not in self._scores:
            self._scores[name] = self._silhouette() if name == "silhouette" else self._compute(name)
        return self._scores[name]

    def scores(self) -> dict[str, Score]:
        return {name: self.score(name) for name in INDICES}

    def by_cluster(self, name: str) -> Floats | None:
        """None where the index has no such figures, or is left out."""
        compute = INDICES[name].by_cluster
        return compute(self.partition) if compute and self.score(name).value is not None else None

    @lazy
    def silhouettes(self) -> Silhouettes:
        estimated = self._is_long() and self.score("silhouette").margin
        return rough_silhouettes(self.partition) if estimated else self._exact_silhouettes

    @property
    def shares(self) -> Floats:
        """Each cluster's share of all rows, noise included."""
        return self.partition.sizes / total_weight(self.partition)

    @property
    def scatter(self) -> Floats | None:
        """Each cluster's mean distance to its centroid."""
        return self.space.in_units(scatters(self.partition)) if self.space.euclidean else None

    @lazy
    def _exact_silhouettes(self) -> Silhouettes:
        return silhouettes(self.partition)

    def _is_long(self) -> bool:
        return exact_work(self.partition) > self.partition.budget

    def _silhouette(self) -> Score:
        found = self._is_long() and estimate(
            self.partition, TOLERANCE, CONFIDENCE, np.random.default_rng(self.seed)
        )
        if found:
            return Score(found.value, found.margin or None)
        return Score(
            float(np.average(self._exact_silhouettes.value, weights=self.partition.weights))
        )

    def _compute(self, name: str) -> Score:
        index = INDICES[name]
        if index.euclidean_only and not self.space.euclidean:
            return Score(None, reason="It is defined for the Euclidean metric only.")
        if not index.takes_weights and self.partition.weights is not None:
            return Score(None, reason="It is not defined for weighted rows.")
        try:
            return Score(index.compute(self.partition))
        except TooMuchWork:
            return Score(
                None,
                reason="It would take long on this many rows; --exact (exact=True) computes it.",
            )
        except ValueError as error:
            return Score(None, reason=str(error))


def score_together(sheets: Iterable[Scoresheet], names: Collection[str] = INDICES) -> None:
    """Ready the silhouettes and Dunn, if in ``names``, from one pass for all sheets of a space.

    It changes the time of ``score`` and ``silhouettes``, and their values only by rounding.
    """
    alike: dict[tuple[MetricSpace, bool, bool], list[Partition]] = {}
    for sheet in sheets:
        wanted, paired = set(names) - set(sheet._scores), sheet.partition.paired
        means = "silhouette" in wanted and paired.means is None
        extremes = "dunn" in wanted and paired.closest is None
        alike.setdefault((sheet.space, means, extremes), []).append(sheet.partition)
    for (_, means, extremes), partitions in alike.items():
        # An undefined distance need not concern every labeling. Each then speaks for itself.
        with suppress(ValueError):
            share_passes(partitions, means, extremes)
