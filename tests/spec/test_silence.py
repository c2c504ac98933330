"""What neither judge may report: calls that do nothing, and limits that do not apply."""

import numpy as np
import pytest

import ascinterp

MEMORY = """GlobalTensor<float> x; x.SetGlobalBuffer(gm);
LocalTensor<float> a(TPosition::VECCALC, 0, 64), b(TPosition::VECCALC, 256, 64);"""
CORRECT = {
    "a flag within one pipe": ("__vector__", "SetFlag<HardEvent::V_V>(0); WaitFlag<HardEvent::V_V>(1);"),
    "a flag on a pipe that the core lacks": ("__cube__", "WaitFlag<HardEvent::MTE3_MTE2>(0);"),
    "a call that the core skips": ("__cube__", "Abs(a[1], b, 8); DataCopy(a[1], x, 3);"),
    "nothing to copy": ("__vector__", "DataCopy(a[1], x, 0); DataCopyPad(x, a[1], {0, 4, 0, 0, 0});"),
    "a stride that one row never takes": ("__vector__", "DataCopyPad(a, x, {1, 4, 0, 1 << 20, 0}, {});"),
    "a value that lint cannot know": ("__vector__", "DataCopy(a[8 * n], x, 8 * n);"),
    "a reserved id that the pool gave": (
        "__vector__",
        "TPipe pipe; TEventID id; for (int i = 0; i < 7; ++i) id = pipe.AllocEventID<HardEvent::V_S>();"
        "SetFlag<HardEvent::V_S>(id); WaitFlag<HardEvent::V_S>(id);",
    ),
    "the second vector core's id": (
        "__mix__(1, 2)",
        "if ASCEND_IS_AIC { CrossCoreSetFlag<4, PIPE_FIX>(0); "
        "CrossCoreSetFlag<4, PIPE_FIX>(16); } else { CrossCoreWaitFlag<4, PIPE_V>(0); }",
    ),
}


@pytest.mark.parametrize("name", CORRECT)
def test_no_finding(name, tmp_path):
    qualifier, body = CORRECT[name]
    path = tmp_path / "kernel.asc"
    head = '#include "kernel_operator.h"\nusing namespace AscendC;\n'
    path.write_text(f"{head}__global__ {qualifier} void k(__gm__ float* gm, int n) {{ {MEMORY}\n{body}\n}}\n")
    assert ascinterp.lint(path) == []
    assert ascinterp.load(path).launch("k", np.ones(64, np.float32), 1, check=False).findings == []
