"""Branches and loops. libclang does not label their children, so the source text settles doubtful cases."""

from __future__ import annotations

import re
from collections.abc import Callable

from ascinterp import ir
from ascinterp.frontend import kinds
from ascinterp.frontend.libclang import Cursor
from ascinterp.frontend.lower import calls, expressions, folding, opaque, operators, statements
from ascinterp.frontend.lower.builder import Builder
from ascinterp.frontend.problems import Unsupported
from ascinterp.frontend.spans import TextSpan
from ascinterp.frontend.text import header_parts

_LABELS = (kinds.CASE, kinds.DEFAULT)
_BEFORE_FIRST_NAME, _END_OF_START = re.compile(rb"switch\s*\([^,;()]*"), re.compile(rb"\s*;")


def _header(b: Builder, cursor: Cursor) -> list[bool]:
    file, _, _, offset = cursor.position.spelled()
    return header_parts(b.unit.parse.contents(file), offset)


def _condition(b: Builder, cursor: Cursor) -> ir.Expr:
    """One that cannot be lowered is unknown, so that lint still sees the branches."""
    b.move_to(cursor)
    with opaque.guard(b, cursor):
        return statements.full_value(b, cursor)
    unknown = b.variable(ir.BOOL)
    last = b.block[-1]
    assert isinstance(last, ir.Opaque)
    last.touches = [*last.touches, unknown]
    return unknown


def _nested(b: Builder, cursor: Cursor, kind: str = "block") -> list[ir.Stmt]:
    with b.collecting() as block, statements.scope(b, kind), statements.scope(b):
        statements.statement(b, cursor)
    return block


def _if(b: Builder, cursor: Cursor) -> None:
    location, children = b.location, list(cursor.children)
    if children[0].kind == kinds.VARIABLE and children[0].name == "__vec_scope":
        _vec_scope(b, children[2])
        return
    may_have_start = len(children) > 2 and children[1].is_expression and children[1].type.kind == kinds.BOOL_TYPE
    may_have_start = children[0].is_expression and (may_have_start or children[1].kind == kinds.VARIABLE)
    if children[0].kind in (kinds.DECLARATIONS, kinds.EMPTY) or may_have_start and len(_header(b, cursor)) == 2:
        statements.statement(b, children.pop(0))
    if children[0].kind == kinds.VARIABLE:
        statements.declare(b, children.pop(0))
    test, *arms = children
    condition = _condition(b, test)
    if not isinstance(condition, ir.Const):
        then, otherwise = _nested(b, arms[0]), _nested(b, arms[1]) if arms[1:] else []
        b.emit(ir.If(location, condition, then, otherwise))
        return
    for index, arm in enumerate(arms):
        if index == (not condition.value):
            b.block += _nested(b, arm)
        else:
            opaque.forget_errors(b, arm)


def _vec_scope(b: Builder, body: Cursor) -> None:
    """Kept as a branch until the whole function is lowered, and then outlined."""
    location, first = b.location, len(b.made)
    branch = ir.If(location, folding.TRUE, _nested(b, body), [])
    if any(isinstance(statement, ir.Return) for statement in ir.walk(branch.then)) or _leaves_loop(branch.then):
        raise Unsupported("a jump out of __VEC_SCOPE__ is not modelled")
    b.vec_scopes[branch] = set(b.made[first:])
    b.emit(branch)


def _leaves_loop(block: list[ir.Stmt]) -> bool:
    return any(
        isinstance(s, ir.Break | ir.Continue) or isinstance(s, ir.If) and _leaves_loop(s.then + s.otherwise)
        for s in block
    )


def _while(b: Builder, cursor: Cursor) -> None:
    *header, body = cursor.children
    _loop(b, "while", header, None, body)


def _for(b: Builder, cursor: Cursor) -> None:
    *header, body = cursor.children
    variables = [child for child in header if child.kind == kinds.VARIABLE]
    parts = [child for child in header if child.kind != kinds.VARIABLE]
    present = [bool(parts)] * 3 if len(parts) in (0, 3) else _header(b, cursor)
    if len(present) != 3 or sum(present) != len(parts):
        raise Unsupported("the parts of this `for` cannot be told apart")
    start, test, step = (parts.pop(0) if is_there else None for is_there in present)
    location = b.location
    if start:
        statements.statement(b, start)
    b.location = location
    _loop(b, "for", [*variables, test] if test else [], step, body)


def _loop(b: Builder, kind: str, header: list[Cursor], step: Cursor | None, body: Cursor) -> None:
    location = b.location
    with b.collecting() as test, statements.scope(b) as scope:
        for variable in header[:-1]:
            statements.declare(b, variable)
        if scope.cleanups:
            raise Unsupported("a loop condition that declares an object with a destructor is not modelled")
        condition = _condition(b, header[-1]) if header else folding.TRUE
    block = _nested(b, body, "loop")
    after = _nested(b, step) if step else []
    b.emit(ir.Loop(location, "for" if kind == "for" else "while", test, condition, block, after))


def _do(b: Builder, cursor: Cursor) -> None:
    location, (body, test) = b.location, cursor.children
    block = _nested(b, body, "loop")
    with b.collecting() as step:
        condition = _condition(b, test)
    if isinstance(condition, ir.Const) and not condition.value and not _leaves_loop(block):
        b.block += block + step  # the `do { ... } while (0)` of a macro
        return
    step.append(ir.If(location, folding.unary(ir.BOOL, "!", condition), [ir.Break(location)], []))
    b.emit(ir.Loop(location, "do", [], folding.TRUE, block, step))


def _range_for(b: Builder, cursor: Cursor) -> None:
    location, variable, body = b.location, cursor.children[0], cursor.children[-1]
    begin = _hidden(variable.initializer, "__begin")
    range = _hidden(begin.initializer, "__range")
    statements.declare(b, range)
    statements.declare(b, begin)
    sequence, position = b.frame.variables[range.key], b.frame.variables[begin.key]
    assert isinstance(sequence, ir.Place) and isinstance(position, ir.Place)
    is_pointer = isinstance(position.type, ir.Pointer)
    end = b.hold(_end_of(b, sequence, position))
    with b.collecting() as test:
        condition = (
            ir.Binary(ir.BOOL, "!=", position, end) if is_pointer else _hidden_call(b, position, "operator!=", end)
        )
    with b.collecting() as block, statements.scope(b, "loop"), statements.scope(b):
        statements.declare(b, variable)
        statements.statement(b, body)
    with b.collecting() as step:
        if is_pointer:
            operators.step(b, position, "+")
        else:
            _hidden_call(b, position, "operator++")
    b.emit(ir.Loop(location, "for", test, condition, block, step))


def _hidden(initializer: Cursor | None, prefix: str) -> Cursor:
    """A variable that clang made for a range-based `for`, found through its use."""
    for node in initializer.walk() if initializer else ():
        if node.kind == kinds.NAME and node.name.startswith(prefix) and node.referenced:
            return node.referenced
    raise Unsupported("this range-based `for` is not modelled")


def _end_of(b: Builder, sequence: ir.Place, begin: ir.Place) -> ir.Expr:
    if isinstance(sequence.type, ir.ArrayType):
        return ir.Offset(begin.type, begin, ir.Const(ir.INT64, sequence.type.count), sequence.type.element.size)
    return _hidden_call(b, sequence, "end")


def _hidden_call(b: Builder, object: ir.Place, name: str, *arguments: ir.Expr) -> ir.Expr:
    """libclang hides the calls of a range-based `for`, so each is found by its name."""
    for method in b.types.records[object.type].methods:
        wanted = [b.types.describe(p.type.pointee if p.type.is_reference else p.type) for p in method.arguments]
        fits = method.name == name and method.definition and wanted == [argument.type for argument in arguments]
        if fits and not b.types.needs_destroying(b.types.describe(method.result_type)):
            return calls.invoke(b, method, object, arguments)
    raise Unsupported(f"a range-based `for` that needs this `{name}` of `{object.type.name}` is not modelled")


def _switch(b: Builder, cursor: Cursor) -> None:
    """Numbers the labelled sections. Each runs if the value chose it or one before it."""
    location, (*variables, test, body) = b.location, cursor.children
    if opaque.errors_in(b, body):
        raise Unsupported("this could not be compiled")
    if len(_header(b, cursor)) > 1:
        variables.insert(0, _switch_start(b, cursor))
    for variable in variables:
        statements.declare(b, variable)
    subject = b.settle(statements.full_value(b, test))
    cases, sections = _sections(b, body.children if body.kind == kinds.BLOCK else [body])
    chosen: ir.Expr = ir.Const(ir.INT32, cases.pop((), len(sections)))
    for label, index in reversed(cases.items()):
        number = ir.Const(ir.INT32, index)
        if isinstance(subject, ir.Const):
            chosen = number if label[0] <= subject.value <= label[-1] else chosen
            continue
        low, high = (ir.Const(subject.type, bound) for bound in (label[0], label[-1]))
        matches: ir.Expr = ir.Binary(ir.BOOL, "==", subject, low)
        if len(label) > 1:
            above, below = ir.Binary(ir.BOOL, ">=", subject, low), ir.Binary(ir.BOOL, "<=", subject, high)
            matches = ir.Select(ir.BOOL, above, below, folding.FALSE)
        chosen = b.shallow(ir.Select(ir.INT32, matches, number, chosen))
    chosen = b.settle(chosen)
    with b.collecting() as block, statements.scope(b, "switch") as switch:
        for index, section in enumerate(sections):
            with b.collecting() as inside, statements.scope(b):
                for child in section:
                    statements.statement(b, child)
            b.emit(ir.If(location, folding.binary(ir.BOOL, "<=", chosen, ir.Const(ir.INT32, index)), inside, []))
        b.emit(ir.Break(location))
    if switch.continues:
        b.assign(switch.continues, folding.FALSE)
    b.emit(ir.Loop(location, "switch", [], folding.TRUE, block, []))
    if switch.continues:
        with b.collecting() as onwards:
            statements.jump(b, continues=True)
        b.emit(ir.If(location, switch.continues, onwards, []))


def _switch_start(b: Builder, cursor: Cursor) -> Cursor:
    """libclang hides a `switch`'s initialiser. One that declares a single variable is found through a use of that."""
    file, _, _, start = cursor.position.expanded()
    text = b.unit.parse.contents(file)
    for variable in (node.referenced for node in cursor.walk() if node.kind == kinds.NAME):
        if variable and variable.kind == kinds.VARIABLE:
            home, _, _, name = variable.position.expanded()
            is_first = home == file and _BEFORE_FIRST_NAME.fullmatch(text, start, name)
            if is_first and _END_OF_START.match(text, TextSpan.of(variable).end):
                return variable
    raise Unsupported("this initialiser of a `switch` is not modelled")


def _sections(b: Builder, children: list[Cursor]) -> tuple[dict[tuple[int, ...], int], list[list[Cursor]]]:
    """The section that each label starts, and each section's statements. A range has two numbers, `default` none."""
    cases: dict[tuple[int, ...], int] = {}
    sections: list[list[Cursor]] = []
    for child in children:
        if child.kind in _LABELS or not sections:
            sections.append([])
        while child.kind in _LABELS:
            label = tuple(int(expressions.evaluated(b, bound).value) for bound in child.children[:-1])
            cases[label] = len(sections) - 1
            child = child.children[-1]
        if _hides_label(child):
            raise Unsupported("a `case` inside a nested statement is not modelled")
        sections[-1].append(child)
    return cases, sections


def _hides_label(cursor: Cursor) -> bool:
    if cursor.is_expression or cursor.kind == kinds.SWITCH:
        return False
    return cursor.kind in _LABELS or any(map(_hides_label, cursor.children))


STATEMENTS: dict[int, Callable[[Builder, Cursor], None]] = {
    kinds.IF: _if,
    kinds.WHILE: _while,
    kinds.FOR: _for,
    kinds.DO: _do,
    kinds.RANGE_FOR: _range_for,
    kinds.SWITCH: _switch,
}
