"""What a run found, and the lines that sum it up."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ascinterp.files import Files
from ascinterp.findings import Finding, exit_status
from ascinterp.findings.ledger import Ledger
from ascinterp.findings.text import plural, printable, tally
from ascinterp.verdicts import BAD_CALL, INTERRUPTED, PASSED, UNDECIDED, VERDICTS, uncompared_words

if TYPE_CHECKING:
    from ascinterp.findings.run_baseline import Sighting
    from ascinterp.line_coverage import LineCoverage
    from ascinterp.timing.profile import Profile

MOST_LISTED = 40  # in a longer sweep, launches that pass are only counted


class LaunchSummary(NamedTuple):
    """What is kept of one launch of a case. Its arrays and machine are not."""

    label: str
    status: int
    compared: bool  # some value, with a golden
    words: str
    record: dict[str, Any]


class Starter(NamedTuple):
    """A case file to begin with, when nothing says how to launch."""

    text: str
    path: Path  # where to save it


class BaselineUpdate(NamedTuple):
    path: Path
    case: str  # as the baseline names it
    sightings: set[Sighting]


@dataclass
class RunReport:
    strict: bool = False
    findings: list[Finding] = field(default_factory=list)
    files: Files = field(default_factory=Files)  # the text that was checked
    launches: list[LaunchSummary] = field(default_factory=list)
    program: dict[str, Any] | None = None  # of a file's own main(), as in the JSON
    profile: Profile | None = None
    coverage: LineCoverage | None = None
    baselined: list[Finding] = field(default_factory=list)  # found, and accepted
    baseline_update: BaselineUpdate | None = None
    starter: Starter | None = None
    expect: Sequence[str] = ()  # the rules that the case says a test must find
    remarks: list[str] = field(default_factory=list)
    completed: bool = False  # everything was launched, and ran to its end
    interrupted: bool = False
    stopped: str = ""  # why the run ended early

    # Of an operator's own tests
    faults: list[str] = field(default_factory=list)  # of a test, and not of the operator
    skipped: str = ""  # why none was run
    is_too_large: bool = False

    @property
    def status(self) -> int:
        if self.interrupted:
            return INTERRUPTED
        statuses = (
            exit_status(self.findings, self.strict),
            BAD_CALL * bool(self.faults),
            UNDECIDED * bool(self.skipped),
        )
        return min(filter(None, statuses), default=PASSED)

    def add_records(self, other: RunReport) -> None:
        """Take in the coverage and the baselined findings of another run."""
        if self.coverage and other.coverage:
            self.coverage.merge(other.coverage)
        if self.baseline_update and other.baseline_update:
            self.baseline_update.sightings.update(other.baseline_update.sightings)
        self.coverage = self.coverage or other.coverage
        self.baseline_update = self.baseline_update or other.baseline_update
        self.baselined = Ledger([*self.baselined, *other.baselined]).findings

    def summary(self) -> str:
        """A line for each launch, the remarks, and the verdict."""
        at_fault = f"{plural(len(self.faults), 'test')} at fault" * bool(self.faults)
        found = tally(self.findings) or ("no new findings" if self.baselined else "no findings")
        found += f" ({len(self.baselined):,} in the baseline)" * bool(self.baselined)
        parts = [self.stopped, at_fault, found, self._uncompared()]
        if self.skipped:
            parts = [f"nothing was run: {self.skipped}"]
        if len(self.launches) > 1:
            passed = sum(not launch.status for launch in self.launches)
            parts.insert(0, f"{passed:,} of {len(self.launches):,} launches passed")
        last = f"{VERDICTS[self.status].styled()}: {'; '.join(filter(None, parts))}"
        faults = (f"{VERDICTS[BAD_CALL].styled()}: {printable(fault)}" for fault in self.faults)
        return "\n".join([*faults, *self._launch_lines(), *map(printable, self.remarks), last])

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
