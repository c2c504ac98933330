"""Random scalar loops give the same with and without windows. ASCINTERP_RANDOM_LOOPS=N tries N sets of them."""

import os
import random

import numpy as np
import pytest
from support import load_source

from ascinterp.interpreter.arguments import Allocation
from ascinterp.interpreter.launch import launch
from ascinterp.machine.machine import Settings

SIZE = 256  # elements of each array for each block
TURNS, WHEN = 90, 71
SETS = range(int(os.environ.get("ASCINTERP_RANDOM_LOOPS", 1)))
TYPES = {"int32_t": 4, "float": 4, "half": 2, "uint8_t": 1, "int64_t": 8, "bfloat16_t": 2, "int8_t": 1}

PRELUDE = f"""
#include "kernel_operator.h"
using namespace AscendC;
constexpr uint32_t SIZE = {SIZE}, TURNS = {TURNS}, WHEN = {WHEN};
template <typename Tensor> __aicore__ inline auto Get(const Tensor& from, uint32_t at) {{ return from.GetValue(at); }}
"""
KERNEL = """
__global__ __vector__ void NAME(__gm__ TYPE* xAll, __gm__ TYPE* yAll, __gm__ TYPE* zAll, __gm__ int64_t* clock)
{
    using T = TYPE;
    uint32_t start = GetBlockIdx() * SHARE;
    __gm__ T *xRaw = xAll + start, *yRaw = yAll + start, *zRaw = zAll + start;
    GlobalTensor<T> x, y, z;
    x.SetGlobalBuffer(xRaw), y.SetGlobalBuffer(yRaw), z.SetGlobalBuffer(zRaw);
    TPipe pipe;
    TQue<TPosition::VECIN, 1> queue;
    TBuf<TPosition::VECCALC> spare;
    pipe.InitBuffer(queue, 1, SIZE * sizeof(T));
    pipe.InitBuffer(spare, 2 * SIZE * sizeof(T));
    LocalTensor<T> a = queue.AllocTensor<T>(), b = spare.Get<T>(SIZE);
    LocalTensor<T> c = spare.GetWithOffset<T>(SIZE, SIZE * sizeof(T));
    __ubuf__ T *aRaw = (__ubuf__ T*)a.GetPhyAddr(), *bRaw = (__ubuf__ T*)b.GetPhyAddr();
    DataCopy(a, x, SIZE);
    DataCopy(c, x, SIZE);
    PipeBarrier<PIPE_ALL>();
    BODY
    queue.FreeTensor(a);
    clock[GetBlockIdx() * 8] = GetSystemCycle();
}
"""
INDICES = ["i", "i", "i * 37 % SIZE", "SIZE - 1 - i", "i / 4", "i * i % 61", "5"]
LATE_INDICES = ["i + SIZE - WHEN", "i + 2 * SIZE - WHEN", "(i == WHEN ? SIZE + 8 : i)", "WHEN - i", "i * 2"]
LOADS = ["@.GetValue(#)", "@.GetValue(#)", "Get(@, #)", "@(#)", "@Raw[#]"]
STORES = ["@.SetValue(#, $)", "@.SetValue(#, $)", "@(#) = $", "@Raw[#] = $"]
RARELY = [
    "if (i == WHEN) { BETWEEN }",
    "if (i % 16 == 15) { BETWEEN }",
    "if (i == WHEN) { T nothing; a.SetValue(80, nothing); }",
    "if (i == WHEN) { queue.FreeTensor(a); }",
    "((__gm__ uint8_t*)zRaw)[i * 3] = i;",
    "*(__ubuf__ uint16_t*)((__ubuf__ uint8_t*)aRaw + i) = i;",
]
BETWEEN = [
    "PipeBarrier<PIPE_ALL>();",
    "SetFlag<HardEvent::S_MTE3>(0); WaitFlag<HardEvent::S_MTE3>(0); DataCopy(y, a, SIZE);",
    "SetFlag<HardEvent::S_V>(0); WaitFlag<HardEvent::S_V>(0);",
    "DataCopy(y, a, SIZE);",
    "DataCopy(z[32], a[64], 32);",
    "DataCopy(a[32], z[32], 32);",
    "DataCopy(b, y, SIZE);",
    "DataCopy(b[64], x, 32);",
    "DataCopy(z, b, DataCopyParams(2, 1, 1, 0));",
    "Duplicate(a.ReinterpretCast<uint16_t>()[32], uint16_t(7), 16);",
    "DataCopy(z, a, SIZE); PipeBarrier<PIPE_ALL>();",
    "DataCacheCleanAndInvalid<T, CacheLine::ENTIRE_DATA_CACHE>(z);",
    "DataCacheCleanAndInvalid<T, CacheLine::SINGLE_CACHE_LINE>(z[64]);",
    "DataCacheCleanAndInvalid<T, CacheLine::ENTIRE_DATA_CACHE>(z); SyncAll(); z.SetGlobalBuffer(zAll); zRaw = zAll;",
    "SyncAll(); z.SetGlobalBuffer(zAll); zRaw = zAll;",
]


def random_kernel(seed):
    rng = random.Random(seed)

    def access(forms, arrays):
        index = rng.choice(LATE_INDICES if rng.random() < 0.06 else INDICES)
        form = rng.choice(forms)
        return form.replace("@", rng.choice(arrays.replace("c", "") if "Raw" in form else arrays)).replace("#", index)

    def loop():
        turn = [
            access(STORES, "yzzabc").replace("$", f"T({access(LOADS, 'xxxzzaaacccyb')})") + ";"
            for _ in range(rng.randint(1, 3))
        ]
        turn += [rng.choice(RARELY).replace("BETWEEN", rng.choice(BETWEEN))] * (rng.random() < 0.3)
        return "for (uint32_t i = 0; i < TURNS; ++i) {\n" + "\n".join(turn) + "\n}"

    parts = [part for _ in range(rng.randint(1, 3)) for part in (loop(), *rng.sample(BETWEEN, rng.randint(1, 2)))]
    type = rng.choice(list(TYPES))
    words = {"NAME": f"k{seed}", "TYPE": type, "SHARE": rng.choice(["SIZE"] * 4 + ["96"]), "BODY": "\n".join(parts)}
    text = KERNEL
    for word, part in words.items():
        text = text.replace(word, part)
    return f"k{seed}", TYPES[type], text


def run(source, name, size, blocks, **settings):
    """The inputs are random bytes, and so hold NaNs of all kinds."""
    rng = np.random.default_rng(2)
    arrays = [rng.integers(0, 256, blocks * SIZE * size, np.uint8) for _ in "xyz"] + [np.zeros(64 * blocks, np.uint8)]
    memory = [Allocation(name, each, name == "y") for name, each in zip("xyzc", arrays, strict=True)]
    machine = launch(source, name, memory, blocks, Settings(**settings))
    tags = [bytes(each.tag_bytes or b"") for each in machine.allocations]
    writers = []
    for each in machine.allocations:
        numbers, table = machine.history.gm[each].last_writers(np.arange(each.size))
        writers.append([number >= 0 and (table[number][0].block, table[number][1]) for number in numbers.tolist()])
    return machine, (machine.findings, machine.completed), ([each.tobytes() for each in arrays], tags, writers)


@pytest.mark.parametrize("batch", SETS)
def test_random_scalar_loops(tmp_path, batch):
    kernels = [random_kernel(1000 * batch + number) for number in range(36)]
    source = load_source(tmp_path, PRELUDE + "".join(text for _, _, text in kernels), arch="dav-3510")
    engaged, rules = 0, set()
    for number, (name, size, text) in enumerate(kernels):
        options = {"blocks": 1 + number % 2, "auto_sync": number % 3 > 0, "keep_going": number % 4 > 0}
        machine, verdict, memory = run(source, name, size, **options)
        reference, its_verdict, its_memory = run(source, name, size, reference=True, **options)
        assert verdict == its_verdict, text
        assert [ours == theirs for ours, theirs in zip(memory, its_memory, strict=True)] == [True] * 3, text
        assert not reference.accesses_through_windows
        engaged += machine.accesses_through_windows > TURNS
        rules.update(finding.rule for finding in machine.findings)
    assert engaged >= 0.6 * len(kernels)
    assert rules >= {"pipe-race", "core-race", "uninitialized", "out-of-bounds"}
    assert not rules & {"compile-error", "unsupported"}
