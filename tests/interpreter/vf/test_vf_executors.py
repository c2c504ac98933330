"""Seeded random vector functions give the same bytes and findings on both executors."""

import os
import random
import re

import numpy as np
import pytest
from vf_support import SIZE, Bench

SEEDS = int(os.environ.get("ASCINTERP_RANDOM_VFS", 40))
BENCH = Bench("""
constexpr CastTrait NARROW = {RegLayout::ONE, SatMode::SAT, MaskMergeMode::ZEROING, RoundMode::CAST_RINT};
constexpr CastTrait WIDE = {RegLayout::ZERO, SatMode::UNKNOWN, MaskMergeMode::ZEROING, RoundMode::UNKNOWN};
""")

# R is any register, M any mask, K a mask to write, P an aligned pointer, U any pointer and N a small number.
PLAIN = [
    *["LoadAlign(R, P)"] * 6,
    *["StoreAlign(P, R, M)"] * 5,
    *[
        "Add(R, R, R, M)",
        "Sub(R, R, R, M)",
        "Min(R, R, R, M)",
        "Muls(R, R, 0.5f, M)",
        "Adds(R, R, i, M)",
        "Abs(R, R, M)",
    ],
    *["Add(sum, sum, R, all)", "Max(top, R, top, all)", "Add<float, MaskMergeMode::MERGING>(sum, sum, R, M)"] * 2,
    *["Move(R, sum, M)", "Move(R, top)", "Axpy(R, R, 0.25f, M)", "Duplicate(R, R, M)", "Arange(R, j)"],
    *["K = UpdateMask<float>(left)", "K = CreateMask<float, MaskPattern::M3>()", "Not(K, M, all)", "Or(K, M, M, M)"],
    *["Reduce<Reg::ReduceType::SUM>(R, R, M)", "ReduceDataBlock<Reg::ReduceType::SUM>(R, R, M)"],
    *["Interleave(r0, r1, R, R)", "Select(R, R, R, M)", "Load(R, U)", "Store(U, R, N)"],
    "LoadAlign<float, LoadDist::DIST_BRC_B32>(R, U)",
    "LoadAlign<float, LoadDist::DIST_DINTLV_B32>(r2, r3, P)",
    "LoadAlign<float, UPDATE>(R, walker, 8 * N % 32)",
    "StoreAlign<float, StoreDist::DIST_FIRST_ELEMENT_B32>(U, R, M)",
    "StoreAlign<float, DataCopyMode::DATA_BLOCK_COPY>(P, R, 2, M)",
    "Cast<half, float, NARROW>(h, R, M); Interleave(h, g, h, h); Cast<float, half, WIDE>(R, g, M)",
    *["BARRIER(VEC_STORE, VEC_LOAD)", "BARRIER(VEC_ALL, VEC_ALL)"],
]
FROM_DATA = [
    *["Compare<float, CMPMODE::LT>(K, R, R, M)"] * 4,
    *["Squeeze(R, R, M)", "Gather(R, R, index)", "Gather(R, P, index, M)", "Scatter(P, R, index, M)"],
    "Squeeze<float, Reg::GatherMaskMode::STORE_REG>(r1, R, M); StoreUnAlign(y, r1, u); StoreUnAlignPost(y, u)",
]


def random_body(seed):
    rng = random.Random(seed)
    statements = PLAIN + FROM_DATA * (seed % 2)
    is_careful = seed % 4 < 2  # barriers everywhere, so that no hazard sends the run to the exact path

    def pointer(alignment):
        base = rng.choice(["x", "x", "y", "y", "y"])
        start = rng.choice([0, 0, 64, 8, 512, 1024]) + (rng.randrange(8) if alignment == 1 else 0)
        return f"{base} + {start} + i * {rng.choice([0, 64, 192, 192])} + j * {rng.choice([0, 8, 64, 64])}"

    def statement():
        fill = {
            "R": lambda: f"r{rng.randrange(4)}",
            "M": lambda: rng.choice(["all", "all", "m0", "m1"]),
            "K": lambda: rng.choice(["m0", "m1"]),
            "P": lambda: pointer(8),
            "U": lambda: pointer(1),
            "N": lambda: str(rng.randrange(1, 65)),
        }
        text = re.sub(r"\b[RMKPUN]\b", lambda found: fill[found[0]](), rng.choice(statements))
        return f"{text};{' BARRIER(VEC_ALL, VEC_ALL);' * is_careful}\n"

    def some(most):
        return "".join(statement() for _ in range(rng.randint(1, most)))

    loops = "".join(f"for (uint16_t j = 0; j < {rng.randint(1, 4)}; ++j) {{\n{some(7)}}}\n{some(3)}" for _ in range(2))
    return f"""
        RegTensor<float> r0, r1, r2, r3, sum, top; RegTensor<half> g, h; RegTensor<uint32_t> index; UnalignReg u;
        auto x = AT(float, in, 0); auto y = AT(float, out, 0); auto walker = x;
        uint32_t left = {rng.randrange(300)}, ragged = {rng.randrange(64)}; const uint16_t j = 0;
        MaskReg all = CreateMask<float>(), m0 = UpdateMask<float>(ragged), m1 = all;
        Arange<int32_t, IndexOrder::DECREASE_ORDER>((RegTensor<int32_t>&)index, 2);
        Duplicate(sum, 0); Duplicate(top, 0); Duplicate(r0, 1); Duplicate(r1, 2); Duplicate(r2, 3);
        {"Duplicate(r3, 4);" * (seed % 5 > 0)}
        for (uint16_t i = 0; i < {rng.randint(1, 4)}; ++i) {{\n{loops}}}
        BARRIER(VEC_ALL, VEC_ALL);
        StoreAlign(y + 1824, sum, all); StoreAlign(y + 1888, top, m0); StoreAlign(y + 1952, r0, m1);
    """


SHIFTS = (0, 96, 96)  # the later calls are replayed where that is possible
KERNELS = [BENCH.add(random_body(seed), shifts=SHIFTS) for seed in range(SEEDS)]
LONG_SUM = BENCH.add("""
    RegTensor<float> v, sum; MaskReg all = CreateMask<float>(); Duplicate(sum, -0.0f);
    for (uint16_t i = 0; i < 320; ++i) { LoadAlign(v, AT(float, in, i % 32 * 256)); Add(sum, sum, v, all); }
    StoreAlign(AT(float, out, 0), sum, all);
""")


@pytest.mark.parametrize("seed", range(SEEDS))
def test_executors_agree(tmp_path_factory, monkeypatch, seed):
    if seed % 7 < 5:
        monkeypatch.setattr("ascinterp.interpreter.vf.program.RUNS_BEFORE_UNROLLING", 0)
    data = np.random.default_rng(seed).standard_normal(SIZE // 4).astype(np.float32)
    _, findings = BENCH.run(tmp_path_factory.getbasetemp(), KERNELS[seed], data[: 1000 if seed % 3 == 0 else None])
    allowed = {"uninitialized", "out-of-bounds"} | ({"vf-missing-membar"} if seed % 4 >= 2 else set())
    assert {finding.rule for finding in findings} <= allowed


def test_a_folded_sum_adds_in_program_order(tmp_path_factory):
    data = np.random.default_rng(0).standard_normal((32, 64)).astype(np.float32)
    data[:, 0] = -0.0
    expected = np.full(64, -0.0, np.float32)
    for row in np.tile(data, (10, 1)):
        expected += row
    out, _ = BENCH.run(tmp_path_factory.getbasetemp(), LONG_SUM, data)
    assert out[:256].tobytes() == expected.tobytes()
