"""Whole programs, built and run."""

import json
import re
import shutil
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

from ascinterp.findings import exit_status
from ascinterp.frontend import Options, Source
from ascinterp.host import run_program
from ascinterp.host.build import HEADERS
from ascinterp.host.runtime import HANDLERS
from ascinterp.machine.machine import Settings

PROGRAMS = Path(__file__).parent / "programs"
RUNTIME = Source(PROGRAMS / "runtime.asc")

pytestmark = pytest.mark.skipif(not shutil.which("c++"), reason="needs a C++ compiler")


def run(*arguments, source=RUNTIME, **options):
    output = []
    outcome = run_program(source, arguments, settings=Settings(print=output.append), **options)
    return outcome, "".join(output).splitlines()


def line_of(comment):
    lines = (PROGRAMS / "runtime.asc").read_text(encoding="utf-8").splitlines()
    return next(number for number, line in enumerate(lines, 1) if line.endswith(f"// {comment}"))


def test_host_language_and_launch_forms():
    outcome, output = run(source=Source(PROGRAMS / "language.asc"))
    assert outcome.findings == []
    assert output == [
        "start-up: 11",
        "shared: 50",
        "text: k<<<1>>>( { __aicore__ ",
        "plain: 42",
        f"struct: {3 + 2**40 - 5}",
        "members: 4",
        "unnamed: 9",
        "half: 2006",
        "bfloat16: 2009",
        "int8: 988",
        "variadic: 321",
        "nested: 8",
        "constants: 904",
        "table: 98",
        "pointer: 42",
        "macro: 11",
        "header: 12",
        "block 0",
        "block 1",
        "exception: caught",
    ]
    assert (outcome.status, outcome.launches) == (0, 14)


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        ("ordered", ["12 22 32 42", "1"]),
        ("copies", ["0 10 20 -1", "20 20 -1 40"]),
        ("platform", [f"32 64 64 {248 * 1024} 5 Ascend950PR_9599"]),
        ("all-written", []),
        ("loud", [f"第{i}行" for i in range(50000)]),
    ],
)
def test_correct_programs(mode, expected):
    outcome, output = run(mode)
    assert (outcome.findings, outcome.status, output) == ([], 0, expected)


def test_captured_work_runs_only_when_replayed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outcome, output = run("graph")
    assert (outcome.findings, output) == ([], ["10 20 30 40", "13 23 33 43"])
    assert [task["name"] for task in json.loads(Path("graph.json").read_text())] == ["increment", "aclrtMemcpyAsync"]


def test_platform_follows_the_architecture():
    _, output = run("platform", source=Source(RUNTIME.path, Options(arch="dav-2201")))
    assert output == [f"24 48 48 {192 * 1024 - 256} 5 Ascend910B1"]


@pytest.mark.parametrize(
    ("mode", "rule", "comment", "words"),
    [
        ("one-byte-short", "out-of-bounds", "kernel", "`to`"),
        ("half-written", "uninitialized", "kernel", ""),
        ("long-copy", "out-of-bounds", "long-copy", "bytes 4..20 of `x`, which has 16"),
        ("freed-copy", "use-after-free", "freed-copy", "aclrtMemset would write `x`"),
        ("freed-twice", "use-after-free", "freed-twice", "would free `x`"),
        ("freed-launch", "use-after-free", "freed-launch", "`increment` is given `x`"),
        ("no-blocks", "bad-argument", "no-blocks", "not 0"),
        ("dead-stream", "bad-argument", "dead-stream", "destroyed"),
        ("simt", "unsupported", "simt", "SIMT"),
        ("huge", "limit", "huge", "device memory"),
        ("wild-target", "host-failed", "wild-target", "aclrtMemcpy was given a host pointer"),
        ("wild-source", "host-failed", "wild-source", "aclrtMemcpy was given a host pointer"),
        ("exit", "host-failed", "main", "status 7"),
    ],
)
def test_faults(mode, rule, comment, words):
    outcome, output = run(mode)
    [finding] = outcome.findings
    assert (finding.rule, finding.line) == (rule, line_of(comment))
    assert words in finding.message
    assert output == []


@pytest.mark.parametrize(
    ("mode", "words"),
    [
        ("dereference", "`x`, which is device memory"),
        ("throw", "std::out_of_range: no such tile"),
        ("assert", "SIGABRT"),
    ],
)
def test_crashes_name_their_cause_and_line(mode, words):
    outcome, output = run(mode)
    [finding] = outcome.findings
    assert (finding.rule, outcome.status) == ("host-failed", None)
    assert words in finding.message
    assert finding.line == line_of(mode if shutil.which("addr2line") else "main")
    assert output == (["before"] if mode == "throw" else [])


def test_host_pointer_given_to_a_kernel():
    [finding] = run("host-pointer")[0].findings
    assert (finding.rule, finding.line) == ("out-of-bounds", line_of("kernel"))
    assert finding.related[-1].message == "`from` is given a pointer to host memory"


def test_stack_overflow():
    [finding] = run("recursion")[0].findings
    assert "stack" in finding.message


def test_kernel_called_without_a_launch():
    [finding] = run("plain-call")[0].findings
    assert finding.message == "host code calls `increment` without `<<<...>>>`"


@pytest.mark.parametrize(("mode", "comment"), [("unordered", "consumer"), ("no-wait", "show")])
def test_missing_synchronisation_warns(mode, comment):
    outcome, _ = run(mode)
    [finding] = outcome.findings
    assert (finding.rule, finding.severity, finding.line) == ("stream-race", "warning", line_of(comment))
    assert "reads `y` while increment may still be writing" in finding.message


def test_refused_call_returns_its_error_code_and_the_program_goes_on():
    outcome, output = run("refused")
    assert [(f.rule, f.severity, f.line) for f in outcome.findings] == [("bad-argument", "warning", line_of("refused"))]
    assert (output, outcome.status) == (["100000"], 0)


def test_summary_does_not_claim_that_the_program_passed():
    outcome, _ = run("says-failed")
    assert exit_status(outcome.findings) == 0
    assert "not the values" in outcome.summary


def test_arguments_working_directory_and_build_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    _, output = run("place", "two words; $HOME", build_dir="my build")
    assert output == [str(tmp_path / "my build" / "runtime"), str(tmp_path), "two words; $HOME"]


def test_host_half_and_bfloat16_match_numpy(tmp_path, monkeypatch):
    every = np.arange(65536, dtype=np.uint16)
    types = (np.float16, ml_dtypes.bfloat16)
    with np.errstate(all="ignore"):
        exact = [every.view(type).astype(np.float32) for type in types]
        ties = np.concatenate([values[:-1] / 2 + values[1:] / 2 for values in exact])
        around = [np.nextafter(ties, np.float32(towards)) for towards in (-np.inf, np.inf)]
        values = np.concatenate([*exact, ties, *around, np.float32([65519.9, 65520, 3.4e38, 1e-45])])
        values = values[~np.isnan(values)]
        expected = np.stack([values.astype(type).view(np.uint16) for type in types], axis=1)
    monkeypatch.chdir(tmp_path)
    values.astype(np.float64).tofile("in.bin")
    run("numbers")
    result = np.fromfile("out.bin", np.uint16)
    np.testing.assert_array_equal(result[: expected.size].reshape(-1, 2), expected)
    np.testing.assert_array_equal(result[expected.size :].view(np.float32).reshape(-1, 2), np.stack(exact, axis=1))


def test_every_declared_call_has_a_handler_with_its_arguments():
    headers = "".join(path.read_text() for path in (HEADERS.parent / "acl").glob("*.h"))
    served = dict(re.findall(r"(\w+)\([^()]*\)(?: const)?\s+ASC_SERVED\(([^.()]*)\)", headers))
    served["aclmdlRIDebugJsonPrint"] = "graph, text"  # defined in host/support.h
    assert {name: len(re.findall(r"\w+", arguments)) for name, arguments in served.items()} == {
        name: handler.__code__.co_argcount - 1 for name, handler in HANDLERS.items()
    }
