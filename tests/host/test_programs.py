"""Whole programs, built and run."""

import json
import os
import platform
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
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
        ("interleave 1", []),
        ("download", ["20"]),
        ("upload", ["20"]),
        ("partly pinned 3", []),
        ("partly new 3", []),
        ("loud", [f"第{i}行" for i in range(50000)]),
    ],
)
def test_correct_programs(mode, expected):
    outcome, output = run(*mode.split())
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
        ("simt", "bad-argument", "simt", "not a pure SIMT kernel"),
        ("huge", "limit", "huge", "device memory"),
        ("wild-target", "host-failed", "wild-target", "aclrtMemcpy was given a host pointer"),
        ("wild-source", "host-failed", "wild-source", "aclrtMemcpy was given a host pointer"),
        ("says-failed", "host-failed", "says-failed", "'[Failed] 2 values are off'"),
        ("no-device", "bad-argument", "no-device", "aclrtMalloc needs a device"),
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


@pytest.mark.parametrize(
    ("mode", "comment", "words"),
    [
        ("unordered", "consumer", "reads `y` while increment may still be writing"),
        ("no-wait", "show", "reads `y` while increment may still be writing"),
        ("interleave 2", "interleave", "writes `y` while every_other may still be writing"),
        ("racing-graph", "branch", "reads `y` while increment may still be writing"),
        ("early-download", "download", "the host uses `pinned` while aclrtMemcpyAsync may still be writing"),
        ("early-upload", "upload", "the host uses `pinned` while aclrtMemcpyAsync may still be reading"),
    ],
)
def test_missing_synchronisation(mode, comment, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    [finding] = run(*mode.split())[0].findings
    line = line_of(comment if shutil.which("addr2line") or "early" not in mode else "main")
    assert (finding.rule, finding.severity, finding.line) == ("stream-race", "error", line)
    assert words in finding.message


@pytest.mark.parametrize(("mode", "severity"), [("refused", "error"), ("empty", "warning")])
def test_refused_call_returns_its_error_code_and_the_program_goes_on(mode, severity):
    outcome, output = run(mode)
    assert [(f.rule, f.severity, f.line) for f in outcome.findings] == [("bad-argument", severity, line_of(mode))]
    assert (output, outcome.status) == (["100000"], 0)


def test_a_program_that_launches_nothing_has_no_verdict():
    outcome, _ = run("idle")
    assert ([finding.rule for finding in outcome.findings], exit_status(outcome.findings)) == (["no-launch"], 3)


@pytest.mark.parametrize("size", [16, 1 << 30])
def test_unwritten_device_bytes_reach_the_host_as_nan(size):
    outcome, [output] = run("recycled", str(size))
    [finding] = outcome.findings
    assert (finding.rule, finding.severity, finding.line) == ("uninitialized", "warning", line_of("show"))
    assert "4 of the 16 bytes" in finding.message
    numbers = np.array(output.split(), np.int32)
    assert numbers[:3].tolist() == [11, 21, 31]
    assert all(np.isnan(numbers[3:].view(type)).all() for type in (np.float32, np.float16, ml_dtypes.bfloat16))


def test_only_the_rest_of_a_fresh_and_partly_written_allocation_is_zero():
    outcome, output = run("fresh", "16")
    assert [(f.rule, f.severity) for f in outcome.findings] == [("uninitialized", "warning")]
    assert output == ["11 21 31 0"]
    assert np.isnan(np.array(run("untouched")[1][0].split(), np.int32).view(np.float32)).all()


def test_unwritten_bytes_of_a_huge_allocation_give_no_verdict():
    assert [(f.rule, f.line) for f in run("loads", str(1 << 30))[0].findings] == [("limit", line_of("loads"))]


@pytest.mark.parametrize("allocator", ["pinned", *["malloc", "new"] * (platform.libc_ver()[0] == "glibc")])
def test_unwritten_host_bytes_stay_so_on_the_device(allocator):
    [finding] = run("partly", allocator, "4")[0].findings
    assert (finding.rule, finding.line) == ("uninitialized", line_of("kernel"))
    assert line_of("partly") in [related.location.line for related in finding.related]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_neither_the_program_nor_its_child_outlives_us(number):
    def members(group):
        found = []
        for stat in Path("/proc").glob("[0-9]*/stat"):
            with suppress(OSError):
                state, _, its_group = stat.read_text().rpartition(")")[2].split()[:3]
                found += [stat] * (int(its_group) == group and state != "Z")
        return found

    command = [sys.executable, "-m", "ascinterp", "run", RUNTIME.path, "--", "spin"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as ours:
        group = os.getpgid(int(ours.stdout.readline()))
        assert len(members(group)) == 2
        ours.send_signal(number)
    for _ in range(500):
        if not members(group):
            break
        time.sleep(0.02)
    assert members(group) == []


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
    served |= {"askFact": "key, length", "notModelled": "what, length"}  # and these in host/link.cpp
    assert {name: len(re.findall(r"\w+", arguments)) for name, arguments in served.items()} == {
        name: handler.__code__.co_argcount - 1 for name, handler in HANDLERS.items()
    }


@pytest.mark.parametrize(("mode", "worst"), [("freed-early", "warning"), ("reused-early", "error")])
def test_memory_that_is_freed_under_a_launch_does_harm_once_it_is_reused(mode, worst):
    races = [finding for finding in run(mode)[0].findings if finding.line == line_of("freed-early")]
    assert {finding.rule for finding in races} == {"stream-race"}
    assert min(finding.severity for finding in races) == worst
