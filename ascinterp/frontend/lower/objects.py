"""The life of an object: initialisation, copying and destruction, much of which clang leaves unwritten."""

from __future__ import annotations

from collections.abc import Sequence

from ascinterp import ir
from ascinterp.frontend import kinds
from ascinterp.frontend.libclang import Cursor, api
from ascinterp.frontend.lower import braces, calls, casts, closures, expressions, folding, operators, unknown
from ascinterp.frontend.lower.builder import Builder, Cleanup, Frame
from ascinterp.frontend.problems import Unsupported
from ascinterp.frontend.types import Record, RecordPart


def initialize(b: Builder, target: ir.Place, source: Cursor) -> None:
    """Builds an expression's value in `target`, with no copy in between."""
    type, source = target.type, expressions.inner(source)
    if source.kind == kinds.INIT_LIST:
        braces.initialize(b, target, source)
    elif isinstance(type, ir.ArrayType):
        _initialize_array(b, target, source)
    elif type not in b.types.records:
        if b.types.describe(source.type) in b.types.records:
            raise Unsupported("a conversion operator inside braces is not modelled")
        b.assign(target, _scalar(b, source, type))
    elif b.types.describe(source.type) is not type:
        braces.construct(b, target, [source])
    elif expressions.is_place(source):
        copy(b, target, expressions.place(b, source))
    else:
        _initialize_record(b, target, source)


def _scalar(b: Builder, source: Cursor, type: ir.Type) -> ir.Expr:
    found = expressions.value(b, source)
    if isinstance(found, ir.Place) and isinstance(found.type, ir.ArrayType):
        return ir.AddressOf(found, type)
    return folding.convert(type, found)


def _initialize_array(b: Builder, target: ir.Place, source: Cursor) -> None:
    if source.kind == kinds.CALL:  # one constructor call stands for every element
        calls.call(b, source, target)
    elif source.kind == kinds.COMPOUND_LITERAL or source.kind in kinds.CASTS:
        initialize(b, target, source.operands[-1])
    elif source.kind == kinds.UNEXPOSED and not source.operands:
        value_initialize(b, target)
    elif source.kind == kinds.UNEXPOSED:  # the copy that a structured binding makes
        initialize(b, target, source.operands[0])
    elif expressions.is_place(source):
        copy(b, target, expressions.place(b, source))
    else:
        raise expressions.refuse(source)


def _initialize_record(b: Builder, target: ir.Place, source: Cursor) -> None:
    kind = source.kind
    if kind == kinds.CALL:
        result = calls.call(b, source, target)
        if result is not target:
            b.assign(target, result)
    elif kind == kinds.LAMBDA:
        closures.build(b, target, source)
    elif kind == kinds.CONDITIONAL:

        def arm(operand: Cursor) -> ir.Expr:
            initialize(b, target, operand)
            return calls.NOTHING

        operators.select(b, source, ir.VOID, arm)
    elif kind == kinds.BINARY and source.binary_operator == ",":
        expressions.discard(b, source.operands[0])
        initialize(b, target, source.operands[1])
    elif kind in kinds.CASTS or kind == kinds.COMPOUND_LITERAL:
        initialize(b, target, source.operands[-1])
    elif kind == kinds.BIT_CAST:
        b.assign(target, casts.reinterpret(expressions.place(b, source.operands[-1]), target.type))
    elif kind == kinds.UNEXPOSED and not source.operands:
        value_initialize(b, target)
    elif kind == kinds.UNEXPOSED and len(source.operands) == 1:
        _initialize_converted(b, target, source.operands[0])
    else:
        raise expressions.refuse(source)


def _initialize_converted(b: Builder, target: ir.Place, source: Cursor) -> None:
    """An implicit conversion that makes a class from another type: an initializer_list, or a base class."""
    array = b.type_of(source)
    if isinstance(array, ir.ArrayType) and isinstance(target.type, ir.Struct):
        start, length = target.type.fields
        b.assign(ir.Member(target, start), ir.AddressOf(expressions.place(b, source), start.type))
        b.assign(ir.Member(target, length), ir.Const(length.type, array.count))
    else:
        copy(b, target, casts.as_class(b, expressions.place(b, source), target.type))


def construct_written(b: Builder, target: ir.Place, constructor: Cursor, call: Cursor) -> ir.Place:
    """A constructor call that clang shows, though the source may not."""
    if api.CXXMethod_isDefaulted(constructor) and not call.arguments and _has_brackets(b, call):
        b.assign(target, ir.Const(target.type, 0))
    construct(b, target, constructor, call.arguments)
    return target


def _has_brackets(b: Builder, call: Cursor) -> bool:
    """Tells `T()` and `T x{}`, which zero the object first, from `T x;`."""
    file, _, _, end = call.extent.end.expanded()
    return bool(file) and b.unit.parse.contents(file)[end - 1 : end] in (b")", b"}")


def construct(b: Builder, target: ir.Place, constructor: Cursor, operands: Sequence[calls.GivenArgument]) -> None:
    if unknown.construct(b, constructor, operands):
        return
    if isinstance(target.type, ir.ArrayType):
        with b.counting(target.type.count) as index:
            construct(b, ir.Element(target.type.element, target, index), constructor, operands)
        return
    owner = constructor.parent
    if owner and constructor.name.partition("<")[0] != owner.name and not api.CXXMethod_isDefaulted(constructor):
        _construct_inherited(b, target, constructor, operands)
    else:
        calls.invoke(b, constructor, target, operands)


def _construct_inherited(
    b: Builder, target: ir.Place, constructor: Cursor, operands: Sequence[calls.GivenArgument]
) -> None:
    """`using Base::Base`: the base's constructor with the same parameters, then the other parts' defaults."""
    record, wanted = b.types.records[target.type], [parameter.type.key for parameter in constructor.arguments]
    for part in record.parts:
        for candidate in b.types.records[part.field.type].constructors if part.is_base else ():
            if candidate.name == constructor.name and [p.type.key for p in candidate.arguments] == wanted:
                for other in record.parts:
                    if other is part:
                        construct(b, ir.Member(target, part.field), candidate, operands)
                    else:
                        default_part(b, target, other)
                return
    raise Unsupported("this inherited constructor is not modelled")


def call_implicit(b: Builder, method: Cursor, object: ir.Place, arguments: list[ir.Expr]) -> ir.Place:
    """A special member that the compiler wrote, whose body libclang shows empty."""
    if method.kind == kinds.DESTRUCTOR:
        destroy_parts(b, object)
    elif arguments:
        source = arguments[0] if isinstance(arguments[0], ir.Place) else b.hold(arguments[0])
        moves = method.arguments[0].type.kind == kinds.RVALUE_REFERENCE_TYPE
        _copy_parts(b, object, source, method.kind != kinds.CONSTRUCTOR, moves)
    else:
        _default_parts(b, object, b.types.records[object.type])
    return object


def default_initialize(b: Builder, target: ir.Place) -> None:
    record = b.types.records.get(ir.innermost(target.type))
    if record is None:
        return
    if isinstance(target.type, ir.ArrayType):
        with b.counting(target.type.count) as index:
            default_initialize(b, ir.Element(target.type.element, target, index))
    elif record.default_constructor:
        construct(b, target, record.default_constructor, [])
    elif record.defaults_by_template:
        raise Unsupported(f"default construction of `{target.type.name}` by a constructor template is not modelled")
    else:
        _default_parts(b, target, record)


def value_initialize(b: Builder, target: ir.Place) -> None:
    record = b.types.records.get(ir.innermost(target.type))
    if not (record and record.default_constructor):
        b.assign(target, folding.constant(target.type, 0))
    default_initialize(b, target)


def _default_parts(b: Builder, target: ir.Place, record: Record) -> None:
    if isinstance(target.type, ir.Handle):
        b.assign(target, ir.Const(target.type, 0))
    for part in record.parts:
        if part.initializer or not record.is_union:
            default_part(b, target, part)


def default_part(b: Builder, object: ir.Place, part: RecordPart) -> None:
    """Initialises a base or field that nothing names."""
    if source := part.initializer:
        with b.inside(Frame(b.frame.variables, object, is_inlined=b.frame.is_inlined)):
            initialize_part(b, object, part, source)
    else:
        default_initialize(b, ir.Member(object, part.field))


def initialize_part(b: Builder, object: ir.Place, part: RecordPart, source: Cursor) -> None:
    target = ir.Member(object, part.field)
    if part.is_reference:
        bind(b, target, source)
    else:
        initialize(b, target, source)


def bind(b: Builder, reference: ir.Place, source: Cursor) -> ir.Place:
    """Points a reference at an object, and returns that object."""
    assert isinstance(reference.type, ir.Pointer)
    source = expressions.inner(source) if expressions.inner(source).kind == kinds.INIT_LIST else source
    if source.kind == kinds.INIT_LIST and len(source.operands) == 1 and source.operands[0].type.key == source.type.key:
        source = source.operands[0]
    if reference.type.pointee is ir.FUNCTION:
        b.assign(reference, casts.function_pointer(b, source))
        return reference
    object = casts.as_class(b, expressions.place(b, source), reference.type.pointee)
    b.assign(reference, folding.address(object))
    return object


def copy(b: Builder, target: ir.Place, source: ir.Place, assigns: bool = False, moves: bool = False) -> None:
    record = b.types.records.get(target.type)
    if record and (written := record.copier(assigns, moves)):
        calls.invoke(b, written, target, [source])
    else:
        _copy_parts(b, target, source, assigns, moves)


def _copy_parts(b: Builder, target: ir.Place, source: ir.Place, assigns: bool, moves: bool) -> None:
    type = target.type
    if _copies_plainly(b, type, assigns, moves, itself=False):
        b.assign(target, source)
    elif isinstance(type, ir.ArrayType):
        with b.counting(type.count) as index:
            copy(b, ir.Element(type.element, target, index), ir.Element(type.element, source, index), assigns, moves)
    else:
        for part in b.types.records[type].parts:
            copy(b, ir.Member(target, part.field), ir.Member(source, part.field), assigns, moves)


def _copies_plainly(b: Builder, type: ir.Type, assigns: bool, moves: bool, itself: bool = True) -> bool:
    record = b.types.records.get(ir.innermost(type))
    if record is None:
        return True
    if (itself or isinstance(type, ir.ArrayType)) and record.copier(assigns, moves):
        return False
    return record.is_union or all(_copies_plainly(b, part.field.type, assigns, moves) for part in record.parts)


def clean_up(b: Builder, cleanups: Sequence[Cleanup]) -> None:
    for object, flag, instead in reversed(cleanups):
        with b.collecting() as block:
            if instead:
                instead()
            else:
                destroy(b, object)
        b.block += [ir.If(b.location, flag, block, [])] if flag else block


def destroy(b: Builder, object: ir.Place) -> None:
    type = object.type
    if not b.types.needs_destroying(type):
        return
    if isinstance(type, ir.ArrayType):
        with b.counting(type.count, backwards=True) as index:
            destroy(b, ir.Element(type.element, object, index))
    elif written := b.types.records[type].destructor:
        calls.invoke(b, written, object, [])
    else:
        destroy_parts(b, object)


def destroy_parts(b: Builder, object: ir.Place) -> None:
    record = b.types.records[object.type]
    for part in () if record.is_union else reversed(record.parts):
        destroy(b, ir.Member(object, part.field))
