"""What the abstract interpreter works out once about a function or a loop, and shares between runs."""

from collections.abc import Callable, Iterable
from copy import copy
from itertools import islice
from typing import NamedTuple

from ascinterp import ir
from ascinterp.findings import Finding, Location
from ascinterp.lint_rules.analysis.state import Cells

UNSEEN = frozenset({"undefined", "self_contained"})  # the qualifiers of a function whose body lint does not read
PIECE = 64  # statements
LONGEST_FORMULA = 10


class CallPlan(NamedTuple):
    """What the walk itself does about an SDK call."""

    balances: bool
    outputs: list[tuple[str, ir.Place]]
    pointers: list[str]  # the call may write to what these point to
    result: ir.Var | None


class LeftOut(ir.Opaque):
    """Stands for a part of a kernel that lint chose not to lower. It is no gap, so its problem is never shown."""

    def __init__(self, location: Location, touches: Iterable[ir.Var]) -> None:
        super().__init__(Finding("limit", "note", "this part was left out", location), list(touches))


def callee_of(statement: ir.Stmt) -> ir.Function | None:
    """The function that a statement calls by name, if that is not an SDK operation."""
    if isinstance(statement, ir.Call) and isinstance(statement.callee, ir.FunctionRef):
        return statement.callee.function
    return None


def is_vector_function(function: ir.Function) -> bool:
    return not function.qualifiers.isdisjoint(("simd_vf", "vec_scope"))


def is_register(type: ir.Type) -> bool:
    """Lint knows nothing of what these hold. An address register is not one of them."""
    return isinstance(type, ir.Handle) and "Reg::" in type.name and "AddrReg" not in type.name


def mentioned(block: list[ir.Stmt]) -> set[ir.Var]:
    found: set[ir.Var] = set()
    for statement in ir.walk(block):
        found.update(node for expr in statement.expressions() for node in expr.walk() if isinstance(node, ir.Var))
        if isinstance(statement, ir.Opaque):
            found.update(statement.touches)
        elif isinstance(statement, ir.Declare):
            found.add(statement.variable)
        elif isinstance(statement, ir.Call | ir.Intrinsic) and statement.result:
            found.add(statement.result)
    return found


def variables_made(block: list[ir.Stmt]) -> set[ir.Var]:
    """Those that it declares, or gives a whole new value."""
    found = set()
    for statement in ir.walk(block):
        match statement:
            case ir.Declare(variable=variable) | ir.Assign(target=ir.Var() as variable):
                found.add(variable)
            case ir.Call(result=ir.Var() as variable) | ir.Intrinsic(result=ir.Var() as variable):
                found.add(variable)
    return found


def _borrowed(function: ir.Function) -> set[ir.Var]:
    """A __VEC_SCOPE__ takes the variables of the function around it as its parameters, and they outlive it."""
    return set(function.parameters if "vec_scope" in function.qualifiers else ())


class Index:
    def __init__(self, balancing_ops: Iterable[str], orders: Callable[[str], bool] = lambda op: False) -> None:
        self.constants: dict[ir.Global, Cells] = {}
        self._ops = tuple(balancing_ops)
        self._ignored: set[ir.Stmt] = set()
        self._is_ordering = orders
        self._may_order: dict[ir.Function | ir.Stmt, bool] = {}
        self._plans: dict[ir.Intrinsic, CallPlan] = {}
        self._variables: dict[ir.Function, set[ir.Var]] = {}
        self._parts: dict[ir.Function, list[tuple[list[ir.Stmt], set[ir.Var]]]] = {}
        self._balancing: dict[ir.Function | ir.Stmt, frozenset[ir.Stmt]] = {}
        self._is_formula: dict[ir.Function, bool] = {}
        self._named: dict[ir.Loop, set[ir.Var]] = {}
        self._members: dict[tuple[ir.Expr | None, str], ir.Member | None] = {}

    def without(self, calls: set[ir.Stmt]) -> "Index":
        """For a walk in which these calls balance nothing, so that loops need not be unrolled for them."""
        narrower = copy(self)
        narrower._ignored, narrower._balancing = calls, {}
        return narrower

    def member(self, place: ir.Expr | None, name: str) -> ir.Member | None:
        if (place, name) not in self._members:
            self._members[place, name] = None
            if isinstance(place, ir.Place) and isinstance(place.type, ir.Struct):
                members = (ir.Member(place, field) for field in place.type.named_fields() if field.name == name)
                self._members[place, name] = next(members, None)
        return self._members[place, name]

    def balances(self, op: str) -> bool:
        return op.startswith(self._ops)

    def plan(self, call: ir.Intrinsic) -> CallPlan:
        if (plan := self._plans.get(call)) is None:
            arguments = call.arguments.items()
            outputs = {name: each for name, each in arguments if name in call.outputs and isinstance(each, ir.Place)}
            pointers = [name for name, each in arguments if isinstance(each.type, ir.Pointer) and name not in outputs]
            plan = self._plans[call] = CallPlan(
                self.balances(call.op),
                [(name, place) for name, place in outputs.items() if not is_register(place.type)],
                [] if call.op.startswith("reg.") else pointers,  # those point to UB
                call.result if call.result and not is_register(call.result.type) else None,
            )
        return plan

    def size(self, function: ir.Function) -> int:
        return sum(1 for _ in ir.walk(function.body))

    def is_formula(self, function: ir.Function) -> bool:
        """Whether it works out a value in a few statements, with no loop or call."""
        if function not in self._is_formula:
            statements = list(islice(ir.walk(function.body), LONGEST_FORMULA + 1))
            is_plain = all(isinstance(each, ir.Assign | ir.Declare | ir.If | ir.Return) for each in statements)
            is_short = len(statements) <= LONGEST_FORMULA
            self._is_formula[function] = is_plain and is_short and function.returns is not ir.VOID
        return self._is_formula[function]

    def variables(self, function: ir.Function) -> set[ir.Var]:
        """The parameters and locals, which end with a call."""
        if function not in self._variables:
            self._variables[function] = variables_made(function.body).union(function.parameters) - _borrowed(function)
        return self._variables[function]

    def named_in(self, loop: ir.Loop) -> set[ir.Var]:
        if loop not in self._named:
            self._named[loop] = mentioned([loop])
        return self._named[loop]

    def parts(self, function: ir.Function) -> list[tuple[list[ir.Stmt], set[ir.Var]]]:
        """A body in pieces, each with the variables that are dead after it, so that states stay small."""
        if function not in self._parts:
            pieces = [function.body[at : at + PIECE] for at in range(0, len(function.body), PIECE)]
            later = _borrowed(function)
            parts = self._parts[function] = []
            for piece in reversed(pieces):
                named = mentioned(piece) if len(pieces) > 1 else set()
                parts.append((piece, {variable for variable in named - later if not variable.address_taken}))
                later |= named
            parts.reverse()
        return self._parts[function]

    def balancing(self, code: ir.Function | ir.Stmt) -> frozenset[ir.Stmt]:
        """The balancing operations in `code` and in all that it calls."""
        if code not in self._balancing:
            self._balancing[code] = frozenset()  # ends recursion
            found: set[ir.Stmt] = set()
            for statement in ir.walk(code.body if isinstance(code, ir.Function) else [code]):
                if isinstance(statement, ir.Intrinsic) and self.balances(statement.op):
                    found |= {statement} - self._ignored
                elif (callee := callee_of(statement)) and "self_contained" not in callee.qualifiers:
                    found |= self.balancing(callee)
            self._balancing[code] = frozenset(found)
        return self._balancing[code]

    def spares_flags(self, call: ir.PossibleCall) -> bool:
        """Whether a call in code that was not lowered is sure to leave flags and queues alone."""
        return call.as_vf or (bool(call.candidates) and all(map(self._spares_flags, call.candidates)))

    def _spares_flags(self, function: ir.Function) -> bool:
        if function.op:
            return not self.balances(function.op) and not function.op.startswith(("tpipe.", "queue."))
        if function.qualifiers & UNSEEN:
            return "self_contained" in function.qualifiers
        return "template" not in function.qualifiers and not self.balancing(function) and not self.may_order(function)

    def may_order(self, code: ir.Function | ir.Stmt) -> bool:
        """Whether `code`, or anything that it calls, may order one pipe after another."""
        if code not in self._may_order:
            self._may_order[code] = True  # recursion is not followed
            statements = ir.walk(code.body if isinstance(code, ir.Function) else [code])
            self._may_order[code] = any(map(self._orders, statements))
        return self._may_order[code]

    def _orders(self, statement: ir.Stmt) -> bool:
        if isinstance(statement, ir.Intrinsic):
            return self._is_ordering(statement.op)
        if isinstance(statement, ir.Call):
            callee = callee_of(statement)
            return callee is None or bool(callee.qualifiers & UNSEEN) or self.may_order(callee)
        return isinstance(statement, ir.Opaque)
