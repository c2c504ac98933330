"""What high-level calls on a matrix share. Its rows are padded to whole blocks."""

from collections.abc import Mapping, Sequence
from operator import index
from typing import Any

import numpy as np

from ascinterp.machine.core import Core
from ascinterp.machine.dtypes import Array
from ascinterp.machine.instructions import Outline
from ascinterp.machine.memory import Tensor
from ascinterp.machine.pipe import Pipe
from ascinterp.machine.region import Region
from ascinterp.machine.undefined import summed
from ascinterp.ops.registry import NeedsCheckout
from ascinterp.ops.vector.lanes import whole_repeats
from ascinterp.ops.vector.library import exact, rounded
from ascinterp.ops.vector.operands import Operand
from ascinterp.ops.vector.stages import Run, issue_stages
from ascinterp.spec.chips import BLOCK_BYTES

Loaded = tuple[Array, Array]  # values, and their tags


class Matrix:
    """The first `columns` elements of rows that are `pitch` elements apart."""

    def __init__(self, core: Core, tensor: Tensor, role: str, rows: int, columns: int, pitch: int = 0) -> None:
        self.dtype, self.shape, self.pitch = tensor.dtype, (rows, columns), pitch or columns
        strides = BLOCK_BYTES, self.pitch * tensor.dtype.size
        self._live = Operand(core, tensor, role, whole_repeats(rows, columns), strides)
        self._padded = Operand(core, tensor, role, whole_repeats(rows, self.pitch), strides)

    def load(self, pipe: Pipe) -> Loaded:
        values, tags = self.load_raw(pipe)
        return exact(values, self.dtype), tags

    def load_raw(self, pipe: Pipe) -> Loaded:
        values, tags = self._live.load(pipe)
        tags = np.zeros(values.size, np.uint8) if tags is None else tags
        return values.reshape(self.shape), tags.reshape(self.shape)

    def store_live(self, pipe: Pipe, values: Array, tags: Array) -> None:
        """Leaves what lies between the rows as it is."""
        marks = np.broadcast_to(tags, self.shape).ravel() if tags.any() else None
        self._live.store(pipe, rounded(values, self.dtype).ravel(), marks)

    def store(self, pipe: Pipe, values: Array, tags: Array) -> None:
        """The manual gives no value for what lies between the rows, so that becomes padding."""
        (rows, columns), core = self.shape, pipe.core
        result, marks = np.zeros((rows, self.pitch), self.dtype.numpy), np.zeros((rows, self.pitch), np.uint8)
        result[:, :columns], marks[:, :columns] = rounded(values, self.dtype), tags
        if columns < self.pitch:
            marks[:, columns:] = core.machine.origins.tag(
                f"the ends of the rows of {core.stack[0].callee}", core.stack, True
            )
        self._padded.store(pipe, result.ravel(), marks.ravel() if marks.any() else None)


def issue_on_rows(core: Core, like: Matrix, steps: str, run: Run, destroyed: Sequence[Region]) -> None:
    repeats = -(-like.shape[0] * like.pitch * like.dtype.size // 256)
    issue_stages(core, Outline(("Load", *steps.split(), "Store")), like.dtype, repeats, run, destroyed)


def over_rows(*tags: Array) -> Array:
    """The tag of a result that takes in the whole of each row."""
    return summed(np.maximum.reduce([each.max(axis=1, keepdims=True) for each in tags]))


def check_tiling(core: Core, tiling: Any, expected: Mapping[str, int]) -> None:
    """A tiling steers the library's steps, which a hand model does not take. So it must be the one for this call."""
    for field, value in expected.items():
        if (given := index(getattr(tiling, field))) != value:
            name = core.stack[0].callee
            raise NeedsCheckout(f"{name} with a tiling whose `{field}` is {given}, where this call needs {value},")
