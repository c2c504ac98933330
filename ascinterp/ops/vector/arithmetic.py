"""Calls that work lane by lane. Each is a short chain of the instructions in `numerics`."""

from collections.abc import Callable, Sequence
from functools import partial
from operator import index
from typing import Any

import numpy as np

from ascinterp.machine.core import Core
from ascinterp.machine.dtypes import DTYPES, Array, DType
from ascinterp.machine.memory import Tensor
from ascinterp.machine.pipe import Pipe
from ascinterp.machine.region import Region
from ascinterp.machine.tape import repeatable, stackable
from ascinterp.ops.numerics.bits import Bitwise
from ascinterp.ops.numerics.casts import convert, truncate
from ascinterp.ops.numerics.control import Control
from ascinterp.ops.numerics.elementwise import NEUTRAL, Compute, function, losing_payloads
from ascinterp.ops.registry import op
from ascinterp.ops.scratch import destroy
from ascinterp.ops.special import SpecialRegisters
from ascinterp.ops.vector.lanes import Lanes, whole_repeats
from ascinterp.ops.vector.masks import Mask, MaskState, lanes_for, live_lanes
from ascinterp.ops.vector.operands import (
    Constant,
    Operand,
    access_of,
    blocks,
    constant,
    issue,
    source,
    store,
    store_bits,
    strides_of,
    width_of,
    worst,
)
from ascinterp.ops.vector.overlap import check_apart, check_in_place, hazard, report_overlap, rewrites
from ascinterp.ops.vector.plain import issue_if_plain
from ascinterp.spec.table import rows_of

FLOAT32 = DTYPES["float32"]
RECIPES = {row.name.removeprefix("vector."): row for row in rows_of("vector") if row.steps}

# These may use their own results in later repeats, through their second source.
_ACCUMULATORS = ("Add", "Sub", "Mul", "Max", "Min", "AddRelu", "SubRelu")
_ACCUMULATED_TYPES = ("float16", "float32", "int32")


class _Chains(dict[Any, Compute]):
    """Each call's arithmetic, by types and modes, on this launch's chip."""

    def __init__(self, machine: object) -> None:
        super().__init__()


@op(*(f"vector.{name}" for name in RECIPES))
def lanewise(
    core: Core,
    op: str,
    dst: Tensor,
    src0: Any,
    src1: Any = None,
    count: int | None = None,
    mask: Mask = None,
    repeats: int = 1,
    params: Any = None,
    isSetMask: bool = True,
    algo: str = "INTRINSIC",
    rounding: str | None = None,
    scalarIndex: int | None = None,
    rounds: bool = False,
    destroyed: Sequence[Region] = (),
) -> None:
    if core.kind == "cube":
        return
    if op in ("And", "Or") and dst.dtype.bits == 32 and count is not None and not core.chip.has_wide_logic:
        dst, src0, src1 = (Tensor(each.buffer, each.offset, 0, DTYPES["uint16"]) for each in (dst, src0, src1))
    recipe = RECIPES[op]
    given = {"dst": dst, "src0": src0, "src1": src1}
    dtype = (src0 if isinstance(src0, Tensor) else src1).dtype
    lanes = live_lanes(core, width_of(dst.dtype, dtype), count, mask, repeats, isSetMask)
    if lanes is None:
        return
    rounding = rounding or ("CAST_ROUND" if op == "MulsCast" else "CAST_RINT")
    may_copy = src1.__class__ is not float or op not in NEUTRAL or src1 == NEUTRAL[op]
    compute = _chain(core, op, dst.dtype, dtype, algo, rounding, may_copy)
    if rounds and dtype.kind == "int" and src1:
        compute = partial(_shift_rounding, compute)
    if destroyed:
        core.pipes["V"].issue(destroy, destroyed)
        core.pipes["V"].barrier()
    if op == "Add" and src1.__class__ is int and src1 == 0 and _is_in_place(dst, src0, params):
        # It changes no byte, so it cannot race with a reader.
        target = Operand(core, dst, "dst", lanes, strides_of(params, "dst"))
        issue(core, recipe.steps, dtype, lanes.repeats, _read, target)
        return
    if op == "Mul" and dtype.kind in ("int", "uint") and src1.__class__ is int and src1 == 0:
        compute = _Clearing(compute)
    elif dst.dtype.bits == 4 or dtype.bits == 4:
        _check_pairs(core, lanes)
    elif params is None and scalarIndex is None and lanes.is_dense and not core.machine.settings.reference:
        inputs = list(map(given.__getitem__, recipe.reads))
        if issue_if_plain(core, recipe.steps, compute, lanes, dst, inputs, dtype):
            return
    target = Operand(core, dst, "dst", lanes, strides_of(params, "dst"))
    lone = None if scalarIndex is None else f"src{scalarIndex}"
    sources = [
        target
        if role == "dst" or (given[role] is dst and params is None and role != lone)
        else source(core, given[role], role, dtype, lanes, strides_of(params, role), role == lone)
        for role in recipe.reads
    ]
    run(core, op, recipe.steps, compute, target, sources)


@repeatable
def _read(pipe: Pipe, operand: Operand) -> None:
    operand.load(pipe)


def _is_in_place(dst: Tensor, src: Tensor, params: Any) -> bool:
    is_same_start = dst.buffer is src.buffer and dst.offset == src.offset
    return is_same_start and dst.dtype.kind == "int" and strides_of(params, "dst") == strides_of(params, "src0")


@op("vector.Duplicate")
def duplicate(
    core: Core,
    dst: Tensor,
    src0: Any,
    count: int | None = None,
    mask: Mask = None,
    repeats: int = 1,
    blockStride: int = 1,
    repeatStride: int = 8,
    isSetMask: bool = True,
) -> None:
    if lanes := lanes_for(core, dst, count, mask, repeats, isSetMask):
        dtype = dst.dtype if dst.dtype.bits > 4 else DTYPES["uint8"]  # the scalar and the count are then of pairs
        target = Operand(core, dst, "dst", lanes, blocks(blockStride, repeatStride), dtype)
        value = source(core, src0, "src0", dtype, lanes, None, is_scalar=True)
        size = lanes.live
        issue(core, ("Store",), dtype, lanes.repeats, apply, lambda one: one[:1].repeat(size), target, [value])


@op("vector.CreateVecIndex")
def create_index(
    core: Core,
    dst: Tensor,
    first: Any,
    count: int | None = None,
    mask: Mask = None,
    repeats: int = 1,
    blockStride: int = 1,
    repeatStride: int = 8,
) -> None:
    if lanes := lanes_for(core, dst, count, mask, repeats):
        dtype, positions = dst.dtype, lanes.positions()
        target = Operand(core, dst, "dst", lanes, blocks(blockStride, repeatStride))
        inputs = [constant(first, dtype)]
        issue(
            core,
            ("Store", "Add"),
            dtype,
            lanes.repeats,
            apply,
            lambda a: (positions + a).astype(a.dtype),
            target,
            inputs,
        )


@op("vector.Copy")
def copy(
    core: Core,
    dst: Tensor,
    src0: Tensor,
    count: int | None = None,
    mask: Mask = None,
    repeats: int = 1,
    params: Any = None,
    isSetMask: bool = True,
) -> None:
    lanes = lanes_for(core, dst, count, mask, repeats, isSetMask)
    if lanes and params and core.state(MaskState).counter:  # here alone, the counter is the length of each repeat
        lanes = whole_repeats(index(repeats), lanes.end)
    if not lanes or not lanes.end:
        return
    target_strides = source_strides = None
    if params:
        target_strides = blocks(params.dstStride, params.dstRepeatSize)
        source_strides = blocks(params.srcStride, params.srcRepeatSize)
    target, origin = (
        Operand(core, dst, "dst", lanes, target_strides),
        Operand(core, src0, "src0", lanes, source_strides),
    )
    run(core, "Copy", (), np.copy, target, [origin])


@op("vector.Mull")
def multiply_long(core: Core, dst0: Tensor, dst1: Tensor, src0: Tensor, src1: Tensor, count: int) -> None:
    if not (lanes := lanes_for(core, dst0, count)):
        return
    given = {"dst0": dst0, "dst1": dst1, "src0": src0, "src1": src1}
    low, high, left, right = (Operand(core, tensor, role, lanes) for role, tensor in given.items())
    check_apart(core, low, high)
    for target in (low, high):
        check_in_place(core, target, left, right)

    def multiply(pipe: Pipe) -> None:
        (a, a_tags), (b, b_tags) = left.load(pipe), right.load(pipe)
        results = [function(name, dst0.dtype)(a, b) for name in ("Mul", "MulHigh")]
        for target, result in zip((low, high), results, strict=True):
            target.store(pipe, result, worst(a_tags, b_tags))

    issue(core, ("Load", "Load", "Mull", "Store", "Store"), dst0.dtype, lanes.repeats, multiply)


def run(
    core: Core, name: str, steps: Sequence[str], compute: Compute, target: Operand, sources: list[Operand | Constant]
) -> None:
    """Check how the operands overlap, and issue `target = compute(*sources)`."""
    lanes = target.layout.lanes
    in_turn = lanes.repeats > 1 and not target.is_one_piece and rewrites(target.layout)
    loads: tuple[str, ...] = ()
    for each in sources:
        if isinstance(each, Operand):
            loads += (access_of("Load", each.dtype.bits * lanes.width),)
            kind = None if each is target else hazard(target, each)
            if kind == "carried" and _may_accumulate(name, target, each):
                in_turn = True
                if target.dtype.name not in _ACCUMULATED_TYPES:
                    report_overlap(core, target, each, kind, exemption="only-the-manual")
            elif kind:
                report_overlap(core, target, each, kind)
    lines_up = all(each.layout.lanes == lanes for each in sources if isinstance(each, Operand))
    operation = _apply_in_turn if in_turn else _apply_lane_by_lane if lines_up else apply
    instructions = *loads, *steps, access_of("Store", target.dtype.bits * lanes.width)
    issue(core, instructions, target.dtype, lanes.repeats, operation, compute, target, sources)


class _Clearing(partial[Array]):
    """Multiplies integers by 0, so the result is known even where nothing wrote the source."""


def _may_accumulate(name: str, target: Operand, each: Operand) -> bool:
    stays = target.layout.repeat_stride == 0 or each.layout.repeat_stride == 0
    return name in _ACCUMULATORS and each.role == "src1" and stays


@repeatable
def apply(pipe: Pipe, compute: Compute, target: Operand, sources: list[Operand | Constant]) -> None:
    inputs, all_tags = [], None
    for each in sources:
        values, tags = each.load(pipe)
        inputs.append(values)
        if tags is not None and not isinstance(compute, _Clearing):
            all_tags = worst(all_tags, tags)
    if all_tags is not None and isinstance(compute, Bitwise):
        places = [each.region if isinstance(each, Operand) else each for each in sources]
        store_bits(pipe, target.region, compute, inputs, places)
    else:
        store(pipe, target.region, target.dtype, compute(*inputs), all_tags)


@stackable
def _apply_lane_by_lane(pipe: Pipe, compute: Compute, target: Operand, sources: list[Operand | Constant]) -> None:
    apply(pipe, compute, target, sources)


@repeatable
def _apply_in_turn(pipe: Pipe, compute: Compute, target: Operand, sources: list[Operand | Constant]) -> None:
    lanes = target.layout.lanes
    for repeat in range(lanes.repeats):
        parts = [
            each.only(pipe.core, repeat) if isinstance(each, Operand) and each.layout.lanes == lanes else each
            for each in sources
        ]
        apply(pipe, compute, target.only(pipe.core, repeat), parts)


def _chain(core: Core, name: str, target: DType, dtype: DType, algo: str, rounding: str, may_copy: bool) -> Compute:
    control, chains = core.state(Control), core.machine.state(_Chains)
    scale = None
    if dtype.name == "int32" and target.name == "float16":
        scale = core.state(SpecialRegisters).deq_scale
        if scale is None:
            message = f"{core.stack[0].callee} from int32 to half multiplies by a scale that nothing has set"
            raise core.fault("bad-argument", message, help="call SetDeqScale((half)1.0) first")
    key = name, target, dtype, algo, rounding, may_copy, control.key, scale
    if key not in chains:
        chip = core.chip
        subnormals = not chip.flushes_subnormals or algo.endswith("FTZ_FALSE") or algo == "FAST_INVERSE"
        steps: list[Compute] = []
        current = dtype
        for step in RECIPES[name].steps:
            saturate = control.arithmetic_saturates(current)
            if step == "Truncate" or (step == "Cast" and current == target):
                if chip.rounding_loses_negative_zero:
                    steps.append(lambda a: a + 0)
                steps.append(partial(truncate, dtype=current, rounding=rounding))
            elif step == "Cast":
                steps.append(_cast(control, current, target, rounding, scale))
                current = target
            elif target.bits > current.bits:
                steps.append(_widening(function(step, target, subnormals), current, target))
            elif step == "Fma" and (not chip.has_fused_multiply_add or (name, current.name) == ("Axpy", "bfloat16")):
                steps.append(_unfused(current, saturate))
            elif step in ("Reciprocal", "Rsqrt") and chip.estimates_reciprocals:
                steps.append(function(f"{step} estimate", current, subnormals, saturate))
            else:
                saturate |= chip.saturates_before_narrowing and (current.name, target.name) == ("int16", "int8")
                steps.append(function(step, current, subnormals, saturate))
        whole = steps[0] if len(steps) == 1 else partial(_in_sequence, steps)
        chains[key] = losing_payloads(RECIPES[name].steps[-1], target, whole) if may_copy else whole
    return chains[key]


def _in_sequence(steps: list[Compute], *values: Array) -> Array:
    for step in steps:
        values = (step(*values),)
    return values[0]


def _unfused(dtype: DType, saturate: bool) -> Compute:
    multiply, add = (function(name, dtype, saturate=saturate) for name in ("Mul", "Add"))
    return lambda a, b, c: add(multiply(a, b), c)


def _widening(compute: Compute, narrow: DType, wide: DType) -> Compute:
    return lambda *values: compute(*[a if a.dtype == wide.numpy else convert(a, narrow, wide) for a in values])


def _cast(
    control: Control, dtype: DType, target: DType, rounding: str, scale: float | None
) -> Callable[[Array], Array]:
    saturate, keep_nan = control.cast_saturates(target), control.cast_keeps_nan(target)
    if dtype.name == "float64" and target.kind == "float":  # done in software, which ignores CTRL
        saturate = False
    if scale is not None:
        return lambda a: convert(a.astype(np.float32) * np.float32(scale), FLOAT32, target, saturate=saturate)
    return lambda a: convert(a, dtype, target, rounding, saturate, keep_nan)


def _shift_rounding(shift: Compute, values: Array, distance: Array) -> Any:
    return shift(values, distance) + (shift(values, distance - 1) & 1)


def _check_pairs(core: Core, lanes: Lanes) -> None:
    even = (1 << lanes.width) // 3  # 0101...
    if lanes.end % 2 or (lanes.mask ^ lanes.mask >> 1) & even:
        message = f"{core.stack[0].callee} moves 4-bit elements in pairs, but the count or mask splits a pair"
        raise core.fault("bad-argument", message, help="round the count up to an even number")
