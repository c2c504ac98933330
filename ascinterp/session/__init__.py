"""One run from source to verdict: `run(Request) -> RunReport`. The commands, pytest and the API are thin over it."""

from pathlib import Path

from ascinterp.session.report import RunReport
from ascinterp.session.request import Hooks, PythonCall, Request
from ascinterp.session.sources import SourceCache

__all__ = ["Hooks", "PythonCall", "Request", "RunReport", "SourceCache", "run"]


def run(request: Request, hooks: Hooks | None = None, sources: SourceCache | None = None) -> RunReport:
    """Raises UsageError for a bad call. Whatever is wrong with the kernel is in the report."""
    hooks, sources = hooks or Hooks(), sources or SourceCache()
    if request.call:
        from ascinterp.session.calls import run_call

        return run_call(request, request.call, hooks, sources)
    report = _run_files(request, hooks, sources)
    if request.coverage or request.update_baseline:
        from ascinterp.session.records import write_records

        write_records(request, report)
    return report


def _run_files(request: Request, hooks: Hooks, sources: SourceCache) -> RunReport:
    if request.own_test or request.tests or request.smallest or _may_hold_tests(request.file):
        from ascinterp.session.own_tests import run_own_tests

        if report := run_own_tests(request, hooks, sources):
            return report
    from ascinterp.session.runner import run_file  # cases and goldens are slow to import, and a call needs neither

    return run_file(request, hooks, sources)


def _may_hold_tests(path: Path) -> bool:
    return path.suffix.lower() in (".csv", ".cpp", ".cc") or path.is_dir()
