"""High-level calls on padded rows, against NumPy."""

import numpy as np
from vector_bench import Bench, Case

M, K = 5, 24
SHAPE = "SoftMaxTiling{}, {5, 24, 5, 24}"
SCRATCH = "c.ReinterpretCast<uint8_t>()"
BARE = "static constexpr SoftmaxConfig bare{true, 0, 0, SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC};"
ROWS = "{} info; info.firstAxis = 5; info.srcLastAxis = 24; info.maskLastAxis = {};"


def rows(array, pitch=K, columns=K):
    return array[: M * pitch].reshape(M, pitch)[:, :columns].astype(np.float64)


def softmax(x):
    return np.exp(x) / np.exp(x).sum(1, keepdims=True)


def with_statistics(d, a, b, c):
    x = rows(a)
    peak = x.max(1)
    return np.r_[softmax(x).ravel(), np.exp(x.T - peak).sum(0).repeat(8), peak.repeat(8)]


def two_halves(d, a, b, c):
    """After an update, the statistics are those of both tiles together."""
    x = np.hstack([rows(a), rows(b)])
    peak = x.max(1)
    values = np.exp(rows(b).T - peak).T.ravel(), np.exp(x.T - peak).sum(0), peak, np.exp(rows(a).max(1) - peak)
    return np.r_[:125, 128:133, 136:141], np.concatenate(values)


def dot(a, b):
    return (rows(a) * rows(b)).sum(1, keepdims=True)


def truths(d, a, b, c):
    b &= 1


def small(d, a, b, c):
    a >>= 12


def quantised(x, scale, offset):
    return np.rint(x.astype(np.float16) * np.float16(scale) + np.float16(offset)).clip(-128, 127).ravel()


def near(*arguments, **more):
    return Case(*arguments, rtol=2e-6, **more)


CASES = [
    near("float", f"SoftMax(d, d[120], d[160], a, {SCRATCH}, {SHAPE})", with_statistics),
    near(
        "float",
        "uint32_t whole[] = {1, 5, 24}, part[] = {1, 5, 21}; a.SetShapeInfo({3, whole, 3, part, DataFormat::ND});"
        "SoftMax(b, a, SoftMaxTiling{}); Adds(d, b, 0.0f, 21, 5, {1, 1, 3, 3})",
        lambda d, a, b, c: (np.flatnonzero(np.arange(120) % 24 < 21), softmax(rows(a, K, 21)).ravel()),
    ),
    Case(
        "half half float",
        "SoftMaxTiling t; SoftMaxShapeInfo s{5, 16, 5, 16};"
        "SoftMax<half>(a[256], b, c, a, t, s); SimpleSoftMax<half>(d, b, c, a, t, s)",
        lambda d, a, b, c: softmax(rows(a, 16, 16)).ravel(),
        rtol=2e-3,
    ),
    near(
        "float",
        BARE + "auto sum = d[120], max = d[128]; SoftMaxShapeInfo s{5, 24, 5, 24};"
        "auto t = SoftMaxFlashV2TilingFunc(s, 4, 4, 8192);"
        "SoftmaxFlashV2<float, false, false, false, false, bare>(a, sum, max, a, c, sum, max, t, s);"
        "SoftmaxFlashV2<float, true, false, false, false, bare>(d, sum, max, b, d[136], sum, max, t, s)",
        two_halves,
    ),
    near(
        "float",
        "SoftmaxGrad(d, a, b, SoftMaxTiling{}, false, {5, 24, 5, 24})",
        lambda d, a, b, c: ((rows(a) - dot(a, b)) * rows(b)).ravel(),
    ),
    near("float", f"SoftmaxGradFront(d, a, b, {SHAPE})", lambda d, a, b, c: dot(a, b).repeat(8)),
    Case("float", "SoftMax(d, a, SoftMaxTiling{}, {5, 21, 5, 21})", "bad-argument"),
    Case("float", "SoftMax(d, a, SoftMaxTiling{})", "bad-argument"),
    Case("float", "SoftMax(d, a, SoftMaxTiling{}, {5, 24, 5, 21})", "uninitialized"),
    Case("float", f"SoftMax<float, false, false, true>(d, b, c, a, {SHAPE})", "unsupported"),
    Case(
        "float float uint8_t",
        ROWS.format("SelectWithBytesMaskShapeInfo", 32) + f"Select(d, a, 9.0f, b, {SCRATCH}, info)",
        lambda d, a, b, c: np.where(rows(b, 32), 9, rows(a)).ravel(),
        prepare=truths,
    ),
    Case(
        "float float uint8_t",
        ROWS.format("DropOutShapeInfo", 32) + "DropOut(d, a, b, 0.25f, info)",
        lambda d, a, b, c: (rows(a) * rows(b, 32) * 4).ravel(),
        prepare=truths,
    ),
    Case(
        "float float uint8_t",
        ROWS.format("DropOutShapeInfo", 3) + "DropOut(d, a, b, 0.5f, info)",
        lambda d, a, b, c: [2 * a[n] if b[n // 8] >> n % 8 & 1 else 0 for n in range(120)],
    ),
    Case("int8_t float", "AscendQuant(d, a, 30.3f, 0.9f, 96)", lambda d, a, b, c: quantised(a[:96], 30.3, 0.9)),
    Case(
        "int8_t half",
        "AscendQuant(d, a, b, c, 32, 32, 96)",
        lambda d, a, b, c: quantised(a[:96].reshape(3, 32), b[:32], c[:32]),
    ),
    near(
        "float int32_t float",
        "AscendDequant(d, a, b, {1, 120, 24})",
        lambda d, a, b, c: (rows(a) * b[:24]).ravel(),
        prepare=small,
    ),
    near("float int32_t", "AscendDequant(d, a, 0.5f, {5, 24, 24})", lambda d, a, b, c: a[:120] / 2, prepare=small),
]
BENCH = Bench(CASES)


@BENCH.each
def test_call(number, chip, tmp_path_factory):
    BENCH.check(number, chip, tmp_path_factory)
