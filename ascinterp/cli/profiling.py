"""A run that is profiled, and the files that it leaves. `run` imports this only for --html."""

from pathlib import Path
from typing import Any

from ascinterp.cases.job import Outcome
from ascinterp.cli.launch_options import RunFlags, make_job
from ascinterp.cli.options import Shared
from ascinterp.cli.session import Hooks, Report, execute
from ascinterp.errors import UsageError
from ascinterp.report import page, trace
from ascinterp.report.heat import heat_map
from ascinterp.timing.profile import Profile


def profiled(
    flags: RunFlags, shared: Shared, html: Path | None, trace_path: Path | None = None
) -> tuple[Report, Profile]:
    job, profile = make_job(flags, shared), Profile()
    for flag, path in (("--html", html), ("--trace", trace_path)):
        if path and not path.parent.is_dir():
            raise UsageError(f"{flag}: there is no directory {path.parent}")
        if path and path.resolve() in [Path(given).resolve() for given in (job.source.path, job.case.path) if given]:
            raise UsageError(f"{flag}: {path} is an input of this run, and would be overwritten")
    heat_maps: dict[str, dict[str, Any]] = {}

    def on_outcome(outcome: Outcome) -> None:
        """Of a sweep, the page shows an output where it first fails, as the finding does, or else at its largest."""
        profile.label(outcome.point.label)
        for each in outcome.comparisons if html else ():
            kept = heat_maps.get(each.name, {"differing": 0, "compared": 0})
            if not kept["differing"] and (each.differing or each.compared > kept["compared"]):
                heat_maps[each.name] = heat_map(each, outcome.point.label)

    report = execute(job, flags, shared, Hooks(profile.observers, profile.add, on_outcome))
    if trace_path and not report.starter:
        text, omissions = trace.render(profile)
        _write(trace_path, text)
        report.remarks.append(f"wrote the trace to {trace_path}" + "".join(f"; it holds {part}" for part in omissions))
    if html and not report.starter:
        verdict = {0: "ok", 1: "FAILED"}.get(report.status, "no verdict")
        _write(html, page.render(str(job.source.path), verdict, report.findings, profile, list(heat_maps.values())))
        report.remarks.append(f"wrote the page to {html}")
    return report, profile


def _write(path: Path, text: str) -> None:
    try:
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None
