"""Calls: of the user's functions, of SDK operations, and of the small functions in our headers, which are inlined."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, cast

from ascinterp import ir
from ascinterp.frontend import kinds
from ascinterp.frontend.libclang import Cursor, api, canonical
from ascinterp.frontend.lower import casts, expressions, folding, halves, inlining, objects, stateless
from ascinterp.frontend.lower.builder import Builder, Cleanup
from ascinterp.frontend.problems import Unsupported

if TYPE_CHECKING:
    from ascinterp.frontend.unit import Declaration

# An argument as written, or already lowered for a call that the source only implies.
GivenArgument = Cursor | ir.Expr

NOTHING = ir.Const(ir.VOID, 0)
VF_CALL = "language.asc_vf_call"
TENSOR_AT = "tensor.At"  # a tensor over a pointer, which goes by the pointer's name


def callee_of(cursor: Cursor) -> Cursor | None:
    """The function that a call names, or None if it goes through a pointer."""
    target = cursor.referenced
    if target and target.kind == kinds.CONSTRUCTOR:
        return target
    if not cursor.operands:
        return None
    # An operator's name is the second child. In `g()(1)`, libclang wrongly names `g`.
    named = cursor.operands[0]
    if target and target.name.startswith("operator") and len(cursor.operands) > len(cursor.arguments) > 0:
        is_infix = cursor.operands[0].second == cursor.arguments[0].second
        named = cursor.operands[1] if is_infix else named
    while named.kind not in (kinds.MEMBER, kinds.CALL) and len(named.operands) == 1:
        if named.kind == kinds.NAME and named.referenced:
            break
        named = named.operands[0]
    target = named.referenced if named.kind in (kinds.NAME, kinds.MEMBER) else None
    return target if target and target.kind in kinds.FUNCTIONS else None


def returns_reference(cursor: Cursor) -> bool:
    if callee := callee_of(cursor):
        return callee.result_type.is_reference
    return canonical(api.getResultType(_object_and_pointer(cursor)[1].type.pointee)).is_reference


def _object_and_pointer(call: Cursor) -> tuple[Cursor | None, Cursor]:
    """Of a call through a pointer: the object, if it is a pointer to a member, and the pointer."""
    target = call.operands[0] if call.operands else call
    bound = expressions.inner(target)
    is_bound = bound.kind == kinds.BINARY and bound.binary_operator in (".*", "->*")
    return (bound.operands[0], bound.operands[1]) if is_bound else (None, target)


def call(b: Builder, cursor: Cursor, destination: ir.Place | None = None, as_vf: bool = False) -> ir.Expr:
    """A struct result is built in `destination`. A reference comes back as the place that it names."""
    type = b.type_of(cursor)
    callee = callee_of(cursor)
    outer = b.location
    b.move_to(cursor)
    b.open_calls += 1
    try:
        if callee is None:
            result = _indirect(b, cursor, type, destination)
        elif callee.kind == kinds.CONSTRUCTOR:
            result = objects.construct_written(b, destination or b.declare(type), callee, cursor)
        else:
            result = _direct(b, cursor, callee, type, destination, as_vf)
    finally:
        b.open_calls -= 1
    b.location = outer
    return result


def _direct(
    b: Builder, cursor: Cursor, callee: Cursor, type: ir.Type, destination: ir.Place | None, as_vf: bool
) -> ir.Expr:
    if api.isInvalidDeclaration(callee):
        raise b.unit.errors.rejected(callee)
    if api.CXXMethod_isVirtual(callee) and api.Cursor_isDynamicCall(cursor):
        raise Unsupported("virtual calls are not modelled")
    declaration = b.unit.declaration(callee)
    if "half" in declaration.function.qualifiers:
        return halves.half(b, cursor, type)
    operands = cursor.arguments
    is_builtin = callee.name.startswith("__builtin_")
    if callee.name == "__builtin_expect":
        return expressions.value(b, operands[0])
    if (is_builtin or "constexpr" in declaration.function.qualifiers) and (known := _constant(b, cursor, type)):
        return known
    if not declaration.owner:
        return invoke(b, callee, None, operands, destination, as_vf)
    member = expressions.inner(cursor.operands[0])
    if not operands or cursor.operands[0].second != operands[0].second:
        return invoke(b, callee, expressions.object_of(b, member), operands, destination)
    if callee.name == "operator=":  # the right side comes first
        right = argument(b, callee.arguments[0], operands[1])
        return invoke(b, callee, expressions.place(b, operands[0]), [right], destination)
    return invoke(b, callee, expressions.place(b, operands[0]), operands[1:], destination)


def _constant(b: Builder, cursor: Cursor, type: ir.Type) -> ir.Const | None:
    """The value of a call, if clang can work it out. Clang would drop side effects, so there must be none."""
    if not isinstance(type, ir.Scalar) or returns_reference(cursor) or (number := cursor.evaluate()) is None:
        return None
    for node in cursor.walk():
        if node.kind == kinds.BINARY and node.binary_operator == ",":
            return None
        callee = node.referenced if node.kind == kinds.CALL and node is not cursor else None
        if callee and callee.kind in kinds.FUNCTIONS and b.unit.declaration(callee).function.op:
            return None
    return folding.constant(type, number)


def invoke(
    b: Builder,
    callee: Cursor,
    object: ir.Place | None,
    operands: Sequence[GivenArgument],
    destination: ir.Place | None = None,
    as_vf: bool = False,
) -> ir.Expr:
    declaration = b.unit.declaration(callee)
    function = declaration.function
    if object is not None and declaration.owner:
        object = casts.as_class(b, object, declaration.owner)
        hides_its_state = "library" in function.qualifiers or "lambda" in function.qualifiers  # captures are no members
        if not hides_its_state and stateless.is_behind_a_pointer(object) and stateless.is_stateless(callee):
            object = b.declare(declaration.owner)
    is_foreign = "library" in function.qualifiers or function.name.startswith("__builtin_")
    if "undefined" in function.qualifiers and is_foreign and "implicit" not in function.qualifiers:
        raise Unsupported(f"`{function.qualified_name}` is not modelled")
    is_operation = bool(function.op) and function.op != VF_CALL
    start = len(b.block)
    arguments = _arguments(b, callee.arguments, operands, is_operation)
    if object is not None and callee.kind != kinds.CONSTRUCTOR:
        object = cast(ir.Place, expressions.pinned(b, object, start, is_read=False))
    if "implicit" in function.qualifiers and object is not None:
        return objects.call_implicit(b, callee, object, arguments)
    if is_operation:
        return _operation(b, declaration, callee, object, arguments, destination)
    if function.op == VF_CALL:
        return inlining.vf_call(b, declaration, arguments)
    if len(arguments) > len(callee.arguments):
        raise Unsupported("calls of C-style variadic functions are not modelled")
    if not as_vf and inlining.is_inlined(b, declaration):
        return inlining.inline(b, declaration, object, arguments, destination)
    passed = [
        folding.address(given) if isinstance(given, ir.Place) and _is_indirect(parameter, given) else given
        for parameter, given in zip(callee.arguments, arguments, strict=True)
    ]
    if object is not None:
        passed.insert(0, folding.address(object))
    returns = b.types.of(callee.result_type)
    return _emit_call(b, ir.FunctionRef(function), passed, returns, callee.result_type.is_reference, destination, as_vf)


def _is_indirect(parameter: Cursor, given: ir.Expr) -> bool:
    return parameter.type.is_reference or isinstance(given.type, ir.Struct)


def _emit_call(
    b: Builder,
    callee: ir.Expr,
    passed: list[ir.Expr],
    returns: ir.Type,
    is_reference: bool,
    destination: ir.Place | None,
    as_vf: bool = False,
) -> ir.Expr:
    if isinstance(returns, ir.Struct):
        destination = destination or b.declare(returns)
        b.emit(ir.Call(b.location, callee, [folding.address(destination), *passed], None, as_vf))
        return destination
    result = None if returns is ir.VOID else b.variable(returns)
    b.emit(ir.Call(b.location, callee, passed, result, as_vf))
    return _result(result, is_reference)


def _result(result: ir.Var | None, is_reference: bool) -> ir.Expr:
    if result and is_reference and isinstance(result.type, ir.Pointer):
        return ir.Deref(result.type.pointee, result)
    return result or NOTHING


def _indirect(b: Builder, cursor: Cursor, type: ir.Type, destination: ir.Place | None) -> ir.Expr:
    object, target = _object_and_pointer(cursor)
    if target.type.kind not in (kinds.POINTER_TYPE, kinds.MEMBER_POINTER_TYPE):
        if type is ir.VOID and not cursor.arguments and target.kind == kinds.MEMBER and not target.referenced:
            return NOTHING  # the destructor of a number
        raise Unsupported("this call is not modelled")
    passed = []
    if object:
        is_pointer = object.type.kind == kinds.POINTER_TYPE
        passed.append(expressions.value(b, object) if is_pointer else folding.address(expressions.place(b, object)))
    pointer = expressions.value(b, target)
    for index, operand in enumerate(cursor.arguments):
        parameter = canonical(api.getArgType(target.type.pointee, index))
        by_address = parameter.is_reference or isinstance(b.type_of(operand), ir.Struct)
        passed.append(folding.address(expressions.place(b, operand)) if by_address else expressions.value(b, operand))
    is_reference = returns_reference(cursor)
    return _emit_call(b, pointer, passed, ir.pointer_to(type) if is_reference else type, is_reference, destination)


def _arguments(
    b: Builder, parameters: list[Cursor], operands: Sequence[GivenArgument], is_operation: bool
) -> list[ir.Expr]:
    """One for each parameter, defaults included, then any that a C-style `...` takes."""
    padded: list[GivenArgument | None] = [*operands, *[None] * (len(parameters) - len(operands))]
    steps = [partial(argument, b, p, operand, is_operation) for p, operand in zip(parameters, padded, strict=False)]
    extra = [operand for operand in operands[len(parameters) :] if isinstance(operand, Cursor)]
    steps += [partial(expressions.value, b, operand) for operand in extra]
    by_value = [not parameter.type.is_reference for parameter in parameters] + [True] * len(extra)
    return expressions.in_order(b, steps, by_value)


def argument(b: Builder, parameter: Cursor, operand: GivenArgument | None, is_operation: bool = False) -> ir.Expr:
    """A value; or, for a reference or a struct, a place. An operation reads a const reference as a value."""
    if isinstance(operand, ir.Expr):
        return operand
    if operand is None or operand.kind == kinds.UNEXPOSED and not operand.operands and not operand.extent.first:
        operand = parameter.initializer
        if operand is None:
            raise Unsupported(f"the default for `{parameter.name}` is not modelled")
    declared = parameter.type.pointee if parameter.type.is_reference else parameter.type
    type = b.types.of(declared)
    if type is ir.FUNCTION:
        return ir.Deref(type, casts.function_pointer(b, operand))
    if is_operation and isinstance(type, ir.Handle) and _is_plain_copy(b, operand, type):
        operand = operand.arguments[0]  # so that reports can name the variable
    is_copied = isinstance(type, ir.Struct) and not parameter.type.is_reference and expressions.is_place(operand)
    if is_copied or b.types.describe(operand.type) is not type:  # clang hides the conversions inside braces
        temporary = b.declare(type)
        objects.initialize(b, temporary, operand)
        if b.types.needs_destroying(type):
            b.temporaries.append(Cleanup(temporary))
        return temporary
    if parameter.type.is_reference and not (is_operation and declared.is_const):
        return expressions.place(b, operand)
    return expressions.value(b, operand)


def _is_plain_copy(b: Builder, cursor: Cursor, type: ir.Type) -> bool:
    constructor = cursor.referenced if cursor.kind == kinds.CALL else None
    if not constructor or constructor.kind != kinds.CONSTRUCTOR or not api.CXXMethod_isDefaulted(constructor):
        return False
    return len(cursor.arguments) == 1 and not b.types.needs_destroying(type)


def _operation(
    b: Builder,
    declaration: Declaration,
    callee: Cursor,
    object: ir.Place | None,
    arguments: list[ir.Expr],
    destination: ir.Place | None,
) -> ir.Expr:
    function = declaration.function
    constructs = callee.kind == kinds.CONSTRUCTOR
    returns = object.type if constructs and object else b.types.of(callee.result_type)
    result = None if returns is ir.VOID else b.variable(returns)
    named: dict[str, ir.Expr] = {"self": object} if object and not constructs else {}
    node = ir.Intrinsic(b.location, function.op, function, named, declaration.statics, declaration.outputs, result)
    node.name = b.c_call or node.name
    if result and function.op == TENSOR_AT:
        result.name = ir.name_of(arguments[0])
    parameters = declaration.cursor.arguments
    for index, given in enumerate(arguments):
        if index >= len(parameters) or parameters[index].name == "rest":
            node.rest.append(given)
        else:
            named[parameters[index].name or f"_{index}"] = given
    b.emit(node)
    if constructs:
        destination = object
    if result and destination and (constructs or isinstance(returns, ir.Struct)):
        b.assign(destination, result)
        return destination
    return _result(result, callee.result_type.is_reference)
