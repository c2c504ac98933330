"""Flags and barriers between cores."""

from collections.abc import Callable, Hashable
from operator import index as defined
from typing import Any

from ascinterp.machine.core import Core
from ascinterp.machine.junction import Junction
from ascinterp.machine.machine import Machine
from ascinterp.machine.pipe import Channel, Pipe
from ascinterp.ops.registry import op
from ascinterp.ops.sync import pipe_of
from ascinterp.ops.sync_all_flags import CUBES_MEET, ONE_KIND_MEETS, VECTORS_ARRIVE, VECTORS_LEAVE, SyncAllFlags
from ascinterp.spec.chips import CROSS_CORE_IDS

ALL_OF_A_KIND, SIBLINGS, WHOLE_BLOCK, ONE_VECTOR = 0, 1, 2, 4  # the modes


class Wiring:
    """The counters of every core, and the junctions that feed them. Both are made on first use."""

    def __init__(self, machine: Machine) -> None:
        self.counters: dict[tuple[Core, bool, int], Channel] = {}
        self.junctions: dict[Hashable, Junction] = {}
        self.barriers: dict[Hashable, tuple[Junction, dict[Core, Channel]]] = {}

    def counter(self, core: Core, mode: int, id: int) -> Channel:
        """Mode 4 has counters of its own; the other modes share theirs."""
        key = core, mode == ONE_VECTOR, id
        if key not in self.counters:
            name = f"cross-core flag {id}" + " (mode 4)" * (mode == ONE_VECTOR)
            self.counters[key] = Channel(name, "deadlock", kind="counter", id=id)
        return self.counters[key]

    def junction(self, sender: Core, mode: int, id: int) -> Junction:
        """Where the sender's flag goes."""
        place = None if mode == ALL_OF_A_KIND else (sender.block, sender.sub_block if mode == ONE_VECTOR else 0)
        key = mode, id, sender.kind, place
        if key not in self.junctions:
            senders, receivers = _route(sender, mode, id)
            self.junctions[key] = Junction(senders, [self.counter(core, mode, id) for core, id in receivers])
        return self.junctions[key]


def _route(sender: Core, mode: int, id: int) -> tuple[list[Core], list[tuple[Core, int]]]:
    """The cores that must all set the flag, and those that then see it, each under its own id."""
    others = [core for core in sender.group if core.kind != sender.kind]
    if mode == ONE_VECTOR:
        if sender.kind == "vector":
            return [sender], [(cube, id + CROSS_CORE_IDS * sender.sub_block) for cube in others]
        return [sender], [
            (vector, id % CROSS_CORE_IDS) for vector in others if vector.sub_block == id // CROSS_CORE_IDS
        ]
    candidates = sender.machine.cores if mode == ALL_OF_A_KIND else sender.group
    senders = [core for core in candidates if core.kind == sender.kind]
    if mode == ALL_OF_A_KIND:
        check_all_resident(sender, senders)
    return senders, [(core, id) for core in (others if mode == WHOLE_BLOCK else senders)]


def check_all_resident(core: Core, cores: list[Core]) -> None:
    core.machine.first_meeting = core.machine.first_meeting or core.stack[0].location
    count = sum(other.kind == core.kind for other in cores)
    present = core.chip.vector_cores if core.kind == "vector" else core.chip.cube_cores
    if count > present:
        core.report(
            "deadlock",
            f"{count} {core.kind} cores wait for each other, and {core.chip.name} runs only {present} at a time",
            help="launch no more blocks than the device has cores",
        )


@op("cross_core.CrossCoreSetFlag")
def set_flag(core: Core, mode: int, pipe: str, id: int) -> None:
    sender, id = pipe_of(core, pipe), defined(id)
    if sender:
        junction = core.machine.state(Wiring).junction(core, mode, id)
        core.machine.state(SyncAllFlags).note_set(core, junction, id)
        junction.arrive(sender)


@op("cross_core.ffts_cross_core_sync")
def set_flag_by_message(core: Core, pipe: str, message: int) -> None:
    set_flag(core, message >> 4 & 3, pipe, message >> 8 & 15)


@op("cross_core.CrossCoreWaitFlag")
def wait_flag(core: Core, id: int, mode: int = 0, pipe: str = "PIPE_S") -> None:
    if not core.chip.waits_across_cores_on_pipe:
        mode, pipe = ALL_OF_A_KIND, "PIPE_S"  # this chip ignores both
    waiter, id = pipe_of(core, pipe), defined(id)
    if not waiter:
        return
    wiring = core.machine.state(Wiring)
    counter = wiring.counter(core, mode, id)
    if not counter.junctions and mode != ALL_OF_A_KIND:  # which a wait without arguments has too
        _connect(wiring, core, mode, id)
    waiter.wait(counter)
    core.machine.state(SyncAllFlags).note_wait(core, counter)


def _connect(wiring: Wiring, waiter: Core, mode: int, id: int) -> None:
    """Make the junction that should feed a wait, so that a deadlock can name who never came."""
    for sender in waiter.group:
        if (sender.kind == waiter.kind) != (mode == SIBLINGS):
            continue
        if mode != ONE_VECTOR:
            wiring.junction(sender, mode, id)
        elif sender.kind == "cube":
            wiring.junction(sender, mode, id + CROSS_CORE_IDS * waiter.sub_block)
        elif sender.sub_block == id // CROSS_CORE_IDS:
            wiring.junction(sender, mode, id % CROSS_CORE_IDS)


def meet(core: Core, key: Hashable, cores: Callable[[], list[Core]], giver: Pipe, taker: Pipe) -> None:
    """A barrier among `cores`: `taker` goes on when the `giver` of each has got there."""
    barriers = core.machine.state(Wiring).barriers
    if key not in barriers:
        channels = {other: Channel("SyncAll", "deadlock") for other in cores()}
        check_all_resident(core, list(channels))
        barriers[key] = Junction(list(channels), list(channels.values())), channels
    junction, channels = barriers[key]
    junction.arrive(giver)
    taker.wait(channels[core])


def _counters_of_mixed_barrier(core: Core) -> list[Channel]:
    wiring = core.machine.state(Wiring)
    one_by_one = ONE_VECTOR in core.chip.cross_core_modes and core.machine.grid.vectors == 2
    mode = ONE_VECTOR if one_by_one else WHOLE_BLOCK
    if core.kind == "vector":
        return [wiring.counter(core, mode, VECTORS_LEAVE)]
    arrivals = (VECTORS_ARRIVE, VECTORS_ARRIVE + CROSS_CORE_IDS) if one_by_one else (VECTORS_ARRIVE,)
    return [wiring.counter(core, ALL_OF_A_KIND, CUBES_MEET), *(wiring.counter(core, mode, id) for id in arrivals)]


@op("cross_core.SyncAll")
def sync_all(core: Core, isAIVOnly: bool, how: Any) -> None:
    machine, scalar = core.machine, core.pipes["S"]
    if not isAIVOnly:
        if len(core.group) == 1:
            message = f"SyncAll<false> waits for both kinds of core, and this kernel has only {core.kind} cores"
            raise core.fault("deadlock", message, help="in a vector kernel, call SyncAll<true>()")
        machine.state(SyncAllFlags).note_sync_all(core, False, _counters_of_mixed_barrier(core))
        core.barrier_all()
        meet(core, "all", lambda: machine.cores, scalar, scalar)
    elif core.kind == "vector" or not core.chip.syncs_all_on_vector_cores_only:
        counter = machine.state(Wiring).counter(core, ALL_OF_A_KIND, ONE_KIND_MEETS)
        machine.state(SyncAllFlags).note_sync_all(core, True, [counter])
        giver = pipe_of(core, how.triggerPipe)
        if giver:
            giver.barrier()
        else:
            core.barrier_all()
        taker = pipe_of(core, how.waitPipe) or scalar
        meet(core, core.kind, lambda: [c for c in machine.cores if c.kind == core.kind], giver or scalar, taker)
