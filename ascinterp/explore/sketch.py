"""One launch of an operator in plain values: what a row of its tests says, or what we make up in place of one."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ascinterp.cases.files import COMPLEX_PARTS
from ascinterp.errors import KernelError, UsageError
from ascinterp.golden.elements import TYPE_NAMES, encode, tidy
from ascinterp.host_code import HostCode, HostDefinition, HostPort, HostTensor, HostTiling, PortValue
from ascinterp.host_code.values import tensors_in
from ascinterp.operator_tests import samples
from ascinterp.operator_tests.rows import RowPort, RowTensor, attributes_of, ports_of
from ascinterp.operator_tests.sheets import SheetRow

MOST_VALUES = 256  # of an input whose elements are spelled out
PLAIN_FORMATS = ("ND", "NCHW", "NHWC", "NCDHW", "NDHWC", "HWCN", "NCL")
_KEPT_CELLS = ("op_name", "precision_tolerances", "absolute_precision", "output_inplace_indexes")
_TAME = 1000  # beyond this, a range tests arithmetic and not shapes

TensorShape = tuple[int, ...]


@dataclass(frozen=True)
class SketchTensor:
    shape: TensorShape
    type: str
    format: str = "ND"
    bounds: tuple[float, ...] = ()  # the least and the greatest of its random values
    values: tuple[float, ...] | None = None  # in place of random ones
    origin: tuple[str, TensorShape] | None = None  # the format and shape that a rearranged tensor had

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def bytes(self) -> int:
        bits = 2 * COMPLEX_PARTS[self.type].bits if self.type in COMPLEX_PARTS else TYPE_NAMES[self.type].bits
        return self.size * bits // 8

    def for_host(self) -> HostTensor:
        has_values = self.values is not None and self.type in TYPE_NAMES
        raw = encode(tidy(np.array(self.values)), TYPE_NAMES[self.type]).tobytes() if has_values else None
        format, shape = self.origin or (None, None)
        return HostTensor(self.shape, self.type, self.format, raw, shape, format)


Side = tuple[tuple[SketchTensor, ...], ...]  # the tensors of each port


@dataclass(frozen=True)
class Sketch:
    inputs: Side
    outputs: Side
    attrs: Mapping[str, Any]
    cells: Mapping[str, str] = field(default_factory=dict)  # of its row, which hold for any shapes
    guessed: frozenset[str] = frozenset()  # the ports whose shapes or values nothing vouches for

    @property
    def tensors(self) -> list[SketchTensor]:
        return [tensor for port in (*self.inputs, *self.outputs) for tensor in port]

    @property
    def data(self) -> list[SketchTensor]:
        """The inputs that are worked on, as against those that say how."""
        return [tensor for port in self.inputs for tensor in port if tensor.values is None]

    def declared_attrs(self, definition: HostDefinition) -> dict[str, Any]:
        """A row may have others, for its golden."""
        return {each.name: self.attrs[each.name] for each in definition.attributes if each.name in self.attrs}


def is_float(type: str) -> bool:
    return type in COMPLEX_PARTS or TYPE_NAMES[type].kind == "float"


def is_modelled(type: str) -> bool:
    return type in TYPE_NAMES or type in COMPLEX_PARTS


def safe_bounds(type: str) -> tuple[float, float]:
    """Values that suit a divisor, a logarithm and a probability alike."""
    return (0.125, 0.875) if is_float(type) else (0, 1) if type == "bool" else (1, 7)


def _host_side(ports: Sequence[HostPort], side: Side) -> list[PortValue]:
    values = ([tensor.for_host() for tensor in tensors] for tensors in side)
    return [own if port.kind == "dynamic" else next(iter(own), None) for port, own in zip(ports, values, strict=True)]


def inferred(code: HostCode, sketch: Sketch) -> Sketch:
    """With the shapes that InferShape gives. Raises UsageError where it leaves them open."""
    definition = code.definition
    counts = {port.name: max(len(own), 1) for port, own in zip(definition.outputs, sketch.outputs, strict=True)}
    answers = code.infer(_host_side(definition.inputs, sketch.inputs), sketch.declared_attrs(definition), counts)
    outputs = []
    for port, own, answer in zip(definition.outputs, sketch.outputs, answers, strict=True):
        pairs = list(zip(own, tensors_in(answer), strict=False))
        if any(length < 0 for _, found in pairs for length in found.shape):
            raise UsageError(f"InferShape leaves the shape of `{port.name}` open")
        outputs.append(tuple(replace(tensor, shape=found.shape) for tensor, found in pairs))
    return replace(sketch, outputs=tuple(outputs))


def tiled(code: HostCode, sketch: Sketch) -> HostTiling:
    definition = code.definition
    if not all(tensor.size for tensor in sketch.tensors):
        raise UsageError("a tensor is empty, and frameworks differ in whether they launch a kernel for that")
    sides = _host_side(definition.inputs, sketch.inputs), _host_side(definition.outputs, sketch.outputs)
    return code.tile(*sides, sketch.declared_attrs(definition))


def accepted(code: HostCode, sketch: Sketch, infers: bool = True) -> Sketch | None:
    """With its outputs' shapes, if the host code takes it."""
    try:
        sketch = inferred(code, sketch) if infers else sketch
        tiled(code, sketch)
    except (UsageError, KernelError):
        return None
    return sketch


def from_row(row: SheetRow, definition: HostDefinition) -> Sketch:
    """Raises UsageError for a row that cannot serve."""
    inputs, outputs = ports_of(row, definition)
    attrs = attributes_of(row)

    def side(ports: Sequence[RowPort], values: Mapping[str, Any]) -> Side:
        return tuple(tuple(_tensor(t, port, values.get(port.declared.name)) for t in port.tensors) for port in ports)

    names = {port.name for port in definition.inputs}
    cells = {column: row.cells[column] for column in _KEPT_CELLS if column in row.cells}
    return Sketch(side(inputs, attrs), side(outputs, {}), {n: v for n, v in attrs.items() if n not in names}, cells)


def _tensor(tensor: RowTensor, port: RowPort, value: Any) -> SketchTensor:
    is_spelled = value is not None or port.declared.needs_values
    cannot_spell = port.is_list or tensor.size > MOST_VALUES or tensor.type_name in COMPLEX_PARTS
    if tensor.file or not is_modelled(tensor.type_name) or is_spelled and cannot_spell:
        raise UsageError(f"`{tensor.name}` cannot be made anew")
    values = None
    if is_spelled:
        data = samples.drawn(tensor, 0) if value is None else samples.given(tensor, value, tensor.name)
        values = tuple(data.values().reshape(-1).tolist())
    bounds = tuple(bound for bound in tensor.bounds[:2] if bound is not None and abs(bound) <= _TAME)
    is_index = not is_float(tensor.type_name) and is_index_port(port.declared)
    if is_index and len(tensor.bounds) > 1 and all(isinstance(bound, int) for bound in tensor.bounds[:2]):
        bounds = tuple(bound or 0 for bound in tensor.bounds[:2])
    is_plain = tensor.format in PLAIN_FORMATS and tensor.original_shape == tensor.shape
    origin = None if is_plain else (tensor.original_format, tensor.original_shape)
    bounds = tuple(sorted(bounds)) if len(bounds) == 2 else safe_bounds(tensor.type_name)
    return SketchTensor(tensor.shape, tensor.type_name, tensor.format, bounds, values, origin)


def is_index_port(port: HostPort) -> bool:
    """Whether it can only hold wide integers, which as a rule are positions or counts."""
    return bool(port.types) and set(port.types) <= {"int32", "int64", "uint32", "uint64"}


def row_cells(sketch: Sketch, definition: HostDefinition) -> dict[str, str]:
    """As a file of tests would spell it."""
    pairs = zip(definition.inputs, sketch.inputs, strict=True)
    values = {port.name: list(own[0].values) for port, own in pairs if own and own[0].values is not None}
    cells: dict[str, Any] = {"attributes": {**sketch.attrs, **values}}
    cells["input_data_ranges"] = tuple(own[0].bounds if own and own[0].bounds else (0, 1) for own in sketch.inputs)
    for name, ports, side in (
        ("input", definition.inputs, sketch.inputs),
        ("output", definition.outputs, sketch.outputs),
    ):
        firsts = [own[0] if own else SketchTensor((), "float32") for own in side]
        cells[f"{name}_dtypes"] = tuple(tensor.type for tensor in firsts)
        cells[f"{name}_formats"] = tuple(tensor.format for tensor in firsts)
        cells[f"{name}_ori_formats"] = tuple(t.origin[0] if t.origin else t.format for t in firsts)
        cells[f"{name}_shapes"] = tuple(_shapes(ports, side, False))
        cells[f"{name}_ori_shapes"] = tuple(_shapes(ports, side, True))
    return {**sketch.cells, **{column: repr(value) for column, value in cells.items()}}


def _shapes(ports: Sequence[HostPort], side: Side, original: bool) -> Iterator[Any]:
    for port, own in zip(ports, side, strict=True):
        shapes = tuple(tensor.origin[1] if original and tensor.origin else tensor.shape for tensor in own)
        yield None if not own else shapes if port.kind == "dynamic" else shapes[0]


def words(sketch: Sketch, definition: HostDefinition) -> str:
    """As in `x=float16[3,5] axes=[1] keep_dims=True`."""
    parts = []
    for port, own in zip(definition.inputs, sketch.inputs, strict=True):
        texts = [f"{t.type}{list(t.shape)}" if t.values is None else str(list(t.values)) for t in own[:3]]
        if own:
            parts.append(f"{port.name}={'+'.join(texts)}{'+...' * (len(own) > 3)}")
    defaults = {each.name: each.default for each in definition.attributes}
    parts += [f"{n}={value!r}" for n, value in sketch.declared_attrs(definition).items() if value != defaults[n]]
    return " ".join(part.replace(", ", ",") for part in parts) or "no inputs"
