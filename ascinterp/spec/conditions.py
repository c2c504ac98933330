"""The conditions that rows are written in: Python expressions over a call's arguments, judged with what is known.

docs/extending.md lists the terms. Nothing here knows where a term's value comes from.
"""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from ascinterp.spec.chips import event_number, whole_blocks
from ascinterp.spec.positions import memory_behind


def power_below(number: int) -> int:
    """The largest power of two that is less than the number, and at least 1."""
    return 1 << max(number - 1, 1).bit_length() - 1


# What can be asked of an argument, as in `bits(dst)`.
QUERIES = ("given", "is_tensor", "is_local", "type", "bits", "size", "memory", "address", "room")
_FOR_MESSAGES = ("name", "buffer", "inside")
FUNCTIONS: dict[str, Callable[..., Any]] = {
    each.__name__: each for each in (min, max, abs, whole_blocks, event_number, memory_behind, power_below)
}
_ARITHMETIC: dict[type, tuple[str, Callable[..., Any]]] = {
    ast.Add: ("+", operator.add),
    ast.Sub: ("-", operator.sub),
    ast.Mult: ("*", operator.mul),
    ast.FloorDiv: ("//", operator.floordiv),
    ast.Mod: ("%", operator.mod),
    ast.Pow: ("**", operator.pow),
    ast.LShift: ("<<", operator.lshift),
    ast.RShift: (">>", operator.rshift),
    ast.BitAnd: ("&", operator.and_),
    ast.BitOr: ("|", operator.or_),
}
_COMPARISONS: dict[type, tuple[str, Callable[..., Any]]] = {
    ast.Eq: ("==", operator.eq),
    ast.NotEq: ("!=", operator.ne),
    ast.Lt: ("<", operator.lt),
    ast.LtE: ("<=", operator.le),
    ast.Gt: (">", operator.gt),
    ast.GtE: (">=", operator.ge),
    ast.In: ("in", lambda item, items: item in items),
    ast.NotIn: ("not in", lambda item, items: item not in items),
}
_COMPARES = dict(_COMPARISONS.values())
_COMPUTES: dict[str, Callable[..., Any]] = {**dict(_ARITHMETIC.values()), **_COMPARES, **FUNCTIONS}
_COMPUTES["not"] = operator.not_
_COMPUTES[","] = lambda *parts: parts


class Unsettled:
    """A condition, or a part of one, whose value is not known yet. Anything else is its own value."""

    __slots__ = ()


class Term(Unsettled):
    """One fact about a call, such as `params.blockLen` or `bits(dst)`. There is one object for each."""

    __slots__ = ("path", "query", "root")

    def __init__(self, query: str, root: str, path: tuple[str | int, ...]) -> None:
        self.query = query  # empty for the value itself
        self.root = root  # a parameter, a template parameter, `chip`, `state`, `core` or `callee`
        self.path = path  # fields and indices

    def __repr__(self) -> str:
        whole = self.root + "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in self.path)
        return f"{self.query}({whole})" if self.query else whole


class Compound(Unsettled):
    __slots__ = ("op", "parts")

    def __init__(self, op: str, *parts: Any) -> None:
        self.op = op
        self.parts = parts


class PartlyKnown:
    """A number of which a judge knows only some things. Its arithmetic gives None for the rest."""

    __slots__ = ()


class _Absent:
    def __bool__(self) -> bool:
        return False


# A term that this overload does not have. Like a NaN, it spreads through arithmetic and is equal to nothing.
ABSENT = _Absent()

ValueOf = Callable[[Term], Any]  # gives None for a term that the judge does not know


@cache
def term(query: str, root: str, *path: str | int) -> Term:
    return Term(query, root, path)


@cache
def parse(text: str) -> Any:
    return _convert(ast.parse(text, mode="eval").body)


def _convert(node: ast.expr) -> Any:
    match node:
        case ast.Constant(value=value):
            return value
        case ast.Tuple(elts=items):
            parts = [_convert(item) for item in items]
            return Compound(",", *parts) if any(isinstance(part, Unsettled) for part in parts) else tuple(parts)
        case ast.BoolOp(op=op, values=values):
            return Compound("and" if isinstance(op, ast.And) else "or", *map(_convert, values))
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return Compound("not", _convert(operand))
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return Compound("-", 0, _convert(operand))
        case ast.BinOp(left=left, op=op, right=right):
            return Compound(_ARITHMETIC[type(op)][0], _convert(left), _convert(right))
        case ast.Compare(left=left, ops=ops, comparators=others):
            sides = [_convert(side) for side in (left, *others)]
            links = [Compound(_COMPARISONS[type(op)][0], *sides[at : at + 2]) for at, op in enumerate(ops)]
            return links[0] if len(links) == 1 else Compound("and", *links)
        case ast.IfExp(test=test, body=then, orelse=otherwise):
            return Compound("if", _convert(test), _convert(then), _convert(otherwise))
        case ast.Call(func=ast.Name(id=name), args=arguments) if name in FUNCTIONS:
            return Compound(name, *map(_convert, arguments))
        case ast.Call(func=ast.Name(id=name), args=[subject]) if name in QUERIES + _FOR_MESSAGES:
            return term(name, *_path(subject))
    return term("", *_path(node))


def _path(node: ast.expr) -> list[Any]:
    match node:
        case ast.Name(id=name):
            return [name]
        case ast.Attribute(value=whole, attr=field):
            return [*_path(whole), field]
        case ast.Subscript(value=whole, slice=ast.Constant(value=int(index))):
            return [*_path(whole), index]
    raise SyntaxError(f"a row cannot say `{ast.unparse(node)}`")


def terms_of(condition: Any) -> Iterator[Term]:
    if isinstance(condition, Term):
        yield condition
    elif isinstance(condition, Compound):
        for part in condition.parts:
            yield from terms_of(part)


def needs_absent(condition: Any, value_of: ValueOf) -> bool:
    """Whether it uses a term that the overload lacks, other than to choose between the branches of an `if`."""
    if not isinstance(condition, Compound):
        return isinstance(condition, Term) and value_of(condition) is ABSENT
    parts = condition.parts
    if condition.op == "if":
        test = settle(parts[0], value_of)
        parts = parts[1:] if isinstance(test, Unsettled) else (parts[1 if test else 2],)
    return any(needs_absent(part, value_of) for part in parts)


def settle(condition: Any, value_of: ValueOf) -> Any:
    """Its value; or, if that hangs on terms which are not known, what is left of it."""
    if condition.__class__ is Term:
        value = value_of(condition)
        return condition if value is None else value
    if condition.__class__ is not Compound:
        return condition
    op = condition.op
    if op in ("and", "or"):
        return _settle_logic(condition, value_of)
    if op == "if" and not isinstance(test := settle(condition.parts[0], value_of), Unsettled):
        return settle(condition.parts[1 if test else 2], value_of)
    parts = [settle(part, value_of) for part in condition.parts]
    is_open = is_vague = False
    for part in parts:
        if part is ABSENT and op not in ("not", "if", ","):
            return op in ("!=", "not in") if op in _COMPARES else ABSENT
        is_open |= isinstance(part, Unsettled)
        is_vague |= isinstance(part, PartlyKnown)
    if not is_open and not (is_vague and op in _COMPARES):
        try:
            if (value := _COMPUTES[op](*parts)) is not None:
                return value
        except (
            ArithmeticError,
            ValueError,
            TypeError,
        ):  # a divisor of 0, a negative shift, or more than a PartlyKnown can tell
            pass
    return Compound(op, *parts)


def _settle_logic(condition: Compound, value_of: ValueOf) -> Any:
    decisive = condition.op == "or"
    left = []
    for part in condition.parts:
        value = settle(part, value_of)
        if isinstance(value, Unsettled):
            left.append(value)
        elif bool(value) is decisive:
            return decisive
    if not left:
        return not decisive
    return Compound(condition.op, *left)


def python_source(condition: Any, source_of: Callable[[Any], str]) -> str:
    """`source_of` writes a term, a constant, or one of the FUNCTIONS."""
    if not isinstance(condition, Compound):
        return source_of(condition)
    op, parts = condition.op, [python_source(part, source_of) for part in condition.parts]
    if op in FUNCTIONS:
        return f"{source_of(FUNCTIONS[op])}({', '.join(parts)})"
    if op == ",":
        return f"({', '.join(parts)},)"
    if op == "if":
        return f"({parts[1]} if {parts[0]} else {parts[2]})"
    return f"(not {parts[0]})" if op == "not" else "(" + f" {op} ".join(parts) + ")"
