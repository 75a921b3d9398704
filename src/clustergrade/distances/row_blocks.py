"""Rows as the engine reads them: a block at a time, wherever they are stored."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np

from clustergrade.config import current_config, using
from clustergrade.inputs.arrays.matrix import is_dask, is_sparse, is_tensor, native, on_host
from clustergrade.parallel.executor import run, thread_count
from clustergrade.parallel.task import Result
from clustergrade.utils.typing import Integers, Matrix

Block: TypeAlias = Any  # some rows in memory: a C array, a CSR array or a tensor
Conversion: TypeAlias = Callable[[Block], Block]

# Below both sizes NumPy and SciPy answer in milliseconds, and nobody waits for the compiler.
_COMPILE_FROM_ROWS, _COMPILE_FROM_VALUES = 2000, 1 << 18
# Up to both sizes NumPy passes over all pairs in some tenths of a second; compiling takes ten.
_MODERATE_ROWS, _MODERATE_VALUES = 6000, 1 << 22
# A pass is cut into about this many spans, each worth a task yet small in memory. The cut depends
# on the shape alone, so that sums are added in the same order whoever computes them.
_SPANS, _FEWEST_VALUES, _MOST_VALUES = 16, 1 << 17, 1 << 20
_MOST_ROWS = 1 << 17
# BLAS starts no threads of its own for so few values, so they need no guard against that.
_TINY = 1 << 13
# Converted rows are kept up to this size; beyond it they are converted each time they are read.
_KEPT_BYTES = 1 << 27


def is_large(rows: int, columns: int) -> bool:
    large = rows >= _COMPILE_FROM_ROWS or rows * columns >= _COMPILE_FROM_VALUES
    return large and current_config().kernels is not False


def sparing_the_compiler(rows: int, columns: int) -> AbstractContextManager[None]:
    """For long work that passes over the pairs only a few times: no kernels on a moderate table.

    The size alone decides, so results do not depend on whether the kernels are compiled yet.
    """
    moderate = rows <= _MODERATE_ROWS and rows * columns <= _MODERATE_VALUES
    return using(current_config()._replace(kernels=False)) if moderate else nullcontext()


def cut(stop: int, longest: int, start: int = 0) -> list[slice]:
    """The fewest nearly equal slices of ``start:stop`` that are no longer than ``longest``."""
    count = max(1, -(-(stop - start) // longest))
    edges = [start + (stop - start) * part // count for part in range(count + 1)]
    return [slice(first, last) for first, last in pairwise(edges)]


def take_rows(matrix: Matrix, rows: Integers | slice) -> Block:
    """Some rows of any matrix, in memory: a NumPy array, or CSR for a sparse one."""
    if isinstance(matrix, np.ndarray):
        # take is the quicker, but first copies all of an array that is strided or unaligned, as
        # those are that Dask unpacks.
        flags = matrix.flags
        if flags.c_contiguous and flags.aligned and not isinstance(rows, slice):
            return native(np.asarray(matrix.take(rows, axis=0)))
        return native(np.asarray(matrix[rows]) if flags.aligned else np.array(matrix[rows]))
    if is_tensor(matrix) and not isinstance(rows, slice):
        rows = rows.astype(np.int64)
    return on_host(matrix[rows])


class RowBlocks:
    """A matrix, and the conversions that each block of it goes through."""

    def __init__(self, source: Matrix, conversions: tuple[Conversion, ...] = ()) -> None:
        self.source, self.conversions = source, conversions
        self.rows, self.columns = (int(length) for length in source.shape)
        self.compiled = is_large(self.rows, self.columns)
        self.sparse = is_sparse(source) and not conversions
        self.in_memory = type(source) is np.ndarray or self.sparse

    def take(self, rows: Integers | slice) -> Block:
        return _laid_out(_convert(take_rows(self.source, rows), self.conversions))

    def then(self, conversion: Conversion) -> "RowBlocks":
        return RowBlocks(self.source, (*self.conversions, conversion))

    def kept(self) -> "RowBlocks":
        """The same rows, converted and laid out once if they are few enough."""
        if type(self.source) is not np.ndarray or self.source.size * 8 > _KEPT_BYTES:
            return self
        if self.source.flags.c_contiguous and not self.conversions:
            return self
        converted = np.empty(self.source.shape, self.take(slice(0, 1)).dtype)
        list(self.stream(_copy_to, lambda at: (converted[at],), light=True))
        return RowBlocks(converted)

    def resident(self) -> "RowBlocks":
        """The same rows where any of them is quick to reach, as work on all pairs needs."""
        whole = RowBlocks(self.source.compute(), self.conversions) if is_dask(self.source) else self
        return whole.kept()

    def spans(
        self, fewest_rows: int = 1, most_rows: int = _MOST_ROWS, light: bool = False
    ) -> list[slice]:
        width = max(1, self.source.nnz // self.rows) if self.sparse else self.columns
        values = max(self.rows * width // _SPANS, _FEWEST_VALUES * (4 if light else 1))
        values = min(values, _MOST_VALUES)
        step = max(min(values // width, most_rows), fewest_rows)
        step = -(-self.rows // -(-self.rows // step))  # as even as equal steps can be
        return [slice(at, min(at + step, self.rows)) for at in range(0, self.rows, step)]

    def stream(
        self,
        function: Callable[..., Result],
        arguments: Callable[[slice], tuple[object, ...]] = lambda _: (),
        fewest_rows: int = 1,
        most_rows: int = _MOST_ROWS,
        title: str = "",
        light: bool = False,
    ) -> Iterator[tuple[slice, Result]]:
        """One pass in stored order: each span, with ``function(block, *arguments(span))``.

        A ``light`` function does little more than read each value, in any memory layout.
        """
        spans = self.spans(fewest_rows, most_rows, light)

        def over(_: None, span: slice) -> Result:
            block = _convert(take_rows(self.source, span), self.conversions)
            return function(block if light else _laid_out(block), *arguments(span))

        if is_dask(self.source):
            from clustergrade.parallel.dask_executor import run_on_chunks

            on_block = partial(_on_block, function, self.conversions)
            results = run_on_chunks(self.source, on_block, arguments, spans, thread_count())
        elif len(spans) == 1 and (light if self.compiled else self.rows * self.columns < _TINY):
            results = iter([over(None, spans[0])])
        else:
            results = run(over, spans, title=title)
        return zip(spans, results, strict=True)


def _on_block(
    function: Callable[..., Result],
    conversions: tuple[Conversion, ...],
    block: Block,
    *given: object,
) -> Result:
    return function(_laid_out(_convert(block, conversions)), *given)


def _convert(block: Block, conversions: tuple[Conversion, ...]) -> Block:
    for conversion in conversions:
        block = conversion(block)
    return block


def _laid_out(block: Block) -> Block:
    return np.ascontiguousarray(block) if isinstance(block, np.ndarray) else block


def _copy_to(block: Block, target: Block) -> None:
    target[...] = block
