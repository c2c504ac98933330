"""Programs of several source files."""

import shutil
from pathlib import Path

import pytest
from run_support import call

HEAD = '#include "kernel_operator.h"\n#include "acl/acl.h"\n#include "span.h"\n'
FILES = {
    "span.h": "struct Span { int32_t first; int32_t step; };\n",
    "maths.asc": HEAD
    + """
int32_t bias = 100;
static __aicore__ int32_t factor() { return 2; }
__aicore__ Span doubled(const Span& span) { return {span.first * factor(), span.step * factor()}; }
static __global__ __vector__ void mark(__gm__ int32_t* y) { y[2] = 7; }
void markSeven(int32_t* y) { mark<<<1, 0, nullptr>>>(y); }
""",
    "kernel.asc": HEAD
    + """
extern int32_t bias;
extern __aicore__ Span doubled(const Span& span);
static __aicore__ int32_t factor() { return 3; }
static __global__ __vector__ void mark(__gm__ int32_t* y) { y[3] = 9; }
__global__ __vector__ void fill(__gm__ int32_t* y, int32_t n)
{
    Span span = doubled({n, factor()});
    y[0] = span.first + bias;
    y[1] = span.step;
}
void launch(int32_t* y, int32_t n) { fill<<<1, 0, nullptr>>>(y, n); mark<<<1, 0, nullptr>>>(y); }
""",
    "main.cpp": """#include <cstdio>
#include <cstdlib>
#include "acl/acl.h"
void launch(int32_t* y, int32_t n);
void markSeven(int32_t* y);
int main(int count, char** words)
{
    aclInit(nullptr);
    aclrtSetDevice(0);
    int32_t *y, got[4];
    aclrtMalloc((void**)&y, sizeof got, ACL_MEM_MALLOC_HUGE_FIRST);
    launch(y, atoi(words[1]));
    markSeven(y);
    aclrtSynchronizeDevice();
    aclrtMemcpy(got, sizeof got, y, sizeof got, ACL_MEMCPY_DEVICE_TO_HOST);
    printf("%d %d %d %d %s\\n", got[0], got[1], got[2], got[3], words[count - 1]);
}
""",
}
needs_compiler = pytest.mark.skipif(not shutil.which("c++"), reason="needs a C++ compiler")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)


@needs_compiler
def test_each_source_keeps_its_own_names():
    result = call("run main.cpp maths.asc kernel.asc --coverage out.info -- 5 word.cpp")
    assert result.exit_code == 0, result.output
    assert "110 6 7 9 word.cpp" in result.output
    assert "FNDA:1,doubled" in Path("out.info").read_text()


@needs_compiler
def test_a_missing_source_gives_no_verdict():
    result = call("run main.cpp kernel.asc -- 5")
    assert result.exit_code == 3 and "markSeven" in result.output


def test_a_launch_by_flags_needs_only_the_device_code():
    flags = "--kernel fill --arg n=4 --arg 'y=int32[2] out' --golden 'y = 108 - 102 * arange(2)'"
    result = call(f"run maths.asc kernel.asc {flags}")
    assert result.exit_code == 0, result.output
    assert call(f"run kernel.asc {flags}").exit_code == 3


def test_a_fault_is_shown_in_its_own_source():
    Path("maths.asc").write_text(FILES["maths.asc"].replace("span.step * factor()", "1 / (span.first - 4)"))
    result = call("run kernel.asc maths.asc --kernel fill --arg n=4 --arg 'y=int32[2] out'")
    assert result.exit_code == 1 and "maths.asc:7" in result.output
