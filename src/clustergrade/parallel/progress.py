"""A progress bar on standard error, for long work in a terminal."""

import sys
import threading
import time
from typing import Any

from clustergrade.config import current_config

# Work that ends sooner than this needs no bar.
_PATIENCE_SECONDS = 1.0
_terminal = threading.Lock()


class Progress:
    def __init__(self, title: str, total: int | None) -> None:
        self._title, self._total = title, total
        stream = sys.stderr
        self.wanted = bool(title and current_config().progress and stream and stream.isatty())
        self._started = time.monotonic()
        self._bar: Any = None
        self._done = 0

    def advance(self, steps: int) -> None:
        self._done += steps
        if self._bar is not None:
            self._bar.update(self._bar.task_ids[0], completed=self._done)
        elif self.wanted and time.monotonic() - self._started > _PATIENCE_SECONDS:
            self._open()

    def _open(self) -> None:
        import rich.console
        import rich.progress

        if _terminal.acquire(blocking=False):
            console = rich.console.Console(stderr=True)
            self._bar = rich.progress.Progress(
                console=console, transient=True, redirect_stdout=False
            )
            self._bar.add_task(self._title, total=self._total, completed=self._done)
            self._bar.start()
            console.show_cursor(True)  # a process that is killed could not show it again

    def close(self) -> None:
        if self._bar is not None:
            self._bar.stop()
            _terminal.release()
