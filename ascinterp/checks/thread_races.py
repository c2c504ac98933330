"""Two SIMT threads race if they share a byte, one of them writes, and no barrier, fence or atomic orders them.

Which of a fault's conflicts comes first depends on the schedule. So they are collected, and each buffer's first
in the source is reported when the launch is over. Buffers that one barrier would put right share a finding.
"""

from dataclasses import replace

from ascinterp.checks.race_reports import DOES, DOING
from ascinterp.checks.uninitialized import raced
from ascinterp.checks.wording import line, place
from ascinterp.findings import Finding, Location, Related
from ascinterp.machine.events import Observer
from ascinterp.machine.machine import Machine
from ascinterp.machine.stack import describe_calls, sites
from ascinterp.machine.threads.history import ThreadConflict
from ascinterp.machine.threads.order import ThreadAccess
from ascinterp.spec.rows.simt.threads import WARP_SIZE


class ThreadRaces(Observer):
    def __init__(self) -> None:
        self._first: dict[object, ThreadConflict] = {}

    def on_thread_conflict(self, conflict: ThreadConflict) -> None:
        buffer = conflict.current.event.buffer
        key = buffer.memory.kind, buffer.name
        self._first[key] = min(self._first.get(key, conflict), conflict, key=_rank)
        if not conflict.is_same_value:
            conflict.current.order.pipe.core.machine.ledger.explain(raced(buffer.memory))

    def on_finish(self, machine: Machine) -> None:
        overruns = {location for rule, location in machine.went_past if rule == "out-of-bounds"}
        faults: list[list[ThreadConflict]] = []
        for conflict in sorted(self._first.values(), key=_rank):
            if not overruns.isdisjoint(access.event.stack[0].location for access in _in_source_order(conflict)):
                continue
            if faults and _need_one_barrier(faults[-1][0], conflict):
                faults[-1].append(conflict)
            else:
                faults.append([conflict])
        for conflicts in faults:
            machine.report(_race(conflicts))


def _position(access: ThreadAccess) -> tuple[list[Location], bool]:
    """A statement reads before it writes."""
    return [site.location for site in sites(access.event.stack)][::-1], access.event.mode != "read"


def _in_source_order(conflict: ThreadConflict) -> list[ThreadAccess]:
    return sorted((conflict.other, conflict.current), key=_position)


def _rank(conflict: ThreadConflict) -> tuple[object, ...]:
    earlier, later = _in_source_order(conflict)
    return conflict.is_same_value, _position(later), _position(earlier), _are_in_two_blocks(earlier, later)


def _need_one_barrier(one: ThreadConflict, other: ThreadConflict) -> bool:
    """Whether some place between two lines parts the accesses of both."""
    earlier, later = zip(_in_source_order(one), _in_source_order(other), strict=True)
    if one.is_same_value or other.is_same_value or any(map(_are_in_two_blocks, earlier, later)):
        return False
    return max(map(_lines, earlier)) < min(map(_lines, later))


def _lines(access: ThreadAccess) -> list[tuple[str, int]]:
    return [(location.file, location.line) for location in _position(access)[0]]


def _are_in_two_blocks(one: ThreadAccess, other: ThreadAccess) -> bool:
    return _block(one) != _block(other)


def _race(conflicts: list[ThreadConflict]) -> Finding:
    conflict, *alike = conflicts
    earlier, later = _in_source_order(conflict)
    last_before = max((_in_source_order(each)[0] for each in conflicts), key=_position)
    event, core = later.event, later.order.pipe.core
    who, other = _who(later, earlier), _who(earlier, later)
    message = f"{who} {DOES[event.mode]} `{event.buffer.name}` while {other} may be {DOING[earlier.event.mode]} it"
    if conflict.is_same_value:
        message += "; this time both write the same value"
    remark = f"{other} {DOES[earlier.event.mode]} the same bytes, and nothing orders the two"
    rival = Related(earlier.event.stack[0].location, remark, describe_calls(earlier.event.stack))
    finding = core.finding(
        "thread-race",
        message,
        stack=event.stack,
        label=f"{who} {DOES[event.mode]} {place(event.buffer.memory, conflict.low, conflict.high)}",
        related=[rival, *map(_also, alike)],
        help=_advice(later, earlier, last_before),
        exemption="threads-write-the-same" if conflict.is_same_value else "",
        buffers=[event.buffer.name],
    )
    return replace(finding, context=", ".join(filter(None, (_block(later), describe_calls(event.stack)))))


def _also(conflict: ThreadConflict) -> Related:
    event = _in_source_order(conflict)[1].event
    remark = f"threads race on `{event.buffer.name}` too, for want of the same barrier"
    return Related(event.stack[0].location, remark, describe_calls(event.stack))


def _who(access: ThreadAccess, other: ThreadAccess) -> str:
    name = access.order.shape.name(access.thread)
    return f"{name} of {_block(access)}" if _are_in_two_blocks(access, other) else name


def _block(access: ThreadAccess) -> str:
    shape = access.order.shape
    return f"block {shape.block_of(access.thread)}" if shape.blocks > 1 else str(access.order.pipe.core)


def _advice(later: ThreadAccess, earlier: ThreadAccess, last_before: ThreadAccess) -> str:
    """A barrier must come after `last_before`."""
    one, other = later.event.stack, earlier.event.stack
    if one[0].location[:2] == other[0].location[:2]:
        if later.event.mode == earlier.event.mode:
            return "give each thread an element of its own, or combine the values with an atomic such as asc_atomic_add"
        apart = "if threads read what others change, read first, call asc_syncthreads(), and then write"
        return "update a shared element with an atomic such as asc_atomic_add;\n" + apart
    if _are_in_two_blocks(later, earlier):
        return (
            "asc_syncthreads() does not reach other blocks: give each block bytes of its own, use atomics for both,\n"
            "or call asc_threadfence() after the writes and then set a flag or count up with an atomic"
        )
    advice = f"put asc_syncthreads() between {line(last_before.event.stack, one)} and {line(one, one)}"
    if any(site.loops for site in sites(one)) and any(site.loops for site in sites(other)):
        advice += ", and another before the loop's next turn"
    if later.thread // WARP_SIZE == earlier.thread // WARP_SIZE:
        advice += ";\nsharing a warp does not order two threads"
    return advice
