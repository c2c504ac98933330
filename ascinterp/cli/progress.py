"""A progress bar for runs that last."""

import io
import shutil
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import TextIO

from ascinterp.machine.events import Observer
from ascinterp.machine.machine import Machine

DELAY = 1.0  # seconds before the bar appears
INTERVAL = 0.2
WIDTH = 24
ERASE = "\r\x1b[K"


class Progress(Observer):
    """It subscribes to nothing frequent. A thread looks at the machine now and then, so the run is not slowed."""

    def __init__(self) -> None:
        self.machine: Machine | None = None
        self.label = ""
        self.done, self.total = 0, 1  # launches
        self._lock = threading.Lock()
        self._drawn = False
        self._mid_line = False  # the kernel has printed part of a line, which the bar would erase

    def on_start(self, machine: Machine) -> None:
        self.machine = machine

    def on_point(self, label: str, done: int, total: int) -> None:
        self.label, self.done, self.total, self.machine = label, done, total, None

    @contextmanager
    def shown(self) -> Iterator[None]:
        terminal = sys.stderr
        if not terminal.isatty():
            yield
            return
        stop = threading.Event()
        thread = threading.Thread(target=self._draw_until, args=(stop, terminal), daemon=True)
        thread.start()
        try:
            with redirect_stdout(_Above(self, sys.stdout, terminal)):
                yield
        finally:
            stop.set()
            thread.join()
            self._erase(terminal)

    def line(self, seconds: float) -> str:
        cores = self.machine.cores if self.machine else []
        ended = sum(core.returned for core in cores)
        filled = int(WIDTH * (self.done + ended / max(len(cores), 1)) / self.total)
        parts = [self.label, f"{ended}/{len(cores)} cores" * bool(cores), f"{seconds:.0f} s"]
        if self.machine and (core := self.machine.scheduler.current) and core.steps and not core.returned:
            parts.insert(2, f"{core.steps:,} iterations on {core}")
        return f"[{'#' * filled:-<{WIDTH}}] {', '.join(filter(None, parts))}"

    def _draw_until(self, stop: threading.Event, terminal: TextIO) -> None:
        start = time.monotonic()
        stop.wait(DELAY)
        while not stop.wait(INTERVAL):
            with self._lock:
                if not self._mid_line:
                    line = self.line(time.monotonic() - start)[: shutil.get_terminal_size().columns - 1]
                    print(ERASE + line, end="", file=terminal, flush=True)
                    self._drawn = True

    def _erase(self, terminal: TextIO) -> None:
        if self._drawn:
            print(ERASE, end="", file=terminal, flush=True)
            self._drawn = False


class _Above(io.StringIO):
    """Standard output while there is a bar: text takes the bar's place, and the bar comes back below it."""

    def __init__(self, progress: Progress, output: TextIO, terminal: TextIO) -> None:
        super().__init__()
        self._progress, self._output, self._terminal = progress, output, terminal

    def write(self, text: str) -> int:
        with self._progress._lock:
            self._progress._erase(self._terminal)
            self._progress._mid_line = self._output.isatty() and not text.endswith("\n")
            print(text, end="", file=self._output, flush=True)
        return len(text)
