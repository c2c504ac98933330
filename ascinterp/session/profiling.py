"""The profile of a run, its trace and its page. A plain run does not import this."""

from collections.abc import Iterator
from typing import Any

from ascinterp.cases.job import LaunchResult
from ascinterp.errors import UsageError
from ascinterp.outputs import write_text
from ascinterp.report import page, trace
from ascinterp.report.heat import ErrorRatios, heat_map
from ascinterp.session.report import RunReport
from ascinterp.session.request import Request
from ascinterp.session.saving import is_kept, kept_words
from ascinterp.timing.parameters import TIMED_CHIP
from ascinterp.timing.profile import Profile
from ascinterp.verdicts import VERDICTS


class Profiling:
    def __init__(self, request: Request, arch: str) -> None:
        if request.trace and arch != TIMED_CHIP:
            raise UsageError(f"--trace: a trace is of time, and the cycle model is of {TIMED_CHIP}, not of {arch}")
        self.profile = Profile()
        self._request = request
        self._heat_maps: dict[str, dict[str, Any]] = {}
        self._ratios = ErrorRatios()
        self.on_compared = self._ratios.add if request.html else None

    def add_outcome(self, outcome: LaunchResult) -> None:
        """Of a sweep, the page shows an output where it first fails, as the finding does, or else at its largest."""
        self.profile.label(outcome.point.label)
        for each in outcome.tallies if self._request.html else ():
            kept = self._heat_maps.get(each.name, {"differing": 0, "compared": 0})
            if not kept["differing"] and (each.differing or each.compared > kept["compared"]):
                self._heat_maps[each.name] = heat_map(each, self._ratios[each.name], outcome.point.label)
        self._ratios.clear()

    def write(self, title: str, report: RunReport) -> Iterator[str]:
        """Yields what to tell the user."""
        trace_path, html = self._request.trace, self._request.html
        if trace_path and is_kept(trace_path, report):
            yield kept_words(trace_path)
        elif trace_path and self.profile.threads:
            yield "wrote no trace: a trace is of time, and the cycle model has none for SIMT threads"
        elif trace_path:
            text, omissions = trace.render(self.profile)
            write_text(trace_path, text)
            yield f"wrote the trace to {trace_path}" + "".join(f"; it holds {part}" for part in omissions)
        if html and is_kept(html, report):
            yield kept_words(html)
        elif html:
            verdict = VERDICTS[report.status].word
            heat_maps = [*self._heat_maps.values()]
            write_text(html, page.render(title, verdict, report.findings, self.profile, heat_maps, report.files))
            yield f"wrote the page to {html}"
