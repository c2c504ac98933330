"""High-level calls whose result the manual gives as a formula.

Each is computed in float64 and rounded once. The vendor's approximations are not modelled.
"""

import math
from collections.abc import Callable, Sequence
from operator import index
from typing import Any

import numpy as np

from ascinterp.machine.core import Core
from ascinterp.machine.dtypes import DTYPES, Array, DType
from ascinterp.machine.instructions import Outline
from ascinterp.machine.memory import Tensor
from ascinterp.machine.pipe import Pipe
from ascinterp.machine.region import Region
from ascinterp.machine.tape import repeatable
from ascinterp.ops.numerics.casts import convert
from ascinterp.ops.numerics.elementwise import function
from ascinterp.ops.numerics.formats import bits_of, decode
from ascinterp.ops.registry import NotModelled, op
from ascinterp.ops.vector.arithmetic import apply
from ascinterp.ops.vector.lanes import whole_repeats
from ascinterp.ops.vector.masks import lanes_for
from ascinterp.ops.vector.operands import Operand, Tags, constant, issue, leading, source, worst
from ascinterp.ops.vector.stages import Stages, issue_stages, rearranging
from ascinterp.spec.chips import BLOCK_BYTES, whole_blocks
from ascinterp.spec.rows.vector.maths import DOMAINS


def _power(base: Array, exponent: Array) -> Any:
    if base.dtype.kind == "i" and (exponent < 0).any():
        raise NotModelled("Power of integers with a negative exponent")
    return np.power(base, exponent)


def _sigmoid(x: Array) -> Any:
    return 1 / (1 + np.exp(-x))


def _gelu(x: Array) -> Any:
    return x * _sigmoid(math.sqrt(8 / math.pi) * (x + 0.044715 * x**3))


def _quadratic_gelu(x: Array) -> Any:
    return x * (np.sign(x) * (0.5 - 0.1444 * (np.minimum(np.abs(0.7071 * x), 1.769) - 1.769) ** 2) + 0.5)


def _log_gamma(x: float) -> float:
    return math.inf if x <= 0 and x.is_integer() else math.lgamma(x)


def _digamma(x: Array) -> Any:
    """Reflected to the positive side, and moved up by ten to where its series converges quickly."""
    positive = np.where(x < 0, 1 - x, x)
    far = positive + 10
    series = np.log(far) - 0.5 / far - np.polyval([-1 / 240, 1 / 252, -1 / 120, 1 / 12, 0], far**-2.0)
    result = series - sum(1 / (positive + step) for step in range(10))
    return np.where(x >= 0, result, np.where(x % 1 == 0, np.nan, result - np.pi / np.tan(np.pi * (x % 1))))


FORMULAS: dict[str, Callable[..., Any]] = {
    "Log": np.log,
    "Log2": np.log2,
    "Log10": np.log10,
    "SeriesExp": np.exp,
    "Power": _power,
    "Sin": np.sin,
    "Cos": np.cos,
    "Tan": np.tan,
    "Asin": np.arcsin,
    "Acos": np.arccos,
    "Atan": np.arctan,
    "Sinh": np.sinh,
    "Cosh": np.cosh,
    "Tanh": np.tanh,
    "Asinh": np.arcsinh,
    "Acosh": np.arccosh,
    "Atanh": np.arctanh,
    "Floor": np.floor,
    "Ceil": np.ceil,
    "Round": np.rint,
    "Rint": np.rint,
    "Trunc": np.trunc,
    "Frac": lambda x: x - np.trunc(x),
    "Sign": np.sign,
    "Fmod": np.fmod,
    "Fma": lambda a, b, c: a * b + c,
    "Clamp": np.clip,
    "Erf": np.vectorize(math.erf),
    "Erfc": np.vectorize(math.erfc),
    "Sigmoid": _sigmoid,
    "Silu": lambda x: x * _sigmoid(x),
    "Swish": lambda x, beta: x * _sigmoid(beta * x),
    "Gelu": _gelu,
    "FasterGelu": lambda x: x * _sigmoid(1.702 * x),
    "FasterGeluV2": _quadratic_gelu,
    "SwiGLU": lambda x, gate, beta: x * gate * _sigmoid(beta * gate),
    "GeGLU": lambda x, gate: x * _gelu(gate),
    "ReGlu": lambda x, gate: x * np.maximum(gate, 0),
    "Lgamma": np.vectorize(_log_gamma),
    "Digamma": _digamma,
    "Hypot": np.hypot,
    "IsNan": np.isnan,
    "IsInf": np.isinf,
    "IsFinite": np.isfinite,
    "LogicalNot": np.logical_not,
    "LogicalAnd": np.logical_and,
    "LogicalOr": np.logical_or,
    "LogicalXor": np.logical_xor,
}
# Those that are one instruction.
INSTRUCTIONS = {
    "Xor": "Xor",
    "ClampMax": "Min",
    "ClampMin": "Max",
    **{f"Bitwise{name}": name for name in ("Not", "And", "Or", "Xor")},
}
REDUCTIONS: dict[str, Callable[..., Any]] = {
    "Sum": np.sum,
    "Mean": np.mean,
    "Prod": np.prod,
    "Max": np.max,
    "Min": np.min,
    "Any": np.max,
    "All": np.min,
}


def exact(values: Array, dtype: DType) -> Array:
    return decode(values, dtype).astype(np.float64) if dtype.kind == "float" else values


def rounded(values: Array, dtype: DType) -> Array:
    if values.dtype == np.float64 and dtype.kind == "float":
        return convert(values, DTYPES["float64"], dtype, saturate=False)
    return values.astype(dtype.numpy)


def _warn_of_values(core: Core, values: Array, tags: Tags, is_outside: Array, domain: str) -> None:
    if (strays := values[is_outside if tags is None else is_outside & (tags == 0)]).size:
        message = f"{core.stack[0].callee} is defined only for {domain}, but is given {strays[0]:g}"
        core.report("bad-argument", message, exemption="only-the-manual", help="the chip's result may differ from ours")


@op(*(f"vector.{name}" for name in (*FORMULAS, *INSTRUCTIONS)))
def formula(
    core: Core,
    op: str,
    dst: Tensor,
    src0: Any,
    count: int,
    destroyed: Sequence[Region],
    src1: Any = None,
    src2: Any = None,
    algo: str = "",
) -> None:
    first = src0 if isinstance(src0, Tensor) else src1
    if not (lanes := lanes_for(core, first, count)):
        return
    dtype = first.dtype
    target = Operand(core, dst, "dst", lanes)
    given = {"src0": src0, "src1": src1, "src2": src2}
    sources = [source(core, each, role, dtype, lanes, None) for role, each in given.items() if each is not None]
    steps = Outline((*["Load"] * len(sources), INSTRUCTIONS.get(op, op), "Store"))
    if op in INSTRUCTIONS and not destroyed:  # a bitwise result keeps a tag for each byte
        issue(core, steps, dtype, lanes.repeats, apply, function(INSTRUCTIONS[op], dtype), target, sources)
        return
    domain = None if algo == "RADIAN_REDUCTION" and core.chip.has_library_in_registers else DOMAINS.get(op)

    def run(pipe: Pipe) -> Stages:
        inputs, all_tags = zip(*[each.load(pipe) for each in sources], strict=True)
        tags = worst(*all_tags)
        if op in INSTRUCTIONS:
            result = function(INSTRUCTIONS[op], dtype)(*inputs)
        else:
            numbers = [exact(each, dtype) for each in inputs]
            if domain:
                (low, high), x = domain, numbers[0]
                _warn_of_values(core, x, tags, (x < low) | (x > high), f"values from {low} to {high}")
            result = rounded(FORMULAS[op](*numbers), dst.dtype)
        yield
        target.store(pipe, result, tags)

    judges_values = domain or (op == "Power" and dtype.kind != "float")
    issue_stages(core, steps, dtype, lanes.repeats, run if judges_values else repeatable(run), destroyed)


@op("vector.Arange")
def progression(core: Core, dst: Tensor, first: Any, step: Any, count: int) -> None:
    if not (lanes := lanes_for(core, dst, count)):
        return
    dtype = dst.dtype

    def compute(start: Array, stride: Array) -> Array:
        stride = exact(stride, dtype)
        _warn_of_values(core, stride, None, stride < 0, "a step of 0 or more")
        return rounded(exact(start, dtype) + np.arange(lanes.end) * stride, dtype)

    target, inputs = Operand(core, dst, "dst", lanes), [constant(first, dtype), constant(step, dtype)]
    issue(core, Outline(("Store", "Add")), dtype, lanes.repeats, apply, compute, target, inputs)


@op(*(f"vector.{name}Along" for name in REDUCTIONS))
def reduce_along(
    core: Core, op: str, dst: Tensor, src: Tensor, shape: list[int], axis: int, destroyed: Sequence[Region]
) -> None:
    rows, columns = map(index, shape[:2])
    length = columns * src.dtype.size
    pitch = whole_blocks(length) if core.chip.pads_reduced_rows else length
    _reduce(core, op.removesuffix("Along"), dst, src, rows, columns, pitch, int(axis), destroyed)


@op("vector.Sum", "vector.Mean")
def reduce_rows(core: Core, op: str, dst: Tensor, src: Tensor, params: Any, destroyed: Sequence[Region]) -> None:
    rows, pitch, columns = map(index, params)
    _reduce(core, op, dst, src, rows, columns, pitch * src.dtype.size, 1, destroyed)


def _reduce(
    core: Core,
    name: str,
    dst: Tensor,
    src: Tensor,
    rows: int,
    columns: int,
    pitch: int,
    axis: int,
    destroyed: Sequence[Region],
) -> None:
    if not (lanes := lanes_for(core, src, rows * columns)):
        return
    dtype = src.dtype
    origin = Operand(core, src, "src", whole_repeats(rows, columns), (BLOCK_BYTES, pitch))
    target = leading(core, dst, "dst", rows if axis else columns)
    is_logical = name in ("Any", "All")

    def run(pipe: Pipe) -> Stages:
        values, tags = origin.load(pipe)
        values = exact(values, dtype)
        if is_logical:
            _warn_of_values(core, values, tags, (values != 0) & (values != 1), "0 and 1")
        result = REDUCTIONS[name](values.reshape(rows, columns), axis=axis)
        tags = None if tags is None else tags.reshape(rows, columns).max(axis)
        yield
        target.store(pipe, rounded(result, dtype), tags)

    step = {np.max: "Max", np.min: "Min"}.get(REDUCTIONS[name], "Add")
    issue_stages(core, Outline(("Load", step)), dtype, lanes.repeats, run if is_logical else repeatable(run), destroyed)


@op("vector.CumSum")
def running_sum(
    core: Core,
    dst: Tensor,
    lastRow: Tensor,
    src: Tensor,
    info: Any,
    axis: int,
    keepsLast: bool,
    destroyed: Sequence[Region],
) -> None:
    (rows, columns), axis = map(index, info), int(axis)
    if not (lanes := lanes_for(core, src, rows * columns)):
        return
    target, origin = Operand(core, dst, "dst", lanes), Operand(core, src, "src", lanes)
    targets = [(target, 0), *([(leading(core, lastRow, "lastRow", columns), -columns)] if keepsLast else [])]

    @repeatable
    def run(pipe: Pipe) -> Stages:
        values, tags = origin.load(pipe)
        sums = rounded(exact(values, src.dtype).reshape(rows, columns).cumsum(axis).ravel(), src.dtype)
        tags = None if tags is None else np.maximum.accumulate(tags.reshape(rows, columns), axis).ravel()
        yield
        for operand, start in targets:
            operand.store(pipe, sums[start:], None if tags is None else tags[start:])

    issue_stages(core, Outline(("Load", "Add", "Store")), src.dtype, lanes.repeats, run, destroyed)


@op("vector.Where")
def where(core: Core, dst: Tensor, src0: Any, src1: Any, condition: Tensor, count: int) -> None:
    if not (lanes := lanes_for(core, dst, count)):
        return
    target, test = Operand(core, dst, "dst", lanes), leading(core, condition, "condition", count)
    sources = [source(core, each, role, dst.dtype, lanes, None) for role, each in (("src0", src0), ("src1", src1))]

    @repeatable
    def run(pipe: Pipe) -> None:
        (holds, doubts), *sides = (each.load(pipe) for each in (test, *sources))
        first, second = (np.uint8(0) if tags is None else tags for _, tags in sides)
        tags = np.where(holds, first, second)
        chosen = np.where(holds, *(bits_of(values) for values, _ in sides))
        target.store(pipe, chosen, worst(doubts, tags if tags.any() else None))

    issue(core, Outline(("Load", "Load", "Load", "Select", "Store")), dst.dtype, lanes.repeats, run)


@op("vector.Broadcast")
def broadcast(
    core: Core,
    dst: Tensor,
    src: Tensor,
    dstShape: list[int],
    srcShape: list[int],
    rank: int,
    destroyed: Sequence[Region],
) -> None:
    wide, narrow = (tuple(map(index, shape[:rank])) for shape in (dstShape, srcShape))
    if not (lanes := lanes_for(core, dst, math.prod(wide))):
        return
    if any(size not in (1, goal) for size, goal in zip(narrow, wide, strict=True)):
        raise core.fault("bad-argument", f"Broadcast cannot stretch the shape {list(narrow)} to {list(wide)}")
    target, origin = Operand(core, dst, "dst", lanes), leading(core, src, "src", math.prod(narrow))

    def stretch(values: Array) -> Array:
        return np.broadcast_to(values.reshape(narrow), wide).flatten()

    run = rearranging(target, origin, stretch)
    issue_stages(core, Outline(("Load", "Store")), dst.dtype, lanes.repeats, run, destroyed)


@op("vector.SortValues")
def sort_values(
    core: Core,
    dst: Tensor,
    src: Tensor,
    count: int,
    descends: bool,
    destroyed: Sequence[Region],
    dstIndex: Any = None,
    srcIndex: Any = None,
) -> None:
    """Stable, with NaN above every number."""
    if not (lanes := lanes_for(core, src, count)):
        return
    given = {"dst": dst, "src": src, "dstIndex": dstIndex, "srcIndex": srcIndex}
    operands = {role: Operand(core, tensor, role, lanes) for role, tensor in given.items() if tensor}

    def run(pipe: Pipe) -> Stages:
        values, tags = operands["src"].load(pipe)
        keys = decode(values, src.dtype)
        order = (keys.size - 1 - keys[::-1].argsort(kind="stable"))[::-1] if descends else keys.argsort(kind="stable")
        labels, label_tags = (
            operands["srcIndex"].load(pipe) if srcIndex else (np.arange(keys.size, dtype=np.uint32), tags)
        )
        tags, label_tags = (None if each is None else each[order] for each in (tags, label_tags))
        results = [("dst", bits_of(values)[order], tags), ("dstIndex", labels[order], label_tags)]
        yield
        for role, result, result_tags in results:
            if role in operands:
                operands[role].store(pipe, result, result_tags)

    issue_stages(core, Outline(("Load", "Sort", "Store")), src.dtype, lanes.repeats, run, destroyed)
