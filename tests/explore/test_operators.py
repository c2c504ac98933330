"""Operators with planted faults, and their correct twins."""

import json
import shutil
from pathlib import Path

import pytest
from run_support import call

OPERATORS = Path(__file__).parent / "operators"
SMALL = "--launches 12 --max-elements 60000"
COLUMNS = "testcase_name,op_name,input_dtypes,input_shapes,output_dtypes,output_shapes,input_data_ranges\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def explore(operator, flags=""):
    path = Path(operator) if Path(operator).exists() else OPERATORS / operator
    result = call(f"explore '{path}' {SMALL} {flags} --format json")
    return result.exit_code, json.loads(result.stdout)


def errors(report):
    return [(each["rule"], each["line"]) for each in report["findings"] if each["severity"] == "error"]


def with_tests(operator, golden, row=None):
    tests = Path(shutil.copytree(OPERATORS / operator, operator), "tests")
    tests.mkdir()
    (tests / "golden.py").write_text(f'__golden__ = {{"kernel": {{"{operator}": "golden"}}}}\n{golden}\n')
    if row:
        (tests / "ttk_kernel.csv").write_text(COLUMNS + f"first,{operator}," + ",".join(f'"{cell}"' for cell in row))


def assert_repeats(report):
    again = call("run fault.toml --format json")
    assert again.exit_code == 1
    assert errors(report)[0] in errors(json.loads(again.stdout))


def test_a_correct_operator_passes_and_is_told_what_nothing_reached():
    status, report = explore("row_sum", "--coverage lines.info")
    assert (status, report["findings"], len(report["launches"])) == (0, [], 12)
    assert report["explore"]["keys"] == [1, 2]
    unreached = report["explore"]["unreached"]
    assert unreached["keys"] == [{"key": 3, "reason": "which no tiling chose"}]
    source = OPERATORS / "row_sum/op_kernel/row_sum.cpp"
    line = next(n for n, text in enumerate(source.read_text().splitlines(), 1) if "no tiling chooses" in text)
    assert unreached["lines"] == {str(source.resolve()): [line]}
    assert f"DA:{line},0" in Path("lines.info").read_text()


@pytest.mark.parametrize(
    ("operator", "macro", "rule", "smallest"),
    [
        ("row_sum", "IDLE_CORE_WORKS", "out-of-bounds", "x=float32[3,1]"),
        ("row_sum", "IDLE_CORE_LEAVES", "deadlock", "x=float32[3,1]"),
        ("row_sum", "DROPS_LAST_ROW", "golden-mismatch", "x=float32[9,1]"),
        ("row_sum", "SHARES_A_ROW", "core-race", "x=float32[9,1]"),
        ("row_sum", "WRITES_WHOLE_BLOCKS", "out-of-bounds", "x=float32[1,1]"),
        ("row_sum", "SUMS_THE_PADDING", "uninitialized", "x=float32[1,1]"),
        ("row_sum", "ROW_MUST_FIT", None, "x=float32[1,"),
        ("weigh", "ASSUMES_FLOAT", "out-of-bounds", "x=float16[1"),
        ("weigh", "RACES_WHEN_NEGATING", "pipe-race", "x=float"),
        ("weigh", "TOO_MANY_BLOCKS", "host-failed", "x=float"),
        ("weigh", "HOST_DIVIDES_BY_ZERO", "host-failed", "x=float"),
    ],
)
def test_a_planted_fault_is_found_shrunk_and_written(operator, macro, rule, smallest):
    status, report = explore(operator, f"-D {macro} --auto-sync off --write fault.toml")
    assert status == 1
    fault = report["explore"]["faults"][0]
    assert fault["rule"] == (rule or fault["rule"])
    assert fault["label"].startswith(smallest)
    assert_repeats(report)
    assert [path.name for path in Path().iterdir()] == ["fault.toml"]


@pytest.mark.parametrize(("macro", "words"), [("NEEDS_THE_BIAS", "bias="), ("NEEDS_TWO_TERMS", "+")])
def test_an_absent_input_and_a_short_list_are_tried(macro, words):
    status, report = explore("weigh", f"-D {macro}")
    assert status == 1
    assert words not in report["explore"]["faults"][0]["label"]


@pytest.mark.parametrize("operator", ["weigh", "gather_rows"])
def test_what_the_host_code_leaves_unchecked_is_not_broken(operator):
    status, report = explore(operator)
    assert (status, report["findings"]) == (0, [])
    assert len({launch["label"] for launch in report["launches"]}) == 12


def test_reading_the_allocators_padding_is_a_warning():
    status, report = explore("row_sum", "-D READS_WHOLE_BLOCKS")
    assert status == 0
    assert [(each["rule"], each["severity"]) for each in report["findings"]] == [("out-of-bounds", "warning")]


def test_a_golden_finds_wrong_values_and_goes_into_the_case():
    with_tests("row_sum", "def golden(x, **_):\n    return x.sum(-1)")
    assert explore("row_sum")[0] == 0
    status, report = explore("row_sum", "-D KEEPS_LAST_TILE --write fault.toml")
    assert (status, errors(report)[0][0]) == (1, "golden-mismatch")
    assert_repeats(report)
    Path("fault.toml").write_text(Path("fault.toml").read_text().replace("KEEPS_LAST_TILE", "MENDED"))
    assert call("run fault.toml").exit_code == 0


def test_the_indices_of_a_row_stay_in_range():
    row = ("('float32', 'int32')", "((20, 16), (5,))", "('float32',)", "((5, 16),)", "((-1, 1), (0, 19))")
    with_tests("gather_rows", "def golden(table, indices, **_):\n    return table[indices]", row)
    status, report = explore("gather_rows")
    assert (status, report["explore"]["refused"], len(report["launches"])) == (0, 0, 12)
    assert explore("gather_rows", "-D PADS_THE_ROWS")[0] == 1


def test_no_accepted_launch_is_no_verdict():
    status, report = explore("weigh", "-D REFUSES_ALL --write fault.toml")
    assert (status, [each["rule"] for each in report["findings"]]) == (3, ["no-launch"])
    assert not Path("fault.toml").exists()


def test_the_seed_decides_the_launches():
    first, same, other = (explore("row_sum", f"--seed {seed}")[1]["launches"] for seed in (5, 5, 6))
    assert first == same != other


def test_a_fault_beyond_a_limit_of_the_api_is_no_verdict():
    api = Path(shutil.copytree(OPERATORS / "row_sum", "row_sum"), "op_api")
    api.mkdir()
    (api / "aclnn_row_sum.cpp").write_text("constexpr int MOST = 1024;\nbool Fits(int n) { return n <= MOST; }\n")
    status, report = explore("row_sum", "-D ROW_MUST_FIT")
    assert status == 3
    assert "`MOST`" in report["findings"][0]["help"]


def test_a_kernel_is_built_in_the_default_mode():
    kernel = Path(shutil.copytree(OPERATORS / "row_sum", "row_sum"), "op_kernel/row_sum.cpp")
    kernel.write_text("#ifndef HIGH_PERFORMANCE\n#define WRITES_WHOLE_BLOCKS\n#endif\n" + kernel.read_text())
    assert explore("row_sum", "--launches 1")[0] == 0
    assert explore("row_sum", "--launches 1 -D HIGH_PRECISION")[0] == 1


@pytest.mark.parametrize(("condition", "status"), [("plan.tile==1", 3), ("plan.rows>2", 1)])
def test_an_error_of_lint_counts_once_a_launch_reaches_it(condition, status):
    found, report = explore("row_sum", f"'-DCASTS_BADLY_IF={condition}' --launches 6")
    assert (found, len(report["findings"])) == (status, 1)
