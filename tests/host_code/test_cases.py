"""Case files that leave the tiling and the outputs to an operator's host code."""

import json
import shlex
import shutil
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner

from ascinterp.cli import main

OPERATOR = Path(__file__).parents[2] / "corpus/operators/scale_shift"
HOST, KERNEL = "op_host/scale_shift.cpp", "op_kernel/scale_shift.cpp"
X = '[args]\nx = "float32[3000] normal"\n'
SYSTEM = "platform.GetLibApiWorkSpaceSize()"


@pytest.fixture
def copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(OPERATOR, tmp_path / "算子 ops" / "scale_shift"))


@pytest.fixture
def run(tmp_path):
    def run(case, flags=""):
        (tmp_path / "case.toml").write_text(case)
        folder = Path.cwd() if Path.cwd().name == OPERATOR.name else OPERATOR
        arguments = ["run", str(folder), "--case", str(tmp_path / "case.toml"), *shlex.split(flags)]
        return CliRunner().invoke(main, arguments, catch_exceptions=False)

    return run


def edit(file, old, new):
    text = Path(file).read_text()
    assert old in text
    Path(file).write_text(text.replace(old, new))


def rules(result):
    return [finding["rule"] for finding in json.loads(result.stdout)["findings"]]


def test_a_case_needs_only_its_inputs(run):
    assert run((OPERATOR / "tests/ragged.toml").read_text()).stdout.endswith("4 of 4 launches passed; no findings\n")


@pytest.mark.parametrize(
    "case",
    [
        'golden = "y = 2 * x"\n' + X,
        'golden = "y = scale * x"\n' + X + 'y = "out"',
        'golden = "y = 2 * x"\n' + X + 'y = "float32 out"\nshift = "null"',
        'golden = "y = 4 * x"\nsizes.k = 3\nattrs.scale = "k + 1"\n' + X,
        'golden = "y = 2 * x"\nargs.x = "float16[] normal"',
    ],
)
def test_what_is_left_out_has_its_default(run, case):
    result = run(case)
    assert (result.exit_code, "`y` matches" in result.stdout) == (0, True)


def test_what_the_case_states_wins(run):
    assert "golden-mismatch" in rules(run('blocks = 2\ngolden = "y = 2 * x"\n' + X, "--format json"))
    assert "out-of-bounds" in rules(run(X + 'y = "float32[2999] out"', "--format json"))


def test_a_case_that_states_everything_needs_no_compiler(run, monkeypatch):
    monkeypatch.setenv("CXX", "no-such-compiler")
    tiling = "tiling = { hasShift = 0, total = 3000, perCore = 3000, scale = 3 }\n"
    assert run('golden = "y = 3 * x"\n' + X + 'shift = "null"\ny = "float32[3000] out"\n' + tiling).exit_code == 0
    result = run(X)
    assert (result.exit_code, "Install g++ or clang++" in result.output) == (2, True)


@pytest.mark.parametrize(
    ("case", "message"),
    [
        (X + 'shift = "float32[7] normal"', "shift must have the shape [3000] (scale_shift.cpp:"),
        ('args.x = "int32[8] ones"', "does not declare the types (int32)"),
        ("attrs.scael = 1\n" + X, "no attribute `scael`; did you mean `scale`"),
        (X + '[attrs]\ngolden = "y = x"', "must come before the first [table]"),
        ('args.x = "float32[0] ones"', "launches no kernel for an empty output"),
        ("attrs.scale = [1]\n" + X, "`scale` has the type float"),
        ('formats.z = "ND"\n' + X, "there is no tensor `z`"),
        ('args.shift = "float32[8] ones"', "needs `x`"),
        ('args.x = "float32[tiling.total] ones"', "depends on itself"),
    ],
)
def test_a_bad_case_says_why(run, case, message):
    result = run(case)
    assert (result.exit_code, message in result.output) == (2, True), result.output


@pytest.mark.parametrize(
    ("asked", "expected"),
    [
        (f"{SYSTEM} + 64 * blocks; context->SetNeedAtomic(true)", []),
        (f"{SYSTEM} + 64 * blocks", ["uninitialized"]),
        (f"{SYSTEM} + 128; context->SetNeedAtomic(true)", ["out-of-bounds"]),
    ],
)
def test_the_workspace_is_what_the_tiling_asks_for(copy, run, asked, expected):
    edit(HOST, SYSTEM, asked)
    edit(
        KERNEL,
        "    TPipe pipe;",
        "    if (((__gm__ int32_t*)workspace)[16 * GetBlockIdx()] != 0) return;\n    TPipe pipe;",
    )
    assert rules(run(X, "--format json"))[:1] == expected


def test_an_output_is_filled_if_its_definition_asks(copy, run):
    edit(HOST, 'REQUIRED).Follow("x")', 'REQUIRED).Follow("x").InitValue({ScalarType::FLOAT32, 1.5f})')
    assert run('blocks = 1\ngolden = "y[:1024] = 2 * x[:1024]; y[1024:] = 1.5"\n' + X).exit_code == 0


def test_a_tiling_with_no_blocks_is_at_fault(copy, run):
    edit(HOST, "context->SetBlockDim(blocks);", "")
    assert rules(run(X, "--format json")) == ["host-failed"]


def test_only_the_bytes_that_the_tiling_sets_reach_the_kernel(copy, run):
    edit(HOST, "SetDataSize(tiling.GetDataSize())", "SetDataSize(8)")
    result = run(X)
    assert (result.exit_code, "`tiling[8:]` was given no value" in result.output) == (1, True)


def test_an_output_with_an_inputs_name_is_its_memory(copy, run):
    edit(HOST, 'Output("y")', 'Output("x")')
    result = run('golden = "x = 2 * x"\n' + X)
    assert (result.exit_code, "`x` matches" in result.output) == (0, True)


def test_a_changed_header_is_built_again(copy, run):
    assert run('golden = "y = 2 * x"\n' + X).exit_code == 0
    edit("op_host/scale_shift_tiling.h", "(uint8_t, hasShift)", "(uint64_t, hasShift)")
    assert run('golden = "y = 2 * x"\n' + X).exit_code == 0


@pytest.mark.parametrize(
    ("old", "new", "status", "message"),
    [
        ("set_total(total);", "set_total(total)", 1, "expected ';'"),
        ("set_total(total)", "set_total(totl)", 1, "totl"),
        ("set_total(total)", "set_count(total)", 1, "set_count"),
        ("SetBlockDim(blocks)", "SetNewThing(blocks)", 3, "SetNewThing"),
        ("context->SetBlockDim(blocks);", "VENDOR_CHECK(blocks, return 0);", 3, "stand-in headers"),
        ('"util/math_util.h"', '"atvoss/elewise/elewise_tiling.h"', 3, "opbase with --sdk"),
        ("ScaleShiftTiling tiling;", "ScaleShiftTiling tiling; matmul_tiling::MatmulApiTiling cube;", 3, "asc-devkit"),
        ("set_total(total);", "set_total(total); int elsewhere(); elsewhere();", 3, "elsewhere"),
    ],
)
def test_the_user_is_blamed_for_a_failed_build_only_when_certain(copy, run, old, new, status, message):
    edit(HOST, old, new)
    result = run(X)
    assert (result.exit_code, message in result.output) == (status, True), result.output


def test_the_starter_leaves_the_rest_to_the_host_code(copy, run):
    Path("tests/ragged.toml").unlink()
    output = CliRunner().invoke(main, ["run", "."]).stdout
    case = output[output.index("# A starter") :].split("\n\n")[:3]
    case = "\n".join(case)
    assert list(tomllib.loads(case)["args"]) == ["x", "shift"]
    assert run(case).exit_code == 0


@pytest.mark.parametrize(("mode", "length", "expected"), [(0, 3000, ["deadlock"]), (1, 3000, []), (0, 8, [])])
def test_blocks_that_wait_for_each_other_want_batch_mode(copy, run, mode, length, expected):
    edit(HOST, "context->SetBlockDim(blocks);", f"context->SetBlockDim(blocks); context->SetScheduleMode({mode});")
    edit(KERNEL, "    TPipe pipe;", "    TPipe pipe;\n    SyncAll();")
    result = run(f'args.x = "float32[{length}] normal"', "--format json")
    assert (result.exit_code, rules(result)) == (0, expected)


@pytest.mark.parametrize(
    ("asked", "place", "status", "words"),
    [("64", 0, 0, "add GetLibApiWorkSpaceSize()"), (f"{SYSTEM} + 64", 0, 0, "no findings"), ("64", 16, 1, "for more")],
)
def test_a_workspace_that_falls_short_names_the_tiling(copy, run, asked, place, status, words):
    edit(HOST, SYSTEM, asked)
    edit(KERNEL, "    TPipe pipe;", f"    ((__gm__ int32_t*)workspace)[{place}] = 1;\n    TPipe pipe;")
    result = run('args.x = "float32[8] normal"')
    assert (result.exit_code, words in result.output) == (status, True), result.output


@pytest.mark.parametrize(("key", "expected"), [(0, []), (3, ["host-failed"])])
def test_a_key_that_the_kernel_lacks_is_the_tilings_fault(copy, run, key, expected):
    edit(KERNEL, "    TPipe pipe;", f"    if (!TILING_KEY_IS({key})) return;\n    TPipe pipe;")
    assert rules(run(X, "--format json")) == expected


def test_a_baseline_holds_a_warning_about_the_tiling(copy, run):
    edit(KERNEL, "    TPipe pipe;", "    TPipe pipe;\n    SyncAll();")
    flags = ("--strict", "--strict --baseline known.json --update-baseline", "--strict --baseline known.json")
    assert [run(X, each).exit_code for each in flags] == [1, 0, 0]
