"""What a row says of each tensor of its operator. Spreadsheets and fuzzers spell these in many ways."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from ascinterp.errors import UsageError
from ascinterp.operator_tests.sheets import SheetRow

RENAMED = "_in__"  # ends the name of an attribute, such as `nan`, that a golden's parameter cannot have

if TYPE_CHECKING:  # collecting tests needs no compiler
    from ascinterp.host_code import HostDefinition, HostPort

Shape = tuple[int, ...]
Bounds = tuple[float | None, ...]  # the least and the greatest value, and then any that must occur

MOST_AXES = 32
_ELEMENTWISE = "ELEWISE"  # in place of the output shapes: that of the inputs, broadcast
_TYPE_NAMES = {
    **dict.fromkeys(("fp16", "half"), "float16"),
    **dict.fromkeys(("fp32", "float"), "float32"),
    **dict.fromkeys(("fp64", "double"), "float64"),
    **{"bf16": "bfloat16", "c32": "complex32", "c64": "complex64", "c128": "complex128"},
    **{"float8_e8m0fnu": "float8_e8m0", "float4_e2m1fn": "float4_e2m1"},
}


class RowTensor(NamedTuple):
    name: str  # as in `x`, or `x[1]` in a list
    shape: Shape
    type_name: str
    format: str
    original_shape: Shape
    original_format: str
    bounds: Bounds = ()
    file: str | None = None  # holds an input's values, or an output's golden

    @property
    def size(self) -> int:
        return math.prod(self.shape)


class RowPort(NamedTuple):
    """One input or output of the operator. It has no tensor if it is absent."""

    declared: HostPort
    tensors: list[RowTensor]

    @property
    def is_list(self) -> bool:
        return self.declared.kind == "dynamic"

    def nested(self, values: Sequence[Any]) -> Any:
        """One value for each tensor, in the form that a golden takes."""
        if not self.tensors:
            return None
        return list(values) if self.is_list else values[0]


def element_count(row: SheetRow) -> int:
    """Of all its tensors. It needs no operator, and is 0 for a row that cannot be read."""
    try:
        inputs = [shape for entry in _shapes(row, "input_shapes") for shape in _tensors_of(entry)]
        outputs = [shape for entry in _output_shapes(row, inputs) for shape in _tensors_of(entry)]
    except UsageError:
        return 0
    return sum(map(math.prod, inputs + outputs))


def attributes_of(row: SheetRow) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for column in ("other_compilation_params", "other_runtime_params", "attributes"):
        table = row.value(column) or {}
        if not isinstance(table, dict) or not all(isinstance(key, str) for key in table):
            raise UsageError(f"`{column}` must be a dict with names as its keys")
        found |= table
    return {name.removesuffix(RENAMED): value for name, value in found.items() if not name.startswith(("!", "#", "@"))}


def ports_of(row: SheetRow, definition: HostDefinition) -> tuple[list[RowPort], list[RowPort]]:
    """The inputs and the outputs."""
    if row.fault:
        raise UsageError(row.fault)
    wanted = definition.inputs
    shapes = _by_port(_shapes(row, "input_shapes"), wanted, "input_shapes")
    attributes = attributes_of(row)
    for place, tensor in enumerate(wanted):
        if not shapes[place] and tensor.name in attributes and tensor.kind != "optional":
            shapes[place] = [_shape_of_value(attributes[tensor.name])]
    inputs = _ports(row, "input", wanted, shapes)
    wanted = definition.outputs
    stated = _output_shapes(row, [shape for port in shapes for shape in port])
    if row.cells.get("output_shapes", "").strip("'\"").upper() == _ELEMENTWISE:
        stated *= len(wanted)
    return inputs, _ports(row, "output", wanted, _by_port(stated, wanted, "output_shapes"))


def _ports(row: SheetRow, side: str, declared: Sequence[HostPort], shapes: list[list[Shape]]) -> list[RowPort]:
    counts = [len(port) for port in shapes]
    # The older columns leave out the inputs whose values are given, except where they describe a dynamic shape.
    column = "dyn_input_dtypes" if side == "input" and "dyn_input_dtypes" in row.cells else f"{side}_dtypes"
    types = _spread(_entries(row.value(column, ())), counts)
    formats = _spread(_entries(row.value(f"{side}_formats", ())), counts)
    original_formats = _spread(_entries(row.value(f"{side}_ori_formats", ())), counts)
    original_shapes = _original_shapes(row, f"{side}_ori_shapes", declared, shapes)
    bounds = _spread(_ranges(row) if side == "input" else (), counts, depth=1)
    paths = _entries(row.value("manual_input_binaries" if side == "input" else "manual_golden_binaries") or ())
    files = _spread(paths, counts, repeats=False)
    ports = []
    for place, tensor in enumerate(declared):
        tensors = []
        for index, shape in enumerate(shapes[place]):
            name = f"{tensor.name}[{index}]" if tensor.kind == "dynamic" else tensor.name
            type_name, file = types[place][index], files[place][index]
            if not isinstance(type_name, str):
                raise UsageError(f"`{column}` gives no type for `{name}`")
            format = str(formats[place][index] or original_formats[place][index] or "ND")
            tensors.append(
                RowTensor(
                    name,
                    shape,
                    _TYPE_NAMES.get(type_name.lower(), type_name.lower()),
                    format,
                    original_shapes[place][index],
                    str(original_formats[place][index] or format),
                    _checked_bounds(bounds[place][index]),
                    None if file is None else str(file),
                )
            )
        if not tensors and tensor.kind == "required":
            raise UsageError(f"`{side}_shapes` gives no shape for `{tensor.name}`, which the operator requires")
        ports.append(RowPort(tensor, tensors))
    return ports


def _entries(value: Any) -> tuple[Any, ...]:
    return value if isinstance(value, tuple) else (value,)


def _depth(value: Any) -> int:
    return 1 + max(map(_depth, value), default=0) if isinstance(value, tuple) else 0


def _spread(entries: Sequence[Any], counts: list[int], depth: int = 0, repeats: bool = True) -> list[list[Any]]:
    """A value for each tensor of each port. `depth` is that of one value. A short list repeats its last."""

    def pick(items: Sequence[Any], place: int) -> Any:
        return items[place] if place < len(items) else items[-1] if items and repeats else None

    places = [max(count, 1) for count in counts]
    is_flat = all(_depth(entry) <= depth for entry in entries)
    if is_flat and len(entries) == sum(places):
        rest = iter(entries)
        return [[next(rest) for _ in range(count)] for count in places]
    ports = [pick(entries, place) for place in range(len(counts))]
    return [
        [pick(port, index) if _depth(port) > depth else port for index in range(count)]
        for port, count in zip(ports, counts, strict=True)
    ]


def _shapes(row: SheetRow, column: str) -> tuple[Any, ...]:
    """An entry for each port: a shape, a tuple of shapes, or None."""
    value = row.value(column, ())
    entries = (_entries(value),) if value != () and _depth(value) <= 1 and None not in _entries(value) else value
    entries = tuple((entry,) if isinstance(entry, int) else entry for entry in entries)  # `(8)` lacks its comma
    for shape in (shape for entry in entries for shape in _tensors_of(entry)):
        is_shape = isinstance(shape, tuple) and len(shape) <= MOST_AXES
        if not is_shape or not all(type(length) is int and length >= 0 for length in shape):
            raise UsageError(f"`{column}`: {shape!r:.60} is not a shape of whole numbers from 0")
    return entries


def _tensors_of(entry: Any) -> list[Shape]:
    if entry is None:
        return []
    return list(entry) if _depth(entry) > 1 else [entry]


def _output_shapes(row: SheetRow, inputs: list[Shape]) -> tuple[Any, ...]:
    if row.cells.get("output_shapes", "").strip("'\"").upper() != _ELEMENTWISE:
        return _shapes(row, "output_shapes" if "output_shapes" in row.cells else "output_ori_shapes")
    rank = max(map(len, inputs), default=0)
    axes = zip(*((1,) * (rank - len(shape)) + shape for shape in inputs), strict=True)
    return (tuple(max(lengths) if min(lengths) else 0 for lengths in axes),)


def _by_port(entries: Sequence[Any], declared: Sequence[HostPort], column: str) -> list[list[Shape]]:
    ports = [_tensors_of(entry) for entry in entries]
    lists = [place for place, tensor in enumerate(declared) if tensor.kind == "dynamic"]
    if (surplus := len(ports) - len(declared)) > 0 and len(lists) == 1:  # the list's tensors lie among the others
        start, end = lists[0], lists[0] + surplus + 1
        ports[start:end] = [[shape for port in ports[start:end] for shape in port]]
    if any(ports[len(declared) :]):
        names = ", ".join(tensor.name for tensor in declared) or "none"
        raise UsageError(f"`{column}` has {len(ports)} entries, but the operator declares {len(declared)}: {names}")
    for tensor, port in zip(declared, ports, strict=False):
        if len(port) > 1 and tensor.kind != "dynamic":
            raise UsageError(f"`{column}` gives a list for `{tensor.name}`, which is one tensor")
    return [*ports, *([] for _ in declared)][: len(declared)]


def _original_shapes(
    row: SheetRow, column: str, declared: Sequence[HostPort], shapes: list[list[Shape]]
) -> list[list[Shape]]:
    """They matter only for a format that rearranges a tensor, so a cell that is no list of shapes is passed over."""
    try:
        stated = _by_port(_shapes(row, column), declared, column)
    except UsageError:
        return shapes
    return [own if len(own) == len(port) else port for own, port in zip(stated, shapes, strict=True)]


def _shape_of_value(value: Any) -> Shape:
    return (len(value),) if isinstance(value, list) else (1,)


def _ranges(row: SheetRow) -> tuple[Any, ...]:
    ranges = _entries(row.value("input_data_ranges", ()))
    return (ranges,) if _depth(ranges) == 1 else ranges


def _checked_bounds(bounds: Any) -> Bounds:
    values = () if bounds is None else _entries(bounds)
    if not all(value is None or isinstance(value, int | float) for value in values):
        raise UsageError(f"`input_data_ranges`: {bounds!r:.60} is not a range of numbers")
    return values
