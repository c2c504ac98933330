"""Braced lists. libclang shows them only as written, so elided braces and hidden constructors are worked out here."""

from __future__ import annotations

from collections import deque

from ascinterp import ir
from ascinterp.frontend import kinds
from ascinterp.frontend.libclang import Cursor, api
from ascinterp.frontend.lower import expressions, folding, objects
from ascinterp.frontend.lower.builder import Builder
from ascinterp.frontend.problems import Unsupported
from ascinterp.frontend.types import RecordPart


def initialize(b: Builder, target: ir.Place, braces: Cursor) -> None:
    items, type = deque(braces.operands), target.type
    if len(items) == 1 and _fits_whole(b, type, items[0]):
        objects.initialize(b, target, items[0])
    elif _is_aggregate(b, type):
        b.assign(target, ir.Const(type, 0))
        _fill(b, target, items)
        if items:
            raise Unsupported("this initialiser list is not modelled")
    elif not items:
        objects.value_initialize(b, target)
    elif type in b.types.records:
        construct(b, target, list(items))
    else:
        objects.initialize(b, target, items[0])


def construct(b: Builder, target: ir.Place, items: list[Cursor]) -> None:
    """A constructor call that libclang hides. It is made only where one constructor can be meant."""
    record = b.types.records[target.type]
    if isinstance(target.type, ir.Scalar) and record.is_aggregate:  # the bits of a packed number
        b.assign(target, folding.convert(target.type, expressions.value(b, items[0])))
        return
    fitting = [constructor for constructor in record.constructors if _accepts(constructor, len(items))]
    exact = [constructor for constructor in fitting if _matches(b, constructor, items)]
    chosen = exact or fitting
    if len(chosen) != 1 or (not exact and _has_template_constructor(record.clang.declaration)):
        raise Unsupported(f"libclang hides which constructor of `{target.type.name}` this calls; name the type")
    objects.construct(b, target, chosen[0], items)


def _accepts(constructor: Cursor, count: int) -> bool:
    if api.CXXConstructor_isCopyConstructor(constructor) or api.CXXConstructor_isMoveConstructor(constructor):
        return False
    parameters = constructor.arguments
    return count <= len(parameters) and all(parameter.initializer for parameter in parameters[count:])


def _matches(b: Builder, constructor: Cursor, items: list[Cursor]) -> bool:
    declared = (p.type.pointee if p.type.is_reference else p.type for p in constructor.arguments)
    return all(type.key == item.type.key for type, item in zip(declared, items, strict=False))


def _has_template_constructor(declaration: Cursor) -> bool:
    members = (declaration.template or declaration).children
    return any(m.kind == kinds.FUNCTION_TEMPLATE and m.name.partition("<")[0] == declaration.name for m in members)


def _is_aggregate(b: Builder, type: ir.Type) -> bool:
    return isinstance(type, ir.ArrayType) or isinstance(type, ir.Struct) and b.types.records[type].is_aggregate


def _fits_whole(b: Builder, type: ir.Type, item: Cursor) -> bool:
    if isinstance(type, ir.ArrayType):
        return isinstance(type.element, ir.Scalar) and expressions.inner(item).kind == kinds.STRING
    return bool(item.kind != kinds.INIT_LIST) and b.types.describe(item.type) is type


def _fill(b: Builder, target: ir.Place, items: deque[Cursor]) -> None:
    """Takes from `items` what a zeroed aggregate needs."""
    type = target.type
    if isinstance(type, ir.ArrayType):
        given = 0
        while items and given < type.count:
            if _is_designated(items[0]):
                raise Unsupported("designators for array elements are not modelled")
            _take(b, ir.Element(type.element, target, ir.Const(ir.INT64, given)), items)
            given += 1
        if given < type.count and ir.innermost(type) in b.types.records:
            with b.counting(type.count - given) as index:
                position = folding.binary(ir.INT64, "+", index, ir.Const(ir.INT64, given))
                objects.default_initialize(b, ir.Element(type.element, target, position))
        return
    record = b.types.records[type]
    parts = [part for part in record.parts if part.field.name or not part.field.bits]
    if items and _is_designated(items[0]):
        _fill_designated(b, target, parts, items, record.is_union)
        return
    for part in parts[:1] if record.is_union else parts:
        if not items:
            objects.default_part(b, target, part)
        elif part.is_reference:
            objects.initialize_part(b, target, part, items.popleft())
        else:
            _take(b, ir.Member(target, part.field), items)


def _take(b: Builder, target: ir.Place, items: deque[Cursor]) -> None:
    item = items[0]
    if item.kind != kinds.INIT_LIST and _is_aggregate(b, target.type) and not _fits_whole(b, target.type, item):
        _fill(b, target, items)  # its braces are elided
    else:
        objects.initialize(b, target, items.popleft())


def _is_designated(item: Cursor) -> bool:
    return bool(item.kind == kinds.UNEXPOSED and item.type.kind == kinds.VOID_TYPE)


def _fill_designated(
    b: Builder, target: ir.Place, parts: list[RecordPart], items: deque[Cursor], is_union: bool
) -> None:
    values: dict[str, Cursor] = {}
    while items:
        item = items.popleft()
        if not _is_designated(item) or [child.kind for child in item.children[:-1]] != [kinds.MEMBER_REF]:
            raise Unsupported("nested or mixed designators are not modelled")
        values[item.children[0].name] = item.children[-1]
    for part in parts:
        if source := values.pop(part.field.name, None):
            objects.initialize_part(b, target, part, source)
        elif not is_union:
            objects.default_part(b, target, part)
    if values:
        raise Unsupported("designators into anonymous members are not modelled")
