"""A file with a case, whose sizes are varied."""

import json
import tomllib
from pathlib import Path

import pytest
from run_support import call

KERNEL = """#include "kernel_operator.h"
using namespace AscendC;
__global__ __vector__ void twice(__gm__ float* x, __gm__ float* y, uint32_t n, uint32_t tile)
{
    GlobalTensor<float> xGm, yGm;
    xGm.SetGlobalBuffer(x);
    yGm.SetGlobalBuffer(y);
    LocalTensor<float> local(TPosition::VECCALC, 0, 256);
    for (uint32_t at = 0; at + LEAST <= n; at += tile) {
        uint32_t count = n - at < tile ? n - at : tile;
        DataCopyPad(local, xGm[at], {1, count * 4, 0, 0, 0}, {false, 0, 0, 0});
        PipeBarrier<PIPE_ALL>();
        Muls(local, local, 2.0f, count);
        PipeBarrier<PIPE_ALL>();
        DataCopyPad(yGm[at], local, {1, count * 4, 0, 0, 0});
        PipeBarrier<PIPE_ALL>();
    }
}
"""
CASE = """golden = "y = 2 * x"
[defines]
LEAST = "1"
[sizes]
n = 512
tile = 256
[args]
x = "float32[n] normal"
y = "float32[n] out"
"""
DROPS_A_TAIL = "'-DLEAST=(at ? 8 : 1)'"
EXPLORE = "explore k.asc --launches 12 --max-elements 20000"


@pytest.fixture(autouse=True)
def kernel(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("k.asc").write_text(KERNEL)
    Path("k.toml").write_text(CASE)


def sizes(words):
    result = call(f"{words} --format json")
    assert result.exit_code == 0, result.output
    return [launch["sizes"] for launch in json.loads(result.stdout)["launches"]]


def test_only_the_sizes_of_arrays_vary():
    tried = sizes(EXPLORE)
    assert {each["tile"] for each in tried} == {256}
    lengths = {each["n"] for each in tried}
    assert len(lengths) == 12 and 1 in lengths and max(lengths) > 1024


def test_a_size_that_the_kernel_is_not_told_stays():
    Path("k.toml").write_text(CASE.replace("n = 512", "n = 512\nm = 512").replace("[n]", "[m]"))
    assert sizes(EXPLORE) == [{"n": 512, "m": 512, "tile": 256}]


def test_a_case_can_state_a_precondition():
    Path("k.toml").write_text(CASE.replace("n = 512", 'n = "8 * k"\nk = 64'))
    assert len(sizes(f"{EXPLORE} {DROPS_A_TAIL}")) == 12


def test_a_fault_is_shrunk_and_its_case_works_from_another_folder():
    Path("my golden.py").write_text("def twice(x):\n    return 2 * x\n")
    Path("k.toml").write_text(CASE.replace("y = 2 * x", "my golden.py:twice"))
    Path("out").mkdir()
    text = 'NOTE="a\\b" # 注\t[args]'
    assert call(f"{EXPLORE} {DROPS_A_TAIL} '-D{text}' --write out/fault.toml").exit_code == 1
    written = tomllib.loads(Path("out/fault.toml").read_text("utf-8"))
    assert written["sizes"] == {"n": 257, "tile": 256}
    assert written["defines"]["NOTE"] == text.partition("=")[2]
    assert call("run out/fault.toml").exit_code == 1
    assert call("run out/fault.toml -DLEAST=1").exit_code == 0


@pytest.mark.parametrize("flags", ["--write k.toml", "--write k.asc", "--write no/f.toml", "--coverage k.asc"])
def test_no_file_of_the_users_is_overwritten(flags):
    assert call(f"{EXPLORE} {DROPS_A_TAIL} {flags}").exit_code == 2
    assert (Path("k.asc").read_text(), Path("k.toml").read_text()) == (KERNEL, CASE)


def test_a_kernel_that_never_ends_is_no_pass():
    Path("k.toml").write_text(CASE.replace("tile = 256", "tile = 0"))
    assert call(f"{EXPLORE} --max-steps 10").exit_code in (1, 3)


def test_a_file_needs_a_case():
    Path("k.toml").unlink()
    result = call(EXPLORE)
    assert result.exit_code == 2 and "has no case file" in result.output


def test_a_kernels_capacity_is_a_warning_unless_the_case_promises_more():
    Path("k.toml").write_text(CASE.replace("n = 512\ntile = 256", 'n = 100\ntile = "n"'))
    result = call(f"{EXPLORE} --format json")
    found = [(each["rule"], each["severity"]) for each in json.loads(result.stdout)["findings"]]
    assert (result.exit_code, found) == (0, [("out-of-bounds", "warning")])
    assert call(f"{EXPLORE} --strict").exit_code == 1
    Path("k.toml").write_text(CASE.replace("tile = 256", 'tile = "n"'))
    assert call(EXPLORE).exit_code == 1


def test_an_overrun_that_does_not_grow_with_the_size_is_an_error():
    Path("k.asc").write_text(KERNEL.replace("Muls(local, local,", "Muls(local[at / 1024 * 256], local,"))
    assert call(EXPLORE).exit_code == 1
