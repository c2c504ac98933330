"""Small awkward C++ programs give the same numbers in the interpreter as under g++."""

import re
import shutil
import subprocess
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import ascinterp

PROGRAMS = Path(__file__).parent / "programs"
CASES = [
    (path, name) for path in sorted(PROGRAMS.glob("*.cpp")) for name in re.findall(r"CASE\((\w+)\)", path.read_text())
]

pytestmark = pytest.mark.skipif(not shutil.which("g++"), reason="needs g++")


@pytest.fixture(scope="module")
def native(tmp_path_factory):
    @cache
    def build(path):
        program = tmp_path_factory.mktemp("native") / path.stem
        subprocess.run(["g++", "-std=c++17", "-w", "-funsigned-char", "-fwrapv", path, "-o", program], check=True)
        return program

    return lambda path, name: [int(word) for word in subprocess.check_output([build(path), name]).split()]


load = cache(ascinterp.load)


@pytest.mark.parametrize(("path", "name"), CASES, ids=[f"{path.stem}-{name}" for path, name in CASES])
def test_same_numbers(path, name, native):
    expected = native(path, name)
    log = np.zeros(1000, np.int64)
    result = load(path).launch(f"case_{name}", log)
    assert expected and log[1 : log[0] + 1].tolist() == expected
    assert not result.findings
