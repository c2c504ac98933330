"""Loads and stores at any element's address.

The hardware passes the ends of a run through an UnalignReg. Here the whole run moves at once, and the bytes that
a missing Pre or Post would spoil become undefined.
"""

from operator import index
from typing import Any, NamedTuple

import numpy as np

from ascinterp.machine.memory import Buffer
from ascinterp.ops.reg import counter, forms
from ascinterp.ops.reg.calls import Build, Operands, RegCall, RegType, instruction
from ascinterp.ops.reg.forms import EVERY_BIT, LaneMask
from ascinterp.ops.reg.masks import pack_bits
from ascinterp.ops.reg.memory import address_of, advanced, reading, writing
from ascinterp.ops.reg.recorder import Recorder
from ascinterp.spec.chips import BLOCK_BYTES, REGISTER_BYTES

NO_PRE = "the start of an unaligned load, for which LoadUnAlignPre was not called"
NO_POST = "the end of an unaligned store, for which StoreUnAlignPost was not called"
TAIL_OFFSETS = forms.lanewise(BLOCK_BYTES, 8, lambda end: end - 1 - np.arange(BLOCK_BYTES), counter.OFFSET)
TAIL_MASK = forms.lanewise(REGISTER_BYTES, 1, lambda end: np.arange(REGISTER_BYTES) < end % BLOCK_BYTES, counter.OFFSET)


class UnalignedBytes(NamedTuple):
    """The value of an UnalignReg: the bytes from `start` to `end`. After a store they lie within one block."""

    start: int
    end: int
    key: object  # among the recorder's unflushed tails


def _blocks(first: int, last: int) -> UnalignedBytes:
    return UnalignedBytes(first - first % BLOCK_BYTES, last - last % BLOCK_BYTES + BLOCK_BYTES, None)


def _block_at(offset: int) -> UnalignedBytes:
    return _blocks(offset, offset)


@instruction("LoadUnAlignPre", unit="load")
def prime(call: RegCall) -> Build:
    size = call.statics["addr_type"].size
    return lambda recorder, x: [_block_at(recorder.locate(address_of(recorder, x), min(size, 4))[1])]


@instruction("LoadUnAlign", "Load", unit="load")
def load(call: RegCall) -> Build:
    dst = call.dst
    form, halves = reading(dst.width), LaneMask(REGISTER_BYTES, dst.width // REGISTER_BYTES, 1)

    def build(recorder: Recorder, x: Operands) -> Any:
        buffer, start = recorder.locate(address_of(recorder, x), min(dst.size, 4))
        data = recorder.access(form, buffer, start)
        if call.op == "Load":
            return data
        if start % BLOCK_BYTES and not (x.held and x.held.key is None and x.held.start <= start < x.held.end):
            spoilt = recorder.mask((1 << -start % BLOCK_BYTES // halves.size) - 1)
            data = recorder.blend(halves, spoilt, recorder.undefined(dst.width, NO_PRE), data)
        if x.step is None:  # the SDK's own loops go on from anywhere in what they last loaded, with no new Pre
            return data, _blocks(start, start + dst.width)
        return data, _block_at(start + index(x.step) * dst.size), *advanced(x, dst.size)

    return build


def _store_first(recorder: Recorder, x: Operands, a: RegType, count: int) -> tuple[Buffer, int]:
    if count > a.lanes:
        message = f"{recorder.core.stack[0].callee} would store {count} elements from a register that holds {a.lanes}"
        raise recorder.core.fault("bad-argument", message, help=f"store at most {a.lanes} at a time")
    buffer, start = recorder.locate(address_of(recorder, x), min(a.size, 4))
    mask = recorder.mask((1 << count * a.gate.step) - 1)
    recorder.access(forms.access(True, a.gate), buffer, start, x.a, mask)
    return buffer, start


def _hold(recorder: Recorder, held: UnalignedBytes | None, buffer: Buffer, start: int, end: int) -> UnalignedBytes:
    """Note the bytes that a store leaves in its UnalignReg. One that continues the run writes those held before."""
    if held and held.end == start:
        recorder.unflushed.pop(held.key, None)
        start = held.start
    elif held and held.key in recorder.unflushed:
        recorder.unflushed.pop(held.key)()
    tail, stack = UnalignedBytes(max(start, end - end % BLOCK_BYTES), end, object()), recorder.core.stack

    def lose() -> None:
        now, recorder.core.stack = recorder.core.stack, stack
        lost = recorder.undefined(end - tail.start, NO_POST)
        recorder.mark_uninit(writing(end - tail.start), buffer, tail.start, lost, recorder.mask(EVERY_BIT))
        recorder.core.stack = now

    if tail.start < end:
        recorder.unflushed[tail.key] = lose
    return tail


@instruction("Store", "StoreUnAlign", unit="store")
def store(call: RegCall) -> Build:
    """With an AddrReg, it stores as many elements as the innermost loop's stride."""
    a = call.a

    def build(recorder: Recorder, x: Operands) -> Any:
        if call.op == "Store":
            _store_first(recorder, x, a, a.lanes if x.count is None else index(x.count))
            return None
        count = index(x.step) if x.step is not None else x.offset.innermost // a.size if x.offset else 0
        buffer, start = _store_first(recorder, x, a, count)
        return _hold(recorder, x.held, buffer, start, start + count * a.size), *advanced(x, a.size)

    return build


@instruction("StoreMaskUnAlign", unit="store")
def store_mask(call: RegCall) -> Build:
    size = call.statics["addr_type"].size
    form = pack_bits(size)

    def build(recorder: Recorder, x: Operands) -> Any:
        buffer, start = recorder.locate(x.addr, form.width)
        recorder.access(writing(form.width), buffer, start, recorder.node(form, x.a), recorder.mask(EVERY_BIT))
        return _hold(recorder, x.held, buffer, start, start + form.width), x.addr + form.width

    return build


@instruction("StoreSqueezed", unit="store")
def store_squeezed(call: RegCall) -> Build:
    """Stores what the last Squeeze kept, at the offset in AR."""
    a = call.a
    form, offsets = forms.access(True, a.gate, is_indexed=True), counter.offsets_from(a.size)

    def build(recorder: Recorder, x: Operands) -> Any:
        core, (buffer, start) = recorder.core, recorder.locate(x.addr, min(a.size, 4))
        if recorder.squeezed is None:
            message = f"{core.stack[0].callee} has no count: each one must follow its own Squeeze with STORE_REG"
            raise core.fault("bad-argument", message, help="call Squeeze<T, GatherMaskMode::STORE_REG> before it")
        kept = recorder.node(counter.FIRST_BYTES, recorder.squeezed)
        recorder.access(form, buffer, start, x.a, kept, recorder.node(offsets, counter.current(recorder)))
        end, stack = recorder.node(counter.ADD, counter.current(recorder), recorder.squeezed), core.stack
        recorder.squeezed = None
        if call.statics["post"] == "POST_MODE_UPDATE":
            recorder.counter = end

        def lose() -> None:
            now, core.stack = core.stack, stack
            tail = recorder.node(TAIL_MASK, end), recorder.node(TAIL_OFFSETS, end)
            mark_uninit = forms.access(True, LaneMask(BLOCK_BYTES, 1, 1), is_indexed=True)
            recorder.mark_uninit(mark_uninit, buffer, start, recorder.undefined(BLOCK_BYTES, NO_POST), *tail)
            core.stack = now

        recorder.unflushed[buffer, start] = lose
        return [UnalignedBytes(-1, -1, (buffer, start))]

    return build


@instruction("StoreUnAlignPost", unit="store")
def flush(call: RegCall) -> Build:
    unit = call.statics["addr_type"].size * (call.statics["post"] == "POST_MODE_UPDATE")

    def build(recorder: Recorder, x: Operands) -> Any:
        if x.held:
            recorder.unflushed.pop(x.held.key, None)
        return None, *advanced(x, unit)

    return build
