"""Flags and barriers between the pipes of one core."""

from ascinterp.spec.chips import EVENT_IDS, RESERVED_EVENT_IDS
from ascinterp.spec.limits import Limit, Never, Range
from ascinterp.spec.table import Op, plain

_NO_SUCH_ID = f"does not exist: ids run from 0 to {EVENT_IDS - 1}"


def _ids(event: str, name: str, id: str) -> list[Limit]:
    return [
        Range(
            id,
            0,
            EVENT_IDS - 1,
            rule="event-id-range",
            says=f"event id {{{id}}} of {name} {_NO_SUCH_ID}",
            help="each kind of event has its own ids, so different events may share a number",
            once=f"({event}, {id})",
        ),
        Never(
            f"{id} in {RESERVED_EVENT_IDS} and {id} not in state.offered_event_ids",
            f"event id {{{id}}} of {name} is reserved for the SDK's own use",
            by="manual",
            rule="event-id-range",
            help=f"use an id from 0 to {min(RESERVED_EVENT_IDS) - 1}",
            once=f"({event}, {id})",
        ),
    ]


_RAW_IDS = _ids("source, target", "{source} to {target}", "event_number(id)")
_SCALAR_BARRIER = "there is no barrier on PIPE_S"
_IN_ORDER = "remove it: scalar code runs in order"

ROWS = [
    *(Op(f"sync.{name}", limits=_ids("event", "{event}", "id")) for name in ("SetFlag", "WaitFlag")),
    *(Op(f"sync.{name}", limits=_RAW_IDS) for name in ("set_flag", "wait_flag")),
    Op(
        "sync.PipeBarrier",
        limits=[
            Never("pipe == 'PIPE_S'", _SCALAR_BARRIER, on="dav-3510", by="compiler", help=_IN_ORDER),
            Never("pipe == 'PIPE_S'", _SCALAR_BARRIER, on="dav-2201", help=_IN_ORDER),
        ],
    ),
    Op(
        "sync.ReleaseEventID",
        limits=[
            Range("id", 0, EVENT_IDS - 1, rule="event-id-range", says=f"event id {{id}} of {{event}} {_NO_SUCH_ID}")
        ],
    ),
    *plain("sync", "AllocEventID FetchEventID DataSyncBarrier"),
]
