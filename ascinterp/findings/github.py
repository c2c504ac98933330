"""Findings as workflow commands, which GitHub Actions shows as annotations on a pull request."""

from collections.abc import Sequence

from ascinterp.files import Files
from ascinterp.findings.finding import Finding
from ascinterp.findings.text import character_column, printable, short_path

LEVELS = {"error": "error", "warning": "warning", "note": "notice"}
_IN_MESSAGE = {ord("%"): "%25", ord("\n"): "%0A"}
_IN_PROPERTY = _IN_MESSAGE | {ord(":"): "%3A", ord(","): "%2C"}


def render(findings: Sequence[Finding], files: Files) -> str:
    return "\n".join(_command(finding, files) for finding in findings)


def _command(finding: Finding, files: Files) -> str:
    column = finding.column and character_column(finding.location, files)
    properties = {"file": short_path(finding.file), "line": finding.line, "col": column, "title": finding.rule}
    listed = ",".join(
        f"{key}={printable(str(value)).translate(_IN_PROPERTY)}" for key, value in properties.items() if value
    )
    related = (f"{short_path(str(each.location))}: {each.message}" for each in finding.related)
    lines = (finding.message, finding.context, *related, finding.detail, finding.help and f"help: {finding.help}")
    message = printable("\n".join(filter(None, lines))).translate(_IN_MESSAGE)
    return f"::{LEVELS[finding.severity]} {listed}::{message}"
