"""The AR register, in which Squeeze counts bytes and at which the store that follows it continues."""

from functools import cache

import numpy as np

from ascinterp.machine.core import Core
from ascinterp.machine.instructions import Opcode
from ascinterp.ops.reg import forms
from ascinterp.ops.reg.forms import ComputeNode, LaneMask, as_bytes
from ascinterp.ops.reg.recorder import COUNTER_BYTES, Recorder, recorder_of
from ascinterp.ops.registry import op
from ascinterp.spec.chips import REGISTER_BYTES

OFFSET = np.dtype(np.int64)
ADD = forms.lanewise(1, COUNTER_BYTES, np.add, OFFSET, OFFSET)


@op("reg.ClearSpr")
def clear(core: Core) -> None:
    recorder = recorder_of(core)
    recorder.counter, recorder.squeezed = recorder.zeroes(COUNTER_BYTES), None
    recorder.log(Opcode("ClearSpr", "address"))


def current(recorder: Recorder) -> int:
    if recorder.counter is None:
        recorder.counter = recorder.emit(forms.scalar(COUNTER_BYTES), ())
    return recorder.counter


def settle(recorder: Recorder) -> None:
    """Count what the last Squeeze kept."""
    if recorder.squeezed is not None:
        recorder.counter, recorder.squeezed = recorder.node(ADD, current(recorder), recorder.squeezed), None


@cache
def bytes_kept(gate: LaneMask) -> ComputeNode:
    return ComputeNode(
        COUNTER_BYTES,
        lambda mask: as_bytes(gate.active(mask).sum(axis=1, dtype=OFFSET, keepdims=True) * gate.size),
        lambda tags: forms.worst(gate.active(tags), 1).repeat(COUNTER_BYTES, axis=1),
    )


@cache
def offsets_from(size: int) -> ComputeNode:
    """The offset of each lane, given that of the first."""
    steps = np.arange(0, REGISTER_BYTES, size)
    return forms.lanewise(steps.size, OFFSET.itemsize, lambda first: first + steps, OFFSET)


FIRST_BYTES = forms.lanewise(REGISTER_BYTES, 1, lambda count: np.arange(REGISTER_BYTES) < count, OFFSET)
