"""Finds the loops in which threads wait for each other: those whose end depends on what another thread may write."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from ascinterp import ir
from ascinterp.machine.consumers import is_result_used
from ascinterp.machine.stack import Stack, sites
from ascinterp.machine.threads.order import Role

_EXCHANGES = ("simt.AtomicCas", "simt.AtomicExch")


class WaitingLoop(NamedTuple):
    only_spins: bool  # no variable advances, so turns that see the same values do the same
    sees_stores: bool  # it drops the cache line, so its plain loads are polls too
    swaps: bool


def waiting_loops(function: ir.Function) -> dict[ir.Loop, WaitingLoop]:
    if waiting_loops not in function.derived:
        loops = (each for each in ir.walk(function.body) if isinstance(each, ir.Loop) and each.kind != "switch")
        function.derived[waiting_loops] = {loop: found for loop in loops if (found := _as_wait(loop))}
    known: dict[ir.Loop, WaitingLoop] = function.derived[waiting_loops]
    return known


def may_wait(function: ir.Function) -> bool:
    if may_wait not in function.derived:
        function.derived[may_wait] = any(map(waiting_loops, {function, *_callees(ir.reachable(function))}))
    return bool(function.derived[may_wait])


def role_of_load(stack: Stack, is_volatile: bool) -> Role:
    if any(is_volatile or loop.sees_stores for loop in _loops_around(stack)):
        return "poll"
    owner = stack[0].owner
    return "guess" if owner and any(loop.swaps for loop in waiting_loops(owner).values()) else ""


def role_of_atomic(stack: Stack, operation: str) -> Role:
    if not is_result_used(stack[0]):
        return "lock" if operation in _EXCHANGES else ""
    return "lock" if operation in _EXCHANGES or any(_loops_around(stack)) else "ticket"


def _loops_around(stack: Stack) -> Iterator[WaitingLoop]:
    for site in sites(stack):
        known = waiting_loops(site.owner) if site.owner else {}
        yield from (known[loop] for loop in site.loops if loop in known)


def _as_wait(loop: ir.Loop) -> WaitingLoop | None:
    statements = list(ir.walk([loop]))
    operations = {
        each.op for statement in statements for each in with_calls(statement) if isinstance(each, ir.Intrinsic)
    }
    sees_stores = "simt.Invalidate" in operations
    changes_nothing = all(isinstance(each, ir.Loop | ir.If | ir.Break | ir.Continue) for each in statements)
    shared: set[ir.Expr] = set()  # the variables that hold what another thread may have written

    def is_shared(statement: ir.Stmt) -> bool:
        loads_count = sees_stores or changes_nothing
        if any(node in shared or (loads_count and isinstance(node, ir.Deref)) for node in _read_by(statement)):
            return True
        return any(map(_sees_other_threads, with_calls(statement)))

    size = -1
    while size < len(shared):
        size = len(shared)
        for statement in filter(is_shared, statements):
            chosen = (each for block in statement.blocks() for each in ir.walk(block))
            shared.update(filter(None, map(_set_by, (statement, *chosen))))
    if not any(is_shared(each) for each in statements if each is loop or _can_leave(each)):
        return None
    return WaitingLoop(not _may_advance(statements), sees_stores, "simt.AtomicCas" in operations)


def _may_advance(statements: list[ir.Stmt]) -> bool:
    """Whether a variable's next value may depend on its last, as that of a counter or of a place in a list does."""
    called = (each for statement in statements for each in with_calls(statement))
    if any(isinstance(_set_by(each), ir.Deref) for each in called):
        return True
    sources: dict[ir.Expr, set[ir.Expr]] = defaultdict(set)
    for statement in statements:
        if variable := _set_by(statement):
            is_atomic = isinstance(statement, ir.Intrinsic) and statement.op.startswith("simt.Atomic")
            sources[variable].update(statement.expressions()[0].walk() if is_atomic else _read_by(statement))
    try:
        TopologicalSorter(sources).prepare()
    except CycleError:
        return True
    return False


def _can_leave(statement: ir.Stmt) -> bool:
    return isinstance(statement, ir.If) and any(isinstance(each, ir.Break | ir.Return) for each in ir.walk([statement]))


def _set_by(statement: ir.Stmt) -> ir.Place | None:
    if isinstance(statement, ir.Assign):
        return ir.root_of(statement.target)
    return statement.result if isinstance(statement, ir.Call | ir.Intrinsic) else None


def _read_by(statement: ir.Stmt) -> Iterator[ir.Expr]:
    expressions = [statement.value] if isinstance(statement, ir.Assign) else statement.expressions()
    return (node for expression in expressions for node in expression.walk())


def _sees_other_threads(statement: ir.Stmt) -> bool:
    if isinstance(statement, ir.Intrinsic) and statement.op.startswith("simt.Atomic"):
        return True
    return any(isinstance(node, ir.Place) and node.is_volatile for node in _read_by(statement))


def with_calls(statement: ir.Stmt) -> Iterator[ir.Stmt]:
    yield statement
    for function in _callees([statement]):
        yield from ir.reachable(function)


def _callees(statements: Iterable[ir.Stmt]) -> Iterator[ir.Function]:
    nodes = (node for statement in statements for node in _read_by(statement))
    return (node.function for node in nodes if isinstance(node, ir.FunctionRef))
