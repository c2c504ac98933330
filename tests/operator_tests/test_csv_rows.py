"""An operator's CSV rows, from the commands to the verdict."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
from run_support import call, call_apart

SHEET = Path("tests/st/ttk_kernel_leaky.csv")
GOLDEN = Path("tests/assets/golden.py")
RIGHT = "np.where(x > 0, x, x * slope)"


def write_rows(*rows):
    """Each row is its name, its length, and the cells that differ from the usual."""
    table = []
    for name, length, cells in rows:
        shapes = dict.fromkeys(("input_shapes", "output_shapes"), f"(({length},),)")
        types = dict.fromkeys(("input_dtypes", "output_dtypes"), "('float32',)")
        table.append({"testcase_name": name, "op_name": "leaky", **shapes, **types, **cells})
    SHEET.parent.mkdir(exist_ok=True)
    with SHEET.open("w", newline="") as file:
        writer = csv.DictWriter(file, dict.fromkeys(column for row in table for column in row))
        writer.writeheader()
        writer.writerows(table)


def write_golden(*body):
    head = 'import numpy as np\n__golden__ = {"kernel": {"leaky": "f"}}\ndef f(x, slope, **about):\n'
    GOLDEN.write_text(head + "".join(f"    {line}\n" for line in body))


def run(flags=""):
    result = call(f"run . --format json {flags}")
    return result.exit_code, json.loads(result.stdout)


def statuses(report):
    return {launch["test"]: launch["status"] for launch in report["launches"]}


def test_rows_run_with_the_host_code_and_the_golden(leaky):
    write_rows(("usual", 2500, {}), ("steep", 7, {"attributes": "{'slope': 3.0, 'for_the_golden': 1}"}))
    status, report = run()
    assert (status, statuses(report)) == (0, {"usual": 0, "steep": 0})
    assert [(each["blocks"], each["outputs"][0]["compared"]) for each in report["launches"]] == [(3, 2500), (1, 7)]
    write_golden("return [np.where(x > 0, x, x / 4)]")
    status, report = run()
    assert (status, statuses(report)) == (1, {"usual": 0, "steep": 1})


def test_rows_are_chosen_by_name_or_size(leaky):
    write_rows(("a1", 30, {}), ("a2", 10, {}), ("b", 20, {}), ("off", 1, {"is_enabled": "FALSE"}))
    assert list(statuses(run("--test 'a*'")[1])) == ["a1", "a2"]
    assert list(statuses(run("--smallest 2")[1])) == ["a2", "b"]
    assert "did you mean `a1`" in call("run . --test a11").stderr
    assert run("--test off")[0] == 3


def test_a_refused_row_is_the_rows_fault(leaky):
    write_rows(("stale", 8, {"attributes": "{'slope': -1.0}"}), ("fine", 8, {}))
    result = call("run .")
    assert result.exit_code == 2
    assert f"{SHEET}:2: `stale`" in result.stdout and "must not be negative, but it is -1" in result.stdout
    assert "1 of 2 launches passed" in result.stdout


def test_a_row_past_the_budget_never_passes(leaky):
    write_rows(("huge", 1 << 40, {}), ("small", 50, {}))
    status, report = run()
    assert (status, statuses(report)) == (3, {"huge": 3, "small": 0})
    assert statuses(run("--max-elements 99")[1])["small"] == 3


def test_without_the_goldens_package_the_launch_is_still_checked(leaky):
    write_rows(("row", 8, {}))
    write_golden("import no_such_package.maths")
    status, report = run()
    assert status == 3 and report["launches"][0]["completed"]
    assert "`no_such_package`" in report["findings"][0]["message"] and report["findings"][0]["line"] == 4


@pytest.mark.parametrize("body", ["return 1 / 0", "return x[:3]", "return None"])
def test_a_broken_golden_is_the_tests_fault(leaky, body):
    write_rows(("row", 8, {}))
    write_golden(body)
    status, report = run()
    assert status == 2 and report["launches"][0]["fault"].startswith("golden: ")


@pytest.mark.parametrize(
    ("error", "pair", "atol", "status"),
    [
        ("y *= 1.005", "((0.01, 0),)", "", 0),
        ("y *= 1.005", "((0.001, 0),)", "", 1),
        ("y *= 1 + 4e-6", "((1e-6, 0),)", "", 1),  # tighter than our default
        ("y += 0.04", "", "0.05", 0),
        ("y[:5] *= 1.005", "((0.001, 0.01),)", "", 0),
        ("y[:50] *= 1.005", "((0.001, 0.01),)", "", 1),
        ("y[-1] *= 2", "((0.001, 0.01),)", "", 1),  # no share excuses a gross error
        ("y *= 1.5", "((0.001, 0.001),)", "100", 3),  # zeros would pass, so this says nothing
        ("pass", "((0.001, 0.001),)", "100", 0),
    ],
)
def test_stated_tolerances(leaky, error, pair, atol, status):
    write_rows(("row", 1000, {"precision_tolerances": pair, "absolute_precision": atol}))
    write_golden(f"y = {RIGHT}.astype(float)", error, "return y")
    assert run()[0] == status


def test_a_class_may_adjust_the_inputs_and_name_a_function(leaky):
    write_rows(("row", 64, {}))
    spec = "import numpy as np\nclass LeakyTestSpec:\n    golden = 'numpy.abs'\n"
    GOLDEN.write_text(spec)
    assert run()[0] == 1
    GOLDEN.write_text(spec + "    def customize_inputs(x, **about):\n        return (np.abs(x),)\n")
    assert run()[0] == 0


@pytest.mark.parametrize("name", ["x", "x_in__"])
def test_values_from_an_attribute_and_a_file_in_place(leaky, name):
    cells = {
        "attributes": str({name: [-8, 3]}),
        "manual_golden_binaries": "('y.bin',)",
        "output_inplace_indexes": "(0,)",
    }
    write_rows(("row", 2, cells))
    for values, status in (([-2, 3], 0), ([-8, 3], 1)):
        np.float32(values).tofile(SHEET.parent / "y.bin")
        assert run()[0] == status


def test_each_row_is_a_pytest_item(leaky):
    write_rows(("a", 8, {}), ("huge", 1 << 40, {}), ("off", 8, {"is_enabled": "0"}), ("b", 9, {}))
    GOLDEN.write_text(GOLDEN.read_text() + "open('was_run', 'w').close()\n")
    listed = call_apart("test . --collect-only -q -p no:cacheprovider").stdout.splitlines()
    assert [line.rpartition(".csv::")[2] for line in listed[:4]] == ["a", "huge", "off", "b"]
    assert not Path("was_run").exists()
    result = call_apart("test . -p no:cacheprovider")
    assert result.returncode == 3
    assert "2 of 3 launches passed; 1 too large to run; 1 skipped" in result.stdout
    Path("was_run").unlink()


def test_a_golden_that_is_not_registered_is_no_pass(leaky):
    write_rows(("row", 8, {}))
    GOLDEN.write_text("def leaky_golden(x, **about):\n    return x\n")
    assert run()[0] == 2
    GOLDEN.write_text('__golden__ = {"aclnn": {"aclnnLeaky": "f"}}')
    assert call("run .").stdout.endswith("ok: no findings; no values were compared\n")


@pytest.mark.parametrize("file", [SHEET, GOLDEN])
def test_no_output_replaces_a_test(leaky, file):
    write_rows(("row", 8, {}))
    before = file.read_bytes()
    assert call(f"run . --html {file}").exit_code == 2
    assert file.read_bytes() == before
