"""Ties the operations that our headers name to Python functions. docs/extending.md has the whole contract.

`ASC_OP("sync.SetFlag")` on a declaration selects the function registered under that name in the module or
package `ascinterp.ops.sync`, which is imported on first use. The function takes the core, then whichever of
the declaration's parameters and template parameters it names.
"""

from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from typing import Any, NamedTuple, TypeVar

from ascinterp.spec.table import STATES

F = TypeVar("F", bound=Callable[..., Any])


class Operation(NamedTuple):
    function: Callable[..., Any]
    is_staged: bool


class NotModelled(Exception):
    """Raised by an operation, at either stage, for a form that it does not model. The run stops as unsupported."""

    help = ""


class NeedsCheckout(NotModelled):
    """For a form of a library's call that its hand model lacks."""

    help = "pass your checkout of asc-devkit with --sdk DIR, to run the library's own code"


OPERATIONS: dict[str, Operation] = {}
LANEWISE: dict[str, Callable[..., Any]] = {}
_STATE_READERS: dict[str, Callable[..., Any]] = {}


def op(*names: str) -> Callable[[F], F]:
    """Register `function(core, ...)`, which is called each time the kernel gets there."""
    return _register(names, is_staged=False)


def staged(*names: str) -> Callable[[F], F]:
    """Register a function of template arguments and types alone.

    It is called once per call site, and returns the `function(core, ...)` to call there.
    """
    return _register(names, is_staged=True)


def lanewise(*names: str) -> Callable[[F], F]:
    """Register a function of arrays, for a call that each SIMT thread makes by itself. It takes no core."""

    def add(function: F) -> F:
        LANEWISE.update(dict.fromkeys(names, function))
        return function

    return add


def state_reader(name: str) -> Callable[[F], F]:
    """Register `function(core)`, which gives what rows call `state.NAME`."""

    def add(function: F) -> F:
        _STATE_READERS[name] = function
        return function

    return add


def find_state(name: str) -> Callable[..., Any]:
    find_operation(STATES[name].changed_by[0])  # imports the module that keeps it
    return _STATE_READERS[name]


def _register(names: tuple[str, ...], is_staged: bool) -> Callable[[F], F]:
    def add(function: F) -> F:
        OPERATIONS.update(dict.fromkeys(names, Operation(function, is_staged)))
        return function

    return add


def find_operation(name: str) -> Operation | None:
    module = f"ascinterp.ops.{name.partition('.')[0]}"
    if name not in OPERATIONS and find_spec(module):
        import_module(module)
    return OPERATIONS.get(name)


def is_lanewise(name: str) -> bool:
    return find_operation(name) is None and name in LANEWISE
