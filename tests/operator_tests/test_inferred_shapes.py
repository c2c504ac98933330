"""A row states its outputs' shapes, and the operator's InferShape must agree."""

import json
import shutil
from pathlib import Path

import pytest
from run_support import call

LEAKY = Path(__file__).parents[2] / "corpus/operators/leaky"
SHEET = """testcase_name,op_name,input_shapes,input_dtypes,output_shapes,output_dtypes
row,leaky,"((3, 5),)","('float32',)","((3, 5),)","('float32',)"
"""


@pytest.mark.parametrize(
    ("shape", "has_golden", "status", "severities"),
    [
        ("gert::Shape{3, 4}", True, 1, ["error"]),
        ("gert::Shape{3, 4}", False, 0, ["warning"]),
        ("gert::Shape{5, 3}", True, 0, ["warning"]),
        ("gert::Shape{1, 3, 5}", True, 0, []),
        ("gert::Shape{3, -1}", True, 0, []),
        ("*context->GetInputShape(1)", True, 1, ["error"]),
        ("gert::Shape{}; return ge::GRAPH_FAILED", True, 0, ["warning"]),
    ],
)
def test_infershape_is_held_to_the_row(tmp_path, monkeypatch, shape, has_golden, status, severities):
    ignored = shutil.ignore_patterns("ut", "*.csv", *["assets"] * (not has_golden))
    monkeypatch.chdir(shutil.copytree(LEAKY, tmp_path / "leaky", ignore=ignored))
    Path("tests/st/ttk_kernel_leaky.csv").write_text(SHEET)
    host = Path("op_host/leaky.cpp")
    host.write_text(host.read_text().replace("= *context->GetInputShape(0)", f"= {shape}"))
    result = call("run . --format json")
    findings = json.loads(result.stdout)["findings"]
    assert (result.exit_code, [each["severity"] for each in findings]) == (status, severities)
    assert all(each["rule"] == "host-failed" and each["file"].endswith("op_host/leaky.cpp") for each in findings)
