"""What the abstract interpreter works out once about a function or a loop, and shares between runs."""

from collections.abc import Iterable

from ascinterp import ir
from ascinterp.lint_rules.analysis.state import Cells


def callee_of(statement: ir.Stmt) -> ir.Function | None:
    """The function that a statement calls by name, if that is not an SDK operation."""
    if isinstance(statement, ir.Call) and isinstance(statement.callee, ir.FunctionRef):
        return statement.callee.function
    return None


class Index:
    def __init__(self, balancing_ops: Iterable[str]) -> None:
        self.constants: dict[ir.Global, Cells] = {}
        self._ops = tuple(balancing_ops)
        self._variables: dict[ir.Function, set[ir.Var]] = {}
        self._balancing: dict[ir.Function | ir.Loop, frozenset[ir.Stmt]] = {}

    def balances(self, op: str) -> bool:
        return op.startswith(self._ops)

    def size(self, function: ir.Function) -> int:
        return sum(1 for _ in ir.walk(function.body))

    def variables(self, function: ir.Function) -> set[ir.Var]:
        """The parameters and locals, which end with a call."""
        if function not in self._variables:
            found = self._variables[function] = set(function.parameters)
            for statement in ir.walk(function.body):
                match statement:
                    case ir.Declare(variable=variable) | ir.Assign(target=ir.Var() as variable):
                        found.add(variable)
                    case ir.Call(result=ir.Var() as variable) | ir.Intrinsic(result=ir.Var() as variable):
                        found.add(variable)
        return self._variables[function]

    def balancing(self, code: ir.Function | ir.Loop) -> frozenset[ir.Stmt]:
        """The balancing operations in `code` and in all that it calls."""
        if code not in self._balancing:
            self._balancing[code] = frozenset()  # ends recursion
            found: set[ir.Stmt] = set()
            for statement in ir.walk(code.body if isinstance(code, ir.Function) else [code]):
                if isinstance(statement, ir.Intrinsic) and self.balances(statement.op):
                    found.add(statement)
                elif callee := callee_of(statement):
                    found |= self.balancing(callee)
            self._balancing[code] = frozenset(found)
        return self._balancing[code]
