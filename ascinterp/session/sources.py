"""Parses and static findings that several runs may share."""

from collections.abc import Callable
from typing import Any, TypeVar

from ascinterp.findings import Finding
from ascinterp.findings.finding import NO_VERDICT
from ascinterp.findings.ledger import Ledger
from ascinterp.findings.tables import rules_with
from ascinterp.frontend import Options, Source
from ascinterp.lint_rules import lint_source
from ascinterp.operators import open_source

T = TypeVar("T")
MOST_LINTED = 12  # an operator has a parse of its own for each key and choice of types


class SourceCache:
    """It never looks at a file again, so keep it only as long as one sweep or one loaded program."""

    def __init__(self) -> None:
        self._sources: dict[tuple[str, str], Source] = {}
        self._rejected: dict[tuple[Source, str], list[Finding]] = {}
        self._findings: dict[tuple[Source, str | None, bool], list[Finding]] = {}
        self._kept: dict[tuple[object, str], Any] = {}

    @property
    def is_full(self) -> bool:
        """A caller with many launches to go should then take a new one."""
        return len(self._findings) >= MOST_LINTED

    def kept(self, make: Callable[..., T], *arguments: object) -> T:
        """What else is read or built from the user's files, made once."""
        key = (make, repr(arguments))
        if key not in self._kept:
            self._kept[key] = make(*arguments)
        made: T = self._kept[key]
        return made

    def open(self, path: str, options: Options) -> Source:
        key = (path, repr(options))
        if key not in self._sources:
            self._sources[key] = open_source(path, options)
        return self._sources[key]

    def lint(self, source: Source, kernel: str | None, auto_sync: bool) -> list[Finding]:
        """Without what lint could not check, which matters only if the run reaches it."""
        key = (source, kernel, auto_sync)
        if key not in self._findings:
            findings = lint_source(source, auto_sync=auto_sync, kernel=kernel)
            self._findings[key] = [finding for finding in findings if finding.rule not in NO_VERDICT]
        return self._findings[key]

    def rejected(self, source: Source, kernel: str) -> list[Finding]:
        """What the vendor's compiler would reject."""
        if (source, kernel) not in self._rejected:
            findings = lint_source(source, kernel=kernel, only=rules_with("rejected"))
            self._rejected[source, kernel] = Ledger(findings).errors("rejected")
        return self._rejected[source, kernel]
