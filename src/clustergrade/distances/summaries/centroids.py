"""Distances to and between centroids, a bounded table at a time."""

from collections.abc import Callable

import numpy as np

from clustergrade.distances.backends.base import DistanceBackend
from clustergrade.distances.backends.gemm import repair
from clustergrade.distances.exact_differences import joined
from clustergrade.distances.metrics import dispatch
from clustergrade.distances.partition import Partition, cached_summary
from clustergrade.distances.row_blocks import Block, cut
from clustergrade.distances.summaries.moments import centres
from clustergrade.parallel.executor import run
from clustergrade.utils.lazy import lazy
from clustergrade.utils.typing import Floats, Integers

# Tables of this many entries stay in the cache through the several passes that use them.
_TABLE_ENTRIES = 1 << 16
# With fewer rows than this, laying out the centroids would cost more than measuring.
_FEWEST_ROWS = 64
# Up to so many centroids, of at least so many columns, are measured sooner than rows are laid out.
_FEW_CENTROIDS, _WIDE = 16, 32
# A rounded centroid serves for squared distances down to this share of its own squared norm,
# where the error is still under 1e-11.
_TRUSTED = 1e-10
_FAR = 1e3
_Index = Integers | np.intp | slice | tuple[slice, None]


class Centroids:
    def __init__(self, partition: Partition) -> None:
        points = partition.space.points
        self.k, self.columns = partition.k, points.columns
        self.anchors, self.offsets = centres(partition)
        self.rows_at_once = max(_FEWEST_ROWS, _TABLE_ENTRIES // self.k)
        self.sparse, self._rows = points.sparse, points.rows
        self._in_place = points.compiled and self.k <= _FEW_CENTROIDS and self.columns >= _WIDE

    @lazy
    def _origin(self) -> Block | None:
        """Moving the origin costs a pass, and is worth it only for data far from its own."""
        first = self.anchors[0]
        far = first.itemsize > 8 or abs(first).max() > _FAR * abs(self.anchors - first).max()
        return first if far else None

    @lazy
    def rounded(self) -> Block:
        if self.sparse:
            return self.anchors
        anchors = self.anchors if self._origin is None else self.anchors - self._origin
        return joined(anchors) + self.offsets

    @lazy
    def _floor(self) -> Floats:
        return _TRUSTED * np.einsum("ij,ij->i", self.rounded, self.rounded)[:, None]  # type: ignore[no-any-return]

    def _backend(self, rows: int) -> DistanceBackend:
        if self.sparse:
            from clustergrade.distances.backends.sparse import SparseBackend

            return SparseBackend("sqeuclidean")
        return dispatch.backend_for("sqeuclidean", rows, self.columns, np.float64)

    def squares_to(self, block: Block, variance: Floats) -> Floats:
        """Clusters × rows. Accurate beside ``variance``, to which every caller adds them."""
        if self.sparse:
            return self._squares(block)
        moved = block if self._origin is None else block - self._origin
        squares = self._squares(joined(moved))
        floor = self._floor - variance[:, None]
        if floor.max() > 0:
            anchors, offsets = self.anchors, self.offsets
            repair(
                squares,
                squares < floor,
                self.columns,
                lambda j, i: joined(block[i] - anchors[j]) - offsets[j],
            )
        return squares

    def _squares(self, block: Block) -> Floats:
        if self._in_place and not self.sparse and block.dtype == self.rounded.dtype == np.float64:
            from clustergrade.distances.kernels.rowwise import find_squares_to

            squares = np.empty((self.k, len(block)))
            find_squares_to(self.rounded, block, squares)
            return squares
        return self._backend(self._rows).table(self.rounded, block)  # type: ignore[no-any-return]

    def differences(self, these: _Index, those: _Index) -> Floats:
        gaps = joined(self.anchors[these] - self.anchors[those])
        return gaps + (self.offsets[these] - self.offsets[those])  # type: ignore[no-any-return]

    def gaps(self, these: slice) -> Floats:
        """These centroids × all centroids, with infinity between a centroid and itself."""
        if not self.sparse and self.k**2 * self.columns <= _TABLE_ENTRIES:
            gaps = self.differences((these, None), slice(None))
            squares = np.einsum("ijk,ijk->ij", gaps, gaps)
        else:
            squares = self._backend(self.k).table(self.rounded[these], self.rounded)
            if not self.sparse:
                doubtful, first = squares < self._floor[these], these.start
                repair(squares, doubtful, self.columns, lambda i, j: self.differences(first + i, j))
        np.fill_diagonal(squares[:, these], np.inf)
        return np.sqrt(squares, out=squares)  # type: ignore[no-any-return]


@cached_summary
def centroids(partition: Partition) -> Centroids:
    return Centroids(partition)


def over_centroid_gaps(partition: Partition, reduce: Callable[[slice, Floats], Floats]) -> Floats:
    """Join ``reduce(these, gaps)`` over runs of clusters; see ``Centroids.gaps``."""
    table = centroids(partition)
    runs = cut(partition.k, 2 * table.rows_at_once)
    if len(runs) == 1:
        return reduce(runs[0], table.gaps(runs[0]))
    return np.concatenate(list(run(lambda _, these: reduce(these, table.gaps(these)), runs)))


def squares_to_overall_centroid(partition: Partition) -> Floats:
    """Each centroid's squared distance to the centroid of all clustered rows."""
    table, shares = centroids(partition), partition.sizes / partition.sizes.sum()
    if table.sparse:
        from scipy.sparse import csr_array

        return table.squares_to(csr_array(shares[None]) @ table.rounded, shares)[:, 0]
    gaps = table.differences(slice(None), shares.argmax())
    gaps -= np.einsum("i,ij->j", shares, gaps)
    return np.einsum("ij,ij->i", gaps, gaps)  # type: ignore[no-any-return]
