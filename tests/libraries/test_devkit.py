"""The high-level API is read from a checkout. A small library of our own, laid out as asc-devkit is, stands in."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from run_support import call

import ascinterp
from ascinterp.frontend import Options, Source
from ascinterp.frontend.checkouts import checkouts

CHECKOUT = Path(__file__).with_name("devkit")
CHIPS = ("dav-3510", "dav-2201")
X = np.arange(64, dtype=np.float32)
KERNEL = """#include "kernel_operator.h"
{before}
using namespace AscendC;
__global__ __vector__ void k(__gm__ float* x, __gm__ float* y) {{
    GlobalTensor<float> from, to; from.SetGlobalBuffer(x); to.SetGlobalBuffer(y);
    LocalTensor<float> mine(TPosition::VECCALC, 0, 64), result(TPosition::VECCALC, 256, 64);
    DataCopy(mine, from, 64); PipeBarrier<PIPE_ALL>();
    {body}
    PipeBarrier<PIPE_ALL>(); DataCopy(to, result, 64);
}}
"""
BODY = 8  # its line
needs_compiler = pytest.mark.skipif(not shutil.which("c++"), reason="needs a C++ compiler")


@pytest.fixture
def kernel(tmp_path):
    def write(body, before=""):
        (tmp_path / "k.asc").write_text(KERNEL.format(body=body, before=before))
        return tmp_path / "k.asc"

    return write


def run(path, arch=CHIPS[0], sdk=(CHECKOUT,)):
    y = np.zeros(64, np.float32)
    return y, ascinterp.load(path, arch=arch, sdk=sdk).launch("k", X, y, check=False).findings


def summary(findings):
    return [(each.severity, each.rule, Path(each.file).name, each.line) for each in findings]


@pytest.mark.parametrize("arch", CHIPS)
@pytest.mark.parametrize(
    ("before", "body", "expected"),
    [
        ("", "Erf(result, mine, 64);", X + 7),  # the checkout's, and not our model
        ("", "AscendC::Exp<float, 3>(result, mine, 64);", X * 3),  # beside the basic API's overloads
        ("", "AscendC::Ceil<float>(result, mine);", -X),  # and beside one that is no template
        ("", "Cubed(result, mine, 64);", X**3),  # it calls Squared, and does not include that header
        ("", "Duplicate(result, float(int(TopKMode::SECOND)), 64);", X * 0 + 1),  # declared only in impl/
        ("", "StepTiling steps; steps.sizes[1] = 5; Duplicate(result, float(sizeof steps), 64);", X * 0 + 16),
        ("", "PadParams pad; Duplicate(result, float(pad.width), 64);", X * 0 + 9),
        ('#include "lib/math/squared.h"', "Squared(result, mine, 64);", X**2),
        ('#include "adv_api/kernel_api.h"', "Squared(result, mine, 64);", X**2),
    ],
)
def test_a_call_runs_from_the_checkout(kernel, arch, before, body, expected):
    y, findings = run(kernel(body, before), arch)
    assert not findings
    np.testing.assert_array_equal(y, expected)


@pytest.mark.parametrize(
    ("before", "body", "read"),
    [
        ("", "Exp(result, mine, 64);", set()),
        ("struct Squared {};", "Adds(result, mine, 1.0f, 64);", set()),
        ("", "Squared(result, mine, 64);", {"squared.h"}),
    ],
)
def test_only_what_a_source_needs_is_read(kernel, before, body, read):
    source = Source(kernel(body, before), Options(sdk=checkouts([CHECKOUT])))
    assert {Path(file).name for file in source.unit().includes if "adv_api/math" in file} == read


def test_one_report_for_a_call_with_the_users_names(kernel):
    _, findings = run(kernel("Twice(result, mine[1], 8); Duplicate(result, 0.0f, 64);"))
    assert summary(findings) == [("error", "misaligned", "k.asc", BODY)]
    assert "`mine`" in findings[0].message
    assert Path(findings[0].related[0].location.file).name == "hasty.h"
    assert "hasty.h" not in findings[0].context


def test_each_of_two_calls_is_reported(kernel):
    body = "Squared(result, mine[1], 8);\nSquared(result, mine[2], 8); Duplicate(result, 0.0f, 64);"
    found = ascinterp.lint(kernel(body), sdk=[CHECKOUT])
    assert summary(found) == [("error", "misaligned", "k.asc", line) for line in (BODY, BODY + 1)]


@pytest.mark.parametrize(
    ("body", "severities"),
    [
        ("Hasty(result, from);", ["note"]),
        ("Fetch(mine, from); Squared(result, mine, 64);", ["error"]),
        ("Fetch(mine, from); PipeBarrier<PIPE_ALL>(); Squared(result, mine, 64);", []),
        ("for (int i = 0; i < 2; ++i) Hasty(result, from);", ["note", "error"]),
    ],
)
def test_a_race_is_a_note_only_within_one_call(kernel, body, severities):
    _, findings = run(kernel(body))
    assert summary(findings) == [(severity, "pipe-race", "k.asc", BODY) for severity in severities]


WIDE = "LocalTensor<float> wide(TPosition::VECCALC, 512, 256); Duplicate(wide, 1.0f, 256); Duplicate(result, 0.0f, 64);"
SHORT = "LocalTensor<float> few(TPosition::VECCALC, 2048, 8); LocalTensor<uint8_t> bits(TPosition::VECCALC, 4096, 32);"


@pytest.mark.parametrize(
    ("last", "severity", "rule"),
    [
        ("Shifted(wide);", "note", "operand-overlap"),
        ("Squared(wide[64], wide, 128);", "error", "operand-overlap"),
        ("Positive(bits, few, 1);", "note", "out-of-bounds"),
        ("Positive(bits, few, 2);", "error", "out-of-bounds"),
    ],
)
def test_a_librarys_habits_are_told_from_its_callers_faults(kernel, last, severity, rule):
    _, findings = run(kernel(f"{WIDE} {SHORT} PipeBarrier<PIPE_V>(); {last}"), "dav-2201")
    assert summary(findings) == [(severity, rule, "k.asc", BODY)]


@pytest.mark.parametrize(("const", "rules"), [("const", []), ("", ["unsupported"])])
def test_a_tensor_may_be_cast_as_the_sdks_sort_does(kernel, const, rules):
    body = f"auto bytes = mine.ReinterpretCast<uint8_t>(); Adds(result, ({const} LocalTensor<float>&)bytes, 1.0f, 64);"
    y, findings = run(kernel(body), sdk=())
    assert [each.rule for each in findings] == rules
    assert rules or np.array_equal(y, X + 1)


def test_auto_sync_sees_a_call_on_tensors(kernel):
    y, findings = run(kernel("mine.SetValue(0, 5.0f); CopyByRegister(result, mine);"))
    assert not findings and y[0] == 5


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("SetFlag<HardEvent::V_MTE3>(0); Squared(result, mine, 64); WaitFlag<HardEvent::V_MTE3>(0);", []),
        ("Squared(result, mine, 64); WaitFlag<HardEvent::V_MTE3>(0);", ["wait-without-set"]),
        ("Hasty(result, from);", []),
        ("Fetch(mine, from); Squared(result, mine, 64);", ["pipe-race"]),
        ("Broken(result);", ["unsupported"]),
    ],
)
def test_lint_judges_the_users_code(kernel, body, expected):
    found = ascinterp.lint(kernel(body), sdk=[CHECKOUT])
    assert [(each.rule, each.line) for each in found] == [(rule, BODY) for rule in expected]
    assert not any(name in each.message for each in found for name in ("dstTensor", "srcTensor"))
    assert all(Path(each.related[-1].location.file).name == "k.asc" for each in found if each.rule == "pipe-race")


def test_an_error_of_clang_in_a_library_gives_no_verdict(kernel):
    _, findings = run(kernel("Broken(result);"))
    assert summary(findings) == [("note", "unsupported", "k.asc", BODY)]


@pytest.mark.parametrize(
    ("before", "body"),
    [
        ("", "WelfordUpdate(result, mine);"),
        ("", "Transpose(result, mine, mine, mine, 1);"),
        ('#include "tensor_api/tensor.h"', "Te::MakeTensor(result);"),
    ],
)
def test_without_a_checkout_the_help_names_the_flag(kernel, before, body):
    _, findings = run(kernel(body, before), sdk=())
    assert {each.rule for each in findings} == {"unsupported"}
    assert all("--sdk" in each.help for each in findings)


@pytest.mark.parametrize(
    ("before", "size"), [("", 200), ("struct TCubeTiling { int own; };", 4)], ids=["the SDK's", "its own"]
)
def test_tiling_structs_need_no_checkout(kernel, before, size):
    y, findings = run(kernel("Duplicate(result, float(sizeof(TCubeTiling)), 64);", before), sdk=())
    assert not findings and y[0] == size


PROGRAM = """#include "kernel_operator.h"
#include "acl/acl.h"
#include "tiling/tiling_api.h"
template <AscendC::TopKMode mode> __global__ __vector__ void show(StepTiling tiling) {
    AscendC::printf("%d %u %u %u\\n", int(mode), tiling.count, tiling.sizes[0], tiling.sizes[1]);
}
int main() {
    aclInit(nullptr); aclrtSetDevice(0);
    optiling::StepTiling made;
    AscendC::GetStepTiling(ge::Shape({6, 7}), made);
    StepTiling plain;
    made.SaveToBuffer(&plain, sizeof plain);
    show<AscendC::TopKMode::SECOND><<<1, 0, nullptr>>>(plain);
    aclrtSynchronizeDevice();
}
"""


@needs_compiler
def test_a_main_calls_the_host_helpers(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("tiling.asc").write_text(PROGRAM)  # its program has the name of a folder of the toolkit's headers
    result = call(f"run tiling.asc --arch dav-2201 --build-dir . --sdk {CHECKOUT}")
    assert result.exit_code == 0, result.output
    assert "1 42 2201 32" in result.output


@needs_compiler
@pytest.mark.parametrize(
    ("line", "status", "said"),
    [("tiling.N = 5;", 0, "N is 5"), ("matmul_tiling::MatmulApiTiling().GetTiling(tiling);", 3, "--sdk")],
)
def test_a_main_without_a_checkout_has_only_the_structs(tmp_path, line, status, said):
    (tmp_path / "main.asc").write_text(
        '#include "acl/acl.h"\n'
        '__global__ __vector__ void show(TCubeTiling tiling) { AscendC::printf("N is %d", tiling.N); }\n'
        f"int main() {{ aclInit(nullptr); aclrtSetDevice(0); TCubeTiling tiling = {{}};\n{line}\n"
        "show<<<1, 0, nullptr>>>(tiling); aclrtSynchronizeDevice(); }"
    )
    result = call(f"run {tmp_path}/main.asc")
    assert result.exit_code == status and said in result.output
