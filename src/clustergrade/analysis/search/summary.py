"""Turns ranked fits into the records that a user sees."""

from collections.abc import Mapping

import numpy as np

from clustergrade.analysis.search.field import Field
from clustergrade.analysis.search.fits import Fit
from clustergrade.analysis.search.lift import Baseline
from clustergrade.analysis.search.records import Candidate
from clustergrade.analysis.search.sample import MOST_AXES, Sample
from clustergrade.indices.registry import INDICES
from clustergrade.indices.scoresheet import Score

# The algorithms that are told k, in the order in which they stand for the indices' choice.
SWEPT = ("kmeans", "ward", "gmm", "average", "single")
# Past the sample's size, only the sweep and this many of the best are scored on all rows.
SHORTLIST = 6
# DBCV costs several times all the other indices together.
COSTLY = ("dbcv",)
_NOT_LISTED = Score(
    None,
    reason="On this many rows only the best candidates and the sweep get it, unless exact=True.",
)
_NOT_WINNER = Score(None, reason="On this many rows only the winner gets it, unless exact=True.")


def swept(fits: list[Fit]) -> str:
    fitted = [fit.algorithm for fit in fits if fit.labels is not None]
    return next((name for name in SWEPT if name in fitted), fitted[0])


def candidates(
    field: Field, ranked: list[Fit], reasons: Mapping[Fit, str | None], sweep: str, by: str
) -> list[Candidate]:
    """The winner comes first, and is scored last, so that its sheet is the one kept."""
    found = []
    for place, fit in reversed(list(enumerate(ranked))):
        plain = fit.name, fit.algorithm, fit.k, fit.settings
        if fit.labels is None:
            found.append(Candidate(*plain, reason=reasons[fit]))
            continue
        everything = field.sample.complete or field.exact or place == 0
        listed = everything or place < SHORTLIST or fit.algorithm == sweep
        left_out = _NOT_WINNER if listed else _NOT_LISTED
        scores = {
            name: field.score(fit, name)
            if everything or name == by or (listed and name not in COSTLY)
            else left_out
            for name in INDICES
        }
        codes = field.codes(fit) if listed else None
        clustered = float(np.mean((field.labels(fit) if codes is None else codes) >= 0))
        assign = field.assigner(fit) if listed else None
        found.append(Candidate(*plain, codes, scores, clustered, reasons.get(fit), assign))
    return found[::-1]


def preferred(curve: list[Candidate]) -> dict[str, int]:
    """Each index's best k, where the whole sweep has that index. A tie goes to the smaller k."""
    choices = {}
    for name, index in INDICES.items():
        scores = [(each.scores[name], each.k or 0) for each in curve]
        ranks = [(-index.direction * s.value, k) for s, k in scores if s.value is not None]
        if index.can_choose and ranks and all(s is not _NOT_WINNER for s, _ in scores):
            choices[name] = min(ranks)[1]
    return choices


def baseline(field: Field, twin: Baseline, curve: list[Candidate]) -> dict[str, dict[int, float]]:
    """The look-alike's scores, where they are on the same scale as the candidates'."""
    if field.sample.projected or not field.space.euclidean or not curve:
        return {}
    nulls, rows = twin.at(sorted({each.k or 0 for each in curve})), field.sample.total
    with np.errstate(over="ignore"):
        total = float(field.sample.more.var(axis=0).sum() * rows * np.square(field.sample.unit))
    return {
        "silhouette": {k: null.silhouette for k, null in nulls.items()},
        "davies_bouldin": {k: n.davies_bouldin for k, n in nulls.items() if n.davies_bouldin},
        "calinski_harabasz": {
            k: (1 / null.within - 1) * (rows - k) / (k - 1) for k, null in nulls.items()
        },
        "inertia": {k: null.within * total for k, null in nulls.items()},
    }


def notes(sample: Sample, winner: Fit) -> list[str]:
    said = []
    if not sample.complete:
        rows = sample.more.shape[0] if winner.algorithm == "kmeans" else len(sample.rows)
        fitted = "all" if rows == sample.total else f"{rows:,} and extended to all"
        said.append(
            f"Candidates were judged on {len(sample.rows):,} rows drawn at random; "
            f"the winner was fitted on {fitted}."
        )
    if sample.projected:
        said.append(
            f"Valleys, mixtures and trees used the first {MOST_AXES} principal axes "
            f"of the {sample.width:,} columns."
        )
    return said


def nothing_found(fits: list[Fit], ks: list[int] | None) -> str:
    causes = list(
        dict.fromkeys(fit.failure.removeprefix("skipped: ") for fit in fits if fit.failure)
    )
    wish = f" with k = {', '.join(map(str, ks))}" if ks else ""
    return f"No candidate gave a partition{wish}" + (
        f": {'; '.join(causes[:3])}." if causes else "."
    )
