"""The one place that folds, demotes, silences and baselines findings."""

from collections import Counter
from collections.abc import Callable, Container, Hashable, Iterable, Mapping
from dataclasses import replace
from typing import Literal, NamedTuple, get_args

from ascinterp.files import Files
from ascinterp.findings.baseline import Baseline, KnownFinding
from ascinterp.findings.finding import Finding, Location, Severity
from ascinterp.findings.nolint import has_nolint
from ascinterp.findings.tables import Trait, exemptions, rules_with

Level = Severity | Literal["off"]  # what a configuration's [rules] may give a rule
SilenceReason = Literal["off", "excluded", "nolint", "baseline"]


class Silenced(NamedTuple):
    finding: Finding
    reason: SilenceReason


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
        self.silenced: list[Silenced] = []  # what the user has accepted, and how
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
            exemption = exemptions()[finding.exemption]
            finding = replace(finding, severity=exemption.severity, rule=exemption.reported_as or finding.rule)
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

    def fold_by_line(self) -> None:
        """Keep the worst finding of each rule on each line, and put them in the order of the source."""
        by_severity = sorted(self._entries, key=lambda line: get_args(Severity).index(line.severity))
        worst = {(line.rule, line.file, line.line): line for line in reversed(by_severity)}
        ordered = sorted(worst.values(), key=lambda line: (self._entries[line][0].location, line.rule))
        self._entries = {line: self._entries[line] for line in ordered}

    def apply_levels(self, levels_in: Callable[[str], Mapping[str, Level]]) -> None:
        """Give each finding the level that the user chose for its rule in its file. That outranks an exemption."""
        entries, self._entries = self._entries, {}
        for finding, symptoms in entries.values():
            level = levels_in(finding.file).get(finding.rule)
            if level == "off":
                self.silenced.append(Silenced(finding, "off"))
            else:
                self.add(replace(finding, severity=level, exemption="") if level else finding, symptoms)

    def apply_comments(self, files: Files) -> None:
        self.silence("nolint", lambda finding: has_nolint(finding, files))

    def apply_baselines(self, baseline_of: Callable[[str], Baseline | None], but: Container[str] = ()) -> None:
        """An entry of a file's baseline answers for one finding, unless its rule is in `but`."""
        used: Counter[tuple[Baseline, KnownFinding]] = Counter()

        def is_known(finding: Finding) -> bool:
            if finding.rule in but or not (baseline := baseline_of(finding.file)):
                return False
            entry = baseline.entry_for(finding)
            used[baseline, entry] += 1
            return used[baseline, entry] <= baseline.entries[entry]

        self.silence("baseline", is_known)

    def silence(self, reason: SilenceReason, applies: Callable[[Finding], bool]) -> None:
        for line, (finding, symptoms) in list(self._entries.items()):
            if self._explained.isdisjoint(symptoms) and applies(finding):
                self.silenced.append(Silenced(finding, reason))
                del self._entries[line]
