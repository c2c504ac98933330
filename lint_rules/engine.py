"""Runs every rule on one parsed source."""

from collections.abc import Iterable

from ascinterp import ir
from ascinterp.findings import Finding
from ascinterp.lint_rules.analysis.index import Index
from ascinterp.lint_rules.analysis.run import Run
from ascinterp.lint_rules.analysis.sdk import Sdk
from ascinterp.lint_rules.coverage import Coverage, coverage_of
from ascinterp.lint_rules.program import Program
from ascinterp.lint_rules.registry import all_rules

SEVERITIES = ("error", "warning", "note")


def check_program(program: Program) -> tuple[list[Finding], Coverage]:
    rules = [rule(program) for rule in all_rules()]
    observers = [Sdk(), *rules]
    index = Index(op for observer in observers for op in observer.balances)
    findings: list[Finding] = []
    unfinished: set[ir.Function] = set()
    for entry in program.entries:
        run = Run(entry.function, entry.core, program.chip, index, observers)
        findings += run.findings()
        if not run.is_complete:
            unfinished.update(program.reached_from([entry.function]))
            message = f"`{entry.function.name}` has too many paths, so its flags and queues were not checked"
            findings.append(Finding("limit", "note", message, entry.function.location))
    for rule in rules:
        findings += rule.check()
    return distinct(findings), coverage_of(program, unfinished)


def distinct(findings: Iterable[Finding]) -> list[Finding]:
    """In source order, and one for each rule and line, however many instantiations, cores or sources share it."""
    by_place: dict[tuple[str, str, int], Finding] = {}
    for finding in sorted(findings, key=lambda finding: SEVERITIES.index(finding.severity)):
        by_place.setdefault((finding.rule, finding.file, finding.line), finding)
    return sorted(by_place.values(), key=lambda finding: finding.location)
