"""What users see for each kernel of the corpus. Review a change with `pytest tests/snapshots --snapshot-update`."""

import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from ascinterp.cli import main

ROOT = Path(__file__).parents[2]
CORPUS = ROOT / "corpus"
SOURCES = sorted(CORPUS.glob("kernels/*.asc")) + sorted(CORPUS.glob("*/*/*.asc"))
# The last digits of a measured error depend on the processor that NumPy runs on.
MEASURED = re.compile(r"(?<=atol) (up to )?[-+.e\d]+|(?<=error) 0\b(?!\.)| *-?(\d+\.\d+(e[-+]\d+)?|\d+e[-+]\d+)")


def output(*arguments):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    return result.exit_code, result.stdout.replace(f"{ROOT}/", "")


@pytest.mark.parametrize("source", SOURCES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_output(source, snapshot, monkeypatch):
    monkeypatch.chdir(source.parent)
    command = "run" if source.with_suffix(".toml").exists() else "lint"
    status, text = output(command, source.name)
    json_status, records = output(command, source.name, "--format", "json")
    assert json_status == status
    one_line = json.dumps(json.loads(records, parse_float=lambda _: "#"), ensure_ascii=False)
    assert MEASURED.sub(" #", f"$ ascinterp {command} {source.name}\n{text}exit {status}\n{one_line}") == snapshot
