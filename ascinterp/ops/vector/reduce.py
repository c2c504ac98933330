"""Reductions of pairs, blocks, repeats and whole tensors, adding in the order that each chip does."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ascinterp.machine.core import Core
from ascinterp.machine.dtypes import DTYPES, Array, DType
from ascinterp.machine.instructions import Outline
from ascinterp.machine.memory import Tensor
from ascinterp.machine.numbers import UninitValue
from ascinterp.machine.pipe import Pipe
from ascinterp.machine.region import Region
from ascinterp.machine.tape import repeatable
from ascinterp.machine.undefined import summed
from ascinterp.ops.numerics.control import Control
from ascinterp.ops.numerics.elementwise import function
from ascinterp.ops.numerics.formats import bits_of
from ascinterp.ops.numerics.reductions import extreme, identity, tree_sum
from ascinterp.ops.own_order import order_after
from ascinterp.ops.registry import op
from ascinterp.ops.scratch import destroy
from ascinterp.ops.vector.lanes import Lanes, whole_repeats
from ascinterp.ops.vector.masks import Mask, MaskState, lanes_for
from ascinterp.ops.vector.operands import Operand, Tags, blocks, issue, leading
from ascinterp.ops.vector.overlap import check_in_place
from ascinterp.spec.chips import BLOCK_BYTES, REGISTER_BYTES


class LastResult:
    """What the latest reductions leave for scalar code: values, with their tag."""

    def __init__(self, core: Core) -> None:
        self.sum: tuple[Array, int] | None = None
        self.extreme: tuple[Array, int] | None = None
        self.is_extreme_plain = True  # its source had no gaps, and the mask was not a count


def _load_groups(pipe: Pipe, origin: Operand, kind: str, size: int) -> tuple[Array, Tags]:
    """Rows of `size` lanes, in which dead lanes change nothing, and the worst tag of each row."""
    lanes = origin.layout.lanes
    values, tags = origin.load(pipe)
    rows = lanes.spread(values, identity(kind.title(), origin.dtype)).reshape(-1, size)
    if tags is None:
        return rows, None
    worst = lanes.spread(tags).reshape(-1, size).max(axis=1)
    return rows, summed(worst) if size > 2 else worst  # a pair may be all padding


def _with_index(values: Array, index: Array) -> Array:
    """Pairs of a value and its index, which is stored as an integer of the same size."""
    return np.stack([bits_of(values), index.astype(bits_of(values).dtype)], axis=-1).view(values.dtype)


@op("vector.ReducePairElem", "vector.ReduceDataBlock")
def reduce_groups(
    core: Core,
    op: str,
    kind: str,
    dst: Tensor,
    src: Tensor,
    mask: Mask,
    repeats: int,
    dstStride: int,
    blockStride: int,
    repeatStride: int,
    isSetMask: bool,
) -> None:
    if not (lanes := lanes_for(core, src, None, mask, repeats, isSetMask)):
        return
    dtype = src.dtype
    origin = Operand(core, src, "src", lanes, blocks(blockStride, repeatStride))
    size = 2 if op == "ReducePairElem" else BLOCK_BYTES // dtype.size
    groups = lanes.width // size
    results = whole_repeats(lanes.repeats, groups)
    if core.chip.skips_dead_groups:
        live = sum(1 << group for group in range(groups) if (lanes.mask >> group * size) % (1 << size))
        results = Lanes(groups, lanes.repeats, live, -(-lanes.end // size))
    length = groups * dtype.size
    stride = dstStride * length
    target = Operand(core, dst, "dst", results, (BLOCK_BYTES, stride))
    check_in_place(core, target, origin)
    saturate = core.state(Control).arithmetic_saturates(dtype)

    @repeatable
    def reduce(pipe: Pipe) -> None:
        rows, tags = _load_groups(pipe, origin, kind, size)
        values = tree_sum(rows, dtype, saturate) if kind == "SUM" else extreme(kind.title(), rows, dtype, saturate)[0]
        target.store(pipe, results.pick(values), None if tags is None else results.pick(tags))

    issue(core, Outline(("Load", op, "Store")), dtype, lanes.repeats, reduce)


@op("vector.ReduceRepeat")
def reduce_repeats(
    core: Core,
    kind: str,
    dst: Tensor,
    src: Tensor,
    mask: Mask,
    repeats: int,
    dstStride: int,
    blockStride: int,
    repeatStride: int,
    isSetMask: bool,
    order: str = "ORDER_ONLY_VALUE",
) -> None:
    if not (lanes := lanes_for(core, src, None, mask, repeats, isSetMask)):
        return
    origin = Operand(core, src, "src", lanes, blocks(blockStride, repeatStride))
    order = "ORDER_ONLY_VALUE" if kind == "SUM" else order
    dtype = DTYPES["uint32"] if order == "ORDER_ONLY_INDEX" else dst.dtype
    each = 1 if "ONLY" in order else 2
    strides = BLOCK_BYTES, dstStride * each * dtype.size
    target = Operand(core, dst, "dst", whole_repeats(lanes.repeats, each), strides, dtype)
    check_in_place(core, target, origin)
    saturate = core.state(Control).arithmetic_saturates(dtype)
    if kind != "SUM":
        _note_extreme(core, origin)

    def reduce(pipe: Pipe) -> None:
        rows, tags = _load_groups(pipe, origin, kind, lanes.width)
        if kind == "SUM":
            values = tree_sum(rows.astype(dtype.numpy, copy=False), dtype, saturate)
        else:
            best, index = extreme(kind.title(), rows, src.dtype, saturate)
            pairs = _with_index(best, index)
            by_order = {"ORDER_VALUE_INDEX": pairs, "ORDER_INDEX_VALUE": pairs[:, ::-1], "ORDER_ONLY_VALUE": best}
            values = by_order.get(order, index.astype(np.uint32)).reshape(-1)
            if core.chip.reduces_through_scratch:
                overall = _overall(core, kind, rows, src.dtype, lanes.width, saturate)
                core.state(LastResult).extreme = overall, _worst(tags)
        target.store(pipe, values, None if tags is None else tags.repeat(each))

    operation = reduce if kind != "SUM" and core.chip.reduces_through_scratch else repeatable(reduce)  # see LastResult
    issue(core, Outline(("Load", "Reduce", "Store")), src.dtype, lanes.repeats, operation)


@op("vector.ReduceAll")
def reduce_all(
    core: Core,
    kind: str,
    dst: Tensor,
    src: Tensor,
    scratch: Tensor,
    count: int | None = None,
    mask: Mask = None,
    repeats: int = 1,
    repeatStride: int = 8,
    withIndex: bool = False,
    isSetMask: bool = True,
    destroyed: Sequence[Region] = (),
) -> None:
    if not (lanes := lanes_for(core, src, count, mask, repeats, isSetMask)):
        return
    dtype = src.dtype
    origin = Operand(core, src, "src", lanes, blocks(1, repeatStride))
    each = 2 if withIndex else 1
    target = leading(core, dst, "dst", each)
    method = _method(core, kind, dtype, lanes, is_count_form=count is not None)
    # dav-3510 numbers the lanes of a counted call without its gaps.
    is_gapless = core.chip.imitates_masks and core.state(MaskState).counter
    row_stride = lanes.width if is_gapless else repeatStride * BLOCK_BYTES // dtype.size
    in_rounds = core.chip.reduces_through_scratch
    # Where it goes in rounds, the rest of a count is reduced on its own afterwards.
    rows_kept = max(lanes.end // lanes.width, 1) if in_rounds and count is not None else lanes.repeats
    kept = rows_kept * (1 if kind == "SUM" else 2)
    partials = None
    if method == "tree" and (lanes.repeats > 1 or (in_rounds and not withIndex)):
        partials = leading(core, scratch, "scratch", kept)
    if kind != "SUM":
        _note_extreme(core, origin)
    saturate = core.state(Control).arithmetic_saturates(dtype)

    def reduce(pipe: Pipe) -> None:
        rows, tags = _load_groups(pipe, origin, kind, lanes.width)
        tag = _worst(tags)
        if kind == "SUM":
            values = _sum(rows, dtype, method, saturate)
            if count is not None:
                core.state(LastResult).sum = values, tag
        else:
            values = _overall(core, kind, rows, dtype, row_stride, saturate)
            core.state(LastResult).extreme = values, tag
        if partials:
            left = (
                tree_sum(rows, dtype, saturate) if kind == "SUM" else _with_index(*extreme(kind.title(), rows, dtype))
            )
            left_tags = None if tags is None else tags.repeat(left.size // tags.size)[:kept]
            partials.store(pipe, left.reshape(-1)[:kept], left_tags)
        destroy(pipe, destroyed)
        target.store(pipe, values[:each], np.array([tag], np.uint8) if tag else None)

    folds = method == "lanewise"
    instructions = ("Load", "Add" if kind == "SUM" else kind.title()) if folds else ("Load", "Reduce", "Store")
    issue(core, Outline(instructions), dtype, lanes.repeats, reduce)
    if _ends_in_scalar_code(core, kind, dtype, lanes, count is not None, withIndex):
        order_after(core, "vector.ReduceAll")


def _ends_in_scalar_code(
    core: Core, kind: str, dtype: DType, lanes: Lanes, is_count_form: bool, with_index: bool
) -> bool:
    """Such a call orders all later work after itself."""
    if kind == "SUM" and is_count_form:
        return dtype.kind == "float"
    if not core.chip.reduces_through_scratch:
        return False
    if kind == "SUM":
        return lanes.repeats <= lanes.width
    return lanes.repeats > 1 or not with_index


def _note_extreme(core: Core, origin: Operand) -> None:
    if core.chip.reduces_through_scratch:
        lanes, _, block_stride, repeat_stride = origin.layout
        has_gaps = block_stride != BLOCK_BYTES or (lanes.repeats > 1 and repeat_stride != REGISTER_BYTES)
        core.state(LastResult).is_extreme_plain = not has_gaps and not core.state(MaskState).counter


def _method(core: Core, kind: str, dtype: DType, lanes: Lanes, is_count_form: bool) -> str:
    """How repeats are combined: as a "tree" through the scratch space, "in order", or "lanewise" before reducing."""
    if core.chip.reduces_through_scratch:
        return "in order" if kind == "SUM" and is_count_form else "tree"
    is_counted = is_count_form or core.state(MaskState).counter
    return "lanewise" if kind != "SUM" or dtype.bits == 64 or (is_counted and lanes.repeats <= 4) else "tree"


def _sum(rows: Array, dtype: DType, method: str, saturate: bool) -> Array:
    width = rows.shape[1]
    if method == "lanewise":
        rows = tree_sum(_padded(rows, 4 if len(rows) <= 4 else 1).T, dtype, saturate)[None]
    sums = tree_sum(rows, dtype, saturate)
    if method == "in order":
        add, total = function("Add", dtype, saturate=saturate), sums[:1]
        if not saturate:
            return np.add.accumulate(sums)[-1:]
        for repeat in range(1, sums.size):
            total = add(total, sums[repeat : repeat + 1])
        return total
    while sums.size > 1:
        sums = tree_sum(_padded(sums, width).reshape(-1, width), dtype, saturate)
    return sums


def _padded(values: Array, multiple: int) -> Array:
    missing = -len(values) % multiple
    return np.concatenate([values, np.zeros((missing, *values.shape[1:]), values.dtype)]) if missing else values


def _overall(core: Core, kind: str, rows: Array, dtype: DType, row_stride: int, saturate: bool) -> Array:
    """The extreme of all rows, and its distance in elements from the start of the source."""
    if saturate and dtype.kind == "float":  # each repeat is reduced first, and one with a NaN gives 0
        rows = np.where(np.isnan(rows).any(axis=1, keepdims=True), rows.dtype.type(0), rows)
    best, position = extreme(kind.title(), rows.reshape(1, -1), dtype, saturate)
    if not core.chip.reduces_through_scratch and best[0] != best[0]:  # no lane is equal to a NaN
        return _with_index(best, np.array([-2])).reshape(-1)
    row, lane = np.divmod(position, rows.shape[1])
    return _with_index(best, row * row_stride + lane).reshape(-1)


def _worst(tags: Tags) -> int:
    return 0 if tags is None else int(tags.max())


@op("vector.LastSum", "vector.LastExtreme")
def last_result(core: Core, op: str, T: DType) -> Any:
    if core.kind == "cube":
        return 0.0 if op == "LastSum" else (0.0, 0.0)
    order_after(core, f"vector.{op}")
    state = core.state(LastResult)
    result = state.sum if op == "LastSum" else state.extreme
    if result is None:
        needed = "ReduceSum with a count" if op == "LastSum" else "reduction"
        raise core.fault("bad-argument", f"{core.stack[0].callee} has no earlier {needed} to take its result from")
    values, tag = result
    if values.dtype != T.numpy:
        raise core.fault(
            "bad-argument", f"{core.stack[0].callee} asks for a {T}, but the reduction was of {values.dtype}"
        )
    if op == "LastExtreme" and not state.is_extreme_plain:
        message = f"{core.stack[0].callee} is not for a reduction in counter mode, or with gaps in its source"
        core.report("bad-argument", message, exemption="only-the-manual", help="read the reduction's destination")
    numbers = tuple(UninitValue(number, tag) if tag else number for number in values.tolist())
    return numbers[0] if op == "LastSum" else numbers
