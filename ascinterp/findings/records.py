"""Findings as the records of `--format json`."""

from typing import Any

from ascinterp.findings.finding import Finding


def as_record(finding: Finding) -> dict[str, Any]:
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        "message": finding.message,
        **finding.location._asdict(),
        "label": finding.label,
        "context": finding.context,
        "related": [
            {"message": related.message, **related.location._asdict(), "context": related.context}
            for related in finding.related
        ],
        "help": finding.help,
        "detail": finding.detail,
    }
