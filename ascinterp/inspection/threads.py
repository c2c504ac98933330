"""Who runs the present statement: a core's scalar code, or one of its SIMT threads."""

from collections.abc import Callable
from typing import Generic, TypeVar

from greenlet import getcurrent, greenlet

from ascinterp.machine.core import Core

T = TypeVar("T")


def who(core: Core) -> str:
    return ", ".join(filter(None, (str(core), core.thread)))


class PerThread(Generic[T]):
    """One `make(core)` for each core's scalar code, and one for the latest thread of each name."""

    def __init__(self, make: Callable[[Core], T]) -> None:
        self._make = make
        self.by_core: dict[Core, dict[str, tuple[greenlet, T]]] = {}

    def current(self, core: Core) -> T:
        """Only while a statement is announced, or runs."""
        threads, name = self.by_core.setdefault(core, {}), core.thread
        if name not in threads or (name and threads[name][0] is not getcurrent()):
            threads[name] = getcurrent(), self._make(core)
        return threads[name][1]
