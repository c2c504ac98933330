"""The corpus's epilogues match their goldens, and each well-known mistake gets its own result."""

import json
import re
import tomllib
from pathlib import Path

import pytest

import ascinterp

CORPUS = Path(__file__).parents[2] / "corpus/epilogues"
RAGGED = ["--size=m=135", "--size=n=134", "--size=baseM=128"]  # odd tail tiles, and more than one stage

# What the report of each must say, beside the rules that its case file expects.
MISTAKES = {
    "round_trip": [r"stored to `spill` and loaded straight back"],
    "shared_buffer": [r"overwrites `row_` while"],
    "row_offset": [r"first AIV's rows of `rowScale`", r"elements: only rows of the second AIV\""],
    "ub_offset": [r"second AIV reads the accumulator", r"only rows of the second AIV"],
    "pitch_of_16": [
        r"`column_` while .* `accumulator`, which overlaps",
        r"UB map.*> 0x00400\.\.0x00600 \S+ +\| column_",
    ],
    "stride_in_bytes": [r"the stride 160 would fit as bytes"],
    "shared_event": [r"V_MTE2 id 0 is set again", r"first set here"],
    "no_pre_issue": [r"waits for flag MTE3_V id 0", r"pre-issues each reverse flag in Init"],
    "no_drain": [r"MTE3_V id 0 is still set", r"drains each reverse flag in its destructor"],
    "pitch_of_base_n": [r"elements: only tail tiles along N"],
    "tight_clip": [r" 10 ULPs; bias -0\.\d+ ULPs"],
}


@pytest.mark.parametrize("path", sorted(CORPUS.glob("*.toml")), ids=lambda path: path.stem)
def test_epilogues_match_their_goldens(run, path):
    result = run(path, *RAGGED)
    assert (result.status, result.findings) == (0, {})
    assert all(launch["outputs"][0]["compared"] for launch in result.report["launches"])


def test_the_twin_of_the_mistakes_passes_the_sweep(run):
    result = run(CORPUS / "mistakes/correct.toml")
    assert (result.status, result.findings) == (0, {})
    shapes = [launch["sizes"] for launch in result.report["launches"]]
    assert any(shape["m"] == 1 for shape in shapes)
    assert any(shape["m"] % 2 and shape["m"] > shape["baseM"] for shape in shapes)
    assert {0, 5, 8, 13} <= {shape["n"] % 16 for shape in shapes}
    assert any(shape["baseM"] * shape["baseN"] * 4 == 256 * 1024 for shape in shapes)


def test_the_sweep_keeps_to_tiles_that_fit_and_that_the_class_takes(run):
    wide = run(CORPUS / "layernorm.toml", "--size=m=3", "--size=n=1000")
    assert wide.status == 0 and [launch["sizes"]["baseM"] for launch in wide.report["launches"]] == [32, 64]
    split = run(CORPUS / "layernorm.toml", "--size=n=40", "--size=baseN=16")
    assert split.status == 3 and "cannot take tiles of 32 by 16" in split.findings["limit"]["message"]


def test_lint_is_silent_on_a_header_alone():
    assert ascinterp.lint([CORPUS / "multiply.h", CORPUS / "grouped_bias.h"]) == []


@pytest.mark.parametrize("name", MISTAKES)
def test_well_known_mistakes(run, name):
    path = CORPUS / f"mistakes/{name}.toml"
    expect = tomllib.loads(path.read_text())["expect"]
    result = run(path)
    assert set(result.findings) | {"golden-mismatch"} == {
        *([expect] if isinstance(expect, str) else expect),
        "golden-mismatch",
    }
    text = json.dumps(result.report["findings"])
    assert [pattern for pattern in MISTAKES[name] if not re.search(pattern, text)] == []
    assert all(Path(finding["file"]).name in ("scaled.h", "tile.h") for finding in result.findings.values())
    assert "fused_kernel.h" not in text and "generated.asc" not in text
