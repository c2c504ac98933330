import re
from pathlib import Path
from types import SimpleNamespace

import ml_dtypes
import numpy as np
import pytest

import ascinterp
from ascinterp.cases.case import read_case, source_beside
from ascinterp.cases.job import Job
from ascinterp.frontend import Source
from ascinterp.machine.machine import Settings

ROOT = Path(__file__).parent.parent
SOURCE = """
#include "kernel_operator.h"
struct Base { int8_t small; };
struct Packed : Base { uint32_t low : 3; int32_t high : 5; half scale; uint64_t wide[2]; };
__global__ __vector__ void fields(__gm__ int64_t* out, Packed p)
{
    out[0] = p.small; out[1] = p.low; out[2] = p.high; out[3] = (float)p.scale * 4; out[4] = p.wide[1];
}
__global__ __vector__ void fill(__gm__ uint16_t* out, uint8_t n) { for (int i = 0; i < n; ++i) out[i] = VALUE; }
"""


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("api") / "my kernels.asc"
    path.write_text(SOURCE)
    return ascinterp.load(path, defines={"VALUE": 0x3FC0})


def test_a_struct_goes_by_field(program):
    out = np.zeros(5, np.int64)
    result = program.launch("fields", out, {"small": -3, "low": 5, "high": -9, "scale": 1.5, "wide": [0, 2**40]})
    assert (program.kernels, result.findings, result.completed) == (["fields", "fill"], [], True)
    assert out.tolist() == [-3, 5, -9, 6, 2**40]


def test_an_error_is_raised_or_returned(program):
    with pytest.raises(ascinterp.KernelError, match="out-of-bounds") as raised:
        program.launch("fill", np.zeros(2, np.uint16), 3)
    result = program.launch("fill", np.zeros(2, np.uint16), 3, check=False)
    assert result.findings == raised.value.findings
    assert [(f.rule, f.severity, f.line) for f in result.findings] == [("out-of-bounds", "error", 9)]


def test_what_would_not_compile_is_not_run(tmp_path):
    text = "%s int Seven() { return 7; }\n__global__ __vector__ void k(__gm__ int* out) { out[0] = Seven(); }"
    (tmp_path / "bad.asc").write_text(text % "")
    (tmp_path / "good.asc").write_text(text % "__aicore__")
    out = np.zeros(1, np.int32)
    result = ascinterp.load(tmp_path / "bad.asc").launch("k", out, check=False)
    assert ([finding.rule for finding in result.findings], result.completed, out[0]) == (["host-call"], False, 0)
    ascinterp.load(tmp_path / "good.asc").launch("k", out)
    assert out[0] == 7


def test_the_configuration_applies_unless_an_argument_overrides_it(tmp_path):
    (tmp_path / "ascinterp.toml").write_text("auto_sync = false\ndefines = { VALUE = 7 }")
    (tmp_path / "k.asc").write_text(
        """#include "kernel_operator.h"
        __global__ __vector__ void k(__gm__ int* out) {
            AscendC::LocalTensor<int> a(AscendC::TPosition::VECCALC, 0, 8);
            AscendC::Duplicate(a, VALUE, 8);
            out[0] = a.GetValue(0);
        }"""
    )
    program, out = ascinterp.load(tmp_path / "k.asc"), np.zeros(1, np.int32)
    with pytest.raises(ascinterp.KernelError, match="pipe-race"):
        program.launch("k", out)
    with pytest.raises(ascinterp.UsageError, match="True, False or None"):
        program.launch("k", out, auto_sync="off")
    ascinterp.load(tmp_path / "k.asc", defines={"VALUE": 8}).launch("k", out, auto_sync=True)
    assert out[0] == 8


def test_a_tensor_is_written_in_place_through_its_address(program):
    storage = np.zeros(4, ml_dtypes.bfloat16)
    tensor = SimpleNamespace(
        device=SimpleNamespace(type="cpu"),
        is_contiguous=lambda: True,
        data_ptr=lambda: storage[1:].ctypes.data,
        numel=lambda: 2,
        element_size=lambda: 2,
    )
    program.launch("fill", tensor, np.int64(2))
    assert storage.tolist() == [0, 1.5, 1.5, 0]


@pytest.mark.parametrize(
    ("kernel", "arguments", "message"),
    [
        ("fil", (), "did you mean `fill`?"),
        ("fill", (None,), "`fill(out, n)` takes 2 arguments, not 1"),
        ("fill", ([1, 2], 2), "pass an array of numbers or None, not list"),
        ("fill", (np.zeros(8)[::2], 2), "not contiguous"),
        ("fill", (None, 256), "cannot hold 256"),
        ("fill", (None, 1.5), "not a whole number"),
        ("fields", (None, {"lwo": 1}), "did you mean `low`?"),
        ("fields", (None, {"low": 8}), "has 3 bits"),
        ("fields", (None, b"123"), "but 3 were given"),
    ],
)
def test_a_bad_call_is_named(program, kernel, arguments, message):
    with pytest.raises(ascinterp.UsageError, match=re.escape(message)):
        program.launch(kernel, *arguments)


def test_a_tiling_key_is_not_pasted_as_text(program):
    with pytest.raises(ascinterp.UsageError, match="whole number"):
        program.launch("fill", None, 0, tiling_key="KEY")


def test_the_documented_example_runs_and_lists_every_export(monkeypatch):
    monkeypatch.chdir(ROOT)
    page = (ROOT / "docs/python.md").read_text()
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})
    assert all(f"`{name}" in page and getattr(ascinterp, name) for name in ascinterp.__all__)


@pytest.mark.parametrize("path", sorted((ROOT / "corpus/kernels").glob("*.toml")), ids=lambda path: path.stem)
def test_corpus_kernels_match_their_goldens(path):
    job = Job(Source(source_beside(path)), read_case(path), Settings())
    for point in job.case.points():
        outcome = job.launch(point)
        assert outcome.findings == []
        assert outcome.comparisons


def test_a_kernel_prints(capsys):
    ascinterp.load(ROOT / "corpus/kernels/hello.asc").launch("hello")
    assert capsys.readouterr().out.splitlines() == [f"out[{i}] = {1.5 * i + 10:f}" for i in range(4)]
