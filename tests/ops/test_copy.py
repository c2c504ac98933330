import numpy as np
import pytest
from numpy.testing import assert_array_equal
from snippets import Snippets

from ascinterp.frontend import Options, Source
from ascinterp.interpreter.arguments import Allocation
from ascinterp.interpreter.launch import launch

kernels = Snippets("""
#if __NPU_ARCH__ == 3510
constexpr NdDmaConfig NEAREST = {true};
constexpr NdDmaConfig ONE_EACH_SIDE = {false, 1, 1};
#endif
""")
X = np.arange(4096, dtype=np.float32)


def through_ub(copy, count=256, **options):
    """`copy` writes over an `a` that holds -1, and `y` then shows `a`."""
    return kernels.add(
        f"""
        Duplicate(a, T(-1), {count}); WAIT();
        {copy}; WAIT();
        DataCopy(y, a, {count});""",
        **options,
    )


def from_ub(copy, **options):
    """`copy` takes from an `a` that holds the start of `x`."""
    return kernels.add(f"DataCopy(a, x, 4096 / sizeof(T)); WAIT(); {copy};", **options)


def laid_out(size, blank, *pieces):
    result = np.full(size, blank, np.float32)
    for start, values in pieces:
        result[start : start + len(values)] = values
    return result


INTO_UB = {
    "count": ("DataCopy(a[8], x[3], 16)", [(8, X[3:19])]),
    "blocks": ("DataCopy(a, x, DataCopyParams{2, 3, 1, 2})", [(0, X[:24]), (40, X[32:56])]),
    "gap names": (
        "DataCopyParams p; p.blockCount = 2; p.blockLen = 1; p.srcGap = 2; p.dstGap = 1; DataCopy(a, x, p)",
        [(0, X[:8]), (16, X[24:32])],
    ),
    "enhanced": ("DataCopy(a, x, {1, 2, 0, 0}, DataCopyEnhancedParams())", [(0, X[:16])]),
    "built-in": (
        "auto to = (__ubuf__ T*)a.GetPhyAddr(); copy_gm_to_ubuf(to, in, 0, 2, 1, 1, 0); set_mov_pad_val(0x40000000);"
        "copy_gm_to_ubuf_align_b32(to + 32, in, 0, 1, 24, 0, 2, 0, 0)",
        [(0, X[:8]), (8, X[16:24]), (32, X[:6]), (38, [2, 2])],
    ),
    "nothing": ("DataCopy(a, x, 0); DataCopy(a, x, {0, 1, 0, 0}); DataCopyPad(a, x, {3, 0, 0, 0, 0}, {})", []),
    "gaps in bytes and blocks": (
        "DataCopyPad(a, x[1], DataCopyExtParams{2, 32, 12, 1, 0}, DataCopyPadExtParams<T>())",
        [(0, X[1:9]), (16, X[12:20])],
    ),
    "margins": (
        "DataCopyPad(a, x, DataCopyExtParams{2, 20, 0, 1, 0}, DataCopyPadExtParams<T>{true, 2, 3, 9.5f})",
        [(0, [9.5] * 16), (2, X[:5]), (24, [9.5] * 16), (26, X[5:10])],
    ),
    "value given as bits": (
        "DataCopyPad(a, x, DataCopyParams{1, 20, 0, 0}, DataCopyPadParams{true, 0, 3, 0x40000000})",
        [(0, X[:5]), (5, [2] * 3)],
    ),
    "SetPadValue": (
        "SetPadValue(T(7)); DataCopyPad(a, x, {1, 20, 0, 0, 0}, DataCopyPadExtParams<T>{false, 1, 2, 0})",
        [(0, [7] * 8), (1, X[:5])],
    ),
    "negative gap repeats": (
        "DataCopyPad(a, x, {3, 32, -32, 0, 0}, DataCopyPadExtParams<T>())",
        [(0, np.tile(X[:8], 3))],
    ),
    "compact": (
        "DataCopyPad<T, PaddingMode::Compact>(a, x, {3, 12, 4, 0, 0}, DataCopyPadExtParams<T>{true, 0, 7, 5})",
        [(0, X[:12].reshape(3, 4)[:, :3].ravel()), (9, [5] * 7)],
    ),
    "loop mode": (
        "SetLoopModePara({2, 2, 64, 64, 400, 256}, DataCopyMVType::OUT_TO_UB); DataCopy(a, x, 8);"
        "ResetLoopModePara(DataCopyMVType::OUT_TO_UB); DataCopy(a[200], x, 8)",
        [(0, X[:8]), (16, X[16:24]), (64, X[100:108]), (80, X[116:124]), (200, X[:8])],
    ),
    "within UB": (
        "DataCopy(b, x, 64); WAIT(); DataCopy(a, b[8], 8); DataCopy(a[16], b, {2, 1, 1, 2})",
        [(0, X[8:16]), (16, X[:8]), (40, X[16:24])],
    ),
    "slices": (
        "SliceInfo from[] = {{16, 70, 7, 3, 87}, {0, 2, 1, 1, 3}}, to[] = {{0, 47, 0, 3, 48}, {0, 1, 0, 1, 2}};"
        "DataCopy(a, x, to, from, 2)",
        [(0, X[:261].reshape(3, 87)[::2, np.r_[16:40, 47:71]].ravel())],
    ),
    "transposed": (
        "NdDmaLoopInfo<2> loops{{1, 5}, {3, 1}, {5, 3}, {}, {}}; NdDmaDci(); DataCopy(a, x, NdDmaParams<T, 2>{loops})",
        [(0, X[:15].reshape(3, 5).T.ravel())],
    ),
    "broadcast": (
        "DataCopy(a, x, NdDmaParams<T, 2>{{{1, 0}, {1, 6}, {6, 4}}})",
        [(0, np.tile(X[:6], 4))],
    ),
    "constant margins": (
        "DataCopy(a, x, NdDmaParams<T, 2>{{{1, 4}, {1, 7}, {4, 2}, {2, 1}, {1, 0}}, 8.5f})",
        [(0, np.pad(X[:8].reshape(2, 4), ((1, 0), (2, 1)), constant_values=8.5).ravel())],
    ),
    "nearest margins": (
        "DataCopy<T, 2, NEAREST>(a, x, NdDmaParams<T, 2>{{{1, 4}, {1, 7}, {4, 2}, {2, 1}, {1, 1}}})",
        [(0, np.pad(X[:8].reshape(2, 4), ((1, 1), (2, 1)), "edge").ravel())],
    ),
    "margins in the configuration": (
        "DataCopy<T, 1, ONE_EACH_SIDE>(a, x[5], NdDmaParams<T, 1>{{{1}, {1}, {3}}, 2})",
        [(0, [2, 5, 6, 7, 2])],
    ),
    "ND to NZ": (
        "DataCopy(a, x, Nd2NzParams{1, 3, 12, 0, 20, 4, 1, 0})",
        [
            (0, X[:60].reshape(3, 20)[:, :8].ravel()),
            (32, np.pad(X[:60].reshape(3, 20)[:, 8:12], ((0, 0), (0, 4))).ravel()),
        ],
    ),
}
INTO_UB = {name: (through_ub(copy), pieces) for name, (copy, pieces) in INTO_UB.items()}


@pytest.mark.parametrize("name", INTO_UB)
def test_copy_into_ub(name):
    kernel, pieces = INTO_UB[name]
    assert_array_equal(kernel()[:256], laid_out(256, -1, *pieces))


OUT_OF_UB = {
    "count": ("DataCopy(y[3], a[8], 16)", [(3, X[8:24])]),
    "blocks": ("DataCopy(y, a, DataCopyParams{2, 1, 2, 1})", [(0, X[:8]), (16, X[24:32])]),
    "exact bytes": ("DataCopyPad(y[1], a, DataCopyExtParams{2, 12, 1, 8, 0})", [(1, X[:3]), (6, X[16:19])]),
    "older parameters": ("DataCopyPad(y, a, DataCopyParams{2, 36, 0, 0})", [(0, X[:9]), (9, X[16:25])]),
    "compact": ("DataCopyPad<T, PaddingMode::Compact>(y, a, {2, 12, 0, 4, 0})", [(0, X[:3]), (4, X[3:6])]),
    "loop mode": (
        "SetLoopModePara({3, 1, 64, 20, 0, 0}, DataCopyMVType::UB_TO_OUT); DataCopyPad(y, a, {1, 8, 0, 0, 0});"
        "ResetLoopModePara(DataCopyMVType::UB_TO_OUT)",
        [(0, X[:2]), (5, X[16:18]), (10, X[32:34])],
    ),
    "slices": (
        "SliceInfo to[] = {{2, 20, 3, 1, 30}, {1, 2, 0, 1, 3}}, from[] = {{0, 15, 0, 1, 16}, {0, 1, 0, 1, 2}};"
        "DataCopy(y, a, to, from, 2)",
        [(32, X[:8]), (43, X[8:16]), (62, X[16:24]), (73, X[24:32])],
    ),
    "NZ to ND": (
        "DataCopy(y, a, Nz2NdParamsFull{1, 4, 32, 1, 4, 32, 1})",
        [(0, X[:128].reshape(2, 4, 16).transpose(1, 0, 2).ravel())],
    ),
    "fill": ("InitOutput(y[2], 5, T(3)); WAIT(); auto z = y[20]; Fill(z, 2, T(4))", [(2, [3] * 5), (20, [4] * 2)]),
    "spilled": (
        "TPipe pipe; pipe.InitSpmBuffer(y[64], 256); pipe.WriteSpmBuffer(a[8], 16, 8); pipe.ReadSpmBuffer(b, 8, 16);"
        "DataCopy(y, b, 8)",
        [(0, X[16:24]), (72, X[8:24])],
    ),
}
OUT_OF_UB = {name: (from_ub(copy), pieces) for name, (copy, pieces) in OUT_OF_UB.items()}


@pytest.mark.parametrize("name", OUT_OF_UB)
def test_copy_out_of_ub(name):
    kernel, pieces = OUT_OF_UB[name]
    assert_array_equal(kernel(), laid_out(4096, 0, *pieces))


FILLER = kernels.add("""
    DataCopyPad(a, x[3], {2, 20, 0, 0, 0}, DataCopyPadExtParams<T>()); WAIT();
    DataCopy(y, a, 16);""")


@pytest.mark.parametrize("arch", ["dav-3510", "dav-2201"])
def test_filler_repeats_the_first_element(arch):
    assert_array_equal(FILLER(arch=arch)[:16], [3, 4, 5, 6, 7, 3, 3, 3, 8, 9, 10, 11, 12, 8, 8, 8])


ATOMICS = {
    (name, dtype): kernels.add(
        f"""
        DataCopy(a, x[GetBlockIdx() * 32], 32); WAIT();
        SetAtomic{name}<T>(); DataCopy(y, a, 32); DisableDmaAtomic();
        DataCopy(y[32 + GetBlockIdx() * 32], a, 32);""",
        type=type,
        blocks=3,
    )
    for name in ("Add", "Max", "Min")
    for type, dtype in (("float", "float32"), ("half", "float16"), ("int32_t", "int32"), ("int8_t", "int8"))
}


@pytest.mark.parametrize(("name", "dtype"), ATOMICS)
def test_atomic_copy(name, dtype):
    x, y = np.random.default_rng(0).integers(-20, 20, (2, 128)).astype(dtype)
    combine = {"Add": np.add, "Max": np.maximum, "Min": np.minimum}[name]
    expected = np.append(combine.reduce([y[:32], *x[:96].reshape(3, 32)]), x[:96])
    assert_array_equal(ATOMICS[name, dtype](x, y), expected)


def test_an_atomic_add_needs_something_to_add_to(tmp_path):
    path = tmp_path / "sum.asc"
    path.write_text("""__global__ __vector__ void sum(__gm__ float* total) {
        AscendC::GlobalTensor<float> y; y.SetGlobalBuffer(total);
        AscendC::SetAtomicAdd<float>(); AscendC::InitOutput(y, 8, 1.0f); AscendC::DisableDmaAtomic();
    }""")
    for unwritten, expected in ((True, [("uninitialized", 3)]), (False, [])):
        total = Allocation("total", np.zeros(32, np.uint8), unwritten)
        machine = launch(Source(str(path), Options()), "sum", [total], 1)
        assert [(finding.rule, finding.line) for finding in machine.findings] == expected


FAULTS = {
    "source in UB off a block": "DataCopy(a, x, 64); WAIT(); DataCopy(y, a[@4|8@], 8);  // error misaligned",
    "target in UB off a block": "DataCopyPad(a[@1|8@], x, {1, 4, 0, 0, 0}, {});  // error misaligned",
    "GM off an element": "x.SetGlobalBuffer((__gm__ T*)(in + @2|4@)); DataCopy(a, x, 8);  // error misaligned",
    "partial block": "DataCopy(a, x, @12|16@);  // warning bad-argument",
    "too many rows": "DataCopyPad(a, x, {@4096|2@, 4, 0, 0, 0}, {});  // error bad-argument",
    "too many blocks": "DataCopy(a, x, {@4096|2@, 1, 0, 0});  // error bad-argument",
    "length in elements": "DataCopyPad(a, x, {1, @13|52@, 0, 0, 0}, {});  // error bad-argument",
    "length below zero": "DataCopyPad(a, x, {1, 4u - @8|0@, 0, 0, 0}, {});  // error bad-argument",
    "margin too wide": "DataCopyPad(a, x, {1, 4, 0, 0, 0}, {true, 0, @9|7@, 0});  // error bad-argument",
    "negative gap out": "DataCopy(a, x, 64); WAIT(); DataCopyPad(y, a, {2, 8, 0, @-4|4@, 0});  // error bad-argument",
    "past GM": "DataCopyPad(a, x[4090], {1, @28|24@, 0, 0, 0}, {});  // error out-of-bounds",
    "past the buffer": "DataCopy(a[@1016|1008@], x, 16);  // error out-of-bounds",
    "fills of two values": """InitOutput(y, 64, 1.0f); @|SetFlag<HardEvent::MTE3_V>(0); WaitFlag<HardEvent::MTE3_V>(0);@
        InitOutput(y[64], 64, 2.0f);  // error pipe-race""",
    "fills of one value": """auto z = y[64]; Fill(y, 64, 0.0f);
        Fill(z, 64, @1.0f|0.0f@);  // error pipe-race""",
    "a fill under a later buffer": """TPipe pipe; TBuf<> buffer; InitOutput(y, 64, 1.0f); @|WAIT();@
        pipe.InitBuffer(buffer, 256); DataCopy(buffer.Get<T>(), x, 64);  // error pipe-race""",
    "two TPipes": """TPipe first; @|first.Destroy();@
        TPipe second;  // warning bad-argument""",
    "loops left on": """SetLoopModePara({2, 1, 32, 32, 0, 0}, DataCopyMVType::OUT_TO_UB);  // warning bad-argument
        @|ResetLoopModePara(DataCopyMVType::OUT_TO_UB);@""",
    "an id that nothing lent": """TPipe pipe; TEventID id = @1|pipe.AllocEventID<HardEvent::V_S>()@;
        pipe.ReleaseEventID<HardEvent::V_S>(id);  // warning bad-argument""",
    "fill past GM": "InitOutput(y, @-1|4096@);  // error out-of-bounds",
    "overlap in UB": "DataCopy(a, x, 64); WAIT(); DataCopy(a[@8|32@], a, 32);  // error operand-overlap",
    "loop stride": """SetLoopModePara({2, 1, 8, @48|64@, 0, 0}, DataCopyMVType::OUT_TO_UB);  // error misaligned
        ResetLoopModePara(DataCopyMVType::OUT_TO_UB);""",
    "endless copy": "DataCopy(a, x, NdDmaParams<T, 2>{{{0, 0}, {1, 0}, {8, @1000000|1@}}});  // error operand-overlap",
    "atomic type": "SetAtomicAdd<@uint32_t|int32_t@>(); DisableDmaAtomic();  // error compile-error",
    "atomic past GM": """
        DataCopy(a, x, 8); WAIT(); SetAtomicAdd<T>();
        DataCopy(y[@4090|8@], a, 8); DisableDmaAtomic();  // error out-of-bounds""",
    "no GM yet": "GlobalTensor<T> z; @|z = x;@ DataCopy(a, z, 8);  // error out-of-bounds",
    "no UB yet": "LocalTensor<T> c; @|c = a;@ DataCopy(c, x, 8);  // error out-of-bounds",
}
FAULTS = {name: kernels.twins(body) for name, body in FAULTS.items()}


@pytest.mark.parametrize("name", FAULTS)
def test_fault_and_its_twin(name):
    for kernel in FAULTS[name]:
        kernel()
