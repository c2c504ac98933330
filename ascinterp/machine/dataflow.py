"""Where scalar values go, read from the IR: which of them decide that a loop ends."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from ascinterp import ir
from ascinterp.machine.stack import Stack, sites

# A variable, or one field of every struct of its type. A pointer also stands for the numbers that it points to.
Name = ir.Var | ir.Global | ir.Field

_LOADS = ("tensor.GetValue", "tensor.Element", "scalar.ReadGmByPassDCache", "atomics.Atomic")
_CLEANS = ("scalar.DataCacheCleanAndInvalid", "scalar.dcci")
_STOPS = ("debug.Trap", "debug.Fail")


def names_in(expression: ir.Expr) -> Iterator[Name]:
    for node in expression.walk():
        if isinstance(node, ir.Var | ir.Global):
            yield node
        elif isinstance(node, ir.Member):
            yield node.field


def name_at(expression: ir.Expr) -> Name | None:
    """What a store to this place, or through this pointer, changes."""
    while not isinstance(expression, ir.Var | ir.Global | ir.Member):
        if not expression.operands():
            return None
        expression = expression.operands()[0]
    return expression.field if isinstance(expression, ir.Member) else expression


def callee_of(statement: ir.Stmt) -> ir.Function | None:
    if isinstance(statement, ir.Call) and isinstance(statement.callee, ir.FunctionRef):
        return statement.callee.function
    return None


class LoopExit:
    """Everything inside a loop, and in the functions that it calls, that has a say in when it ends."""

    def __init__(self, loop: ir.Loop) -> None:
        graph = _Dependences(loop)
        self.inputs = graph.behind(loop)  # names and statements
        self.names = frozenset(node for node in self.inputs if isinstance(node, Name))
        self.cleans = graph.cleans  # so that loads through the data cache can give new values
        statements = [node for node in self.inputs if isinstance(node, ir.Stmt)]
        self.reads_memory = loop.kind != "switch" and any(map(self._loads, statements))
        self.needs_one_value = self.reads_memory and _ends_only_on_equality(loop, statements)

    def _loads(self, statement: ir.Stmt) -> bool:
        """A pointer's memory is known only from its value, so this may err on the side of yes."""
        if isinstance(statement, ir.Intrinsic) and statement.op.startswith(_LOADS):
            return True
        nodes = (node for expression in statement.expressions() for node in expression.walk())
        return any(isinstance(node, ir.Deref) and (self.cleans or isinstance(node.type, ir.Scalar)) for node in nodes)


def _ends_only_on_equality(loop: ir.Loop, statements: list[ir.Stmt]) -> bool:
    """As `while (flag != 1)` does, with nothing done to the flag first."""
    nodes = (node for statement in statements for operand in statement.expressions() for node in operand.walk())
    tests = [node for node in nodes if isinstance(node, ir.Binary) and node.op not in ("+", "-", "*")]
    if len(tests) != 1:
        return False
    ends = [(loop.condition, False)]
    for branch in ir.walk([loop]):
        if isinstance(branch, ir.If) and any(isinstance(jump, ir.Break | ir.Return) for jump in branch.then):
            ends.append((branch.condition, True))
    for condition, value in ends:
        while isinstance(condition, ir.Unary) and condition.op == "!":
            condition, value = condition.operand, not value
        if condition is tests[0] and tests[0].op == ("==" if value else "!="):
            return True
    return False


def exit_of(owner: ir.Function, loop: ir.Loop) -> LoopExit:
    if (LoopExit, loop) not in owner.derived:
        owner.derived[LoopExit, loop] = LoopExit(loop)
    found: LoopExit = owner.derived[LoopExit, loop]
    return found


def exits_around(stack: Stack) -> Iterator[tuple[int, LoopExit]]:
    """Those of the loops that the code is in, innermost first, each with the number of calls between."""
    for depth, site in enumerate(sites(stack)):
        for loop in reversed(site.loops):
            assert site.owner
            if "self_contained" in site.owner.qualifiers:  # it waits only on its mailboxes
                break
            yield depth, exit_of(site.owner, loop)


def has_loop_on_memory(kernel: ir.Function) -> bool:
    """Whether any loop that the kernel may reach ends on what it loads."""
    if has_loop_on_memory not in kernel.derived:
        loops = (statement for statement in ir.reachable(kernel) if isinstance(statement, ir.Loop))
        kernel.derived[has_loop_on_memory] = any(LoopExit(loop).reads_memory for loop in loops)
    return bool(kernel.derived[has_loop_on_memory])


class _Dependences:
    """What each name, statement and function needs, by data or by control. Neither order nor caller counts."""

    def __init__(self, loop: ir.Loop) -> None:
        self.cleans = False
        self._needs: dict[object, list[object]] = defaultdict(list)
        self._functions: set[ir.Function] = set()
        self._unvisited: list[ir.Function] = []
        self._block([loop], None, None, ())
        while self._unvisited:
            function = self._unvisited.pop()
            self._block(function.body, function, function, ())

    def behind(self, start: object) -> frozenset[object]:
        found, pending = {start}, [start]
        while pending:
            for node in self._needs.get(pending.pop(), ()):
                if node not in found:
                    found.add(node)
                    pending.append(node)
        return frozenset(found)

    def _block(
        self, block: list[ir.Stmt], guard: object, function: ir.Function | None, loops: tuple[ir.Loop, ...]
    ) -> None:
        """`guard` is the branch, loop or function that decides whether the block runs."""
        needs = self._needs
        for statement in block:
            needs[statement].append(guard)
            if (callee := callee_of(statement)) and "self_contained" not in callee.qualifiers:
                assert isinstance(statement, ir.Call)
                self._call(statement, callee)
                continue
            for expression in statement.expressions():
                needs[statement] += names_in(expression)
            match statement:
                case ir.Assign():
                    self._assign(name_at(statement.target), statement.value, statement)
                case ir.Intrinsic() if statement.op in _STOPS:
                    return  # a loop that gives up this way never gets to the code after it
                case ir.Intrinsic():
                    self.cleans |= statement.op in _CLEANS
                    outputs = [statement.result, *(name_at(statement.arguments[name]) for name in statement.outputs)]
                    for output in filter(None, outputs):
                        needs[output].append(statement)
                case ir.Call() if statement.result:
                    needs[statement.result].append(statement)
                case ir.If():
                    self._block(statement.then, statement, function, loops)
                    self._block(statement.otherwise, statement, function, loops)
                case ir.Loop():
                    for inner in statement.blocks():
                        self._block(inner, statement, function, (*loops, statement))
                case ir.Break() | ir.Continue():
                    needs[loops[-1]].append(guard)
                case ir.Return():
                    for left in filter(None, (*loops, function)):
                        needs[left].append(guard)
                    needs[function, "result"].append(statement)

    def _call(self, call: ir.Call, callee: ir.Function) -> None:
        self._needs[callee].append(call)
        for parameter, argument in zip(callee.parameters, call.arguments, strict=True):
            self._assign(parameter, argument, call)
        if call.result:
            self._needs[call.result] += call, (callee, "result")
            if isinstance(call.result.type, ir.Pointer):
                self._needs[callee, "result"].append(call.result)
        if callee not in self._functions:
            self._functions.add(callee)
            self._unvisited.append(callee)

    def _assign(self, target: Name | None, value: ir.Expr, statement: ir.Stmt) -> None:
        if target:
            self._needs[target] += statement, *names_in(value)
            if isinstance(value.type, ir.Pointer) and (pointed := name_at(value)):
                self._needs[pointed].append(target)  # a store through the copy changes it
