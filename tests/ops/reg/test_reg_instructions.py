"""Each instruction between registers, under a random mask, against NumPy."""

import math
import operator
from fractions import Fraction
from types import SimpleNamespace

import ml_dtypes
import numpy as np
import pytest
from vf_support import TYPES, Bench, sample

BENCH = Bench("""
constexpr ExpSpecificMode TINY_EXP = {MaskMergeMode::ZEROING, ExpAlgo::PRECISION_1ULP_FTZ_FALSE};
constexpr DivSpecificMode TINY_DIV = {MaskMergeMode::ZEROING, false, DivAlgo::PRECISION_0ULP_FTZ_FALSE};
template <RegLayout layout, RoundMode rounding, SatMode saturation = SatMode::SAT,
          MaskMergeMode mode = MaskMergeMode::ZEROING>
constexpr CastTrait HOW = {layout, saturation, mode, rounding};

template <typename D, typename A, typename B> __simd_callee__ inline void Start(
    __ubuf__ uint8_t* in, D& d, D& e, A& a, B& b, MaskReg& m, MaskReg& n, MaskReg& k, MaskReg& l)
{
    LoadAlign(a, AT(typename A::ActualT, in, 0));
    LoadAlign(b, AT(typename B::ActualT, in, 512));
    LoadAlign(d, AT(typename D::ActualT, in, 1024));
    LoadAlign(m, in + 1536);
    LoadAlign(n, in + 1568);
    e = d;
    k = l = CreateMask<uint8_t>();
}

template <typename D> __simd_callee__ inline void Finish(__ubuf__ uint8_t* out, D& d, D& e, MaskReg& k, MaskReg& l)
{
    MaskReg all = CreateMask<uint8_t>();
    StoreAlign(AT(typename D::ActualT, out, 0), d, all);
    StoreAlign(AT(typename D::ActualT, out, 512), e, all);
    StoreAlign(out + 1024, k);
    StoreAlign(out + 1056, l);
}
""")
CASES = []
OUTPUTS = {"d": 0, "e": 512, "k": 1024, "l": 1056}


def case(statement, types, expect, *, prepare=None, rtol=0, setup=""):
    """`types` are those of d and e, then a, then b; a star makes a pair. The masks m and n come in; k and l go out.

    `expect` gives d, or a dict of outputs. In it `r.m` has an entry for each lane of a, and `r.bits` for each bit.
    """
    names = (types.split() + types.split()[-1:] * 2)[:3]
    d, a, b = (f"RegTensor<{name.replace('*', ', RegTraitNumTwo')}>" for name in names)
    body = f"{d} d, e; {a} a; {b} b; MaskReg m, n, k, l; Start(in, d, e, a, b, m, n, k, l);"
    body += f"{statement}; Finish(out, d, e, k, l);"
    shapes = [(TYPES[name.rstrip("*")], 512 if "*" in name else 256) for name in names]
    CASES.append(pytest.param(BENCH.add(body, setup), shapes, expect, prepare, rtol, id=f"{statement} {types}"))


def zeroing(function):
    return lambda r: np.where(r.m, function(r).astype(r.d.dtype), np.zeros_like(r.d))


def merging(function):
    return lambda r: np.where(r.m, function(r).astype(r.d.dtype), r.d)


def exact(values):
    """Floats as float64. Integers wrap as they are."""
    return values if values.dtype.kind in "iuc" else values.astype(np.float64)


def lowest_bits(lanes):
    bits = np.zeros(256, bool)
    bits[:: 256 // lanes.size] = lanes
    return bits


def padded(values, like, first=0, step=1):
    result = np.zeros_like(like)
    result[first : first + len(values) * step : step] = values
    return result


def positive(r):
    r.a[:] = np.abs(r.a) + 1


def short_shifts(r):
    r.b[:] = np.arange(r.b.size) % (8 * r.b.itemsize)


def small_divisors(r):
    r.b[:] = r.b % 99 - 50 | 1


def truncated(r):
    return np.array([math.trunc(Fraction(a, b)) for a, b in zip(r.a.tolist(), r.b.tolist(), strict=True)])


def ties(r):
    r.b[::3] = r.a[::3]


# Arithmetic.

for name, function, types in [
    ("Add", np.add, "int8_t uint16_t half bfloat16_t float int64_t uint64_t* complex64"),
    ("Sub", np.subtract, "uint8_t half int32_t int64_t* complex64*"),
    ("Mul", np.multiply, "int16_t bfloat16_t float int64_t complex64"),
    ("Div", np.divide, "half float"),
    ("Max", np.maximum, "int8_t half float uint64_t"),
    ("Min", np.minimum, "uint32_t bfloat16_t int64_t*"),
    ("And", np.bitwise_and, "uint8_t int64_t"),
    ("Or", np.bitwise_or, "int16_t uint64_t*"),
    ("Xor", np.bitwise_xor, "uint32_t"),
    ("Prelu", lambda a, b: np.where(a > 0, a, a * b), "half float"),
    ("AbsSub", lambda a, b: np.abs(a - b), "half float int64_t"),
    ("FusedAbsSub", lambda a, b: np.abs(a - b), "float"),
]:
    for type in types.split():
        case(f"{name}(d, a, b, m)", type, zeroing(lambda r, f=function: f(exact(r.a), exact(r.b))))
for name, function in [("Add", np.add), ("Max", np.maximum), ("Min", np.minimum)]:
    case(f"{name}<float, MaskMergeMode::MERGING>(d, a, b, m)", "float", merging(lambda r, f=function: f(r.a, r.b)))
for type in ("int16_t", "int64_t"):
    case("Div(d, a, b, m)", type, zeroing(truncated), prepare=small_divisors)

for name, function, types in [
    ("Adds", np.add, "int8_t bfloat16_t float int64_t*"),
    ("Muls", np.multiply, "uint16_t half float int64_t"),
    ("Maxs", np.maximum, "int32_t half"),
    ("Mins", np.minimum, "uint8_t float"),
    ("LeakyRelu", lambda a, slope: np.where(a > 0, a, a * slope), "half float"),
]:
    for type in types.split():
        case(f"{name}(d, a, {type.rstrip('*')}(3), m)", type, zeroing(lambda r, f=function: f(exact(r.a), 3)))
case("Muls(d, a, 0.1f, m)", "half", zeroing(lambda r: exact(r.a) * float(np.float16(0.1))))
case("Muls(d, a, complex64(1, 2), m)", "complex64", zeroing(lambda r: r.a * (1 + 2j)))

for name, function, types in [
    ("Abs", np.abs, "int8_t half int64_t"),
    ("Neg", np.negative, "int16_t float"),
    ("Relu", lambda a: np.maximum(a, 0), "int32_t half"),
    ("Not", np.invert, "uint8_t int64_t*"),
]:
    for type in types.split():
        case(f"{name}(d, a, m)", type, zeroing(lambda r, f=function: f(exact(r.a))))
case("Abs(d, a, m)", "float complex64", lambda r: padded(np.abs(r.a) * r.m, r.d), rtol=2e-7)
for name, function in {"Exp": np.exp, "Ln": np.log, "Log": np.log, "Log2": np.log2, "Log10": np.log10}.items():
    for type, rtol in (("half", 1e-3), ("float", 3e-7)):
        case(f"{name}(d, a, m)", type, zeroing(lambda r, f=function: f(exact(r.a))), prepare=positive, rtol=rtol)
case("Sqrt(d, a, m)", "float", zeroing(lambda r: np.sqrt(exact(r.a))), prepare=positive)
case("Duplicate(a, -10); Exp(d, a, m)", "half", lambda r: np.zeros_like(r.d))
case("Duplicate(a, -10); Exp<half, &TINY_EXP>(d, a, m)", "half", zeroing(lambda r: np.exp(np.full(128, -10.0))))
case("Duplicate(a, 1e-30f); Duplicate(b, 1e10f); Div(d, a, b, m)", "float", lambda r: np.zeros_like(r.d))
case(
    "Duplicate(a, 1e-30f); Duplicate(b, 1e10f); Div<float, &TINY_DIV>(d, a, b, m)",
    "float",
    zeroing(lambda r: np.full(64, 1e-40)),
)

for type in ("half", "float", "int32_t"):
    case("MulAddDst(d, a, b, m)", type, zeroing(lambda r: exact(r.a) * exact(r.b) + exact(r.d)))
case("Mula(d, a, b, m)", "int64_t", zeroing(lambda r: r.a * r.b + r.d))
for name in ("MulDstAdd", "FusedMulDstAdd"):
    case(f"{name}(d, a, b, m)", "float", zeroing(lambda r: exact(r.d) * exact(r.a) + exact(r.b)))
case("Axpy(d, a, 1.75f, m)", "float", zeroing(lambda r: exact(r.a) * 1.75 + exact(r.d)))
case("ExpSub(d, a, b, m)", "float", zeroing(lambda r: np.exp(exact(r.a - r.b))), rtol=3e-7)
case(
    "FusedExpSub<float, half, RegLayout::ONE>(d, a, b, m)",
    "float half",
    lambda r: np.where(r.m, np.exp(exact(r.a) - exact(r.b)), 0)[1::2].astype(np.float32),
    rtol=1e-6,
)
case(
    "Duplicate(a, 1024.5f); MulsCast<half, float, float, RegLayout::ONE>(d, a, 2.0f, m)",
    "half float",
    lambda r: padded(2050 * r.m, r.d, 1, 2),  # a tie, which goes away from zero
)

for types in ("uint8_t uint8_t int8_t", "uint32_t uint32_t int32_t", "uint64_t uint64_t int64_t"):
    case("ShiftLeft(d, a, b, m)", types, zeroing(lambda r: r.a << r.b.astype(r.a.dtype)), prepare=short_shifts)
for types in ("int16_t", "uint32_t uint32_t int32_t"):
    case("ShiftRight(d, a, b, m)", types, zeroing(lambda r: r.a >> r.b.astype(r.a.dtype)), prepare=short_shifts)
case("ShiftLefts(d, a, int16_t(3), m)", "uint8_t", zeroing(lambda r: r.a << 3))
case("ShiftRights(d, a, int16_t(35), m)", "int64_t*", zeroing(lambda r: r.a >> 35))
case("ShiftRights(d, a, int16_t(40), m)", "int32_t", zeroing(lambda r: r.a >> 31))


def long_product(r):
    product = r.a.astype(object) * r.b.astype(object) * r.m
    return {"d": (product % 2**32).astype(np.uint32), "e": ((product >> 32) % 2**32).astype(np.uint32)}


def with_carry(function):
    def expect(r):
        total = function(r.a.astype(np.int64), r.b.astype(np.int64), r.others[::4].astype(np.int64)) * r.m
        return {"d": total.astype(np.uint32), "k": lowest_bits(total >= 2**32)}

    return expect


for type in ("int32_t", "uint32_t"):
    case("Mull(d, e, a, b, m)", type, long_product)
for names, arguments, function in [
    ("Add AddCarryOut", "a, b", lambda a, b, c: a + b),
    ("Sub SubCarryOut", "a, b", lambda a, b, c: a - b + 2**32),
    ("AddC AddCarryOuts", "a, b, n", lambda a, b, c: a + b + c),
    ("SubC SubCarryOuts", "a, b, n", lambda a, b, c: a - b - 1 + c + 2**32),
]:
    for name in names.split():
        case(f"{name}(k, d, {arguments}, m)", "uint32_t", with_carry(function), prepare=ties)

# Comparing and choosing.

for relation, type in zip(
    ("LT", "GT", "EQ", "LE", "GE", "NE"), ("int8_t", "half", "float", "int64_t", "uint64_t*", "bfloat16_t"), strict=True
):
    holds = getattr(operator, relation.lower())
    template = f"<{type.rstrip('*')}, CMPMODE::{relation}>"
    case(
        f"Compare{template}(k, a, b, m)",
        type,
        lambda r, f=holds: {"k": lowest_bits(f(r.a, r.b) & r.m)},
        prepare=ties,
    )
    case(f"Compares{template}(k, a, 1, m)", type, lambda r, f=holds: {"k": lowest_bits(f(r.a, 1) & r.m)})
    case("Select(d, a, b, m)", type, lambda r: np.where(r.m, r.a, r.b))
case("CompareScalar<float, CMPMODE::LT>(k, a, 0, m)", "float", lambda r: {"k": lowest_bits((r.a < 0) & r.m)})

# Casts. The arithmetic is tested with ops/numerics; these are about lanes, layouts and masks.

LAYOUTS = ("ZERO", "ONE", "TWO", "THREE")


def cast(layout="UNKNOWN", rounding="RINT", more=""):
    return f"Cast<DefaultType, DefaultType, HOW<RegLayout::{layout}, RoundMode::CAST_{rounding}{more}>>(d, a, m)"


def under_mask(r):
    return np.where(r.m, r.a, np.zeros_like(r.a))


def nibbles(values):
    codes = values.astype(np.uint8) & 15
    return codes[0::2] | codes[1::2] << 4


def from_nibbles(decode, slot):
    def expect(r):
        chosen = under_mask(r)[slot::4]
        return decode(np.stack([chosen & 15, chosen >> 4], axis=1).reshape(-1)).astype(r.d.dtype)

    return expect


def small(r):
    r.a[:] = np.clip(r.a, -5, 5)


for types, ratio in [("float half", 2), ("int32_t int8_t", 4), ("float fp8_e5m2_t", 4), ("int64_t int32_t", 2)]:
    for slot in range(ratio):
        case(cast(LAYOUTS[slot]), types, lambda r, s=slot, n=ratio: under_mask(r)[s::n].astype(r.d.dtype))
for types, ratio in [("half float", 2), ("bfloat16_t float", 2), ("fp8_e4m3fn_t float", 4), ("float int64_t", 2)]:
    for slot in range(ratio):
        case(cast(LAYOUTS[slot]), types, lambda r, s=slot, n=ratio: padded(under_mask(r).astype(r.d.dtype), r.d, s, n))
for slot in (0, 3):
    signed = lambda codes: codes.view(ml_dtypes.int4).astype(np.int16)  # noqa: E731
    case(cast(LAYOUTS[slot]), "half int4x2_t", from_nibbles(signed, slot))
    case(cast(LAYOUTS[slot]), "bfloat16_t fp4x2_e2m1_t", from_nibbles(lambda c: c.view(ml_dtypes.float4_e2m1fn), slot))
    case(
        cast(LAYOUTS[slot]),
        "int4x2_t half",
        lambda r, s=slot: padded(nibbles(np.rint(r.a).astype(np.int8)) * r.m[::2], r.d, s, 4),
        prepare=small,
    )
for rounding, function in {"RINT": np.rint, "FLOOR": np.floor, "CEIL": np.ceil, "TRUNC": np.trunc}.items():
    case(cast(rounding=rounding), "int32_t float", zeroing(lambda r, f=function: f(r.a)))
    case(f"Truncate<half, RoundMode::CAST_{rounding}>(d, a, m)", "half", zeroing(lambda r, f=function: f(r.a)))
case(cast(), "int64_t* int32_t", zeroing(lambda r: r.a))
case(cast(), "float int64_t*", zeroing(lambda r: r.a))
case(cast(more=", SatMode::SAT, MaskMergeMode::MERGING"), "float int32_t", merging(lambda r: r.a))
WRAPS = cast("ZERO", more=", SatMode::NO_SAT")
case(WRAPS, "uint8_t int16_t", lambda r: padded(np.clip(under_mask(r), 0, 255), r.d, 0, 2))
case(WRAPS, "uint8_t int16_t", lambda r: padded(under_mask(r) & 255, r.d, 0, 2), setup="SetCtrlSpr<60, 60>(0);")

# Filling and moving lanes.

for type in ("int8_t", "half", "float", "int64_t", "int64_t*"):
    case("Duplicate(d, -7)", type, lambda r: np.full_like(r.d, -7))
    case("Duplicate(d, a, m)", type, zeroing(lambda r: np.full_like(r.d, r.a[0])))
    case("Arange(d, 100)", type, lambda r: (100 + np.arange(r.d.size)).astype(r.d.dtype))
    case("Move(d, a, m)", type, merging(lambda r: r.a))
    paired = "int64_t*" if type == "int64_t" else type
    case(
        "Interleave(d, e, a, b)",
        paired,
        lambda r: dict(zip("de", np.stack([r.a, r.b], axis=1).reshape(2, -1), strict=True)),
    )
    case(
        "DeInterleave(d, e, a, b)", paired, lambda r: dict(zip("de", np.append(r.a, r.b).reshape(-1, 2).T, strict=True))
    )
case("Duplicate(d, 2.5, m)", "bfloat16_t", zeroing(lambda r: np.full(128, 2.5)))
case("Duplicate<float, MaskMergeMode::MERGING>(d, 2.5f, m)", "float", merging(lambda r: np.full(64, 2.5)))
case("Duplicate<float, HighLowPart::HIGHEST>(d, a, m)", "float", zeroing(lambda r: np.full(64, r.a[-1])))
case("Arange(d, (half)65504)", "half", lambda r: np.full(128, 65504, np.float16), setup="SetCtrlSpr<48, 48>(0);")
case("Arange<int32_t, IndexOrder::DECREASE_ORDER>(d, 5)", "int32_t", lambda r: np.arange(68, 4, -1, dtype=np.int32))
case("Copy(d, a)", "uint16_t", lambda r: r.a)
case("Move(d, (RegTensor<uint32_t>&)a)", "uint32_t float", lambda r: r.a.view(np.uint32))
case("Move(d, (RegTensor<uint32_t>&)a)", "uint32_t int64_t*", lambda r: r.a.astype(np.uint32))
case("Duplicate((RegTensor<uint32_t>&)d, 7)", "uint64_t*", lambda r: r.d >> 32 << 32 | 7)
for narrow, wide in [("uint8_t", "int16_t"), ("uint16_t", "uint32_t"), ("uint32_t", "int64_t")]:
    case("Pack(d, a)", f"{narrow} {wide}", lambda r: padded(r.a.astype(r.d.dtype), r.d))
    high = f"Pack<{narrow}, {wide}, HighLowPart::HIGHEST>(d, a)"
    case(high, f"{narrow} {wide}", lambda r: padded(r.a.astype(r.d.dtype), r.d, r.a.size))
case("Pack(d, a)", "uint32_t uint64_t*", lambda r: r.a.astype(np.uint32))
for wide, narrow in [("int16_t", "int8_t"), ("uint32_t", "uint16_t"), ("int64_t", "int32_t")]:
    case("UnPack(d, a)", f"{wide} {narrow}", lambda r: r.a[: r.d.size].astype(r.d.dtype))
    high = f"UnPack<{wide}, {narrow}, HighLowPart::HIGHEST>(d, a)"
    case(high, f"{wide} {narrow}", lambda r: r.a[r.d.size :].astype(r.d.dtype))
case("UnPack(d, a)", "int64_t* int32_t", lambda r: r.a.astype(np.int64))
for types in ("int8_t int8_t uint8_t", "half half uint16_t", "float float uint32_t"):
    case("Gather(d, a, b)", types, lambda r: r.a[r.b.astype(np.int64) % r.a.size])
for squeeze, unsqueeze, type in [("Squeeze", "Unsqueeze", "uint8_t"), ("GatherMask", "PrefixSum", "int32_t")]:
    case(f"{squeeze}(d, a, m)", type, lambda r: padded(r.a[r.m], r.d))
    case(f"{unsqueeze}(d, m)", type, lambda r: (np.cumsum(r.m) - r.m).astype(r.d.dtype))
for part in (0, 1):
    for kind, holds in (("FREQUENCY", np.equal), ("ACCUMULATE", np.less_equal)):
        case(
            f"Histograms<uint8_t, uint16_t, HistogramsBinType::BIN{part}, HistogramsType::{kind}>(d, a, m)",
            "uint16_t uint8_t",
            lambda r, p=part, f=holds: r.d + np.array([f(r.a[r.m], 128 * p + n).sum() for n in range(128)], np.uint16),
        )

# Reductions.


def tree(values):
    half = len(values) // 2
    return tree(values[:half]) + tree(values[half:]) if half else values[0]


def sums(groups):
    return lambda r: padded([tree(part) for part in np.split(under_mask(r).astype(r.d.dtype), groups(r))], r.d)


def extreme(choose):
    def expect(r):
        best = choose(r.a[r.m])
        result = padded([best], r.d).view(f"u{r.d.itemsize}")
        result[1] = np.flatnonzero(r.m & (r.a == best))[0]
        return result

    return expect


def block_extremes(choose, neutral):
    return lambda r: padded(choose(np.where(r.m, r.a, neutral).reshape(8, -1), axis=1), r.d)


for types in ("half", "float", "int32_t int16_t", "uint32_t", "int64_t", "uint64_t*"):
    case("Reduce<ReduceType::SUM>(d, a, m)", types, sums(lambda r: 1))
case("ReduceSum(d, a, m)", "float", sums(lambda r: 1))
for type in ("int16_t", "half", "float", "int64_t*"):
    case("Reduce<ReduceType::MAX>(d, a, m)", type, extreme(np.max))
    case("Reduce<ReduceType::MIN>(d, a, m)", type, extreme(np.min))
case("ReduceMax(d, a, m)", "uint32_t", extreme(np.max))
case("ReduceMin(d, a, m)", "uint32_t", extreme(np.min))
for types in ("half", "float", "int32_t int16_t"):
    case("ReduceDataBlock<ReduceType::SUM>(d, a, m)", types, sums(lambda r: 8))
case("ReduceSumWithDataBlock(d, a, m)", "int32_t", sums(lambda r: 8))
for name in ("ReduceDataBlock<ReduceType::MAX>", "ReduceMaxWithDataBlock"):
    case(f"{name}(d, a, m)", "float", block_extremes(np.max, -np.inf))
for name in ("ReduceDataBlock<ReduceType::MIN>", "ReduceMinWithDataBlock"):
    case(f"{name}(d, a, m)", "uint16_t", block_extremes(np.min, 65535))
for name, type in (("PairReduceElem", "half"), ("PairReduceSum", "float")):
    case(f"{name}(d, a, m)", type, sums(lambda r: r.a.size // 2))

# Masks.

LANE = np.arange(64)
PATTERNS = {"ALL": LANE < 64, "VL3": LANE < 3, "VL128": LANE < 64, "M3": LANE % 3 == 0, "M4": LANE % 4 == 0}
for pattern, lanes in (PATTERNS | {"H": LANE < 32, "Q": LANE < 16, "ALLF": LANE < 0}).items():
    case(f"k = CreateMask<float, MaskPattern::{pattern}>()", "float", lambda r, lanes=lanes: {"k": lowest_bits(lanes)})
case("k = CreateMask<int64_t, MaskPattern::H>()", "float", lambda r: {"k": lowest_bits(np.arange(32) < 16)})
for template, lanes in [("int8_t", 256), ("half", 128), ("int64_t", 32), ("int64_t, RegTraitNumTwo", 64)]:
    case(
        f"uint32_t left = {lanes + 5}; k = UpdateMask<{template}>(left); l = UpdateMask<{template}>(left);"
        "Duplicate(d, left)",
        "uint32_t",
        lambda r, n=lanes: {"k": lowest_bits(np.arange(n) < n), "l": lowest_bits(np.arange(n) < 5), "d": r.d * 0},
    )
case(
    "k = MoveMask<half>()",
    "half",
    lambda r: {"k": np.isin(np.arange(128), (0, 2, 65)).repeat(2)},
    setup="SetVectorMask<half>(2, 5);",
)
THIRDS = "l = CreateMask<uint8_t, MaskPattern::M3>();"
for names, arguments, function in [
    ("Not MaskNot", "m, l", lambda m, n, thirds: ~m & thirds),
    ("Move MaskMov", "m, n", lambda m, n, thirds: m & n),
    ("Move MaskMov", "m", lambda m, n, thirds: m),
    ("And MaskAnd", "m, n, l", lambda m, n, thirds: m & n & thirds),
    ("Or MaskOr", "m, l, n", lambda m, n, thirds: (m | thirds) & n),
    ("Xor MaskXor", "l, m, n", lambda m, n, thirds: (m ^ thirds) & n),
    ("Select MaskSel", "l, m, n", lambda m, n, thirds: np.where(n, thirds, m)),
    ("Pack MaskPack", "m", lambda m, n, thirds: padded(m[::2], m)),
    ("Pack<HighLowPart::HIGHEST>", "l", lambda m, n, thirds: padded(thirds[::2], m, 128)),
    ("UnPack MaskUnPack", "l", lambda m, n, thirds: padded(thirds[:128], m, 0, 2)),
    ("UnPack<HighLowPart::HIGHEST>", "m", lambda m, n, thirds: padded(m[128:], m, 0, 2)),
]:
    for name in names.split():
        expect = lambda r, f=function: {"k": f(r.bits, r.others, np.arange(256) % 3 == 0)}  # noqa: E731
        case(f"{THIRDS} {name}(k, {arguments})", "uint8_t", expect)
for prefix, type, size in (("", "float", 4), ("Mask", "uint8_t", 1)):
    zipped = lambda r, n=size: np.stack([r.bits.reshape(-1, n), r.others.reshape(-1, n)], axis=1).reshape(2, -1)  # noqa: E731
    parted = lambda r, n=size: np.append(r.bits, r.others).reshape(-1, 2, n).swapaxes(0, 1).reshape(2, -1)  # noqa: E731
    for name, function in (("Interleave", zipped), ("DeInterleave", parted)):
        case(f"{prefix}{name}<{type}>(k, l, m, n)", type, lambda r, f=function: dict(zip("kl", f(r), strict=True)))
for type, size in (("uint16_t", 2), ("uint32_t", 4)):
    case(
        f"MaskGenWithRegTensor<{type}, 3>(k, a)",
        type,
        lambda r, n=size: {
            "k": np.unpackbits(r.a.view(np.uint8), bitorder="little").reshape(8 * n, -1)[3].repeat(n) > 0
        },
    )


@pytest.mark.parametrize(("kernel", "shapes", "expect", "prepare", "rtol"), CASES)
def test_instruction(tmp_path_factory, kernel, shapes, expect, prepare, rtol):
    rng = np.random.default_rng(int(kernel[1:]))
    d, a, b = (sample(rng, dtype, width // dtype.itemsize) for dtype, width in shapes)
    bits, others = rng.random((2, 256)) < 0.7
    r = SimpleNamespace(d=d, a=a, b=b, bits=bits, others=others, m=bits[:: 256 // a.size])
    if prepare:
        prepare(r)
    parts = [np.resize(values.view(np.uint8), 512) for values in (a, b, d)]
    data = np.concatenate([*parts, np.packbits(np.append(bits, others), bitorder="little")])
    out, findings = BENCH.run(tmp_path_factory.getbasetemp(), kernel, data)
    assert findings == []
    with np.errstate(all="ignore"):
        expected = expect(r)
    for name, values in (expected if isinstance(expected, dict) else {"d": expected}).items():
        got = out[OUTPUTS[name] :]
        if name in "kl":
            np.testing.assert_array_equal(np.unpackbits(got[:32], bitorder="little"), values)
        elif rtol:
            np.testing.assert_allclose(got[: values.nbytes].view(values.dtype), values, rtol=rtol)
        else:
            assert values.nbytes == d.nbytes
            np.testing.assert_array_equal(got[: values.nbytes].view(values.dtype), values)
