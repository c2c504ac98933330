"""Judges each SDK call by its row in `spec/`, with the values that are the same on every path."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from ascinterp import ir
from ascinterp.findings import Finding
from ascinterp.lint_rules.analysis.sdk import TAKEN_IDS
from ascinterp.lint_rules.analysis.state import PathState
from ascinterp.lint_rules.analysis.step import Step
from ascinterp.lint_rules.analysis.values import (
    AbstractBuffer,
    AbstractPointer,
    Linear,
    Number,
    Outside,
    add,
    remainder,
    subtract,
)
from ascinterp.lint_rules.analysis.walk import PathWalk
from ascinterp.lint_rules.program import Program, Rule
from ascinterp.spec.chips import BLOCK_BYTES, RESERVED_EVENT_IDS, whole_blocks
from ascinterp.spec.conditions import PartlyKnown, Term
from ascinterp.spec.limits import Violation
from ascinterp.spec.staging import StagedRow, stage
from ascinterp.spec.table import STATES

GM_ALIGNMENT = 512  # of what a kernel is passed


@dataclass(frozen=True)
class Displacement(PartlyKnown):
    """An address, as its distance from a start that is a multiple of `unit`. A unit of 0 is address 0."""

    start: Hashable
    unit: int
    distance: Number

    def __add__(self, more: int) -> "Displacement | None":
        return Displacement(self.start, self.unit, add(self.distance, more)) if isinstance(more, int) else None

    def __sub__(self, other: object) -> "int | None":
        if not isinstance(other, Displacement) or other.start != self.start:
            return None
        return between if isinstance(between := subtract(self.distance, other.distance), int) else None

    def __mod__(self, unit: int) -> int | None:
        return None if self.unit % unit else remainder(self.distance, unit)


class Limits(Rule):
    names = ("compile-error", "bad-argument", "misaligned", "event-id-range", "operand-overlap", "out-of-bounds")
    watches = ("",)

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self._placed: set[Hashable] = set()  # buffers whose pointers hold an address, not an offset
        self._staged = cache(lambda call: stage(call, program.chip))
        self._operations_of = cache(_operations_of)
        self._place_of = cache(_place_of)

    def is_concerned(self, call: ir.Intrinsic) -> bool:
        staged: StagedRow | None = self._staged(call)
        return bool(staged and staged.limits) or call.op == "tensor.Place"

    def start(self, run: PathWalk, state: PathState) -> None:
        self._cleared: set[Hashable] = set()  # calls, each with the chain that led to it
        self._suspected: set[Hashable] = set()

    def visit(self, step: Step) -> None:
        if step.op == "tensor.Place" and isinstance(step.result, AbstractPointer):
            self._placed.add(step.result.base)
        staged: StagedRow | None = self._staged(step.call)
        place = step.call, step.run.stack
        # After one good visit, only a visit that took no guess can show a fault.
        if not (staged and staged.limits) or (step.state.doubtful and place in self._cleared):
            return
        violations = staged.judge(lambda asked: self._value(step, asked))
        if not any(violations):
            self._cleared.add(place)
            if place not in self._suspected:
                return
        self._suspected.add(place)
        for at, violation in enumerate(violations):
            finding = violation and step.finding(violation.rule, violation.message, **_parts(violation))
            step.judge(f"limit {at}", finding, violation and violation.cause)

    def check(self) -> Iterator[Finding]:
        """The compiler objects wherever a call stands, whether or not anything reaches it."""
        for function in self.program.functions:
            for call in ir.walk(function.body) if "template" not in function.qualifiers else ():
                if isinstance(call, ir.Intrinsic) and (violation := self._refusal(call)):
                    yield Finding(violation.rule, "error", violation.message, call.location, help=violation.help)

    def _refusal(self, call: ir.Intrinsic) -> Violation | None:
        staged: StagedRow | None = self._staged(call)
        if not staged or not any(limit.by == "compiler" and broken is True for limit, broken in staged.limits):
            return None
        return next(filter(None, staged.judge(lambda asked: _spelling(call, asked, is_named=True))), None)

    def _value(self, step: Step, asked: Term) -> Any:
        if asked.root == "core":
            return step.run.core or None
        if asked.root == "state":
            return self._state(step, str(asked.path[0]))
        if asked.root == "callee" or asked.query == "name":
            return _spelling(step.call, asked, is_named=not step.run.in_library)
        place = self._place_of(step.call.arguments.get(asked.root), asked.path)
        if place is None:
            return None
        value = step.run.evaluator.value(step.state, place) if asked.path else step.value(asked.root)
        if asked.query:
            return self._about(step, value, asked.query) if isinstance(value, AbstractPointer) else None
        if not isinstance(value, int):
            return None
        return place.type.names.get(value, value) if isinstance(place.type, ir.Enum) else value

    def _about(self, step: Step, pointer: AbstractPointer, query: str) -> Any:
        buffer, offset = pointer
        if isinstance(buffer, Outside) and step.run.is_kernel and query == "address":
            return Displacement(buffer, GM_ALIGNMENT, offset)
        if not isinstance(buffer, AbstractBuffer) or not buffer.memory:
            return None
        is_placed = buffer in self._placed
        if query == "memory":
            return buffer.memory
        if query == "address" and is_placed and isinstance(offset, int):
            return offset
        if query == "address":
            return Displacement(buffer.memory, 0, offset) if is_placed else Displacement(buffer, BLOCK_BYTES, offset)
        if isinstance(offset, Linear):
            return None
        if query == "room" and buffer.end is not None:
            return whole_blocks(buffer.end) - offset
        return offset if query == "inside" and not is_placed else None

    def _state(self, step: Step, name: str) -> Any:
        if name == "offered_event_ids":  # lint knows the id that the pool offers only while it follows the pool
            taken = step.state.notes.get(TAKEN_IDS) or ()
            return None if len(taken) >= min(RESERVED_EVENT_IDS) else ()
        operations = self._operations_of(step.run.entry) if step.run.is_kernel else None
        is_unchanged = operations is not None and operations.isdisjoint(STATES[name].changed_by)
        return STATES[name].initial if is_unchanged else None


def _parts(violation: Violation) -> dict[str, Any]:
    return {"label": violation.label, "help": violation.help, "exemption": violation.exemption}


def _spelling(call: ir.Intrinsic, asked: Term, is_named: bool) -> str | None:
    """What the user calls the function or an argument."""
    if asked.root == "callee":
        return call.name
    if asked.query != "name" or asked.root not in call.arguments:
        return None
    return f"`{is_named and ir.name_of(call.arguments[asked.root]) or asked.root}`"


def _operations_of(kernel: ir.Function) -> set[str] | None:
    """None if code that was not lowered may hide more."""
    statements = list(ir.reachable(kernel))
    if any(isinstance(statement, ir.Opaque) for statement in statements):
        return None
    return {statement.op for statement in statements if isinstance(statement, ir.Intrinsic)}


def _place_of(place: ir.Expr | None, path: tuple[str | int, ...]) -> ir.Expr | None:
    for part in path:
        type = place.type if place else None
        if isinstance(part, int) and place and isinstance(type, ir.Pointer):
            place = ir.Element(
                type.pointee, ir.Deref(ir.array_of(type.pointee, part + 1), place), ir.Const(ir.INT64, part)
            )
        elif isinstance(part, int) and isinstance(place, ir.Place) and isinstance(type, ir.ArrayType):
            place = ir.Element(type.element, place, ir.Const(ir.INT64, part))
        elif isinstance(place, ir.Place) and isinstance(type, ir.Struct):
            place = next((ir.Member(place, field) for field in type.named_fields() if field.name == part), None)
        else:
            return None
    return place
