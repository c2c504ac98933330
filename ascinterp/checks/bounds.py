"""Every access stays inside its buffer and its memory, and comes before the buffer is freed."""

from dataclasses import replace

from ascinterp.checks.uninitialized import raced
from ascinterp.checks.wording import context, line, place
from ascinterp.findings import Finding, Location, Related
from ascinterp.machine.core import Fault
from ascinterp.machine.events import Observer
from ascinterp.machine.maps import memory_map
from ascinterp.machine.memory import Buffer
from ascinterp.machine.pipe import Pipe
from ascinterp.machine.region import Region
from ascinterp.machine.stack import RunSite, users_call
from ascinterp.spec.chips import BLOCK_BYTES, REGISTER_BYTES, whole_blocks


class BoundsCheck(Observer):
    can_skip_repeats = True

    def __init__(self) -> None:
        self._overrun_at: dict[object, Location] = {}  # by the line that made the buffer, and its name

    def on_reach(self, pipe: Pipe, region: Region, mode: str) -> None:
        buffer = region.buffer
        if buffer.freed_at and pipe.program_order > buffer.freed_after:
            self._on_use_after_free(pipe, region, mode)
        low, high = region.low, region.high
        if low < buffer.start or high > buffer.end or low < 0 or high > buffer.memory.size:
            self._on_overrun(pipe, region, mode)

    def _on_use_after_free(self, pipe: Pipe, region: Region, mode: str) -> None:
        machine = pipe.core.machine
        if ("use-after-free", pipe.core.stack[0].location) not in machine.went_past:
            machine.go_past(_counted(pipe, _use_after_free(pipe, region, mode)))

    def _on_overrun(self, pipe: Pipe, region: Region, mode: str) -> None:
        machine, buffer, location = pipe.core.machine, region.buffer, pipe.core.stack[0].location
        is_in_memory = region.low >= 0 and region.high <= buffer.memory.size
        if is_in_memory and ("out-of-bounds", location) in machine.went_past:
            return
        finding, is_known = _out_of_bounds(pipe, region, mode), machine.settings.is_known
        if is_in_memory and mode == "read" and pipe.name != "S" and _ends_in_padding(region):
            machine.report(_counted(pipe, replace(finding, exemption="read-into-padding")).finding)
            return
        if is_in_memory and mode == "read" and _is_rest_of_a_repeat(region, pipe.core.stack[0]):
            machine.report(replace(finding, exemption="library-compares-whole-repeats", help=""))
            return
        is_accepted = is_known and is_known(machine.relocate(finding))
        if not (is_in_memory and is_accepted):  # a known fault must not hide a new one
            machine.ledger.explain(raced(buffer.memory))  # the bytes that it meant to write stay unwritten
            # An access that is too long meets the next core's share before it leaves the array.
            call = users_call(pipe.core.stack)[0].location
            machine.ledger.explain_line("core-race", call)
            finding = self._once_per_buffer(buffer, finding, call)
        if not is_in_memory:
            raise _counted(pipe, finding)
        machine.go_past(_counted(pipe, finding))

    def _once_per_buffer(self, buffer: Buffer, finding: Finding, call: Location) -> Finding:
        """The run goes on after a vector function overruns a buffer, and the next user then overruns it too."""
        first = self._overrun_at.setdefault((buffer.stack and buffer.stack[0], buffer.name), call)
        if first == call:
            return finding
        advice = f"this most likely follows from the error on line {first.line}"
        return replace(finding, exemption="follows-an-error", help=advice)


def _is_rest_of_a_repeat(region: Region, site: RunSite) -> bool:
    starts_inside = region.buffer.start <= region.low < region.buffer.end
    is_short = region.high - region.buffer.end < REGISTER_BYTES
    return site.is_in_library and site.operation == "vector.Compare" and starts_inside and is_short


def _ends_in_padding(region: Region) -> bool:
    """A GM allocation is longer than its array only where an allocator pads it."""
    buffer = region.buffer
    return buffer.memory.kind == "GM" and buffer is buffer.memory.whole and region.low < buffer.end


def _counted(pipe: Pipe, finding: Finding) -> Fault:
    return Fault(replace(finding, context=context(pipe.core, pipe.core.stack, pipe.stack, pipe.visit)))


def _actor(pipe: Pipe) -> str:
    return pipe.core.thread or pipe.name


def _verb(mode: str) -> str:
    return "reads" if mode == "read" else "writes"


def _use_after_free(pipe: Pipe, region: Region, mode: str) -> Finding:
    core, buffer = pipe.core, region.buffer
    assert buffer.freed_at
    return core.finding(
        "use-after-free",
        f"{_actor(pipe)} {_verb(mode)} `{buffer.name}` after it was freed",
        label=f"{_actor(pipe)} {_verb(mode)} {place(buffer.memory, region.low, region.high)}",
        related=[
            core.related(buffer.freed_at, "freed here, so its queue may hand the same bytes to the next producer")
        ],
        help=f"move the FreeTensor on {line(buffer.freed_at, core.stack)} after the tensor's last use",
    )


def _out_of_bounds(pipe: Pipe, region: Region, mode: str) -> Finding:
    core, buffer, memory = pipe.core, region.buffer, region.buffer.memory
    start, end = max(buffer.start, 0), min(buffer.end, memory.size)
    if region.low < start:
        where = f"{start - region.low:,} bytes before the start of `{buffer.name}`"
    elif buffer.end > memory.size or (buffer is memory.whole and memory.owner):
        where = f"{region.high - end:,} bytes past the end of {memory.kind}, which has {memory.size:,}"
    elif buffer.named is not buffer:
        where = f"{region.high - end:,} bytes past the end of `{buffer.name}`"
    else:
        where = f"{region.high - end:,} bytes past the end of `{buffer.name}`, which has {buffer.size:,}"
    label = f"{_actor(pipe)} {_verb(mode)} {place(memory, region.low, region.high)}"
    if len(region.steps) == 1 and not region.dense:
        count, stride = region.steps[0]
        label += f": {count:,} pieces of {region.length:,} bytes, {stride:,} apart"
    related: list[Related] = []
    if buffer.stack and buffer.named is buffer:
        related.append(core.related(buffer.stack, f"`{buffer.name}` is {place(memory, buffer.start, buffer.end)}"))
    return core.finding(
        "out-of-bounds",
        f"{_actor(pipe)} {_verb(mode)} {where}",
        label=label,
        related=related,
        help=_advice(pipe, region, start, end),
        detail=memory_map(memory, buffer),
        buffers=[buffer.name],
    )


def _advice(pipe: Pipe, region: Region, start: int, end: int) -> str:
    in_gm = region.buffer.memory.kind == "GM"
    if region.low < start:
        return "check the offset: it is negative"
    if pipe.core.thread:
        return "test each thread's index against the length, and let a thread with no element skip the access"
    if region.low >= end:
        return "check the offset: the access starts outside" + (", perhaps on a core that has no work" if in_gm else "")
    if pipe.name.startswith("MTE") and len(region.steps) == 1 and not in_gm:
        count, stride = region.steps[0]
        row = whole_blocks(region.length)
        gap = (stride - row) // BLOCK_BYTES
        if gap >= BLOCK_BYTES and region.start + (count - 1) * (row + gap) + region.length <= end:
            return (
                f"the stride {gap} would fit as bytes, but on this side it counts 32-byte blocks; "
                f"{gap // BLOCK_BYTES} blocks make {gap // BLOCK_BYTES * BLOCK_BYTES} bytes"
            )
        if region.length % BLOCK_BYTES and region.start + count * region.length <= end:
            return f"each {region.length}-byte row takes {row} bytes here: pad the rows, or move them as one block"
    if in_gm and pipe.name != "S":
        if region.high - end < BLOCK_BYTES and not pipe.core.stack[0].operation.startswith("copy.DataCopyPad"):
            return "DataCopy moves whole 32-byte blocks; move a ragged tail with DataCopyPad and its exact length"
        return "give the last tile its own, shorter length"
    return "shorten the access" + ("" if in_gm else ", or make the buffer larger")
