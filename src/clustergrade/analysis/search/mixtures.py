"""Gaussian mixtures, and which of them the data supports."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.mixture import GaussianMixture

from clustergrade.analysis.search.fits import Fit, Job, Likelihood
from clustergrade.analysis.search.records import Codes
from clustergrade.analysis.search.rescaling import rescaled_groups
from clustergrade.analysis.search.sample import Sample
from clustergrade.utils.typing import Doubles

SHAPES = ("spherical", "tied", "full")
# Added to each variance, as a share of the column's own, so that no part shrinks to a point.
LEAST_VARIANCE = 1e-5
# Far more than a fit needs, which is rarely over 50, so that none stops short with a warning.
MOST_ROUNDS = 1000


def fit_mixture(sample: Sample, job: Job) -> list[Fit]:
    """The shape with the best BIC, each started from the k-means labels in ``job.detail``."""
    rows = sample.untied[1]
    fits = [_fit_shape(sample, job, shape) for shape in SHAPES]
    best = by_bic(fits, len(rows))
    assert best.likelihood and fits[0].likelihood
    gain = (best.likelihood.value - fits[0].likelihood.value) / rows.size
    return [replace(best, likelihood=best.likelihood._replace(over_round=gain))]


def fit_rescaled(sample: Sample, job: Job) -> list[Fit]:
    """Round parts, with each column measured in its spread within them."""
    return [_fit_shape(sample, job, "spherical", rescaled=True)]


def by_bic(fits: Iterable[Fit], rows: int, penalty: float = 1.0) -> Fit:
    return min(fits, key=partial(_criterion, rows, penalty))


def _criterion(rows: int, penalty: float, fit: Fit) -> float:
    assert fit.likelihood
    return float(penalty * fit.likelihood.parameters * np.log(rows) - 2 * fit.likelihood.value)


def _fit_shape(sample: Sample, job: Job, shape: str, rescaled: bool = False) -> Fit:
    counted, rows = sample.untied
    start: Codes = np.unique(job.detail[counted], return_inverse=True)[1]
    spread = rows.std(axis=0)
    varies = spread > 1e-9 * spread.max()
    # A round part is round in the data's own units; the other shapes do not depend on units.
    units = spread[varies] if shape != "spherical" else np.full(varies.sum(), spread.mean())
    if rescaled:
        start, units = rescaled_groups(rows[:, varies], start, sample.seed)
    rows = rows[:, varies] / units
    (count, width), k = rows.shape, int(start.max()) + 1
    means = np.array([rows[start == part].mean(axis=0) for part in range(k)])
    mixture = GaussianMixture(
        k,
        covariance_type=shape,
        reg_covar=LEAST_VARIANCE,
        max_iter=MOST_ROUNDS,
        init_params="random_from_data",  # the cheapest; all that it yields is replaced
        weights_init=np.bincount(start) / count,
        means_init=means,
        precisions_init=_precisions(rows - means[start], start, shape),
        random_state=sample.seed,
    ).fit(rows)
    covariances = {"spherical": k, "tied": 1, "full": k}[shape]
    entries = 1 if shape == "spherical" else width * (width + 1) // 2
    value = count * (mixture.score(rows) - np.log(units).sum())
    parameters = k * (width + 1) - 1 + covariances * entries
    if rescaled:
        # A column that tells too little to pay for its k means is counted as having one.
        gains = count * np.log(spread[varies] / units)
        idle = 2 * gains < (k - 1) * np.log(count)
        value -= gains[idle].sum()
        parameters += width - 1 - (k - 1) * int(idle.sum())
    likelihood = Likelihood(value, parameters, _kurtosis(mixture, rows))
    labels = mixture.predict(sample.rows[:, varies] / units)
    model = partial(_predict, mixture, varies, units)
    settings, own = {"covariance_type": shape, "rescaled": rescaled}, np.ones(len(varies))
    own[varies] = units
    return Fit(
        job, "gmm", job.k, settings, labels, model, likelihood, units=own if rescaled else None
    )


def _precisions(residuals: Doubles, start: Codes, shape: str) -> Doubles:
    sizes = np.bincount(start)
    floor = LEAST_VARIANCE * np.eye(residuals.shape[1])
    pooled = residuals.T @ residuals / len(residuals) + floor
    if shape == "spherical":
        return np.full(len(sizes), 1 / pooled.diagonal().mean())
    if shape == "full":
        # One row's worth of the pooled shape keeps a part with few rows from starting flat.
        own = np.array([(r := residuals[start == part]).T @ r for part in range(len(sizes))])
        pooled = (own + pooled) / (sizes + 1)[:, None, None] + floor
    inverse = np.linalg.inv(pooled)
    return (inverse + inverse.swapaxes(-1, -2)) / 2


def _kurtosis(mixture: Any, rows: Doubles) -> float:
    """Mardia's measure, pooled over the parts."""
    count, width = rows.shape
    shares, total = mixture.predict_proba(rows), 0.0
    for part, mean in enumerate(mixture.means_):
        factor = mixture.precisions_cholesky_
        whitened = np.dot(
            rows - mean, factor if mixture.covariance_type == "tied" else factor[part]
        )
        total += shares[:, part] @ np.einsum("ij,ij->i", whitened, whitened) ** 2
    return float(total / (count * width * (width + 2)))


def _predict(
    mixture: Any, varies: NDArray[np.bool_], units: Doubles, sample: Sample, block: Any
) -> Codes:
    labels: Codes = mixture.predict(sample.project(block)[:, varies] / units)
    return labels
