"""The results of the SDK calls that rules depend on: tensors, buffers, event ids and the place in the grid."""

from collections.abc import Hashable
from math import inf

from ascinterp import ir
from ascinterp.lint_rules.analysis.expressions import moved
from ascinterp.lint_rules.analysis.state import PathState
from ascinterp.lint_rules.analysis.step import Step, WalkObserver
from ascinterp.lint_rules.analysis.values import (
    NUMBER,
    UNSET,
    AbstractBuffer,
    AbstractPointer,
    AbstractValue,
    BufferOwner,
    PlacedBuffer,
    scale,
    unknown,
)
from ascinterp.lint_rules.analysis.walk import NEW_STORES, PathWalk
from ascinterp.spec.chips import EVENT_IDS
from ascinterp.spec.positions import MEMORIES, canonical

GRID = {"GetBlockIdx": (0, inf), "GetBlockNum": (1, inf), "GetSubBlockIdx": (0, 1), "GetTaskRatio": (1, 2)}
TAKEN_IDS = "taken event ids"
OBJECTS_MADE = "objects made"


def element_size(step: Step, name: str) -> int | None:
    """The bytes in one element of a tensor or pointer argument."""
    type = step.call.arguments[name].type
    element = type.pointee if isinstance(type, ir.Pointer) else None
    if isinstance(type, ir.Handle) and isinstance(first := next(iter(type.arguments.values()), None), ir.Type):
        element = first
    is_whole = isinstance(element, ir.Scalar) and not element.name.startswith(("int4", "float4"))
    return element.size if element and is_whole else None


def memory_of(type: ir.Type) -> str:
    """The memory behind a queue, buffer, pool or allocator, or nothing."""
    arguments = type.arguments if isinstance(type, ir.Handle) else {}
    if isinstance(hardware := arguments.get("hardware"), str):
        return hardware
    memories = {_memory_at(str(arguments.get(name))) for name in ("position", "source", "target")} - {""}
    return memories.pop() if len(memories) == 1 else ""


def _memory_at(position: str) -> str:
    """The on-chip memory behind a position, or nothing."""
    memory = MEMORIES.get(canonical(position), "")
    return "" if memory == "GM" else memory


class Sdk(WalkObserver):
    watches = (
        "tensor.",
        "queue.",
        "tpipe.",
        "allocator.",
        "sync.",
        "language.",
        "system.",
        "reg.Create",
        "reg.Load",
        "reg.Store",
    )
    balances = ("sync.AllocEventID", "sync.ReleaseEventID", *NEW_STORES)
    takes_turns = True

    def start(self, run: PathWalk, state: PathState) -> None:
        self.objects: dict[Hashable, AbstractBuffer] = {}
        self.grid = {name: unknown(bounds) for name, bounds in GRID.items()}
        self.tiling_key = unknown((0, inf))
        run.givens += [*self.grid.values(), self.tiling_key]
        state.notes[OBJECTS_MADE] = 0
        if run.is_kernel:
            state.notes[TAKEN_IDS] = frozenset()

    def visit(self, step: Step) -> None:
        family, _, name = step.op.partition(".")
        if family == "tensor":
            self._tensor(step, name)
        elif family in ("queue", "tpipe", "allocator"):
            self._storage(step, name)
        elif name.endswith("EventID"):
            self._event_id(step, name)
        elif step.op == "language.TilingKey":
            step.result = self.tiling_key
            step.run.renew_budget(step.call)
        elif name in self.grid:
            step.result = self.grid[name]
        elif step.op == "reg.CreateAddrReg":
            indices = [step.value(name) for name in step.call.arguments if name.startswith("index")]
            step.result = 0 if set(indices) == {0} else None
        elif family == "reg" and "addr" in step.call.outputs:
            address = step.value("addr")
            step.outputs["addr"] = (
                AbstractPointer(address.base, unknown()) if isinstance(address, AbstractPointer) else _anywhere()
            )

    def _tensor(self, step: Step, name: str) -> None:
        if name == "Place":
            step.result = self._place(step)
        elif name == "At":
            step.result = step.value("pointer")
        elif name in ("Index", "GetPhyAddr", "GetPointer", "ReinterpretCast"):
            step.result = step.value("self") if isinstance(step.value("self"), AbstractPointer) else _anywhere()
            if "offset" in step.call.arguments:
                size = element_size(step, "self")
                step.result = moved(step.result, scale(step.number("offset"), size) if size else unknown())
        elif name in ("UnsetLocal", "UnsetGlobal"):
            step.result = UNSET
        elif name == "Element":
            step.result = _anywhere()
        elif name == "SetGlobalBuffer":
            step.outputs["self"] = step.value("pointer")
        elif name in ("SetSize", "SetBufferLen", "SetShapeInfo"):
            step.outputs["self"] = step.value("self")

    def _place(self, step: Step) -> AbstractValue:
        address, count = step.value("address"), step.value("count")
        if not isinstance(address, NUMBER):
            return address
        memory = _memory_at(step.enumerator("position") or "")
        buffer = self.objects.setdefault((memory, address), PlacedBuffer(memory))
        element = step.call.statics.get("T")
        is_known = isinstance(address, int) and isinstance(count, int) and isinstance(element, ir.Scalar)
        buffer.end = address + count * element.size if is_known else None  # type: ignore[operator, union-attr]
        return AbstractPointer(buffer, address)

    def _storage(self, step: Step, name: str) -> None:
        if name.startswith("New"):
            step.result = self._new_store(step)
        elif name in ("InitQueue", "InitTBuf"):
            store, size = step.value("queue") or step.value("buffer"), step.value("bytes")
            if isinstance(store, BufferOwner):
                known = size if isinstance(size, int) else None
                store.sizes.add(known)
                store.end = known if len(store.sizes) == 1 else None
        elif name in ("AllocTensor", "DeQue", "DeQueInPlace", "Alloc"):
            store = step.value("self")
            end = store.end if isinstance(store, BufferOwner) else None
            step.result = step.outputs["tensor"] = AbstractPointer(
                AbstractBuffer(memory_of(step.call.arguments["self"].type), end), 0
            )
            step.outputs["self"] = store
        elif name == "Get":
            store = step.value("self")
            buffer = (
                store if isinstance(store, BufferOwner) else AbstractBuffer(memory_of(step.call.arguments["self"].type))
            )
            step.result = AbstractPointer(buffer, step.number("offset") if "offset" in step.call.arguments else 0)

    def _new_store(self, step: Step) -> AbstractBuffer:
        """States that were kept apart make the same object, so that they can be joined later."""
        made = step.state.notes.get(OBJECTS_MADE)
        origin = step.call, step.run.stack, made
        store = BufferOwner(memory_of(step.call.result.type) if step.call.result else "", origin)
        source, target = step.enumerator("source"), step.enumerator("target")
        store.positions = (source, target) if source and target else None
        if made is None:
            return self.objects.setdefault((origin, step.run.steps), store)
        step.state.notes[OBJECTS_MADE] = made + 1
        return self.objects.setdefault(origin, store)

    def _event_id(self, step: Step, name: str) -> None:
        notes, event = step.state.notes, step.enumerator("event")
        # Elsewhere queues take ids from the same pool, so which one is free is not known.
        is_ours_alone = step.run.chip.has_mutexes and step.run.core == "vector"
        taken = notes.pop(TAKEN_IDS, None)
        if taken is None or event is None or not is_ours_alone:
            step.result = unknown()
        elif name == "ReleaseEventID":
            if isinstance(id := step.value("id"), int):
                notes[TAKEN_IDS] = taken - {(event, id)}
        elif (id := next((id for id in range(EVENT_IDS) if (event, id) not in taken), None)) is not None:
            step.result = id
            notes[TAKEN_IDS] = taken | {(event, id)} if name == "AllocEventID" else taken


def _anywhere() -> AbstractPointer:
    return AbstractPointer(AbstractBuffer(), unknown())
