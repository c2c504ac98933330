"""Lane-by-lane calls, in their count, mask and counter forms, against NumPy."""

from functools import partial

import numpy as np
from vector_bench import NEW, OLD, Bench, Case, on_new, on_old, walk

N = 150
BOTH = (NEW, OLD)
f32, f64 = np.float32, np.float64


def positive(d, a, b, c):
    a[:] = np.abs(a) + 0.25


def small(d, a, b, c):
    a[:], b[:] = a % 200 - 100, b % 12 + 1


def starting_with(values):
    return lambda d, a, b, c: np.put(a, range(len(values)), values)


def relu(x):
    return np.where(x > 0, x, 0)


def to_int8(x):
    return np.clip(np.rint(x), -128, 127)


# Types, the call without its count or mask, and the formula.
EVERY_FORM = [
    ("float", "Add(d, a, b", lambda d, a, b: a + b),
    ("half", "Sub(d, a, b", lambda d, a, b: a - b),
    ("int32_t", "Mul(d, a, b", lambda d, a, b: a * b),
    ("float", "Div(d, a, b", lambda d, a, b: a / b),
    ("int16_t", "Max(d, a, b", lambda d, a, b: np.maximum(a, b)),
    ("half", "Min(d, a, b", lambda d, a, b: np.minimum(a, b)),
    ("uint16_t", "And(d, a, b", lambda d, a, b: a & b),
    ("int16_t", "Or(d, a, b", lambda d, a, b: a | b),
    ("float", "AddRelu(d, a, b", lambda d, a, b: relu(a + b)),
    ("half", "SubRelu(d, a, b", lambda d, a, b: relu(a - b)),
    ("float half", "MulAddDst(d, a, b", lambda d, a, b: f64(a) * b + d),
    ("int8_t half", "MulCast(d, a, b", lambda d, a, b: to_int8(a * b)),
    ("half float", "AddReluCast(d, a, b", lambda d, a, b: relu(a + b)),
    ("int8_t half", "SubReluCast(d, a, b", lambda d, a, b: to_int8(relu(a - b))),
    ("half", "Abs(d, a", lambda d, a, b: np.abs(a)),
    ("float", "Relu(d, a", lambda d, a, b: relu(a)),
    ("int16_t", "Not(d, a", lambda d, a, b: ~a),
    ("half", "Adds(d, a, (half)1.5", lambda d, a, b: a + 1.5),
    ("float", "Muls(d, a, 0.1f", lambda d, a, b: a * f32(0.1)),
    ("int32_t", "Maxs(d, a, -7", lambda d, a, b: np.maximum(a, -7)),
    ("float", "Mins(d, a, 1.0f", lambda d, a, b: np.minimum(a, 1)),
    ("float", "LeakyRelu(d, a, 0.25f", lambda d, a, b: np.where(a > 0, a, a / 4)),
    ("uint32_t", "ShiftLeft(d, a, 3u", lambda d, a, b: a << 3),
    ("int16_t", "ShiftRight(d, a, (int16_t)5", lambda d, a, b: a // 32),
    ("float half", "Cast(d, a, RoundMode::CAST_NONE", lambda d, a, b: a),
    ("int32_t float", "Cast(d, a, RoundMode::CAST_FLOOR", lambda d, a, b: np.floor(a)),
    ("bfloat16_t float", "Cast(d, a, RoundMode::CAST_RINT", lambda d, a, b: a),
]
# Their formulas take the function that a factor goes through: dav-3510 rounds once, and dav-2201 after each step.
PRODUCT_SUMS = [
    ("float", "FusedMulAdd(d, a, b", lambda factor, d, a, b: factor(a) * d + b),
    ("half", "MulAddDst(d, a, b", lambda factor, d, a, b: factor(a) * b + d),
    ("half", "MulAddRelu(d, a, b", lambda factor, d, a, b: relu(factor(a) * d + b)),
    ("float", "FusedMulAddRelu(d, a, b", lambda factor, d, a, b: relu(factor(a) * d + b)),
    ("float", "Axpy(d, a, 0.3f", lambda factor, d, a, b: factor(a) * f32(0.3) + d),
]
COUNT_FORM = [
    ("bfloat16_t", "Axpy(d, a, (bfloat16_t)3", lambda d, a, b: a * a.dtype.type(3) + d),
    ("float", "Cast(d, a, RoundMode::CAST_CEIL", lambda d, a, b: np.ceil(a)),
    ("float", "Truncate<float, RoundMode::CAST_TRUNC>(d, a", lambda d, a, b: np.trunc(a)),
    ("bfloat16_t", "Add(d, a, b", lambda d, a, b: f32(a) + f32(b)),
    ("int64_t", "Mul(d, a, b", lambda d, a, b: a * b),
    ("float", "Reciprocal(d, a", lambda d, a, b: 1 / a),
    ("int8_t", "Neg(d, a", lambda d, a, b: -a),
    ("float", "Subs(d, a, 2.0f", lambda d, a, b: a - 2),
    ("float", "Subs(d, 2.0f, a", lambda d, a, b: 2 - a),
    ("float", "Divs(d, a, b[3]", lambda d, a, b: a / b[3]),
    (
        "float",
        "static constexpr BinaryConfig left{0}; Divs<BinaryDefaultType, true, left>(d, a[1], b",
        lambda d, a, b: a[1] / b,
    ),
    ("uint16_t", "Ands(d, a, (uint16_t)0xF0", lambda d, a, b: a & 0xF0),
    ("int16_t", "Ors(d, (int16_t)9, a", lambda d, a, b: a | 9),
    ("half", "Prelu(d, a, b", lambda d, a, b: np.where(a > 0, a, a * b)),
    ("float", "AbsSub(d, a, b", lambda d, a, b: np.abs(a - b)),
    ("half", "FusedAbsSub(d, a, b", lambda d, a, b: np.abs(a - b)),
    ("half float", "MulsCast(d, a, 2.0f", lambda d, a, b: f64(a) * 2 * (1 + 2.0**-30)),
    ("float", "Copy(d, a", lambda d, a, b: a),
    ("half", "Duplicate(d, a", lambda d, a, b: np.full(N, a[0])),
    ("complex64", "Add(d, a, b", lambda d, a, b: a + b),
]


def counted(types, call, formula, chips=BOTH, **more):
    return Case(types, f"{call}, {N})", lambda d, a, b, c: formula(d[:N], a[:N], b[:N]), chips, **more)


def masked(types, call, formula, setup, mask, lanes, repeats=3, total=None, chips=BOTH):
    params = "{2, 1, 3, 17, 9, 25}" if call.endswith(", b") else "{2, 1, 17, 9}"

    def expect(d, a, b, c):
        at = [
            walk(lanes(256 // max(d.itemsize, a.itemsize)), repeats, *strides, 32 // x.itemsize)[:total]
            for x, strides in ((d, (2, 17)), (a, (1, 9)), (b, (3, 25)))
        ]
        return at[0], formula(d[at[0]], a[at[1]], b[at[2]])

    return Case(types, f"{setup} {call}, {mask}, {repeats}, {params})", expect, chips)


BITS = 0x9000_0000_00FF_0A05 | 0x81 << 64


def with_bits(width):
    return [lane for lane in range(width) if BITS >> lane & 1]


ADD = EVERY_FORM[0]
HALF_SUB = EVERY_FORM[1]
CASES = [
    *(counted(*row) for row in EVERY_FORM),
    *(counted(*row, chips=(NEW,)) for row in COUNT_FORM),
    *(masked(*row, "", 43, lambda width: range(43), chips=(BOTH[n % 2],)) for n, row in enumerate(EVERY_FORM)),
    *(
        masked(*row, f"uint64_t m[2] = {{{BITS % 2**64}u, {BITS >> 64}}};", "m", with_bits, chips=(BOTH[n % 2],))
        for n, row in enumerate(EVERY_FORM, 1)
    ),
    *(
        case
        for types, call, formula in PRODUCT_SUMS
        for chip, factor in ((NEW, f64), (OLD, np.asarray))
        for case in (
            counted(types, call, partial(formula, factor), (chip,)),
            masked(types, call, partial(formula, factor), "", 43, lambda width: range(43), chips=(chip,)),
        )
    ),
    masked(*ADD, "", 64, range),
    masked(*ADD, "", 5, lambda width: range(5)),
    masked(*ADD, "", 0, lambda width: range(0)),
    masked(*ADD, "SetMaskCount();", 150, range, total=150),
    masked(
        "float",
        "Add<float, false>(d, a, b",
        ADD[2],
        "SetVectorMask<float>(20);",
        "MASK_PLACEHOLDER",
        lambda w: range(20),
    ),
    masked(
        "half",
        "Sub<half, false>(d, a, b",
        HALF_SUB[2],
        f"SetVectorMask<half>({BITS >> 64}, {BITS % 2**64}u);",
        "MASK_PLACEHOLDER_LIST",
        with_bits,
    ),
    masked(
        "float",
        "Add<float, false>(d, a, b",
        ADD[2],
        "SetMaskCount(); SetVectorMask<float, MaskMode::COUNTER>(0, 129);",
        0,
        range,
        total=129,
    ),
    masked(
        "float",
        "Add<float, false>(d, a, b",
        ADD[2],
        "SetMaskCount(); SetVectorMask<float>(3); SetMaskNorm(); ResetMask();",
        0,
        range,
    ),
    # The older chip's count form obeys the register when told to, and otherwise resets it.
    on_old(
        "float",
        "SetMaskCount(); SetVectorMask<float, MaskMode::COUNTER>(70); Adds<float, false>(d, a, 1.0f, 1)",
        lambda d, a, b, c: a[:70] + 1,
    ),
    on_old("float", "SetMaskCount(); Abs(c, c, 8); Abs(d, a, 8, 2, {1, 1, 1, 1})", lambda d, a, b, c: np.abs(a[:16])),
    *(
        counted(types, f"{name}(d, a", lambda d, a, b, f=formula: f(f64(a)), chips, prepare=positive, rtol=rtol)
        for name, formula, chips in [
            ("Exp", np.exp, BOTH),
            ("Ln", np.log, BOTH),
            ("Sqrt", np.sqrt, BOTH),
            ("Rsqrt", lambda x: x**-0.5, (NEW,)),
        ]
        for types, rtol in [("float", 4e-7), ("half", 1e-3)]
        if (name, types) != ("Exp", "half")
    ),
    counted("float half", "ExpSub(d, a, b", lambda d, a, b: np.exp(f64(a) - b), (NEW,), rtol=2e-6),
    counted("float", "FusedExpSub(d, a, b", lambda d, a, b: np.exp(f64(a - b)), (NEW,), rtol=4e-7),
    counted("float complex64", "Abs(d, a", lambda d, a, b: np.hypot(a.real, a.imag), (NEW,), rtol=4e-7),
    counted("int32_t", "Div(d, a, b", lambda d, a, b: np.trunc(a / b), (NEW,), prepare=small),
    counted("uint32_t uint32_t int32_t", "ShiftRight(d, a, b", lambda d, a, b: a >> b, (NEW,), prepare=small),
    counted("int16_t", "ShiftLeft(d, a, b", lambda d, a, b: a << b, (NEW,), prepare=small),
    on_old(
        "int16_t", "ShiftRight(d, a, (int16_t)5, 128, 1, {}, true)", lambda d, a, b, c: (a[:128].astype(int) + 16) // 32
    ),
    on_new(
        "int32_t",
        "Mull(d, d[64], a, b, 64)",
        lambda d, a, b, c: (np.int64(a[:64]) * b[:64]).view(np.int32).reshape(-1, 2).T,
    ),
    on_old("int32_t", "And(d, a, b, 64)", lambda d, a, b, c: (a & b)[:32]),
    # The older chip's estimates, from the examples on the manual's pages.
    *(
        on_old("half", f"{name}(d, a, 5)", lambda d, a, b, c, y=results: y, prepare=starting_with(inputs))
        for name, inputs, results in [
            ("Reciprocal", [-7.152, -7.24, 1.771, -1.339, 4.473], [-0.1396, -0.1382, 0.5645, -0.748, 0.2231]),
            ("Rsqrt", [0.8335, 2.2, 2.672, 2.312, 5.36], [1.094, 0.676, 0.6113, 0.6562, 0.4316]),
        ]
    ),
    counted("float", "Reciprocal(d, a", lambda d, a, b: 1 / a, (OLD,), rtol=4e-3),
    *(
        on_old(
            "float",
            f"{name}(d, a, 4)",
            lambda d, a, b, c: [np.inf, -np.inf, 0, 511 / 512],
            prepare=starting_with([0, -0.0, np.inf, 1]),
        )
        for name in ("Reciprocal", "Rsqrt")
    ),
    # Arithmetic cannot move bits: a NaN loses its payload.
    *(
        Case(
            integer,
            f"Duplicate(a, ({integer})-2, 8);"
            f"auto x = a.ReinterpretCast<{real}>(), y = d.ReinterpretCast<{real}>(); {call}",
            lambda d, a, b, c: np.full(8, np.iinfo(d.dtype).max),
        )
        for integer, real in [("int16_t", "half"), ("int32_t", "float")]
        for call in [f"Muls(y, x, ({real})1, 8)", f"Adds(y, x, ({real})0, 8)", "Max(y, x, x, 8)"]
    ),
    on_new(
        "int32_t",
        "Duplicate(a, -2, 64); auto x = (__ubuf__ float*)a.GetPhyAddr(), y = (__ubuf__ float*)d.GetPhyAddr();"
        "__VEC_SCOPE__ { Reg::RegTensor<float> r; Reg::MaskReg all = Reg::CreateMask<float>();"
        "Reg::LoadAlign(r, x); Reg::Muls(r, r, 1.0f, all); Reg::StoreAlign(y, r, all); }",
        lambda d, a, b, c: np.full(64, 2**31 - 1),
    ),
    # An integer times 0 is 0 whatever the memory held, and a float may be NaN.
    *(
        Case(type, f"Muls(d, LocalTensor<{type}>(TPosition::VECCALC, 1 << 17, 16), ({type}){factor}, 16)", expect)
        for type, factor, expect in [
            ("int16_t", 0, lambda d, a, b, c: np.zeros(16)),
            ("int16_t", 2, "uninitialized"),
            ("half", 0, "uninitialized"),
        ]
    ),
    # Subnormals.
    on_new("half", "Duplicate(a, (half)-12, 8); Exp(d, a, 8)", lambda d, a, b, c: np.zeros(8)),
    on_old("half", "Duplicate(a, (half)-12, 8); Exp(d, a, 8)", lambda d, a, b, c: np.full(8, np.exp(-12))),
    on_new(
        "half",
        "static constexpr ExpConfig exact{ExpAlgo::PRECISION_1ULP_FTZ_FALSE};"
        "Duplicate(a, (half)-12, 8); Exp<half, exact>(d, a, 8)",
        lambda d, a, b, c: np.full(8, np.exp(-12)),
    ),
    # Saturation.
    Case(
        "half float",
        "Duplicate(a, 1e6f, 8); Cast(d, a, RoundMode::CAST_NONE, 8)",
        lambda d, a, b, c: np.full(8, np.inf),
    ),
    Case(
        "half float",
        "SetCtrlSpr<48, 48>(0); Duplicate(a, 1e6f, 8); Cast(d, a, RoundMode::CAST_NONE, 8)",
        lambda d, a, b, c: np.full(8, 65504),
    ),
    on_new(
        "half float",
        "auto old = GetCtrlSpr<48, 48>(); SetCtrlSpr<48, 48>(0); SetCtrlSpr<48, 48>(old);"
        "Duplicate(a, 1e6f, 8); Cast(d, a, RoundMode::CAST_NONE, 8)",
        lambda d, a, b, c: np.full(8, np.inf),
    ),
    on_new(
        "float double",
        "Cast(d, a, RoundMode::CAST_RINT, 8)",
        lambda d, a, b, c: np.full(8, np.inf),
        prepare=lambda d, a, b, c: a.fill(1e300),
    ),
    # From the manual's tables of boundary values.
    on_old(
        "half",
        "Duplicate(a, (half)65504, 8); Duplicate(d, (half)-65504, 8); Axpy(d, a, (half)2, 8)",
        lambda d, a, b, c: np.full(8, np.inf),
    ),
    on_old(
        "int8_t int16_t",
        "Duplicate(a, (int16_t)32767, 8); AddReluCast(d, a, a, 8)",
        lambda d, a, b, c: np.full(8, 127),
    ),
    on_old("float", "Duplicate(a, -0.0f, 8); Cast(d, a, RoundMode::CAST_RINT, 8)", lambda d, a, b, c: np.zeros(8)),
    # Four-bit elements.
    Case(
        "uint8_t half",
        "Cast(d.ReinterpretCast<int4b_t>(), a, RoundMode::CAST_RINT, 150)",
        lambda d, a, b, c: (np.clip(np.rint(a[:150]), -8, 7).astype(int) % 16).reshape(-1, 2) @ [1, 16],
    ),
    Case(
        "half uint8_t",
        "Cast(d, a.ReinterpretCast<int4b_t>(), RoundMode::CAST_NONE, 128, 2, {1, 1, 8, 2})",
        lambda d, a, b, c: (np.c_[a[:128] % 16, a[:128] // 16].astype(int) + 8) % 16 - 8,
    ),
    # Fills and copies.
    Case("int16_t", "Duplicate(d, (int16_t)-3, 77)", lambda d, a, b, c: np.full(77, -3)),
    Case("float", "Duplicate(d, 2.0f, 20, 3, 2, 9)", lambda d, a, b, c: (walk(range(20), 3, 2, 9, 8), 2)),
    Case("int32_t", "CreateVecIndex(d, -5, 200)", lambda d, a, b, c: np.arange(-5, 195)),
    Case(
        "half",
        "CreateVecIndex(d, (half)2, 128, 2, 1, 9)",
        lambda d, a, b, c: (walk(range(128), 2, 1, 9, 16), np.arange(2, 258)),
    ),
    Case("float", "Copy(d, a, 24, 4, {1, 0, 3, 1})", lambda d, a, b, c: a[walk(range(24), 4, 0, 1, 8)]),
    Case(
        "float",
        "SetMaskCount(); Copy(d, a, 100, 2, {1, 1, 16, 0})",
        lambda d, a, b, c: (walk(range(100), 2, 1, 16, 8), np.tile(a[:100], 2)),
    ),
    # In place, and accumulating over repeats.
    Case("float", "Mul(d, d, d, 300)", lambda d, a, b, c: d[:300] ** 2),
    Case(
        "float",
        "Add(d, a, d, 64, 4, {1, 1, 1, 0, 8, 0})",
        lambda d, a, b, c: d[:64] + a[:64] + a[64:128] + a[128:192] + a[192:256],
    ),
    Case("float", "Abs(d, a, 64, 3, {1, 1, 0, 8})", lambda d, a, b, c: np.abs(a[128:192])),
    Case(
        "half",
        "Cast(d, d.ReinterpretCast<float>(), RoundMode::CAST_RINT, 300)",
        lambda d, a, b, c: d.view(f32)[:300],
    ),
    Case(
        "float",
        "Cast(d, d[128].ReinterpretCast<bfloat16_t>(), RoundMode::CAST_NONE, 256)",
        lambda d, a, b, c: (d[128:256].view(np.uint16).astype(np.uint32) << 16).view(f32),
    ),
    # Dequantising.
    on_new(
        "half int32_t",
        "InitSocState(); SetDeqScale(1.5f, -4, true); Cast(d, a, RoundMode::CAST_NONE, 99)",
        lambda d, a, b, c: a[:99],
        prepare=small,
    ),
    Case(
        "int8_t int16_t",
        "SetDeqScale(1.5f, -4, true); CastDequant<int8_t, int16_t, true, false, true>(d, a, 32, 1, {})",
        lambda d, a, b, c: (np.r_[16:32, 48:64], to_int8(np.rint(a[:32] * 1.5) - 4)),
        prepare=small,
    ),
    Case(
        "half int32_t",
        "SetDeqScale((half)0.5); Cast(d, a, RoundMode::CAST_NONE, 99)",
        lambda d, a, b, c: a[:99] / 2,
        prepare=small,
    ),
    Case(
        "half int32_t",
        "SetDeqScale((half)3); CastDeq<half, int32_t>(d, a, 99)",
        lambda d, a, b, c: a[:99] * 3,
        prepare=small,
    ),
    Case(
        "half int32_t",
        "SetDeqScale((half)0.25); AddDeqRelu(d, a, b, 99)",
        lambda d, a, b, c: relu((a + b)[:99] / 4),
        prepare=small,
    ),
    on_old(
        "int8_t int16_t",
        "SetDeqScale(1.5f, -4, true); CastDequant<int8_t, int16_t, false, true>(d, a, 32)",
        lambda d, a, b, c: (np.r_[16:32, 48:64], to_int8(np.rint(a[:32] * 1.5) - 4)),
        prepare=small,
    ),
    on_new(
        "uint8_t int16_t int16_t uint64_t",
        "VdeqInfo info; for (int i = 0; i < 16; ++i) { info.vdeqScale[i] = i; info.vdeqOffset[i] = 2 * i; }"
        "SetDeqScale(c, info); CastDequant<uint8_t, int16_t, true, false>(d, a, 32)",
        lambda d, a, b, c: np.c_[
            np.clip((a[:32].reshape(2, 16) * np.arange(16)).clip(-256, 255) + 2 * np.arange(16), 0, 255),
            np.zeros((2, 16)),
        ],
        prepare=small,
    ),
]


BENCH = Bench(CASES)


@BENCH.each
def test_call(number, chip, tmp_path_factory):
    BENCH.check(number, chip, tmp_path_factory)
