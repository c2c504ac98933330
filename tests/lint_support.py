"""Small projects for `ascinterp lint`, and ways to call it."""

import json
import os
from pathlib import Path

import pytest
from click.testing import CliRunner

from ascinterp.cli import main

SET = "AscendC::SetFlag<AscendC::HardEvent::V_MTE2>"
WAIT = "AscendC::WaitFlag<AscendC::HardEvent::V_MTE2>"


def kernel(*lines, name="k"):
    return f"__global__ __vector__ void {name}()\n{{\n" + "".join(f"    {line}\n" for line in lines) + "}\n"


LEAKS = kernel(f"{SET}(0);")
CORRECT = kernel(f"{SET}(0);", f"{WAIT}(0);")


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (tmp_path / ".git").mkdir()
    monkeypatch.chdir(tmp_path)


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())


def call(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def lint(*arguments):
    """The exit status, and each finding's file, line and rule."""
    result = call("lint", "--format", "json", *arguments)
    findings = json.loads(result.stdout)["findings"]
    return result.exit_code, [(os.path.relpath(each["file"]), each["line"], each["rule"]) for each in findings]
