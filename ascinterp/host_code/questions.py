"""What can be asked of an operator's host code."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from ascinterp.errors import HostRefusal, KernelError, UsageError
from ascinterp.findings import Finding, Location
from ascinterp.frontend import Source
from ascinterp.host.stop import Stop
from ascinterp.host.tokens import locate
from ascinterp.host_code import protocol
from ascinterp.host_code.build import HostBuilder
from ascinterp.host_code.definition import HostDefinition, HostPort, read_definition
from ascinterp.host_code.running import HostProgram, HostReply
from ascinterp.host_code.sources import HostSources
from ascinterp.host_code.values import HostTensor, HostTiling, PortValue, tensors_in, type_name
from ascinterp.operators import EntryPoint, OperatorSource

_INVALID_KEY = (1 << 64) - 1
_built: WeakKeyDictionary[EntryPoint, "HostCode | Finding"] = WeakKeyDictionary()


class HostCode:
    """Inputs and outputs have one entry for each port, in the definition's order; absent last ones may be left out.

    A question raises HostRefusal if the operator does not take it, and KernelError for a crash, a hang or our gap.
    """

    def __init__(self, program: HostProgram, definition: HostDefinition, shapes: Location, gap: Finding | None) -> None:
        """`shapes` is where InferShape is registered, and `gap` says why it could not be built."""
        self._program, self._gap = program, gap
        self.place_of_shapes = shapes
        self.definition = definition

    def infer(
        self,
        inputs: Sequence[PortValue],
        attrs: Mapping[str, Any] = {},
        counts: Mapping[str, int] = {},
        types: Mapping[str, str] = {},
    ) -> list[PortValue]:
        """The outputs. `counts` has the lengths of output lists, which are else those of the first input list.

        `types` chooses where the definition allows an output several. A length that is not known yet is negative.
        """
        if self._gap:
            raise KernelError([self._gap])
        ports = self.definition.outputs
        if not self.definition.infers_shapes and not all(port.shaped_like for port in ports):
            raise UsageError(f"{self.definition.name} has no InferShape in its host code: state the outputs' shapes")
        usual = next((len(value) for value in inputs if isinstance(value, Sequence)), 1)
        blanks = [
            [HostTensor((), types.get(port.name, ""))] * (counts.get(port.name, usual) if port.kind == "dynamic" else 1)
            for port in ports
        ]
        guessed = [port.name for port in ports if port.kind == "dynamic" and port.name not in counts]
        try:
            answers = iter(self._ask("infer", inputs, blanks, attrs).result)
        except HostRefusal as refusal:
            advice = (
                f'\nthe list `{name}` was taken to have length {usual}; state another as "3 * out"' for name in guessed
            )
            raise HostRefusal(f"{refusal}{''.join(advice)}") from None
        outputs: list[PortValue] = []
        for port, blank in zip(ports, blanks, strict=True):
            found = [self._inferred(port, next(answers), inputs, place) for place in range(len(blank))]
            found = [replace(tensor, type=types.get(port.name, tensor.type)) for tensor in found]
            outputs.append(found if port.kind == "dynamic" else found[0])
        return outputs

    def tile(
        self, inputs: Sequence[PortValue], outputs: Sequence[PortValue], attrs: Mapping[str, Any] = {}
    ) -> HostTiling:
        name, place = self.definition.name, self._program.place
        if not self.definition.has_tiling:
            message = f"no host source of {name} registers a tiling function for {self._program.options.arch}"
            raise KernelError([Finding("unsupported", "note", message, place, help="give `tiling` in a case file")])
        is_empty = bool(outputs) and all(0 in tensor.shape for value in outputs for tensor in tensors_in(value))
        try:
            return self._tiling(self._ask("tile", inputs, outputs, attrs))
        except KernelError as error:
            if is_empty and error.findings[0].rule == "host-failed":  # the toolkit need not have called it
                raise HostRefusal(f"{name} is not launched when every output is empty") from None
            raise

    def _tiling(self, reply: HostReply) -> HostTiling:
        fields = reply.result | {"data": bytes.fromhex(reply.result["data"])}
        tiling = HostTiling(**fields | {"workspaces": tuple(size % (1 << 64) for size in fields["workspaces"])})
        if tiling.key == _INVALID_KEY:
            message = f"the tiling of {self.definition.name} succeeds, but its tiling key is invalid"
            raise KernelError([Finding("host-failed", "error", message, self.place, detail=reply.log.strip())])
        return tiling

    @property
    def place(self) -> Location:
        """Where the operator registers its tiling."""
        return self._program.place

    def _ask(
        self, question: str, inputs: Sequence[PortValue], outputs: Sequence[PortValue], attrs: Mapping[str, Any]
    ) -> HostReply:
        definition = self.definition
        column = definition.column_for(inputs, outputs)
        if column is None and definition.columns:  # the toolkit would not call the host code
            types = (tensor.type for value in (*inputs, *outputs) for tensor in tensors_in(value)[:1] if tensor.type)
            raise HostRefusal(f"{definition.name} does not declare the types ({', '.join(types)}) for this chip")
        sides = (self._side(definition.inputs, inputs, column), self._side(definition.outputs, outputs, column))
        # An output that is absent keeps its index, as an empty tensor.
        kept = [tensors or [_declared(port, HostTensor((0,), ""), column)] for port, tensors in sides[1]]
        words = protocol.node(definition, [tensors for _, tensors in sides[0]], kept, attrs)
        return self._program.ask(definition.name, question, *words)

    def _side(
        self, ports: Sequence[HostPort], values: Sequence[PortValue], column: int | None
    ) -> list[tuple[HostPort, list[HostTensor]]]:
        if len(values) > len(ports):
            names = ", ".join(port.name for port in ports)
            raise UsageError(f"{self.definition.name} declares {len(ports)} tensors ({names}), not {len(values)}")
        side = []
        for port, value in zip(ports, [*values, *[None] * len(ports)], strict=False):
            tensors = [_declared(port, tensor, column) for tensor in tensors_in(value)]
            if port.kind == "required" and not tensors:
                raise HostRefusal(f"{self.definition.name} requires `{port.name}`")
            if port.kind != "dynamic" and len(tensors) > 1:
                raise UsageError(f"`{port.name}` of {self.definition.name} is one tensor, not a list")
            side.append((port, tensors))
        return side

    def _inferred(
        self, port: HostPort, answer: Mapping[str, Any], inputs: Sequence[PortValue], place: int
    ) -> HostTensor:
        shape = tuple(answer["shape"])
        given = dict(zip((port.name for port in self.definition.inputs), inputs, strict=False))
        if not self.definition.infers_shapes and (leaders := tensors_in(given.get(port.shaped_like))):
            shape = leaders[min(place, len(leaders) - 1)].shape
        return HostTensor(shape, type_name(answer["type"]))


def _declared(port: HostPort, tensor: HostTensor, column: int | None) -> HostTensor:
    """With the column's type and format where it has none, and without values that the toolkit would not fetch."""
    type, format = (listed[column or 0] if listed else "" for listed in (port.types, port.formats))
    values = tensor.values if port.needs_values or tensor.is_constant else None
    return replace(tensor, type=tensor.type or type, format=tensor.format or format, values=values)


def host_code(source: Source) -> HostCode:
    """That of the operator which `source` belongs to, for its chip. It is built once for all the source's variants."""
    source = source.origin
    if not isinstance(source, OperatorSource):
        raise UsageError(f"{source.path} is in no operator's op_kernel/, so it has no host code")
    if source.entry not in _built:
        try:
            _built[source.entry] = _build(source)
        except Stop as stop:
            _built[source.entry] = stop.finding
    built = _built[source.entry]
    if isinstance(built, Finding):
        raise KernelError([built])
    return built


def _build(source: OperatorSource) -> HostCode:
    options = replace(source.given, arch=source.entry.arch)
    name = source.entry.definition.name
    sources = HostSources(source.entry.folder, name, options, source.files)
    place = _registration(sources, f"IMPL_OP_OPTILING({name})", "SetTiling(", f"OP_ADD({name}")
    place = place or Location(source.path, 1, 1)
    if not name or not sources.registering:
        message = f"{os.path.basename(sources.folder)}/op_host has no OP_ADD for this kernel"
        raise Stop("unsupported", message, place, help="give `tiling` and the outputs' shapes in a case file")
    built, gap = _program(sources, HostBuilder(sources, options, place))
    program = HostProgram(built, options, place)
    shapes = _registration(sources, f"IMPL_OP_INFERSHAPE({name})", "InferShape(") or place
    for record in program.ask(name, "describe").result:
        if record["name"] == name:
            definition = read_definition(record, options.arch)
            return HostCode(program, replace(definition, infers_shapes=True) if gap else definition, shapes, gap)
    raise Stop("unsupported", f"the host code for {options.arch} does not define {name}", place)


def _program(sources: HostSources, builder: HostBuilder) -> tuple[Path, Finding | None]:
    """A launch that states its outputs can do without an InferShape that our stand-ins do not suffice for."""
    try:
        return builder.build(sources.registering), None
    except Stop as stop:
        fewer = [file for file in sources.registering if sources.parts.get(file) != "shapes"]
        if stop.finding.rule != "unsupported" or fewer == sources.registering:
            raise
        return builder.build(fewer), stop.finding


def _registration(sources: HostSources, *words: str) -> Location | None:
    for word in words:
        for file in reversed(sources.registering):
            before, found, _ = sources.text(file).partition(word.encode())
            if found:
                return locate(file, before.count(b"\n") + 1)
    return None
