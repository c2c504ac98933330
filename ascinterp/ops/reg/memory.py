"""Aligned, block-strided and indexed loads and stores, and the barrier between them."""

from collections.abc import Callable
from functools import cache
from operator import index
from typing import Any, NamedTuple

from ascinterp.machine.core import Core
from ascinterp.machine.dtypes import DType
from ascinterp.machine.instructions import Opcode
from ascinterp.machine.memory import Buffer
from ascinterp.ops.reg import forms
from ascinterp.ops.reg.calls import Build, Operands, RegCall, RegType, instruction
from ascinterp.ops.reg.counter import OFFSET
from ascinterp.ops.reg.forms import EVERY_BIT, ComputeNode, LaneMask, RegAccess
from ascinterp.ops.reg.masks import pack_bits, unpack_bits
from ascinterp.ops.reg.recorder import Recorder, recorder_of
from ascinterp.ops.registry import op, staged
from ascinterp.spec.chips import BLOCK_BYTES, REGISTER_BYTES

VL = REGISTER_BYTES
BLOCKS = VL // BLOCK_BYTES

# For each distribution, given the bytes of its element: how many bytes it reads, and the form of each register.
LOADS: dict[str, Callable[[int], tuple[int, list[ComputeNode]]]] = {
    "BRC": lambda size: (size, [forms.repeat(VL, size, VL // size)]),
    "US": lambda size: (VL // 2, [forms.repeat(VL, size, 2)]),
    "DS": lambda size: (VL * 2, [forms.take(VL // size, size, 0, 2)]),
    "UNPACK": lambda size: (VL // 2, [forms.place(VL, size, 0, 2)]),
    "UNPACK4": lambda size: (VL // 4, [forms.place(VL, size, 0, 4)]),
    "BLK": lambda size: (BLOCK_BYTES, [forms.repeat(VL, BLOCK_BYTES, BLOCKS)]),
    "E2B": lambda size: (BLOCKS * size, [forms.repeat(VL, size, BLOCK_BYTES // size)]),
    "DINTLV": lambda size: (VL * 2, [forms.take(VL // size, size, first, 2) for first in (0, 1)]),
}


class AddrRegValue(NamedTuple):
    """The value of an AddrReg, in bytes."""

    total: int
    innermost: int  # the stride of the innermost loop


@op("reg.CreateAddrReg")
def create_offset(
    core: Core,
    T: DType,  # noqa: N803
    index0: int,
    stride0: int,
    index1: int = 0,
    stride1: int | None = None,
    index2: int = 0,
    stride2: int | None = None,
    index3: int = 0,
    stride3: int | None = None,
) -> AddrRegValue:
    recorder_of(core).log(Opcode("CreateAddrReg", "address", T))
    total = stride = 0
    for count, given in ((index0, stride0), (index1, stride1), (index2, stride2), (index3, stride3)):
        if given is not None:
            stride = index(given) * T.size
            total += index(count) * stride
    return AddrRegValue((total + (1 << 31)) % (1 << 32) - (1 << 31), stride)


@staged("reg.LocalMemBar")
def barrier(earlier: str, later: str) -> Callable[..., Any]:
    opcode = Opcode("LocalMemBar", "barrier", None, f"{earlier} {later}")
    return lambda core: recorder_of(core).log(opcode)


def address_of(recorder: Recorder, x: Operands) -> Any:
    """The pointer, moved by the AddrReg if the call has one."""
    if x.offset is None:
        core = recorder.core
        message = f"`{core.stack[0].names.get('offset', 'the AddrReg')}` is used before CreateAddrReg sets it"
        raise core.fault("uninitialized", message)
    return x.addr + x.offset.total if x.offset and x.addr is not None else x.addr


def advanced(x: Operands, unit: int) -> tuple[Any, ...]:
    """The pointer to write back, if the call has a step."""
    return () if x.step is None else (x.addr + index(x.step) * unit,)


def reading(size: int) -> RegAccess:
    return forms.access(False, LaneMask(1, size, 1))


def writing(size: int) -> RegAccess:
    """A store that takes a full mask."""
    return forms.access(True, LaneMask(1, size, 1))


def _distribution(call: RegCall) -> tuple[str, int]:
    """Such as ("UNPACK", 2) for DIST_UNPACK_B16. The size is 0 where the name gives none."""
    name, _, bits = call.statics["dist"].removeprefix("DIST_").partition("_B")
    return name, int(bits or 0) // 8


@instruction("LoadAlign", "LoadMask", unit="load")
def load(call: RegCall) -> Build:
    dst, (name, element) = call.dst, _distribution(call)
    if dst.is_mask:  # DIST_US and DIST_PACK are one value
        times, step = {"NORM": (1, 1), "DS": (1, 2)}.get(name, (2, 1))
        size, moves = VL // 8 * step // times, [unpack_bits(times, step)]
    elif name == "NORM" or dst.width > VL:
        size, moves = dst.width, []
    else:
        size, moves = LOADS[name](element)
    form, alignment, unit = reading(size), min(size, BLOCK_BYTES), dst.size  # a mask's step is in bytes

    def build(recorder: Recorder, x: Operands) -> Any:
        data = recorder.access(form, *recorder.locate(address_of(recorder, x), alignment))
        if not moves:
            return data if x.step is None else (data, *advanced(x, unit))
        return (*[recorder.node(move, data) for move in moves], *advanced(x, unit))

    return build


def _stored(call: RegCall) -> tuple[ComputeNode | None, RegAccess, bool]:
    """How a store arranges its registers, how it writes the result, and whether it heeds its mask."""
    a, (name, element) = call.a, _distribution(call)
    if a.is_mask:
        move = pack_bits(1 if name == "NORM" else 2)
        return move, writing(move.width), False
    if name == "NORM" or a.width > VL:
        gate = LaneMask(VL // element, element, element) if element and a.size < 8 and a.width == VL else a.gate
        return None, forms.access(True, gate), True
    if name == "FIRST_ELEMENT":
        return forms.take(1, element), writing(element), False
    if name == "INTLV":
        return forms.zip_lanes(2 * VL, element), writing(2 * VL), False
    ratio = 2 if name == "PACK" else 4
    gate = LaneMask(VL // element, element // ratio, element)
    return forms.take(gate.lanes, gate.size, 0, ratio), forms.access(True, gate), True


@instruction("StoreAlign", "StoreMask", unit="store")
def store(call: RegCall) -> Build:
    move, form, is_masked = _stored(call)
    alignment, unit, is_double = min(form.width, BLOCK_BYTES), call.a.size, "b" in call.has

    def build(recorder: Recorder, x: Operands) -> Any:
        data = x.a if not move else recorder.node(move, x.a, x.b) if is_double else recorder.node(move, x.a)
        mask = x.mask if is_masked else recorder.mask(EVERY_BIT)
        recorder.access(form, *recorder.locate(address_of(recorder, x), alignment), data, mask)
        return advanced(x, unit)

    return build


@instruction("LoadBlocks", unit="load")
@instruction("StoreBlocks", unit="store")
def blocks(call: RegCall) -> Build:
    """Eight 32-byte blocks, a stride apart. A load takes the whole of each block that has an active lane."""
    loads = call.op == "LoadBlocks"
    lanes = call.dst if loads else call.a
    size, updates = lanes.size, call.statics["post"] == "POST_MODE_UPDATE"
    stores = [
        forms.access(True, LaneMask(BLOCK_BYTES // size, size, size, first)) for first in range(0, VL, BLOCK_BYTES)
    ]

    def build(recorder: Recorder, x: Operands) -> Any:
        buffer, start = recorder.locate(x.addr, BLOCK_BYTES)
        step = 0 if x.step is None else index(x.step) * BLOCK_BYTES
        start += 0 if updates else step
        offsets = [start + block * (index(x.stride) & 0xFFFF) * BLOCK_BYTES for block in range(BLOCKS)]
        after = () if x.step is None else (x.addr + step % (BLOCK_BYTES << 16) * updates,)
        if not loads:
            for block, offset in enumerate(offsets):
                data = recorder.node(forms.take(1, BLOCK_BYTES, block), x.a)
                recorder.access(stores[block], buffer, offset, data, x.mask)
            return after
        data = recorder.node(forms.join(VL), *[recorder.access(reading(BLOCK_BYTES), buffer, at) for at in offsets])
        wanted = recorder.move_masks(_active_blocks(size), x.mask)
        return (recorder.blend(LaneMask(BLOCKS, BLOCK_BYTES, 1), wanted, data, recorder.zeroes(VL)), *after)

    return build


@cache
def _active_blocks(size: int) -> ComputeNode:
    return forms.shuffle(VL, 1, lambda mask: forms.widened(forms.worst(mask[:, ::size], BLOCKS), VL))


def _offsets(index: RegType, lanes: int, scale: int) -> ComputeNode:
    """Byte offsets from the first lanes of an index register. Of a 64-bit index, only the low half counts."""
    size = min(index.size, 4)
    scaled = forms.lanewise(lanes, OFFSET.itemsize, lambda values: values.astype(OFFSET) * scale, forms.unit(size))
    return forms.chain(forms.take(lanes, size, 0, index.size // size), scaled)


def _base(recorder: Recorder, x: Operands, size: int) -> tuple[Buffer, int]:
    """The manual asks for a multiple of 32 bytes, but the vendor's own operators pass any element's address."""
    buffer, start = recorder.locate(x.addr, size)
    if start % BLOCK_BYTES:
        recorder.core.report(
            "misaligned",
            f"the manual wants the base address of {recorder.core.stack[0].callee} to be a multiple of 32 bytes",
            exemption="unaligned-gather-base",
            label=f"UB {start:#06x}, {start - buffer.named.start} bytes into `{buffer.name}`",
            help="keep the base aligned, and add the rest to the indices",
        )
    return buffer, start


@instruction("Gather", "GatherB", unit="load")
def gather(call: RegCall) -> Build:
    """Bytes are gathered into 16-bit lanes. GatherB takes eight byte offsets, each of a 32-byte block."""
    dst, size = call.dst, call.statics["addr_type"].size
    if call.op == "GatherB":
        gate, scale = LaneMask(BLOCKS, BLOCK_BYTES, 4), 1
    else:
        gate, scale = dst.gate._replace(size=size), size
    form, offsets = forms.access(False, gate, is_indexed=True), _offsets(call.b, gate.lanes, scale)

    def build(recorder: Recorder, x: Operands) -> int:
        where = _base(recorder, x, gate.size)
        data = recorder.access(form, *where, x.mask, recorder.node(offsets, x.b))
        return data if form.width == dst.width else recorder.node(forms.place(VL, 1, 0, 2), data)

    return build


@instruction("Scatter", unit="store")
def scatter(call: RegCall) -> Build:
    """Of a register of bytes, only the even ones are scattered."""
    a = call.a
    gate = LaneMask(VL // 2, 1, 2) if a.size == 1 else a.gate
    form, offsets = forms.access(True, gate, is_indexed=True), _offsets(call.b, gate.lanes, a.size)

    def build(recorder: Recorder, x: Operands) -> None:
        data = recorder.node(forms.take(gate.lanes, 1, 0, 2), x.a) if a.size == 1 else x.a
        where = _base(recorder, x, gate.size)
        recorder.access(form, *where, data, x.mask, recorder.node(offsets, x.b))

    return build
