"""Runs a file's own main() from start to end, and says what happened."""

import os
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from ascinterp.errors import KernelError, UsageError
from ascinterp.findings import Finding
from ascinterp.findings.ledger import Ledger
from ascinterp.frontend import Source
from ascinterp.host import platform  # noqa: F401 (it registers its handlers)
from ascinterp.host.build import HostBuild, build, install
from ascinterp.host.crashes import explain_crash
from ascinterp.host.launches import Launcher
from ascinterp.host.process import Ended, HostRequest, Process, Silent
from ascinterp.host.rewrite import HostSite
from ascinterp.host.runtime import HANDLERS, Runtime
from ascinterp.host.stop import Halted, Stop
from ascinterp.lexer import only_code
from ascinterp.machine.events import Observer
from ascinterp.machine.machine import Machine, Settings
from ascinterp.spec.chips import CHIPS

_MAIN = re.compile(rb"(?<![\w.>:])main\s*+\(")


@dataclass
class HostResult:
    findings: list[Finding] = field(default_factory=list)
    launches: int = 0
    status: int | None = None  # the program's exit status; None if it was stopped or crashed

    @property
    def summary(self) -> str:
        """Only the program knows whether it compared any values, so this never says that they are right."""
        launches = f"{self.launches or 'no'} launch{'' if self.launches == 1 else 'es'}"
        if self.status is None:
            return f"main() did not finish; {launches} checked"
        if self.status != 0 or not self.launches or any(f.rule == "host-failed" for f in self.findings):
            return f"main() returned {self.status}; {launches} checked"
        return f"main() returned 0; {launches} checked, but not the values: see the program's own output"


def has_main(source: Source) -> bool:
    """Whether its text has a main(), or that of a source linked with it. It needs no compiler."""
    return any(_MAIN.search(only_code(each.text)) for each in (source, *source.linked))


def run_program(
    source: Source,
    arguments: Sequence[str] = (),
    *,
    settings: Settings | None = None,
    build_dir: str | os.PathLike[str] | None = None,
    observers: Callable[[], Sequence[Observer]] = tuple,
    on_launch: Callable[[str, Machine], object] | None = None,
) -> HostResult:
    """Run main() in the current directory. Its standard output goes to `settings.print`, in order with its kernels'.

    `observers` is called before each launch, and `on_launch` after it.
    """
    if os.name != "posix":
        raise UsageError("running main() needs Linux, macOS or WSL; launch the kernel by --arg or a case file instead")
    settings = settings or Settings()
    try:
        built = build(source.path, source.options)
    except Stop as stop:
        return HostResult([stop.finding])
    except OSError as error:
        raise UsageError(f"cannot build main(): {error}") from None
    if build_dir is not None:
        built = built._replace(executable=install(built.executable, Path(build_dir), Path(source.path)))

    ledger = Ledger()
    with closing(Process(built.executable, arguments, settings.print)) as process:
        runtime = Runtime(process, CHIPS[source.options.arch], ledger.add, built.sites[0])
        launcher = Launcher(source, runtime, settings, observers, on_launch, built.sites)
        status = serve(built, runtime, launcher)
    sys.stdout.flush()
    return HostResult(ledger.findings, launcher.count, status)


def serve(built: HostBuild, runtime: Runtime, launcher: Launcher) -> int | None:
    """Answer requests until the program ends or must be stopped. Returns its status if it ended by itself."""
    process, main = runtime.process, built.sites[0]
    call: HostSite | None = None
    try:
        while True:
            call = None
            request = process.next_request()
            known = 0 <= request.site < len(built.sites)
            call = runtime.site = built.sites[request.site] if known else main._replace(word=request.name)
            if request.name in HANDLERS:
                result = runtime.serve(request.name, request.words)
            else:
                result = 0
                _launch(request, call, launcher)
            runtime.pinned.guard()
            process.reply(result)
    except Halted:
        return None
    except Silent as silence:
        runtime.report(Finding("limit", "note", str(silence), main.location))
        return None
    except Stop as stop:
        runtime.report(stop.finding)
        return None
    except KernelError as error:
        for finding in error.findings:
            runtime.report(finding)
        return None
    except Ended:
        status, crash = process.wait()
    if crash or status < 0:
        runtime.report(explain_crash(crash, -status, built.executable, runtime, call, main))
        return None
    if status != 0:
        runtime.report(Finding("host-failed", "error", f"the program ended with status {status}", main.location))
        return status
    if printed := process.verdict.finding(built.literals, main):
        runtime.report(printed)
    if launcher.count == 0:
        help = "give it the arguments or files that it needs; arguments go after `--`"
        runtime.report(
            Finding("no-launch", "note", "main() ended without launching a kernel", main.location, help=help)
        )
    return status


def _launch(request: HostRequest, site: HostSite, launcher: Launcher) -> None:
    match request.name:
        case "Launch":
            launcher.run(request.words)
        case "PlainCall":
            help = f"write `{site.word}<<<blocks, 0, stream>>>(...)`"
            raise Stop("compile-error", f"host code calls `{site.word}` without `<<<...>>>`", site.location, help=help)
        case _:
            raise Stop("host-failed", "the host code has corrupted its link to ascinterp", site.location)
