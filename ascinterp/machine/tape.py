"""A record of what a core does in a few turns of a loop, from which later turns can be repeated in bulk."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeVar

from ascinterp.machine.history.access import MemoryAccess
from ascinterp.machine.region import Region
from ascinterp.machine.stack import Stack
from ascinterp.machine.tags import has_tags

if TYPE_CHECKING:
    from ascinterp.machine.core import Core
    from ascinterp.machine.pipe import Pipe

F = TypeVar("F", bound=Callable[..., Any])
Batching = Literal["singly", "stacked"]

MOST_CALLS = 6000


def repeatable(operation: F) -> F:
    """Marks a pipe's operation that may be run again, unchecked, on other data.

    It only reads and writes through the pipe. No data decides which bytes it touches, and none makes it report or stop.
    """
    operation.__dict__["batching"] = "singly"
    return operation


def batching_of(operation: Callable[..., Any]) -> Batching | None:
    return getattr(operation, "batching", None)


def stackable(operation: F) -> F:
    """As `repeatable`. It also works lane by lane, so each read may give it the bytes of many turns at once."""
    operation.__dict__["batching"] = "stacked"
    return operation


class TapedOperation(NamedTuple):
    function: Callable[..., None]
    arguments: tuple[Any, ...]
    batching: Batching
    stack: Stack
    accesses: list[MemoryAccess]


class Tape:
    """It is `core.tape` until the core does anything that could go otherwise in a later turn."""

    def __init__(self, core: Core) -> None:
        self._core = core
        self.operations: list[TapedOperation] = []
        self.calls: list[tuple[Any, int]] = []  # each SDK call's result, and how many operations there were by then

    def note_call(self, result: Any) -> None:
        self.calls.append((result, len(self.operations)))
        if len(self.calls) > MOST_CALLS:
            self._core.tape = None

    def note_issue(self, pipe: Pipe, function: Callable[..., None], arguments: tuple[Any, ...]) -> None:
        batching = batching_of(function)
        if batching and not pipe.pending:
            self.operations.append(TapedOperation(function, arguments, batching, self._core.stack, []))
        else:
            self._core.tape = None

    def note_access(self, pipe: Pipe, region: Region, mode: str) -> None:
        is_taped = self.operations and pipe.stack is self.operations[-1].stack and pipe.name != "S"
        if is_taped and (mode == "write" or (mode == "read" and not has_tags(region))):
            self.operations[-1].accesses.append(MemoryAccess(pipe, region, mode))
        else:
            self._core.tape = None
