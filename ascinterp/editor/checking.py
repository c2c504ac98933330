"""What runs in a worker process: lint over unsaved text, and the search for a fix that lint accepts."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ascinterp.editor.fixes import Edit, edits_to_try
from ascinterp.errors import UsageError
from ascinterp.findings import Finding
from ascinterp.lint_rules.driver import lint_paths


class LintFlags(NamedTuple):
    include_dirs: Sequence[str] = ()
    sdk: Sequence[str] = ()
    defines: Mapping[str, str] = {}
    arch: str | None = None
    auto_sync: bool | None = None


class LintJob(NamedTuple):
    path: str
    buffers: Mapping[str, bytes]  # of every open document, by path
    flags: LintFlags


class Linted(NamedTuple):
    findings: list[Finding]
    files: set[str]  # the real paths of all that was read


def lint(job: LintJob) -> Linted:
    if "\0" in job.path or os.path.isdir(job.path):  # lint would search all of a folder
        raise UsageError("its address is not that of a file")
    unsaved = {path: text for path, text in job.buffers.items() if text != _saved(path)}
    # Text that is being typed will not be seen again, so its results are not kept.
    flags = job.flags._asdict()
    report = lint_paths([job.path], unsaved=unsaved, uses_cache=not unsaved, force_exclude=True, jobs=1, **flags)
    return Linted(report.findings, report.files)


def _saved(path: str) -> bytes | None:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return None


def find_fix(job: LintJob, finding: Finding, others: Sequence[Finding]) -> Edit | None:
    """The first edit after which lint has lost the finding, and gained none. `others` includes the finding."""
    path = os.path.abspath(finding.file)
    text, allowed = job.buffers[path], _kinds(others) - _kinds([finding])
    for edit in edits_to_try(finding, text):
        after = lint(job._replace(buffers={**job.buffers, path: edit.applied_to(text)})).findings
        # A function that did not compile was not checked either, so it may now show faults that it already had.
        gained = _kinds(after) - allowed
        if not any(rule == finding.rule if finding.meant_name else True for rule, _ in gained):
            return edit
    return None


def _kinds(findings: Sequence[Finding]) -> Counter[tuple[str, str]]:
    """Without their lines, which an edit moves."""
    return Counter((finding.rule, finding.message) for finding in findings)
