"""Flags and barriers between the pipes of one core, and the pool of event ids."""

from collections import defaultdict
from collections.abc import Callable
from operator import index as defined

from ascinterp.machine.core import Core
from ascinterp.machine.pipe import Channel, Pipe
from ascinterp.ops.registry import op, state_reader
from ascinterp.spec.chips import EVENT_IDS, event_number

FlagAction = Callable[[Channel], None]


def pipe_of(core: Core, name: str) -> Pipe | None:
    """The SDK drops synchronisation that names a pipe which the core lacks."""
    name = str(name).removeprefix("PIPE_")
    return core.pipes[name] if core.chip.can_sync(core.kind, name) else None


class Flag:
    __slots__ = ("channel", "set", "wait")

    def __init__(self, core: Core, event: str, id: int) -> None:
        self.channel = Channel(f"flag {event} id {id}", kind="flag", event=str(event), id=id)
        first, _, second = str(event).partition("_")
        source, target = pipe_of(core, first), pipe_of(core, second)
        self.set: FlagAction
        self.wait: FlagAction
        if not source or not target:
            self.set = self.wait = lambda channel: None
        elif source is target:
            self.set = self.wait = lambda channel: source.barrier()
        else:
            self.set, self.wait = source.signal, target.wait


class FlagTable(dict[tuple[str, int], Flag]):
    """A core's flags by event and id, made on first use, and which ids its TPipe has lent."""

    def __init__(self, core: Core) -> None:
        self.core = core
        self.allocated_ids: dict[str, set[int]] = defaultdict(set)
        self.offered: set[int] = set()

    def __missing__(self, key: tuple[str, int]) -> Flag:
        event, id = key[0], defined(key[1])
        return self.setdefault((event, id), Flag(self.core, event, id))

    def first_free(self, event: str) -> int:
        allocated_ids = self.allocated_ids[event]
        id = 0
        while id in allocated_ids:
            id += 1
        if id == EVENT_IDS:
            help = "release ids with ReleaseEventID, and those of idle queues with FreeAllEvent"
            raise self.core.fault("event-id-range", f"all {EVENT_IDS} event ids of {event} are in use", help=help)
        self.offered.add(id)
        return id

    def lend(self, event: str) -> int:
        id = self.first_free(event)
        self.allocated_ids[event].add(id)
        return id


@state_reader("offered_event_ids")
def offered_event_ids(core: Core) -> set[int]:
    return core.state(FlagTable).offered


@op("sync.SetFlag")
def set_flag(core: Core, event: str, id: int) -> None:
    flag = core.state(FlagTable)[event, id]
    flag.set(flag.channel)


@op("sync.WaitFlag")
def wait_flag(core: Core, event: str, id: int) -> None:
    flag = core.state(FlagTable)[event, id]
    flag.wait(flag.channel)


@op("sync.set_flag", "sync.wait_flag")
def raw_flag(core: Core, op: str, source: str, target: str, id: int | str) -> None:
    event = f"{source}_{target}".replace("PIPE_", "")
    (set_flag if op == "set_flag" else wait_flag)(core, event, event_number(id))


@op("sync.PipeBarrier")
def pipe_barrier(core: Core, pipe: str) -> None:
    if pipe == "PIPE_ALL":
        core.barrier_all()
    elif found := pipe_of(core, pipe):
        found.barrier()


@op("sync.DataSyncBarrier")
def data_sync_barrier(core: Core) -> None:
    """Later instructions wait for scalar code's own loads and stores."""
    scalar = core.pipes["S"]
    core.order(scalar, scalar)


@op("sync.FetchEventID")
def fetch_event_id(core: Core, event: str) -> int:
    return core.state(FlagTable).first_free(event)


@op("sync.AllocEventID")
def alloc_event_id(core: Core, event: str) -> int:
    return core.state(FlagTable).lend(event)


@op("sync.ReleaseEventID")
def release_event_id(core: Core, event: str, id: int) -> None:
    flags = core.state(FlagTable)
    if id not in flags.offered:
        message = f"event id {id} of {event} is released, but the TPipe never gave it out"
        core.report("bad-argument", message, exemption="only-the-manual", help="release only ids from AllocEventID")
    flags.allocated_ids[event].discard(id)
