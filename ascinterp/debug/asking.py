"""The debugger's `why`: the run is replayed up to the present moment, and followed back from there."""

from dataclasses import replace

from ascinterp import session
from ascinterp.debug.chronicle import Chronicle, RunMoment
from ascinterp.debug.debugger import Debugger
from ascinterp.debug.evaluation import evaluate
from ascinterp.debug.scope import NameScope, Previews
from ascinterp.debug.values import ElementAt, InMemory, InVariable, NumberValue
from ascinterp.errors import UsageError
from ascinterp.inspection.aside import trace_so_far
from ascinterp.inspection.replay import Abandoned, replaying, without_outputs
from ascinterp.session import Hooks
from ascinterp.why.follower import Follower
from ascinterp.why.question import follower_hooks, replayer
from ascinterp.why.reads import LaneRead, MemoryRead, Read, RegisterOperand, VariableRead
from ascinterp.why.search import BackwardSearch
from ascinterp.why.story import Story


def why(debugger: Debugger, text: str) -> Story:
    value = evaluate(text, debugger.scope())
    if not isinstance(value, NumberValue) or value.home is None:
        raise UsageError("`why` takes one element, lane or variable, such as y[17]")
    replay = _Replay(debugger, text)
    with replaying():
        hooks = follower_hooks(replay.follower, _hooks(replay.chronicle))
        session.run(without_outputs(debugger.request), hooks, debugger.sources)
    replay.chronicle.close()
    if replay.read is None:
        raise UsageError("the replay did not come to this point, so the program does not run the same way each time")
    follower, arrays = replay.follower, replay.chronicle.arrays
    by_key = {key: arrays[buffer.name] for key, buffer in follower.writes.allocations.items() if buffer.name in arrays}
    again = replayer(debugger.request, debugger.sources, follower, lambda: _hooks(Chronicle(lambda moment: None)))
    story = Story(BackwardSearch(follower, by_key, again).explain(replay.read))
    story.subject.value = story.subject.value._replace(name=text)
    return story


def _hooks(chronicle: Chronicle) -> Hooks:
    """A chronicle has a say in the order of the cores, so each replay needs one."""
    return Hooks(observers=lambda: [chronicle], on_inputs=chronicle.on_inputs, on_outcome=chronicle.on_outcome)


class _Replay:
    def __init__(self, debugger: Debugger, text: str) -> None:
        self.follower, self.chronicle = Follower(tracks_all=True), Chronicle(self._on_moment)
        self.read: Read | None = None
        self._debugger, self._text = debugger, text

    def _on_moment(self, moment: RunMoment) -> None:
        if self.chronicle.count >= self._debugger.chronicle.count:
            self.read = self._read(self._same_scope())
            raise Abandoned

    def _same_scope(self) -> NameScope:
        machine, theirs = self.chronicle.machine, self._debugger.scope()
        assert machine
        if not (theirs.strand and theirs.call):
            return NameScope(machine, self.chronicle.arrays, Previews())
        core = machine.cores[theirs.machine.cores.index(theirs.strand.core)]
        strand = self.chronicle.strands(core)[theirs.strand.thread]
        call = strand.calls()[theirs.strand.calls().index(theirs.call)]
        return NameScope(machine, self.chronicle.arrays, Previews(), strand, call)

    def _read(self, scope: NameScope) -> Read:
        value, follower = evaluate(self._text, scope), self.follower
        assert isinstance(value, NumberValue)
        follower.fill()
        recording = scope.recording
        call = follower.vf_call(recording.core) if recording else None
        if recording and call:
            call.capture(follower.time + 1, trace_so_far(recording), list(recording.buffers), recording.scalars())
        if isinstance(value.home, InVariable):
            return VariableRead(self._text, value.type, value.number, follower.maker_of(*value.home))
        assert isinstance(value.home, ElementAt)
        elements, index = value.home
        home, dtype, offset = elements.home, elements.dtype, elements.offset_of(index)
        if isinstance(home, InMemory):
            memory, data = home.buffer.memory, home.data[offset : offset + dtype.size].tobytes()
            bits = 0xF << 4 * ((elements.first + index) % 2) if dtype.bits == 4 else 0
            read = MemoryRead(follower.key_of(memory), home.buffer, offset, dtype, follower.time + 1, data, bits=bits)
            is_previewed = recording and call and call.key == read.key
            return replace(read, call=call, node=len(recording.nodes)) if recording and is_previewed else read
        assert call
        size, lanes = elements.lane_bits or dtype.size, None if elements.lane_bits else dtype
        register = RegisterOperand("", home.node, lanes, False, follower.maker_of(home.variables, home.spot))
        return LaneRead(call, register, lanes, size, offset // size, (1 << (size if lanes else 1)) - 1 << offset)
