"""What ``find`` does to the chosen columns, told in words and repeatable on new rows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clustergrade.analysis.preprocessing.scaler import Moments, Scaling, fit_scaling, measure
from clustergrade.inputs.arrays.blocks import blocks, dense
from clustergrade.inputs.arrays.limits import check_memory
from clustergrade.inputs.arrays.matrix import is_sparse
from clustergrade.inputs.features.select import FeatureSelection
from clustergrade.inputs.features.to_matrix import count_gaps, from_origins, gather
from clustergrade.inputs.tables.table import Table, load_table
from clustergrade.inputs.text.names import listed
from clustergrade.utils.phrases import count

# A change of unit moves a standardised value by a few last bits, which is enough to break a tie
# between distances the other way. Rounding to a billionth of a standard deviation removes that.
_GRID = 2.0**30
# Columns are put in the order of their first values; this many tell any two apart.
_ORDER_ROWS = 64
# A note is about a line long; the treatments have every column.
_NAMED_IN_NOTES = 6


@dataclass(frozen=True)
class Preparation:
    values: Any
    names: list[str]  # the columns of ``values``
    treatments: dict[str, str]
    notes: list[str]
    _columns: FeatureSelection
    _transform: Callable[[Any], Any]
    _fills: bool

    def apply(self, data: Any) -> Any:
        """New rows, treated with the medians, caps and scales of the rows that were fitted."""
        table = load_table(data)
        names = self._names_in(table)
        for name in names:
            if table.columns and table.columns[name].numbers is None:
                raise ValueError(f"Column {name!r} of the new rows does not hold numbers.")
        gaps = count_gaps(table, names)
        if gaps.any() and not self._fills:
            raise ValueError(
                f"The new data has a missing value in {table.where(int(gaps.argmax()))}."
            )
        every = np.ones(table.rows, dtype=bool)
        matrix = gather(table, names, every)
        return self._transform(from_origins(matrix, table, names, every, self._columns.origins))

    def _names_in(self, table: Table) -> list[str]:
        used, every = self._columns.used, self._columns.names
        known = set(table.names)
        if table.header is not None and self._columns.named:
            return [name if name in known else table.column_name(name) for name in used]
        if len(table.names) == len(used):
            return table.names
        if len(table.names) == len(every):
            chosen = set(used)
            return [new for new, old in zip(table.names, every, strict=True) if old in chosen]
        raise ValueError(
            f"The new rows have {len(table.names)} columns, but the segments were found on "
            f"{len(used)}: {listed(used)}."
        )


def prepare(
    columns: FeatureSelection, *, raw: bool = False, metric: str = "euclidean"
) -> Preparation:
    """
    >>> from clustergrade.inputs.features.select import choose_columns
    >>> table = load_table({"km": [1.0, 2.0, None, 5.0], "kg": [4.0, 4.0, 6.0, 6.0]})
    >>> prepare(choose_columns(table, fill=True)).treatments
    {'km': '1 gap filled with the median, standardised', 'kg': 'standardised'}
    """
    matrix, used = columns.matrix, columns.used
    narrow = str(matrix.dtype).endswith(("float16", "float32", "int8"))
    dtype = np.dtype(np.float32 if narrow else np.float64)
    if metric == "cosine":
        gaps = not is_sparse(matrix) and any(np.isnan(block).any() for _, block in blocks(matrix))
        medians = _medians(dense(matrix)) if gaps else None
        transform: Callable[[Any], Any] = partial(_unit_rows, medians=medians, dtype=dtype)
        notes = ["Rows were scaled to unit length."] + gaps * ["Gaps were filled with the median."]
        treatments = dict.fromkeys(used, "as given, in rows of unit length")
        return Preparation(transform(matrix), used, treatments, notes, columns, transform, gaps)
    if raw or columns.precomputed or is_sparse(matrix):
        notes = ["Sparse columns are used as given." if not raw else "Columns are used as given."]
        treatments = dict.fromkeys(used, "as given")
        return Preparation(matrix, used, treatments, notes, columns, _as_given, False)
    scaling = fit_scaling(matrix)
    moments = measure(matrix, scaling)
    first = _standardised(dense(matrix[:_ORDER_ROWS]), scaling, moments)
    order = np.lexsort(np.round(first[::-1], 4))
    transform = partial(_transformed, scaling=scaling, moments=moments, order=order, dtype=dtype)
    return Preparation(
        transform(matrix),
        [used[j] for j in order],
        {name: _treatment(j, scaling, moments) for j, name in enumerate(used)},
        _notes(used, scaling, moments),
        columns,
        transform,
        True,
    )


def _medians(matrix: NDArray[np.floating]) -> NDArray[np.floating]:
    return np.asarray(np.nanmedian(np.where(np.isnan(matrix).all(axis=0), 0, matrix), axis=0))


def _as_given(matrix: Any) -> Any:
    return matrix


def _room_for(matrix: Any, dtype: np.dtype[Any]) -> NDArray[Any]:
    advice = "With raw=True (--raw) and the Euclidean metric, nothing is copied."
    check_memory(matrix.shape[0] * matrix.shape[1] * dtype.itemsize, "The scaled copy", advice)
    return np.empty(tuple(matrix.shape), dtype)


def _standardised(block: NDArray[Any], scaling: Scaling, moments: Moments) -> NDArray[np.float64]:
    values = scaling.uncapped(block)
    np.clip(values, scaling.low, scaling.high, out=values)
    values -= moments.mean
    values *= _GRID / moments.spread
    np.rint(values, out=values)
    values *= 1 / _GRID
    return values


def _transformed(
    matrix: Any, scaling: Scaling, moments: Moments, order: NDArray[np.intp], dtype: np.dtype[Any]
) -> Any:
    values = _room_for(matrix, dtype)
    for rows, block in blocks(matrix):
        values[rows] = _standardised(block, scaling, moments).take(order, axis=1)
    return values


def _unit_rows(matrix: Any, medians: NDArray[Any] | None, dtype: np.dtype[Any]) -> Any:
    if is_sparse(matrix):
        from sklearn.preprocessing import normalize

        return normalize(normalize(matrix, "max"), copy=False)  # or the squares could overflow
    values = _room_for(matrix, dtype)
    for rows, block in blocks(matrix):
        block = block.astype(np.result_type(block, values), copy=False)
        block = block if medians is None else np.where(np.isnan(block), medians, block)
        # By the largest entry first, so that the squares neither overflow nor vanish.
        largest = np.abs(block).max(axis=1, keepdims=True)
        block = block / np.where(largest > 0, largest, 1)
        lengths = np.sqrt(np.einsum("ij,ij->i", block, block))[:, np.newaxis]
        np.divide(block, np.maximum(lengths, 1), out=values[rows])
    return values


def _treatment(j: int, scaling: Scaling, moments: Moments) -> str:
    steps = {
        f"{count(moments.filled[j], 'gap')} filled with the median": moments.filled[j],
        "logged": scaling.logged[j],
        f"{count(moments.capped[j], 'outlier')} capped": moments.capped[j],
        "standardised": True,
    }
    return ", ".join(step for step, done in steps.items() if done)


def _notes(names: list[str], scaling: Scaling, moments: Moments) -> list[str]:
    steps = {
        f"Filled {count(int(moments.filled.sum()), 'gap')} with the median in": moments.filled,
        "Logged": scaling.logged,
        f"Capped {count(int(moments.capped.sum()), 'far outlier')} in": moments.capped,
    }
    notes = []
    for step, done in steps.items():
        treated = [names[j] for j in np.flatnonzero(done)]
        if treated:
            many = len(treated) > _NAMED_IN_NOTES
            notes.append(f"{step} {f'{len(treated):,} columns' if many else ', '.join(treated)}.")
    return [*notes, "Standardised every column."]
