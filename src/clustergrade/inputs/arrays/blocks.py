"""Bounded pieces of any matrix as NumPy arrays, so that no large one is copied whole."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clustergrade.inputs.arrays.matrix import is_sparse, native, on_host
from clustergrade.utils.typing import Matrix

# A block and a few temporaries of its size stay in the processor's cache.
_BLOCK_CELLS = 2**17
# Asking Dask or a GPU for a block has a fixed price, which a large block repays.
_REMOTE_BLOCK_CELLS = 2**23
# Whole columns are copied a band at a time, since each band is a pass over all rows.
_BAND_CELLS = 2**24


def dense(piece: Matrix) -> NDArray[Any]:
    values = np.asarray(piece.toarray() if is_sparse(piece) else on_host(piece))
    return native(values)  # type: ignore[no-any-return]


def blocks(matrix: Matrix) -> Iterator[tuple[slice, NDArray[Any]]]:
    cells = _BLOCK_CELLS if isinstance(matrix, np.ndarray) else _REMOTE_BLOCK_CELLS
    step = max(cells // matrix.shape[1], 1)
    for start in range(0, matrix.shape[0], step):
        rows = slice(start, start + step)
        yield rows, dense(matrix[rows])


def sorted_columns(matrix: Matrix) -> Iterator[NDArray[Any]]:
    """Each column in ascending order, gaps last: nothing is left of the order of the rows."""
    step = max(_BAND_CELLS // matrix.shape[0], 1)
    for start in range(0, matrix.shape[1], step):
        band = matrix[:, start : start + step]
        columns = np.empty(tuple(band.shape)[::-1], dense(band[:1]).dtype)
        for rows, block in blocks(band):
            columns[:, rows] = block.T
        columns.sort()
        yield from columns


def some_rows(count: int, most: int, seed: int | np.random.Generator = 0) -> NDArray[np.intp]:
    """All rows, or ``most`` of them in order. Drawn at random, since data can be periodic."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(seed).choice(count, most, replace=False, shuffle=False))


def sample(matrix: Matrix, most: int) -> NDArray[Any]:
    count = matrix.shape[0]
    return dense(matrix if count <= most else matrix[some_rows(count, most)])
