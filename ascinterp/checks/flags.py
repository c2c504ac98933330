"""Flags within a core: each is one bit, so sets and waits must alternate, and none may be left set."""

from ascinterp.checks.wording import line
from ascinterp.machine.core import Core
from ascinterp.machine.events import Observer
from ascinterp.machine.pipe import Channel, Pipe
from ascinterp.machine.stack import Stack, dialect_at


class FlagBalance:
    """What scalar code has issued for one flag. The pipes may be far behind."""

    __slots__ = ("balance", "channel", "first_overdrawn", "is_reported", "last_set", "last_wait")

    def __init__(self, channel: Channel) -> None:
        self.channel = channel
        self.balance = 0  # sets less waits
        self.last_set: Stack | None = None
        self.last_wait: Stack | None = None
        self.first_overdrawn: Stack | None = None  # the first wait that no earlier set was left for
        self.is_reported = False  # a finding already blames its missing wait

    @property
    def event(self) -> str:
        return self.channel.event

    @property
    def set_call(self) -> str:
        return dialect_at(self.last_set, self.last_wait).set_call(self.event, self.channel.id)

    @property
    def wait_call(self) -> str:
        return dialect_at(self.last_set, self.last_wait).wait_call(self.event, self.channel.id)


class FlagCheck(Observer):
    can_skip_repeats = True

    def __init__(self) -> None:
        self._flags: dict[Channel, FlagBalance] = {}
        self._by_core: dict[Core, list[FlagBalance]] = {}

    def of(self, core: Core) -> list[FlagBalance]:
        return self._by_core.get(core, [])

    def on_set(self, pipe: Pipe, channel: Channel) -> None:
        if channel.kind == "flag":
            flag = self._flags.get(channel) or self._add(pipe.core, channel)
            flag.balance += 1
            if flag.balance > 1 and not flag.is_reported:
                _report_second_set(pipe.core, flag)
            flag.last_set = pipe.core.stack

    def on_wait(self, pipe: Pipe, channel: Channel) -> None:
        if channel.kind == "flag":
            flag = self._flags.get(channel) or self._add(pipe.core, channel)
            flag.balance -= 1
            flag.last_wait = pipe.core.stack
            if flag.balance < 0 and not flag.first_overdrawn:
                flag.first_overdrawn = pipe.core.stack

    def on_core_end(self, core: Core) -> None:
        for flag in self._by_core.pop(core, ()):
            del self._flags[flag.channel]
            if flag.balance > 0 and not flag.is_reported:
                _report_leak(core, flag)

    def _add(self, core: Core, channel: Channel) -> FlagBalance:
        flag = self._flags[channel] = FlagBalance(channel)
        self._by_core.setdefault(core, []).append(flag)
        return flag


def _report_second_set(core: Core, flag: FlagBalance) -> None:
    assert flag.last_set
    flag.is_reported = True
    if flag.last_set[0] is core.stack[0]:
        first = "the time before, this line set it too"
        advice = f"add {flag.wait_call} between one pass and the next, or give each buffer an id of its own"
    else:
        first = "first set here, and no wait comes between"
        advice = f"wait for the set on {line(flag.last_set, core.stack)} first, or give the two users different ids"
    core.report(
        "flag-set-twice",
        f"{flag.channel.name} is set again before its wait",
        label="a flag is one bit, so this set may be lost",
        related=[core.related(flag.last_set, first)],
        help=advice,
    )


def _report_leak(core: Core, flag: FlagBalance) -> None:
    related = [core.related(flag.last_wait, "the last wait for it, which came earlier")] if flag.last_wait else []
    core.report(
        "flag-leak",
        f"{flag.channel.name} is still set when the kernel ends",
        stack=flag.last_set,
        label="nothing waits for this set",
        related=related,
        help=f"add {flag.wait_call} before every return;\nthe next kernel on this core would find the flag set",
    )
