"""One source of many small kernels, each of which marks the line that its finding must name."""

import re

import numpy as np

import ascinterp

HEAD = """#include "kernel_operator.h"
using namespace AscendC;
#define GM(name) GlobalTensor<float> name##Gm; name##Gm.SetGlobalBuffer(name)
#define UB(name, start, count) LocalTensor<float> name(TPosition::VECCALC, start, count)
#define RAW(tensor) ((__ubuf__ float*)tensor.GetPhyAddr())
#define SET(event, id) SetFlag<HardEvent::event>(id)
#define WAIT(event, id) WaitFlag<HardEvent::event>(id)
#define SYNC(event) SET(event, 0); WAIT(event, 0)
#define CLEAN(tensor) DataCacheCleanAndInvalid<float, CacheLine::SINGLE_CACHE_LINE>(tensor)
#define KERNEL(kind, name) __global__ kind void name(__gm__ float* x, __gm__ float* y, int n)
#define VECTOR(name) KERNEL(__vector__, name)
#define CORES(name) KERNEL(__mix__(0, 1), name)
#define MIXED(name) KERNEL(__mix__(1, 2), name)
"""


class Kernels:
    """Every kernel takes an input `x`, an output `y` and a number `n`. `// @name` labels a line."""

    def __init__(self, folder, text):
        self.path = folder / "kernels.asc"
        self.path.write_text(HEAD + text)
        lines = enumerate((HEAD + text).splitlines(), 1)
        self.lines = {label: number for number, line in lines for label in re.findall(r"@(\w+)", line)}
        self._programs = {}

    def run(self, name, n=0, size=1024, arch="dav-3510", **options):
        if arch not in self._programs:
            self._programs[arch] = ascinterp.load(self.path, arch=arch)
        self.x, self.y = np.arange(size, dtype=np.float32), np.zeros(size, np.float32)
        return self._programs[arch].launch(name, self.x, self.y, n, check=False, **options).findings

    def only(self, name, rule, label, severity="error", **options):
        """The launch's one finding."""
        findings = self.run(name, **options)
        assert [(f.rule, f.severity, f.line) for f in findings] == [(rule, severity, self.lines[label])], findings
        return findings[0]
