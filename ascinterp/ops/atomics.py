"""Copies that combine with what GM holds, and scalar atomics."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from ascinterp.machine.core import Core
from ascinterp.machine.dtypes import DTYPES, Array, DType
from ascinterp.machine.memory import Address
from ascinterp.machine.pipe import Pipe
from ascinterp.machine.region import Region
from ascinterp.machine.tags import read_tags
from ascinterp.machine.undefined import FIRST_SUMMED, as_live, summed
from ascinterp.ops.elements import pack, unpack
from ascinterp.ops.numerics import elementwise
from ascinterp.ops.numerics.control import Control
from ascinterp.ops.registry import op
from ascinterp.ops.scalar import checked_address

Store = Callable[[Pipe, Region, Array, Array | None], None]

# The mode lives in CTRL: a type in bits 6 to 8, where 0 is off, and an operation in bits 9 and 10.
_TYPE_BITS, _OPERATION_BITS = (6, 8), (9, 10)
_TYPES = ("", "float32", "float16", "int16", "int32", "int8", "bfloat16")
_OPERATIONS = ("Add", "Max", "Min")


class AtomicMode:
    """Made when a core first turns the mode on, to see that it turns it off again."""

    def __init__(self, core: Core) -> None:
        self.chosen_at = core.stack
        self._core = core
        core.at_end.append(self._check_off)

    def _check_off(self) -> None:
        if self._core.state(Control).get(*_TYPE_BITS):
            self._core.report(
                "atomic-mode-left-on",
                "copies to GM are still atomic when the kernel ends",
                severity="warning",
                stack=self.chosen_at,
                label="nothing turns this off",
                help="call DisableDmaAtomic() after the last copy that needs it; the next kernel may inherit the mode",
            )


def gm_store(core: Core) -> Store:
    """How a copy that is issued now stores to GM."""
    control = core.state(Control)
    if not control.bits & 7 << 6:
        return Pipe.write
    type, operation = control.get(*_TYPE_BITS), control.get(*_OPERATION_BITS)
    if type >= len(_TYPES) or operation >= len(_OPERATIONS):
        raise core.fault("bad-argument", "bits 6 to 10 of CTRL select no atomic operation")
    dtype = DTYPES[_TYPES[type]]
    return atomic_store(_OPERATIONS[operation], dtype, dtype.kind == "float" and control.arithmetic_saturates(dtype))


@cache
def atomic_store(operation: str, dtype: DType, saturate: bool) -> Store:
    combine = elementwise.function(operation, dtype, saturate=saturate)

    def store(pipe: Pipe, region: Region, data: Array, tags: Array | None = None) -> None:
        if region.length % dtype.size:
            message = f"an atomic copy of {dtype.name} moves rows of {region.length} bytes, which split an element"
            raise pipe.core.fault("bad-argument", message, help="call DisableDmaAtomic after the copies that need it")
        old, old_tags = _peek(pipe, region)
        data = np.ascontiguousarray(data).reshape(-1)
        new = combine(old.view(dtype.numpy), data.view(dtype.numpy))
        if old_tags is not None:
            is_idle = (data.view(np.uint8) == 0) & (operation == "Add")
            if tags is not None:
                is_idle |= tags.reshape(-1) != 0
            _report_unwritten_start(pipe.core, operation, region, old_tags.reshape(-1), is_idle)
        if tags is not None:  # padding that lands on written bytes changes them
            tags = summed(tags) if old_tags is None else np.where(old_tags.reshape(tags.shape), tags, summed(tags))
        pipe.write(region, new, tags, mode="atomic")

    return store


def _report_unwritten_start(core: Core, operation: str, region: Region, old_tags: Array, is_idle: Array) -> None:
    """`is_idle` marks the bytes to which the update brings nothing: zeroes, or padding of its own."""
    is_padding = old_tags.max() < FIRST_SUMMED and is_idle[old_tags != 0].all()
    core.report(
        "uninitialized",
        f"an atomic {operation.lower()} starts from bytes of `{region.buffer.name}` that nothing wrote",
        exemption="padding-copied-along" if is_padding else "",
        help="fill them first: on the host, or with InitOutput and then SyncAll",
    )


def _peek(pipe: Pipe, region: Region) -> tuple[Array, Array | None]:
    """What an atomic update starts from. It is no read of its own, so it races with nothing."""
    memory = region.buffer.memory
    if region.low < 0 or region.high > memory.data.size:
        pipe.touch(region, "atomic")  # reports it
    return np.ascontiguousarray(region.get(memory.data)).reshape(-1), read_tags(pipe.core, region)


@op("atomics.SetAtomicType")
def set_type(core: Core, T: DType) -> None:
    core.state(Control).set(*_TYPE_BITS, _TYPES.index(T.name))
    core.state(AtomicMode).chosen_at = core.stack


@op(*(f"atomics.SetAtomic{name}" for name in _OPERATIONS))
def set_operation(core: Core, op: str, T: DType | None = None) -> None:
    core.state(Control).set(*_OPERATION_BITS, _OPERATIONS.index(op.removeprefix("SetAtomic")))
    if T:
        set_type(core, T)


@op("atomics.DisableDmaAtomic")
def disable(core: Core) -> None:
    core.state(Control).set(*_TYPE_BITS, 0)


@op(*(f"atomics.Atomic{name}" for name in (*_OPERATIONS, "Exch", "Cas")))
def scalar_atomic(core: Core, op: str, T: DType, address: Address | None, value: Any, expected: Any = None) -> Any:
    address = checked_address(core, address)
    region = Region(address.buffer, address.offset, T.size)
    data, tag = pack(T, value)
    operand = np.frombuffer(data, T.numpy)
    before: list[Any] = []

    def updated(old: Array, old_tag: int) -> tuple[Array, int]:
        if op == "AtomicExch":
            return operand, tag
        if op == "AtomicCas":
            return (operand, tag) if unpack(T, old.tobytes(), old_tag) == expected else (old.copy(), 0)
        new = elementwise.function(op.removeprefix("Atomic"), T)(old.view(T.numpy), operand)
        return new, as_live(max(tag, old_tag))

    def changes(old: Array) -> bool:
        return updated(old, 0)[0].tobytes() != old.tobytes()

    def update(pipe: Pipe) -> None:
        old, old_tags = _peek(pipe, region)
        if (polled := core.machine.history.polling.note_atomic(pipe, region, changes)) is not None and old_tags is None:
            before.append(unpack(T, polled.tobytes()))
            pipe.touch(region, "atomic")
            return
        old_tag = 0 if old_tags is None else int(old_tags.max())
        before.append(unpack(T, old.tobytes(), old_tag))
        new, worst = updated(old, old_tag)
        pipe.write(region, new, np.full(T.size, worst, np.uint8) if worst else None, mode="atomic")

    core.pipes["S"].issue(update)
    return before[0]
