"""Carries out a run: lint, then the launches of a case or the file's own main(). Other commands reuse it."""

import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass, field, replace
from pathlib import Path
from textwrap import shorten
from typing import Any

from ascinterp import ir
from ascinterp.cases import files
from ascinterp.cases.binding import parameters
from ascinterp.cases.case import Point
from ascinterp.cases.inputs import Inputs
from ascinterp.cases.job import Job, Outcome
from ascinterp.cli import INTERRUPTED
from ascinterp.cli.launch_options import RunFlags
from ascinterp.cli.options import Shared
from ascinterp.cli.progress import Progress
from ascinterp.errors import KernelError, UsageError
from ascinterp.findings import Finding, exit_status
from ascinterp.findings.finding import NO_VERDICT
from ascinterp.frontend import Source
from ascinterp.golden.patterns import Describer
from ascinterp.golden.report import match_line
from ascinterp.lint_rules import lint_source
from ascinterp.machine.events import Observer
from ascinterp.machine.machine import Machine
from ascinterp.suggest import suggest

# What the vendor's compiler would reject. No other static finding keeps a kernel from running.
REJECTED = {"compile-error", "reg-outside-vf", "vf-call-target", "vf-calls-scalar", "vf-parameter", "host-call"}
# One missing set or wait may show as any of these, and lint and the run need not meet the same one first.
SYNCHRONISATION = {"wait-without-set", "deadlock", "flag-leak", "flag-set-twice", "pipe-race", "core-race"}
NOT_COMPILED = "not run, since it would not compile"


@dataclass
class Hooks:
    """What another command adds to a run."""

    observers: Callable[[], Sequence[Observer]] = tuple  # asked once for each launch
    on_launch: Callable[[str, Machine], None] = lambda kernel, machine: None
    on_outcome: Callable[[Outcome], None] = lambda outcome: None  # after each launch of a case, with its arrays
    describers: Sequence[Describer] = ()


@dataclass
class Launch:
    """What is kept of one launch of a sweep. Its arrays and machine are not."""

    point: Point
    status: int
    words: str
    record: dict[str, Any]


@dataclass
class Report:
    findings: list[Finding] = field(default_factory=list)
    launches: list[Launch] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    extra: dict[str, Any] = field(default_factory=dict)  # more fields for the JSON object
    starter: str = ""  # a case file to begin with, when there was nothing to launch
    starter_file: Path = Path()  # where to save it
    stopped: str = ""  # why the run ended early
    strict: bool = False

    @property
    def status(self) -> int:
        return INTERRUPTED if self.stopped == "interrupted" else exit_status(self.findings, self.strict)


def execute(job: Job, flags: RunFlags, shared: Shared, hooks: Hooks | None = None) -> Report:
    """Raises UsageError for a bad call. With a format other than text, the program prints to standard error."""
    session = _Session(job, flags, hooks or Hooks(), Report(strict=shared.strict))
    output = sys.stderr if shared.format in ("json", "sarif") else sys.stdout
    try:
        with redirect_stdout(output), session.progress.shown():
            session.run()
    except KernelError as error:  # the source is too broken for its kernel to be found
        session.report.findings += error.findings
        session.report.stopped = NOT_COMPILED
    except KeyboardInterrupt:
        session.report.stopped = "interrupted"
        session.report.findings += filter(None, [session.progress.whereabouts()])
    finally:
        print("\n" * session.mid_line, end="", file=output, flush=True)
    return session.finish()


class _Session:
    def __init__(self, job: Job, flags: RunFlags, hooks: Hooks, report: Report) -> None:
        self.job = replace(job, settings=replace(job.settings, print=self._print))
        self.flags, self.hooks, self.report = flags, hooks, report
        self.mid_line = False  # the program's latest text did not end its line
        self.progress = Progress()
        self.static: list[Finding] = []
        self.variants: set[Source] = set()

    def run(self) -> None:
        if self.job.rejected:
            raise KernelError(self.job.rejected)
        source, case = self.job.source, self.job.case
        described = self.flags.describe_launch or case.path is not None
        if not described and self._has_main():
            if self._lint(None):
                self._run_main()
            return
        if self.flags.program_arguments:
            argument = self.flags.program_arguments[0]
            raise UsageError(
                f"unexpected `{argument}`: only a file's own main() takes arguments; quote a SPEC with spaces"
            )
        name = case.kernel or next(iter(source.kernels), None)
        if not (source.build and name) and not self._lint(name if case.args else None):
            return
        if name and not case.args and not self._needs_no_arguments():
            self.report.starter = self.job.starter(name)
            file = Path(source.path) if source.build else self.flags.file
            self.report.starter_file = case.path or file.with_suffix(".toml")
        else:
            self._run_case()

    def finish(self) -> Report:
        """A fault that both lint and the run found is shown once, as the run saw it."""
        ran = self.report.findings
        errors = {finding.rule for finding in ran if finding.severity == "error"}
        if errors & SYNCHRONISATION:
            errors |= {f.rule for f in self.static if f.severity == "error"} & SYNCHRONISATION
        places = {(finding.rule, finding.file, finding.line) for finding in ran}
        self.report.findings = [
            finding
            for finding in self.static
            if finding.rule not in errors and (finding.rule, finding.file, finding.line) not in places
        ] + ran
        self.report.findings = list(map(self.job.reworded, self.report.findings))
        return self.report

    def _print(self, text: str) -> None:
        self.mid_line = not text.endswith("\n") if text else self.mid_line
        sys.stdout.write(text)

    def _has_main(self) -> bool:
        from ascinterp.host import has_main

        return has_main(self.job.source)

    def _needs_no_arguments(self) -> bool:
        try:
            wanted = parameters(self.job.kernel)
        except UsageError:
            if self.job.case.kernel and self.job.case.kernel not in self.job.source.kernels:
                raise
            return False  # there are several kernels, or a template
        return all(name in self.job.case.sizes and isinstance(type, ir.Scalar) for name, type in wanted)

    def _lint(self, kernel: str | None, variant: Source | None = None) -> bool:
        """Whether the run can go on. What lint cannot check matters only if the run reaches it."""
        findings = lint_source(variant or self.job.source, auto_sync=self.job.settings.auto_sync, kernel=kernel)
        known = {(finding.rule, finding.file, finding.line) for finding in self.static}
        self.static += [f for f in findings if f.rule not in NO_VERDICT and (f.rule, f.file, f.line) not in known]
        if any(finding.rule in REJECTED and finding.severity == "error" for finding in findings):
            self.report.stopped = NOT_COMPILED
        return not self.report.stopped

    def _observers(self) -> list[Observer]:
        return [*self.hooks.observers(), self.progress]

    def _run_main(self) -> None:
        from ascinterp.host import run_program

        outcome = run_program(
            self.job.source,
            self.flags.program_arguments,
            settings=self.job.settings,
            build_dir=self.flags.build_dir,
            observers=self._observers,
            on_launch=self.hooks.on_launch,
        )
        self.report.findings += outcome.findings
        self.report.remarks.append(outcome.summary)
        self.report.extra["program"] = {"status": outcome.status, "launches": outcome.launches}

    def _run_case(self) -> None:
        points = self.job.case.points()
        for name in self.flags.saves:
            arrays = [name for name, type in parameters(self.job.kernel) if isinstance(type, ir.Pointer)]
            if name.partition("[")[0] not in arrays:
                raise UsageError(f"--save: `{name}` is not an array argument{suggest(name, arrays)}")
        saved: dict[Path, str] = {}
        self.progress.total = len(points)
        for self.progress.done, point in enumerate(points):
            self.progress.label, self.progress.machine = point.label, None
            inputs = self.job.prepare(point)
            if not self._build(inputs):
                break
            outcome = self.job.launch(point, self._observers(), self.hooks.describers, inputs)
            self.hooks.on_launch(self.job.kernel_name, outcome.machine)
            self.hooks.on_outcome(outcome)
            self._keep(outcome)
            saved |= self._save(outcome)
            if (
                any(finding.rule in ("limit", "compile-error") for finding in outcome.findings)
                and point is not points[-1]
            ):
                self.report.stopped = "the rest of the sweep was skipped"
                break
        self.report.remarks += [f"saved {what} to {path}" for path, what in saved.items()]

    def _build(self, inputs: Inputs) -> bool:
        """An operator is linted as each launch builds it. Whether the run can go on."""
        source = inputs.source
        if not source.build or source in self.variants:
            return True
        self.variants.add(source)
        name = source.kernel(self.job.kernel_name).qualified_name
        key = "" if inputs.tiling_key is None else f", tiling key {inputs.tiling_key}"
        choices = source.build.describe(source.options)
        self.report.remarks.append(f"built `{name}` in {Path(source.path).name} for {choices}{key}")
        if key and (tested := source.build.key_numbers) and inputs.tiling_key not in tested:
            self.report.remarks.append(
                f"that is not among the keys that the kernel tests: {shorten(str([*tested]), 100)}"
            )
        return self._lint(source.full_name(self.job.kernel_name), source)

    def _keep(self, outcome: Outcome) -> None:
        """Across a sweep, a fault is shown for the first size that has it."""
        report, label = self.report, outcome.point.label
        known = {(finding.rule, finding.severity, finding.file, finding.line) for finding in report.findings}
        for finding in outcome.findings:
            if (finding.rule, finding.severity, finding.file, finding.line) not in known:
                report.findings.append(replace(finding, context=", ".join(filter(None, (label, finding.context)))))
        status = exit_status(outcome.findings, report.strict)
        record = {
            "kernel": self.job.kernel_name,
            "sizes": outcome.inputs.sizes,
            "blocks": outcome.inputs.blocks,
            "status": status,
            "completed": outcome.machine.completed,
            "outputs": [comparison.as_record() for comparison in outcome.comparisons],
        }
        report.launches.append(Launch(outcome.point, status, _words(outcome, report.strict), record))
        if outcome.inputs.omitted and status and not any(text.startswith("the case") for text in report.remarks):
            report.remarks.append(f"the case leaves these fields zero: {', '.join(outcome.inputs.omitted)}")

    def _save(self, outcome: Outcome) -> dict[Path, str]:
        saved = {}
        for name, text in self.flags.saves.items():
            if name not in outcome.inputs.arrays:
                raise UsageError(f"--save: `{name}` is not given as an array{suggest(name, outcome.inputs.arrays)}")
            for size, value in {"blocks": outcome.inputs.blocks, **outcome.inputs.sizes}.items():
                text = text.replace(f"{{{size}}}", str(value))
            files.save(outcome.inputs.arrays[name], Path(text))
            saved[Path(text)] = f"`{name}`" + (f" at {outcome.point.label}" if outcome.point.label else "")
        return saved


def _words(outcome: Outcome, strict: bool) -> str:
    """One launch in a line: what it found, what it compared, and what it did not."""
    failing = [f for f in outcome.findings if exit_status([f], strict)]
    parts = [", ".join(dict.fromkeys(f.rule for f in failing if f.rule != "golden-mismatch" or f.severity != "error"))]
    for comparison in outcome.comparisons:
        if comparison.differing:
            counts = f"{comparison.differing:,} of {comparison.compared:,}"
            parts.append(f"`{comparison.name}` differs in {counts} ({comparison.tolerance})")
        elif comparison.compared:
            parts.append(match_line(comparison))
    if not any(comparison.compared for comparison in outcome.comparisons):
        why = "the outputs are empty" if outcome.comparisons else "there is no golden"
        parts.append(f"nothing was compared: {why if outcome.machine.completed else 'the kernel did not end'}")
    elif outcome.uncompared:
        parts.append(f"not compared: {', '.join(f'`{name}`' for name in outcome.uncompared)}")
    return "; ".join(filter(None, parts))
