"""The recorder of one call, with the loads and stores that the function's scalar code makes in UB."""

import numpy as np

from ascinterp.interpreter.vf.analysis import VfTrace
from ascinterp.interpreter.vf.program import Scalars
from ascinterp.interpreter.vf.steps import PlanState, one_by_one
from ascinterp.machine.core import Core
from ascinterp.machine.instructions import Opcode
from ascinterp.machine.memory import Buffer
from ascinterp.machine.pipe import Pipe
from ascinterp.machine.region import Region
from ascinterp.machine.tags import read_tags
from ascinterp.machine.undefined import UNWRITTEN
from ascinterp.ops.reg import counter, forms
from ascinterp.ops.reg.forms import BYTE, EVERY_BIT, LaneMask, RegAccess
from ascinterp.ops.reg.recorder import COUNTER_BYTES, Recorder
from ascinterp.ops.special import SpecialRegisters

SCALAR_LOAD, SCALAR_STORE = Opcode("load", "scalar load"), Opcode("store", "scalar store")


class Recording(Recorder):
    def __init__(self, core: Core, buffers: dict[Buffer, int]) -> None:
        super().__init__(core, buffers)
        self.sees_addresses = False  # a pointer has become a number or bytes, as it does in a union
        self._written: set[int] = set()  # the buffers that the first `_scanned` nodes store to
        self._scanned = 0
        self._preview: PlanState | None = None

    def finish(self) -> VfTrace:
        for lose in self.unflushed.values():
            lose()
        counter.settle(self)
        if self.counter is not None:
            self.emit(forms.COUNTER, (self.counter,))
        size = self.core.memory("UB").data.size
        return VfTrace(tuple(self.nodes), tuple(self.instructions), self.bounds, frozenset(self.spoilers), size)

    def scalars(self) -> Scalars:
        tags = np.zeros(len(self.pool), BYTE) if self.pool_tags else None
        for offset, (size, tag) in self.pool_tags.items():
            assert tags is not None
            tags[offset : offset + size] = tag
        return Scalars(np.frombuffer(bytes(self.pool), BYTE), tags, self.watched)

    # Inside a vector function, scalar accesses to UB belong to pipe V.

    def intercepts(self, buffer: Buffer) -> bool:
        self.is_repeatable = False
        return buffer.memory.kind == "UB"

    def store_scalar(self, buffer: Buffer, offset: int, data: bytes, tag: int) -> None:
        form = forms.access(True, LaneMask(1, len(data), 1), is_scalar=True)
        self.access(form, buffer, offset, self.pooled(data, tag), self.mask(EVERY_BIT))
        self.log(SCALAR_STORE)

    def load_scalar(self, buffer: Buffer, offset: int, size: int) -> tuple[bytes, int]:
        """The value is needed now, so scalar code waits until V has nothing left before this call."""
        core, memory, region = self.core, buffer.memory, Region(buffer, offset, size)
        pipe, stack = core.pipes["V"], core.stack
        while pipe.pending:
            core.wait_until(lambda: not pipe.pending)
        if offset < buffer.start or region.high > min(buffer.end, memory.data.size):
            pipe.issue(Pipe.touch, region, "read")  # the bounds check stops the run
        assert memory.uninit_tags is not None
        data, tags = memory.data, memory.uninit_tags
        if self._has_stored(region):
            preview = self._run_so_far()
            data, tags = preview.data, preview.tags[0]
        core.stack = stack
        self.access(forms.access(False, LaneMask(1, size, 1), is_scalar=True), buffer, offset)
        self.log(SCALAR_LOAD)
        tag = int(region.get(tags).max())
        if tag == UNWRITTEN and (found := read_tags(core, region)) is not None:
            tag = int(found.max())
        return region.get(data).tobytes(), tag

    def _has_stored(self, region: Region) -> bool:
        """Whether the trace so far may write these bytes."""
        fresh, self._scanned = self.nodes[self._scanned :], len(self.nodes)
        self._written.update(node.buffer for node in fresh if isinstance(node.form, RegAccess) and node.form.writes)
        written = (buffer for buffer, number in self.buffers.items() if number in self._written)
        return any(buffer.start < region.high and region.low < buffer.end for buffer in written)

    def _run_so_far(self) -> PlanState:
        """Runs the trace on a copy of UB, unseen by the checks. They see it when the whole trace runs."""
        self.pool[:COUNTER_BYTES] = self.core.state(SpecialRegisters).ar.to_bytes(COUNTER_BYTES, "little", signed=True)
        pool, tags, _ = self.scalars()
        if self._preview is None:
            self._preview = PlanState(self.core, (), pool, tags)
            self._preview.data, self._preview.tags = self._preview.data.copy(), [self._preview.tags[0].copy()]
        state = self._preview
        state.buffers, state.pool, state.pool_tags = list(self.buffers), pool, tags
        state.run_tagged(
            one_by_one(VfTrace(self.nodes, (), self.bounds, frozenset(), state.data.size), len(state.values))
        )
        return state
