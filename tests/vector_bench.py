"""Runs a few lines of device code on four UB tensors, `d`, `a`, `b` and `c`, and returns what `d` then holds.

A module's cases share one source file for each chip, so it is parsed once.
"""

from collections.abc import Callable
from typing import NamedTuple

import ml_dtypes
import numpy as np
import pytest

import ascinterp

BYTES = 8192
NEW, OLD = "dav-3510", "dav-2201"
TYPES = {
    "float": np.float32,
    "half": np.float16,
    "double": np.float64,
    "bfloat16_t": ml_dtypes.bfloat16,
    "complex64": np.complex64,
    **{f"{kind}{bits}_t": np.dtype(f"{kind}{bits}") for kind in ("int", "uint") for bits in (8, 16, 32, 64)},
}

PRELUDE = f"""
#include "kernel_operator.h"
using namespace AscendC;
template <typename T>
__aicore__ inline LocalTensor<T> In(LocalMemAllocator<>& ub, GM_ADDR address)
{{
    GlobalTensor<uint8_t> gm;
    gm.SetGlobalBuffer(address);
    LocalTensor<uint8_t> bytes = ub.Alloc<uint8_t>({BYTES});
    DataCopy(bytes, gm, {BYTES});
    return bytes.ReinterpretCast<T>();
}}
__aicore__ inline void Out(LocalTensor<uint8_t> bytes, GM_ADDR address)
{{
    GlobalTensor<uint8_t> gm;
    gm.SetGlobalBuffer(address);
    PipeBarrier<PIPE_ALL>();
    DataCopy(gm, bytes, {BYTES});
}}
"""
KERNEL = """
__global__ __vector__ void case{number}(GM_ADDR pd, GM_ADDR pa, GM_ADDR pb, GM_ADDR pc)
{{
    LocalMemAllocator<> ub;
    auto d = In<{0}>(ub, pd); auto a = In<{1}>(ub, pa); auto b = In<{2}>(ub, pb); auto c = In<{3}>(ub, pc);
    PipeBarrier<PIPE_ALL>();
    {code};
    SetMaskNorm();
    Out(d.ReinterpretCast<uint8_t>(), pd);
}}
"""


class Case(NamedTuple):
    """`types` are those of d, a, b and c; the last one given stands for the rest.

    `expect(d, a, b, c)` returns the first elements of `d`, or (where, values); the rest must not change. A string
    instead is the rule of the one finding. `prepare(d, a, b, c)` may change the random inputs.
    """

    types: str
    code: str
    expect: Callable | str
    chips: tuple[str, ...] = (NEW, OLD)
    prepare: Callable | None = None
    rtol: float = 0

    @property
    def all_types(self):
        given = self.types.split()
        return given + given[-1:] * (4 - len(given))


def on_new(*arguments, **more):
    return Case(*arguments, chips=(NEW,), **more)


def on_old(*arguments, **more):
    return Case(*arguments, chips=(OLD,), **more)


def walk(lanes, repeats, block_stride, repeat_stride, per_block):
    """The elements that the manual says an operand uses."""
    return [
        (repeat * repeat_stride + lane // per_block * block_stride) * per_block + lane % per_block
        for repeat in range(repeats)
        for lane in lanes
    ]


def random_array(rng, name):
    dtype = np.dtype(TYPES.get(name, np.uint8))
    if dtype.kind in "iu":
        return rng.integers(0, 256, BYTES, np.uint8).view(dtype)
    if dtype.kind == "c":
        return random_array(rng, "float").view(dtype)
    return (rng.standard_normal(BYTES // dtype.itemsize) * 3).astype(dtype)


class Bench:
    def __init__(self, cases, header=""):
        self.header = header
        self.cases = cases
        self.programs = {}
        runs = [(number, chip) for number, case in enumerate(cases) for chip in case.chips]
        ids = [f"{chip[4:]} {cases[number].types}: {cases[number].code[:90]}" for number, chip in runs]
        self.each = pytest.mark.parametrize(("number", "chip"), runs, ids=ids)

    def program(self, chip, folders):
        if chip not in self.programs:
            path = folders.mktemp("vector") / "cases.asc"
            kernels = [
                KERNEL.format(*case.all_types, number=number, code=case.code)
                for number, case in enumerate(self.cases)
                if chip in case.chips
            ]
            path.write_text(self.header + PRELUDE + "".join(kernels))
            self.programs[chip] = ascinterp.load(path, arch=chip)
        return self.programs[chip]

    def check(self, number, chip, folders):
        case = self.cases[number]
        rng = np.random.default_rng(number)
        arrays = [random_array(rng, name) for name in case.all_types]
        if case.prepare:
            case.prepare(*arrays)
        before = [array.copy() for array in arrays]
        views = [array.view(np.uint8) for array in arrays]
        findings = self.program(chip, folders).launch(f"case{number}", *views, check=False).findings
        assert [each.rule for each in findings] == [case.expect] * isinstance(case.expect, str), findings
        if isinstance(case.expect, str):
            return
        with np.errstate(all="ignore"):
            result = case.expect(*before)
            where, values = result if isinstance(result, tuple) else (slice(np.size(result)), np.ravel(result))
            expected = before[0]
            expected[where] = values
        if case.rtol:
            wide = np.complex128 if expected.dtype.kind == "c" else np.float64
            np.testing.assert_allclose(arrays[0].astype(wide), expected.astype(wide), rtol=case.rtol)
        else:
            np.testing.assert_array_equal(*(each.view(f"u{each.itemsize}") for each in (arrays[0], expected)))
