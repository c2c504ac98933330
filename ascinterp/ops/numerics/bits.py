"""Bitwise instructions on lanes that are only partly written, as packed comparison results often are.

Tags are per byte, which is too coarse for a mask followed by a shift. But an undefined byte may hold any value, so
these instructions leave in it the bits that are in doubt. Zero, which is what unwritten memory holds, means all eight.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from ascinterp.machine.dtypes import Array

BITWISE = ("Not", "And", "Or", "Xor", "ShiftLeft", "ShiftRight")
FULL = np.uint8(0xFF)
_DECIDED_BY = {"And": 0, "Or": 0xFF}  # a defined byte that makes the other operand's irrelevant


class Bitwise(partial[Array]):
    """Called, it is the instruction."""

    name: str

    def with_tags(self, values: Sequence[Array], tags: Sequence[Array]) -> tuple[Array, Array]:
        """The result and a tag for each of its bytes. Operands have lanes, and tags bytes, along their last axis."""
        marks = [each.reshape(*lanes.shape, -1) for each, lanes in zip(tags, values, strict=True)]
        data = [_bytes(lanes) for lanes in values]
        data = [np.where((mark != 0) & (each == 0), FULL, each) for mark, each in zip(marks, data, strict=True)]
        operands = [_lanes(each, like) for each, like in zip(data, values, strict=True)]
        result = self(*operands)
        if self.name.startswith("Shift"):
            after = self._shifted(operands[0], operands[1], marks[0], marks[1])
        else:
            after = np.maximum(marks[0], marks[-1])
            if self.name in _DECIDED_BY:
                for mark, each in zip(marks, data, strict=True):
                    after = after * ((mark != 0) | (each != _DECIDED_BY[self.name]))
            else:
                result = _lanes(np.where(after != 0, FULL, _bytes(result)), result)
        return result, after.reshape(*result.shape[:-1], -1)

    def _shifted(self, a: Array, count: Array, marks: Array, count_marks: Array) -> Array:
        undefined = _lanes((marks != 0) * FULL, a)
        reached, written, doubtful = (_bytes(self(bits, count)) != 0 for bits in (undefined, ~undefined, a & undefined))
        after = (doubtful | reached & ~written) * marks.max(axis=-1, keepdims=True)
        return np.asarray(np.maximum(after, count_marks.max(axis=-1, keepdims=True)))


def bitwise(name: str, compute: Callable[..., Array]) -> Bitwise:
    instruction = Bitwise(compute)
    instruction.name = name
    return instruction


def _bytes(lanes: Array) -> Array:
    return np.ascontiguousarray(lanes)[..., None].view(np.uint8)


def _lanes(data: Array, like: Array) -> Array:
    return data.view(like.dtype)[..., 0]
