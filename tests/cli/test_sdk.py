"""`--sdk`, on a made-up checkout."""

import numpy as np
import pytest
from click.testing import CliRunner

import ascinterp
from ascinterp.cli import main

KERNEL = """#include "kernel_operator.h"
#include "atvoss/answer.h"
extern "C" __global__ __aicore__ void fill(__gm__ int32_t* y) { y[0] = ANSWER; }
"""


def opbase(folder, answer):
    for part in ("include/op_common", "src/op_common", "pkg_inc/op_common/atvoss"):
        (folder / part).mkdir(parents=True)
    (folder / "pkg_inc/op_common/atvoss/answer.h").write_text(f"constexpr int ANSWER = {answer};\n")
    return folder


@pytest.fixture
def kernel(tmp_path):
    (tmp_path / "fill.asc").write_text(KERNEL)
    return tmp_path / "fill.asc"


def answer(kernel, **options):
    y = np.zeros(1, np.int32)
    ascinterp.load(kernel, **options).launch("fill", y)
    return y[0]


def test_an_argument_overrides_the_configurations_checkout(kernel, tmp_path):
    opbase(tmp_path / "old", 7)
    (tmp_path / "ascinterp.toml").write_text('sdk = ["old"]\n')
    assert answer(kernel) == 7
    assert answer(kernel, sdk=opbase(tmp_path / "new", 8)) == 8


def test_lint_reads_the_checkout(kernel, tmp_path):
    assert any("atvoss/answer.h" in finding.message for finding in ascinterp.lint(kernel))
    assert not any(f.rule == "unsupported" for f in ascinterp.lint(kernel, sdk=[opbase(tmp_path / "base", 7)]))


@pytest.mark.parametrize("command", ["lint", "run", "test", "profile"])
def test_another_folder_is_refused(command, kernel, tmp_path):
    result = CliRunner().invoke(main, [command, str(kernel), "--sdk", str(tmp_path)])
    assert result.exit_code == 2
    assert "not the top folder of a checkout" in result.output
