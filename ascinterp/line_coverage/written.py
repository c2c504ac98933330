"""The device code as it is written. The IR lacks what was not compiled: another key's branch, an unused template."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ascinterp import ir
from ascinterp.findings import Location
from ascinterp.frontend import Source, kinds
from ascinterp.frontend.libclang import Cursor

_DEVICE = frozenset({"global", "aicore", "simd_vf", "simd_callee", "simt_vf", "simt_callee"})
_WITHOUT_CODE = (kinds.BLOCK, kinds.EMPTY, kinds.IF, kinds.ATTRIBUTED)  # an `if` may be decided by the compiler
_LABELS = (kinds.CASE, kinds.DEFAULT, kinds.LABEL)
_TEMPLATE_ARGUMENTS = re.compile(r"(?<!operator)<[^<>]*>")


class WrittenBlock(NamedTuple):
    """Statements that are compiled together or not at all."""

    first: int
    last: int
    lines: tuple[int, ...]  # on which its own statements start


class WrittenFunction(NamedTuple):
    name: str
    blocks: tuple[WrittenBlock, ...]


def written_functions(source: Source) -> dict[Location, WrittenFunction]:
    """The compiler may run a constexpr one, so none of those is listed."""
    found = {}
    for unit in dict.fromkeys(map(source.unit, ("vector", "cube"))):
        for cursor in unit.parse.definitions:
            if _DEVICE.isdisjoint(cursor.marks) or not cursor.body:
                continue
            function = unit.declaration(cursor).function
            if function.location in found or not function.qualifiers.isdisjoint(("constexpr", "checkout")):
                continue
            if WrittenFunction not in function.derived:
                blocks = tuple(_blocks(cursor.body, function.location))
                function.derived[WrittenFunction] = WrittenFunction(plain_name(function), blocks)
            found[function.location] = function.derived[WrittenFunction]
    return found


def plain_name(function: ir.Function) -> str:
    """The same for every instance of a template."""
    if "lambda" in function.qualifiers:
        return "lambda"
    name, removed = function.qualified_name, 1
    while removed:
        name, removed = _TEMPLATE_ARGUMENTS.subn("", name)
    return name


def _blocks(body: Cursor, function: Location) -> Iterator[WrittenBlock]:
    for cursor in body.walk():
        if cursor.kind == kinds.BLOCK:
            groups = [cursor.children]
        elif cursor.kind == kinds.IF:
            groups = [[arm] for arm in cursor.children[1:][-2:]]
        elif cursor.kind in kinds.LOOPS:
            groups = [cursor.children[:1] if cursor.kind == kinds.DO else cursor.children[-1:]]
        else:
            continue
        for statements in groups:
            with_code = filter(_has_code, map(_unlabelled, statements))
            if lines := tuple(each.extent.start.expanded()[1] for each in with_code):
                first = function.line if cursor is body else statements[0].extent.start.expanded()[1]
                yield WrittenBlock(first, statements[-1].extent.end.expanded()[1], lines)


def _unlabelled(statement: Cursor) -> Cursor:
    while statement.kind in _LABELS:
        statement = statement.children[-1]
    return statement


def _has_code(statement: Cursor) -> bool:
    if statement.kind == kinds.DECLARATIONS:
        return any(each.kind == kinds.VARIABLE and not each.type.is_const for each in statement.children)
    return statement.kind not in _WITHOUT_CODE
