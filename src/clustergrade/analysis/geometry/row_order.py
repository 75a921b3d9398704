"""An order of rows and columns that looks random, and follows from their values alone."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from clustergrade.inputs.arrays.blocks import blocks
from clustergrade.inputs.arrays.matrix import is_sparse
from clustergrade.utils.typing import Integers, Matrix

Keys = NDArray[np.uint64]


def draw(matrix: Matrix, most: int, seed: int) -> Integers:
    """Up to ``most`` rows. A copy of a row is as likely to be drawn as any other row."""
    if matrix.shape[0] <= most:
        return np.arange(matrix.shape[0])
    keys = _with_copies_apart(_refined(matrix, seed, rounds=1)[0])
    return np.sort(np.argpartition(keys, most)[:most])


def canonical(matrix: Matrix, seed: int) -> tuple[Integers, Integers, Keys]:
    """The order of the rows, that of the columns, and a key that only equal rows share."""
    rows, columns = _refined(matrix, seed, rounds=2)
    order = np.argsort(columns, kind="stable")
    # Columns that nothing tells apart have one key, and must not make two rows look equal.
    exact = _row_keys(matrix, _mixed(np.argsort(order).astype(np.uint64) + np.uint64(seed)))
    return np.lexsort((exact, _with_copies_apart(rows))), order, exact


def _refined(matrix: Matrix, seed: int, rounds: int) -> tuple[Keys, Keys]:
    """Colour refinement: columns are known by the rows' keys, and rows by the columns' in turn."""
    rows = np.ones(matrix.shape[0], np.uint64)
    for _ in range(rounds):
        columns = np.full(matrix.shape[1], seed, np.uint64)
        for part, bits in _bits(matrix):
            columns += (
                bits.T @ rows[part] if is_sparse(bits) else np.einsum("ij,i", bits, rows[part])
            )
        columns = _mixed(columns)
        rows = _row_keys(matrix, columns)
    return rows, columns


def _row_keys(matrix: Matrix, columns: Keys) -> Keys:
    return _mixed(np.concatenate([bits @ columns for _, bits in _bits(matrix)]))


def _bits(matrix: Matrix) -> Iterator[tuple[slice, Matrix]]:
    if is_sparse(matrix):
        parts = _folded(matrix.data), matrix.indices, matrix.indptr
        yield slice(None), type(matrix)(parts, shape=matrix.shape)
    else:
        yield from ((part, _folded(block)) for part, block in blocks(matrix))


def _folded(values: NDArray[np.number]) -> Keys:
    """A round float has only high bits, which a product would push out."""
    wide = np.int64 if values.dtype.kind in "iu" else np.float64
    bits: Keys = (values.astype(wide) + wide(0)).view(np.uint64)  # -0.0 becomes 0.0
    bits ^= bits >> np.uint64(32)
    return bits


def _with_copies_apart(keys: Keys) -> Keys:
    order = np.argsort(keys, kind="stable")
    ordered, apart = keys[order], np.empty_like(keys)
    earlier_copies = np.arange(len(keys)) - ordered.searchsorted(ordered)
    apart[order] = _mixed(ordered + np.uint64(2) * earlier_copies.astype(np.uint64))
    return apart


def _mixed(keys: Keys) -> Keys:
    """Odd numbers whose every bit depends on every bit of the key."""
    for multiplier in 0xBF58476D1CE4E5B9, 0x94D049BB133111EB:
        keys = (keys ^ (keys >> np.uint64(31))) * np.uint64(multiplier) + np.uint64(multiplier)
    return keys ^ (keys >> np.uint64(31)) | np.uint64(1)
