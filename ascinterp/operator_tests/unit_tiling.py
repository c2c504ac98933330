"""Answers a unit test's ExecuteTiling with the operator's own host code. See fake_headers/unit_tests/host_tiling.h."""

import json
import math
import struct
from collections.abc import Callable, Sequence
from typing import Any

from ascinterp.errors import HostRefusal
from ascinterp.host_code import HostCode, HostPort, HostTensor, PortValue
from ascinterp.operators.element_types import CODE_BY_NUMBER, TYPES

MemoryReading = Callable[[int, int], bytes]  # of the test's memory, by address and size


def answer(code: HostCode, question: bytes, read: MemoryReading) -> bytes:
    """Raises HostRefusal if the operator does not take these tensors."""
    inputs, input_counts, outputs, output_counts, pairs = json.loads(question.decode(errors="replace"), strict=False)
    definition = code.definition
    # The toolkit knows attributes by their order alone.
    attrs = {declared.name: value for declared, (_, value) in zip(definition.attributes, pairs, strict=False)}
    tiling = code.tile(
        _by_port(definition.inputs, inputs, input_counts, read),
        _by_port(definition.outputs, outputs, output_counts, read),
        attrs,
    )
    words = (tiling.key, tiling.blocks, len(tiling.data), len(tiling.workspaces), *tiling.workspaces)
    return struct.pack(f"={len(words)}Q", *words) + tiling.data


def _by_port(
    ports: Sequence[HostPort], described: list[Any], counts: list[int], read: MemoryReading
) -> list[PortValue]:
    tensors = [_tensor(read, *each) for each in described]
    values: list[PortValue] = []
    for port, count in zip(ports, counts or [1] * len(tensors), strict=False):
        own, tensors = tensors[:count], tensors[count:]
        values.append(own if port.kind == "dynamic" else next(iter(own), None))
    return values


def _tensor(
    read: MemoryReading, shape: list[int], origin: list[int], number: int, format: str, address: int
) -> HostTensor:
    if number not in CODE_BY_NUMBER:
        raise HostRefusal(f"no kernel takes the element type {number}")
    type = TYPES[CODE_BY_NUMBER[number]]
    values = read(address, max(math.prod(shape), 0) * type.bits // 8) if address else None
    return HostTensor(tuple(shape), type.name, format, values, tuple(origin), is_constant=values is not None)
