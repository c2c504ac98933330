"""The sources of some bytes that an instruction of a vector function made.

Each node of a trace knows which bytes of its inputs reach which of its result. Those are followed through the nodes
of one instruction, as far as the registers that it was given, memory, or a number from scalar code.
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from ascinterp.inspection.numbers import decode
from ascinterp.machine.dtypes import DTYPES, Array, DType
from ascinterp.ops.reg.counter import OFFSET
from ascinterp.ops.reg.forms import ComputeNode, ConstantNode, RegAccess, ScalarNode, bits_over, from_bits
from ascinterp.spec.chips import REGISTER_BYTES
from ascinterp.why.reads import (
    MOST_LISTED,
    Execution,
    FanIn,
    LaneRead,
    MemoryRead,
    Read,
    RegisterOperand,
    VariableRead,
    telling,
)
from ascinterp.why.vf_calls import VfCall

MOST_NODES_DEEP = 5  # of one instruction


class LaneSources:
    def __init__(self, call: VfCall, execution: Execution, dtype: DType, data: bytes) -> None:
        """`data` is the result that is to be explained."""
        self._call, self._execution, self._dtype, self._data = call, execution, dtype, data
        self._nodes = call.trace.nodes
        self._pending: dict[int, int] = defaultdict(int)  # the bytes that matter, by node
        self._found: list[Read | FanIn] = []
        # Two instructions may share a node. What a register held before counts only if no source has that node.
        given = sorted(execution.registers, key=lambda register: not register.is_written)
        self._given = {register.node: register for register in given}

    def of_register(self, node: int, live: int) -> list[Read | FanIn]:
        if node in self._given and self._given[node].is_written:
            del self._given[node]
        if node not in self._given and isinstance(self._nodes[node].form, ConstantNode):
            masks = (each for each in self._given.values() if each.dtype is None and not each.is_written)
            return [self._whole_mask(mask) for mask in masks]  # it was worked out as it was recorded
        self._pending[node] = live
        return self._walk(node)

    def of_store(self, node: int, offset: int, is_masked_off: bool) -> list[Read | FanIn]:
        form, inputs = self._nodes[node][:2]
        assert isinstance(form, RegAccess)
        addresses, active = self._call.lanes(node)
        live = 0
        for byte in range(offset, offset + self._dtype.size):
            lanes = np.flatnonzero(
                (addresses <= byte) & (byte < addresses + form.gate.size) & (active != is_masked_off)
            )
            live |= 1 << int(lanes[-1]) * form.gate.size + byte - int(addresses[lanes[-1]])
        if form.is_scalar:
            return [*self._execution.sources]
        if not is_masked_off:
            self._pending[inputs[0]] |= live
        self._steer(node, live)
        return self._walk(node)

    def _steer(self, node: int, live: int) -> None:
        """The mask and the indices of an access."""
        form, inputs = self._nodes[node][:2]
        assert isinstance(form, RegAccess)
        if inputs and (form.is_indexed or inputs[form.writes] in self._given):
            self._pending[inputs[form.writes]] |= bits_over(form.gate, live)
        if form.is_indexed and self._leads_to_given(inputs[-1]):
            for lane in {byte // form.gate.size for byte in _bytes(live)}:
                self._pending[inputs[-1]] |= (1 << OFFSET.itemsize) - 1 << lane * OFFSET.itemsize

    def _walk(self, result: int) -> list[Read | FanIn]:
        while self._pending:
            node = max(self._pending)
            live, (form, inputs, *_) = self._pending.pop(node), self._nodes[node]
            if not live:
                continue
            if register := self._given.get(node) or (node != result and self._earlier_register(node)):
                self._add_lanes(register, live)
            elif isinstance(form, RegAccess):
                self._add_load(node, live)
            elif isinstance(form, ScalarNode):
                self._found += [source for source in self._execution.sources if source not in self._found]
            elif isinstance(form, ComputeNode):
                values = [self._call.values[each] for each in inputs]
                widths = tuple(value.shape[1] for value in values)
                needed = form.needs_exactly(live, values) if form.steer else form.needs(live, widths)
                for each, bits in zip(inputs, needed, strict=True):
                    self._pending[each] |= bits
        return sorted(self._found, key=self._place_in_call)

    def _place_in_call(self, source: Read | FanIn) -> int:
        read, registers = source.first if isinstance(source, FanIn) else source, self._execution.registers
        if isinstance(read, LaneRead):
            return registers.index(read.register) if read.register in registers else 0
        return len(registers) if isinstance(read, VariableRead) else -1

    def _earlier_register(self, node: int) -> RegisterOperand | None:
        """A value may come from further back than the operands, as the tail of an unaligned store does."""
        maker = self._call.makers.get(node)
        if not maker or maker is self._execution or not isinstance(self._nodes[node].form, ComputeNode | RegAccess):
            return None
        if self._leads_to_given(node) or self._execution.sources:
            return None
        return RegisterOperand(maker.results[node], node, self._dtype, False, maker)

    def _leads_to_given(self, node: int) -> bool:
        level = {node}
        for _ in range(MOST_NODES_DEEP):
            if any(each in self._given and self._given[each].dtype for each in level):
                return True
            level = {each for later in level for each in self._nodes[later].inputs}
        return False

    def _whole_mask(self, mask: RegisterOperand) -> LaneRead:
        dtypes = (register.dtype for register in self._execution.registers if register.dtype)
        size = next(dtypes, self._dtype).size
        return LaneRead(self._call, mask, None, size, None, (1 << REGISTER_BYTES) - 1)

    def _add_lanes(self, register: RegisterOperand, live: int) -> None:
        data = self._call.values[register.node][0]
        if register.dtype is None:
            whole = self._whole_mask(register)
            if isinstance(self._nodes[register.node].form, ConstantNode):
                # A mask that scalar code made is of interest only where it turns a lane off.
                self._found += [whole] * (not data[list(_bytes(live))].all())
                return
            size, values = whole.size, data[:: whole.size]
        else:
            size, values = register.dtype.size, decode(data, register.dtype)
        lanes: dict[int, int] = defaultdict(int)
        for byte in _bytes(live):
            lanes[byte // size] |= 1 << byte
        reads: list[Read] = [LaneRead(self._call, register, register.dtype, size, *each) for each in lanes.items()]
        self._add(reads, values[list(lanes)])

    def _add_load(self, node: int, live: int) -> None:
        form, _, _, number, _ = self._nodes[node]
        assert isinstance(form, RegAccess)
        call, size, (addresses, active) = self._call, form.gate.size, self._call.lanes(node)
        places = {int(addresses[byte // size]) + byte % size: byte for byte in _bytes(live) if active[byte // size]}
        buffer = call.buffers[number]
        operand = next((each for each in self._execution.operands if each.memory is buffer.memory), None)
        dtype, starts = self._dtype, [min(places, default=0)]
        if sorted(places) != list(range(starts[0], starts[0] + dtype.size)) or dtype.kind == "bool":
            dtype = operand.dtype if operand else DTYPES["uint8"]
            starts = sorted({offset - offset % dtype.size for offset in places})
        reads: list[Read] = []
        for start in starts:
            bytes_at = [places.get(offset) for offset in range(start, start + dtype.size)]
            data = None if None in bytes_at else call.values[node][0][np.array(bytes_at)].tobytes()
            reads.append(MemoryRead(call.key, buffer, start, dtype, data=data, operand=operand, call=call, node=node))
        self._add(reads, np.zeros(0))
        self._steer(node, live)

    def _add(self, reads: list[Read], values: Array) -> None:
        if len(reads) <= MOST_LISTED:
            self._found += reads
        else:
            followed = next(iter(telling(values, decode(self._data, self._dtype))), 0)
            self._found.append(FanIn(reads[0], reads[-1], len(reads), [reads[followed]]))


def _bytes(live: int) -> Iterator[int]:
    return iter(np.flatnonzero(from_bits(live, live.bit_length())).tolist())
