"""Expressions of the IR. None has a side effect: calls and assignments are statements."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from ascinterp.ir.types import FUNCTION, Field, Type, pointer_to

if TYPE_CHECKING:
    from ascinterp.findings import Location
    from ascinterp.ir.statements import Function


class Expr:
    type: Type

    def operands(self) -> tuple[Expr, ...]:
        return ()

    def walk(self) -> Iterator[Expr]:
        pending: list[Expr] = [self]
        while pending:
            node = pending.pop()
            yield node
            pending.extend(node.operands())


class Const(Expr):
    """A number. With a pointer type it is null; with a struct or array type, all zeroes."""

    def __init__(self, type: Type, value: int | float) -> None:
        self.type = type
        self.value = value


class Place(Expr):
    """Somewhere a value lives. Used as an expression, it reads that value."""

    is_volatile = False  # never set on a variable, whose node stands for all its uses


class Var(Place):
    """A local, a parameter or, with no name, a temporary. A reference is a Var of pointer type."""

    def __init__(self, name: str, type: Type, location: Location | None = None, space: str = "") -> None:
        self.name = name
        self.type = type
        self.location = location
        self.space = space  # "gm", "ubuf" and so on, where the declaration says so
        self.is_reference = False
        self.address_taken = False
        self.last_line = 0  # of its scope, if the user's source declares it in a function's body


class Global(Place):
    """A variable of static storage. Each core calls `initializer` with its address on first use."""

    def __init__(self, name: str, type: Type, is_const: bool, space: str = "") -> None:
        self.name = name
        self.type = type
        self.space = space
        self.initializer: Function | None = None
        self._is_const = is_const

    @cached_property
    def is_constant(self) -> bool:
        """Whether it has one value everywhere. A `static const` may come from the block index."""
        return self._is_const and not (self.initializer and self.initializer.uses_the_machine())


class String(Place):
    """A string literal: an array of char that ends in a zero."""

    def __init__(self, type: Type, text: bytes) -> None:
        self.type = type
        self.text = text


class Deref(Place):
    def __init__(self, type: Type, pointer: Expr) -> None:
        self.type = type
        self.pointer = pointer

    def operands(self) -> tuple[Expr, ...]:
        return (self.pointer,)


class Member(Place):
    """A field or a base class of the struct at `base`."""

    def __init__(self, base: Place, field: Field) -> None:
        self.type = field.type
        self.base = base
        self.field = field

    def operands(self) -> tuple[Expr, ...]:
        return (self.base,)


class Element(Place):
    """An element of the array at `base`."""

    def __init__(self, type: Type, base: Place, index: Expr) -> None:
        self.type = type
        self.base = base
        self.index = index

    def operands(self) -> tuple[Expr, ...]:
        return (self.base, self.index)


class Retyped(Place):
    """A handle seen as another handle type: a register of other lanes, or a queue as its base class."""

    def __init__(self, type: Type, base: Place) -> None:
        self.type = type
        self.base = base

    def operands(self) -> tuple[Expr, ...]:
        return (self.base,)


class AddressOf(Expr):
    def __init__(self, place: Place, type: Type | None = None) -> None:
        self.type = type or pointer_to(place.type)
        self.place = place
        if isinstance(variable := root_of(place), Var):
            variable.address_taken = True

    def operands(self) -> tuple[Expr, ...]:
        return (self.place,)


class FunctionRef(Expr):
    def __init__(self, function: Function) -> None:
        self.type = pointer_to(FUNCTION)
        self.function = function


class Unary(Expr):
    """`-`, `~` or `!`."""

    def __init__(self, type: Type, op: str, operand: Expr) -> None:
        self.type = type
        self.op = op
        self.operand = operand

    def operands(self) -> tuple[Expr, ...]:
        return (self.operand,)


class Binary(Expr):
    """A C operator on operands that are already converted. Integers wrap to `type`, and floats round to it.

    `&&` and `||` short-circuit. Pointers may be compared, and `-` gives their distance in bytes.
    """

    def __init__(self, type: Type, op: str, left: Expr, right: Expr) -> None:
        self.type = type
        self.op = op
        self.left = left
        self.right = right

    def operands(self) -> tuple[Expr, ...]:
        return (self.left, self.right)


class Offset(Expr):
    """`pointer` moved by `index` times `scale` bytes."""

    def __init__(self, type: Type, pointer: Expr, index: Expr, scale: int) -> None:
        self.type = type
        self.pointer = pointer
        self.index = index
        self.scale = scale

    def operands(self) -> tuple[Expr, ...]:
        return (self.pointer, self.index)


class Convert(Expr):
    """A conversion between any two of numbers and pointers."""

    def __init__(self, type: Type, operand: Expr, is_explicit: bool = False, space: str = "") -> None:
        self.type = type
        self.operand = operand
        self.is_explicit = is_explicit  # the source has a cast here
        self.space = space  # of a number that becomes a pointer, if it cannot be told from the number

    def operands(self) -> tuple[Expr, ...]:
        return (self.operand,)


class Select(Expr):
    def __init__(self, type: Type, condition: Expr, then: Expr, otherwise: Expr) -> None:
        self.type = type
        self.condition = condition
        self.then = then
        self.otherwise = otherwise

    def operands(self) -> tuple[Expr, ...]:
        return (self.condition, self.then, self.otherwise)


def root_of(place: Place) -> Place:
    """The variable, global or dereference that `place` is a part of."""
    while isinstance(place, Member | Element | Retyped):
        place = place.base
    return place


def quotient(left: int, right: int) -> int:
    """As C divides integers: towards zero."""
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


def name_of(expr: Expr) -> str:
    """The variable or field that a user would call `expr` by, or nothing."""
    match expr:
        case Var() | Global():
            return expr.name
        case Member():
            return expr.field.name or name_of(expr.base)
        case Element() | Retyped() | Deref() | AddressOf() | Offset() | Convert():
            return name_of(expr.operands()[0])
    return ""
