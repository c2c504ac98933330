"""A pure SIMT kernel gets its grid, threads and dynamic UB from a case file, flags, Python or its own main()."""

import numpy as np
import pytest
from click.testing import CliRunner

import ascinterp
from ascinterp.cli import main

KERNELS = """
#include "acl/acl.h"
__global__ void shape(uint32_t* y)
{
    extern __ubuf__ uint32_t sizes[];
    if (threadIdx.x + threadIdx.y == 0) sizes[15] = gridDim.x * 1000 + gridDim.y * 100 + blockDim.x * 10 + blockDim.y;
    asc_syncthreads();
    if (threadIdx.x + threadIdx.y == 1 && threadIdx.x) y[blockIdx.x + blockIdx.y * gridDim.x] = sizes[15];
}
__global__ __vector__ void scalar(uint32_t* y) { y[0] = 1; }
"""
MAIN = """
int main()
{
    aclInit(nullptr);
    aclrtSetDevice(0);
    uint32_t *y, last = 0;
    aclrtMalloc((void**)&y, 24, ACL_MEM_MALLOC_HUGE_FIRST);
    shape<<<CONFIGURATION>>>(y);
    aclrtSynchronizeDevice();
    aclrtMemcpy(&last, 4, y + 5, 4, ACL_MEMCPY_DEVICE_TO_HOST);
    printf("last %u\\n", last);
}
"""
CASE = 'kernel = "shape"\ngolden = "y = 3245"\n{}\n[sizes]\nthreads = 4\n[args]\ny = "uint32[6] out"\n'


def run(folder, text, *flags, case=None):
    (folder / "k.asc").write_text(text)
    if case is not None:
        (folder / "k.toml").write_text(CASE.format(case))
    return CliRunner().invoke(main, ["run", str(folder / "k.asc"), *flags], catch_exceptions=False)


@pytest.mark.parametrize(
    "case, flags",
    [
        ('grid = [3, 2]\nthreads = ["threads", 5]\ndynamic_ub = "16 * 4"', []),
        ("threads = 1", ["--grid", "3,2", "--threads", "4,5", "--dynamic-ub", "64"]),
    ],
)
def test_from_a_case(tmp_path, case, flags):
    result = run(tmp_path, KERNELS, *flags, case=case)
    assert result.exit_code == 0, result.output


@pytest.mark.parametrize(
    "case, words",
    [
        ("", "`shape` is a pure SIMT kernel"),
        ("threads = [1, 2, 3, 4]", "one to three whole numbers"),
        ("threads = true", "`threads` must be a length"),
        ("threads = 4\ndynamic_ub = true", "`dynamic_ub` must be a number of bytes"),
        ('threads = 4\ndynamic_ub = "32KB"', "k.toml: dynamic_ub: `32KB`"),
        ('threads = 4\ngrid = "3x2"', "k.toml: grid: `3x2`"),
        ("threads = 0", "one to three whole numbers"),
        ("threads = 4\ngrid = [3, 2]\nblocks = 5", "`grid` has 6 blocks"),
    ],
)
def test_a_case_that_does_not_fit(tmp_path, case, words):
    result = run(tmp_path, KERNELS, case=case)
    assert result.exit_code == 2 and words in result.output


def test_from_python(tmp_path):
    (tmp_path / "k.asc").write_text(KERNELS)
    y = np.zeros(6, np.uint32)
    ascinterp.load(tmp_path / "k.asc").launch("shape", y, blocks=6, threads=(4, 5), dynamic_ub=64)
    assert y.tolist() == [6145] * 6
    with pytest.raises(ascinterp.UsageError, match="`scalar` is not one"):
        ascinterp.load(tmp_path / "k.asc").launch("scalar", y, threads=4)


@pytest.mark.parametrize("configuration, last", [("dim3(3, 2), dim3(4, 5), 64, nullptr", 3245), ("6, 7, 64", 6171)])
def test_from_main(tmp_path, configuration, last):
    result = run(tmp_path, KERNELS + MAIN.replace("CONFIGURATION", configuration))
    assert result.exit_code == 0 and f"last {last}" in result.output, result.output


@pytest.mark.parametrize(
    "own",
    [
        "constexpr uint32_t blockDim = 7;",
        "namespace sizes { constexpr int blockDim = 7; } using namespace sizes;",
        "struct float2 { int a = 7; };\n#define blockDim float2().a",
    ],
)
def test_a_source_without_simt_keeps_its_own_names(tmp_path, own):
    (tmp_path / "k.asc").write_text(own + "\n__global__ __vector__ void k(__gm__ uint32_t* y) { y[0] = blockDim; }")
    y = np.zeros(1, np.uint32)
    ascinterp.load(tmp_path / "k.asc").launch("k", y)
    assert y[0] == 7
