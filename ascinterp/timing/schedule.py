"""The cycle model of a vector function.

Instructions enter a window in order, issue as soon as their operands and units allow, and then leave in order.
Registers are renamed, so only true dependences count. Older instructions choose their cycle first, which makes one
pass enough. Each notes what it waited for, and following those notes back from the end gives the critical path.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ascinterp.machine.instructions import Instruction, Opcode
from ascinterp.timing.loops import Edge, VfLoop
from ascinterp.timing.parameters import Parameters
from ascinterp.timing.units import OVERFULL, UNITS, Cost, capacities, cost_of, first_unit, idle_cycle

_ACCESSES = {"VEC_STORE": "store", "VEC_LOAD": "load", "SCALAR_STORE": "scalar store", "SCALAR_LOAD": "scalar load"}
_PRUNE_AT = 1 << 16


class Delay(NamedTuple):
    """A stretch of the critical path."""

    cause: str  # "chain", "carried", "barrier", "loop", "software loop", "dispatch", "call", or one of UNITS
    position: int  # of the instruction that it is charged to
    cycles: int
    loop: VfLoop | None = None


class Schedule:
    def __init__(self, instructions: Sequence[Instruction], edges: Iterable[Edge], model: Parameters) -> None:
        self.instructions, self.model = instructions, model
        self.costs: dict[Opcode, Cost] = {}
        # For each instruction, when it enters the window, has its operands, issues, and ends.
        self.entered: list[int] = []
        self.ready: list[int] = []
        self.issued: list[int] = []
        self.ended: list[int] = []
        self.producer: list[int] = []  # whose result or barrier it waited for, or -1
        self.blocked: list[int] = []  # the units that were full when it was ready
        self.held: dict[int, tuple[str, int, VfLoop | None]] = {}  # what kept it out of the window, and who
        self.last = -1  # the one that ends last
        self._run(edges)
        self.cycles = model.call + (self.ended[self.last] if instructions else 0)

    def _run(self, edges: Iterable[Edge]) -> None:
        model, costs, ended = self.model, self.costs, self.ended
        calendar = _Calendar(model)
        writers: dict[int, int] = {}
        latest: dict[str, int] = {}  # of each kind of access, the one that ends last
        fences: dict[str, int] = {}  # the barrier that the next access of a kind waits for
        leaves: list[int] = []  # for each that has a place in the window, whose issue lets it leave
        now = room = 0
        for position, (instruction, edge) in enumerate(zip(self.instructions, edges, strict=True)):
            opcode = instruction.opcode
            unit = opcode.unit
            needs, latency, _, slots = costs.get(opcode) or costs.setdefault(opcode, cost_of(opcode, model))

            if edge.turned or edge.entered:
                now, room = self._cross(edge, position, now), model.dispatch_width
            elif edge.ends_loop:
                room = model.dispatch_width
            elif room < slots:
                now, room = now + bool(position), model.dispatch_width
            room -= slots
            takes_place = unit != "mask" and unit != "address"
            if takes_place and len(leaves) >= model.window and self.issued[leaves[-model.window]] > now:
                self.held[position] = "window", leaves[-model.window], None
                now, room = self.issued[leaves[-model.window]], model.dispatch_width - slots

            ready, producer = now, -1
            awaited = [writers.get(abs(register), -1) for register in instruction.reads]
            if unit == "barrier":
                earlier, later = map(_kinds, opcode.variant.split())
                awaited, latency = [latest.get(kind, -1) for kind in earlier], model.barrier
                awaited += [fences.get(kind, -1) for kind in later]
                fences.update(dict.fromkeys(later, position))
            elif unit in fences:
                awaited.append(fences[unit])
            for other in awaited:
                if other >= 0 and ended[other] > ready:
                    ready, producer = ended[other], other

            issued, blocked = calendar.book(needs, ready, now)
            end = issued + latency
            self.entered.append(now)
            self.ready.append(ready)
            self.issued.append(issued)
            self.producer.append(producer)
            self.blocked.append(blocked)
            ended.append(end)
            for register in instruction.writes:
                writers[abs(register)] = position
            if unit not in latest or end > ended[latest[unit]]:
                latest[unit] = position
            if self.last < 0 or end >= ended[self.last]:
                self.last = position
            if takes_place:
                leaves.append(leaves[-1] if leaves and self.issued[leaves[-1]] > issued else position)

    def _cross(self, edge: Edge, position: int, now: int) -> int:
        """When the first instruction after a loop's start or turn can enter."""
        loops = [*filter(None, [edge.turned]), *edge.entered]
        now += bool(edge.turned) + self.model.loop_entry * len(edge.entered)
        self.held[position] = "loop", -1, loops[-1]
        if edge.turned and edge.turned.obstacle:
            self.held[position] = "software loop", self.last, edge.turned
            return max(now, self.ended[self.last]) + self.model.branch
        return now

    def critical_path(self) -> Iterator[Delay]:
        """From the end backwards. The cycles add up to the whole."""
        position, instructions = self.last, self.instructions
        order = {stack: rank for rank, stack in enumerate(dict.fromkeys(each.stack for each in instructions))}
        cause, stage = "chain", self.ended  # which of the instruction's times the path has reached
        while position >= 0:
            if stage is self.ended:
                is_barrier = instructions[position].opcode.unit == "barrier"
                yield Delay("barrier" if is_barrier else cause, position, self.ended[position] - self.issued[position])
            if stage is not self.entered:
                if wait := self.issued[position] - self.ready[position]:
                    yield Delay(first_unit(self.blocked[position]), position, wait)
                if (producer := self.producer[position]) >= 0:
                    is_carried = order[instructions[producer].stack] >= order[instructions[position].stack]
                    cause, stage, position = "carried" if is_carried else "chain", self.ended, producer
                    continue
            why, awaited, loop = self.held.get(position, ("dispatch", -1, None))
            stage = self.issued if why == "window" else self.ended
            if awaited < 0 or stage[awaited] <= self.entered[position - 1]:
                stage, awaited = self.entered, position - 1
            yield Delay(why, position, self.entered[position] - (stage[awaited] if position else 0), loop)
            cause, position = "chain", awaited
        yield Delay("call", -1, self.model.call)

    def use(self) -> dict[str, float]:
        """For each unit, the cycles that it would need if nothing else held it up."""
        totals: Counter[str] = Counter()
        for opcode, count in Counter(instruction.opcode for instruction in self.instructions).items():
            for need in self.costs[opcode].needs:
                totals.update({unit: count * (need >> 8 * place & 0xFF) for place, unit in enumerate(UNITS)})
        return {unit: totals[unit] / capacity for unit, capacity in capacities(self.model).items()}


class _Calendar:
    """What each cycle has in use."""

    def __init__(self, model: Parameters) -> None:
        self.idle = idle_cycle(model)
        self.cycles: dict[int, int] = {}
        self.full: dict[tuple[int, ...], tuple[int, int, int]] = {}  # a span that had no room for these needs, and why
        self.limit = _PRUNE_AT

    def book(self, needs: tuple[int, ...], ready: int, now: int) -> tuple[int, int]:
        """The first cycle with room, and the units that had none before it. Nothing is ready before `now` again."""
        cycles, idle = self.cycles, self.idle
        low, start, blocked = self.full.get(needs, (0, 0, 0))
        if not low <= ready < start:
            low, start, blocked = ready, ready, 0
        while True:
            for cycle, need in enumerate(needs, start):
                if overfull := (cycles.get(cycle, idle) + need) & OVERFULL:
                    blocked, start = blocked | overfull, start + 1
                    break
            else:
                break
        for cycle, need in enumerate(needs, start):
            cycles[cycle] = cycles.get(cycle, idle) + need
        if start > ready:
            self.full[needs] = low, start, blocked
        if len(cycles) > self.limit:
            self.cycles = {cycle: used for cycle, used in cycles.items() if cycle >= now}
            self.limit = len(self.cycles) + _PRUNE_AT
        return start, blocked


def _kinds(memory_type: str) -> list[str]:
    return [unit for name, unit in _ACCESSES.items() if name.startswith(memory_type.removesuffix("ALL"))]
