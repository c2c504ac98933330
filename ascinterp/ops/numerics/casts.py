"""Conversions between element types, in every rounding and saturation mode."""

from collections.abc import Callable

import numpy as np

from ascinterp.machine.dtypes import DTYPES, Array, DType
from ascinterp.ops.numerics.formats import FORMATS, bits_of, decode, encode, hifloat8_fraction_bits, integer_range

_PARTS = {"complex32": DTYPES["float16"], "complex64": DTYPES["float32"]}
_NUMPY_ROUNDS_TO = ("float16", "bfloat16", "float32", "float8_e4m3fn", "float8_e5m2")


def _ties_away(values: Array) -> Array:
    whole = np.trunc(values)
    return np.where(np.abs(values - whole) >= 0.5, whole + np.sign(values), whole)


def _to_odd(values: Array) -> Array:
    whole = np.trunc(values)
    return np.where((whole != values) & (whole % 2 == 0), whole + np.sign(values), whole)


_ROUNDINGS: dict[str, Callable[[Array], Array]] = {
    **dict.fromkeys(("CAST_RINT", "CAST_NONE", "CAST_EVEN", "UNKNOWN"), np.rint),
    "CAST_FLOOR": np.floor,
    "CAST_CEIL": np.ceil,
    "CAST_TRUNC": np.trunc,
    "CAST_ZERO": np.trunc,
    "CAST_ROUND": _ties_away,
    "CAST_HYBRID": _ties_away,  # differs only for hifloat8
    "CAST_ODD": _to_odd,
}


def convert(
    values: Array,
    source: DType,
    target: DType,
    rounding: str = "CAST_RINT",
    saturate: bool = True,
    keep_nan: bool = False,
) -> Array:
    """`values` as `target`, rounded once. `rounding` is a RoundMode's name. The result may be `values` itself.

    Saturation gives the largest finite value for anything larger, and 0 for NaN unless `keep_nan`. Where the
    hardware has no choice, as for float32 and 4-bit float results, `saturate` is ignored.
    """
    if source == target:
        return values
    if source.kind == "complex":
        parts = np.ascontiguousarray(values).view(_PARTS[source.name].numpy)
        return convert(parts, _PARTS[source.name], _PARTS[target.name], rounding, saturate).view(target.numpy)
    exact = decode(values, source)
    if target.name == "bool":
        return np.asarray(exact != 0).view(np.uint8)
    if target.kind != "float":
        if source.kind == "float":
            return _float_to_integer(_ROUNDINGS[rounding](exact), target, saturate)
        return _integer_to_integer(exact, source, target, saturate or target.bits > source.bits)
    if target.name == "float8_e8m0":
        return _exponent_of(exact.astype(np.float32)).view(target.numpy)
    if target.bits >= 32 or (source.name, target.name) in (("float16", "bfloat16"), ("hifloat8", "float16")):
        saturate = False
    elif target.bits == 4 or source.kind != "float":
        saturate, keep_nan = True, False
    if target.name in _NUMPY_ROUNDS_TO and exact.dtype == np.float32:
        if target.bits == 32:
            return exact
        if _ROUNDINGS[rounding] in (np.rint, _ties_away):
            exact = clamp(exact, target, keep_nan) if saturate else exact
            if _ROUNDINGS[rounding] is _ties_away:  # a set last bit moves a tie away from zero, and nothing else
                exact = (bits_of(exact) | np.isfinite(exact)).view(np.float32)
            return exact.astype(target.numpy)
    if _ROUNDINGS[rounding] is np.rint and target.bits >= 32:
        return exact.astype(target.numpy)
    if source.bits == 64 and source.kind != "float":
        wide = _long_to_double(exact, rounding if target.bits == 64 else "CAST_ODD")
    else:
        wide = exact.astype(np.float64)
    if target.name == "hifloat8":
        rounded = _round_to_hifloat8(wide, source, rounding)
    else:
        rounded = _round_to_format(wide, target, rounding)
    return encode(clamp(rounded, target, keep_nan) if saturate else rounded, target)


def truncate(values: Array, dtype: DType, rounding: str) -> Array:
    """Floats rounded to whole numbers, in their own type."""
    if dtype.kind == "complex":
        part = _PARTS[dtype.name]
        return truncate(np.ascontiguousarray(values).view(part.numpy), part, rounding).view(dtype.numpy)
    return _ROUNDINGS[rounding](decode(values, dtype)).astype(dtype.numpy)


def clamp(values: Array, dtype: DType, keep_nan: bool = False) -> Array:
    """Wider floats, saturated to the finite range of `dtype`."""
    largest = FORMATS[dtype.name].largest
    # Both searches stop at a NaN, which then fails the comparison.
    if values.item(values.argmax()) <= largest and values.item(values.argmin()) >= -largest:
        return values
    clamped = np.clip(values, -largest, largest)
    return clamped if keep_nan else np.where(np.isnan(values), 0, clamped)


def _round_to_format(values: Array, target: DType, rounding: str) -> Array:
    fraction_bits, min_exponent, largest = FORMATS[target.name]
    quantum = np.maximum(np.frexp(values)[1] - 1, min_exponent) - fraction_bits
    to_whole = _ROUNDINGS[rounding]
    rounded = np.ldexp(to_whole(np.ldexp(values, -quantum)), quantum)
    # A finite number overflows to infinity only in a mode that rounds its magnitude up.
    stops = np.isfinite(values) & (np.abs(to_whole(np.copysign(1.75, values))) == 1)
    return np.where(np.abs(rounded) > largest, np.copysign(np.where(stops, largest, np.inf), values), rounded)


def _round_to_hifloat8(values: Array, source: DType, rounding: str) -> Array:
    """Ties go away from zero. The hybrid mode instead takes its threshold from the source's own low bits."""
    magnitude = np.abs(values)
    exponent = np.frexp(magnitude)[1] - 1
    quantum = np.maximum(exponent, -22) - hifloat8_fraction_bits(exponent)
    fraction, whole = np.modf(np.ldexp(magnitude, -quantum))
    up = fraction >= 0.5
    if rounding == "CAST_HYBRID":
        if source.name == "float16":
            threshold = ((bits_of(values.astype(np.float16)) & 1) * 2 + 1) / 4
        else:
            threshold = (bits_of(values.astype(np.float32)) & 0x3FFF) / 0x4000
        up = np.where(np.abs(exponent) <= 3, up, (fraction >= threshold) & (exponent >= -23))
    rounded = np.ldexp(whole + up, quantum)
    result: Array = np.copysign(np.where(rounded > FORMATS["hifloat8"].largest, np.inf, rounded), values)
    return result


def _exponent_of(values: Array) -> Array:
    exponent = np.minimum((bits_of(values) >> 23).astype(np.uint8), 254)
    return np.where(np.isnan(values), 255, exponent)


def _long_to_double(values: Array, rounding: str) -> Array:
    """64-bit integers rounded to 53 bits in the given mode."""
    high, low = (values >> 32).astype(np.float64) * 2.0**32, (values & 0xFFFFFFFF).astype(np.float64)
    nearest = high + low
    error = low - (nearest - high)
    other = np.nextafter(nearest, np.copysign(np.inf, error))
    # Number the two neighbours so that parity and sign carry over, and round the position between them.
    index = np.copysign(2.0 + (bits_of(nearest) & 1), nearest)
    keeps = _ROUNDINGS[rounding](index + error / np.abs(other - nearest)) == index
    return np.where(keeps, nearest, other)


def _float_to_integer(whole: Array, target: DType, saturate: bool) -> Array:
    low, high = integer_range(target)
    if low <= whole.item(whole.argmin()) and whole.item(whole.argmax()) <= high:
        return encode(whole.astype(np.int8) if target.bits == 4 else whole, target)
    whole = whole.astype(np.float64)
    finite = np.where(np.isfinite(whole), whole, 0)
    magnitude = np.fmod(np.abs(finite), 2.0**64).astype(np.uint64)
    result = np.where(finite < 0, -magnitude, magnitude)
    pinned = saturate | np.isinf(whole)
    result = np.where(pinned & (whole >= high + 1), np.uint64(high), result)
    return encode(np.where(pinned & (whole < low), np.uint64(low % (1 << 64)), result), target)


def _integer_to_integer(values: Array, source: DType, target: DType, saturate: bool) -> Array:
    if saturate:
        (low, high), (least, most) = integer_range(target), integer_range(source)
        if low > least or high < most:
            values = np.clip(values, max(low, least), min(high, most))
    return encode(values, target)
