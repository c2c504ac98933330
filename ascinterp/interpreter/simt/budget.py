"""While threads run, part of UB is their data cache. What a kernel may keep there is so much less."""

from ascinterp import ir
from ascinterp.interpreter import objects
from ascinterp.machine.core import Core
from ascinterp.machine.maps import memory_map
from ascinterp.machine.memory import Buffer
from ascinterp.machine.threads.memory import USES_CACHE
from ascinterp.spec.chips import KB

LEAST_CACHE, MOST_CACHE = 32 * KB, 128 * KB


def check_shared_ub(core: Core) -> int:
    """Gives where the cache may start. Each array without a bound gets the size that the launch states."""
    stated, usable = core.machine.settings.dynamic_ub, core.chip.memories["UB"] - LEAST_CACHE
    memory = core.memories.get("UB")
    static = memory.top if memory else 0
    if static + (stated or 0) > usable:
        asked = f"{static:,} bytes of static arrays" + (f" and {stated:,} dynamic bytes" if stated else "")
        message = f"{asked} leave threads less than {LEAST_CACHE // KB} KB of UB for their data cache"
        core.stumble("ub-overflow", message, help=f"keep them within {usable:,} bytes")
        return core.chip.physical_ub
    for array in _dynamic_arrays(core):
        array.end = usable if stated is None else array.start + stated
    # The cache takes what the launch leaves, up to its largest size.
    limit = usable if stated is None else max(static + stated, core.chip.memories["UB"] - MOST_CACHE)
    top = max(memory.buffers.values(), key=lambda buffer: buffer.end, default=None) if memory else None
    if top and top.end > limit:
        finding = core.finding(
            "ub-overflow",
            f"`{top.name}` ends at byte {top.end:,} of UB, but the threads' data cache may start at {limit:,}",
            help=f"keep buffers within {usable:,} bytes, and state their size in the launch as its dynamic UB",
            detail=memory_map(top.memory, top),
            exemption="buffer-in-data-cache",
            buffers=[top.name],
        )
        core.machine.report(finding, symptom=USES_CACHE)
    return limit


def _dynamic_arrays(core: Core) -> list[Buffer]:
    return [
        pointer[0].buffer
        for array, pointer in core.state(objects.statics).items()
        if isinstance(array, ir.Var | ir.Global) and array.space == "ubuf" and not array.type.size
    ]
