"""A small kernel with its case, and two ways to call the command."""

import shlex
import subprocess
import sys
from pathlib import Path

from click.testing import CliRunner

from ascinterp.cli import main

KERNEL = """#include "kernel_operator.h"
#include "factor.h"
using namespace AscendC;
__global__ __vector__ void scale(__gm__ float* x, __gm__ float* y, uint32_t n)
{
    GlobalTensor<float> xGm, yGm;
    xGm.SetGlobalBuffer(x);
    yGm.SetGlobalBuffer(y);
    LocalTensor<float> local(TPosition::VECCALC, 0, 64);
    DataCopy(local, xGm, n);
    SetFlag<HardEvent::MTE2_V>(EVENT);
    WaitFlag<HardEvent::MTE2_V>(EVENT);
    Muls(local, local, FACTOR, n);
    PipeBarrier<PIPE_ALL>();
    DataCopy(yGm, local, n);
    EXTRA;
}
"""
HEADER = "#define FACTOR 2.0f\n#ifndef EVENT\n#define EVENT 0\n#endif\n#ifndef EXTRA\n#define EXTRA\n#endif\n"
CASE = """golden = "y = 2 * x"
[sizes]
n = 8
[args]
x = "float32[n] normal"
y = "float32[n] out"
"""
HANG = "'-DEXTRA=WaitFlag<HardEvent::V_MTE2>(0)'"
COMMAND = [sys.executable, "-m", "ascinterp"]


def write_kernel(folder="."):
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name, text in (("k.asc", KERNEL), ("factor.h", HEADER), ("k.toml", CASE)):
        Path(folder, name).write_text(text)


def call(words):
    return CliRunner().invoke(main, shlex.split(words), catch_exceptions=False)


def call_apart(words, **options):
    """In a process of its own."""
    return subprocess.run([*COMMAND, *shlex.split(words)], **{"capture_output": True, "text": True, **options})
