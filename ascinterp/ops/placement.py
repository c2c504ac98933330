"""Where local tensors live: positions, the memories behind them, and what fits there."""

from ascinterp.machine.core import Core, Fault
from ascinterp.machine.maps import memory_map
from ascinterp.machine.memory import Buffer, Memory
from ascinterp.spec.chips import IN_RESERVE
from ascinterp.spec.positions import MEMORIES


class Placement:
    """The `owner` of every local tensor's buffer."""

    __slots__ = ("position", "tag")

    def __init__(self, position: str) -> None:
        self.position = position
        self.tag = -1  # the user's own, from SetUserTag


def memory_at(core: Core, position: str) -> Memory:
    kind = MEMORIES.get(position, "GM")
    if kind == "GM":
        help = "use VECIN, VECOUT or VECCALC for the unified buffer"
        raise core.fault("bad-argument", f"position {position} is not one of a core's own memories", help=help)
    return core.memory(kind)


def check_budget(core: Core, memory: Memory, end: int, *buffers: Buffer, may_use_reserve: bool = False) -> None:
    """`buffers` were just allocated, and end at `end`."""
    limit = core.chip.memories[memory.kind]
    if end > limit:
        exemption = "reserved-top-of-ub" if may_use_reserve and end <= memory.size else ""
        earlier = [f for f in core.machine.findings if f.rule == "ub-overflow" and f.exemption == exemption]
        finding = core.finding(
            "ub-overflow",
            f"buffers need {end:,} bytes of {memory.kind}, and {core.chip.name} has {limit:,}",
            exemption=exemption,
            label=IN_RESERVE if exemption else f"{end - limit:,} bytes too many",
            detail=memory_map(memory, *buffers),
            help="use smaller tiles or fewer buffers, or let buffers that are never live together share memory",
        )
        finding = earlier[0] if earlier else finding  # the allocation that crossed the limit
        if end > memory.size:
            raise Fault(finding)
        core.machine.report(finding)  # the top of UB is reserved, but it is there, so the run can go on
