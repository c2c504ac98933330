"""The accesses to GM of many periods, checked and recorded in bulk."""

from __future__ import annotations

import operator
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import count

import numpy as np

from ascinterp.interpreter.repeats.core_state import Headway
from ascinterp.interpreter.repeats.varying import Horizon, NoRepeat
from ascinterp.machine.core import Core
from ascinterp.machine.dtypes import Array
from ascinterp.machine.history.access import MemoryAccess
from ascinterp.machine.memory import Memory, Tensor
from ascinterp.machine.region import Region
from ascinterp.machine.tags import has_tags, write_tags
from ascinterp.machine.tape import TapedOperation

MOST_PIECES = 1 << 20  # of one stream, in a memory that the loop writes


class GmStream:
    """One access of the period on the tape, and how far from there it lies in each later period."""

    def __init__(self, access: MemoryAccess, shifts: list[int]) -> None:
        self.access, self.shifts = access, shifts
        self.memory = access.buffer.memory
        region, stride = access.region, shifts[0]
        self.is_regular = all(map(operator.eq, shifts, count(stride, stride)))
        if self.is_regular:  # one region for all periods, with a step in front for them
            steps = (len(shifts), stride), *region.steps
            self.regions = [Region(region.buffer, region.start + stride, region.length, steps)]
        else:
            self.regions = [_moved(region, shift) for shift in shifts]


def find_streams(
    core: Core, horizon: Horizon, operations: Mapping[int, TapedOperation], tensors: Mapping[int, list[Tensor]]
) -> list[GmStream]:
    """Keeps only the periods in which no access to GM gives a finding, or meets one of another period."""
    found = [
        (access, _shifts(horizon, access, tensors.get(place)))
        for place, operation in operations.items()
        for access in operation.accesses
        if not access.buffer.memory.owner
    ]
    written = {access.buffer.memory for access, _ in found if access.mode == "write"}
    for access, _ in found:
        if not core.machine.history.is_plain_copy(access):
            raise NoRepeat
        if access.buffer.memory in written:
            horizon.limit(1 + MOST_PIECES // access.region.pieces)
    while True:
        streams = [GmStream(access, shifts[1 : horizon.periods]) for access, shifts in found]
        are_apart = all(_stay_apart([each for each in streams if each.memory is memory]) for memory in written)
        if are_apart and all(_is_harmless(each) and not _sets_flag(each, streams) for each in streams):
            return streams
        horizon.limit(horizon.periods // 2)


def _shifts(horizon: Horizon, access: MemoryAccess, tensors: list[Tensor] | None) -> list[int]:
    """For each period. Gives up those from the first that leaves the buffer."""
    region, buffer = access.region, access.buffer
    shifts = [0] * horizon.periods
    if tensors is not None:
        first = tensors[0]
        if first.buffer is not buffer:
            raise NoRepeat
        horizon.keep_while_same([each.buffer is buffer and each.dtype is first.dtype for each in tensors])
        shifts = [each.offset - first.offset for each in tensors]
    least, most = max(buffer.start, 0) - region.low, min(buffer.end, buffer.memory.size) - region.high
    if min(shifts) < least or max(shifts) > most:
        horizon.limit([least <= shift <= most for shift in shifts].index(False))
    return shifts


def _is_harmless(stream: GmStream) -> bool:
    pipe, mode = stream.access.pipe, stream.access.mode
    machine = pipe.core.machine
    return not any(
        (mode == "read" and has_tags(region))
        or any(would_object(pipe, region, mode) for would_object in machine.events.would_object)
        or not machine.history.gm[stream.memory].is_all_before(pipe, region, mode)
        for region in stream.regions
    )


def _sets_flag(stream: GmStream, streams: Sequence[GmStream]) -> bool:
    """Whether polling might have to log one of its writes."""
    access, tags = stream.access, stream.memory.uninit_tags
    if access.mode != "write" or not access.pipe.core.machine.history.may_be_flag(access.region):
        return False
    others = (each.access for each in streams if each.memory is stream.memory and each is not stream)
    if tags is None or any(other.mode == "write" and other.region.overlap(access.region) for other in others):
        return True
    return not all(region.get(tags).all() for region in stream.regions)


def _stay_apart(streams: Sequence[GmStream]) -> bool:
    """Whether a write meets another access only within its period, and just as it does on the tape."""
    together: dict[tuple[int, ...], list[GmStream]] = defaultdict(list)
    for stream in streams:
        together[tuple(stream.shifts)].append(stream)
    if len(together) == 1 and streams[0].is_regular:
        regions = [stream.access.region for stream in streams]
        if max(each.high for each in regions) - min(each.low for each in regions) <= abs(streams[0].shifts[0]):
            return True
    written: list[tuple[Array, Array]] = []
    read: list[tuple[Array, Array]] = []
    for group in together.values():
        is_written = any(stream.access.mode == "write" for stream in group)
        (written if is_written else read).append(_ranges(group))
    starts, ends = (np.sort(np.concatenate(edges)) for edges in zip(*written, strict=True))
    if (starts[1:] < ends[:-1]).any():
        return False
    return all(np.array_equal(ends.searchsorted(low, "right"), starts.searchsorted(high, "left")) for low, high in read)


def _ranges(group: Sequence[GmStream]) -> tuple[Array, Array]:
    """The starts and ends of what streams that move together cover. Those of one period do not overlap."""
    runs = [stream.access.region.runs() for stream in group]
    starts, ends = (np.sort(np.concatenate(edges)) for edges in zip(*runs, strict=True))
    is_gap = starts[1:] > ends[:-1]
    starts, ends = starts[np.append(True, is_gap)], ends[np.append(is_gap, True)]
    shifts = np.array(group[0].shifts)[:, None]
    return (starts + shifts).reshape(-1), (ends + shifts).reshape(-1)


def record_streams(core: Core, streams: Sequence[GmStream], period: Headway) -> None:
    by_memory: dict[Memory, list[GmStream]] = defaultdict(list)
    for stream in streams:
        by_memory[stream.memory].append(stream)
        for region in stream.regions:
            for notify in core.machine.events.repeated_access:
                notify(stream.access.pipe, region, stream.access.mode)
            if stream.access.mode == "write":
                write_tags(core, region, None)
    for memory, group in by_memory.items():
        written = [region for stream in group if stream.access.mode == "write" for region in stream.regions]
        span = (min(each.low for each in written), max(each.high for each in written)) if written else None
        core.machine.history.gm[memory].record_later(_accesses(group, period), span)


def _accesses(streams: Sequence[GmStream], period: Headway) -> Iterator[MemoryAccess]:
    """Those that the periods would have made one by one."""
    for later in range(1, len(streams[0].shifts) + 1):
        for stream in streams:
            first = stream.access
            number = first.number + later * period.operations[first.pipe]
            order = first.program_order + later * period.issued
            visit = first.visit + later * period.visits[first.pipe, first.issued_at[0]]
            region = _moved(first.region, stream.shifts[later - 1])
            entry = region, number, first.stack, first.issued_at, order, visit, ""
            yield MemoryAccess.recall(first.pipe, first.mode, entry)


def _moved(region: Region, shift: int) -> Region:
    return Region(region.buffer, region.start + shift, region.length, region.steps)
