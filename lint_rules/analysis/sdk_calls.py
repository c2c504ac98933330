"""Shows each SDK call of a walk to its observers, and writes the call's results."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

from ascinterp import ir
from ascinterp.lint_rules.analysis.expressions import is_aggregate
from ascinterp.lint_rules.analysis.facts import bounds, restrict
from ascinterp.lint_rules.analysis.index import CallPlan
from ascinterp.lint_rules.analysis.state import PathState
from ascinterp.lint_rules.analysis.step import Step, WalkObserver
from ascinterp.lint_rules.analysis.values import (
    AbstractBuffer,
    AbstractPointer,
    AbstractValue,
    Linear,
    is_blurred,
)

if TYPE_CHECKING:
    from ascinterp.lint_rules.analysis.walk import PathWalk

MOST_IDS = 4  # an id with no more values than this is tried with each


class SdkCalls:
    def __init__(self, run: PathWalk) -> None:
        self._run = run
        self._watching = cache(lambda op: [each for each in run.observers if each.is_watching(op)])
        self._watchers: dict[ir.Intrinsic, tuple[list[WalkObserver], CallPlan]] = {}

    def make(self, call: ir.Intrinsic, states: list[PathState]) -> list[PathState]:
        if call not in self._watchers:
            watching = self._watching(call.op)
            self._watchers[call] = [each for each in watching if each.is_concerned(call)], self._run.index.plan(call)
        watchers, plan = self._watchers[call]
        if not (watchers or any(plan)):
            return states
        steps = [Step(self._run, state, call) for state in states]
        balances = plan.balances and call not in self._run.turn.done
        if balances and "id" in call.arguments:
            steps = [case for step in steps for case in self._each_id(step)]
        for step in steps:
            if balances:
                self._run.turn.before_visit()
            for observer in watchers:
                observer.visit(step)
            self._write_results(step, plan)
            if balances:
                self._run.turn.after_visit(call)
                self._run.trace.append((call, step.state.outline()))
        return self._run.thin_out([step.state for step in steps]) if balances else states

    def _each_id(self, step: Step) -> list[Step]:
        """Split a state on an id such as `i & 1`. The call's own value for it is then a constant."""
        id = step.value("id")
        if not isinstance(id, Linear):
            return [step]
        low, high = bounds(step.state.facts, id)
        low = max(low, 0)  # a negative id is no part of a correct execution
        if high - low >= MOST_IDS:
            return [step]
        cases = []
        for value in range(int(low), int(high) + 1):
            case = Step(self._run, step.state.copy(), step.call)
            case.values["id"] = value
            case.state.doubtful = True
            case.state.blurred |= is_blurred(id)
            if restrict(case.state.facts, id, (value, value)):
                cases.append(case)
        return cases or [step]

    def _write_results(self, step: Step, plan: CallPlan) -> None:
        for name in plan.pointers:
            pointer = step.value(name)
            if isinstance(pointer, AbstractPointer) and not isinstance(pointer.base, AbstractBuffer):
                if _points_to_numbers(step.call.arguments[name].type):
                    step.state.forget_numbers(pointer.base)
                else:
                    step.state.clobber([pointer.base])
        for name, place in plan.outputs:
            self._write(step.state, place, step.outputs.get(name))
        if plan.result:
            self._run.evaluator.write(step.state, plan.result, step.result)

    def _write(self, state: PathState, place: ir.Place, value: AbstractValue) -> None:
        if not is_aggregate(place.type):
            self._run.evaluator.write(state, place, value)
        elif address := self._run.evaluator.address(state, place):
            if isinstance(address.offset, int):
                state.replace(address.base, address.offset, place.type.size, {})
            else:
                state.discard(address.base)


def _points_to_numbers(pointer: ir.Type) -> bool:
    return isinstance(pointer, ir.Pointer) and isinstance(ir.innermost(pointer.pointee), ir.Scalar)
