"""printf, assertions and tensor dumps."""

import math
import re
from typing import Any

import numpy as np

from ascinterp.machine.core import Core
from ascinterp.machine.dtypes import Array, DType
from ascinterp.machine.memory import Address, Tensor
from ascinterp.machine.numbers import Undefined
from ascinterp.machine.pipe import Pipe
from ascinterp.machine.region import Region
from ascinterp.ops.numerics.formats import decode
from ascinterp.ops.registry import NotModelled, op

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
            core.report("bad-argument", f"the format has no argument for `{match[0]}`", severity="warning")
            return match[0]
        value, dtype = arguments.pop()
        value = value.value if isinstance(value, Undefined) else value
        if letter == "p":
            return f"{value if isinstance(value, int) else 0:#x}"
        if not isinstance(value, str if letter == "s" else float if letter in "fFeEgG" else int):
            core.report("bad-argument", f"`{match[0]}` does not print a {dtype.name}", severity="warning")
            return str(value)
        if letter in "uxXoc":
            value %= 1 << (8 if letter == "c" else _LENGTHS.get(length) or max(dtype.bits, 64 if length else 32))
        return str(f"%{flags}{letter}" % value)

    return _CONVERSION.sub(convert, format)


@op("debug.printf")
def printf(core: Core, format: str, rest: tuple[Any, ...] = (), rest_types: tuple[DType, ...] = ()) -> int:
    text = format_text(core, format, rest, rest_types)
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
    if dtype.bits < 8 or dtype.kind in ("other", "complex"):
        raise NotModelled(f"dumping {dtype.name}")
    if memory.kind != "GM" and (memory.kind == "UB") != (core.kind == "vector"):
        return  # the other kind of core prints it
    start = tensor.offset + skipped * dtype.size
    lines = [
        f"DumpTensor: desc={label}, addr={memory.base + start:#x}, data_type={dtype.name}, "
        f"position={memory.kind}, dump_size={count}"
    ]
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
    if core.vf:
        raise NotModelled("a dump inside a vector function")
    if not isinstance(address, Address):
        raise core.fault("out-of-bounds", "the pointer to dump points into no memory")
    dump_tensor(core, Tensor(address.buffer, address.offset, count, T), label, count)


def _cells(core: Core, region: Region, dtype: DType) -> list[str]:
    """A dump waits for every pipe, which is why adding one can hide a race."""
    read: list[Array] = []

    def load(pipe: Pipe) -> None:
        read.append(pipe.read(region)[0].copy().view(dtype.numpy))

    core.barrier_all()
    core.pipes["S"].issue(load)
    core.barrier_all()
    if dtype.kind == "float":
        return [f"{value:f}" for value in decode(read[0], dtype).tolist()]
    return [str(value) for value in read[0].tolist()]


def _nest(cells: Array) -> str:
    return "[" + (",".join(cells) if cells.ndim == 1 else ",\n".join(map(_nest, cells))) + "]"
