"""One clustering under examination: its figures by cluster, and bounded draws of its rows."""

from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray

from clustergrade.analysis.findings.finding import Finding, Kind
from clustergrade.distances.row_blocks import cut
from clustergrade.indices.scoresheet import Scoresheet
from clustergrade.inputs.arrays.labels import NOISE, tally
from clustergrade.utils.phrases import listing
from clustergrade.utils.typing import Doubles, Floats, Integers

# A draw holds at most this many values: 128 MB.
MOST_CELLS = 1 << 24
# Under these metrics a column's spread is its weight.
COLUMN_METRICS = ("euclidean", "sqeuclidean", "cityblock", "chebyshev")
# Per-row arrays are read this many rows at a time.
ROWS_AT_ONCE = 1 << 20
# A message names this many clusters and counts the others.
MOST_NAMED = 6


class CheckContext:
    def __init__(self, sheet: Scoresheet, names: Sequence[Hashable]) -> None:
        self.sheet, self.names, self.sizes = sheet, names, sheet.sizes
        self.random = np.random.default_rng(sheet.seed)
        self.silhouette = self._means(sheet.silhouettes.value)
        self.spread = self._means(sheet.silhouettes.own)
        self.negative = self._means(sheet.silhouettes.value < 0)
        space = sheet.space
        self.has_columns = space.kind in COLUMN_METRICS and not space.points.sparse
        points = space.points
        width = 1 + (points.source.nnz // points.rows if points.sparse else points.columns)
        self.most_rows = max(MOST_CELLS // width, 100)

    def _means(self, values: NDArray[np.floating | np.bool_]) -> Floats:
        sums = tally(self.sheet.codes, NOISE, len(self.sizes) + 1, values.astype(float, copy=False))
        return np.asarray(sums[1:] / self.sizes)

    def draw(self, wanted: Floats) -> Integers:
        """About ``wanted`` rows of each cluster, in stored order."""
        codes, chances = self.sheet.codes, np.append(wanted / self.sizes, 0)
        return np.concatenate(
            [
                part.start
                + np.flatnonzero(self.random.random(len(codes[part])) < chances[codes[part]])
                for part in cut(len(codes), ROWS_AT_ONCE)
            ]
        )

    def draw_evenly(self, rows: int) -> Integers:
        """About so many clustered rows, each as likely as any other."""
        return self.draw(self.sizes * (min(rows, self.most_rows) / self.sizes.sum()))

    def named(self, clusters: Sequence[int]) -> str:
        """'Cluster a' or 'Clusters a, b and c'."""
        names = listing([self.names[cluster] for cluster in clusters], MOST_NAMED)
        return f"Cluster{'s' * (len(clusters) > 1)} {names}"

    def finding(
        self, kind: Kind, clusters: Sequence[int], message: str, **evidence: object
    ) -> Finding:
        plain = {name: np.asarray(value).tolist() for name, value in evidence.items()}
        return Finding(kind, tuple(self.names[cluster] for cluster in clusters), message, plain)


def unit_sized(block: Floats) -> Doubles:
    moved = np.subtract(block, block[0], dtype=np.result_type(block, np.float64))
    return np.asarray(np.ldexp(moved, -np.frexp(abs(moved).max())[1]), np.float64)
