"""Says on which chip a finding or a gap holds, for a source that is built for several."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

from ascinterp.findings import Finding, Location
from ascinterp.lint_rules.coverage import TEMPLATE, Shortfall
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

    # A function is checked only if it is on every chip. One that a chip does not instantiate is not built for it.
    gaps: dict[Location, Shortfall] = {}
    for chip, report in reports.items():
        for place, shortfall in report.unchecked_functions.items():
            if shortfall.reason != TEMPLATE:
                gaps.setdefault(place, _on(chip, shortfall))
    for chip, report in reports.items():
        kernels = {
            place: kernel._replace(shortfall=kernel.shortfall and _on(chip, kernel.shortfall))
            for place, kernel in report.kernels.items()
        }
        yield replace(
            report,
            findings=list(map(named, report.findings)),
            kernels=kernels,
            coverage=report.coverage | {place: shortfall.reason for place, shortfall in gaps.items()},
            shortfalls=report.shortfalls | gaps,
        )


def _on(chip: str, shortfall: Shortfall) -> Shortfall:
    return shortfall._replace(cause=f"on {chip}, {shortfall.cause}")


def _fault(finding: Finding) -> tuple[object, ...]:
    return finding.rule, finding.severity, finding.file, finding.line
