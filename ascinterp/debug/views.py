"""The state of a stopped run, as text."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from os.path import basename

import numpy as np

from ascinterp.colours import style
from ascinterp.debug.chronicle import CallFrame, Strand
from ascinterp.debug.debugger import Debugger
from ascinterp.files import Files
from ascinterp.findings import Location
from ascinterp.findings.text import WIDEST_LINE, plural, printable
from ascinterp.machine.core import Core
from ascinterp.machine.dtypes import Array
from ascinterp.machine.listings import ranges_text
from ascinterp.machine.maps import memory_map
from ascinterp.machine.pipe import Channel, Pipe
from ascinterp.machine.stack import Stack
from ascinterp.ops.cross_core import Wiring
from ascinterp.ops.mutex import Mutexes
from ascinterp.ops.sync import FlagTable

MOST_QUEUED = 8  # shown for one pipe


def place(location: Location | None) -> str:
    return f"{basename(location.file)}:{location.line}" if location else ""


def call_text(call: CallFrame) -> str:
    return f"{call.function.name} at {place(call.location)}"


def listing(files: Files, location: Location, around: int) -> str:
    lines, shown = files.lines(location.file), []
    for number in range(max(location.line - around, 1), min(location.line + around, len(lines)) + 1):
        text = printable(lines[number - 1].decode("utf-8-sig", "replace"))[:WIDEST_LINE]
        marker = ">" if around and number == location.line else " "
        shown.append(style(f"{marker}{number:>4} | ", fg="blue") + text)
    return "\n".join(shown)


def backtrace(debugger: Debugger) -> Iterator[str]:
    for number, (_, call) in enumerate(debugger.calls()):
        yield f"{'>' if number == debugger.frame else ' '}#{number} {call_text(call)}"


def core_state(debugger: Debugger, core: Core) -> str:
    strands = debugger.chronicle.strands(core)
    latest = debugger.chronicle.latest
    strand = latest if latest and latest.core is core else strands.get("")
    if core.ended:
        return "has ended"
    if core.returned:
        return "has returned, and waits for its pipes"
    if not strand or not strand.calls():
        return "has not started"
    waits = core.pipes["S"].pending
    waiting = f", waiting for {waits[0].channel.name}" if waits and waits[0].channel else ""
    return f"{strand.thread + ' ' if strand.thread else ''}in {call_text(strand.calls()[0])}{waiting}"


def cores(debugger: Debugger, all_cores: list[Core]) -> Iterator[str]:
    for number, core in enumerate(all_cores):
        yield f"{'>' if core is debugger.core else ' '}{number:>3}  {core}: {core_state(debugger, core)}"


def threads(running: Mapping[int, Strand]) -> Iterator[str]:
    """Those on one line are listed together."""
    lines: dict[str, Array] = defaultdict(lambda: np.zeros(max(running) + 1, bool))
    for number, strand in running.items():
        for call in strand.calls()[:1]:
            lines[call_text(call)][number] = True
    yield from (f"{ranges_text(chosen)}: in {line}" for line, chosen in lines.items())


def pipe_state(pipe: Pipe) -> str:
    if not pipe.pending:
        return f"idle, after {plural(pipe.count, 'operation')}"
    first = pipe.pending[0]
    if not first.channel:
        return f"running {_call_at(first.stack)}"
    return f"waits for {first.channel.name}, in {_call_at(first.stack)}"


def queued(pipe: Pipe) -> list[str]:
    """The calls behind its wait. One call may give a pipe several steps."""
    steps = list(pipe.pending)
    later = [step for step, before in zip(steps[1:], steps, strict=False) if step.stack is not before.stack]
    rest = [f"{len(later) - MOST_QUEUED:,} more"] * (len(later) > MOST_QUEUED)
    return [_call_at(step.stack) for step in later[:MOST_QUEUED]] + rest


def pipes(core: Core) -> Iterator[str]:
    for name, pipe in core.pipes.items():
        yield f"{name:5} {pipe_state(pipe)}"
        yield from (f"      then {call}" for call in queued(pipe))


def flags(core: Core) -> Iterator[tuple[str, str]]:
    """Those that are set or waited for, and the mutexes that are held."""
    channels: list[Channel] = [flag.channel for flag in core.state(FlagTable).values()]
    channels += [channel for (owner, _, _), channel in core.machine.state(Wiring).counters.items() if owner is core]
    for channel in channels:
        if count := len(channel.signals):
            yield channel.name, f"set{f' {count} times' * (count > 1)}, by {_call_at(channel.signals[-1].stack)}"
        elif channel.waiters:
            yield channel.name, f"not set, and pipe {channel.waiters[0].name} waits for it"
    for id, mutex in core.state(Mutexes).by_id.items():
        for pipe, hold in mutex.holds.items():
            yield f"mutex {id}", f"locked for pipe {pipe.name}, by {_call_at(hold.locked_at)}"


def memories(core: Core) -> str:
    maps = filter(None, map(memory_map, core.memories.values()))
    return "\n".join(maps) or (f"{core} has ended" if core.ended else f"{core} has no buffers yet")


def _call_at(stack: Stack) -> str:
    return f"{stack[0].callee} at {place(stack[0].location)}".lstrip()
