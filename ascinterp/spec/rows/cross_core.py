"""Flags and barriers between cores."""

from ascinterp.spec.chips import CROSS_CORE_IDS
from ascinterp.spec.limits import Limit, Never, OneOf
from ascinterp.spec.table import ANY_ORDER, Op

_NO_SUCH_ID = "cross-core flag id {id} does not exist"
_SECOND_CORE = "only the cube core adds 16, in mode 4, to name the second vector core"
_IDS = [
    Limit(
        f"id < {CROSS_CORE_IDS}",
        f"{_NO_SUCH_ID}: in this mode this core's ids run from 0 to {CROSS_CORE_IDS - 1}",
        when="mode != 4 or core == 'vector' or 4 not in chip.cross_core_modes",
        rule="event-id-range",
        help=_SECOND_CORE,
        once="('cross-core', id)",
    ),
    Limit(
        f"id < {2 * CROSS_CORE_IDS}",
        f"{_NO_SUCH_ID}: in mode 4 a cube core's ids run from 0 to {2 * CROSS_CORE_IDS - 1}",
        rule="event-id-range",
        help=_SECOND_CORE,
        once="('cross-core', id)",
    ),
]
_NAME_THE_PIPE = "name the pipe that makes or needs the data, such as PIPE_MTE3 or PIPE_MTE2"


def _route(when: str = "") -> list[Limit]:
    return [
        Limit("mode in chip.cross_core_modes", "{chip.name} has no cross-core mode {mode}", when=when),
        Never(
            "pipe == 'PIPE_ALL'",
            "a cross-core flag belongs to one pipe, not to PIPE_ALL",
            when=when,
            help=_NAME_THE_PIPE,
        ),
    ]


_FROM_SCALAR = Never(
    "pipe == 'PIPE_S'",
    "only mode 4 can set a flag on PIPE_S",
    when="mode in (0, 1, 2)",
    by="manual",
    help=_NAME_THE_PIPE,
)
_BARRIER_PIPES = [
    OneOf(f"how.{end}Pipe", "PIPE_ALL PIPE_MTE2 PIPE_MTE3", on="dav-3510", when="isAIVOnly", by="compiler")
    for end in ("trigger", "wait")
]

_CALLS = [
    Op("cross_core.CrossCoreSetFlag", limits=[*_route(), *_IDS, _FROM_SCALAR]),
    Op("cross_core.CrossCoreWaitFlag", limits=[*_route("chip.waits_across_cores_on_pipe"), *_IDS]),
    Op(
        "cross_core.ffts_cross_core_sync",
        limits=[*_route()[1:], Never("message >> 4 & 3 == 3", "{chip.name} has no cross-core mode 3")],
    ),
    Op("cross_core.SyncAll", limits=_BARRIER_PIPES),
]
ROWS = [row._replace(orders=ANY_ORDER) for row in _CALLS]
