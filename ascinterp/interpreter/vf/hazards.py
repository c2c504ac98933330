"""Finds loads and stores of one vector function that touch the same bytes with nothing to order them.

The load and store units run freely. Two accesses are ordered if they use the same register, or if a chain of
register dependences and LocalMemBars leads from one to the other. A chain that holds only because a variable is
overwritten is doubtful: the compiler may give the new value another register.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ascinterp.findings import Related
from ascinterp.machine.core import Core
from ascinterp.machine.instructions import Instruction
from ascinterp.machine.memory import Buffer
from ascinterp.machine.stack import Stack, are_one_library_call, dialect_at

MEMORY_TYPES = {"load": "VEC_LOAD", "store": "VEC_STORE", "scalar load": "SCALAR_LOAD", "scalar store": "SCALAR_STORE"}
_TOLERATED_REVERSED = ("store", "load")  # the pair that the SDK's softmax example guards the wrong way round


class Overlap(NamedTuple):
    """An earlier access that a later one must follow."""

    earlier: int
    buffer: int  # the later one's
    offset: int  # of the first byte that both touch


class Hazard(NamedTuple):
    later: Instruction
    earlier: Instruction
    overlap: Overlap
    barrier: Instruction | None  # one between them, which orders something else
    is_reversed: bool  # that barrier names their two units, the wrong way round
    through_reuse: bool = False  # only the overwriting of a register orders them


def find_hazards(instructions: Sequence[Instruction], overlaps: Mapping[int, Sequence[Overlap]]) -> dict[Stack, Hazard]:
    """The first hazard at each call. Here, overlaps are between instructions."""
    likely = _unordered(instructions, overlaps, reuse_orders=False) if overlaps else {}
    if not likely:
        return likely
    certain = _unordered(instructions, overlaps, reuse_orders=True)
    return certain or {stack: hazard._replace(through_reuse=True) for stack, hazard in likely.items()}


def _unordered(
    instructions: Sequence[Instruction], overlaps: Mapping[int, Sequence[Overlap]], reuse_orders: bool
) -> dict[Stack, Hazard]:
    hazards: dict[Stack, Hazard] = {}
    # Sets of the accesses that matter, as bits: those that are complete before each thing happens.
    bit_of = {position: bit for bit, position in enumerate({o.earlier for found in overlaps.values() for o in found})}
    written: dict[int, int] = defaultdict(int)  # a register has its latest value
    read: dict[int, int] = defaultdict(int)  # every reader of a register has run
    issued = dict.fromkeys(MEMORY_TYPES, 0)  # every access of a kind so far has run
    fence = dict.fromkeys(MEMORY_TYPES, 0)  # the next access of a kind may start
    last_barrier = -1
    last_between: dict[tuple[str, str], int] = {}  # the last barrier that orders one unit before another
    for position, instruction in enumerate(instructions[: max(overlaps) + 1]):
        opcode, _, reads, writes = instruction[:4]
        unit = opcode.unit
        if unit == "barrier":
            last_barrier = position
            first, second = map(_units, opcode.variant.split())
            for waits in second:
                for awaited in first:
                    fence[waits] |= issued[awaited]
                    last_between[awaited, waits] = position
            continue
        before = fence.get(unit, 0)
        for register in reads:
            before |= written[register]
        for register in writes if reuse_orders else ():
            before |= written[register] | read[register]
        for overlap in overlaps.get(position, ()):
            earlier, bit = instructions[overlap.earlier], 1 << bit_of[overlap.earlier]
            if not before & bit and _registers(earlier) != _registers(instruction):
                opposite = last_between.get((unit, earlier.opcode.unit), -1)
                is_reversed = opposite > overlap.earlier and (earlier.opcode.unit, unit) == _TOLERATED_REVERSED
                nearest = opposite if is_reversed else last_barrier
                barrier = instructions[nearest] if nearest > overlap.earlier else None
                known = hazards.get(instruction.stack)
                if not known or (known.is_reversed and not is_reversed):
                    hazards[instruction.stack] = Hazard(instruction, earlier, overlap, barrier, is_reversed)
            before |= bit  # as it will be once the fault is mended, so that nothing cascades
        if position in bit_of:
            before |= 1 << bit_of[position]
        if unit in issued:
            issued[unit] |= before
        for register in reads:
            if register > 0:
                read[register] |= before
        for register in writes:
            if register > 0:
                written[register] = before
    return hazards


def _units(memory_type: str) -> list[str]:
    return [unit for unit, name in MEMORY_TYPES.items() if name.startswith(memory_type.removesuffix("ALL"))]


def _registers(access: Instruction) -> tuple[int, ...]:
    """The register that an access moves. Scalar accesses have none, and keep their order."""
    return access.writes[:1] or access.reads[:1]


def report(core: Core, hazard: Hazard, buffers: Sequence[Buffer], shift: int) -> None:
    later, earlier, overlap, barrier, is_reversed, through_reuse = hazard
    first, second = MEMORY_TYPES[earlier.opcode.unit], MEMORY_TYPES[later.opcode.unit]
    stores, stored = second.endswith("STORE"), first.endswith("STORE")
    name = buffers[overlap.buffer].name
    needed = dialect_at(later.stack).memory_barrier(first, second)
    related = [core.related(earlier.stack, f"this {'writes' if stored else 'reads'} the same bytes earlier")]
    help = f"call {needed} between the two"
    if barrier:
        orders = " before ".join(barrier.opcode.variant.split())
        related.append(core.related(barrier.stack, f"this barrier only orders {orders}"))
        help = f"a barrier names the earlier access, then the later one: use {needed}"
    order = "only the reuse of a register variable" if through_reuse else "nothing"
    exemption = "reversed-membar" if is_reversed else "register-reuse" if through_reuse else ""
    if are_one_library_call(later.stack, earlier.stack):
        exemption, help = "within-a-library-call", ""
        related = [Related(earlier.stack[0].location, related[0].message)]
    core.report(
        "vf-missing-membar",
        f"a {later.opcode.unit} may {'overwrite' if stores else 'read'} `{name}` "
        f"before an earlier {earlier.opcode.unit} has {'written' if stored else 'read'} it",
        exemption=exemption,
        stack=later.stack,
        label=f"{'writes' if stores else 'reads'} UB {overlap.offset + shift:#06x}, and {order} orders the two",
        related=related,
        help=help,
        buffers=[name],
    )
