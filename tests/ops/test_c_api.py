"""The C API against NumPy, and the findings in kernels that are written on it."""

import ml_dtypes
import numpy as np
import pytest
from vector_bench import NEW, OLD, Bench, Case

import ascinterp

HEADER = '#include "c_api/asc_simd.h"\n'


def case(chip, types, code, expect, **more):
    """`code` sees `d`, `a` and `b` as the pointers D, A and B, and the GM behind `b` as G."""
    result, source = types.split()[0], types.split()[-1]
    pointers = zip("DAB", (result, source, source), "dab", strict=True)
    start = "".join(f"auto {name} = (__ubuf__ {type}*){tensor}.GetPhyAddr(); " for name, type, tensor in pointers)
    return Case(types, f"{start}auto G = (__gm__ {source}*)pb; {code}", expect, chips=(chip,), **more)


def in_vf(types, code, expect, **more):
    """`code` sees the first registers of A and B as x and y, and what it leaves in z is stored."""
    result, source = types.split()[0], types.split()[-1]
    start = f"vector_{source} x, y; vector_{result} z; vector_bool all = asc_create_mask_b8(PAT_ALL), m; "
    body = f"{start}asc_loadalign(x, A); asc_loadalign(y, B); {code}; " + "asc_storealign(D, z, all);" * ("z," in code)
    return case(NEW, types, f"__VEC_SCOPE__ {{ {body} }}", expect, **more)


def rows(array, count, length, stride):
    return np.concatenate([array[row * stride :][:length] for row in range(count)])


def interleaved(even, odd):
    return np.stack(np.broadcast_arrays(even, odd), axis=1).ravel()


def enlarge(d, a, b, c):
    a *= 20000


CACHE = "asc_load_l2_cache_mode::NORMAL_FIRST_VICTIM"
STORE = "asc_store_l2_cache_mode::NOTALLOC_CLEAN"
READ_BACK = "asc_sync(); asc_copy_gm2ub(D, G, 160)"
COPIES = [
    case(OLD, "float", "asc_copy_gm2ub(D, G, 3, 2, 1, 0)", lambda d, a, b, c: rows(b, 3, 16, 24)),
    case(NEW, "float", "asc_copy_gm2ub(D, G, 3, 64, 96, 64)", lambda d, a, b, c: rows(b, 3, 16, 24)),
    case(OLD, "float", "asc_copy_gm2ub_align(D, G, 3, 32, 0, 0, 12, 0)", lambda d, a, b, c: rows(b, 3, 8, 11)),
    case(NEW, "half", "asc_copy_ub2ub_sync(D, A, 100)", lambda d, a, b, c: a[:48]),
    case(
        NEW,
        "float",
        f"asc_copy_gm2ub_align(D, G, 4, 24, 0, 0, false, {CACHE}, 40, 24)",
        lambda d, a, b, c: rows(b, 4, 6, 10),
    ),
    case(
        NEW,
        "float",
        f"asc_set_copy_pad_val(7.0f); asc_copy_gm2ub_align(D, G, 2, 20, 0, 0, true, {CACHE}, 20, 32)",
        lambda d, a, b, c: [*b[:5], 7, 7, 7, *b[5:10], 7, 7, 7],
    ),
    case(
        NEW,
        "float",
        f"asc_set_copy_pad_val(7.0f); asc_copy_gm2ub_align(D, G, 1, 20, 2, 1, false, {CACHE}, 0, 0)",
        lambda d, a, b, c: [b[0], b[0], *b[:5], b[0]],
    ),
    case(
        NEW,
        "float",
        f"asc_copy_ub2gm_align(G, A, 2, 12, {STORE}, 20, 64); {READ_BACK}",
        lambda d, a, b, c: [*a[:3], *b[3:5], *a[16:19], *b[8:40]],
    ),
    case(NEW, "float", "asc_copy_gm2ub(D, G, 2, 64, 64, 32)", "uninitialized"),
    case(NEW, "float", "asc_copy_gm2ub(D, G, 2, 64, 64, 16)", "unsupported"),
    case(
        NEW,
        "float",
        "asc_copy_gm2ub_sync(D, G, 2, 64, 64, 32); asc_copy_ub2ub(D + 8, A, 32)",
        lambda d, a, b, c: [*b[:8], *a[:8], *b[24:32]],
    ),
    case(NEW, "float", f"asc_copy_ub2gm(G, A, 5, 32, 32, 0); {READ_BACK}", lambda d, a, b, c: np.tile(a[:8], 5)),
]
ON_UB = [
    case(OLD, "float", "asc_sub(D, A, B, 70)", lambda d, a, b, c: (a - b)[:70]),
    case(OLD, "float", "asc_sub(D, A, B, 2, 1, 1, 1, 8, 8, 0)", lambda d, a, b, c: a[:128] - np.tile(b[:64], 2)),
    case(OLD, "half", "asc_sub_scalar_sync(D, A, 2, 9)", lambda d, a, b, c: a[:9] - 2),
    case(OLD, "int16_t", "asc_shiftright(D, A, 3, 130)", lambda d, a, b, c: a[:130] >> 3),
    # The count of 5 stays in the mask register, where it chooses lanes 0 and 2.
    case(
        OLD,
        "float",
        "asc_abs_sync(B, A, 5); asc_duplicate(D, 1, 1, 1, 8)",
        lambda d, a, b, c: ([0, 2], 1),
    ),
    case(OLD, "int32_t float", "asc_float2int32_ru(D, A, 70)", lambda d, a, b, c: np.ceil(a[:70])),
    case(OLD, "float half", "asc_half2float(D, A, 2, 1, 1, 8, 4)", lambda d, a, b, c: a[:128]),
    case(
        OLD,
        "float",
        "asc_repeat_reduce_max_only_value(D, A, 192)",
        lambda d, a, b, c: a[:192].reshape(3, 64).max(1),
    ),
    case(
        OLD,
        "uint8_t float",
        "asc_lt_scalar(D, A, 1, 4, 1, 1, 8, 8)",
        lambda d, a, b, c: np.packbits(a[:256] < 1, bitorder="little"),
    ),
]
IN_REGISTERS = [
    in_vf("float", "asc_sub(z, x, y, all)", lambda d, a, b, c: (a - b)[:64]),
    in_vf("half", "asc_floor(z, x, all)", lambda d, a, b, c: np.floor(a[:128])),
    in_vf("int16_t", "asc_shiftright_scalar(z, x, 2, all)", lambda d, a, b, c: a[:128] >> 2),
    in_vf(
        "float",
        "asc_le_scalar(m, x, 1, all); asc_select(z, x, y, m)",
        lambda d, a, b, c: np.where(a <= 1, a, b)[:64],
    ),
    in_vf("float", "asc_and(z, x, y, all)", lambda d, a, b, c: (a.view("u4") & b.view("u4")).view("f4")[:64]),
    in_vf(
        "bfloat16_t",
        "asc_squeeze(y, x, asc_create_mask_b16(PAT_M4)); asc_store(D, y, 32)",
        lambda d, a, b, c: a[:128:4],
    ),
    in_vf("half", "vector_uint32_t at; asc_gather(z, A, at, all)", "unsupported"),
    in_vf("int64_t", "asc_loadalign(x, A, 2, 1, all)", "unsupported"),
    in_vf("int32_t", "asc_arange(z, 5)", lambda d, a, b, c: np.arange(5, 69)),
    in_vf("float", "asc_intlv(z, y, x, y)", lambda d, a, b, c: interleaved(a[:32], b[:32])),
    in_vf("int32_t int16_t", "asc_unpack_upper(z, x)", lambda d, a, b, c: a[64:128]),
    in_vf(
        "float",
        "asc_reduce_max(y, x, all); asc_storealign_1st(D, y, 3)",
        lambda d, a, b, c: ([3], a[:64].max()),
    ),
    in_vf("float", "asc_loadalign(z, A, 16)", lambda d, a, b, c: a[16:80]),
    in_vf("float", "asc_loadalign_brc(z, A, 3)", lambda d, a, b, c: [a[3]] * 64),
    in_vf("float", "asc_loadalign_deintlv(x, z, A)", lambda d, a, b, c: a[1:128:2]),
    in_vf("float", "asc_loadalign(z, A, 2, 1, all)", lambda d, a, b, c: rows(a[8:], 8, 8, 16)),
    in_vf("float", "asc_loadalign_postupdate(x, A, 8); asc_load(z, A + 1)", lambda d, a, b, c: a[9:73]),
    in_vf(
        "uint32_t",
        "asc_loadalign(m, A, 32); asc_storealign(D, m, 64)",
        lambda d, a, b, c: (slice(16, 24), a[8:16]),
    ),
    in_vf("float half", "asc_half2float_v2(z, x, all)", lambda d, a, b, c: a[1:128:2]),
    in_vf("int32_t float", "asc_float2int32_rz(z, x, all)", lambda d, a, b, c: np.trunc(a[:64])),
    in_vf("uint32_t uint8_t", "asc_uint82uint32_v3(z, x, all)", lambda d, a, b, c: a[2:256:4]),
    in_vf(
        "int16_t float",
        "asc_float2int16_rd_sat_v2(z, x, all)",
        lambda d, a, b, c: interleaved(0, np.floor(a[:64]).clip(-32768, 32767)),
        prepare=enlarge,
    ),
    in_vf(
        "bfloat16_t float",
        "asc_float2bfloat16_rn(z, x, all)",
        lambda d, a, b, c: interleaved(a[:64], 0).astype(ml_dtypes.bfloat16),
    ),
    in_vf("half bfloat16_t", "asc_bfloat162half_rn(z, x, all)", "unsupported"),
]
BENCH = Bench(COPIES + ON_UB + IN_REGISTERS, HEADER)


@BENCH.each
def test_call(number, chip, tmp_path_factory):
    BENCH.check(number, chip, tmp_path_factory)


MATMUL = """
__global__ __cube__ void product(__gm__ half* a, __gm__ half* bt, __gm__ float* c, uint64_t mode)
{
    __cbuf__ half a1[16 * 32], b1[48 * 32];
    __ca__ half a0[16 * 32];
    __cb__ half b0[48 * 32];
    __cc__ float c0[16 * 48];
#if __NPU_ARCH__ == 3510
    asc_set_gm2l1_nz_para(16ul << 32 | 1 << 16 | 1);
    asc_copy_gm2l1_nd2nz(a1, a, 64, 0, 16, 32, 0, false);
    asc_set_gm2l1_nz_para(48ul << 32 | 1 << 16 | 1);
    asc_copy_gm2l1_nd2nz_sync(b1, bt, 64, 0, 48, 32, 0, false);
    asc_copy_l12l0a(a0, a1, 0, 0, 1, 2, 1, 1);
    asc_copy_l12l0b_sync(b0, b1, 0, 0, 3, 2, 3, 3);
    asc_mmad_sync(c0, a0, b0, 16, 32, 48, 0, true, false, true);
    asc_set_l0c2gm_nz2nd(1, 0, 0);
    asc_copy_l0c2gm(c, c0, 48, 16, 48, 16, 0, 0, 0, mode, 1, false, true, 0, 0, false, 0, false, false, false, false);
#else
    asc_copy_gm2l1_nd2nz(a1, a, 1, 16, 32, 0, 32, 16, 1, 0);
    asc_copy_gm2l1_nd2nz_sync(b1, bt, 1, 48, 32, 0, 32, 48, 1, 0);
    asc_copy_l12l0a(a0, a1, 0, 2, 1, 0);
    asc_copy_l12l0b_sync(b0, b1, 0, 6, 1, 0);
    asc_mmad_sync(c0, a0, b0, 16, 32, 48, 0, false, false, true);
    asc_set_l0c_copy_params(1, 0, 0);
    asc_copy_l0c2gm(c, c0, 48, 16, 48, 16, 0, mode, 1, false, true);
#endif
}
"""


def write(tmp_path, text):
    path = tmp_path / "kernel.asc"
    path.write_text(HEADER + text)
    return path


@pytest.mark.parametrize("chip", [NEW, OLD])
def test_matmul(tmp_path, chip):
    a, bt = np.split(np.random.default_rng(0).integers(-4, 5, (64, 32)).astype(np.float16), [16])
    c = np.zeros((16, 48), np.float32)
    program = ascinterp.load(write(tmp_path, MATMUL), arch=chip)
    assert program.launch("product", a, bt, c, 0).findings == []
    np.testing.assert_array_equal(c, np.maximum(a.astype(np.float32) @ bt.T, 0))
    assert [each.rule for each in program.launch("product", a, bt, c, 16, check=False).findings] == ["unsupported"]


BY_CORE = """
__global__ __mix__(1, 2) void mark(__gm__ int32_t* y)
{
    if ASC_IS_AIC y[0] = 1;
    if ASC_IS_AIV y[32 + 32 * asc_get_sub_block_id()] = 2;
    asc_dcci_entire_out();
}
"""


def test_each_kind_of_core_takes_its_own_branch(tmp_path):
    y = np.zeros(96, np.int32)
    ascinterp.load(write(tmp_path, BY_CORE)).launch("mark", y)
    assert y[::32].tolist() == [1, 2, 2]


DOUBLE = """
#if __NPU_ARCH__ == 3510
__simd_vf__ inline void Double(__ubuf__ float* to, __ubuf__ float* from)
{
    vector_float value;
    vector_bool all = asc_create_mask_b32(PAT_ALL);
    asc_loadalign(value, from);
    asc_add(value, value, value, all);
    asc_storealign(to, value, all);
}
#else
#define Double(to, from) asc_add(to, from, from, 64)
#endif
__global__ __vector__ void twice(__gm__ float* x, __gm__ float* y)
{
    asc_init();
    __ubuf__ float in[64], out[64];
    asc_copy_gm2ub(in, x, 256);
    asc_sync_notify(PIPE_MTE2, PIPE_V, EVENT_ID0);
    asc_sync_wait(PIPE_MTE2, PIPE_V, EVENT_ID0);
    Double(out, in);
    NOTIFY; WAIT;
    asc_copy_ub2gm(y, out, 256);
}
"""
NOTIFY, WAIT = (f"asc_sync_{name}(PIPE_V, PIPE_MTE3, EVENT_ID1)" for name in ("notify", "wait"))


def test_a_missing_barrier_in_a_vf_is_named_in_the_c_api(tmp_path):
    again = (
        "asc_storealign(to, value, all); vector_float copy; asc_loadalign(copy, to); asc_storealign(from, copy, all);"
    )
    text = DOUBLE.replace("NOTIFY", NOTIFY).replace("WAIT", WAIT).replace("asc_storealign(to, value, all);", again)
    x, y = np.ones((2, 64), np.float32)
    (finding,) = ascinterp.load(write(tmp_path, text)).launch("twice", x, y, check=False).findings
    assert "asc_mem_bar(VST_VLD)" in finding.help
    mended = text.replace("vector_float copy;", "vector_float copy; asc_mem_bar(VST_VLD);")
    assert ascinterp.load(write(tmp_path, mended)).launch("twice", x, y).findings == []


@pytest.mark.parametrize("chip", [NEW, OLD])
@pytest.mark.parametrize(
    ("notify", "wait", "rule", "call", "help"),
    [
        (NOTIFY, WAIT, None, "", ""),
        ("", "", "pipe-race", "asc_copy_ub2gm", "asc_sync_notify(PIPE_V, PIPE_MTE3, id)"),
        ("", WAIT, "wait-without-set", WAIT, NOTIFY),
        (NOTIFY, "asc_sync()", "flag-leak", NOTIFY, WAIT),
    ],
)
def test_lint_and_the_run_speak_of_the_users_calls(tmp_path, chip, notify, wait, rule, call, help):
    path = write(tmp_path, DOUBLE.replace("NOTIFY", notify).replace("WAIT", wait))
    x, y = np.arange(64, dtype=np.float32), np.zeros(64, np.float32)
    result = ascinterp.load(path, arch=chip).launch("twice", x, y, check=False)
    for findings in (ascinterp.lint([path], arch=chip), result.findings):
        assert [each.rule for each in findings] == [rule] * bool(rule)
        for finding in findings:
            assert call in path.read_text().splitlines()[finding.line - 1]
            assert help in finding.help
            assert rule != "pipe-race" or "`out`" in finding.message
    if not rule:
        np.testing.assert_array_equal(y, 2 * x)
