"""The accesses to GM of many periods, checked and recorded in bulk."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from functools import cached_property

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

    def __init__(self, access: MemoryAccess, shifts: Array) -> None:
        self.access, self.shifts = access, shifts
        self.memory = access.buffer.memory

    @cached_property
    def regions(self) -> list[Region]:
        """One for each period; or, if they are evenly spaced, one for all, with a step in front for the periods."""
        region, shifts = self.access.region, self.shifts
        if not self.is_regular:
            return [_moved(region, shift) for shift in shifts.tolist()]
        steps = (len(shifts), int(shifts[0])), *region.steps
        return [Region(region.buffer, region.start + int(shifts[0]), region.length, steps)]

    @cached_property
    def is_regular(self) -> bool:
        return bool((np.diff(self.shifts) == self.shifts[0]).all())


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
        if are_apart and all(map(_is_harmless, streams)):
            return streams
        horizon.limit(horizon.periods // 2)


def _shifts(horizon: Horizon, access: MemoryAccess, tensors: list[Tensor] | None) -> Array:
    """For each period. Gives up those from the first that leaves the buffer."""
    region, buffer = access.region, access.buffer
    if tensors is None:
        shifts = np.zeros(horizon.periods, np.int64)
    else:
        tensors = tensors[: horizon.periods]
        horizon.limit(len(tensors) if tensors[0].buffer is buffer else 0)
        horizon.keep_while_same([(tensor.buffer, tensor.dtype) for tensor in tensors])
        horizon.keep_while_same([abs(tensor.offset) < 1 << 62 for tensor in tensors])
        shifts = np.array([tensor.offset for tensor in tensors[: horizon.periods]], np.int64) - tensors[0].offset
    start, end = max(buffer.start, 0), min(buffer.end, buffer.memory.size)
    is_outside = (region.low + shifts < start) | (region.high + shifts > end)
    if is_outside.any():
        horizon.limit(int(is_outside.argmax()))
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


def _stay_apart(streams: Sequence[GmStream]) -> bool:
    """Whether a write meets another access only within its period, and just as it does on the tape."""
    together: dict[bytes, list[GmStream]] = defaultdict(list)
    for stream in streams:
        together[stream.shifts.tobytes()].append(stream)
    written, read = [], []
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
    starts, ends, shifts = starts[np.append(True, is_gap)], ends[np.append(is_gap, True)], group[0].shifts[:, None]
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
        taped = [(stream.access, stream.shifts) for stream in group]
        core.machine.history.gm[memory].record_later(_accesses(taped, period), span)


def _accesses(taped: Sequence[tuple[MemoryAccess, Array]], period: Headway) -> Iterator[MemoryAccess]:
    """Those that the periods would have made one by one."""
    for count, shifts in enumerate(zip(*(shifts.tolist() for _, shifts in taped), strict=True), start=1):
        for (first, _), shift in zip(taped, shifts, strict=True):
            access = copy(first)
            access.region = _moved(first.region, shift)
            access.number += count * period.operations[first.pipe]
            access.program_order += count * period.issued
            access.visit += count * period.visits[first.pipe, first.issued_at[0]]
            yield access


def _moved(region: Region, shift: int) -> Region:
    return Region(region.buffer, region.start + shift, region.length, region.steps)
