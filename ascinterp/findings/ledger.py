"""The one place that folds, hides and demotes findings."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import NamedTuple

from ascinterp.findings.finding import Finding, Location
from ascinterp.findings.tables import Trait, exemptions, rules_with


class _Line(NamedTuple):
    """What makes two findings the same."""

    rule: str
    severity: str
    file: str
    line: int


class Ledger:
    """Findings in the order that they came. Repeats on one line, across iterations, cores or launches, fold."""

    def __init__(self, findings: Iterable[Finding] = ()) -> None:
        self._entries: dict[_Line, tuple[Finding, tuple[Hashable, ...]]] = {}
        self._explained: set[Hashable] = set()
        for finding in findings:
            self.add(finding)

    @property
    def findings(self) -> list[Finding]:
        return [finding for finding, symptoms in self._entries.values() if self._explained.isdisjoint(symptoms)]

    @property
    def is_empty(self) -> bool:
        """Nothing was added, not even a symptom."""
        return not self._entries

    def add(self, finding: Finding, unless: Iterable[Hashable] = ()) -> None:
        """The finding is hidden if any symptom in `unless` is explained, now or later.

        One that claims an exemption takes the severity that exemptions.toml gives.
        """
        if finding.exemption:
            finding = replace(finding, severity=exemptions()[finding.exemption].severity)
        line = _Line(finding.rule, finding.severity, finding.file, finding.line)
        self._entries.setdefault(line, (finding, (*unless, finding.rule, line)))

    def explain(self, *symptoms: Hashable) -> None:
        """Their cause has a finding of its own."""
        self._explained.update(symptoms)

    def explain_line(self, rule: str, location: Location) -> None:
        """An error of this rule on this line is a symptom."""
        self.explain(_Line(rule, "error", location.file, location.line))

    def explain_rules(self, trait: Trait) -> None:
        """Every finding of the rules with this trait is a symptom."""
        self.explain(*rules_with(trait))

    def is_explained(self, symptom: Hashable) -> bool:
        return symptom in self._explained

    def errors(self, trait: Trait) -> list[Finding]:
        """The errors of the rules with this trait."""
        return [each for each in self.findings if each.severity == "error" and each.rule in rules_with(trait)]
