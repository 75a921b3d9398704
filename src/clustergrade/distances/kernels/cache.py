"""Keeps compiled kernels on disk, and serves only those that are whole and of today's source.

Numba's own cache looks at a kernel's file alone, though callees and constants from other files
are compiled into it. It has no public way to change that, so pyproject.toml bounds its version.
"""

import marshal
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from numbers import Number
from pathlib import Path
from types import FunctionType, ModuleType

import llvmlite
import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.serialize import dumps

_PACKAGE = __name__.partition(".")[0]
_VERSIONS = f"{numba.__version__} {llvmlite.__version__} {np.__version__}".encode()
_DIGEST_BYTES = sha256().digest_size
# Later formats of marshal depend on reference counts, and so differ between runs.
_REPEATABLE_MARSHAL = 2


class KernelCache(FunctionCache):  # type: ignore[misc]
    """Raises RuntimeError where no folder is writable."""

    def __init__(self, function: Callable[..., object]) -> None:
        super().__init__(function)
        stem = Path(self.cache_path, self._impl.filename_base)
        self._cache_file = _Files(stem, _source_digest(function.__module__))

    def save_overload(self, signature: object, compiled: object) -> None:
        with suppress(OSError):
            super().save_overload(signature, compiled)


class _Files:
    """One file for each signature. It opens with a checksum of the source and the code,
    which a stale, damaged or half-written file fails alike.
    """

    def __init__(self, stem: Path, source: bytes) -> None:
        self._stem, self._source = stem, source

    def load(self, key: object) -> object:
        try:
            content = self._path(key).read_bytes()
        except OSError:
            return None
        checksum, code = content[:_DIGEST_BYTES], content[_DIGEST_BYTES:]
        if checksum != self._checksum(code):
            return None
        saved_key, compiled = pickle.loads(code)
        return compiled if saved_key == key else None

    def save(self, key: object, compiled: object) -> None:
        code = dumps((key, compiled))
        self._path(key).write_bytes(self._checksum(code) + code)

    def _path(self, key: object) -> Path:
        return Path(f"{self._stem}.{sha256(repr(key).encode()).hexdigest()[:16]}.nbc")

    def _checksum(self, code: bytes) -> bytes:
        return sha256(self._source + code).digest()


@cache
def _source_digest(module: str) -> bytes:
    """Covers the module, and each of ours that it takes code from, directly or not."""
    digest, modules = sha256(_VERSIONS), [module]
    for name in modules:
        digest.update(Path(sys.modules[name].__file__ or "").read_bytes())
        for label, value in list(vars(sys.modules[name]).items()):
            if label.startswith("__"):
                continue
            if isinstance(value, Number | str | tuple | np.ndarray | np.generic | np.dtype):
                # A constant does not say which file it came from.
                shown = value.tolist() if isinstance(value, np.ndarray) else value
                digest.update(f"{label}={shown!r}".encode())
            source = getattr(
                value, "__name__" if isinstance(value, ModuleType) else "__module__", ""
            )
            if not isinstance(source, str) or source.partition(".")[0] != _PACKAGE:
                continue
            if isinstance(value, FunctionType):
                # An upgrade may have replaced the file since this process loaded it.
                digest.update(marshal.dumps(value.__code__, _REPEATABLE_MARSHAL))
            if source not in modules:
                modules.append(source)
    return digest.digest()
