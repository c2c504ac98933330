"""Independent flags and queues take turns, so that their states add up and do not multiply.

When a walk holds too many states, it leaves some channels to a later walk of the same entry point.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable

from ascinterp import ir
from ascinterp.lint_rules.analysis.joins import channel_order, disputed, join_alike
from ascinterp.lint_rules.analysis.state import EVERY_CHANNEL, FlagOrQueue, PathState
from ascinterp.lint_rules.analysis.values import BufferOwner

FEW_STATES = 8  # above this, a channel waits for its turn if that leaves fewer
MOST_STATES = 16
MOST_TURNS = 32


class Turn:
    """Which channels one walk follows."""

    def __init__(self, earlier: "Turn | None" = None) -> None:
        self.number: int = earlier.number + 1 if earlier else 1
        self._checked: set[Hashable] = earlier._checked | earlier._met - earlier._put_off if earlier else set()
        self._met: set[Hashable] = set()
        self._put_off: set[Hashable] = set()
        # Of each call, over all walks. None stands for one that lint could not tell.
        self._channels: dict[ir.Stmt, set[Hashable]] = earlier._channels if earlier else defaultdict(set)
        self._asked: Hashable = None
        # The calls that have only channels which earlier walks checked, and those that have one which they put off.
        self.done = {call for call, names in self._channels.items() if names <= self._checked}
        self.due = {call for call, names in self._channels.items() if names - self._checked - {None}}

    def follows(self, channel: FlagOrQueue) -> bool:
        name = self._asked = _lasting_name(channel)
        self._met.add(name)
        return name not in self._checked and name not in self._put_off

    def before_visit(self) -> None:
        self._asked = None

    def after_visit(self, call: ir.Stmt) -> None:
        """The channel that the rules have asked about is this call's."""
        self._channels[call].add(self._asked)

    def next(self) -> "Turn | None":
        return Turn(self) if self._put_off else None

    def thin_out(self, states: list[PathState]) -> tuple[list[PathState], bool]:
        """At most MOST_STATES states for the same paths, and whether a channel had to be given up for that."""
        has_given_up = False
        while len(states) > FEW_STATES:
            channels = _most_disputed_first(states)
            stale = [each for each in channels if each != EVERY_CHANNEL and not self.follows(each)]
            if stale:  # these paths branched off before it was put off
                chosen = stale[0]
            elif choice := self._to_put_off(states, channels):
                chosen = choice
                self._put_off.add(_lasting_name(chosen))
            elif len(states) > MOST_STATES:
                chosen, has_given_up = channels[0], True
            else:
                break
            for state in states:
                state.forget(chosen)
                state.already_failed -= {chosen}
            states = join_alike(states)
        return states, has_given_up

    def _to_put_off(self, states: list[PathState], channels: list[FlagOrQueue]) -> FlagOrQueue | None:
        channels = [each for each in channels if each != EVERY_CHANNEL]
        if self.number >= MOST_TURNS or len(set(map(_lasting_name, channels))) < 2:
            return None
        independent = (each for each in channels if len({_without(state, each) for state in states}) < len(states))
        return next(independent, channels[0] if len(states) > MOST_STATES else None)


def _lasting_name(channel: FlagOrQueue) -> Hashable:
    """Each walk makes its own queues."""
    return channel.origin if isinstance(channel, BufferOwner) else channel


def _most_disputed_first(states: list[PathState]) -> list[FlagOrQueue]:
    disputes = Counter(channel for state in states[1:] for channel in disputed(states[0], state))
    return sorted(disputes, key=lambda each: (-disputes[each], channel_order(each)))


def _without(state: PathState, channel: FlagOrQueue) -> Hashable:
    statuses = frozenset(item for item in state.status.items() if item[0][0] != channel)
    return statuses, state.untracked - {channel}, state.already_failed - {channel}
