"""The table that ``find`` keeps for ``pick`` and ``save``, safe from later changes to the input."""

import copy
import mmap
import zlib
from typing import Unpack

import numpy as np
import pandas as pd

from clustergrade.api.types import Reading
from clustergrade.inputs.arrays.blocks import blocks
from clustergrade.inputs.arrays.matrix import is_dask, is_sparse
from clustergrade.inputs.tables.table import load_table
from clustergrade.utils.typing import Matrix

# An array of up to this many values is copied: 64 MB. A larger one may not fit in memory twice.
_COPIED_CELLS = 2**23


class Source:
    """A table of our own or, for a large array, the user's with a checksum."""

    def __init__(self, data: object, text: object = None, **reading: Unpack[Reading]) -> None:
        is_frame = isinstance(data, pd.DataFrame | pd.Series)
        data = copy.deepcopy(data) if is_frame else data
        named = [text] if isinstance(text, str) else []
        self.table = load_table(data, text_columns=named, **reading)
        self._state: tuple[int | None, int] | None = None
        matrix = self.table.matrix
        if matrix is None or is_frame:
            return
        cells = matrix.nnz if is_sparse(matrix) else matrix.shape[0] * matrix.shape[1]
        if cells <= _COPIED_CELLS and not is_dask(matrix):
            self.table.matrix = copy.deepcopy(matrix)
        else:
            self._state = _file_size(matrix), _checksum(matrix)

    @property
    def copied(self) -> bool:
        return self._state is None

    def check(self) -> None:
        """The size comes first: reading past the end of a mapped file kills the process."""
        matrix, state = self.table.matrix, self._state
        if state and (_file_size(matrix) != state[0] or _checksum(matrix) != state[1]):
            raise ValueError(
                "The data has changed since find read it, and was too large to copy. "
                "Run find again."
            )


def _file_size(matrix: object) -> int | None:
    while isinstance(matrix, np.ndarray):
        matrix = matrix.base
    return matrix.size() if isinstance(matrix, mmap.mmap) else None


def _checksum(matrix: Matrix) -> int:
    sparse = is_sparse(matrix)
    parts = (matrix.data, matrix.indices, matrix.indptr) if sparse else None
    total = 0
    for part in parts or (block for _, block in blocks(matrix)):
        total = zlib.crc32(np.ascontiguousarray(part).data, total)
    return total
