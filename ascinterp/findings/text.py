"""Findings as a compiler shows them: a headline, the source lines, and the fix."""

import os
from collections import Counter
from collections.abc import Iterable
from unicodedata import combining, east_asian_width

from ascinterp.colours import style
from ascinterp.files import Files
from ascinterp.findings.finding import Finding, Location, Related

COLOURS = {"error": "red", "warning": "yellow", "note": "cyan"}
WIDEST_LINE = 200
# Source text and names must not drive the terminal. The last range is a file name's bytes that are not UTF-8.
_CONTROLS = dict.fromkeys((*range(32), *range(127, 160), *range(0xDC80, 0xDD00)), "\ufffd") | {9: "    ", 10: "\n"}


def render(finding: Finding, files: Files | None = None) -> str:
    """`files` holds the text that was checked, which may not be the disk's."""
    files = files or Files()
    colour = COLOURS[finding.severity]
    places = [Related(finding.location, finding.label, finding.context), *finding.related]
    margin = max(len(str(place.location.line)) for place in places)
    headline = style(f"{finding.severity}[{finding.rule}]", fg=colour, bold=True)
    lines = [headline + style(f": {printable(finding.message)}", bold=True)]
    for number, place in enumerate(places):
        lines += _excerpt(place, files, margin, "blue" if number else colour)
    lines += [f"{' ' * margin} {line}".rstrip() for line in printable(finding.detail).splitlines()]
    if finding.help:
        lines.append(style("help", fg="green", bold=True) + ": " + printable(finding.help).replace("\n", "\n      "))
    return "\n".join(lines)


def tally(findings: Iterable[Finding]) -> str:
    """Such as "2 errors, 1 note", or nothing."""
    counts: Counter[str] = Counter(finding.severity for finding in findings)
    return ", ".join(plural(counts[severity], severity) for severity in COLOURS if counts[severity])


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def printable(text: str) -> str:
    return text.translate(_CONTROLS)


def short_path(file: str) -> str:
    """Relative to the working directory if the file is below it."""
    return file.removeprefix(os.path.join(os.getcwd(), ""))


def character_column(location: Location, files: Files) -> int:
    """Our columns count bytes, and those of editors characters."""
    line = files.line(location.file, location.line)
    return len(line[: max(location.column - 1, 0)].decode("utf-8-sig", "replace")) + 1


def _excerpt(place: Related, files: Files, margin: int, colour: str) -> list[str]:
    file, line, column = place.location
    where = f"{short_path(file)}:{line}:{column}" if line else short_path(file)
    lines = [style(f"{' ' * margin}--> ", fg="blue") + printable(f"{where}   {place.context}").rstrip()]
    gutter = style(f"{' ' * margin} | ", fg="blue")
    label = printable(place.message)
    if halves := _split_line(place.location, files):
        before, after = halves
        lines.append(style(f"{line:>{margin}} | ", fg="blue") + (before + after).rstrip())
        lines.append(gutter + " " * _width(before) + style(f"^ {label}".rstrip(), fg=colour, bold=True))
    elif label:
        lines.append(gutter + label)
    return lines


def _split_line(location: Location, files: Files) -> tuple[str, str] | None:
    """The source line, cut at the column."""
    lines = files.lines(location.file)
    if not 0 < location.line <= len(lines):
        return None
    text, cut = lines[location.line - 1], max(location.column - 1, 0)
    before, after = (printable(half.decode("utf-8-sig", "replace")) for half in (text[:cut], text[cut:]))
    if len(before) > WIDEST_LINE:
        before = "..." + before[-WIDEST_LINE // 2 :]
    if len(after) > WIDEST_LINE:
        after = after[:WIDEST_LINE] + "..."
    return before, after


def _width(text: str) -> int:
    return sum(2 if east_asian_width(letter) in "WF" else not combining(letter) for letter in text)
