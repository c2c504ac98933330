"""LogRun-time checks, each a subscriber to machine events."""

from ascinterp.checks.bounds import BoundsCheck
from ascinterp.checks.counters import Counters
from ascinterp.checks.flags import FlagCheck
from ascinterp.checks.hangs import Hangs
from ascinterp.checks.races import Races
from ascinterp.checks.thread_races import ThreadRaces
from ascinterp.checks.uninitialized import Uninitialized
from ascinterp.checks.views import ViewSizes
from ascinterp.checks.watch import Watch
from ascinterp.machine.events import Observer

__all__ = ["all_checks"]


def all_checks() -> list[Observer]:
    """A fresh set for one launch. Bounds come first: the others may assume that an access is in range."""
    flags, counters = FlagCheck(), Counters()
    races = Races(flags), ThreadRaces()
    return [BoundsCheck(), *races, flags, counters, Hangs(flags, counters), Uninitialized(), ViewSizes(), Watch()]
