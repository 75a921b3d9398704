"""Gaussian mixtures: round parts, one covariance for all, or one for each, by BIC."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from clustergrade.analysis.candidates.fit import Algorithm, Clustering, Fit, Setting, each_k
from clustergrade.analysis.candidates.hierarchical import TREE_ROWS
from clustergrade.analysis.candidates.kmeans import centres
from clustergrade.analysis.constants import BIC_PENALTY, HANDFUL
from clustergrade.analysis.geometry.subsample import WorkingSample
from clustergrade.utils.typing import Doubles, Integers

# Limits on time. A start that leads anywhere has done so after this many rounds.
MOST_ROUNDS, MOST_PARTS = 20, 10
# Added to each variance, as a share of the column's own, so that no part shrinks to a point.
_LEAST_VARIANCE = 1e-4


class Mixture(NamedTuple):
    """``whitening`` has a matrix for each part, or one for all."""

    means: Doubles
    whitening: Doubles
    log_weights: Doubles

    def log_densities(self, rows: Doubles) -> Doubles:
        white, means = rows @ self.whitening, self.means[:, None] @ self.whitening
        squares = np.einsum("kij,kij->ki", white, white) + np.square(means).sum(axis=2)
        squares -= 2 * (means[:, 0] @ white[0].T if len(white) == 1 else (white @ means.mT)[..., 0])
        return np.asarray(self.log_weights[:, None] - squares / 2)

    def predict(self, rows: Doubles) -> Integers:
        return np.asarray(self.log_densities(rows).argmax(axis=0))


def _settings(sample: WorkingSample, ks: Sequence[int], asked: bool) -> list[Setting]:
    return each_k(sample, [k for k in ks if asked or k <= MOST_PARTS], asked)


def _cluster(sample: WorkingSample, setting: Setting) -> Clustering:
    criterion, model, shape = _best(sample, setting.k or 1)
    settings: dict[str, object] = {"covariance_type": shape}
    return Clustering(model.predict(sample.rows), settings, model, criterion=criterion)


def supported(sample: WorkingSample, fits: Sequence[Fit]) -> Fit | None:
    """The mixture with the best BIC, if it has one. More parts always trace a shape better, so
    the best must also beat a single part, and at least two mixtures with more.
    """
    mixtures = [fit for fit in fits if fit.criterion is not None]
    best = min(mixtures, key=lambda fit: fit.criterion or 0, default=None)
    if best is None or sum((fit.k or 0) > (best.k or 0) for fit in mixtures) < 2:
        return None
    return best if (best.criterion or 0) < _best(sample, 1)[0] else None


def _best(sample: WorkingSample, k: int) -> tuple[float, Mixture, str]:
    rows = sample.points[:TREE_ROWS]
    start = sample.shared(centres, k).predict(rows)
    # Standardising shrinks a column that alone divides groups, until k-means sees only the others.
    slices = fcluster(sample.shared(_clumpiest_column), k, "maxclust") - 1
    tries = [(start, "spherical"), (start, "tied"), (slices, "diagonal"), (start, "full")]
    fits = [
        (*_maximised(rows, labels, shape), shape)
        for labels, shape in tries
        if shape != "full" or _parameters(k, rows.shape[1], shape) < len(rows) / 2
    ]
    return min(fits, key=lambda fit: fit[0])


def _clumpiest_column(sample: WorkingSample) -> Doubles:
    rows = sample.points[:TREE_ROWS]
    rows = rows[:, rows.std(axis=0) > 0]
    ordered, step = np.sort(rows / rows.std(axis=0), axis=0), min(HANDFUL, len(rows) - 1)
    entropies = np.log(ordered[step:] - ordered[:-step] + 1e-12).mean(axis=0)  # Vasicek's estimate
    return np.asarray(linkage(rows[:, [entropies.argmin()]], "ward"), np.float64)


def _parameters(k: int, width: int, shape: str) -> int:
    matrices = {"spherical": 0, "diagonal": 0, "tied": 1, "full": k}[shape]
    return k * (width + 1) + matrices * width * (width + 1) // 2


def _maximised(rows: Doubles, start: Integers, shape: str) -> tuple[float, Mixture]:
    """Expectation-maximisation, and the BIC. All parts go through each step at once."""
    (count, width), origin = rows.shape, rows.mean(axis=0)
    rows, shares = rows - origin, (start == np.unique(start)[:, None]).astype(float)
    scatter, likelihood = rows.T @ rows, -np.inf
    floor = np.diag(_LEAST_VARIANCE * np.where(rows.any(axis=0), scatter.diagonal() / count, 1))
    for _ in range(MOST_ROUNDS):
        sizes = shares.sum(axis=1) + 1e-9
        means = shares @ rows / sizes[:, None]
        covariances = ((scatter - (means.T * sizes) @ means) / count)[None]
        if shape == "spherical":
            covariances = np.eye(width)[None] * covariances[0].trace() / width
        elif shape == "diagonal":
            covariances = covariances * np.eye(width)
        elif shape == "full":
            covariances = (shares[:, None] * rows.T) @ rows / sizes[:, None, None]
            covariances -= means[:, :, None] * means[:, None]
        whitening = np.linalg.inv(np.linalg.cholesky(covariances + floor)).mT
        volumes = np.log(whitening.diagonal(axis1=1, axis2=2)).sum(axis=1)
        model = Mixture(means, whitening, np.log(sizes / count) + volumes)
        logs = model.log_densities(rows)
        shares = np.exp(logs - (highest := logs.max(axis=0)))
        shares /= (total := shares.sum(axis=0))
        before, likelihood = likelihood, float((highest + np.log(total)).sum())
        if likelihood - before < 1e-3 * count:
            break
    criterion = BIC_PENALTY * _parameters(len(means), width, shape) * np.log(count) - 2 * likelihood
    if shape == "diagonal":
        # A column that tells too little to pay for its means is counted as having one.
        gains = count * np.log(
            (scatter.diagonal() / count + floor.diagonal()) / (covariances[0] + floor).diagonal()
        )
        price = BIC_PENALTY * np.log(count)
        criterion += float(np.minimum(gains - price * (len(means) - 1), 0).sum() + price * width)
    return criterion, model._replace(means=means + origin)


GMM = Algorithm("gmm", "a Gaussian mixture", "centroid", _cluster, _settings, needs_centres=True)
