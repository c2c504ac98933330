"""Lints many files: chooses the targets, checks them in parallel, and applies the user's settings to the result."""

import gc
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, cast

from ascinterp.errors import UsageError
from ascinterp.findings import Finding, Location, Severity
from ascinterp.findings.finding import NO_VERDICT
from ascinterp.frontend import Options, Source
from ascinterp.lint_rules.config import Configs
from ascinterp.lint_rules.coverage import Coverage, combine
from ascinterp.lint_rules.engine import check_program, distinct
from ascinterp.lint_rules.files import Includers, expand, is_header
from ascinterp.lint_rules.operators import Choice, Variant, is_operator_test, variants
from ascinterp.lint_rules.program import Known, Program
from ascinterp.lint_rules.suppression import Baseline, SourceLines

FEWEST_IN_PARALLEL = 4


class Target(NamedTuple):
    """One parse to check. A file may be several targets, such as one for each dtype."""

    path: str
    options: Options
    kernels: Sequence[str] = ()  # instantiations to add, such as "gelu<float>"
    auto_sync: bool = True


@dataclass
class Report:
    findings: list[Finding] = field(default_factory=list)
    coverage: Coverage = field(default_factory=dict)
    files: set[str] = field(default_factory=set)  # real paths of all that was read, headers included
    baselined: int = 0
    operators: list[Choice] = field(default_factory=list)

    def add(self, other: "Report") -> None:
        self.findings += other.findings
        combine(self.coverage, other.coverage)
        self.files |= other.files
        self.operators += other.operators

    @property
    def functions(self) -> Counter[str]:
        """How many device functions were checked, and how many were not for each reason."""
        return Counter(self.coverage.values())


def lint_paths(
    paths: Iterable[str],
    *,
    include_dirs: Sequence[str] = (),
    defines: Mapping[str, str] | None = None,
    arch: str | None = None,
    auto_sync: bool | None = None,
    baseline: Path | None = None,
    update_baseline: bool = False,
    jobs: int | None = None,
) -> Report:
    """Arguments that are given take precedence over each file's configuration."""
    configs, paths = Configs(), list(paths)

    def is_excluded(file: str) -> bool:
        return configs.near(file).excludes(file) or (is_operator_test(file) and file not in paths)

    def target(file: str) -> Target:
        config = configs.near(file)
        macros = {**config.defines, **(defines or {})}
        options = Options([*include_dirs, *config.include_dirs], macros, arch or config.arch or "")
        return Target(file, options, auto_sync=(config.auto_sync if auto_sync is None else auto_sync) is not False)

    files = expand(paths, is_excluded)
    report = lint_targets([target(file) for file in files if not is_header(file)], jobs)

    def unread_headers() -> list[str]:
        return [file for file in files if is_header(file) and os.path.realpath(file) not in report.files]

    includers = Includers(is_excluded)
    sources = dict.fromkeys(source for header in unread_headers() for source in includers.of(header))
    for found in _each([target(file) for file in sources if os.path.realpath(file) not in report.files], jobs):
        if not found.files.isdisjoint(map(os.path.realpath, files)):
            report.add(found)
    report.add(lint_targets([target(file) for file in unread_headers()], jobs))

    lines = SourceLines()
    report.findings = _accepted(report.findings, configs, lines)
    report.coverage = {place: reason for place, reason in report.coverage.items() if not is_excluded(place.file)}
    _apply_baselines(report, configs, lines, baseline, update_baseline)
    return report


def lint_source(source: Source, *, auto_sync: bool = True, kernel: str | None = None) -> list[Finding]:
    """For a source that is already loaded. With `kernel`, only what that kernel reaches is checked."""
    findings, _ = check_program(Program(source, [kernel] if kernel else [], bool(kernel), auto_sync))
    return _accepted(findings, Configs(), SourceLines())


def lint_targets(targets: Sequence[Target], jobs: int | None = None) -> Report:
    """Every finding, before configuration, NOLINT comments and baselines."""
    report = Report()
    for found in _each(targets, jobs):
        report.add(found)
    return report


def _each(targets: Sequence[Target], jobs: int | None) -> list[Report]:
    workers = min(jobs or os.cpu_count() or 1, len(targets) - 1)
    if workers < 2 or len(targets) < FEWEST_IN_PARALLEL:
        return [_lint_target(target) for target in targets]
    # The first target loads libclang and precompiles the headers, so that each worker starts with both.
    return [_lint_target(targets[0]), *_in_processes(targets[1:], workers)]


def _in_processes(targets: Sequence[Target], workers: int) -> list[Report]:
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    context = multiprocessing.get_context("fork" if "fork" in multiprocessing.get_all_start_methods() else None)
    reports: list[Report] = []
    width = len(targets)
    while len(reports) < len(targets):
        try:
            with ProcessPoolExecutor(min(workers, width), context) as pool:
                for report in pool.map(_lint_target, targets[len(reports) : len(reports) + width]):
                    reports.append(report)
            width = len(targets)
        except BrokenProcessPool:
            # libclang crashed. The next target runs alone, to see whether it was the cause.
            if width == 1:
                reports.append(_unchecked(targets[len(reports)], "the C++ front end crashed on it"))
            width = 1 if width > 1 else len(targets)
    return reports


@contextmanager
def _collecting_afterwards() -> Iterator[None]:
    """A parse and its IR stay in use until their file is done, and are then garbage all at once."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.collect(1 if was_enabled else 0)  # a variant leaves what its file still uses to the older generation
        if was_enabled:
            gc.enable()


@_collecting_afterwards()
def _lint_target(target: Target) -> Report:
    """One file that cannot be checked must not cost the findings of all the others."""
    try:
        return _check(target)
    except UsageError:
        raise
    except Exception as error:
        if os.environ.get("ASCINTERP_DEBUG"):
            raise
        return _unchecked(target, repr(error))


def _unchecked(target: Target, cause: str) -> Report:
    message = f"this file was not checked: {cause}"
    advice = "this is a bug in ascinterp; please report it, with what ASCINTERP_DEBUG=1 prints"
    return Report([Finding("unsupported", "note", message, Location(target.path, 1, 1), help=advice)])


def _check(target: Target) -> Report:
    source = Source(target.path, target.options)
    if not source.build or target.kernels or not source.build.parameters or is_header(target.path):
        return _check_source(source, target)
    chosen, choice = variants(source, target.options)
    report = Report()
    known: Known = set()
    for variant in chosen:
        report.add(_check_variant(source, variant, target, known))
    is_complete = not any(finding.rule in (*NO_VERDICT, "compile-error") for finding in report.findings)
    report.operators.append(choice._replace(is_complete=is_complete))
    return report


@_collecting_afterwards()
def _check_variant(source: Source, variant: Variant, target: Target, known: Known) -> Report:
    return _check_source(source.with_defines(variant.defines), target._replace(kernels=variant.kernels), known)


def _check_source(source: Source, target: Target, known: Known | None = None) -> Report:
    program = Program(source, target.kernels, auto_sync=target.auto_sync, known=known)
    findings, coverage = check_program(program)
    if known is not None:
        known.update((function.location, function.qualified_name) for function in program.functions)
    if is_header(target.path):
        findings = [_without_context(finding) for finding in findings]
        coverage = {place: "unsupported" if why == "compile-error" else why for place, why in coverage.items()}
    files = {os.path.realpath(file) for file in (target.path, *program.unit.includes)}
    return Report(findings, {_real(place): reason for place, reason in coverage.items()}, files)


def _without_context(finding: Finding) -> Finding:
    """A header may rely on what its includer declares first, or be for another chip, so these are not certain."""
    if finding.rule not in ("compile-error", "ub-overflow"):
        return finding
    advice = "no source that includes this header was found; lint one together with it"
    return replace(finding, rule="unsupported", severity="note", help=advice)


def _real(location: Location) -> Location:
    return location._replace(file=os.path.abspath(location.file))


def _accepted(findings: Iterable[Finding], configs: Configs, lines: SourceLines) -> list[Finding]:
    """With the configured severities, and without what is turned off, excluded or silenced."""
    kept = []
    spellings: dict[str, str] = {}  # a header is named in as many ways as it is included
    for finding in findings:
        file = spellings.setdefault(os.path.abspath(finding.file), os.path.normpath(finding.file))
        config = configs.near(file)
        level = config.rules.get(finding.rule, finding.severity)
        if level != "off" and not config.excludes(file) and not lines.is_silenced(finding):
            kept.append(replace(finding, severity=cast(Severity, level), location=finding.location._replace(file=file)))
    return distinct(kept)


def _apply_baselines(report: Report, configs: Configs, lines: SourceLines, given: Path | None, update: bool) -> None:
    groups: dict[Path | None, list[Finding]] = {given or configs.near(file).baseline: [] for file in report.files}
    for finding in report.findings:
        groups.setdefault(given or configs.near(finding.file).baseline, []).append(finding)
    new = groups.pop(None, [])
    for path, findings in groups.items():
        assert path
        baseline = Baseline(path, lines)
        if update:
            baseline.update(findings, report.files)
        new += baseline.new_among(findings)
    report.baselined = len(report.findings) - len(new)
    report.findings = distinct(new)
