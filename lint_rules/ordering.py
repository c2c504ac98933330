"""The order that each SDK call puts between pipes. Where lint cannot tell, it assumes the most that there may be."""

from collections.abc import Hashable
from typing import NamedTuple

from ascinterp.lint_rules.analysis.facts import known_value
from ascinterp.lint_rules.analysis.order import PipeOrder, SignalKey
from ascinterp.lint_rules.analysis.step import Step, WalkObserver
from ascinterp.lint_rules.analysis.values import AbstractBuffer, AbstractPointer, BufferOwner, QueueBuffer
from ascinterp.lint_rules.flags import SETS, WAITS, event_of
from ascinterp.lint_rules.queues import Fill, fill_of
from ascinterp.spec.chips import PIPES
from ascinterp.spec.routes import named_pipes, queue_pipes
from ascinterp.spec.table import ALL_PIPES, NO_ORDER, own_order, row_of

MUTEXES = "mutexes"
LOCKS, UNLOCKS = ("mutex.Lock", "mutex.get_buf"), ("mutex.Unlock", "mutex.rls_buf")
QUEUE_MOVES = ("queue.AllocTensor", "queue.EnQue", "queue.DeQue", "queue.FreeTensor", "queue.FreeAllEvent")
# After these, the same bytes may belong to another buffer.
NEW_LAYOUTS = ("tpipe.Reset", "tpipe.Destroy", "tpipe.ClearQueue", "tpipe.AddToQueue", "tpipe.PlaceTBuf")
UNIT_FLAG_CALLS = ("cube.Mmad", "cube.Fixpipe", "cube.CopyFromL0C")
TENSOR_ELEMENTS = ("tensor.GetValue", "tensor.SetValue", "tensor.Element")


class Ring(NamedTuple):
    """Where the buffers of a queue are."""

    next: int = 0  # the one that AllocTensor tries first
    lent: frozenset[int] = frozenset()
    waiting: tuple[AbstractBuffer, ...] = ()


class Ordering(WalkObserver):
    """It comes before the rules: it reads a queue's fill as the call finds it, and chooses the tensor that they see."""

    watches = (
        *(*SETS, *WAITS, *LOCKS, *UNLOCKS, *QUEUE_MOVES, *NEW_LAYOUTS),
        *(*UNIT_FLAG_CALLS, *TENSOR_ELEMENTS, "sync.PipeBarrier", "sync.DataSyncBarrier"),
        *("tpipe.InitQueue", "tpipe.InitTBuf"),
    )

    @classmethod
    def is_watching(cls, op: str) -> bool:
        row = row_of(op)
        return super().is_watching(op) or (row is not None and row.orders is not NO_ORDER)

    def __init__(self, auto_sync: bool) -> None:
        self.auto_sync = auto_sync

    def visit(self, step: Step) -> None:
        order, op = step.state.order, step.op
        if not order.clean:
            return
        if op.startswith(QUEUE_MOVES):
            _move(step, order)
        elif op in SETS + WAITS:
            _flag(step, order)
        elif op in LOCKS + UNLOCKS:
            _mutex(step, order)
        elif op == "sync.PipeBarrier" and (pipe := _pipe(step)):
            _follow(step, pipe, pipe)
        elif op == "sync.PipeBarrier":
            order.drain()
        elif op == "sync.DataSyncBarrier":
            _follow(step, "S", "S")
        elif op.startswith(UNIT_FLAG_CALLS):
            if step.field("params", "unitFlag") != 0:
                _follow(step, *(("FIX", "M") if op.startswith("cube.Mmad") else ("M", "FIX")))
        elif op in TENSOR_ELEMENTS:
            self._auto_sync(step, order)
        elif op in ("tpipe.InitQueue", "tpipe.InitTBuf"):
            _set_up(step, order)
        elif op.startswith(NEW_LAYOUTS):
            order.forget()
        else:
            _own_order(step, order)

    def _auto_sync(self, step: Step, order: PipeOrder) -> None:
        """The compiler's flags depend on every use of the same bytes, of which lint is sure of only some."""
        if not self.auto_sync or step.run.core == "cube":
            return
        if step.handle("self") == "GlobalTensor":
            _follow(step, "MTE3", "S")
        else:
            order.drain()


def is_freed(order: PipeOrder, buffer: Hashable) -> bool:
    ring = order.rings.get(buffer.queue) if isinstance(buffer, QueueBuffer) else None
    return isinstance(buffer, QueueBuffer) and isinstance(ring, Ring) and buffer.number not in ring.lent


def _pipe(step: Step) -> str | None:
    """None for all pipes, and for one that is not known."""
    pipe = (step.enumerator("pipe") or "").removeprefix("PIPE_")
    return pipe if pipe in PIPES else None


def _follow(step: Step, earlier: str, later: str) -> None:
    order = step.state.order
    order.tell(later, order.behind(earlier, step.run.footprints))


def _own_order(step: Step, order: PipeOrder) -> None:
    """A call that gives its order only in some forms is taken to give it in all."""
    orders = own_order(step.op, step.run.chip)
    for earlier, later in (*orders.before, *orders.after):
        if (earlier, later) == ALL_PIPES:
            order.drain()
        else:
            _follow(step, earlier, later)


def _flag(step: Step, order: PipeOrder) -> None:
    event, id = event_of(step), known_value(step.state.facts, step.value("id"))
    source, _, target = (event or "").partition("_")
    if source not in PIPES or target not in PIPES:
        order.drain()
    elif source == target:
        _follow(step, source, target)
    elif step.op in SETS:
        order.post(SignalKey(event, id, target), order.behind(source, step.run.footprints))
    else:
        order.receive(target, event, id)


def _mutex(step: Step, order: PipeOrder) -> None:
    pipe, id = _pipe(step), known_value(step.state.facts, step.value("id"))
    if pipe is None:
        order.drain()
    elif step.op in LOCKS:
        order.receive(pipe, MUTEXES, id)
    else:
        order.post(SignalKey(MUTEXES, id, ""), order.behind(pipe, step.run.footprints))


def _set_up(step: Step, order: PipeOrder) -> None:
    """InitBuffer gives other memory to an object that may have had some."""
    owner = step.value("queue") or step.value("buffer")
    if isinstance(owner, BufferOwner):
        _forget_buffers(step, order, owner)
        order.rings.pop(owner, None)
    else:
        order.forget()


def _forget_buffers(step: Step, order: PipeOrder, owner: BufferOwner) -> None:
    for buffer in (owner, *owner.buffers.values()):
        if accesses := order.live & step.run.footprints.of_base.get(buffer, 0):
            order.drop(accesses)


def _move(step: Step, order: PipeOrder) -> None:
    queue = step.value("self")
    pipes = _ends(step, queue) if isinstance(queue, BufferOwner) else None
    if not isinstance(queue, BufferOwner) or pipes is None:
        order.forget()
        return
    producer, consumer = pipes
    fill = fill_of(step.state, queue)
    ring = _ring(step, order, queue, fill)
    tensor = step.value("tensor")
    buffer = tensor.base if isinstance(tensor, AbstractPointer) and isinstance(tensor.base, AbstractBuffer) else None
    if step.op == "queue.AllocTensor":
        buffer, ring = _allocate(step, queue, fill, ring)
        _take(step, queue, buffer, producer)
    elif step.op == "queue.EnQue":
        _give(step, queue, buffer, producer, consumer)
        ring = ring._replace(waiting=(*ring.waiting, buffer)) if ring and buffer else None
    elif step.op == "queue.DeQue":
        _take(step, queue, ring.waiting[0] if ring and ring.waiting else None, consumer)
        ring = ring and ring._replace(waiting=ring.waiting[1:])
    elif step.op == "queue.DeQueInPlace":
        _take(step, queue, buffer, consumer)
    elif step.op == "queue.FreeTensor":
        _give(step, queue, buffer, consumer, producer)
        ring = ring._replace(lent=ring.lent - {_number(queue, buffer)}) if ring and buffer not in ring.waiting else None
    else:
        order.receive(producer, queue, None)
    if ring:
        order.rings[queue] = ring


def _ends(step: Step, queue: BufferOwner) -> tuple[str, str] | None:
    """The producing and the consuming pipe."""
    producer, consumer = step.enumerator("producer"), step.enumerator("consumer")
    if producer and consumer:
        return named_pipes(producer, consumer, uses_flags=not step.run.chip.has_mutexes)
    return queue_pipes(*queue.positions) if queue.positions else None


def _ring(step: Step, order: PipeOrder, queue: BufferOwner, fill: Fill | None) -> Ring | None:
    """Takes the ring out of the order. An idle queue can start a new one, which renumbers its buffers."""
    ring = order.rings.pop(queue, None)
    if fill is None:
        return None
    if (
        isinstance(ring, Ring)
        and len(ring.waiting) == fill.queued
        and (not fill.buffers or len(ring.lent) == fill.in_use)
    ):
        return ring
    if fill.in_use or fill.queued:
        return None
    if fill.buffers != 1:
        _forget_buffers(step, order, queue)
        for key, accesses in list(order.signals.items()):
            if key.channel is queue:
                order.post(key._replace(id=None), accesses)
    return Ring()


def _allocate(
    step: Step, queue: BufferOwner, fill: Fill | None, ring: Ring | None
) -> tuple[AbstractBuffer | None, Ring | None]:
    count = fill.buffers if fill else None
    if not count:
        return None, ring
    if ring is None:
        return queue.buffer(0) if count == 1 else None, None
    free = [number % count for number in range(ring.next, ring.next + count) if number % count not in ring.lent]
    if not free:
        return None, None
    return queue.buffer(free[0]), Ring((free[0] + 1) % count, ring.lent | {free[0]}, ring.waiting)


def _number(queue: BufferOwner, buffer: AbstractBuffer | None) -> int | None:
    return buffer.number if isinstance(buffer, QueueBuffer) and buffer.queue is queue else None


def _give(step: Step, queue: BufferOwner, buffer: AbstractBuffer | None, giver: str, taker: str) -> None:
    order = step.state.order
    accesses = order.behind(giver, step.run.footprints)
    order.post(SignalKey(queue, _number(queue, buffer), taker), accesses)
    if isinstance(buffer, QueueBuffer) and buffer.queue is not queue:
        order.post(SignalKey(buffer.queue, buffer.number, taker), accesses)


def _take(step: Step, queue: BufferOwner, buffer: AbstractBuffer | None, taker: str) -> None:
    """The call gives `buffer`, if that is known."""
    step.state.order.receive(taker, queue, _number(queue, buffer))
    if buffer:
        step.result = step.outputs["tensor"] = AbstractPointer(buffer, 0)
