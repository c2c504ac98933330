import click

from ascinterp.findings import Finding, Location, Related
from ascinterp.findings.records import as_record
from ascinterp.findings.text import render, tally


def test_layout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    file = tmp_path / "k.asc"
    file.write_text("\n" * 8 + "  Load(v);\n  Copy(x);\n")
    other = Related(Location(str(file), 9, 3), "V reads", "in Vf")
    finding = Finding("pipe-race", "error", "clash", Location(str(file), 10, 3), "writes", "block 0", (other,), "a\nb")
    assert click.unstyle(render(finding)).splitlines() == [
        "error[pipe-race]: clash",
        "  --> k.asc:10:3   block 0",
        "10 |   Copy(x);",
        "   |   ^ writes",
        "  --> k.asc:9:3   in Vf",
        " 9 |   Load(v);",
        "   |   ^ V reads",
        "help: a",
        "      b",
    ]
    assert as_record(finding)["related"] == [
        {"message": "V reads", "file": str(file), "line": 9, "column": 3, "context": "in Vf"}
    ]
    assert tally([finding, finding]) == "2 errors"


def test_the_caret_follows_tabs_and_wide_letters_and_source_cannot_drive_the_terminal(tmp_path):
    file = tmp_path / "k.asc"
    before = "\t/* 中文 */ ".encode()
    file.write_bytes(b"//\xb5\xc4\r\n" + before + b"Copy(x); // \x1b[2J\xff\r\n")
    text = render(Finding("misaligned", "error", "m", Location(str(file), 2, len(before) + 1)))
    assert "\x1b[2J" not in text
    assert click.unstyle(text).splitlines()[-1] == "  | " + " " * 15 + "^"


def test_a_missing_file_still_shows_the_label():
    text = render(Finding("limit", "note", "m", Location("gone.asc", 3, 1), "here"))
    assert click.unstyle(text).splitlines()[1:] == [" --> gone.asc:3:1", "  | here"]
