"""Judges a run as a test. The case of a faulty kernel names the rules that must be found."""

from ascinterp.errors import UsageError
from ascinterp.findings import exit_status
from ascinterp.findings.tables import rule_tables
from ascinterp.lint_rules.registry import all_rules
from ascinterp.session.report import RunReport
from ascinterp.suggest import suggest
from ascinterp.verdicts import FAILED, PASSED


def status_as_test(report: RunReport) -> int:
    if not report.expect:
        return report.status
    known = [*rule_tables(), *(name for rule in all_rules() for name in rule.names)]
    for name in report.expect:
        if name not in known:
            raise UsageError(f"`expect`: there is no rule `{name}`{suggest(name, known)}")
    allowed = {*report.expect, "golden-mismatch"}  # wrong outputs follow most faults
    others = [finding for finding in report.findings if finding.rule not in allowed]
    is_found = set(report.expect) <= {finding.rule for finding in report.findings}
    return exit_status(others, report.strict) or (PASSED if is_found else FAILED)
