from pathlib import Path

import numpy as np
import pytest
from checks.kernels import Kernels
from click import unstyle

import ascinterp
from ascinterp.findings.text import render

SOURCE = """
VECTOR(through_tensor) {
    GM(x); GM(y); UB(a, 0, 64);
    DataCopy(a, xGm, 64);
    a.SetValue(0, a.GetValue(5) + a(6));  // @get
    a(1) = 7;
    DataCopy(yGm, a, 64);
}
VECTOR(through_pointer) {
    GM(x); UB(a, 0, 64);
    DataCopy(a, xGm, 64);
    y[0] = RAW(a)[5];  // @raw
}
VECTOR(unrelated_get) {
    GM(x); UB(a, 0, 64); UB(b, 256, 64);
    Duplicate(b, 1.0f, 64);
    DataCopy(a, xGm, 64);
    Muls(a, a, b.GetValue(0), 64);  // @still
}
VECTOR(vector_chain) {
    UB(a, 0, 64);
    Duplicate(a, 1.0f, 64);
    if (n) PipeBarrier<PIPE_V>();
    Muls(a, a, 2.0f, 64);  // @chain
}
VECTOR(refill) {
    GM(y); UB(a, 0, 64);
    for (int t = 0; t < 3; ++t) {
        Duplicate(a, float(t * n), 64);  // @refill
        SYNC(V_MTE3);
        DataCopy(yGm[t * 64], a, 64);
    }
}
VECTOR(add_in_place) {
    GM(x); GM(y); UB(a, 0, 64);
    DataCopy(a, xGm, 64);
    PipeBarrier<PIPE_ALL>();
    Adds(a.ReinterpretCast<int32_t>(), a.ReinterpretCast<int32_t>(), n, 64);
    DataCopy(yGm, a, 64);  // @added
}
KERNEL(__cube__, fill_then_load) {
    LocalTensor<half> l1(TPosition::A1, 0, 256), l0(TPosition::A2, 0, 256);
    if (n == 1) PipeBarrier<PIPE_MTE1>();
    Fill(l1, InitConstValueParams<half>(1, 16, 0, 1));
    if (n == 2) PipeBarrier<PIPE_MTE1>();
    if (n == 3) { SYNC(MTE2_MTE1); }
    LoadData(l0, l1, LoadData2DParams(0, 1, 1, 0, 0, false, 0));  // @filled
}
VECTOR(two_loads) {
    GM(x); UB(a, 0, 64);
    DataCopy(a, xGm, 64);
    if (n == 1) PipeBarrier<PIPE_MTE2>();
    if (n == 2) { SYNC(MTE2_V); SYNC(V_MTE2); }
    DataCopy(a[56], xGm, 8);  // @again
}
VECTOR(columns) {
    GM(x); UB(a, 0, 256);
    DataCopy(a, xGm, DataCopyParams(8, 2, 0, 2));
    DataCopy(a[n], xGm, DataCopyParams(8, 2, 0, 2));  // @columns
}
VECTOR(one_missing_flag) {
    GM(x); GM(y); UB(a, 0, 64); UB(b, 256, 64);
    for (int t = 0; t < 4; ++t) {
        DataCopy(a, xGm, 64);
        DataCopy(b, xGm, 64);
        Muls(a, a, 2.0f, 64);  // @first
        Muls(b, b, 2.0f, 64);
        SYNC(V_MTE3);
        DataCopy(yGm[t * 64], a, 64);
        SYNC(MTE3_MTE2);
    }
}
VECTOR(missing_wait) {
    GM(x); UB(a, 0, 64);
    for (int t = 0; t < 4; ++t) {
        DataCopy(a, xGm, 64);
        SET(MTE2_V, 3);  // @unawaited
        Muls(a, a, 2.0f, 64);  // @hasty
        SYNC(V_MTE2);
    }
}
VECTOR(overlap) {
    GM(x); UB(accumulator, 0, 80); UB(bias, 256, 64);
    Duplicate(accumulator, 0.0f, 80);
    DataCopy(bias, xGm, 64);  // @overlap
}
VECTOR(runs_early) {
    GM(x); GM(y); UB(a, 0, 64);
    WAIT(V_MTE2, 0);
    DataCopy(a, xGm, 64);
    DataCopy(yGm, a, 64);  // @early
    SET(V_MTE2, 0);
}
VECTOR(long_ago) {
    GM(x); GM(y); UB(a, 0, 64); UB(b, 256, 64);
    Duplicate(a, 0.0f, 64); Duplicate(b, 0.0f, 64);
    SYNC(V_MTE3);
    DataCopy(yGm, a, 64);
    for (int t = 0; t < 600; ++t) { DataCopy(yGm[64], b, 64); PipeBarrier<PIPE_MTE3>(); }
    Duplicate(a, 1.0f, 64);  // @late
}
"""

EXPECTED = """\
error[pipe-race]: MTE2 overwrites `xLocal` while V may still be reading it
  --> bad_reuse.asc:24:9   block 0, second time through this line
24 |         DataCopy(xLocal, xGm[t * 256], 256);  // error: pipe-race
   |         ^ MTE2 writes UB 0x0000..0x0400
  --> bad_reuse.asc:10:9   in TwiceVf, called from bad_reuse.asc:27
10 |         Reg::LoadAlign(v, x + i * 64);
   |         ^ V reads the same bytes, and nothing orders the two
help: add SetFlag<HardEvent::V_MTE2> after line 27 and a matching WaitFlag before line 24;
      set it once before the loop and wait once after it"""


@pytest.fixture(scope="module")
def kernels(tmp_path_factory):
    return Kernels(tmp_path_factory.mktemp("pipes"), SOURCE)


def test_report_shows_both_accesses_and_the_fix(monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[2] / "corpus/rules/pipe-race")
    x = np.ones(1024, np.float32)
    (finding,) = ascinterp.load("bad_reuse.asc").launch("twice", x, x.copy(), check=False).findings
    assert unstyle(render(finding)) == EXPECTED


def test_auto_sync_orders_tensor_accesses(kernels):
    assert kernels.run("through_tensor") == []
    assert kernels.y[:3].tolist() == [11, 7, 2]


def test_without_auto_sync_they_race(kernels):
    first = kernels.run("through_tensor", auto_sync=False)[0]
    assert (first.rule, first.line) == ("pipe-race", kernels.lines["get"])
    assert "MTE2_S" in first.help


def test_auto_sync_does_not_see_pointers(kernels):
    assert "raw pointers" in kernels.only("through_pointer", "pipe-race", "raw").help


def test_auto_sync_orders_only_the_pipe_that_the_access_depends_on(kernels):
    kernels.only("unrelated_get", "pipe-race", "still")


def test_vector_operations_need_a_barrier_only_on_the_older_chip_without_auto_sync(kernels):
    assert kernels.run("vector_chain", auto_sync=False) == []
    assert kernels.run("vector_chain", arch="dav-2201") == []
    assert kernels.run("vector_chain", n=1, arch="dav-2201", auto_sync=False) == []
    finding = kernels.only("vector_chain", "pipe-race", "chain", arch="dav-2201", auto_sync=False)
    assert "PipeBarrier<PIPE_V>" in finding.help


def test_a_fill_that_changes_nothing_is_only_doubtful(kernels):
    kernels.only("refill", "pipe-race", "refill", severity="warning", n=0)
    kernels.only("refill", "pipe-race", "refill", n=1)


def test_adding_zero_in_place_disturbs_no_reader(kernels):
    assert kernels.run("add_in_place", n=0) == []
    assert kernels.y[:64].tolist() == list(range(64))
    kernels.only("add_in_place", "pipe-race", "added", n=1)


def test_copies_on_one_pipe_are_unordered(kernels):
    assert "UB 0x00e0..0x0100" in kernels.only("two_loads", "pipe-race", "again").label
    assert kernels.run("two_loads", n=1) == kernels.run("two_loads", n=2) == []


def test_interleaved_rows_race_only_where_they_share_bytes(kernels):
    assert kernels.run("columns", n=16) == []
    kernels.only("columns", "pipe-race", "columns", n=8)


def test_one_missing_flag_is_one_finding(kernels):
    kernels.only("one_missing_flag", "pipe-race", "first")


def test_missing_wait_names_its_set_and_is_not_also_a_leak(kernels):
    finding = kernels.only("missing_wait", "pipe-race", "hasty")
    assert finding.related[-1].location.line == kernels.lines["unawaited"]
    assert "WaitFlag<HardEvent::MTE2_V>(3)" in finding.help


def test_overlapping_buffers_are_named_and_mapped(kernels):
    finding = kernels.only("overlap", "pipe-race", "overlap")
    assert "`bias`" in finding.message and "`accumulator`" in finding.message
    assert "0x00000..0x00140" in finding.detail and "0x00100..0x00200" in finding.detail


def test_program_order_decides_the_line_and_the_garbage_read_is_no_second_finding(kernels):
    kernels.only("runs_early", "pipe-race", "early")


def test_a_barrier_on_the_loading_pipe_after_a_fill_makes_the_race_a_warning(kernels):
    for n, severity in enumerate(("error", "error", "warning")):
        kernels.only("fill_then_load", "pipe-race", "filled", severity, n=n)
    assert kernels.run("fill_then_load", n=3) == []


def test_an_old_access_is_not_forgotten(kernels):
    kernels.only("long_ago", "pipe-race", "late")
