"""A library whose vector cores ask the cube core for work by messages, as Matmul's do."""

import re

import numpy as np
import pytest

import ascinterp

# The job is to read `count` floats, and to add the count to a tally. There are fewer slots than a kernel has messages.
LIBRARY = """#pragma once
namespace mail {
using namespace AscendC;
struct Message { uint32_t count, unset; uint64_t source, tally, spare[5]; };
constexpr uint32_t SLOTS = 2, QUIT = ~0u;
#ifdef BY_SSBUF
__aicore__ inline Message* Slots(int sender) { return reinterpret_cast<__ssbuf__ Message*>(0) + SLOTS * sender; }
__aicore__ inline void Refresh(Message*) {}
#else
__aicore__ inline Message* Slots(int sender) { return (Message*)GetSysWorkSpacePtr() + SLOTS * sender; }
__aicore__ inline void Refresh(Message* at) { dcci(at, cache_line_t::SINGLE_CACHE_LINE, dcci_dst_t::CACHELINE_OUT); }
#endif
struct KfcServer {
    __aicore__ void Work(Message* message) {
        GlobalTensor<float> source;
        source.SetGlobalBuffer((__gm__ float*)message->source);
        DataCopy(LocalTensor<float>(TPosition::A1, 0, 1024), source, message->count);
        PipeBarrier<PIPE_MTE2>();
        WriteGmByPassDCache((__gm__ uint32_t*)message->tally, total += message->count);
    }
    __aicore__ void Serve() {
        uint32_t next[2] = {}, left = 2;
        for (Message* slot = Slots(0); slot < Slots(2); ++slot) { Refresh(slot); slot->count = 0; Refresh(slot); }
        CrossCoreSetFlag<2, PIPE_FIX>(7);
        for (int sender = 0; left; sender = 1 - sender) {
            Message* message = Slots(sender) + next[sender] % SLOTS;
            Refresh(message);
            if (!message->count) message = nullptr;
            if (message == nullptr) continue;
            if (message->count == QUIT) --left; else { Work(message); CrossCoreSetFlag<2, PIPE_MTE2>(sender); }
            message->count = 0;
            Refresh(message);
            ++next[sender];
        }
    }
    uint32_t total = 0;
};
struct Client {
    __aicore__ Client() { CrossCoreWaitFlag(7); }
    __aicore__ ~Client() { Post(nullptr, nullptr, QUIT); }
    __aicore__ void Post(__gm__ float* source, __gm__ uint32_t* tally, uint32_t count) {
        Message* slot = Slots(GetSubBlockIdx()) + next++ % SLOTS;
        do Refresh(slot); while (slot->count);
#ifdef BY_SSBUF
        Fill(slot, source, tally, count);
#else
        Fill(reinterpret_cast<__ubuf__ Message*>(0), source, tally, count);
        SetFlag<HardEvent::S_MTE3>(1); WaitFlag<HardEvent::S_MTE3>(1);
        PipeBarrier<PIPE_MTE3>();
        copy_ubuf_to_gm(slot, reinterpret_cast<__ubuf__ Message*>(0), 0, 1, 2, 0, 0);
        SetFlag<HardEvent::MTE3_S>(1); WaitFlag<HardEvent::MTE3_S>(1);
#endif
    }
    __aicore__ void Fill(Message* message, __gm__ float* source, __gm__ uint32_t* tally, uint32_t count) {
        message->source = (uint64_t)source; message->tally = (uint64_t)tally; message->count = count;
    }
    __aicore__ void Await() { CrossCoreWaitFlag(GetSubBlockIdx()); }
    uint32_t next = 0;
};
}
#ifdef SPLIT_CORE_CUBE
#define REGIST_MATMUL_OBJ(name) mail::KfcServer().Serve(); return; mail::Client name
#else
#define REGIST_MATMUL_OBJ(name) mail::Client name
#endif
"""
PROGRAM = """#if TRANSPORT == 1
#define BY_SSBUF
#endif
#include "lib/matmul_intf.h"
using namespace AscendC;
#define SYNC(event) SetFlag<HardEvent::event>(0); WaitFlag<HardEvent::event>(0)
#define KERNEL(name) __global__ __aicore__ void name(__gm__ float* x, __gm__ uint32_t* tally, int n)
#define START REGIST_MATMUL_OBJ(client); x += 64 * GetSubBlockIdx(); GlobalTensor<float> gm; gm.SetGlobalBuffer(x); \\
    LocalTensor<float> tile(TPosition::VECCALC, 256, 64); Duplicate(tile, 1.0f, 64); SYNC(V_MTE3)
KERNEL(many) {
    START;
    for (int i = 0; i < n; ++i) { DataCopy(gm, tile, 64); SYNC(MTE3_S); client.Post(x, tally, 64); client.Await(); }
}
KERNEL(ahead) {
    START;
    for (int i = 0; i < n; ++i) client.Post(x, tally, 8);
    for (int i = 0; i < n; ++i) client.Await();
}
KERNEL(before) {
    START;
    DataCopy(gm, tile, 64);
    if (n) { SYNC(MTE3_S); }
    client.Post(x, tally, 64);  // @before
    client.Await();
}
KERNEL(after) {
    START;
    client.Post(x, tally, 64);  // @asked
    if (n) client.Await();
    DataCopy(gm, tile, 64);  // @after
    if (!n) client.Await();
}
KERNEL(tail) {
    START;
    client.Post(x, tally, 8);
    client.Await();
    client.Post(x + n, tally, 64);  // @tail
    client.Await();
}
KERNEL(unasked) {
    START;
    client.Await();  // @unasked
}
"""
LINES = {label: number for number, line in enumerate(PROGRAM.splitlines(), 1) for label in re.findall(r"@(\w+)", line)}
GM, SSBUF = 0, 1


def checkout(root, library=LIBRARY):
    for folder in ("include/basic_api", "include/adv_api/matmul", "impl"):
        (root / folder).mkdir(parents=True, exist_ok=True)
    (root / "include/adv_api/matmul/matmul_intf.h").write_text(library)
    return root


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mail")
    (folder / "k.asc").write_text(PROGRAM)
    sdk = [checkout(folder / "devkit")]
    programs = [ascinterp.load(folder / "k.asc", sdk=sdk, defines={"TRANSPORT": each}) for each in (GM, SSBUF)]

    def launch(transport, name, n):
        tally = np.zeros(16, np.uint32)
        result = programs[transport].launch(name, np.zeros(128, np.float32), tally, n, check=False)
        return result.findings, int(tally[0])

    return launch


def places(findings):
    return [(finding.rule, finding.severity, finding.line) for finding in findings]


@pytest.mark.parametrize("transport", [GM, SSBUF])
@pytest.mark.parametrize(
    ("name", "n", "total"),
    [("many", 20, 2 * 20 * 64), ("ahead", 7, 2 * 7 * 8), ("before", 1, 128), ("after", 1, 128), ("tail", 0, 144)],
)
def test_messages_order_their_cores(run, transport, name, n, total):
    assert run(transport, name, n) == ([], total)


def test_a_message_orders_only_what_its_writer_was_after(run):
    """A copy behind a barrier follows the sender's earlier copies. A scalar store does not."""
    assert run(GM, "before", 0) == ([], 128)
    assert places(run(SSBUF, "before", 0)[0]) == [("core-race", "error", LINES["before"])]


@pytest.mark.parametrize("transport", [GM, SSBUF])
def test_work_that_is_not_awaited_races(run, transport):
    (finding,) = run(transport, "after", 0)[0]
    lines = {finding.line, *(each.location.line for each in finding.related if each.location.file == finding.file)}
    assert (finding.rule, finding.severity, lines) == ("core-race", "error", {LINES["asked"], LINES["after"]})


@pytest.mark.parametrize("transport", [GM, SSBUF])
def test_the_servers_fault_is_shown_at_the_call_that_asked(run, transport):
    assert places(run(transport, "tail", 8)[0]) == [("out-of-bounds", "error", LINES["tail"])]


@pytest.mark.parametrize("transport", [GM, SSBUF])
def test_an_idle_server_does_not_hide_a_deadlock(run, transport):
    assert places(run(transport, "unasked", 0)[0]) == [("deadlock", "error", LINES["unasked"])]


OWN = """#include "kernel_operator.h"
using namespace AscendC;
__global__ __mix__(1, 1) void k(__gm__ uint32_t* out, int waits) {
    auto shared = (__ssbuf__ uint32_t*)GetSsbufBaseAddr();
    if ASCEND_IS_AIC { shared[8] = 40 + GetBlockIdx(); CrossCoreSetFlag<4, PIPE_S>(0); return; }
    if (waits) CrossCoreWaitFlag<4, PIPE_S>(0);
    WriteGmByPassDCache(out + GetBlockIdx(), shared[8]);
    if (!waits) CrossCoreWaitFlag<4, PIPE_S>(0);
}
"""


def test_the_users_own_use_of_the_ssbuf_is_checked(tmp_path):
    (tmp_path / "k.asc").write_text(OWN)
    program, out = ascinterp.load(tmp_path / "k.asc"), np.zeros(2, np.uint32)
    assert program.launch("k", out, 1, blocks=2).findings == []
    assert out.tolist() == [40, 41]
    assert places(program.launch("k", out, 0, check=False).findings) == [("core-race", "error", 7)]
