"""A run is deterministic, so an earlier moment is reached by running it again."""

from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from dataclasses import replace
from io import StringIO

from ascinterp.session import Request


class Abandoned(BaseException):
    """Raised by an observer to leave a run. Nothing takes it for a fault of the kernel, or for one of ours."""


def without_outputs(request: Request) -> Request:
    """The same run, but it writes no file."""
    return replace(request, saves=(), html=None, trace=None, coverage=None, profile=False, caller_writes_baseline=True)


class _Nowhere(StringIO):
    def write(self, text: str) -> int:
        return len(text)


@contextmanager
def replaying() -> Iterator[None]:
    """Around a run whose printing the user has already seen."""
    with redirect_stdout(_Nowhere()), redirect_stderr(_Nowhere()), suppress(Abandoned):
        yield
