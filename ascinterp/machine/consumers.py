"""Scalar code issues in order, so an instruction that needs a loaded value, and all that follows, is after the load.

Whether one does is read from the IR, along the path from the load to a later call.
"""

from __future__ import annotations

from ascinterp import ir
from ascinterp.machine.dataflow import Name, callee_of, name_at, names_in
from ascinterp.machine.stack import RunSite, Stack, sites


def is_consumed(load: Stack, later: Stack) -> bool:
    """Whether a branch or an instruction must have used the loaded value by the time that `later` is issued."""
    walk = _ValueWalk(later)
    is_first = True
    for site in sites(load):
        statement = site.statement
        if not statement or not site.owner:
            return False
        if is_first:
            if _needs_operands(statement) and not (isinstance(statement, ir.Intrinsic) and statement.result):
                return True
            walk.is_returned = isinstance(statement, ir.Return)
        if is_first or walk.is_returned:
            walk.hold(statement)
        if not (is_first and walk.is_returned):
            walk.is_returned = False
            verdict = walk.rest(site.owner.body, statement)
            if verdict is not None:
                return verdict
        is_first = False
    return False


def is_result_used(site: RunSite) -> bool:
    call = site.statement
    if not site.owner or not isinstance(call, ir.Call | ir.Intrinsic):
        return False
    operands = (operand for statement in ir.walk(site.owner.body) for operand in statement.expressions())
    return any(node is call.result for operand in operands for node in operand.walk())


def _needs_operands(statement: ir.Stmt) -> bool:
    if isinstance(statement, ir.Intrinsic):
        return not statement.result and not statement.op.startswith("debug.")
    return isinstance(statement, ir.If | ir.Loop) or is_vf_call(statement)


def is_vf_call(statement: ir.Stmt | None) -> bool:
    if not isinstance(statement, ir.Call):
        return False
    callee = callee_of(statement)
    return statement.as_vf or statement.as_scope or bool(callee and "simd_vf" in callee.qualifiers)


class _ValueWalk:
    """Each step gives True at a use, False on reaching the later call without one, and None to go on."""

    def __init__(self, later: Stack) -> None:
        self.is_returned = False  # the function that was walked last returns the value
        self._holders: set[Name] = set()
        self._target = later[0].statement
        self._on_the_way = {site.statement for site in sites(later)}
        self._entered: set[ir.Function] = set()

    def hold(self, statement: ir.Stmt) -> None:
        """What the statement makes depends on the value."""
        if isinstance(statement, ir.Assign) and (name := name_at(statement.target)):
            self._holders.add(name)
        elif isinstance(statement, ir.Call | ir.Intrinsic) and statement.result:
            self._holders.add(statement.result)
        if isinstance(statement, ir.Call) and not statement.result and (callee := callee_of(statement)):
            self._holders.update(callee.parameters)

    def rest(self, block: list[ir.Stmt], start: ir.Stmt) -> bool | None:
        """Walk what comes after `start`, which is somewhere in the block."""
        place = next(index for index, statement in enumerate(block) if start in ir.walk([statement]))
        holder = block[place]
        verdict = None
        if holder is start:
            if callee := callee_of(start):  # the load was for an argument, or else within
                verdict = self._enter(callee) if self._holders.issuperset(callee.parameters) else None
        elif isinstance(holder, ir.Loop):
            turn = [*holder.test, *holder.body, *holder.step]
            verdict = self.rest(turn, start)
            if verdict is None and holder.kind != "switch":
                verdict = self._step(holder)
        else:
            verdict = self.rest(next(inner for inner in holder.blocks() if start in ir.walk(inner)), start)
        return self._walk(block[place + 1 :]) if verdict is None else verdict

    def _walk(self, block: list[ir.Stmt]) -> bool | None:
        for statement in block:
            if (verdict := self._step(statement)) is not None:
                return verdict
        return None

    def _step(self, statement: ir.Stmt) -> bool | None:
        operands = [statement.value] if isinstance(statement, ir.Assign) else statement.expressions()
        uses = [not self._holders.isdisjoint(names_in(operand)) for operand in operands]
        if any(uses) and _needs_operands(statement):
            return True
        if statement is self._target:
            return False
        if isinstance(statement, ir.Call) and (callee := callee_of(statement)) and not is_vf_call(statement):
            self._holders.update(name for name, used in zip(callee.parameters, uses[1:], strict=True) if used)
            verdict = self._enter(callee)
            if self.is_returned and statement.result:
                self._holders.add(statement.result)
            self.is_returned = False
            return verdict
        if any(uses):
            self.hold(statement)
            self.is_returned |= isinstance(statement, ir.Return)
        elif isinstance(statement, ir.Assign) and isinstance(statement.target, ir.Var):
            self._holders.discard(statement.target)
        # Only a block that holds the later call is sure to run.
        for inner in statement.blocks():
            if not self._on_the_way.isdisjoint(ir.walk(inner)):
                return self._walk(inner)
        return None

    def _enter(self, function: ir.Function) -> bool | None:
        if function in self._entered:
            return None
        self._entered.add(function)
        verdict = self._walk(function.body)
        self._entered.remove(function)
        return verdict
