"""What the sample shows of one clustering: its borders, its parts and its rows' neighbours."""

import numpy as np

from clustergrade.analysis.constants import HANDFUL
from clustergrade.analysis.density.border import Border
from clustergrade.analysis.density.borders import Borders, is_testable
from clustergrade.analysis.density.parts import Parts, two_parts
from clustergrade.analysis.describe.cluster_stats import DOUBTFUL_BELOW
from clustergrade.analysis.findings.context import CheckContext
from clustergrade.analysis.geometry.subsample import MOST_ROWS, WorkingSample
from clustergrade.distances.partition import by_cluster
from clustergrade.parallel.executor import run
from clustergrade.utils.typing import Integers

# Where clusters are too many for one sample, this many are examined, or as many pairs.
_MOST_SUSPECTS = 15
# A row is misplaced if at most this share of its nearest neighbours are in its cluster.
_DESERTED = 0.3


class Examination:
    """``members`` has the graph's nodes in each cluster that has a handful of them, ``parts`` each
    cluster that is really two, and ``touching`` the borders that link them all.
    """

    def __init__(self, context: CheckContext, sample: WorkingSample) -> None:
        sheet = context.sheet
        sample = _focused(context, sample)
        rows, graph = sample.index[sample.counted], sample.graph
        self.borders = Borders(sample, sample.without_noise(sheet.codes[sample.index]))
        self.codes = codes = sheet.codes[rows]
        # A small cluster has only so many neighbours to offer.
        fellows = (np.bincount(codes + 1)[codes + 1] - 1).clip(0, min(HANDFUL, graph.near.shape[1]))
        own = (codes[graph.near] == codes[:, None]) & (
            np.arange(graph.near.shape[1]) < fellows[:, None]
        )
        self.kept_neighbours = np.where(fellows > 0, own.sum(axis=1) / fellows.clip(1), 1.0)
        doubtful = sheet.silhouettes.value[rows] < DOUBTFUL_BELOW
        self.misplaced = (self.kept_neighbours <= _DESERTED) & doubtful & (codes >= 0)
        self.members: dict[int, Integers] = {}
        self.parts: dict[int, Parts] = {}
        self.touching: dict[tuple[int, int], Border] = {}
        if is_testable(sample):
            everyone = by_cluster(codes, len(sheet.sizes))
            self.members = {code: nodes for code, nodes in everyone if len(nodes) >= HANDFUL}
            placed = [nodes[~self.misplaced[nodes]] for nodes in self.members.values()]
            parts = zip(run(two_parts, placed, sample), self.members, strict=True)
            self.parts = {code: found for found, code in parts if found}
            merges = [m for m in self.borders.merges if self.members.keys() >= set(m[:2])]
            self.touching = {(m.first, m.second): self.borders.border(m) for m in merges}


def _focused(context: CheckContext, sample: WorkingSample) -> WorkingSample:
    """The sample itself, unless it leaves a typical cluster too few rows. Then the rows of the
    widest clusters, which may be merged, and of the worst and a few others with their neighbours.
    """
    sheet, sizes = context.sheet, context.sizes
    typical = float(np.median(np.repeat(sizes, np.ceil(sizes / sizes.mean()).astype(int))))
    if sample.complete or typical * len(sample.index) / sample.total >= 3 * HANDFUL:
        return sample
    large = np.flatnonzero(sizes >= min(HANDFUL, typical))
    widest = large[np.argsort(-context.spread[large], kind="stable")[:_MOST_SUSPECTS]]
    worst = large[np.argsort(context.silhouette[large], kind="stable")[:_MOST_SUSPECTS]]
    paired = np.append(worst, context.random.permutation(large)[:_MOST_SUSPECTS])
    rows = np.flatnonzero(np.isin(sheet.codes, paired))
    nearest = [
        np.bincount(sheet.silhouettes.neighbour[rows[places]]).argmax()
        for _, places in by_cluster(sheet.codes[rows], len(sizes))
    ]
    chosen = np.isin(np.arange(len(sizes)), np.concatenate([widest, paired, nearest]))
    share = min(2 * MOST_ROWS, context.most_rows) / sizes[chosen].sum()
    return WorkingSample(sheet.space, context.draw(sizes * chosen * share), sample.seed)
