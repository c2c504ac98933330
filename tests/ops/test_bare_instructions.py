"""The compiler's own instructions, and the halves of a register pair, against NumPy."""

import numpy as np
import pytest

import ascinterp

KERNEL = """using namespace AscendC;
{before}
__global__ __vector__ void k(__gm__ int* in, __gm__ int* out) {{
    LocalTensor<int> from(TPosition::VECCALC, 256, 128), to(TPosition::VECCALC, 1024, 128);
    GlobalTensor<int> inGm, outGm;
    inGm.SetGlobalBuffer(in);
    outGm.SetGlobalBuffer(out);
    DataCopy(from, inGm, 128);
    Duplicate(to, 0, 128);
    PipeBarrier<PIPE_ALL>();
    auto x = (__ubuf__ int*)from.GetPhyAddr(), y = (__ubuf__ int*)to.GetPhyAddr();
    {body}
    PipeBarrier<PIPE_ALL>();
    DataCopy(outGm, to, 128);
}}"""
X = np.random.default_rng(1).permutation(128).astype(np.int32) * 4


def run(tmp_path, body, arch, before="", x=X):
    path = tmp_path / "k.asc"
    path.write_text(KERNEL.format(before=before, body=body))
    out = np.zeros(128, np.int32)
    ascinterp.load(path, arch=arch).launch("k", x, out)
    return out


def padded(values):
    return np.pad(values, (0, 128 - len(values)))


def test_compare_and_select(tmp_path):
    x = X.astype(np.float32)
    body = """auto a = (__ubuf__ float*)x; vcmp_lt(a, a + 64, 1, 1, 1, 1, 8, 8, 8); pipe_barrier(PIPE_V);
        vsel((__ubuf__ float*)y, a, a + 64, 1, 1, 1, 1, 8, 8, 8);"""
    found = run(tmp_path, body, "dav-2201", x=x.view(np.int32)).view(np.float32)
    np.testing.assert_array_equal(found, padded(np.minimum(x[:64], x[64:])))


def test_gather_obeys_the_mask_register(tmp_path):
    body = (
        "AscendCUtils::SetMask<int>(40); vgather(y, (__ubuf__ uint32_t*)x, uint32_t(uint64_t(x)), 8, 1); ResetMask();"
    )
    np.testing.assert_array_equal(run(tmp_path, body, "dav-2201"), padded(X[X[:40] // 4]))


def test_reduce_by_pattern_counts_what_it_kept(tmp_path):
    body = """set_mask_count(); set_vector_mask(0, 100); vreducev2(y, x, x, 1, 1, 2, 8, 0); set_mask_norm();
        ResetMask(); int kept = get_rsvd_cnt(); PipeBarrier<PIPE_ALL>(); y[50] = kept;"""
    np.testing.assert_array_equal(run(tmp_path, body, "dav-2201"), padded([*X[1:100:2], 50]))


def test_transpose_of_pointers(tmp_path):
    body = """__ubuf__ int *rows[16], *columns[16];
        for (int r = 0; r < 16; ++r) { rows[r] = x + 8 * r; columns[r] = y + 8 * r; }
        TransDataTo5HDImpl(columns, rows, TransDataTo5HDParams(false, false, 1, 0, 0));"""
    np.testing.assert_array_equal(run(tmp_path, body, "dav-2201"), X.reshape(16, 8).T.ravel())


@pytest.mark.parametrize("arch", ["dav-2201", "dav-3510"])
def test_the_sdks_calls_on_pointers(tmp_path, arch):
    body = """AddImpl(y, x, x + 64, 64); PipeBarrier<PIPE_V>(); MulsImpl(y, y, 3, 40, 1, UnaryRepeatParams());
        ResetMask(); DuplicateImpl(y + 64, 7, 8);"""
    sums = X[:64] + X[64:]
    np.testing.assert_array_equal(run(tmp_path, body, arch), padded([*sums[:40] * 3, *sums[40:], *[7] * 8]))


def in_a_vf(tmp_path, body):
    before = f"""using namespace Reg; using Word = RegTensor<int>;
        __simd_vf__ void vf(__ubuf__ int* x, __ubuf__ int* y) {{
            MaskReg all = pset_b32(PAT_ALL); RegTensor<int64_t, RegTraitNumTwo> pair; {body} }}"""
    return run(tmp_path, "asc_vf_call<vf>(x, y);", "dav-3510", before)


def test_register_instructions(tmp_path):
    body = """vector_s32 a, b; uint32_t count = 10; LoadAlign(a, x); vdup(b, 5, all, MODE_ZEROING);
        vadd(b, a, b, plt_b32(count, POST_UPDATE), MODE_MERGING); StoreAlign(y, b, all);"""
    np.testing.assert_array_equal(in_a_vf(tmp_path, body), padded([*X[:10] + 5, *[5] * 54]))


@pytest.mark.parametrize("half", [0, 1])
def test_reading_half_of_a_pair(tmp_path, half):
    body = f"LoadAlign(pair, (__ubuf__ int64_t*)x); StoreAlign(y, (Word&)pair.reg[{half}], all);"
    np.testing.assert_array_equal(in_a_vf(tmp_path, body), padded(X[half::2]))


@pytest.mark.parametrize("order", ["01", "10"])
def test_writing_the_halves_of_a_pair(tmp_path, order):
    body = "".join(f"LoadAlign((Word&)pair.reg[{half}], x + 64 * {half});" for half in order)
    body += "Add((Word&)pair.reg[1], (Word&)pair.reg[1], (Word&)pair.reg[0], all);"
    body += "StoreAlign((__ubuf__ int64_t*)y, pair, all);"
    np.testing.assert_array_equal(in_a_vf(tmp_path, body), np.stack([X[:64], X[:64] + X[64:]], 1).ravel())


def test_a_reference_to_the_high_half_is_not_guessed_at(tmp_path):
    with pytest.raises(ascinterp.KernelError, match="register pair"):
        in_a_vf(tmp_path, "Word& high = (Word&)pair.reg[1]; Duplicate(high, 1);")
