"""Other element types and attributes for a good launch, as far as they can be changed without breaking it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from ascinterp.explore.guesses import TYPE_ATTRIBUTE, plain_columns, type_number
from ascinterp.explore.sketch import Side, Sketch, SketchTensor, accepted, is_float, is_index_port, safe_bounds
from ascinterp.explore.ties import AXIS, Ties, whole_numbers
from ascinterp.host_code import HostCode, HostPort

_MODE = re.compile(r".*(mode|algo|reduction|method|approximate|kind).*", re.IGNORECASE)
_NONSENSE = {"int": 7919, "string": "no such mode"}


def retyped(code: HostCode, sketch: Sketch) -> Iterator[Sketch]:
    """With each other combination of types that the operator declares."""
    definition = code.definition

    def tensor(port: HostPort, old: SketchTensor, column: int) -> SketchTensor:
        type = port.types[column] if port.types else old.type
        keeps_bounds = type == old.type or is_index_port(port)
        return replace(old, type=type, bounds=old.bounds if keeps_bounds else safe_bounds(type))

    def side(ports: Sequence[HostPort], old: Side, column: int) -> Side:
        return tuple(tuple(tensor(port, each, column) for each in own) for port, own in zip(ports, old, strict=True))

    for column in plain_columns(definition):
        inputs, outputs = (
            side(definition.inputs, sketch.inputs, column),
            side(definition.outputs, sketch.outputs, column),
        )
        cells = {name: text for name, text in sketch.cells.items() if "precision" not in name}
        other = replace(sketch, inputs=inputs, outputs=outputs, cells=cells)
        changed = [(old, new) for old, new in zip(sketch.tensors, other.tensors, strict=True) if old.type != new.type]
        if not changed or any(
            old.origin or old.values and is_float(old.type) != is_float(new.type) for old, new in changed
        ):
            continue
        named = [
            each.name for each in definition.attributes if each.kind == "int" and TYPE_ATTRIBUTE.fullmatch(each.name)
        ]
        has_fractions = any(isinstance(value, float) and not value.is_integer() for value in sketch.attrs.values())
        if has_fractions and not sketch.guessed and any(is_float(a.type) and not is_float(b.type) for a, b in changed):
            continue
        if named and outputs and outputs[0]:
            other = replace(other, attrs={**other.attrs, **dict.fromkeys(named, type_number(outputs[0][0].type))})
        yield other


def with_other_attributes(code: HostCode, ties: Ties, texts: Sequence[str]) -> Iterator[Sketch]:
    """`texts` are the strings in the host code. Where shapes differ, an attribute may say how they belong together."""
    sketch = ties.sketch
    shapes = {tensor.shape for tensor in sketch.data if tensor.size > 1}
    if not ties.infers or ties.has_parameters or len(shapes) > 1:
        return
    rank = len(next(iter(shapes), ()))
    changes = [_with_attribute(sketch, *each) for each in _attribute_values(code, sketch, rank, texts)]
    for place, (port, own) in enumerate(zip(code.definition.inputs, sketch.inputs, strict=True)):
        if own and own[0].values and AXIS.fullmatch(port.name):
            for axes in _axes(rank, len(own[0].values) > 1 or port.name.lower().endswith(("axes", "dims"))):
                tensor = replace(own[0], values=tuple(axes), shape=(len(axes),) if own[0].shape or axes[1:] else ())
                changes.append(replace(sketch, inputs=(*sketch.inputs[:place], (tensor,), *sketch.inputs[place + 1 :])))
    yield from filter(None, (accepted(code, other) for other in changes))


def _attribute_values(code: HostCode, sketch: Sketch, rank: int, texts: Sequence[str]) -> Iterator[tuple[str, Any]]:
    attributes = code.definition.attributes
    lists = sum(each.kind == "list int" for each in attributes)  # several may have to be of one length
    axes = sum(bool(AXIS.fullmatch(each.name)) for each in attributes)  # and several axes may have to differ
    for name, kind, default in ((each.name, each.kind, each.default) for each in attributes):
        value = sketch.attrs.get(name, default)
        if kind == "bool":
            yield name, not value
        elif AXIS.fullmatch(name) and axes == 1 and all(-rank <= n < rank for n in whole_numbers(value)):
            if kind == "int":
                yield from ((name, axis) for (axis,) in _axes(rank, False) if axis != value)
            elif kind == "list int" and lists == 1:
                yield from ((name, others) for others in _axes(rank, True) if others != value)
        elif kind in _NONSENSE and (kind == "string" and "format" not in name or _MODE.fullmatch(name)):
            is_checked = not accepted(code, _with_attribute(sketch, name, _NONSENSE[kind]))
            others: Sequence[Any] = texts if kind == "string" else range(5)
            yield from ((name, other) for other in others if is_checked and other != value)


def _axes(rank: int, several: bool) -> list[list[int]]:
    choices = [[axis] for axis in range(rank - 1)] + [[-1]] * bool(rank)
    if several and rank > 1:
        choices += [list(range(rank)), *[list(range(0, rank, 2))] * (rank > 2)]
    return choices


def _with_attribute(sketch: Sketch, name: str, value: Any) -> Sketch:
    return replace(sketch, attrs={**sketch.attrs, name: value})
