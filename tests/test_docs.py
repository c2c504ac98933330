"""The pages' commands run, the tutorial prints what it shows, and every link leads somewhere."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from ascinterp.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
SLOW = ("test", "explore")  # they have tests of their own
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def blocks(page):
    return BLOCK.findall(page.read_text(encoding="utf-8"))


def commands():
    found = []
    for page in PAGES:
        for _, text in blocks(page):
            lines = text.replace("\\\n", " ")
            found += re.findall(r"(?:^|^\$ |\.venv/bin/|run: )ascinterp (?!itself)([a-z]+\b.*)", lines, re.MULTILINE)
    return sorted({shlex.join(shlex.split(command.partition(" > ")[0], comments=True)) for command in found})


@pytest.mark.parametrize("line", commands())
def test_a_command_runs_or_at_least_has_real_flags(line, tmp_path, monkeypatch):
    verb, *words = shlex.split(line)
    if verb not in SLOW and any(word.startswith("corpus/") for word in words):
        (tmp_path / "corpus").symlink_to(ROOT / "corpus")
        monkeypatch.chdir(tmp_path)
        result = CliRunner().invoke(main, [verb, *words], catch_exceptions=False)
        status = 2 if "A starter case" in result.output else int("/bad" in line or "/mistakes/" in line)
        assert result.exit_code == status, result.output
    else:
        context = click.Context(main)
        command = main.get_command(context, verb)
        command.make_parser(click.Context(command, **command.context_settings)).parse_args(words)


def test_the_tutorial(tmp_path):
    source = tmp_path / "twice.asc"
    steps = blocks(ROOT / "docs/tutorial.md")
    for kind, text in steps:
        lines = text.splitlines(keepends=True)
        if kind in ("cpp", "toml"):
            source.with_suffix(".asc" if kind == "cpp" else ".toml").write_text(text)
        elif kind == "diff":
            old, new = ("".join(line[1:] for line in lines if line[0] != other) for other in "+-")
            assert source.read_text().count(old) == 1
            source.write_text(source.read_text().replace(old, new))
        else:
            command = [sys.executable, "-m", *shlex.split(lines[0])[1:]]
            done = subprocess.run(
                command, cwd=tmp_path, capture_output=True, text=True, env={**os.environ, "COLUMNS": "200"}
            )
            printed = done.stdout.splitlines(keepends=True)
            assert [line for line in lines[1:] if line not in printed and line != "...\n"] == []
    assert done.returncode == 0


def anchors(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in re.findall("(?m)^#+ (.*)", prose)}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub("`[^`\n]*`", "", BLOCK.sub("", page.read_text(encoding="utf-8")))
    broken = []
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{path}#{anchor}")
    assert broken == []
