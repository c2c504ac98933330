"""A case's comparison must be able to fail, and must not be guessed at."""

import sys

import numpy as np
import pytest
from click.testing import CliRunner

import ascinterp
from ascinterp.cli import main

KERNEL = """#include "kernel_operator.h"
#include "kernel_tiling/kernel_tiling.h"
struct Inner {{ int32_t used, spare; }};
struct alignas(8) Packed {{ uint16_t low, high; uint32_t mode : 3, wide : 7, on : 1, reserved : 21; }};
struct Tiling {{ Mc2InitTiling init; Mc2CcTiling cc; int32_t count; float scale; Inner inner; int32_t dims[3]; }};
__global__ __vector__ void kernel({parameters})
{{
    for (int i = 0; i < 64; ++i) {{
        {body};
    }}
}}
"""
FLOATS = "__gm__ float* x, __gm__ float* y"
ARGS = {"x": '"float32[64] normal"', "y": '"float32[64] out"'}
INTEGERS = {"parameters": "__gm__ int* x, __gm__ int* y", "x": '"int32[64] arange"', "y": '"int32[64] out"'}


@pytest.fixture
def run(tmp_path):
    def run(body, top="", parameters=FLOATS, tables="", folder=tmp_path, **args):
        (folder / "k.asc").write_text(KERNEL.format(parameters=parameters, body=body))
        lines = [top, "[args]", *(f"{name} = {spec}" for name, spec in (ARGS | args).items()), tables]
        (folder / "k.toml").write_text("\n".join(lines))
        result = CliRunner().invoke(main, ["run", str(folder / "k.asc")], catch_exceptions=False)
        return result.exit_code, result.output

    return run


def says(result, status, words=""):
    assert result[0] == status and words in result[1], result[1]


@pytest.mark.parametrize(
    ("top", "words"),
    [
        ('golden = "y = x // 2"', "Python's division"),
        ('golden = "k = 2; y = x // k + 1"', "Python's division"),
        ('golden = "y = x //(1 + 1)"', "Python's division"),
        ('golden = "y = max(x, -1)"', "ambiguous"),
        ('golden = "y = (int)x ^ 2"', "not a power"),
        ('golden = "y = 0 < x < 1"', "does not chain"),
        ('golden = "y = (int)x & 1 == 0"', "add brackets"),
        ('golden = "y = ~(x > 0)"', "write `!`"),
        ('golden = "y = x + 010"', "octal"),
        ('golden = "y = x; xx = 2 * x"', "never used"),
        ('golden = "y = sqrt(-1 - abs(x))"', "NaN everywhere"),
        ('golden = "y[:0] = 1"', "no element"),
        ('golden = "y = x / 1000"\natol = 0.01', "even zeros"),
        ('golden = "y = x"\nrtol = 1', "even zeros"),
        ('golden = "y = x"\nallow_differing = 2', "from 0 to 1"),
        ("[defines]\nrtol = 1", "under [defines]"),
        ("[sizes]\nblocks = 4", "under [sizes]"),
        ("[atol]\nseed = 4", "under [atol]"),
    ],
)
def test_refused(run, top, words):
    says(run("y[i] = x[i]", top), 2, words)


@pytest.mark.parametrize(
    "golden", ["y = x // copied", "y = x // x as it is", "y = x; // 2", "y = (x > 0) & (x < 0) ? 1 : x", "t = x; y = t"]
)
def test_not_ambiguous(run, golden):
    says(run("y[i] = x[i]", f'golden = "{golden}"'), 0)


def test_a_misspelt_output_is_refused_even_if_it_is_read(run):
    case = {"parameters": f"{FLOATS}, __gm__ float* square", "square": '"float32[64] out"'}
    says(run("y[i] = square[i] = x[i]", 'golden = "sqaure = x * x; y = sqaure"', **case), 2, "did you mean `square`")


def test_one_small_launch_of_a_sweep_may_be_nan(run):
    case = {"x": '"float32[64] arange - 1"', "y": '"float32[n] out"', "tables": "[sizes]\nn = [1, 2]"}
    body = "if (i < n) y[i] = i ? 0.0f : 0.0f / (x[1] * x[1])"
    says(run(body, 'golden = "y = sqrt(x[:n])"', f"{FLOATS}, int n", **case), 0)
    says(run(body, 'golden = "y = sqrt(x[:n] - 1)"', f"{FLOATS}, int n", **case), 2, "NaN everywhere")


@pytest.mark.parametrize(
    ("setting", "off", "status"),
    [
        ("rtol = 0.5\natol = 1", "(i == 9)", 1),
        ("atol = { y = 1 }", "(i == 9)", 0),
        ("allow_differing = 0.02", "(i == 9)", 0),
        ("allow_differing = { y = 0.02 }", "-(i == 9)", 0),
        ("allow_differing = 0.02", "(i < 2)", 1),
        ("allow_differing = 0.02", "2 * (i == 9)", 1),
    ],
)
def test_integers_are_loosened_only_on_purpose(run, setting, off, status):
    says(run(f"y[i] = x[i] + {off}", f'golden = "y = x"\n{setting}', **INTEGERS), status)


def test_the_tolerance_comes_from_the_inputs_as_they_were(run):
    body = "y[i] = x[i] = x[i] * 0.1f - 0.1f"
    says(run(body, 'golden = "y = x * 0.1 - 0.1; x = y"', x='"float32[64] normal(1, 0.001)"'), 0)


def test_an_input_comes_back_unchanged(run):
    body = "y[i] = x[i];\n if (i == 5) x[i] = 0"
    status, output = run(body, 'golden = "y = x"')
    assert status == 1 and "changes its input `x`, in 1 of 64" in output and "k.asc:10" in output
    says(run(body), 1, "changes its input")
    says(run(body, 'golden = "y = x"', x='"float32[64] normal scratch"'), 0)
    says(run(body, 'golden = "y = x; x[5] = 0"'), 0)
    says(run("workspace[i] = y[i] = x[i]", "", f"{FLOATS}, __gm__ float* workspace", workspace='"float32[64] 1"'), 0)


def test_an_output_is_written(run):
    says(run(""), 1, "`y` is never written")
    says(run("y[0] = 1"), 0, "unwritten in 63 of 64")


def test_files_are_not_reinterpreted(run, tmp_path):
    values = np.arange(64).reshape(8, 8)
    case = "y[i] = x[i]", 'golden = "y = arange(64)"'
    for array in (values.astype(float), values.astype(np.int32), values.astype(np.float16)):
        np.save(tmp_path / "x.npy", array)
        says(run(*case, x='"x.npy"'), 2, f"holds {array.dtype}")
        says(run(*case, x='"float32[64] x.npy"'), 0)
    for array in (values.astype(">f4"), np.asfortranarray(values, np.float32)):
        np.save(tmp_path / "x.npy", array)
        says(run(*case, x='"x.npy"'), 0)
    np.save(tmp_path / "x.npy", values.astype(np.uint16))
    says(run(*case, x='"bfloat16[64] x.npy"'), 2, "bits or plain numbers")
    (tmp_path / "x.npy").rename(tmp_path / "x.bin")
    says(run(*case, x='"x.bin"'), 2, "NumPy's format")


@pytest.mark.parametrize(
    ("parameter", "setup"),
    [("Tiling t", ""), ("__gm__ Tiling* p", "auto& t = *p;"), ("GM_ADDR p", "Tiling t = *(__gm__ Tiling*)p;")],
)
@pytest.mark.parametrize(
    ("value", "omitted"),
    [
        ("t.count + t.inner.used + t.dims[0]", ""),
        ("t.scale", "scale"),
        ("t.inner.spare ? 1 : 2", "inner.spare"),
        ("x[t.dims[1]]", "dims[1:]"),
    ],
)
def test_a_field_that_is_left_out_has_no_value(run, parameter, setup, value, omitted):
    fields = {parameter[-1]: "{ count = 1, inner.used = 2, dims = [3] }"}
    result = run(f"{setup} y[i] = {value}", "", f"{FLOATS}, {parameter}", **fields)
    says(result, *((1, f"`{parameter[-1]}.{omitted}` was given no value") if omitted else (0,)))


def copy_by(word):
    loop = f"for (int w = 0; w < sizeof(t) / sizeof({word}); ++w)"
    return f"Packed t; {loop} {{ {word} v = ((__gm__ {word}*)p)[w]; (({word}*)&t)[w] = v; }}"


@pytest.mark.parametrize(
    ("parameter", "setup"),
    [
        ("Packed p", "auto& t = p;"),
        ("__gm__ Packed* p", "auto& t = *p;"),
        ("__gm__ Packed* p", copy_by("uint32_t")),
        ("__gm__ Packed* p", copy_by("uint64_t")),
    ],
)
def test_fields_that_share_a_word_or_a_byte_are_told_apart(run, parameter, setup):
    def reading(value):
        parameters = f"{FLOATS}, {parameter}"
        return run(f"{setup} y[i] = {value}", 'golden = "y = 72"', parameters, p="{ low = 2, wide = 70 }")

    says(reading("t.low + t.wide"), 0)
    for omitted in ("high", "mode", "on", "reserved"):
        says(reading(f"72 + t.{omitted}"), 1, f"`p.{omitted}` was given no value")


def test_zeros_that_the_formula_reads_are_an_input(run):
    zeros = INTEGERS | {"x": '"int32[64] zeros"'}
    says(run("y[i] = ++x[i]", 'golden = "y = x + 1"', **zeros), 1, "changes its input `x`")
    says(run("y[i] = ++x[i]", 'golden = "y = 1"', **zeros), 0)


def test_a_golden_cannot_read_a_field_that_is_left_out(run):
    says(run("y[i] = 0", 'golden = "y = t.scale"', f"{FLOATS}, Tiling t", t="{ count = 1 }"), 2, "no field `scale`")


def test_modules_of_one_name_never_mix(run, tmp_path, monkeypatch):
    (tmp_path / "reference.py").write_text("FACTOR = 7")
    monkeypatch.syspath_prepend(tmp_path)
    ours, path = __import__("reference"), list(sys.path)
    script = "import os, sys\nsys.path.insert(0, os.path.dirname(__file__) + '/lib')\n"
    script += "def f(x):\n    import reference\n    return reference.FACTOR * x\n"
    for name, factor, status in (("a", 2, 0), ("b", 3, 1), ("a", 2.5, 1)):
        (tmp_path / name / "lib").mkdir(parents=True, exist_ok=True)
        (tmp_path / name / "lib" / "reference.py").write_text(f"FACTOR = {factor}")
        if not (tmp_path / name / "g.py").exists():
            (tmp_path / name / "g.py").write_text(script)
        says(run("y[i] = 2 * x[i]", 'golden = "g.py:f"', folder=tmp_path / name), status)
    assert sys.modules.pop("reference") is ours and sys.path == path


@pytest.fixture
def launch(tmp_path):
    def launch(body, *arguments, parameters=FLOATS, blocks=1):
        (tmp_path / "k.asc").write_text(KERNEL.format(parameters=parameters, body=body))
        result = ascinterp.load(tmp_path / "k.asc").launch("kernel", *arguments, blocks=blocks, check=False)
        return [f"{finding.rule}: {finding.message}" for finding in result.findings]

    return launch


def test_overlapping_views_are_one_memory(launch):
    data = np.zeros(128, np.float32)
    body = "(AscendC::GetBlockIdx() ? x : y)[i] = i + AscendC::GetBlockIdx()"
    assert launch(body, data[:64], data[64:], blocks=2) == []
    for other in (data[32:96], data[:64], data.view(np.uint8)):
        assert launch(body, data[:64], other, blocks=2)[0].startswith("core-race")
    assert "past the end of `x`" in launch("y[i] = x[i + 1]", data[:64], data[32:96])[0]
    data[0] = 5
    assert launch("y[i] = x[i]", data[:64], data[1:65]) == [] and (data[:65] == 5).all()


def test_a_read_only_array_is_never_written(launch):
    data = np.ones(64, np.float32)
    frozen = data.view()
    frozen.flags.writeable = False
    for x in (frozen, data.tobytes()):
        assert "`x`, which is read-only" in launch("x[i] = 2", x, data)[0]
        assert "`x`, which is read-only" in launch("((__gm__ float*)((uint64_t)x * 1))[i] = 2", x, data.copy())[0]
    assert (data == 1).all()
    assert launch("y[i] = x[i] + 1", frozen, data) == [] and (frozen == 2).all()


def test_launch_refuses_another_element_type_and_names_an_omitted_field(launch):
    data = np.ones(64, np.float32)
    with pytest.raises(ascinterp.UsageError, match="holds float64"):
        launch("", np.ones(64), data)
    for parameter, field in (("Tiling t", "t.scale"), ("__gm__ Tiling* t", "t->scale")):
        (finding,) = launch(f"y[i] = {field}", data, data, {"count": 1}, parameters=f"{FLOATS}, {parameter}")
        assert "`t.scale` was given no value" in finding
