"""Back ends for every other metric, none of which needs the compiler."""

import math
from collections.abc import Callable
from typing import ClassVar

import numpy as np

from clustergrade.distances.backends.base import DistanceBackend
from clustergrade.distances.backends.gemm import DOUBT, REPAIRED_AT_ONCE, repair
from clustergrade.distances.exact_differences import joined
from clustergrade.distances.row_blocks import Block, cut
from clustergrade.inputs.arrays.matrix import is_sparse
from clustergrade.inputs.arrays.precomputed import ROUNDING
from clustergrade.utils.typing import Floats, Integers, Matrix, MetricOptions, Weights

# A sum of powers below 2**-this may have lost terms to underflow.
_FAINT = 900
# What a metric function may lose to rounding, in units of the last place.
_ULPS = 100


class SciPyBackend(DistanceBackend):
    def __init__(self, metric: str, columns: int, options: MetricOptions) -> None:
        self.metric, self.options, self.cost = metric, options, 2 + columns / 2

    def table(self, left: Block, right: Block) -> Floats:
        from scipy.spatial.distance import cdist

        table = cdist(left, right, self.metric, **self.options)  # type: ignore[call-overload]
        return _zero_to_self(table.astype(float, copy=False), left is right)


class MinkowskiBackend(SciPyBackend):
    """High powers overflow or vanish. Such pairs are measured again, each in a unit of its own."""

    def __init__(self, columns: int, options: MetricOptions) -> None:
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
        for part in cut(len(rows), max(1, REPAIRED_AT_ONCE // left.shape[1])):
            i, j = rows[part], columns[part]
            gaps = np.abs(joined(left[i] - right[j])) * self.factors
            units = gaps.max(axis=1)
            gaps /= np.where(units > 0, units, 1)[:, None]
            with np.errstate(over="ignore"):
                table[i, j] = units * (gaps**self.p).sum(axis=1) ** (1 / self.p)
        return table


class SplitBackend(SciPyBackend):
    """For integers that are held in two parts; see ``exact_differences``."""

    def __init__(self, metric: str, columns: int) -> None:
        super().__init__(metric, columns, {})
        self.cost *= 10

    def table(self, left: Block, right: Block) -> Floats:
        origin, measure = np.zeros((1, left.shape[1])), super().table
        return np.concatenate([measure(origin, joined(right - row)) for row in left])


class CallableBackend(DistanceBackend):
    side = table_side = 64  # a Python call per pair, and Ctrl-C waits for the tile
    cost = 3000.0

    def __init__(self, metric: Callable[..., float], options: MetricOptions) -> None:
        self.metric, self.options = metric, options

    def table(self, left: Block, right: Block) -> Floats:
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

    def __init__(self, matrix: Matrix, plain: bool, factor: float, compiled: bool) -> None:
        """Unless ``plain``, entries need ``factor``, or are off 0 by rounding where 0 is meant."""
        self.matrix, self.plain, self.factor, self.compiled = matrix, plain, factor, compiled

    def table(self, left: Block, right: Block) -> Floats:
        table = self.matrix[left, right.T]
        table = table.toarray() if is_sparse(table) else table
        return _zero_to_self(self._mended(table.astype(float, copy=False)), left is right)

    def row_totals(self, numbers: Integers, places: Integers, weights: Weights) -> Floats:
        """The weighted sums of whole rows, by their rising ``places``."""
        sums = np.zeros((places[-1] + 1, len(self.matrix)))
        if self.compiled and self.plain:
            from clustergrade.distances.kernels.precomputed import add_rows

            factors = np.ones(len(numbers)) if weights is None else weights
            add_rows(self.matrix, numbers, places, factors, sums)
            return sums
        totals = list(sums)
        for at, (row, place) in enumerate(zip(numbers.tolist(), places.tolist(), strict=True)):
            distances = self._mended(np.asarray(self.matrix[row]))
            if not self.plain:
                distances[row] = 0
            totals[place] += distances if weights is None else distances * weights[at]
        return sums

    def _mended(self, distances: Floats) -> Floats:
        if self.plain:
            return distances
        return np.maximum(distances if self.factor == 1 else distances * self.factor, 0)


class GappedBackend(DistanceBackend):
    """Euclidean over the columns that both rows have, scaled up to all columns."""

    def __init__(self, rooted: bool) -> None:
        self.rooted, self.cost = rooted, 10.0

    def table(self, left: Block, right: Block) -> Floats:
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
        return np.sqrt(squares) if self.rooted else squares  # type: ignore[no-any-return]


class HaversineBackend(DistanceBackend):
    cost = 30.0

    def table(self, left: Block, right: Block) -> Floats:
        north, east = (np.sin((left[:, c, None] - right[:, c]) / 2) ** 2 for c in (0, 1))
        north += np.cos(left[:, :1]) * np.cos(right[:, 0]) * east
        return 2 * np.arcsin(np.sqrt(north.clip(0, 1)))  # type: ignore[no-any-return]


class BooleanBackend(DistanceBackend):
    """Metrics of true and false, from one product that counts what two rows share."""

    # (numerator, denominator) from the counts: in both, in each row, and columns. 0 / 0 is 0.
    FORMULAS: ClassVar[dict[str, Callable[..., tuple[Floats, Floats | int]]]] = {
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

    def table(self, left: Block, right: Block) -> Floats:
        # Float32 counts exactly up to 2**24.
        dtype = np.float32 if left.shape[1] < 2**24 else np.float64
        x, y = (left != 0).astype(dtype), (right != 0).astype(dtype)
        both = (x @ y.T).toarray() if is_sparse(x) else x @ y.T
        counts = both.astype(float), x.sum(1, dtype=float)[:, None], y.sum(1, dtype=float)
        top, bottom = self.FORMULAS[self.metric](*counts, x.shape[1])
        return _zero_to_self(top / np.maximum(bottom, 1), left is right)


def _zero_to_self(table: Floats, same: bool) -> Floats:
    """Some formulas put a row at a distance from itself, or at 0 / 0."""
    if same:
        np.fill_diagonal(table, 0)
    return table
