"""What the user calls a thing that was read, and its value."""

import math
from collections.abc import Mapping

import numpy as np

from ascinterp.cases.files import Data
from ascinterp.inspection.numbers import number_in, number_text, scalar_text
from ascinterp.inspection.variables import plain
from ascinterp.machine.listings import mask_text
from ascinterp.machine.numbers import UninitValue
from ascinterp.why.reads import LaneRead, MemoryKey, MemoryRead, Read, VariableRead
from ascinterp.why.story import NamedValue


def named(read: Read, arrays: Mapping[MemoryKey, Data]) -> NamedValue:
    if isinstance(read, VariableRead):
        number = None if isinstance(read.value, UninitValue) else plain(read.value)
        return NamedValue(read.name, number, scalar_text(read.value, read.type))
    if isinstance(read, LaneRead):
        return _lane(read)
    name, data = _element_name(read, arrays.get(read.key)), data_of(read)
    if data is None:
        return NamedValue(name, None, "")
    if read.bits and read.dtype.bits > 4:
        bit = int(bool(int.from_bytes(data, "little") & read.bits))
        return NamedValue(f"bit {read.bits.bit_length() - 1} of {name}", bit, str(bit))
    number = number_in(data, read.dtype, read.bits)
    return NamedValue(name, number, number_text(number, read.dtype))


def data_of(read: MemoryRead | LaneRead) -> bytes | None:
    if isinstance(read, LaneRead):
        start = (read.lane or 0) * read.size
        return read.call.values[read.register.node][0, start : start + (read.size if read.dtype else 1)].tobytes()
    if read.data is None and read.call and read.call.time >= 0 and read.node < len(read.call.trace.nodes):
        node = read.call.trace.nodes[read.node]
        if getattr(node.form, "is_scalar", False):
            return read.call.values[read.node][0, read.offset - node.offset :][: read.dtype.size].tobytes()
    return read.data


def _lane(read: LaneRead) -> NamedValue:
    name, data = read.register.name, data_of(read) or b""
    if read.lane is None:
        return NamedValue(name, None, mask_text(read.call.values[read.register.node][0, :: read.size]))
    number = number_in(data, read.dtype) if read.dtype else any(data)
    return NamedValue(
        f"{name}[{read.lane}]", number, number_text(number, read.dtype) if read.dtype else str(number).lower()
    )


def _element_name(read: MemoryRead, array: Data | None) -> str:
    buffer, operand, dtype = read.buffer.named, read.operand, read.dtype
    name, start = buffer.name, buffer.start
    if buffer.memory.owner and operand and operand.name:
        name, start = operand.name, operand.base
    if read.member:
        return f"{name}.{read.member}"
    index, rest = divmod(8 * (read.offset - start) + 4 * (read.bits == 0xF0 and dtype.bits == 4), dtype.bits)
    own = array.dtype if array else operand.dtype if operand else dtype
    if rest:
        return f"the {dtype} at byte {read.offset - start} of {name}"
    if own.bits != dtype.bits:
        return f"(({dtype}*){name})[{index}]"
    if array and 0 <= index < math.prod(array.shape):
        return f"{name}[{', '.join(map(str, np.unravel_index(index, array.shape)))}]"
    return f"{name}[{index}]"
