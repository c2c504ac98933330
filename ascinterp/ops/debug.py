"""printf, assertions and tensor dumps."""

import math
import re
from typing import Any

import numpy as np

from ascinterp.machine.core import Core
from ascinterp.machine.dtypes import Array, DType
from ascinterp.machine.memory import Address, Tensor
from ascinterp.machine.numbers import UninitValue
from ascinterp.machine.region import Region
from ascinterp.ops.numerics.formats import decode
from ascinterp.ops.reg import forms
from ascinterp.ops.reg.recorder import Printout, Recorder, Register, recorder_of
from ascinterp.ops.registry import NotModelled, op
from ascinterp.spec.chips import REGISTER_BYTES

_CONVERSION = re.compile(r"%([-+ #0]*\d{0,4}(?:\.\d{0,4})?)(hh|h|ll|l|z|j|t|L)?(.?)", re.DOTALL)
_LENGTHS = {"hh": 8, "h": 16}


def format_text(core: Core, format: str, values: tuple[Any, ...], types: tuple[DType, ...]) -> str:
    arguments = list(zip(values, types, strict=True))[::-1]

    def convert(match: re.Match[str]) -> str:
        flags, length, letter = match.groups()
        if letter == "%":
            return "%"
        if not letter or letter not in "diuxXofFeEgGcsp":
            raise NotModelled(f"the printf conversion `{match[0]}`")
        if not arguments:
            core.report("bad-argument", f"the format has no argument for `{match[0]}`", exemption="only-printed")
            return match[0]
        value, dtype = arguments.pop()
        value = value.value if isinstance(value, UninitValue) else value
        if letter == "p":
            return f"{value if isinstance(value, int) else 0:#x}"
        if not isinstance(value, str if letter == "s" else float if letter in "fFeEgG" else int):
            core.report("bad-argument", f"`{match[0]}` does not print a {dtype.name}", exemption="only-printed")
            return str(value)
        if letter in "uxXoc":
            value %= 1 << (8 if letter == "c" else _LENGTHS.get(length) or max(dtype.bits, 64 if length else 32))
        return str(f"%{flags}{letter}" % value)

    return _CONVERSION.sub(convert, format)


@op("debug.printf")
def printf(core: Core, format: str, rest: tuple[Any, ...] = (), rest_types: tuple[DType, ...] = ()) -> int:
    text = format_text(core, format, rest, rest_types)
    if core.vf and core.vf.watched:  # it keeps its place after a dump
        core.vf.watched.append((core.stack, Printout((), lambda _: text)))
    else:
        core.machine.settings.print(text)
    return len(text)


@op("debug.Fail")
def fail(
    core: Core, condition: str, format: str = "", rest: tuple[Any, ...] = (), rest_types: tuple[DType, ...] = ()
) -> None:
    said = format_text(core, format, rest, rest_types).strip()
    raise core.fault("assertion-failed", f"`{condition}` is false" + (f": {said}" if said else ""))


@op("debug.Trap")
def trap(core: Core) -> None:
    raise core.fault("assertion-failed", "the kernel reached a trap")


@op("debug.DumpTensor")
def dump_tensor(core: Core, tensor: Tensor, label: int, count: int, info: Any = None, skipped: int = 0) -> None:
    dtype, memory = tensor.dtype, tensor.buffer.memory
    _check_printable(dtype)
    if memory.kind != "GM" and (memory.kind == "UB") != (core.kind == "vector"):
        return  # the other kind of core prints it
    start = tensor.offset + skipped * dtype.size
    lines = [_heading(label, memory.base + start, dtype, memory.kind, count)]
    cells = _cells(core, Region(tensor.buffer, start, count * dtype.size), dtype) if count else []
    if info and info.shapeDim:
        shape = list(info.shape[: info.shapeDim])
        if (size := math.prod(shape)) != count:
            remark = "data is not enough" if size > count else "dumpSize is greater than shapeSize"
            lines.append(f"shape is {shape}, dumpSize is {count}, {remark}.")
        if size > memory.data.size:
            raise core.fault("bad-argument", f"the shape {shape} has more elements than {memory.kind} has bytes")
        lines.append(_nest(np.array((cells + ["-"] * (size - count))[:size]).reshape(shape)))
    else:
        lines.append(f"[{', '.join(cells)}]")
    core.machine.settings.print("\n".join(lines) + "\n")


@op("debug.DumpPointer")
def dump_pointer(core: Core, address: Address | None, T: DType, label: int, count: int) -> None:
    if not isinstance(address, Address):
        raise core.fault("out-of-bounds", "the pointer to dump points into no memory")
    if not core.vf:
        dump_tensor(core, Tensor(address.buffer, address.offset, count, T), label, count)
        return
    _check_printable(T)
    recorder = recorder_of(core)
    buffer, start = recorder.locate(address, T.size)
    end = start + count * T.size
    if start < buffer.start or end > min(buffer.end, buffer.memory.size):
        raise core.fault("out-of-bounds", f"the dump reaches outside `{buffer.name}`", help="dump fewer elements")
    # No instruction uses these loads, so a dump neither races nor counts in a profile.
    moved = recorder.moved
    loads = [
        recorder.access(forms.access(False, forms.LaneMask(min(end - offset, REGISTER_BYTES), 1, 1)), buffer, offset)
        for offset in range(start, end, REGISTER_BYTES)
    ]
    recorder.moved = moved
    _dump_later(recorder, loads, _heading(label, start, T, "UB", count), T, count)


@op("debug.DumpRegister")
def dump_register(core: Core, values: Register | None, T: DType, label: int, count: int) -> None:
    _check_printable(T)
    recorder = recorder_of(core)
    is_set = values is not None and values.owner is recorder.token
    node = values.node if values and is_set else recorder.zeroes(REGISTER_BYTES)
    lanes = recorder.nodes[node].form.width // T.size
    if count > lanes:
        core.report("bad-argument", f"the register has {lanes} elements to dump, not {count}", exemption="only-printed")
    _dump_later(recorder, [node], _heading(label, 0, T, "REG", count), T, count)


def _dump_later(recorder: Recorder, nodes: list[int], heading: str, dtype: DType, count: int) -> None:
    """Inside a vector function, values exist only once V runs the call."""

    def text(data: bytes) -> str:
        return f"{heading}\n[{', '.join(_as_text(np.frombuffer(data, dtype.numpy)[:count], dtype))}]\n"

    recorder.watched.append((recorder.core.stack, Printout(tuple(nodes), text)))


def _check_printable(dtype: DType) -> None:
    if dtype.bits < 8 or dtype.kind in ("other", "complex"):
        raise NotModelled(f"dumping {dtype.name}")


def _heading(label: int, address: int, dtype: DType, position: str, count: int) -> str:
    return (
        f"DumpTensor: desc={label}, addr={address:#x}, data_type={dtype.name}, position={position}, dump_size={count}"
    )


def _cells(core: Core, region: Region, dtype: DType) -> list[str]:
    """A dump orders nothing here, though it does on the chip: a race must not wait for its removal to show."""
    core.settle()
    scalar = core.pipes["S"]
    scalar.begin(core.issued + 1)
    for notify in core.machine.events.reach:
        notify(scalar, region, "read")
    return _as_text(region.get(region.buffer.memory.data).view(dtype.numpy), dtype)


def _as_text(values: Array, dtype: DType) -> list[str]:
    if dtype.kind == "float":
        return [f"{value:f}" for value in decode(values, dtype).tolist()]
    return [str(value) for value in values.tolist()]


def _nest(cells: Array) -> str:
    return "[" + (",".join(cells) if cells.ndim == 1 else ",\n".join(map(_nest, cells))) + "]"
