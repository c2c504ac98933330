"""The corpus gives the same bytes and findings on both executors.

By default this takes the last size of each kernel that uses registers. ASCINTERP_WHOLE_CORPUS=1 takes everything.
"""

import os
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from ascinterp.cases.case import read_case
from ascinterp.cli import main
from ascinterp.machine.machine import Machine

CORPUS = Path(__file__).parents[3] / "corpus"
IS_WHOLE = bool(os.environ.get("ASCINTERP_WHOLE_CORPUS"))


def uses_registers(case):
    source = case.with_name(case.name.partition(".")[0] + ".asc")
    return source.exists() and re.search(r"Reg\b|MicroAPI", source.read_text())


CASES = [case for case in sorted(CORPUS.rglob("*.toml")) if IS_WHOLE or uses_registers(case)]


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.parent.name}/{case.stem}")
def test_executors_agree(case, monkeypatch):
    run, launches = Machine.run, []

    def run_and_note(machine, *arguments):
        run(machine, *arguments)
        launches.append((machine.findings, [memory.data.tobytes() for memory in machine.allocations]))

    def outcome(*flags):
        launches.clear()
        size = () if IS_WHOLE else list(read_case(case).points())[-1].flags
        result = CliRunner().invoke(main, ["run", str(case), *size, *flags])
        assert result.exit_code != 2, result.output
        return result.exit_code, launches.copy()

    monkeypatch.setattr(Machine, "run", run_and_note)
    monkeypatch.setattr("ascinterp.interpreter.vf.program.RUNS_BEFORE_UNROLLING", 1)
    assert outcome() == outcome("--reference")
