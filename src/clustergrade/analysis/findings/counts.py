"""Findings that counting settles: a few outliers, much noise, many misplaced rows."""

from collections.abc import Iterator

import numpy as np

from clustergrade.analysis.constants import HANDFUL
from clustergrade.analysis.findings.context import CheckContext
from clustergrade.analysis.findings.examination import Examination
from clustergrade.analysis.findings.finding import Finding

# One cluster with this share of the clustered rows decides the silhouette by itself.
BULK = 0.9
# Under a handful of rows, or under this share of them, a cluster is outliers however tight it is.
HANDFUL_SHARE = 0.001
# A larger one is outliers if it is this many times more spread out than the bulk, and so no group.
SCATTERED = 2.5
# Density methods leave about a tenth of good data as noise.
MUCH_NOISE = 0.2
# Real classes whose rows mostly keep their neighbours have up to 6% of them misplaced. A couple of
# rows are never many.
MANY_MISPLACED, FEWEST_MISPLACED = 0.08, 3


def trivial(context: CheckContext) -> Iterator[Finding]:
    sizes, bulk = context.sizes, int(context.sizes.argmax())
    few = np.delete(np.arange(len(sizes)), bulk)
    rows, total = int(sizes[few].sum()), int(sizes.sum())
    outliers = (sizes < max(HANDFUL, HANDFUL_SHARE * total)) | (
        context.spread > SCATTERED * context.spread[bulk]
    )
    if (sizes[bulk] >= BULK * total or rows == 1) and outliers[few].all():
        yield context.finding(
            "trivial",
            few.tolist(),
            f"{context.named([bulk])} holds {sizes[bulk]:,} of {total:,} clustered rows, so the "
            f"scores only say how far off the other {'row is' if rows == 1 else f'{rows:,} are'}. "
            "Check for errors there, then cluster again without the outliers, or on the "
            "logarithms of skewed columns.",
            outliers=rows,
            bulk_share=sizes[bulk] / total,
        )


def noise(context: CheckContext) -> Iterator[Finding]:
    total = len(context.sheet.codes)
    rows = total - int(context.sizes.sum())
    if rows >= MUCH_NOISE * total:
        yield context.finding(
            "noise",
            [],
            f"{rows:,} of {total:,} rows ({rows / total:.0%}) are in no cluster. Every index but "
            "the silhouette and DBCV ignores them, and so flatters. Loosen the density setting (a "
            "larger eps, a smaller min_samples), or use a method that places every row.",
            rows=rows,
            share=rows / total,
        )


def misplaced(context: CheckContext, seen: Examination) -> Iterator[Finding]:
    """A low silhouette alone may show a cluster's shape, so the neighbours must say so too."""
    k, clustered = len(context.sizes), seen.codes >= 0
    drawn = np.bincount(seen.codes[clustered], minlength=k)
    wrong = np.bincount(seen.codes[seen.misplaced], minlength=k)
    if wrong.sum() < max(MANY_MISPLACED * drawn.sum(), FEWEST_MISPLACED):
        return
    clusters = np.flatnonzero(wrong >= MANY_MISPLACED * drawn.clip(1)).tolist()
    share, total = wrong[clusters].sum() / drawn[clusters].sum(), int(context.sizes[clusters].sum())
    about = "" if drawn[clusters].sum() == total else "about "
    yield context.finding(
        "misplaced",
        clusters,
        f"{context.named(clusters)}: {about}{round(share * total):,} of {total:,} rows "
        f"({share:.0%}) lie among the rows of other clusters. Look at those with a low "
        "silhouette: their labels may be wrong, or not follow these columns.",
        rows=round(share * total),
        share=share,
    )
