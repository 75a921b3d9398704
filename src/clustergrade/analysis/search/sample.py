"""A bounded, well-scaled stand-in for the data, on which candidates are fitted and judged."""

import copy
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.decomposition import PCA
from sklearn.neighbors import NearestNeighbors

from clustergrade.analysis.search.ties import untie
from clustergrade.distances.row_blocks import take_rows
from clustergrade.inputs.arrays.blocks import dense, some_rows
from clustergrade.inputs.arrays.matrix import is_sparse
from clustergrade.parallel.executor import run, single_threaded_libraries
from clustergrade.utils.lazy import lazy
from clustergrade.utils.typing import Doubles, Matrix

# The trees take quadratic time and memory: 5,000 rows need a second and 200 MB.
MOST_ROWS = 5_000
# k-means takes linear time, so it sees more rows: as many as fit both of these limits.
MOST_KMEANS_ROWS = 50_000
MOST_KMEANS_CELLS = 4_000_000
# Wider data is turned onto this many principal axes, since a mixture has a parameter for every
# two columns. The directions that divide groups are nearly always among the leading ones.
MOST_AXES = 64
# A search tree beats comparing all pairs only in a few dimensions.
MOST_TREE_COLUMNS = 6
# Rows are labelled in blocks of about this many cells, which keeps Ctrl-C quick.
BLOCK_CELLS = 2**18
LEAST_BLOCK_ROWS = 1024
# Under ten rows, a group's density cannot be told from chance. Small tables get a lower bar.
HANDFUL = 10
ROWS_PER_HANDFUL = 15


class Sample:
    """``rows`` is dense, centred and of about unit size; ``index`` says which rows they are.

    ``given`` is the same rows as they came. ``more`` is a larger draw with every column, in the
    units of ``rescale``, and holds them at ``places``.
    """

    def __init__(self, matrix: Matrix, seed: int) -> None:
        self.seed = seed
        self.total, self.width = matrix.shape
        cells = max(matrix.nnz // self.total, 1) if is_sparse(matrix) else self.width
        count = np.clip(MOST_KMEANS_CELLS // cells, MOST_ROWS, MOST_KMEANS_ROWS)
        generator = np.random.default_rng(seed)
        drawn = some_rows(self.total, count, generator)
        more = take_rows(matrix, drawn)
        self._sparse = is_sparse(more) and self.width > MOST_AXES
        self._origin = np.zeros(1) if self._sparse else dense(more[:1])[0]
        self.unit = 1.0
        # A power of two, so that a unit too large or small to square costs no precision.
        self.unit = float(np.ldexp(1.0, np.frexp(abs(self.rescale(more)).max())[1]))
        self.more = self.rescale(more)
        self.places = some_rows(len(drawn), MOST_ROWS, generator)
        self.index = drawn[self.places]
        self.given = more[self.places]
        self._axes = self._principal_axes(self.more[self.places], seed)
        self.rows = self._turned(self.more[self.places])
        self.distinct = _distinct_rows(self.more[self.places])
        self.untied = untie(self.rows, seed)

    @property
    def smallest(self) -> int:
        return smallest_group(len(self.rows))

    @property
    def complete(self) -> bool:
        return bool(len(self.index) == self.total)

    @property
    def projected(self) -> bool:
        return self._axes is not None

    def rescale(self, block: Any) -> Any:
        if self._sparse:
            return _compressed(block) / self.unit
        block = dense(block)
        if block.dtype.kind in "iu" and self._origin.dtype.kind in "iu":
            # Subtracting before the cast keeps neighbouring 64-bit integers apart.
            return (block.astype(np.int64) - self._origin.astype(np.int64)) / self.unit
        wide = np.result_type(block.dtype, np.float64)
        return np.asarray((block.astype(wide) - self._origin) / self.unit, np.float64)

    def project(self, block: Any) -> Doubles:
        """Any rows of the data, in the coordinates of ``rows``."""
        return self._turned(self.rescale(block))

    def nearest(self, block: Any) -> NDArray[np.intp]:
        """The place in ``rows`` of the nearest one to each row of the block."""
        found: NDArray[np.intp] = self._finder.kneighbors(self.project(block), 1, False)[:, 0]
        return found

    def for_new_rows(self, by_nearest: bool) -> "Sample":
        """A copy that can place new rows, and holds rows of the data only to find the nearest."""
        lean = copy.copy(self)
        for name in ("more", "given", "untied", *(() if by_nearest else ("rows", "_finder"))):
            lean.__dict__.pop(name, None)
        return lean

    @lazy
    def _finder(self) -> Any:
        return neighbour_finder(self.rows)

    def _principal_axes(self, rows: Any, seed: int) -> Any:
        count = min(MOST_AXES, rows.shape[0] - 1)
        if self.width <= MOST_AXES or not abs(rows[1:] - rows[:-1]).sum():
            return None
        solver = "arpack" if self._sparse else "randomized"
        with single_threaded_libraries():
            return PCA(count, svd_solver=solver, random_state=seed).fit(rows)

    def _turned(self, rows: Any) -> Doubles:
        turned = dense(rows[:, :MOST_AXES]) if self._axes is None else self._axes.transform(rows)
        return np.ascontiguousarray(turned)


def smallest_group(rows: int) -> int:
    """With fewer rows than this a cluster is a handful of outliers."""
    return int(np.clip(rows // ROWS_PER_HANDFUL, 2, HANDFUL))


def neighbour_finder(rows: Doubles) -> Any:
    method = "kd_tree" if rows.shape[1] <= MOST_TREE_COLUMNS else "brute"
    return NearestNeighbors(algorithm=method).fit(rows)


def by_blocks(label: Callable[[Any], NDArray[Any]], matrix: Matrix) -> NDArray[np.int32]:
    """Apply ``label`` to every row, without copying the matrix whole."""
    step = max(BLOCK_CELLS // matrix.shape[1], LEAST_BLOCK_ROWS)
    blocks = [slice(start, start + step) for start in range(0, matrix.shape[0], step)]
    parts = run(partial(_label_block, label), blocks, matrix, title="Assigning rows")
    return np.concatenate(list(parts), dtype=np.int32)


def _label_block(label: Callable[[Any], NDArray[Any]], matrix: Matrix, rows: slice) -> NDArray[Any]:
    return label(take_rows(matrix, rows))


def _compressed(block: Any) -> Any:
    """scikit-learn's k-means takes only 32-bit indices."""
    from scipy.sparse import csr_array

    block = csr_array(block, dtype=np.float64)
    parts = block.data, block.indices.astype(np.int32), block.indptr.astype(np.int32)
    return csr_array(parts, shape=block.shape)


def _distinct_rows(rows: Any) -> int:
    """Counted on the columns as they are, since a projection's rounding tells copies apart."""
    if is_sparse(rows):
        rows.eliminate_zeros()
        spans = map(slice, rows.indptr[:-1], rows.indptr[1:])
        return len({(rows.indices[span].tobytes(), rows.data[span].tobytes()) for span in spans})
    return len({row.tobytes() for row in rows + 0.0})
