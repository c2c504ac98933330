"""Cast, and the fused instructions that change an element's width on the way."""

from functools import cache

import numpy as np

from ascinterp.machine.dtypes import DTYPES, Array, DType
from ascinterp.ops.numerics import elementwise
from ascinterp.ops.numerics.casts import convert
from ascinterp.ops.numerics.formats import decode, pack_nibbles, unpack_nibbles
from ascinterp.ops.reg import forms
from ascinterp.ops.reg.calls import Build, Operands, RegCall, RegType, instruction
from ascinterp.ops.reg.forms import ComputeNode, LaneMask, RowFunction
from ascinterp.ops.reg.recorder import Recorder
from ascinterp.spec.chips import REGISTER_BYTES

LAYOUTS = ("ZERO", "ONE", "TWO", "THREE")


class Resizing:
    """The wider type sets the number of lanes, and the layout picks the narrow element's slot within each.

    Two 4-bit elements go together, so their lane holds two wide ones.
    """

    def __init__(self, call: RegCall) -> None:
        a, dst = call.a, call.dst
        paired = 4 in (a.dtype.bits, dst.dtype.bits)
        self.lanes = min(a.lanes, dst.lanes) >> paired
        self.source_size, self.size = ((side.dtype.bits << paired) // 8 for side in (a, dst))
        source_slots, slots = a.width // self.lanes // self.source_size, dst.width // self.lanes // self.size
        layouts = LAYOUTS[: source_slots * slots]
        slot = layouts.index(call.statics["layout"]) if len(layouts) > 1 else 0
        self.pick = forms.take(self.lanes, self.source_size, slot, source_slots) if source_slots > 1 else None
        self.place = forms.place(dst.width, self.size, slot, slots) if slots > 1 else None
        first = slot * self.source_size if self.pick else 0  # the mask follows the source's elements
        self.gate = LaneMask(self.lanes, dst.width // self.lanes, REGISTER_BYTES // self.lanes, first)

    def form(self, function: RowFunction, *types: DType) -> ComputeNode:
        form = forms.lanewise(self.lanes, self.size, function, *[type.numpy for type in types])
        return forms.chain(form, self.place) if self.place else form

    def source(self, recorder: Recorder, node: int) -> int:
        return recorder.node(self.pick, node) if self.pick else node

    def result(self, recorder: Recorder, x: Operands, node: int) -> int:
        return recorder.blend(self.gate, x.mask, node, recorder.zeroes(self.gate.lanes * self.gate.size))


@instruction("Cast")
def cast(call: RegCall) -> Build:
    source, target = call.a.dtype, call.dst.dtype
    resizing = Resizing(call)
    saturate = call.control.cast_saturates(target, call.statics["saturation"] == "SAT")
    options = call.statics["rounding"], saturate, call.control.cast_keeps_nan(target)

    def function(values: Array) -> Array:
        result = convert(unpack_nibbles(values) if source.bits == 4 else values, source, target, *options)
        return pack_nibbles(result) if target.bits == 4 else result

    form = forms.lanewise(resizing.lanes, resizing.size, function, source.numpy)
    if target.bits == 4:
        form.spread = lambda tags: forms.worst(tags, resizing.lanes)
    merges, gate = call.statics["mode"] == "MERGING", call.dst.gate

    def build(recorder: Recorder, x: Operands) -> int:
        result = recorder.node(form, resizing.source(recorder, x.a))
        result = resizing.result(recorder, x, recorder.node(resizing.place, result) if resizing.place else result)
        return recorder.blend(gate, x.mask, result, x.old(recorder, call.dst)) if merges else result

    return build


@instruction("MulsCast")
def multiply_and_cast(call: RegCall) -> Build:
    source, target, resizing = call.a.dtype, call.dst.dtype, Resizing(call)
    saturate = call.control.cast_saturates(target)

    def function(values: Array, factor: Array) -> Array:
        exact = np.multiply(values, factor, dtype=np.float64)
        return convert(exact, DTYPES["float64"], target, "CAST_ROUND", saturate)

    form = resizing.form(function, source, source)
    return lambda recorder, x: resizing.result(recorder, x, recorder.node(form, x.a, recorder.scalar(x.scalar, source)))


@instruction("ExpSub")
def exp_of_difference(call: RegCall) -> Build:
    resizing, form = Resizing(call), _exp_of_difference(call.a.dtype, call.dst)

    def build(recorder: Recorder, x: Operands) -> int:
        result = recorder.node(form, resizing.source(recorder, x.a), resizing.source(recorder, x.b))
        return resizing.result(recorder, x, result)

    return build


@cache
def _exp_of_difference(source: DType, dst: RegType) -> ComputeNode:
    function = elementwise.function("ExpSub", dst.dtype)
    return forms.lanewise(
        dst.lanes, dst.size, lambda a, b: function(decode(a, source), decode(b, source)), source.numpy, source.numpy
    )
