"""`--why` on whole runs: the corpus, sweeps, programs, long runs and wrong calls."""

import json
import os
import re
import shlex
from pathlib import Path

import pytest
from run_support import call, call_apart, write_kernel
from why_support import PROGRAM, Told, tell

from ascinterp.why import follower

CORPUS = Path(__file__).parents[2] / "corpus"

# Each fault of the corpus that gives a wrong number, and some text of the line that is at fault.
WRONG_NUMBERS = {
    "faults/cast-rounds-upward/bad.toml": "CAST_CEIL",
    "faults/mask-count-not-reset/bad.toml": "UpdateMask<float>(count)",
    "rules/golden-mismatch/bad.toml": "DataCopy(tile, xGm, 256)",
    "rules/core-race/bad.toml": "// error: core-race",
    "rules/core-race/bad_barrier.toml": "// error: core-race",
    "epilogues/mistakes/tight_clip.toml": "Reg::Mins(x, x, CLIP",
    "epilogues/mistakes/row_offset.toml": "const int64_t firstScale",
    "epilogues/mistakes/pitch_of_base_n.toml": "const int64_t nAlign",
    "epilogues/mistakes/stride_in_bytes.toml": "const int64_t ubGap",
    "epilogues/mistakes/ub_offset.toml": "const int64_t firstInUb",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def source_line(place):
    return (
        Path(place["file"]).read_text().splitlines()[place["line"] - 1] if Path(place["file"] or "").is_file() else ""
    )


@pytest.mark.parametrize("case, faulty", WRONG_NUMBERS.items())
def test_the_command_that_a_mismatch_gives_leads_through_the_faulty_line(case, faulty):
    command = f"run {shlex.quote(str(CORPUS / case))} --format json"
    (mismatch,) = (each for each in json.loads(call(command).stdout)["findings"] if each["rule"] == "golden-mismatch")
    element = re.search("--why '(.*)'", mismatch["help"])[1]
    assert mismatch["detail"].splitlines()[1].startswith(element)
    steps = json.loads(call(f"{command} --why '{element}'").stdout)["why"]
    places = [place for step in steps for place in (step, *step["where"])]
    assert any(faulty in source_line(place) for place in places)


def test_a_plain_run_loads_none_of_this():
    write_kernel()
    loaded = call_apart("run k.asc", env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "ascinterp.machine" in loaded and not re.search(r"ascinterp\.(why|debug|inspection)", loaded)


def test_the_text():
    write_kernel()
    result = call("run k.asc --arg 'x=float32[8] 1.5' --why 'y[3]'")
    assert result.exit_code == 0
    assert result.output.splitlines()[:9] == [
        "why: y[3] = 3",
        "   block 0",
        "#1 k.asc:15  DataCopy(yGm, local, n);",
        "     y[3] = 3, from local[3] = 3 (#2)",
        "     where n = 8",
        "#2 k.asc:13  Muls(local, local, FACTOR, n);",
        "     local[3] = 3 at UB 0x000c, from local[3] = 1.5 (#3)",
        "#3 k.asc:10  DataCopy(local, xGm, n);",
        "     local[3] = 1.5 at UB 0x000c, from x[3] = 1.5 (an input)",
    ]


def test_of_a_sweep_it_explains_the_launch_in_which_the_element_is_wrong():
    write_kernel()
    output = call("run k.asc --size n=8,16,24 --golden 'y = n == 16 ? x : 2 * x' --why 'y[3]'").output
    assert re.search(r"^why: y\[3\] = \S+, n=16$", output, re.MULTILINE)


@pytest.mark.parametrize(
    "element, words",
    [
        ("x[2]", ", an input"),
        ("y[12]", ", never written"),
        ("y[99]", "error: --why: `y` is float32[13], and has no element [99]"),
        ("y[1, 2]", "has no element [1, 2]"),
        ("yy[0]", "no array `yy`; did you mean `y`?"),
        ("y", "takes an element"),
        ("y[-1]", "takes an element"),
    ],
)
def test_an_element_without_steps(element, words):
    write_kernel()
    result = call(f"run k.asc --size n=13 --why '{element}'")
    assert words in result.output and result.exit_code == (1 if words.startswith(",") else 2)


def test_a_list_of_tensors_in_an_operator():
    steps = json.loads(
        call(f"run {CORPUS}/operators/mean_n --size T=float16 --size n=65 --why 'y[64]' --format json").stdout
    )
    inputs = {each["element"] for step in steps["why"] for each in step["sources"] if each["origin"] == "an input"}
    assert inputs >= {"x[0][64]", "x[1][64]", "x[2][64]"}


def test_a_run_longer_than_a_window_gives_the_same_story(monkeypatch):
    body = """float scale = in[1000];
    int me = GetBlockIdx();
    for (int t = 0; t < 8; ++t) {
        DataCopy(a, x[me * 512 + t * 64], 64); WAIT(); DataCopy(w[me * 512 + t * 64], a, 64); WAIT();
    }
    SyncAll();
    for (int t = 0; t < 8; ++t) {
        DataCopy(a, w[(1 - me) * 512 + t * 64], 64); WAIT(); Muls(b, a, scale, 64); WAIT();
        DataCopy(y[me * 512 + t * 64], b, 64); WAIT();
    }"""
    whole = tell(body, "out[200]", flags="--blocks 2")
    whole.comes_from(712, 1000)
    monkeypatch.setattr(follower, "WINDOW", 40)
    assert tell(body, "out[200]", flags="--blocks 2").steps == whole.steps


@pytest.mark.parametrize(
    "element, steps",
    [("to[6]", [(4, 12.0), (14, 6.0), (4, 6.0)]), ("to[1]", [(4, 0.0), (15, 0.0)])],
)
def test_a_program_of_several_launches(element, steps):
    Path("p.asc").write_text(PROGRAM)
    result = call(f"run p.asc --why '{element}' --format json")
    told = Told(result, PROGRAM)
    assert [(step["line"], step["value"]) for step in told.steps] == steps
    assert list(told.inputs.values()) == [3.0] * (len(steps) == 3)
    assert result.stderr.count("between") == 1
