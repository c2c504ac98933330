"""The counter-based random numbers of Salmon, Moraes, Dror and Shaw (2011): Philox with four words of 32 bits."""

from operator import index
from typing import Any

import numpy as np

from ascinterp.machine.core import Core
from ascinterp.machine.dtypes import Array
from ascinterp.machine.instructions import Outline
from ascinterp.machine.memory import Tensor
from ascinterp.machine.pipe import Pipe
from ascinterp.ops.registry import op
from ascinterp.ops.vector.masks import lanes_for
from ascinterp.ops.vector.operands import Operand, issue

_MULTIPLIERS = (np.uint64(0xD2511F53), np.uint64(0xCD9E8D57))
_KEY_STEPS = (0x9E3779B9, 0xBB67AE85)
_WORD, _BITS = np.uint64(0xFFFFFFFF), np.uint64(32)


@op("vector.PhiloxRandom")
def philox(
    core: Core, Rounds: int, dst: Tensor, key: list[int], counter: list[int] | None, count: int = 0, params: Any = None
) -> None:
    """Each value of the counter gives four numbers. Rows lie end to end, and `stride` numbers apart in the stream."""
    stride, rows, columns = map(index, params) if params else (0, 1, index(count))
    if not (lanes := lanes_for(core, dst, rows * columns)):
        return
    target = Operand(core, dst, "dst", lanes)
    steps = np.add.outer(np.arange(rows) * (stride // 4), np.arange(-(-columns // 4))).astype(np.uint64).ravel()
    words = _words([*map(index, key[:2])], [*map(index, (counter or [0] * 4)[:4])], steps, Rounds)[: rows * columns]
    values = (words % (1 << 23)).astype(np.float32) / np.float32(1 << 23) if dst.dtype.kind == "float" else words

    def run(pipe: Pipe) -> None:
        target.store(pipe, values.view(dst.dtype.numpy))

    issue(core, Outline(("Store", *("Mul", "Xor") * Rounds)), dst.dtype, lanes.repeats, run)


def _words(key: list[int], counter: list[int], steps: Array, rounds: int) -> Array:
    state, carry = [], steps
    for word in counter:
        total = carry + np.uint64(word)
        state.append(total & _WORD)
        carry = total >> _BITS
    for done in range(rounds):
        keys = [np.uint64(part + done * step) & _WORD for part, step in zip(key, _KEY_STEPS, strict=True)]
        first, second = state[0] * _MULTIPLIERS[0], state[2] * _MULTIPLIERS[1]
        state = [
            second >> _BITS ^ state[1] ^ keys[0],
            second & _WORD,
            first >> _BITS ^ state[3] ^ keys[1],
            first & _WORD,
        ]
    return np.stack(state, axis=1).astype(np.uint32).ravel()
