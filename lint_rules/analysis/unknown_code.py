"""What the walk forgets at code that it cannot follow."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from typing import TYPE_CHECKING

from ascinterp import ir
from ascinterp.lint_rules.analysis.index import LeftOut
from ascinterp.lint_rules.analysis.state import EVERY_CHANNEL, PathState
from ascinterp.lint_rules.analysis.values import AbstractPointer, AbstractValue

if TYPE_CHECKING:
    from ascinterp.lint_rules.analysis.walk import PathWalk

DEEPEST_CALL = 40


def can_enter(run: PathWalk, function: ir.Function, call: ir.Call) -> bool:
    if len(run.stack) >= DEEPEST_CALL or function in [frame.function for frame in run.stack]:
        return False
    is_known = function.qualifiers.isdisjoint(("undefined", "template", "simt_vf", "self_contained"))
    return is_known and len(function.parameters) == len(call.arguments)


def pass_over_call(run: PathWalk, call: ir.Call, callee: AbstractValue, states: list[PathState]) -> None:
    _note_unfollowed(run, call, callee)
    if isinstance(callee, ir.Function) and "simt_vf" in callee.qualifiers:
        for observer, state in product(run.observers, states) if call.threads else ():
            observer.start_threads(run, state, call, callee)
        return  # threads reach nothing of the scalar unit's
    run.met_opaque = True
    results = [call.result] if call.result else []
    is_self_contained = isinstance(callee, ir.Function) and "self_contained" in callee.qualifiers
    for state in states:
        values = [run.evaluator.value(state, argument) for argument in call.arguments]
        reached = [value.base for value in values if isinstance(value, AbstractPointer)]
        if is_self_contained:
            state.clobber_data(reached)
            state.clobber(results)
            _pass_over_library(state)
        else:
            state.clobber(reached)
    if not is_self_contained:
        _lose_track(run, results, states)


def _note_unfollowed(run: PathWalk, call: ir.Call, callee: AbstractValue) -> None:
    if not isinstance(callee, ir.Function):
        rule, why = "unsupported", "lint cannot tell which function this calls"
    elif any(frame.function is callee for frame in run.stack):
        rule, why = "unsupported", "lint does not follow recursion"
    elif len(run.stack) >= DEEPEST_CALL:
        rule, why = "limit", f"calls are nested more than {DEEPEST_CALL} deep"
    else:
        return  # it has no body that we carry, and a note of its own
    run.gaps[run.site(call.location)] = rule, f"{why}, so flags and queues were not checked past here"


def pass_over_opaque(run: PathWalk, statement: ir.Opaque, states: list[PathState]) -> None:
    """Forget what the code can reach. With no calls to go by, it may be assembly or a jump."""
    if not (statement.calls and all(map(run.index.spares_flags, statement.calls))):
        run.met_opaque |= not isinstance(statement, LeftOut)
        _lose_track(run, statement.touches, states)
        return
    only_starts_vfs = all(call.as_vf for call in statement.calls)
    run.met_opaque |= not only_starts_vfs  # a library may have flags between cores
    for state in states:
        state.clobber_data(statement.touches)
        if not only_starts_vfs:
            _pass_over_library(state)


def _pass_over_library(state: PathState) -> None:
    """It may have ordered any pipe after any other."""
    state.clobber_data([base for base in state.memory if isinstance(base, ir.Global)])
    state.order.drain()
    state.notes = {}


def _lose_track(run: PathWalk, touches: Sequence[ir.Var], states: list[PathState]) -> None:
    for state in states:
        state.clobber([*touches, *(base for base in state.memory if isinstance(base, ir.Global))])
        if not run.vf_depth:  # a VF cannot reach flags or queues
            state.forget(EVERY_CHANNEL)
            state.order.forget()
        state.notes = {}
