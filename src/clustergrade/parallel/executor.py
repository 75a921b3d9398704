"""The one seam between work and who runs it. Results always come back in task order."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sized
from concurrent.futures import Executor, Future
from contextlib import closing
from functools import cache

from clustergrade.config import Config, current_config
from clustergrade.parallel.blas_limits import one_thread_each, single_threaded_libraries
from clustergrade.parallel.progress import Progress
from clustergrade.parallel.task import Result, Shared, Task, run_task, this_thread

__all__ = ["run", "single_threaded_libraries", "thread_count"]


# Tasks handed out ahead of the one awaited: enough to ride out a slow one, and few enough that
# finished results do not pile up.
_AHEAD_PER_THREAD = 8
# Waiting in short spells keeps Ctrl-C and the progress bar alive on every platform.
_WAIT_SECONDS = 0.2


@cache
def _pool(threads: int, process: int) -> Executor:
    """Keyed by process, because a forked child inherits the pool but not its threads."""
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(threads, thread_name_prefix="clustergrade")


def thread_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return current_config().threads or cores or 1


def run(
    function: Callable[[Shared, Task], Result],
    tasks: Iterable[Task],
    shared: Shared = None,  # type: ignore[assignment]
    *,
    title: str = "",
    remote: bool = False,
    total: int | None = None,
    batch: int = 1,
) -> Iterator[Result]:
    """Yield ``function(shared, task)`` for each task. A call from inside a task runs inline.

    With ``remote``, a configured Dask client runs the tasks, ``batch`` at a time: ``function``
    must then be importable, and ``shared`` is sent once to each worker.
    """
    if getattr(this_thread, "in_task", False):
        yield from (function(shared, task) for task in tasks)
        return
    config = current_config()
    total = len(tasks) if isinstance(tasks, Sized) else total
    with closing(Progress(title, total)) as progress, one_thread_each():
        if remote and config.client is not None:
            from clustergrade.parallel.dask_executor import run_on_cluster

            results = run_on_cluster(config, function, tasks, shared, total, batch)
        elif total == 1 or thread_count() == 1:
            results = (run_task(config, function, shared, task) for task in tasks)
        else:
            results = _run_on_threads(config, function, tasks, shared, progress)
        with closing(results):
            for result in results:
                progress.advance(1)
                yield result


def _run_on_threads(
    config: Config,
    function: Callable[[Shared, Task], Result],
    tasks: Iterable[Task],
    shared: Shared,
    progress: Progress,
) -> Generator[Result, None, None]:
    threads = thread_count()
    pending: deque[Future[Result]] = deque()

    def submit(task: Task) -> Future[Result]:
        try:
            return _pool(threads, os.getpid()).submit(run_task, config, function, shared, task)
        except RuntimeError as error:
            if "shutdown" not in str(error):
                raise
        # Python closes all pools when the main script ends, though other threads live on.
        done: Future[Result] = Future()
        done.set_result(run_task(config, function, shared, task))
        return done

    def oldest() -> Result:
        while not pending[0].done():
            try:
                pending[0].exception(_WAIT_SECONDS)
            except TimeoutError:
                progress.advance(0)
        return pending.popleft().result()

    try:
        for task in tasks:
            pending.append(submit(task))
            if len(pending) > _AHEAD_PER_THREAD * threads:
                yield oldest()
        while pending:
            yield oldest()
    finally:
        for future in pending:
            future.cancel()
