"""Every pair of types in the manual's table of casts takes 1 to 1. Rounding is tested with ops/numerics."""

import numpy as np
import pytest
from vf_support import TYPES, Bench

PAIRS = """
    int4x2_t: int16_t half bfloat16_t
    int8_t: int16_t half int32_t
    uint8_t: uint16_t half uint32_t
    fp4x2_e2m1_t: bfloat16_t
    fp4x2_e1m2_t: bfloat16_t
    hifloat8_t: half float
    fp8_e8m0_t: bfloat16_t
    fp8_e5m2_t: float
    fp8_e4m3fn_t: float
    int16_t: int4x2_t uint8_t half int32_t uint32_t float
    uint16_t: uint8_t uint32_t
    half: int4x2_t int8_t uint8_t hifloat8_t int16_t bfloat16_t int32_t float
    bfloat16_t: fp4x2_e2m1_t fp4x2_e1m2_t fp8_e8m0_t half int32_t float
    int32_t: uint8_t int16_t uint16_t float int64_t
    uint32_t: uint8_t int16_t uint16_t
    float: hifloat8_t fp8_e5m2_t fp8_e4m3fn_t int16_t half bfloat16_t int32_t int64_t
    int64_t: int32_t float
"""
ONE_AS_BITS = {"int4x2_t": 0x11, "fp4x2_e2m1_t": 0x22, "fp4x2_e1m2_t": 0x44, "hifloat8_t": 0x08}
BENCH = Bench("""
constexpr CastTrait HOW = {RegLayout::ZERO, SatMode::SAT, MaskMergeMode::ZEROING, RoundMode::CAST_RINT};
constexpr CastTrait AWAY = {RegLayout::ZERO, SatMode::SAT, MaskMergeMode::ZEROING, RoundMode::CAST_ROUND};
#define CONVERT(From, To, how) RegTensor<From> a; RegTensor<To> d; MaskReg all = CreateMask<uint8_t>(); \\
    LoadAlign(a, AT(From, in, 0)); Cast<To, From, how>(d, a, all); StoreAlign(AT(To, out, 0), d, all);
""")
CASES = [
    (source, target, BENCH.add(f"CONVERT({source}, {target}, {'AWAY' if target == 'hifloat8_t' else 'HOW'})"))
    for source, *targets in map(str.split, PAIRS.replace(":", "").strip().splitlines())
    for target in targets
]
NO_SUCH_CAST = BENCH.add("CONVERT(int8_t, float, HOW)")


def ones(type):
    return np.full(256 // TYPES[type].itemsize, ONE_AS_BITS.get(type, 1), TYPES[type])


def bits(type):
    return 4 if "x2" in type else 8 * TYPES[type].itemsize


@pytest.mark.parametrize(("source", "target", "kernel"), CASES)
def test_one_stays_one(tmp_path_factory, source, target, kernel):
    out, findings = BENCH.run(tmp_path_factory.getbasetemp(), kernel, ones(source))
    assert findings == []
    expected = ones(target).view(f"u{TYPES[target].itemsize}")
    expected[np.arange(expected.size) % max(bits(source) // bits(target), 1) != 0] = 0
    assert out[:256].tobytes() == expected.tobytes()


def test_a_missing_cast_names_those_that_exist(tmp_path_factory):
    _, (finding,) = BENCH.run(tmp_path_factory.getbasetemp(), NO_SUCH_CAST, ones("int8_t"))
    assert finding.rule == "bad-argument"  # the SDK compiles it to nothing
    assert finding.message == "Reg::Cast cannot convert int8 to float32, only to int16, int32, float16"
