"""Puts a launch's arguments into the machine's global memory."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from ascinterp import ir
from ascinterp.checks.read_only import ReadOnlyArrays
from ascinterp.interpreter import layout, objects, pointers
from ascinterp.interpreter.arguments import Allocation, Argument, ArrayView, OmittedField, PartialStruct, TensorList
from ascinterp.machine.machine import Machine
from ascinterp.machine.memory import Address, Buffer, Memory
from ascinterp.machine.numbers import UninitValue

_NO_SHAPE = 0xFFFFFFFF  # stands for the axes of a tensor that has none


def has_read_only(arguments: Sequence[Argument]) -> bool:
    parts = (part for each in arguments for part in (each.tensors if isinstance(each, TensorList) else [each]))
    return any(isinstance(part, ArrayView) and part.is_read_only for part in parts)


class PlacedArguments:
    """An object that is passed twice is one memory."""

    def __init__(
        self, machine: Machine, arguments: Sequence[Argument], more: Sequence[Allocation], guard: ReadOnlyArrays
    ) -> None:
        self._machine, self._guard = machine, guard
        self._addresses: dict[int, Address] = {}
        for allocation in more:
            self._address(allocation)
        in_gm = Allocation | ArrayView | TensorList
        self._values = [self._address(each) if isinstance(each, in_gm) else each for each in arguments]

    def for_core(self, types: Sequence[ir.Type], moved: Callable[[Any], Any] = lambda value: value) -> list[Any]:
        """The values of the parameters. Each core has its own copy of a struct."""
        return list(map(self._parameter, types, map(moved, self._values)))

    def _parameter(self, type: ir.Type, value: Any) -> Any:
        if isinstance(value, PartialStruct):
            cells = objects.cells_from(type, value.data)
            for start, end, tag in self._tagged(value.omitted):
                for offset, _ in layout.leaves(type):
                    if start <= offset < end:
                        cells[offset] = UninitValue(cells[offset], tag)
            return cells, 0
        if isinstance(value, bytes):
            return (objects.cells_from(type, value), 0) if isinstance(type, ir.Struct) else pointers.decode(type, value)
        return pointers.to_pointer(value, type.pointee) if isinstance(type, ir.Pointer) else value

    def _address(self, given: Allocation | ArrayView | TensorList) -> Address:
        if id(given) not in self._addresses:
            if isinstance(given, ArrayView):
                memory = self._address(given.whole).buffer.memory
                buffer = Buffer(memory, given.name, given.start, given.end)
                (self._guard.read_only if given.is_read_only else self._guard.writable).append(buffer)
            else:
                buffer = (self._list(given) if isinstance(given, TensorList) else self._allocate(given)).whole
            self._addresses[id(given)] = Address.of(buffer, buffer.start)
        return self._addresses[id(given)]

    def _allocate(self, given: Allocation) -> Memory:
        has_tags = given.unwritten or bool(given.omitted or given.padding)
        memory = self._machine.allocate(given.name, given.data, has_tags, given.base)
        if given.padding:
            assert memory.uninit_tags is not None
            memory.whole.end -= given.padding
            memory.uninit_tags[: memory.whole.end] = 0
        if given.omitted:
            assert memory.uninit_tags is not None
            memory.uninit_tags[:] = 0
            for start, end, tag in self._tagged(given.omitted):
                memory.uninit_tags[start:end] = tag
        return memory

    def _list(self, given: TensorList) -> Memory:
        """The descriptor that a kernel receives for a dynamic input or output, as `ListTensorDesc` reads it."""
        words = []
        for index, shape in enumerate(given.shapes):
            words += [(index or len(given.shapes)) << 32 | len(shape), *(shape or [_NO_SHAPE])]
        addresses = [int(self._address(tensor)) for tensor in given.tensors]
        descriptor = np.array([8 * (1 + len(words)), *words, *addresses], np.uint64)
        return self._machine.allocate(given.name, descriptor.view(np.uint8))

    def _tagged(self, omitted: Sequence[OmittedField]) -> Iterator[tuple[int, int, int]]:
        """Ranges of bytes, and their tags. Bit-fields go first: a tag that is shared for want of more has no masks."""
        origins = self._machine.origins
        masks: dict[int, dict[str, int]] = defaultdict(dict)
        for field in omitted:
            if field.bits:
                masks[field.start][field.name] = field.bits
        yield from ((offset, offset + 1, origins.omitted_bits(fields)) for offset, fields in masks.items())
        yield from ((field.start, field.end, origins.omitted(field.name)) for field in omitted if not field.bits)
