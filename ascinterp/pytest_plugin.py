"""Collects case files as tests, one for each launch of a sweep.

pytest loads this in every project that has ascinterp installed, so the rest is imported only when a case is found.
"""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from ascinterp.frontend import Options, Source

_CASE_KEY = re.compile(rb"^\W*?(\[\s*(args|sizes)\b|(kernel|epilogue|golden|args|expect)\s*=)", re.MULTILINE)
_SOURCE_KEY = re.compile(rb"""^\W*?source\s*=\s*["'](.*?)["']""", re.MULTILINE)


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("ascinterp")
    group.addoption(
        "--ascinterp-flags", default="", metavar="FLAGS", help="more flags of `ascinterp run` for each case"
    )
    group.addoption("--ascinterp-only", action="store_true", help="collect case files and no other tests")


@pytest.hookimpl(wrapper=True)
def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> Any:
    others = yield
    if parent.config.getoption("ascinterp_only"):
        others = []
    if file_path.suffix == ".toml" and _is_case(file_path):
        return [*others, CaseFile.from_parent(parent, path=file_path)]
    if parent.session.isinitpath(file_path) and file_path.suffix == ".asc" and file_path.with_suffix(".toml").is_file():
        return [*others, CaseFile.from_parent(parent, path=file_path)]
    return others


def _is_case(path: Path) -> bool:
    """Other TOML files are left alone, even beside a C++ file of the same name."""
    if path.name in ("pyproject.toml", "ascinterp.toml"):
        return False
    from ascinterp.cases.case import SOURCE_SUFFIXES, is_operator, source_beside

    source = source_beside(path)
    if source and source.suffix == ".asc":
        return True
    text = path.read_bytes()
    named = [path.parent / name.decode(errors="replace") for name in _SOURCE_KEY.findall(text)]
    names_source = any(
        file.suffix in SOURCE_SUFFIXES or is_operator(file) or is_operator(file.parent) for file in named
    )
    return bool((source or names_source) and _CASE_KEY.search(text))


class CaseFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        from ascinterp.cases.case import read_case
        from ascinterp.errors import UsageError

        self._sources: dict[str, Source] = {}
        try:
            launches = [(point.label, point.flags) for point in read_case(self.path.with_suffix(".toml")).points()]
        except UsageError:
            launches = [("", ())]  # it fails when it is run, and the other cases still run
        for label, flags in launches:
            name = self.path.stem + (f"[{label.replace(', ', '-')}]" if label else "")
            yield CaseItem.from_parent(self, name=name, flags=flags)

    def open_source(self, path: str, options: Options) -> Source:
        """One parse serves the whole sweep."""
        from ascinterp.frontend import Source

        if path not in self._sources:
            self._sources[path] = Source(path, options)
        return self._sources[path]

    def teardown(self) -> None:
        self._sources.clear()


class CaseItem(pytest.Item):
    """It runs the very command that it prints on failure."""

    parent: CaseFile

    def __init__(self, *, flags: tuple[str, ...], **node: Any) -> None:
        super().__init__(**node)
        self.flags = flags
        self.extra_keyword_matches.add(self.name.replace("=", ":"))  # `-k` has no way to write "="

    def runtest(self) -> None:
        import click

        from ascinterp.cli import BAD_CALL
        from ascinterp.errors import UsageError
        from ascinterp.findings.text import short_path

        more = shlex.split(self.config.getoption("ascinterp_flags"))
        arguments = [short_path(str(self.path.with_suffix(".toml"))), *self.flags, *more]
        try:
            status, text = self._run(arguments)
        except (UsageError, click.UsageError) as error:
            status, text = BAD_CALL, f"error: {error}"
        if status:
            self.user_properties.append(("ascinterp_status", status))
            message = f"{click.unstyle(text)}\n\nto reproduce: {shlex.join(['ascinterp', 'run', *arguments])}"
            pytest.fail(message, pytrace=False)

    def _run(self, arguments: list[str]) -> tuple[int, str]:
        import click

        from ascinterp.cli.launch_options import RunFlags, make_job, run_options
        from ascinterp.cli.options import Shared, shared_options
        from ascinterp.cli.run import summary
        from ascinterp.cli.session import execute
        from ascinterp.errors import UsageError
        from ascinterp.findings.text import render

        @click.command()
        @run_options
        @shared_options
        def parse(flags: RunFlags, shared: Shared) -> tuple[RunFlags, Shared]:
            return flags, shared

        flags, shared = parse.main(list(arguments), standalone_mode=False)
        job = make_job(flags, shared, self.parent.open_source)
        report = execute(job, flags, shared)
        if report.stopped == "interrupted":
            raise KeyboardInterrupt
        if report.starter:
            raise UsageError(f"{job.case.path} does not say how to launch: it needs `kernel` and [args]")
        text = "\n\n".join([*map(render, report.findings), summary(report)])
        if not job.case.expect:
            return report.status, text
        found = {finding.rule for finding in report.findings}
        errors = {finding.rule for finding in report.findings if finding.severity == "error"}
        as_expected = errors - {"golden-mismatch"} <= set(job.case.expect) <= found  # wrong outputs follow most faults
        return int(not as_expected), f"expected {', '.join(job.case.expect)} and no other error\n\n{text}"

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
