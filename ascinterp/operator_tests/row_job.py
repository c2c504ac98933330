"""Launches a row as a case, and judges it by the row's own tolerances."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ascinterp.cases.case import SweepPoint
from ascinterp.cases.expectation import Expectation
from ascinterp.cases.inputs import Inputs
from ascinterp.cases.job import Job, LaunchResult
from ascinterp.findings import Finding
from ascinterp.golden.compare import Comparison
from ascinterp.golden.patterns import Describer
from ascinterp.golden.slabs import OnCompared
from ascinterp.machine.events import Observer
from ascinterp.operator_tests.row_case import RowGolden
from ascinterp.operator_tests.tolerances import unstated


@dataclass(frozen=True)
class RowJob(Job):
    golden: RowGolden

    def expectation(self, inputs: Inputs) -> Expectation:
        """A tolerance under which zeros would pass gives way to the usual one. A row may well test NaN alone."""
        expectation = Expectation(self.case, inputs)
        expectation.tolerances |= self.golden.tolerances
        for name in expectation.golden.values:
            if expectation.lets_zeros_pass(name):
                expectation.tolerances[name] = unstated(inputs.arrays[name].dtype)
        return expectation

    def launch(
        self,
        point: SweepPoint,
        observers: Sequence[Observer] = (),
        describers: Sequence[Describer] = (),
        inputs: Inputs | None = None,
        on_compared: OnCompared | None = None,
    ) -> LaunchResult:
        outcome = super().launch(point, observers, describers, inputs, on_compared)
        differing = [each for each in outcome.comparisons if each.differing]
        doubts = [self._doubt(comparison) for comparison in differing]
        if differing and all(doubts):
            outcome.findings = [_undecided(finding, doubts[0]) for finding in outcome.findings]
        outcome.findings = [*outcome.findings, *self.golden.about_shapes]
        if self.golden.gap:
            outcome.findings = [*outcome.findings, self.golden.gap]
        return outcome

    def _doubt(self, comparison: Comparison) -> str:
        if (comparison.unwritten & comparison.covered).any():
            return ""
        stated = self.golden.tolerances[comparison.name]
        if stated != comparison.tolerance and not replace(comparison, tolerance=stated).differing:
            return "it is within the row's tolerance, but so would zeros be"
        return self.golden.doubt


def _undecided(finding: Finding, doubt: str) -> Finding:
    if finding.rule != "golden-mismatch" or "differs from its golden" not in finding.message:
        return finding
    return replace(finding, rule="unsupported", severity="note", help=f"this is no verdict: {doubt}")
