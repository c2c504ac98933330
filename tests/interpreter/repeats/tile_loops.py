"""Writes random tile loops. Each kernel takes `when`, the turn at which its fault, if it has one, first appears."""

import random
from typing import NamedTuple

TILE = 128  # floats
SLOT = 2 * TILE  # floats of GM for each turn
NOTES = 16  # numbers for each block

PRELUDE = f"""
#include "kernel_operator.h"
using namespace AscendC;
constexpr uint32_t TILE = {TILE}, SLOT = {SLOT};
using Local = LocalTensor<float>;
__aicore__ inline __ubuf__ float* Raw(const Local& tensor) {{ return (__ubuf__ float*)tensor.GetPhyAddr(); }}

__simd_vf__ inline void Curve(__ubuf__ float* y, __ubuf__ float* x, uint32_t count, float factor)
{{
    Reg::RegTensor<float> value, term;
    for (uint16_t i = 0; i < TILE / 64; ++i) {{
        Reg::MaskReg mask = Reg::UpdateMask<float>(count);
        Reg::LoadAlign(value, x + i * 64);
        Reg::Muls(term, value, factor, mask);
        Reg::Exp(term, term, mask);
        Reg::Div(value, value, term, mask);
        Reg::StoreAlign(y + i * 64, value, mask);
    }}
}}

__simd_vf__ inline void Centre(__ubuf__ float* y, __ubuf__ float* x, uint32_t count)
{{
    Reg::MaskReg all = Reg::CreateMask<float, Reg::MaskPattern::ALL>();
    Reg::RegTensor<float> value, sum, first;
    uint32_t left = count;
    Reg::Duplicate(sum, 0.0f);
    for (uint16_t i = 0; i < TILE / 64; ++i) {{
        Reg::MaskReg mask = Reg::UpdateMask<float>(left);
        Reg::LoadAlign(value, x + i * 64);
        Reg::Abs(value, value, mask);
        Reg::Add(sum, sum, value, all);
    }}
    Reg::Reduce<Reg::ReduceType::SUM>(first, sum, all);
    Reg::Duplicate(sum, first, all);
    for (uint16_t i = 0; i < TILE / 64; ++i) {{
        Reg::MaskReg mask = Reg::UpdateMask<float>(count);
        Reg::LoadAlign(value, x + i * 64);
        Reg::Sub(value, value, sum, mask);
        Reg::StoreAlign(y + i * 64, value, mask);
    }}
}}
"""

# Each leaves `count` results in `out`. All can be done in bulk.
FIRST_STEPS = [
    "Adds(out, in, 1.5f, count);",
    "Mul(out, in, in, count);",
    "Sub(out, in, table, count);",
    "Duplicate(out, 2.0f, count); PipeBarrier<PIPE_V>(); Div(out, in, out, count);",
    "asc_vf_call<Curve>(Raw(out), Raw(in), count, 0.25f);",
    "asc_vf_call<Centre>(Raw(out), Raw(in), count);",
    "Add(total, total, in, count); PipeBarrier<PIPE_V>(); Muls(out, total, 0.5f, count);",
    """__ubuf__ float *to = Raw(out), *from = Raw(in);
    uint32_t left = count;
    __VEC_SCOPE__ {
        Reg::RegTensor<float> value;
        for (uint16_t r = 0; r < TILE / 64; ++r) {
            Reg::MaskReg mask = Reg::UpdateMask<float>(left);
            Reg::LoadAlign(value, from + r * 64);
            Reg::Adds(value, value, bias, mask);
            Reg::StoreAlign(to + r * 64, value, mask);
        }
    }
    seen += left + 1;""",
]
LATER_STEPS = [
    "Abs(out, out, count);",
    "Max(out, out, in, count);",
    "Axpy(out, in, 0.75f, count);",
    "Cast(narrow, out, RoundMode::CAST_RINT, count); PipeBarrier<PIPE_V>();"
    "Cast(out, narrow, RoundMode::CAST_NONE, count);",
    "Muls(out, out, 3.0f, 20, 1, UnaryRepeatParams(1, 1, 8, 8));",
    "Add(out, out, table, 8, 2, BinaryRepeatParams(1, 1, 1, 2, 2, 0));",
    "uint64_t bits[2] = {0x5055, 0}; Adds(out, out, 1.0f, bits, 1, UnaryRepeatParams(1, 1, 8, 8));",
    "Tanh(out, in, scratch, count);",
    "Compare(flags, out, table, CMPMODE::LT, 64); PipeBarrier<PIPE_V>();"
    "Select(out, flags, in, table, SELMODE::VSEL_TENSOR_TENSOR_MODE, 64);",
    "WholeReduceSum(out, in, 64, 1, 1, 1, 8);",
    "BlockReduceMax(out, in, 1, 64, 1, 1, 8);",
    "Brcb(out, in, 1, BrcbRepeatParams(1, 8));",
    "uint32_t wide[] = {8, 8}, thin[] = {8, 1}; Broadcast<float, 2, 1>(out, in, wide, thin, scratch);",
    "if (i % 2) { Adds(out, out, 1.0f, count); }",
    "odd = !odd; if (odd) { seen += 3; }",
    "seen += 2; last = i * i % 11;",
    "for (int k = 0; k < 3; ++k) { Muls(out, out, 1.25f, count); PipeBarrier<PIPE_V>(); }",
    "if (i == when) { Muls(out, out, -1.0f, count); }",
    "if (i == when) { bias = 7.0f; }",
    "Adds(out, out, float(int(i / when)), count);",
    "Muls(out, out, i < when ? 2.0f : 4.0f, count);",
]
# With one of these, turns differ all the time.
UNSTEADY_STEPS = [
    "Adds(out, out, float(int(i)), count);",
    "bias += 1.0f;",
    "seen = seen * 3 + 1; seen += i;",
    "if (xGm.GetValue(i) > 0) { Abs(out, out, count); }",
    "Adds(out[i % 11 * 8], out[i % 11 * 8], 1.0f, 8);",
]

# The number of a block's tile `i` among all tiles.
PLACES = [
    "block * turns + i",
    "i * blocks + block",
    "block * turns + (turns - 1 - i)",
    "block * turns + i * 7 % turns",
    "(i / 5 * blocks + block) * 5 + i % 5",
]

COPIES = {
    "count": ("DataCopy(in, from, count);", "DataCopy(to, out, count);"),
    "padded": (
        "DataCopyPad(in, from, DataCopyExtParams(1, count * 4, 0, 0, 0), DataCopyPadExtParams<float>());",
        "DataCopyPad(to, out, DataCopyExtParams(1, count * 4, 0, 0, 0));",
    ),
    "rows": (
        "DataCopy(in, from, DataCopyParams(count / 32, 4, 2, 0));",
        "DataCopy(to, out, DataCopyParams(count / 32, 4, 0, 3));",
    ),
}

_QUEUED_IN = "{ Local in = inQueue.AllocTensor<float>(); Load(in, TURN); inQueue.EnQue(in); }"
_QUEUED_REST = """{
    Local in = inQueue.DeQue<float>(), out = outQueue.AllocTensor<float>();
    Compute(out, in, i);
    outQueue.EnQue(out);
    SYNC inQueue.FreeTensor(in);
    out = outQueue.DeQue<float>();
    kept = out;
    Store(out, i);
    SYNC outQueue.FreeTensor(out);
}"""
_OWN = "uint32_t side = i % BUFFERS; Local in = ins[side * TILE], out = outs[side * TILE]; kept = out;"
# What comes before the loop, in each turn, and after it. A fault may leave out a statement that follows SYNC.
ORDERS = {
    "queues": ("", _QUEUED_IN.replace("TURN", "i") + _QUEUED_REST, ""),
    "prefetch": (
        _QUEUED_IN.replace("TURN", "0"),
        "if (i + 1 < turns) " + _QUEUED_IN.replace("TURN", "i + 1") + _QUEUED_REST,
        "",
    ),
    "flags": (
        "for (int k = 0; k < BUFFERS; ++k) { SetFlag<HardEvent::V_MTE2>(k); SetFlag<HardEvent::MTE3_V>(k); }",
        _OWN
        + """
        SYNC WaitFlag<HardEvent::V_MTE2>(side);
        Load(in, i);
        SYNC SetFlag<HardEvent::MTE2_V>(side);
        SYNC WaitFlag<HardEvent::MTE2_V>(side);
        SYNC WaitFlag<HardEvent::MTE3_V>(side);
        Compute(out, in, i);
        SYNC SetFlag<HardEvent::V_MTE2>(side);
        SetFlag<HardEvent::V_MTE3>(side);
        SYNC WaitFlag<HardEvent::V_MTE3>(side);
        Store(out, i);
        SetFlag<HardEvent::MTE3_V>(side);""",
        "for (int k = 0; k < BUFFERS; ++k) { WaitFlag<HardEvent::V_MTE2>(k); WaitFlag<HardEvent::MTE3_V>(k); }",
    ),
    "mutexes": (
        "",
        _OWN
        + """
        SYNC Mutex::Lock<PIPE_MTE2>(20 + side);
        Load(in, i);
        Mutex::Unlock<PIPE_MTE2>(20 + side);
        Mutex::Lock<PIPE_V>(20 + side);
        Mutex::Lock<PIPE_V>(24 + side);
        Compute(out, in, i);
        SYNC Mutex::Unlock<PIPE_V>(20 + side);
        Mutex::Unlock<PIPE_V>(24 + side);
        Mutex::Lock<PIPE_MTE3>(24 + side);
        Store(out, i);
        Mutex::Unlock<PIPE_MTE3>(24 + side);""",
        "",
    ),
    "barriers": (
        "",
        _OWN
        + """
        Load(in, i);
        SYNC PipeBarrier<PIPE_ALL>();
        Compute(out, in, i);
        SYNC PipeBarrier<PIPE_ALL>();
        Store(out, i);""",
        "",
    ),
}

LOOPS = [
    "for (uint32_t i = 0; i < turns; ++i) { TURN }",
    "uint32_t i = 0; do { TURN } while (++i != turns);",
    "for (uint32_t i = 0;; ++i) { if (i == turns) { return; } TURN }",
    "for (uint32_t row = 0; row < turns / 3; ++row) { for (uint32_t i = row * 3; i < row * 3 + 3; ++i) { TURN } }",
    "for (uint32_t row = 0; row < 2; ++row) { for (uint32_t i = row * turns / 2; i < (row + 1) * turns / 2; ++i) "
    "{ TURN } }",
]

# Where each goes: in Load or Store once `at` is known, or at the start of Compute.
FAULTS = [
    ("load", "at += i < when ? 0 : 1 << 20;"),
    ("load", "at += (turns - when) * SLOT * blocks;"),
    ("load", "at += i / when * 1000000;"),
    ("load", "at += 0 / (when - i);"),
    ("load", "uint16_t near = 65535 - when + i; at += (near - near / 8 * 8) / 8 * 8 + near / 8192 * 8;"),
    ("load", "uint32_t far = (i + 4096 - when) * 1048576u; at += far / 0x20000000 * 8;"),
    ("load", "source = i < when ? xGm : yGm;"),
    ("load", "source = yGm; at = (at + turns / 2 * SLOT) % (turns * blocks * SLOT);"),
    ("load", "source = blankGm;"),
    ("load", "count += i == when ? 64 : 0;"),
    ("load", "count -= i == when ? 32 : 0;"),
    ("store", "at += (turns - when) * SLOT;"),
    ("store", "at -= i < when ? 0 : SLOT;"),
    ("store", "at -= i / when * 9 * SLOT;"),
    ("store", "at = (block * turns + i % when) * SLOT;"),
    ("store", "at = i < when ? at : i * SLOT;"),
    ("store", "at = (block * turns + i) * SLOT - i * i / (when * when) * (SLOT - 64);"),
    ("store", "at = (block * turns + i) * 64;"),
    ("store", "target = yGm[i / when * 3].ReinterpretCast<uint8_t>()[i / when].ReinterpretCast<float>();"),
    ("store", "if (i == when) { SetAtomicAdd<float>(); }"),
    ("compute", "if (i == when) { return; }"),
    ("compute", "if (i == when) { Adds(kept, kept, 1.0f, 8); }"),
    ("compute", "if (i % 4 == 0) { pipe.AllocEventID<HardEvent::S_V>(); }"),
    ("compute", "Adds(spare[i * 8], table, 1.0f, 8);"),
    ("compute", "if (i % 2 == 0) { deep.EnQue(deep.AllocTensor<float>()); }"),
    ("compute", "if (i >= when) { SetFlag<HardEvent::V_S>(5); }"),
    ("compute", "float little[40] = {}; little[i + 40 - when] = 1;"),
    ("sync", "if (i != when)"),
    ("sync", "if (i < when)"),
    ("sync", "if (false)"),
]

# Each may race with what the loop did, and then its finding tells exactly what the history holds.
AFTERWARDS = [
    "DataCopy(spare, yGm[Place(when) * SLOT], 8);",
    "DataCopy(spare, yGm[Place(turns - 3) * SLOT], 8);",
    "DataCopy(spare, yGm[Place(turns - 6) * SLOT], 8);",
    "DataCopy(xGm[Place(when) * SLOT], table, 8);",
    "DataCopy(yGm[Place(when) * SLOT], table, 8);",
    "DataCopy(spare, yGm[(when + 3) * SLOT], 8);",
    "DataCopy(outs, xGm, 8 * TILE);",
    "DataCopy(blankGm[block * 4 * TILE], ins, TILE);",
    "Duplicate(outs, 9.0f, 4 * TILE);",
    "seen += yGm.GetValue(Place(when) * SLOT) > 0;",
]

_KERNEL = """
class NAME_Op {
public:
    static constexpr int BUFFERS = $buffers;
    __aicore__ inline void Init(__gm__ float* x, __gm__ float* y, __gm__ float* blank, uint32_t n, uint32_t at)
    {
        block = GetBlockIdx(), blocks = GetBlockNum(), turns = n, when = at;
        xGm.SetGlobalBuffer(x), yGm.SetGlobalBuffer(y), blankGm.SetGlobalBuffer(blank);
        next = x + block * turns * SLOT;
        pipe.InitBuffer(inQueue, BUFFERS + $ahead, TILE * 4);
        pipe.InitBuffer(outQueue, BUFFERS, TILE * 4);
        pipe.InitBuffer(deep, 9, 32);
        pipe.InitBuffer(own, 12 * TILE * 4);
        pipe.InitBuffer(small, TILE * 4);
        pipe.InitBuffer(large, 8192);
        scratch = large.Get<uint8_t>(), flags = own.Get<uint8_t>()[11 * TILE * 4];
        outs = own.Get<float>(), ins = outs[4 * TILE], table = outs[8 * TILE], total = outs[9 * TILE];
        narrow = outs[10 * TILE].ReinterpretCast<half>(), spare = small.Get<float>(), kept = spare;
        CreateVecIndex(table, 1.0f, TILE);
        Duplicate(total, 0.0f, TILE);
        PipeBarrier<PIPE_ALL>();
    }
    __aicore__ inline uint64_t Place(uint32_t i) { return $place; }
    __aicore__ inline uint32_t Count(uint32_t i) { return $count; }
    __aicore__ inline void Load(const Local& in, uint32_t i)
    {
        uint64_t at = Place(i) * SLOT;
        uint32_t count = Count(i);
        GlobalTensor<float> source = xGm;
        $reach
        $load
        GlobalTensor<float> from = source[at];
        $copy_in
    }
    __aicore__ inline void Compute(const Local& out, const Local& in, uint32_t i)
    {
        uint32_t count = Count(i);
        $compute
        $steps
    }
    __aicore__ inline void Store(const Local& out, uint32_t i)
    {
        uint64_t at = Place(i) * SLOT;
        uint32_t count = Count(i);
        GlobalTensor<float> target = $target;
        $store
        GlobalTensor<float> to = target[at];
        $copy_out
    }
    __aicore__ inline void Loop()
    {
        $loop
    }
    __aicore__ inline void Run(__gm__ int64_t* notes)
    {
        $before
        Loop();
        $afterwards
        $after
        notes[0] = seen, notes[1] = last, notes[2] = odd, notes[3] = bias, notes[4] = GetSystemCycle();
        notes[5] = (uint64_t)next;
    }

private:
    TPipe pipe;
    TQue<TPosition::VECIN, 2> inQueue;
    TQue<TPosition::VECOUT, 1> outQueue;
    TQue<TPosition::VECIN, 16> deep;
    TBuf<TPosition::VECCALC> own, small, large;
    GlobalTensor<float> xGm, yGm, blankGm;
    Local ins, outs, table, total, spare, kept;
    LocalTensor<half> narrow;
    LocalTensor<uint8_t> scratch, flags;
    __gm__ float* next;
    uint32_t block, blocks, turns, when, seen = 0, last = 0;
    float bias = 0.5f;
    bool odd = false;
};

__global__ __vector__ void NAME(__gm__ float* x, __gm__ float* y, __gm__ float* blank, __gm__ int64_t* notes,
                                uint32_t turns, uint32_t when)
{
    NAME_Op op;
    op.Init(x, y, blank, turns, when);
    op.Run(notes + GetBlockIdx() * $notes);
}
"""


class TileKernel(NamedTuple):
    name: str
    text: str
    is_steady: bool  # most of its turns before `when` can be done in bulk
    is_correct: bool


def random_kernel(seed, fault=None, arch="dav-3510"):
    """`fault` is an entry of FAULTS."""
    rng, has_registers = random.Random(seed), arch == "dav-3510"
    order = rng.choice([name for name in ORDERS if has_registers or name != "mutexes"])
    before, turn, after = ORDERS[order]
    where, mistake = fault or ("", "")
    pieces = turn.split("SYNC")
    pieces[rng.randrange(len(pieces) - 1)] += mistake if where == "sync" else ""
    steps = [rng.choice([each for each in FIRST_STEPS if has_registers or "Raw" not in each])]
    steps += rng.sample(LATER_STEPS, rng.randrange(3 if fault else 5))
    is_steady = bool(fault) or rng.random() < 0.8
    steps += [] if is_steady else [rng.choice(UNSTEADY_STEPS)]
    copy, place = rng.choice(list(COPIES)), rng.choice(PLACES)
    full = rng.choice(["TILE", "TILE - 3"]) if copy == "padded" else "TILE"
    is_in_place = is_steady and not fault and rng.random() < 0.2
    moves_pointer = place == PLACES[0] and rng.random() < 0.7
    afterwards = rng.choice(AFTERWARDS) if not fault and rng.random() < 0.6 else ""
    parts = {
        "buffers": rng.choice([1, 2] if fault else [1, 2, 2, 3]),
        "ahead": int(order == "prefetch"),
        "place": place,
        "count": rng.choice([full, f"i + 1 < turns ? {full} : 96"]),
        "reach": "source.SetGlobalBuffer(next); next += SLOT; at = 0;" if moves_pointer else "",
        "copy_in": COPIES[copy][0],
        "copy_out": COPIES[copy][1],
        "steps": "\nPipeBarrier<PIPE_V>();\n".join(f"{{ {step} }}" for step in steps),
        "target": "xGm" if is_in_place else "yGm",
        "loop": rng.choice(LOOPS[:3] if fault else LOOPS).replace("TURN", "".join(pieces)),
        "before": before,
        "afterwards": afterwards,
        "after": after,
        "notes": NOTES,
        **{each: mistake if each == where else "" for each in ("load", "store", "compute")},
    }
    text = _KERNEL.replace("NAME", f"k{seed}")
    for key, part in parts.items():
        text = text.replace(f"${key}", str(part))
    return TileKernel(f"k{seed}", text, is_steady, not fault and not afterwards)
