"""Making and combining masks."""

from collections.abc import Callable
from functools import cache
from operator import index
from typing import Any

import numpy as np

from ascinterp.machine.core import Core
from ascinterp.machine.dtypes import Array, DType
from ascinterp.machine.events import WatchedOperand
from ascinterp.machine.instructions import Opcode
from ascinterp.ops.reg import forms
from ascinterp.ops.reg.calls import MASK, Build, Operands, RegCall, instruction
from ascinterp.ops.reg.forms import EVERY_BIT, ComputeNode
from ascinterp.ops.reg.lanes import shuffled_pair
from ascinterp.ops.reg.recorder import Recorder, Register, Shown, recorder_of
from ascinterp.ops.registry import staged
from ascinterp.spec.chips import REGISTER_BYTES

BITS = MASK.gate


def _pattern(chosen: Array, step: int) -> int:
    """A mask with the lowest bit of each chosen lane."""
    return forms.to_bits(forms.widened(chosen[None], REGISTER_BYTES, 0, step))


def _issue(recorder: Recorder, opcode: Opcode, bits: int, step: int, *shown: WatchedOperand) -> Register:
    result = recorder.write(None, recorder.mask(bits), "dst")
    recorder.log(opcode, (), (result.number,))
    stack = recorder.core.stack
    if recorder.watching and recorder.core.machine.settings.watches(stack[0].location):
        recorder.watched.append((stack, [Shown(stack[0].target or "mask", result.node, None, step), *shown]))
    return result


@staged("reg.CreateMask")
def create_mask(T: DType, pattern: str, registers: int) -> Callable[..., Any]:  # noqa: N803
    step = max(T.size // registers, 1)
    lane = np.arange(REGISTER_BYTES // step)
    counts = {"ALL": lane.size, "H": lane.size // 2, "Q": lane.size // 4, "ALLF": 0}
    if pattern in ("M3", "M4"):
        chosen = lane % int(pattern[1]) == 0
    else:
        chosen = lane < (counts[pattern] if pattern in counts else int(pattern.removeprefix("VL")))
    bits, opcode = _pattern(chosen, step), Opcode("CreateMask", "mask", T)
    return lambda core: _issue(recorder_of(core), opcode, bits, step)


@staged("reg.UpdateMask")
def update_mask(T: DType, registers: int) -> Callable[..., Any]:  # noqa: N803
    step = max(T.size // registers, 1)
    lanes = REGISTER_BYTES // step
    every, opcode = _pattern(np.ones(lanes, bool), step), Opcode("UpdateMask", "mask", T)

    def run(core: Core, count: int) -> tuple[Register, int]:
        count, recorder = index(count), recorder_of(core)
        bits, left = (every, count - lanes) if count >= lanes else (every % (1 << count * step), 0)
        shown = [WatchedOperand(core.stack[0].names.get("count", "count"), left)] if recorder.watching else []
        return _issue(recorder, opcode, bits, step, *shown), left

    return run


@staged("reg.MoveMask")
def move_mask(T: DType) -> Callable[..., Any]:  # noqa: N803
    def run(core: Core) -> Register:
        from ascinterp.ops.vector.masks import MaskState  # that package is large, and this call is rare

        recorder, state = recorder_of(core), core.state(MaskState)
        state.check_chosen(core)
        recorder.is_repeatable = False
        lanes = forms.from_bits(state.high << 64 | state.low, REGISTER_BYTES)[: REGISTER_BYTES // T.size]
        return _issue(recorder, Opcode("MoveMask", "mask", T), forms.to_bits(lanes.repeat(T.size)), T.size)

    return run


@instruction("MaskMov", "MaskNot", "MaskAnd", "MaskOr", "MaskXor", "MaskSel", unit="mask")
def logic(call: RegCall) -> Build:
    """Each is made of choices, so that a bit which decides the result hides the other operand's undefined one."""

    def build(recorder: Recorder, x: Operands) -> int:
        def choose(mask: int, chosen: int, other: int) -> int:
            return recorder.blend_masks(BITS, mask, chosen, other)

        def certainty(mask: int) -> int:
            sure, may = recorder.bounds.get(mask, (0, EVERY_BIT))
            return (sure | EVERY_BIT & ~may).bit_count()

        zeroes, ones = recorder.mask(0), recorder.mask(EVERY_BIT)
        if call.op == "MaskSel":
            return choose(x.mask, x.a, x.b)
        if "b" not in call.has:
            result = choose(x.a, zeroes, ones) if call.op == "MaskNot" else x.a
        elif call.op == "MaskXor":
            result = choose(x.a, choose(x.b, zeroes, ones), x.b)
        else:
            other, decider = sorted((x.a, x.b), key=certainty)
            result = choose(decider, other, zeroes) if call.op == "MaskAnd" else choose(decider, ones, other)
        return choose(x.mask, result, zeroes) if "mask" in call.has else result

    return build


@instruction("MaskPack", "MaskUnPack", unit="mask")
def resize(call: RegCall) -> Build:
    half = REGISTER_BYTES // 2
    first = half if call.statics["part"] == "HIGHEST" else 0
    if call.op == "MaskPack":
        form = forms.chain(forms.take(half, 1, 0, 2), forms.place(REGISTER_BYTES, 1, first))
    else:
        form = forms.chain(forms.take(half, 1, first), forms.place(REGISTER_BYTES, 1, 0, 2))
    return lambda recorder, x: recorder.move_masks(form, x.a)


@instruction("MaskInterleave", "MaskDeInterleave", unit="mask")
def interleave(call: RegCall) -> Build:
    pair = shuffled_pair(call.op, REGISTER_BYTES, call.statics["T"].size)
    return lambda recorder, x: [recorder.move_masks(form, x.a, x.b) for form in pair]


@instruction("MaskGenWithRegTensor", unit="mask")
def from_register(call: RegCall) -> Build:
    size, part = call.a.size, call.statics["part"]
    length = REGISTER_BYTES // 8 // size
    form = forms.chain(forms.take(length, 1, part * length), unpack_bits(times=size))
    return lambda recorder, x: recorder.node(form, x.a)


@cache
def unpack_bits(times: int = 1, step: int = 1) -> ComputeNode:
    """A mask from packed bits: each `step`th bit, so many times."""
    return ComputeNode(
        REGISTER_BYTES,
        lambda data: np.unpackbits(data, axis=1, bitorder="little")[:, ::step].repeat(times, axis=1),
        lambda tags: tags.repeat(8 * times // step, axis=1),
    )


@cache
def pack_bits(step: int) -> ComputeNode:
    """Each `step`th bit of a mask, eight to a byte."""
    width = REGISTER_BYTES // 8 // step
    return ComputeNode(
        width,
        lambda mask: np.packbits(mask[:, ::step], axis=1, bitorder="little"),
        lambda tags: forms.worst(tags[:, ::step], width),
    )
