"""A repeated call is replayed only when it would do the same again."""

import gc
import weakref

import numpy as np
import pytest

import ascinterp
from ascinterp.frontend import Options, Source
from ascinterp.interpreter.arguments import Allocation
from ascinterp.interpreter.launch import launch
from ascinterp.interpreter.vf import calls
from ascinterp.machine.events import Observer
from ascinterp.machine.machine import Settings

SOURCE = """
#include "kernel_operator.h"
using namespace AscendC;
constexpr uint32_t TILE = 256, TILES = 12;

struct Tiles {
    TPipe pipe;
    TQue<TPosition::VECIN, 2> in;
    TQue<TPosition::VECOUT, 2> out;
    GlobalTensor<float> xGm, yGm;
    LocalTensor<float> x, y;
    uint32_t tile = 0, left = 0;
    struct { float scale; } settings = {1};

    template <typename Body> __aicore__ void Each(__gm__ float* from, __gm__ float* to, Body body)
    {
        xGm.SetGlobalBuffer(from + GetBlockIdx() * TILE * TILES);
        yGm.SetGlobalBuffer(to + GetBlockIdx() * TILE * TILES);
        pipe.InitBuffer(in, 2, TILE * 4);
        pipe.InitBuffer(out, 2, TILE * 4);
        for (tile = 0; tile < TILES; ++tile) {
            x = in.AllocTensor<float>();
            DataCopy(x, xGm[tile * TILE], TILE);
            in.EnQue(x);
            x = in.DeQue<float>();
            y = out.AllocTensor<float>();
            body((__ubuf__ float*)y.GetPhyAddr(), (__ubuf__ float*)x.GetPhyAddr());
            out.EnQue(y);
            in.FreeTensor(x);
            y = out.DeQue<float>();
            DataCopy(yGm[tile * TILE], y, TILE);
            out.FreeTensor(y);
        }
    }

    __aicore__ void Scale(__ubuf__ float*& end)
    {
        __VEC_SCOPE__ {
            Reg::RegTensor<float> v;
            Reg::MaskReg all = Reg::CreateMask<float>();
            for (uint16_t i = 0; i < 4; ++i) {
                Reg::MaskReg live = Reg::UpdateMask<float>(left);
                Reg::LoadAlign(v, (__ubuf__ float*)x.GetPhyAddr() + i * 64);
                Reg::Muls(v, v, settings.scale, live);
                Reg::StoreAlign<float, Reg::PostLiteral::POST_MODE_UPDATE>(end, v, 64, all);
            }
        }
    }
};

__simd_callee__ inline void Shift(Reg::RegTensor<float>& v, float by, Reg::MaskReg& mask) { Reg::Adds(v, v, by, mask); }

__simd_vf__ inline void AddVf(__ubuf__ float* y, __ubuf__ float* x, float by, uint16_t loops)
{
    Reg::RegTensor<float> v;
    Reg::MaskReg all = Reg::CreateMask<float>();
    for (uint16_t i = 0; i < loops; ++i) {
        Reg::LoadAlign(v, x + i * 64);
        Shift(v, by, all);
        Reg::StoreAlign(y + i * 64, v, all);
    }
}

__simd_vf__ inline void AddFirstVf(__ubuf__ float* y, __ubuf__ float* x)
{
    Reg::RegTensor<float> v;
    Reg::MaskReg all = Reg::CreateMask<float>();
    for (uint16_t i = 0; i < 4; ++i) {
        Reg::LoadAlign(v, x + i * 64);
        Reg::Adds(v, v, x[0], all);
        Reg::StoreAlign(y + i * 64, v, all);
    }
}

__simd_vf__ inline void AddressVf(__ubuf__ float* y)
{
    Reg::RegTensor<float> v;
    Reg::MaskReg all = Reg::CreateMask<float>();
    Reg::Duplicate(v, float(uint64_t(y)));
    for (uint16_t i = 0; i < 4; ++i) {
        Reg::StoreAlign(y + i * 64, v, all);
    }
}

__simd_vf__ inline void IdleVf(uint16_t turns) { for (uint16_t i = 0; i < turns; ++i) {} }

__simd_vf__ inline void FillVf(__ubuf__ float* y, float value)
{
    Reg::RegTensor<float> v;
    Reg::MaskReg all = Reg::CreateMask<float>();
    Reg::Duplicate(v, value);
    for (uint16_t i = 0; i < 4; ++i) {
        Reg::StoreAlign(y + i * 64, v, all);
    }
}

template <int WAY> __simd_vf__ inline void BitsVf(__ubuf__ float* y)
{
    union { __ubuf__ float* pointer; uint32_t bits; } shared{y};
    __ubuf__ float* copy = y;
    uint32_t bits = WAY == 0 ? shared.bits : WAY == 1 ? *(uint64_t*)&copy : *(uint16_t*)&copy;
    Reg::RegTensor<float> v;
    Reg::MaskReg all = Reg::CreateMask<float>();
    Reg::Duplicate(v, float(bits));
    for (uint16_t i = 0; i < 4; ++i) {
        Reg::StoreAlign(y + i * 64, v, all);
    }
}

__aicore__ inline float NanOf(uint32_t payload)
{
    uint32_t bits = 0x7f800001 + payload;
    return *(float*)&bits;
}

constexpr Reg::CastTrait NARROW = {
    Reg::RegLayout::ZERO, Reg::SatMode::NO_SAT, Reg::MaskMergeMode::ZEROING, RoundMode::CAST_RINT};

__simd_vf__ inline void OverflowVf(__ubuf__ float* y)
{
    Reg::RegTensor<float> v;
    Reg::RegTensor<half> h;
    Reg::MaskReg all = Reg::CreateMask<half>();
    Reg::Duplicate(v, 1e9f);
    Reg::Cast<half, float, NARROW>(h, v, all);
    Reg::Cast<float, half, NARROW>(v, h, all);
    for (uint16_t i = 0; i < 4; ++i) {
        Reg::StoreAlign(y + i * 64, v, all);
    }
}

#define KERNEL(name, ...) __global__ __vector__ void name(__gm__ float* from, __gm__ float* to) \\
    { Tiles t; t.Each(from, to, [&](__ubuf__ float* y, __ubuf__ float* x) { __VA_ARGS__; }); }

KERNEL(by_tile, asc_vf_call<AddVf>(y, x, float(t.tile + 100 * GetBlockIdx()), 4))
KERNEL(by_first, asc_vf_call<AddFirstVf>(y, x))
KERNEL(by_address, asc_vf_call<AddressVf>(y))
KERNEL(by_union, asc_vf_call<BitsVf<0>>(y))
KERNEL(by_word, asc_vf_call<BitsVf<1>>(y))
KERNEL(by_half_word, asc_vf_call<BitsVf<2>>(y))
KERNEL(by_nan_argument, asc_vf_call<FillVf>(y, NanOf(t.tile)))
KERNEL(by_nan_member,
    t.settings.scale = NanOf(t.tile);
    __VEC_SCOPE__ {
        Reg::RegTensor<float> v;
        Reg::MaskReg all = Reg::CreateMask<float>();
        Reg::Duplicate(v, t.settings.scale);
        for (uint16_t i = 0; i < 4; ++i) Reg::StoreAlign(y + i * 64, v, all);
    })
KERNEL(by_row, for (int r = 3; r >= 0; --r) asc_vf_call<AddVf>(y + r * 64, x + r * 64, float(r), 1))
KERNEL(by_mode, SetCtrlSpr<48, 48>(0); SetCtrlSpr<60, 60>(t.tile / 4 % 2); asc_vf_call<OverflowVf>(y))
KERNEL(late_overrun, asc_vf_call<AddVf>(y, x + (t.tile == 11) * 8, 1.0f, 4))
KERNEL(late_free, if (t.tile == 11) t.in.FreeTensor(t.x); asc_vf_call<AddVf>(y, x, 1.0f, 4))
KERNEL(late_garbage,
    if (t.tile == 11) Adds(t.x, LocalTensor<float>(TPosition::VECCALC, 65536, 8), 1.0f, 8);
    asc_vf_call<AddVf>(y, x, 1.0f, 4))
KERNEL(many_calls, asc_vf_call<AddVf>(y, x, 1.0f, 4); asc_vf_call<IdleVf>(2000))
KERNEL(twice, asc_vf_call<AddVf>(y, x, 1.0f, 4))
KERNEL(by_member,
    t.settings.scale = t.tile < 6 ? 0.0f : t.tile < 10 ? -0.0f : 2;
    t.left = 250;
    __ubuf__ float* end = y;
    t.Scale(end);
    assert(t.left == 0 && end == y + TILE))
"""
X = np.random.default_rng(0).random((3, 12, 256), np.float32) + 1


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("replay") / "tiles.asc"
    path.write_text(SOURCE)
    return path


@pytest.fixture(scope="module")
def program(path):
    return ascinterp.load(path)


@pytest.fixture
def recordings(monkeypatch):
    made, record = [], calls._record
    monkeypatch.setattr(calls, "_record", lambda *arguments: made.append(arguments[1].name) or record(*arguments))
    return made


def run(program, kernel, **options):
    y = np.zeros_like(X)
    assert program.launch(kernel, X, y, blocks=3, **options).findings == []
    return y


def test_a_scalar_operand_does_not_call_for_a_new_trace(program, recordings):
    shifts = np.arange(12, dtype=np.float32)[:, None] + np.float32([0, 100, 200])[:, None, None]
    np.testing.assert_array_equal(run(program, "by_tile"), X + shifts)
    assert len(recordings) == 1  # it serves both halves of the double buffer, on every core


def test_a_scope_depends_on_the_members_that_it_reads_and_repeats_its_writes(program, recordings):
    expected = X * np.float32([0.0] * 6 + [-0.0] * 4 + [2] * 2)[:, None]
    expected[..., 250:] = 0
    assert run(program, "by_member").tobytes() == expected.tobytes()
    assert len(recordings) == 3


@pytest.mark.parametrize("reference", [False, True])
def test_a_scalar_read_of_ub_is_fresh_and_belongs_to_v(program, reference):
    np.testing.assert_array_equal(run(program, "by_first", reference=reference, auto_sync=False), X + X[..., :1])


def test_a_trace_that_uses_an_address_as_a_number_is_not_moved(program):
    y = run(program, "by_address")
    assert len(np.unique(y)) == 2
    np.testing.assert_array_equal(y, run(program, "by_address", reference=True))


def test_rows_share_a_trace(program, recordings):
    np.testing.assert_array_equal(run(program, "by_row"), X + np.arange(4, dtype=np.float32).repeat(64))
    assert len(recordings) <= 4  # a trace only moves up, and the rows go down


def test_the_saturation_mode_is_part_of_the_key(program):
    np.testing.assert_array_equal(run(program, "by_mode")[0, :, 0], [np.inf] * 4 + [65504] * 4 + [np.inf] * 4)


@pytest.mark.parametrize(("kernel", "rule"), [("late_overrun", "out-of-bounds"), ("late_free", "use-after-free")])
def test_buffers_are_checked_on_every_call(program, kernel, rule):
    (finding,) = program.launch(kernel, X, np.zeros_like(X), check=False).findings
    assert finding.rule == rule
    assert "LoadAlign" in SOURCE.splitlines()[finding.line - 1]


def test_a_replay_notices_that_its_input_has_become_undefined_on_every_launch(program):
    for _ in range(2):
        (finding,) = program.launch("late_garbage", X, np.zeros_like(X), check=False).findings
        assert finding.rule == "uninitialized"


def test_a_clean_launch_leaves_its_plans_to_the_next_but_not_its_arrays(program, recordings):
    first = np.zeros_like(X)
    program.launch("twice", -X, first, blocks=3)
    np.testing.assert_array_equal(run(program, "twice"), X + 1)
    assert len(recordings) == 1
    gone = weakref.ref(first)
    del first
    gc.collect()
    assert gone() is None


def launch_by_tile(path, **options):
    arguments = [Allocation(name, X.copy().reshape(-1).view(np.uint8)) for name in ("from", "to")]
    assert launch(Source(str(path), Options()), "by_tile", arguments, 1, **options).findings == []


def test_an_observer_hears_of_every_instruction_of_every_call(path):
    heard = []

    class Listener(Observer):
        def on_vector_function(self, pipe, name, instructions):
            heard.append((name, instructions))

    launch_by_tile(path, observers=[Listener()])
    assert [name for name, _ in heard] == ["AddVf"] * 12
    _, *loop = heard[-1][1]
    assert [(each.opcode.name, each.opcode.unit, each.moved) for each in loop] == [
        ("LoadAlign", "load", 256),
        ("Adds", "compute", 0),
        ("StoreAlign", "store", 256),
    ] * 4
    assert loop[0].writes[0] == loop[1].reads[0] == loop[2].reads[0]


def test_a_watched_line_shows_its_registers(path):
    line = next(number for number, text in enumerate(SOURCE.splitlines(), 1) if "Reg::Adds(v, v, by, mask)" in text)
    printed = []
    launch_by_tile(path, settings=Settings(watch=frozenset({(str(path), line)}), print=printed.append))
    fifth = printed[4]  # the first register of the second tile, to which 1 is added
    assert f"v (after) = float32[64] [{X[0, 1, 0] + 1:.5f}" in fifth
    assert f"v         = float32[64] [{X[0, 1, 0]:.5f}" in fifth
    assert "ran 48 times" in printed[-1]


@pytest.mark.parametrize("kernel", ["by_union", "by_word", "by_half_word"])
def test_the_bits_of_a_pointer_are_not_replayed_at_another_address(program, kernel):
    np.testing.assert_array_equal(run(program, kernel), run(program, "by_address", reference=True))


@pytest.mark.parametrize("kernel", ["by_nan_argument", "by_nan_member"])
def test_nans_with_other_payloads_are_other_inputs(program, kernel):
    payloads = run(program, kernel).view(np.uint32) - 0x7F800001
    np.testing.assert_array_equal(payloads, np.broadcast_to(np.arange(12)[:, None], X.shape))


@pytest.mark.parametrize("reference", [False, True])
def test_both_executors_count_the_same_steps(program, reference):
    np.testing.assert_array_equal(run(program, "many_calls", max_steps=1000, reference=reference), X + 1)
