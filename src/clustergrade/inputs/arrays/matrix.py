"""Whatever holds a table of numbers, as one of a few plain matrix types."""

import sys
from collections.abc import Hashable
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clustergrade.utils.typing import Doubles, Integers, Matrix


def is_a(value: object, module: str, kind: str) -> bool:
    """An isinstance that imports nothing: what was never imported has no instances."""
    return isinstance(value, getattr(sys.modules.get(module), kind, ()))


def is_sparse(value: object) -> bool:
    return is_a(value, "scipy.sparse", "sparray") or is_a(value, "scipy.sparse", "spmatrix")


def is_tensor(value: object) -> bool:
    return is_a(value, "torch", "Tensor")


def is_dask(value: object) -> bool:
    return is_a(value, "dask.array", "Array")


def is_anndata(value: object) -> bool:
    return is_a(value, "anndata", "AnnData")


def is_frame(value: object) -> bool:
    return hasattr(value, "columns") and not hasattr(value, "dask")


def column_names(data: object) -> list[Hashable] | None:
    if not is_frame(data):
        return None
    return list(getattr(data, "column_names", None) or data.columns)  # type: ignore[attr-defined]


def on_host(values: Matrix) -> Matrix:
    """A tensor or Dask array as a NumPy array; anything else as it is."""
    if is_tensor(values):
        values = values.detach().cpu()
        # NumPy has no bfloat16.
        narrow = values.is_floating_point() and values.element_size() < 4
        return (values.float() if narrow else values).numpy()
    return values.compute() if is_dask(values) else values


def native(values: Matrix) -> Matrix:
    """In this machine's byte order, which compiled code and Arrow need."""
    return values if values.dtype.isnative else values.astype(values.dtype.newbyteorder("="))


def as_matrix(data: Any, movable: bool = False) -> Matrix:
    """Check that ``data`` is a numeric table. It is copied only where its type forces that.

    With ``movable`` only differences count, so a column may be moved to keep its digits.
    """
    if is_anndata(data):  # NumPy would take it for a sequence of sequences without end
        raise ValueError(
            'X is an AnnData. Pass one of its matrices, such as adata.obsm["X_pca"], or give it '
            "to grade, compare or find."
        )
    if is_sparse(data):
        matrix = _canonical_csr(data)
    elif is_tensor(data):
        matrix = data.detach()
    elif is_dask(data):
        matrix = data.copy().compute_chunk_sizes() if np.isnan(data.shape).any() else data
        matrix = native(matrix)
    elif is_frame(data):
        matrix = _from_frame(data, movable)
    else:
        matrix = _from_rows(data, None, movable)
    if matrix.ndim != 2:
        hint = " For one column, pass X.reshape(-1, 1)." if matrix.ndim == 1 else ""
        raise ValueError(f"X must have rows and columns, but its shape is {matrix.shape}.{hint}")
    if 0 in matrix.shape:
        raise ValueError(f"X is empty: {matrix.shape[0]} rows, {matrix.shape[1]} columns.")
    if "complex" in str(matrix.dtype) if is_tensor(matrix) else matrix.dtype.kind == "c":
        raise ValueError(
            "X holds complex numbers; give their real and imaginary parts a column each."
        )
    return matrix


def refuse_non_finite(
    block: Matrix, first_row: int, names: list[Hashable] | None, allow_nan: bool = False
) -> None:
    """Name the first NaN or infinity in a block of rows, if there is one."""
    cells = block.tocoo() if is_sparse(block) else None
    values = block if cells is None else cells.data
    bad = np.argwhere(np.isinf(values) if allow_nan else ~np.isfinite(values))
    if len(bad):
        at = tuple(bad[0])
        row, column = at if cells is None else (cells.row[at], cells.col[at])
        what = "a missing value (NaN)" if np.isnan(values[at]) else "an infinite value"
        raise ValueError(f"X has {what} at {_cell(first_row + row, column, names)}.")


def _cell(row: int, column: int, names: list[Hashable] | None) -> str:
    named = f" ({names[column]!r})" if names and names[column] != column else ""
    return f"row {row}, column {column}{named}"


def _canonical_csr(data: Matrix) -> Matrix:
    from scipy.sparse import csr_array

    matrix = csr_array(data)
    if not matrix.has_canonical_format:
        matrix = matrix.copy()  # sorting in place would change the caller's arrays
        matrix.sum_duplicates()
    return matrix


def _from_frame(data: Any, movable: bool) -> Matrix:
    if is_a(data, "pandas", "DataFrame"):
        if len(data.columns) and hasattr(data, "sparse"):
            if all(dtype.fill_value == 0 for dtype in data.dtypes):
                return _canonical_csr(data.sparse.to_coo())
        elif len(kinds := set(data.dtypes)) == 1 and isinstance(kinds.pop(), np.dtype):
            return _from_rows(data.to_numpy(), column_names(data), movable)
        columns = [column.to_numpy() for _, column in data.items()]
    else:
        import narwhals

        frame = narwhals.from_native(data, eager_only=True)
        columns = [frame[name].to_numpy() for name in frame.columns]
    return (
        _from_columns(columns, column_names(data), movable) if columns else np.empty((len(data), 0))
    )


def _from_columns(columns: list[Matrix], names: list[Hashable] | None, movable: bool) -> Matrix:
    numeric = [_numbers(cells, names, at) for at, cells in enumerate(columns)]
    if movable and np.result_type(*{cells.dtype for cells in numeric}).kind == "f":
        # Beside a float column, float64 would merge neighbouring 64-bit integers.
        numeric = [from_median(cells) if is_past_float64(cells) else cells for cells in numeric]
    return native(np.array(numeric).T)


def in_two_parts(integers: Integers) -> NDArray[np.complex128]:
    """Real and imaginary parts that add up to the integers, and subtract without rounding."""
    low = integers % 2**32 if integers.itemsize == 8 else integers
    return (integers - low) + 1j * low


def from_median(integers: Integers) -> Doubles:
    """Each one's difference from a middle one, taken before it is rounded to float64."""
    middle = np.sort(integers)[len(integers) // 2 :][:1]
    parts = in_two_parts(integers) - in_two_parts(middle)
    return parts.real + parts.imag


def is_past_float64(values: NDArray[Any]) -> bool:
    """Whether these are integers that float64 may not hold exactly."""
    if values.dtype.kind not in "iu" or values.itemsize < 8 or not values.size:
        return False
    return max(int(values.max()), -int(values.min())) > 2**53


def _from_rows(data: Any, names: list[Hashable] | None, movable: bool) -> Matrix:
    if np.ma.isMaskedArray(data) if "numpy.ma" in sys.modules else False:
        data = data.astype(float).filled(np.nan) if np.ma.is_masked(data) else data.data
    try:
        cells = data if isinstance(data, np.memmap) else np.asarray(data)
    except ValueError:
        lengths = [np.size(row) for row in data]
        row = next((at for at, length in enumerate(lengths) if length != lengths[0]), 0)
        raise ValueError(
            f"The rows of X differ: row {row} has {lengths[row]} values, row 0 has {lengths[0]}."
        ) from None
    if cells.ndim == 2 and cells.size and cells.dtype.kind not in "biufc":
        return np.ascontiguousarray(_from_columns(list(cells.T), names, movable))
    # A mapped file may not fit in memory, so its bytes are swapped a block at a time.
    return cells if isinstance(cells, np.memmap) else native(cells)


def _numbers(cells: NDArray[Any], names: list[Hashable] | None, column: int) -> NDArray[Any]:
    if cells.dtype.kind in "biufc":
        return cells
    if all(isinstance(cell, int | np.integer) for cell in cells) and cells.dtype.kind == "O":
        for kind in np.int64, np.uint64:
            with suppress(OverflowError):
                return np.array([int(cell) for cell in cells], kind)
    numbers = np.empty(len(cells))
    for row, cell in enumerate(cells):
        try:
            if cells.dtype.kind in "mM":
                raise TypeError
            numbers[row] = np.nan if is_null(cell) else float(cell)
        except (TypeError, ValueError, OverflowError):
            where = _cell(row, column, names)
            raise ValueError(f"X has {str(cell)!r} at {where}, which is not a number.") from None
    return numbers


def is_null(value: object) -> bool:
    """None, or a value that does not equal itself: NaN, NaT or pandas.NA."""
    same = value == value
    return value is None or not (isinstance(same, bool | np.bool_) and same)
