"""`--coverage`. Each line of the kernel says how often it must run."""

import re
from pathlib import Path

import pytest
from run_support import call, call_apart

KERNEL = """#include "kernel_operator.h"
using namespace AscendC;
struct Guard {
    __aicore__ ~Guard() { PipeBarrier<PIPE_ALL>(); }  // 4
};
template <typename T>
__aicore__ void unused(T x)  // 0
{
    PipeBarrier<PIPE_V>();  // 0
}
int onlyHost() { return 1; }
__simd_vf__ void fill(__ubuf__ float* to, uint16_t turns)  // 12
{
    Reg::RegTensor<float> one;  // 12
    Reg::MaskReg all = Reg::CreateMask<float>();  // 12
    for (uint16_t i = 0; i < turns; ++i) {  // 12
        Reg::Duplicate(one, 1.0f);  // 24
        Reg::StoreAlign(to + 64 * i, one, all);  // 24
    }
}
__global__ __vector__ void k(__gm__ int32_t* y, uint32_t n)  // 4
{
    Guard guard;  // 4
    constexpr bool isWide = false;
    LocalTensor<float> local(TPosition::VECCALC, 0, 128);  // 4
    for (int i = 0; i < 3; ++i) {  // 4
        asc_vf_call<fill>((__ubuf__ float*)local.GetPhyAddr(), 2);  // 12
    }
    if constexpr (isWide) {
        y[0] = 5;  // 0
    }
    int32_t value = 0;  // 4
    if (n == 1) {  // 4
        value = 1;  // 2
    } else if (n == 2) {  // 2
        value = 2;  // 2
    } else if (n == 3) {  // 0
        value = 3;  // 0
    }
    y[16 * GetBlockIdx()] = value;  // 4
    if (n > 5) {  // 4
        y[1] = 6;  // 0
    }
}
"""
CASE = 'blocks = 2\n[sizes]\nn = [1, 2]\n[args]\ny = "int32[32] zeros scratch"\n'
MARKED = {
    number: int(found[1])
    for number, line in enumerate(KERNEL.splitlines(), 1)
    if (found := re.search(r"// (\d+)", line))
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("k.asc").write_text(KERNEL)
    Path("k.toml").write_text(CASE)


def lines():
    counts = {int(line): int(count) for line, count in re.findall(r"DA:(\d+),(\d+)", Path("out.info").read_text())}
    counts.pop(24, None)  # a constant may or may not be given code
    return counts


@pytest.mark.parametrize("command", ["run k.asc", "run k.asc --reference", "profile k.asc", "test ."])
def test_lines_are_counted_over_a_sweep(command):
    result = call(f"{command} --coverage out.info")
    assert result.exit_code == 0, result.output
    assert lines() == MARKED
    text = Path("out.info").read_text()
    assert re.findall("SF:(.*)", text) == [str(Path("k.asc").resolve())]
    assert re.findall("FNDA:(.*)", text) == ["4,Guard::~Guard", "0,unused", "12,fill", "4,k"]


def test_workers_are_merged():
    pytest.importorskip("xdist")
    result = call_apart("test . -n 2 --coverage out.info --junitxml=report.xml")
    assert result.returncode == 0, result.stdout
    assert lines() == MARKED
    assert "Guard" not in Path("report.xml").read_text()


def test_lines_after_a_fault_are_not_reached():
    assert call("run k.asc --blocks 2 --size n=1 --arg 'y=int32[1] zeros scratch' --coverage out.info").exit_code == 1
    assert (lines()[40], lines()[41]) == (2, 1)


@pytest.mark.parametrize("command", ["run k.asc", "test ."])
@pytest.mark.parametrize("name", ["k.asc", "k.toml"])
def test_it_replaces_no_input(command, name):
    assert call(f"{command} --coverage {name}").exit_code == 2
    assert (Path("k.asc").read_text(), Path("k.toml").read_text()) == (KERNEL, CASE)
