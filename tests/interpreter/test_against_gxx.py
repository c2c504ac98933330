"""Small awkward C++ programs give the same numbers in the interpreter as under g++."""

import re
import shutil
import subprocess
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from ascinterp.frontend import Options, Source
from ascinterp.interpreter.arguments import Allocation
from ascinterp.interpreter.launch import launch
from ascinterp.machine.machine import Settings

PROGRAMS = Path(__file__).parent / "programs"
CASES = [
    (path, name) for path in sorted(PROGRAMS.glob("*.cpp")) for name in re.findall(r"CASE\((\w+)\)", path.read_text())
]
IN_THREADS = [
    (path, name) for path, name in CASES if name not in ("functions", "overloaded_operators")
]  # these change statics

pytestmark = pytest.mark.skipif(not shutil.which("g++"), reason="needs g++")


@pytest.fixture(scope="module")
def native(tmp_path_factory):
    @cache
    def build(path):
        program = tmp_path_factory.mktemp("native") / path.stem
        subprocess.run(["g++", "-std=c++17", "-w", "-funsigned-char", "-fwrapv", path, "-o", program], check=True)
        return program

    return lambda path, name: [int(word) for word in subprocess.check_output([build(path), name]).split()]


@cache
def load(path, *defines):
    """Not through the Python API, which would refuse functions that lack `__aicore__`."""
    return Source(path, Options(defines=dict.fromkeys(defines, "1")))


@pytest.mark.parametrize(("path", "name"), CASES, ids=[f"{path.stem}-{name}" for path, name in CASES])
def test_same_numbers(path, name, native):
    expected = native(path, name)
    log = np.zeros(1000, np.int64)
    result = launch(load(path), f"case_{name}", [Allocation("log", log.view(np.uint8))], 1)
    assert expected and log[1 : log[0] + 1].tolist() == expected
    assert not result.ledger.findings


@pytest.mark.parametrize(("path", "name"), IN_THREADS, ids=[f"{path.stem}-{name}" for path, name in IN_THREADS])
def test_same_numbers_in_threads(path, name, native):
    expected = native(path, name)
    logs = np.zeros((3, 1000), np.int64)
    arguments = [Allocation("log", logs.reshape(-1).view(np.uint8))]
    result = launch(load(path, "IN_THREADS"), f"case_{name}", arguments, 1, Settings(threads=(3, 1, 1)))
    assert not result.ledger.findings
    assert [log[1 : log[0] + 1].tolist() for log in logs] == [expected, [], expected]
