"""One pass over the pairs for many partitions of the same rows: distances ignore the labels."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from clustergrade.distances.mean_distances.all_pairs import TITLE
from clustergrade.distances.mean_distances.plan import exact_work
from clustergrade.distances.mean_distances.result import Means
from clustergrade.distances.partition import Partition
from clustergrade.distances.row_blocks import cut
from clustergrade.distances.tile_evaluator import TileEvaluator
from clustergrade.distances.tile_schedule import run_tiles, upper_triangle
from clustergrade.utils.typing import Doubles, Floats, Integers

# Rows × clusters of sums that one pass may hold: 64 MB.
_SUMS_HELD = 1 << 23
# What a partition's means, or its extremes, add to a pair of the pass, in nominal nanoseconds.
_LABELING_COST = 0.25
# By itself a partition measures about this share of the pairs, if bounds can skip the rest, and
# spends this much on each row for those bounds.
_UNSKIPPED, _ROW_COST = 0.5, 1000.0


class _Side(NamedTuple):
    """Some rows, and their clusters as partitions × rows, numbered through all partitions."""

    rows: Integers
    clusters: Integers  # -1 for none
    weights: Floats | None  # partitions × rows

    def totals(self, table: Floats) -> tuple[Integers, Floats]:
        """The clusters that occur here, and the weighted sums of a table's rows for each."""
        from scipy.sparse import csr_array

        clustered = self.clusters >= 0
        present, places = np.unique(self.clusters[clustered], return_inverse=True)
        weights = np.ones(len(places)) if self.weights is None else self.weights[clustered]
        entries = weights.astype(table.dtype), (places, np.nonzero(clustered)[1])
        return present, csr_array(entries, shape=(len(present), len(table))) @ table


class _Tile(NamedTuple):
    left: _Side
    right: _Side | None  # None for the left rows again
    summed: bool
    extremes: Doubles | None  # each partition's closest and widest so far, if they are wanted


def share_passes(partitions: Sequence[Partition], means: bool, extremes: bool) -> None:
    """Fill ``paired`` of partitions of one space, where that beats measuring each by itself."""
    space = partitions[0].space
    cost = space.backend.cost
    means = means and (space.kind == "precomputed" or any(map(exact_work, partitions)))
    skips = space.points.compiled and space.kind in ("euclidean", "sqeuclidean")
    alone = cost * _UNSKIPPED + 2 * _ROW_COST / space.rows if skips else cost
    saving = (means + extremes) * (alone - _LABELING_COST)
    affordable = [each for each in partitions if space.rows**2 / 2 * cost <= each.budget]
    for batch in _batches(affordable, _SUMS_HELD // space.rows) if means else [affordable]:
        if len(batch) * saving > cost + _LABELING_COST:
            _one_pass(batch, means, extremes)


def _batches(partitions: Sequence[Partition], most_clusters: int) -> Iterator[list[Partition]]:
    batch: list[Partition] = []
    for each in sorted(partitions, key=lambda each: each.k):
        if each.k > most_clusters:
            break
        if sum(other.k for other in batch) + each.k > most_clusters:
            yield batch
            batch = []
        batch.append(each)
    yield batch


def _one_pass(partitions: Sequence[Partition], means: bool, extremes: bool) -> None:
    """Each pair once. Sums are added in the order of the tiles, whoever computes them."""
    space, firsts = partitions[0].space, np.cumsum([0, *(each.k for each in partitions)])
    codes = np.array([each.codes for each in partitions])
    clusters = np.where(codes < 0, -1, codes + firsts[:-1, None])
    clusters = clusters.astype(np.min_scalar_type(-int(firsts[-1])))
    # With like rows side by side, a tile meets few clusters. Rows that are never clustered go.
    order = np.lexsort(codes[::-1])
    order = order[codes.max(axis=0)[order] >= 0]
    weights = None
    if any(each.weights is not None for each in partitions):
        ones = np.ones(space.rows)
        weights = np.array([ones if each.weights is None else each.weights for each in partitions])
    spans = cut(len(order), space.backend.table_side)
    sides = [
        _Side(rows, clusters.take(rows, 1), None if weights is None else weights[:, rows])
        for rows in (order[span] for span in spans)
    ]
    sums = np.zeros((firsts[-1] if means else 0, len(order)))
    closest, widest = so_far = np.array([[np.inf], [0.0]]).repeat(len(codes), axis=1)
    places = list(upper_triangle(len(sides)))
    tiles = (
        _Tile(sides[i], None if i == j else sides[j], means, so_far.copy() if extremes else None)
        for i, j in places
    )
    results = run_tiles(partitions[0], _tile, tiles, len(places), len(order) ** 2 / 2, TITLE)
    for (i, j), (totals, low, high) in zip(places, results, strict=True):
        for span, (present, part) in zip((spans[j], spans[i]), totals, strict=False):
            sums[present, span] += part
        np.minimum(closest, low, out=closest)
        np.maximum(widest, high, out=widest)
    for at, each in enumerate(partitions):
        if means:
            table = sums[firsts[at] : firsts[at + 1]] / each.sizes[:, None]
            found = Means.unknown(space.rows)
            found.merge(order, Means.from_table(table, each.codes[order]))
            each.paired = each.paired._replace(means=found)
        if extremes:
            each.paired = each.paired._replace(closest=float(closest[at]), widest=float(widest[at]))


def _tile(
    tiles: TileEvaluator, tile: _Tile
) -> tuple[list[tuple[Integers, Floats]], Doubles, Doubles]:
    left, right = tile.left, tile.right or tile.left
    numbers = left.rows, None if tile.right is None else right.rows
    table = np.ascontiguousarray(tiles.table(*numbers))
    tiles.require_defined(farthest := table.max(axis=1), *numbers)
    totals = [left.totals(table)] if tile.summed else []
    if tile.summed and tile.right is not None:
        totals.append(right.totals(table.T))
    low, high = np.full(len(left.clusters), np.inf), np.zeros(len(left.clusters))
    if tile.extremes is not None:
        (closest, widest), nearest = tile.extremes, table.min(axis=1)
        for at, (these, those) in enumerate(zip(left.clusters, right.clusters, strict=True)):
            # Only rows that could give a closer or a wider pair are looked at.
            near = (these >= 0) & (nearest < closest[at])
            between = table[near]
            np.putmask(between, (these[near, None] == those) | (those < 0), np.inf)
            low[at] = between.min(initial=np.inf)
            far = (these >= 0) & (farthest > widest[at])
            within = table[far]
            within *= these[far, None] == those
            high[at] = within.max(initial=0)
    return totals, low, high
