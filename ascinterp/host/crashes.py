"""Explains why a program died."""

import os
import shutil
import signal
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ascinterp.children import child
from ascinterp.findings import Finding, Location, Related
from ascinterp.host.diagnostics import is_users
from ascinterp.host.rewrite import HostSite
from ascinterp.host.runtime import Runtime
from ascinterp.host.streams import HOST, stream_race
from ascinterp.host.tokens import locate

_CAUSES = {
    signal.SIGSEGV: "it used a bad pointer, or overflowed its stack",
    signal.SIGBUS: "it used a bad pointer",
    signal.SIGFPE: "it divided an integer by zero",
    signal.SIGABRT: "it aborted, as a failed assert does",
    signal.SIGILL: "it reached a trap, such as the end of a function that must return a value",
    signal.SIGKILL: "it was killed, perhaps for lack of memory",
}


class Crash(NamedTuple):
    signal: int
    address: int
    frames: list[int]
    exception: str


def read_crash_report(report: str, number: int) -> Crash:
    """`report` comes from onCrash in crash.h, if that ran. Otherwise only the signal's number is known."""
    numbers, _, exception = report.partition("\n")
    number, address, *frames = [int(word) for word in numbers.split()] or (number, 0)
    return Crash(number, address, frames, exception)


def crash_message(crash: Crash) -> str:
    if crash.exception:
        return f"the host code threw an exception that nothing caught: {crash.exception}"
    number = crash.signal
    name = signal.Signals(number).name if number in set(signal.Signals) else f"signal {number}"
    cause = next((f": {text}" for known, text in _CAUSES.items() if known == number), "")
    return f"the host code crashed with {name}{cause}"


def explain_crash(
    report: str, number: int, executable: Path, runtime: Runtime, call: HostSite | None, main: HostSite
) -> Finding:
    """`call` is the ACL call that was being served."""
    number, address, frames, _ = crash = read_crash_report(report, number)
    location = call.location if call else innermost_line(executable, frames) or main.location
    if number in (signal.SIGSEGV, signal.SIGBUS) and (copy := runtime.pinned.copy_at(address)):
        return stream_race("the host uses", location, *copy, HOST)
    help = ""
    related: tuple[Related, ...] = ()
    if call and number == signal.SIGSEGV:
        message = f"{call.word} was given a host pointer that is invalid, or too short for the size"
    elif number == signal.SIGSEGV and (block := runtime.device.find(address)):
        message = f"the host code crashed: it dereferenced `{block.name}`, which is device memory"
        help = "copy between host and device with aclrtMemcpy"
        related = block.history
    else:
        message = crash_message(crash)
    return Finding("host-failed", "error", message, location, related=related, help=help)


def innermost_line(executable: Path, frames: list[int], is_own: Callable[[str], bool] = is_users) -> Location | None:
    """The user's line, where binutils is there to find it."""
    tool = shutil.which("addr2line")
    size = executable.stat().st_size if executable.exists() else 0
    # Frames are return addresses, which may belong to the next line, except for the one that the signal interrupted:
    # that follows the handler and the C library's trampoline.
    addresses = [hex(frame - (depth != 2)) for depth, frame in enumerate(frames) if 0 < frame < size]
    if tool is None or not addresses:
        return None
    command = [tool, "-i", "-e", str(executable), *addresses]
    with child(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        output, _ = process.communicate()
    for place in os.fsdecode(output).splitlines():
        file, _, line = place.partition(" (discriminator")[0].rpartition(":")
        if line.isdigit() and int(line) > 0 and is_own(file):
            return locate(file, int(line))
    return None
