"""The sources of an element that a pipe's operation wrote."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import replace

import numpy as np

from ascinterp.inspection.numbers import decode
from ascinterp.machine.dtypes import DTYPES, Array, DType
from ascinterp.why.journal import Journal, KeptOperation, KeptRead, KeptWrite, covers, positions
from ascinterp.why.probes import ElementSet, Probe
from ascinterp.why.reads import MOST_LISTED, FanIn, MemoryRead, Read, line_of, operand_for, telling

MOST_FOLLOWED = 6  # of a fan-in: one for each line that wrote some of it
MOST_OPERANDS = 8  # with more reads than this, those of one buffer count as one operand
EFFORT_TO_COUNT = 3000
_BYTE = DTYPES["uint8"]


class OperationSources:
    def __init__(self, journal: Journal, write: KeptWrite, result: MemoryRead) -> None:
        assert isinstance(write.cause, KeptOperation)
        self._journal, self._write, self._result = journal, write, result
        self._operation: KeptOperation = write.cause
        self._data = write.bytes_at(result.offset, result.dtype.size) or b""
        where = ElementSet(write.region.buffer.memory, np.array([result.offset]), result.dtype.size)
        self.probe = Probe(self._operation, where, result.bits)

    def find(self, counts: bool, is_wanted: Callable[[Hashable], bool] | None = None) -> list[Read | FanIn]:
        """With `is_wanted`, only one source for each line that it accepts, and no fan-ins."""
        found: list[Read | FanIn] = []
        with self.probe.running():
            is_faithful = self.probe.gives(self._data)
            if is_faithful and (moved := self._moved_whole()):
                return [moved]
            if self._operation.is_fed and not is_faithful:  # so those were not the operations that fed it
                return []
            for reads in self._operands():
                like, elements = self._elements(reads)
                if not is_faithful:
                    found.append(FanIn(self._read(like, elements, 0), self._read(like, elements, -1), None, []))
                elif is_wanted:
                    found += self._one_for_each_line(like, elements, is_wanted)
                else:
                    found += self._sources_in(like, elements, counts)
        return list({_identity(source): source for source in found}.values())

    def _operands(self) -> list[list[KeptRead]]:
        registers = {register.memory for register in self._operation.registers}
        reads = [
            read
            for read in self._operation.reads
            if read.region.buffer.memory not in registers or self.probe.matters(self._elements([read])[1])
        ]
        groups: dict[object, list[KeptRead]] = defaultdict(list)
        for position, read in enumerate(reads):
            groups[position if len(reads) <= MOST_OPERANDS else read.region.buffer].append(read)
        return list(groups.values())

    def _elements(self, reads: list[KeptRead], dtype: DType | None = None) -> tuple[MemoryRead, ElementSet]:
        """All of an operand's, and a read that stands for any of them."""
        key, region, _, reader = reads[0]
        operand = operand_for(reader.execution.operands, region, is_written=False)
        registers = (each.dtype for each in self._operation.registers if each.memory is region.buffer.memory)
        dtype = dtype or (operand.dtype if operand else next(registers, _BYTE))
        if dtype.kind == "other" or any(read.region.length % dtype.size for read in reads):
            dtype = _BYTE
        pieces = [read.region.starts()[:, None] + np.arange(0, read.region.length, dtype.size) for read in reads]
        offsets = np.unique(np.concatenate([piece.reshape(-1) for piece in pieces]))
        like = MemoryRead(key, region.buffer, 0, dtype, reader.time, operand=operand)
        return like, ElementSet(region.buffer.memory, offsets, dtype.size)

    def _read(self, like: MemoryRead, elements: ElementSet, position: int) -> MemoryRead:
        one = elements.only([position])
        return replace(like, offset=int(one.offsets[0]), data=self.probe.data_of(one).tobytes())

    def _moved_whole(self) -> MemoryRead | None:
        """A copy may move a number as bytes, or as part of a wider type. It then stays what it was."""
        result, written = self._result, operand_for(self._operation.execution.operands, self._write.region, True)
        if (written and written.dtype is result.dtype) or len(operands := self._operands()) != 1:
            return None
        like, elements = self._elements(operands[0], _BYTE)
        first = self.probe.first(elements) if self.probe.matters(elements) else None
        if first is None:
            return None
        part = slice(first, first + result.dtype.size)
        run, rest = elements.only(part), elements.only(slice(part.stop, None))
        is_one_piece = run.offsets[-1] - run.offsets[0] == result.dtype.size - 1
        if not is_one_piece or self.probe.data_of(run).tobytes() != self._data or self.probe.matters(rest):
            return None
        return replace(like, offset=int(run.offsets[0]), dtype=result.dtype, data=self._data, bits=result.bits)

    def _sources_in(self, like: MemoryRead, elements: ElementSet, counts: bool) -> list[Read | FanIn]:
        found: list[int] = []
        rest = np.arange(elements.offsets.size)
        while self.probe.matters(elements.only(rest)):
            position = self._any(like, elements.only(rest)) if len(found) < MOST_LISTED else None
            if position is None:
                return [self._fan_in(like, elements, counts)]
            found.append(int(rest[position]))
            rest = np.delete(rest, position)
        if whole := self._as_one_number(like, elements.only(sorted(found))):
            return [whole]
        return [self._narrowed(self._read(like, elements, each), elements.only([each])) for each in sorted(found)]

    def _as_one_number(self, like: MemoryRead, found: ElementSet) -> MemoryRead | None:
        """No operand gives a type to what a call finds by itself, such as a bias. It most likely has the result's."""
        dtype, offsets = self._result.dtype, found.offsets
        if like.operand or found.size > 1 or offsets.size != dtype.size or dtype.size == 1:
            return None
        if offsets[0] % dtype.size or offsets[-1] - offsets[0] >= dtype.size:
            return None
        return replace(like, offset=int(offsets[0]), dtype=dtype, data=self.probe.data_of(found).tobytes())

    def _any(self, like: MemoryRead, elements: ElementSet) -> int | None:
        """One that matters, given that some do. It is most often in the same place, or has the same value."""
        result, values = self._result, decode(self.probe.data_of(elements), like.dtype)
        same_place = positions(self._write.region, result.offset, 1)[0] // result.dtype.size
        guesses = [*telling(values, decode(self._data, result.dtype)), same_place] if like.dtype.bits > 4 else []
        for guess in guesses:
            if guess < elements.offsets.size and self.probe.matters(elements.only([guess])):
                return guess
        return self.probe.first(elements)

    def _narrowed(self, read: MemoryRead, element: ElementSet) -> MemoryRead:
        """An element may hold two 4-bit numbers, or a bit for each of several lanes."""
        if read.dtype.bits == 4 or read.dtype.kind == "uint":
            parts = (0x0F, 0xF0) if read.dtype.bits == 4 else [1 << bit for bit in range(read.dtype.bits)]
            chosen = [bits for bits in parts if self.probe.matters(element, bits)]
            if len(chosen) == 1 and not self.probe.matters(element, chosen[0] ^ (1 << 8 * element.size) - 1):
                read.bits = chosen[0]
        return read

    def _fan_in(self, like: MemoryRead, elements: ElementSet, counts: bool) -> FanIn:
        found = self.probe.every(elements, EFFORT_TO_COUNT) if counts else None
        if found:
            elements = elements.only(found)
        else:
            first, from_end = self.probe.first(elements), self.probe.first(elements.only(slice(None, None, -1)))
            elements = elements.only(slice(first or 0, elements.offsets.size - (from_end or 0)))
        followed = self._one_for_each_line(like, elements, lambda line: True)
        size = math.ceil(len(found) * 8 * elements.size / like.dtype.bits) if found else None
        return FanIn(self._read(like, elements, 0), self._read(like, elements, -1), size, followed)

    def _one_for_each_line(
        self, like: MemoryRead, elements: ElementSet, is_wanted: Callable[[Hashable], bool]
    ) -> list[Read]:
        """A wrong sum has often taken in a few elements that another line wrote, or that nothing did."""
        followed: list[Read] = []
        for line, chosen in self._by_line(like, elements.offsets).items():
            group = elements.only(chosen)
            if len(followed) < MOST_FOLLOWED and is_wanted(line) and self.probe.matters(group):
                position = self._any(like, group)
                if position is not None:
                    followed.append(self._narrowed(self._read(like, group, position), group.only([position])))
        return followed

    def _by_line(self, like: MemoryRead, offsets: Array) -> dict[Hashable, Array]:
        groups: dict[Hashable, Array] = defaultdict(lambda: np.zeros(offsets.size, bool))
        left = np.ones(offsets.size, bool)
        for write in self._journal.writes_before(like, int(offsets[0]), int(offsets[-1]) + 1):
            if not write.is_masked_off and (written := left & covers(write.region, offsets)).any():
                groups[line_of(write.execution)] |= written
                left &= ~written
                if not left.any():
                    return groups
        return {**groups, None: left}


def _identity(source: Read | FanIn) -> Hashable:
    """Two operands may be one tensor."""
    if isinstance(source, FanIn):
        return _identity(source.first), _identity(source.last)
    assert isinstance(source, MemoryRead)
    return source.key, source.offset, source.dtype
