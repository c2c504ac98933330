"""The conversions of SIMT threads, against exact arithmetic on fractions."""

import math
from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest
from thread_bench import BFLOAT16, HALF, differences, evaluate

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

FLOATS = {"float": np.float32, "half": HALF, "bfloat16": BFLOAT16}
INTEGERS = {"int": np.int32, "uint": np.uint32, "ll": np.int64, "ull": np.uint64}
ROUNDINGS = {
    "rn": round,
    "rz": math.trunc,
    "rd": math.floor,
    "ru": math.ceil,
    "rna": lambda x: math.floor(abs(x) + Fraction(1, 2)) * (-1 if x < 0 else 1),
}
MAGNITUDES = [0, 0.5, 1.5, 2.5, 2.7, 1e-7, 257, 259, 2049, 2051, 65504, 65519, 65536, 2**24 + 1, 2**25 + 3, 2**31, 1e30]
NUMBERS = [*MAGNITUDES, *(-each for each in MAGNITUDES)]
GLOBAL_MODE, OVERFLOWS = 1 << 60, 1 << 48


def samples(type):
    if type in FLOATS.values():
        return np.array([*NUMBERS, math.inf, -math.inf, math.nan], np.float32).astype(type)
    limits = np.iinfo(type)
    return np.array([min(max(int(each), limits.min), limits.max) for each in (*NUMBERS, 2**62 + 1, 3, 5)], type)


def rounded(number, type, to_whole):
    if type in INTEGERS.values():
        limits = np.iinfo(type)
        return 0 if math.isnan(number) else to_whole(Fraction(min(max(number, limits.min), limits.max)))
    if number == 0 or not math.isfinite(number):
        return number
    format = ml_dtypes.finfo(type)
    exponent = abs(number).bit_length() if isinstance(number, int) else math.frexp(number)[1]
    step = Fraction(2) ** (max(exponent - 1, format.minexp) - format.nmant)
    result = float(to_whole(Fraction(number) / step) * step)
    return result if abs(result) <= float(format.max) else math.copysign(math.inf, result)


@pytest.mark.parametrize("target", [*FLOATS, *INTEGERS])
def test_every_rounding_of_every_pair_of_types(tmp_path, target):
    types = FLOATS | INTEGERS
    sources = [name for name in (types if target in FLOATS else FLOATS) if target != "float" or name not in FLOATS]
    inputs = {f"a_{name}": samples(types[name]) for name in {*sources, target}}
    expected = {}
    for mode, to_whole in ROUNDINGS.items():
        for source in {*sources, target} if target in FLOATS else sources:
            values = inputs[f"a_{source}"]
            numbers = (values.astype(np.float64) if source in FLOATS else values).tolist()
            if source == target:
                results = [float(to_whole(Fraction(each))) if math.isfinite(each) else each for each in numbers]
            else:
                results = [rounded(each, types[target], to_whole) for each in numbers]
            expected[f"__{source}2{target}_{mode}(a_{source})"] = np.array(results, types[target])
    assert differences(evaluate(tmp_path, list(expected), types[target], **inputs), expected) == {}


@pytest.mark.parametrize(
    "control, plain, asking",
    [(None, math.inf, math.inf), (OVERFLOWS, math.inf, 65504), (GLOBAL_MODE, 65504, 65504)],
)
def test_the_control_register_decides_what_saturates(tmp_path, control, plain, asking):
    expected = {
        "__float2half_rn(x)": plain,
        "__float2half_rn_sat(x)": asking,
        "__float22half2_rz_sat(make_float2(1, x)).y": asking,
        "Simt::Cast<half, float, RoundMode::CAST_RINT, Simt::SatMode::SAT>(x)": asking,
        "__hadd(ASCRT_MAX_NORMAL_FP16, half(100))": plain,
        "hlog(half(-1))": math.nan if plain == math.inf else 0,
        "__int2half_rn_sat(100000)": 65504,
    }
    got = evaluate(tmp_path, list(expected), control=control, x=np.array([1e6], np.float32))
    assert differences(got, expected) == {}


def test_bits_and_eight_bit_floats(tmp_path):
    x = np.array([0, 0.3, -1.7, 17, 300, 0.002], np.float32)
    e4m3, e5m2 = (x.astype(type).view(np.uint8) for type in (ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2))
    expected = {
        "__float_as_uint(x)": x.view(np.uint32),
        "__float_as_int(__uint_as_float(0x3F800000) * x)": x.view(np.uint32),
        "__asc_cvt_float2_to_fp8x2(make_float2(x, 0), __ASC_NOSAT, __ASC_E4M3)": e4m3,
        "__asc_cvt_float2_to_fp8x2(make_float2(0, x), __ASC_SATFINITE, __ASC_E5M2) >> 8": e5m2,
        "8 * __hif822float2(__float22hif82_rna(make_float2(1.0625f, 3))).x": 9,
        "1024 * __half2float(__float2half_ro(1 + 0x1p-20f))": 1025,
    }
    assert differences(evaluate(tmp_path, list(expected), np.uint32, x=x), expected) == {}
