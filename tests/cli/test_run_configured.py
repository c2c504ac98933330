"""What the configuration does to a run, and a run whose reader leaves."""

import os
import subprocess
from pathlib import Path

import pytest
from run_support import COMMAND, KERNEL, call, write_kernel

HOST_CALL = "int Seven() { return 7; }\n" + KERNEL.replace("EXTRA", "Seven()")
# Lint finds this, and the run does not reach it.
UNREACHED = KERNEL.replace("EXTRA", "if (n == 1) { SetFlag<HardEvent::V_MTE2>(7); WaitFlag<HardEvent::V_MTE2>(7); }")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_kernel()


@pytest.mark.parametrize(
    ("source", "status"),
    [(UNREACHED, 0), (HOST_CALL, 0), (KERNEL.replace("EXTRA", "") + "__aicore__ void Broken() { int x = ; }\n", 1)],
    ids=["warning", "error", "compile-error"],
)
def test_a_baseline_accepts_all_but_a_compile_error(source, status):
    Path("k.asc").write_text(source)
    Path("ascinterp.toml").write_text("baseline = 'known.json'")
    assert call("run k.asc --strict").exit_code == 1
    assert call("lint --update-baseline").exit_code == 0
    assert call("run k.asc --strict").exit_code == status


def test_an_excluded_file_must_still_compile():
    Path("k.asc").write_text(HOST_CALL)
    Path("ascinterp.toml").write_text("exclude = ['k.asc']")
    assert "error[host-call]" in call("run k.asc").stdout


def test_a_rule_that_is_made_an_error_fails_though_the_run_only_warns():
    assert call("run k.asc -DEVENT=7").exit_code == 0
    Path("ascinterp.toml").write_text("rules = { event-id-range = 'error' }")
    assert call("run k.asc -DEVENT=7").exit_code == 1


def test_a_closed_pipe_does_not_blame_the_kernel():
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        done = subprocess.run([*COMMAND, "run", "k.asc"], stdout=pipe, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (3, b"")
