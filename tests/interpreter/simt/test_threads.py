"""What threads compute, and the faults of a single thread."""

import shutil

import numpy as np
import pytest
from click.testing import CliRunner
from thread_kernels import ThreadKernels

from ascinterp.cli import main

SOURCE = """
THREADS(coordinates) {
    int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    int thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    y[block * 12 + thread] = 100000 * blockIdx.z + 10000 * blockIdx.y + 1000 * blockIdx.x
        + 100 * threadIdx.z + 10 * threadIdx.y + threadIdx.x;
}
THREADS(pointers_by_lane) {
    __ubuf__ int shared[64];
    int own[4] = {0, 0, 0, 0};
    int* where = t % 3 == 0 ? y + 64 + t : t % 3 == 1 ? (int*)shared + t : own + t % 4;
    *where = 5 * t;
    y[t] = *(int*)((unsigned long)where + 0) + own[t % 4];
}
THREADS(atomics) {
    y[16 + t] = asc_atomic_add(y, t);
    asc_atomic_sub(y + 1, 2);
    asc_atomic_max(y + 2, x[t] % 7);
    asc_atomic_min(y + 3, -t);
    asc_atomic_or(y + 4, 1 << t % 5);
    asc_atomic_xor(y + 5, t * t);
    asc_atomic_inc((unsigned*)y + 6, 11u);
    asc_atomic_dec((unsigned*)y + 7, 100u);
    asc_atomic_exch(y + 8, t);
    asc_atomic_cas(y + 9, t, t + 2);
    asc_atomic_add((float*)y + 10, 0.25f);
    asc_atomic_add((int64_t*)y + 6, int64_t(1) << 31);
}
THREADS(warps) {
    y[t] = asc_shfl_down(t, 3, 16);
    for (int turn = 0; turn < 2; ++turn) {
        if (t % 2 == turn) y[64 + t] = asc_ballot(t < 40);
    }
    if (t % 4) y[128 + t] = asc_reduce_add(t);
    y[192 + t] = asc_reduce_max(float(t % 20)) + asc_any(t == 63);
}
THREADS(idle_lane) {
    if (t < 8) {
        int next = asc_shfl_down(t, 1);
        if (t < n) y[t] = next;  // @idle
    }
}
THREADS(printing) {
    for (int turn = 0; turn < 2; ++turn) if (t != 1) printf("%d:%d %.1f %d%s", turn, t, t / 2.0f, turn, ";");
}
THREADS(asserting) { assert(t != 5 && t != 9); }  // @asserting
THREADS(tail) { y[g] = x[g + n]; }  // @tail
THREADS(two_tails) {
    __ubuf__ int s[8];
    __ubuf__ int after[8];
    __ubuf__ int* p = s;
    after[t] = 0;
    p[t + 1] = 1;  // @first_tail
    y[t] = after[t] / (n - t);  // @second_tail
}
THREADS(own_array) {
    int own[4] = {};
    y[t] = own[t];  // @own
}
THREADS(vectors) {
    int4 four = *(int4*)(x + 4 * t + n);  // @vectors
    *(int2*)(y + 2 * t) = make_int2(four.x + four.y, four.z * four.w);
}
THREADS(skewed) { y[t] = *(int*)((char*)x + 4 * t + n); }  // @skewed
struct __attribute__((packed)) Tight { char tag; int value; };
THREADS(tight) { y[t] = ((Tight*)x)[t].value; }
struct Gapped { char first; short second; };
THREADS(gapped) { ((Gapped*)y)[t] = ((Gapped*)x)[t]; }
MIXED(gapped_in_scalar_code) { for (int i = 0; i < 8; ++i) ((__gm__ Gapped*)y)[i] = ((__gm__ Gapped*)x)[i]; }
struct Tailed { int first; char second; };
THREADS(tailed) { if (t < 4) ((Tailed*)y)[t] = ((Tailed*)x)[t]; }
class Parent { int first; char second; public: __simt_callee__ Parent() {} };
struct Child : Parent { char own; };
THREADS(only_the_parent) {
    ((Child*)y)->own = 7;
    *(Parent*)y = *(Parent*)x;
}
THREADS(largest_of_half_a_warp) {
    if (t >= 16) return;
    int whole = x[t];
    float real = x[t];
    for (int step = 8; step > 0; step /= 2) {
        whole = max(whole, asc_shfl_down(whole, step));
        float other = asc_shfl_down(real, step);
        real = other > real ? other : real;
    }
    if (t == n) y[0] = whole;  // @largest
    if (t == 0) y[1] = real;
}
THREADS(chosen_by_unset) {
    int value;
    if (t < n) value = 1;
    int unused = value > 0 ? 1 : 2;  // @chosen_by_unset
}
__simt_callee__ inline int* Escaped(int value) { int local = value; return &local; }
__simt_callee__ inline int Sum(int* first) { int second[1] = {5}; return *first + second[0]; }
THREADS(dangling) { y[t] = Sum(Escaped(t)); }
THREADS(unset) {
    int value;
    if (t < n) value = 1;
    y[t] = value + 1;  // @unset
}
THREADS(unset_index) {
    __ubuf__ int index[8];
    if (t < n) index[t] = t;
    y[t] = x[index[t]];  // @unset_index
}
THREADS(dynamic) {
    extern __ubuf__ int rest[];
    rest[t] = t;  // @dynamic
}
THREADS(endless) { for (unsigned i = t; i != 1000000001u; i += 2) y[t] = i; }  // @endless
__global__ __launch_bounds__(64) void bounded(int* x, int* y, int n) { y[t] = 1; }  // @bounded
THREADS(shifted) { y[t] = 1 << (t + n); }  // @shifted

struct Scale { int factor, shift; };
__simt_vf__ inline void Scaled(__gm__ int* y, Scale scale) { scale.shift += t; y[t] += scale.factor + scale.shift; }
MIXED(by_value) {
    GM(x); TILE(0);
    Scale scale{100, 0};
    CrossCoreSetFlag<0, PIPE_MTE3>(0);
    CrossCoreWaitFlag<0, PIPE_V>(0);  // so that block 0 issues its call before V is free
    asc_vf_call<Scaled>(dim3(8), y + 16 * GetBlockIdx(), scale);
    scale.factor = 1000;
    asc_vf_call<Scaled>(dim3(4), y + 16 * GetBlockIdx(), scale);
}
VF(Numbered) { y[g] = gridDim.x; }
__global__ __mix__(1, 2) void beside_a_cube(__gm__ int* x, __gm__ int* y, int n) {
    if ASCEND_IS_AIV { asc_vf_call<Numbered>(dim3(2), x, y, nullptr, n); }
}
int counter;
THREADS(static_store) { counter = t; }  // @static
THREADS(into_input) { x[t] = 1; }
VF(Touch) { ub[t] = 1; }  // @touch
MIXED(high_in_ub) {
    GM(y); TILE(220 * 1024);
    LocalTensor<int> low(TPosition::VECCALC, 0, 64);
    Duplicate(tile, 1, 64);
    asc_vf_call<Touch>(dim3(8), x, y, n == 1 ? ub : (__ubuf__ int*)low.GetPhyAddr(), n);  // @high
    SYNC(V_MTE3);
    if (n == 2) DataCopy(yGm, tile, 64);  // @lost
}
"""


@pytest.fixture(scope="module")
def kernels(tmp_path_factory):
    return ThreadKernels(tmp_path_factory.mktemp("threads"), SOURCE)


def test_coordinates_in_three_dimensions(kernels):
    places = np.indices((2, 3, 2, 2, 2, 3)).reshape(6, -1)
    expected = np.array([100000, 10000, 1000, 100, 10, 1]) @ places
    np.testing.assert_array_equal(kernels.clean("coordinates", size=144, grid=(2, 3, 2), threads=(3, 2, 2)), expected)


def test_each_thread_may_point_into_another_memory(kernels):
    t = np.arange(64)
    np.testing.assert_array_equal(kernels.clean("pointers_by_lane", threads=64)[:64], 5 * t * (1 + (t % 3 == 2)))


def test_atomics_take_effect_in_the_order_of_the_threads(kernels):
    y, t = kernels.clean("atomics", threads=40), np.arange(40)
    assert y[:10].tolist() == [780, -80, 6, -39, 31, np.bitwise_xor.reduce(t * t), 40 % 12, 61, 39, 40]
    assert y[10:11].view(np.float32) == 10 and y[12:14].view(np.int64) == 40 << 31
    np.testing.assert_array_equal(y[16:56], np.cumsum(t) - t)


def test_warp_calls_see_the_active_lanes(kernels):
    shuffled, votes, sums, largest = kernels.clean("warps", threads=64).view(np.uint32).reshape(4, 64)
    t = np.arange(64)
    np.testing.assert_array_equal(shuffled, np.where(t % 16 < 13, t + 3, t))
    np.testing.assert_array_equal(votes, np.where(t < 32, 0x55555555, 0x55) << t % 2)
    np.testing.assert_array_equal(sums, (t * (t % 4 > 0)).reshape(2, 32).sum(axis=1)[t // 32] * (t % 4 > 0))
    np.testing.assert_array_equal(largest, 19 + t // 32)


def test_threads_print_in_order(kernels, capsys):
    kernels.clean("printing", threads=3)
    assert capsys.readouterr().out == "0:0 0.0 0;0:2 1.0 0;1:0 0.0 1;1:2 1.0 1;" * 2


def test_a_struct_is_copied_for_each_thread_when_the_call_is_made(kernels):
    y = kernels.clean("by_value", blocks=2)
    assert y[:8].tolist() == y[16:24].tolist() == [1100, 1102, 1104, 1106, 104, 105, 106, 107]


def test_short_vectors_and_packed_structs(kernels):
    assert kernels.clean("vectors", threads=2)[:4].tolist() == [1, 6, 9, 42]
    expected = np.arange(256, dtype=np.int32).view(np.uint8)[:40].view([("tag", "u1"), ("value", "<i4")])["value"]
    np.testing.assert_array_equal(kernels.clean("tight", threads=8)[:8], expected)


@pytest.mark.parametrize(
    ("name", "rule", "label", "faulty", "correct", "thread"),
    [
        ("idle_lane", "uninitialized", "idle", {"n": 8}, {"n": 7}, 7),
        ("asserting", "assertion-failed", "asserting", {"threads": 16}, {"threads": 5}, 5),
        ("tail", "out-of-bounds", "tail", {"n": 250}, {"n": 248}, 6),
        ("tail", "out-of-bounds", "tail", {"n": -1}, {}, 0),
        ("own_array", "out-of-bounds", "own", {}, {"threads": 4}, 4),
        ("vectors", "misaligned", "vectors", {"n": 2}, {"n": 4}, 0),
        ("skewed", "misaligned", "skewed", {"n": 2}, {"n": 4}, 0),
        ("unset", "uninitialized", "unset", {"n": 6}, {"n": 8}, 6),
        ("unset_index", "uninitialized", "unset_index", {"n": 7}, {"n": 8}, 7),
        ("dynamic", "out-of-bounds", "dynamic", {"dynamic_ub": 28}, {"dynamic_ub": 32}, 7),
        ("shifted", "bad-argument", "shifted", {"n": 26}, {"n": 23}, 6),
    ],
)
def test_a_fault_names_its_thread(kernels, name, rule, label, faulty, correct, thread):
    finding = kernels.only(name, rule, label, **{"threads": 8, **faulty})
    assert f"thread {thread}" in finding.message + finding.context
    kernels.clean(name, **{"threads": 8, **correct})


def test_keep_going_runs_past_an_overrun(kernels):
    findings = kernels.run("two_tails", 3, threads=8, keep_going=True)
    expected = [("out-of-bounds", "error", "first_tail"), ("bad-argument", "warning", "second_tail")]
    assert [(f.rule, f.severity, f.line) for f in findings] == [(*kind, kernels.lines[at]) for *kind, at in expected]
    assert kernels.y[3] == -1


def test_the_step_limit(kernels):
    kernels.only("endless", "limit", "endless", "note", threads=2, max_steps=500)


def test_the_launch_bound(kernels):
    kernels.only("bounded", "bad-argument", "bounded", threads=65)
    kernels.clean("bounded", threads=64)


def test_ub_that_the_data_cache_takes(kernels):
    assert kernels.run("dynamic", threads=8, dynamic_ub=216 * 1024) == []
    assert [f.rule for f in kernels.run("dynamic", threads=8, dynamic_ub=217 * 1024)] == ["ub-overflow"]
    kernels.only("high_in_ub", "ub-overflow", "high", "warning")
    kernels.only("high_in_ub", "ub-overflow", "touch", n=1)
    assert (lost := kernels.run("high_in_ub", 2)[-1]).rule == "uninitialized" and lost.line == kernels.lines["lost"]


def test_an_atomic_that_starts_from_nothing(tmp_path):
    source = tmp_path / "count.asc"
    source.write_text('#include "simt_api/asc_simt.h"\n__global__ void count(int* y) { asc_atomic_add(y, 1); }\n')
    done = CliRunner().invoke(
        main, ["run", str(source), "--threads", "8", "--arg", "y=int32[1] out", "--golden", "y=8"]
    )
    assert done.exit_code == 1 and "an atomic starts from bytes of `y` that nothing wrote" in done.output


def test_coverage_counts_threads_and_watch_shows_them(tmp_path):
    source = tmp_path / "odd.asc"
    source.write_text(
        '#include "simt_api/asc_simt.h"\n'
        "__global__ void odd(int* y) {\n"
        "    int twice = 2 * threadIdx.x;\n"
        "    if (threadIdx.x % 2)\n"
        "        twice += 1;\n"
        "    y[threadIdx.x] = twice;\n"
        "}\n"
    )
    command = ["run", str(source), "--threads", "6", "--arg", "y=int32[6] out"]
    for flags, watched in (([], "3 of 6 threads, first time"), (["--reference"], "thread 5, third time")):
        done = CliRunner().invoke(main, [*command, "--coverage", str(tmp_path / "lines.info"), *flags])
        assert {"DA:3,6", "DA:5,3", "DA:6,6"} <= set((tmp_path / "lines.info").read_text().split()), done.output
        assert watched in CliRunner().invoke(main, [*command, "--watch", "odd.asc:5", *flags]).output


def test_each_vector_core_of_a_mixed_kernel_is_a_block(kernels):
    assert kernels.clean("beside_a_cube", blocks=2)[:9].tolist() == [4] * 8 + [0]


def test_a_store_to_a_static_variable_has_no_verdict(kernels):
    kernels.only("static_store", "unsupported", "static", "note", threads=2)


def test_a_read_only_array_stays_as_it_is(kernels):
    x, y = np.zeros(8, np.int32), np.zeros(8, np.int32)
    x.flags.writeable = False
    (finding,) = kernels.program.launch("into_input", x, y, 0, threads=8, check=False).findings
    assert "read-only" in finding.message and not x.any()


@pytest.mark.skipif(not shutil.which("g++"), reason="needs g++")
def test_a_program_shares_a_constant_with_its_threads(tmp_path):
    source = tmp_path / "pi.asc"
    source.write_text(
        '#include "acl/acl.h"\n#include "simt_api/asc_simt.h"\n'
        "__global__ void check(float pi) { assert(pi == ASCRT_PI_F && pi > 3.14f); }\n"
        "int main() {\n"
        "    aclInit(nullptr); aclrtSetDevice(0);\n"
        "    check<<<1, 2, 0, nullptr>>>(ASCRT_PI_F);\n"
        "    return aclrtSynchronizeStream(nullptr);\n"
        "}\n"
    )
    done = CliRunner().invoke(main, ["run", str(source)])
    assert done.exit_code == 0, done.output


@pytest.mark.parametrize(("name", "threads"), [("gapped", 8), ("tailed", 8), ("gapped_in_scalar_code", None)])
def test_a_copy_in_memory_takes_the_padding_along(kernels, name, threads):
    x = np.arange(8, dtype=np.int32) * 0x01010101
    np.testing.assert_array_equal(kernels.clean(name, x=x, size=8, threads=threads), x)


def test_a_copy_of_a_base_spares_the_fields_in_its_tail(kernels):
    y = kernels.clean("only_the_parent", x=np.full(2, 0x01010101, np.int32), size=2, threads=1)
    assert y.view(np.uint8).tolist() == [1, 1, 1, 1, 1, 7, 0, 0]


def test_a_maximum_with_an_idle_lane_is_a_fault_only_where_it_is_used(kernels):
    assert kernels.clean("largest_of_half_a_warp", threads=32)[:2].tolist() == [15, 15]
    kernels.only("largest_of_half_a_warp", "uninitialized", "largest", n=1, threads=32)
    kernels.only("chosen_by_unset", "uninitialized", "chosen_by_unset", n=3, threads=4)


def test_a_pointer_to_a_dead_local_does_not_reach_a_newer_one(kernels):
    x = np.zeros(4, np.int32)
    (finding,) = kernels.program.launch("dangling", x, x, 0, threads=4, check=False).findings
    assert "a function that has returned" in finding.message
