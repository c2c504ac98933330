"""What a function calls, read off clang's tree. That takes a small part of the time of lowering it."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator
from typing import NamedTuple

from ascinterp import ir
from ascinterp.frontend import kinds
from ascinterp.frontend.libclang import Cursor
from ascinterp.frontend.lower.calls import callee_of
from ascinterp.frontend.nesting import room_to_lower
from ascinterp.frontend.spans import TextSpan
from ascinterp.frontend.unit import Unit

Constants = tuple[tuple[str, int | float], ...]  # arguments, by the names of their parameters


class SurveyedCall(NamedTuple):
    function: ir.Function
    constants: Constants


class CallSurvey(NamedTuple):
    """It leaves out the branches that constants rule out, and the calls that the source only implies."""

    calls: list[SurveyedCall]  # in the order of the text
    switches: tuple[int | float, ...]  # the value of each `switch` on a constant


class Surveyor:
    def __init__(self, unit: Unit, wanted: Callable[[ir.Function], Container[str]]) -> None:
        """`wanted` names the parameters of an SDK call whose constant arguments are of interest."""
        self._unit = unit
        self._wanted = wanted

    @room_to_lower()
    def survey(self, function: ir.Function) -> CallSurvey:
        calls: list[SurveyedCall] = []
        switches: list[int | float] = []
        cursor = self._unit.cursors.get(function)
        for node in _reached(cursor) if cursor and "template" not in function.qualifiers else ():
            if node.kind == kinds.SWITCH:
                if node.operands and (value := node.operands[0].evaluate()) is not None:
                    switches.append(value)
            elif callee := _function_in(node):
                declared = self._unit.declaration(callee).function
                calls.append(SurveyedCall(declared, self._constants(node, declared)))
        return CallSurvey(calls, tuple(switches))

    def size(self, function: ir.Function) -> int:
        """In bytes of text."""
        cursor = self._unit.cursors.get(function)
        return _size(cursor) if cursor else 0

    def lines(self, function: ir.Function) -> range:
        extent = self._unit.cursors[function].extent
        return range(extent.start.expanded()[1], extent.end.expanded()[1] + 1)

    def _constants(self, call: Cursor, function: ir.Function) -> Constants:
        if not (function.op and call.kind == kinds.CALL and (wanted := self._wanted(function))):
            return ()
        pairs = zip(self._unit.cursors[function].arguments, call.arguments, strict=False)
        values = ((parameter.name, given.evaluate()) for parameter, given in pairs if parameter.name in wanted)
        return tuple((name, value) for name, value in values if value is not None)


def instantiated_bytes(unit: Unit) -> int:
    """The text of all functions that were made from templates, those of checkouts too."""
    return sum(_size(cursor) for cursor in unit.parse.definitions if cursor.template)


def _size(function: Cursor) -> int:
    _, start, end = TextSpan.of(function)
    return max(end - start, 0)


def _reached(code: Cursor) -> Iterator[Cursor]:
    """Each call and `switch`, and each name among a function's template arguments."""
    pending = code.landmarks()[::-1]
    while pending:
        node = pending.pop()
        if node.kind != kinds.IF:
            yield node
            continue
        for part in reversed(_taken(node.children)):
            pending += [] if part.kind == kinds.IF else part.landmarks()[::-1]
            pending += [part] if part.kind in (kinds.IF, kinds.CALL, kinds.SWITCH) else []


def _taken(parts: list[Cursor]) -> list[Cursor]:
    """Of an `if`."""
    value = parts[0].evaluate() if parts[0].is_expression and len(parts) <= 3 else None
    if value is None:
        return parts
    return parts[1:2] if value else parts[2:]


def _function_in(node: Cursor) -> Cursor | None:
    target = node.referenced
    if target and target.kind in kinds.FUNCTIONS:
        return target
    return callee_of(node) if node.kind == kinds.CALL else None
