"""High-level calls whose result the manual gives as a formula.

Each is computed in float64 and rounded once. The vendor's approximations, and their scratch space, are not modelled.
"""

import math
from collections.abc import Callable
from operator import index
from typing import Any

import numpy as np

from ascinterp.machine.core import Core
from ascinterp.machine.dtypes import DTYPES, Array, DType
from ascinterp.machine.instructions import Outline
from ascinterp.machine.memory import Tensor
from ascinterp.machine.pipe import Pipe
from ascinterp.ops.numerics.casts import convert
from ascinterp.ops.numerics.elementwise import function
from ascinterp.ops.numerics.formats import bits_of, decode
from ascinterp.ops.registry import NotModelled, op
from ascinterp.ops.vector.arithmetic import apply
from ascinterp.ops.vector.lanes import whole_repeats
from ascinterp.ops.vector.masks import lanes_for
from ascinterp.ops.vector.operands import Operand, constant, issue, leading, move, source, worst
from ascinterp.ops.vector.overlap import check_apart, check_in_place
from ascinterp.spec.chips import BLOCK_BYTES, whole_blocks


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
    "Xor": np.bitwise_xor,
    "IsNan": np.isnan,
    "IsInf": np.isinf,
    "IsFinite": np.isfinite,
    "LogicalNot": np.logical_not,
    "LogicalAnd": np.logical_and,
    "LogicalOr": np.logical_or,
    "LogicalXor": np.logical_xor,
}
REDUCTIONS: dict[str, Callable[..., Any]] = {
    "Sum": np.sum,
    "Mean": np.mean,
    "Prod": np.prod,
    "Max": np.max,
    "Min": np.min,
}


def exact(values: Array, dtype: DType) -> Array:
    return decode(values, dtype).astype(np.float64) if dtype.kind == "float" else values


def rounded(values: Array, dtype: DType) -> Array:
    if values.dtype == np.float64 and dtype.kind == "float":
        return convert(values, DTYPES["float64"], dtype, saturate=False)
    return values.astype(dtype.numpy)


@op(*(f"vector.{name}" for name in FORMULAS))
def formula(
    core: Core, op: str, dst: Tensor, src0: Any, src1: Any = None, src2: Any = None, count: int | None = None
) -> None:
    first = src0 if isinstance(src0, Tensor) else src1
    if not (lanes := lanes_for(core, first, first.count if count is None else count)):
        return
    dtype = first.dtype
    target = Operand(core, dst, "dst", lanes)
    given = {"src0": src0, "src1": src1, "src2": src2}
    sources = [source(core, each, role, dtype, lanes, None) for role, each in given.items() if each is not None]
    check_in_place(core, target, *[each for each in sources if isinstance(each, Operand)])

    def compute(*values: Array) -> Array:
        return rounded(FORMULAS[op](*[exact(each, dtype) for each in values]), dst.dtype)

    steps = Outline((*["Load"] * len(sources), op, "Store"))
    issue(core, steps, dtype, lanes.repeats, apply, function(op, dtype) if op == "Xor" else compute, target, sources)


@op("vector.Arange")
def progression(core: Core, dst: Tensor, first: Any, step: Any, count: int) -> None:
    if not (lanes := lanes_for(core, dst, count)):
        return
    dtype = dst.dtype

    def compute(start: Array, stride: Array) -> Array:
        return rounded(exact(start, dtype) + np.arange(lanes.end) * exact(stride, dtype), dtype)

    target, inputs = Operand(core, dst, "dst", lanes), [constant(first, dtype), constant(step, dtype)]
    issue(core, Outline(("Store", "Add")), dtype, lanes.repeats, apply, compute, target, inputs)


@op(*(f"vector.{name}Along" for name in REDUCTIONS))
def reduce_along(core: Core, op: str, dst: Tensor, src: Tensor, shape: list[int], axis: int, padded: bool) -> None:
    rows, columns = map(index, shape[:2])
    length = columns * src.dtype.size
    pitch = whole_blocks(length) if padded and not core.chip.has_registers else length  # dav-3510 ignores the flag
    _reduce(core, op.removesuffix("Along"), dst, src, rows, columns, pitch, axis)


@op("vector.Sum", "vector.Mean")
def reduce_rows(core: Core, op: str, dst: Tensor, src: Tensor, params: Any) -> None:
    _reduce(core, op, dst, src, index(params.outter), index(params.n), index(params.inner) * src.dtype.size, 1)


def _reduce(core: Core, name: str, dst: Tensor, src: Tensor, rows: int, columns: int, pitch: int, axis: int) -> None:
    if not (lanes := lanes_for(core, src, rows * columns)):
        return
    dtype = src.dtype
    origin = Operand(core, src, "src", whole_repeats(rows, columns), (BLOCK_BYTES, pitch))
    target = leading(core, dst, "dst", rows if axis else columns)

    def run(pipe: Pipe) -> None:
        values, tags = origin.load(pipe)
        result = REDUCTIONS[name](exact(values, dtype).reshape(rows, columns), axis=axis)
        target.store(pipe, rounded(result, dtype), None if tags is None else tags.reshape(rows, columns).max(axis))

    issue(core, Outline(("Load", name if name in ("Max", "Min") else "Add")), dtype, lanes.repeats, run)


@op("vector.CumSum")
def running_sum(core: Core, dst: Tensor, lastRow: Tensor, src: Tensor, info: Any, axis: int, keepsLast: bool) -> None:
    rows, columns = map(index, info)
    if not (lanes := lanes_for(core, src, rows * columns)):
        return
    if columns * src.dtype.size % BLOCK_BYTES:
        raise core.fault("bad-argument", f"CumSum needs rows of whole 32-byte blocks, but `inner` is {columns}")
    target, origin = Operand(core, dst, "dst", lanes), Operand(core, src, "src", lanes)
    targets = [(target, 0), *([(leading(core, lastRow, "lastRow", columns), -columns)] if keepsLast else [])]

    def run(pipe: Pipe) -> None:
        values, tags = origin.load(pipe)
        sums = rounded(exact(values, src.dtype).reshape(rows, columns).cumsum(axis).ravel(), src.dtype)
        tags = None if tags is None else np.maximum.accumulate(tags.reshape(rows, columns), axis).ravel()
        for operand, start in targets:
            operand.store(pipe, sums[start:], None if tags is None else tags[start:])

    issue(core, Outline(("Load", "Add", "Store")), src.dtype, lanes.repeats, run)


@op("vector.Where")
def where(core: Core, dst: Tensor, src0: Any, src1: Any, condition: Tensor, count: int) -> None:
    if not (lanes := lanes_for(core, dst, count)):
        return
    target, test = Operand(core, dst, "dst", lanes), leading(core, condition, "condition", count)
    sources = [source(core, each, role, dst.dtype, lanes, None) for role, each in (("src0", src0), ("src1", src1))]
    check_in_place(core, target, *[each for each in sources if isinstance(each, Operand)])

    def run(pipe: Pipe) -> None:
        (holds, doubts), *sides = (each.load(pipe) for each in (test, *sources))
        first, second = (np.uint8(0) if tags is None else tags for _, tags in sides)
        tags = np.where(holds, first, second)
        chosen = np.where(holds, *(bits_of(values) for values, _ in sides))
        target.store(pipe, chosen, worst(doubts, tags if tags.any() else None))

    issue(core, Outline(("Load", "Load", "Load", "Select", "Store")), dst.dtype, lanes.repeats, run)


@op("vector.Broadcast")
def broadcast(core: Core, dst: Tensor, src: Tensor, dstShape: list[int], srcShape: list[int], rank: int) -> None:
    wide, narrow = (tuple(map(index, shape[:rank])) for shape in (dstShape, srcShape))
    if not (lanes := lanes_for(core, dst, math.prod(wide))):
        return
    if any(size not in (1, goal) for size, goal in zip(narrow, wide, strict=True)):
        raise core.fault("bad-argument", f"Broadcast cannot stretch the shape {list(narrow)} to {list(wide)}")
    target, origin = Operand(core, dst, "dst", lanes), leading(core, src, "src", math.prod(narrow))
    check_apart(core, target, origin)

    def stretch(values: Array) -> Array:
        return np.broadcast_to(values.reshape(narrow), wide).flatten()

    issue(core, Outline(("Load", "Store")), dst.dtype, lanes.repeats, move, target, origin, stretch)


@op("vector.SortValues")
def sort_values(
    core: Core, dst: Tensor, src: Tensor, count: int, descends: bool, dstIndex: Any = None, srcIndex: Any = None
) -> None:
    """Stable, with NaN above every number."""
    if not (lanes := lanes_for(core, src, count)):
        return
    given = {"dst": dst, "src": src, "dstIndex": dstIndex, "srcIndex": srcIndex}
    operands = {role: Operand(core, tensor, role, lanes) for role, tensor in given.items() if tensor}

    def run(pipe: Pipe) -> None:
        values, tags = operands["src"].load(pipe)
        keys = decode(values, src.dtype)
        order = (keys.size - 1 - keys[::-1].argsort(kind="stable"))[::-1] if descends else keys.argsort(kind="stable")
        labels, label_tags = (
            operands["srcIndex"].load(pipe) if srcIndex else (np.arange(keys.size, dtype=np.uint32), tags)
        )
        results = [("dst", bits_of(values)[order], tags), ("dstIndex", labels[order], label_tags)]
        for role, result, result_tags in results:
            if role in operands:
                operands[role].store(pipe, result, None if result_tags is None else result_tags[order])

    issue(core, Outline(("Load", "Sort", "Store")), src.dtype, lanes.repeats, run)
