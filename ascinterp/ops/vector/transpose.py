"""Transposes and interleaves."""

from collections.abc import Callable, Sequence
from math import prod
from operator import index
from typing import Any

import numpy as np

from ascinterp.machine.core import Core
from ascinterp.machine.dtypes import DTYPES, Array, DType
from ascinterp.machine.instructions import Outline
from ascinterp.machine.memory import Address, Tensor
from ascinterp.machine.pipe import Pipe
from ascinterp.machine.region import Region
from ascinterp.machine.tape import repeatable
from ascinterp.ops.registry import NotModelled, op
from ascinterp.ops.vector.lanes import whole_repeats
from ascinterp.ops.vector.masks import lanes_for
from ascinterp.ops.vector.operands import Operand, check_tensor, issue, leading
from ascinterp.ops.vector.overlap import check_in_place
from ascinterp.ops.vector.stages import issue_stages, rearranging
from ascinterp.spec.chips import BLOCK_BYTES, REGISTER_BYTES

ROWS = 16


@op("vector.Transpose")
def transpose(core: Core, dst: Tensor, src: Tensor, destroyed: Sequence[Region], params: Any = None) -> None:
    kind = params.transposeType if params else "TRANSPOSE_ND2ND_B16"
    if core.kind == "cube" or kind == "TRANSPOSE_TYPE_NONE":
        return
    dtype = src.dtype if src.dtype.bits > 4 else DTYPES["uint8"]
    if kind == "TRANSPOSE_ND2ND_B16":
        shape = 1, ROWS, ROWS
    elif kind in ("TRANSPOSE_NCHW2NHWC", "TRANSPOSE_NHWC2NCHW"):
        channels, plane = index(params.cSize), index(params.hSize) * index(params.wSize)
        shape = (params.nSize, channels, plane) if kind == "TRANSPOSE_NCHW2NHWC" else (params.nSize, plane, channels)
    else:
        raise NotModelled(f"Transpose of the kind {kind}")
    if not (count := prod(shape)):
        return
    target, origin = leading(core, dst, "dst", count, dtype), leading(core, src, "src", count, dtype)
    run = rearranging(target, origin, lambda a: a.reshape(shape).mT.flatten())
    issue_stages(core, Outline(("Gather", "Store")), dtype, target.layout.lanes.repeats, run, destroyed)


@repeatable
def _rearrange(pipe: Pipe, targets: list[Operand], origins: list[Operand], arrange: Callable[[Array], Array]) -> None:
    """`arrange` takes a row for each origin, and gives one for each target."""
    loaded = [origin.load(pipe) for origin in origins]
    results = arrange(np.stack([values for values, _ in loaded]))
    all_tags = None
    if any(tags is not None for _, tags in loaded):
        all_tags = arrange(np.stack([np.zeros(a.size, np.uint8) if tags is None else tags for a, tags in loaded]))
    for row, target in enumerate(targets):
        target.store(pipe, results[row], None if all_tags is None else all_tags[row])


@op("vector.TransDataTo5HD")
def transpose_blocks(core: Core, Element: DType, dst: Any, src: Any, params: Any) -> None:
    """Sixteen blocks in, sixteen out. Of 8-bit elements, one half of each block takes part."""
    repeats = params.repeatTimes
    if core.kind == "cube" or not repeats:
        return
    width = min(ROWS, BLOCK_BYTES // Element.size)
    lanes = whole_repeats(repeats, width)

    def rows(role: str, given: list[Any], stride: int, upper: bool) -> list[Operand]:
        if len(given) < ROWS:
            raise core.fault("out-of-bounds", f"TransDataTo5HD needs 16 addresses for {role}, but has {len(given)}")
        # A lone repeat starts one stride in.
        skip = (stride * BLOCK_BYTES if repeats == 1 else 0) + (ROWS if upper and Element.size == 1 else 0)
        tensors = [_as_tensor(core, each, Element) for each in given[:ROWS]]
        for tensor in tensors:
            check_tensor(core, tensor, role)
        moved = [Tensor(tensor.buffer, tensor.offset + skip, 0, Element) for tensor in tensors]
        return [Operand(core, each, role, lanes, (BLOCK_BYTES, stride * BLOCK_BYTES)) for each in moved]

    def arrange(values: Array) -> Array:
        turned = values.reshape(ROWS, repeats, width).transpose(1, 2, 0).reshape(repeats, ROWS, width)
        return turned.transpose(1, 0, 2).reshape(ROWS, -1)

    def run(pipe: Pipe) -> None:
        targets = rows("dst", _address_list(pipe, dst, "dst"), params.dstRepStride, params.dstHighHalf)
        origins = rows("src", _address_list(pipe, src, "src"), params.srcRepStride, params.srcHighHalf)
        if repeats > 1 and max(each.region.high for each in targets) > min(each.region.low for each in origins):
            for target in targets:
                check_in_place(core, target, *[each for each in origins if each.region.overlap(target.region)])
        _rearrange(pipe, targets, origins, arrange)

    loops = repeats * ROWS * BLOCK_BYTES // REGISTER_BYTES
    issue(core, Outline(("Gather", "Store")), Element, loops, run)


def _address_list(pipe: Pipe, given: Any, role: str) -> list[Any]:
    if not isinstance(given, Tensor):
        return list(given)
    addresses, tags = leading(pipe.core, given, role, ROWS).load(pipe)
    if tags is not None:
        pipe.core.use_undefined(int(tags.max()), "an address")
    return list(addresses.tolist())


def _as_tensor(core: Core, row: Any, dtype: DType) -> Any:
    if row is None or isinstance(row, Tensor):
        return row
    if isinstance(row, Address):
        return Tensor(row.buffer, row.offset, 0, dtype)
    return Tensor(core.memory("UB").whole, index(row), 0, dtype)


@op("vector.Interleave", "vector.DeInterleave")
def interleave(core: Core, op: str, dst0: Tensor, dst1: Tensor, src0: Tensor, count: int, src1: Any = None) -> None:
    if not (lanes := lanes_for(core, src0, count)):
        return
    origins = [Operand(core, tensor, role, lanes) for role, tensor in (("src0", src0), ("src1", src1)) if tensor]
    each = count * len(origins) // 2
    targets = [leading(core, dst0, "dst0", each), leading(core, dst1, "dst1", each)]

    def arrange(values: Array) -> Array:
        return values.T.reshape(2, -1) if op == "Interleave" else values.reshape(-1, 2).T

    instructions = ("Load", "Load", op, "Store", "Store")
    issue(core, instructions, src0.dtype, targets[0].layout.lanes.repeats, _rearrange, targets, origins, arrange)
