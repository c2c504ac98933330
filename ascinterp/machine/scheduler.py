"""Takes the cores in turn. Each one's scalar code is a greenlet, so it can wait at any call depth."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from greenlet import getcurrent, greenlet

if TYPE_CHECKING:
    from ascinterp.machine.core import Core


class Scheduler:
    def __init__(self) -> None:
        self.current: Core | None = None
        self._main = getcurrent()
        self._patient: dict[Core, None] = {}  # those that go on anyway once nobody else can, oldest first

    def run(self, cores: list[Core], program: Callable[[Core], None]) -> bool:
        """Run `program` on every core. Returns False if those that are left all wait."""
        self._main = getcurrent()
        # A core that has not started has no greenlet yet, and so no stack.
        waiting: deque[tuple[Core, greenlet | None, Callable[[], bool]]] = deque(
            (core, None, lambda: True) for core in cores
        )
        skipped = 0
        while skipped < len(waiting) or self._patient:
            if skipped == len(waiting):
                del self._patient[next(iter(self._patient))]
                skipped = 0
            core, task, ready = waiting.popleft()
            if not ready():
                waiting.append((core, task, ready))
                skipped += 1
                continue
            skipped = 0
            self.current = core
            if task is None:
                task = greenlet(partial(program, core))
                task.gr_context = self._main.gr_context  # keeps NumPy's error state
            ready = task.switch()
            if not task.dead:
                waiting.append((core, task, ready))
        self.current = None
        return not waiting

    def suspend(self, core: Core, ready: Callable[[], bool]) -> None:
        core.close_windows()  # the others may look at its accesses, and write where it was safe
        self._main.switch(ready)

    def suspend_for_now(self, core: Core, ready: Callable[[], bool]) -> None:
        """Like `suspend`, but gives up waiting when every core waits."""
        self._patient[core] = None
        self.suspend(core, lambda: core not in self._patient or ready())
        self._patient.pop(core, None)
