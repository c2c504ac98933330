"""Finds the loops in which threads wait for each other: those whose end depends on what another thread may write."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import dropwhile
from typing import NamedTuple

from ascinterp import ir
from ascinterp.interpreter.simt.variables import named_by
from ascinterp.machine.consumers import is_result_used
from ascinterp.machine.stack import RunSite, Stack, sites
from ascinterp.machine.threads.order import Role

_JUMPS = (ir.Break, ir.Continue, ir.Return)
_EXCHANGES = ("simt.AtomicCas", "simt.AtomicExch")


class WaitingLoop(NamedTuple):
    advancing: frozenset[ir.Expr]
    deciding: frozenset[ir.Stmt]  # its end may depend on what these load
    only_spins: bool  # no variable advances, so turns that see the same values do the same
    sees_stores: bool  # it drops the cache line, so its plain loads are polls too
    swaps: bool
    has_barrier: bool  # so the threads of its block need not poll each other


def waiting_loops(function: ir.Function) -> dict[ir.Loop, WaitingLoop]:
    if waiting_loops not in function.derived:
        loops = (each for each in ir.walk(function.body) if isinstance(each, ir.Loop) and each.kind != "switch")
        function.derived[waiting_loops] = {loop: found for loop in loops if (found := _as_wait(function, loop))}
    known: dict[ir.Loop, WaitingLoop] = function.derived[waiting_loops]
    return known


def may_wait(function: ir.Function) -> bool:
    if may_wait not in function.derived:
        function.derived[may_wait] = any(map(waiting_loops, {function, *_callees(ir.reachable(function))}))
    return bool(function.derived[may_wait])


def role_of_load(stack: Stack, is_volatile: bool, memory_kind: str) -> Role:
    for site, loop in _loops_around(stack):
        if loop.has_barrier and memory_kind == "UB":
            continue
        is_watched = (is_volatile or loop.sees_stores) and site.statement in loop.deciding
        if is_watched and site.statement and loop.advancing.isdisjoint(_addressing(site.statement)):
            return "poll"
    return "guess" if _leads_to_swap(stack[0]) else ""


def _leads_to_swap(site: RunSite) -> bool:
    """Whether a loop that retries a compare-and-swap holds the statement, or follows it in its function."""
    if not site.owner:
        return False
    swapping = {loop for loop, waiting in waiting_loops(site.owner).items() if waiting.swaps}
    rest = dropwhile(lambda statement: statement is not site.statement, ir.walk(site.owner.body))
    return not swapping.isdisjoint((*site.loops, *rest))


def role_of_atomic(stack: Stack, operation: str) -> Role:
    if not is_result_used(stack[0]):
        return "lock" if operation in _EXCHANGES else ""
    return "lock" if operation in _EXCHANGES or any(_loops_around(stack)) else "ticket"


def _loops_around(stack: Stack) -> Iterator[tuple[RunSite, WaitingLoop]]:
    for site in sites(stack):
        known = waiting_loops(site.owner) if site.owner else {}
        yield from ((site, known[loop]) for loop in site.loops if loop in known)


def _addressing(statement: ir.Stmt) -> Iterator[ir.Expr]:
    """What may decide where the statement loads from. A poll looks at the same place each time."""
    for node in _read_by(statement):
        if isinstance(statement, ir.Call) or isinstance(node, ir.Deref | ir.Element):
            yield from node.walk()


def _as_wait(function: ir.Function, loop: ir.Loop) -> WaitingLoop | None:
    statements = list(ir.walk([loop]))
    operations = {
        each.op for statement in statements for each in with_calls(statement) if isinstance(each, ir.Intrinsic)
    }
    sees_stores = "simt.Invalidate" in operations
    advancing = _advancing(function, statements)
    stores = any(isinstance(_set_by(each), ir.Deref) for statement in statements for each in with_calls(statement))
    only_spins = not advancing and not stores
    # Even a plain load is waited for, if nothing else could make the condition false.
    loads_count = sees_stores or (only_spins and not isinstance(loop.condition, ir.Const))
    shared: set[ir.Expr] = set()  # the variables that hold what another thread may have written
    ways_out = {each: _ways_out(each) for each in statements if isinstance(each, ir.Loop)}

    def is_shared(statement: ir.Stmt) -> bool:
        if isinstance(statement, ir.Loop) and any(map(is_shared, ways_out[statement])):
            return True
        if any(node in shared or (loads_count and isinstance(node, ir.Deref)) for node in _read_by(statement)):
            return True
        return any(map(_sees_other_threads, with_calls(statement)))

    size = -1
    while size < len(shared):
        size = len(shared)
        for statement in filter(is_shared, statements):
            chosen = (each for block in statement.blocks() for each in ir.walk(block))
            shared.update(filter(None, map(_set_by, (statement, *chosen))))
            shared.update(_numbers_lent_by(statement))
    if not is_shared(loop):
        return None
    swaps, has_barrier = "simt.AtomicCas" in operations, "simt.Barrier" in operations
    return WaitingLoop(advancing, _deciding(loop), only_spins, sees_stores, swaps, has_barrier)


def _deciding(loop: ir.Loop) -> frozenset[ir.Stmt]:
    """The loop, its jumps, and all that leads to those: the branches around them, and what sets what they read."""
    statements = list(ir.walk([loop]))
    deciding: set[ir.Stmt] = {loop, *(each for each in statements if isinstance(each, _JUMPS))}
    size = 0
    while size < len(deciding):
        size = len(deciding)
        read = {node for each in deciding if not isinstance(each, ir.Return) for node in _read_by(each)}
        for statement in statements:
            may_set = isinstance(statement, ir.Call) and not read.isdisjoint(_read_by(statement))
            if may_set or _set_by(statement) in read or not deciding.isdisjoint(ir.walk([statement])):
                deciding.add(statement)
    return frozenset(each for each in deciding if not isinstance(each, ir.Return))


def _advancing(function: ir.Function, statements: list[ir.Stmt]) -> frozenset[ir.Expr]:
    """A loop's counters and places in a list, whose next value depends on their last, and what comes from those."""
    users: dict[ir.Expr, set[ir.Expr]] = defaultdict(set)
    for statement in statements:
        if variable := _set_by(statement):
            is_atomic = isinstance(statement, ir.Intrinsic) and statement.op.startswith("simt.Atomic")
            for source in statement.expressions()[0].walk() if is_atomic else _read_by(statement):
                users[source].add(variable)

    def reached_from(start: ir.Expr) -> set[ir.Expr]:
        reached: set[ir.Expr] = set()
        pending = [start]
        while pending:
            new = users[pending.pop()] - reached
            reached |= new
            pending += new
        return reached

    inside = set(statements)
    outside = {node for each in ir.walk(function.body) if each not in inside for node in named_by(each)}
    carried = [variable for variable in (*outside, *function.parameters) if variable in reached_from(variable)]
    return frozenset().union(*map(reached_from, carried))


def _ways_out(loop: ir.Loop) -> list[ir.Stmt]:
    """The branches that hold a `return`, or a `break` that is not an inner loop's."""
    _, *inside = ir.walk([loop])
    nested = set(ir.walk([each for each in inside if isinstance(each, ir.Loop)]))
    breaks = {each for each in inside if isinstance(each, ir.Break)} - nested
    exits = breaks | {each for each in inside if isinstance(each, ir.Return)}
    return [each for each in inside if isinstance(each, ir.If) and not exits.isdisjoint(ir.walk([each]))]


def _set_by(statement: ir.Stmt) -> ir.Place | None:
    if isinstance(statement, ir.Assign):
        return ir.root_of(statement.target)
    return statement.result if isinstance(statement, ir.Call | ir.Intrinsic) else None


def _numbers_lent_by(statement: ir.Stmt) -> Iterator[ir.Var]:
    """The variables that a call may set through a reference or a pointer."""
    arguments = statement.arguments if isinstance(statement, ir.Call) else []
    places = (each.place for each in arguments if isinstance(each, ir.AddressOf))
    return (place for place in places if isinstance(place, ir.Var) and isinstance(place.type, ir.Scalar))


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
