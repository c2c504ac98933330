"""A thread's conversions."""

import numpy as np

from ascinterp.machine.dtypes import DTYPES, Array, DType
from ascinterp.ops.numerics.casts import clamp, convert, truncate
from ascinterp.ops.numerics.control import FLOATS_OVERFLOW, GLOBAL_MODE, KEEP_NAN
from ascinterp.ops.numerics.formats import FORMATS, decode
from ascinterp.ops.registry import lanewise

_FLOAT32, _FLOAT64 = DTYPES["float32"], DTYPES["float64"]
_WIDENING = (("float16", "bfloat16"), ("hifloat8", "float16"))


def _bit(control: Array, place: int) -> bool:
    """All threads see the same register."""
    return bool(control.item(0) >> place & 1)


@lanewise("simt.Convert")
def converted(x: Array, control: Array, T: DType, U: DType, rounding: str, saturates: bool) -> Array:
    if U.kind != "float" or U.bits >= 32:
        return convert(x, T, U, rounding)
    if T.kind != "float" and T.bits == 32:
        return _narrowed(x.astype(np.float64), _FLOAT64, U, rounding, bool(saturates))
    if T.kind != "float":  # the SDK goes by way of float
        x, T = convert(x, T, _FLOAT32, rounding), _FLOAT32
    if _bit(control, GLOBAL_MODE) or (T.name, U.name) in _WIDENING:
        saturates = not _bit(control, FLOATS_OVERFLOW)
    keeps_nan = U.name.startswith("float8") and _bit(control, KEEP_NAN)
    return _narrowed(x, T, U, rounding, bool(saturates), keeps_nan)


def _narrowed(x: Array, source: DType, target: DType, rounding: str, saturates: bool, keeps_nan: bool = False) -> Array:
    if (source.name, target.name) in _WIDENING:
        x, source = decode(x, source), _FLOAT32
    result = convert(x, source, target, rounding, saturates, keeps_nan)
    if saturates or target.bits < 16:
        return result
    # Whatever the rounding, a number whose exponent does not fit becomes infinite.
    exact = decode(x, source)
    is_beyond = np.frexp(exact)[1] > np.frexp(FORMATS[target.name].largest)[1]
    return np.where(is_beyond, np.copysign(np.inf, exact).astype(target.numpy), result)


@lanewise("simt.Narrow")
def narrowed_result(x: Array, control: Array, U: DType) -> Array:
    return (x if _bit(control, FLOATS_OVERFLOW) else clamp(x, U)).astype(U.numpy)


@lanewise("simt.Whole")
def whole_number(x: Array, rounding: str) -> Array:
    return truncate(x, _FLOAT32, rounding)


@lanewise("simt.Reinterpret")
def reinterpreted(x: Array, result_type: DType) -> Array:
    return x.view(result_type.numpy)
