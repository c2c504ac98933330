"""High-level calls on a matrix whose rows are padded to whole blocks: softmax, masks and quantisation."""

from collections.abc import Callable, Sequence
from operator import index
from typing import Any

import numpy as np

from ascinterp.machine.core import Core
from ascinterp.machine.dtypes import DTYPES, DType
from ascinterp.machine.memory import Tensor
from ascinterp.machine.pipe import Pipe
from ascinterp.machine.region import Region
from ascinterp.ops.numerics.casts import convert
from ascinterp.ops.numerics.elementwise import scalar
from ascinterp.ops.registry import NeedsCheckout, op
from ascinterp.ops.vector.library import exact, rounded
from ascinterp.ops.vector.masks import lanes_for
from ascinterp.ops.vector.matrix import Loaded, Matrix, issue_on_rows, over_rows
from ascinterp.ops.vector.operands import constant
from ascinterp.ops.vector.stages import Stages
from ascinterp.spec.chips import BLOCK_BYTES, whole_blocks

HALF, FLOAT = DTYPES["float16"], DTYPES["float32"]
_MANUAL = "only-the-manual"  # for limits on floats, which lint does not follow and rows do not state


def _loader(core: Core, given: Any, role: str, dtype: DType, *layout: int) -> Callable[[Pipe], Loaded]:
    """For an operand that is a tensor or a number."""
    if isinstance(given, Tensor):
        return Matrix(core, given, role, *layout).load
    values, tags = constant(given, dtype)
    return lambda pipe: (exact(values, dtype), np.zeros(1, np.uint8) if tags is None else tags)


@op(*(f"vector.{name}" for name in ("SoftMax", "SimpleSoftMax", "SoftmaxFlashV2", "SoftmaxGrad", "SoftmaxGradFront")))
def softmax(
    core: Core,
    op: str,
    dst: Tensor,
    src: Tensor,
    shape: Any,
    pitch: int,
    config: Any,
    isNZ: bool,
    isUpdate: bool,
    destroyed: Sequence[Region],
    sum: Any = None,
    max: Any = None,
    expMax: Any = None,
    inSum: Any = None,
    inMax: Any = None,
    grad: Any = None,
) -> None:
    if core.kind == "cube":
        return
    layout = rows, _, _ = _softmax_layout(core, src, shape, pitch, config, isNZ)
    is_bare = op == "SoftmaxFlashV2" and config.mode == "SOFTMAX_OUTPUT_WITHOUT_BRC"

    def statistic(tensor: Tensor, role: str) -> Matrix:
        """One value for each row, which fills a block."""
        return Matrix(core, tensor, role, rows, 1 if is_bare else BLOCK_BYTES // tensor.dtype.size)

    origin = Matrix(core, src, "src", *layout)
    target = statistic(dst, "dst") if op == "SoftmaxGradFront" else Matrix(core, dst, "dst", *layout)
    given = {"sum": sum, "max": max, **({"expMax": expMax, "inSum": inSum, "inMax": inMax} if isUpdate else {})}
    others = {role: statistic(tensor, role) for role, tensor in given.items() if tensor is not None}
    if grad is not None:
        others["grad"] = Matrix(core, grad, "grad", *layout)

    def first(pipe: Pipe, role: str) -> Loaded:
        values, tags = others[role].load(pipe)
        return values[:, :1], tags[:, :1]

    def gradient(pipe: Pipe) -> Stages:
        (y, y_tags), (dy, dy_tags) = origin.load(pipe), others["grad"].load(pipe)
        total = (dy * y).sum(axis=1, keepdims=True)
        yield
        target.store(pipe, total if op == "SoftmaxGradFront" else (dy - total) * y, over_rows(y_tags, dy_tags))

    def simple(pipe: Pipe) -> Stages:
        (x, tags), (total, sum_tags), (peak, max_tags) = origin.load(pipe), first(pipe, "sum"), first(pipe, "max")
        yield
        target.store(pipe, np.exp(x - peak) / total, np.maximum(tags, np.maximum(sum_tags, max_tags)))

    def whole(pipe: Pipe) -> Stages:
        x, x_tags = origin.load(pipe)
        peak, tags, carried = x.max(axis=1, keepdims=True), over_rows(x_tags), 0
        sum_tags = tags
        if isUpdate:
            (old_sum, old_tags), (old_peak, peak_tags) = first(pipe, "inSum"), first(pipe, "inMax")
            peak, tags = np.maximum(peak, old_peak), np.maximum(tags, peak_tags)
            carried, sum_tags = np.exp(old_peak - peak) * old_sum, np.maximum(tags, old_tags)
        powers = np.exp(x - peak)
        total = powers.sum(axis=1, keepdims=True) + carried
        yield
        if isUpdate:
            others["expMax"].store(pipe, np.exp(old_peak - peak), tags)
        target.store(pipe, powers / total if op == "SoftMax" else powers, tags)
        if others:
            others["sum"].store(pipe, total, sum_tags)
            others["max"].store(pipe, peak, tags)

    if grad is not None:
        issue_on_rows(core, origin, "Load Mul Add", gradient, destroyed)
    elif op == "SimpleSoftMax":
        issue_on_rows(core, origin, "Sub Exp Div", simple, destroyed)
    else:
        issue_on_rows(core, origin, "Max Sub Exp Add" + " Div" * (op == "SoftMax"), whole, destroyed)


def _softmax_layout(core: Core, src: Tensor, shape: Any, pitch: int, config: Any, is_nz: bool) -> tuple[int, int, int]:
    name, (_, width, rows, columns) = core.stack[0].callee, map(index, shape)
    if is_nz:
        raise NeedsCheckout(f"{name} in the NZ format")
    is_fixed = config.oriSrcM and config.oriSrcK
    if is_fixed and (config.oriSrcM, config.oriSrcK) != (rows, columns):
        raise NeedsCheckout(f"{name} with one shape in its SoftmaxConfig and another in its call")
    if not (config.isCheckTiling or is_fixed) and index(pitch) != width:
        raise NeedsCheckout(f"{name} with an unchecked tiling for another shape")
    lanes_for(core, src, rows * width)
    return rows, columns, width


@op("vector.SelectBytes")
def select_bytes(
    core: Core, dst: Tensor, src0: Any, src1: Any, mask: Tensor, info: Any, destroyed: Sequence[Region]
) -> None:
    """A zero chooses `src0`."""
    rows, columns, pitch = map(index, info)
    if not lanes_for(core, dst, rows * columns):
        return
    target, test = Matrix(core, dst, "dst", rows, columns), Matrix(core, mask, "mask", rows, columns, pitch)
    sides = [_loader(core, each, role, dst.dtype, rows, columns) for role, each in (("src0", src0), ("src1", src1))]

    def run(pipe: Pipe) -> Stages:
        (holds, doubts), (a, a_tags), (b, b_tags) = test.load(pipe), *(side(pipe) for side in sides)
        yield
        target.store(pipe, np.where(holds, b, a), np.maximum(doubts, np.where(holds, b_tags, a_tags)))

    issue_on_rows(core, target, "Load Compare Select", run, destroyed)


@op("vector.DropOut")
def drop_out(
    core: Core,
    dst: Tensor,
    src: Tensor,
    mask: Tensor,
    keepProb: float,
    info: Any,
    mode: int,
    destroyed: Sequence[Region],
) -> None:
    """Modes 1 and 2 have a byte of mask for each element, and 3 and 4 a bit. In 2 and 3 its rows have no gaps."""
    rows, columns, pitch = map(index, info)
    if not lanes_for(core, dst, rows * columns):
        return
    if not 0 < keepProb < 1:
        message = f"`keepProb` is {float(keepProb):g}, which is not within (0, 1)"
        core.report("bad-argument", message, exemption=_MANUAL)
    mode = mode or (1 if columns < pitch else 2 if columns == pitch else 3 if columns == 8 * pitch else 4)
    if mode in (2, 3):
        rows, columns, pitch = 1, rows * columns, 0
    target, origin = Matrix(core, dst, "dst", rows, columns), Matrix(core, src, "src", rows, columns)
    needed = columns if mode < 3 else -(-columns // 8)
    test = Matrix(core, mask, "mask", rows, needed, pitch)
    gain = exact(scalar(float(np.float32(1) / np.float32(keepProb)), dst.dtype), dst.dtype)

    def run(pipe: Pipe) -> Stages:
        (x, tags), (keeps, doubts) = origin.load(pipe), test.load(pipe)
        if mode < 3:
            kept = x * keeps
        else:
            keeps = np.unpackbits(keeps, axis=1, count=columns, bitorder="little")
            kept, tags, doubts = np.where(keeps, x, 0), tags * keeps, doubts.repeat(8, axis=1)[:, :columns]
        yield
        target.store(pipe, kept * gain, np.maximum(tags, doubts))

    issue_on_rows(core, target, "Load Select Mul", run, destroyed)


@op("vector.AscendQuant")
def quantise(
    core: Core,
    dst: Tensor,
    src: Tensor,
    scale: Any,
    offset: Any,
    fixedCount: int,
    fixedScales: int,
    destroyed: Sequence[Region],
    scaleCount: int | None = None,
    count: int | None = None,
) -> None:
    """Every step is in half, whatever the source's type."""
    count = columns = fixedCount or (src.count if count is None else index(count))
    if not lanes_for(core, src, count):
        return
    if isinstance(scale, Tensor):
        columns = fixedScales or (scale.count if scaleCount is None else index(scaleCount))
        if not columns or count % columns:  # the row cannot see counts that are the sizes of tensors
            raise core.fault("bad-argument", f"AscendQuant's count, {count}, is not a multiple of its {columns} scales")
    elif isinstance(scale, float) and abs(scale) > 65504:
        message = f"`scale` is {scale:g}, which is beyond the range of half"
        core.report("bad-argument", message, exemption=_MANUAL)
    target, origin = (Matrix(core, *each, count // columns, columns) for each in ((dst, "dst"), (src, "src")))
    factors = [_loader(core, each, role, FLOAT, 1, columns) for role, each in (("scale", scale), ("offset", offset))]

    def run(pipe: Pipe) -> Stages:
        (x, a, b), (x_tags, a_tags, b_tags) = zip(origin.load(pipe), *(each(pipe) for each in factors), strict=True)
        x, a, b = (convert(each, DTYPES["float64"], HALF) for each in (x, a, b))
        yield
        target.store(pipe, convert(x * a + b, HALF, dst.dtype), np.maximum(x_tags, np.maximum(a_tags, b_tags)))

    issue_on_rows(core, origin, "Mul Add Cast", run, destroyed)


@op("vector.AscendQuantRows")
def quantise_rows(
    core: Core,
    dst: Tensor,
    src: Tensor,
    scale: Tensor,
    offset: Any,
    params: Any,
    policy: str,
    hasOffset: bool,
    rounding: str,
    destroyed: Sequence[Region],
) -> None:
    """Each row has its own scale and offset. Every step is in their type."""
    if policy != "PER_TOKEN" or dst.dtype.name != "int8":
        raise NeedsCheckout(f"AscendQuant to {dst.dtype} with the policy {policy}")
    columns, dtype = index(params.n), scale.dtype
    rows = index(params.calCount) // columns
    if not lanes_for(core, src, rows * columns):
        return
    target, origin = Matrix(core, dst, "dst", rows, columns), Matrix(core, src, "src", rows, columns)
    factor = _loader(core, scale, "scale", dtype, rows, 1)
    shift = _loader(core, offset if hasOffset else 0.0, "offset", dtype, rows, 1)
    rounding = rounding if rounding in ("CAST_ROUND", "CAST_FLOOR", "CAST_CEIL", "CAST_TRUNC") else "CAST_RINT"

    def run(pipe: Pipe) -> Stages:
        (x, x_tags), (a, a_tags), (b, b_tags) = origin.load(pipe), factor(pipe), shift(pipe)
        shifted = rounded(exact(rounded(x * a, dtype), dtype) + b, dtype)
        yield
        result = convert(shifted, dtype, dst.dtype, rounding)
        target.store(pipe, result, np.maximum(x_tags, np.maximum(a_tags, b_tags)))

    issue_on_rows(core, origin, "Mul Add Cast", run, destroyed)


@op("vector.AscendDequant")
def dequantise(
    core: Core, dst: Tensor, src: Tensor, scale: Any, params: Any, mode: str, destroyed: Sequence[Region]
) -> None:
    """In float. A 64-bit scale holds one in its low half."""
    rows, pitch, columns = map(index, params)
    if not lanes_for(core, src, rows * pitch):
        return
    fills_blocks = columns * dst.dtype.size % BLOCK_BYTES == 0
    if mode == "DEQUANT_WITH_SINGLE_ROW" and rows == 1 and fills_blocks and pitch % columns == 0:
        rows, pitch = pitch // columns, columns
    origin, factor = Matrix(core, src, "src", rows, columns, pitch), _loader(core, scale, "scale", FLOAT, 1, columns)
    target = Matrix(core, dst, "dst", rows, columns, whole_blocks(pitch * dst.dtype.size) // dst.dtype.size)

    def run(pipe: Pipe) -> Stages:
        (x, tags), (a, a_tags) = origin.load(pipe), factor(pipe)
        a = a.astype(np.uint32).view(np.float32) if a.dtype == np.uint64 else a.astype(np.float32)
        yield
        target.store(pipe, (x.astype(np.float32) * a).astype(np.float64), np.maximum(tags, a_tags))

    issue_on_rows(core, origin, "Cast Mul Cast", run, destroyed)
