"""`run` and `test` on operator directories, as they are."""

import gc
import json
import shlex
import shutil
import struct
import tomllib
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import ascinterp
from ascinterp.cli import main
from ascinterp.frontend.parsing import Parse

CORPUS = Path(__file__).parents[2] / "corpus/operators"
SUM = "sum_squares/tests/ragged.toml"


@pytest.fixture(autouse=True)
def operators(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(CORPUS, tmp_path / "算子 ops"))


def run(arguments):
    return CliRunner().invoke(main, ["run", *shlex.split(arguments)], catch_exceptions=False)


def edit(file, old, new):
    text = Path(file).read_text()
    assert old in text
    Path(file).write_text(text.replace(old, new))


def test_a_folder_runs_its_case_in_each_element_type():
    result = run("mean_n")
    assert result.stdout.endswith("ok: 6 of 6 launches passed; no findings\n")
    assert "built `mean_n<1>` in mean_n.cpp for dav-3510, DTYPE_X=half, tiling key 1" in result.stdout


def test_a_template_key_is_chosen_by_name():
    result = run("mean_n/op_kernel --size T=float32 --size n=65 --tiling-key '{ relu = false }'")
    assert (result.exit_code, "`mean_n<0>`" in result.stdout, "golden-mismatch" in result.stdout) == (1, True, True)


def test_a_tiling_function_decides_blocks_and_key():
    report = json.loads(run(f"{SUM} --auto-sync off --format json").stdout)
    assert report["findings"] == []
    assert [(one["blocks"], one["outputs"][0]["compared"]) for one in report["launches"]] == [(1, 1), (1, 1), (8, 1)]


def test_a_key_that_the_kernel_never_tests_is_pointed_out():
    assert "not among the keys that the kernel tests: [1, 2]" in run(f"{SUM} --size n=1 --tiling-key 7").stdout


@pytest.mark.parametrize(
    ("function", "message"),
    [("f(): pass", "must return a dict of fields"), ("f(blocks): return {'blocks': 2}", "both takes `blocks`")],
)
def test_a_tiling_function_that_cannot_be_followed(function, message):
    Path("odd.py").write_text(f"def {function}")
    assert message in run(f"{SUM} --arg tiling=odd.py:f").stderr


@pytest.mark.parametrize(
    ("use", "rules"),
    [
        ("out[0] = ((__gm__ int*)bias)[2];", ["out-of-bounds"]),
        ("struct P { int a, b; }; P p = *(__gm__ P*)bias; out[0] = p.b;", ["out-of-bounds"]),
        ("AscendC::GlobalTensor<int> t; t.SetGlobalBuffer((__gm__ int*)bias + 8); out[0] = t(0);", ["out-of-bounds"]),
        ("AscendC::GlobalTensor<int> t; t.SetGlobalBuffer((__gm__ int*)bias); out[0] = t.GetPhyAddr() == nullptr;", []),
        ("out[0] = !bias && bias == nullptr && bias == other && (uint64_t)bias == 0 && (bias ? 0 : 1);", []),
    ],
)
def test_an_absent_input_is_null_and_leads_nowhere(use, rules):
    Path("k.asc").write_text(f"__global__ __aicore__ void k(__gm__ int* out, GM_ADDR bias, GM_ADDR other) {{ {use} }}")
    out = np.zeros(1, np.int32)
    found = ascinterp.load("k.asc").launch("k", out, None, None, check=False).findings
    assert ([finding.rule for finding in found], out[0]) == (rules, not rules)
    assert all("`bias (null)`" in finding.message for finding in found)


def test_a_tiling_function_bounds_the_workspace():
    edit("sum_squares/tests/tiling.py", "4 * blocks", "4 * blocks - 4")
    assert "writes 4 bytes past the end of `workspace`, which has 28" in run(f"{SUM} --size n=9001").stdout


def test_dumped_tiling_has_named_fields_and_a_checked_size():
    Path("tiling.bin").write_bytes(struct.pack("II", 1000, 300))
    flags = f"{SUM} --size n=1000 --arg tiling=tiling.bin --tiling-key MANY_CORES --blocks 'ceil(n / tiling.perCore)'"
    (launch,) = json.loads(run(f"{flags} --format json").stdout)["launches"]
    assert (launch["status"], launch["blocks"]) == (0, 4)
    Path("tiling.bin").write_bytes(bytes(4))
    assert "4 bytes are too few: the kernel reads a SumSquaresTiling of 8" in run(flags).stderr


def test_a_flag_replaces_one_field_of_a_dumped_or_computed_tiling():
    Path("tiling.bin").write_bytes(struct.pack("II", 1000, 300))
    flags = f"{SUM} --size n=1000 --tiling-key MANY_CORES --blocks 'ceil(n / tiling.perCore)' --format json"
    for given in ("--arg tiling=tiling.bin", "--arg 'workspace=uint8[4096] scratch'"):
        (launch,) = json.loads(run(f"{flags} {given} --arg tiling.perCore=n/5").stdout)["launches"]
        assert (launch["status"], launch["blocks"]) == (0, 5)
    assert "has no field `perCor`" in run(f"{flags} --arg tiling.perCor=1").stderr
    assert "`x` is not known to hold a struct" in run(f"{flags} --arg x.total=1").stderr


def test_an_array_of_bool_selects_in_a_formula():
    flags = f"{SUM} --size n=4 --arg 'x=float32[n] arange' --arg 'workspace=bool[4096] arange != 1'"
    result = run(f"{flags} --golden 'y = sum((x * x)[workspace[:n]]) + 1'")
    assert "`y` matches in 1 element" in result.stdout
    assert "cannot select from axes of [4]" in run(f"{flags} --golden 'y = sum(x[workspace])'").stderr


def test_the_starter_case_lists_the_tiling_and_runs_once_filled_in():
    result = run("sum_squares")
    assert "save the starter case as sum_squares/op_kernel/sum_squares.toml" in result.stderr
    assert "1=ONE_CORE, 2=MANY_CORES" in result.stdout
    assert tomllib.loads(result.stdout)["args"]["tiling"] == {"struct": "SumSquaresTiling", "total": "n", "perCore": 1}
    Path("sum_squares/op_kernel/sum_squares.toml").write_text(result.stdout)
    flags = "--arg tiling.perCore=n --arg 'y=float32[1] out' --golden 'sum(x * x)'"
    assert "`y` matches in 1 element" in run(f"sum_squares {flags}").stdout


def test_operators_that_share_their_folders_keep_their_own_definitions():
    shutil.copytree("sum_squares", "mean_n", dirs_exist_ok=True)
    Path("mean_n/op_kernel/mean_n.toml").unlink()
    for flags in ("--kernel sum_squares", "--arch dav-2201"):
        assert tomllib.loads(run(f"mean_n {flags}").stdout)["args"]["x"] == "float16[n] normal"
    assert tomllib.loads(run("mean_n").stdout)["args"]["x"] == "2 * float32[n] normal"
    shutil.copy("mean_n/op_kernel/mean_n.cpp", "mean_n/op_kernel/other.cpp")
    assert "op_kernel/mean_n.cpp, op_kernel/other.cpp" in run("mean_n").stderr


def test_types_are_followed_through_a_helper():
    file = "mean_n/op_host/mean_n_def.cpp"
    edit(file, "{ge::DT_FLOAT, ge::DT_FLOAT16};", "{ge::DT_FLOAT16}; auto crossed = Cross(types, 2);")
    edit(file, "DataType(types)", "DataType(crossed.first).ValueDepend(OPTIONAL)")
    Path("mean_n/op_kernel/mean_n.toml").unlink()
    assert 'x = "2 * float16[n] normal"   # a tensor list\n' in run("mean_n").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (".", "a folder with no op_kernel/"),
        ("mean_n --arg 'x=float32[n] 1'", "the operator declares a tensor list"),
        ("mean_n --arg 'x=0 * float32[n] 1'", "may have 1 to 4,096 tensors"),
        ("mean_n --tiling-key '{ rleu = 1 }'", "did you mean `relu`"),
        ("mean_n --tiling-key '{ relu = 2 }'", "may be 0, 1, not 2"),
        ("mean_n --tiling-key 2", "more bits"),
        ("mean_n --arg tiling.tiel=1", "did you mean `tile`"),
        (f"{SUM} --tiling-key '{{ mode = 1 }}'", "declares no template keys"),
    ],
)
def test_a_bad_call_says_why(arguments, message):
    result = run(arguments)
    assert (result.exit_code, message in result.stderr) == (2, True), result.output


def test_python_passes_lists_fields_and_template_keys():
    x, y = list(np.random.default_rng(0).normal(size=(4, 70)).astype(np.float32)), np.zeros(70, np.float32)
    tiling = {"total": 70, "tensors": 4, "tile": 64, "weight": 0.25}
    ascinterp.load("mean_n").launch("mean_n", x, y, None, tiling, blocks=2, tiling_key={"relu": False})
    np.testing.assert_allclose(y, np.mean(x, 0), atol=1e-6)


COPY_LIST = """
__global__ __aicore__ void negate(GM_ADDR x, GM_ADDR y, uint32_t count) {
    AscendC::ListTensorDesc from(x), to(y);
    uint64_t shape[8];
    AscendC::TensorDesc<int32_t> tensor;
    tensor.SetShapeAddr(shape);
    for (uint32_t i = 0; i < count; ++i) {
        from.GetDesc(tensor, i);
        for (uint64_t j = 0; j < tensor.GetShape(0) * tensor.GetShape(1); ++j)
            to.GetDataPtr<int32_t>(i)[j] = -from.GetDataPtr<int32_t>(i)[j];
    }
}
"""


@pytest.mark.parametrize("golden", ["y = -x", "golden.py:negate"])
def test_lists_of_unequal_tensors_are_compared_one_by_one(golden):
    Path("negate.asc").write_text(COPY_LIST)
    Path("golden.py").write_text("def negate(x):\n    return [-tensor for tensor in x]\n")
    lists = "--arg 'x=count * int32[index + 1, 3] uniform(1, 9)' --arg 'y=count * int32[index + 1, 3] out'"
    (launch,) = json.loads(run(f"negate.asc --size count=2 {lists} --golden '{golden}' --format json").stdout)[
        "launches"
    ]
    outputs = [(output["name"], output["compared"], output["differing"]) for output in launch["outputs"]]
    assert outputs == [("y[0]", 3, 0), ("y[1]", 6, 0)]


@pytest.mark.parametrize(("mode", "leans"), [("CAST_CEIL", True), ("CAST_RINT", False)])
def test_a_match_shows_its_bias(mode, leans):
    Path("narrow.asc").write_text(f"""
using namespace AscendC;
__global__ __aicore__ void narrow(__gm__ float* x, __gm__ half* y) {{
    GlobalTensor<float> xGm; GlobalTensor<half> yGm; xGm.SetGlobalBuffer(x); yGm.SetGlobalBuffer(y);
    LocalTensor<float> wide(TPosition::VECCALC, 0, 512); LocalTensor<half> narrow(TPosition::VECCALC, 2048, 512);
    DataCopy(wide, xGm, 512); PipeBarrier<PIPE_ALL>();
    Cast(narrow, wide, RoundMode::{mode}, 512); PipeBarrier<PIPE_ALL>();
    DataCopy(yGm, narrow, 512);
}}""")
    result = run("narrow.asc --arg 'x=float32[512] normal' --arg 'y=half[512] out' --golden x")
    assert (result.exit_code, "bias +0." in result.stdout) == (0, leans)


IN_PLACE = """
__global__ __aicore__ void bump(__gm__ int* x, __gm__ int* x_out) {
    x_out[16 * AscendC::GetBlockIdx()] = x[0] + (x == x_out);
}
"""


def test_an_output_may_be_an_input_s_memory():
    Path("bump.asc").write_text(IN_PLACE)
    flags = "bump.asc --arg 'x=int32[32] 5' --arg x_out=x --golden 'x_out = x + (arange(32) == 0)'"
    assert run(flags).stdout.startswith("`x_out` matches in 32 elements")
    assert "core-race" in run(f"{flags} --blocks 2").stdout
    x = np.zeros(32, np.int32)
    found = ascinterp.load("bump.asc").launch("bump", x, x, blocks=2, check=False).findings
    assert (x[0], [finding.rule for finding in found]) == (1, ["core-race"])


def test_the_starter_shares_the_memory_of_tensors_with_one_name():
    edit("sum_squares/op_host/sum_squares_def.cpp", 'Output("y")', 'Output("x")')
    assert tomllib.loads(run("sum_squares").stdout)["args"]["y"] == "x"


def test_lint_keeps_no_parse_of_a_finished_operator():
    def parses():
        return sum(type(each) is Parse for each in gc.get_objects())

    before = parses()
    ascinterp.lint(["."])
    assert parses() <= before


def test_complex_arrays():
    Path("turn.asc").write_text(
        "__global__ __vector__ void turn(__gm__ float* x, __gm__ float* y) {"
        "for (int i = 0; i < 12; i += 2) { y[i] = -x[i + 1]; y[i + 1] = x[i]; } }"
    )
    Path("golden.py").write_text("def turned(x): return x * 1j\ndef same(x): return x")
    np.save("x.npy", np.arange(6, dtype=np.complex64).reshape(2, 3) + 2j)
    for x in ("complex64[2, 3] normal", "complex64[2, 3] arange", "x.npy"):
        flags = f"turn.asc --arg 'x={x}' --arg 'y=complex64[2, 3] out' --golden"
        assert run(f"{flags} 'y.real = -x.imag; y.imag = x.real'").exit_code == 0
        assert run(f"{flags} golden.py:turned --save y=y.npy").exit_code == 0
        assert run(f"{flags} golden.py:same").exit_code == 1
    np.testing.assert_array_equal(np.load("y.npy"), np.load("x.npy") * 1j)
    assert "assign `y.real` and `y.imag`" in run(f"{flags} 'y = x.real'").stderr
    assert "such as `.real`" in run(f"{flags} 'y.real = x'").stderr
