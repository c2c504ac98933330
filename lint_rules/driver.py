"""Lints many files: checks what was chosen, and has the ledger apply the user's settings to the result."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import filterfalse
from pathlib import Path

from ascinterp.files import Files
from ascinterp.findings import Finding
from ascinterp.findings.baseline import Baseline
from ascinterp.findings.ledger import Ledger
from ascinterp.findings.text import short_path
from ascinterp.frontend import Options
from ascinterp.frontend.checkouts import checkouts
from ascinterp.lint_rules.before_run import configured
from ascinterp.lint_rules.coverage import CHECKED, TEMPLATE
from ascinterp.lint_rules.files import Includers, is_header
from ascinterp.lint_rules.report import Report
from ascinterp.lint_rules.selection import Selection
from ascinterp.lint_rules.targets import Target
from ascinterp.lint_rules.workers import lint_each
from ascinterp.outputs import OutputFile, check_outputs

MOST_INCLUDERS = 4


def lint_paths(
    paths: Iterable[str],
    *,
    include_dirs: Sequence[str] = (),
    sdk: Sequence[str] = (),
    defines: Mapping[str, str] | None = None,
    arch: str | None = None,
    auto_sync: bool | None = None,
    baseline: Path | None = None,
    update_baseline: bool = False,
    jobs: int | None = None,
    force_exclude: bool = False,
    uses_cache: bool = True,
    unsaved: Mapping[str, bytes] = {},
) -> Report:
    """Arguments that are given take precedence over each file's cases and configuration.

    `unsaved` has the text of an editor's buffers, by absolute path.
    """
    flags = Options(include_dirs, defines or {}, arch or "", unsaved, sdk=checkouts(sdk))
    selection = Selection(paths, flags, auto_sync, force_exclude)
    includers = Includers(selection.is_passed_over)
    report = _lint_selection(selection, includers, jobs, uses_cache)
    report.skipped = list(dict.fromkeys(selection.skipped))
    is_excluded = cache(selection.is_excluded)
    report.coverage = {place: reason for place, reason in report.coverage.items() if not is_excluded(place.file)}
    report.kernels = {place: kernel for place, kernel in report.kernels.items() if not is_excluded(place.file)}

    def is_foreign(finding: Finding) -> bool:
        """In an excluded header. An error that our own code leads to is ours."""
        callers = finding.stack if finding.severity == "error" else ()
        return all(is_excluded(place.file) for place in (finding.location, *callers))

    texts = Files(unsaved)
    ledger = configured([*report.findings, *_never_instantiated(report)], selection.configs, texts)
    ledger.silence("excluded", is_foreign)

    def path_for(file: str) -> Path | None:
        return baseline or selection.configs.near(file).baseline

    files = [*selection.files, *sorted(report.files), *(finding.file for finding in ledger.findings)]
    baseline_paths = list(dict.fromkeys(filter(None, [baseline, *map(path_for, files)])))
    if update_baseline:
        outputs = [OutputFile("--update-baseline", path) for path in baseline_paths]
        check_outputs(outputs, [*files, *selection.inputs])
    baselines = {path: Baseline.read(path, texts, update_baseline) for path in baseline_paths}
    if update_baseline:
        whole = _checked_in_full(report)

        def was_checked(file: str) -> bool:
            """A header's entry may come from a source that was not linted this time."""
            readers = [file, *(includers.of(file) if is_header(file) else ())]
            return not is_excluded(file) and all(os.path.realpath(reader) in whole for reader in readers)

        for path, known in baselines.items():
            known.update([finding for finding in ledger.findings if path_for(finding.file) == path], was_checked)
            known.write()
    ledger.apply_baselines(lambda file: baselines[path] if (path := path_for(file)) else None)
    report.findings = ledger.findings
    report.baselined = sum(reason == "baseline" for _, reason in ledger.silenced)
    return report


def lint_targets(targets: Sequence[Target], jobs: int | None = None) -> Report:
    """Every finding, before configuration, NOLINT comments and baselines."""
    report = Report()
    for found in lint_each(targets, jobs):
        report.add(found)
    ledger = Ledger([*report.findings, *_never_instantiated(report)])
    ledger.fold_by_line()
    report.findings = ledger.findings
    return report


def _lint_selection(selection: Selection, includers: Includers, jobs: int | None, uses_cache: bool) -> Report:
    """The sources; then the sources that include the headers which those did not read; then the other headers."""
    report = Report()
    chosen = set(map(os.path.realpath, selection.files))

    def check(files: Iterable[str]) -> list[Report]:
        targets = (target for file in files for target in selection.targets(file))
        return lint_each([target._replace(uses_cache=uses_cache) for target in targets], jobs)

    def unread(files: Iterable[str]) -> list[str]:
        return [file for file in files if os.path.realpath(file) not in report.files]

    for found in check(filter(selection.is_source, selection.files)):
        report.add(found)
    headers = [file for file in selection.files if not selection.is_source(file)]
    sources = dict.fromkeys(source for header in unread(headers) for source in includers.of(header)[:MOST_INCLUDERS])
    for found in check(filterfalse(selection.is_left_over, unread(sources))):
        if not found.files.isdisjoint(chosen):
            report.add(found)
    for found in check(unread(headers)):
        report.add(found)
    return report


def _never_instantiated(report: Report) -> Iterator[Finding]:
    for place, kernel in report.unchecked_kernels.items():
        if kernel.reason == TEMPLATE:
            message = f"nothing that could be compiled instantiates `{kernel.name}`, so it was checked in part"
            advice = (
                f'name an instance in a case file beside the source, as in kernel = "{kernel.name}<float>";\n'
                "if its launch or its template keys need macros from your build, pass them with -D"
            )
            yield Finding("unsupported", "note", message, place._replace(file=short_path(place.file)), help=advice)


def _checked_in_full(report: Report) -> set[str]:
    """The real paths of the files in which lint has found all that it can."""
    with_gaps = {os.path.realpath(place.file) for place, reason in report.coverage.items() if reason != CHECKED}
    return report.files - report.partly_checked - with_gaps
