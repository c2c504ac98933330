"""Linting one changed 200-line kernel against importing NumPy, ten times that source against it, and a second run."""

import subprocess
import sys
import tempfile
import time
from itertools import count
from pathlib import Path

ROUNDS, START_TARGET, GROWTH_TARGET, AGAIN_TARGET = 9, 5, 12, 1
STAGES = 4  # about 200 lines

STAGE = """
__simd_vf__ inline void Scale@(__ubuf__ float* dst, __ubuf__ float* src, uint32_t count, uint16_t turns)
{
    Reg::RegTensor<float> v, square;
    for (uint16_t i = 0; i < turns; ++i) {
        Reg::MaskReg live = Reg::UpdateMask<float>(count);
        Reg::LoadAlign(v, src + i * 64);
        Reg::Mul(square, v, v, live);
        Reg::Muls(square, square, @.5f, live);
        Reg::Add(v, v, square, live);
        Reg::StoreAlign(dst + i * 64, v, live);
    }
}

__aicore__ inline void Stage@(GlobalTensor<float>& x, GlobalTensor<float>& y, uint32_t n)
{
    LocalTensor<float> inputs(TPosition::VECCALC, 0, 2 * TILE);
    LocalTensor<float> outputs(TPosition::VECCALC, 8 * TILE, 2 * TILE);
    SetFlag<HardEvent::V_MTE2>(0);
    SetFlag<HardEvent::V_MTE2>(1);
    SetFlag<HardEvent::MTE3_V>(0);
    SetFlag<HardEvent::MTE3_V>(1);
    int32_t slot = 0;
    for (uint32_t at = GetBlockIdx() * TILE; at < n; at += GetBlockNum() * TILE) {
        uint32_t count = n - at < TILE ? n - at : TILE;
        uint16_t turns = (count + 63) / 64;
        LocalTensor<float> in = inputs[slot * TILE];
        LocalTensor<float> out = outputs[slot * TILE];
        DataCopyExtParams span(1, count * sizeof(float), 0, 0, 0);

        WaitFlag<HardEvent::V_MTE2>(slot);
        DataCopyPad(in, x[at], span, DataCopyPadExtParams<float>());
        SetFlag<HardEvent::MTE2_V>(slot);
        WaitFlag<HardEvent::MTE2_V>(slot);
        WaitFlag<HardEvent::MTE3_V>(slot);
        asc_vf_call<Scale@>((__ubuf__ float*)out.GetPhyAddr(), (__ubuf__ float*)in.GetPhyAddr(), count, turns);
        SetFlag<HardEvent::V_MTE2>(slot);
        SetFlag<HardEvent::V_MTE3>(slot);
        WaitFlag<HardEvent::V_MTE3>(slot);
        DataCopyPad(y[at], out, span);
        SetFlag<HardEvent::MTE3_V>(slot);
        slot = 1 - slot;
    }
    WaitFlag<HardEvent::V_MTE2>(0);
    WaitFlag<HardEvent::V_MTE2>(1);
    WaitFlag<HardEvent::MTE3_V>(0);
    WaitFlag<HardEvent::MTE3_V>(1);
}
"""
OPENING = '#include "kernel_operator.h"\nusing namespace AscendC;\nconstexpr uint32_t TILE = 512;\n'
KERNEL = """
__global__ __vector__ void stages(__gm__ float* x, __gm__ float* y, uint32_t n)
{
    GlobalTensor<float> xGm, yGm;
    xGm.SetGlobalBuffer(x);
    yGm.SetGlobalBuffer(y);
@}
"""


def source(stages: int) -> str:
    calls = "".join(f"    Stage{number}(xGm, yGm, n);\n" for number in range(stages))
    return OPENING + "".join(STAGE.replace("@", str(number)) for number in range(stages)) + KERNEL.replace("@", calls)


def seconds(*arguments: str) -> float:
    start = time.perf_counter()
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=True)
    assert "lint" not in arguments or done.stdout.startswith("no findings"), done.stdout
    return time.perf_counter() - start


def main() -> int:
    edits = count()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "stages.asc")

        def again() -> float:
            return seconds("-m", "ascinterp", "lint", str(path))

        def lint(stages: int) -> float:
            path.write_text(f"{source(stages)}constexpr int EDIT = {next(edits)};\n")
            return again()

        lint(STAGES)  # precompiles our headers, once for each installation
        rounds = [(seconds("-c", "import numpy"), lint(STAGES), lint(10 * STAGES), again()) for _ in range(ROUNDS)]
    numpy, small, large, second = map(min, zip(*rounds, strict=True))
    lines = [source(stages).count("\n") for stages in (STAGES, 10 * STAGES)]
    print(f"import numpy      {numpy:.3f} s")
    print(f"lint {lines[0]:5} lines  {small:.3f} s  {small / numpy:.1f} times that (target {START_TARGET})")
    print(f"lint {lines[1]:5} lines  {large:.3f} s  {large / small:.1f} times that (target {GROWTH_TARGET})")
    print(f"the same again    {second:.3f} s  {second / small:.1f} times the small one (target {AGAIN_TARGET})")
    return int(small > START_TARGET * numpy or large > GROWTH_TARGET * small or second > AGAIN_TARGET * small)


if __name__ == "__main__":
    sys.exit(main())
