"""An index as a ground for choosing, where calling rows noise must not pay."""

import numpy as np

from clustergrade.distances.row_blocks import cut
from clustergrade.distances.tile_evaluator import TileEvaluator
from clustergrade.indices.registry import INDICES
from clustergrade.indices.scoresheet import Score, Scoresheet
from clustergrade.inputs.arrays.blocks import some_rows
from clustergrade.inputs.arrays.labels import NOISE
from clustergrade.parallel.executor import run
from clustergrade.utils.typing import Integers

# These count a noise row as 0. The others leave it out, and so improve as hard rows are dropped.
COUNTS_NOISE = ("silhouette", "dbcv", "neighbour_purity")
# A noise row looks for its cluster among this many clustered rows, and one more of each cluster.
MOST_ANCHORS = 2000
ROWS_AT_ONCE = 512


def choosing_score(sheet: Scoresheet, name: str) -> Score:
    """The index of all rows, with noise in its nearest cluster, worsened by the share of noise.

    The share alone would not do: the few rows left at the centres can score a hundred times better.
    """
    share = float(sheet.shares.sum()) if sheet.codes.min() == NOISE else 1
    score = sheet.score(name)
    if share == 1 or name in COUNTS_NOISE or score.value is None:
        return score
    codes = _without_noise(sheet)
    whole = Scoresheet(sheet.space, codes, sheet.exact, sheet.seed, weights=sheet.weights).score(
        name
    )
    if whole.value is None:
        return whole
    return Score(whole.value * share ** INDICES[name].direction)


def _without_noise(sheet: Scoresheet) -> Integers:
    codes, groups = sheet.codes.copy(), sheet.partition
    most = len(codes) if sheet.exact else MOST_ANCHORS
    drawn = some_rows(len(groups.order), most, sheet.seed)
    places = np.union1d(drawn, np.array(groups.starts[:-1]))
    anchors, noise = groups.order[places], np.flatnonzero(codes == NOISE)
    parts = [noise[part] for part in cut(len(noise), ROWS_AT_ONCE)]
    nearest = run(_nearest, parts, (sheet.space.pairs, anchors), title="Placing noise")
    codes[noise] = codes[np.concatenate(list(nearest))]
    return codes


def _nearest(shared: tuple[TileEvaluator, Integers], rows: Integers) -> Integers:
    pairs, anchors = shared
    least, nearest = np.full(len(rows), np.inf), np.full(len(rows), anchors[0])
    for part in cut(len(anchors), MOST_ANCHORS):
        table = pairs.table(rows, anchors[part])
        here = table.min(axis=1)
        nearest = np.where(here < least, anchors[part][table.argmin(axis=1)], nearest)
        least = np.fmin(least, here)
    return nearest
