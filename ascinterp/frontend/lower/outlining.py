"""Makes each __VEC_SCOPE__ a vector function with explicit captures, so that later stages see one form."""

from __future__ import annotations

import copy
from collections.abc import Iterator, Mapping
from typing import Any

from ascinterp import ir
from ascinterp.frontend.lower.builder import Builder


def outline(b: Builder) -> None:
    if b.vec_scopes:
        _outline_in(b, b.block, [])


def _outline_in(b: Builder, block: list[ir.Stmt], loops: list[ir.Loop]) -> None:
    for index, statement in enumerate(block):
        if statement in b.vec_scopes and isinstance(statement, ir.If):
            block[index] = _call(b, statement, loops)
        else:
            for inner in statement.blocks():
                _outline_in(b, inner, [*loops, statement] if isinstance(statement, ir.Loop) else loops)


def _call(b: Builder, scope: ir.If, loops: list[ir.Loop]) -> ir.Call:
    inside = list(ir.walk(scope.then))
    used = dict.fromkeys(variable for statement in inside for variable in _variables(statement))
    written = {variable for statement in inside for variable in _written(statement)}
    qualifiers = b.function.qualifiers & {"template"} | {"simd_vf", "vec_scope"}
    function = ir.Function(b.function.name, b.function.qualified_name, scope.location, qualifiers)
    arguments: list[ir.Expr] = []
    moved: dict[ir.Var, ir.Expr] = {}
    for variable in (variable for variable in used if variable not in b.vec_scopes[scope]):
        may_change = variable in written or variable.address_taken
        if isinstance(variable.type, ir.Struct | ir.ArrayType) or may_change and _is_needed(b, variable, scope, loops):
            parameter = ir.Var(variable.name, ir.pointer_to(variable.type), variable.location)
            moved[variable] = ir.Deref(variable.type, parameter)
            arguments.append(ir.AddressOf(variable))
        else:
            parameter = variable
            arguments.append(variable)
        function.parameters.append(parameter)
        function.written_types.append(parameter.type)
    body = _replaced(scope.then, moved) if moved else scope.then
    function.lower = lambda: body
    return ir.Call(scope.location, ir.FunctionRef(function), arguments, None, as_vf=True)


def _is_needed(b: Builder, variable: ir.Var, scope: ir.If, loops: list[ir.Loop]) -> bool:
    """Whether anything can see what the scope leaves in a variable. Mostly it is a count that nothing reads again."""
    everything, own = list(ir.walk(b.block)), set(ir.walk([scope]))
    users = [s for s in everything if s not in own and variable in _variables(s)]
    if any(variable in _addressed(statement) for statement in users):
        return True
    if users and everything.index(users[-1]) > everything.index(scope):
        return True
    # In a loop, the next turn sees it, unless the loop's body makes the variable anew.
    is_fresh = variable not in b.function.parameters and bool(users)
    return bool(loops) and not (is_fresh and users[0] in set(ir.walk(loops[-1].body)))


def _variables(statement: ir.Stmt) -> Iterator[ir.Var]:
    for expression in statement.expressions():
        yield from (node for node in expression.walk() if isinstance(node, ir.Var))
    if isinstance(statement, ir.Declare):
        yield statement.variable
    elif isinstance(statement, ir.Opaque):
        yield from statement.touches


def _addressed(statement: ir.Stmt) -> Iterator[ir.Place]:
    for expression in statement.expressions():
        yield from (ir.root_of(node.place) for node in expression.walk() if isinstance(node, ir.AddressOf))


def _written(statement: ir.Stmt) -> Iterator[ir.Place]:
    if isinstance(statement, ir.Assign):
        yield ir.root_of(statement.target)
    elif isinstance(statement, ir.Intrinsic):
        outputs = (statement.arguments.get(name) for name in statement.outputs)
        yield from (ir.root_of(output) for output in outputs if isinstance(output, ir.Place))


def _replaced(node: Any, moved: Mapping[ir.Var, ir.Expr]) -> Any:
    """A copy of some IR in which variables have moved behind pointers."""
    if isinstance(node, ir.Var):
        return moved.get(node, node)
    if isinstance(node, list):
        return [_replaced(item, moved) for item in node]
    if isinstance(node, dict):
        return {name: _replaced(item, moved) for name, item in node.items()}
    if isinstance(node, ir.Global) or not isinstance(node, ir.Expr | ir.Stmt):
        return node
    twin = copy.copy(node)
    vars(twin).update(_replaced(vars(node), moved))
    if isinstance(twin, ir.Opaque):
        twin.touches = [part for place in twin.touches for part in place.walk() if isinstance(part, ir.Var)]
    return twin
