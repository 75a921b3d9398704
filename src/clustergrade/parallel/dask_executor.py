"""Runs tasks on the workers of a Dask cluster."""

import math
import weakref
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from itertools import islice
from typing import TYPE_CHECKING, Generic

from clustergrade.config import Config, current_config
from clustergrade.parallel.task import Result, Shared, Task, run_task
from clustergrade.utils.typing import Matrix

if TYPE_CHECKING:
    from distributed import Client, Future

# Long enough for a busy scheduler to answer, short enough to tell a wrong address quickly.
_CONNECT_SECONDS = 8
# Batches in flight for each worker thread, so that none waits for the round trip.
_AHEAD_PER_THREAD = 4
# How often the data is sent again after the last worker that held it has died.
_RESENDS = 3
_sent: dict[tuple[int, str], "Future"] = {}


@contextmanager
def connect(address: str) -> Iterator["Client"]:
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
    function: Callable[[Shared, Task], Result],
    tasks: Iterable[Task],
    shared: Shared,
    total: int | None,
    batch: int,
) -> Generator[Result, None, None]:
    client, settings = config.client, config._replace(client=None, progress=False)
    ahead = _AHEAD_PER_THREAD * _worker_threads(client)
    groups = _batches(iter(tasks), total, batch, ahead)
    pending: deque[tuple[list[Task], Future]] = deque()
    parcel = _send(client, shared)

    def submit(group: list[Task]) -> tuple[list[Task], "Future"]:
        job = _Job((settings, function, group))
        return group, client.submit(_run_batch, parcel, job, pure=False)

    resends = 0
    try:
        while True:
            pending.extend(map(submit, islice(groups, ahead - len(pending))))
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


def _batches(
    tasks: Iterator[Task], total: int | None, longest: int, ahead: int
) -> Iterator[list[Task]]:
    """Long batches spare the client, and short ones at the end let the workers finish together."""
    left = math.inf if total is None else total
    while group := list(islice(tasks, math.ceil(max(1, min(longest, left / ahead))))):
        left -= len(group)
        yield group


def run_on_chunks(
    array: Matrix,
    function: Callable[..., Result],
    arguments: Callable[[slice], tuple[object, ...]],
    spans: list[slice],
    threads: int,
) -> Iterator[Result]:
    """Yield ``function(array[span], *arguments(span))`` from where Dask computes each chunk."""
    import dask

    config, step = current_config(), spans[0].stop
    per_chunk = max(1, round(max(array.chunks[0]) / step))
    chunks = array.rechunk((per_chunk * step, -1)).to_delayed().ravel()
    at_once = _AHEAD_PER_THREAD * (
        sum(config.client.nthreads().values()) if config.client else threads
    )

    def delayed(at: int) -> object:
        given = [arguments(span) for span in spans[at * per_chunk : (at + 1) * per_chunk]]
        job = _ChunkJob(config._replace(client=None), function, step, given)
        return dask.delayed(job, pure=False)(chunks[at])

    jobs = map(delayed, range(len(chunks)))
    while window := list(islice(jobs, max(1, at_once))):
        for results in dask.compute(*window, scheduler=config.client, num_workers=threads):
            yield from results


class _ChunkJob(Generic[Result]):
    def __init__(
        self,
        config: Config,
        function: Callable[..., Result],
        step: int,
        given: list[tuple[object, ...]],
    ) -> None:
        self.config, self.function, self.step, self.given = config, function, step, given

    def __call__(self, chunk: Matrix) -> list[Result]:
        return [run_task(self.config, self._span, chunk, at) for at in range(len(self.given))]

    def _span(self, chunk: Matrix, at: int) -> Result:
        return self.function(chunk[at * self.step : (at + 1) * self.step], *self.given[at])


class _Job(Generic[Shared]):
    """Keeps Dask from searching lists and tuples for tasks of its own."""

    def __init__(self, content: Shared) -> None:
        self.content = content


def _run_batch(
    parcel: _Job[Shared], job: _Job[tuple[Config, Callable[[Shared, Task], Result], list[Task]]]
) -> list[Result]:
    settings, function, tasks = job.content
    return [run_task(settings, function, parcel.content, task) for task in tasks]


def _worker_threads(client: "Client") -> int:
    try:
        threads = client.nthreads() or client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
    except TimeoutError:
        raise ValueError("The Dask scheduler has no workers.") from None
    return int(sum((threads or client.nthreads()).values()))


def _send(client: "Client", shared: object, again: bool = False) -> "Future":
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
