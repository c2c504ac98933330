"""Fits Python values to a kernel's parameters: arrays and tensors to GM, numbers to scalars, mappings to structs."""

import operator
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ascinterp import ir
from ascinterp.cases.omissions import omitted_fields
from ascinterp.cases.sharing import bytes_at, share_memory
from ascinterp.cases.structs import number, pack
from ascinterp.cases.tiling import TYPE_KEY, as_built, struct_behind
from ascinterp.errors import UsageError
from ascinterp.frontend import Source
from ascinterp.interpreter.arguments import Allocation, Argument, OmittedField, PartialStruct, TensorList
from ascinterp.machine.dtypes import DTYPES, Array, dtype_of
from ascinterp.operators import entry_of

MOST_BLOCKS = 65535
MOST_IN_A_LIST = 4096


class KernelParameter(NamedTuple):
    name: str
    type: ir.Type


def parameters(kernel: ir.Function) -> list[KernelParameter]:
    """A kernel's parameters as written. One without a name is called by its place, as in `arg0`."""
    pairs = zip(kernel.parameters, kernel.written_types, strict=True)
    return [KernelParameter(var.name or f"arg{place}", type) for place, (var, type) in enumerate(pairs)]


def check_blocks(blocks: Any) -> int:
    if isinstance(blocks, int | np.integer) and 1 <= blocks <= MOST_BLOCKS:
        return operator.index(blocks)
    raise UsageError(f"blocks must be a whole number from 1 to {MOST_BLOCKS}, not {blocks!r}")


def roles(source: Source, names: Sequence[str]) -> dict[str, str]:
    """What an operator's build passes for each parameter: a tensor, a list, the workspace or the tiling."""
    entry = entry_of(source)
    if not entry:
        return {}
    tensors = zip(names, entry.tensors, strict=False)
    found = {name: "list" if tensor.is_list else "tensor" for name, tensor in tensors}
    if len(names) >= len(found) + 2 and (found or "tiling" in names[-1].lower()):
        found[names[-1]] = "tiling"
        if found.keys() - {names[-1]} or "workspace" in names[-2].lower():
            found[names[-2]] = "workspace"
    return found


def check_list(name: str, count: int) -> None:
    if not 1 <= count <= MOST_IN_A_LIST:
        raise UsageError(f"the list `{name}` may have 1 to {MOST_IN_A_LIST:,} tensors, not {count}")


def element_types(values: Sequence[Any]) -> dict[int, str]:
    """Of the arrays and tensors among a launch's arguments, by position."""
    firsts = (value[0] if isinstance(value, list | tuple) and value else value for value in values)
    return {place: _type_name(v.dtype) for place, v in enumerate(firsts) if hasattr(v, "dtype")}


@lru_cache(maxsize=64, typed=True)
def _type_name(dtype: object) -> str:
    """NumPy is slow to spell one."""
    return str(dtype).removeprefix("torch.")


def bind(source: Source, kernel: ir.Function, values: Sequence[Any]) -> list[Argument]:
    wanted = parameters(kernel)
    if len(values) != len(wanted):
        names = ", ".join(parameter.name for parameter in wanted)
        raise UsageError(f"`{kernel.name}({names})` takes {len(wanted)} arguments, not {len(values)}")
    bound = [bind_one(source, kernel, parameter, value) for parameter, value in zip(wanted, values, strict=True)]
    firsts: dict[int, Argument] = {}  # an array or a list that is passed twice is one memory
    for place, (value, argument) in enumerate(zip(values, bound, strict=True)):
        if isinstance(argument, Allocation | TensorList) and not isinstance(value, Mapping | bytes | None):
            bound[place] = firsts.setdefault(id(value), argument)
    return share_memory(bound)


def bind_one(source: Source, kernel: ir.Function, parameter: KernelParameter, value: Any) -> Argument:
    name, type = parameter
    if isinstance(type, ir.Scalar):
        return number(name, type, value)
    if not isinstance(type, ir.Pointer):
        return PartialStruct(pack(name, type, value), omitted_fields(name, type, value))
    if value is None:
        return null(name)
    role = roles(source, [name for name, _ in parameters(kernel)]).get(name) if entry_of(source) else None
    if isinstance(value, list | tuple) and not any(isinstance(item, int | float) for item in value):
        check_list(name, len(value))
        tensors = [Allocation(f"{name}[{i}]", memory_of(f"{name}[{i}]", item)) for i, item in enumerate(value)]
        return TensorList(name, tensors, [tuple(np.shape(item)) for item in value])
    if role == "list":
        raise UsageError(f"the operator declares `{name}` as a tensor list: pass a list of arrays")
    omitted: Sequence[OmittedField] = ()
    if isinstance(value, Mapping):
        fields = {key: field for key, field in value.items() if key != TYPE_KEY}
        struct = struct_behind(source, kernel, type, value)
        value = pack(name, struct, fields)
        omitted = omitted_fields(name, struct, fields)
        value = value if role == "tiling" else bytearray(value)
    if isinstance(value, bytes) and role == "tiling":
        value = bytearray(as_built(source, kernel, value))
    data = memory_of(name, value)
    for held in element_types([value]).values():
        check_element_type(name, type, held, "convert it, or pass a view of its bytes as uint8")
    return Allocation(name, data, omitted=omitted)


def check_element_type(name: str, pointer: ir.Pointer, held: str, advice: str, is_file: bool = False) -> None:
    """Refuse elements that the kernel would take for others. Bytes, and a type's bits as integers, are meant so."""
    given, wanted = DTYPES.get(held), dtype_of(pointer.pointee)
    if given is None or given is wanted or held == "uint8":
        return
    if wanted.kind == "other" or wanted.name == "uint8":  # GM_ADDR takes anything, but float64 is NumPy's default
        is_wrong = is_file and held == "float64"
    elif "complex" in (given.kind, wanted.kind):
        is_wrong = held == "float64"
    elif wanted.kind == "float":
        is_wrong = given.kind == "float" or given.size != wanted.size or given.kind == "int" and given.size > 2
    else:
        is_wrong = given.size != wanted.size or is_file and given.kind == "float"
    if is_wrong:
        raise UsageError(f"`{name}` points to {pointer.pointee.name}, but its array holds {held}: {advice}")


def null(name: str) -> Allocation:
    """No bytes, at address 0. A bare 0 would lead into UB once an offset is added to it."""
    return Allocation(f"{name} (null)", np.empty(0, np.uint8), base=0)


def memory_of(name: str, value: Any) -> Array:
    """The bytes of an array, shared with it."""
    if hasattr(value, "data_ptr"):
        value = _tensor_bytes(name, value)
    if isinstance(value, bytes | bytearray | memoryview):
        value = np.asarray(memoryview(value))
    if not isinstance(value, np.ndarray) or value.dtype.hasobject:
        raise UsageError(f"`{name}` is a pointer: pass an array of numbers or None, not {type(value).__name__}")
    if not value.flags.c_contiguous:
        raise UsageError(f"`{name}` is not contiguous: pass np.ascontiguousarray({name})")
    if not value.dtype.isnative:
        raise UsageError(f"`{name}` is big-endian, and the device is not")
    return np.asarray(value).reshape(-1).view(np.uint8)


def _tensor_bytes(name: str, tensor: Any) -> Array:
    """A torch tensor is reached by its address, which needs no import and serves the types that NumPy lacks."""
    if tensor.device.type != "cpu":
        raise UsageError(f"`{name}` is on {tensor.device}: pass {name}.cpu()")
    if not tensor.is_contiguous():
        raise UsageError(f"`{name}` is not contiguous: pass {name}.contiguous()")
    size = tensor.numel() * tensor.element_size()
    if not size:
        return np.empty(0, np.uint8)
    return bytes_at(tensor.data_ptr(), size)
