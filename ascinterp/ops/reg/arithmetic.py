"""Instructions that work lane by lane. The arithmetic itself is in ops/numerics."""

from collections.abc import Sequence
from functools import cache, partial

import numpy as np

from ascinterp.machine.dtypes import DTYPES, Array, DType
from ascinterp.ops.numerics import casts, elementwise
from ascinterp.ops.numerics.bits import Bitwise
from ascinterp.ops.reg import forms
from ascinterp.ops.reg.calls import Build, Operands, RegCall, RegType, instruction, masked
from ascinterp.ops.reg.forms import BYTE, ComputeNode, RowFunction, as_bytes, unit
from ascinterp.ops.reg.recorder import Recorder
from ascinterp.spec.table import rows_of

DISTANCE = DTYPES["int16"]
LANEWISE = {row.name.removeprefix("reg."): row for row in rows_of("reg") if row.steps}


@instruction(*LANEWISE)
def arithmetic(call: RegCall) -> Build:
    a, operands, (name,) = call.a, LANEWISE[call.op].reads, LANEWISE[call.op].steps
    others = {"b": call.b.dtype, "scalar": DISTANCE if name.startswith("Shift") else a.dtype}
    dtypes = tuple(others.get(operand, a.dtype) for operand in operands)
    saturate = call.control.arithmetic_saturates(a.dtype)
    if name == "Abs" and a.dtype.kind == "complex":
        return _modulus(call)
    options = name, a, dtypes, bool(call.statics["subnormals"]), saturate
    form, copying = _elementwise(*options), _elementwise(*options, is_copy=True)

    def build(recorder: Recorder, x: Operands) -> int:
        nodes = {"a": x.a, "b": x.b if "b" in operands else 0}
        if "dst" in operands:
            nodes["dst"] = x.old(recorder, a)
        if x.scalar is not None:
            nodes["scalar"] = recorder.scalar(x.scalar, dtypes[1])
        is_copy = isinstance(x.scalar, int | float) and x.scalar == elementwise.NEUTRAL.get(name)
        return recorder.node(copying if is_copy else form, *map(nodes.__getitem__, operands))

    def build_pair(recorder: Recorder, x: Operands) -> int:
        if x.a == x.b and name == "Xor":  # a way to clear a register, whatever it held
            return recorder.zeroes(a.width)
        return recorder.node(copying if x.a == x.b and name in ("Max", "Min") else form, x.a, x.b)

    return masked(call, build_pair if operands == ["a", "b"] else build)


@cache
def _elementwise(
    name: str, a: RegType, dtypes: tuple[DType, ...], subnormals: bool, saturate: bool, is_copy: bool = False
) -> ComputeNode:
    function = elementwise.function(name, a.dtype, subnormals, saturate)
    if is_copy:  # only then is it worth the time to look for NaNs
        function = elementwise.losing_payloads(name, a.dtype, function)
    form = forms.lanewise(a.lanes, a.size, function, *[dtype.numpy for dtype in dtypes])
    form.typed = function, [dtype.numpy for dtype in dtypes]
    if isinstance(function, Bitwise):
        form.with_tags = partial(_bits_with_tags, function, dtypes)
    if name == "Add" and a.dtype.name == "float32":
        # Along an axis that is not the last, NumPy adds one row at a time, in order.
        form.fold = lambda rows: as_bytes(np.add.reduce(rows.view(np.float32), axis=0, initial=-0.0))
    elif name in ("Max", "Min") and a.dtype.name == "float32":
        form.fold = partial(_fold_extreme, np.maximum if name == "Max" else np.minimum, form.compute)
    elif not saturate and (name in ("Max", "Min", "And", "Or", "Xor") or (name == "Add" and "int" in a.dtype.kind)):
        form.fold = partial(_fold_associative, form.compute)
    return form


def _bits_with_tags(
    function: Bitwise, dtypes: tuple[DType, ...], values: Sequence[Array], tags: Sequence[Array]
) -> tuple[Array, Array]:
    result, marks = function.with_tags([a.view(dtype.numpy) for a, dtype in zip(values, dtypes, strict=True)], tags)
    return as_bytes(result), marks


def _fold_extreme(choose: np.ufunc, compute: RowFunction, rows: Array) -> Array:
    """NumPy's own reduction is right unless it has had to choose between zeroes."""
    result = choose.reduce(rows.view(np.float32), axis=0)
    return as_bytes(result) if np.count_nonzero(result) == result.size else _fold_associative(compute, rows)


def _fold_associative(compute: RowFunction, rows: Array) -> Array:
    while len(rows) > 1:
        half = len(rows) // 2
        combined = compute(rows[:half], rows[half : 2 * half])
        rows = np.concatenate([combined, rows[-1:]]) if len(rows) % 2 else combined
    return np.asarray(rows[0])


def _modulus(call: RegCall) -> Build:
    """Each element gives one half its size, and these are packed from the start of `dst`."""
    a, dst = call.a, call.dst
    form = forms.lanewise(a.lanes, dst.size, elementwise.function("Abs", a.dtype), a.dtype.numpy)
    gate = a.gate._replace(size=dst.size)

    def build(recorder: Recorder, x: Operands) -> int:
        kept = recorder.blend(gate, x.mask, recorder.node(form, x.a), recorder.zeroes(form.width))
        return recorder.node(forms.place(dst.width, dst.size), kept)

    return build


@instruction("Mull")
def multiply_long(call: RegCall) -> Build:
    a = call.a
    halves = [_elementwise(name, a, (a.dtype, a.dtype), False, False) for name in ("Mul", "MulHigh")]

    def build(recorder: Recorder, x: Operands) -> list[int]:
        zeroes = recorder.zeroes(a.width)
        return [recorder.blend(a.gate, x.mask, recorder.node(form, x.a, x.b), zeroes) for form in halves]

    return build


@instruction("AddC", "SubC")
def add_with_carry(call: RegCall) -> Build:
    """Subtraction adds the complement, so its carry means that nothing was borrowed."""
    lanes, gate, subtracts = call.a.lanes, call.a.gate, call.op == "SubC"

    def total(a: Array, b: Array, carry: Array) -> Array:
        return np.asarray(a.astype(np.uint64) + (~b if subtracts else b) + (carry & 1))

    low = forms.lanewise(lanes, 4, lambda *values: total(*values).astype(np.uint32), *[unit(4)] * 3)
    high = forms.lanewise(lanes, 4, lambda *values: (total(*values) >> 32).astype(np.uint32), *[unit(4)] * 3)

    def build(recorder: Recorder, x: Operands) -> tuple[int, int]:
        inputs = x.a, x.b, x.c if "c" in call.has else recorder.mask(forms.EVERY_BIT if subtracts else 0)
        zeroes = recorder.mask(0)
        return (
            recorder.blend(gate, x.mask, recorder.node(low, *inputs), zeroes),
            recorder.blend_masks(gate, x.mask, recorder.node(high, *inputs), zeroes),
        )

    return build


@instruction("Truncate")
def truncate(call: RegCall) -> Build:
    a, rounding = call.a, call.statics["rounding"]
    form = forms.lanewise(a.lanes, a.size, lambda values: casts.truncate(values, a.dtype, rounding), a.dtype.numpy)
    return masked(call, lambda recorder, x: recorder.node(form, x.a))


@instruction("Compare", "Compares")
def compare(call: RegCall) -> Build:
    a, step = call.a, call.a.gate.step
    holds = elementwise.function(call.statics["relation"], a.dtype)
    form = forms.lanewise(a.lanes, step, lambda p, q: holds(p, q).astype(unit(step)), a.dtype.numpy, a.dtype.numpy)
    gate = a.gate._replace(size=step)

    def build(recorder: Recorder, x: Operands) -> int:
        other = x.b if "b" in call.has else recorder.scalar(x.scalar, a.dtype)
        return recorder.blend_masks(gate, x.mask, recorder.node(form, x.a, other), recorder.mask(0))

    return build


@instruction("Select")
def select(call: RegCall) -> Build:
    gate = call.dst.gate
    return lambda recorder, x: recorder.blend(gate, x.mask, x.a, x.b)


@instruction("Arange")
def arange(call: RegCall) -> Build:
    """The scalar is the lowest value in either order."""
    dst = call.dst
    steps = np.arange(dst.lanes)[:: -1 if call.statics["order"] == "DECREASE_ORDER" else 1].astype(dst.dtype.numpy)
    saturate = dst.dtype.kind == "float" and call.control.arithmetic_saturates(dst.dtype)
    form = _elementwise("Add", dst, (dst.dtype, dst.dtype), False, saturate)
    ramp = forms.constant(steps.view(BYTE).tobytes())
    return lambda recorder, x: recorder.node(form, recorder.node(ramp), recorder.scalar(x.scalar, dst.dtype))
