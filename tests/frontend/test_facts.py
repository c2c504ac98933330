"""The code decides which cores run a kernel and where its arrays lie, however it is spelt."""

import numpy as np
import pytest
from support import load_source

import ascinterp

MMAD = """
    LocalTensor<float> c(TPosition::CO1, 0, 256);
    LocalTensor<half> a(TPosition::A2, 0, 256), b(TPosition::B2, 0, 256);
    Mmad(c, a, b, MmadParams{16, 16, 16, 0, false, true});
"""
SIGNAL = "if ASCEND_IS_AIC { CrossCoreSetFlag<2, PIPE_FIX>(1); } else { CrossCoreWaitFlag(1); }"
BY_KEY = "KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY); KERNEL_TASK_TYPE(2, KERNEL_TYPE_MIX_AIC_1_1);"


@pytest.mark.parametrize(
    ("qualifier", "body", "key", "cores"),
    [
        ("__aicore__", "", None, (0, 1)),
        ("__aicore__", "// Mmad on ASCEND_IS_AIC", None, (0, 1)),
        ("__aicore__", MMAD, None, (1, 0)),
        ("__aicore__", MMAD + "// ASCEND_IS_AIC", None, (1, 0)),
        ("__aicore__", f"if ASCEND_IS_AIC {{ {MMAD} }}", None, (1, 2)),
        ("__aicore__", SIGNAL, None, (1, 2)),
        ("__aicore__", "KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY);", None, (1, 0)),
        ("__aicore__", BY_KEY, 1, (0, 1)),
        ("__aicore__", BY_KEY, 2, (1, 1)),
        ("__mix__(1, 1)", "", None, (1, 1)),
        ("__cube__", "", None, (1, 0)),
    ],
)
def test_cores(tmp_path, qualifier, body, key, cores):
    source = load_source(tmp_path, f"using namespace AscendC; __global__ {qualifier} void k() {{ {body}\n}}")
    assert source.facts("k", key).cores == cores


def test_lint_follows_the_task_type(tmp_path):
    body = "KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY); AscendC::WaitFlag<AscendC::HardEvent::M_MTE1>(3);"
    (tmp_path / "k.asc").write_text(f"__global__ __aicore__ void k() {{ {body} }}")
    assert [finding.rule for finding in ascinterp.lint(tmp_path)] == ["wait-without-set"]


@pytest.mark.parametrize("declaration", ["IN_UB int table[8]", "__ubuf__ __attribute__((aligned(32))) int table[8]"])
def test_an_array_in_ub_shares_no_bytes_with_a_tensor(tmp_path, declaration):
    (tmp_path / "k.asc").write_text(f"""
        #define IN_UB __ubuf__
        __global__ __vector__ void k(__gm__ int* out) {{
            AscendC::LocalMemAllocator<AscendC::Hardware::UB> ub;
            auto kept = ub.Alloc<int, 8>();
            kept.SetValue(0, 1);
            {declaration};
            table[0] = 20;
            out[0] = kept.GetValue(0) + table[0];
        }}""")
    out = np.zeros(1, np.int32)
    ascinterp.load(tmp_path / "k.asc").launch("k", out)
    assert out[0] == 21


def test_a_source_knows_every_file_that_it_read(tmp_path):
    (tmp_path / "sizes.h").write_text("constexpr int TILE = 8;")
    source = load_source(tmp_path, '#include "sizes.h"\n__global__ __vector__ void k() {}')
    assert source.kernels == ["k"]
    assert source.files.paths == [str(tmp_path / "kernel.asc"), str(tmp_path / "sizes.h")]
