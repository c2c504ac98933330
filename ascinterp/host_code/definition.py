"""An operator's definition as its own constructor makes it, for one chip."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ascinterp.errors import HostRefusal, UsageError
from ascinterp.host_code.values import HostTensor, PortValue, tensors_in, type_name
from ascinterp.operators.socs import is_soc_of
from ascinterp.suggest import suggest

MOST_COLUMNS = 20_000

PortKind = Literal["required", "optional", "dynamic"]
DefinitionEntry = dict[str, Any]  # as fake_headers/operator_host/definitions.cpp writes it

_KINDS: dict[int, PortKind] = {1: "optional", 3: "dynamic", 4: "optional"}  # by ops::Option
# By ops::FollowType
_FOLLOWS = {"types": (0, 1), "formats": (0, 2), "shape": (0, 3)}
_EMPTY = {"bool": False, "int": 0, "float": 0.0, "string": ""}


@dataclass(frozen=True)
class HostPort:
    """`types` and `formats` have an entry for each column, which is one combination that the operator supports."""

    name: str
    kind: PortKind
    types: tuple[str, ...]  # as in a case file; empty if none is declared
    formats: tuple[str, ...]
    needs_values: bool  # host code reads this input's elements
    initial_values: tuple[float, ...]  # what fills this output before the launch, by column; or one for all; or none
    has_computed_shape: bool  # the kernel reports it
    shaped_like: str  # the input that this output follows, if any


@dataclass(frozen=True)
class HostAttribute:
    name: str
    kind: str  # "bool", "int", "float" or "string", after a "list " for each level of lists
    default: Any  # None if it must be given


@dataclass(frozen=True)
class HostDefinition:
    name: str
    inputs: tuple[HostPort, ...]
    outputs: tuple[HostPort, ...]
    attributes: tuple[HostAttribute, ...]
    infers_shapes: bool
    has_tiling: bool

    @property
    def columns(self) -> int:
        return max((len(port.types) for port in (*self.inputs, *self.outputs)), default=0)

    def column_for(self, inputs: Sequence[PortValue], outputs: Sequence[PortValue] = ()) -> int | None:
        """The first that has these types, and of those the best for their formats. None if none has."""
        pairs = (*zip(self.inputs, inputs, strict=False), *zip(self.outputs, outputs, strict=False))
        given: list[tuple[HostPort, HostTensor]] = [
            (port, tensor) for port, value in pairs for tensor in tensors_in(value)[:1] if port.types and tensor.type
        ]
        fitting = [n for n in range(self.columns) if all(port.types[n] == tensor.type for port, tensor in given)]

        def formats_that_fit(column: int) -> int:
            return sum(port.formats[column] == (tensor.format or "ND") for port, tensor in given)

        return max(fitting, key=formats_that_fit, default=None)

    def attribute_values(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Every attribute in order, with the defaults of those that are not given."""
        values = {attribute.name: attribute.default for attribute in self.attributes}
        for name in sorted(given.keys() - values.keys()):
            raise UsageError(f"{self.name} has no attribute `{name}`{suggest(name, values)}")
        values |= {name: value for name, value in given.items() if value is not None}
        for name in (name for name, value in values.items() if value is None):
            raise HostRefusal(f"{self.name} needs the attribute `{name}`, which has no default")
        return values


def read_definition(record: DefinitionEntry, arch: str) -> HostDefinition:
    config: DefinitionEntry = next((config for config in record["configs"] if is_soc_of(config["soc"], arch)), {})
    inputs, outputs = (_merged(record["ports"][side], config.get(side, ())) for side in ("inputs", "outputs"))
    for place in record["values_read"]:
        if 0 <= place < len(inputs):
            inputs[place]["needs_values"] = True
    _fill_columns(inputs, outputs)
    return HostDefinition(
        record["name"],
        tuple(map(_port, inputs)),
        tuple(map(_port, outputs)),
        tuple(map(_attribute, (*record["attributes"], *record["private_attributes"]))),
        record["infers_shapes"],
        record["has_tiling"],
    )


def _merged(general: Sequence[DefinitionEntry], for_chip: Sequence[DefinitionEntry]) -> list[DefinitionEntry]:
    """What a chip's configuration states about a port overrides the general declaration."""
    ports = {port["name"]: dict(port) for port in general}
    for own in for_chip:
        port = ports.setdefault(own["name"], dict(own))
        port |= {key: value for key, value in own.items() if value and (key != "follows" or own["followed"])}
        for listed, is_any in (("types", "any_type"), ("formats", "any_format")):
            if own[listed]:
                port[is_any] = own[is_any]
    return list(ports.values())


def _fill_columns(inputs: list[DefinitionEntry], outputs: list[DefinitionEntry]) -> None:
    """Give each port a type and a format for every column. A `DataTypeList` or `FormatList` multiplies the columns."""
    ports = [*inputs, *outputs]
    cells = [(port, "types", port["any_type"]) for port in ports]
    cells += [(port, "formats", port["any_format"]) for port in ports]
    fixed = [(port, key) for port, key, is_free in cells if port[key] and not is_free]
    free = [(port, key) for port, key, is_free in cells if port[key] and is_free]
    places = range(max((len(port[key]) for port, key in fixed), default=1))
    columns = list(itertools.islice(itertools.product(places, *(port[key] for port, key in free)), MOST_COLUMNS))
    for port, key in fixed:
        port[key] = [port[key][min(column[0], len(port[key]) - 1)] for column in columns]
    for place, (port, key) in enumerate(free, 1):
        port[key] = [column[place] for column in columns]
    for port in ports:
        leader = next((other for other in inputs if other["name"] == port["followed"]), None)
        for key in ("types", "formats"):
            if leader and port["follows"] in _FOLLOWS[key]:
                port[key] = leader[key]
        port["formats"] = port["formats"] or ["ND"] * len(columns)


def _port(record: DefinitionEntry) -> HostPort:
    return HostPort(
        record["name"],
        _KINDS.get(record["kind"], "required"),
        tuple(map(type_name, record["types"])),
        tuple(record["formats"]),
        record["needs_values"],
        tuple(record["initial"]),
        record["has_computed_shape"],
        record["followed"] if record["follows"] in _FOLLOWS["shape"] else "",
    )


def _attribute(record: DefinitionEntry) -> HostAttribute:
    default = record["default"]
    if default is None and not record["is_required"]:
        default = _EMPTY.get(record["kind"], [])
    return HostAttribute(record["name"], record["kind"], default)
