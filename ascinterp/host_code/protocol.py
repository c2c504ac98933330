"""Words a question for fake_headers/operator_host/driver.cpp."""

import math
import numbers
import struct
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ascinterp.errors import UsageError
from ascinterp.host.platform import platform_facts
from ascinterp.host_code.definition import HostDefinition
from ascinterp.host_code.values import HostTensor, type_enumerator

_LARGEST_FLOAT = 3.4028235677973366e38  # from here, a float32 rounds to infinity


def question(arch: str, seconds: int, *words: object) -> bytes:
    facts = platform_facts(arch)
    return " ".join(
        map(str, (seconds, len(facts), *(word for fact in facts.items() for word in fact), *words))
    ).encode()


def node(
    definition: HostDefinition,
    inputs: Sequence[Sequence[HostTensor]],
    outputs: Sequence[Sequence[HostTensor]],
    attributes: Mapping[str, Any],
) -> Iterator[object]:
    """One use of the operator. Each port has a list of tensors."""
    yield _hex(definition.name.encode())
    for side in (inputs, outputs):
        yield len(side)
        for tensors in side:
            yield len(tensors)
            for tensor in tensors:
                yield from _tensor(tensor)
    values = definition.attribute_values(attributes)
    yield len(definition.attributes)
    for attribute in definition.attributes:
        *levels, kind = attribute.kind.split()
        value = values[attribute.name]
        try:
            yield from (len(levels), *_attribute(kind, len(levels), value))
        except (TypeError, ValueError, OverflowError, struct.error):
            wanted = attribute.kind.replace("list ", "list of ")
            raise UsageError(f"the attribute `{attribute.name}` has the type {wanted}, not {value!r:.60}") from None


def _hex(data: bytes) -> str:
    return f"x{data.hex()}"


def _tensor(tensor: HostTensor) -> Iterator[object]:
    format = tensor.format or "ND"
    yield _hex(type_enumerator(tensor.type or "undefined").encode())
    origin = tensor.shape if tensor.origin_shape is None else tensor.origin_shape
    for name, shape in ((tensor.origin_format or format, origin), (format, tensor.shape)):
        yield from (_hex(name.encode()), len(shape), *shape)
    yield from (0,) if tensor.values is None else (1, _hex(tensor.values))


def _attribute(kind: str, levels: int, value: Any) -> list[object]:
    if levels == 0:
        return [_hex(_packed(kind, value))]
    if isinstance(value, str | Mapping):
        raise TypeError
    if levels == 1:
        return [len(value), _hex(b"".join(_packed(kind, item) for item in value))]
    return [len(value), *(word for row in value for word in _attribute(kind, 1, row))]


def _packed(kind: str, value: Any) -> bytes:
    if kind == "string":
        return str.encode(value)
    value = value.item() if hasattr(value, "item") else value
    if not isinstance(value, numbers.Real):
        raise TypeError
    if kind == "float":
        number = float(value)
        return struct.pack("=f", math.copysign(math.inf, number) if abs(number) >= _LARGEST_FLOAT else number)
    whole = math.trunc(value)
    if whole != value or (kind == "bool" and whole not in (0, 1)):
        raise ValueError
    return struct.pack("=?" if kind == "bool" else "=q", whole)
