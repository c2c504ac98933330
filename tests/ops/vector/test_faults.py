"""What the vector calls forbid, each beside a correct twin."""

import numpy as np
from vector_bench import Bench, Case, on_new, on_old

FRESH = "auto u = ub.Alloc<float>(256);"
PADDED = FRESH + "Abs(u, a, 13);"
FAR_GATHER = "Gather(c, ub.Alloc<uint8_t>(70016), b, 0, 8)"
AT_TOP = "LocalTensor<float> top(TPosition::VECCALC, 184 * 1024, 8); Duplicate(top, 1.0f, 8);"
MODE = "SELMODE::VSEL_TENSOR_TENSOR_MODE"


def unchanged(d, a, b, c):
    return d[:0]


def twins(types, rule, faulty, correct, make=Case):
    return [make(types, faulty, rule), make(types, correct, unchanged)]


CASES = [
    *twins("float", "misaligned", "Add(c[4], a, b, 8)", "Add(c[8], a, b, 8)"),
    *twins("half", "misaligned", "Abs(c, a[8], 8, 1, {})", "Abs(c, a[16], 8, 1, {})"),
    *twins("float", "misaligned", "WholeReduceMax(c[1], a, 64, 1, 1, 1, 8)", "WholeReduceMax(c[2], a, 64, 1, 1, 1, 8)"),
    *twins(
        "float float uint32_t float",
        "misaligned",
        "Duplicate(b, 3u, 8); Gather(c, a, b, 0, 8)",
        "Duplicate(b, 12u, 8); Gather(c, a, b, 0, 8)",
    ),
    *twins(
        "float float uint32_t float",
        "out-of-bounds",
        "Duplicate(b, 8192u, 8); Gather(c, a, b, 0, 8)",
        "Duplicate(b, 8188u, 8); Gather(c, a, b, 0, 8)",
    ),
    *twins("float", "out-of-bounds", "Abs(c, a[8], 2041)", "Abs(c, a[8], 2040)"),
    *twins("float", "out-of-bounds", "Abs(c, a, 9, 2, {1, 1, 8, 255})", "Abs(c, a, 8, 2, {1, 1, 8, 255})"),
    *twins("float", "out-of-bounds", "Duplicate(c, 0.0f, 1 << 30)", "Duplicate(c, 0.0f, 0)"),
    *twins("float", "bad-argument", "Abs(c, a, -1)", "Abs(c, a, 1)"),
    *twins("float", "bad-argument", "int n = 256; Abs(c, a, 8, n, {1, 1, 1, 1})", "Abs(c, a, 8, 255, {1, 1, 1, 1})"),
    *twins("float", "bad-argument", "Abs(c, a, 128, 1, {})", "Abs(c, a, 64, 1, {})"),
    *twins("float", "out-of-bounds", "LocalTensor<float> u; Abs(c, u, 8)", "LocalTensor<float> u; u = a; Abs(c, u, 8)"),
    *twins(
        "float float bfloat16_t",
        "bad-argument",
        "Cast(b, a, RoundMode::CAST_NONE, 8)",
        "Cast(b, a, RoundMode::CAST_RINT, 8)",
    ),
    *twins(
        "half float int8_t half",
        "bad-argument",
        "Cast(b, a, RoundMode::CAST_RINT, 8)",
        "Cast(b, c, RoundMode::CAST_RINT, 8)",
    ),
    *twins(
        "half int32_t half",
        "bad-argument",
        "Cast(b, a, RoundMode::CAST_NONE, 8)",
        "SetDeqScale((half)1); Cast(b, a, RoundMode::CAST_NONE, 8)",
    ),
    *twins("float bfloat16_t bfloat16_t half", "bad-argument", "Add(a, a, b, 8)", "Add(c, c, c, 8)", on_old),
    *twins(
        "float int8_t int16_t", "compile-error", "Duplicate(a, (int8_t)0, 32)", "Duplicate(b, (int16_t)0, 16)", on_old
    ),
    *twins("float int32_t float", "bad-argument", "Abs(a, a, 8)", "Abs(b, b, 8)", on_old),
    *twins(
        "float int32_t uint8_t",
        "bad-argument",
        "Compare(b, a, a, CMPMODE::LT, 64)",
        "Compare(b, a, a, CMPMODE::EQ, 64)",
        on_old,
    ),
    *twins(
        "float uint8_t uint32_t uint8_t",
        "bad-argument",
        "Duplicate(b, 65536u, 8);" + FAR_GATHER,
        "Duplicate(b, 65535u, 8);" + FAR_GATHER,
        on_new,
    ),
    *twins(
        "float float uint8_t",
        "bad-argument",
        "Compares(b, a, 0.0f, CMPMODE::LT, 70)",
        "Compares(b, a, 0.0f, CMPMODE::LT, 128)",
        on_old,
    ),
    *twins("float", "operand-overlap", "Abs(a[8], a, 64)", "Abs(a[64], a, 64)"),
    *twins("float", "operand-overlap", "Abs(a[64], a, 64, 2, {})", "Abs(a, a[64], 64, 2, {})"),
    *twins(
        "float", "operand-overlap", "Div(a, b, a, 64, 2, {1, 1, 1, 0, 8, 0})", "Max(a, b, a, 64, 2, {1, 1, 1, 0, 8, 0})"
    ),
    *twins(
        "float",
        "operand-overlap",
        "Cast(a, a.ReinterpretCast<half>(), RoundMode::CAST_NONE, 256)",
        "Cast(a.ReinterpretCast<half>(), a, RoundMode::CAST_NONE, 256)",
    ),
    *twins("float", "operand-overlap", "Brcb(a, a, 2, {})", "Brcb(a[16], a, 2, {})"),
    *twins("float", "operand-overlap", "Interleave(a, c, a, b, 64)", "Interleave(c[64], c, a, b, 64)", on_new),
    on_old("float float uint32_t", "Duplicate(b, 0u, 8); Scatter(d, a, b, 0, 1)", "bad-argument"),
    on_new("float float uint32_t", "Duplicate(b, 0u, 8); Scatter(d, a, b, 0, 2)", "bad-argument"),
    *twins(
        "float float uint32_t float",
        "operand-overlap",
        "CreateVecIndex(b.ReinterpretCast<int32_t>(), 0, 128); ShiftLeft(b, b, 2u, 128); Scatter(a[64], a, b, 0, 128)",
        "CreateVecIndex(b.ReinterpretCast<int32_t>(), 0, 128); ShiftLeft(b, b, 2u, 128); Scatter(a[128], a, b, 0, 128)",
        on_new,
    ),
    *twins(
        "float float uint32_t float",
        "operand-overlap",
        "Duplicate(b, 0u, 8); Gather(a, a, b, 0, 8)",
        "Duplicate(b, 0u, 8); Gather(a[8], a, b, 0, 8)",
    ),
    *twins("int32_t", "operand-overlap", "Mull(a[8], c, a, b, 64)", "Mull(a, c, a, b, 64)", on_new),
    *twins(
        "float",
        "operand-overlap",
        "Axpy(a, a.ReinterpretCast<half>(), (half)1, 8)",
        "Axpy(a[8], a.ReinterpretCast<half>(), (half)1, 8)",
    ),
    *twins(
        "float", "out-of-bounds", "ReduceMax(c, a, b[2040], 256, true)", "ReduceMax(c, a, b[2032], 256, true)", on_old
    ),
    *twins("float", "out-of-bounds", "ReduceMax(c, a, b[2040], 320)", "ReduceMax(c, a, b[2040], 319)", on_old),
    *twins(
        "float",
        "bad-argument",
        "ReduceSum(c, a, b, 64, 1, 8); GetAccVal<float>()",
        "ReduceSum(c, a, b, 64); GetAccVal<float>()",
    ),
    *twins(
        "float",
        "bad-argument",
        "ReduceSum(c, a, b, 64); GetAccVal<half>()",
        "ReduceSum(c, a, b, 8); GetAccVal<float>()",
    ),
    # What the older chip keeps at the top of UB, and the order that its calls give by themselves.
    on_old("float float float uint8_t", AT_TOP + f"Select(a, c, a, b, {MODE}, 64); Abs(d, top, 8)", "uninitialized"),
    on_old(
        "float half int32_t", AT_TOP + "SetDeqScale((half)1); AddDeqRelu(a, b, c, 8); Abs(d, top, 8)", "uninitialized"
    ),
    on_old(
        "float float float uint8_t",
        AT_TOP + "Select(a, c, a, b, SELMODE::VSEL_CMPMASK_SPR, 64); Abs(d, top, 8)",
        lambda d, a, b, c: np.ones(8),
    ),
    on_old("float", "ReduceMax(c, a, b, 256); d.SetValue(0, c.GetValue(0))", lambda d, a, b, c: [a[:256].max()]),
    *twins("float", "bad-argument", "Abs(LocalTensor<float>(TPosition::A1, 0, 8), a, 0)", "Abs(c, a, 0)"),
    # Unwritten lanes matter only where they reach the output.
    *twins("float", "uninitialized", FRESH + "Add(d, a, u, 8)", FRESH + "Add(c, a, u, 8)"),
    Case("float", PADDED + "Add(u, u, u, 64); Adds(d, u, 0.0f, 13)", lambda d, a, b, c: 2 * np.abs(a[:13])),
    Case("float", PADDED + "ReduceMax(d, u, b, 64)", "uninitialized"),
    Case("float", PADDED + "ReduceMax(d, u, b, 13)", lambda d, a, b, c: [np.abs(a[:13]).max()]),
    Case(
        "float float float uint8_t",
        PADDED + f"Compare(c, u, b, CMPMODE::GT, 64); Select(d, c, u, b, {MODE}, 13)",
        lambda d, a, b, c: np.maximum(np.abs(a), b)[:13],
    ),
    Case(
        "float float float uint8_t",
        PADDED + f"Compare(c, u, b, CMPMODE::GT, 64); Select(d, c, a, b, {MODE}, 64)",
        "uninitialized",
    ),
    Case(
        "float float float uint16_t",
        FRESH + f"Duplicate(c, (uint16_t)0, 4); Select(d, c, u, b, {MODE}, 64)",
        lambda d, a, b, c: b[:64],
    ),
    Case("float", FRESH + "Muls(d, a, u.GetValue(0), 8)", "uninitialized"),
    Case("float", "Gather(c, a, ub.Alloc<uint32_t>(8), 0, 8)", "uninitialized"),
    Case("half", "Transpose(d, ub.Alloc<half>(256))", "uninitialized"),
]


BENCH = Bench(CASES)


@BENCH.each
def test_call(number, chip, tmp_path_factory):
    BENCH.check(number, chip, tmp_path_factory)
