"""Follows a kernel's pointers through its code, to guess what each array holds and whether it is an output."""

from collections import defaultdict
from collections.abc import Hashable

from ascinterp import ir
from ascinterp.spec.staging import element_of
from ascinterp.spec.table import row_of

_MOST_PASSES = 12


class PointerUses:
    """By parameter. It ignores the order of statements, so a helper that serves several arrays mixes them up."""

    def __init__(self, kernel: ir.Function) -> None:
        self.elements: defaultdict[str, dict[ir.Type, None]] = defaultdict(dict)  # the types that it is seen as
        self.written: set[str] = set()
        self.read: set[str] = set()
        self._held: defaultdict[Hashable, set[str]] = defaultdict(set)  # by variable or field
        for parameter in kernel.parameters:
            self._held[parameter].add(parameter.name)
        statements = list(ir.reachable(kernel))
        for _ in range(_MOST_PASSES):
            before = sum(map(len, self._held.values()))
            for statement in statements:
                self._follow(statement)
            if sum(map(len, self._held.values())) == before:
                break

    def _follow(self, statement: ir.Stmt) -> None:
        target = statement.target if isinstance(statement, ir.Assign) else None
        for node in (node for expression in statement.expressions() for node in expression.walk()):
            if isinstance(node, ir.Deref) and isinstance(node.type, ir.Scalar):
                (self.written if node is target else self.read).update(self._sources(node.pointer))
        if isinstance(statement, ir.Assign):
            self._held[_holder(statement.target)] |= self._sources(statement.value)
        elif isinstance(statement, ir.Call) and isinstance(statement.callee, ir.FunctionRef):
            for parameter, argument in zip(statement.callee.function.parameters, statement.arguments, strict=False):
                self._held[parameter] |= self._sources(argument)
        elif isinstance(statement, ir.Intrinsic):
            self._follow_sdk_call(statement)

    def _follow_sdk_call(self, call: ir.Intrinsic) -> None:
        given = {name: self._sources(argument) for name, argument in call.arguments.items()}
        row = row_of(call.op)
        writes = ["self"] if call.op == "tensor.SetValue" else row.writes if row else ()
        reads = ["self"] if call.op == "tensor.GetValue" else row.reads if row else ()
        self.written.update(*(given.get(name, ()) for name in writes))
        self.read.update(*(given.get(name, ()) for name in reads))
        targets = [call.result, *(call.arguments[name] for name in call.outputs)]
        for target in filter(None, targets) if call.op.startswith("tensor.") else ():
            self._held[_holder(target)].update(*given.values())

    def _sources(self, value: ir.Expr) -> set[str]:
        """The parameters that a pointer or a tensor may come from. Notes the element type that it has here."""
        if not isinstance(value.type, ir.Pointer | ir.Handle):
            return set()
        if isinstance(value, ir.Var | ir.Member):
            found = self._held[_holder(value)]
        else:
            found = set().union(*map(self._sources, value.operands()))
        element = element_of(value.type)
        if isinstance(element, ir.Scalar) and element is not ir.UINT8:
            for name in found:
                self.elements[name][element] = None
        return found


def _holder(place: ir.Expr) -> Hashable:
    """One field of a class stands for that of all its objects."""
    return (place.base.type, place.field.name) if isinstance(place, ir.Member) else place
