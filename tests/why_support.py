"""A kernel given by its body, and the story of one of its elements."""

import json
import shlex
from functools import lru_cache
from pathlib import Path
from unittest.mock import patch

import numpy as np
from run_support import call

from ascinterp.session import SourceCache
from ascinterp.why import question

HEAD = """#include "kernel_operator.h"
using namespace AscendC;
#define WAIT() PipeBarrier<PIPE_ALL>()
{functions}
__global__ {kind} void k(__gm__ {T}* in, __gm__ {T}* out, __gm__ {T}* work, uint32_t n) {{
    using T = {T};
    GlobalTensor<T> x, y, w;
    x.SetGlobalBuffer(in); y.SetGlobalBuffer(out); w.SetGlobalBuffer(work);
    LocalTensor<T> a(TPosition::VECCALC, 0, 1024), b(TPosition::VECCALC, 8192, 1024);
    LocalTensor<T> c(TPosition::VECCALC, 16384, 1024);
    auto pa = (__ubuf__ T*)a.GetPhyAddr(), pb = (__ubuf__ T*)b.GetPhyAddr();
"""
PROGRAM = """#include "kernel_operator.h"
#include "acl/acl.h"
__global__ __vector__ void twice(GM_ADDR from, GM_ADDR to) {
    for (int i = 0; i < 8; ++i) ((__gm__ float*)to)[i] = ((__gm__ float*)from)[7 - i] * 2;
}
int main() {
    float host[8] = {1, 2, 3, 4, 5, 6, 7, 8};
    uint8_t *p, *q, *r;
    aclInit(nullptr); aclrtSetDevice(0);
    for (auto each : {&p, &q, &r}) aclrtMalloc((void**)each, 64, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(p, 32, host, 32, ACL_MEMCPY_HOST_TO_DEVICE);
    twice<<<1, nullptr, nullptr>>>(p, q);
    aclrtSynchronizeDevice(); printf("between\\n");
    aclrtMemcpy(p, 16, q + 16, 16, ACL_MEMCPY_DEVICE_TO_DEVICE);
    aclrtMemset(p + 16, 16, 0, 16);
    twice<<<1, nullptr, nullptr>>>(p, r);
    aclrtSynchronizeDevice();
}
"""
TYPES = {"float": np.float32, "int32_t": np.int32, "half": np.float16}
SIZE = 1024


class Told:
    def __init__(self, result, source, x=None):
        self.x, self.output = x, json.loads(result.stdout)
        self.steps, self._lines = self.output["why"], source.splitlines()
        self.citations = [source for step in self.steps for source in step["sources"] + step["where"]]

    @property
    def inputs(self):
        return {each["element"]: each["value"] for each in self.citations if each["origin"] == "an input"}

    @property
    def operations(self):
        return [step["operation"] for step in self.steps]

    def at(self, text):
        """The steps on the one line that holds this text."""
        (line,) = [number for number, each in enumerate(self._lines, 1) if text in each]
        return [step for step in self.steps if step["line"] == line]

    def comes_from(self, *indices):
        found = {name: np.array(value, self.x.dtype) for name, value in self.inputs.items()}
        assert found == {f"in[{index}]": self.x[index] for index in indices}, (found, self.output["findings"])


def one_of(bodies):
    """Code that runs the body whose number is `n`. Several tests then share a parse."""
    return "".join(f"if (n == {number}) {{ {body} }}\n" for number, body in enumerate(bodies))


def tell(body, element, functions="", T="float", kind="__vector__", flags="", x=None, n=64):
    """In the current folder. `in` holds distinct numbers in no order."""
    source = HEAD.format(functions=functions, kind=kind, T=T) + body + "\n}\n"
    Path("k.asc").write_text(source)
    x = (np.random.default_rng(1).permutation(SIZE) + 1 if x is None else x).astype(TYPES[T])
    np.save("x.npy", x)
    arrays = f"--arg in=x.npy --arg 'out={x.dtype}[{SIZE}] scratch' --arg 'work={x.dtype}[{SIZE}] scratch' --arg n={n}"
    with patch.object(question, "SourceCache", lambda: _parses_of(source)):
        return Told(call(f"run k.asc {arrays} {flags} --format json --why {shlex.quote(element)}"), source, x)


@lru_cache(1)
def _parses_of(source):
    return SourceCache()
