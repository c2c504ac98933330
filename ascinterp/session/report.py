"""What a run found, and the lines that sum it up."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ascinterp.files import Files
from ascinterp.findings import Finding, exit_status
from ascinterp.findings.text import printable, tally
from ascinterp.golden.report import match_line
from ascinterp.verdicts import INTERRUPTED, VERDICTS, uncompared_words

if TYPE_CHECKING:
    from ascinterp.cases.job import Outcome
    from ascinterp.timing.profile import Profile

MOST_LISTED = 40  # in a longer sweep, launches that pass are only counted


class LaunchSummary(NamedTuple):
    """What is kept of one launch of a case. Its arrays and machine are not."""

    label: str
    status: int
    compared: bool  # some value, with a golden
    words: str
    record: dict[str, Any]

    @classmethod
    def of(cls, kernel: str, outcome: Outcome, strict: bool) -> LaunchSummary:
        status = exit_status(outcome.findings, strict)
        record = {
            "kernel": kernel,
            "sizes": outcome.inputs.sizes,
            "blocks": outcome.inputs.blocks,
            "status": status,
            "completed": outcome.machine.completed,
            "outputs": [comparison.as_record() for comparison in outcome.comparisons],
        }
        compared = any(comparison.compared for comparison in outcome.comparisons)
        return cls(outcome.point.label, status, compared, _words(outcome, compared, strict), record)


class Starter(NamedTuple):
    """A case file to begin with, when nothing says how to launch."""

    text: str
    path: Path  # where to save it


@dataclass
class RunReport:
    strict: bool = False
    findings: list[Finding] = field(default_factory=list)
    files: Files = field(default_factory=Files)  # the text that was checked
    launches: list[LaunchSummary] = field(default_factory=list)
    program: dict[str, Any] | None = None  # of a file's own main(), as in the JSON
    profile: Profile | None = None
    starter: Starter | None = None
    expect: Sequence[str] = ()  # the rules that the case says a test must find
    remarks: list[str] = field(default_factory=list)
    completed: bool = False  # everything was launched, and ran to its end
    interrupted: bool = False
    stopped: str = ""  # why the run ended early

    @property
    def status(self) -> int:
        return INTERRUPTED if self.interrupted else exit_status(self.findings, self.strict)

    def summary(self) -> str:
        """A line for each launch, the remarks, and the verdict."""
        parts = [self.stopped, tally(self.findings) or "no findings", self._uncompared()]
        if len(self.launches) > 1:
            passed = sum(not launch.status for launch in self.launches)
            parts.insert(0, f"{passed:,} of {len(self.launches):,} launches passed")
        last = f"{VERDICTS[self.status].styled()}: {'; '.join(filter(None, parts))}"
        return "\n".join([*self._launch_lines(), *map(printable, self.remarks), last])

    def _uncompared(self) -> str:
        if self.program:
            return f"{uncompared_words(1, 1)} by ascinterp"
        return uncompared_words(sum(not launch.compared for launch in self.launches), len(self.launches))

    def _launch_lines(self) -> list[str]:
        if len(self.launches) == 1:
            return [self.launches[0].words]
        listed = [launch for launch in self.launches if launch.status or len(self.launches) <= MOST_LISTED]
        label_width = max((len(launch.label) for launch in listed), default=0)
        width = max((len(VERDICTS[launch.status].word) for launch in listed), default=0)
        return [f"{VERDICTS[each.status].styled(width)}  {each.label:{label_width}}  {each.words}" for each in listed]


def _words(outcome: Outcome, compared: bool, strict: bool) -> str:
    """One launch in a line: what it found, what it compared, and what it did not."""
    failing = [f for f in outcome.findings if exit_status([f], strict)]
    parts = [", ".join(dict.fromkeys(f.rule for f in failing if f.rule != "golden-mismatch" or f.severity != "error"))]
    for comparison in outcome.comparisons:
        if comparison.differing:
            counts = f"{comparison.differing:,} of {comparison.compared:,}"
            parts.append(f"`{comparison.name}` differs in {counts} ({comparison.tolerance})")
        elif comparison.compared:
            parts.append(match_line(comparison))
    if not compared:
        why = "the outputs are empty" if outcome.comparisons else "there is no golden"
        parts.append(f"nothing was compared: {why if outcome.machine.completed else 'the kernel did not end'}")
    elif outcome.uncompared:
        parts.append(f"not compared: {', '.join(f'`{name}`' for name in outcome.uncompared)}")
    return "; ".join(filter(None, parts))
