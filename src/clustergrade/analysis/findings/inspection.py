"""Chooses the clusters and borders worth a close look, draws their rows, and measures them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from clustergrade.analysis.findings.borders import Border
from clustergrade.analysis.findings.case import Case
from clustergrade.analysis.findings.parts import SMALLEST_PART, Parts, two_parts
from clustergrade.analysis.search.ties import untie
from clustergrade.distances.partition import by_cluster
from clustergrade.distances.space import MetricSpace
from clustergrade.parallel.executor import run
from clustergrade.utils.typing import Doubles, Integers


class Effort(NamedTuple):
    """At most so many clusters and so many borders, and so many rows of a cluster in each."""

    tests: int
    cluster_rows: int
    border_rows: int


# A test takes a few milliseconds at these sizes. Laying rows out first is cubic in their number.
IN_COLUMNS, LAID_OUT = Effort(100, 800, 300), Effort(40, 400, 200)
# All clusters together are drawn at about this many rows, but none at fewer than a test needs
# for nine in ten of its catches.
ALL_ROWS, FEWEST_ROWS = 20_000, 120
# Which clusters touch is judged from the silhouettes of about this many rows.
CENSUS_ROWS = 200_000
# A row on a border has a silhouette near 0. Clusters with none under this do not touch.
NEAR_BORDER = 0.3
# With fewer rows in a cluster, an empty border means nothing.
SMALLEST_SIDE = 15
# Rows laid out from their distances cannot have ties spread, and where this share or more are
# copies, their few possible values would pass for groups.
MOST_COPIES = 0.1
# Spreading the ties of a column that is 1 in under a twentieth of the rows adds this many times
# its own deviation, and would drown the other columns. So few rows cannot pass for a group anyway.
DROWNED = 1.3


class Inspection(NamedTuple):
    """``parts`` has each cluster that is really two, and ``borders`` each pair that touches."""

    parts: dict[int, Parts]
    borders: dict[tuple[int, int], Border]


def inspect(case: Case) -> Inspection:
    effort = IN_COLUMNS if case.narrow else LAID_OUT
    most = min(effort.tests, max(2, case.most_rows // FEWEST_ROWS // 2))
    # A merged cluster is wider than its fellows.
    widest = np.argsort(-case.spread, kind="stable")
    suspects = widest[case.sizes[widest] >= 2 * SMALLEST_PART][:most].tolist()
    pairs = _touching(case, most)
    involved = sorted({*suspects, *(cluster for pair in pairs for cluster in pair)})
    if not involved:
        return Inspection({}, {})
    each = min(max(ALL_ROWS // len(involved), FEWEST_ROWS), case.most_rows // len(involved))
    wanted = np.zeros(len(case.sizes))
    wanted[involved] = min(max(each, 2 * SMALLEST_SIDE), effort.cluster_rows)
    rows = case.draw(wanted)
    drawn = case.sheet.space.subset(rows)
    members = {
        cluster: case.random.permutation(places)
        for cluster, places in by_cluster(case.sheet.codes[rows], len(case.sizes))
    }
    seed = int(case.random.integers(2**31))
    insides = [(members[cluster], len(suspects), seed) for cluster in suspects]
    sides = [
        {cluster: members[cluster][: effort.border_rows] for cluster in pair} for pair in pairs
    ]
    parts = zip(suspects, run(_parts, insides, (case, drawn)), strict=True)
    return Inspection(
        {cluster: found for cluster, found in sorted(parts) if found},
        dict(zip(pairs, run(_border, sides, (case, drawn)), strict=True)),
    )


def _parts(shared: tuple[Case, MetricSpace], task: tuple[Integers, int, int]) -> Parts | None:
    (case, drawn), (places, tests, seed) = shared, task
    points = case.points(drawn, places)
    if case.narrow:
        points = _untied(points, seed)
    elif len(np.unique(points, axis=0)) <= (1 - MOST_COPIES) * len(points):
        return None
    return two_parts(points, tests)


def _untied(points: Doubles, seed: int) -> Doubles:
    if np.diff(np.sort(points, axis=0), axis=0).all():
        return points
    counted, spread = untie(points, seed)
    points = points[counted]
    return np.where((spread - points).std(axis=0) > DROWNED * points.std(axis=0), points, spread)


def _border(shared: tuple[Case, MetricSpace], sides: dict[int, Integers]) -> Border:
    (case, drawn), (first, second) = shared, sides.values()
    points = case.points(drawn, np.append(first, second))
    sizes = case.sizes[list(sides)].tolist()
    return Border(points[: len(first)], points[len(first) :], sizes)


def _touching(case: Case, most: int) -> list[tuple[int, int]]:
    """Pairs with the most rows near their border; first those that reach a cluster not yet met."""
    k, silhouettes = len(case.sizes), case.sheet.silhouettes
    large = case.sizes >= SMALLEST_SIDE
    each = max(CENSUS_ROWS // int(large.sum() or 1), 1)
    rows = case.draw(each * large)
    rows = rows[(silhouettes.value[rows] < NEAR_BORDER) & large[silhouettes.neighbour[rows]]]
    own, other = case.sheet.codes[rows].astype(np.int64), silhouettes.neighbour[rows]
    keys, pair = np.unique(np.minimum(own, other) * k + np.maximum(own, other), return_inverse=True)
    shares = np.bincount(pair, 1 / np.minimum(case.sizes[own], each))
    ranked = [divmod(key, k) for key in keys[np.argsort(-shares, kind="stable")].tolist()]
    return list(dict.fromkeys([*_spanning(ranked, most), *ranked[:most]]))[:most]


def _spanning(pairs: list[tuple[int, int]], most: int) -> Iterator[tuple[int, int]]:
    met: DisjointSet[int] = DisjointSet()
    for first, second in pairs:
        met.add(first)
        met.add(second)
        if len(met) - met.n_subsets < most and met.merge(first, second):
            yield first, second
