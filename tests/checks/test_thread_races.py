"""Races and barriers of SIMT threads. In most kernels `n` chooses between the fault, with 0, and its correct twins."""

import numpy as np
import pytest
from thread_kernels import ThreadKernels

SOURCE = """
THREADS(reversed) {
    __ubuf__ int s[64];
    s[t] = x[t];
    if (n == 1) asc_syncthreads();
    if (n == 2) asc_threadfence_block();
    y[t] = s[blockDim.x - 1 - t];  // @reversed
}
THREADS(reused) {
    __ubuf__ int s[64];
    for (int turn = 0; turn < 2; ++turn) {
        s[t] = x[64 * turn + t];
        asc_syncthreads();
        y[64 * turn + t] = s[63 - t];  // @reused
        if (n) asc_syncthreads();
    }
}
THREADS(counted) {
    if (n) asc_atomic_add(y + x[g] % 4, 1);
    else y[x[g] % 4] += 1;  // @counted
}
THREADS(cleared) {
    __ubuf__ int bins[64];
    bins[t] = 0;
    if (n) asc_syncthreads();
    int ticket = asc_atomic_add(bins + t / 2, 1);  // @cleared
    y[t] = ticket;
}
THREADS(read_too_soon) {
    asc_atomic_add(y, 1);
    if (n) asc_syncthreads();
    if (t == 0) y[1] = y[0];  // @soon
}
THREADS(broadcast_then_change) {
    y[1 + t] = y[0];
    if (n) asc_syncthreads();
    if (t == blockDim.x - 1) y[0] = y[0] + 1;  // @change
}
THREADS(last_warp) {
    __ubuf__ volatile int s[32];
    s[t] = x[t];
    asc_syncthreads();
    for (int step = 16; step > 0; step /= 2) {
        if (t < step) s[t] = s[t] + s[t + step];  // @last_warp
        if (n) asc_threadfence_block();
    }
    if (t == 0) y[0] = s[0];
}
THREADS(one_flag) {
    if (x[t] > 3) y[0] = n ? t : 1;  // @one_flag
}
THREADS(no_block_offset) {
    y[n ? g : t] = g;  // @offset
}
THREADS(bytes_and_words) {
    if (t < 4) ((char*)y)[t] = 1;
    if (t == 4) y[1] = y[n ? 2 : 0];  // @words
}
THREADS(last_block) {
    __ubuf__ int is_last;
    y[8 + g] = x[g];
    if (n == 1) asc_threadfence();
    if (n == 3) asc_threadfence_block();
    asc_syncthreads();
    if (t == 0) {
        if (n == 2) asc_threadfence();
        is_last = asc_atomic_add(y, 1) == gridDim.x - 1;
    }
    asc_syncthreads();
    if (is_last) for (int i = t; i < gridDim.x * blockDim.x; i += blockDim.x) asc_atomic_add(y + 1, y[8 + i]);  // @last
}
__simt_callee__ inline void Fetch(volatile int* from, int& value) { value = *from; }
THREADS(message) {
    if (g == gridDim.x * blockDim.x - 1) {
        y[1] = 7;
        if (n) asc_threadfence();
        y[0] = 1;
    }
    if (g == 0) {
        if (n == 2) while (y[0] != 1) asc_dcci_single(y);
        else if (n == 3) for (int seen = 0; !seen;) Fetch(y, seen);
        else while (*(volatile int*)y != 1) {}
        y[2] = y[1];  // @message
    }
}
THREADS(locked) {
    if (t % 32) return;
    while (asc_atomic_cas(y, 0, 1) != 0) {}
    y[1] += 1;  // @locked
    if (n) asc_threadfence();
    asc_atomic_exch(y, 0);
}
THREADS(retried) {
    int seen = y[0], guess;
    do {
        guess = seen;
        seen = asc_atomic_cas(y, guess, guess + 3);
    } while (seen != guess);
}
THREADS(lock_in_warp) {
    while (asc_atomic_cas(y, 0, 1) != 0) {}  // @lock_in_warp
    asc_atomic_exch(y, 0);
}
THREADS(probed) {  // a slot is a lock, a key and a flag
    if (t % 32) return;
    for (int slot = 0; slot < 12; slot += 3) {
        if (asc_atomic_cas(y + slot, 0, 1) == 0) {
            y[slot + 1] = 1 + t;
            if (n) asc_threadfence();
            y[slot + 2] = 1;
            return;
        }
        while (*(volatile int*)(y + slot + 2) != 1) {}
        if (*(volatile int*)(y + slot + 1) == 1 + t) return;  // @probed
    }
}
THREADS(all_flags) {
    y[8 + blockIdx.x] = 5;
    if (n) asc_threadfence();
    y[blockIdx.x] = 1;
    for (int seen = 0; seen < gridDim.x;) {
        seen = 0;
        for (int other = 0; other < gridDim.x; ++other) seen += ((volatile int*)y)[other];
    }
    y[16 + blockIdx.x] = y[8 + (blockIdx.x + 1) % gridDim.x];  // @all_flags
}
THREADS(first_missing_flag) {
    y[8 + blockIdx.x] = 5;
    if (n) asc_threadfence();
    y[blockIdx.x] = 1;
    for (;;) {
        int other = 0;
        for (; other < gridDim.x; ++other) if (!((volatile int*)y)[other]) break;
        if (other == gridDim.x) break;
    }
    y[16 + blockIdx.x] = y[8 + (blockIdx.x + 1) % gridDim.x];  // @missing_flag
}
THREADS(chased) {
    int at = 40;
    while (((volatile int*)x)[at] != 0) at = ((volatile int*)x)[at] - 1;
    y[t] = 1 + at;
}
THREADS(plain_wait) {
    if (t == 32) y[0] = 1;
    int seen = t;
    while (!seen) seen = y[0];  // @plain_wait
}
THREADS(never_set) {
    while (*(volatile int*)y != 1) {}  // @never_set
}
THREADS(all_clear_one_sets) {
    y[n == 1 ? t : 0] = 0;
    if (n == 1) asc_syncthreads();
    if (t == blockDim.x - 1 && n != 2) y[0] = 9;  // @one_sets
    if (t == blockDim.x - 1 && n == 2) asc_atomic_add(y, 1);  // @one_adds
}
THREADS(blocks_clear_one_sets) {
    y[n ? g : 0] = 0;
    if (g == gridDim.x - 1) y[n ? g : 0] = 9;  // @block_sets
}
THREADS(read_after_retries) {
    int seen = y[0], guess;
    do {
        guess = seen;
        seen = asc_atomic_cas(y, guess, guess + 1);
    } while (seen != guess);
    if (n) asc_syncthreads();
    y[1 + t] = y[0];  // @after_retries
}
THREADS(until_settled) {
    __ubuf__ volatile int more;
    int left = t % 3;
    do {
        if (n) asc_syncthreads();
        if (t == 0) more = 0;  // @settled
        asc_syncthreads();
        if (left-- > 0) asc_atomic_or((__ubuf__ int*)&more, 1);
        asc_syncthreads();
    } while (more);
}
THREADS(searched) {
    __ubuf__ volatile int keys[8];
    if (t < 8) keys[t] = t;
    if (n) asc_syncthreads();
    for (int i = t; i < 16; i += blockDim.x) {
        int at = 0;
        for (; at < 8; ++at) if (keys[at] == i) break;  // @searched
        y[i] = at;
    }
}
THREADS(read_beside_poll) {
    volatile int* shared = x;
    if (t == 0) shared[200] = 1;
    if (n) asc_syncthreads();
    for (int i = t; i < 16; i += blockDim.x) {
        if (shared[0] != 0) break;
        y[i] = shared[200];  // @beside_poll
    }
}
THREADS(two_arrays) {
    __ubuf__ int keys[64], values[64];
    keys[t] = t;
    if (n == 2) y[64 + t] = keys[63 - t];
    values[t] = t;  // @last_store
    if (n == 1) asc_syncthreads();
    int key = keys[63 - t];  // @two_arrays
    y[t] = key + values[63 - t];
}
THREADS(early_return) {
    if (t >= n) return;
    asc_syncthreads();  // @early
}
THREADS(two_barriers) {
    if (t < n) asc_syncthreads();  // @two
    else asc_syncthreads();
}
THREADS(ragged_loop) {
    for (int i = t; i < n; i += blockDim.x) asc_syncthreads();  // @ragged
}
THREADS(return_beside_wait) {
    if (t >= n) return;
    while (*(volatile int*)y != 0) {}
    asc_syncthreads();  // @beside
}

VF(Store) { y[t] = ub[t]; }  // @store
VF(Load) { ub[t] = x[t]; }
VF(Mirror) { x[g] = y[gridDim.x * blockDim.x - 1 - g]; }  // @mirror
VF(Number) { y[g] = g; }
VF(Count) { asc_atomic_add(y + t, 1); }  // @count
MIXED(copy_then_threads) {
    GM(x); TILE(0);
    DataCopy(tile, xGm, 64);
    if (n) { SYNC(MTE2_V); }
    asc_vf_call<Store>(dim3(64), x, y, ub, n);
}
MIXED(threads_then_copy) {
    GM(y); TILE(0);
    asc_vf_call<Load>(dim3(64), x, y, ub, n);
    if (n) { SYNC(V_MTE3); }
    DataCopy(yGm, tile, 64);  // @copy_out
}
MIXED(threads_then_scalar) {
    TILE(0);
    asc_vf_call<Number>(dim3(64), x, y, ub, n);
    if (n) { SYNC(V_S); }
    x[0] = y[5];  // @scalar
}
MIXED(two_passes) {
    TILE(0);
    asc_vf_call<Number>(dim3(32), x, y, ub, n);
    if (n) SyncAll();
    asc_vf_call<Mirror>(dim3(32), x, y, ub, n);
}
VF(Look) {
    if (n == 1) asc_dcci_entire(x);
    y[t] = n == 2 ? ((__gm__ volatile int*)x)[t] : x[t];  // @look
}
MIXED(read_again) {
    GM(x); TILE(0);
    asc_vf_call<Look>(dim3(64), x, y, ub, n);
    Duplicate(tile, 7, 64);
    PipeBarrier<PIPE_ALL>();
    DataCopy(xGm[n == 3 ? 64 : 0], tile, 64);
    PipeBarrier<PIPE_ALL>();
    asc_vf_call<Look>(dim3(64), x, y, ub, n);
}
VF(Await) { while (*(__ubuf__ volatile int*)ub == 0) {} }  // @await
MIXED(waits_for_scalar_code) {
    TILE(0);
    *ub = 0;
    SYNC(S_V);
    asc_vf_call<Await>(dim3(2), x, y, ub, n);
    *ub = 1;
}
MIXED(clear_then_count) {
    GM(y); TILE(0);
    if (GetBlockIdx() == 0) {
        Duplicate(tile, 0, 64);
        SYNC(V_MTE3);
        DataCopy(yGm, tile, 64);
    }
    if (n) SyncAll();
    else PipeBarrier<PIPE_ALL>();
    asc_vf_call<Count>(dim3(64), x, y, ub, n);
}
"""


@pytest.fixture(scope="module")
def kernels(tmp_path_factory):
    return ThreadKernels(tmp_path_factory.mktemp("threads"), SOURCE)


RACES = [
    ("reversed", "reversed", {"threads": 64}),
    ("reversed", "reversed", {"threads": 32}),
    ("reused", "reused", {"threads": 64}),
    ("counted", "counted", {"threads": 16, "blocks": 2}),
    ("counted", "counted", {"threads": 4, "blocks": 2}),
    ("cleared", "cleared", {"threads": 64}),
    ("read_too_soon", "soon", {"threads": 8}),
    ("broadcast_then_change", "change", {"threads": 8}),
    ("last_warp", "last_warp", {"threads": 32}),
    ("no_block_offset", "offset", {"threads": 8, "blocks": 3}),
    ("bytes_and_words", "words", {"threads": 8}),
    ("last_block", "last", {"threads": 40, "blocks": 3}),
    ("message", "message", {"threads": 64}),
    ("message", "message", {"threads": 2, "blocks": 3}),
    ("locked", "locked", {"threads": 96, "blocks": 2}),
    ("probed", "probed", {"threads": 96}),
    ("all_flags", "all_flags", {"threads": 1, "blocks": 3}),
    ("first_missing_flag", "missing_flag", {"threads": 1, "blocks": 3}),
    ("all_clear_one_sets", "one_sets", {"threads": 8}),
    ("blocks_clear_one_sets", "block_sets", {"threads": 1, "blocks": 3}),
    ("read_after_retries", "after_retries", {"threads": 4}),
    ("until_settled", "settled", {"threads": 4}),
    ("searched", "searched", {"threads": 8}),
    ("read_beside_poll", "beside_poll", {"threads": 8}),
    ("two_arrays", "two_arrays", {"threads": 64}),
    ("two_passes", "mirror", {"blocks": 2}),
]


@pytest.mark.parametrize(("name", "label", "shape"), RACES)
def test_a_race_and_its_twin(kernels, name, label, shape):
    kernels.only(name, "thread-race", label, **shape)
    kernels.clean(name, 1, **shape)


def test_a_race_names_both_threads_and_both_lines(kernels):
    finding = kernels.only("reversed", "thread-race", "reversed", threads=64)
    assert finding.message == "thread 0 reads `s` while thread 63 may be writing it"
    assert finding.related[0].location.line == finding.line - 3
    assert "asc_syncthreads()" in finding.help


def test_threads_of_different_blocks_are_named_with_them(kernels):
    finding = kernels.only("no_block_offset", "thread-race", "offset", threads=8, blocks=2)
    assert "of block 0" in finding.message and "of block 1" in finding.message


def test_a_fence_orders_only_the_lanes_of_one_warp(kernels):
    kernels.clean("reversed", 2, threads=32)
    kernels.only("reversed", "thread-race", "reversed", n=2, threads=64)


def test_stores_of_one_value_are_a_warning(kernels):
    kernels.only("one_flag", "thread-race", "one_flag", "warning", threads=8)
    kernels.only("one_flag", "thread-race", "one_flag", n=1, threads=8)
    kernels.clean("one_flag", 1, threads=5)


def test_an_atomic_races_with_every_store_of_one_value(kernels):
    kernels.only("all_clear_one_sets", "thread-race", "one_adds", n=2, threads=8)


def test_one_missing_barrier_is_one_error(kernels):
    finding = kernels.only("two_arrays", "thread-race", "two_arrays", threads=64)
    assert f"between line {kernels.lines['last_store']} and line {finding.line}" in finding.help
    assert "`values`" in finding.related[1].message
    assert len(kernels.run("two_arrays", 2, threads=64)) == 2


def test_a_fence_and_a_ticket_order_blocks(kernels):
    for fence in (1, 2):
        assert kernels.clean("last_block", fence, threads=40, blocks=3)[1] == np.arange(120).sum()
    kernels.only("last_block", "thread-race", "last", n=3, threads=40, blocks=3)


@pytest.mark.parametrize("poll", [1, 2, 3])
def test_a_thread_waits_for_a_later_block(kernels, poll):
    assert kernels.clean("message", poll, threads=2, blocks=3)[2] == 7


def test_locks_and_retries_lose_no_update(kernels):
    assert kernels.clean("locked", 1, threads=96, blocks=2)[1] == 6
    assert kernels.clean("retried", threads=40, blocks=2)[0] == 240


@pytest.mark.parametrize("name", ["lock_in_warp", "never_set"])
def test_a_wait_without_an_end(kernels, name):
    kernels.only(name, "deadlock", name, threads=2, blocks=2)


@pytest.mark.parametrize(
    ("name", "label"),
    [("early_return", "early"), ("two_barriers", "two"), ("ragged_loop", "ragged"), ("return_beside_wait", "beside")],
)
def test_a_barrier_that_some_miss(kernels, name, label):
    finding = kernels.only(name, "barrier-divergence", label, n=32, threads=64)
    assert "thread 0 waits here" in finding.label and "thread 32" in finding.label
    kernels.clean(name, 64, threads=64)


@pytest.mark.parametrize(
    ("name", "rule", "label", "blocks"),
    [
        ("copy_then_threads", "pipe-race", "store", 1),
        ("threads_then_copy", "pipe-race", "copy_out", 1),
        ("threads_then_scalar", "pipe-race", "scalar", 1),
        ("clear_then_count", "core-race", "count", 2),
    ],
)
def test_a_race_with_a_pipe_names_a_thread(kernels, name, rule, label, blocks):
    assert "thread " in kernels.only(name, rule, label, blocks=blocks).message
    kernels.clean(name, 1, blocks=blocks)


def test_following_a_long_list_is_no_wait(kernels):
    assert kernels.clean("chased", threads=2)[0] == 1


def test_threads_may_find_an_old_value_in_their_cache(kernels):
    assert "asc_dcci" in kernels.only("read_again", "pipe-race", "look", "warning").help
    for cure in (1, 2, 3):
        kernels.clean("read_again", cure)


def test_a_wait_for_the_code_after_the_call_has_no_verdict(kernels):
    kernels.only("waits_for_scalar_code", "unsupported", "await", "note")


def test_a_wait_through_a_plain_pointer_is_a_race(kernels):
    kernels.only("plain_wait", "thread-race", "plain_wait", threads=64)
