"""Each faulty kernel of the corpus gives one finding, on its marked line. Its twin gives none."""

import re
from pathlib import Path

import pytest

from ascinterp.cases.case import read_case
from ascinterp.cases.job import Job
from ascinterp.frontend import Options, Source
from ascinterp.machine.machine import Settings

CORPUS = Path(__file__).parents[2] / "corpus"
CASES = sorted(path for folder in ("rules", "faults") for path in CORPUS.glob(f"{folder}/*/*.toml"))
MARKER = re.compile(r"// (error|warning): ([a-z-]+)")
LINT_ONLY = {"mask-count-reused"}


@pytest.mark.parametrize("path", CASES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_findings_are_those_marked(path):
    source = path.with_suffix(".asc")
    lines = enumerate(source.read_text().splitlines(), 1)
    marked = [(*found.groups(), number) for number, line in lines if (found := MARKER.search(line))]
    marked = [mark for mark in marked if mark[1] not in LINT_ONLY]
    assert len(marked) == path.stem.startswith("bad")

    job = Job(Source(str(source), Options()), read_case(path), Settings())
    (point,) = job.case.points()
    findings = job.launch(point).findings
    if marked and marked[0][1] != "golden-mismatch":  # a fault may well spoil the output too
        findings = [finding for finding in findings if finding.rule != "golden-mismatch"]
    assert [(finding.severity, finding.rule, finding.line) for finding in findings] == marked
