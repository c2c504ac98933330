"""Lambdas. A closure is a struct whose fields are its captures."""

from __future__ import annotations

from ascinterp import ir
from ascinterp.frontend import kinds
from ascinterp.frontend.libclang import Cursor
from ascinterp.frontend.lower import expressions, folding, objects
from ascinterp.frontend.lower.builder import Builder
from ascinterp.frontend.problems import Unsupported


def build(b: Builder, target: ir.Place, expression: Cursor) -> None:
    # A field has no name, but lies where its variable is first mentioned.
    mentions = (node for node in expression.walk() if node.kind in (kinds.VARIABLE_REF, kinds.NAME))
    variables = {node.position.raw: node.referenced for node in mentions if node.referenced}
    captures = b.unit.closures[target.type] = {}
    for part in b.types.records[target.type].parts:
        field, variable = ir.Member(target, part.field), variables.get(part.cursor.position.raw)
        captures[variable.key if variable else None] = part.field
        if variable and variable.position.raw == part.cursor.position.raw and variable.initializer:
            objects.initialize_part(b, target, part, variable.initializer)
            continue
        source = b.frame.variables.get(variable.key) if variable else expressions.this(b)
        if not isinstance(source, ir.Place):
            raise Unsupported("this capture is not modelled")
        if part.is_reference or (not variable and isinstance(field.type, ir.Pointer)):
            b.assign(field, folding.address(source))
        else:
            objects.copy(b, field, source)


def enter(b: Builder) -> None:
    """Makes the captured variables, and the enclosing `this`, mean the closure's fields."""
    closure = expressions.this(b)
    record = b.types.records[closure.type]
    maker = record.clang.declaration.parent
    if record.parts and closure.type not in b.unit.closures and maker and maker.kind in kinds.FUNCTIONS:
        _ = b.unit.declaration(maker).function.body  # lowering it finds the captures
    b.frame.object = None
    references = {part.field for part in record.parts if part.is_reference}
    for key, field in b.unit.closures.get(closure.type, {}).items():
        held: ir.Place = ir.Member(closure, field)
        if isinstance(field.type, ir.Pointer) and (key is None or field in references):
            held = ir.Deref(field.type.pointee, held)
        if key is None:
            b.frame.object = held
        else:
            b.frame.variables[key] = held
