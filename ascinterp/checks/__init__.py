"""Run-time checks, each a subscriber to machine events."""

from ascinterp.checks.bounds import Bounds
from ascinterp.checks.hangs import Hangs
from ascinterp.machine.events import Observer


def all_checks() -> list[Observer]:
    """A fresh set for one launch. Bounds come first: the others may assume that an access is in range."""
    return [Bounds(), Hangs()]
