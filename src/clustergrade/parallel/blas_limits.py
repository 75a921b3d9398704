"""Holds BLAS and OpenMP to one thread while our own threads use the cores.

That is faster than nested pools, repeatable to the bit, and does not hang in a forked child.
"""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import TYPE_CHECKING

from clustergrade.parallel.sklearn_settings import sklearn_defaults

if TYPE_CHECKING:
    from threadpoolctl import LibController


@lru_cache(maxsize=1)
def _libraries(modules_loaded: int) -> tuple[list["LibController"], list["LibController"]]:
    """The BLAS and the OpenMP libraries. Looking is slow, so it waits for a new import."""
    from threadpoolctl import ThreadpoolController

    found = ThreadpoolController().lib_controllers
    blas = [library for library in found if library.user_api == "blas"]
    return blas, [library for library in found if library.user_api == "openmp"]


class _BlasLimit:
    """The BLAS setting is process-wide: the first caller in saves it, the last one out restores."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.holders = 0
        self.saved: dict[str, tuple[LibController, int]] = {}

    def acquire(self, libraries: list["LibController"]) -> None:
        with self.lock:
            self.holders += 1
            for library in libraries:
                if library.filepath not in self.saved:
                    self.saved[library.filepath] = library, library.get_num_threads()
                    library.set_num_threads(1)

    def release(self) -> None:
        with self.lock:
            self.holders -= 1
            while self.saved and not self.holders:
                library, threads = self.saved.popitem()[1]
                library.set_num_threads(threads)

    def forget_holders(self) -> None:
        self.lock, self.holders = threading.Lock(), 0


_blas = _BlasLimit()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_blas.forget_holders)


@contextmanager
def single_threaded_libraries() -> Iterator[None]:
    """Goes round every call into scikit-learn, and so also sets the user's settings aside."""
    with one_thread_each(), sklearn_defaults():
        yield


@contextmanager
def one_thread_each() -> Iterator[None]:
    """Covers the libraries that are loaded on entry, so import them first."""
    blas, openmp = _libraries(len(sys.modules))
    _blas.acquire(blas)
    # The OpenMP setting belongs to the calling thread.
    saved = [library.get_num_threads() for library in openmp]
    try:
        for library in openmp:
            library.set_num_threads(1)
        yield
    finally:
        for library, threads in zip(openmp, saved, strict=True):
            library.set_num_threads(threads)
        _blas.release()
