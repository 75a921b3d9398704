"""Second opinions, for groups that overlap too much or hold too few rows to show a deep valley."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
from sklearn.metrics import adjusted_rand_score

from clustergrade.analysis.search.evidence import UNVOUCHED, Trust
from clustergrade.analysis.search.fits import Fit
from clustergrade.analysis.search.mixtures import by_bic
from clustergrade.analysis.search.records import Codes
from clustergrade.distances.space import MetricSpace
from clustergrade.indices.registry import INDICES
from clustergrade.indices.scoresheet import Scoresheet
from clustergrade.utils.typing import Doubles

# Parts that are round or all alike can hardly trace a bent shape, so they earn the more trust.
ALIKE = Trust(leeway=2.0)
ANY_SHAPE = Trust(leeway=1.0)
# BIC misses groups that overlap, so the mixture that wins under half its penalty is heard too.
PENALTIES = (1.0, 0.5)
# Slices of an even spread have about 0.85 of a Gaussian's kurtosis; bell-shaped groups have 1.
LEAST_KURTOSIS = 0.9
# A witness speaks for any partition of the same k with this adjusted Rand index against it.
SAME_GROUPS = 0.95
VOTERS = ("silhouette", "davies_bouldin", "calinski_harabasz")


class Witness(NamedTuple):
    codes: Codes
    trust: Trust
    units: Doubles | None = None

    def agrees_with(self, codes: Codes) -> bool:
        if codes.max() != self.codes.max():
            return False
        return bool(adjusted_rand_score(codes, self.codes) >= SAME_GROUPS)


def mixture_witnesses(fits: list[Fit], rows: int, codes: Callable[[Fit], Codes]) -> list[Witness]:
    """The mixtures that an information criterion picks, if their parts are really bell-shaped."""
    strict, lenient = (by_bic(fits, rows, penalty) for penalty in PENALTIES)
    # Among dozens of groups the lenient one divides one by chance, and changes little else.
    # Given parts of any shape, it strings several more along any line.
    adds_little = adjusted_rand_score(codes(strict), codes(lenient)) >= SAME_GROUPS
    strings = (
        lenient.settings["covariance_type"] == "full" and (lenient.k or 0) > (strict.k or 0) + 1
    )
    return [
        Witness(codes(fit), trust_in(fit))
        for fit in ([strict] if adds_little or strings else [strict, lenient])
        if fit.k != 1 and trust_in(fit) != UNVOUCHED
    ]


def trust_in(mixture: Fit) -> Trust:
    if not mixture.likelihood or mixture.likelihood.kurtosis <= LEAST_KURTOSIS:
        return UNVOUCHED
    return ANY_SHAPE if mixture.settings["covariance_type"] == "full" else ALIKE


def votes(rows: Doubles, codes: Codes) -> Doubles:
    """The voters' scores, turned so that higher is better."""
    if not 0 < codes.max() < len(codes) - 1:
        return np.full(len(VOTERS), -np.inf)
    sheet = Scoresheet(MetricSpace(rows), codes)
    scores = [(INDICES[name].direction, sheet.score(name).value) for name in VOTERS]
    return np.array([-np.inf if value is None else sign * value for sign, value in scores])


def kmeans_witness(sweep: Mapping[Fit, Doubles], codes: Callable[[Fit], Codes]) -> list[Witness]:
    """The k-means fit that all voters prefer, if the sweep went on past it.

    Along a curve the scores only rise with k, and agree on wherever the sweep happens to stop.
    """
    fits = list(sweep)
    choices = set(np.argmax(list(sweep.values()), axis=0)) if fits else set()
    if len(choices) != 1:
        return []
    choice = fits[choices.pop()]
    passed = any(fit.k == (choice.k or 0) + 1 for fit in fits)
    return [Witness(codes(choice), ALIKE)] if passed else []
