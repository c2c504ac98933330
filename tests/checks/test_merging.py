"""Long runs, whose old accesses to GM are merged. The limits are shrunk so that short runs stand for them."""

import gc

import pytest
from checks.kernels import Kernels

from ascinterp.machine.history import gm, merging
from ascinterp.machine.history.access import MemoryAccess
from ascinterp.machine.machine import Machine

SOURCE = """
constexpr int TILES = 200;
__aicore__ inline void Fill(GlobalTensor<float>& out, LocalTensor<float>& a, int first, int end) {
    for (int i = first; i < end; ++i) DataCopy(out[i * 8], a, 8);  // @fill
}
// One call fills both halves, and a signal between them covers only the first.
CORES(halves) {
    GM(y); UB(a, 0, 8);
    if (GetBlockIdx() == 0) {
        Duplicate(a, 1.0f, 8);
        SYNC(V_MTE3);
    }
    for (int half = 0; half < 2; ++half) {
        if (GetBlockIdx() == 0) Fill(yGm, a, half * TILES, half * TILES + TILES);
        if (half == 0) CrossCoreSetFlag<0, PIPE_MTE3>(1);
    }
    CrossCoreWaitFlag(1);
    if (GetBlockIdx() == 1) DataCopy(a, yGm[n * 8], 8);  // @other_core
}
VECTOR(halves_alone) {
    GM(y); UB(a, 0, 8); UB(b, 32, 8);
    Duplicate(a, 1.0f, 8);
    SYNC(V_MTE3);
    for (int half = 0; half < 2; ++half) {
        Fill(yGm, a, half * TILES, half * TILES + TILES);
        if (half == 0) { SYNC(MTE3_MTE2); }
    }
    DataCopy(b, yGm[n * 8], 8);  // @other_pipe
}
VECTOR(signal_in_flight) {
    GM(y); UB(a, 0, 8); UB(b, 32, 8);
    Duplicate(a, 1.0f, 8);
    SYNC(V_MTE3);
    for (int half = 0; half < 2; ++half) {
        Fill(yGm, a, half * TILES, half * TILES + TILES);
        if (half == 0) SET(MTE3_MTE2, 0);
    }
    DataCopy(b, yGm[2 * TILES * 8], 8);
    PipeBarrier<PIPE_MTE2>();
    WAIT(MTE3_MTE2, 0);
    DataCopy(b, yGm[n * 8], 8);
}
CORES(flag_for_each) {
    GM(x); UB(a, 0, 8);
    auto flags = (__gm__ int32_t*)y;
    Duplicate(a, 1.0f, 8);
    PipeBarrier<PIPE_ALL>();
    for (int i = 0; i < TILES; ++i) {
        if (GetBlockIdx() == 0) {
            if (i % 50 == 25) DataCopy(xGm[i * 8], a, 8);
            SYNC(MTE3_S);
            WriteGmByPassDCache(flags + i, 1);
        } else {
            while (ReadGmByPassDCache(flags + i) == 0) {}
            if (i % 50 == 25) DataCopy(a, xGm[i * 8], 8);
            PipeBarrier<PIPE_ALL>();
        }
    }
}
VECTOR(stream) {
    GM(x); GM(y); UB(a, 0, 8);
    for (int i = 0; i < n; ++i) {
        DataCopy(a, xGm[i * 8], 8);
        SYNC(MTE2_MTE3);
        DataCopy(yGm[i * 8], a, 8);
        SYNC(MTE3_MTE2);
    }
}
"""
SIZE = 4096


@pytest.fixture(scope="module")
def kernels(tmp_path_factory):
    return Kernels(tmp_path_factory.mktemp("merging"), SOURCE)


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    for name in ("MOST_LISTED", "SPARE_STATES", "MOST_APART"):
        monkeypatch.setattr(gm, name, 8)
    monkeypatch.setattr(merging, "MOST_MEMBERS", 64)


@pytest.mark.parametrize(
    ("name", "blocks", "rule"),
    [("halves", 2, "core-race"), ("halves_alone", 1, "pipe-race"), ("signal_in_flight", 1, "pipe-race")],
)
def test_a_signal_still_divides_the_copies_of_one_line(kernels, name, blocks, rule):
    for covered in (0, 100, 199):
        assert kernels.run(name, covered, SIZE, blocks=blocks) == []
    for uncovered in (200, 201, 300, 399):
        [finding] = kernels.run(name, uncovered, SIZE, blocks=blocks)
        assert finding.rule == rule
        assert kernels.lines["fill"] in (finding.line, finding.related[0].location.line)


def test_old_flags_in_gm_still_give_their_order(kernels):
    assert kernels.run("flag_for_each", size=SIZE, blocks=2) == []


def test_records_do_not_pile_up(kernels, monkeypatch):
    run, alive = Machine.run, []

    def counting(*arguments):
        gc.collect()
        before = sum(type(each) is MemoryAccess for each in gc.get_objects())
        run(*arguments)
        alive.append(sum(type(each) is MemoryAccess for each in gc.get_objects()) - before)

    monkeypatch.setattr(Machine, "run", counting)
    assert kernels.run("stream", 500, SIZE) == []
    assert 0 < alive[0] < 100
