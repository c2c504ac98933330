"""Turns what cannot be lowered into an opaque statement that says why, and what it may touch."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager

from ascinterp import ir
from ascinterp.frontend import kinds
from ascinterp.frontend.blame import unsupported
from ascinterp.frontend.damage import Problem
from ascinterp.frontend.libclang import Cursor, api
from ascinterp.frontend.lower import calls, inlining, unknown
from ascinterp.frontend.lower.builder import Builder
from ascinterp.frontend.nesting import too_deep
from ascinterp.frontend.placeholders import harmless_call
from ascinterp.frontend.problems import Unsupported
from ascinterp.frontend.spans import TextSpan
from ascinterp.lexer import only_code, regex

_NESTING = (kinds.BLOCK, kinds.IF, kinds.SWITCH, kinds.CASE, kinds.DEFAULT, kinds.ATTRIBUTED, *kinds.LOOPS)
_VF_CALL = regex(rb"\s*(?:\w*::)*(?:VF_CALL|asc_vf_call)\s*<[^;]*\)\s*")


@contextmanager
def guard(b: Builder, cursor: Cursor) -> Iterator[None]:
    """If lowering fails, takes back what was emitted for `cursor`. In our own headers, the user's call fails."""
    block, start, scopes, temporaries = b.block, len(b.block), len(b.scopes), len(b.temporaries)
    try:
        yield
    except (Unsupported, RecursionError) as error:
        if b.frame.is_inlined:
            raise
        del block[start:], b.scopes[scopes:], b.temporaries[temporaries:]
        errors = b.errors if cursor.kind in (*kinds.FUNCTIONS, kinds.VARIABLE) else errors_in(b, cursor)
        if isinstance(error, RecursionError):
            b.emit(for_depth(b))
        elif errors:
            emit_errors(b, errors, cursor)
        else:
            help = next((missing.help for missing in b.unit.errors.includes.findings), "")
            possible = _calls(b, cursor) or ([harmless_call(b.location)] if _only_computes(b, cursor) else [])
            b.emit(ir.Opaque(unsupported(str(error), b.location, help), _touched(b, cursor), possible))


def for_depth(b: Builder) -> ir.Opaque:
    return ir.Opaque(too_deep(b.location), b.function.parameters, _anything(b))


def errors_in(b: Builder, cursor: Cursor) -> list[Problem]:
    if not b.errors or b.frame.is_inlined:
        return []
    _, start, end = TextSpan.of(cursor)
    return [error for error in b.errors if start <= error.offset < end]


def check_statement(b: Builder, statement: Cursor) -> None:
    """Clang drops or guesses the parts of a statement that has an error, so none of it can be trusted."""
    if statement.kind != kinds.BLOCK and (errors := errors_in(b, statement)):
        nested = {error for child in statement.children if child.kind in _NESTING for error in errors_in(b, child)}
        if set(errors) - nested:
            raise Unsupported("this could not be compiled")
    if b.unit.errors.placeholders and statement.kind != kinds.BLOCK:
        is_simple = statement.kind not in _NESTING
        for part in [statement] if is_simple else (each for each in statement.children if each.kind not in _NESTING):
            unknown.check_expression(b, part)


def check_signature(b: Builder, body: Cursor) -> None:
    if b.errors and min(error.offset for error in b.errors) < TextSpan.of(body).start:
        raise Unsupported("this could not be compiled")


def emit_dropped(b: Builder, block: Cursor, before: Cursor | None) -> None:
    """Stands in for the statements that clang dropped from a block, up to one that it kept."""
    errors = [error for error in errors_in(b, block) if before is None or error.offset < TextSpan.of(before).start]
    if errors:
        emit_errors(b, errors, block)


def emit_errors(b: Builder, errors: list[Problem], cursor: Cursor) -> None:
    b.errors = [error for error in b.errors if error not in errors]
    # Later errors on a line mostly follow from its first.
    by_line = {error.finding.line: error.finding for error in reversed(errors)}
    touched = _touched(b, cursor)
    for line in sorted(by_line):
        problem = b.unit.shown(by_line[line])
        on_line = [error for error in errors if error.finding.line == line]
        if problem.severity != "error" and all(_is_in_vf_call(b, cursor, error) for error in on_line):
            b.emit(ir.Opaque(problem, calls=[ir.PossibleCall(b.location, (), as_vf=True)]))
        elif problem.severity != "error" and all(_spares_flags(b, cursor, error) for error in on_line):
            b.emit(ir.Opaque(problem, touched, [harmless_call(b.location)]))
        else:
            b.emit(ir.Opaque(problem, touched, _anything(b)))


def _is_in_vf_call(b: Builder, cursor: Cursor, error: Problem) -> bool:
    """Whether the whole of the lost statement starts a vector function or threads. Clang may keep no trace of it."""
    file, start, end = TextSpan.of(cursor)
    if not file:
        return False
    code = only_code(b.unit.parse.contents(file)[start:end])
    if cursor.kind == kinds.BLOCK:
        at = error.offset - start
        before = re.split(rb"[;{}]", code[:at])[-1]
        code = before + code[at:].partition(b";")[0]
    return bool(_VF_CALL.fullmatch(code.removesuffix(b";")))


def _only_computes(b: Builder, statement: Cursor) -> bool:
    """Such as with a variable whose value was to come from a placeholder."""
    placeholders = b.unit.errors.placeholders
    file, start, end = TextSpan.of(statement)
    if not placeholders or not file or not (statement.is_expression or statement.kind == kinds.DECLARATIONS):
        return False
    return placeholders.spares_flags(only_code(b.unit.parse.contents(file)[start:end]))


def _spares_flags(b: Builder, cursor: Cursor, error: Problem) -> bool:
    placeholders = b.unit.errors.placeholders
    if not placeholders or all(cause.message != error.finding.message for cause in placeholders.causes):
        return False
    file, start, end = TextSpan.of(cursor)
    if cursor.kind == kinds.BLOCK:  # all that clang dropped between two statements
        kept = [TextSpan.of(child) for child in cursor.children]
        start = max((span.end for span in kept if span.end <= error.offset), default=start + 1)
        end = min((span.start for span in kept if span.start > error.offset), default=end - 1)
    return bool(file) and placeholders.spares_flags(only_code(b.unit.parse.contents(file)[start:end]))


def forget_errors(b: Builder, statement: Cursor) -> None:
    """Errors in a branch that this core never takes must not stop it. Those that are certain are the whole file's."""
    errors = errors_in(b, statement)
    b.errors = [error for error in b.errors if error not in errors]


def stop_at_entry(b: Builder, function: Cursor) -> None:
    """For the problems that no statement has claimed, so that none can be run past."""
    with b.collecting() as stops:
        if b.errors:
            emit_errors(b, b.errors, function)
    b.block[:0] = stops


def _anything(b: Builder) -> list[ir.PossibleCall]:
    return [ir.PossibleCall(b.location, ())]


def _touched(b: Builder, cursor: Cursor) -> list[ir.Var]:
    names = (node.referenced for node in cursor.walk() if node.kind == kinds.NAME)
    places = [b.frame.variables.get(name.key) for name in names if name]
    nodes = (node for place in (*places, b.frame.object) if place for node in place.walk())
    return list(dict.fromkeys(node for node in nodes if isinstance(node, ir.Var)))


def _calls(b: Builder, cursor: Cursor) -> list[ir.PossibleCall]:
    found = []
    for node in cursor.walk():
        if node.kind == kinds.CALL:
            callee = calls.callee_of(node)
            name = _stripped(node.operands[0]) if node.operands else node
            candidates = (b.unit.declaration(callee).function,) if callee else _candidates(b, name)
            as_vf = bool(candidates) and all(function.op == calls.VF_CALL for function in candidates)
            as_scope = as_vf and inlining.opens_scope(candidates[0])
            if as_vf:  # its first template argument is the function
                candidates = _candidates(b, name.operands[0]) if name.operands else ()
            found.append(ir.PossibleCall(b.unit.locate(node), candidates, as_vf, as_scope))
    return found


def _stripped(cursor: Cursor) -> Cursor:
    while cursor.kind in (kinds.UNEXPOSED, kinds.PARENTHESES) and len(cursor.operands) == 1:
        cursor = cursor.operands[0]
    return cursor


def _candidates(b: Builder, name: Cursor) -> tuple[ir.Function, ...]:
    target = name.referenced if name.kind in (kinds.NAME, kinds.MEMBER) else None
    if target is None:
        return ()
    count = api.getNumOverloadedDecls(target) if target.kind == kinds.OVERLOADS else 0
    declarations = [api.getOverloadedDecl(target, index) for index in range(count)] or [target]
    if any(declaration.kind not in kinds.FUNCTIONS for declaration in declarations):
        return ()
    return tuple(b.unit.declaration(each).function for each in declarations if "adapter" not in each.marks)
