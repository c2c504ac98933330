"""What lint found, and how much it could check."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from ascinterp.findings import Finding, Location
from ascinterp.lint_rules.coverage import CHECKED, Coverage, KernelCoverage, combine, combine_kernels
from ascinterp.lint_rules.operators import Choice
from ascinterp.verdicts import FAILED, PASSED, UNDECIDED


class SkippedPath(NamedTuple):
    path: str
    reason: str  # "excluded", "operator-tests", "no-device-code" or "no-source"


@dataclass
class Report:
    findings: list[Finding] = field(default_factory=list)
    coverage: Coverage = field(default_factory=dict)
    files: set[str] = field(default_factory=set)  # real paths of all that was read, headers included
    baselined: int = 0
    operators: list[Choice] = field(default_factory=list)
    kernels: dict[Location, KernelCoverage] = field(default_factory=dict)
    partly_checked: set[str] = field(default_factory=set)  # real paths of the files that may hold more findings
    skipped: list[SkippedPath] = field(default_factory=list)
    has_checked_calls: bool = False  # some SDK call was checked, if only in a function that has gaps

    def add(self, other: "Report") -> None:
        self.findings += other.findings
        combine(self.coverage, other.coverage)
        combine_kernels(self.kernels, other.kernels.items())
        self.files |= other.files
        self.has_checked_calls |= other.has_checked_calls
        self.partly_checked |= other.partly_checked
        self.operators += [choice for choice in other.operators if choice not in self.operators]

    @property
    def functions(self) -> Counter[str]:
        """How many device functions were checked, and how many were not for each reason."""
        return Counter(self.coverage.values())

    @property
    def unchecked_kernels(self) -> dict[Location, KernelCoverage]:
        return {place: kernel for place, kernel in sorted(self.kernels.items()) if kernel.reason != CHECKED}

    def status(self, strict: bool = False) -> int:
        failing = ("error", "warning") if strict else ("error",)
        if any(finding.severity in failing for finding in self.findings):
            return FAILED
        has_checked = self.functions[CHECKED] or self.has_checked_calls
        return UNDECIDED if self.unchecked_kernels and (strict or not has_checked) else PASSED
