"""Deleting any synchronisation from a correct corpus kernel is caught, as one fault.

So that a source is parsed once, each call is put under a condition on the tiling key, which names the mutant.
"""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import pytest

from ascinterp.cases.case import read_case
from ascinterp.cases.job import Job
from ascinterp.frontend import Options, Source
from ascinterp.machine.machine import Settings

CORPUS = Path(__file__).parents[2] / "corpus"
SEED = 20
CALL = re.compile(
    r"^\s*(?:\w+::)*(?:(\w+)\.)?"
    r"(SetFlag|WaitFlag|CrossCoreSetFlag|CrossCoreWaitFlag|PipeBarrier|SyncAll|LocalMemBar|Lock|Unlock"
    r"|DataCacheCleanAndInvalid|EnQue|FreeTensor)\b(<[^(]*>)?(\(.*\));"
)

# (kernel, the calls deleted): why the kernel is still correct.
REDUNDANT = {}


def kernels():
    twins = [path for folder in ("rules", "faults") for path in CORPUS.glob(f"{folder}/*/good*.toml")]
    paths = [path.with_suffix(".asc") for path in (*CORPUS.glob("kernels/**/*.toml"), *twins)]
    return sorted(path for path in paths if path.exists() and any(map(CALL.match, path.read_text().splitlines())))


def deletions(lines):
    """Each call alone; then each flag or mutex as a whole, which is a pair of calls or, around a loop, more."""
    calls = {number: found for number, line in enumerate(lines) if (found := CALL.match(line))}
    groups = defaultdict(list)
    for number, call in calls.items():
        if "CrossCore" in call[2]:
            groups[call[4]].append(number)
        elif call[2].endswith(("Flag", "ock")):
            groups[call[3]].append(number)
    return [[number] for number in calls] + [group for group in groups.values() if len(group) > 1]


def guarded(lines, mutants):
    for number, line in enumerate(lines):
        keys = [f"!TILING_KEY_IS({key})" for key, mutant in enumerate(mutants, 1) if number in mutant]
        yield f"if ({' && '.join(keys)}) {line}" if keys else line


def describe(lines, mutant):
    call = CALL.match(lines[mutant[0]])
    what = re.sub(r"\w+::|[<>]", "", call[3] or "") or call[1] or ""
    return f"every {what} call" if len(mutant) > 1 else f"{call[2]} {what}".strip()


@pytest.mark.parametrize("path", kernels(), ids=lambda path: str(path.relative_to(CORPUS)))
def test_every_deletion_is_caught(path, tmp_path):
    lines = path.read_text().splitlines()
    mutants = deletions(lines)
    copy = tmp_path / path.name
    copy.write_text("\n".join(guarded(lines, mutants)))
    source = Source(str(copy), Options(include_dirs=[str(path.parent)]))
    case = replace(read_case(path.with_suffix(".toml")), seed=SEED, golden=None)

    def faults(key, point):
        findings = Job(source, replace(case, tiling_key=key), Settings()).launch(point).findings
        assert not [finding for finding in findings if finding.severity == "note"]
        return [finding for finding in findings if finding.rule != "golden-mismatch"]

    points = case.points()[::-1]  # the largest sizes have the most tiles
    assert faults(0, points[0]) == []
    survivors = set()
    for key, mutant in enumerate(mutants, 1):
        found = next(filter(None, (faults(key, point) for point in points)), [])
        assert sum(finding.severity == "error" for finding in found) <= 1, ([n + 1 for n in mutant], found)
        if not found:
            survivors.add(describe(lines, mutant))
    name = path.relative_to(CORPUS).as_posix()
    assert survivors == {calls for kernel, calls in REDUNDANT if kernel == name}
