"""Mutexes, which hand a buffer from one pipe to the next in program order."""

from collections import defaultdict
from operator import index as defined
from typing import NamedTuple

from ascinterp.machine.core import Core
from ascinterp.machine.pipe import Channel, Pipe
from ascinterp.machine.stack import Stack
from ascinterp.ops.registry import op
from ascinterp.ops.sync import pipe_of
from ascinterp.spec.chips import USER_MUTEX_IDS


class Hold(NamedTuple):
    locked_at: Stack
    behind: list[tuple[Channel, Stack]]  # the locks that other pipes took meanwhile


class Mutex:
    def __init__(self) -> None:
        self.holds: dict[Pipe, Hold] = {}
        self.unlocks: dict[Pipe, Channel] = {}  # each pipe's last, until a lock waits for it


class Mutexes:
    def __init__(self, core: Core) -> None:
        self.by_id: dict[int, Mutex] = defaultdict(Mutex)
        self.allocated_ids: set[int] = set()
        core.at_end.append(lambda: self._report_held(core))

    def _report_held(self, core: Core) -> None:
        for id, mutex in self.by_id.items():
            for pipe, (locked_at, _) in mutex.holds.items():
                help = f"call Mutex::Unlock<PIPE_{pipe.name}>({id}) on every path"
                core.report("flag-leak", f"mutex {id} is still locked when the kernel ends", stack=locked_at, help=help)

    def lend(self) -> int:
        id = min(set(range(len(self.allocated_ids) + 1)) - self.allocated_ids)
        self.allocated_ids.add(id)
        return id


def _mutex(core: Core, id: int) -> Mutex:
    return core.state(Mutexes).by_id[defined(id)]


def _pipe(core: Core, name: str) -> Pipe | None:
    """Mutex calls compile to nothing for a chip that has none."""
    return pipe_of(core, name) if core.chip.has_mutexes else None


@op("mutex.Lock", "mutex.get_buf")
def lock(core: Core, pipe: str, id: int, mode: bool = False) -> None:
    """With `mode`, the pipe does not wait."""
    if not (waiter := _pipe(core, pipe)):
        return
    mutex = _mutex(core, id)
    if waiter in mutex.holds:
        raise core.fault(
            "wait-without-set",
            f"{waiter.name} locks mutex {id}, which it has not unlocked",
            related=[core.related(mutex.holds[waiter].locked_at, "locked here")],
            help=f"call Mutex::Unlock<PIPE_{waiter.name}>({id}) first: pairs with one id cannot nest",
        )
    for holder, hold in mutex.holds.items():
        unlocked = Channel(f"{holder.name} to unlock mutex {id}")
        hold.behind.append((unlocked, core.stack))
        if not mode:
            waiter.wait(unlocked)
    mutex.holds[waiter] = Hold(core.stack, [])
    if not mode:
        for other in [other for other in mutex.unlocks if other is not waiter]:
            waiter.wait(mutex.unlocks.pop(other))


@op("mutex.Unlock", "mutex.rls_buf")
def unlock(core: Core, pipe: str, id: int) -> None:
    if not (holder := _pipe(core, pipe)):
        return
    mutex = _mutex(core, id)
    if holder not in mutex.holds:
        core.machine.ledger.explain_rules("out-of-step")
        raise core.fault(
            "bad-argument",
            f"{holder.name} unlocks mutex {id}, which it does not hold",
            related=[
                core.related(hold.locked_at, f"{other.name} locked it here") for other, hold in mutex.holds.items()
            ],
            help="Lock and Unlock come in pairs, with the same pipe and id",
        )
    for unlocked, inner_lock in mutex.holds.pop(holder).behind:
        # The manual calls this unpredictable, yet one of the SDK's examples counts on the inner lock's wait.
        core.report(
            "bad-argument",
            f"mutex {id} is locked before {holder.name} has unlocked it",
            stack=inner_lock,
            related=[core.related(core.stack, "unlocked only here")],
            exemption="only-the-manual",
            help=f"call Mutex::Unlock<PIPE_{holder.name}>({id}) first: pairs with one id must not nest",
        )
        holder.signal(unlocked)
    mutex.unlocks[holder] = channel = Channel(f"mutex {id}")
    holder.signal(channel)


@op("mutex.AllocMutexID")
def alloc_mutex_id(core: Core) -> int:
    if not core.chip.has_mutexes:
        return 0
    id = core.state(Mutexes).lend()
    if id >= USER_MUTEX_IDS:
        help = "release ids with ReleaseMutexID; each buffer of a TQue holds one too"
        raise core.fault("event-id-range", f"all {USER_MUTEX_IDS} mutex ids are in use", help=help)
    return id


@op("mutex.ReleaseMutexID")
def release_mutex_id(core: Core, id: int) -> None:
    core.state(Mutexes).allocated_ids.discard(id)
