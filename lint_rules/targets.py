"""Checks one file under one set of options: as it stands, as its build compiles it, and as its cases do."""

import gc
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from ascinterp import ir
from ascinterp.cases.case import Case
from ascinterp.cases.variants import built_for
from ascinterp.errors import KernelError, UsageError
from ascinterp.findings import Finding, Location
from ascinterp.findings.finding import NO_VERDICT
from ascinterp.findings.ledger import Ledger
from ascinterp.findings.tables import exemptions
from ascinterp.frontend import Options, Source
from ascinterp.lint_rules.chip_names import with_chips_named
from ascinterp.lint_rules.coverage import (
    Coverage,
    KernelCoverage,
    Shortfall,
    combine_kernels,
    coverage_of,
    kernel_coverage,
)
from ascinterp.lint_rules.device_files import may_hold_kernel
from ascinterp.lint_rules.engine import check_program
from ascinterp.lint_rules.files import is_header
from ascinterp.lint_rules.operators import Variant, operator_beside, variants
from ascinterp.lint_rules.parts import NewParts
from ascinterp.lint_rules.program import Known, PartChoice, Program
from ascinterp.lint_rules.refused_types import with_types_doubted
from ascinterp.lint_rules.report import Report
from ascinterp.lint_rules.results import kept_or_checked
from ascinterp.lint_rules.unmade_pairs import with_pairs_doubted
from ascinterp.operators import OperatorSource, entry_of, open_source, template_values
from ascinterp.operators.binaries import built_types

LONE_HEADER = "lone-header"


class Target(NamedTuple):
    """One parse to check. A file may be several targets, such as one for each dtype."""

    path: str
    options: Options
    kernels: Sequence[str] = ()  # instantiations to add, such as "gelu<float>"
    auto_sync: bool | None = None  # by default, as the file's build has it
    cases: Sequence[Case] = ()  # that launch the file with these options
    other_chips: Sequence[str] = ()  # of its operator, which other targets check
    uses_cache: bool = False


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
def lint_target(target: Target) -> Report:
    """One file that cannot be checked must not cost the findings of all the others."""
    try:
        return _check(target)
    except UsageError:
        raise
    except KernelError as error:  # too much to be parsed
        return _without_verdict(target.path, "", error.findings)
    except Exception as error:
        if os.environ.get("ASCINTERP_DEBUG"):
            raise
        return crashed(target, repr(error))


def crashed(target: Target, cause: str) -> Report:
    advice = "this is a bug in ascinterp; please report it, with what ASCINTERP_DEBUG=1 prints"
    return _unchecked(target.path, "", f"this file was not checked: {cause}", advice)


def _unchecked(file: str, kernel: str, message: str, advice: str) -> Report:
    return _without_verdict(file, kernel, [Finding("unsupported", "note", message, Location(file, 1, 1), help=advice)])


def _without_verdict(file: str, kernel: str, findings: list[Finding]) -> Report:
    report = Report(findings)
    report.kernels[_real(Location(file, 1, 1))] = _stopped_by(findings[0], kernel)
    report.partly_checked.add(os.path.realpath(file))
    return report


def _stopped_by(problem: Finding, kernel: str) -> KernelCoverage:
    return KernelCoverage(kernel, "unsupported", Shortfall(kernel, "unsupported", problem.message, problem.location))


def _check(target: Target) -> Report:
    """On the chip that was chosen, or else on each one that the file is built for."""
    operator = operator_beside(target.path)
    source = open_source(target.path, target.options, operator)
    entry = entry_of(source)
    chips = entry.chips if entry else []
    reports = {}
    for chip in chips if chips and not target.options.arch else [source.options.arch]:
        if chip in target.other_chips:
            continue
        if chip == source.options.arch and not target.other_chips:
            reports[chip] = _check_or_recall(source, target)
        else:  # no case is for this chip, so their types and keys may not be either
            cases = [Case(case.path, kernel=case.kernel, epilogue=case.epilogue) for case in target.cases]
            on_chip = open_source(target.path, replace(target.options, arch=chip), operator)
            reports[chip] = _check_or_recall(on_chip, target._replace(cases=cases))
    report = Report()
    for found in with_chips_named(reports) if len(chips) > 1 else reports.values():
        report.add(found)
    if reports and not (report.kernels or is_header(target.path)) and b"__global__" in source.text:
        unit = source.unit()
        if hidden := unit.errors.hidden_kernel():
            report.add(_without_verdict(target.path, "", [unit.shown(hidden)]))
    return report


def _check_or_recall(source: Source, target: Target) -> Report:
    check = partial(_check_on_chip, source, target)
    if not target.uses_cache:
        return check()
    entry = entry_of(source)
    settings = target, entry and built_types(entry, source.files)
    return kept_or_checked(source, target.options.files, repr(settings), check)


def _check_on_chip(source: Source, target: Target) -> Report:
    known: Known = set()
    report = Report()
    choice = None
    is_whole_entry = not (target.kernels or is_header(target.path))
    if isinstance(source, OperatorSource) and source.entry.parameters and is_whole_entry:
        chosen, choice = variants(source)
        parts = NewParts(len(chosen))
        for variant in chosen:
            found = _check_variant(source, variant, target, known, parts)
            check = partial(_findings_of, source, target, parts, found.findings)
            found.findings = with_pairs_doubted(found.findings, variant, chosen, source.entry.text.tested_keys, check)
            found.findings = with_types_doubted(found.findings, source, variant, check)
            report.add(found)
    else:
        report.add(_check_source(source, target, known))
    _check_cases(source, target, known, report)
    is_complete = not any(finding.rule in (*NO_VERDICT, "compile-error") for finding in report.findings)
    is_complete &= not report.unchecked_kernels
    if choice:
        report.operators.append(choice._replace(is_complete=is_complete))
    if not is_complete:
        report.partly_checked |= report.files
    return report


def _findings_of(
    source: Source, target: Target, parts: NewParts, earlier: list[Finding], variant: Variant
) -> list[Finding]:
    """Enough to tell which of the `earlier` errors this variant has too."""
    places = [finding.location for finding in earlier if finding.severity == "error"]
    return _check_variant(source, variant, target, set(), parts.through(places)).findings


def _check_cases(source: Source, target: Target, known: Known, report: Report) -> None:
    """Add each build and instance that a case launches, unless the file as it stands has it."""
    done: set[tuple[Source, str]] = set() if entry_of(source) else {(source, "")}
    for case in target.cases:
        if case.epilogue is not None:
            continue
        try:
            variant = built_for(source, case)
            instance = _instance(variant, case)
        except (UsageError, KernelError) as error:
            cause = str(error) if isinstance(error, UsageError) else "its source does not compile"
            message = f"the kernel of this case was not checked: {cause}"
            report.add(_unchecked(str(case.path), case.kernel or "", message, "`ascinterp run` on this case says more"))
            continue
        if (variant, instance) not in done:
            done.add((variant, instance))
            report.add(_check_source(variant, target._replace(kernels=[instance] if instance else []), known))


def _instance(source: Source, case: Case) -> str:
    """What must be instantiated for a case, or nothing."""
    names = [case.kernel.strip()] if case.kernel else source.kernels
    if len(names) != 1:
        return ""
    name = source.full_name(names[0])
    if "<" not in name and template_values(source):  # its tiling function chooses, among those that are sampled
        return ""
    kernel = source.kernel(name)
    if "<" in name:
        return name
    return "" if kernel in source.unit().functions else f"{name}<>"


@_collecting_afterwards()
def _check_variant(source: Source, variant: Variant, target: Target, known: Known, parts: PartChoice | None) -> Report:
    return _check_source(source.with_defines(variant.defines), target._replace(kernels=variant.kernels), known, parts)


def _check_source(source: Source, target: Target, known: Known, parts: PartChoice | None = None) -> Report:
    epilogues = [case.epilogue.strip() for case in target.cases if case.epilogue]
    program = Program(source, target.kernels, auto_sync=target.auto_sync, known=known, epilogues=epilogues, parts=parts)
    findings = check_program(program)
    coverage, shortfalls = coverage_of(program)
    known.update((function.location, function.qualified_name) for function in program.functions)
    # A case launches a header as it stands. Any other may rely on what its includer declares, or be for another chip.
    if is_header(target.path) and all(case.epilogue is not None for case in target.cases):
        findings = [_in_lone_header(finding) for finding in findings]
        for place in [place for place, reason in coverage.items() if reason == "compile-error"]:
            coverage[place] = "unsupported"
            shortfalls[place] = shortfalls[place]._replace(reason="unsupported")
    report = Report(Ledger(findings).findings, {_real(place): reason for place, reason in coverage.items()})
    report.shortfalls = {_real(place): each for place, each in shortfalls.items()}
    report.files = {os.path.realpath(file) for file in (target.path, *program.unit.includes)}
    combine_kernels(report.kernels, ((_real(place), each) for place, each in kernel_coverage(program, shortfalls)))
    report.checked_calls = set() if source.doubts else _checked_calls(program, coverage)
    # A missing header may have spelled the qualifiers, and then the parse shows no kernel at all.
    if program.unit.problems and not (report.kernels or is_header(target.path)) and may_hold_kernel(source.text):
        report.kernels[_real(Location(target.path, 1, 1))] = _stopped_by(program.unit.problems[0], "")
    return report


def _checked_calls(program: Program, coverage: Coverage) -> set[Location]:
    """A gap costs one statement, so the SDK calls around it are checked all the same."""
    reached = program.reached_from(kernel for kernel, _ in program.kernels)
    followed = (function for function in reached if function.location not in program.gaps)
    with_gaps = (function for function in followed if coverage.get(function.location) == "unsupported")
    statements = (statement for function in with_gaps for statement in ir.walk(function.body))
    return {_real(statement.location) for statement in statements if isinstance(statement, ir.Intrinsic)}


def _in_lone_header(finding: Finding) -> Finding:
    if finding.rule not in exemptions()[LONE_HEADER].rules:
        return finding
    advice = "no source that includes this header was found; lint one together with it"
    return replace(finding, exemption=LONE_HEADER, help=advice)


def _real(location: Location) -> Location:
    return location._replace(file=os.path.abspath(location.file))
