"""TPipe and TBufPool, which give memory to queues, and TBuf."""

from operator import index as defined

from ascinterp.machine.core import Core
from ascinterp.machine.dtypes import DType
from ascinterp.machine.maps import memory_map
from ascinterp.machine.memory import Buffer, Memory, Tensor
from ascinterp.machine.pipe import Handed
from ascinterp.ops.mutex import Mutexes
from ascinterp.ops.placement import Placement, check_budget, memory_at
from ascinterp.ops.queue import FREE, Queue, Slot, wait_for_flags
from ascinterp.ops.registry import op, state_reader
from ascinterp.ops.special import init_state
from ascinterp.ops.sync import FlagTable, set_flag, wait_flag
from ascinterp.ops.validate import in_range
from ascinterp.ops.views import sized
from ascinterp.spec.chips import MOST_BUFFERS, MUTEX_IDS, whole_blocks
from ascinterp.spec.positions import MEMORIES, canonical

LAST_TSCM_FLAG = 11  # TSCM buffers take cross-core flags from here down
HELD_FOR_MATMUL = "M_MTE1", 3  # on a cube core, a live TPipe keeps this many ids of this event set


class TBuf:
    def __init__(self, position: str) -> None:
        self.position = position
        self.buffer: Buffer | None = None


class Arena:
    """Memory that is handed out from the bottom up."""

    def __init__(self, name: str, capacity: int) -> None:
        self.name = name
        self.capacity = capacity  # in buffers
        self.slots: list[Slot] = []

    def take(self, core: Core, memory: Memory, size: int, count: int, name: str) -> list[Buffer]:
        raise NotImplementedError

    def add(self, core: Core, position: str, buffers: list[Buffer], queue: Queue | None) -> list[Slot]:
        slots = [Slot(position, buffer, queue) for buffer in buffers]
        self.slots += slots
        if len(self.slots) > self.capacity:
            message = f"`{self.name}` would have {len(self.slots)} buffers, and can keep track of {self.capacity}"
            raise core.fault("bad-argument", message, help="merge buffers, or give a TBufPool a larger bufIDSize")
        return slots

    def release(self, core: Core) -> None:
        for slot in self.slots:
            slot.is_reset = True
            if slot.state == FREE:
                wait_for_flags(core, slot)
            elif slot.queue and not (slot.lease.stack and slot.lease.stack[0].is_in_library):  # one may keep a cache
                core.report(
                    "queue-misuse",
                    f"`{slot.lease.name}` is never given back to `{slot.queue.name}`",
                    exemption="tensor-never-freed",
                    stack=slot.lease.stack,
                    help="call FreeTensor after its last use",
                )
        self.slots = []


class TPipe(Arena):
    def __init__(self, name: str) -> None:
        super().__init__(name, MOST_BUFFERS)
        self.is_live = False
        self.used: dict[str, int] = {}  # by memory
        self.tscm_bytes = 0  # TSCM queues grow down from the end of L1
        self.shared: dict[str, tuple[int, int]] = {}  # by memory, the start and end of what Matmul objects share
        self.pools: list[Pool] = []
        self.inherited: dict[int, list[Handed]] = {}  # from before a Reset, by mutex id

    def next_address(self, memory: Memory) -> int:
        return self.used.get(memory.kind, whole_blocks(memory.top))

    def take(self, core: Core, memory: Memory, size: int, count: int, name: str) -> list[Buffer]:
        start = self.next_address(memory)
        self.used[memory.kind] = end = start + count * size
        buffers = _place(core, memory, name, start, size, count)
        check_budget(core, memory, end + (self.tscm_bytes if memory.kind == "L1" else 0), *buffers)
        return buffers

    def take_tscm(self, core: Core, size: int, count: int, name: str, is_per_block: bool) -> list[Buffer]:
        """Each vector core of the block gets its own part, unless they are to share one."""
        memory = core.memory("L1")
        parts, part = (1, 0) if is_per_block else (max(core.machine.grid.vectors, 1), core.sub_block)
        self.tscm_bytes += parts * count * size
        check_budget(core, memory, self.next_address(memory) + self.tscm_bytes)
        start = core.chip.memories["L1"] - core.chip.tscm_gap - self.tscm_bytes + part * count * size
        return _place(core, memory, name, start, size, count)

    def clear(self, core: Core) -> None:
        for arena in (self, *self.pools):
            arena.release(core)
        self.used, self.shared, self.tscm_bytes, self.pools = {}, {}, 0, []
        core.state(FlagTable).allocated_ids.clear()
        core.state(Mutexes).allocated_ids.clear()


class Pool(Arena):
    def __init__(self, position: str, capacity: int) -> None:
        super().__init__("the pool", capacity)
        self.position = position
        self.start = self.next = self.end = 0
        # On dav-3510. Each buffer of a queue takes a mutex id, and Reset gives none back.
        self.free_ids: list[int] = []
        self.signals: dict[int, list[Handed]] = {}  # by id; pools that share memory share these
        # A pool of the user's own, or one with no ids left, gives one id to several buffers.
        self.crowd: set[str] = set()  # the pipes that consume those
        self.earlier_crowd: set[str] = set()  # from before the last Reset

    def take(self, core: Core, memory: Memory, size: int, count: int, name: str) -> list[Buffer]:
        buffers = _place(core, memory, name, self.next, size, count)
        self.next += count * size
        if self.next > self.end:
            raise core.fault(
                "ub-overflow",
                f"buffers need {self.next - self.start:,} bytes of `{self.name}`, which has {self.end - self.start:,}",
                detail=memory_map(memory, *buffers),
                help="give the pool more in InitBufPool, or Reset it before it is divided again",
            )
        return buffers


class Current:
    """What GetTPipePtr returns."""

    def __init__(self, core: Core) -> None:
        self.pipe = TPipe("TPipe")


def _place(core: Core, memory: Memory, name: str, start: int, size: int, count: int) -> list[Buffer]:
    return [memory.place(name, start + index * size, size, core.stack) for index in range(count)]


@op("tpipe.New")
def new(core: Core) -> TPipe:
    pipe = TPipe(core.stack[0].target or "TPipe")
    init_state(core)
    init(core, pipe)
    return pipe


@op("tpipe.Init")
def init(core: Core, self: TPipe) -> None:
    earlier = core.state(Current).pipe
    if earlier.is_live and earlier is not self:
        message = f"`{self.name}` is made while `{earlier.name}` still lives, and a second TPipe can hang the core"
        core.report("bad-argument", message, exemption="only-the-manual", help=f"call `{earlier.name}.Destroy()` first")
    if self.is_live and self.slots:
        message = f"`{self.name}` is initialised again while it still has buffers"
        core.report("bad-argument", message, exemption="only-the-manual", help=f"call `{self.name}.Destroy()` first")
    destroy_without_barrier(core, earlier)
    core.state(Current).pipe = self
    self.is_live = True
    if core.kind == "cube":
        event, count = HELD_FOR_MATMUL
        for _ in range(count):
            set_flag(core, event, core.state(FlagTable).lend(event))


@op("tpipe.DestroyWithoutPipeAll")
def destroy_without_barrier(core: Core, self: TPipe) -> None:
    if not self.is_live:
        return
    self.is_live = False
    self.clear(core)
    if core.kind == "cube":
        event, count = HELD_FOR_MATMUL
        for id in range(count):
            wait_flag(core, event, id)


@op("tpipe.Destroy")
def destroy(core: Core, self: TPipe) -> None:
    destroy_without_barrier(core, self)
    core.barrier_all()


@op("tpipe.Reset")
def reset(core: Core, self: TPipe) -> None:
    """Not a full barrier: old buffers pass their last signals on, through event ids or with their mutex ids."""
    freed = {slot.mutex: slot.signals for slot in self.slots if slot.mutex is not None and slot.state == FREE}
    for pool in self.pools:
        freed |= {id: signals for id, signals in pool.signals.items() if signals}
    self.clear(core)
    if core.chip.has_mutexes and core.kind == "vector":
        store = core.pipes["MTE3"]
        core.order(core.pipes["V"], store)
        core.pipes["MTE2"].barrier()
        store.barrier()
        freed.setdefault(0, []).append(store.signal_one("TPipe::Reset"))
        for id, signals in freed.items():
            self.inherited.setdefault(id, []).extend(signals)
    init_state(core)


@op("tpipe.GetTPipePtr")
def get_pipe(core: Core) -> TPipe:
    return core.state(Current).pipe


@op("tpipe.InitQueue")
def init_queue(core: Core, self: Arena, queue: Queue, count: int, bytes: int) -> bool:
    if not isinstance(queue, Queue):
        raise core.fault("compile-error", "InitBuffer takes a count only for a queue", help="pass just the size")
    queue.require_own_buffers()
    name, size = core.stack[0].names.get("queue", queue.name), whole_blocks(defined(bytes))
    for argument, given in (("num", count), ("len", size)):
        if queue.promised[argument] not in (0, given, bytes if argument == "len" else 0):
            message = f"`{argument}` is {given:,}, but the TQueConfig of `{name}` says {queue.promised[argument]:,}"
            raise core.fault("bad-argument", message, help="make the two agree, or put 0 in the TQueConfig")
    if queue.position == "TSCM" and isinstance(self, TPipe):
        buffers = self.take_tscm(core, size, count, name, queue.is_per_block)
    else:
        buffers = self.take(core, memory_at(core, queue.position), size, count, name)
    clear_queue(core, queue)
    _fill_queue(core, self, queue, buffers, has_own_ids=True)
    return True


@op("tpipe.ClearQueue")
def clear_queue(core: Core, queue: Queue) -> None:
    queue.name = core.stack[0].names.get("queue", queue.name)
    queue.slots, queue.cursor = [], 0
    queue.waiting.clear()


@op("tpipe.AddToQueue")
def add_to_queue(core: Core, arena: Arena, queue: Queue, address: int, bytes: int) -> None:
    """For a buffer whose address the kernel chooses."""
    buffers = _place(
        core, memory_at(core, queue.position), queue.name, defined(address), whole_blocks(defined(bytes)), 1
    )
    _fill_queue(core, arena, queue, buffers, has_own_ids=False)


def _fill_queue(core: Core, arena: Arena, queue: Queue, buffers: list[Buffer], has_own_ids: bool) -> None:
    slots = arena.add(core, queue.position, buffers, queue)
    queue.slots += slots
    for slot in slots:
        slot.is_pooled = isinstance(arena, Pool)
        if queue.signals_cube:
            slot.cross_core_id = LAST_TSCM_FLAG - sum(each.cross_core_id > 0 for each in arena.slots)
        if queue.uses_flags:
            continue
        if isinstance(arena, TPipe):
            slot.mutex = _hold_mutex(core)
            slot.signals += arena.inherited.pop(slot.mutex, ())
        elif isinstance(arena, Pool) and has_own_ids and arena.free_ids:
            slot.signals = arena.signals.setdefault(arena.free_ids.pop(0), [])
        elif isinstance(arena, Pool):
            arena.crowd.add(queue.consumer)
            earlier = [pipe for pipe in core.pipes.values() if pipe.name in arena.earlier_crowd]
            slot.signals += [pipe.signal_one(queue.awaited) for pipe in earlier]


def _hold_mutex(core: Core) -> int:
    id = core.state(Mutexes).lend()
    if id == MUTEX_IDS:
        message = f"queues and pools need one mutex for each buffer, and a core has {MUTEX_IDS}"
        core.report("event-id-range", message, exemption="only-the-manual", help="use a TBuf for what only V touches")
    return id


@op("tpipe.NewTBuf")
def new_buffer(core: Core, position: str) -> TBuf:
    return TBuf(canonical(position))


@op("tpipe.InitTBuf")
def init_buffer(core: Core, self: Arena, buffer: TBuf, bytes: int) -> bool:
    name = core.stack[0].names.get("buffer", "TBuf")
    taken = self.take(core, memory_at(core, buffer.position), whole_blocks(defined(bytes)), 1, name)
    buffer.buffer = self.add(core, buffer.position, taken, None)[0].lease
    return True


@op("tpipe.PlaceTBuf")
def place_buffer(core: Core, self: TBuf, address: int, bytes: int) -> None:
    name = core.stack[0].names.get("self", "TBuf")
    self.buffer = memory_at(core, self.position).place(name, defined(address), whole_blocks(defined(bytes)), core.stack)
    Slot(self.position, self.buffer, None)


@op("tpipe.Get")
def get(core: Core, self: TBuf, Element: DType, count: int | None = None, offset: int = 0) -> Tensor:
    buffer = self.buffer
    if buffer is None:
        # Harmless until the tensor is used, and then out of bounds.
        name = f"{core.stack[0].names.get('self', 'a TBuf')} (before InitBuffer)"
        buffer = Buffer(memory_at(core, self.position), name, 0, 0, core.stack)
        buffer.owner = Placement(self.position)
    size = buffer.end - buffer.start
    if count is None:
        return Tensor(buffer, buffer.start, size * 8 // Element.bits, Element)
    offset = defined(offset)
    if size and (end := offset + count * Element.bits // 8) > size:
        message = f"the tensor would end {end:,} bytes into `{buffer.name}`, which has {size:,}"
        help = "the count is in elements, the offset in bytes"
        core.report("bad-argument", message, exemption="only-the-manual", help=help)
    return sized(core, Tensor(buffer, buffer.start + offset, count, Element), core.stack[0].target)


@op("tpipe.NewPool")
def new_pool(core: Core, position: str, capacity: int) -> Pool:
    return Pool(canonical(position), capacity)


@op("tpipe.InitBufPool")
def init_pool(core: Core, self: Arena, pool: Pool, bytes: int, shared: Pool | None = None) -> bool:
    pool.name, size = core.stack[0].names.get("pool", pool.name), whole_blocks(defined(bytes))
    if isinstance(self, Pool) and pool.capacity > self.capacity:
        message = f"`{pool.name}` has a bufIDSize of {pool.capacity}, more than the {self.capacity} of `{self.name}`"
        core.report("bad-argument", message, exemption="only-the-manual", help="give the outer pool at least as many")
    if shared:
        in_range(core, "len", size, 0, shared.end - shared.start, f"a pool cannot outgrow `{shared.name}`")
        pool.start, pool.end = shared.start, shared.end
        pool.free_ids, pool.signals = list(shared.free_ids), shared.signals
        pool.earlier_crowd = shared.earlier_crowd
    else:
        (whole,) = self.take(core, memory_at(core, pool.position), size, 1, pool.name)
        pool.start, pool.end = whole.start, whole.end
        if isinstance(self, Pool):
            pool.free_ids, pool.signals = list(self.free_ids), {}
        elif core.chip.has_mutexes and isinstance(self, TPipe):
            pool.free_ids = [_hold_mutex(core) for _ in range(pool.capacity)]
            pool.signals = {id: self.inherited.pop(id, []) for id in pool.free_ids}
    pool.next = pool.start
    core.state(Current).pipe.pools.append(pool)
    return True


@op("tpipe.ResetPool")
def reset_pool(core: Core, self: Pool) -> None:
    """Not a full barrier: it waits for the events of freed buffers, and those with a mutex id pass that on."""
    self.release(core)
    self.next = self.start
    self.earlier_crowd |= self.crowd
    if not core.chip.has_mutexes:
        return
    if MEMORIES[self.position] == "UB":
        core.pipes["MTE2"].barrier()
        core.pipes["MTE3"].barrier()
    elif core.kind == "cube":
        core.order(core.pipes["MTE1"], core.pipes["MTE2"])


@op("tpipe.GetPoolAddress")
def get_pool_address(core: Core, self: Pool) -> int:
    return self.next


@op("tpipe.SetPoolAddress")
def set_pool_address(core: Core, self: Pool, address: int) -> None:
    self.next = defined(address)


def stack_buffer(core: Core, name: str, position: str = "VECCALC") -> Buffer:
    """All of a memory that the TPipe has not handed out."""
    memory = memory_at(core, position)
    start = core.state(Current).pipe.next_address(memory)
    buffer = Buffer(memory, name, start, max(core.chip.memories[memory.kind] - core.chip.stack_gap, start), core.stack)
    buffer.owner = Placement(position)
    return buffer


@state_reader("stack_start")
def stack_start(core: Core) -> int | None:
    """Where high-level calls find their own scratch space in UB, if a TPipe hands it out."""
    return core.state(Current).pipe.used.get("UB")


@op("tpipe.PopStackTensor")
def pop_stack_tensor(core: Core, position: str, Element: DType) -> tuple[bool, Tensor]:
    buffer = stack_buffer(core, core.stack[0].names.get("tensor", "the stack buffer"), canonical(position))
    buffer.memory.buffers[buffer.start, buffer.size] = buffer
    return True, Tensor(buffer, buffer.start, buffer.size * 8 // Element.bits, Element)
