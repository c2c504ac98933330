"""The order that no line asks for: auto-sync, and loads whose values feed instructions. And what gives none."""

import numpy as np
import pytest
from checks.kernels import Kernels

from ascinterp.cases.binding import bind
from ascinterp.frontend import Options, Source
from ascinterp.interpreter import launch
from ascinterp.timing.profile import Profile

HELPERS = """
#define START GM(x); GM(y); UB(a, 0, 64); UB(b, 256, 64); DataCopy(a, xGm, 64); DataCopy(b, xGm, 64); \\
    PipeBarrier<PIPE_ALL>()
#define OVERWRITE Duplicate(a, 1.0f, 64)
__aicore__ inline float First(__ubuf__ float* p) { return p[0]; }
__aicore__ inline void Scale(LocalTensor<float>& t, float by) { Muls(t, t, by, 64); }
__aicore__ inline void Ignore(LocalTensor<float>& t, float by) { Muls(t, t, 2.0f, 64); }
__simd_vf__ inline void Double(__ubuf__ float* p) {
    Reg::RegTensor<float> v;
    Reg::MaskReg all = Reg::CreateMask<float>();
    Reg::LoadAlign(v, p);
    Reg::Add(v, v, v, all);
    Reg::StoreAlign(p, v, all);
}
"""
ORDERED = {
    "operand": "Muls(b, b, RAW(a)[0], 64); OVERWRITE",
    "own_operand": "Muls(a, a, RAW(a)[0], 64)",
    "by_variables": "float v = RAW(a)[0]; float w = v * 2; Muls(b, b, w, 64); OVERWRITE",
    "by_functions": "Scale(b, First(RAW(a))); OVERWRITE",
    "as_an_argument": "Scale(a, RAW(a)[0])",
    "by_a_branch": "float v = RAW(a)[1]; if (v > 0) OVERWRITE",
    "summed": "float sum = 0; for (int i = 0; i < 4; ++i) sum += RAW(a)[i]; Duplicate(a, sum, 64)",
    "tensor_then_call": "a.SetValue(0, 1); Muls(a, a, 2.0f, 64)",
    "call_then_tensor": "OVERWRITE; y[0] = a(0)",
    "by_a_reference": "float& first = a(0); OVERWRITE; y[0] = first; a(1) += 1",
    "copy_then_gm_load": "DataCopy(yGm, a, 64); x[64] = yGm.GetValue(1)",
}
RACES = {
    "used_too_late": "float v = RAW(a)[0]; OVERWRITE; Muls(b, b, v, 64)",
    "replaced": "float v = RAW(a)[0]; v = 2; Muls(b, b, v, 64); OVERWRITE",
    "dropped_by_the_callee": "Ignore(b, First(RAW(a))); OVERWRITE",
    "used_on_another_path": "float v = RAW(a)[0]; if (n) Muls(b, b, v, 64); OVERWRITE",
    "store": "RAW(a)[0] = 1; Muls(b, b, RAW(b)[0], 64); OVERWRITE",
    "pointer_after_a_reference": "a(0) = 1; OVERWRITE; y[0] = RAW(a)[0]",
    "tensor_then_vf": "a.SetValue(0, 1); asc_vf_call<Double>(RAW(a))",
    "vf_then_tensor": "asc_vf_call<Double>(RAW(a)); y[0] = a.GetValue(0)",
    "copy_then_gm_store": "DataCopy(a, xGm, 64); xGm.SetValue(0, 1)",
    "behind_a_dump": "OVERWRITE; DumpTensor(b, 0, 8); DataCopy(yGm, a, 64)",
    "behind_a_dump_of_itself": "OVERWRITE; DumpTensor(a, 0, 8); DataCopy(yGm, a, 64)",
    "behind_a_print": 'OVERWRITE; printf("here"); DataCopy(yGm, a, 64)',
}
OTHERS = """
VECTOR(dump) { START; OVERWRITE; DumpTensor(a, 0, 2); }
VECTOR(old_line) {
    GM(x); GM(y); UB(a, 0, 8);
    float sum = yGm.GetValue(0);
    for (int line = 0; line < 600; ++line) sum += xGm.GetValue(line * 16);
    Duplicate(a, sum, 8);
    PipeBarrier<PIPE_ALL>();
    DataCopy(yGm, a, 8);
    PipeBarrier<PIPE_ALL>();
    if (n >= 2) CLEAN(yGm);
    if (n % 2) yGm.SetValue(9, 1); else x[0] = yGm.GetValue(0);  // @old_line
}
VECTOR(many_stores) {
    GM(y); UB(a, 0, 32768);
    for (int i = 0; i < 70000; ++i) ((__ubuf__ int8_t*)a.GetPhyAddr())[i] = 1;
    DataCopy(yGm, a, 8);  // @many_stores
}
CORES(hand_over) {
    START;
    if (GetBlockIdx() == 1) {
        Muls(a, a, 3.0f, 64);
        WriteGmByPassDCache((__gm__ int32_t*)y, int32_t(a.GetValue(5)));
    } else {
        while (ReadGmByPassDCache((__gm__ int32_t*)y) == 0) {}
        b.SetValue(0, ReadGmByPassDCache((__gm__ int32_t*)y));
        DataCopy(yGm[64], b, 64);
    }
}
"""


@pytest.fixture(scope="module")
def kernels(tmp_path_factory):
    short = "".join(f"VECTOR({name}) {{ START; {code}; }}\n" for name, code in (ORDERED | RACES).items())
    return Kernels(tmp_path_factory.mktemp("order"), HELPERS + short + OTHERS)


@pytest.mark.parametrize("name", ORDERED)
def test_ordered(kernels, name):
    assert kernels.run(name) == []


@pytest.mark.parametrize("name", RACES)
def test_not_ordered(kernels, name):
    assert [(finding.rule, finding.severity) for finding in kernels.run(name)] == [("pipe-race", "error")]


def test_a_dump_shows_what_the_pipes_have_done(kernels, capsys):
    assert kernels.run("dump") == []
    assert "[1.000000, 1.000000]" in capsys.readouterr().out


@pytest.mark.parametrize(("stores", "says"), [(0, "old value"), (1, "old cache line")])
def test_only_a_clean_is_sure_to_drop_a_line(kernels, stores, says):
    assert says in kernels.only("old_line", "pipe-race", "old_line", n=stores, size=9600).message
    assert kernels.run("old_line", n=stores + 2, size=9600) == []


def test_a_pipe_forgets_no_access(kernels):
    kernels.only("many_stores", "pipe-race", "many_stores")


def test_a_correct_kernel_has_the_same_bytes_and_cycles_without_any_check(kernels, monkeypatch):
    source = Source(str(kernels.path), Options())

    def outcome():
        x, y, profile = np.arange(128, dtype=np.float32), np.zeros(128, np.float32), Profile()
        arguments = bind(source, source.kernel("hand_over"), (x, y, 0))
        machine = launch.launch(source, "hand_over", arguments, 2, observers=profile.observers())
        profile.add("hand_over", machine)
        assert machine.findings == [] and y[64] == 15
        return y.tobytes(), profile.cycles

    checked = outcome()
    monkeypatch.setattr(launch, "all_checks", list)
    assert outcome() == checked
