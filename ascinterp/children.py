"""Sees to it that no process that we start outlives us.

Another program is started with `child`. Whoever forks a worker stops it in a `finally`.
`unwinding_on_signals` makes those run on TERM and HUP as on Ctrl-C.
`end_with_parent` covers what cannot be caught, and callers of the Python API, whose signals we leave alone.
"""

import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from subprocess import Popen

_PR_SET_PDEATHSIG = 1
_SECONDS_TO_UNWIND = 5
# Reads the id of a process group, and ends that group when its input closes, as it does however we die.
_WATCHER = 'read group || exit; read never; kill -s KILL -- "-$group"'


@contextmanager
def child(command: Sequence[str | os.PathLike[str]], **options: Any) -> Iterator["Popen[bytes]"]:
    """As `subprocess.Popen`. Leaving the block ends the program and all that it started."""
    import subprocess

    watcher = subprocess.Popen(
        ["/bin/sh", "-c", _WATCHER],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    # A session, and not only a group, so that the program may still read the terminal.
    with watcher, subprocess.Popen(command, start_new_session=True, **options) as process:
        try:
            assert watcher.stdin is not None
            watcher.stdin.write(b"%d\n" % process.pid)
            yield process
        finally:
            with suppress(ProcessLookupError, PermissionError):  # macOS refuses a group that has only zombies
                os.killpg(process.pid, signal.SIGKILL)
            watcher.kill()


@contextmanager
def unwinding_on_signals() -> Iterator[None]:
    """TERM and HUP raise KeyboardInterrupt in the block. After the block, the process ends by that signal."""
    owner = os.getpid()
    caught: list[int] = []

    def interrupt(number: int, frame: object) -> None:
        if os.getpid() != owner:  # a forked worker inherits the handler, and has nothing to unwind
            _die_by(number)
        if not caught:  # a second signal must not cut the unwinding short
            caught.append(number)
            signal.alarm(_SECONDS_TO_UNWIND)  # which ends us, should a callback or a user's script swallow this
            raise KeyboardInterrupt

    can_catch = os.name == "posix" and threading.current_thread() is threading.main_thread()
    endings = (signal.SIGTERM, signal.SIGHUP) if can_catch else ()
    numbers = [number for number in endings if signal.getsignal(number) == signal.SIG_DFL]  # nohup ignores HUP
    for number in numbers:
        signal.signal(number, interrupt)
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
        if caught:
            _die_by(caught[0])


def end_with_parent() -> None:
    """Call it in a child, as a pool's `initializer`: Linux then kills it when its parent ends."""
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def _die_by(number: int) -> None:
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
