"""Gathers, scatters, transposes and sorts."""

import numpy as np
from vector_bench import Bench, Case, on_new, walk

INDEXED = "half half uint32_t"
RECORDS = "float float uint32_t float"


def offsets(size):
    def prepare(d, a, b, c):
        b[:200] = np.random.default_rng(0).permutation(200) * size

    return prepare


def ties(d, a, b, c):
    a[:] = np.rint(a)


def records(scores, indices):
    ranked = sorted(zip(scores, indices, strict=True), key=lambda record: -record[0])
    return np.array(ranked, [("score", np.float32), ("index", np.uint32)]).view(np.float32)


def rows(element, kind, parameters, source_step, target_step):
    wrap = "{}" if kind != "uint64_t" else "(uint64_t){}.GetPhyAddr()"
    return (
        f"{kind} to[16], from[16]; for (int i = 0; i < 16; ++i) {{ to[i] = {wrap.format(f'd[{target_step} * i]')};"
        f"from[i] = {wrap.format(f'a[{source_step} * i]')}; }} TransDataTo5HD<{element}>(to, from, {{{parameters}}})"
    )


def until_one_ends(d, a, b, c):
    ranked = sorted(range(64), key=lambda n: -a[n])
    count = min(max(place for place, n in enumerate(ranked) if n // 32 == side) for side in (0, 1)) + 1
    first = sum(n < 32 for n in ranked[:count])
    return np.r_[: 2 * count, 1000, 1001], [*records(a[:64], b[:64])[: 2 * count], first, count - first]


LISTS = "Sort32(c, a, b, 8); MrgSortSrcList<float> lists(c, c[64], c[128], c[192]); uint16_t n[4] = {32, 32, 32, 32};"
CASES = [
    Case(
        "int32_t",
        "DataCopyGM2UBImpl((__ubuf__ int*)b.GetPhyAddr(), (__gm__ int*)pa, {2, 1, 1, 0}); PipeBarrier<PIPE_ALL>();"
        "DataCopyUB2GMImpl((__gm__ int*)pc, (__ubuf__ int*)b.GetPhyAddr(), {1, 2, 0, 0});"
        "DataCopyUB2UBImpl((__ubuf__ int*)d.GetPhyAddr(), (__ubuf__ int*)b.GetPhyAddr(), {1, 2, 0, 0})",
        lambda d, a, b, c: np.r_[a[:8], a[16:24]],
    ),
    Case("float", "Brcb(d, a, 3, {1, 8})", lambda d, a, b, c: a[:24].repeat(8)),
    Case("half", "Brcb(d, a, 2, {2, 17})", lambda d, a, b, c: (walk(range(128), 2, 2, 17, 16), a[:16].repeat(16))),
    Case(INDEXED, "Gather(d, a, b, 6, 200)", lambda d, a, b, c: a[3 + b[:200] // 2], prepare=offsets(2)),
    Case(
        "float float uint32_t",
        "Gather(d, a, b, 0, 10, 2, 9)",
        lambda d, a, b, c: (np.r_[:10, 72:82], a[b[np.r_[:10, 64:74]] // 4]),
        prepare=offsets(4),
    ),
    on_new(INDEXED, "Scatter(d, a, b, 4, 200)", lambda d, a, b, c: (2 + b[:200] // 2, a[:200]), prepare=offsets(2)),
    on_new(
        "float float uint32_t",
        "Scatter(d, a, b, 0, 64, 2, 9)",
        lambda d, a, b, c: (b[:128] // 4, a[np.r_[:64, 72:136]]),
        prepare=offsets(4),
    ),
    Case(
        "uint32_t",
        "Gatherb(d, a, b, 3, {1, 8})",
        lambda d, a, b, c: a.reshape(-1, 8)[b[:24] // 32],
        prepare=offsets(32),
    ),
    Case(
        "half half uint32_t half",
        "BilinearInterpolation(d, a, b, c, 128, 2, false, 1, 128, 1, ub.Alloc<uint8_t>(4096))",
        lambda d, a, b, c: a.reshape(-1, 16)[b[:8] // 32] * c[0] + a.reshape(-1, 16)[b[8:16] // 32] * c[1],
        prepare=offsets(32),
    ),
    *(
        Case(
            "float",
            f"uint64_t n; GatherMask(d, a, {pattern}, false, 0, {{1, 2, 8, 0}}, n); d.SetValue(n, n)",
            lambda d, a, b, c, s=s: [*a[:128][s], a[:128][s].size],
        )
        for pattern, s in {1: np.s_[::2], 2: np.s_[1::2], 5: np.s_[2::4], 7: np.s_[:]}.items()
    ),
    Case(
        "float float uint32_t",
        "uint64_t n; GatherMask(d, a, b, true, 70, {1, 2, 16, 1}, n)",
        lambda d, a, b, c: [a[128 * r + n] for r in range(2) for n in range(70) if b[8 * r + n // 32] >> n % 32 & 1],
    ),
    Case("half", "Transpose(d, a)", lambda d, a, b, c: a[:256].reshape(16, 16).T),
    Case("half", "Transpose(d, d)", lambda d, a, b, c: d[:256].reshape(16, 16).T.copy()),
    Case(
        "float float uint8_t",
        "Transpose(d, a, b, {2, 3, 4, 4, TransposeType::TRANSPOSE_NCHW2NHWC})",
        lambda d, a, b, c: a[:96].reshape(2, 3, 4, 4).transpose(0, 2, 3, 1),
    ),
    Case(
        "half half uint8_t",
        "Transpose(d, a, b, {2, 3, 4, 4, TransposeType::TRANSPOSE_NHWC2NCHW})",
        lambda d, a, b, c: a[:96].reshape(2, 4, 4, 3).transpose(0, 3, 1, 2),
    ),
    Case(
        "half",
        rows("half", "LocalTensor<half>", "false, false, 3, 16, 1", 48, 16),
        lambda d, a, b, c: a[:768].reshape(16, 48).T,
    ),
    Case(
        "float",
        rows("float", "uint64_t", "false, false, 2, 16, 1", 16, 8),
        lambda d, a, b, c: a[:256].reshape(16, 16).T,
    ),
    Case(
        "half",
        rows("half", "uint64_t", "false, false, 1, 0, 16", 16, 16),
        lambda d, a, b, c: a[256:512].reshape(16, 16).T,
    ),
    Case(
        "int8_t",
        rows("int8_t", "uint64_t", "false, true, 1, 0, 0", 32, 32),
        lambda d, a, b, c: (walk(range(16), 16, 1, 1, 32), a[:512].reshape(16, 32)[:, 16:].T.ravel()),
    ),
    Case(
        "half half uint64_t",
        "for (int i = 0; i < 16; ++i) { b.SetValue(i, d[16 * i].GetPhyAddr()); c.SetValue(i, a[16 * i].GetPhyAddr()); }"
        "TransDataTo5HD<half>(b, c, {})",
        lambda d, a, b, c: a[:256].reshape(16, 16).T,
    ),
    on_new("int16_t", "Interleave(d, d[160], a, b, 160)", lambda d, a, b, c: np.c_[a[:160], b[:160]]),
    on_new(
        "float", "DeInterleave(d, d[80], a, b, 80)", lambda d, a, b, c: np.r_[a[:80:2], b[:80:2], a[1:80:2], b[1:80:2]]
    ),
    on_new("float", "DeInterleave(d, d[40], a, 80)", lambda d, a, b, c: np.r_[a[:80:2], a[1:80:2]]),
    Case(
        RECORDS,
        "Sort32(d, a, b, 2)",
        lambda d, a, b, c: np.r_[records(a[:32], b[:32]), records(a[32:64], b[32:64])],
        prepare=ties,
    ),
    Case(
        RECORDS,
        "LocalTensor<float> x; Concat(x, a, c, 1); Sort<float, true>(d, x, b, c, 5)",
        lambda d, a, b, c: records(a[:160], b[:160]),
        prepare=ties,
    ),
    Case(
        "half half uint32_t half", "Sort32(c, a, b, 1); Extract(d, b, c, 1)", lambda d, a, b, c: np.sort(a[:32])[::-1]
    ),
    Case(
        "uint32_t float uint32_t float",
        "Sort32(c, a, b, 1); Extract(a, d, c, 1)",
        lambda d, a, b, c: b[np.argsort(-a[:32])],
    ),
    Case(
        RECORDS, LISTS + "MrgSort(d, lists, {n, false, 7, 1})", lambda d, a, b, c: records(a[:96], b[:96]), prepare=ties
    ),
    Case(
        RECORDS,
        LISTS + "MrgSort(d, lists, {n, false, 15, 2})",
        lambda d, a, b, c: np.r_[records(a[:128], b[:128]), records(a[128:256], b[128:256])],
    ),
    Case(
        RECORDS,
        LISTS
        + "uint32_t t[4]; MrgSort<float, true>(d, lists, n, t, 3, 1); d.SetValue(1000, t[0]); d.SetValue(1001, t[1])",
        until_one_ends,
    ),
    Case(
        "int32_t",
        "d.SetValue(0, GetSortLen<half>(10)); d.SetValue(1, GetSortOffset<float>(10))",
        lambda d, a, b, c: [40, 20],
    ),
]


BENCH = Bench(CASES)


@BENCH.each
def test_call(number, chip, tmp_path_factory):
    BENCH.check(number, chip, tmp_path_factory)
