"""Every Numba option, in one place."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar, cast

import numba

from clustergrade.distances.kernels.cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., object])

# Kernels are serial and release the GIL: parallel=True is unsafe beside threads and forks.
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function, **options: object) -> Function:
    """Compile on first use, and keep the result on disk wherever a folder is writable."""
    compiled = numba.njit(**_OPTIONS, **options)(function)
    with suppress(RuntimeError, OSError):
        compiled._cache = KernelCache(function)
    return cast(Function, compiled)


def lean_kernel(function: Function, **options: object) -> Function:
    """A kernel that allocates nothing. Counting references would cost more than its arithmetic."""
    return kernel(function, _nrt=False, **options)


def summing_kernel(function: Function) -> Function:
    """A lean kernel whose sums may be reordered into vectors; never one that needs (a - b) - c."""
    return lean_kernel(function, fastmath={"reassoc", "contract", "nsz"})


def inlined(function: Function) -> Function:
    """A piece of a lean kernel's inner loop, which must cost no call."""
    options = {"forceinline": True, "no_cpython_wrapper": True, "_nrt": False, "fastmath": False}
    return cast(Function, numba.njit(**_OPTIONS, **options)(function))
