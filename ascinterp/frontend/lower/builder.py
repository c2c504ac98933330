"""The state of one function while it is lowered: where statements go, what is in scope, what must be destroyed."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from ascinterp import ir
from ascinterp.frontend.damage import Problem
from ascinterp.frontend.libclang import Cursor
from ascinterp.frontend.lower import folding
from ascinterp.frontend.parsing import is_ours

if TYPE_CHECKING:
    from ascinterp.frontend.unit import Unit

_LARGEST_EXPRESSION = 80


class Cleanup(NamedTuple):
    """An object to destroy; with a flag, only if the branch that builds it was taken."""

    place: ir.Place
    flag: ir.Var | None = None
    instead: Callable[[], object] | None = None  # emits what to do in place of destroying it


@dataclass
class Scope:
    kind: str = "block"  # or "loop" and "switch", which break and continue leave
    cleanups: list[Cleanup] = field(default_factory=list)
    variables: list[ir.Var] = field(default_factory=list)  # that the user declares in it
    last_line: int = 0
    continues: ir.Var | None = None  # set where a `continue` has to leave a switch first


@dataclass
class Frame:
    """What names mean in one body: the function's own, or one that is inlined into it."""

    variables: dict[int, ir.Expr] = field(default_factory=dict)
    object: ir.Place | None = None  # `*this`
    result: ir.Place | None = None  # where `return` builds its value
    result_key: int | None = None  # the local that lives there already
    returns_reference: bool = False
    is_inlined: bool = False


class Builder:
    def __init__(self, unit: Unit, function: ir.Function) -> None:
        self.unit = unit
        self.types = unit.types
        self.function = function
        self.location = function.location
        self.block: list[ir.Stmt] = []
        self.frame = Frame()
        self.scopes: list[Scope] = []
        self.temporaries: list[Cleanup] = []  # of the current full expression
        self.errors: list[Problem] = []  # that clang found in this function
        self.made: list[ir.Var] = []
        self.vec_scopes: dict[ir.Stmt, set[ir.Var]] = {}  # each with the variables that are its own
        self.inlining: list[int] = []
        self.c_call = ""  # the call of the C API that is being inlined
        self.open_calls = 0  # whose arguments are being lowered

    def emit(self, statement: ir.Stmt) -> None:
        self.block.append(statement)

    def move_to(self, cursor: Cursor) -> None:
        """Code from our headers keeps the location of the user's code that brought it in."""
        if not self.frame.is_inlined:
            location = self.unit.locate(cursor)
            if location.file and not is_ours(location.file):
                self.location = location
                if self.scopes and location.line > self.scopes[-1].last_line:
                    self.scopes[-1].last_line = location.line

    def type_of(self, cursor: Cursor) -> ir.Type:
        return self.types.of(cursor.type)

    def variable(self, type: ir.Type, name: str = "", space: str = "") -> ir.Var:
        self.made.append(ir.Var(name, type, self.location, space))
        return self.made[-1]

    def declare(self, type: ir.Type, name: str = "", space: str = "") -> ir.Var:
        variable = self.variable(type, name, space)
        self.emit(ir.Declare(self.location, variable))
        return variable

    def assign(self, target: ir.Place, value: ir.Expr) -> None:
        last = self.block[-1] if self.block else None
        self._name_result(value, ir.name_of(target))
        if isinstance(last, ir.Declare) and last.variable is target and _is_plain(last.variable):
            self.block.pop()
        self.emit(ir.Assign(self.location, target, value))

    def _name_result(self, value: ir.Expr, name: str) -> None:
        """Tells the operation that made a value what the user calls it, past any temporary."""
        for statement in reversed(self.block[-3:]) if name else ():
            if isinstance(statement, ir.Assign) and statement.target is value and not ir.name_of(value):
                value = statement.value
            elif isinstance(statement, ir.Intrinsic) and statement.result is value:
                statement.target = statement.target or name

    def hold(self, value: ir.Expr, name: str = "") -> ir.Var:
        """A variable with the value as it is now."""
        variable = self.variable(value.type, name)
        self.assign(variable, value)
        return variable

    def settle(self, value: ir.Expr) -> ir.Expr:
        """The value as it is now, whatever runs before it is used."""
        return value if isinstance(value, ir.Const) else self.hold(value)

    def shallow(self, value: ir.Expr) -> ir.Expr:
        """Breaks up a long chain of operators, so that no later stage need recurse far."""
        return self.hold(value) if next(islice(value.walk(), _LARGEST_EXPRESSION, None), None) else value

    @contextmanager
    def collecting(self) -> Iterator[list[ir.Stmt]]:
        outer, self.block = self.block, []
        try:
            yield self.block
        finally:
            self.block = outer

    @contextmanager
    def branch(self) -> Iterator[list[ir.Stmt]]:
        """Collects an operand that may not be evaluated. Its temporaries are destroyed only if it was."""
        first = len(self.temporaries)
        with self.collecting() as block:
            yield block
        if len(self.temporaries) > first:
            flag = self.hold(folding.FALSE)
            block.append(ir.Assign(self.location, flag, folding.TRUE))
            for index, (place, inner, instead) in enumerate(self.temporaries[first:], first):
                if inner:
                    self.assign(inner, folding.FALSE)
                self.temporaries[index] = Cleanup(place, inner or flag, instead)

    @contextmanager
    def inside(self, frame: Frame) -> Iterator[Frame]:
        outer, self.frame = self.frame, frame
        try:
            yield frame
        finally:
            self.frame = outer

    @contextmanager
    def counting(self, count: int, backwards: bool = False) -> Iterator[ir.Expr]:
        """Wraps what is emitted in a loop, and gives its index."""
        one, last = ir.Const(ir.INT64, 1), ir.Const(ir.INT64, count - 1)
        index = self.hold(ir.Const(ir.INT64, 0))
        with self.collecting() as body:
            yield ir.Binary(ir.INT64, "-", last, index) if backwards else index
        if body:
            step = ir.Assign(self.location, index, ir.Binary(ir.INT64, "+", index, one))
            condition = ir.Binary(ir.BOOL, "<", index, ir.Const(ir.INT64, count))
            self.emit(ir.Loop(self.location, "for", [], condition, body, [step]))
        else:
            self.block.pop()


def _is_plain(variable: ir.Var) -> bool:
    """Whether an Assign can start its life."""
    return not isinstance(variable.type, ir.Struct | ir.ArrayType) and not variable.address_taken
