"""Keeps calls working in a forked child, and in a thread that outlives the main script."""

import os
import sys
import threading
from contextlib import ExitStack, suppress
from importlib import import_module

# These refuse to load once the main script has ended, and scikit-learn needs them. They also load
# logging, whose fork handler takes a lock that Numba needs: handlers run last one first.
with suppress(RuntimeError):
    import concurrent.futures.process
    import concurrent.futures.thread  # noqa: F401

# What a call may import on its way.
_IMPORTED_LATE = ("clustergrade", "matplotlib", "numpy", "scipy", "sklearn", "threadpoolctl")
_forking = threading.local()


def _before_fork() -> None:
    """Wait for other threads to finish compiling and importing: their locks would stay held in
    the child for ever.
    """
    _forking.held = held = ExitStack()
    awaited: set[str] = set()
    while True:
        compiler = sys.modules.get("numba.core.compiler_lock")
        if lock := getattr(compiler, "global_compiler_lock", None):
            held.enter_context(lock)
        loading = _imports_under_way() - awaited
        if not loading:
            return
        held.close()  # an import may need the compiler
        for name in loading:
            with suppress(ImportError):
                import_module(name)
        awaited |= loading


def _imports_under_way() -> set[str]:
    names = list(getattr(sys.modules["importlib._bootstrap"], "_module_locks", ()))
    return {name for name in names if name.partition(".")[0] in _IMPORTED_LATE}


def _after_fork() -> None:
    _forking.held.close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_before_fork, after_in_parent=_after_fork, after_in_child=_after_fork
    )
