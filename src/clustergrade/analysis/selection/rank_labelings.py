"""The user's own labelings and estimators, ranked by the rule that ``find`` follows."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache, partial
from itertools import combinations

import numpy as np

from clustergrade.analysis.candidates.dbscan import DBSCAN, HDBSCAN
from clustergrade.analysis.candidates.fit import Fit, Setting, by_size, count_clusters
from clustergrade.analysis.candidates.hierarchical import AVERAGE
from clustergrade.analysis.candidates.kmeans import KMEANS
from clustergrade.analysis.candidates.leiden import LEIDEN
from clustergrade.analysis.candidates.sweep import Sweep
from clustergrade.analysis.candidates.user_estimators import as_algorithm, fit_labels, is_estimator
from clustergrade.analysis.geometry.subsample import WorkingSample
from clustergrade.analysis.noise import choosing_score
from clustergrade.analysis.selection import reasons
from clustergrade.analysis.selection.agreement import Consensus, adjusted_rand
from clustergrade.analysis.selection.ranking import Contender, Ranker
from clustergrade.analysis.selection.results import Candidate, Labeling, Ranking
from clustergrade.analysis.selection.stability import kept_by, purity, stability
from clustergrade.distances.row_blocks import take_rows
from clustergrade.distances.space import MetricSpace
from clustergrade.indices.scoresheet import Scoresheet, score_together
from clustergrade.inputs.arrays.labels import NOISE
from clustergrade.parallel.executor import run, single_threaded_libraries
from clustergrade.utils.typing import Doubles, Floats, Integers, Matrix

Entry = tuple[Candidate, Integers | None]


def rank(
    space: MetricSpace,
    sample: WorkingSample,
    entries: Mapping[str, object],
    by: str,
    exact: bool,
    weights: Floats | None,
) -> tuple[Ranking, Scoresheet]:
    """The ranking and the winner's scores. ``entries`` hold codes or estimators."""
    given = _entries(space, entries, sample.seed)
    sheets, failed = {}, []
    for each, codes in given.values():
        try:
            if codes is not None:
                sheets[each.name] = Scoresheet(space, codes, exact, sample.seed, weights=weights)
                continue
        except ValueError as error:
            each = replace(each, reason=str(error))
        failed.append(each)
    if not sheets:
        causes = " ".join(f"{each.name}: {(each.reason or '').rstrip('.')}." for each in failed)
        raise ValueError(f"None of the labelings can be scored. {causes}")
    score_together(sheets.values())
    with single_threaded_libraries():
        ranker = Ranker(sample, partial(_consensus, sample))
        contenders = [_contender(sample, name, sheet) for name, sheet in sheets.items()]
        ordered, _, chooser = ranker.order(contenders, by)
        best, second = ordered[0], reasons.runner_up(ordered)
        why = reasons.why_it_won(ranker, ordered, by, chooser)
        sampled = {each.name: sheets[each.name].codes[sample.index] for each in ordered}
        labelings = [_labeling(sample, e.name, e.k, entries[e.name], sampled) for e in ordered]
    ranked = {
        each.name: replace(
            given[each.name][0],
            scores=sheets[each.name].scores(),
            reason=None if each is best else reasons.why_it_lost(ranker, each, best, by, chooser),
            stability=_mean(labeling.stability),
            kept=_mean(labeling.kept),
        )
        for each, labeling in zip(ordered, labelings, strict=True)
    }
    candidates = [*ranked.values(), *failed]
    agreement = _agreement([given[each.name][1] for each in candidates])
    runner_up = ranked[second.name] if second else None
    ranking = Ranking(
        candidates[0],
        runner_up,
        why,
        candidates,
        by,
        agreement,
        labelings=labelings,
        sampled=sample.index,
    )
    return ranking, sheets[best.name]


def _labeling(
    sample: WorkingSample, name: str, k: int, entry: object, sampled: Mapping[str, Integers]
) -> Labeling:
    codes, others = sampled[name], [each for other, each in sampled.items() if other != name]
    stable = None
    if is_estimator(entry):
        stable = stability(sample, Fit(as_algorithm(name, entry), Setting(), name, k), codes, k)
    kept = kept_by(codes, others, k) if others else None
    return Labeling(name, range(k), codes, purity(sample, codes, k), stable, kept)


def _mean(values: Doubles | None) -> float | None:
    return None if values is None or np.isnan(values).all() else float(np.nanmean(values))


def _consensus(sample: WorkingSample) -> Consensus:
    centroid = KMEANS if sample.projection else AVERAGE
    return Consensus(sample, Sweep(sample).fits([centroid, LEIDEN, HDBSCAN, DBSCAN], None))


def _entries(space: MetricSpace, entries: Mapping[str, object], seed: int) -> dict[str, Entry]:
    jobs = [(name, entry) for name, entry in entries.items() if is_estimator(entry)]
    rows = take_rows(space.matrix, slice(None)) if jobs else None
    fitted = iter(list(run(_fit, jobs, (rows, seed), title="Fitting", remote=True)) if jobs else [])
    return {
        name: next(fitted) if is_estimator(entry) else _entry(name, "labels", np.asarray(entry))
        for name, entry in entries.items()
    }


def _fit(shared: tuple[Matrix, int], job: tuple[str, object]) -> Entry:
    name, algorithm = job[0], type(job[1]).__name__
    try:
        return _entry(name, algorithm, fit_labels(job[1], *shared)[1])
    except Exception as error:  # one estimator's failure must not end the comparison
        reason = f"failed: {type(error).__name__}: {error}"
        return Candidate(name, algorithm, None, reason=reason), None


def _entry(name: str, algorithm: str, codes: Integers) -> Entry:
    clustered = float(np.mean(codes > NOISE))
    return Candidate(name, algorithm, count_clusters(codes), clustered=clustered), codes


def _contender(sample: WorkingSample, name: str, sheet: Scoresheet) -> Contender:
    return Contender(
        name,
        len(sheet.sizes),
        by_size(sample.without_noise(sheet.codes[sample.index])),
        float(sheet.sizes.sum() / len(sheet.codes)),
        # A labeling with some tiny clusters may be the best; one with nothing else is not.
        bool(np.sort(sheet.sizes)[-2] < sample.smallest),
        cache(partial(choosing_score, sheet)),
    )


def _agreement(labelings: list[Integers | None]) -> Doubles:
    """Noise counts as one more cluster."""
    table = np.full((len(labelings), len(labelings)), np.nan)
    labelled = [(at, codes + 1) for at, codes in enumerate(labelings) if codes is not None]
    for at, _ in labelled:
        table[at, at] = 1.0
    for (i, first), (j, second) in combinations(labelled, 2):
        table[i, j] = table[j, i] = adjusted_rand(first, second)
    return table
