"""Runs pytest for `ascinterp test`, and gives the verdict that `run` would."""

import os
import signal
from collections.abc import Generator, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pytest

from ascinterp.errors import UsageError
from ascinterp.findings.text import plural
from ascinterp.outputs import OutputFile, check_outputs, holds_something_else, writing
from ascinterp.pytest_plugin import TOTALS
from ascinterp.pytest_totals import Totals
from ascinterp.verdicts import BAD_CALL, INTERRUPTED, PASSED, UNDECIDED, VERDICTS, uncompared_words

# The project's own pytest settings are about its Python tests, and must not hide a case.
_SETTINGS = (
    *("-o", "testpaths=", "-o", "addopts=", "-o", "norecursedirs=.* node_modules", "--noconftest"),
    *("-p", "ascinterp.pytest_plugin", "--ascinterp-only", "--no-header"),
    *("-W", "ignore::pytest.PytestAssertRewriteWarning"),  # we are imported before pytest starts
)


def run_cases(arguments: Sequence[str]) -> tuple[int, str]:
    """The exit status, and the last line."""
    watcher = _Watcher()
    code = pytest.main([*_SETTINGS, *arguments], plugins=[watcher])
    totals = watcher.totals
    if refusal := watcher.refusal or totals.refusal:
        raise UsageError(refusal)
    if watcher.interrupted:
        return INTERRUPTED, f"{VERDICTS[INTERRUPTED].styled()}: interrupted"
    if code == pytest.ExitCode.USAGE_ERROR:
        return BAD_CALL, ""
    if totals.skipped and not totals.statuses:
        return UNDECIDED, f"{VERDICTS[UNDECIDED].styled()}: nothing was run: every test was skipped"
    if code in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED) and not totals.statuses:
        if code == pytest.ExitCode.OK and not totals.passed_over:  # as after --collect-only
            return PASSED, ""
        raise UsageError(
            "no case matched: a case file is NAME.toml beside NAME.asc, or one that has a `source`; "
            "an operator's own tests are CSV rows and ICPU_RUN_KF unit tests. "
            "For an operator that has none, try `ascinterp explore`"
        )
    status = min(filter(None, totals.statuses), default=PASSED if code == pytest.ExitCode.OK else UNDECIDED)
    return status, f"{VERDICTS[status].styled()}: {_tally(totals)}"


def _tally(totals: Totals) -> str:
    launches = len(totals.statuses)
    parts = [f"{totals.statuses.count(PASSED):,} of {launches:,} {'launch' if launches == 1 else 'launches'} passed"]
    if totals.too_large:
        parts.append(f"{totals.too_large:,} too large to run")
    if totals.skipped:
        parts.append(f"{totals.skipped:,} skipped")
    if totals.warnings:
        parts.append(plural(len(totals.warnings), "warning"))
    if totals.baselined:
        parts.append(f"{len(totals.baselined):,} in the baseline")
    if totals.passed_over:
        parts.append(f"{plural(len(totals.passed_over), 'TOML file')} not run")
    return "; ".join(filter(None, [*parts, uncompared_words(totals.uncompared, launches)]))


class _Watcher:
    """A pytest plugin that stops the workers on a signal, and guards the JUnit file."""

    def __init__(self) -> None:
        self.totals = Totals()
        self.interrupted = False
        self.refusal = ""
        self._workers: list[int] = []

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        self.totals = session.config.stash[TOTALS]

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_newgateway(self, gateway: Any) -> None:
        if gateway.spec.popen and not gateway.spec.via:
            self._workers.append(gateway.remote_exec("import os; channel.send(os.getpid())").receive())

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self.interrupted = excinfo.type is KeyboardInterrupt  # pytest raises subclasses of it for its own reasons
        for worker in self._workers if self.interrupted else ():  # xdist would wait for their launches to end
            with suppress(ProcessLookupError):
                os.kill(worker, signal.SIGTERM)

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> Generator[None]:
        """pytest writes its report in place, whatever became of the run, so it is given a draft."""
        plugins = session.config.pluginmanager
        junit: Any = next((each for each in plugins.get_plugins() if type(each).__name__ == "LogXML"), None)
        if junit is None:
            return (yield)
        target = junit.logfile
        with TemporaryDirectory() as folder:
            junit.logfile = draft = Path(folder) / "report.xml"
            yield
            is_written = self._write_report(draft, Path(target), session, exitstatus)
        junit.logfile = target if is_written else f"none; {target} is left as it was"  # pytest prints this
        return None

    def _write_report(self, draft: Path, target: Path, session: pytest.Session, exitstatus: int) -> bool:
        broke_off = self.interrupted or exitstatus == pytest.ExitCode.INTERNAL_ERROR or not self.totals.statuses
        if self.totals.refusal or (broke_off and target.is_file()):
            return False
        cases = session.testscollected - len(self.totals.passed_over) - self.totals.skipped
        has_read_all = self.totals.completed == cases and not session.config.option.keyword
        try:
            if not has_read_all and holds_something_else(target, (b"<",)):
                raise UsageError(f"--junitxml: {target} is no report, and may be an input of a case that did not run")
            check_outputs([OutputFile("--junitxml", target)], filter(None, [session.config.inipath]))
            with writing(target, make_folder=True) as file:
                file.write(draft.read_bytes())
        except UsageError as error:
            self.refusal = str(error)
        return not self.refusal
