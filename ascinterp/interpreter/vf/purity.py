"""What can be told about a vector function before it runs: whether, and on what, its trace depends."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ascinterp import ir

# Calls outside Reg whose result follows from their arguments alone.
_PURE = frozenset(f"tensor.{name}" for name in ("GetPhyAddr", "Index", "ReinterpretCast", "GetSize", "UnsetLocal"))


class Purity(NamedTuple):
    is_pure: bool  # its scalar code reads and changes nothing but what its arguments lead to
    sees_addresses: bool  # it may use a tensor's address as a number; for pointers, the recording tells
    data_only: frozenset[int]  # the parameters that are only ever the scalar operand of an instruction


_UNKNOWN = Purity(False, True, frozenset())


def purity_of(function: ir.Function) -> Purity:
    if Purity not in function.derived:
        function.derived[Purity] = _UNKNOWN  # the answer for a recursive call
        function.derived[Purity] = _examine(function)
    purity: Purity = function.derived[Purity]
    return purity


def _examine(function: ir.Function) -> Purity:
    is_pure, sees_addresses = True, False
    addresses: list[ir.Expr] = []  # the numbers that tensors give for their addresses
    as_pointers: Counter[ir.Expr] = Counter()
    other_uses: Counter[ir.Expr] = Counter()
    for statement in ir.walk(function.body):
        for expression in statement.expressions():
            for part in expression.walk():
                other_uses[part] += 1
                is_pure = is_pure and not _is_shared(part)
                if isinstance(part, ir.Convert) and isinstance(part.type, ir.Pointer):
                    as_pointers[part.operand] += 1
        other_uses.subtract(_passed_as_data(statement))
        if isinstance(statement, ir.Intrinsic):
            is_pure = is_pure and (statement.op.startswith("reg.") or statement.op in _PURE)
            if statement.op == "tensor.GetPhyAddr" and statement.result:
                addresses.append(statement.result)
        elif isinstance(statement, ir.Call):
            callee = purity_of(statement.callee.function) if isinstance(statement.callee, ir.FunctionRef) else _UNKNOWN
            is_pure, sees_addresses = is_pure and callee.is_pure, sees_addresses or callee.sees_addresses
    sees_addresses = sees_addresses or any(
        not isinstance(number, ir.Var) or other_uses[number] != as_pointers[number] for number in addresses
    )
    data_only = (
        position
        for position, parameter in enumerate(function.parameters)
        if isinstance(parameter.type, ir.Scalar) and not parameter.address_taken and not other_uses[parameter]
    )
    return Purity(is_pure, sees_addresses, frozenset(data_only))


def _is_shared(expr: ir.Expr) -> bool:
    """Whether it is storage that a function reaches without an argument."""
    if isinstance(expr, ir.Global) and not expr.is_constant:
        return True
    return isinstance(expr, ir.Var | ir.Global) and ir.is_on_chip(expr)


def _passed_as_data(statement: ir.Stmt) -> Iterator[ir.Expr]:
    if isinstance(statement, ir.Intrinsic) and statement.op.startswith("reg.") and "scalar" in statement.arguments:
        yield statement.arguments["scalar"]
    elif isinstance(statement, ir.Call) and isinstance(statement.callee, ir.FunctionRef):
        yield from (statement.arguments[position] for position in purity_of(statement.callee.function).data_only)
