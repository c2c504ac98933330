"""Rewords a launch's findings for an author who sees only the epilogue."""

from ascinterp.findings import Finding
from ascinterp.machine.machine import Machine


def explained(finding: Finding, machine: Machine, accumulator: int) -> Finding:
    return finding
