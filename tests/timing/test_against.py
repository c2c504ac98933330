"""`profile --against`."""

import json
import re

import pytest
from click.testing import CliRunner
from profile_support import TILED

from ascinterp.cli import main

CASE = """golden = "y = 2 * x + 1"
[args]
x = "float32[1024] normal"
y = "float32[1024] out"
n = 1024
tile = 256
"""
OLD = "#define DEPTH 2\n#define REGISTERS\n" + TILED
# One more instruction for each of 16 registers, and every line moved.
NEW = "\n\n" + OLD.replace("Reg::Muls(v, v, 2.0f, all);", "Reg::Muls(v, v, 4.0f, all);\nReg::Muls(v, v, 0.5f, all);")


@pytest.fixture(autouse=True)
def sources(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in (("old.asc", OLD), ("new.asc", NEW), ("new.toml", CASE)):
        (tmp_path / name).write_text(text)


def profile(*arguments):
    return CliRunner().invoke(main, ["profile", *arguments])


def execs(change):
    return [side and side["exec"] for side in (change["before"], change["after"])]


@pytest.mark.parametrize("encoding", [None, "utf-8", "utf-16"])
def test_functions_and_lines_are_paired(tmp_path, encoding):
    if encoding:
        saved = profile("old.asc", "--case=new.toml", "--format=json").stdout
        (tmp_path / "old.json").write_text(saved, encoding)
    report = json.loads(profile("new.asc", "--against", "old.json" if encoding else "old.asc", "--format=json").stdout)
    against = report["against"]
    assert against["cycles"]["before"] < against["cycles"]["after"] == report["profile"]["cycles"]
    assert [execs(each) for each in against["vfs"]] == [[32, 48]]
    changed = [each for each in against["lines"] if len(set(execs(each))) > 1]
    assert [execs(each) for each in changed] == [[16, None], [None, 16], [None, 16]]


@pytest.mark.parametrize("arch", ["dav-3510", "dav-2201"])
def test_the_tables(tmp_path, arch):
    (tmp_path / "old.asc").write_text(
        "#define DEPTH 2\n" + TILED.replace("__simd_vf__", "#if 0\n").replace("}\n}\n", "}\n}\n#endif\n", 1)
    )
    (tmp_path / "new.asc").write_text(
        (tmp_path / "old.asc").read_text().replace("Muls(yLocal, xLocal, 2.0f", "Add(yLocal, xLocal, xLocal")
    )
    result = profile("new.asc", "--against=old.asc", f"--arch={arch}")
    assert result.exit_code == 0, result.output
    rows = {line.split()[0]: line.split() for line in result.stdout.splitlines() if line.strip()}
    assert (rows["Muls"][-1], rows["Add"][-1]) == ("gone", "new")
    assert "Adds" not in rows


@pytest.mark.parametrize(
    ("other", "text", "flags", "words"),
    [
        ("old.json", '{"profile": []}', [], "is not what"),
        ("old.json", '{"profile": ', [], "is not JSON"),
        ("old.json", "[" * 100_000, [], "is not JSON"),
        ("old.asc", OLD.replace("start < n", "start <= n"), [], "does not run to its end"),
        ("old.asc", OLD, ["--html=old.asc"], "would be overwritten"),
    ],
    ids=["not a profile", "cut short", "deep", "faulty", "as an output"],
)
def test_a_bad_call(tmp_path, other, text, flags, words):
    (tmp_path / other).write_text(text)
    result = profile("new.asc", "--against", other, *flags)
    assert result.exit_code == 2
    assert words in result.stderr
    assert (tmp_path / other).read_text() == text


def test_a_saved_profile_with_a_wrong_figure_is_refused(tmp_path):
    saved = profile("new.asc", "--format=json").stdout
    for field in ("cycles", "exec", "calls", "line"):
        for value in ("NaN", "9" * 400, '"3"', "[1]", "-1"):
            (tmp_path / "old.json").write_text(re.sub(rf'"{field}": \d+', f'"{field}": {value}', saved))
            result = profile("new.asc", "--against=old.json")
            assert result.exit_code == 2 and "is not what" in result.stderr, (field, value)


def test_a_profile_against_itself(tmp_path):
    (tmp_path / "OLD.JSON").write_text(profile("new.asc", "--format=json").stdout, "utf-8-sig")
    result = profile("new.asc", "--against=OLD.JSON")
    assert "cycles (no change)" in result.stdout and "No lines changed." in result.stdout


def test_a_comment_or_a_space_changes_no_line(tmp_path):
    edited = NEW.replace("0.5f, all);", "0.5f,all );  // 减半").replace("\n", "\r\n")
    (tmp_path / "old.asc").write_bytes(edited.encode("gbk"))
    assert "No lines changed." in profile("new.asc", "--against=old.asc").stdout
