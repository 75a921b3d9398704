"""Settings that say where work runs. None of them changes what a score means."""

import operator
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple


class Config(NamedTuple):
    threads: int | None = None
    progress: bool = True
    client: Any = None
    device: str | None = None
    kernels: bool | None = None  # False keeps to NumPy and SciPy; the verbs set it, not the user


_DEFAULTS = Config()
_current = ContextVar("clustergrade_config", default=_DEFAULTS)


def current_config() -> Config:
    return _current.get()


@contextmanager
def using(config: Config) -> Iterator[None]:
    token = _current.set(config)
    try:
        yield
    finally:
        _current.reset(token)


@contextmanager
def config_context(
    *,
    threads: int | None = None,
    progress: bool | None = None,
    client: Any = None,
    device: str | None = None,
) -> Iterator[None]:
    """Change settings inside a ``with`` block, for the calling thread only.

    ``threads`` defaults to every core that the process may use. ``progress`` draws a bar for
    long work when standard error is a terminal. ``client`` is a ``distributed.Client`` whose
    workers share the pairwise work and the fits. ``device`` is a PyTorch device such as
    ``"cuda"``. A setting that is left out keeps its value.

    >>> import clustergrade as cg
    >>> with cg.config_context(threads=1, progress=False):
    ...     cg.dunn_score([[0], [1], [4], [5]], [0, 0, 1, 1])
    3.0
    """
    if threads is not None and operator.index(threads) < 1:
        raise ValueError(f"threads must be at least 1, not {threads}.")
    given = Config(threads, progress, client, device)  # type: ignore[arg-type]
    changes = {name: value for name, value in given._asdict().items() if value is not None}
    with using(current_config()._replace(**changes)):
        yield
