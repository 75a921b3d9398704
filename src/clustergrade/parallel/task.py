"""The settings under which one task runs, on a thread or on a Dask worker."""

import threading
from collections.abc import Callable
from typing import TypeVar

from clustergrade.config import Config, using
from clustergrade.parallel.blas_limits import single_threaded_libraries

Shared = TypeVar("Shared")
Task = TypeVar("Task")
Result = TypeVar("Result")
this_thread = threading.local()


def run_task(
    config: Config, function: Callable[[Shared, Task], Result], shared: Shared, task: Task
) -> Result:
    this_thread.in_task = True
    try:
        with using(config._replace(client=None)), single_threaded_libraries():
            return function(shared, task)
    finally:
        this_thread.in_task = False
