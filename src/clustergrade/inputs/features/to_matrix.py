"""The chosen rows and columns as one matrix, copied only where something is left out."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from clustergrade.inputs.arrays.blocks import blocks, dense
from clustergrade.inputs.arrays.limits import check_memory
from clustergrade.inputs.arrays.matrix import is_dask, is_past_float64, is_sparse, is_tensor
from clustergrade.inputs.arrays.rounding import difference
from clustergrade.inputs.tables.table import Table
from clustergrade.inputs.text.patterns import quoted
from clustergrade.utils.typing import Mask, Matrix

# Columns are written a band at a time, since one by one would touch each cache line many times.
_BAND = 16
# Where most values lie farther apart than this, float64 keeps twelve digits of their differences.
_CLOSE = 2**50


def count_gaps(table: Table, names: Sequence[str], everywhere: bool = True) -> NDArray[np.int32]:
    """The number of missing values in each row. Refuses slips and infinities on the way.

    Unless ``everywhere``, Dask's blocks and a GPU's tensors stay where they are, uncounted.
    """
    gaps = np.zeros(table.rows, dtype=np.int32)
    if table.matrix is not None:
        if everywhere or not (is_dask(table.matrix) or is_tensor(table.matrix)):
            _count_array_gaps(table, names, gaps)
        return gaps
    for name in names:
        column = table.columns[name]
        assert column.numbers is not None
        if fault := table.fault(name):
            raise bad_cell(table, name, *fault)
        if (infinite := np.isinf(column.numbers)).any():
            raise bad_cell(table, name, int(np.argmax(infinite)), "is not a finite number")
        if column.gaps is not None:
            gaps += column.gaps
    return gaps


def bad_cell(table: Table, name: str, row: int, complaint: str) -> ValueError:
    cell = quoted(table.columns[name].text()[row].as_py()) if table.columns else "the value"
    place = f"{table.source}, {table.where(row)}" if table.source else table.where(row).capitalize()
    return ValueError(
        f"{place}, column {quoted(name)}: {cell} {complaint}. Correct it, or skip the column."
    )


def _count_array_gaps(table: Table, names: Sequence[str], gaps: NDArray[np.int32]) -> None:
    matrix = table.matrix
    if is_sparse(matrix):
        if np.isnan(matrix.data).any():
            entries = _cut_columns(table, names).tocoo()
            np.add.at(gaps, entries.row[np.isnan(entries.data)], 1)
        return
    places = positions(table, names)
    for rows, block in blocks(matrix):
        if block.dtype.kind != "f":
            break
        if not np.isfinite(block).all():
            chosen = block[:, places]
            for row, j in np.argwhere(np.isinf(chosen))[:1]:
                raise bad_cell(table, names[j], rows.start + int(row), "is not a finite number")
            gaps[rows] = np.isnan(chosen).sum(axis=1)


def positions(table: Table, names: Sequence[str]) -> list[int]:
    place = {name: j for j, name in enumerate(table.names)}
    return [place[name] for name in names]


def gather(table: Table, names: Sequence[str], kept: Mask) -> Matrix:
    if table.matrix is None:
        return _stack(table, names, kept)
    if kept.all():
        return _cut_columns(table, names)
    _check_room(table.matrix, int(kept.sum()) * len(names))
    return _cut_columns(table, names)[np.flatnonzero(kept)]


def find_origins(table: Table, names: Sequence[str], kept: Mask) -> dict[int, int]:
    """By position, the middle of each column of integers so large that floats would merge them."""
    origins = {}
    for j, name in enumerate(names if table.columns else ()):
        column = table.columns[name]
        if column.numbers is not None and is_past_float64(column.numbers):
            values = np.sort(column.numbers[kept if column.gaps is None else kept & ~column.gaps])
            middle = values[len(values) // 2 :][:1]
            if is_past_float64(middle) and np.median(np.abs(difference(values, middle))) < _CLOSE:
                origins[j] = int(middle[0])
    return origins


def from_origins(
    matrix: Matrix, table: Table, names: Sequence[str], kept: Mask, origins: dict[int, int]
) -> Matrix:
    """What ``gather`` gave, with those columns measured from their origins."""
    if not origins:
        return matrix
    given = dense(matrix)
    moved = given.astype(np.float64)
    for j, origin in origins.items():
        numbers = table.columns[names[j]].numbers if table.columns else None
        exact = difference(given[:, j] if numbers is None else numbers[kept], np.asarray(origin))
        moved[:, j] = np.where(np.isnan(moved[:, j]), np.nan, exact)
    return moved


def _cut_columns(table: Table, names: Sequence[str]) -> Matrix:
    if names == table.names:
        return table.matrix
    places = positions(table, names)
    if places == list(range(places[0], places[-1] + 1)):
        return table.matrix[:, places[0] : places[-1] + 1]
    _check_room(table.matrix, table.rows * len(names))
    return table.matrix[:, places]


def _check_room(matrix: Matrix, cells: int) -> None:
    if isinstance(matrix, np.ndarray):
        what = "Leaving out some rows or columns takes a copy of the array, which"
        check_memory(cells * matrix.itemsize, what, "Save the array without them.")


def _stack(table: Table, names: Sequence[str], kept: Mask) -> Matrix:
    rows = slice(None) if kept.all() else kept
    chosen = [table.columns[name] for name in names]
    columns = [column.numbers[rows] for column in chosen if column.numbers is not None]
    gaps = {j: f.gaps[rows] for j, f in enumerate(chosen) if f.gaps is not None}
    gaps = {j: gap for j, gap in gaps.items() if gap.any()}
    dtype = np.result_type(*{column.dtype for column in columns}, *[np.float32] * bool(gaps))
    matrix = np.empty((len(columns[0]), len(columns)), dtype)
    for start in range(0, len(columns), _BAND):
        matrix[:, start : start + _BAND] = np.array(columns[start : start + _BAND], dtype).T
    for j, gap in gaps.items():
        matrix[gap, j] = np.nan
    return matrix
