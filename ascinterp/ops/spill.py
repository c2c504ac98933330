"""TPipe's spill buffer: copies to and from a workspace that bring their own synchronisation."""

import math
from typing import Any

from ascinterp.machine.core import Core
from ascinterp.machine.memory import Tensor
from ascinterp.ops.copy import copy_blocks, copy_count
from ascinterp.ops.own_order import order_after, order_before
from ascinterp.ops.registry import op
from ascinterp.ops.tensor import Shaped, index
from ascinterp.spec.chips import BLOCK_BYTES


class Spill:
    def __init__(self, core: Core) -> None:
        self.workspace: Tensor | None = None
        self.size = 0


@op("spill.InitSpmBuffer")
def init(core: Core, workspace: Tensor, bytes: int) -> None:
    state = core.state(Spill)
    state.workspace, state.size = workspace, bytes


def _check_size(core: Core, end: int) -> None:
    if end > (size := core.state(Spill).size):
        message = f"the copy ends {end:,} bytes into the spill buffer, which InitSpmBuffer gave {size:,}"
        help = "its size is in bytes; counts and offsets are in elements"
        core.report("out-of-bounds", message, exemption="only-the-manual", help=help)


@op("spill.WriteSpmBuffer", "spill.ReadSpmBuffer")
def spill(core: Core, op: str, tensor: Tensor, offset: int, count: int = 0, params: Any = None) -> None:
    workspace = core.state(Spill).workspace
    if workspace is None:
        raise core.fault("bad-argument", f"{op} has no workspace", help="call InitSpmBuffer first")
    if core.kind != "vector":
        return
    place = index(core, Tensor(workspace.buffer, workspace.offset, 0, tensor.dtype), offset)
    dst, src = (place, tensor) if op == "WriteSpmBuffer" else (tensor, place)
    order_before(core, f"spill.{op}")
    start = place.offset - workspace.offset
    if params:
        gap = params.dstStride if op == "WriteSpmBuffer" else params.srcStride
        _check_size(core, start + (params.blockCount * (params.blockLen + gap) - gap) * BLOCK_BYTES)
        copy_blocks(core, dst, src, params)
    else:
        if not count and isinstance(tensor, Shaped):
            count = math.prod(tensor.info.shape[: tensor.info.shapeDim])
        _check_size(core, start + count * tensor.dtype.bits // 8)
        copy_count(core, dst, src, count)
    order_after(core, f"spill.{op}")
