"""Findings from the border test: no groups, merged, split, and sound but not round."""

from collections.abc import Collection, Hashable, Iterable, Iterator

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from clustergrade.analysis.constants import LEAST_DIP, SURE
from clustergrade.analysis.density.border import Border
from clustergrade.analysis.findings.context import CheckContext
from clustergrade.analysis.findings.examination import Examination
from clustergrade.analysis.findings.finding import Finding

# From this silhouette on nobody is misled.
POOR_SILHOUETTE = 0.45
# Round clusters that are well divided have hardly a negative silhouette, and moons a tenth. A long
# one has this share of its variance on one axis.
UNDERSOLD_NEGATIVE, LONG = 0.08, 0.75
# A clean cluster keeps this share of its rows' nearest neighbours.
CLEAN = 0.95
MISLEADING_SHARE = 0.3


def no_structure(context: CheckContext, seen: Examination) -> Finding:
    return context.finding(
        "no_structure",
        [],
        "No valley of low density divides the clusters. Use them as slices, not as natural "
        "groups, or try other columns.",
        dip=seen.borders.dip,
    )


def merged(context: CheckContext, seen: Examination) -> Iterator[Finding]:
    for cluster, (share, border) in seen.parts.items():
        level = border.density
        between = f"the density falls to {level:.0%} of the lower peak" if level else "lies a gap"
        yield context.finding(
            "merged",
            [cluster],
            f"{context.named([cluster])} holds two groups or more, of about {1 - share:.0%} "
            f"and {share:.0%} of its rows: between them {between}. Divide it, or ask for "
            "more clusters, even if the silhouette falls.",
            smaller_share=share,
            valley_density=level,
        )


def split(
    context: CheckContext, seen: Examination, mixed: Collection[Hashable]
) -> Iterator[Finding]:
    """``mixed`` names the clusters with many misplaced rows."""
    if all(cluster in seen.parts and context.names[cluster] in mixed for cluster in seen.members):
        return  # the labels ignore the groups, and joining any would not help
    cuts = {pair: border.density for pair, border in seen.touching.items() if _is_cut(border)}
    for clusters in _connected(cuts):
        inside = [density for pair, density in cuts.items() if pair[0] in clusters]
        lowest = min(inside)
        where = "each border that joins them" if len(clusters) > 2 else "their border"
        level = "no thinner than" if lowest >= 1 else f"at least {lowest:.0%} as dense as"
        yield context.finding(
            "split",
            clusters,
            f"{context.named(clusters)} run into each other, with no valley: {where} is {level} "
            "the sparser one's middle. Join them, or treat them as slices of one group.",
            border_density=lowest,
            borders=len(inside),
        )


def shape(context: CheckContext, seen: Examination) -> Iterator[Finding]:
    cut = {cluster for pair, border in seen.touching.items() if _is_cut(border) for cluster in pair}
    clusters = [
        cluster
        for cluster, nodes in seen.members.items()
        if context.silhouette[cluster] < POOR_SILHOUETTE
        and cluster not in cut | seen.parts.keys()
        and seen.kept_neighbours[nodes].mean() >= CLEAN
        and (context.negative[cluster] >= UNDERSOLD_NEGATIVE or _is_long(seen, cluster))
    ]
    # A few odd shapes among many clusters do not mislead about the whole.
    if context.sizes[clusters].sum() >= MISLEADING_SHARE * context.sizes.sum():
        silhouette = np.average(context.silhouette[clusters], weights=context.sizes[clusters])
        # DBCV follows any shape, but a few stray rows sink it.
        dbcv = context.sheet.score("dbcv").value
        judge = f"Go by DBCV ({dbcv:.2f})" if dbcv and dbcv > 0 else "Look at a map of the rows"
        yield context.finding(
            "shape",
            clusters,
            f"{context.named(clusters)} {'are' if len(clusters) > 1 else 'is'} cleanly divided "
            f"from the rest, with a silhouette of only {silhouette:.2f}: it and Davies-Bouldin "
            f"undersell long, bent or nested clusters. {judge} instead.",
            silhouette=silhouette,
        )


def _is_cut(border: Border) -> bool:
    # Sparse nested shapes can hide their gap from the plane, but few links cross it.
    linked = border.links**2 > 4 * border.rows
    return linked and border.strength < -SURE / 2 and border.dip < LEAST_DIP


def _is_long(seen: Examination, cluster: int) -> bool:
    points = seen.borders.sample.points[seen.members[cluster]]
    variances = np.linalg.eigvalsh(np.atleast_2d(np.cov(points.T)))
    return len(variances) > 1 and bool(variances[-1] > LONG * variances.sum())


def _connected(pairs: Iterable[tuple[int, int]]) -> list[list[int]]:
    """The sets of clusters that the pairs join."""
    sets: DisjointSet[int] = DisjointSet()
    for first, second in pairs:
        sets.add(first)
        sets.add(second)
        sets.merge(first, second)
    return sorted(sorted(each) for each in sets.subsets())
