"""`--kernel` may name a vector function."""

import json

import numpy as np
import pytest
from click.testing import CliRunner

import ascinterp
from ascinterp.cli import main

SOURCE = """#include "kernel_operator.h"
using namespace AscendC;
struct Extent { uint32_t count; uint16_t turns; };
template <typename T> __simd_vf__ inline void Scale(__ubuf__ T* y, __ubuf__ T* x, Extent shape, T factor)
{
    Reg::RegTensor<T> value;
    uint32_t left = shape.count;
    for (uint16_t i = 0; i < shape.turns; ++i) {
        Reg::MaskReg live = Reg::UpdateMask<T>(left);
        Reg::LoadAlign(value, x + i * 64);
        Reg::Muls(value, value, factor, live);
        Reg::StoreAlign(y + i * 64, value, live);
    }
}
"""


@pytest.fixture
def source(tmp_path):
    (tmp_path / "scale.asc").write_text(SOURCE)
    return tmp_path / "scale.asc"


@pytest.mark.parametrize(
    ("count", "turns", "more", "status", "words"),
    [
        (100, 2, [], 0, ""),
        (100, 2, ["--arg=y=x"], 0, ""),
        (100, 1, [], 1, "36 of 100 elements: left unwritten"),
        (128, 2, [], 1, "past the end of"),
        (100, 2, ["--arg=x=float32[70000] normal", "--golden=y = x[:100]"], 2, "lie in UB"),
        (100, 2, ["--blocks=2"], 2, "one core"),
    ],
)
def test_a_case(source, count, turns, more, status, words):
    arguments = ["x=float32[100] normal", "y=float32[100] out", f"shape={{count={count}, turns={turns}}}", "factor=3"]
    flags = ["--kernel=Scale<float>", *(f"--arg={each}" for each in arguments), "--golden=y = 3 * x", *more]
    result = CliRunner().invoke(main, ["run", str(source), *flags, "--format=json"])
    report = json.loads(result.stdout)
    assert result.exit_code == status, report
    assert words in report.get("error", "") + "".join(each["message"] for each in report["findings"][:1])


def test_from_python_only_what_it_writes_changes(source):
    x, y = np.arange(64, dtype=np.float32), np.full(64, -1, np.float32)
    x.flags.writeable = False
    ascinterp.load(source).launch("Scale<float>", y, x, {"count": 10, "turns": 1}, 2.0)
    np.testing.assert_array_equal(y, np.r_[2 * x[:10], np.full(54, -1)])


def test_a_file_with_no_kernel_names_its_vector_functions(source):
    result = CliRunner().invoke(main, ["run", str(source)])
    assert result.exit_code == 2
    assert "name it with --kernel: Scale" in result.stderr


def test_its_starter_does_not_replace_another_case(source):
    source.with_suffix(".toml").write_text('kernel = "other"\n')
    result = CliRunner().invoke(main, ["run", str(source), "--kernel=Scale"])
    assert "scale_Scale.toml" in result.stderr
    assert 'source = "scale.asc"' in result.stdout
