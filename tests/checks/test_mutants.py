"""Deleting any synchronisation from a correct corpus kernel is caught, as one fault."""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import pytest

from ascinterp.cases.case import read_case
from ascinterp.cases.job import Job
from ascinterp.frontend import Options, Source
from ascinterp.lint_rules import Target, lint_targets
from ascinterp.machine.machine import Settings

CORPUS = Path(__file__).parents[2] / "corpus"
SEED = 20
CALL = re.compile(
    r"^\s*(?:\w+::)*(?:(\w+)\.)?"
    r"(SetFlag|WaitFlag|CrossCoreSetFlag|CrossCoreWaitFlag|PipeBarrier|SyncAll|LocalMemBar|Lock|Unlock"
    r"|DataCacheCleanAndInvalid|EnQue|FreeTensor)\b(<[^(]*>)?(\(.*\));"
)

# (kernel, the calls deleted): why the kernel is still correct.
REDUNDANT = {
    ("kernels/softmax.asc", "LocalMemBar VEC_STORE, VEC_LOAD"): "the store and the load use one register",
    ("faults/producer-runs-ahead/good.asc", "all of READY"): "the cube core only counts the tiles, and reads none",
    ("rules/deadlock/good.asc", "SyncAll"): "no core uses another's data; the barrier is there to show the hang",
}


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


def without(lines, mutant):
    return "\n".join(";" if number in mutant else line for number, line in enumerate(lines))


def describe(lines, mutant):
    call = CALL.match(lines[mutant[0]])
    what = re.sub(r"\w+::|[<>]", "", call[3] or "") or call[1] or ""
    if len(mutant) > 1:
        return f"all of {call[4] if 'CrossCore' in call[2] else what}".replace("(", "").replace(")", "")
    return f"{call[2]} {what}".strip()


@pytest.mark.parametrize("path", kernels(), ids=lambda path: str(path.relative_to(CORPUS)))
def test_every_deletion_is_caught(path, tmp_path):
    lines = path.read_text().splitlines()
    case = replace(read_case(path.with_suffix(".toml")), seed=SEED, golden=None)

    def faults(mutant):
        copy = tmp_path / f"without{'-'.join(str(number + 1) for number in mutant)}.asc"
        copy.write_text(without(lines, mutant))
        job = Job(Source(str(copy), Options(include_dirs=[str(path.parent)])), case, Settings())
        for point in reversed(case.points()):  # the largest sizes have the most tiles
            if findings := job.launch(point).machine.findings:
                assert not {"unsupported", "limit", "compile-error"} & {finding.rule for finding in findings}
                return findings
        return []

    survivors = set()
    for mutant in deletions(lines):
        found = faults(mutant)
        if len(mutant) == 1:  # a whole flag may have guarded several hazards
            assert sum(finding.severity == "error" for finding in found) <= 1, list(map(str, found))
        if not found:
            survivors.add(describe(lines, mutant))
    name = path.relative_to(CORPUS).as_posix()
    assert survivors == {calls for kernel, calls in REDUNDANT if kernel == name}


def is_hand_over(lines, mutant):
    """A whole flag or mutex, or a queue's EnQue."""
    return "CrossCore" not in lines[mutant[0]] and (len(mutant) > 1 or "EnQue" in lines[mutant[0]])


def test_lint_reports_most_deleted_hand_overs():
    caught, missed = [], []
    for path in kernels():
        lines = path.read_text().splitlines()
        for mutant in deletions(lines):
            name = path.relative_to(CORPUS).as_posix(), describe(lines, mutant)
            if is_hand_over(lines, mutant) and name not in REDUNDANT:
                options = Options(files={str(path): without(lines, mutant).encode()})
                target = Target(str(path), options, cases=[read_case(path.with_suffix(".toml"))])
                rules = {each.rule for each in lint_targets([target]).findings if each.severity == "error"}
                assert "compile-error" not in rules
                (caught if rules else missed).append(name)
    assert len(caught) > 50
    assert len(missed) <= len(caught) // 10, missed
