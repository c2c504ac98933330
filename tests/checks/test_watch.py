import numpy as np
import pytest
from checks.kernels import Kernels

from ascinterp.cases.binding import bind
from ascinterp.frontend import Options, Source
from ascinterp.interpreter.launch import launch
from ascinterp.machine.machine import Settings

SOURCE = """
__simd_vf__ inline void Halve(__ubuf__ float* p, uint32_t count) {
    Reg::RegTensor<float> v, result;
    Reg::MaskReg live = Reg::UpdateMask<float>(count);
    Reg::LoadAlign(v, p);
    Reg::Muls(result, v, 0.5f, live);  // @register
    Reg::ReduceSum(v, result, live);  // @by_value
}
VECTOR(watched) {
    GM(x); UB(a, 0, 64);
    WAIT(V_MTE2, 0);
    DataCopy(a, xGm[8], 8);  // @queued
    SET(V_MTE2, 0);
    SYNC(MTE2_V);
    asc_vf_call<Halve>(RAW(a), 5);
    for (int i = 0; i < 20; ++i) {
        int square = i * i;  // @scalar
    }
    if (n) Duplicate(a, 0.0f, 8);
    // @nothing
}
"""


@pytest.fixture(scope="module")
def watch(tmp_path_factory):
    kernels = Kernels(tmp_path_factory.mktemp("watch"), SOURCE)
    source = Source(str(kernels.path), Options())

    def run(label):
        printed = []
        settings = Settings(watch=frozenset({("kernels.asc", kernels.lines[label])}), print=printed.append)
        x = np.arange(64, dtype=np.float32)
        arguments = bind(source, source.kernel("watched"), (x, x.copy(), 0))
        assert launch(source, "watched", arguments, 1, settings=settings).findings == []
        return "".join(printed)

    return run


def test_a_queued_copy_is_shown_once_it_has_run(watch):
    assert "UB 0x0000 float32[64] [8 9 10 11 ... ? ? ? ?], unwritten: 8-63" in watch("queued")


def test_registers_and_masks(watch):
    printed = watch("register")
    assert "result = float32[64] [4 4.5 5 5.5 ..." in printed
    assert "mask, 5 of 64 lanes: 0-4" in printed


def test_an_operand_passed_by_value_keeps_its_name(watch):
    assert [line.split()[0] for line in watch("by_value").splitlines()[1:]] == ["v", "result", "live"]


def test_a_busy_line_is_cut_short(watch):
    printed = watch("scalar")
    assert "square = 225" in printed and "square = 256" not in printed
    assert "ran 20 times" in printed


def test_a_line_that_never_ran_says_so(watch):
    assert "no call or assignment on this line ran" in watch("nothing")
