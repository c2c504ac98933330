"""Small kernels for the profiler, and a way to run it."""

import json

from click.testing import CliRunner

from ascinterp.cli import main

PRELUDE = """#include "kernel_operator.h"
using namespace AscendC;
"""

# y = 2 x + 1 in tiles. DEPTH buffers take turns; with -D REGISTERS one vector function stands for two calls.
TILED = (
    PRELUDE
    + """
__simd_vf__ inline void Affine(__ubuf__ float* y, __ubuf__ float* x, uint16_t registers)
{
    Reg::RegTensor<float> v;
    Reg::MaskReg all = Reg::CreateMask<float>();
    for (uint16_t i = 0; i < registers; ++i) {
        Reg::LoadAlign(v, x + i * 64);
        Reg::Muls(v, v, 2.0f, all);
        Reg::Adds(v, v, 1.0f, all);
        Reg::StoreAlign(y + i * 64, v, all);
    }
}

__global__ __vector__ void tiled(GM_ADDR x, GM_ADDR y, uint32_t n, uint32_t tile)
{
    TPipe pipe;
    TQue<TPosition::VECIN, 2> in;
    TQue<TPosition::VECOUT, 2> out;
    pipe.InitBuffer(in, DEPTH, tile * 4);
    pipe.InitBuffer(out, DEPTH, tile * 4);
    GlobalTensor<float> xGm, yGm;
    xGm.SetGlobalBuffer((__gm__ float*)x);
    yGm.SetGlobalBuffer((__gm__ float*)y);
    for (uint32_t start = GetBlockIdx() * tile; start < n; start += GetBlockNum() * tile) {
        auto xLocal = in.AllocTensor<float>();
        DataCopy(xLocal, xGm[start], tile);
        in.EnQue(xLocal);
        xLocal = in.DeQue<float>();
        auto yLocal = out.AllocTensor<float>();
#ifdef REGISTERS
        asc_vf_call<Affine>((__ubuf__ float*)yLocal.GetPhyAddr(), (__ubuf__ float*)xLocal.GetPhyAddr(), tile / 64);
#else
        Muls(yLocal, xLocal, 2.0f, tile);
        Adds(yLocal, yLocal, 1.0f, tile);
#endif
        out.EnQue(yLocal);
        in.FreeTensor(xLocal);
        yLocal = out.DeQue<float>();
        DataCopy(yGm[start], yLocal, tile);
        out.FreeTensor(yLocal);
#ifdef DRAIN
        PipeBarrier<PIPE_ALL>();
#endif
    }
}
"""
)


def tiled_flags(tiles=8, tile=8192, depth=2):
    arrays = ("--arg", "x=float32[n] normal", "--arg", "y=float32[n] out")
    return (*arrays, "--size", f"n={tiles * tile}", "--arg", f"tile={tile}", f"-DDEPTH={depth}")


def write(folder, text, name="kernel.asc"):
    path = folder / name
    path.write_text(text, encoding="utf-8")
    return path


def invoke(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output[:2000]
    return result


def profile(path, *flags, status=0):
    return json.loads(invoke("profile", path, "--format", "json", *flags, status=status).stdout)


def line_of(text, part):
    [number] = [number for number, line in enumerate(text.splitlines(), 1) if part in line]
    return number


def by_name(records):
    return {record["name"]: record for record in records}
