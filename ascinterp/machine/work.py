"""A pipe whose operations pass through the observers, so that one of them can keep an operation and run it again."""

from collections.abc import Callable
from typing import Any, NamedTuple

from ascinterp.machine.pipe import Pipe


class IssuedWork(NamedTuple):
    """What scalar code gives a pipe to do."""

    operation: Callable[..., None]
    arguments: tuple[Any, ...]

    def run(self, pipe: Pipe) -> None:
        self.operation(pipe, *self.arguments)


class AnnouncingPipe(Pipe):
    def issue(self, operation: Callable[..., None], *arguments: Any) -> None:
        work = IssuedWork(operation, arguments)
        for wrap in self.core.machine.events.issue:
            work = wrap(self, work)
        super().issue(work.operation, *work.arguments)
