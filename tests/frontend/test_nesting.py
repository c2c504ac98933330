"""Generated code nests deeply. It runs, or meets the stated limit."""

import numpy as np
import pytest
from click.testing import CliRunner

import ascinterp
from ascinterp.cli import main
from ascinterp.frontend.nesting import written_too_deep

SHAPES = {
    "else if": lambda count: "if (n == 0) n = 1; else " * count + "n = 6;",
    "if": lambda count: "if (n) " * count + "n = 6;",
    "blocks": lambda count: "{" * count + "n = 6;" + "}" * count,
    "sum": lambda count: "n = " + "n - n + " * (count // 2) + "6;",
    "choice": lambda count: "n = " + "n == 0 ? 1 : " * count + "6;",
    "prefixes": lambda count: "n = " + "~" * (count if count < 1000 else 30 * count) + "6;",
    "macro": lambda count: "\n#define TEN(e) e e e e e e e e e e\nn = TEN(TEN(" + "n - n + " * (count // 200) + ")) 6;",
}


def launch(tmp_path, body):
    (tmp_path / "k.asc").write_text(f"__global__ __vector__ void k(__gm__ int* out, int n) {{ {body} out[0] = n; }}")
    out = np.zeros(1, np.int32)
    ascinterp.load(tmp_path / "k.asc").launch("k", out, 3)
    return out[0]


@pytest.mark.parametrize("shape", SHAPES)
def test_deep_code_runs(tmp_path, shape):
    assert launch(tmp_path, SHAPES[shape](200)) == 6


@pytest.mark.parametrize("shape", SHAPES)
def test_deeper_code_meets_the_limit(tmp_path, shape):
    with pytest.raises(ascinterp.KernelError, match=r"note\[limit\]"):
        launch(tmp_path, SHAPES[shape](10_000))
    assert [finding.rule for finding in ascinterp.lint(tmp_path)] == ["limit"]


def test_many_branches_in_a_row_are_not_deep():
    assert written_too_deep(b"void f() {" + b"for (;;) if (a) { if (b) c; } else d;" * 5000 + b"}") is None


@pytest.mark.parametrize("guard", ["", "#pragma once"])
def test_headers_that_include_each_other(tmp_path, guard):
    (tmp_path / "a.h").write_text(f'{guard}\n#include "b.h"\n__aicore__ inline int six() {{ return 6; }}\n')
    (tmp_path / "b.h").write_text(f'{guard}\n#include "a.h"\n')
    (tmp_path / "k.asc").write_text('#include "a.h"\n__global__ __vector__ void k() { six(); }')
    for command in ("lint", "run"):
        result = CliRunner().invoke(main, [command, str(tmp_path / "k.asc")])
        assert result.exit_code == (0 if guard else 1), result.output
        assert result.output.count("error[compile-error]: this file ends up including itself") == (not guard)
