"""Matmul's source is precompiled. A program means the same as if it were read as text."""

import numpy as np
import pytest
from checks.test_mailboxes import checkout

import ascinterp

LIBRARY = """#pragma once
#include <type_traits>
#ifndef FACTOR
#define FACTOR 1
#endif
template <typename T> __aicore__ inline int Scaled(T value) { return FACTOR * value + %d; }
template <typename T> __aicore__ inline int Broken(T value) { value.nothing(); return 0; }
"""
INCLUDE = '#include "lib/matmul_intf.h"\n'


@pytest.fixture(scope="module")
def devkit(tmp_path_factory):
    return checkout(tmp_path_factory.mktemp("devkit"), LIBRARY % 0)


def launch(folder, devkit, head, call="Scaled(5)", **options):
    (folder / "own.h").write_text("#define FACTOR 3\n" + INCLUDE)
    (folder / "k.asc").write_text(f"{head}\n__global__ __vector__ void k(__gm__ int* out) {{ *out = {call}; }}")
    out = np.zeros(1, np.int32)
    findings = ascinterp.load(folder / "k.asc", sdk=[devkit], **options).launch("k", out, check=False).findings
    return [finding.rule for finding in findings] or int(out[0])


@pytest.mark.parametrize(
    ("head", "expected"),
    [
        (INCLUDE, 5),
        ("#define FACTOR 3\n" + INCLUDE, 15),
        ("#ifndef FACTOR\n#define FACTOR 3\n#endif\n" + INCLUDE, 15),
        ("#if 0\n#define FACTOR 3\n#endif\n" + INCLUDE, 5),
        ("#define FACTOR 3\n#undef FACTOR\n" + INCLUDE, 5),
        ("#define THREE 3\n#define FACTOR THREE\n" + INCLUDE, 15),
        ('#include "own.h"\n' + INCLUDE, 15),
        (f"#if 0\n{INCLUDE}#endif\n__aicore__ inline int Scaled(int) {{ return 9; }}", 9),
    ],
)
def test_the_macros_before_it_count(tmp_path, devkit, head, expected):
    assert launch(tmp_path, devkit, head) == expected


def test_a_macro_of_the_build_counts(tmp_path, devkit):
    assert launch(tmp_path, devkit, INCLUDE, defines={"FACTOR": 3}) == 15


def test_code_that_clang_rejects_inside_it_is_never_run(tmp_path, devkit):
    assert launch(tmp_path, devkit, INCLUDE, "Broken(5)") == ["unsupported"]


def test_a_changed_checkout_is_read_again(tmp_path):
    devkit = checkout(tmp_path / "devkit", LIBRARY % 0)
    assert launch(tmp_path, devkit, INCLUDE) == 5
    checkout(devkit, LIBRARY % 1)
    assert launch(tmp_path, devkit, INCLUDE) == 6
