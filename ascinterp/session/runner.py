"""Carries out a request: lint, then the launches of a case or the file's own main()."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from textwrap import shorten
from typing import TYPE_CHECKING

from ascinterp import ir
from ascinterp.cases.binding import parameters
from ascinterp.cases.case import SweepPoint
from ascinterp.cases.inputs import Inputs
from ascinterp.cases.job import Job, LaunchResult
from ascinterp.errors import KernelError, UsageError
from ascinterp.findings import Finding
from ascinterp.findings.ledger import Ledger
from ascinterp.frontend import Source
from ascinterp.lint_rules.config import load_config
from ascinterp.machine.events import Observer
from ascinterp.machine.machine import Machine
from ascinterp.operators import entry_of
from ascinterp.outputs import OutputFile
from ascinterp.session.jobs import make_job
from ascinterp.session.launches import summarise
from ascinterp.session.records import RunRecords
from ascinterp.session.report import RunReport, Starter
from ascinterp.session.request import Hooks, Request
from ascinterp.session.saving import RunFiles, names_sizes
from ascinterp.session.sources import SourceCache

if TYPE_CHECKING:
    from ascinterp.session.profiling import Profiling

NOT_COMPILED = "not run, since it would not compile"
ENDS_A_SWEEP = ("limit", "compile-error")  # every other size would only meet it again


def run_file(request: Request, hooks: Hooks, sources: SourceCache) -> RunReport:
    return run_job(request, lambda: make_job(request, hooks, sources), hooks, sources)


def run_job(
    request: Request, make: Callable[[], Job], hooks: Hooks, sources: SourceCache, read: Sequence[Path] = ()
) -> RunReport:
    """`read` is the files that the caller has read for it, which no output may replace."""
    with ExitStack() as cleanup:
        files = RunFiles(request, cleanup)
        files.add_inputs(read)
        try:
            job = make()
        except KernelError as error:
            return RunReport(request.strict, error.findings, stopped=_why_not_run(error))
        hooks.on_job(job)
        return _Runner(request, job, hooks, sources, files).run()


class _Runner(Observer):
    def __init__(self, request: Request, job: Job, hooks: Hooks, sources: SourceCache, files: RunFiles) -> None:
        self.request, self.job, self.hooks, self.sources, self.files = request, job, hooks, sources, files
        self.report = RunReport(request.strict, files=job.source.files, expect=job.case.expect)
        self.static, self.ran = Ledger(), Ledger()
        self.machine: Machine | None = None  # of the latest launch
        self.variants: set[Source] = set()
        self.launched: dict[str, None] = {}  # kernels, with their template arguments
        self.profiling: Profiling | None = None
        if request.profile or request.html or request.trace:
            from ascinterp.session import profiling

            self.profiling = profiling.Profiling(request, job.source.options.arch)
            self.report.profile = self.profiling.profile
        self.records = RunRecords(job.settings)

    def run(self) -> RunReport:
        report = self.report
        try:
            self.files.add_source(self.job.source)
            self.files.add_inputs([known.baseline.path] if (known := self.records.known) else [])
            self.files.check()
            self._launch_all()
        except KernelError as error:  # the source is too broken for its kernel to be found
            self._add(error.findings)
            report.stopped = _why_not_run(error)
        except KeyboardInterrupt:
            report.interrupted, report.stopped = True, "interrupted"
            self._add(self._whereabouts())
        report.findings = [self.job.reworded(finding) for finding in self._merged()]
        self.records.fill(report, self.job.case.path or self.request.file)
        self.files.check()
        report.remarks += self.files.write_saves()
        if self.profiling and not report.starter:
            report.remarks += self.profiling.write(self.job.source.path, report)
        return report

    def on_start(self, machine: Machine) -> None:
        self.machine = machine
        self.files.check()  # only now have the inputs and the golden been read

    def _launch_all(self) -> None:
        if self.job.rejected:
            raise KernelError(self.job.rejected)
        source, case = self.job.source, self.job.case
        if not (self.request.describes_launch or case.path or case.args) and self._has_main():
            if self._lint(source, None):
                self._run_main()
            return
        if self.request.program_arguments:
            argument = self.request.program_arguments[0]
            raise UsageError(
                f"unexpected `{argument}`: only a file's own main() takes arguments; quote a SPEC with spaces"
            )
        name = case.kernel or next(iter(source.kernels), None)
        if not (entry_of(source) and name) and not self._lint(source, name if case.args else None):
            return
        if name and not case.args and not self._needs_no_arguments():
            file = Path(source.path) if entry_of(source) else self.request.file
            self.report.starter = _starter(self.job.starter(name), case.path, file, name)
        else:
            self._run_case()

    def _has_main(self) -> bool:
        from ascinterp.host import has_main

        return has_main(self.job.source)

    def _needs_no_arguments(self) -> bool:
        try:
            wanted = parameters(self.job.kernel)
        except UsageError:
            source, name = self.job.source, self.job.case.kernel
            if name and name not in (*source.kernels, *source.vector_functions):
                raise
            return False  # there are several kernels, or a template
        return all(name in self.job.case.sizes and isinstance(type, ir.Scalar) for name, type in wanted)

    def _lint(self, source: Source, kernel: str | None) -> bool:
        """Whether the run can go on. Only what the vendor's compiler would reject stops it."""
        auto_sync = self.job.settings.auto_sync
        found = Ledger(self.sources.lint(source, kernel, auto_sync))
        for other in () if kernel else source.linked:
            for finding in self.sources.lint(other, None, auto_sync):
                found.add(finding)
        if (known := self.records.known) and self.request.baseline:  # lint itself applies the configuration's
            found.apply_baselines(lambda file: known.baseline, but=("compile-error",))
        self.records.add_source(source)
        for finding in found.findings:
            is_insisted_on = load_config(finding.file).rules.get(finding.rule) == "error"  # though the run may warn
            self.static.add(finding, unless=[] if is_insisted_on else [_place(finding), *_causes(finding)])
        for missing in source.missing_includes:
            remark = f"{missing.message}; it was taken to be for host code only"
            if missing not in source.doubts and remark not in self.report.remarks:
                self.report.remarks.append(remark)
        if self.static.errors("rejected"):
            self.report.stopped = NOT_COMPILED
        return not self.report.stopped

    def _observers(self) -> list[Observer]:
        profilers = self.profiling.profile.observers() if self.profiling else ()
        return [self, self.records, *profilers, *self.hooks.observers()]

    def _after_launch(self, kernel: str, machine: Machine) -> None:
        self.launched[kernel] = None
        if self.profiling:
            self.profiling.profile.add(kernel, machine)

    def _run_main(self) -> None:
        from ascinterp.host import included_files, installed_path, run_program

        for source in (self.job.source, *self.job.source.linked) if self.files.writes else ():
            self.files.add_inputs(included_files(source.path, source.options))
        if folder := self.request.build_dir:
            self.files.add_output(OutputFile("--build-dir", installed_path(folder, Path(self.job.source.path))))
        self.files.check()
        outcome = run_program(
            self.job.source,
            self.request.program_arguments,
            settings=self.job.settings,
            build_dir=self.request.build_dir,
            observers=self._observers,
            on_launch=self._after_launch,
        )
        found = Ledger(outcome.findings)
        if outcome.status is not None:  # a fault that stopped the program is never accepted
            self.records.accept_known(found)
        self._add(found.findings)
        self.report.remarks.append(outcome.summary)
        self.report.program = {"status": outcome.status, "launches": outcome.launches}
        self.report.completed = outcome.status is not None
        if self.launched and self.static.findings:
            self._lint_launched()

    def _lint_launched(self) -> None:
        """A kernel that the program never launches only has to compile. It may be meant for another chip."""
        sources = (self.job.source, *self.job.source.linked)
        homes = {kernel: source for source in sources for kernel in source.kernels}
        plain = {kernel: kernel.partition("<")[0].rpartition("::")[2] for kernel in self.launched}
        if set(plain.values()) < homes.keys():
            self.static = Ledger()
            for kernel, name in plain.items():
                self._lint(homes[name], kernel)

    def _run_case(self) -> None:
        points = self.job.case.points()
        if self.request.saves:
            self.files.plan_saves(self.job.kernel, points, map(self._sizes_in_paths, points))
        completed = True
        for done, point in enumerate(points):
            self.hooks.on_point(point.label, done, len(points))
            inputs = self.job.prepare(point)
            if not self._build(inputs):
                return
            self.hooks.on_inputs(inputs)
            on_compared = self.profiling.on_compared if self.profiling else None
            outcome = self.job.launch(point, self._observers(), inputs=inputs, on_compared=on_compared)
            self._keep(outcome)
            self.hooks.on_outcome(outcome)
            completed &= outcome.machine.completed
            if point is not points[-1] and any(finding.rule in ENDS_A_SWEEP for finding in outcome.findings):
                self.report.stopped = "the rest of the sweep was skipped"
                return
        self.report.completed = completed

    def _sizes_in_paths(self, point: SweepPoint) -> Mapping[str, object]:
        """A size may be an expression of the arguments, so it takes making them to know its value."""
        if not names_sizes(self.request):
            return {}
        inputs = self.job.prepare(point)
        return {"blocks": inputs.blocks, **inputs.sizes}

    def _build(self, inputs: Inputs) -> bool:
        """An operator is linted as each launch builds it. Whether the run can go on."""
        source = inputs.source
        self.files.add_source(source)
        entry = entry_of(source)
        if not entry or source in self.variants:
            return True
        self.variants.add(source)
        name = source.kernel(self.job.kernel_name).qualified_name
        key = "" if inputs.tiling_key is None else f", tiling key {inputs.tiling_key}"
        choices = entry.describe(source.options) + ("" if self.job.settings.auto_sync else ", auto-sync off")
        self.report.remarks.append(f"built `{name}` in {Path(source.path).name} for {choices}{key}")
        if key and (tested := entry.key_numbers) and inputs.tiling_key not in tested:
            self.report.remarks.append(
                f"that is not among the keys that the kernel tests: {shorten(str([*tested]), 100)}"
            )
        return self._lint(source, source.full_name(self.job.kernel_name))

    def _keep(self, outcome: LaunchResult) -> None:
        """Across a sweep, a fault is shown for the first size that has it."""
        report = self.report
        self._after_launch(self.job.kernel_name, outcome.machine)
        if self.profiling:
            self.profiling.add_outcome(outcome)
        about_tiling = Ledger(outcome.about_tiling)
        self.records.accept_known(about_tiling)
        accepted = [finding for finding, _ in about_tiling.silenced]
        outcome.findings = [finding for finding in outcome.findings if finding not in accepted]
        self._add(outcome.findings, outcome.point.label)
        launch = summarise(self.job.kernel_name, outcome, report.strict)
        report.launches.append(launch)
        self.files.save(outcome)

    def _add(self, findings: Sequence[Finding], label: str = "") -> None:
        for finding in findings:
            self.ran.add(replace(finding, context=", ".join(filter(None, (label, finding.context)))))

    def _merged(self) -> list[Finding]:
        """A fault that both lint and the run found is shown once, as the run saw it."""
        for finding in self.ran.findings:
            self.static.explain(_place(finding), *[finding.rule] * (finding.severity == "error"))
        if self.ran.errors("synchronisation"):  # lint and the run need not meet the same symptom first
            self.static.explain(*(finding.rule for finding in self.static.errors("synchronisation")))
        self.records.accept_known(self.static)
        return self.static.findings + self.ran.findings

    def _whereabouts(self) -> list[Finding]:
        core = self.machine and not self.machine.completed and self.machine.scheduler.current
        return [core.finding("interrupted", "the kernel was here", severity="note")] if core else []


def _starter(text: str, case: Path | None, source: Path, kernel: str) -> Starter:
    """The case beside a source may be another kernel's, which the user must not be told to replace."""
    path = case or source.with_suffix(".toml")
    if case or not path.exists():
        return Starter(text, path)
    heading, _, rest = text.partition("\n")
    path = source.with_name(f"{source.stem}_{kernel.partition('<')[0].rpartition('::')[2]}.toml")
    return Starter(f"{heading}\nsource = {json.dumps(source.name, ensure_ascii=False)}\n{rest}", path)


def _why_not_run(error: KernelError) -> str:
    return NOT_COMPILED if Ledger(error.findings).errors("rejected") else "not run"


def _causes(finding: Finding) -> list[tuple[str, str, int]]:
    """The places of the faults that a static finding may follow from. A queue does not order a tensor once freed."""
    accesses = (finding.location, *(related.location for related in finding.related))
    return [("use-after-free", file, line) for file, line, _ in accesses if finding.rule == "pipe-race"]


def _place(finding: Finding) -> tuple[str, str, int]:
    return finding.rule, finding.file, finding.line
