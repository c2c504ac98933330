"""Instructions that fill lanes, move data between them, or combine them."""

from collections.abc import Sequence

import numpy as np

from ascinterp.machine.dtypes import Array
from ascinterp.machine.undefined import summed
from ascinterp.ops.numerics import reductions
from ascinterp.ops.reg import counter, forms
from ascinterp.ops.reg.calls import Build, Operands, RegCall, instruction, masked
from ascinterp.ops.reg.forms import ComputeNode, as_bytes, unit, widened, worst
from ascinterp.ops.reg.recorder import Recorder
from ascinterp.spec.chips import BLOCK_BYTES, REGISTER_BYTES


@instruction("Move")
def move(call: RegCall) -> Build:
    return masked(call, lambda recorder, x: x.a)


@instruction("Duplicate")
def duplicate(call: RegCall) -> Build:
    dst = call.dst
    form = forms.repeat(dst.width, dst.size, dst.lanes)
    if "a" not in call.has:
        return masked(call, lambda recorder, x: recorder.node(form, recorder.scalar(x.scalar, dst.dtype)))
    if call.statics["part"] == "HIGHEST":
        form = forms.chain(forms.take(1, dst.size, dst.lanes - 1), form)
    return masked(call, lambda recorder, x: recorder.node(form, x.a))


def shuffled_pair(op: str, width: int, size: int) -> list[ComputeNode]:
    """The forms that give the two results of Interleave or DeInterleave."""
    if op.endswith("DeInterleave"):
        return [forms.unzip_lanes(width, size, first) for first in (0, 1)]
    return [forms.zip_lanes(width, size, first) for first in (0, width // size // 2)]


@instruction("Interleave", "DeInterleave")
def interleave(call: RegCall) -> Build:
    pair = shuffled_pair(call.op, call.a.width, call.a.size)
    return lambda recorder, x: [recorder.node(form, x.a, x.b) for form in pair]


@instruction("Pack")
def pack(call: RegCall) -> Build:
    a, dst = call.a, call.dst
    first = dst.lanes - a.lanes if call.statics["part"] == "HIGHEST" else 0
    form = forms.chain(forms.take(a.lanes, dst.size, 0, 2), forms.place(dst.width, dst.size, first))
    return lambda recorder, x: recorder.node(form, x.a)


@instruction("UnPack")
def unpack(call: RegCall) -> Build:
    a, dst = call.a, call.dst
    half = forms.take(dst.lanes, a.size, a.lanes - dst.lanes if call.statics["part"] == "HIGHEST" else 0)
    form = forms.chain(half, forms.lanewise(dst.lanes, dst.size, lambda p: p.astype(dst.dtype.numpy), a.dtype.numpy))
    return lambda recorder, x: recorder.node(form, x.a)


@instruction("GatherLanes")
def gather_lanes(call: RegCall) -> Build:
    a, lane = call.a, unit(call.a.size)

    def compute(values: Array, index: Array) -> Array:
        return as_bytes(np.take_along_axis(values.view(lane), index.view(lane) & (a.lanes - 1), axis=1))

    def doubt(index: Array) -> Array:
        return worst(index, a.lanes).repeat(a.size, axis=1)

    form = ComputeNode(
        a.width,
        compute,
        lambda values, index: np.maximum(worst(values, 1), doubt(index)),
        lambda tags, values: np.maximum(compute(tags[0], values[1]), doubt(tags[1])),
    )
    return lambda recorder, x: recorder.node(form, x.a, x.b)


@instruction("Squeeze")
def squeeze(call: RegCall) -> Build:
    a, gate, lane = call.a, call.a.gate, unit(call.a.size)

    def compute(values: Array, mask: Array) -> Array:
        active = gate.active(mask) != 0
        result = np.zeros((len(values), a.lanes), lane)
        result[np.arange(a.lanes) < active.sum(axis=1, keepdims=True)] = values.view(lane)[active]
        return as_bytes(result)

    def steer(tags: Sequence[Array], values: Sequence[Array]) -> Array:
        return np.asarray(np.maximum(compute(tags[0], values[1]), worst(gate.active(tags[1]), 1)))

    form, count = forms.mixing(a.width, compute, steer), counter.bytes_kept(gate)

    def build(recorder: Recorder, x: Operands) -> int:
        if call.statics["store"] == "STORE_REG":
            counter.settle(recorder)
            recorder.squeezed = recorder.node(count, x.mask)
        return recorder.node(form, recorder.blend(gate, x.mask, x.a, recorder.zeroes(a.width)), x.mask)

    return build


@instruction("Unsqueeze")
def unsqueeze(call: RegCall) -> Build:
    """Each lane counts the active lanes before it."""
    dst, gate = call.dst, call.dst.gate

    def earlier(mask: Array) -> Array:
        return widened(gate.active(mask)[:, :-1], dst.lanes, 1)

    form = ComputeNode(
        dst.width,
        lambda mask: as_bytes(earlier(mask).cumsum(axis=1, dtype=unit(dst.size))),
        lambda tags: np.maximum.accumulate(earlier(tags), axis=1).repeat(dst.size, axis=1),
    )
    return lambda recorder, x: recorder.node(form, x.mask)


@instruction("Histograms")
def histograms(call: RegCall) -> Build:
    a, dst = call.a, call.dst
    first = dst.lanes if call.statics["part"] == "BIN1" else 0

    def compute(values: Array, mask: Array) -> Array:
        bins = values + 256 * np.arange(len(values))[:, None]
        counts = np.bincount(bins[mask != 0], minlength=256 * len(values)).reshape(-1, 256)
        if call.statics["kind"] == "ACCUMULATE":
            counts = counts.cumsum(axis=1)
        return as_bytes(counts[:, first : first + dst.lanes].astype(np.uint16))

    form, add = forms.mixing(dst.width, compute), forms.lanewise(dst.lanes, 2, np.add, unit(2), unit(2))
    add.fold = lambda rows: as_bytes(rows.view(np.uint16).sum(axis=0, dtype=np.uint16))

    def build(recorder: Recorder, x: Operands) -> int:
        kept = recorder.blend(a.gate, x.mask, x.a, recorder.zeroes(a.width))
        return recorder.node(add, x.old(recorder, dst), recorder.node(form, kept, x.mask))

    return build


@instruction("Reduce", "ReduceDataBlock", "PairReduceElem")
def reduce(call: RegCall) -> Build:
    """The results are packed from lane 0. Over a whole register, a maximum or minimum is followed by its index."""
    a, dst, name = call.a, call.dst, (call.statics["kind"] or "SUM").capitalize()
    groups = {"Reduce": 1, "ReduceDataBlock": REGISTER_BYTES // BLOCK_BYTES}.get(call.op, a.lanes // 2)
    with_index = name != "Sum" and groups == 1
    saturate = call.control.arithmetic_saturates(dst.dtype)

    def values_of(data: Array) -> Array:
        values = data.view(a.dtype.numpy).reshape(len(data), groups, -1)
        if name == "Sum":
            return as_bytes(reductions.tree_sum(values.astype(dst.dtype.numpy, copy=False), dst.dtype, saturate))
        return as_bytes(reductions.extreme(name, values, a.dtype, saturate)[0])

    def index_of(data: Array) -> Array:
        index = reductions.extreme(name, data.view(a.dtype.numpy)[:, None], a.dtype)[1]
        return as_bytes(index.astype(unit(dst.size)))

    def spread(tags: Array) -> Array:
        each = summed(worst(tags, groups)) if call.op != "PairReduceElem" else worst(tags, groups)
        return each.repeat(dst.size, axis=1)

    # Each part is a node of its own, so that a plan can leave out those that nothing uses.
    parts = [ComputeNode(groups * dst.size, compute, spread) for compute in (values_of, index_of)[: 1 + with_index]]
    pack = (forms.place_both if with_index else forms.place)(dst.width, dst.size)
    neutral, gate = forms.constant(reductions.identity(name, a.dtype).tobytes() * a.lanes), a.gate

    def build(recorder: Recorder, x: Operands) -> int:
        kept = recorder.blend(gate, x.mask, x.a, recorder.node(neutral))
        return recorder.node(pack, *[recorder.node(part, kept) for part in parts])

    return build
