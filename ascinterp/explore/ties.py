"""Which lengths of one good launch may change, and with what. Host code often leaves such preconditions unchecked."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from ascinterp.errors import KernelError, UsageError
from ascinterp.explore.sketch import Side, Sketch, SketchTensor, TensorShape, inferred, is_index_port
from ascinterp.explore.sketch import accepted as host_accepted
from ascinterp.explore.space import Lengths
from ascinterp.host_code import HostCode

AXIS = re.compile(r"(\w+_)?(axis|axes|dims?|dimensions?)\d?", re.IGNORECASE)
_NO_LENGTH = re.compile(r".*(type|mode|mask|seed|format|layout|perm|algo|version).*|n", re.IGNORECASE)
_DIVISOR = re.compile(r".*(block|split|group|size|num|factor|head).*", re.IGNORECASE)


def whole_numbers(value: Any) -> list[int]:
    if isinstance(value, list | tuple):
        return [number for item in value for number in whole_numbers(item)]
    return [value] if type(value) is int else []


class Ties:
    """Equal lengths stay equal, a length of 1 stays 1, and no length falls below a number that may index it."""

    def __init__(self, code: HostCode, sketch: Sketch) -> None:
        self._code, self.sketch = code, sketch
        self.infers = self._infers_rightly()
        self._in_inputs = dict.fromkeys(n for tensor in sketch.data for n in tensor.shape if n > 1)
        self._in_outputs = dict.fromkeys(n for port in sketch.outputs for tensor in port for n in tensor.shape if n > 1)
        self._lead = next((tensor.shape for tensor in sketch.data if tensor.size > 1), ())
        self._numbers = dict(self._parameters())
        self._tied = {name: self._tied_places(numbers) for name, numbers in self._numbers.items()}
        self._loose = {
            name: [n for place, n in enumerate(numbers) if place not in self._tied[name]]
            for name, numbers in self._numbers.items()
        }
        self.start: Lengths = tuple(self._free_lengths())
        if not self._is_understood():
            self.start = ()

    @property
    def has_parameters(self) -> bool:
        """Whether some number may be a length or a position."""
        return any(self._numbers.values())

    def fitted(self, lengths: Lengths) -> Lengths:
        wanted = dict(zip(self.start, lengths, strict=True))
        made = {old: min(new, old) if self._lead else new for old, new in wanted.items() if old not in self._in_inputs}
        reaches = [*made.values(), *(abs(n) for loose in self._loose.values() for n in loose), *self._index_bounds()]
        floor = sum(sorted(reaches)[-2:]) + 1  # as for an offset and a size
        for old in wanted.keys() - made.keys():
            step = self._step(old)
            made[old] = -(-max(wanted[old], min(old, floor)) // step) * step
        return tuple(made[old] for old in self.start)

    def at(self, lengths: Lengths) -> Sketch:
        """Its outputs are right only if InferShape is not to be asked."""
        new = dict(zip(self.start, lengths, strict=True))

        def changed(name: str, value: Any) -> Any:
            if not self._tied.get(name):
                return value
            numbers = [new.get(n, n) if at in self._tied[name] else n for at, n in enumerate(self._numbers[name])]
            return type(value)(numbers) if isinstance(value, list | tuple) else numbers[0]

        def resized(name: str, tensor: SketchTensor) -> SketchTensor:
            if tensor.values is not None:
                return replace(tensor, values=changed(name, tensor.values))
            return replace(tensor, shape=tuple(new.get(n, n) for n in tensor.shape))

        ports = zip(self._code.definition.inputs, self.sketch.inputs, strict=True)
        inputs: Side = tuple(tuple(resized(port.name, tensor) for tensor in own) for port, own in ports)
        outputs: Side = tuple(tuple(resized("", tensor) for tensor in own) for own in self.sketch.outputs)
        attrs = {name: changed(name, value) for name, value in self.sketch.attrs.items()}
        return replace(self.sketch, inputs=inputs, outputs=outputs, attrs=attrs)

    def _infers_rightly(self) -> bool:
        try:
            found = inferred(self._code, self.sketch)
        except (UsageError, KernelError):
            return False
        return list(map(_squeezed, found.tensors)) == list(map(_squeezed, self.sketch.tensors))

    def _parameters(self) -> Iterator[tuple[str, list[int]]]:
        ports = zip(self._code.definition.inputs, self.sketch.inputs, strict=True)
        values: Mapping[str, Any] = {port.name: own[0].values for port, own in ports if own}
        rank = max((len(tensor.shape) for tensor in self.sketch.data), default=0)
        for name, value in {**values, **self.sketch.attrs}.items():
            numbers = whole_numbers(value)
            is_axis = AXIS.fullmatch(name) and self._lead and all(-rank - 1 <= n <= rank for n in numbers)
            is_flat = not isinstance(value, list | tuple) or len(value) == len(numbers)
            if not is_axis and not _NO_LENGTH.fullmatch(name):
                yield (name if is_flat else f"{name}[]"), numbers

    def _tied_places(self, numbers: list[int]) -> set[int]:
        """Those that spell a length of an output: a list axis by axis, and a lone number if no input has it."""
        if len(numbers) == 1 and numbers[0] not in self._in_inputs:
            return {0} if numbers[0] in self._in_outputs else set()
        shape = next((tensor.shape for port in self.sketch.outputs for tensor in port), ())
        if len(shape) != len(numbers) or len(numbers) == 1 and "shape" not in "".join(self._numbers):
            return set()
        spells_it = all(number in (length, -1) for number, length in zip(numbers, shape, strict=True))
        return {place for place, number in enumerate(numbers) if spells_it and number > 1}

    def _free_lengths(self) -> Iterator[int]:
        spelled = (self._numbers[name][place] for name, places in self._tied.items() for place in sorted(places))
        lengths = dict.fromkeys([*self._in_inputs, *spelled])
        held = {n for loose in self._loose.values() for n in loose}
        held |= {len(port) for port in self.sketch.outputs}
        is_derived = not self.infers and not self._in_outputs.keys() <= lengths.keys()
        for length in lengths:
            if length not in held and (not is_derived or self._is_everywhere(length)):
                yield length

    def _is_everywhere(self, length: int) -> bool:
        tensors = [*self.sketch.data, *(tensor for port in self.sketch.outputs for tensor in port)]
        return all(tensor.shape.count(length) == 1 for tensor in tensors if tensor.size > 1)

    def _is_understood(self) -> bool:
        """False if some length or number may be worked out from the others, as that of a packed mask is."""
        if any(tensor.origin for tensor in self.sketch.tensors):
            return False
        total = math.prod(self._lead)
        if total not in self._in_inputs and total > 8 and any(total in loose for loose in self._loose.values()):
            return False
        uses = Counter(n for tensor in self.sketch.data for n in set(tensor.shape))
        lone = [n for n in self._in_inputs if uses[n] == 1 and n not in self._lead and n not in self._in_outputs]
        return all(n in self.start and self._host_minds(n) for n in lone[:4])

    def _host_minds(self, length: int) -> bool:
        other = self.at(tuple(max(n // 2, 1) if n == length else n for n in self.start))
        found = host_accepted(self._code, other, self.infers)
        return found is None or list(map(_sizes, found.outputs)) != list(map(_sizes, self.sketch.outputs))

    def _index_bounds(self) -> Iterator[int]:
        for port, own in zip(self._code.definition.inputs, self.sketch.inputs, strict=True):
            if own and own[0].values is None and len(self.sketch.data) > 1 and is_index_port(port):
                yield int(max(map(abs, own[0].bounds), default=0))

    def _step(self, length: int) -> int:
        """A length that a block size divides stays a multiple of it."""
        divisors = (n for name, loose in self._loose.items() if _DIVISOR.fullmatch(name) for n in loose if n > 1)
        return math.lcm(*(n for n in divisors if length % n == 0))


def _squeezed(tensor: SketchTensor) -> TensorShape:
    return tuple(length for length in tensor.shape if length != 1)


def _sizes(port: tuple[SketchTensor, ...]) -> list[int]:
    return [tensor.size for tensor in port]
