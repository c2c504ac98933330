"""Finds and runs the system's C++ compiler."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

from ascinterp.children import child
from ascinterp.errors import UsageError
from ascinterp.findings import Location
from ascinterp.host.stop import Stop

MAX_SECONDS = 300

_FLAGS = (
    *("-std=gnu++17", "-w", "-pthread", "-fPIE", "-fdiagnostics-color=never", "-O1", "-g1", "-fno-strict-aliasing"),
    "-ffp-contract=off",  # so that the host's own golden values do not depend on whether its processor has FMA
)


class Compiler:
    """`$CXX`, else `c++`. For messages: the user's source, what is to be run, and how to do without."""

    def __init__(self, path: str, subject: str, alternative: str) -> None:
        self.path, self._subject, self._alternative = path, subject, alternative
        self.name = os.environ.get("CXX", "").strip() or "c++"
        try:
            program, *flags = [self.name] if shutil.which(self.name) else shlex.split(self.name)
        except ValueError as error:
            raise UsageError(f"cannot read CXX={self.name}: {error}") from None
        found = shutil.which(program)
        if found is None:
            raise self.unusable("was not found")
        self.command = [found, *_FLAGS, *flags]  # the user's come last, and so win
        real = Path(found).resolve()
        self.identity = repr((self.command, real, real.stat().st_size, real.stat().st_mtime_ns))

    def unusable(self, why: str) -> UsageError:
        return UsageError(
            f"running {self._subject} needs a C++ compiler, and `{self.name}` {why}.\n"
            f"Install g++ or clang++, or set CXX. {self._alternative}"
        )

    def run(self, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
        command = [*self.command, *map(str, arguments)]
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        try:
            with child(command, env={**os.environ, "LC_ALL": "C"}, **pipes) as process:
                output, errors = process.communicate(timeout=MAX_SECONDS)
        except OSError as error:
            raise self.unusable(f"cannot be started: {error.strerror}") from None
        except subprocess.TimeoutExpired:
            message = f"compiling the host code took more than {MAX_SECONDS} seconds"
            raise Stop("limit", message, Location(self.path, 1, 1)) from None
        return subprocess.CompletedProcess(command, process.returncode, os.fsdecode(output), os.fsdecode(errors))
