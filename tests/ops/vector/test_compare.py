"""Compare, Select and the register between them."""

import numpy as np
from vector_bench import Bench, Case, on_new, on_old, walk

MODES = {
    "LT": np.less,
    "GT": np.greater,
    "EQ": np.equal,
    "LE": np.less_equal,
    "GE": np.greater_equal,
    "NE": np.not_equal,
}
BOTH, SCALAR, SHARED = (f"SELMODE::VSEL_{mode}" for mode in ("TENSOR_TENSOR_MODE", "TENSOR_SCALAR_MODE", "CMPMASK_SPR"))
UNEQUAL = "Compare(d, a, b, CMPMODE::NE, 192)"
SELECT = "float float float uint8_t"


def packed(truths):
    return np.reshape(truths, (-1, 8)) @ (1 << np.arange(8))


def bits(data, count):
    return np.array([data[n // 8] >> n % 8 & 1 for n in range(count)], bool)


def whole(d, a, b, c):
    a[:], b[:] = np.rint(a), np.rint(b)
    a[5] = np.nan


CASES = [
    *(
        Case(
            "uint8_t float",
            f"Compare(d, a, b, CMPMODE::{name}, 192)",
            lambda d, a, b, c, f=f: packed(f(a, b)[:192]),
            prepare=whole,
        )
        for name, f in MODES.items()
        if name != "NE"
    ),
    on_new("uint8_t float", UNEQUAL, lambda d, a, b, c: packed((a != b)[:192]), prepare=whole),
    on_old("uint8_t float", UNEQUAL, lambda d, a, b, c: packed(((a != b) & ~np.isnan(a))[:192]), prepare=whole),
    Case("uint8_t half", "Compares(d, a, (half)1, CMPMODE::GT, 256)", lambda d, a, b, c: packed(a[:256] > 1)),
    Case(
        "uint8_t float",
        "CompareScalar(d, a, 1.0f, CMPMODE::LT, 64, 2, {1, 2, 8, 16})",
        lambda d, a, b, c: packed(a[walk(range(64), 2, 2, 16, 8)] < 1),
    ),
    on_new(
        "uint8_t int32_t",
        "SetMaskCount(); Compare(d, a, b, CMPMODE::LT, 70, 1, {})",
        lambda d, a, b, c: packed((a < b)[:128] & (np.arange(128) < 70)),
    ),
    on_new(
        "uint8_t float",
        "Compare(d, a, b, CMPMODE::LT, 10, 2, {})",
        lambda d, a, b, c: packed((a < b)[:128] & (np.arange(128) % 64 < 10)),
    ),
    on_old("uint8_t float", "Compare(d, a, b, CMPMODE::LT, 10, 2, {})", lambda d, a, b, c: packed((a < b)[:128])),
    on_new("uint8_t float", "Compares(d, 1.0f, a, CMPMODE::LT, 64)", lambda d, a, b, c: packed(a[:64] > 1)),
    on_new("uint8_t float", "Compares(d, a, b[1], CMPMODE::LT, 64)", lambda d, a, b, c: packed(a[:64] < b[1])),
    Case(
        "uint8_t half", "Compare(a, b, CMPMODE::GE, 128, {}); GetCmpMask(d)", lambda d, a, b, c: packed((a >= b)[:128])
    ),
    Case(SELECT, f"Select(d, c, a, b, {BOTH}, 150)", lambda d, a, b, c: np.where(bits(c, 150), a[:150], b[:150])),
    Case(SELECT, f"Select(d, c, a, 9.0f, {SCALAR}, 150)", lambda d, a, b, c: np.where(bits(c, 150), a[:150], 9)),
    Case(
        SELECT,
        f"Select(d, c, a, b, {SHARED}, 128)",
        lambda d, a, b, c: np.where(np.tile(bits(c, 64), 2), a[:128], b[:128]),
    ),
    Case(
        SELECT,
        f"Select(d, c, a, b, {BOTH}, 20, 2, {{}})",
        lambda d, a, b, c: (at := np.r_[:20, 64:84], np.where(bits(c, 128)[at], a[at], b[at])),
    ),
    on_new(SELECT, f"Select(d, c, 9.0f, a, {SCALAR}, 150)", lambda d, a, b, c: np.where(bits(c, 150), 9, a[:150])),
    on_new(
        SELECT,
        f"static constexpr BinaryConfig left{{0}};"
        f"Select<BinaryDefaultType, uint8_t, left>(d, c, a[2], b, {SCALAR}, 150)",
        lambda d, a, b, c: np.where(bits(c, 150), a[2], b[:150]),
    ),
    Case(
        "float",
        f"Compare(a, b, CMPMODE::LT, 64, {{}}); Select<float, {SHARED}>(d, a, b, 1, {{}})",
        lambda d, a, b, c: np.minimum(a, b)[:64],
    ),
    Case(SELECT, "SetCmpMask(b); Select(d, c, a, 2, {})", lambda d, a, b, c: np.where(bits(c, 128), a[:128], b[0])),
    Case(
        SELECT,
        "auto at = c[1024].ReinterpretCast<uint64_t>(); at.SetValue(0, c.GetPhyAddr()); SetCmpMask(at);"
        f"Select<float, {BOTH}>(d, a, b, 2, {{}})",
        lambda d, a, b, c: np.where(bits(c, 128), a[:128], b[:128]),
    ),
]


BENCH = Bench(CASES)


@BENCH.each
def test_call(number, chip, tmp_path_factory):
    BENCH.check(number, chip, tmp_path_factory)
