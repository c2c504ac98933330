"""The open documents, and the latest findings for each."""

import asyncio
import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from ascinterp.editor.checking import Linted, LintFlags, LintJob, find_fix, lint
from ascinterp.editor.fixes import Edit
from ascinterp.editor.workers import NoResult, in_worker
from ascinterp.findings import Finding, Location


@dataclass
class OpenDocument:
    uri: str
    text: bytes
    version: int
    linted: Linted = field(default_factory=lambda: Linted([], set()))
    checking: asyncio.Task[None] | None = None  # while `linted` is out of date
    fixes: dict[Finding, asyncio.Task[Edit | None]] = field(default_factory=dict)

    def stop_work(self) -> None:
        for task in filter(None, (self.checking, *self.fixes.values())):
            task.cancel()
        self.checking, self.fixes = None, {}


class Documents:
    """By absolute path."""

    def __init__(self, flags: LintFlags, publish: Callable[[set[str]], None]) -> None:
        """`publish` is given the paths whose findings may have changed."""
        self.open: dict[str, OpenDocument] = {}
        self._flags, self._publish = flags, publish

    @property
    def buffers(self) -> dict[str, bytes]:
        return {path: document.text for path, document in self.open.items()}

    def findings_in(self, path: str) -> list[Finding]:
        """A header has those that its includers lead to as well."""
        found = (each for document in self.open.values() if not document.checking for each in document.linted.findings)
        once = {(each.rule, each.line): each for each in found if each.file == path}
        return sorted(once.values(), key=lambda each: each.location)

    def update(self, path: str, uri: str, text: bytes, version: int) -> None:
        document = self.open.setdefault(path, OpenDocument(uri, text, version))
        document.text, document.version = text, version
        self._check(path)
        self._check_readers(path)

    def close(self, path: str) -> None:
        if document := self.open.pop(path, None):
            document.stop_work()
            self._publish({path, *(finding.file for finding in document.linted.findings)})
            self._check_readers(path)

    def check_all(self) -> None:
        for path in self.open:
            self._check(path)

    async def fix_for(self, finding: Finding) -> Edit | None:
        """Editors ask at each move of the cursor, so the answer is kept until the text changes."""
        path = next((path for path, each in self.open.items() if finding in each.linted.findings), None)
        if path is None or not (finding.missing_code or finding.meant_name):
            return None
        document = self.open[path]
        if finding not in document.fixes:
            search = in_worker(find_fix, self._job(path), finding, document.linted.findings)
            document.fixes[finding] = asyncio.create_task(search)
        task = document.fixes[finding]
        await asyncio.wait([task])
        return None if task.cancelled() or task.exception() else task.result()

    def _job(self, path: str) -> LintJob:
        return LintJob(path, self.buffers, self._flags)

    def _check_readers(self, changed: str) -> None:
        for path, document in self.open.items():
            if path != changed and os.path.realpath(changed) in document.linted.files:
                self._check(path)

    def _check(self, path: str) -> None:
        self.open[path].stop_work()
        self.open[path].checking = asyncio.create_task(self._lint(path))

    async def _lint(self, path: str) -> None:
        document = self.open[path]
        try:
            found, files = await in_worker(lint, self._job(path))
        except NoResult as error:
            found = [Finding("unsupported", "warning", f"this file was not checked: {error}", Location(path, 1, 1))]
            files = document.linted.files
        found = [replace(each, location=each.location._replace(file=os.path.abspath(each.file))) for each in found]
        changed = {path, *(finding.file for finding in (*found, *document.linted.findings))}
        document.linted, document.checking = Linted(found, files), None
        # One that is being checked will publish for itself, and its text may have moved on.
        self._publish({each for each in changed if each not in self.open or not self.open[each].checking})
