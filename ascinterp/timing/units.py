"""What each instruction needs from the vector unit: which of its parts, for how long, and when the result comes."""

from collections import Counter
from typing import NamedTuple

from ascinterp.machine.instructions import Opcode
from ascinterp.spec.chips import BLOCK_BYTES, REGISTER_BYTES
from ascinterp.spec.table import effort_of
from ascinterp.timing.parameters import Parameters

# What one cycle has in use is one integer, with a byte for each unit, so that one addition tests them all.
UNITS = ("special", "cross", "store", "ub", "issue", "write", "mask", "strided")
SPECIAL, CROSS, STORE, UB, ISSUE, WRITE, MASK, STRIDED = (1 << 8 * place for place in range(len(UNITS)))
OVERFULL = 0x80 * (SPECIAL + CROSS + STORE + UB + ISSUE + WRITE + MASK + STRIDED)
BANK_GROUPS, BANKS = 8, 16

_QUICK_CASTS = ({"float32", "float16"}, {"float32", "bfloat16"})
LIBRARY = "LIBRARY"  # the variant of a maths function that is many instructions, such as Tanh


class Cost(NamedTuple):
    needs: tuple[int, ...]  # in each cycle from its issue
    latency: int
    remark: str = ""  # why it costs more than its kind usually does
    slots: int = 1  # of those that enter the window in a cycle


def capacities(model: Parameters) -> dict[str, int]:
    both = dict.fromkeys(("special", "issue", "mask"), model.issue_width)
    return {**both, "cross": 1, "store": 1, "strided": 1, "ub": model.ub_ports, "write": model.register_ports}


def idle_cycle(model: Parameters) -> int:
    """Biased, so that a unit's top bit is set once it is asked for more than it has."""
    return sum((0x7F - capacity) << 8 * UNITS.index(unit) for unit, capacity in capacities(model).items())


def first_unit(overfull: int) -> str:
    return UNITS[(overfull & -overfull).bit_length() // 8 - 1]


def cost_of(opcode: Opcode, model: Parameters) -> Cost:
    name, unit, effort = opcode.name, opcode.unit, effort_of(opcode.name)
    if unit in ("barrier", "address"):
        return Cost((), 1)
    if unit.endswith(("load", "store")):
        return _access(opcode, model)
    if effort.unit == "cross":
        cycles = model.half_rate if _is_half_rate(opcode) else effort.cycles
        return Cost((ISSUE + WRITE + CROSS, *[CROSS] * (cycles - 1)), model.cross_latency + cycles - 1)
    if unit == "mask" or not opcode.dtype:
        return Cost((MASK,), model.arithmetic_latency)
    if count := _emulation(opcode, model):
        # A long sequence of its own, mostly dependent: about one instruction a cycle, and little beside it.
        return Cost((ISSUE * model.issue_width,) * count, count + model.arithmetic_latency, "emulated")
    if effort.unit == "special":
        cycles = REGISTER_BYTES // (effort.lane_bytes or opcode.dtype.size) // model.special_lanes
        usual = REGISTER_BYTES // 4 // model.special_lanes
        return Cost((ISSUE + WRITE + SPECIAL, *[SPECIAL] * (cycles - 1)), model.special_latency + cycles - usual)
    cycles = model.half_rate if _is_half_rate(opcode) else 1
    needs, latency = (ISSUE + WRITE, *[ISSUE] * (cycles - 1)), model.arithmetic_latency + cycles - 1
    if opcode.variant == "MERGING" and name != "Move":  # the instruction, then a masked move
        return Cost((*needs, ISSUE + WRITE), latency + model.arithmetic_latency, slots=2)
    return Cost(needs, latency)


def _is_half_rate(opcode: Opcode) -> bool:
    if not opcode.dtype:
        return False
    if opcode.name == "Cast":
        return {opcode.dtype.name, opcode.variant or "float16"} not in _QUICK_CASTS and opcode.variant != ""
    when = effort_of(opcode.name).half_rate
    is_integer = opcode.dtype.kind != "float"
    if when == "on widening sums":
        return is_integer and opcode.dtype.bits == 16 and opcode.variant == "SUM"
    return when == "always" or (when == "on integers" and is_integer)


def _emulation(opcode: Opcode, model: Parameters) -> int:
    """How many instructions stand for one that the hardware lacks, or 0."""
    assert opcode.dtype
    name, dtype = effort_of(opcode.name).emulation, opcode.dtype
    if opcode.variant in (LIBRARY, "SUBNORMALS"):
        kind = opcode.variant.lower()
    elif dtype.kind == "complex":
        kind = "complex"
    elif dtype.bits == 64 and opcode.name not in ("Cast", "Move"):
        kind = "wide"
    else:
        kind = "integer" if dtype.kind != "float" else ""
    return model.emulations.get((name, kind)) or model.emulations.get(("", kind), 0)


def _access(opcode: Opcode, model: Parameters) -> Cost:
    stores, effort = opcode.unit.endswith("store"), effort_of(opcode.name)
    first, later = (UB + STORE, STORE) if stores else (UB + WRITE, UB)
    latency = model.access_latency + (model.cross_latency if effort.unit == "cross" else 0)
    if (ways := _bank_conflicts(opcode.stride, stores)) > model.half_rate:
        return Cost((UB * model.ub_ports,) * ways, latency + ways - 1, "bank conflict")
    if effort.half_rate == "always" and not stores:  # unlike plain loads, these do not issue in pairs
        first, later = first + STRIDED, later + STRIDED
    if effort.half_rate == "always" or "INTLV" in opcode.variant or "_DS" in opcode.variant:
        return Cost((first, *[later] * (model.half_rate - 1)), latency + model.half_rate - 1)
    return Cost((first,), latency)


def _bank_conflicts(stride: int, stores: bool) -> int:
    """The turns that a register's blocks take. A bank serves one; its group serves one store or two loads."""
    blocks = {block * stride for block in range(REGISTER_BYTES // BLOCK_BYTES)}
    in_group, in_bank = (max(Counter(block % count for block in blocks).values()) for count in (BANK_GROUPS, BANKS))
    return in_group if stores else max(in_bank, -(-in_group // 2))
