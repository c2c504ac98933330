"""SetFlag and WaitFlag must alternate on each flag, and leave it clear."""

from collections.abc import Callable, Sequence
from functools import reduce
from operator import or_

from ascinterp.findings import Finding
from ascinterp.lint_rules.analysis.facts import bounds
from ascinterp.lint_rules.analysis.state import EVERY_CHANNEL, LintSite, PathState
from ascinterp.lint_rules.analysis.step import Step, finding_at, related_at
from ascinterp.lint_rules.analysis.values import AbstractValue, Linear, Number, subtract
from ascinterp.lint_rules.analysis.verdicts import AT_END, PathFault
from ascinterp.lint_rules.analysis.walk import PathWalk
from ascinterp.lint_rules.program import Rule
from ascinterp.spec.chips import EVENT_IDS

SETS = ("sync.SetFlag", "sync.set_flag")
WAITS = ("sync.WaitFlag", "sync.wait_flag")


def event_of(step: Step) -> str | None:
    """Such as "MTE2_V", however the call spells it."""
    if "event" in step.call.statics:
        return step.enumerator("event")
    source, target = step.enumerator("source"), step.enumerator("target")
    return f"{source.removeprefix('PIPE_')}_{target.removeprefix('PIPE_')}" if source and target else None


class FlagRule(Rule):
    """A channel is an event, and has a status for each id that is set."""

    names = ("wait-without-set", "flag-leak", "flag-set-twice")
    balances = SETS + WAITS
    watches = (*balances, "tpipe.New", "tpipe.Destroy")
    takes_turns = True

    def visit(self, step: Step) -> None:
        if step.op.startswith("tpipe."):
            step.state.forget("M_MTE1")  # on a cube core, a TPipe sets and waits for these itself
            return
        state, event, id = step.state, event_of(step), step.number("id")
        if event is None:
            state.forget(EVERY_CHANNEL)
            return
        if event in state.already_failed or not self._exists(step.run.core, event) or not step.run.turn.follows(event):
            return
        if isinstance(id, int) and not 0 <= id < EVENT_IDS:  # its row reports that
            state.forget(event)
        elif step.op in SETS:
            self._set(step, event, id)
        else:
            self._wait(step, event, id)

    def finish(self, run: PathWalk, state: PathState) -> None:
        leaks: dict[str, list[AbstractValue]] = {}
        flags = [key for key in state.status if isinstance(key[0], str)]
        for event, id in sorted(flags, key=lambda key: -state.sites[key][0]):
            # Code that was not checked may wait later, as in a destructor.
            if isinstance(event, str) and not state.is_untracked(event) and run.turn.follows(event):
                leaks.setdefault(event, []).append(id)
        spoiled = state.already_failed
        for event, ids in leaks.items():
            time, site = state.sites[event, ids[0]]
            others = [(id, state.sites[event, id][1]) for id in ids[1:]]
            rivals = state.rivals_for((event, ids[0]))
            own = state.points & ~reduce(or_, rivals.values(), 0)
            faults = [PathFault((AT_END, -time), _leak(event, ids[0], site, others), own, spoiled)]
            for where, points in rivals.items():
                faults.append(PathFault((AT_END, 0), _leak(event, ids[0], where, []), points, spoiled))
            run.verdicts.fail_apart(state, event, faults)

    def _exists(self, core: str, event: str) -> bool:
        """The SDK drops an event that names a pipe which this core lacks. One within a pipe is only a barrier."""
        source, _, target = event.partition("_")
        return source != target and all(self.program.chip.can_sync(core, pipe) for pipe in (source, target))

    def _set(self, step: Step, event: str, id: Number) -> None:
        if (event, id) not in step.state.status:
            step.set_status(event, id, "set")
            return
        _, earlier = step.state.sites[event, id]
        is_same_line = earlier.location == step.site.location
        finding = step.finding(
            "flag-set-twice",
            f"{_name(event, id)} is set again before anything waits for it",
            label="set here a second time" if is_same_line else "set again here",
            related=() if is_same_line else (related_at(earlier, "first set here"),),
            help=f"put {step.site.dialect.wait_call(event, _id(id))} between the two, "
            "or give each buffer its own event id",
            missing_code=_code(step.site, step.site.dialect.wait_call, event, [id]),
        )
        step.fail(event, finding)

    def _wait(self, step: Step, event: str, id: Number) -> None:
        state = step.state
        if state.status.pop((event, id), None):
            if isinstance(id, int):
                state.sites[event, ("waited", id)] = step.run.steps, step.site
            else:
                del state.sites[event, id]  # there is no end to the number of such ids
            return
        others = [other for channel, other in state.status if channel == event]
        if state.is_untracked(event) or any(_may_be_equal(state, id, other) for other in others):
            state.forget(event)
            return
        related = [related_at(state.sites[event, other][1], f"this sets {_name(event, other)}") for other in others]
        if waited := state.sites.get((event, ("waited", id))):
            related = [related_at(waited[1], "the last set was used up here")] if waited[1] != step.site else []
        finding = step.finding(
            "wait-without-set",
            f"nothing sets {_name(event, id)} before this wait, so the kernel hangs",
            label="waits for ever",
            related=tuple(related[:2]),
            help=f"put {step.site.dialect.set_call(event, _id(id))} "
            f"after the {event.partition('_')[0]} work that this waits for;\n"
            "a flag that releases a buffer in a loop is also set once before the loop",
            missing_code=_code(step.site, step.site.dialect.set_call, event, [id]),
        )
        step.fail(event, finding)


def _leak(event: str, id: AbstractValue, site: LintSite, others: list[tuple[AbstractValue, LintSite]]) -> Finding:
    return finding_at(
        site,
        "flag-leak",
        f"{_name(event, id)} is still set when the kernel ends",
        label="set here, and never waited for",
        related=tuple(related_at(where, f"so is {_name(event, other)}") for other, where in others),
        help=f"add {site.dialect.wait_call(event, _id(id))} before the kernel ends on this path",
        missing_code=_code(site, site.dialect.wait_call, event, [id, *(other for other, _ in others)]),
    )


def _may_be_equal(state: PathState, id: Number, other: AbstractValue) -> bool:
    assert isinstance(other, int | Linear)
    low, high = bounds(state.facts, subtract(id, other))
    return low <= 0 <= high


def _code(site: LintSite, call: Callable[[str, int], str], event: str, ids: Sequence[AbstractValue]) -> str:
    return site.dialect.statements(*(call(event, id) for id in ids if isinstance(id, int)))


def _name(event: str, id: AbstractValue) -> str:
    return f"flag {event} id {id}" if isinstance(id, int) else f"a {event} flag"


def _id(id: AbstractValue) -> int | str:
    return id if isinstance(id, int) else "id"
