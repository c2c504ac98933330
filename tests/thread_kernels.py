"""One source of many small SIMT kernels. Each is run in lanes and one thread at a time, and both must agree."""

import re

import numpy as np

import ascinterp

HEAD = """#include "kernel_operator.h"
#include "simt_api/asc_simt.h"
#include "simt_api/asc_fp16.h"
#include "simt_api/asc_bf16.h"
using namespace AscendC;
#define THREADS(name) __global__ void name(int* x, int* y, int n)
#define VF(name) __simt_vf__ inline void name(__gm__ int* x, __gm__ int* y, __ubuf__ int* ub, int n)
#define MIXED(name) __global__ __mix__(0, 1) void name(__gm__ int* x, __gm__ int* y, int n)
#define GM(name) GlobalTensor<int> name##Gm; name##Gm.SetGlobalBuffer(name)
#define TILE(start) LocalTensor<int> tile(TPosition::VECCALC, start, 64); auto ub = (__ubuf__ int*)tile.GetPhyAddr()
#define SYNC(event) SetFlag<HardEvent::event>(0); WaitFlag<HardEvent::event>(0)
#define t int(threadIdx.x)
#define g int(blockIdx.x * blockDim.x + threadIdx.x)
"""


class ThreadKernels:
    """Every kernel takes an input `x`, an output `y` and a number `n`. `// @name` labels a line."""

    def __init__(self, folder, text):
        self.path = folder / "kernels.asc"
        self.path.write_text(HEAD + text)
        lines = enumerate((HEAD + text).splitlines(), 1)
        self.lines = {label: number for number, line in lines for label in re.findall(r"@(\w+)", line)}
        self.program = ascinterp.load(self.path)

    def run(self, name, n=0, x=None, size=256, **options):
        """The findings. `y` is then the output."""
        results = []
        for reference in (True, False):
            self.x = np.arange(size, dtype=np.int32) if x is None else x.copy()
            self.y = np.zeros(size, np.int32)
            launched = self.program.launch(name, self.x, self.y, n, check=False, reference=reference, **options)
            results.append((sorted((f.rule, f.severity, f.line) for f in launched.findings), self.y))
        assert results[0][0] == results[1][0], launched.findings
        if not launched.findings:
            np.testing.assert_array_equal(results[0][1], self.y)
        return launched.findings

    def clean(self, name, *arguments, **options):
        """The output of a launch without findings."""
        findings = self.run(name, *arguments, **options)
        assert not findings, findings
        return self.y

    def only(self, name, rule, label, severity="error", **options):
        """The launch's one finding."""
        findings = self.run(name, **options)
        assert [(f.rule, f.severity, f.line) for f in findings] == [(rule, severity, self.lines[label])], findings
        return findings[0]
