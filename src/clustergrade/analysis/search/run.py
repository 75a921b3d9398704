"""The search behind ``find``: fit, widen, rank, and describe the winner."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from clustergrade.analysis.search import options, rule, summary
from clustergrade.analysis.search.bench import MOST_CLUSTERS, Bench
from clustergrade.analysis.search.field import Field
from clustergrade.analysis.search.fits import Fit, count_clusters
from clustergrade.analysis.search.lift import Baseline, verdict_of
from clustergrade.analysis.search.records import Candidate, Codes, Search
from clustergrade.analysis.search.rule import Contender, Tier
from clustergrade.analysis.search.sample import Sample
from clustergrade.analysis.search.scout import promising
from clustergrade.analysis.search.stability import stability
from clustergrade.analysis.seed import check_seed
from clustergrade.distances.space import MetricSpace
from clustergrade.parallel.executor import single_threaded_libraries

FIRST_KS = range(2, 11)
# The best k is not at an edge once this many values on either side of it have been tried.
MARGIN = 2
# With no valleys, the best mixture beats k-means only on good grounds. Its parts are round and
# have a Gaussian's kurtosis within this share; or they gain this much log-likelihood a cell over
# round ones, as 15 to 1 ellipses do; or they keep this silhouette.
BELL_TOLERANCE = 0.1
FAR_FROM_ROUND = 1.0
WELL_APART = 0.4


@dataclass(frozen=True)
class _Context:
    field: Field
    baseline: Baseline
    algorithms: dict[str, Any]
    ks: list[int]
    asked: bool  # whether the user gave k
    by: str


def search(
    values: Any,
    *,
    k: Any = None,
    algorithms: Any = None,
    by: str = "auto",
    metric: str = "euclidean",
    exact: bool = False,
    random_state: Any = 0,
) -> Search:
    """Fit candidates to ``values``, which are used as given, and choose one.

    >>> found = search(np.array([[1, 1], [1, 2], [2, 1], [8, 8], [9, 8], [8, 9]]))
    >>> found.verdict, found.winner.name, found.winner.codes.tolist()
    ('clear', 'kmeans k=2', [0, 0, 0, 1, 1, 1])
    """
    ks, named, by = options.check_ks(k), options.check_algorithms(algorithms), options.check_by(by)
    options.check_metric(metric)
    seed = check_seed(random_state)
    space = MetricSpace(values, metric)
    if space.rows < 3:
        raise ValueError(f"Finding groups takes at least 3 rows, not {space.rows}.")
    with single_threaded_libraries():
        bench = Bench(Sample(space.matrix, seed))
        if bench.sample.distinct < 2:
            raise ValueError("All rows are identical, so there are no groups to find.")
        field, baseline = Field(space, bench, exact), Baseline(bench.sample)
        context = _Context(field, baseline, named, ks or [*FIRST_KS], ks is not None, by)
        return _conclude(context if context.asked else _widened(context))


def pick(found: Search, *, k: Any = None, algorithm: Any = None) -> Search:
    """The best candidate with this k or algorithm, fitted now if it was not tried."""
    if k is None and algorithm is None:
        raise ValueError("pick needs k, algorithm or both.")
    context: _Context = found.context
    ks = options.check_ks(k)
    if algorithm is None:
        named = context.algorithms
    elif isinstance(algorithm, str) and algorithm in context.algorithms:
        named = {algorithm: context.algorithms[algorithm]}
    else:
        named = options.check_algorithms(algorithm)
    wider = replace(
        context, algorithms=context.algorithms | named, ks=sorted({*context.ks, *(ks or ())})
    )
    with single_threaded_libraries():
        return _conclude(wider, list(named), ks)


def predict(candidate: Candidate, new_values: Any) -> Codes:
    if candidate.assign is None:
        raise ValueError(f"{candidate.name} has no clusters to assign rows to: {candidate.reason}.")
    with single_threaded_libraries():
        return candidate.assign(new_values)


def _widened(context: _Context) -> _Context:
    """Look where Ward's tree points, then around the best k while it lies at an edge."""
    bench = context.field.bench
    if not set(context.algorithms) & set(summary.SWEPT):
        return context
    _fits(context)
    centres, seen = promising(bench, context.ks[-1]), set()
    while True:
        near = {k for centre in centres for k in range(centre - MARGIN, centre + MARGIN + 1)}
        new = {k for k in near if k <= MOST_CLUSTERS and not bench.impossible(k)}
        context = replace(context, ks=sorted({*context.ks, *new}))
        seen.update(centres)
        ordered = rule.in_order(_contenders(context, _fits(context)), context.by)
        if not ordered or ordered[0].tier(context.by) not in _widening_tiers(context.by):
            return context
        if (best := ordered[0].evidence.clusters) in seen or best < FIRST_KS[-1]:
            return context
        centres = [best]


def _widening_tiers(by: str) -> tuple[Tier, ...]:
    """More parts always describe a shape better, so a mixture's BIC alone widens nothing."""
    return (Tier.VALLEYS, Tier.KMEANS) if by == "auto" else (Tier.SCORED,)


def _fits(context: _Context) -> list[Fit]:
    bench, named = context.field.bench, context.algorithms
    own = [name for name, estimator in named.items() if estimator is None]
    fits = bench.fits(own, context.ks, witness=context.by == "auto")
    for name, estimator in named.items():
        if estimator is not None:
            fits += bench.estimator_fits(name, estimator, context.ks, context.asked)
    return [_checked(fit, context) for fit in fits]


def _checked(fit: Fit, context: _Context) -> Fit:
    """Turn a fit that is no candidate into a failure."""
    if fit.labels is None:
        return fit
    found = count_clusters(fit.labels)
    if found < 2:
        failure = "found only one cluster" if found else "called every row noise"
    elif found == len(fit.labels):
        failure = "gave each row a cluster of its own"
    elif fit.job.k and found < fit.job.k and context.field.sample.complete:
        failure = f"found only {found} clusters"
    elif context.asked and fit.k not in context.ks:
        failure = f"found {found} clusters, not the k asked for"
    else:
        return fit
    return replace(fit, labels=None, failure=failure)


def _contenders(context: _Context, fits: list[Fit]) -> list[Contender]:
    field, bench, sample = context.field, context.field.bench, context.field.sample
    fits = [fit for fit in fits if fit.labels is not None]
    partitions = [bench.codes(fit) for fit in fits]
    mixture = bench.best_mixture()
    contenders = []
    for fit, codes, evidence in zip(fits, partitions, bench.weigh(partitions), strict=True):
        fallback = Tier.KMEANS if fit.algorithm == "kmeans" and bench.judge.able else Tier.SCORED
        contenders.append(
            Contender(
                fit.name,
                codes,
                evidence,
                float(np.mean(field.labels(fit) >= 0)),
                evidence.smallest < sample.smallest or evidence.clusters != fit.k,
                Tier.MIXTURE if fit is mixture and _beats_kmeans(field, fit) else fallback,
                partial(
                    field.score,
                    fit,
                    sampled=context.by == "auto" and fit.algorithm != "kmeans",
                    choosing=True,
                ),
                fit,
            )
        )
    return contenders


def _beats_kmeans(field: Field, mixture: Fit) -> bool:
    """On a standardised table a mixture tends to trace skew, and makes poor segments."""
    assert mixture.likelihood
    if mixture.settings["covariance_type"] == "spherical":
        return abs(mixture.likelihood.kurtosis - 1) < BELL_TOLERANCE
    silhouette = field.score(mixture, "silhouette", sampled=True).value or 0.0
    return mixture.likelihood.over_round > FAR_FROM_ROUND or silhouette > WELL_APART


def _conclude(
    context: _Context, algorithms: list[str] | None = None, ks: list[int] | None = None
) -> Search:
    """``algorithms`` and ``ks`` are what ``pick`` asks of the winner."""
    field, by = context.field, context.by
    fits = _fits(context)

    def wanted(fit: Fit) -> bool:
        return (not algorithms or fit.algorithm in algorithms) and (not ks or fit.k in ks)

    everyone = rule.in_order(_contenders(context, fits), by)
    ordered = [each for each in everyone if wanted(each.source)]
    if not ordered:
        raise ValueError(summary.nothing_found([fit for fit in fits if wanted(fit)], ks))
    winner, second, testable = ordered[0], rule.runner_up(ordered), field.bench.judge.able
    why = rule.why_it_won(ordered, by, testable)
    if algorithms:
        why = f"It is the best of the {len(ordered)} candidates that were picked from."
    reasons = {each.source: rule.why_it_lost(each, winner, by) for each in ordered[1:]}
    reasons |= {each.source: "not picked" for each in everyone if not wanted(each.source)}
    reasons |= {fit: fit.failure for fit in fits if fit.failure}
    ranked = [winner.source, *reasons]
    swept = summary.swept(ranked)
    candidates = summary.candidates(field, ranked, reasons, swept, by)
    sheet = field.sheet(winner.source)
    curve = [each for each in candidates if each.algorithm == swept and each.codes is not None]
    preferred = summary.preferred(curve)
    return Search(
        verdict=verdict_of(winner, everyone, context.baseline, testable),
        winner=candidates[0],
        runner_up=candidates[ranked.index(second.source)] if second else None,
        why=why,
        candidates=candidates,
        by=by,
        swept=swept,
        preferred=preferred,
        agree=preferred.get("silhouette", 0) == preferred.get("davies_bouldin"),
        baseline=summary.baseline(field, context.baseline, curve),
        stability=stability(
            field.sample, winner.source, sheet.codes[field.sample.index], len(sheet.sizes)
        ),
        sheet=sheet,
        notes=summary.notes(field.sample, winner.source),
        context=context,
    )
