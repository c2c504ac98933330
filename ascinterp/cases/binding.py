"""Fits Python values to a kernel's parameters: arrays and tensors to GM, numbers to scalars, mappings to structs."""

import ctypes
import operator
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ascinterp import ir
from ascinterp.cases.structs import number, pack
from ascinterp.cases.tiling import TYPE_KEY, struct_behind
from ascinterp.errors import UsageError
from ascinterp.frontend import Source
from ascinterp.interpreter.arguments import Allocation, Argument
from ascinterp.machine.dtypes import Array

MOST_BLOCKS = 65535


class Parameter(NamedTuple):
    name: str
    type: ir.Type


def parameters(kernel: ir.Function) -> list[Parameter]:
    """A kernel's parameters as written. One without a name is called by its place, as in `arg0`."""
    pairs = zip(kernel.parameters, kernel.written_types, strict=True)
    return [Parameter(var.name or f"arg{place}", type) for place, (var, type) in enumerate(pairs)]


def check_blocks(blocks: Any) -> int:
    if isinstance(blocks, int | np.integer) and 1 <= blocks <= MOST_BLOCKS:
        return operator.index(blocks)
    raise UsageError(f"blocks must be a whole number from 1 to {MOST_BLOCKS}, not {blocks!r}")


def element_types(values: Sequence[Any]) -> dict[int, str]:
    """Of the arrays and tensors among a launch's arguments, by position."""
    return {place: str(v.dtype).removeprefix("torch.") for place, v in enumerate(values) if hasattr(v, "dtype")}


def bind(source: Source, kernel: ir.Function, values: Sequence[Any]) -> list[Argument]:
    wanted = parameters(kernel)
    if len(values) != len(wanted):
        names = ", ".join(parameter.name for parameter in wanted)
        raise UsageError(f"`{kernel.name}({names})` takes {len(wanted)} arguments, not {len(values)}")
    return [bind_one(source, kernel, parameter, value) for parameter, value in zip(wanted, values, strict=True)]


def bind_one(source: Source, kernel: ir.Function, parameter: Parameter, value: Any) -> Argument:
    name, type = parameter
    if isinstance(type, ir.Scalar):
        return number(name, type, value)
    if not isinstance(type, ir.Pointer):
        return pack(name, type, value)
    if value is None:
        return None
    if isinstance(value, Mapping):
        fields = {key: field for key, field in value.items() if key != TYPE_KEY}
        value = pack(name, struct_behind(source, kernel, type, value), fields)
    if isinstance(value, bytes):
        value = bytearray(value)
    return Allocation(name, memory_of(name, value))


def memory_of(name: str, value: Any) -> Array:
    """The bytes of an array, shared with it."""
    if hasattr(value, "data_ptr"):
        value = _tensor_bytes(name, value)
    if isinstance(value, bytearray | memoryview):
        value = np.asarray(value)
    if not isinstance(value, np.ndarray) or value.dtype.hasobject:
        raise UsageError(f"`{name}` is a pointer: pass an array of numbers or None, not {type(value).__name__}")
    if not value.flags.c_contiguous:
        raise UsageError(f"`{name}` is not contiguous: pass np.ascontiguousarray({name})")
    if not value.dtype.isnative:
        raise UsageError(f"`{name}` is big-endian, and the device is not")
    data = np.asarray(value).reshape(-1).view(np.uint8)
    return data if data.flags.writeable else data.copy()


def _tensor_bytes(name: str, tensor: Any) -> Array:
    """A torch tensor is reached by its address, which needs no import and serves the types that NumPy lacks."""
    if tensor.device.type != "cpu":
        raise UsageError(f"`{name}` is on {tensor.device}: pass {name}.cpu()")
    if not tensor.is_contiguous():
        raise UsageError(f"`{name}` is not contiguous: pass {name}.contiguous()")
    size = tensor.numel() * tensor.element_size()
    if not size:
        return np.empty(0, np.uint8)
    return np.ctypeslib.as_array((ctypes.c_uint8 * size).from_address(tensor.data_ptr()))
