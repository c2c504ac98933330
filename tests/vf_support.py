"""Wraps the bodies of vector functions in kernels, many to a source file, and runs them on both executors."""

import ml_dtypes
import numpy as np

import ascinterp

SIZE = 8192  # bytes of `in` and of `out`
FILLER = 0x55

TYPES = {
    **{f"{sign}int{bits}_t": np.dtype(f"{sign}int{bits}") for sign in ("", "u") for bits in (8, 16, 32, 64)},
    "half": np.dtype(np.float16),
    "bfloat16_t": np.dtype(ml_dtypes.bfloat16),
    "float": np.dtype(np.float32),
    "complex64": np.dtype(np.complex64),
    "fp8_e4m3fn_t": np.dtype(ml_dtypes.float8_e4m3fn),
    "fp8_e5m2_t": np.dtype(ml_dtypes.float8_e5m2),
    "fp8_e8m0_t": np.dtype(ml_dtypes.float8_e8m0fnu),
    **dict.fromkeys(("int4x2_t", "fp4x2_e2m1_t", "fp4x2_e1m2_t", "hifloat8_t"), np.dtype(np.uint8)),
}

PRELUDE = f"""
#include "kernel_operator.h"
using namespace AscendC;
using namespace AscendC::Reg;
#define AT(T, base, bytes) ((__ubuf__ T*)((base) + (bytes)))
#define UPDATE PostLiteral::POST_MODE_UPDATE
#define BARRIER(earlier, later) LocalMemBar<MemType::earlier, MemType::later>()

__aicore__ inline LocalTensor<uint8_t> In() {{ return LocalTensor<uint8_t>(TPosition::VECCALC, 0, {SIZE}); }}
__aicore__ inline LocalTensor<uint8_t> Out() {{ return LocalTensor<uint8_t>(TPosition::VECCALC, {SIZE}, {SIZE}); }}
__aicore__ inline __ubuf__ uint8_t* Fill(LocalTensor<uint8_t> ub, __gm__ uint8_t* x, uint32_t bytes)
{{
    GlobalTensor<uint8_t> xGm;
    xGm.SetGlobalBuffer(x);
    DataCopy(ub, xGm, bytes);
    PipeBarrier<PIPE_ALL>();
    return (__ubuf__ uint8_t*)ub.GetPhyAddr();
}}
__aicore__ inline __ubuf__ uint8_t* FillIn(__gm__ uint8_t* x, uint32_t n) {{ auto in = In(); return Fill(in, x, n); }}
__aicore__ inline __ubuf__ uint8_t* FillOut(__gm__ uint8_t* y) {{ auto out = Out(); return Fill(out, y, {SIZE}); }}
__aicore__ inline void Drain(__gm__ uint8_t* y)
{{
    GlobalTensor<uint8_t> yGm;
    yGm.SetGlobalBuffer(y);
    PipeBarrier<PIPE_ALL>();
    DataCopy(yGm, Out(), {SIZE});
}}
"""


class Bench:
    """Add every body while the module is imported; the source is parsed once, on the first run."""

    def __init__(self, declarations=""):
        self.text = PRELUDE + declarations + "\n"
        self.count = 0
        self.program = None

    def add(self, body, setup="", shifts=(0,)):
        """`body` sees the pointers `in` and `out`. It is called with both moved by each shift, after `setup`."""
        self.count += 1
        name = f"k{self.count}"
        calls = "".join(f"asc_vf_call<{name}_vf>(out + {shift}, in + {shift});" for shift in shifts)
        self.text += (
            f"__simd_vf__ inline void {name}_vf(__ubuf__ uint8_t* out, __ubuf__ uint8_t* in) {{\n{body}\n}}\n"
            f"__global__ __vector__ void {name}(__gm__ uint8_t* x, __gm__ uint8_t* y, uint32_t filled)"
            f"{{ {setup} auto out = FillOut(y), in = FillIn(x, filled); {calls} Drain(y); }}\n"
        )
        return name

    def launch(self, folder, name, *arguments, **options):
        if self.program is None:
            (folder / "bench.asc").write_text(self.text)
            self.program = ascinterp.load(folder / "bench.asc")
        return self.program.launch(name, *arguments, check=False, **options).findings

    def run(self, folder, name, data):
        """The bytes of `out` and the findings, the same on both executors. `data` fills the start of `in`."""
        data = np.ascontiguousarray(data).reshape(-1).view(np.uint8)
        fast, slow = np.full(SIZE, FILLER, np.uint8), np.full(SIZE, FILLER, np.uint8)
        findings = self.launch(folder, name, data, fast, data.size)
        assert self.launch(folder, name, data, slow, data.size, reference=True) == findings
        np.testing.assert_array_equal(fast, slow)
        return fast, findings

    def line_of(self, finding):
        return self.text.splitlines()[finding.line - 1]


def sample(rng, dtype, count):
    """Integers over their whole range, or floats of moderate size."""
    if dtype.kind in "iu":
        return rng.integers(0, 256, count * dtype.itemsize, np.uint8).view(dtype)
    if dtype.kind == "c":
        return (rng.integers(1, 9, count) + 1j * rng.integers(-8, 9, count)).astype(dtype)
    return (rng.standard_normal(count) * 3).astype(np.float32).astype(dtype)
