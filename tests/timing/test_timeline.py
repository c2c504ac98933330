"""Counts and the timeline of whole kernels."""

from pathlib import Path

import pytest
from profile_support import PRELUDE, TILED, by_name, line_of, profile, tiled_flags, write

from ascinterp.timing import tracks
from ascinterp.timing.parameters import PARAMETERS

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def tiled(tmp_path_factory):
    return write(tmp_path_factory.mktemp("tiled"), TILED)


def kernel(result):
    [only] = result["breakdown"]["kernels"]
    return only


def test_counts_are_exact_and_compare_tensor_calls_with_registers(tiled):
    registers = 8 * 8192 // 64
    calls, fused = (profile(tiled, *tiled_flags(), "--blocks", 2, *more) for more in ((), ("-DREGISTERS",)))

    def counts(result):
        return {vf["name"]: (vf["calls"], vf["exec"], vf["loads"], vf["stores"]) for vf in result["profile"]["vfs"]}

    assert counts(calls) == dict.fromkeys(("Muls", "Adds"), (8, registers, registers, registers))
    assert counts(fused) == {"Affine": (8, 2 * registers, registers, registers)}
    [affine] = fused["profile"]["vfs"]
    assert list(fused["profile"]) == ["cycles", "vfs"]
    assert list(affine) == ["name", "calls", "exec", "loads", "stores", "cycles", "ipc"]
    assert affine["ipc"] == pytest.approx(affine["exec"] / affine["cycles"], abs=1e-3)
    assert affine["cycles"] < sum(vf["cycles"] for vf in calls["profile"]["vfs"])

    size = registers * 256
    moved = {pipe["name"]: pipe["bytes"] for pipe in kernel(fused)["pipes"]}
    assert moved == {"S": 0, "V": 2 * size, "MTE2": size, "MTE3": size}
    lines = {line["line"]: line for line in fused["breakdown"]["lines"]}
    assert lines[line_of(TILED, "LoadAlign")]["register_bytes"] == size
    assert lines[line_of(TILED, "Reg::Muls")]["exec"] == registers
    assert lines[line_of(TILED, "DataCopy(xLocal")]["copied_bytes"] == size


def test_the_narrow_side_of_a_cast_moves_half_a_register(tmp_path):
    body = "LocalTensor<float> x(TPosition::VECCALC, 0, 640); LocalTensor<half> y(TPosition::VECCALC, 4096, 640);"
    text = f"{PRELUDE}__global__ __vector__ void k() {{ {body} Cast(y, x, RoundMode::CAST_RINT, 640); }}"
    [cast] = profile(write(tmp_path, text))["breakdown"]["vfs"]
    assert cast["register_bytes"] == 640 * (4 + 2)


@pytest.mark.parametrize(("count", "published"), [(4096, 97), (21760, 378)])
def test_an_add_takes_the_time_that_the_sdk_measured(tmp_path, count, published):
    """One tile of `add_high_performance`."""
    x, y, z = (f"LocalTensor<half>(TPosition::VECCALC, {place * 2 * count}, {count})" for place in range(3))
    text = f"{PRELUDE}__global__ __vector__ void k() {{ Add({z}, {x}, {y}, {count}); }}"
    assert profile(write(tmp_path, text))["profile"]["vfs"][0]["cycles"] == pytest.approx(published, rel=0.05)


def test_the_executor_makes_no_difference(tiled):
    fast, reference = (profile(tiled, *tiled_flags(3, 512), "-DREGISTERS", *more) for more in ((), ("--reference",)))
    assert (fast["profile"], fast["breakdown"]) == (reference["profile"], reference["breakdown"])


def test_double_buffering_beats_single(tiled):
    single, double = (profile(tiled, *tiled_flags(16, depth=depth)) for depth in (1, 2))
    for name, vf in by_name(single["profile"]["vfs"]).items():
        assert by_name(double["profile"]["vfs"])[name]["cycles"] == pytest.approx(vf["cycles"], rel=0.05)
    assert double["profile"]["cycles"] < 0.7 * single["profile"]["cycles"]
    assert kernel(single)["bound"] == "MTE2"
    stall = by_name(kernel(single)["pipes"])["MTE2"]["stalls"][0]
    assert (stall["line"], stall["sender"]) == (line_of(TILED, "in.AllocTensor"), "V")
    assert "double-buffer" in kernel(single)["reasons"][0]["advice"]
    assert "double-buffer" not in kernel(double)["reasons"][0]["advice"]


def test_a_barrier_on_all_pipes_leaves_nothing_to_overlap(tiled):
    drained = kernel(profile(tiled, *tiled_flags(), "-DDRAIN"))
    assert sum(pipe["busy"] for pipe in drained["pipes"] if pipe["name"] != "S") == pytest.approx(1, abs=0.03)
    assert f"kernel.asc:{line_of(TILED, 'PIPE_ALL')}" in drained["reasons"][0]["text"]


def test_cores_share_the_bandwidth_of_gm(tiled):
    result = profile(tiled, *tiled_flags(256), "--blocks", 64)
    seconds = 2 * 256 * 8192 * 4 / 1.6e12
    assert result["profile"]["cycles"] == pytest.approx(seconds * 1.65e9, rel=0.1)
    assert kernel(result)["reasons"][0]["limit"] == "GM bandwidth"


SPIN = (
    PRELUDE
    + """
__global__ __vector__ void spin()
{
    LocalTensor<float> t(TPosition::VECCALC, 0, 16384);
    for (int round = 0; round < 2; ++round) {
#ifdef UNEVEN
        if (GetBlockIdx() == round)
#endif
        for (int i = 0; i < 8; ++i) {
            Duplicate(t, 1.0f, 16384);
#ifdef READS
            t.GetValue(0);
#endif
        }
#ifdef MEETS
        SyncAll<true>();
#endif
    }
}
"""
)


def test_blocks_wait_for_a_free_core(tmp_path):
    one, full, over = (profile(write(tmp_path, SPIN), "--blocks", n)["profile"]["cycles"] for n in (1, 64, 65))
    assert (full, over) == (one, 2 * one)


def test_a_barrier_between_cores_adds_up_their_slowest_parts(tmp_path):
    free, met = (profile(write(tmp_path, SPIN), "--blocks", 2, "-DUNEVEN", *more) for more in ((), ("-DMEETS",)))
    assert 2 <= met["profile"]["cycles"] / free["profile"]["cycles"] < 2.3


def test_a_scalar_read_waits_for_the_vector_pipe(tmp_path):
    stall = by_name(kernel(profile(write(tmp_path, SPIN), "-DREADS"))["pipes"])["S"]["stalls"][0]
    assert (stall["line"], stall["sender"]) == (line_of(SPIN, "GetValue"), "V")
    assert stall["share"] > 0.8


def test_only_a_call_that_is_next_in_line_overlaps_the_one_before(tmp_path):
    queued, drained = (profile(write(tmp_path, SPIN), *more) for more in ((), ("-DREADS",)))
    [alone], [overlapped] = drained["profile"]["vfs"], queued["profile"]["vfs"]
    assert alone["cycles"] - overlapped["cycles"] == 15 * PARAMETERS.call_overlap
    assert sum(line["cycles"] for line in queued["breakdown"]["lines"]) == overlapped["cycles"]


def test_a_launch_that_is_too_long_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(tracks, "MOST_STEPS", 10)
    assert [finding["rule"] for finding in profile(write(tmp_path, SPIN), status=3)["findings"]] == ["limit"]


def test_a_mixed_kernel_has_the_cube_at_its_published_rate():
    m, k, n = 256, 512, 256
    result = profile(
        ROOT / "corpus/epilogues/scale_gelu.toml",
        "--size",
        f"m={m}",
        "--size",
        f"k={k}",
        "--size",
        f"n={n}",
        "--blocks",
        1,
    )
    pipes = by_name(kernel(result)["pipes"])
    assert 1 <= pipes["AIC M"]["busy"] * kernel(result)["cycles"] / (m * k * n / (16 * 32 * 16)) < 1.3  # int8
    assert any(stall["sender"] == "AIC FIX" for name in pipes if "AIV" in name for stall in pipes[name]["stalls"])
    assert "plain Matmul" not in [reason["limit"] for reason in kernel(result)["reasons"]]


def test_plain_matmul_says_what_its_time_leaves_out(tmp_path):
    source = """#include "lib/matmul_intf.h"
    using Matrix = MatmulType<TPosition::GM, CubeFormat::ND, float>;
    __global__ __cube__ void k(__gm__ float* x, __gm__ float* y) {
        TCubeTiling t{};
        t.M = t.N = t.Ka = t.Kb = t.singleCoreM = t.singleCoreN = t.singleCoreK = t.baseM = t.baseN = t.baseK = 32;
        t.usedCoreNum = t.stepM = t.stepN = t.stepKa = t.stepKb = t.depthA1 = t.depthB1 = 1;
        t.dbL0A = t.dbL0B = t.dbL0C = 1;
        TPipe pipe; GlobalTensor<float> a, c; a.SetGlobalBuffer(x); c.SetGlobalBuffer(y);
        MatmulImpl<Matrix, Matrix, Matrix, Matrix> m;
        m.SetSubBlockIdx(0); m.Init(&t, &pipe); m.SetTensorA(a); m.SetTensorB(a); m.IterateAll(c); m.End();
    }"""
    result = profile(
        write(tmp_path, PRELUDE + source), "--arg", "x=float32[1024] normal", "--arg", "y=float32[1024] out"
    )
    assert "plain Matmul" in [reason["limit"] for reason in kernel(result)["reasons"]]


def test_the_manual_lists_every_parameter():
    manual = (ROOT / "docs/results.md").read_text(encoding="utf-8")
    for name, value, origin, _ in PARAMETERS.table():
        assert f"| `{name}` | " + (f"{value:,} | {origin} |" if isinstance(value, int) else "") in manual
