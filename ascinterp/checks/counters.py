"""Cross-core flags count up to 15, however far the producer runs ahead.

Set number n is safe only if wait number n - 15 happens before it. If that wait happens after it, or never, the
counter must overflow. If nothing orders the two, a slow consumer is enough.
"""

from collections.abc import Sequence

from ascinterp.findings.text import plural
from ascinterp.machine.clocks import Signal
from ascinterp.machine.core import Core
from ascinterp.machine.events import Observer
from ascinterp.machine.machine import Machine
from ascinterp.machine.pipe import Channel, Pipe

LIMIT = 15

Marks = list[tuple[Pipe, int]]


def unawaited(sender: Core) -> object:
    """A symptom that a race with this core explains: the wait that is missing also leaves its flag set."""
    return "unawaited", sender


class SignalCount:
    def __init__(self) -> None:
        self.sets = 0
        self.waits = 0
        # By the number of the wait, whichever came first: the wait, or the arrivals that need it.
        self.marks: dict[int, Marks] = {}
        self.early: dict[int, Sequence[Signal]] = {}


class Counters(Observer):
    def __init__(self) -> None:
        self._tallies: dict[Channel, SignalCount] = {}

    def unheard(self) -> list[Channel]:
        """The counters that were set and never waited for."""
        return [channel for channel, tally in self._tallies.items() if not tally.waits and channel.signals]

    def on_count_up(self, channel: Channel, signal: Signal, arrivals: Sequence[Signal]) -> None:
        tally = self._tallies.get(channel) or self._tallies.setdefault(channel, SignalCount())
        tally.sets += 1
        needed = tally.sets - LIMIT
        if needed > tally.waits:
            tally.early[needed] = arrivals
        elif needed > 0:
            marks = tally.marks.pop(needed)
            if not any(signal.covers(*mark) for mark in marks):
                _report_overflow(channel, arrivals[0], is_certain=False)
                _explain_answers(marks[0][0].core)

    def on_count_down(self, pipe: Pipe, channel: Channel) -> None:
        tally = self._tallies[channel]
        tally.waits += 1
        if arrivals := tally.early.pop(tally.waits, None):
            is_certain = all(pipe.is_after(signal.pipe, signal.clock[signal.pipe.index]) for signal in arrivals)
            _report_overflow(channel, arrivals[0], is_certain)
            _explain_answers(pipe.core)
            return
        marks = tally.marks[tally.waits] = []
        if pipe.name == "S":  # a scalar wait holds back what any pipe does next
            for other in pipe.core.pipes.values():
                if other is not pipe:
                    other.in_turn(_mark, other, marks)
        _mark(pipe, marks)

    def on_end(self, machine: Machine) -> None:
        for channel, tally in self._tallies.items():
            is_idle = not tally.waits and _sibling_listened(channel)
            if is_idle and channel.signals[-1].stack[0].is_in_library:  # Matmul answers one core on a flag of its own
                continue
            if tally.early:
                _report_overflow(channel, next(iter(tally.early.values()))[0], is_certain=True)
            elif channel.signals and not machine.ledger.is_explained(channel):
                _report_leak(channel, "idle-receiver" if is_idle else "")


def _mark(pipe: Pipe, marks: Marks) -> None:
    marks.append((pipe, pipe.mark()))


def _explain_answers(consumer: Core) -> None:
    """A producer that runs ahead because it skips the wait for an answer also leaves those answers set."""
    consumer.machine.ledger.explain(unawaited(consumer))


def _sibling_listened(channel: Channel) -> bool:
    """A cube core's mode 2 flag reaches both vector cores, and the vendor's examples let an idle one ignore it."""
    from_cube = [junction for junction in channel.junctions if len(junction.arrivals) == 1]
    return any(other.last_take for junction in from_cube for other in junction.channels)


def _report_overflow(channel: Channel, signal: Signal, is_certain: bool) -> None:
    core = signal.pipe.core
    if is_certain:
        message = f"the counter of {channel.name} overflows: it is set more than {LIMIT} times before a wait"
    else:
        message = f"the counter of {channel.name} overflows if this core gets more than {LIMIT} sets ahead"
    finding = core.finding(
        "event-id-range",
        message,
        stack=signal.stack,
        label=f"nothing holds this set back until an earlier one is consumed; the counter stops at {LIMIT}",
        help=f"let the consumer answer on another flag, and wait for that at least every {LIMIT} sets",
    )
    core.machine.report(finding)
    core.machine.ledger.explain(channel)


def _report_leak(channel: Channel, exemption: str) -> None:
    signal = channel.signals[-1]
    core = signal.pipe.core
    finding = core.finding(
        "flag-leak",
        f"{channel.name} is set {plural(len(channel.signals), 'time')} more than it is waited for",
        exemption=exemption,
        stack=signal.stack,
        label="nothing waits for this set",
        help="add a CrossCoreWaitFlag for each set, on every core that receives it, before the kernel returns",
    )
    core.machine.report(finding, symptom=unawaited(core))
