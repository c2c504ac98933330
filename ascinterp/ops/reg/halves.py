"""The two registers of a pair: the first holds the low half of each element. Naming one takes no instruction."""

from ascinterp.machine.core import Core
from ascinterp.machine.dtypes import DType
from ascinterp.ops.reg import forms
from ascinterp.ops.reg.recorder import Recorder, Register, recorder_of
from ascinterp.ops.registry import op
from ascinterp.spec.chips import REGISTER_BYTES


@op("reg.TakeHalf")
def take_half(core: Core, pair: Register | None, index: int, T: DType) -> Register | None:
    recorder = recorder_of(core)
    if pair is None or pair.owner is not recorder.token:
        return None
    return pair._replace(node=_half(recorder, pair, index, T.size // 2), width=REGISTER_BYTES)


@op("reg.PutHalf")
def put_half(
    core: Core, pair: Register | None, index: int, taken: Register | None, used: Register | None, T: DType
) -> Register | None:
    if used is None or used == taken:
        return pair
    recorder, size = recorder_of(core), T.size // 2
    nodes = [used.node if each == index else _half(recorder, pair, each, size) for each in (0, 1)]
    return recorder.write(pair, recorder.node(forms.zip_lanes(2 * REGISTER_BYTES, size), *nodes), "pair")


def _half(recorder: Recorder, pair: Register | None, index: int, size: int) -> int:
    if pair is None or pair.owner is not recorder.token or (index and pair.width == REGISTER_BYTES):
        return recorder.undefined(REGISTER_BYTES, "one register of a pair")
    if pair.width == REGISTER_BYTES:  # only its first register has been written
        return pair.node
    return recorder.node(forms.take(REGISTER_BYTES // size, size, index, 2), pair.node)
