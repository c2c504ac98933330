"""Statements and functions of the IR. Constructors, destructors and conversions are all explicit."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, Literal, NamedTuple

from ascinterp.findings import Finding, Location
from ascinterp.ir.expressions import Const, Expr, FunctionRef, Place, Var
from ascinterp.ir.types import VOID, Static, Type


class Stmt:
    location: Location  # for a macro, the place where it is used

    def blocks(self) -> tuple[list[Stmt], ...]:
        return ()

    def expressions(self) -> Sequence[Expr]:
        """What the statement itself reads or writes, leaving out its blocks."""
        return ()


class Declare(Stmt):
    """Starts a variable's life with nothing in it. A number, pointer or handle may start with an Assign instead."""

    def __init__(self, location: Location, variable: Var) -> None:
        self.location = location
        self.variable = variable


class Assign(Stmt):
    """Stores a value of any type; a struct or array is copied as it is."""

    def __init__(self, location: Location, target: Place, value: Expr) -> None:
        self.location = location
        self.target = target
        self.value = value

    def expressions(self) -> Sequence[Expr]:
        return (self.target, self.value)


class Call(Stmt):
    """Calls a function that has a body; `callee` is a FunctionRef unless the call is through a pointer.

    `arguments` match Function.parameters. With `as_vf` it is asc_vf_call or an outlined __VEC_SCOPE__.
    """

    def __init__(
        self, location: Location, callee: Expr, arguments: list[Expr], result: Var | None, as_vf: bool = False
    ) -> None:
        self.location = location
        self.callee = callee
        self.arguments = arguments
        self.result = result
        self.as_vf = as_vf
        self.as_scope = False  # VF_CALL: it opens a __VEC_SCOPE__, so the callee need not be a VF
        self.threads: Sequence[Expr] = ()  # if it starts SIMT threads: how many along x, y and z

    def expressions(self) -> Sequence[Expr]:
        return (self.callee, *self.arguments, *self.threads)


class Intrinsic(Stmt):
    """An SDK call. Arguments go by the parameter names in our headers, and an object by `self`.

    A reference parameter is given as its Place, not as an address. Those in `outputs` are written back.
    """

    def __init__(
        self,
        location: Location,
        op: str,
        function: Function,
        arguments: dict[str, Expr],
        statics: Mapping[str, Static],
        outputs: Sequence[str],
        result: Var | None,
    ) -> None:
        self.location = location
        self.op = op  # "family.Name"
        self.function = function  # the declaration, for its name and qualifiers
        self.name = function.name  # what the user called: this, or the call of the C API that forwards to it
        self.arguments = arguments
        self.rest: list[Expr] = []  # what a parameter pack named `rest` received
        self.statics = statics  # template arguments of the function and of its class
        self.outputs = outputs
        self.result = result
        self.target = ""  # the variable that the result initialises or is assigned to

    def expressions(self) -> Sequence[Expr]:
        return (*self.arguments.values(), *self.rest)


class If(Stmt):
    def __init__(self, location: Location, condition: Expr, then: list[Stmt], otherwise: list[Stmt]) -> None:
        self.location = location
        self.condition = condition
        self.then = then
        self.otherwise = otherwise

    def blocks(self) -> tuple[list[Stmt], ...]:
        return (self.then, self.otherwise)

    def expressions(self) -> Sequence[Expr]:
        return (self.condition,)


class Loop(Stmt):
    """Repeats: `test`, leave unless `condition`, `body`, `step`. Continue goes on to `step`.

    A `do` loop has a true condition and breaks from its `step`. A `switch` is a loop whose body ends in Break.
    """

    def __init__(
        self,
        location: Location,
        kind: Literal["for", "while", "do", "switch"],
        test: list[Stmt],
        condition: Expr,
        body: list[Stmt],
        step: list[Stmt],
    ) -> None:
        self.location = location
        self.kind = kind
        self.test = test
        self.condition = condition
        self.body = body
        self.step = step

    def blocks(self) -> tuple[list[Stmt], ...]:
        return (self.test, self.body, self.step)

    def expressions(self) -> Sequence[Expr]:
        return (self.condition,)


class Break(Stmt):
    def __init__(self, location: Location) -> None:
        self.location = location


class Continue(Stmt):
    def __init__(self, location: Location) -> None:
        self.location = location


class Return(Stmt):
    def __init__(self, location: Location, value: Expr | None) -> None:
        self.location = location
        self.value = value

    def expressions(self) -> Sequence[Expr]:
        return (self.value,) if self.value else ()


class PossibleCall(NamedTuple):
    """A call inside code that was not lowered. It reaches one of `candidates`, or anything if there are none."""

    location: Location
    candidates: tuple[Function, ...]
    as_vf: bool = False
    as_scope: bool = False


class Opaque(Stmt):
    """Code that was not lowered. A run stops on reaching it; lint forgets what it may touch."""

    def __init__(self, problem: Finding, touches: Sequence[Var] = (), calls: Sequence[PossibleCall] = ()) -> None:
        self.location = problem.location
        self.problem = problem  # "unsupported" or "compile-error"
        self.touches = touches
        self.calls = calls


class Function:
    """A function, whose body is lowered when it is first asked for.

    Its parameters are: where to build the result, if that is a struct; `this`, for a member; then the
    written ones. A struct passed by value arrives as a pointer to the caller's copy.
    """

    def __init__(self, name: str, qualified_name: str, location: Location, qualifiers: frozenset[str]) -> None:
        self.name = name
        self.qualified_name = qualified_name
        self.location = location
        # As written, without underscores: "global", "aicore", "simd_vf", "simd_callee", "vector", "mix(1,2)"...
        # And: "constexpr", "implicit", "lambda", "constructor", "destructor", "vec_scope" (outlined),
        # "library" (from our headers), "template" (not instantiated), "undefined" (no body anywhere),
        # "instance" (of a template, or a member of one), "builtin" (the compiler's own), "host_api" (ACL's),
        # "checkout" (from a library that `--sdk` names).
        # A "self_contained" one leaves the user's flags and queues alone, so only a run looks inside it.
        self.qualifiers = qualifiers
        self.op = ""  # for an SDK call, the operation that it names
        self.launch_bound: int | None = None  # of __launch_bounds__, once it is known
        self.parameters: list[Var] = []
        self.written_types: list[Type] = []  # of the written parameters, with structs by value
        self.returns: Type = VOID
        self.lower: Callable[[], list[Stmt]] = list
        self.constants: dict[str, Const] = {}  # the named ones that its body uses, which are numbers in the IR
        self.derived: dict[object, Any] = {}  # what later stages have made of it

    @cached_property
    def body(self) -> list[Stmt]:
        return self.lower()

    def uses_the_machine(self) -> bool:
        return any(isinstance(statement, Intrinsic) for statement in reachable(self))

    def __repr__(self) -> str:
        return self.qualified_name


def walk(block: Iterable[Stmt]) -> Iterator[Stmt]:
    """Every statement in `block` and below it, in source order."""
    pending = [iter(block)]
    while pending:
        for statement in pending[-1]:
            yield statement
            if inner := statement.blocks():
                pending += map(iter, reversed(inner))
                break
        else:
            pending.pop()


def reachable(function: Function, is_whole: bool = False) -> Iterator[Stmt]:
    """Every statement of a function, and of those that it may call. Only the whole has the self-contained ones."""
    seen, pending = {function}, [function]
    while pending:
        for statement in walk(pending.pop().body):
            yield statement
            for node in (node for expression in statement.expressions() for node in expression.walk()):
                if isinstance(node, FunctionRef) and node.function not in seen:
                    seen.add(node.function)
                    if is_whole or "self_contained" not in node.function.qualifiers:
                        pending.append(node.function)
