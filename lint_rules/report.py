"""What lint found, and how much it could check."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from ascinterp.findings import Finding, Location
from ascinterp.lint_rules.coverage import CHECKED, Coverage, KernelCoverage, Shortfall, combine, combine_kernels
from ascinterp.lint_rules.operators import Choice
from ascinterp.verdicts import FAILED, PASSED, UNDECIDED


class SkippedPath(NamedTuple):
    path: str
    reason: str  # "excluded", "operator-tests", "not-built", "kernel-in-header", "no-device-code" or "no-source"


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
    checked_calls: set[Location] = field(default_factory=set)  # of the SDK, in functions that have gaps
    shortfalls: dict[Location, Shortfall] = field(default_factory=dict)  # by where each function is defined

    def add(self, other: "Report") -> None:
        self.findings += other.findings
        combine(self.coverage, other.coverage)
        for place, shortfall in other.shortfalls.items():
            if place not in self.shortfalls or self.shortfalls[place].reason != self.coverage[place]:
                self.shortfalls[place] = shortfall
        combine_kernels(self.kernels, other.kernels.items())
        self.files |= other.files
        self.checked_calls |= other.checked_calls
        self.partly_checked |= other.partly_checked
        self.operators += [choice for choice in other.operators if choice not in self.operators]

    @property
    def functions(self) -> Counter[str]:
        """How many device functions were checked, and how many were not for each reason."""
        return Counter(self.coverage.values())

    @property
    def unchecked_functions(self) -> dict[Location, Shortfall]:
        return {place: self.shortfalls[place] for place, why in sorted(self.coverage.items()) if why != CHECKED}

    @property
    def unchecked_kernels(self) -> dict[Location, KernelCoverage]:
        return {place: kernel for place, kernel in sorted(self.kernels.items()) if kernel.reason != CHECKED}

    def status(self, strict: bool = False) -> int:
        failing = ("error", "warning") if strict else ("error",)
        if any(finding.severity in failing for finding in self.findings):
            return FAILED
        has_checked = self.functions[CHECKED] or self.checked_calls
        return UNDECIDED if self.unchecked_kernels and (strict or not has_checked) else PASSED
