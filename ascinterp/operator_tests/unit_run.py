"""Runs one unit test natively, and interprets the kernels that it launches with ICPU_RUN_KF."""

import re
import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from ascinterp.errors import HostRefusal
from ascinterp.findings import Finding, Location
from ascinterp.findings.ledger import Ledger
from ascinterp.frontend import Source
from ascinterp.host.launches import Launcher
from ascinterp.host.process import Process, Surroundings
from ascinterp.host.program import serve
from ascinterp.host.rewrite import HostSite
from ascinterp.host.runtime import Runtime, serves
from ascinterp.host.stop import Refused, Stop
from ascinterp.host.tokens import locate
from ascinterp.host_code import host_code
from ascinterp.machine.events import Observer
from ascinterp.machine.machine import Machine, Settings
from ascinterp.operator_tests.scratch import scratch_copy
from ascinterp.operator_tests.scripts import lacks_package
from ascinterp.operator_tests.search import UnitTest
from ascinterp.operator_tests.unit_build import UnitBuild
from ascinterp.operator_tests.unit_tiling import answer
from ascinterp.spec.chips import CHIPS

MOST_SECONDS = 300  # that a test and its scripts may take between two calls
_LONGEST_TEXT = 2000
_NO_FILE = re.compile(r"ReadFile failed: there is no file (.+)")  # as data_files.cpp says it
_NO_MODULE = re.compile(r"ModuleNotFoundError: No module named '(\w+)")


@dataclass
class UnitResult:
    findings: list[Finding] = field(default_factory=list)
    launches: int = 0
    completed: bool = False
    skipped: str = ""  # why
    fault: str = ""  # of the test itself


class _TestRuntime(Runtime):
    """Serves fake_headers/unit_tests/framework.h. The test works on its own copy of the memory of GmAlloc."""

    build: UnitBuild
    tiling_key = 0
    refusal = ""  # the latest by the tiling
    skipped = ""

    def need_device(self) -> None:
        """CPU debugging has none to set."""

    @serves("GmAlloc")
    def allocate_shared(self, size: int) -> int:
        block = self.device.allocate(size, self.site._replace(word="GmAlloc"))
        block.mark_copied(0, size, None)  # the vendor's is a new file, and tests count on its zeros
        return block.base

    @serves("GmUnavailable")
    def cannot_share(self) -> None:
        raise Stop("limit", "this system cannot map memory where GmAlloc needs it", self.site.location)

    @serves("GmFree")
    def free_shared(self, address: int) -> None:
        if (block := self.device.find(address)) and block.base == address or not address:
            self.free(address)
        else:
            raise Refused("the pointer did not come from GmAlloc")

    @serves("SetTilingKey")
    def set_tiling_key(self, key: int) -> None:
        self.tiling_key = key

    @serves("ExecuteTiling")
    def execute_tiling(self, question: int, size: int) -> int:
        try:
            return self.string(
                answer(host_code(self.build.entry), self.process.read(question, size), self.process.read)
            )
        except HostRefusal as refusal:  # the test may expect it
            self.refusal = str(refusal)
            return 0

    @serves("TestFailed")
    def fail(self, text: int, size: int, file: int, file_size: int, line: int) -> None:
        location = locate(self._text(file, file_size), line)
        self.report(Finding("host-failed", "error", f"the test failed: {self._text(text, size)}", location))

    @serves("TestSkipped")
    def skip(self, text: int, size: int) -> None:
        self.skipped = self._text(text, size) or "it skips itself"

    def _text(self, address: int, size: int) -> str:
        return self.process.read(address, min(size, _LONGEST_TEXT)).decode(errors="replace").strip()


class _TestLauncher(Launcher):
    runtime: _TestRuntime

    def _kernel_if_found(self, source: Source, name: str) -> None:
        """Its source depends on the tiling key, and a test's launch has no threads."""

    def interpret(self, name: str, arguments: list[bytes], blocks: int, stream: int) -> None:
        runtime = self.runtime
        self.source = runtime.build.source_of(name, runtime.tiling_key)
        for error in self.source.unit().compile_errors:  # also where the launch would not reach it
            runtime.report(error)
        self.settings = replace(self.settings, tiling_key=runtime.tiling_key)
        shared = [(block.base, block.data.data) for block in runtime.device.live.values() if block.data is not None]
        for address, data in shared:
            runtime.process.read_into(address, data)
        super().interpret(name, arguments, blocks, stream)
        runtime.streams.synchronize_all()
        for address, data in shared:
            runtime.process.write(address, data)


def run_unit_test(
    operator: Path,
    test: UnitTest,
    build: UnitBuild,
    settings: Settings,
    observers: Callable[[], Sequence[Observer]],
    on_launch: Callable[[str, Machine], object] | None = None,
) -> UnitResult:
    built = build.program
    if isinstance(built, Finding):
        return UnitResult([_as_gap(built, test.location)])
    site = HostSite(str(test.path), test.line, "TEST")
    built = built._replace(sites=[site, *built.sites[1:]])
    ledger, complaints = Ledger(), []

    def complain(text: str) -> None:
        complaints.append(text)  # a line may come in pieces
        sys.stderr.write(text)

    with scratch_copy(operator, test.path) as scratch:
        surroundings = Surroundings(scratch.folder, scratch.environment, complain, MOST_SECONDS)
        with closing(Process(built.executable, [test.name], settings.print, surroundings)) as process:
            runtime = _TestRuntime(process, CHIPS[build.own.options.arch], ledger.add, site)
            launcher = _TestLauncher(build.own, runtime, settings, observers, on_launch)
            runtime.build = build
            status = serve(built, runtime, launcher)
    lacking, unmade = (pattern.findall("".join(complaints)) for pattern in (_NO_MODULE, _NO_FILE))
    # The kernel is built with the test's own macros and headers, so an error may lie in how we stand in for those.
    findings = [_as_gap(each, test.location) if each.rule == "compile-error" else each for each in ledger.findings]
    findings = [finding for finding in findings if finding.rule != "no-launch"]
    if runtime.refusal and findings:  # all that followed had no tiling
        return UnitResult(fault=runtime.refusal)
    if lacking:  # its data or its comparison is missing, so what it says of the values means nothing
        findings = [finding for finding in findings if finding.rule != "host-failed"]
        findings.append(lacks_package("a script of this test", lacking[0], test.location))
    elif unmade:  # what a kernel does without its input is not its fault
        fault = f"it reads {Path(unmade[0]).name}, which nothing made; its output above may say why"
        return UnitResult([], launcher.count, status is not None, fault=fault)
    skipped = "" if findings else runtime.skipped or "it launches no kernel" * (not launcher.count)
    return UnitResult(findings, launcher.count, status is not None, skipped)


def _as_gap(finding: Finding, test: Location) -> Finding:
    """The vendor's library lets a test call any device code, so a test that we cannot build may well be right."""
    if finding.rule == "limit":
        return finding
    reason = finding.message.removeprefix("the host code does not compile: ")
    help = finding.help if "-I" in finding.help else "rows of a CSV file, or a case file, can still launch the kernel"
    message = f"this unit test cannot be built without the vendor's toolkit: {reason}"
    location = test if "fake_headers" in finding.file else finding.location
    return Finding("unsupported", "note", message, location, help=help)
