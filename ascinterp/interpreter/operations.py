"""An SDK call as Python source: a direct call of its operation, with just the arguments that this asks for."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from ascinterp import ir
from ascinterp.interpreter import cut_counts, layout, limits, passing
from ascinterp.interpreter.context import running
from ascinterp.interpreter.expressions import Expressions
from ascinterp.machine.dtypes import DType, dtype_of
from ascinterp.machine.events import WatchedOperand
from ascinterp.ops.registry import NotModelled, Operation, find_operation, is_lanewise
from ascinterp.spec.staging import element_of, stage

CLOSE_WINDOWS = "if core.windows: core.close_windows()"
# These calls only work out a value, or are the accesses that windows serve.
_LEAVE_WINDOWS_OPEN = (
    *(f"tensor.{name}" for name in ("GetValue", "SetValue", "Element", "Index", "GetSize", "ReinterpretCast")),
    *(f"tensor.{name}" for name in ("SetGlobalBuffer", "GetPhyAddr", "GetPointer")),
    *("system.GetBlock", "system.GetSubBlock", "language.sqrt", "scalar.sqrt", "scalar.Cast", "scalar.Bits"),
)
_MISSING = inspect.Parameter.empty


def element_type(type: ir.Type) -> DType | None:
    element = element_of(type)
    return dtype_of(element) if element else None


def write_call(x: Expressions, node: ir.Intrinsic, is_watched: bool) -> None:
    """Raises NotModelled, before writing the call itself, if it cannot be run."""
    outputs = [node.arguments[name] for name in node.outputs]
    targets = [node.result, *outputs] if node.result else outputs
    if is_lanewise(node.op):
        call = _lanewise_call(x, node)
    elif operation := find_operation(node.op):
        call = _call(x, node, operation)
        if not node.op.startswith("reg."):  # a vector function is on the tape as one call
            call = _taped(x, call, node.op)
    else:
        raise NotModelled(f"`{node.function.qualified_name}`")
    _write_results(x, call, targets)
    if is_watched and not node.op.startswith("reg."):  # registers have values only once V runs, and are shown then
        _write_watch(x, node)


def _lanewise_call(x: Expressions, node: ir.Intrinsic) -> str:
    from ascinterp.interpreter.simt.lanewise import LanewiseCall

    _apply_row(x, node)
    call = LanewiseCall(node)
    return x.w.call(call.for_scalar_code(), *map(x.value, call.arguments.values()))


def _call(x: Expressions, node: ir.Intrinsic, operation: Operation) -> str:
    function = operation.function
    ready = _apply_row(x, node)
    if operation.is_staged:
        function = function(**bind(node, _parameters(function), partial(static_of, node), lambda value: value))
    _, *parameters = _parameters(function)
    bound = bind(node, parameters, lambda name: ready.get(name) or _argument(x, node, name), x.w.name)
    listed = [f"{p.name}={bound[p.name]}" if p.kind is p.KEYWORD_ONLY else bound[p.name] for p in parameters]
    x.w.operations[x.w.name(function)] = node.op
    return x.w.call(function, "core", *listed)


def _taped(x: Expressions, call: str, op: str) -> str:
    """Writes the call, and gives source for its result."""
    if not op.startswith(_LEAVE_WINDOWS_OPEN):
        x.w.line(CLOSE_WINDOWS)
    x.w.line(f"result = {call}")
    x.w.line("if core.tape: core.tape.note_call(result)")
    return "result"


def _apply_row(x: Expressions, node: ir.Intrinsic) -> dict[str, str]:
    """Writes the test of the row's limits. Gives source for the arguments that this has worked out."""
    staged = stage(node, running.get().chip)
    if staged is None:
        return {}
    names, counts = {}, cut_counts.narrow_counts(staged.row, node)
    for name in dict.fromkeys([*limits.roots_of(staged, node), *(count.root for count in counts)]):
        source = _argument(x, node, name)
        names[name] = source if source.isidentifier() else x.w.temporary()
        if names[name] != source:
            x.w.line(f"{names[name]} = {source}")
    cut_counts.write_checks(x.w, counts, names)
    if staged.limits:
        limits.write_checks(x.w, staged, node, names)
    return {**names, "destroyed": limits.source_of_destroyed(x.w, staged, names)}


def _parameters(function: Callable[..., Any]) -> list[inspect.Parameter]:
    parameters = inspect.signature(function).parameters.values()
    return [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]


def bind(
    node: ir.Intrinsic,
    parameters: list[inspect.Parameter],
    find: Callable[[str], Any],
    default: Callable[[Any], Any],
) -> Mapping[str, Any]:
    bound = {}
    for parameter in parameters:
        found = find(parameter.name)
        if found is _MISSING and parameter.default is _MISSING:
            raise NotModelled(f"`{node.function.qualified_name}` without `{parameter.name}`")
        bound[parameter.name] = default(parameter.default) if found is _MISSING else found
    return bound


def static_of(node: ir.Intrinsic, name: str) -> Any:
    if name in node.statics:
        value = node.statics[name]
        return dtype_of(value) if isinstance(value, ir.Type) else value
    stem, _, suffix = name.rpartition("_")
    if stem in node.arguments and suffix in ("type", "handle"):
        type = node.arguments[stem].type
        if suffix == "type":
            return element_type(type)
        return type if isinstance(type, ir.Handle) else _MISSING
    if name == "rest_types":
        return tuple(element_type(argument.type) for argument in node.rest)
    return node.op.partition(".")[2] if name == "op" else _MISSING


def _argument(x: Expressions, node: ir.Intrinsic, name: str) -> Any:
    if name in node.arguments:
        space = next((p.space for p in node.function.parameters if p.name == name), "")
        return passing.outward(x, node.arguments[name], space)
    if name == "rest":
        return "(" + "".join(f"{passing.outward(x, argument)}, " for argument in node.rest) + ")"
    value = static_of(node, name)
    return value if value is _MISSING else x.w.name(value)


def _write_results(x: Expressions, call: str, targets: list[ir.Expr]) -> None:
    if len(targets) == 1 and isinstance(targets[0], ir.Place) and not layout.is_compound(targets[0].type):
        passing.inward(x, targets[0], call)
        return
    names = [x.w.temporary() for _ in targets]
    if names or not call.isidentifier():
        x.w.line(f"{', '.join(names)} = {call}" if names else call)
    for target, name in zip(targets, names, strict=True):
        if isinstance(target, ir.Place):
            passing.inward(x, target, name)


def operand(x: Expressions, name: str, expr: ir.Expr) -> str:
    """Source for what `--watch` shows of a value."""
    return x.w.call(WatchedOperand, x.w.name(name), passing.outward(x, expr), x.w.name(element_type(expr.type)))


def _write_watch(x: Expressions, node: ir.Intrinsic) -> None:
    shown = [operand(x, ir.name_of(expr) or name, expr) for name, expr in node.arguments.items()]
    if node.result:
        shown.append(operand(x, node.target or "result", node.result))
    x.w.line(f"core.watch([{', '.join(shown)}])")
