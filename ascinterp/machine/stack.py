"""Where in the user's code an operation was issued."""

from collections.abc import Iterator, Mapping
from os.path import basename
from typing import TypeAlias
from weakref import WeakValueDictionary

from ascinterp import ir
from ascinterp.findings import Location
from ascinterp.spec.dialects import Dialect, dialect_of

_NAMING = ("tpipe.", "queue.")  # these make buffers, which have no other name


class RunSite:
    """One call in the user's source. Calls inside our own headers have no site of their own."""

    __slots__ = ("callee", "function", "location", "loops", "names", "owner", "statement", "target")

    def __init__(
        self,
        location: Location,
        function: str,
        callee: str = "",
        names: Mapping[str, str] = {},
        target: str = "",
        statement: ir.Stmt | None = None,
        owner: ir.Function | None = None,
        loops: tuple[ir.Loop, ...] = (),
    ) -> None:
        self.location = location
        self.function = function  # the function that the call is in
        self.callee = callee  # the name that it calls, for messages only
        self.names = names  # the user's name for each argument that has one, by parameter
        self.target = target  # the variable that receives the result
        self.statement = statement
        self.owner = owner  # `function` itself
        self.loops = loops  # those of that function around the call, outermost first
        if self.is_in_library and not self.operation.startswith(_NAMING):
            self.names = {}  # a library's own names mean nothing to the user, so messages fall back on the buffer's

    @property
    def is_in_library(self) -> bool:
        """One that is read from a checkout. A framework such as Blaze is whole kernels, and is checked as they are."""
        qualifiers = self.owner.qualifiers if self.owner else ()
        return "checkout" in qualifiers and "framework" not in qualifiers

    @property
    def operation(self) -> str:
        """Such as "cube.Fill", however the call is spelled. Nothing unless it is an SDK call."""
        return self.statement.op if isinstance(self.statement, ir.Intrinsic) else ""


# A linked list, innermost call first: pushing a frame is one tuple, and a queued operation can keep it.
Stack: TypeAlias = tuple[RunSite, "Stack | None"]


def sites(stack: "Stack | None") -> Iterator[RunSite]:
    while stack:
        site, stack = stack
        yield site


class ServedCall:
    """A frame of a library that works on another core's message. Its faults are those of the call that sent that."""

    __slots__ = ("__weakref__", "frame", "sent_at")

    def __init__(self, frame: Stack, sent_at: Stack) -> None:
        self.frame = frame
        self.sent_at = sent_at
        _SERVED[id(frame)] = self


# A frame is a tuple, and can hold nothing more. Whoever makes a ServedCall keeps it.
_SERVED: WeakValueDictionary[int, ServedCall] = WeakValueDictionary()


def is_served(frame: Stack) -> bool:
    return id(frame) in _SERVED


def _cause(frame: Stack) -> "Stack | None":
    served = _SERVED.get(id(frame))
    return served.sent_at if served else frame[1]


def causes(stack: "Stack | None") -> Iterator[RunSite]:
    """As `sites`, but from a served call it goes on to the core that sent it."""
    while stack:
        yield stack[0]
        stack = _cause(stack)


def users_call(stack: Stack) -> Stack:
    """The stack itself, or if that ends in a library, the part up to the user's call of the library."""
    while stack[0].is_in_library and (cause := _cause(stack)):
        stack = cause
    return stack


def are_one_library_call(first: Stack, second: Stack) -> bool:
    """Whether both are inside one call of a library. Each call, also in a loop, makes a frame of its own."""
    return first[0].is_in_library and second[0].is_in_library and users_call(first) is users_call(second)


def dialect_at(*stacks: "Stack | None") -> Dialect:
    return dialect_of(site.owner for stack in stacks for site in sites(stack))


def fork(first: Stack, second: Stack) -> tuple[RunSite, RunSite]:
    """The two calls, in one function, where the stacks part."""
    pairs = list(zip(reversed(list(sites(first))), reversed(list(sites(second))), strict=False))
    return next((pair for pair in pairs if pair[0].location != pair[1].location), pairs[-1])


def describe_calls(stack: Stack) -> str:
    """Such as "in Compute, called from gelu.asc:45", or nothing in the kernel itself."""
    inner, *callers = sites(users_call(stack))
    outer = [site for site in callers if not site.is_in_library]
    places = ", from ".join(f"{basename(site.location.file)}:{site.location.line}" for site in outer)
    return f"in {inner.function}, called from {places}" if outer else ""
