"""Whether a few columns drown out the others, and the scores once they do not."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from clustergrade.analysis.findings.context import MOST_NAMED, CheckContext, unit_sized
from clustergrade.analysis.findings.finding import Finding
from clustergrade.distances.space import MetricSpace
from clustergrade.indices.scoresheet import ALWAYS_EXACT_ROWS, CONFIDENCE, Score, Scoresheet
from clustergrade.utils.phrases import listing
from clustergrade.utils.typing import Doubles, Integers

# These metrics rescale the rows or columns themselves.
SCALE_FREE = ("cosine", "correlation", "mahalanobis", "seuclidean")
# Spreads are known to 2% from this many rows, and within clusters to a quarter from the fewest.
SPREAD_ROWS, FEWEST_FREE_ROWS = 2_000, 8
# The loud columns are the fewest with this share of the variance. They are few if they are at
# most two, or this share of all: in pictures and embeddings a third of the columns have it.
DOMINANT = 0.9
FEW = 0.25
# Each is this many times as wide as the median of the others. It must be wider within clusters
# too, or the column in which good clusters happen to lie far apart would be blamed.
WIDER, WIDER_WITHIN = 5.0, 3.0
# Up to this many values (64 MB) all rows are scored again. Beyond, a draw of them is, by the two
# indices that do not drift with the number of rows.
MOST_STANDARDISED = 1 << 23
STEADY = ("silhouette", "davies_bouldin")
_ADVICE = "Unless that weight is meant, standardise the columns and cluster again."


def scale(
    context: CheckContext, column_names: Sequence[str] | None
) -> tuple[list[Finding], dict[str, Score] | None]:
    space = context.sheet.space
    if not context.has_columns or space.metric in SCALE_FREE:
        return [], None
    rows = context.draw_evenly(SPREAD_ROWS)
    block = unit_sized(space.points.take(rows))
    loud, share, times = _loud_columns(block, context.sheet.codes[rows])
    if not loud:
        return [], None
    scores, scored = _standardised_scores(context)
    names = [f"column {at}" if column_names is None else str(column_names[at]) for at in loud]
    silhouette, raw = scores["silhouette"].value, context.sheet.score("silhouette").value
    where = "" if scored == space.rows else f" (on a sample of {scored:,} rows)"
    after = (
        ""
        if silhouette is None
        else f" With every column standardised, the silhouette is {silhouette:.2f}{where}, "
        f"against {raw:.2f} as given."
    )
    message = (
        f"{min(share, 0.99):.0%}{' or more' * (share > 0.99)} of the squared distances comes from "
        f"{listing(names, MOST_NAMED)}, with {times:,.0f} times the spread of a typical other "
        f"column.{after} {_ADVICE}"
    )
    finding = context.finding("scale", [], message, columns=names, share=share, times=times)
    return [finding], scores


def understated(finding: Finding) -> Finding:
    """For labels that were made on prepared columns, and so need not be made again."""
    advice = (
        "The labels fit the prepared columns, so the scores as given undersell them: score those "
        "with prepare=True (--prepare)."
    )
    return replace(finding, message=finding.message.replace(_ADVICE, advice))


def _loud_columns(block: Doubles, codes: Integers) -> tuple[list[int], float, float]:
    total = block.var(axis=0)
    order = np.argsort(-total, kind="stable")[: np.count_nonzero(total)]
    shares = np.cumsum(total[order]) / (total.sum() or 1)
    count = int(np.searchsorted(shares, DOMINANT)) + 1
    loud, quiet = order[:count], order[count:]
    if len(quiet) == 0 or count > max(2, FEW * len(order)):
        return [], 0.0, 0.0
    _, cluster, sizes = np.unique(codes, return_inverse=True, return_counts=True)
    sums = np.zeros((len(sizes), block.shape[1]))
    np.add.at(sums, cluster, block)
    within = (block - (sums / sizes[:, None])[cluster]).var(axis=0)
    if len(block) - len(sizes) < min(FEWEST_FREE_ROWS, len(block) / 2):
        within = total
    times = float(np.sqrt(total[loud].min()) / np.sqrt(np.median(total[quiet])))
    if times < WIDER or within[loud].max() <= WIDER_WITHIN**2 * np.median(within[quiet]):
        return [], 0.0, 0.0
    return loud.tolist(), float(shares[count - 1]), times


def _standardised_scores(context: CheckContext) -> tuple[dict[str, Score], int]:
    sheet, space = context.sheet, context.sheet.space
    most = space.rows if sheet.exact else MOST_STANDARDISED // space.points.columns
    rows = np.arange(min(space.rows, most))
    if space.rows > most:
        rows = np.sort(
            context.random.choice(space.rows, min(most, ALWAYS_EXACT_ROWS), replace=False)
        )
    block = unit_sized(space.points.take(rows))
    spread = block.std(axis=0)
    block /= np.where(spread > 0, spread, 1)
    try:
        weights = None if sheet.weights is None else sheet.weights[rows]
        again = Scoresheet(
            MetricSpace(block, space.kind),
            sheet.codes[rows],
            sheet.exact,
            sheet.seed,
            weights=weights,
        )
    except ValueError as error:
        return dict.fromkeys(sheet.scores(), Score(None, reason=str(error))), len(rows)
    if len(rows) == space.rows:
        return again.scores(), len(rows)
    unsteady = Score(None, reason="Only a sample was standardised, which would bias this index.")
    scores = {name: again.score(name) if name in STEADY else unsteady for name in sheet.scores()}
    # Doubled, since a row's value also varies with the other rows that were drawn.
    margin = 2 * ndtri((1 + CONFIDENCE) / 2) * again.silhouettes.value.std() / np.sqrt(len(rows))
    scores["silhouette"] = scores["silhouette"]._replace(margin=float(margin))
    return scores, len(rows)
