"""TQue and TQueBind: buffers that pass from a producing pipe to a consuming one, and back."""

from collections import deque

from ascinterp.machine.core import Core, Fault
from ascinterp.machine.dtypes import DType
from ascinterp.machine.memory import Buffer, Tensor
from ascinterp.machine.pipe import Handed
from ascinterp.machine.stack import Stack
from ascinterp.ops import cross_core
from ascinterp.ops.placement import Placement
from ascinterp.ops.registry import NotModelled, op
from ascinterp.ops.sync import FlagTable
from ascinterp.spec.positions import MEMORIES, canonical
from ascinterp.spec.routes import named_pipes, queue_pipes

FREE, OCCUPIED, ENQUE, DEQUE = range(4)  # TBufState


class Slot(Placement):
    """One buffer's worth of memory. Each AllocTensor lends it as a new Buffer, so that a stale tensor shows."""

    __slots__ = (
        "changed_at",
        "cross_core_id",
        "flags",
        "is_pooled",
        "is_read_by_cube",
        "is_reset",
        "lease",
        "mutex",
        "queue",
        "signals",
        "state",
        "tensor",
    )

    def __init__(self, position: str, buffer: Buffer, queue: "Queue | None") -> None:
        super().__init__(position)
        self.lease = buffer
        self.tensor: Tensor | None = None  # what AllocTensor last gave
        self.queue = queue  # None for a TBuf
        self.mutex: int | None = None
        self.cross_core_id = 0  # on which it and the cube core signal each other, if they do
        self.is_read_by_cube = False  # then the next AllocTensor waits for that to end
        self.is_pooled = False  # a TBufPool gave it to a queue
        self.is_reset = False  # its pool or TPipe has been reset since
        self.state = FREE
        self.changed_at: Stack | None = None
        # Posted by the last pipe to use the buffer, and not yet waited for: handed over, or event and id.
        self.signals: list[Handed] = []
        self.flags: list[tuple[str, int]] = []
        buffer.owner = self


class Queue:
    def __init__(self, core: Core, source: str, target: str, depth: int) -> None:
        if not (pipes := queue_pipes(source, target)):
            raise NotModelled(f"a queue from {source} to {target}")
        self.name = core.stack[0].target or "the queue"
        self.awaited = f"a buffer of `{self.name}`"
        self.position = source if MEMORIES[target] == "GM" else target
        self.producer, self.consumer = pipes
        self.depth = depth
        # Where there are mutexes, vector cores use one for each buffer. Otherwise queues take event ids.
        self.uses_flags = not core.chip.has_mutexes or (core.kind == "cube" and target != "TSCM")
        self.promised: dict[str, int] = {}  # InitBuffer's arguments by the TQueConfig, or 0
        self.is_per_block = False  # the vector cores of a block share its buffers in L1
        self.signals_cube = False  # when a buffer in L1 is full, by a cross-core flag
        self.takes_whole_memory = False  # by its TQueConfig. Matmul declares such a queue, and seldom uses it
        self.slots: list[Slot] = []
        self.cursor = 0
        self.waiting: deque[Buffer] = deque()

    def require_own_buffers(self) -> None:
        if self.takes_whole_memory:
            raise NotModelled("a TQueConfig that takes a whole memory without InitBuffer")

    def signal_one(self, core: Core, slot: Slot, giver: str, taker: str) -> None:
        if self.uses_flags:
            flags, event = core.state(FlagTable), f"{giver}_{taker}"
            key = event, flags.lend(event)
            slot.flags.append(key)
            flags[key].set(flags[key].channel)
        elif pipe := core.pipes.get(giver):
            slot.signals.append(pipe.signal_one(self.awaited))

    def receive(self, core: Core, slot: Slot, taker: str) -> None:
        if slot.flags:
            wait_for_flags(core, slot)
        elif pipe := core.pipes.get(taker):
            while slot.signals:
                pipe.receive(slot.signals.pop())

    def pipes_between(self, producer: str, consumer: str) -> tuple[str, str]:
        if not (pipes := named_pipes(producer, consumer, self.uses_flags)):
            raise NotModelled(f"a hand-over from {producer} to {consumer}")
        return pipes


def wait_for_flags(core: Core, slot: Slot) -> None:
    flags = core.state(FlagTable)
    while slot.flags:
        event, id = key = slot.flags.pop()
        flags[key].wait(flags[key].channel)
        flags.allocated_ids[event].discard(id)


@op("queue.New")
def new(
    core: Core,
    source: str,
    target: str,
    depth: int,
    bufferLen: int,
    bufferNumber: int,
    consumerSize: int,
    scmBlockGroup: bool,
    enableStaticEvtId: bool,
    enableLoopQueue: bool,
    signalsCube: bool = False,
) -> Queue:
    queue = Queue(core, canonical(source), canonical(target), depth)
    if consumerSize > 1 or enableLoopQueue:
        raise NotModelled("a TQueConfig with " + ("enableLoopQueue" if enableLoopQueue else "several consumers"))
    capacity = core.chip.memories.get(MEMORIES[queue.position])
    queue.takes_whole_memory = core.chip.has_mutexes and bufferLen * bufferNumber == capacity
    queue.promised, queue.is_per_block = {"num": bufferNumber, "len": bufferLen}, bool(scmBlockGroup)
    queue.uses_flags &= not (enableStaticEvtId and core.chip.has_mutexes)
    queue.signals_cube = bool(signalsCube) and core.kind == "vector"
    return queue


@op("queue.AllocTensor")
def alloc_tensor(core: Core, self: Queue, Element: DType) -> Tensor:
    slots = self.slots
    for _ in slots:
        slot = slots[self.cursor]
        self.cursor = (self.cursor + 1) % len(slots)
        if slot.state == FREE:
            break
    else:
        slot = _taken_back(core, self)
    self.receive(core, slot, self.producer)
    if slot.is_read_by_cube:
        cross_core.wait_flag(core, slot.cross_core_id, cross_core.ONE_VECTOR, "PIPE_MTE3")
    old, stack = slot.lease, core.stack
    start, size = old.start, old.end - old.start
    slot.lease = buffer = old.memory.place(
        stack[0].target or stack[0].names.get("tensor") or self.name, start, size, stack
    )
    buffer.owner = slot
    slot.state, slot.changed_at = OCCUPIED, stack
    slot.tensor = tensor = Tensor(buffer, start, size * 8 // Element.bits, Element)
    return tensor


def _taken_back(core: Core, queue: Queue) -> Slot:
    """No buffer is free. A run that keeps going frees the one that was lent longest ago, unless it is in the queue."""
    queue.require_own_buffers()
    in_turn = queue.slots[queue.cursor :] + queue.slots[: queue.cursor]
    slot = next((slot for slot in in_turn if slot.state != ENQUE), None)
    if slot is None:
        raise _exhausted(core, queue)
    core.machine.go_past(_exhausted(core, queue))
    queue.cursor = (queue.slots.index(slot) + 1) % len(queue.slots)
    slot.lease.free(core)
    queue.signal_one(core, slot, queue.consumer, queue.producer)
    return slot


def _exhausted(core: Core, queue: Queue) -> Fault:
    if not queue.slots:
        name = core.stack[0].names.get("self", queue.name)
        return core.fault("queue-misuse", f"`{name}` has no buffers", help="call InitBuffer on it first")
    count = len(queue.slots)
    holders = {slot.lease.stack[0]: slot.lease for slot in queue.slots if slot.lease.stack}
    return core.fault(
        "queue-misuse",
        f"AllocTensor would never return: `{queue.name}` has {count} buffer{'s' * (count > 1)}, and none is free",
        related=[core.related(held.stack, f"`{held.name}` is still held") for held in holders.values() if held.stack],
        help="call FreeTensor on every path before allocating again, or give the queue more buffers in InitBuffer",
    )


def _slot_of(core: Core, tensor: Tensor, action: str) -> Slot:
    buffer = tensor.buffer
    slot = buffer.owner
    if not isinstance(slot, Slot):
        message = f"{action} of `{buffer.name}`, which did not come from a queue"
        raise core.fault("queue-misuse", message, help="get the tensor from AllocTensor or DeQue")
    if buffer.freed_at:
        twice = action == "FreeTensor"
        core.stumble(
            "queue-misuse" if twice else "use-after-free",
            f"`{buffer.name}` is freed twice" if twice else f"{action} of `{buffer.name}` after it was freed",
            related=[core.related(buffer.freed_at, "freed here")],
            help="free each tensor once, after its last use",
        )
    return slot


@op("queue.EnQue")
def enqueue(core: Core, self: Queue, tensor: Tensor, producer: str = "", consumer: str = "") -> bool:
    slot = _slot_of(core, tensor, "EnQue")
    if self.depth:
        if len(self.waiting) >= self.depth:
            earlier = self.waiting[-1].owner.changed_at
            core.stumble(
                "queue-misuse",
                f"EnQue on `{self.name}`, which already holds as many tensors as its depth, {self.depth}",
                related=[core.related(earlier, "the last one was put in here")],
                help="DeQue first, or raise the depth in the queue's type",
            )
        self.waiting.append(tensor.buffer.whole)
    if producer:
        self.signal_one(core, slot, *self.pipes_between(producer, consumer))
    else:
        self.signal_one(core, slot, self.producer, self.consumer)
    slot.state, slot.changed_at = ENQUE, core.stack
    return True


@op("queue.DeQue")
def dequeue(core: Core, self: Queue, Element: DType, producer: str = "", consumer: str = "") -> Tensor:
    if not self.waiting:
        held = [slot.lease for slot in self.slots if slot.state == OCCUPIED]
        fault = core.fault(
            "queue-misuse",
            f"DeQue on `{self.name}`, which is empty",
            related=[
                core.related(b.stack, f"`{b.name}` was allocated here, and never put in") for b in held[:1] if b.stack
            ],
            help="call EnQue once before each DeQue",
        )
        if len(held) != 1:
            raise fault
        core.machine.go_past(fault)  # as if the one tensor that it can mean had been put in
        self.signal_one(core, held[0].owner, self.producer, self.consumer)
        self.waiting.append(held[0])
    buffer = self.waiting.popleft()
    slot = buffer.owner
    self.receive(core, slot, self.pipes_between(producer, consumer)[1] if producer else self.consumer)
    if not buffer.freed_at:
        slot.state, slot.changed_at = DEQUE, core.stack
    if self.signals_cube:
        cross_core.set_flag(core, cross_core.ONE_VECTOR, "PIPE_MTE3", slot.cross_core_id)
        slot.is_read_by_cube = True
    tensor: Tensor = slot.tensor
    if tensor and tensor.buffer is buffer and tensor.dtype is Element:
        return tensor
    return Tensor(buffer, buffer.start, (buffer.end - buffer.start) * 8 // Element.bits, Element)


@op("queue.DeQueInPlace")
def dequeue_in_place(core: Core, self: Queue, tensor: Tensor) -> Tensor:
    slot = _slot_of(core, tensor, "DeQue")
    if slot.state != ENQUE:
        message = f"DeQue of `{tensor.buffer.name}`, which is not in `{self.name}`"
        core.stumble("queue-misuse", message, help="call EnQue once before each DeQue")
    self.receive(core, slot, self.consumer)
    slot.state, slot.changed_at = DEQUE, core.stack
    return tensor


@op("queue.FreeTensor")
def free_tensor(core: Core, self: Queue, tensor: Tensor) -> None:
    slot = _slot_of(core, tensor, "FreeTensor")
    if tensor.buffer.freed_at:  # the run has gone past that, and the slot may have been lent again
        return
    if slot.state == ENQUE and self.depth == 1 and tensor.buffer.whole in self.waiting:
        self.waiting.clear()  # the next EnQue simply replaces it
    if slot.queue:
        tensor.buffer.whole.free(core)
        self.signal_one(core, slot, self.consumer, self.producer)
    slot.state = FREE


@op("queue.FreeAllEvent")
def free_all_events(core: Core, self: Queue) -> None:
    for slot in self.slots:
        if slot.state == FREE:
            wait_for_flags(core, slot)


@op("queue.GetState")
def get_state(core: Core, tensor: Tensor) -> int:
    slot = tensor.buffer.owner
    return slot.state if isinstance(slot, Slot) else FREE


@op("queue.VacantInQue")
def is_vacant(core: Core, self: Queue) -> bool:
    return len(self.waiting) < self.depth


@op("queue.HasTensorInQue")
def has_tensor(core: Core, self: Queue) -> bool:
    return bool(self.waiting)


@op("queue.GetTensorCountInQue")
def count_tensors(core: Core, self: Queue) -> int:
    return len(self.waiting)


@op("queue.HasIdleBuffer")
def has_idle_buffer(core: Core, self: Queue) -> bool:
    self.require_own_buffers()
    return any(slot.state == FREE for slot in self.slots)
