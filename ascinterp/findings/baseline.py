"""A baseline: the findings that a code base is known to have."""

import json
import os
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from ascinterp.errors import UsageError
from ascinterp.files import Files
from ascinterp.findings.finding import Finding
from ascinterp.outputs import write_text


class KnownFinding(NamedTuple):
    """What outlasts edits elsewhere in the file."""

    file: str  # from the baseline's folder
    rule: str
    text: str  # of the line


class KnownRunFinding(NamedTuple):
    """One that a run recorded."""

    file: str
    rule: str
    text: str
    severity: str
    case: str  # the case file, or the source of a run without one; from the baseline's folder


class Baseline:
    def __init__(self, path: Path, files: Files, entries: Iterable[KnownFinding] = ()) -> None:
        self.path = path
        self.entries = Counter(entries)
        self.run_entries: Counter[KnownRunFinding] = Counter()
        self._files = files

    @classmethod
    def read(cls, path: Path, files: Files, to_update: bool = False) -> "Baseline":
        """One that is about to be updated may be absent or empty, but must hold nothing else that would be lost."""
        if to_update and not (os.path.isfile(path) and path.stat().st_size):
            return cls(path, files)
        try:
            table = json.loads(path.read_bytes())
            records, run_records = table["findings"], table.get("run_findings", [])
            if not isinstance(records, list) or (to_update and table.keys() - {"findings", "run_findings"}):
                raise ValueError
            entries = [KnownFinding(str(each["file"]), str(each["rule"]), str(each["text"])) for each in records]
            baseline = cls(path, files, entries)
            fields = KnownRunFinding._fields
            baseline.run_entries.update(KnownRunFinding(*(str(each[name]) for name in fields)) for each in run_records)
            return baseline
        except OSError as error:
            advice = "make it with --update-baseline"
            raise UsageError(f"cannot read the baseline {path}: {error.strerror}; {advice}") from error
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            raise UsageError(f"{path} is not a baseline, and is left as it is; repair it or name another") from error

    def entry_for(self, finding: Finding) -> KnownFinding:
        text = b" ".join(self._files.line(finding.file, finding.line).split())
        return KnownFinding(self.name_of(finding.file), finding.rule, text.decode("utf-8-sig", "replace"))

    def name_of(self, file: str | Path) -> str:
        return Path(os.path.relpath(file, self.path.parent)).as_posix()

    def update(self, findings: Iterable[Finding], was_checked: Callable[[str], bool]) -> None:
        """Add the findings. Another entry goes only if its file is gone, or was checked in full."""
        found = Counter(map(self.entry_for, findings))
        unseen = self.entries - found
        paths = {entry.file: os.path.normpath(self.path.parent / entry.file) for entry in unseen}
        kept = {file for file, path in paths.items() if os.path.exists(path) and not was_checked(path)}
        self.entries = found + Counter(entry for entry in unseen.elements() if entry.file in kept)

    def write(self) -> None:
        table = {"findings": [entry._asdict() for entry in sorted(self.entries.elements())]}
        if self.run_entries:
            table["run_findings"] = [entry._asdict() for entry in sorted(self.run_entries.elements())]
        write_text(self.path, json.dumps(table, indent=1) + "\n")
