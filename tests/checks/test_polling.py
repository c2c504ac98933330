"""A loop orders another core's write only if it really waits for it."""

import pytest
from checks.kernels import Kernels

HELPERS = """
using Flag = __gm__ int32_t*;
#define FLUSH DataCacheCleanAndInvalid<int32_t, CacheLine::SINGLE_CACHE_LINE>(flags)
#define FETCH(count) DataCopy(copy, flags, count); PipeBarrier<PIPE_ALL>()
__aicore__ inline int32_t Peek(Flag at) { return ReadGmByPassDCache(at); }
__aicore__ inline void PeekInto(Flag at, int32_t& value) { value = ReadGmByPassDCache(at); }
__aicore__ inline bool IsSet(Flag at) { if (Peek(at) == 0) return false; return true; }
__aicore__ inline void Await(Flag at, int32_t value) { for (;;) if (Peek(at) >= value) return; }
struct Waiter {
    Flag at;
    int turns = 0, left = 50;
    __aicore__ void Wait() { while (!IsSet(at)) ++turns; }
    __aicore__ void Try() { while (!IsSet(at) && left > 0) --left; }
};
#define START GM(x); UB(data, 0, 8); Flag flag = (Flag)y; GlobalTensor<int32_t> flags; flags.SetGlobalBuffer(flag); \\
    LocalTensor<int32_t> copy(TPosition::VECCALC, 256, 512), one(TPosition::VECCALC, 32, 8); \\
    Duplicate(data, 7.0f, 8); Duplicate(one, 1, 8); PipeBarrier<PIPE_ALL>()
#define HAND_OVER(name, set, ...) CORES(name) { START; \\
    if (GetBlockIdx() == n) { DataCopy(xGm, data, 8); set; return; } \\
    __VA_ARGS__; DataCopy(data, xGm, 8); }
#define WRITE SYNC(MTE3_S); WriteGmByPassDCache(flag, 1)
#define STORE SYNC(MTE3_S); flags.SetValue(0, 1); FLUSH
#define COPY PipeBarrier<PIPE_MTE3>(); DataCopy(flags, one, 8)
"""
WAITS = {
    "plain": "WRITE, while (Peek(flag) == 0) {}",
    "do_loop": "WRITE, int32_t v; do { PeekInto(flag, v); } while (v != 1)",
    "counts_its_turns": "WRITE, for (int turns = 0; !IsSet(flag); ++turns) {}",
    "in_a_function": "WRITE, Await(flag, 1)",
    "in_a_method": "WRITE, Waiter waiter{flag}; waiter.Wait()",
    "backs_off": "WRITE, int delay = 1; while (!IsSet(flag)) { for (int i = 0; i < delay; ++i) {} ++delay; }",
    "traps_in_the_end": "WRITE, for (int t = 0; !IsSet(flag); ++t) if (t > 1000000) { Trap(); break; }",
    "advances_when_set": "WRITE, for (int i = 0; i < 1;) if (IsSet(flag + i)) ++i",
    "cleans_after": "STORE, while (flags.GetValue(0) == 0) FLUSH",
    "cleans_before": "COPY, do { FLUSH; } while (*flag == 0)",
    "copies": "COPY, while (true) { FETCH(8); if (copy.GetValue(0)) break; }",
    "reduces_the_copy": "COPY, do { FETCH(8); Adds(copy[8], copy, 0, 8); } while (copy.GetValue(8) == 0)",
    "in_a_lambda": "WRITE, auto ready = [&] { return Peek(flag) == 1; }; while (!ready()) {}",
    "by_a_switch": "WRITE, bool done = false; while (!done) switch (Peek(flag)) { case 1: done = true; break; }",
    "by_a_volatile": "STORE, volatile Flag p = flag; while (*p == 0) FLUSH",
    "then_resets": "COPY, Await(flag, 1); DataCopy(flags, one, 8)",
    "by_atomic": "WRITE, while (AtomicAdd(flag, 0) == 0) {}",
}
NO_WAITS = {
    "looks_once": "WRITE, if (!IsSet(flag)) {}",
    "gives_up": "WRITE, for (int i = 0; i < 100; ++i) if (IsSet(flag)) break",
    "gives_up_late": "WRITE, for (int i = 0; i < 100000000 && !IsSet(flag); ++i) {}",
    "gives_up_in_a_method": "WRITE, Waiter waiter{flag}; waiter.Try()",
    "counts_in_ub": "WRITE, while (!IsSet(flag) && one(0) < 20) one(0) += 1",
    "ignores_the_value": "WRITE, int i = 0; while (i < 5) { Peek(flag); ++i; }",
    "ends_on_the_old_value": "WRITE, while (Peek(flag) < 0) {}",
    "ends_on_the_old_value_again": "WRITE, for (int i = 0; i < 5; ++i) Await(flag, 0)",
    "atomic_ends_on_the_old_value": "WRITE, while (AtomicAdd(flag, 0) < 0) {}",
    "counts_in_a_static": "WRITE, static int left = 9; while (!IsSet(flag) && left > 0) --left",
    "counts_in_an_array": "WRITE, int left[2] = {9}; while (!IsSet(flag) && left[0]-- > 0) {}",
    "watches_the_clock": "WRITE, int64_t t = GetSystemCycle(); while (!IsSet(flag) && GetSystemCycle() - t < 500) {}",
    "takes_a_bound": "WRITE, for (int i = 0; i < Peek(flag); ++i) {}",
    "never_cleans": "WRITE, while (flags.GetValue(0) == 0) {}",
    "cleans_another_line": "COPY, while (flag[0] == 0) CLEAN(xGm[64])",
    "flag_before_data": "WriteGmByPassDCache(flag, 1), Await(flag, 1)",
    "flag_may_overtake_data": "DataCopy(flags, one, 8), Await(flag, 1)",
    "flag_stays_in_cache": "SYNC(MTE3_S); flags.SetValue(0, 1), Await(flag, 1)",
    "data_before_flag": "WRITE, do { DataCopy(data, xGm, 8); PipeBarrier<PIPE_ALL>(); } while (!IsSet(flag)); return",
    "flag_is_taken_back": "WRITE; WriteGmByPassDCache(flag, 0), Await(flag, 1)",
    "flag_moves_on": "WRITE; WriteGmByPassDCache(flag, 2), while (Peek(flag) != 1) {}",
    "unused_atomic": "SYNC(MTE3_S); AtomicAdd(flag, 1), AtomicAdd(flag, 1); SYNC(S_MTE2)",
}
OTHERS = """
CORES(barrier) {
    START;
    DataCopy(xGm[GetBlockIdx() * 8], data, 8);
    PipeBarrier<PIPE_MTE3>();
    DataCopy(flags[GetBlockIdx() * 8], one, 8);
    PipeBarrier<PIPE_ALL>();
    for (int arrived = 0; arrived < GetBlockNum() - n;) {
        FETCH(8 * GetBlockNum());
        arrived = 0;
        for (int core = 0; core < GetBlockNum(); ++core) arrived += copy(core * 8);
    }
    DataCopy(copy.ReinterpretCast<float>(), xGm, 8 * GetBlockNum());
}
CORES(counter) {
    START;
    DataCopy(xGm[GetBlockIdx() * 8], data, 8);
    SYNC(MTE3_S);
    AtomicAdd(flag, 1);
    Await(flag, GetBlockNum() - n);
    DataCopy(copy.ReinterpretCast<float>(), xGm, 8 * GetBlockNum());
}
// Block n reads block 1's data, once `wanted` of the other two have counted.
__aicore__ inline void Quorum(__gm__ float* x, __gm__ float* y, int reader, int wanted) {
    START;
    if (GetBlockIdx() != reader) {
        DataCopy(xGm[GetBlockIdx() * 8], data, 8);
        SYNC(MTE3_S);
        AtomicAdd(flag, 1);
        return;
    }
    while (Peek(flag) < wanted) {}
    DataCopy(data, xGm[8], 8);
}
CORES(both) { Quorum(x, y, n, 2); }
CORES(either) { Quorum(x, y, n, 1); }
CORES(rounds) {
    START;
    for (int round = 1; round <= 3; ++round) {
        DataCopy(xGm[(round * 16 + GetBlockIdx()) * 8], data, 8);
        PipeBarrier<PIPE_ALL>();
        if (n) { SetAtomicAdd<int32_t>(); DataCopy(flags, one, 8); DisableDmaAtomic(); PipeBarrier<PIPE_ALL>(); }
        else AtomicAdd(flag, 1);
        Await(flag, round * GetBlockNum());
        DataCopy(copy.ReinterpretCast<float>(), xGm[round * 16 * 8], 8 * GetBlockNum());
    }
}
CORES(one_slot) {
    START;
    if (GetBlockIdx() < 2) {
        DataCopy(xGm[GetBlockIdx() * 8], data, 8);
        PipeBarrier<PIPE_MTE3>();
        DataCopy(flags[GetBlockIdx() * 8], one, 8);
        return;
    }
    do { FETCH(16); } while (copy(8) == 0);
    DataCopy(data, xGm[n * 8], 8);
}
#define SEVERAL(name, ...) CORES(name) { START; \\
    int writers = GetBlockNum() - 1, me = (GetBlockIdx() + n) % GetBlockNum(); \\
    if (me < writers) { DataCopy(xGm[me * 8], data, 8); SYNC(MTE3_S); \\
        WriteGmByPassDCache(flag + me * 16, 1); return; } \\
    int from = 0; __VA_ARGS__; DataCopy(data, xGm[from * 8], 8); }
SEVERAL(any_then_first, while (!IsSet(flag) && !IsSet(flag + 16)) {})
SEVERAL(any_then_second, while (!IsSet(flag) && !IsSet(flag + 16)) {} from = 1)
SEVERAL(keeps_only_the_last, for (int v = 0; !v;) for (int i = 0; i < writers; ++i) v = Peek(flag + i * 16))
SEVERAL(any_then_that_one, while (!IsSet(flag + from * 16)) from = (from + 1) % writers)
SEVERAL(all_then_first, while (Peek(flag) + Peek(flag + 16) < 2) {})
CORES(progress) {
    START;
    for (int tile = 0; tile < 6; ++tile) {
        if (GetBlockIdx() == 0) {
            DataCopy(xGm[tile * 8], data, 8);
            SYNC(MTE3_S);
            WriteGmByPassDCache(flag, tile + 1);
        } else {
            Await(flag, tile + 1 - n);
            DataCopy(copy.ReinterpretCast<float>()[tile * 8], xGm[tile * 8], 8);
        }
    }
}
CORES(lock) {
    START;
    for (int round = 0; round < 3; ++round) {
        while (AtomicCas((__gm__ uint32_t*)flag, 0u, 1u) != 0) {}
        int32_t seen = Peek(flag + 16);
        for (int i = 0; i < 25000 * (round == 1); ++i) {}
        WriteGmByPassDCache(flag + 16, seen + 1);
        if (n) WriteGmByPassDCache(flag, 0); else AtomicExch((__gm__ uint32_t*)flag, 0u);
    }
}
CORES(nobody_sets) {
    START;
    if (GetBlockIdx() == 0) while (ReadGmByPassDCache(flag) == 0) {}  // @for_ever
    if (n) SyncAll();
    if (n && GetBlockIdx()) WriteGmByPassDCache(flag, 1);
}
"""


@pytest.fixture(scope="module")
def kernels(tmp_path_factory):
    hand_overs = "".join(f"HAND_OVER({name}, {code})\n" for name, code in (WAITS | NO_WAITS).items())
    return Kernels(tmp_path_factory.mktemp("polling"), HELPERS + hand_overs + OTHERS)


def rules(findings):
    return {(finding.rule, finding.severity) for finding in findings}


RACE = {("core-race", "error")}


@pytest.mark.parametrize("producer", [0, 1])
@pytest.mark.parametrize("name", WAITS)
def test_a_loop_that_waits_gives_order(kernels, name, producer):
    assert kernels.run(name, producer, blocks=2) == []


@pytest.mark.parametrize("producer", [0, 1])
@pytest.mark.parametrize("name", NO_WAITS)
def test_one_that_need_not_gives_none(kernels, name, producer):
    assert rules(kernels.run(name, producer, blocks=2)) == RACE


@pytest.mark.parametrize("blocks", [3, 12])
@pytest.mark.parametrize("name", ["barrier", "counter"])
def test_a_barrier_must_wait_for_the_last_core(kernels, name, blocks):
    assert kernels.run(name, 0, blocks=blocks) == []
    assert rules(kernels.run(name, 1, blocks=blocks)) == RACE


@pytest.mark.parametrize("shift", [0, 1, 2])
def test_flags_may_be_seen_in_either_order(kernels, shift):
    for name in ("any_then_first", "any_then_second", "keeps_only_the_last"):
        assert rules(kernels.run(name, shift, blocks=3)) == RACE, name
    for name in ("any_then_that_one", "all_then_first"):
        assert kernels.run(name, shift, blocks=3) == [], name


def test_no_verdict_without_room_for_the_second_order(kernels, monkeypatch):
    monkeypatch.setattr("ascinterp.interpreter.second_order.MOST_BYTES_COPIED", 0)
    assert rules(kernels.run("any_then_first", blocks=3)) == {("limit", "note")}


@pytest.mark.parametrize("reader", [0, 2])
def test_a_count_does_not_say_who_has_counted(kernels, reader):
    assert kernels.run("both", reader, blocks=3) == []
    assert rules(kernels.run("either", reader, blocks=3)) == RACE


@pytest.mark.parametrize("blocks", [3, 12])
@pytest.mark.parametrize("by_copies", [0, 1])
def test_one_counter_serves_many_barriers(kernels, by_copies, blocks):
    assert kernels.run("rounds", by_copies, blocks=blocks) == []


def test_a_copy_of_all_flags_orders_only_the_one_that_is_looked_at(kernels):
    assert kernels.run("one_slot", 1, blocks=3) == []
    assert rules(kernels.run("one_slot", 0, blocks=3)) == RACE


def test_a_counter_orders_only_as_far_as_the_awaited_value(kernels):
    assert kernels.run("progress", 0, blocks=2) == []
    assert rules(kernels.run("progress", 1, blocks=2)) == RACE


@pytest.mark.parametrize("plain_release", [0, 1])
def test_a_spin_lock(kernels, plain_release):
    assert kernels.run("lock", plain_release, blocks=3) == []
    assert kernels.y.view("int32")[16] == 9


@pytest.mark.parametrize("set_behind_a_barrier", [0, 1])
def test_polling_for_ever_is_a_deadlock(kernels, set_behind_a_barrier):
    assert kernels.only("nobody_sets", "deadlock", "for_ever", n=set_behind_a_barrier, blocks=2).buffers == ("y",)
