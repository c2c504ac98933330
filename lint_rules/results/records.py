"""A report as plain JSON values, and back."""

from typing import Any

from ascinterp.findings import Finding, Location, Related
from ascinterp.lint_rules.coverage import KernelCoverage, Shortfall
from ascinterp.lint_rules.operators import Choice
from ascinterp.lint_rules.report import Report


def as_record(report: Report) -> dict[str, object]:
    """Of one source, so nothing in it is skipped or baselined yet."""
    return {
        "findings": [vars(finding) for finding in report.findings],
        "coverage": list(report.coverage.items()),
        "shortfalls": list(report.shortfalls.items()),
        "kernels": list(report.kernels.items()),
        "operators": report.operators,
        "files": sorted(report.files),
        "partly_checked": sorted(report.partly_checked),
        "checked_calls": sorted(report.checked_calls),
    }


def report_from(record: dict[str, Any]) -> Report:
    return Report(
        findings=[_finding(fields) for fields in record["findings"]],
        coverage={Location(*place): reason for place, reason in record["coverage"]},
        shortfalls={Location(*place): _shortfall(*fields) for place, fields in record["shortfalls"]},
        kernels={Location(*place): _kernel(*fields) for place, fields in record["kernels"]},
        operators=[Choice(*fields) for fields in record["operators"]],
        files=set(record["files"]),
        partly_checked=set(record["partly_checked"]),
        checked_calls={Location(*place) for place in record["checked_calls"]},
    )


def _finding(fields: dict[str, Any]) -> Finding:
    nested: dict[str, Any] = {
        "location": Location(*fields["location"]),
        "related": tuple(Related(Location(*place), *rest) for place, *rest in fields["related"]),
        "buffers": tuple(fields["buffers"]),
        "stack": tuple(Location(*place) for place in fields["stack"]),
    }
    return Finding(**fields | nested)


def _shortfall(function: str, reason: str, cause: str, place: list[Any]) -> Shortfall:
    return Shortfall(function, reason, cause, Location(*place))


def _kernel(name: str, reason: str, shortfall: list[Any] | None) -> KernelCoverage:
    return KernelCoverage(name, reason, _shortfall(*shortfall) if shortfall else None)
