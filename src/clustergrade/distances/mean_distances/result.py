"""What is kept of a row's mean distances: to its own cluster, and to the nearest other one."""

from typing import NamedTuple

import numpy as np

from clustergrade.utils.typing import Floats, Integers


class Means(NamedTuple):
    own: Floats  # counts the row itself, at distance 0
    other: Floats
    neighbour: Integers

    @staticmethod
    def unknown(rows: int) -> "Means":
        return Means(np.zeros(rows), np.full(rows, np.inf), np.full(rows, -1, np.int32))

    @staticmethod
    def from_table(table: Floats, codes: Integers, first: int = 0) -> "Means":
        """From means as clusters × rows, for the clusters from ``first`` on. Spoils the table."""
        own = take_own(table, codes - first)
        other = table.min(axis=0)
        # Quicker than argmin, which would first transpose the table.
        ranks = np.arange(len(table), 0, -1, dtype=np.min_scalar_type(len(table)))[:, None]
        neighbour = first + len(table) - ((table == other) * ranks).max(axis=0).astype(np.int32)
        return Means(own, other, neighbour)

    def merge(self, rows: Integers | slice, found: "Means") -> None:
        """Offer clusters in rising order, and a tie goes to the first."""
        self.own[rows] += found.own
        self.offer(rows, found.other, found.neighbour)

    def offer(self, rows: Integers | slice, means: Floats, clusters: Integers | int) -> None:
        so_far = self.other[rows]
        self.neighbour[rows] = np.where(means < so_far, clusters, self.neighbour[rows])
        self.other[rows] = np.minimum(so_far, means)


def take_own(table: Floats, places: Integers) -> Floats:
    """Each column's entry in row ``places``, or 0 if it has none. Infinity is left there."""
    columns = np.flatnonzero((places >= 0) & (places < len(table)))
    own, cells = np.zeros(len(places)), (places[columns], columns)
    own[columns] = table[cells]
    table[cells] = np.inf
    return own
