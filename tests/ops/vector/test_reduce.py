"""Reductions: their values to the last bit, their order of addition, and where results go."""

from functools import reduce

import numpy as np
from vector_bench import Bench, Case, on_new, on_old, walk


def tree(values, size=None):
    values = list(values) + [values[0] * 0] * ((size or len(values)) - len(values))
    half = len(values) // 2
    return tree(values[:half]) + tree(values[half:]) if half else values[0]


def trees(values, size):
    return [tree(values[start : start + size], size) for start in range(0, len(values), size)]


def pair(values, pick):
    index = pick(values)
    return [values[index], np.array(index, f"u{values.itemsize}").view(values.dtype)]


def rows(a, repeats, live=None):
    return a.reshape(-1, 256 // a.itemsize)[:repeats, :live]


def with_nan(d, a, b, c):
    a[5] = np.nan


def with_infinity(d, a, b, c):
    a[5] = np.inf


SATURATE = "SetCtrlSpr<48, 48>(0);"
CASES = [
    Case("half", "ReducePairElem<ReduceType::SUM>(d, a, 128, 2, 1, 1, 8)", lambda d, a, b, c: trees(a[:256], 2)),
    on_new("float", "PairReduceSum(d, a, 1, 7, 1, 1, 8)", lambda d, a, b, c: trees(a[:7], 2) + [0] * 28),
    on_old("float", "PairReduceSum(d, a, 1, 7, 1, 1, 8)", lambda d, a, b, c: trees(a[:7], 2)),
    Case("half", "ReduceDataBlock<ReduceType::SUM>(d, a, 128, 3, 1, 1, 8)", lambda d, a, b, c: trees(a[:384], 16)),
    Case(
        "float",
        "BlockReduceSum(d, a, 2, 64, 2, 2, 16)",
        lambda d, a, b, c: (np.r_[:8, 16:24], trees(a[walk(range(64), 2, 2, 16, 8)], 8)),
    ),
    on_new(
        "float", "BlockReduceMax(d, a, 1, 12, 1, 1, 8)", lambda d, a, b, c: [a[:8].max(), a[8:12].max()] + [-np.inf] * 6
    ),
    on_old("float", "BlockReduceMin(d, a, 1, 12, 1, 1, 8)", lambda d, a, b, c: [a[:8].min(), a[8:12].min()]),
    Case(
        "half",
        "ReduceRepeat<ReduceType::SUM>(d[1], a, 100, 3, 2, 1, 8)",
        lambda d, a, b, c: ([1, 3, 5], [tree(row, 128) for row in rows(a, 3, 100)]),
    ),
    Case("float", "WholeReduceSum(d, a, 64, 4, 1, 1, 8)", lambda d, a, b, c: trees(a[:256], 64)),
    Case("float", "RepeatReduceSum(d, a, 4, 64, 0, 1, 1, 8)", lambda d, a, b, c: trees(a[:256], 64)),
    Case("float", "SetMaskCount(); WholeReduceSum(d, a, 150, 1, 1, 1, 8)", lambda d, a, b, c: trees(a[:150], 64)),
    on_new(
        "int32_t int16_t",
        "ReduceRepeat<ReduceType::SUM>(d, a, 128, 2, 1, 1, 8)",
        lambda d, a, b, c: rows(a, 2).sum(axis=1),
    ),
    Case(
        "half",
        "WholeReduceMax(d, a, 90, 3, 1, 1, 8)",
        lambda d, a, b, c: [pair(row, np.argmax) for row in rows(a, 3, 90)],
    ),
    Case(
        "float",
        "WholeReduceMin(d, a, 64, 3, 1, 1, 8, ReduceOrder::ORDER_INDEX_VALUE)",
        lambda d, a, b, c: [pair(row, np.argmin)[::-1] for row in rows(a, 3)],
    ),
    Case(
        "float",
        "WholeReduceMax(d, a, 64, 3, 1, 1, 8, ReduceOrder::ORDER_ONLY_VALUE)",
        lambda d, a, b, c: rows(a, 3).max(axis=1),
    ),
    Case(
        "half",
        "ReduceRepeat<ReduceType::MIN>(d, a, 128, 3, 1, 1, 8, ReduceOrder::ORDER_ONLY_INDEX)",
        lambda d, a, b, c: rows(a, 3).argmin(axis=1).astype(np.uint32).view(np.float16),
    ),
    Case("float", "ReduceMax(d, a, b, 1000)", lambda d, a, b, c: [a[:1000].max()]),
    Case("half", "ReduceMin(d, a, b, 1000, true)", lambda d, a, b, c: pair(a[:1000], np.argmin)),
    Case("float", "ReduceMax(d, a, b, 64, 9, 8, true)", lambda d, a, b, c: pair(a[:576], np.argmax)),
    on_new(
        "float",
        "SetMaskCount(); ReduceMax(d, a, b, 128, 1, 16, true)",
        lambda d, a, b, c: pair(a[np.r_[:64, 128:192]], np.argmax),
        prepare=lambda d, a, b, c: a.put(130, 99),
    ),
    on_old("float", "ReduceMax(d, a, b, 99, true)", lambda d, a, b, c: pair(a[:99], np.argmax), prepare=with_nan),
    on_new(
        "float",
        "ReduceMax(d, a, b, 99, true)",
        lambda d, a, b, c: [np.nan, np.array(-2, np.int32).view(np.float32)],
        prepare=with_nan,
    ),
    # Saturating, as the manual's tables of boundary values have it.
    on_old("half", SATURATE + "ReduceMax(d, a, b, 256)", lambda d, a, b, c: [65504], prepare=with_infinity),
    on_old("half", SATURATE + "ReduceMax(d, a, b, 256)", lambda d, a, b, c: [a[128:256].max()], prepare=with_nan),
    on_old(
        "half",
        SATURATE + "BlockReduceMax(d, a, 1, 32, 1, 1, 8)",
        lambda d, a, b, c: [0, a[16:32].max()],
        prepare=with_nan,
    ),
    Case("float", "ReduceSum(d[3], a, b, 50)", lambda d, a, b, c: (3, tree(a[:50], 64))),
    Case(
        "half",
        "ReduceSum(d, a, b, 100, 9, 8)",
        lambda d, a, b, c: [tree([tree(row, 128) for row in rows(a, 9, 100)], 128)],
    ),
    on_new("half", "ReduceSum(d, a, b, 3000)", lambda d, a, b, c: [tree(a[:3000], 4096)]),
    on_new("half", "ReduceSum(d, a, b, 384)", lambda d, a, b, c: [tree(a[:128] + a[128:256] + a[256:384])]),
    on_old("half", "ReduceSum(d, a, b, 3000)", lambda d, a, b, c: [reduce(np.add, trees(a[:3000], 128))]),
    on_new("float", "ReduceSum(d, d, d, 512)", lambda d, a, b, c: [tree(d[:512]), *trees(d[64:512], 64)]),
    on_new("int64_t", "ReduceSum(d, a, b, 333)", lambda d, a, b, c: [a[:333].sum()]),
    Case(
        "float",
        "ReduceSum(c, a, b, 64); d.SetValue(0, GetAccVal<float>()); d.SetValue(1, GetReduceRepeatSumSpr<float>())",
        lambda d, a, b, c: [tree(a[:64])] * 2,
    ),
    on_old(
        "float",
        "WholeReduceMax(c, a, 64, 3, 1, 1, 8); float v, i;"
        "GetReduceMaxMinCount(v, i); d.SetValue(0, v); d.SetValue(1, i)",
        lambda d, a, b, c: pair(a[:192], np.argmax),
    ),
]


BENCH = Bench(CASES)


@BENCH.each
def test_call(number, chip, tmp_path_factory):
    BENCH.check(number, chip, tmp_path_factory)
