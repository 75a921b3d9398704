"""Every clustering algorithm, as a function from a sample and a job to its fits."""

from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist
from sklearn.cluster import HDBSCAN, KMeans

from clustergrade.analysis.search.estimators import fit_labels
from clustergrade.analysis.search.fits import Fit, Job, count_clusters
from clustergrade.analysis.search.mixtures import fit_mixture, fit_rescaled
from clustergrade.analysis.search.records import Codes
from clustergrade.analysis.search.sample import MOST_TREE_COLUMNS, Sample, neighbour_finder
from clustergrade.analysis.search.trees import cuts
from clustergrade.parallel.executor import run

LINKAGES = ("ward", "average", "single")
RESTARTS = 10
# Density is measured over few neighbours to follow thin shapes, and over more to see past noise.
MIN_SAMPLES = (5, 15)
# DBSCAN's eps is set so that these shares of the rows are core rows.
CORE_SHARES = (0.7, 0.8, 0.85, 0.9, 0.95, 0.99)
# In a large sample, twigs of a tree under this share of the rows are chance clumps.
TWIG_SHARE = 0.005


def run_jobs(sample: Sample, jobs: list[Job], title: str = "Fitting candidates") -> list[Fit]:
    return [fit for fits in run(fit_job, jobs, sample, title=title, remote=True) for fit in fits]


def density_jobs(rows: int) -> list[Job]:
    counts = sorted({min(count, max(rows // 4, 2)) for count in MIN_SAMPLES})
    return [Job("density", None, (count, CORE_SHARES)) for count in counts]


def fit_job(sample: Sample, job: Job) -> list[Fit]:
    try:
        return FITTERS.get(job.algorithm, _fit_estimator)(sample, job)
    except Exception as error:  # one candidate's failure, whatever it is, must not end the search
        settings = {"min_samples": job.detail[0]} if job.algorithm == "density" else {}
        names = {"tree": job.detail, "density": ("hdbscan", "dbscan")}.get(job.algorithm)
        failure = f"failed: {type(error).__name__}: {error}"
        return [
            Fit(job, name, job.k, settings, failure=failure) for name in names or [job.algorithm]
        ]


def _fit_kmeans(sample: Sample, job: Job) -> list[Fit]:
    model = KMeans(job.k, n_init=RESTARTS, random_state=sample.seed).fit(sample.more)
    labels = model.labels_[sample.places]
    return [
        Fit(job, "kmeans", job.k, {"n_init": RESTARTS}, labels, partial(_predict_kmeans, model))
    ]


def _predict_kmeans(model: Any, sample: Sample, block: Any) -> Codes:
    labels: Codes = model.predict(sample.rescale(block))
    return labels


def _fit_trees(sample: Sample, job: Job) -> list[Fit]:
    """Each linkage in ``job.detail``, from one table of distances, cut at 2 to ``job.k``."""
    assert job.k
    distances = pdist(sample.rows)
    return [
        Fit(Job("tree", k, (method,)), method, k, {"linkage": method}, labels)
        for method in job.detail
        for k, labels in enumerate(
            islice(cuts(linkage(distances, method), _twig(sample)), job.k - 1), start=2
        )
    ]


def _fit_density(sample: Sample, job: Job) -> list[Fit]:
    """HDBSCAN, and DBSCAN at several eps: those are level cuts of the same tree."""
    rows, (min_samples, shares) = sample.rows, job.detail
    # The brute form is the quicker one on wide rows, and lets Ctrl-C through.
    method = "kd_tree" if rows.shape[1] <= MOST_TREE_COLUMNS else "brute"
    model = HDBSCAN(_twig(sample), min_samples, algorithm=method, copy=True).fit(rows)
    settings = {"min_samples": min_samples, "min_cluster_size": _twig(sample)}
    found: list[tuple[Any, ...]] = [("hdbscan", (), settings, model.labels_)]
    cores = neighbour_finder(rows).kneighbors(rows, min_samples)[0][:, -1]
    # Just past the core distance, so that rows tied at it are all inside.
    radii = {float(np.quantile(cores, share)) * (1 + 1e-6): share for share in shares}
    for eps, share in radii.items():
        labels = model.dbscan_clustering(max(eps, 1e-7), _twig(sample))
        found.append(("dbscan", (share,), settings | {"eps": eps * sample.unit}, labels))
    return [
        Fit(Job("density", None, (min_samples, own)), name, count_clusters(labels), used, labels)
        for name, own, used, labels in found
    ]


def _fit_estimator(sample: Sample, job: Job) -> list[Fit]:
    fitted, labels, names = fit_labels(job.detail, sample.given, sample.seed)
    settings = fitted.get_params(deep=False) if hasattr(fitted, "get_params") else {}
    model = partial(_predict_estimator, fitted, names) if hasattr(fitted, "predict") else None
    return [Fit(job, job.algorithm, job.k or count_clusters(labels), settings, labels, model)]


def _predict_estimator(fitted: Any, names: list[Any], sample: Sample, block: Any) -> Codes:
    code_of = {name: code for code, name in enumerate(names)}
    distinct, places = np.unique(fitted.predict(block), return_inverse=True)
    return np.array([code_of.get(name, -1) for name in distinct.tolist()])[places]


def _twig(sample: Sample) -> int:
    return max(sample.smallest, int(TWIG_SHARE * len(sample.rows)))


FITTERS: dict[str, Callable[[Sample, Job], list[Fit]]] = {
    "kmeans": _fit_kmeans,
    "gmm": fit_mixture,
    "rescaled": fit_rescaled,
    "tree": _fit_trees,
    "density": _fit_density,
}
