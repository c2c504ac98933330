"""What one call on pipe V costs: counts for each line, estimated cycles, and what those are spent on."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields

from ascinterp.findings import Finding, Location
from ascinterp.machine.dtypes import DType
from ascinterp.machine.instructions import Instruction, Outline
from ascinterp.machine.stack import Stack
from ascinterp.timing.loops import STRAIGHT, Edge, VfLoop, edges
from ascinterp.timing.parameters import Parameters
from ascinterp.timing.schedule import Schedule
from ascinterp.timing.tensor_calls import written_out

SAMPLE = 128  # iterations of a LocalTensor call that are scheduled; by then its pace is steady
_COUNTED_AS = {"compute": "exec", "load": "loads", "store": "stores", "barrier": "barriers", "mask": "masks"}
_COUNTED_AS |= {"scalar load": "loads", "scalar store": "stores"}
_LOOP = VfLoop(None, None, True, None)  # of a LocalTensor call


@dataclass
class Counts:
    exec: int = 0
    loads: int = 0
    stores: int = 0
    barriers: int = 0
    masks: int = 0
    register_bytes: int = 0  # between UB and registers
    copied_bytes: int = 0  # by the other pipes
    cycles: int = 0  # estimated: in a vector function its part of the critical path, and elsewhere its pipe's time
    stalled: int = 0  # estimated: how long it kept a pipe idle
    outlined: int = 0  # calls and instructions for which the chip runs something else than was counted

    def add(self, other: "Counts", times: int = 1) -> None:
        for each in fields(self):
            setattr(self, each.name, getattr(self, each.name) + times * getattr(other, each.name))

    @property
    def ipc(self) -> float:
        return self.exec / self.cycles if self.cycles else 0.0


@dataclass(eq=False)
class Estimate:
    name: str
    location: Location  # of the function, or of a LocalTensor call
    is_tensor_call: bool
    total: Counts = field(default_factory=Counts)
    lines: dict[Location, Counts] = field(default_factory=lambda: defaultdict(Counts))
    # The critical path's cycles by cause, then by line and instruction, in program order.
    path: dict[str, Counter[tuple[Location, str]]] = field(default_factory=lambda: defaultdict(Counter))
    visits: Counter[tuple[Location, str]] = field(default_factory=Counter)  # of each link in its chains
    windows: int = 0  # how often that path waits for room in the window
    carries: int = 0  # how often it goes from one iteration to the next through a register
    use: dict[str, float] = field(default_factory=dict)  # the cycles that each unit needs at the least
    remarks: dict[tuple[str, Location], str] = field(default_factory=dict)  # unusual costs, and their instructions
    obstacles: list[Finding] = field(default_factory=list)  # why loops on the path are software loops


def line_of(stack: Stack) -> Location:
    return stack[0].location._replace(column=0)


def of_function(name: str, instructions: Sequence[Instruction], call: Stack, model: Parameters) -> Estimate:
    frame = instructions[0].stack if instructions else call
    while frame[1] and frame[1] != call:
        frame = frame[1]
    owner = frame[0].owner if instructions else None
    estimate = Estimate(name, (owner.location if owner else call[0].location)._replace(column=0), False)
    _count(estimate, instructions)
    _explain(estimate, Schedule(instructions, edges(instructions, call), model), call)
    return estimate


def of_tensor_call(names: Sequence[str], dtype: DType, repeats: int, stack: Stack, model: Parameters) -> Estimate:
    def schedule(iterations: int) -> Schedule:
        parts = written_out(names, dtype, iterations, stack)
        starts = [STRAIGHT, Edge(entered=(_LOOP,)), *[Edge(_LOOP)] * (iterations - 1), Edge(ends_loop=True)]
        turns = (STRAIGHT if place else starts[index] for index, part in enumerate(parts) for place in range(len(part)))
        return Schedule([instruction for part in parts for instruction in part], turns, model)

    estimate = Estimate(stack[0].callee or "LocalTensor call", line_of(stack), True)
    before, body, after = written_out(names, dtype, 1, stack)
    _count(estimate, before + after)
    _count(estimate, body, repeats)
    if isinstance(names, Outline):
        _outline(estimate, line_of(stack))
    sample = schedule(min(repeats, SAMPLE))
    _explain(estimate, sample, stack)
    if repeats > SAMPLE:
        pace = (sample.cycles - schedule(SAMPLE // 2).cycles) / (SAMPLE // 2)
        extra = round(pace * (repeats - SAMPLE))
        estimate.total.cycles += extra
        estimate.lines[line_of(stack)].cycles += extra
        estimate.use = {unit: cycles * repeats / SAMPLE for unit, cycles in estimate.use.items()}
    return estimate


def _count(estimate: Estimate, instructions: Iterable[Instruction], times: int = 1) -> None:
    for (stack, unit, moved), count in Counter((i.stack, i.opcode.unit, i.moved) for i in instructions).items():
        counts = Counts(register_bytes=moved, **{_COUNTED_AS[unit]: 1} if unit in _COUNTED_AS else {})
        estimate.total.add(counts, count * times)
        estimate.lines[line_of(stack)].add(counts, count * times)


def _outline(estimate: Estimate, line: Location) -> None:
    estimate.total.outlined += 1
    estimate.lines[line].outlined += 1


def _explain(estimate: Estimate, schedule: Schedule, call: Stack) -> None:
    instructions = schedule.instructions
    spent: Counter[tuple[str, Stack, VfLoop | None]] = Counter()
    visits: Counter[Stack] = Counter()
    for cause, position, cycles, loop in schedule.critical_path():
        if cause in ("chain", "carried"):
            visits[instructions[position].stack] += 1
        estimate.windows += cause == "window"
        estimate.carries += cause == "carried"
        if cycles:
            spent[cause, instructions[position].stack if position >= 0 else call, loop] += cycles
    opcodes = {instruction.stack: instruction.opcode for instruction in instructions}
    order = {stack: rank for rank, stack in enumerate(opcodes)}
    for (cause, stack, loop), cycles in sorted(spent.items(), key=lambda item: order.get(item[0][1], -1)):
        line = loop.statement.location._replace(column=0) if loop and loop.statement else line_of(stack)
        estimate.path[cause][
            line, "" if loop else _spelling(stack, opcodes[stack].name if stack in opcodes else "")
        ] += cycles
        estimate.lines[line].cycles += cycles
        if cause == "software loop" and loop and loop.obstacle and loop.obstacle not in estimate.obstacles:
            estimate.obstacles.append(loop.obstacle)
    for stack in filter(visits.get, opcodes):
        estimate.visits[line_of(stack), _spelling(stack, opcodes[stack].name)] += visits[stack]
    estimate.total.cycles, estimate.use = schedule.cycles, schedule.use()
    for stack, opcode in {(each.stack, each.opcode): None for each in instructions}:
        if remark := schedule.costs[opcode].remark:
            estimate.remarks[remark, line_of(stack)] = _spelling(stack, opcode.name)
            if remark == "emulated":
                _outline(estimate, line_of(stack))


def _spelling(stack: Stack, name: str) -> str:
    return stack[0].callee or name
