"""No output costs the user a file."""

import os
import shutil
import stat
from pathlib import Path

import numpy as np
import pytest
from run_support import CASE, HANG, call, call_apart, write_kernel

from ascinterp.outputs import writing

GOLDEN = "import numpy\nimport helper\ndef golden(x): return helper.FACTOR * x + numpy.load('bias.npy')"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_kernel()


def contents():
    return {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}


@pytest.mark.parametrize(
    "flags",
    [
        *(f"--save y={name}" for name in ("k.asc", "k.toml", "factor.h", "ascinterp.toml", "x8.npy", "golden.py")),
        *(f"--save y={name}" for name in ("helper.py", "bias.npy", "soft", "hard", "new/../k.asc", "x{n}.npy")),
        *(f"--{flag} {name}" for flag in ("html", "trace") for name in ("factor.h", "bias.npy")),
    ],
)
def test_an_input_is_not_replaced(flags):
    np.save("x8.npy", np.arange(8, dtype=np.float32))
    np.save("bias.npy", np.zeros(8))
    Path("k.toml").write_text(CASE.replace("y = 2 * x", "golden.py:golden").replace("float32[n] normal", "x8.npy"))
    Path("golden.py").write_text(GOLDEN)
    Path("helper.py").write_text("FACTOR = 2")
    Path("ascinterp.toml").write_text("arch = 'dav-3510'")
    os.symlink("factor.h", "soft")
    os.link("k.asc", "hard")
    before = contents()
    result = call(f"""profile k.asc {flags} '-DEXTRA=printf("ran")'""")
    assert (result.exit_code, result.stdout, contents()) == (2, "", before)
    assert "is an input of this run" in result.stderr


@pytest.mark.parametrize(
    "flags",
    [
        "--save x=out --save y=./out",
        "--save y=out --html out",
        "--html out --trace out",
        "--save y=out --size n=8,16",
        "--save y=out{n} --blocks 1,2",
        "--save x=out8 --save y=out{n} --size n=16,8",
    ],
)
def test_two_outputs_cannot_share_a_path(flags):
    before = contents()
    result = call(f"profile k.asc {flags}")
    assert (result.exit_code, contents()) == (2, before)
    assert "would both write" in result.stderr


@pytest.mark.skipif(not shutil.which("g++"), reason="needs a host compiler")
@pytest.mark.parametrize("flags", ["--html host.h", "--build-dir .", "--html input.bin -- input.bin"])
def test_the_inputs_of_a_program_are_not_replaced(flags):
    Path("app.asc").write_text('#include "app"\n#ifndef __NPU_ARCH__\n#include "host.h"\n#endif\nint main() {}')
    for name in ("app", "host.h", "input.bin"):
        Path(name).write_text("// the only copy")
    before = contents()
    result = call(f"run app.asc {flags}")
    assert (result.exit_code, contents()) == (2, before)
    assert "is an input of this run" in result.stderr


def test_a_sweep_saves_every_launch():
    assert call("run k.asc --size n=8,2*8 --save x=x{n}.npy --save y=y{n}.npy --save y=raw/{n}").exit_code == 0
    for n in (8, 16):
        np.testing.assert_array_equal(np.load(f"y{n}.npy"), 2 * np.load(f"x{n}.npy"))
        assert Path(f"raw/{n}").read_bytes() == np.load(f"y{n}.npy").tobytes()


@pytest.mark.parametrize("fault", [HANG, "-DEXTRA=missing"])
def test_a_run_that_does_not_finish_keeps_the_earlier_files(fault):
    command = "profile k.asc --save y=y.npy --html page.html --trace trace.json"
    assert call(command).exit_code == 0
    before = contents()
    result = call(f"{command} --seed 1 {fault}")
    assert (result.exit_code, contents()) == (1, before)
    assert "left the earlier page.html" in result.stdout


def test_an_earlier_output_is_replaced_through_its_link_and_keeps_its_permissions():
    Path("real.bin").write_text("old")
    Path("real.bin").chmod(0o640)
    os.symlink("real.bin", "y.bin")
    assert call("run k.asc --save y=y.bin").exit_code == 0
    status = Path("real.bin").stat()
    assert (status.st_size, stat.S_IMODE(status.st_mode), Path("y.bin").is_symlink()) == (32, 0o640, True)


def test_a_write_that_fails_leaves_nothing():
    before = contents()
    with pytest.raises(KeyboardInterrupt), writing("k.toml") as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert contents() == before


def test_standard_output_may_be_a_pipe_or_a_file():
    assert call_apart("run k.asc --html /dev/stdout").stdout.startswith("<!doctype html>")
    Path("log").write_text("earlier\n")
    with open("log", "a") as log:
        call_apart("run k.asc --html /dev/stdout", capture_output=False, stdout=log)
    text = Path("log").read_text(encoding="utf-8")
    assert text.startswith("earlier\n<!doctype html>") and text.endswith("ok: no findings\n")
