"""Mutexes."""

from ascinterp.spec.chips import MUTEX_IDS, USER_MUTEX_IDS
from ascinterp.spec.limits import Details, Limit
from ascinterp.spec.table import Op

_ID: Details = {
    "when": "chip.has_mutexes",
    "rule": "event-id-range",
    "help": f"use an id from 0 to {USER_MUTEX_IDS - 1}",
    "once": "('mutex', id)",
}
_IDS = [
    Limit(f"id < {MUTEX_IDS}", "mutex id {id} does not exist", **_ID),
    Limit(f"id < {USER_MUTEX_IDS}", "mutex id {id} is reserved for the SDK's own use", **(_ID | {"by": "manual"})),
]
_ONE_PIPE = Limit("pipe != 'PIPE_ALL'", "a mutex is held by one pipe, not by PIPE_ALL", when="chip.has_mutexes")

ROWS = [
    *(Op(f"mutex.{name}", limits=[*_IDS, _ONE_PIPE]) for name in ("Lock", "Unlock", "get_buf", "rls_buf")),
    Op("mutex.ReleaseMutexID", limits=_IDS),
    Op("mutex.AllocMutexID"),
]
