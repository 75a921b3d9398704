"""The user's own labelings and estimators, ranked by the rule that ``find`` follows."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache, partial
from itertools import combinations
from typing import Any

import numpy as np
from sklearn.metrics import adjusted_rand_score

from clustergrade.analysis.layout import laid_out
from clustergrade.analysis.noise import choosing_score
from clustergrade.analysis.search import options, rule
from clustergrade.analysis.search.bench import MOST_CLUSTERS, Bench
from clustergrade.analysis.search.estimators import fit_labels, is_estimator
from clustergrade.analysis.search.fits import count_clusters
from clustergrade.analysis.search.lift import Baseline, verdict_of
from clustergrade.analysis.search.records import Candidate, Codes, Ranking
from clustergrade.analysis.search.rule import Contender, Tier
from clustergrade.analysis.search.sample import Sample, smallest_group
from clustergrade.analysis.seed import check_seed
from clustergrade.distances.row_blocks import take_rows
from clustergrade.distances.space import MetricSpace
from clustergrade.indices.scoresheet import Scoresheet
from clustergrade.inputs.arrays.blocks import some_rows
from clustergrade.inputs.arrays.labels import NOISE
from clustergrade.parallel.executor import run, single_threaded_libraries
from clustergrade.utils.typing import Doubles

# Under another metric, this many rows are laid out on this many axes that keep their distances
# as well as can be (classical scaling). It takes cubic time: half a second at this size.
SCALED_ROWS, SCALED_AXES = 1500, 16


def rank(
    space: MetricSpace,
    entries: Mapping[str, Any],
    *,
    by: str = "auto",
    exact: bool = False,
    random_state: Any = 0,
) -> Ranking:
    """``entries`` hold codes or estimators, of which a copy is fitted to all rows.

    >>> rows = MetricSpace([[1, 1], [1, 2], [2, 1], [8, 8], [9, 8], [8, 9]])
    >>> rank(rows, {"mixed": np.arange(6) % 2, "apart": np.arange(6) // 3}).best.name
    'apart'
    """
    by, seed = options.check_by(by), check_seed(random_state)
    given = _candidates(space, entries, seed)
    sheets, failed = {}, []
    for each in given.values():
        try:
            if each.codes is not None:
                sheets[each.name] = Scoresheet(space, each.codes, exact, seed)
                continue
        except ValueError as error:
            each = replace(each, reason=str(error))
        failed.append(each)
    if not sheets:
        causes = " ".join(f"{each.name}: {(each.reason or '').rstrip('.')}." for each in failed)
        raise ValueError(f"None of the labelings can be scored. {causes}")
    with single_threaded_libraries():
        sample, rows = _sample(space, seed)
        bench = Bench(sample)
        ordered = rule.in_order(_contenders(bench, rows, sheets), by)
        best, second, testable = ordered[0], rule.runner_up(ordered), bench.judge.able
        why = rule.why_it_won(ordered, by, testable)
        verdict = verdict_of(best, ordered, Baseline(sample), testable)
    ranked = {
        each.name: replace(
            given[each.name],
            scores=sheets[each.name].scores(),
            reason=None if each is best else rule.why_it_lost(each, best, by),
        )
        for each in ordered
    }
    candidates = [*ranked.values(), *failed]
    runner_up = ranked[second.name] if second else None
    return Ranking(
        verdict, candidates[0], runner_up, why, candidates, by, _agreement(candidates), sheets
    )


def _candidates(space: MetricSpace, entries: Mapping[str, Any], seed: int) -> dict[str, Candidate]:
    jobs = [(name, entry) for name, entry in entries.items() if is_estimator(entry)]
    rows = take_rows(space.matrix, slice(None)) if jobs else None
    fitted = iter(list(run(_fit, jobs, (rows, seed), title="Fitting", remote=True)) if jobs else [])
    return {
        name: next(fitted) if is_estimator(entry) else _candidate(name, "labels", entry)
        for name, entry in entries.items()
    }


def _fit(shared: tuple[Any, int], job: tuple[str, Any]) -> Candidate:
    name, algorithm = job[0], type(job[1]).__name__
    try:
        return _candidate(name, algorithm, fit_labels(job[1], *shared)[1])
    except Exception as error:  # one estimator's failure must not end the comparison
        return Candidate(name, algorithm, None, reason=f"failed: {type(error).__name__}: {error}")


def _candidate(name: str, algorithm: str, codes: Codes) -> Candidate:
    clustered = float(np.mean(codes > NOISE))
    return Candidate(name, algorithm, count_clusters(codes), codes=codes, clustered=clustered)


def _sample(space: MetricSpace, seed: int) -> tuple[Sample, Codes]:
    """Rows whose Euclidean distances stand for the metric's, and which rows they are."""
    if space.euclidean:
        sample = Sample(space.matrix, seed)
        return sample, sample.index
    rows = some_rows(space.rows, SCALED_ROWS, seed)
    return Sample(laid_out(space, rows, SCALED_AXES), seed), rows


def _contenders(bench: Bench, rows: Codes, sheets: dict[str, Scoresheet]) -> list[Contender]:
    labels = [sheet.codes[rows] for sheet in sheets.values()]
    partitions = [bench.judge.whole(each if each.max() > NOISE else each * 0) for each in labels]
    counts = {int(codes.max()) + 1 for codes in partitions}
    ks = {k + step for k in counts if k <= MOST_CLUSTERS for step in (-1, 0, 1)}
    bench.fits([], sorted(ks), witness=True)
    contenders = []
    for (name, sheet), codes, evidence in zip(
        sheets.items(), partitions, bench.weigh(partitions), strict=True
    ):
        # A labeling with some tiny clusters may be the best; one with nothing else is not.
        second = int(np.sort(sheet.sizes)[-2])
        handful = second < smallest_group(sheet.space.rows)
        share = second / sheet.space.rows
        contenders.append(
            Contender(
                name,
                codes,
                evidence._replace(smallest=round(share * len(codes))),
                float(sheet.sizes.sum() / sheet.space.rows),
                handful,
                Tier.SCORED,
                cache(partial(choosing_score, sheet)),
            )
        )
    return contenders


def _agreement(candidates: list[Candidate]) -> Doubles:
    """Noise counts as one more cluster."""
    table = np.full((len(candidates), len(candidates)), np.nan)
    labelled = [(at, each.codes) for at, each in enumerate(candidates) if each.codes is not None]
    for at, _ in labelled:
        table[at, at] = 1.0
    with single_threaded_libraries():
        for (i, first), (j, second) in combinations(labelled, 2):
            table[i, j] = table[j, i] = adjusted_rand_score(first, second)
    return table
