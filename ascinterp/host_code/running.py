"""Runs the program of an operator's host code for one question, in a child process with a time limit."""

import json
import os
import re
import signal
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ascinterp.children import child
from ascinterp.errors import HostRefusal, KernelError, UsageError
from ascinterp.findings import Finding, Location
from ascinterp.frontend import Options
from ascinterp.host.crashes import crash_message, innermost_line, read_crash_report
from ascinterp.host_code.failures import is_operators
from ascinterp.host_code.protocol import question

MOST_CPU_SECONDS = 5  # a tiling runs before every launch, and takes microseconds
MOST_WAITED_SECONDS = 150

_SHOWN_LINES = 4
_LIBRARY_PREFIX = re.compile(r"\[(.*?):(\d+)\](?:\[.*?\])* (?:OpName:\[.*?\] )?")


@dataclass(frozen=True)
class HostReply:
    result: Any
    log: str  # the errors that it logged or printed


@dataclass(frozen=True)
class HostProgram:
    executable: Path
    options: Options
    place: Location  # where to report what has no line of its own

    def ask(self, name: str, *words: object) -> HostReply:
        """`name` is the operator's, for messages."""
        output, printed, status = self._run(question(self.options.arch, MOST_CPU_SECONDS, *words))
        if status != 0 or not output.startswith("{"):
            raise KernelError([self._crash(output, printed, status)])
        answer = json.loads(output)
        lines = [_logged(**entry) for entry in answer["log"]][:_SHOWN_LINES] or printed.splitlines()[-_SHOWN_LINES:]
        log = "".join(f"\n  {line}" for line in lines)
        if what := answer.get("unsupported"):
            message = f"the operator's host code needs {what}, which is not modelled"
            raise KernelError([Finding("unsupported", "note", message, self.place)])
        if stage := answer.get("refused"):
            raise HostRefusal(
                f"the {stage} of {name} refuses this launch" + (f":{log}" if log else ", and logs nothing")
            )
        return HostReply(answer["result"], log)

    def _run(self, text: bytes) -> tuple[str, str, int]:
        with tempfile.TemporaryFile() as printed:  # the program limits its size
            try:
                pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": printed}
                with child([self.executable], **pipes) as process:
                    output, _ = process.communicate(text, MOST_WAITED_SECONDS)
            except subprocess.TimeoutExpired:  # it has blocked the signals of its own limits
                raise KernelError([Finding("host-failed", "error", "the host code does not end", self.place)]) from None
            except OSError as error:
                advice = "set ASCINTERP_CACHE to a folder whose programs may run"
                raise UsageError(f"cannot start {self.executable}: {error.strerror}; {advice}") from None
            printed.seek(0)
            return output.decode(errors="replace"), printed.read().decode(errors="replace"), process.returncode

    def _crash(self, report: str, printed: str, status: int) -> Finding:
        crash = read_crash_report(report, -status)
        if crash.signal <= 0:
            message = f"the host code ended its process, with status {status}"
        elif crash.signal == signal.SIGPROF:
            message = f"the host code does not end: it was here after {MOST_CPU_SECONDS} seconds of work"
        elif crash.signal == signal.SIGALRM:
            message = "the host code does not end: it waits here"
        else:
            message = crash_message(crash)
        line = innermost_line(self.executable, crash.frames, self._is_operators)
        detail = "\n".join(line[:200] for line in printed.splitlines()[-_SHOWN_LINES:])
        return Finding("host-failed", "error", message, line or self.place, detail=detail)

    def _is_operators(self, file: str) -> bool:
        return os.path.isfile(file) and is_operators(file, self.options)


def _logged(file: str, line: int, text: str) -> str:
    if prefix := _LIBRARY_PREFIX.match(text):
        file, line, text = prefix[1], int(prefix[2]), text[prefix.end() :]
    return text.strip() + (f" ({os.path.basename(file)}:{line})" if file else "")
