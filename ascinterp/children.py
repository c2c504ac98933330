"""Sees to it that no process that we start outlives us.

Whoever starts a child stops it in a `finally`. `unwinding_on_signals` makes those run on TERM and HUP as on Ctrl-C.
`end_with_parent` covers what cannot be caught, and callers of the Python API, whose signals we leave alone.
"""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_PR_SET_PDEATHSIG = 1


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
    """Call it in a child, as `preexec_fn` or a pool's `initializer`: Linux then kills it when its parent ends."""
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def _die_by(number: int) -> None:
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
