"""Values as the trees that an editor unfolds. A number stands for each node, until the run goes on."""

from collections.abc import Callable, Iterable, Iterator

from ascinterp.debug import views
from ascinterp.debug.scope import NameScope
from ascinterp.debug.values import MOST_IN_A_SLICE, Described, Inspected, ObjectValue, PointerTo, safe_text
from ascinterp.debug.wire import Message
from ascinterp.errors import UsageError
from ascinterp.inspection.variables import Unreadable
from ascinterp.machine.core import Core
from ascinterp.machine.maps import span


class Group(Inspected):
    def __init__(self, members: Callable[[], Iterable[tuple[str, Inspected]]]) -> None:
        self._members = members

    def fields(self) -> Iterator[tuple[str, Inspected]]:
        return iter(self._members())


class Trees:
    def __init__(self) -> None:
        self._nodes: list[Inspected] = []

    def _reference(self, value: Inspected) -> int:
        self._nodes.append(value)
        return len(self._nodes)

    def scopes(self, scope: NameScope) -> list[Message]:
        groups = {"Arrays": Group(lambda: ((name, scope.array(name)) for name in scope.array_names()))}
        if strand := scope.strand:
            about_core = {"Pipes": _pipes, "Buffers": _buffers}
            groups = {"Locals": Group(scope.locals), **groups}
            groups |= {name: Group(lambda make=make: make(strand.core)) for name, make in about_core.items()}  # type: ignore[misc]
        return [
            {"name": name, "variablesReference": self._reference(group), "expensive": False}
            | ({"presentationHint": "locals"} if name == "Locals" else {})
            for name, group in groups.items()
        ]

    def describe(self, value: Inspected, depth: int = 1) -> Message:
        has_parts = value.length or isinstance(value, ObjectValue | PointerTo) and any(value.fields())
        return {
            "value": safe_text(lambda: value.text(depth)),
            "type": value.type_name,
            "variablesReference": self._reference(value) if has_parts else 0,
            **({"indexedVariables": value.length} if value.length else {}),
        }

    def children(self, reference: int, kind: str, start: int, count: int) -> list[Message]:
        if not 0 < reference <= len(self._nodes):
            raise UsageError("that value is from an earlier stop")
        value = self._nodes[reference - 1]
        parts = [] if kind == "indexed" else list(value.fields())
        if kind != "named":
            end = min(value.length, start + min(count or MOST_IN_A_SLICE, MOST_IN_A_SLICE))
            parts += [(f"[{index}]", _element(value, index)) for index in range(max(start, 0), end)]
            parts += [("...", Described(f"{value.length - end:,} more"))] * (not count and end < value.length)
        return [{"name": name, **self.describe(part)} for name, part in parts]


def _element(value: Inspected, index: int) -> Inspected:
    try:
        return value.element(index)
    except Unreadable as error:
        return Described(f"({error})")


def _pipes(core: Core) -> Iterator[tuple[str, Inspected]]:
    for name, pipe in core.pipes.items():
        yield name, Described("; then ".join([views.pipe_state(pipe), *views.queued(pipe)]))
    yield from ((name, Described(state)) for name, state in views.flags(core))


def _buffers(core: Core) -> Iterator[tuple[str, Inspected]]:
    for memory in core.memories.values():
        for buffer in sorted(memory.parts or memory.buffers.values(), key=lambda buffer: buffer.start):
            yield f"{memory.kind} {span(buffer.start, buffer.end)}", Described(f"{buffer.name}, {buffer.size:,} bytes")
