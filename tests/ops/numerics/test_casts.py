"""Casts against a search in the sorted list of every value that the target holds."""

import math
from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest

import ascinterp
from ascinterp.machine.dtypes import DTYPES
from ascinterp.ops.numerics.casts import convert, truncate
from ascinterp.ops.numerics.formats import pack_nibbles, unpack_nibbles
from ascinterp.spec.rows.vector.casts import CASTS

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

MODES = ["CAST_RINT", "CAST_FLOOR", "CAST_CEIL", "CAST_ROUND", "CAST_TRUNC", "CAST_ODD"]
SMALL_INTEGERS = ["int4", "int8", "uint8", "int16", "uint16"]
SMALL_FLOATS = ["float4_e2m1", "float4_e1m2", "hifloat8", "float8_e4m3fn", "float8_e5m2", "float16", "bfloat16"]


def hifloat8(code):
    """Read a code as the manual's table lays it out: sign, prefix, exponent, fraction."""
    text = f"{code:08b}"
    sign, rest = (-1 if text[0] == "1" else 1), text[1:]
    if code in (0x00, 0x80, 0x6F, 0xEF):
        return {0x00: 0.0, 0x80: math.nan}.get(code, sign * math.inf)
    if rest.startswith("0000"):
        return sign * 2.0 ** (int(rest, 2) - 23)
    prefix, width = next(p for p in [("0001", 0), ("001", 1), ("01", 2), ("10", 3), ("11", 4)] if rest.startswith(p[0]))
    field, fraction = rest[len(prefix) :][:width], rest[len(prefix) + width :]
    exponent = (-1 if field[0] == "1" else 1) * int("1" + field[1:], 2) if field else 0
    return sign * 2.0**exponent * (1 + int(fraction, 2) / 2 ** len(fraction))


def numbers(values, name):
    if name == "hifloat8":
        return np.array([hifloat8(code) for code in range(256)])[values]
    if name == "float4_e1m2":
        return np.where(values & 8, -1, 1) * (values & 7) / 4
    special = {"float4_e2m1": ml_dtypes.float4_e2m1fn, "int4": ml_dtypes.int4}
    return values.view(special.get(name, values.dtype)).astype(np.float64)


def every(name):
    dtype = DTYPES[name]
    return np.arange(1 << dtype.bits, dtype=f"u{dtype.size}").view(dtype.numpy)


def choose(x, below, above, below_is_even, mode):
    if mode in ("CAST_RINT", "CAST_ROUND"):
        tie = ~below_is_even if mode == "CAST_RINT" else x > 0
        up = np.where(x - below == above - x, tie, above - x < x - below)
    else:
        up = {"CAST_FLOOR": False, "CAST_CEIL": True, "CAST_TRUNC": x < 0, "CAST_ODD": below_is_even}[mode]
    return np.where(up, above, below)


def nearest_in(x, name, mode):
    """Saturating."""
    grid = numbers(every(name), name)
    grid = np.unique(grid[np.isfinite(grid)])
    x = np.clip(np.where(np.isnan(x), 0, x), grid[0], grid[-1])
    below = np.searchsorted(grid, x, "right") - 1
    return choose(x, grid[below], grid[np.searchsorted(grid, x)], (below - np.searchsorted(grid, 0)) % 2 == 0, mode)


def random_floats():
    """Every bfloat16 and half, the midpoints between them, and the float32 on each side of those."""
    upper = np.arange(1 << 16, dtype=np.uint32) << 16
    halves = every("float16").astype(np.float32).view(np.uint32)
    exact = np.concatenate([upper, upper + 0x8000, halves, halves + 0x1000])
    return (exact + np.random.default_rng(1).integers(-1, 2, exact.size).astype(np.uint32)).view(np.float32)


@pytest.mark.parametrize("source", [*SMALL_INTEGERS, *SMALL_FLOATS, "float8_e8m0", "float32"])
def test_every_input_in_every_mode(source):
    values = random_floats() if source == "float32" else every(source)
    x = numbers(values, source)
    for target in SMALL_INTEGERS + SMALL_FLOATS:
        never_saturates = source == target or (source, target) in (("float16", "bfloat16"), ("hifloat8", "float16"))
        kept = np.isfinite(x) if never_saturates else np.ones(x.size, bool)
        is_exact = source in SMALL_INTEGERS and target in SMALL_INTEGERS
        for mode in ["CAST_ROUND"] if target == "hifloat8" or is_exact else MODES:
            got = numbers(convert(values, DTYPES[source], DTYPES[target], mode), target)
            assert np.array_equal(got[kept], nearest_in(x, target, mode)[kept]), (target, mode)
    np.testing.assert_array_equal(convert(values, DTYPES[source], DTYPES["float32"]), x)


@pytest.mark.parametrize("source", ["float16", "bfloat16"])
@pytest.mark.parametrize("mode", MODES)
def test_floats_to_wide_integers_and_whole_numbers(source, mode):
    x = numbers(every(source), source)
    whole = choose(x, np.floor(x), np.ceil(x), np.floor(x) % 2 == 0, mode)
    np.testing.assert_array_equal(numbers(truncate(every(source), DTYPES[source], mode), source), whole)
    got = convert(every(source), DTYPES[source], DTYPES["int32"], mode)
    assert np.array_equal(got, np.clip(np.nan_to_num(whole), -(2**31), 2**31 - 1))


@pytest.mark.parametrize("target", ["float16", "bfloat16", "float8_e4m3fn", "float8_e5m2"])
def test_without_saturation_floats_overflow_as_ieee_says(target):
    values = random_floats()
    expected = values.astype(DTYPES[target].numpy).astype(np.float64)
    for source in ("float32", "float64"):
        got = convert(values.astype(source), DTYPES[source], DTYPES[target], saturate=False)
        np.testing.assert_array_equal(got.astype(np.float64), expected)


@pytest.mark.parametrize(
    ("source", "target", "mode", "given", "expected"),
    [
        ("float16", "uint8", "CAST_RINT", [257, -1, np.inf, -np.inf, np.nan], [1, 255, 255, 0, 0]),
        ("float32", "int64", "CAST_RINT", [2.0**63, -3, np.inf], [-(2**63), -3, 2**63 - 1]),
        ("int32", "uint8", "CAST_NONE", [256, -1], [0, 255]),
        ("int16", "uint32", "CAST_NONE", [-5, 5], [0, 5]),
        ("float32", "float16", "CAST_FLOOR", [1e6, -1e6, np.inf], [65504, -np.inf, np.inf]),
        ("float32", "hifloat8", "CAST_ROUND", [40959, 40960, -np.inf, np.nan, -0.0], [0x6E, 0x6F, 0xEF, 0x80, 0]),
        ("bfloat16", "float8_e8m0", "UNKNOWN", [1.5, -4, np.inf, np.nan], [1, 4, 2.0**127, np.nan]),
    ],
)
def test_documented_cases_without_saturation(source, target, mode, given, expected):
    got = convert(np.array(given, DTYPES[source].numpy), DTYPES[source], DTYPES[target], mode, saturate=False)
    assert got.tobytes() == np.array(expected, DTYPES[target].numpy).tobytes()


def test_hybrid_rounding_compares_the_dropped_bits_with_the_lowest():
    # 17 lies a quarter of the way from 16 to 20. In half, the threshold is 1/4 for an even code and 3/4 for an odd one.
    halves = np.array([17, 17 + 2**-6, 16.5, 19 + 2**-6, 1.03], np.float16)
    got = convert(halves, DTYPES["float16"], DTYPES["hifloat8"], "CAST_HYBRID")
    assert numbers(got, "hifloat8").tolist() == [20, 16, 16, 20, 1]
    floats = (np.float32([17, 17]).view(np.uint32) + np.uint32([0x0800, 0x2000])).view(np.float32)
    assert numbers(convert(floats, DTYPES["float32"], DTYPES["hifloat8"], "CAST_HYBRID"), "hifloat8").tolist() == [
        20,
        16,
    ]


@pytest.mark.parametrize(("target", "bits"), [("float32", 24), ("float64", 53)])
@pytest.mark.parametrize("mode", MODES[:5])
def test_long_integers_are_rounded_once(target, bits, mode):
    given = [sign * ((1 << 61) + (n << (61 - bits)) + d) for sign in (1, -1) for n in range(4) for d in (0, 1, 2)]
    step = 1 << (62 - bits)
    rounding = {"CAST_RINT": round, "CAST_FLOOR": math.floor, "CAST_CEIL": math.ceil, "CAST_TRUNC": math.trunc}.get(
        mode, lambda q: math.trunc(q + Fraction(1 if q > 0 else -1, 2))
    )
    got = convert(np.array([*given, 0, 7]), DTYPES["int64"], DTYPES[target], mode)
    assert [int(value) for value in got] == [*(rounding(Fraction(n, step)) * step for n in given), 0, 7]


def test_the_first_nibble_is_the_low_one():
    assert pack_nibbles(np.uint8([[1, 2, 15, 0]])).tolist() == [[0x21, 0x0F]]
    assert unpack_nibbles(np.uint8([[0x21, 0x0F]])).tolist() == [[1, 2, 15, 0]]


SPELLINGS = {
    "int4": "int4b_t",
    "float16": "half",
    "float32": "float",
    "float4_e2m1": "fp4x2_e2m1_t",
    "float4_e1m2": "fp4x2_e1m2_t",
    "float8_e4m3fn": "fp8_e4m3fn_t",
    "float8_e5m2": "fp8_e5m2_t",
}
PAIRS = [pair for pair in CASTS["dav-3510"] if DTYPES[pair[0]].bits <= 16]
CAST_KERNEL = """
#include "kernel_operator.h"
using namespace AscendC;
template <typename From, typename To>
__aicore__ inline void CastAll(GM_ADDR x, GM_ADDR y, uint32_t count, int mode)
{
    GlobalTensor<uint8_t> in, out;
    in.SetGlobalBuffer(x);
    out.SetGlobalBuffer(y);
    LocalTensor<uint8_t> from(TPosition::VECCALC, 0, 32768), to(TPosition::VECCALC, 32768, 65536);
    SetCtrlSpr<48, 48>(0);
    const uint32_t tile = count < 16384 ? count : 16384;
    const uint32_t fromBytes = tile * SizeOfBits<From>::value / 8, toBytes = tile * SizeOfBits<To>::value / 8;
    for (uint32_t n = 0; n < count / tile; ++n) {
        DataCopy(from, in[n * fromBytes], fromBytes);
        PipeBarrier<PIPE_ALL>();
        Cast(to.ReinterpretCast<To>(), from.ReinterpretCast<From>(), static_cast<RoundMode>(mode), tile);
        PipeBarrier<PIPE_ALL>();
        DataCopy(out[n * toBytes], to, toBytes);
    }
}
"""


@pytest.fixture(scope="module")
def cast_program(tmp_path_factory):
    path = tmp_path_factory.mktemp("casts") / "casts.asc"
    kernels = [
        f"__global__ __vector__ void {'_to_'.join(pair)}(GM_ADDR x, GM_ADDR y, uint32_t count, int mode) "
        f"{{ CastAll<{', '.join(SPELLINGS.get(name, name + '_t') for name in pair)}>(x, y, count, mode); }}\n"
        for pair in PAIRS
    ]
    path.write_text(CAST_KERNEL + "".join(kernels))
    return ascinterp.load(path)


@pytest.mark.parametrize(("source", "target"), PAIRS)
def test_every_input_through_a_kernel(cast_program, source, target):
    values = np.resize(every(source), max(256, 1 << DTYPES[source].bits))
    x = numbers(values, source)
    given = values[0::2] + 16 * values[1::2] if DTYPES[source].bits == 4 else values.view(np.uint8)
    # The kernel asks for saturation. Conversions that cannot overflow keep inf and NaN all the same.
    keeps = (source, target) in (("float16", "bfloat16"), ("hifloat8", "float16"))
    for mode in set(CASTS["dav-3510"][source, target]) - {"CAST_HYBRID"}:
        y = np.zeros(x.size * DTYPES[target].bits // 8, np.uint8)
        cast_program.launch(f"{source}_to_{target}", given, y, x.size, ["CAST_NONE", *MODES].index(mode))
        got = np.c_[y % 16, y // 16].ravel() if DTYPES[target].bits == 4 else y.view(DTYPES[target].numpy)
        mode = mode.replace("NONE", "RINT")
        if target == "float32":
            expected = x
        elif DTYPES[target].bits == 32:
            whole = np.nan_to_num(choose(x, np.floor(x), np.ceil(x), np.floor(x) % 2 == 0, mode))
            expected = np.clip(whole, np.iinfo(target).min, np.iinfo(target).max)
        else:
            expected = np.where(np.isfinite(x) | (not keeps), nearest_in(x, target, mode), x)
        np.testing.assert_array_equal(numbers(got, target), expected, mode)
