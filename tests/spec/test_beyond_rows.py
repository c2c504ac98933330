"""Limits of the SDK that no row can state: they hang on earlier calls, or on what C++ did before the call."""

import re

import numpy as np
import pytest

import ascinterp

HEAD = """#include "kernel_operator.h"
using namespace AscendC;
__global__ __vector__ void k(__gm__ float* gm, int one) {
GlobalTensor<float> x; x.SetGlobalBuffer(gm);
LocalTensor<float> a(TPosition::VECCALC, 0, 128), b(TPosition::VECCALC, 512, 128);
"""
ABS = "Abs<float, false>(a, b, {}, 1, UnaryRepeatParams());"
SPILL = "TPipe pipe; pipe.InitSpmBuffer(x, 256);"
# Part of the message, and a body in which [faulty|correct] gives both kernels.
CASES = {
    "which the kernel has not set": "[|SetVectorMask<float>(16);]" + ABS.format("MASK_PLACEHOLDER"),
    "the mask of 8 is ignored": "SetVectorMask<float>([16|8]);" + ABS.format(8),
    "still in counter mode": "SetMaskCount(); [|SetMaskNorm();]",
    "`blockLen` should be 65,544": "DataCopyParams p(1, one * [65544|8], 0, 0); DataCopy(a, x, p);",
    "`ndNum` should be 65,537": "SetFixpipeNz2ndFlag(one * [65537|1], 1, 1);",
    "ends 288 bytes into the spill buffer": SPILL + "pipe.ReadSpmBuffer(a, 64, [8|0]);",
    "ends 320 bytes into the spill buffer": SPILL + "pipe.ReadSpmBuffer(a, DataCopyParams(2, 4, [2|0], 0), 0);",
    "bufIDSize of 8": "TPipe pipe; TBufPool<TPosition::VECCALC> outer; TBufPool<TPosition::VECCALC, [8|2]> inner;"
    "pipe.InitBufPool(outer, 256); outer.InitBufPool(inner, 64);",
    "is initialised again": "TPipe pipe; TBuf<> buffer; pipe.InitBuffer(buffer, 32); [|pipe.Destroy();] pipe.Init();",
    "WaitPreTaskEnd a second time": "WaitPreTaskEnd(); [WaitPreTaskEnd|SetNextTaskStart]();",
    "does not follow a MrgSort that stops": "uint16_t n, lengths[4] = {2, 2}; Duplicate(b, 0.0f, 16);"
    "MrgSort(a, MrgSortSrcList<float>(b, b[8], b, b), MrgSort4Info(lengths, [false|true], 3, 1));"
    "GetMrgSortResult(n, n, n, n);",
    "no matching function for call to 'AtomicAdd'": "AtomicAdd(gm, [1|1.0f]);",
    "no matching function for call to 'Tanh'": "Tanh(a, b[.ReinterpretCast<half>()|], 8);",
    "no QuietNaN of this type": "NumericLimits<[int32_t|float]>::QuietNaN();",
    "a layout takes the results of MakeShape": "MakeLayout([4, 1|MakeShape(4), MakeStride(1)]);",
    "a stride needs one part": "Crd2Idx(MakeCoord(1, 1), MakeShape(4, 4), MakeStride(4, 1[, 1|]));",
    "a coordinate needs one part": "Crd2Idx(MakeCoord(1, 1[, 1|]), MakeShape(4, 4), MakeStride(4, 1));",
}


def findings_of(body, side, path):
    path.write_text(HEAD + re.sub(r"\[([^][|]*)\|([^][|]*)]", lambda choice: choice[side], body) + "\n}\n")
    return ascinterp.load(path).launch("k", np.ones(128, np.float32), 1, check=False).findings


@pytest.mark.parametrize("message", CASES)
def test_the_fault_is_reported_and_its_twin_is_not(message, tmp_path):
    (finding,) = findings_of(CASES[message], 1, tmp_path / "faulty.asc")
    assert message in finding.message
    assert finding.rule != "unsupported"
    assert findings_of(CASES[message], 2, tmp_path / "correct.asc") == []
