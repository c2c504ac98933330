"""Faults that show in two ways give one error, and their twins none."""

import json

import pytest
from click.testing import CliRunner
from snippets import Snippets

from ascinterp.cli import main

kernels = Snippets("""
#define SYNC(event) SetFlag<HardEvent::event>(0); WaitFlag<HardEvent::event>(0)
#define RAW(tensor) ((__ubuf__ float*)tensor.GetPhyAddr())
#define FIFTY DataCopyPad(a, x, {1, 200, 0, 0, 0}, {false, 0, 6, 0}); WAIT()
""")
cube_kernels = Snippets()  # for dav-2201, where the others would not compile
MIXED = "__mix__(0, 1)"
FAULTS = {
    "a skipped barrier": kernels.twins(
        """
        DataCopy(a, x, 8); WAIT(); DataCopy(y[8 * GetBlockIdx()], a, 8); WAIT();
        if (@GetBlockIdx()|true@) SyncAll();  // error deadlock
        DataCopy(b, y, 16);""",
        kind=MIXED,
        blocks=2,
    ),
    "a missing cross-core wait": kernels.twins(
        """
        DataCopy(a, x, 8); WAIT();
        if (GetBlockIdx() == 0) DataCopy(y, a, 8);
        CrossCoreSetFlag<0, PIPE_MTE3>(1); @|CrossCoreWaitFlag(1);@
        if (GetBlockIdx() == 1) DataCopy(b, y, 8);  // error core-race""",
        kind=MIXED,
        blocks=2,
    ),
    "a flag primed backwards": kernels.twins("""
        SetFlag<HardEvent::@V_MTE3|MTE3_V@>(0);
        for (int t = 0; t < 3; ++t) {
            WaitFlag<HardEvent::MTE3_V>(0);  // error wait-without-set
            Duplicate(a, 1.0f, 8); SYNC(V_MTE3); DataCopy(y[8 * t], a, 8); SetFlag<HardEvent::MTE3_V>(0);
        }
        WaitFlag<HardEvent::MTE3_V>(0);"""),
    "a flag awaited backwards": kernels.twins("""
        SetFlag<HardEvent::V_MTE2>(0);
        for (int t = 0; t < 3; ++t) {
            WaitFlag<HardEvent::@MTE2_V|V_MTE2@>(0);  // error wait-without-set
            DataCopy(a, x[8 * t], 8); SYNC(MTE2_V); Abs(b, a, 8); SetFlag<HardEvent::V_MTE2>(0);
        }
        WaitFlag<HardEvent::V_MTE2>(0);"""),
    "a mutex locked by the wrong pipe": kernels.twins("""
        Mutex::Lock<PIPE_V>(0); Duplicate(a, 1.0f, 8); Mutex::Unlock<PIPE_V>(0);
        Mutex::Lock<@PIPE_MTE2|PIPE_MTE3@>(0); DataCopy(y, a, 8);
        Mutex::Unlock<PIPE_MTE3>(0);  // error bad-argument"""),
    "a store too long for each core's share": kernels.twins(
        """
        Duplicate(a, float(GetBlockIdx()), 1024); WAIT();
        DataCopy(y[4096 - 24 + 8 * GetBlockIdx()], a, @16|8@);  // error out-of-bounds""",
        blocks=3,
    ),
    "a repeat too many, into the next buffer": kernels.twins("""
        Duplicate(a, 0.0f, 1024);
        Abs(b, a, 64, @17|16@, {1, 1, 8, 8});  // error out-of-bounds"""),
    "a short buffer that two calls overrun": kernels.twins("""
        TPipe pipe; TBuf<> t; pipe.InitBuffer(t, @128|256@);
        __VEC_SCOPE__ { Reg::RegTensor<T> v; auto all = Reg::CreateMask<T>(); Reg::Duplicate(v, 1.0f);
            Reg::StoreAlign(RAW(t.Get<T>()), v, all); }  // error out-of-bounds
        WAIT(); DataCopy(y, t.Get<T>(), 64);  // note out-of-bounds"""),
    "a load under a computed mask": kernels.twins("""
        DataCopy(a, x, 64); WAIT(); DataCopy(a[32], x, 32);
        __VEC_SCOPE__ { Reg::RegTensor<T> v; Reg::RegTensor<int32_t> i; Reg::MaskReg m, all = Reg::CreateMask<T>();
            Reg::Arange(i, 0); Reg::Compares<int32_t, CMPMODE::LT>(m, i, @33|32@, all);
            Reg::LoadAlign(v, RAW(a));  // error pipe-race
            Reg::StoreAlign(RAW(b), v, m); }"""),
    "padding in a sum": kernels.twins("""
        FIFTY; ReduceSum(b, a, b[64], @56|50@); WAIT();
        DataCopyPad(y, b, {1, 4, 0, 0, 0});  // error uninitialized"""),
    "padding in a register's sum": kernels.twins("""
        FIFTY; uint32_t n = @56|50@;
        __VEC_SCOPE__ { Reg::RegTensor<T> v; auto m = Reg::UpdateMask<T>(n); Reg::LoadAlign(v, RAW(a));
            Reg::Reduce<ReduceType::SUM>(v, v, m); Reg::StoreAlign(RAW(b), v, m); }
        WAIT(); DataCopyPad(y, b, {1, 4, 0, 0, 0});  // error uninitialized"""),
    "a mask for a narrower type": kernels.twins("Duplicate(a, 0.0f, @128|64@, 1, 1, 8);  // error bad-argument"),
    "unit flags left set": cube_kernels.twins(
        """
        LocalTensor<half> l(TPosition::A2, 0, 256), r(TPosition::B2, 0, 256); LocalTensor<T> c(TPosition::CO1, 0, 256);
        Fill(l, {1, 1, 0, half(1)}); Fill(r, {1, 1, 0, half(1)}); WAIT();
        Mmad(c, l, r, MmadParams(16, 16, 16, 3, false, true));  // error flag-leak
        FixpipeParamsV220 params(16, 16, 16, 16, false); params.unitFlag = @2|3@; Fixpipe(y, c, params);""",
        kind="__cube__",
        arch="dav-2201",
    ),
}


@pytest.mark.parametrize("name", FAULTS)
def test_fault_and_its_twin(name):
    for kernel in FAULTS[name]:
        kernel()


@pytest.mark.parametrize(
    ("fault", "expected"),
    [
        ("Duplicate(a, 1.0f, 4);", [("uninitialized", "error"), ("golden-mismatch", "warning")]),
        ("Duplicate(a, 2.0f, 16); SetFlag<HardEvent::V_S>(0);", [("flag-leak", "error"), ("golden-mismatch", "error")]),
        ("CrossCoreWaitFlag(1);", [("deadlock", "error")]),
    ],
)
def test_the_command_adds_no_second_error(tmp_path, fault, expected):
    path = tmp_path / "k.asc"
    path.write_text(f"""using namespace AscendC;
        __global__ __mix__(0, 1) void k(__gm__ float* y) {{
            GlobalTensor<float> out; out.SetGlobalBuffer(y); LocalTensor<float> a(TPosition::VECCALC, 0, 16);
            {fault} PipeBarrier<PIPE_ALL>(); DataCopy(out, a, 16);
        }}""")
    flags = ["--arg", "y=float32[16] out", "--golden", "y = 1", "--format", "json"]
    result = CliRunner().invoke(main, ["run", str(path), *flags], catch_exceptions=False)
    assert [(each["rule"], each["severity"]) for each in json.loads(result.stdout)["findings"]] == expected
    assert result.exit_code == 1
