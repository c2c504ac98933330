"""Takes out the findings that the user has accepted: by a NOLINT comment, or in a baseline file."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path

from ascinterp.errors import UsageError
from ascinterp.findings import Finding

NOLINT = re.compile(rb"\bNOLINT(NEXTLINE)?\b(?:\(([^)]*)\))?")
LITERAL_OR_COMMENT = re.compile(rb'"(?:[^"\\]|\\.)*"|(/[/*].*)')

Mark = tuple[str, str, str]  # file, rule and the line's text: these outlast edits elsewhere in the file


class SourceLines:
    def __init__(self) -> None:
        self._files: dict[str, list[bytes]] = {}

    def line(self, file: str, number: int) -> bytes:
        if file not in self._files:
            self._files[file] = Path(file).read_bytes().splitlines() if os.path.isfile(file) else []
        lines = self._files[file]
        return lines[number - 1] if 0 < number <= len(lines) else b""

    def is_silenced(self, finding: Finding) -> bool:
        for number, is_above in ((finding.line, False), (finding.line - 1, True)):
            comment = b"".join(LITERAL_OR_COMMENT.findall(self.line(finding.file, number)))
            for found in NOLINT.finditer(comment):
                rules = (found[2] or b"*").decode(errors="replace").split(",")
                if bool(found[1]) == is_above and any(fnmatchcase(finding.rule, rule.strip()) for rule in rules):
                    return True
        return False


class Baseline:
    """Findings that a code base is known to have. Paths count from the file's folder."""

    def __init__(self, path: Path, lines: SourceLines) -> None:
        self.path = path
        self.lines = lines

    def new_among(self, findings: Iterable[Finding]) -> list[Finding]:
        left, new = Counter(self._read()), []
        for finding in findings:
            mark = self._mark(finding)
            left[mark] -= 1
            if left[mark] < 0:
                new.append(finding)
        return new

    def update(self, findings: Iterable[Finding], files: Iterable[str]) -> None:
        """Replace the entries of the files that were linted, and keep those of the others that still exist."""
        marks = [self._mark(finding) for finding in findings]
        linted = {*map(self._relative, files), *(mark[0] for mark in marks)}
        old = self._read() if self.path.exists() else []
        marks += [mark for mark in old if mark[0] not in linted and (self.path.parent / mark[0]).exists()]
        records = [{"file": file, "rule": rule, "text": text} for file, rule, text in sorted(marks)]
        try:
            self.path.write_text(json.dumps({"findings": records}, indent=1) + "\n")
        except OSError as error:
            raise UsageError(f"cannot write the baseline {self.path}: {error.strerror}") from error

    def _read(self) -> list[Mark]:
        try:
            records = json.loads(self.path.read_bytes())["findings"]
            return [(str(record["file"]), str(record["rule"]), str(record["text"])) for record in records]
        except OSError as error:
            advice = "make it with --update-baseline"
            raise UsageError(f"cannot read the baseline {self.path}: {error.strerror}; {advice}") from error
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            raise UsageError(f"{self.path} is not a baseline; delete it, and run --update-baseline") from error

    def _mark(self, finding: Finding) -> Mark:
        text = b" ".join(self.lines.line(finding.file, finding.line).split())
        return self._relative(finding.file), finding.rule, text.decode("utf-8-sig", "replace")

    def _relative(self, file: str) -> str:
        return Path(os.path.relpath(file, self.path.parent)).as_posix()
