"""How a column's values are spread, in round figures that are no row's own."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from msgspec.structs import replace

from clustergrade.analysis.model.format import Column, Spread
from clustergrade.inputs.arrays.blocks import sorted_columns
from clustergrade.inputs.arrays.matrix import is_sparse
from clustergrade.utils.typing import Doubles, Mask, Matrix

# More columns than this are words or an embedding, and mean nothing one by one.
MOST_COLUMNS = 200
_BINS, _ROWS_PER_BIN = 10, 10


def described(columns: Sequence[Column], matrix: Matrix) -> list[Column]:
    """The columns with their limits and spreads among the fitted rows."""
    if is_sparse(matrix) or len(columns) > MOST_COLUMNS:
        return list(columns)
    found = []
    for column, values in zip(columns, _present(matrix), strict=True):
        numeric = len(values) and not column.categories
        seen = _spread(column, values, _edges(values) if numeric else [], matrix.shape[0])
        found.append(replace(column, seen=seen, limits=_limits(values) if numeric else None))
    return found


def spreads(columns: Sequence[Column], matrix: Matrix, unseen: Mapping[str, Mask]) -> list[Spread]:
    """Those of new rows, at the edges of the fitted ones. ``unseen`` values are coded in place."""
    if not (matrix.shape[0] and all(column.seen for column in columns)):
        return []
    for j, column in enumerate(columns):
        if column.name in unseen:
            matrix[unseen[column.name], j] = len(column.categories)
    return [
        _spread(column, values, column.seen.edges if column.seen else [], matrix.shape[0])
        for column, values in zip(columns, _present(matrix), strict=True)
    ]


def _present(matrix: Matrix) -> Iterator[Doubles]:
    for column in sorted_columns(matrix):
        yield column[column == column].astype(np.float64)


def _spread(column: Column, ordered: Doubles, edges: list[float], rows: int) -> Spread:
    if column.categories:
        *listed, other = np.bincount(ordered.astype(int), minlength=len(column.categories) + 1)
        return Spread(rows, list(map(int, listed)), [], rows - len(ordered), int(other))
    # A value on an edge must stay there when it has been a float32.
    slack = np.minimum(1e-6 * np.abs(edges), 1e-3 * np.diff(edges).min(initial=np.inf))
    counts = ordered.searchsorted(edges + slack, "right")
    return Spread(rows, counts.tolist(), edges, rows - len(ordered))


@np.errstate(all="ignore")
def _edges(ordered: Doubles) -> list[float]:
    bins = min(_BINS, len(ordered) // _ROWS_PER_BIN)
    edges = ordered[np.arange(1, bins) * len(ordered) // max(bins, 1)]
    if len(edges) and 0 < (span := edges[-1] - edges[0]) < np.inf:
        return sorted({round(float(edge), 2 - int(np.floor(np.log10(span)))) for edge in edges})
    return sorted(set(edges.tolist()))


@np.errstate(all="ignore")
def _limits(ordered: Doubles) -> tuple[float, float] | None:
    """The range, widened by its own length each way, and rounded outwards."""
    span = ordered[-1] - ordered[0]
    step = 10 ** np.floor(np.log10(span))
    low, high = np.floor((ordered[0] - span) / step), np.ceil((ordered[-1] + span) / step)
    if not np.isfinite([low * step, high * step]).all():
        return None
    decimals = -round(np.log10(step))
    return round(float(low * step), decimals), round(float(high * step), decimals)
