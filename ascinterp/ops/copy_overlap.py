"""The C API's copies whose rows on the chip start closer together than their length, as with a stride of 0."""

import numpy as np

from ascinterp.machine.core import Core
from ascinterp.machine.memory import Tensor
from ascinterp.machine.pipe import Pipe
from ascinterp.machine.region import Region
from ascinterp.ops.copy import CopyModes, issue
from ascinterp.ops.registry import NotModelled, op
from ascinterp.spec.chips import whole_blocks


@op("copy_overlap.Out")
def copy_out(core: Core, dst: Tensor, src: Tensor, rows: int, bytes: int, dstStride: int, srcStride: int) -> None:
    _refuse_loops(core)
    target = Region(dst.buffer, dst.offset, bytes, ((rows, dstStride),))
    issue(core, target, Region(src.buffer, src.offset, bytes, ((rows, srcStride),)))


@op("copy_overlap.In")
def copy_in(core: Core, dst: Tensor, src: Tensor, rows: int, bytes: int, dstStride: int, srcStride: int) -> None:
    """Rows land in no promised order, so only a byte that one row alone writes is defined."""
    _refuse_loops(core)
    target = Region(dst.buffer, dst.offset, (rows - 1) * dstStride + whole_blocks(bytes))
    source = Region(src.buffer, src.offset, bytes, ((rows, srcStride),))
    contested = f"the bytes of `{dst.buffer.name}` where the rows of {core.stack[0].callee} overlap"
    tag = core.machine.origins.tag(contested, core.stack, False)
    core.pipes["MTE2"].issue(_pile_up, target, source, rows, dstStride, tag)


def _refuse_loops(core: Core) -> None:
    if core.state(CopyModes).loops:
        raise NotModelled("a copy of overlapping rows inside the loops of SetLoopModePara")


def _pile_up(pipe: Pipe, target: Region, source: Region, rows: int, stride: int, contested: int) -> None:
    data, tags = pipe.read(source)
    data = data.reshape(rows, -1)
    tags = np.zeros_like(data) if tags is None else tags.reshape(rows, -1)
    piled, piled_tags = np.zeros(target.length, np.uint8), np.full(target.length, contested, np.uint8)
    for row in range(rows) if stride else [rows - 1]:
        start = row * stride
        piled[start : start + source.length] = data[row]
        first = 0 if row == 0 else whole_blocks(source.length) - stride
        end = source.length if row == rows - 1 else stride
        piled_tags[start + first : start + max(first, end)] = tags[row, first : max(first, end)]
    pipe.write(target, piled, piled_tags)
