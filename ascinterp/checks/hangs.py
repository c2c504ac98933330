"""Explains why no core can go on, by the one wait that the others are stuck behind."""

from dataclasses import replace
from typing import NamedTuple

from ascinterp.checks.counters import Counters
from ascinterp.checks.flags import FlagBalance, FlagCheck
from ascinterp.checks.wording import line, place, some_cores
from ascinterp.findings import Related
from ascinterp.machine.core import Core, Fault
from ascinterp.machine.events import Observer
from ascinterp.machine.machine import Machine
from ascinterp.machine.pipe import Channel, Pipe
from ascinterp.machine.poller import PolledRead
from ascinterp.machine.stack import Stack, dialect_at

MOST_RELATED = 4


class Wait(NamedTuple):
    pipe: Pipe
    channel: Channel
    stack: Stack

    @property
    def is_across_cores(self) -> bool:
        return bool(self.channel.junctions) or self.channel.kind == "counter"

    def absent(self) -> list[Core]:
        """The cores that it waits for."""
        return min((junction.absent() for junction in self.channel.junctions), key=len, default=[])


def left_waiting(core: Core) -> object:
    """A symptom that a deadlock explains: a core that skips a barrier also races with those behind it."""
    return "left waiting", core


class Hangs(Observer):
    def __init__(self, flags: FlagCheck, counters: Counters) -> None:
        self._flags = flags
        self._counters = counters

    def on_stall(self, machine: Machine) -> None:
        waits = {core: _earliest_wait(core) for core in machine.cores if not core.is_idle()}
        machine.ledger.explain(*((wait.pipe, wait.pipe.pending[0].program_order) for wait in waits.values()))
        if alone := [wait for wait in waits.values() if not wait.is_across_cores]:
            wait = min(alone, key=lambda wait: wait.channel.rule == "deadlock")
            if reversal := _reversed_flag(wait, self._flags.of(wait.pipe.core)):
                machine.ledger.explain_rules("out-of-step")
                raise reversal
            fault = _stuck_alone(wait, self._flags.of(wait.pipe.core))
            if _is_mistyped_set(wait, self._flags.of(wait.pipe.core), machine):
                raise Fault(
                    replace(fault.finding, exemption="follows-an-error", help="this most likely follows from the error")
                )
            raise fault
        if polls := [(core, core.poller.stuck_on) for core in machine.cores if core.poller and core.poller.stuck_on]:
            raise _polls_for_ever(*polls[0], waits)
        if waits:
            root = _root(waits)
            machine.ledger.explain(*map(left_waiting, [root.pipe.core, *root.absent()]))
            raise _deadlock(root, waits, self._counters.unheard())
        core = next(core for core in machine.cores if not core.ended)
        raise core.fault("deadlock", f"{core} waits here for ever: every other core has returned or waits too")


def _polls_for_ever(core: Core, read: PolledRead, waits: dict[Core, Wait]) -> Fault:
    region = read.region
    related = {
        wait.stack[0].location: other.related(wait.stack, f"{wait.pipe.name} waits here for {wait.channel.name}")
        for other, wait in waits.items()
    }
    return core.fault(
        "deadlock",
        f"{core} polls `{region.buffer.name}` for ever: every other core has returned or waits too",
        stack=read.stack,
        label=f"the loop never ends on what is in {place(region.buffer.memory, region.low, region.high)}",
        related=list(related.values())[:MOST_RELATED],
        help="check that another core writes the awaited value to this very address, before it waits itself",
        buffers=[region.buffer.name],
    )


def _wait_of(pipe: Pipe) -> Wait:
    step = pipe.pending[0]
    assert step.channel
    return Wait(pipe, step.channel, step.stack)


def _earliest_wait(core: Core) -> Wait:
    blocked = [pipe for pipe in core.pipes.values() if pipe.pending]
    return _wait_of(min(blocked, key=lambda pipe: pipe.pending[0].program_order))


def _must_match(wait: Wait) -> str:
    dialect = dialect_at(wait.stack)
    return f"each {dialect.set_flag} and its {dialect.wait_flag} must name the same event and id"


def _stuck_alone(wait: Wait, flags: list[FlagBalance]) -> Fault:
    core, channel = wait.pipe.core, wait.channel
    related: list[Related] = []
    if channel.last_post:
        related.append(core.related(channel.last_post.stack, "it was last signalled here"))
    if channel.last_take:
        is_same = channel.last_take[0] is wait.stack[0]
        user = "an earlier pass through this wait" if is_same else "this wait"
        related.append(core.related(channel.last_take, f"{user} used that signal up"))
    queued = next(((pipe, step) for pipe in core.pipes.values() if (step := pipe.queued_post(channel))), None)
    if queued:
        pipe, step = queued
        blocker = line(pipe.pending[0].stack, wait.stack)
        related.append(core.related(step.stack, f"the next signal cannot be sent: {pipe.name} is stuck at {blocker}"))

    flag = next((flag for flag in flags if flag.channel is channel), None)
    if not flag:
        advice = "each wait needs a signal of its own: check that one is sent on every path"
    elif unused := next((other for other in flags if _could_be_meant(other, flag)), None):
        assert unused.last_set
        related.append(core.related(unused.last_set, f"this sets {unused.channel.name}, and nothing waits for that"))
        advice = _must_match(wait)
    elif channel.last_take and channel.last_take[0] is not wait.stack[0] and queued:
        advice = f"this wait and the one on {line(channel.last_take, wait.stack)} share one flag: give each its own id"
    elif queued and not channel.last_post:
        advice = f"the first pass has nothing to wait for: add {flag.set_call} once before the loop"
    else:
        advice = f"add {flag.set_call} before this line, or remove the wait; each wait needs a set of its own"
    ending = "can never come" if channel.last_post or queued else "nothing has signalled"
    return core.fault(
        channel.rule,
        f"{wait.pipe.name} waits for {channel.name}, which {ending}",
        stack=wait.stack,
        label=f"{wait.pipe.name} stops here for ever",
        related=related,
        help=advice,
    )


def _reversed_flag(wait: Wait, flags: list[FlagBalance]) -> Fault | None:
    """One call names its event backwards. The pipes then use each other's signals, and hang only later."""
    short = next((flag for flag in flags if flag.channel is wait.channel), None)
    if not short or not short.first_overdrawn:
        return None
    backwards = "_".join(reversed(short.event.split("_")))
    spare = next((flag for flag in flags if (flag.event, flag.channel.id) == (backwards, short.channel.id)), None)
    if not spare or spare.balance <= 0 or not spare.last_set:
        return None
    core = wait.pipe.core
    return core.fault(
        "wait-without-set",
        f"{wait.pipe.name} waits for {short.channel.name}, which is set less often than it is waited for",
        stack=short.first_overdrawn,
        label="no set is left for this wait",
        related=[core.related(spare.last_set, f"{spare.channel.name} is set too often, last of all here")],
        help=f"{_must_match(wait)};\nlook for {backwards} written for {short.event}, or the reverse",
    )


def _could_be_meant(other: FlagBalance, awaited: FlagBalance) -> bool:
    """A flag between the same pipes that is set and never awaited."""
    same_pipes = set(other.event.split("_")) == set(awaited.event.split("_"))
    return same_pipes and other.last_set is not None and not other.last_wait


def _is_mistyped_set(wait: Wait, flags: list[FlagBalance], machine: Machine) -> bool:
    """Whether the set meant for this wait went to another id, where it is already reported as a second set."""
    events = {flag.event for flag in flags if flag.channel is wait.channel}
    is_reported = any(finding.rule == "flag-set-twice" for finding in machine.findings)
    return is_reported and any(flag.is_reported and flag.event in events for flag in flags)


def _root(waits: dict[Core, Wait]) -> Wait:
    """Follow who waits for whom, to a core that has returned or round a cycle."""
    path: dict[Core, None] = {}
    core = next(iter(waits))
    while core not in path:
        path[core] = None
        absent = waits[core].absent()
        if not absent or any(other not in waits for other in absent):
            return waits[core]
        core = absent[0]
    cycle = list(path)[list(path).index(core) :]
    return min((waits[member] for member in cycle), key=lambda wait: wait.stack[0].location.line)


def _deadlock(wait: Wait, waits: dict[Core, Wait], unheard: list[Channel]) -> Fault:
    core, channel, absent = wait.pipe.core, wait.channel, wait.absent()
    returned = [other for other in absent if other not in waits]
    advice = "every core that takes part must get there the same number of times, even one without work"
    if returned:
        cause = f"but {some_cores(returned)} returned without getting there"
    elif absent:
        cause = f"but {some_cores(absent)} cannot get there: the cores wait for each other"
        advice = "one side must signal before it waits; check that the ids and the number of rounds agree"
    else:
        cause = "which no core has set"
        advice = "check that the set and the wait agree on the mode and the id"

    related: dict[object, Related] = {}
    for other in returned[:1] or absent:
        if stuck := waits.get(other):
            text = f"{stuck.pipe.name} waits here for {stuck.channel.name}"
            related.setdefault((stuck.stack[0].location, stuck.channel.name), other.related(stuck.stack, text))
        for junction in channel.junctions:
            if stack := junction.last_set.get(other):
                related.setdefault(stack[0].location, other.related(stack, "its latest signal was issued here"))
    for stray in unheard if not channel.last_post else ():
        sender, stack = stray.signals[0].pipe.core, stray.signals[0].stack
        if stray.name != channel.name and (sender in absent or not absent):
            related.setdefault(
                stack[0].location, sender.related(stack, f"this sets {stray.name}, and nothing waits for that")
            )
            advice = "check that the set and the wait agree on the mode and the id"
    company = sum(other.stack[0].location == wait.stack[0].location for other in waits.values()) - 1
    return core.fault(
        "deadlock",
        f"{core} waits for {channel.name}, {cause}",
        stack=wait.stack,
        label=f"{wait.pipe.name} stops here for ever" + (f", on this core and {company} more" if company else ""),
        related=list(related.values())[:MOST_RELATED],
        help=advice,
    )
