"""Makes up first launches for an operator that has no tests, from its definition and what its host code accepts."""

import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from ascinterp.errors import KernelError, UsageError
from ascinterp.explore.sketch import (
    PLAIN_FORMATS,
    Side,
    Sketch,
    SketchTensor,
    TensorShape,
    accepted,
    inferred,
    is_index_port,
    is_modelled,
    safe_bounds,
    tiled,
)
from ascinterp.explore.ties import AXIS
from ascinterp.host_code import HostAttribute, HostCode, HostDefinition, HostPort, HostTiling
from ascinterp.operators.element_types import CODE_BY_NAME, CODE_BY_NUMBER

# No two lengths are equal, so none are tied by chance. Hosts that want alignment get it.
_SHAPES = (
    ((96, 64), (16, 32), (3, 5), (16, 1024)),
    ((64,), (5,), (4096,)),
    ((6, 32, 64), (2, 3, 5)),
    ((4, 6, 32, 64), (2, 3, 4, 5)),
    ((2, 4, 6, 32, 64),),
)
_OTHER_LENGTH = 48
_SENSELESS = (7, 11)
_MOST_LAYOUTS = 40
_MOST_RANKS = 3
_MOST_REFUSALS = 600
_LIST_LENGTHS = (3, 1)
_COUNT = re.compile(r".*(num|size|count|depth|bins|groups|heads).*|k", re.IGNORECASE)
TYPE_ATTRIBUTE = re.compile(r"(dst|out|output|y)?_?d?type", re.IGNORECASE)


def plain_columns(definition: HostDefinition) -> list[int]:
    """One for each combination of types, where these are modelled and no format rearranges a tensor."""
    ports = [port for port in (*definition.inputs, *definition.outputs) if port.types]
    columns: dict[tuple[str, ...], int] = {}
    for column in range(definition.columns):
        if all(is_modelled(port.types[column]) and port.formats[column] in PLAIN_FORMATS for port in ports):
            columns.setdefault(tuple(port.types[column] for port in ports), column)
    return list(columns.values())


def type_number(type: str) -> int:
    return next((number for number, code in CODE_BY_NUMBER.items() if code == CODE_BY_NAME.get(type)), 0)


class Guesser:
    def __init__(self, code: HostCode) -> None:
        self._code, self._definition = code, code.definition
        self.infers = code.definition.infers_shapes or all(port.shaped_like for port in code.definition.outputs)
        self._refusals = 0
        self.refusal = "it declares no types and formats that are modelled"

    def sketches(self) -> list[Sketch]:
        """For the first types that the host code takes: each rank, with and without what is optional."""
        kinds = {port.kind for port in self._definition.inputs}
        for column in plain_columns(self._definition)[:3]:
            choices = itertools.product(
                _SHAPES, (True, False)[: 1 + ("optional" in kinds)], _LIST_LENGTHS[: 1 + ("dynamic" in kinds)]
            )
            found: list[Sketch] = []
            for shapes, has_optional, count in choices:
                tries = (each for shape in shapes for each in self._accepted(column, shape, has_optional, count))
                found += itertools.islice(tries, 1)
            if found:
                return [
                    other for sketch in self._of_likely_ranks(found) for other in (sketch, *self._broadcasts(sketch))
                ]
        return []

    def _of_likely_ranks(self, found: list[Sketch]) -> list[Sketch]:
        """Host code may be written for one rank and never check it. It then overlooks the axes beyond."""
        overlooked = {_rank(sketch) for sketch in found if not self._minds_every_axis(sketch)}
        ranks = sorted({_rank(sketch) for sketch in found} - overlooked)
        if not ranks:
            ranks = sorted(overlooked)
        elif max(overlooked, default=0) > ranks[-1]:
            ranks = ranks[-1:]
        elif ranks[:2] == [1, 2] and not self._takes_vectors(next(each for each in found if _rank(each) == 1)):
            ranks = ranks[1:]
        return [sketch for sketch in found if _rank(sketch) in ranks[:_MOST_RANKS]]

    def _minds_every_axis(self, sketch: Sketch) -> bool:
        own = self._tiling(sketch, lambda shape: shape)
        lengths = sketch.data[0].shape if sketch.data else ()
        return all(self._tiling(sketch, partial(_stretched, length)) != own for length in lengths)

    def _takes_vectors(self, sketch: Sketch) -> bool:
        """Whether it tiles one as it does a single row or column, and so does not read an axis that is not there."""
        as_matrices = self._tiling(sketch, lambda shape: (1, *shape)), self._tiling(sketch, lambda shape: (*shape, 1))
        return self._tiling(sketch, lambda shape: shape) in as_matrices or as_matrices == (None, None)

    def _tiling(self, sketch: Sketch, change: Callable[[TensorShape], TensorShape]) -> HostTiling | None:
        def side(ports: Side) -> Side:
            return tuple(tuple(t if t.values else replace(t, shape=change(t.shape)) for t in own) for own in ports)

        other = replace(sketch, inputs=side(sketch.inputs), outputs=side(sketch.outputs))
        try:
            return tiled(self._code, inferred(self._code, other) if self.infers else other)
        except (UsageError, KernelError):
            return None

    def _accepted(self, column: int, shape: TensorShape, has_optional: bool, count: int) -> Iterator[Sketch]:
        ports = [port for port in self._definition.inputs if has_optional or port.kind != "optional"]
        others = [port.name for port in ports if not _is_parameter(port)][1:]
        for place, layout in enumerate(itertools.islice(_layouts(shape, len(others)), _MOST_LAYOUTS)):
            if self._refusals >= _MOST_REFUSALS:
                return
            shapes = dict(zip(others, layout, strict=True))
            inputs = tuple(
                self._input(port, column, shapes.get(port.name, shape), shape, count) if port in ports else ()
                for port in self._definition.inputs
            )
            outputs = tuple(
                (_tensor(port, column, shape),) * (count if port.kind == "dynamic" else 1)
                for port in self._definition.outputs
            )
            sketch = Sketch(inputs, outputs, self._attrs(shape, count, outputs))
            try:
                sketch = inferred(self._code, sketch) if self.infers else sketch
                tiled(self._code, sketch)
            except (UsageError, KernelError) as error:
                self.refusal = str(error) if (shape, place) == (_SHAPES[0][0], 0) else self.refusal
                self._refusals += _MOST_REFUSALS // 8 if isinstance(error, KernelError) else 1  # a hang is slow
                continue
            yield self._with_guesses_marked(sketch, others)

    def _input(
        self, port: HostPort, column: int, shape: TensorShape, lead: TensorShape, count: int
    ) -> tuple[SketchTensor, ...]:
        tensor = _tensor(port, column, shape)
        if _is_parameter(port):
            values = _numbers_for(port.name, lead)
            own = (len(lead), 2) if "pad" in port.name.lower() and len(values) > 1 else (len(values),)
            tensor = replace(tensor, shape=own, values=tuple(values))
        elif is_index_port(port) and len(self._definition.inputs) > 1:
            tensor = replace(tensor, bounds=(0, 0))  # in range for any length
        return (tensor,) * (count if port.kind == "dynamic" else 1)

    def _attrs(self, shape: TensorShape, count: int, outputs: Side) -> dict[str, Any]:
        attrs = {}
        for attribute in self._definition.attributes:
            if attribute.kind == "int" and TYPE_ATTRIBUTE.fullmatch(attribute.name) and outputs:
                attrs[attribute.name] = type_number(outputs[0][0].type)
            elif attribute.kind == "int" and attribute.name in ("N", "n", "num", "num_split"):
                attrs[attribute.name] = count
            elif attribute.kind == "int" and attribute.default == 0 and _COUNT.fullmatch(attribute.name):
                attrs[attribute.name] = 1  # a required attribute often has 0 in place of a default
            else:
                attrs[attribute.name] = _required(attribute, shape) if attribute.default is None else attribute.default
        return attrs

    def _with_guesses_marked(self, sketch: Sketch, others: Sequence[str]) -> Sketch:
        """Host code that takes a senseless shape for an input says nothing by taking ours."""
        guessed = set()
        for place, port in enumerate(() if self.infers else self._definition.outputs):
            senseless = replace(sketch, outputs=_with_shapes(sketch.outputs, {place: _SENSELESS}))
            if accepted(self._code, senseless, infers=False):
                guessed.add(port.name)
        for place, (port, own) in enumerate(zip(self._definition.inputs, sketch.inputs, strict=True)):
            has_made_up_values = _is_parameter(port) and not AXIS.fullmatch(port.name)
            has_made_up_values |= port.name in others and own[0].size == 1  # a scalar may have to be one of a few
            is_made_up = bool(own) and (own[0].bounds == (0, 0) or has_made_up_values)
            senseless = _reshaped(sketch, {place: _SENSELESS})
            if is_made_up or (port.name in others and accepted(self._code, senseless, self.infers)):
                guessed.add(port.name)
        return replace(sketch, guessed=frozenset(guessed))

    def _broadcasts(self, sketch: Sketch) -> Iterator[Sketch]:
        """Only where InferShape shows that it broadcasts: each input in turn is the smaller, and the result stays."""
        places = [place for place, own in enumerate(sketch.inputs) if len(own) == 1 and own[0].values is None]
        shapes = {sketch.inputs[place][0].shape for place in places}
        if not self.infers or len(places) < 2 or len(shapes) > 1 or len(shape := shapes.pop()) not in (2, 3):
            return
        first, second = places[:2]
        row, column = (1,) * (len(shape) - 1) + shape[-1:], (*shape[:-1], 1)
        crossed = accepted(self._code, _reshaped(sketch, {first: column, second: row} | dict.fromkeys(places[2:], row)))
        if not crossed or crossed.outputs != sketch.outputs or sketch.guessed:
            return
        yield crossed
        middle = (shape[0], *(1,) * (len(shape) - 2), shape[-1])
        for smaller in dict.fromkeys((row, column, middle, (1,))):
            for place in (second, first):
                other = smaller != shape and accepted(self._code, _reshaped(sketch, {place: smaller}))
                if other and other.outputs == sketch.outputs:
                    yield other


def _rank(sketch: Sketch) -> int:
    return len(sketch.data[0].shape) if sketch.data else 0


def _stretched(length: int, shape: TensorShape) -> TensorShape:
    return tuple(5 * each if each == length else each for each in shape)


def _layouts(shape: TensorShape, count: int) -> Iterator[tuple[TensorShape, ...]]:
    """Shapes for the inputs after the first. All alike comes first."""
    kinds = list(dict.fromkeys((shape, shape[-1:], (1,), shape[:1], (*shape[:-1], 1), (shape[-1], _OTHER_LENGTH))))
    alike = ((shape,) * same + (kind,) * (count - same) for same in range(count + 1) for kind in kinds)
    mixed = itertools.islice(itertools.product(kinds, repeat=count), _MOST_LAYOUTS)
    return iter(dict.fromkeys(itertools.chain(alike, mixed)))


def _reshaped(sketch: Sketch, shapes: dict[int, TensorShape]) -> Sketch:
    return replace(sketch, inputs=_with_shapes(sketch.inputs, shapes))


def _with_shapes(side: Side, shapes: dict[int, TensorShape]) -> Side:
    return tuple(tuple(replace(t, shape=shapes.get(at, t.shape)) for t in own) for at, own in enumerate(side))


def _tensor(port: HostPort, column: int, shape: TensorShape) -> SketchTensor:
    type = port.types[column] if port.types else "float32"
    return SketchTensor(shape, type, port.formats[column] if port.formats else "ND", safe_bounds(type))


def _is_parameter(port: HostPort) -> bool:
    return port.needs_values or is_index_port(port) and AXIS.fullmatch(port.name) is not None


def _numbers_for(name: str, shape: TensorShape) -> list[int]:
    """The mildest values that the name suggests."""
    rank = len(shape)
    by_name = {
        AXIS.pattern: [rank - 1],
        r".*perm.*": list(reversed(range(rank))),
        r".*shape|size|ends?": list(shape),
        r"begin|starts?|offsets": [0] * rank,
        r"strides|steps|multiples|repeats": [1] * rank,
        r"pad(ding)?s": [0, 1] * rank,
    }
    return next((values for pattern, values in by_name.items() if re.fullmatch(pattern, name, re.IGNORECASE)), [1])


def _required(attribute: HostAttribute, shape: TensorShape) -> Any:
    if attribute.kind == "list int":
        return _numbers_for(attribute.name, shape)
    if attribute.kind == "int":
        return len(shape) - 1 if AXIS.fullmatch(attribute.name) else 1
    return {"bool": False, "float": 0.5, "string": ""}.get(attribute.kind, [])
