"""Blocks, declarations and jumps. Every way out of a scope destroys its objects."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from ascinterp import ir
from ascinterp.frontend import kinds
from ascinterp.frontend.libclang import Cursor, api, text
from ascinterp.frontend.lower import control, expressions, folding, objects, opaque
from ascinterp.frontend.lower.builder import Builder, Cleanup, Scope
from ascinterp.frontend.problems import Unsupported
from ascinterp.frontend.qualifiers import is_static

MAX_LOCAL_BYTES = 16 << 20
_NO_CODE = ("", "nop")  # assembly that only holds the compiler back


@contextmanager
def scope(b: Builder, kind: str = "block") -> Iterator[Scope]:
    b.scopes.append(Scope(kind))
    yield b.scopes[-1]
    ended = b.scopes.pop()
    for variable in ended.variables:
        variable.last_line = ended.last_line
    if b.scopes:
        b.scopes[-1].last_line = max(b.scopes[-1].last_line, ended.last_line)
    if not b.block or not isinstance(b.block[-1], ir.Return | ir.Break | ir.Continue):
        objects.clean_up(b, ended.cleanups)


@contextmanager
def full_expression(b: Builder) -> Iterator[None]:
    first = len(b.temporaries)
    yield
    made, b.temporaries[first:] = b.temporaries[first:], []
    objects.clean_up(b, made)


def full_value(b: Builder, cursor: Cursor) -> ir.Expr:
    """A value that outlives the temporaries of its expression."""
    first = len(b.temporaries)
    with full_expression(b):
        found = expressions.value(b, cursor)
        return b.settle(found) if len(b.temporaries) > first else found


def statement(b: Builder, cursor: Cursor) -> None:
    kind = cursor.kind
    b.move_to(cursor)
    with opaque.guard(b, cursor):
        opaque.check_statement(b, cursor)
        if cursor.is_expression:
            with full_expression(b):
                expressions.discard(b, cursor)
        elif kind == kinds.BLOCK:
            with scope(b):
                sequence(b, cursor, cursor.children)
        elif kind == kinds.DECLARATIONS:
            for child in cursor.children:
                declare(b, child)
        elif kind == kinds.RETURN:
            _return(b, cursor)
        elif kind in (kinds.BREAK, kinds.CONTINUE):
            jump(b, continues=kind == kinds.CONTINUE)
        elif kind in (kinds.ATTRIBUTED, kinds.LABEL):
            for child in cursor.children[-1:]:
                statement(b, child)
        elif kind in control.STATEMENTS:
            with scope(b):
                control.STATEMENTS[kind](b, cursor)
        elif kind == kinds.ASSEMBLY and text(api.Cursor_getGCCAssemblyTemplate(cursor)).strip().lower() in _NO_CODE:
            with full_expression(b):
                for operand in cursor.operands:
                    expressions.discard(b, operand)
        elif kind != kinds.EMPTY:
            raise expressions.refuse(cursor)


def sequence(b: Builder, block: Cursor, children: list[Cursor]) -> None:
    for child in children:
        opaque.emit_dropped(b, block, child)
        statement(b, child)
    opaque.emit_dropped(b, block, None)


def statement_expression(b: Builder, cursor: Cursor, type: ir.Type) -> ir.Expr:
    """GNU's `({ ...; value; })`, which macros use."""
    block = cursor.children[0]
    with scope(b):
        sequence(b, block, block.children if type is ir.VOID else block.children[:-1])
        return ir.Const(type, 0) if type is ir.VOID else b.settle(full_value(b, block.children[-1]))


def declare(b: Builder, cursor: Cursor) -> None:
    is_binding = cursor.kind == kinds.UNEXPOSED_DECL and cursor.name.startswith("[")
    if not is_binding and (cursor.kind != kinds.VARIABLE or is_static(cursor)):
        return  # a type, an assertion, or a static variable, which is made on first use
    if api.isInvalidDeclaration(cursor):
        raise b.unit.errors.rejected(cursor)
    first = len(b.made)
    with full_expression(b):
        object = _reference(b, cursor) if cursor.type.is_reference else _object(b, cursor)
    if not b.frame.is_inlined and b.scopes:
        b.scopes[-1].variables += [made for made in b.made[first : first + 1] if made.name == cursor.name]
    if is_binding:
        _bind_names(b, cursor, object)


def _object(b: Builder, cursor: Cursor) -> ir.Place:
    type, space, source = b.type_of(cursor), cursor.mark("space:"), cursor.initializer
    if type.size > MAX_LOCAL_BYTES:
        raise Unsupported(f"`{cursor.name}` is larger than the limit of {MAX_LOCAL_BYTES >> 20} MB for a local")
    is_result = cursor.key == b.frame.result_key and b.frame.result is not None
    name = cursor.name if cursor.name.isidentifier() else ""
    object = b.frame.result if is_result and b.frame.result else b.declare(type, name, space)
    b.frame.variables[cursor.key] = object
    if source:
        objects.initialize(b, object, source)
    if not is_result and b.types.needs_destroying(type):
        b.scopes[-1].cleanups.append(Cleanup(object))
    return object


def _reference(b: Builder, cursor: Cursor) -> ir.Place:
    if not cursor.initializer:
        raise Unsupported(f"`{cursor.name}` could not be compiled")
    reference = b.variable(b.type_of(cursor), cursor.name, cursor.mark("space:"))
    reference.is_reference = True
    root = ir.root_of(objects.bind(b, reference, cursor.initializer))
    for cleanup in [cleanup for cleanup in b.temporaries if cleanup.place is root]:  # it lives as long as its name
        b.temporaries.remove(cleanup)
        b.scopes[-1].cleanups.append(cleanup)
    object = b.frame.variables[cursor.key] = expressions.as_named(reference, cursor)
    return object


def _bind_names(b: Builder, cursor: Cursor, object: ir.Place) -> None:
    """A structured binding: its names mean fields or elements, by position."""
    names = [child for child in cursor.children if child.kind == kinds.UNEXPOSED_DECL]
    parts: list[ir.Place] = []
    if isinstance(object.type, ir.Struct):
        if any(b"tuple_size" in b.unit.parse.contents(file) for file in b.unit.parse.user_files()):
            raise Unsupported("structured bindings through tuple_size are not modelled")
        parts = [ir.Member(object, field) for field in object.type.named_fields()]
    if isinstance(object.type, ir.ArrayType):
        parts = [ir.Element(object.type.element, object, ir.Const(ir.INT64, i)) for i in range(object.type.count)]
    if [part.type for part in parts] != [b.types.describe(name.type) for name in names]:
        raise Unsupported("this structured binding is not modelled")
    b.frame.variables.update(zip((name.key for name in names), parts, strict=True))


def _return(b: Builder, cursor: Cursor) -> None:
    frame, source = b.frame, cursor.operands[0] if cursor.operands else None
    cleanups = [cleanup for scope in b.scopes for cleanup in scope.cleanups]
    result: ir.Expr | None = None
    first = len(b.temporaries)
    with full_expression(b):
        if source is None or frame.result_key:
            pass
        elif source.type.kind == kinds.VOID_TYPE:
            expressions.discard(b, source)
        elif frame.returns_reference and frame.is_inlined:
            frame.result = expressions.place(b, source)
        elif frame.returns_reference:
            result = folding.address(expressions.place(b, source))
        elif frame.result:
            objects.initialize(b, frame.result, source)
        else:
            result = expressions.value(b, source)
        if result and (cleanups or len(b.temporaries) > first):
            result = b.settle(result)
    if not frame.is_inlined:
        objects.clean_up(b, cleanups)
        b.emit(ir.Return(b.location, result))


def jump(b: Builder, continues: bool) -> None:
    """`break` or `continue`. A switch is a loop in the IR, so `continue` leaves it first and sets a flag."""
    for scope in reversed(b.scopes):
        if scope.kind == "block":
            objects.clean_up(b, scope.cleanups)
            continue
        if continues and scope.kind == "switch":
            scope.continues = scope.continues or b.variable(ir.BOOL)
            b.assign(scope.continues, folding.TRUE)
        b.emit(ir.Continue(b.location) if continues and scope.kind == "loop" else ir.Break(b.location))
        return
