"""The part of a baseline that `run` and `test` record: faults that a run goes past, and accepts."""

from collections import Counter, defaultdict
from collections.abc import Collection, Container, Iterable

from ascinterp.findings.baseline import Baseline, KnownFinding, KnownRunFinding
from ascinterp.findings.finding import NO_VERDICT, Finding
from ascinterp.findings.tables import rules_with

# These say that the results are wrong, which is what a baseline is there to let us see.
WRONG_RESULTS = ("golden-mismatch", "host-failed")

Sighting = tuple[KnownRunFinding, int]  # with its line, which tells equal lines of a file apart


def can_be_baselined(finding: Finding) -> bool:
    never = (*NO_VERDICT, *WRONG_RESULTS, *rules_with("rejected"))
    return finding.severity != "note" and finding.rule not in never


class KnownFaults:
    """Tells which findings of one run the baseline lists. While it is being updated, that is all that it may list."""

    def __init__(self, baseline: Baseline, is_updating: bool = False, but: Container[str] = ()) -> None:
        self.baseline = baseline
        self.is_updating, self._but = is_updating, but
        self._listed: Counter[tuple[KnownFinding, str]] = Counter()  # how many lines, whichever case recorded them
        for entry, count in baseline.run_entries.items():
            key = KnownFinding(entry.file, entry.rule, entry.text), entry.severity
            self._listed[key] = max(self._listed[key], count)
        self._lines: defaultdict[tuple[KnownFinding, str], set[int]] = defaultdict(set)

    def __call__(self, finding: Finding) -> bool:
        if finding.rule in self._but or not can_be_baselined(finding):
            return False
        key = self.baseline.entry_for(finding), finding.severity
        if self.is_updating or len(self._lines[key]) < self._listed[key]:
            self._lines[key].add(finding.line)
        return finding.line in self._lines[key]

    def sightings(self, findings: Iterable[Finding], case: str) -> set[Sighting]:
        return {(KnownRunFinding(*self.baseline.entry_for(each), each.severity, case), each.line) for each in findings}


def update(baseline: Baseline, sightings: Iterable[Sighting], whole_cases: Collection[str]) -> str:
    """Add the sightings, and write the file. Returns what to tell the user.

    Another entry goes only if its case is gone, or is among those that were run in full.
    """
    found = Counter(entry for entry, _ in set(sightings))
    before = baseline.run_entries
    kept = (entry for entry in before.elements() if entry.case not in whole_cases)
    after = found | Counter(entry for entry in kept if (baseline.path.parent / entry.case).exists())
    baseline.run_entries = after
    baseline.write()
    return f"updated the baseline {baseline.path}: {(after - before).total()} added, {(before - after).total()} removed"
