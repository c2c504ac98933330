"""Makes a row's arrays, and converts them to and from the forms that its golden works in."""

import math
import zlib
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np

from ascinterp.cases.arrays import POISON, make_array, numbers
from ascinterp.cases.files import COMPLEX_PARTS, Data
from ascinterp.errors import UsageError
from ascinterp.golden.elements import TYPE_NAMES, encode, tidy
from ascinterp.machine.dtypes import Array, DType
from ascinterp.operator_tests.rows import Bounds, RowTensor
from ascinterp.ops.numerics.formats import FORMATS, integer_range

USUAL_BOUNDS = (-2, 2)
_MARKED_SHARE = 8  # one element in this many holds a bound, or a value that must occur
_NARROW_TYPES = {"int4": ml_dtypes.int4, "float4_e2m1": ml_dtypes.float4_e2m1fn}
_VENDOR_TYPES = ("hifloat8", "float4_e1m2")  # NumPy gets these from the package en_dtypes


def is_modelled(tensor: RowTensor) -> bool:
    return tensor.type_name in TYPE_NAMES or tensor.type_name in COMPLEX_PARTS


def unwritten(tensor: RowTensor) -> Data:
    """An output. A complex one has a last axis for its two parts."""
    is_complex = tensor.type_name in COMPLEX_PARTS
    dtype = COMPLEX_PARTS[tensor.type_name] if is_complex else TYPE_NAMES[tensor.type_name]
    shape = (*tensor.shape, 2) if is_complex else tensor.shape
    raw = np.full((math.prod(shape) * dtype.bits + 7) // 8, POISON, np.uint8)
    return Data(raw, dtype, shape, "out", is_complex)


def drawn(tensor: RowTensor, seed: int) -> Data:
    """Uniform between its bounds. Each tensor has a random stream of its own."""
    form = unwritten(tensor)
    random = np.random.default_rng([seed, zlib.crc32(tensor.name.encode(errors="replace"))])
    draw = _floats if form.dtype.kind == "float" else _integers
    with np.errstate(all="ignore"):
        values, marked = draw(random, form.size, form.dtype, *_limits(tensor.bounds))
    count = min(max(form.size // _MARKED_SHARE, len(marked)), (form.size + 1) // 2)
    values[random.choice(form.size, count, replace=False)] = np.resize(random.permutation(marked), count)
    if form.is_complex:
        imaginary = values[1::2]
        imaginary[~np.isfinite(imaginary)] = 0
    return _filled(form, values)


def given(tensor: RowTensor, value: Any, what: str) -> Data:
    """With the values that an attribute states, or that a function returned."""
    form = unwritten(tensor)
    values = as_numbers(value, form, what)
    if values.size != form.size:
        try:
            values = np.broadcast_to(values if form.size else 0, form.shape)
        except ValueError:
            shapes = f"{list(np.shape(value))}, but `{tensor.name}` has {list(tensor.shape)}"
            raise UsageError(f"{what} has shape {shapes}") from None
    return _filled(form, values)


def from_file(tensor: RowTensor, folder: Path) -> Data:
    if not str(tensor.file).endswith((".npy", ".bin")):
        raise UsageError(f"the file of `{tensor.name}` must be a .npy or a .bin, not {tensor.file!r:.80}")
    data = make_array(tensor.name, f"{tensor.type_name}{list(tensor.shape or (1,))} {tensor.file}", folder, {}, 0)
    return data._replace(shape=unwritten(tensor).shape)


def as_numbers(value: Any, form: Data, what: str) -> Array:
    """A golden's result. One for complex32 is already in pairs, as NumPy has no such type."""
    is_paired = form.type_name == "complex32" and not np.iscomplexobj(value) and np.shape(value)[-1:] == (2,)
    return numbers(value, what, form.is_complex and not is_paired)


def for_golden(data: Data) -> Array:
    """A copy. Raises ModuleNotFoundError for a type that needs a package which is not installed."""
    if data.type_name == "complex32":
        return data.raw.view(np.float16).reshape(data.shape).copy()
    if data.type_name in _VENDOR_TYPES:
        return data.values().astype(np.float32).astype(getattr(__import__("en_dtypes"), data.type_name))
    if data.type_name in _NARROW_TYPES:
        return data.values().astype(_NARROW_TYPES[data.type_name])
    return data.native()


def _filled(form: Data, values: Array) -> Data:
    return form._replace(raw=encode(tidy(values), form.dtype).copy(), role="in")


def _limits(bounds: Bounds) -> tuple[float, float, list[float]]:
    stated = [*bounds, *bounds[-1:] * (len(bounds) == 1), None, None]
    low, high = (usual if bound is None else bound for bound, usual in zip(stated, USUAL_BOUNDS, strict=False))
    others = [value for value in bounds[2:] if value is not None]
    return (high, low, others) if low > high else (low, high, others)


def _floats(
    random: np.random.Generator, size: int, dtype: DType, low: float, high: float, others: list[float]
) -> tuple[Array, Array]:
    marked = np.array([_as_float(value) for value in (low, high, *others)])
    low, high = marked[:2]
    if low == high or np.isnan(marked[:2]).all():
        return np.full(size, low), marked
    if dtype.name == "float8_e8m0":  # it holds only positive powers of two
        low = low if 0 < low < math.inf else 2**-3
        high = high if low < high < math.inf else 2**7
        marked = np.array([low, high])
    largest = float(np.finfo(np.float64).max if dtype.bits == 64 else FORMATS.get(dtype.name, (0, 0, 2.0**127))[2])
    low, high = np.clip(np.nan_to_num([low, high]), -largest, largest)
    share = random.random(size)
    values = low * (1 - share) + high * share
    if low < 0 < high and max(-low, high) > 0.99 * largest:  # all of the type: else none would be small
        values *= np.exp2(-random.uniform(0, min(2 * math.log2(largest), 1000), size))
    return values, marked


def _as_float(value: float) -> float:
    return float(value) if abs(value) < 1 << 1023 or isinstance(value, float) else math.inf * (1 if value > 0 else -1)


def _integers(
    random: np.random.Generator, size: int, dtype: DType, low: float, high: float, others: list[float]
) -> tuple[Array, Array]:
    """Values that the type cannot hold wrap, as in a cast."""
    least, most = (0, 1) if dtype.kind == "bool" else integer_range(dtype)

    def whole(value: float) -> int:
        if isinstance(value, float) and not math.isfinite(value):
            return 0 if math.isnan(value) else most if value > 0 else least
        return int(value) if dtype.bits < 64 and abs(value) < 1 << 62 else min(max(int(value), least), most)

    first, last = sorted((whole(low), whole(high)))
    wide = np.uint64 if dtype.name == "uint64" else np.int64
    values = random.integers(first, last, size, wide, endpoint=True)
    return values, np.array([first, last, *map(whole, others)], wide)
