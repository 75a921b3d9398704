"""Runs tasks on the workers of a Dask cluster."""

import weakref
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from itertools import islice
from typing import Any

from clustergrade.config import Config
from clustergrade.parallel.executor import run_task

# Long enough for a busy scheduler to answer, short enough to tell a wrong address quickly.
_CONNECT_SECONDS = 8
# Batches in flight for each worker thread, so that none waits for the round trip.
_AHEAD_PER_THREAD = 4
# How often the data is sent again after the last worker that held it has died.
_RESENDS = 3
_sent: dict[tuple[int, str], Any] = {}


@contextmanager
def connect(address: str) -> Iterator[Any]:
    """A client of the scheduler at ``address``, closed on exit."""
    try:
        from distributed import Client
    except ImportError:
        raise ValueError("A scheduler needs Dask: install clustergrade's [dask] extra.") from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ValueError(f"No Dask scheduler answers at {address}: {error}") from None
    try:
        yield client
    finally:
        client.close()


def run_on_cluster(
    config: Config,
    function: Callable[[Any, Any], Any],
    tasks: Iterable[Any],
    shared: Any,
    total: int | None,
    batch: int,
) -> Generator[Any, None, None]:
    client, settings = config.client, config._replace(client=None, progress=False)
    ahead = _AHEAD_PER_THREAD * _worker_threads(client)
    batch = max(1, min(batch, (total or batch * ahead) // ahead))
    remaining = iter(tasks)
    pending: deque[tuple[list[Any], Any]] = deque()
    parcel = _send(client, shared)

    def submit(group: list[Any]) -> tuple[list[Any], Any]:
        job = _Job((settings, function, group))
        return group, client.submit(_run_batch, parcel, job, pure=False)

    resends = 0
    try:
        while True:
            while len(pending) < ahead and (group := list(islice(remaining, batch))):
                pending.append(submit(group))
            if not pending:
                return
            try:
                results = pending[0][1].result()
            except CancelledError:
                if (resends := resends + 1) > _RESENDS:
                    raise
                _worker_threads(client)
                parcel = _send(client, shared, again=True)
                pending = deque(submit(group) for group, _ in pending)
                continue
            pending.popleft()
            yield from results
    finally:
        if pending:
            client.cancel([future for _, future in pending])


class _Job:
    """Keeps Dask from searching lists and tuples for tasks of its own."""

    def __init__(self, content: Any) -> None:
        self.content = content


def _run_batch(parcel: _Job, job: _Job) -> list[Any]:
    settings, function, tasks = job.content
    return [run_task(settings, function, parcel.content, task) for task in tasks]


def _worker_threads(client: Any) -> int:
    try:
        threads = client.nthreads() or client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
    except TimeoutError:
        raise ValueError("The Dask scheduler has no workers.") from None
    return int(sum((threads or client.nthreads()).values()))


def _send(client: Any, shared: Any, again: bool = False) -> Any:
    """Put ``shared`` on the cluster. The engine's data stays there for as long as it lives here."""
    key = id(shared), client.id
    if key in _sent and not again:
        return _sent[key]
    # Workers fetch it from each other when they first need it.
    parcel = client.scatter(_Job(shared), hash=False)
    if getattr(shared, "stays_on_workers", False):
        weakref.finalize(shared, _sent.pop, key, None)
        _sent[key] = parcel
    return parcel
