"""A ruler measures one tile: every pair between two blocks of rows. It holds no rows itself.

These rulers need no compiler. Passing the same block twice means a cluster against itself.
"""

import math
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from clustergrade.distances.metrics.exact_differences import joined
from clustergrade.distances.row_blocks import Block, cut
from clustergrade.inputs.arrays.matrix import is_sparse
from clustergrade.inputs.arrays.precomputed import ROUNDING
from clustergrade.utils.typing import Floats, Integers

# |x|² - 2 x·y + |y|² is trusted down to this share of |x|², by bytes per value. That leaves
# relative errors near 1e-11 in float64 and 1e-6 in float32.
DOUBT = {8: 2.0**-13, 4: 2.0**-3}
# What summing a table by cluster and finding the nearest adds to each pair, in nanoseconds.
TABLE_COST = 3.0
# So many rows come close enough to the mean of a block.
_CENTRED_ON = 32
# Doubtful pairs are recomputed in batches of this many values.
_REPAIRED_AT_ONCE = 1 << 20
# A sum of powers below 2**-this may have lost terms to underflow.
_FAINT = 900
# What a metric function may lose to rounding, in units of the last place.
_ULPS = 100


class DistanceBackend:
    side = 256  # rows along a tile's edge; this table stays in the second-level cache
    table_side = 256  # the same where the whole table is wanted, not just its sums
    cost = 5.0  # rough nanoseconds for one pair, to choose between plans and not to promise
    finds_nearest = False  # whether ``nearest`` from each side is quicker than one table for both
    xp: Any = np

    def table(self, left: Block, right: Block) -> Any:
        raise NotImplementedError

    def place(self, values: Any, like: Any = None) -> Any:
        """``values`` where this ruler computes, and ``fetch`` brings them back."""
        return values

    def fetch(self, values: Any) -> Floats:
        return values  # type: ignore[no-any-return]

    def sums(
        self, left: Block, right: Block, left_weights: Any, right_weights: Any, both: bool
    ) -> tuple[Floats, Floats]:
        """Each left row's weighted sum of distances to the right; with ``both``, vice versa."""
        across, down = np.zeros(left.shape[0]), np.zeros(right.shape[0] if both else 0)
        parts = cut(right.shape[0], max(1, self.side**2 // left.shape[0]))
        for part in parts:
            table = self.table(left, right if len(parts) == 1 else right[part])
            across += self._total(table, None if right_weights is None else right_weights[part])
            if both:
                down[part] = self._total(table.T, left_weights)
        return across, down

    def _total(self, table: Any, weights: Floats | None) -> Floats:
        return self.fetch((table if weights is None else table * self.place(weights, table)).sum(1))

    def nearest(
        self, left: Block, right: Block, weights: Any, stops: Integers, sizes: Floats, own: Integers
    ) -> Floats:
        """The fields of ``Means`` for the left rows, whose clusters are ``own``.

        The right rows are whole clusters, numbered from 0, that end before ``stops``.
        """
        raise NotImplementedError

    def extremes(self, left: Block, right: Block, reach: Integers | None) -> tuple[float, float]:
        """The least and greatest distance. Left row i needs only ``reach[i]`` right rows."""
        table = self.table(left, right)
        return float(table.min()), float(table.max())


class SciPyBackend(DistanceBackend):
    def __init__(self, metric: str, columns: int, options: dict[str, Any]) -> None:
        self.metric, self.options, self.cost = metric, options, 2 + columns / 2

    def table(self, left: Block, right: Block) -> Any:
        from scipy.spatial.distance import cdist

        table = cdist(left, right, self.metric, **self.options)  # type: ignore[call-overload]
        return _zero_to_self(table.astype(float, copy=False), left is right)


class MinkowskiBackend(SciPyBackend):
    """High powers overflow or vanish. Such pairs are measured again, each in a unit of its own."""

    def __init__(self, columns: int, options: dict[str, Any]) -> None:
        super().__init__("minkowski", columns, options)
        self.p, weights = float(options.get("p", 2)), np.asarray(options.get("w", 1), float)
        if not self.p > 0:
            raise ValueError(f"Minkowski's p must be above 0, not {self.p:g}.")
        if weights.shape not in ((), (columns,)) or not (weights >= 0).all():
            raise ValueError(f"w must hold {columns} weights, none of them negative.")
        self.factors = weights ** (1 / self.p) * (weights > 0)

    def table(self, left: Block, right: Block) -> Floats:
        split = left.dtype.kind == "c"
        table: Floats = np.zeros((len(left), len(right))) if split else super().table(left, right)
        doubtful = (table < 2 ** (-_FAINT / max(self.p, 1))) | (table == np.inf)
        rows, columns = np.divmod(np.flatnonzero(doubtful), len(right))
        for part in cut(len(rows), max(1, _REPAIRED_AT_ONCE // left.shape[1])):
            i, j = rows[part], columns[part]
            gaps = np.abs(joined(left[i] - right[j])) * self.factors
            units = gaps.max(axis=1)
            gaps /= np.where(units > 0, units, 1)[:, None]
            with np.errstate(over="ignore"):
                table[i, j] = units * (gaps**self.p).sum(axis=1) ** (1 / self.p)
        return table


class SplitBackend(SciPyBackend):
    """For integers that are held in two parts; see ``exact``."""

    def __init__(self, metric: str, columns: int) -> None:
        super().__init__(metric, columns, {})
        self.cost *= 10

    def table(self, left: Block, right: Block) -> Floats:
        origin, measure = np.zeros((1, left.shape[1])), super().table
        return np.concatenate([measure(origin, joined(right - row)) for row in left])


class CallableBackend(DistanceBackend):
    side = table_side = 64  # a Python call per pair, and Ctrl-C waits for the tile
    cost = 3000.0

    def __init__(self, metric: Callable[..., float], options: dict[str, Any]) -> None:
        self.metric, self.options = metric, options

    def table(self, left: Block, right: Block) -> Any:
        xs, ys = (
            [b[[i]] for i in range(b.shape[0])] if is_sparse(b) else list(b) for b in (left, right)
        )
        metric, options, table = self.metric, self.options, np.zeros((len(xs), len(ys)))
        for i, x in enumerate(xs):
            first = i + 1 if left is right else 0
            table[i, first:] = [metric(x, y, **options) for y in ys[first:]]
        table = table + table.T if left is right else table
        # Formulas such as 1 - cosine round as numbers near 1 do, however small their result.
        eps = float(np.finfo(np.float32 if left.dtype == np.float32 else float).eps)
        sizes = table[np.isfinite(table)]
        rounding = max(_ULPS * eps, ROUNDING * np.median(sizes) if sizes.size else 0)
        if (table < -rounding).any():
            raise ValueError(
                f"Distances cannot be negative, but the metric function gave {np.nanmin(table):g}."
            )
        # Each pair is measured one way only, so one pair of each row is tried the other way too.
        for i, x in enumerate(xs[:-1] if left is right else xs):
            j = (i + 1) % len(ys)
            there, back = float(table[i, j]), float(metric(ys[j], x, **options))
            close = math.isclose(there, back, rel_tol=ROUNDING, abs_tol=rounding)
            if math.isfinite(there) and not close:
                raise ValueError(
                    f"The metric function is not symmetric: it gave {there:g} for two rows, and "
                    f"{back:g} for the same two in the other order. Use the mean of both orders."
                )
        return table.clip(0)


class LookUpBackend(DistanceBackend):
    """For a precomputed matrix. Its blocks hold row numbers."""

    side = table_side = 512

    def __init__(self, matrix: Any, plain: bool, factor: float) -> None:
        """Unless ``plain``, entries need ``factor``, or are off 0 by rounding where 0 is meant."""
        self.matrix, self.plain, self.factor = matrix, plain, factor

    def table(self, left: Block, right: Block) -> Any:
        table = self.matrix[left, right.T]
        table = table.toarray() if is_sparse(table) else table
        return _zero_to_self(self._mended(table.astype(float, copy=False)), left is right)

    def row(self, number: int) -> Floats:
        distances = self._mended(np.asarray(self.matrix[number]))
        if not self.plain:
            distances[number] = 0
        return distances

    def _mended(self, distances: Floats) -> Floats:
        if self.plain:
            return distances
        return np.maximum(distances if self.factor == 1 else distances * self.factor, 0)


class ProductBackend(DistanceBackend):
    """Euclidean distances from one matrix product, for NumPy arrays and PyTorch tensors alike."""

    def __init__(self, columns: int, rooted: bool) -> None:
        self.rooted, self.cost = rooted, 2 + columns / 64
        if columns > self.side:
            self.side = self.table_side = 512  # copying the rows now costs more than the table

    def table(self, left: Block, right: Block) -> Any:
        xp, same = self.xp, left is right
        left, right = self.place(left), self.place(right)
        x, y, centre = left, right, right[:: 1 + len(right) // _CENTRED_ON].mean(0)
        y_norms = xp.einsum("ij,ij->i", y, y)
        # Centring copies both blocks, and helps only if the centre makes up much of the norms.
        if 4 * (centre * centre).sum() > y_norms.mean():
            y = right - centre
            x, y_norms = y if same else left - centre, xp.einsum("ij,ij->i", y, y)
        x_norms = (y_norms if same else xp.einsum("ij,ij->i", x, x))[:, None]
        squares = x @ y.T
        squares *= -2
        squares += x_norms
        squares += y_norms
        doubtful = squares < DOUBT[squares.itemsize] * x_norms
        if same:
            for table in squares, doubtful:
                table.reshape(-1)[:: len(x) + 1] = 0
        repair(squares, doubtful, left.shape[1], lambda i, j: left[i] - right[j], xp)
        return xp.sqrt(squares, out=squares) if self.rooted else squares


def repair(
    squares: Any, doubtful: Any, columns: int, differences: Callable[[Any, Any], Any], xp: Any = np
) -> None:
    """Recompute the doubtful squared distances from ``differences(rows, columns)``."""
    places = xp.where(doubtful.reshape(-1))[0]
    for part in cut(len(places), max(1, _REPAIRED_AT_ONCE // columns)):
        i, j = places[part] // squares.shape[1], places[part] % squares.shape[1]
        gaps = differences(i, j)
        squares[i, j] = xp.einsum("ij,ij->i", gaps, gaps)


class GappedBackend(DistanceBackend):
    """Euclidean over the columns that both rows have, scaled up to all columns."""

    def __init__(self, rooted: bool) -> None:
        self.rooted, self.cost = rooted, 10.0

    def table(self, left: Block, right: Block) -> Any:
        has_x, has_y = (~np.isnan(left)).astype(float), (~np.isnan(right)).astype(float)
        centre = np.nansum(right, axis=0) / has_y.sum(axis=0).clip(1)
        x, y = np.nan_to_num(left - centre), np.nan_to_num(right - centre)
        norms = x**2 @ has_y.T
        squares = norms + has_x @ (y**2).T - 2 * x @ y.T
        doubtful = squares < DOUBT[8] * norms
        repair(squares, doubtful, x.shape[1], lambda i, j: np.nan_to_num(left[i] - right[j]))
        with np.errstate(invalid="ignore"):
            squares *= x.shape[1]
            squares /= has_x @ has_y.T
        return np.sqrt(squares) if self.rooted else squares


class HaversineBackend(DistanceBackend):
    cost = 30.0

    def table(self, left: Block, right: Block) -> Any:
        north, east = (np.sin((left[:, c, None] - right[:, c]) / 2) ** 2 for c in (0, 1))
        north += np.cos(left[:, :1]) * np.cos(right[:, 0]) * east
        return 2 * np.arcsin(np.sqrt(north.clip(0, 1)))


class BooleanBackend(DistanceBackend):
    """Metrics of true and false, from one product that counts what two rows share."""

    # (numerator, denominator) from the counts: in both, in each row, and columns. 0 / 0 is 0.
    FORMULAS: ClassVar[dict[str, Callable[..., tuple[Any, Any]]]] = {
        "jaccard": lambda both, x, y, n: ((either := x + y - both) - both, either),
        "dice": lambda both, x, y, n: ((total := x + y) - 2 * both, total),
        "rogerstanimoto": lambda both, x, y, n: (2 * (one := x + y - 2 * both), n + one),
        "russellrao": lambda both, x, y, n: (n - both, n),
        "sokalsneath": lambda both, x, y, n: (twice := 2 * (x + y - 2 * both), both + twice),
        "yule": lambda both, x, y, n: (
            2 * (crossed := (x - both) * (y - both)),
            both * (n - x - y + both) + crossed,
        ),
    }

    def __init__(self, metric: str, columns: int) -> None:
        self.metric, self.cost = metric, 3 + columns / 80

    def table(self, left: Block, right: Block) -> Any:
        # Float32 counts exactly up to 2**24.
        kind = np.float32 if left.shape[1] < 2**24 else np.float64
        x, y = (left != 0).astype(kind), (right != 0).astype(kind)
        both = (x @ y.T).toarray() if is_sparse(x) else x @ y.T
        counts = both.astype(float), x.sum(1, dtype=float)[:, None], y.sum(1, dtype=float)
        top, bottom = self.FORMULAS[self.metric](*counts, x.shape[1])
        return _zero_to_self(top / np.maximum(bottom, 1), left is right)


def _zero_to_self(table: Floats, same: bool) -> Floats:
    """Some formulas put a row at a distance from itself, or at 0 / 0."""
    if same:
        np.fill_diagonal(table, 0)
    return table
