"""Bounds, and data that nothing wrote."""

import pytest
from checks.kernels import Kernels

SOURCE = """
VECTOR(gm_edge) {
    GM(x); UB(a, 0, 2048);
    DataCopyPad(a, xGm, DataCopyExtParams(1, n, 0, 0, 0), DataCopyPadExtParams<float>(false, 0, 0, 0));  // @gm
}
VECTOR(ub_edge) {
    UB(a, 256, 64); UB(neighbour, 512, 64);
    __ubuf__ float* p = RAW(a) + 32;
    p[n] = 1;  // @ub
}
VECTOR(claims_too_much) {
    UB(a, 0, 1 << 20);
    Duplicate(a[n], 0.0f, 64);  // @memory
}
VECTOR(stride_in_bytes) {
    GM(y); UB(a, 0, 16 * 64);
    Duplicate(a, 0.0f, 16 * 64);
    SYNC(V_MTE3);
    DataCopyPad(yGm, a, DataCopyExtParams(16, 64, n, 0, 0));  // @stride
}
VECTOR(freed_while_queued) {
    GM(x); TPipe pipe; TQue<TPosition::VECIN, 1> queue;
    pipe.InitBuffer(queue, 1, 256);
    WAIT(MTE3_MTE2, 0);
    LocalTensor<float> a = queue.AllocTensor<float>();
    DataCopy(a, xGm, 64);
    queue.FreeTensor(a);
    SET(MTE3_MTE2, 0);
}
VECTOR(garbage) {
    GM(y); UB(a, 0, 64); UB(b, 256, 64);
    Duplicate(a, 1.0f, 20);
    Adds(b, a, 1.0f, 64);  // @origin
    SYNC(V_MTE3);
    DataCopyPad(yGm, b, DataCopyExtParams(1, n * 4, 0, 0, 0));  // @stored
    DataCopyPad(yGm[64], b, DataCopyExtParams(1, n * 4, 0, 0, 0));
}
VECTOR(scalar_garbage) {
    LocalTensor<int32_t> a(TPosition::VECCALC, 0, 8);
    int32_t value = a.GetValue(0) & 1;
    if (n == 1 && value) y[0] = 1;  // @branch
    if (n == 2) y[value] = 1;  // @address
}
"""


@pytest.fixture(scope="module")
def kernels(tmp_path_factory):
    return Kernels(tmp_path_factory.mktemp("memory"), SOURCE)


def test_gm_bounds_are_exact(kernels):
    assert kernels.run("gm_edge", n=400, size=100) == []
    finding = kernels.only("gm_edge", "out-of-bounds", "gm", n=404, size=100)
    assert "4 bytes past the end of `x`" in finding.message
    assert "DataCopyPad" not in finding.help  # it is one already


@pytest.mark.parametrize(("n", "words"), [(32, "past the end of `a`"), (-33, "before the start of `a`")])
def test_a_pointer_keeps_its_buffer(kernels, n, words):
    finding = kernels.only("ub_edge", "out-of-bounds", "ub", n=n)
    assert words in finding.message
    assert "neighbour" in finding.detail
    assert kernels.run("ub_edge", n=n - n // abs(n)) == []


def test_a_placed_tensor_is_judged_by_its_accesses(kernels):
    assert kernels.run("claims_too_much") == []
    assert "end of UB" in kernels.only("claims_too_much", "out-of-bounds", "memory", n=1 << 16).message


def test_a_stride_that_fits_as_bytes(kernels):
    assert "6 blocks make 192 bytes" in kernels.only("stride_in_bytes", "out-of-bounds", "stride", n=192).help
    assert kernels.run("stride_in_bytes", n=6) == []


def test_a_use_issued_before_the_free_may_run_after_it(kernels):
    assert kernels.run("freed_while_queued") == []


def test_garbage_counts_only_where_it_is_stored(kernels):
    assert kernels.run("garbage", n=20) == []
    kernels.only("garbage", "uninitialized", "stored", "warning", n=24)
    finding = kernels.only("garbage", "uninitialized", "stored", n=25)
    assert "`a`" in finding.label
    assert finding.related[0].location.line == kernels.lines["origin"]


def test_scalar_garbage_counts_in_branches_and_addresses(kernels):
    assert kernels.run("scalar_garbage") == []
    assert "branch" in kernels.only("scalar_garbage", "uninitialized", "branch", n=1).message
    assert "address" in kernels.only("scalar_garbage", "uninitialized", "address", n=2).message
