"""A cross-core wait needs some core to set its flag, and a set needs some core to wait for it."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from ascinterp.findings import Finding
from ascinterp.frontend.facts import Cores
from ascinterp.lint_rules.analysis.facts import static_bounds
from ascinterp.lint_rules.analysis.state import LintSite, PathState
from ascinterp.lint_rules.analysis.step import Step, finding_at, related_at
from ascinterp.lint_rules.analysis.values import ANY, Interval
from ascinterp.lint_rules.analysis.walk import PathWalk
from ascinterp.lint_rules.program import Program, Rule
from ascinterp.spec.chips import CROSS_CORE_IDS

BETWEEN_KINDS = (2, 4)


class CrossCoreUse(NamedTuple):
    core: str
    mode: int | None
    ids: Interval
    site: LintSite
    is_sure: bool  # reached without a guess, so on both of a block's vector cores

    def may_have(self, id: int) -> bool:
        low, high = self.ids
        return high - low >= CROSS_CORE_IDS or any(
            each % CROSS_CORE_IDS == id % CROSS_CORE_IDS for each in range(int(low), int(high) + 1)
        )

    def may_release_second_core(self, id: int) -> bool:
        return self.mode != 4 or self.ids[0] <= id + CROSS_CORE_IDS <= self.ids[1]

    def reaches(self, core: str) -> bool:
        return self.mode is None or not core or (self.core != core) == (self.mode in BETWEEN_KINDS)


class CrossCoreFlags(Rule):
    names = ("wait-without-set", "flag-leak")
    watches = ("cross_core.",)

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        # By kernel, so that its cube and vector parses meet.
        self.runs: dict[str, list[PathWalk]] = {}
        self.sets: dict[str, dict[CrossCoreUse, None]] = {}
        self.waits: dict[str, dict[CrossCoreUse, None]] = {}

    def start(self, run: PathWalk, state: PathState) -> None:
        if run.is_kernel:
            self.runs.setdefault(run.entry.qualified_name, []).append(run)

    def visit(self, step: Step) -> None:
        run, mode = step.run, step.value("mode")
        if step.op == "cross_core.SyncAll":
            return
        ids = static_bounds(step.number("id")) if "id" in step.call.arguments else ANY
        signal = CrossCoreUse(
            run.core, mode if isinstance(mode, int) else None, ids, step.site, not step.state.doubtful
        )
        if step.op == "cross_core.CrossCoreWaitFlag":
            self.waits.setdefault(run.entry.qualified_name, {})[signal] = None
        else:
            self.sets.setdefault(run.entry.qualified_name, {})[signal] = None

    def check(self) -> Iterator[Finding]:
        for kernel, runs in self.runs.items():
            if any(run.met_opaque or not run.is_complete for run in runs):
                continue
            sets = sorted(self.sets.get(kernel, ()), key=lambda each: each.site.location)
            has_pairs = self.program.facts(runs[0].entry).declared_cores == Cores(1, 2)
            waits = list(self.waits.get(kernel, ()))
            hangs = (_fault(wait, sets, has_pairs) for wait in waits)
            yield from islice(filter(None, chain(hangs, (_leak(each, waits) for each in reversed(sets)))), 1)


def _leak(signal: CrossCoreUse, waits: list[CrossCoreUse]) -> Finding | None:
    id = signal.ids[0]
    if id != signal.ids[1] or any(signal.reaches(wait.core) and wait.may_have(int(id)) for wait in waits):
        return None
    message = f"no core waits for cross-core flag {id}, so it is still set when the kernel ends"
    return finding_at(signal.site, "flag-leak", message, help="add CrossCoreWaitFlag on the core that uses the data")


def _fault(wait: CrossCoreUse, sets: list[CrossCoreUse], has_pairs: bool) -> Finding | None:
    if wait.ids[0] != wait.ids[1]:
        return None
    id = int(wait.ids[0])
    sets = [each for each in sets if each.reaches(wait.core)]
    matching = [each for each in sets if each.may_have(id)]
    if not matching:
        message = f"no core sets cross-core flag {id} for this one, so the kernel hangs"
        advice = f"add CrossCoreSetFlag with id {id} on the core that produces the data"
    elif (
        has_pairs
        and wait.core == "vector"
        and wait.is_sure
        and not any(s.may_release_second_core(id) for s in matching)
    ):
        message = f"cross-core flag {id} is never set for the second vector core, so the kernel hangs"
        advice = f"in mode 4 the cube core sets each vector core's flag apart: set id {id + CROSS_CORE_IDS} as well"
    else:
        return None
    known = dict.fromkeys((each.site, each.ids[0]) for each in matching or sets if each.ids[0] == each.ids[1])
    related = tuple(related_at(site, f"this sets flag {other}") for site, other in islice(known, 2))
    return finding_at(wait.site, "wait-without-set", message, label="waits for ever", related=related, help=advice)
