"""Races, hangs and counters between cores, and the scalar data cache."""

import pytest
from checks.kernels import Kernels

SOURCE = """
CORES(rounds) {
    GM(x); GM(y); UB(a, 0, 8);
    int own = GetBlockIdx() * 8, next = (own + 8) % (GetBlockNum() * 8);
    DataCopy(a, xGm[own], 8);
    SYNC(MTE2_MTE3);
    for (int round = 0; round < 3; ++round) {
        DataCopy(yGm[own], a, 8);  // @overwrite
        SyncAll();
        DataCopy(a, yGm[next], 8);
        if (n) SyncAll(); else PipeBarrier<PIPE_ALL>();
    }
}
CORES(accumulate) {
    GM(x); GM(y); UB(a, 0, 8); UB(b, 32, 8);
    DataCopy(a, xGm, 8);
    SYNC(MTE2_MTE3);
    SetAtomicAdd<float>();
    DataCopy(yGm, a, 8);
    SetAtomicNone();
    if (n == 1) SyncAll(); else PipeBarrier<PIPE_ALL>();
    DataCopy(b, yGm, 8);  // @total
    SYNC(MTE2_MTE3);
    if (n < 2) DataCopy(yGm[8 + GetBlockIdx() * 8], b, 8);
}
CORES(wrong_pipe) {
    GM(y); UB(a, 0, 8); UB(b, 32, 8);
    Duplicate(a, 1.0f, 8);
    SYNC(V_MTE3);
    DataCopy(yGm[GetBlockIdx() * 8], a, 8);
    if (n) CrossCoreSetFlag<0, PIPE_MTE3>(1); else CrossCoreSetFlag<0, PIPE_V>(1);
    CrossCoreWaitFlag(1);
    DataCopy(b, yGm[8 - GetBlockIdx() * 8], 8);  // @fetch
}
CORES(neighbours) {
    y[GetBlockIdx() * n] = 1;  // @line
}
CORES(all_write) {
    GM(x); GM(y); UB(a, 0, 8);
    DataCopy(a, xGm, 8);
    SYNC(MTE2_V);
    if (n) Duplicate(a, n == 1 ? 2.0f : 2.0f * GetBlockIdx(), 8);
    SYNC(V_MTE3);
    DataCopy(yGm, a, 8);  // @all_write
}
MIXED(one_listens) {
    if ASCEND_IS_AIC { CrossCoreSetFlag<2, PIPE_FIX>(1); }  // @one_listens
    else if (GetSubBlockIdx() == 0) { CrossCoreWaitFlag(1); }
}
CORES(bypassing) {
    WriteGmByPassDCache((__gm__ int32_t*)y + GetBlockIdx(), 1);
}
VECTOR(store_then_copy) {
    GM(y); UB(a, 0, 32);
    yGm.SetValue(17, 5);
    if (n == 1) CLEAN(yGm);
    if (n == 2) CLEAN(yGm[16]);
    if (n == 3) DataCacheCleanAndInvalid<float, CacheLine::ENTIRE_DATA_CACHE>(yGm);
    PipeBarrier<PIPE_ALL>();
    DataCopy(a, yGm, 32);  // @unclean
}
VECTOR(store_beside_copy) {
    GM(y); UB(a, 0, 8);
    Duplicate(a, 1.0f, 8);
    yGm.SetValue(n, 5);
    PipeBarrier<PIPE_ALL>();
    DataCopy(yGm, a, 8);  // @beside
}
VECTOR(copy_then_load) {
    GM(x); GM(y); UB(a, 0, 8);
    float sum = n == 2 ? 0 : yGm.GetValue(3);
    Duplicate(a, 1.0f, 8);
    SYNC(V_MTE3);
    DataCopy(yGm, a, 8);
    if (n == 1) { SYNC(MTE3_S); CLEAN(yGm); }
    x[0] = sum + yGm.GetValue(3);  // @stale
}
CORES(polling) {
    GM(x); GM(y); UB(a, 0, 8);
    if (GetBlockIdx() == n) {
        Duplicate(a, 9.0f, 8);
        SYNC(V_MTE3);
        DataCopy(xGm, a, 8);
        SYNC(MTE3_S);
        yGm.SetValue(0, 1);
        CLEAN(yGm);
    } else {
        do { CLEAN(yGm); } while (yGm.GetValue(0) == 0);
        DataCopy(a, xGm, 8);
        SYNC(MTE2_MTE3);
        DataCopy(yGm[16], a, 8);
    }
}
CORES(own_barrier) {
    GM(x); GM(y); UB(mine, 0, 8); UB(flags, 32, 32); UB(theirs, 160, 8);
    int own = GetBlockIdx() * 8;
    Duplicate(mine, 1.0f, 8);
    SYNC(V_MTE3);
    DataCopy(xGm[own], mine, 8);
    PipeBarrier<PIPE_MTE3>();
    DataCopy(yGm[own], mine, 8);
    PipeBarrier<PIPE_ALL>();
    float arrived = 0;
    while (arrived < 4) {
        DataCopy(flags, yGm, 32);  // @not_polling
        PipeBarrier<PIPE_ALL>();
        arrived = n ? flags(0) + flags(8) + flags(16) + flags(24) : 4;
    }
    if (n) DataCopy(theirs, xGm[(own + 8) % 32], 8);
}
CORES(last_one_sums) {
    GM(x); GM(y); UB(a, 0, 32);
    Duplicate(a, 1.0f, 8);
    SYNC(V_MTE3);
    DataCopy(xGm[GetBlockIdx() * 8], a, 8);
    SYNC(MTE3_S);
    if (AtomicAdd((__gm__ int32_t*)y, 1) == GetBlockNum() - 1) DataCopy(a, xGm, 32);
}
MIXED(each_waits_first) {
    if ASCEND_IS_AIC {
        CrossCoreWaitFlag<2, PIPE_FIX>(1);  // @cube_waits
        CrossCoreSetFlag<2, PIPE_FIX>(2);
    } else {
        CrossCoreWaitFlag<2, PIPE_V>(2);  // @vector_waits
        CrossCoreSetFlag<2, PIPE_V>(1);
    }
}
MIXED(one_vector_leaves) {
    if ASCEND_IS_AIC {
        CrossCoreWaitFlag(1);  // @both
    } else if (GetSubBlockIdx() == 0) {
        CrossCoreSetFlag<2, PIPE_V>(1);
    }
}
MIXED(other_id) {
    if ASCEND_IS_AIC { CrossCoreSetFlag<2, PIPE_FIX>(3); }  // @three
    else { CrossCoreWaitFlag<2, PIPE_V>(4); }  // @four
}
CORES(stuck_before_barrier) {
    if (GetBlockIdx() == 2) WAIT(V_MTE2, 1);  // @stuck
    SyncAll();
}
MIXED(ahead) {
    for (int t = 0; t < n; ++t) {
        if ASCEND_IS_AIC { CrossCoreSetFlag<2, PIPE_FIX>(1); }  // @ahead
        else { CrossCoreWaitFlag(1); }
    }
}
MIXED(all_then_go) {
    if ASCEND_IS_AIC {
        for (int t = 0; t < n; ++t) CrossCoreSetFlag<2, PIPE_FIX>(1);  // @burst
        CrossCoreSetFlag<2, PIPE_FIX>(2);
    } else {
        CrossCoreWaitFlag(2);
        for (int t = 0; t < n; ++t) CrossCoreWaitFlag(1);
    }
}
MIXED(answered) {
    for (int t = 1; t <= 4 * n; ++t) {
        if ASCEND_IS_AIC {
            CrossCoreSetFlag<2, PIPE_FIX>(1);  // @window
            if (t % n == 0) CrossCoreWaitFlag(2);
        } else {
            CrossCoreWaitFlag(1);
            if (t % n == 0) CrossCoreSetFlag<2, PIPE_V>(2);
        }
    }
}
MIXED(both_halves) {
    GM(x); GM(y); UB(a, 0, 8);
    DataCopy(a, xGm[8 * GetSubBlockIdx()], 8);
    SYNC(MTE2_MTE3);
    if ASCEND_IS_AIV DataCopy(yGm, a, 8);  // @same_part
}
CORES(one_of_all_listens) {
    CrossCoreSetFlag<0, PIPE_MTE3>(1);  // @one_of_all
    if (GetBlockIdx() == 0) CrossCoreWaitFlag(1);
}
CORES(around_sync_all) {
    CrossCoreSetFlag<0, PIPE_MTE3>(n % 100);
    if (n > 100) CrossCoreWaitFlag(n % 100);
    SyncAll();  // @takes
    if (n < 100) CrossCoreWaitFlag(n);
}
MIXED(around_mixed_sync_all) {
    if ASCEND_IS_AIC CrossCoreSetFlag<2, PIPE_FIX>(n);
    SyncAll<false>();  // @takes_mixed
    if ASCEND_IS_AIV CrossCoreWaitFlag(n);
}
MIXED(never_awaited) {
    if ASCEND_IS_AIC { for (int t = 0; t < n; ++t) CrossCoreSetFlag<2, PIPE_FIX>(1); }  // @unheard
}
"""


@pytest.fixture(scope="module")
def kernels(tmp_path_factory):
    return Kernels(tmp_path_factory.mktemp("cores"), SOURCE)


def test_a_barrier_orders_64_cores(kernels):
    assert kernels.run("rounds", n=1, blocks=64) == []
    assert kernels.y[:8].tolist() == list(range(16, 24))


def test_the_next_round_needs_a_second_barrier(kernels):
    assert "SyncAll" in kernels.only("rounds", "core-race", "overwrite", blocks=64).help


def test_atomics_race_with_reads_but_not_with_each_other(kernels):
    assert kernels.run("accumulate", n=1, blocks=4) == []
    kernels.only("accumulate", "core-race", "total", blocks=4)


def test_an_unused_copy_of_a_running_total_is_a_warning(kernels):
    kernels.only("accumulate", "core-race", "total", "warning", n=2, blocks=4)


def test_a_cross_core_flag_covers_only_its_pipe(kernels):
    assert kernels.run("wrong_pipe", n=1, blocks=2) == []
    kernels.only("wrong_pipe", "core-race", "fetch", blocks=2)


@pytest.mark.parametrize(("n", "severity"), [(0, "error"), (1, "warning"), (2, "error")])
def test_only_filling_with_one_constant_is_let_off_with_a_warning(kernels, n, severity):
    kernels.only("all_write", "core-race", "all_write", severity, n=n, blocks=4)


def test_as_is_every_core_computing_the_whole_output(kernels):
    kernels.only("all_write", "core-race", "all_write", "warning", size=8, blocks=4)


def test_two_vector_cores_of_a_block_need_their_own_parts(kernels):
    assert "by GetSubBlockIdx()" in kernels.only("both_halves", "core-race", "same_part").help


def test_scalar_stores_by_distance(kernels):
    kernels.only("neighbours", "core-race", "line", n=0, blocks=4)
    kernels.only("neighbours", "core-race", "line", n=15, blocks=4)
    assert kernels.run("neighbours", n=16, blocks=4) == kernels.run("bypassing", blocks=4) == []


@pytest.mark.parametrize("n", [0, 1])
def test_a_scalar_store_stays_in_the_cache(kernels, n):
    assert "DataCacheCleanAndInvalid" in kernels.only("store_then_copy", "pipe-race", "unclean", n=n).help


@pytest.mark.parametrize("n", [2, 3])
def test_until_its_line_is_cleaned(kernels, n):
    assert kernels.run("store_then_copy", n=n) == []


def test_writing_a_line_back_may_undo_a_copy(kernels):
    kernels.only("store_beside_copy", "pipe-race", "beside", n=15)
    assert kernels.run("store_beside_copy", n=16) == []


def test_a_cached_line_hides_a_later_copy(kernels):
    assert "data cache" in kernels.only("copy_then_load", "pipe-race", "stale").message
    assert kernels.run("copy_then_load", n=1) == kernels.run("copy_then_load", n=2) == []


@pytest.mark.parametrize("producer", [0, 1])
def test_polling_a_flag_in_gm_is_synchronisation(kernels, producer):
    assert kernels.run("polling", n=producer, blocks=2) == []
    assert kernels.y[16] == 9


def test_so_is_polling_by_copies_if_the_loop_looks_at_them(kernels):
    assert kernels.run("own_barrier", n=1, blocks=4) == []
    kernels.only("own_barrier", "core-race", "not_polling", blocks=4)


def test_so_is_a_scalar_atomic_counter(kernels):
    assert kernels.run("last_one_sums", blocks=4) == []


def test_cores_that_wait_for_each_other(kernels):
    finding = kernels.only("each_waits_first", "deadlock", "cube_waits")
    assert kernels.lines["vector_waits"] in [related.location.line for related in finding.related]


def test_a_deadlock_names_the_core_that_returned(kernels):
    assert "block 0 AIV1 returned" in kernels.only("one_vector_leaves", "deadlock", "both").message


def test_a_deadlock_shows_a_set_with_another_id(kernels):
    (related,) = kernels.only("other_id", "deadlock", "four").related
    assert related.location.line == kernels.lines["three"]


def test_a_core_that_hangs_alone_is_the_cause_for_the_rest(kernels):
    assert kernels.only("stuck_before_barrier", "wait-without-set", "stuck", blocks=4).context == "block 2"


@pytest.mark.parametrize(("name", "label"), [("ahead", "ahead"), ("answered", "window"), ("all_then_go", "burst")])
def test_a_counter_holds_15(kernels, name, label):
    assert kernels.run(name, n=15) == []
    kernels.only(name, "event-id-range", label, n=16)


def test_sets_that_nobody_awaits(kernels):
    kernels.only("one_listens", "flag-leak", "one_listens", "warning")
    kernels.only("one_of_all_listens", "flag-leak", "one_of_all", blocks=2)
    kernels.only("never_awaited", "flag-leak", "unheard", n=15)
    kernels.only("never_awaited", "event-id-range", "unheard", n=16)


def test_sync_all_takes_a_pending_count_of_its_own_flags(kernels):
    kernels.only("around_sync_all", "event-id-range", "takes", n=14, blocks=2)
    assert kernels.run("around_sync_all", n=10, blocks=2) == kernels.run("around_sync_all", n=114, blocks=2) == []
    kernels.only("around_mixed_sync_all", "event-id-range", "takes_mixed", n=13, arch="dav-2201")
    assert kernels.run("around_mixed_sync_all", n=10, arch="dav-2201") == []


def test_a_barrier_needs_a_core_for_each_block(kernels):
    assert [(f.rule, f.severity) for f in kernels.run("rounds", n=1, blocks=65)] == [("deadlock", "error")]
