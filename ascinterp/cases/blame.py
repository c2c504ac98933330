"""Makes a message say which part of a case it is about."""

from collections.abc import Iterator
from contextlib import contextmanager

from ascinterp.errors import HostRefusal, UsageError


class Blamed(UsageError):
    """A message that already says which part of the case it is about."""


@contextmanager
def blame(what: str) -> Iterator[None]:
    try:
        yield
    except (Blamed, HostRefusal):
        raise
    except UsageError as error:
        is_named = str(error).startswith((f"{what} ", f"{what.rpartition(' ')[2]}: "))
        raise Blamed(str(error) if is_named else f"{what}: {error}") from None
