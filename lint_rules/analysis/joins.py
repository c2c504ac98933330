"""Joins abstract states, where paths meet."""

from __future__ import annotations

from collections.abc import Hashable
from functools import partial, reduce
from operator import or_

from ascinterp.lint_rules.analysis.facts import Facts, anchors, bounds, join_facts
from ascinterp.lint_rules.analysis.state import FlagOrQueue, PathState, differing
from ascinterp.lint_rules.analysis.values import (
    NUMBER,
    UNSET,
    AbstractBuffer,
    AbstractPointer,
    AbstractValue,
    Number,
    blurred,
    remainder,
    scale,
    unknown,
)


def join_alike(states: list[PathState], widen: bool = False) -> list[PathState]:
    """Join the states that agree about their flags and queues."""
    if len(states) < 2:
        return states
    groups: dict[Hashable, PathState] = {}
    for state in states:
        key = state.signature()
        groups[key] = join(groups[key], state, widen) if key in groups else state
    return list(groups.values())


def channel_order(channel: FlagOrQueue) -> tuple[str, int]:
    """An order that no hash or address decides: queues as they were made, then events by name."""
    return ("", channel.serial) if isinstance(channel, AbstractBuffer) else (str(channel), 0)


def disputed(first: PathState, second: PathState) -> list[FlagOrQueue]:
    differing = (key[0] for key in first.status | second.status if first.status.get(key) != second.status.get(key))
    # A state that tracks no channel agrees with one that has lost this one: forgetting it changes nothing.
    untracked = (
        channel
        for channel in first.untracked ^ second.untracked
        if first.is_untracked(channel) != second.is_untracked(channel)
    )
    return [*differing, *sorted((*untracked, *(first.already_failed ^ second.already_failed)), key=channel_order)]


def join_all(states: list[PathState]) -> PathState:
    return reduce(join, states)


def join(state: PathState, other: PathState, widen: bool = False) -> PathState:
    """Make `state` cover the paths of `other` too."""
    their_facts = other.facts.copy()  # anchors keep both sets of facts, and ours are about to be replaced
    for base, cells in differing(state, other):
        theirs = other.memory.get(base)
        if theirs is None:
            del state.memory[base]
        elif theirs != cells:
            state.memory[base] = {
                at: cell if cell == twin else (cell[0], join_values(cell[1], state.facts, twin[1], their_facts, widen))
                for at, cell in cells.items()
                if (twin := theirs.get(at)) and twin[0] == cell[0]
            }
    state.order = state.order.join(state.facts, other.order, other.facts)
    state.facts = join_facts(state.facts, other.facts, widen)
    join_channels(state, other)
    return state


def join_channels(state: PathState, other: PathState) -> None:
    """Join all but the values and the order of pipes."""
    if (state.status, state.untracked, state.already_failed) != (other.status, other.untracked, other.already_failed):
        for channel in disputed(state, other):
            state.forget(channel)
    state.already_failed &= other.already_failed
    if state.notes != other.notes:
        state.notes = {key: note for key, note in state.notes.items() if other.notes.get(key) == note}
    if other.sites != state.sites or other.rivals is not state.rivals:
        _join_sites(state, other)
    state.points |= other.points
    state.doubtful |= other.doubtful
    state.blurred &= other.blurred


def _join_sites(state: PathState, other: PathState) -> None:
    """The later site is kept. The earlier one may yet be the one to blame, if only its paths go wrong."""
    rivals = state.rivals | {rival: points | state.rivals.get(rival, 0) for rival, points in other.rivals.items()}
    for key, theirs in other.sites.items():
        ours = state.sites.setdefault(key, theirs)
        if ours is theirs:
            continue
        earlier, later = (state, other) if theirs[0] > ours[0] else (other, state)
        if key in state.status and ours[1] != theirs[1]:
            own = earlier.points & ~later.points & ~reduce(or_, earlier.rivals_for(key).values(), 0)
            rival = key, earlier.sites[key][1]
            rivals[rival] = rivals.get(rival, 0) | own
        state.sites[key] = later.sites[key]
    state.rivals = rivals


def join_values(
    first: AbstractValue, first_facts: Facts, second: AbstractValue, second_facts: Facts, widen: bool = False
) -> AbstractValue:
    if first == second or second is UNSET:
        return first
    if first is UNSET:
        return second
    if isinstance(first, NUMBER) and isinstance(second, NUMBER):
        one, two = bounds(first_facts, first), bounds(second_facts, second)
        either = blurred((min(one[0], two[0]), max(one[1], two[1])))
        if not widen:  # the ends of a loop stand for longer runs too
            either.terms[0][0].anchors = partial(anchors, first, first_facts, second, second_facts)
        return either
    if isinstance(first, AbstractPointer) and isinstance(second, AbstractPointer):
        return join_pointers(first, second)
    return None


def join_pointers(first: AbstractPointer, second: AbstractPointer) -> AbstractPointer | None:
    if first.base == second.base:
        return AbstractPointer(first.base, _join_offsets(first.offset, second.offset))
    if isinstance(first.base, AbstractBuffer) and isinstance(second.base, AbstractBuffer):
        memory = first.base.memory if first.base.memory == second.base.memory else ""
        return AbstractPointer(AbstractBuffer(memory), _join_offsets(first.offset, second.offset))
    return None


def _join_offsets(first: Number, second: Number) -> Number:
    return scale(unknown(), 32) if remainder(first, 32) == remainder(second, 32) == 0 else unknown()
