"""One exploration from request to report."""

import shlex
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from ascinterp.errors import KernelError, UsageError
from ascinterp.explore.case_file import HEAD, CaseWriter
from ascinterp.explore.options import ExploreOptions
from ascinterp.explore.search import Search
from ascinterp.explore.shrink import Shrinker
from ascinterp.explore.starts import Starts, find_starts
from ascinterp.explore.survey import Survey
from ascinterp.explore.trials import FaultPlace, Trial, TrialRunner, fault_of
from ascinterp.explore.unreached import unreached
from ascinterp.findings import Finding, Location, exit_status
from ascinterp.findings.ledger import Ledger
from ascinterp.findings.text import plural
from ascinterp.outputs import OutputFile, holds_something_else
from ascinterp.session import Hooks, Request, RunReport, SourceCache
from ascinterp.session.records import write_records
from ascinterp.session.report import LaunchSummary
from ascinterp.session.saving import RunFiles

MOST_SHRUNK = 3  # faults
_FORECASTS = 120  # and, for each launch,
_FORECASTS_A_LAUNCH = 12
_MOST_FORECASTS = 4000


@dataclass
class Exploration:
    report: RunReport
    record: dict[str, Any] = field(default_factory=dict)  # what the JSON has beyond that of a run


def explore(request: Request, options: ExploreOptions, hooks: Hooks | None = None) -> Exploration:
    """Raises UsageError for a bad call. Whatever is wrong with the kernel is in the report."""
    hooks, sources = hooks or Hooks(), SourceCache()
    outputs = [_checked_target(options.write)] if options.write else []
    each = replace(request, coverage=None, counts_lines=True)
    with ExitStack() as cleanup:
        files = RunFiles(replace(request, callers_outputs=outputs), cleanup)
        files.check()
        try:
            starts = find_starts(each, options.write, hooks, sources)
        except KernelError as error:
            return Exploration(RunReport(request.strict, error.findings, stopped="not run"))
        files.add_source(starts.source)
        files.check()
        explorer = _Explorer(each, options, starts, TrialRunner(each, hooks, sources))
        explorer.run(hooks)
        files.add_source(starts.source)
        files.check()
    exploration = explorer.finish()
    write_records(request, exploration.report)
    return exploration


def _checked_target(path: Path) -> OutputFile:
    if path.suffix != ".toml":
        raise UsageError(f"--write: the name of a case file ends in .toml, and {path} does not")
    if not path.parent.is_dir():
        raise UsageError(f"--write: there is no directory {path.parent}")
    if holds_something_else(path, (HEAD.encode(),)):
        raise UsageError(f"--write: {path} was not written by explore, and would be overwritten")
    return OutputFile("--write", path)


class _Explorer:
    def __init__(self, request: Request, options: ExploreOptions, starts: Starts, runner: TrialRunner) -> None:
        self._request, self._options, self._starts, self._runner = request, options, starts, runner
        self._survey = Survey(starts.spaces, options.most_elements, request.seed or 0)
        self._search = Search(self._survey, runner)
        self._shrunk: dict[FaultPlace, Trial] = {}
        self._report = RunReport(request.strict, files=starts.source.files, coverage=self._search.coverage)

    def run(self, hooks: Hooks) -> None:
        launches = self._options.launches
        try:
            hooks.on_point("choosing launches", 0, launches)
            self._survey.gather(min(_FORECASTS + _FORECASTS_A_LAUNCH * launches, _MOST_FORECASTS))
            self._search.run(launches, hooks.on_point)
            hooks.on_point("shrinking", launches, launches)
            self._shrink()
        except KeyboardInterrupt:
            self._report.interrupted, self._report.stopped = True, "interrupted"

    def _shrink(self) -> None:
        for trial in self._search.trials:
            faults = [fault_of(each) for each in trial.faults if not self._search.doubt(trial, each)]
            if faults and faults[0] not in self._shrunk and len(self._shrunk) < MOST_SHRUNK:
                self._shrunk[faults[0]] = trial  # in case the user interrupts
                self._shrunk[faults[0]] = Shrinker(self._survey, self._runner, trial, faults[0]).smallest()

    def finish(self) -> Exploration:
        report, trials = self._report, self._search.trials
        shown = (finding for trial in (*self._shrunk.values(), *trials) for finding in self._findings(trial))
        report.findings = Ledger([*self._starts.gaps, *shown, *self._search.capacities]).findings
        report.baselined = Ledger(each for trial in trials for each in trial.report.baselined).findings
        report.launches = [self._summary(trial) for trial in trials]
        report.completed = any(trial.report.completed for trial in trials) and not report.interrupted
        if not (report.completed or report.interrupted or exit_status(report.findings, report.strict)):
            report.findings.append(self._nothing_ran())
        record: dict[str, Any] = {"seed": self._request.seed or 0, "forecasts": self._survey.asked}
        if trials:
            record |= self._tell_reach()
        record["faults"] = [self._tell_fault(fault, trial) for fault, trial in self._shrunk.items()]
        record["written"] = self._write()
        return Exploration(report, {"explore": record})

    @cached_property
    def _met(self) -> set[FaultPlace]:
        return {fault_of(each) for trial in self._search.trials for each in trial.faults}

    def _findings(self, trial: Trial) -> list[Finding]:
        """With the launch named. A fault that may be the launch's own is no verdict."""
        found = []
        for finding in trial.report.findings:
            if finding in trial.gaps and self._search.doubt(trial, finding):  # our guess at its shape was too large
                continue
            if finding in trial.unmet:
                if fault_of(finding) in self._met:
                    continue
                finding = _undecided(finding, "lint finds this, on a line that no launch has reached")
            elif doubt := finding in trial.faults and self._search.doubt(trial, finding):
                finding = _undecided(finding, f"{doubt};\na row or a case file can say what the kernel takes")
            found.append(replace(finding, context=", ".join(filter(None, (trial.candidate.label, finding.context)))))
        return found

    def _summary(self, trial: Trial) -> LaunchSummary:
        candidate, findings = trial.candidate, self._findings(trial)
        status, forecast = exit_status(findings, self._request.strict), candidate.forecast
        rules = ", ".join(dict.fromkeys(each.rule for each in findings if exit_status([each], self._request.strict)))
        blank: dict[str, Any] = {"kernel": None, "sizes": {}, "blocks": None, "completed": False, "outputs": []}
        own = next(iter(trial.report.launches), LaunchSummary("", status, False, "", blank))
        key = f"key {forecast.key}" * (forecast.key is not None)
        parts = [key, plural(forecast.blocks, "block") * (not forecast.crash), rules or "matches" * own.compared]
        record = own.record | {"label": candidate.label, "tiling_key": forecast.key, "status": status}
        return LaunchSummary(candidate.label, status, own.compared, ", ".join(filter(None, parts)), record)

    def _nothing_ran(self) -> Finding:
        starts, survey = self._starts, self._survey
        refusal = next((space.refusal for space in starts.spaces if space.refusal), starts.refusal)
        message, help = "no launch was accepted", "give one good launch, as a case file or a row of a CSV file"
        if survey.too_large and not survey.candidates:
            message = f"the smallest launch that was found has {min(survey.too_large.values()):,} elements"
            help, refusal = "raise --max-elements", ""
        elif self._search.trials:
            message = "no launch ran to its end"
        place = starts.operator.code.place if starts.operator else Location(starts.source.path, 1, 1)
        return Finding("no-launch", "note", message, place, help=help, detail=refusal)

    def _tell_reach(self) -> dict[str, Any]:
        starts, search, remarks = self._starts, self._search, self._report.remarks
        launched = sorted({key for trial in search.trials if (key := trial.candidate.forecast.key) is not None})
        offered = {key for each in self._survey.candidates if (key := each.forecast.key) is not None}
        missed = unreached(starts.source, launched, offered, self._survey.too_large, search.coverage)
        keys = f"{plural(len(launched), 'tiling key')} and " * bool(launched)
        remarks.append(f"weighed {self._survey.asked:,} candidates, made from {' and '.join(starts.origins)}")
        if not any(space.start for space in starts.spaces):
            remarks.append("no length could be varied safely, so only the given launches were made")
        if search.refused:
            remarks.append(f"dropped {search.refused:,} that proved unfit; the last: {self._runner.refusal:.200}")
        if starts.operator and starts.operator.golden_gap:
            remarks.append(starts.operator.golden_gap)
        remarks += [keys + search.coverage.summary(), *missed.remarks()]
        return {"keys": launched, "unreached": missed.as_record(), "refused": search.refused}

    def _tell_fault(self, fault: FaultPlace, trial: Trial) -> dict[str, Any]:
        (rule, file, line), (space, lengths, forecast) = fault, trial.candidate
        self._report.remarks.append(
            f"the smallest launch found with the {rule} on line {line}: {trial.candidate.label}"
        )
        if (advice := space.advice(lengths)) and advice not in self._report.remarks:
            self._report.remarks.append(advice)
        return {"rule": rule, "file": file, "line": line, "label": trial.candidate.label, "elements": forecast.elements}

    def _write(self) -> str | None:
        path = self._options.write
        if not path or not self._shrunk:
            self._report.remarks += [f"no launch failed, so {path} was not written"] * bool(path)
            return None
        fault, trial = next(iter(self._shrunk.items()))
        space, lengths, _ = trial.candidate
        source = Path(space.source.path)
        *plainer, exact = space.cases(lengths, self._runner.job(trial.candidate))
        case = next((each for each in plainer if self._runner.reproduces(each, source, fault)), exact)
        about = f"{fault[0]} at {Path(fault[1]).name}:{fault[2]}"
        beside = CaseWriter(path, self._request).write(case, source, about)
        flags = [word for folder in self._request.sdk for word in ("--sdk", folder)] + [
            "--strict"
        ] * self._request.strict
        command = shlex.join(["ascinterp", "run", str(path), *flags])
        files = f" and {plural(len(beside), 'data file')} beside it" * bool(beside)
        self._report.remarks.append(f"wrote {path}{files}; `{command}` repeats the fault")
        return str(path)


def _undecided(finding: Finding, help: str) -> Finding:
    message = f"{finding.rule}, for which the kernel may not be to blame: {finding.message}"
    return replace(finding, rule="unsupported", severity="note", message=message, help=help, exemption="")
