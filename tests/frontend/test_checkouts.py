"""Code in a checkout that `sdk` names is a library: it is read, but the findings are about the user's calls."""

import numpy as np
import pytest

import ascinterp

LIBRARY = """using namespace AscendC;
__aicore__ inline void NeverCalled() { WaitFlag<HardEvent::V_MTE3>(0); missing_name; }
__aicore__ inline void Await() { WaitFlag<HardEvent::V_MTE3>(0); }
template <class T> __aicore__ void Broken(T value) { value.nothing(); }
template <class Step> __aicore__ void Drive() { Step::Run(); }
__aicore__ inline void Clear(__gm__ int* out, int index) { out[index] = 0; }
__aicore__ inline void Zeroes(__gm__ int* out) {
    GlobalTensor<int> gm; gm.SetGlobalBuffer(out);
    LocalTensor<int> tile(TPosition::VECCALC, 0, 8);
    for (int i = 0; i < 2; ++i) {
        Duplicate(tile, 0, 8);
        SetFlag<HardEvent::V_MTE3>(0); WaitFlag<HardEvent::V_MTE3>(0);
        DataCopy(gm[8 * i], tile, 8);
    }
}
"""


@pytest.fixture
def opbase(tmp_path):
    root = tmp_path / "base"
    for folder in ("include/op_common", "src/op_common", "pkg_inc/op_common/atvoss"):
        (root / folder).mkdir(parents=True)
    (root / "pkg_inc/op_common/atvoss/steps.h").write_text(LIBRARY)
    return root


def kernel(tmp_path, body, before=""):
    path = tmp_path / "k.asc"
    path.write_text(
        f'#include "atvoss/steps.h"\n{before}\n__global__ __vector__ void k(__gm__ int* out) {{\n{body}\n}}'
    )
    return path


def places(findings):
    return [(finding.rule, finding.file.rpartition("/")[2], finding.line) for finding in findings]


@pytest.mark.parametrize(
    ("before", "body", "expected"),
    [
        ("", "Clear(out, 0);", []),
        ("", "Zeroes(out);", []),  # only a warning, which the user could not mend
        ("", "Await();", [("wait-without-set", "k.asc", 4)]),
        ("", "Broken(1);", [("unsupported", "k.asc", 4)]),
        ("struct S { __aicore__ static void Run() { Await(); } };", "Drive<S>();", [("wait-without-set", "k.asc", 2)]),
    ],
)
def test_lint(tmp_path, opbase, before, body, expected):
    assert places(ascinterp.lint(kernel(tmp_path, body, before), sdk=[opbase])) == expected


def test_a_run_points_at_the_call_and_relates_the_librarys_line(tmp_path, opbase):
    program = ascinterp.load(kernel(tmp_path, "Clear(out, 1);"), sdk=[opbase])
    found = program.launch("k", np.zeros(1, np.int32), check=False).findings
    assert places(found) == [("out-of-bounds", "k.asc", 4)]
    assert found[0].related[0].location.line == 6


def test_without_the_checkout_the_help_names_the_flag(tmp_path):
    found = ascinterp.lint(kernel(tmp_path, "Clear(out, 0);"))
    assert {finding.rule for finding in found} == {"unsupported"}
    assert all("--sdk" in finding.help for finding in found)
