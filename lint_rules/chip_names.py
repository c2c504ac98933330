"""Says on which chip a finding holds, for a source that is built for several."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

from ascinterp.findings import Finding
from ascinterp.lint_rules.report import Report


def with_chips_named(reports: Mapping[str, Report]) -> Iterator[Report]:
    """`reports` has one for each chip."""
    chips: dict[tuple[object, ...], list[str]] = defaultdict(list)
    for chip, report in reports.items():
        for fault in dict.fromkeys(map(_fault, report.findings)):
            chips[fault].append(chip)

    def named(finding: Finding) -> Finding:
        where = f"on {' and '.join(chips[_fault(finding)])}"
        return replace(finding, context=f"{where}, {finding.context}" if finding.context else where)

    for chip, report in reports.items():
        kernels = dict(report.kernels)
        for place, kernel in report.kernels.items():
            if shortfall := kernel.shortfall:
                kernels[place] = kernel._replace(shortfall=shortfall._replace(cause=f"on {chip}, {shortfall.cause}"))
        yield replace(report, findings=list(map(named, report.findings)), kernels=kernels)


def _fault(finding: Finding) -> tuple[object, ...]:
    return finding.rule, finding.severity, finding.file, finding.line
