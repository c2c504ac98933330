"""A profile counts what SIMT threads do, and estimates no time for it."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from ascinterp.cli import main

ROW_SUMS = str(Path(__file__).parents[2] / "corpus" / "kernels" / "row_sums.asc")


@pytest.mark.parametrize("flags", [[], ["--reference"]])
def test_counts_and_no_cycles(flags):
    done = CliRunner().invoke(main, ["profile", ROW_SUMS, "--size", "columns=200", "--format", "json", *flags])
    record = json.loads(done.stdout)
    assert record["profile"]["cycles"] is None
    assert record["breakdown"]["threads"] == [
        {
            "name": "row_sums",
            "calls": 3,
            "threads": 3 * 128,
            "gm_read": 3 * 200 * 4,
            "gm_written": 3 * 4,
            "ub_read": 3 * 4 * 4,
            "ub_written": 3 * 4 * 4,
            "atomics": 0,
            "barriers": 3,
            "fences": 0,
            "warp_calls": 3 * (5 * 128 + 4),
        }
    ]
