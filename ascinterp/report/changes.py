"""Two profiles side by side. Each is given as its JSON, so the earlier one may come from a file."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from os.path import basename
from typing import Any, NamedTuple

from ascinterp.colours import style
from ascinterp.findings.text import printable
from ascinterp.lexer import tokens
from ascinterp.report.tables import table
from ascinterp.report.wording import ESTIMATES, UNTIMED, UNTIMED_THREADS

MOST_SHOWN = 20
JsonRecord = Mapping[str, Any]
_COUNTS = ("exec", "loads", "stores")


class RecordPair(NamedTuple):
    """One of the two is None for what only the other profile has."""

    before: JsonRecord | None
    after: JsonRecord | None

    @property
    def latest(self) -> JsonRecord:
        return self.after or self.before or {}

    def values(self, field: str) -> tuple[int, int]:
        before, after = ((record or {}).get(field) or 0 for record in self)
        return before, after

    def difference(self, field: str) -> int:
        before, after = self.values(field)
        return after - before


class ProfileChanges(NamedTuple):
    whole: RecordPair
    functions: list[RecordPair]
    lines: list[RecordPair]
    is_same_work: bool  # the launches have the same sizes
    threads: list[RecordPair]  # SIMT functions

    def as_record(self) -> dict[str, Any]:
        cycles = {side: (record or {}).get("cycles") for side, record in self.whole._asdict().items()}
        functions, lines = ([change._asdict() for change in each] for each in (self.functions, self.lines))
        return {
            "cycles": cycles,
            "vfs": functions,
            "lines": lines,
            "threads": [each._asdict() for each in self.threads],
        }


def is_comparable(record: Any) -> bool:
    """For a record from a file: it has all that `compare` and `render` read."""
    try:
        whole, lines = record["profile"], record["breakdown"]["lines"]
        threads = record["breakdown"].get("threads", [])
        return (
            all(isinstance(each, list) for each in (whole["vfs"], lines, threads, record["launches"]))
            and all(isinstance(launch["sizes"], dict) for launch in record["launches"])
            and _is_figure(whole["cycles"])
            and all(_holds(each, ["name"], [*_COUNTS, "cycles", "calls"]) for each in whole["vfs"])
            and all(_holds(each, ["file", "source"], [*_COUNTS, "cycles", "copied_bytes", "line"]) for each in lines)
            and all(_holds(each, ["name"], each.keys() - {"name"}) for each in threads)
        )
    except (LookupError, TypeError, AttributeError):
        return False


def _holds(record: JsonRecord, texts: Iterable[str], figures: Iterable[str]) -> bool:
    has_texts = all(isinstance(record[field], str) for field in texts)
    return has_texts and all(_is_figure(record[field]) for field in figures)


def _is_figure(value: Any) -> bool:
    return value is None or isinstance(value, int | float) and 0 <= value < 1 << 64


def compare(before: JsonRecord, after: JsonRecord) -> ProfileChanges:
    old, new = ({each["name"]: each for each in record["profile"]["vfs"]} for record in (before, after))
    functions = [RecordPair(old.get(name), new.get(name)) for name in new | old]
    lines = list(_paired_lines(before["breakdown"]["lines"], after["breakdown"]["lines"]))
    sizes = [[launch["sizes"] for launch in record["launches"]] for record in (before, after)]
    old, new = ({each["name"]: each for each in record["breakdown"].get("threads", ())} for record in (before, after))
    threads = [RecordPair(old.get(name), new.get(name)) for name in new | old]
    return ProfileChanges(
        RecordPair(before["profile"], after["profile"]), functions, lines, sizes[0] == sizes[1], threads
    )


def _paired_lines(old: Sequence[JsonRecord], new: Sequence[JsonRecord]) -> Iterator[RecordPair]:
    """By their code, since an edit moves their numbers."""
    before, after = ([_code_of(line) for line in lines] for lines in (old, new))
    for kind, old_start, old_end, start, end in SequenceMatcher(None, before, after).get_opcodes():
        if kind == "equal":
            yield from map(RecordPair, old[old_start:old_end], new[start:end])
        else:
            yield from (RecordPair(line, None) for line in old[old_start:old_end])
            yield from (RecordPair(None, line) for line in new[start:end])


def _code_of(line: JsonRecord) -> bytes:
    """Without comments and spaces, which change nothing."""
    return b" ".join(token.text for token in tokens(line["source"].encode(errors="replace")))


def render(changes: ProfileChanges, other: str) -> str:
    is_timed = all(changes.whole.values("cycles"))
    fields = (*_COUNTS, "cycles") if is_timed else (*_COUNTS, "copied_bytes")
    heading = f"Against {printable(other)}"
    if is_timed:
        share = _share(changes.whole, "cycles") or "no change"
        heading += f": an estimated {_from_to(changes.whole, 'cycles')} cycles ({share})"
    sections = [[style(heading, bold=True)]]
    if not changes.is_same_work:
        sections[0].append("The two were launched with different sizes, so they did different work.")
    functions = _most_changed(changes.functions, fields)
    rows = [(each.latest["name"], _from_to(each, "calls"), *_figures(each, fields)) for each in functions]
    heads = *_COUNTS, "est. cycles" if is_timed else "bytes copied", ""
    sections.append(_section("functions", ("name", "calls", *heads), rows, "<>>>>>>"))
    rows = [
        (_place(each), *_figures(each, fields), each.latest["source"]) for each in _most_changed(changes.lines, fields)
    ]
    sections.append(_section("lines", ("line", *heads, "source"), rows, "<>>>>><"))
    if changes.threads:
        rows = [
            (each.latest["name"], field.replace("_", " "), _from_to(each, field))
            for each in changes.threads
            for field in each.latest
            if field != "name" and each.difference(field)
        ]
        sections.append(_section("SIMT functions", ("name", "count", ""), rows, "<<>"))
    untimed = UNTIMED_THREADS if changes.threads else UNTIMED
    sections.append([style(ESTIMATES if is_timed else untimed, dim=True)])
    return "\n\n".join(map("\n".join, sections)) + "\n"


def _section(what: str, heads: Sequence[str], rows: Sequence[Sequence[str]], sides: str) -> list[str]:
    if not rows:
        return [f"No {what} changed."]
    title = f"The {what} that changed" + " most" * (len(rows) == MOST_SHOWN)
    return [style(title, bold=True), *table(heads, rows, sides, cuts=True)]


def _most_changed(changes: list[RecordPair], fields: Sequence[str]) -> list[RecordPair]:
    """In the order that they came."""
    sizes = {place: [abs(each.difference(field)) for field in fields[::-1]] for place, each in enumerate(changes)}
    largest = sorted((place for place in sizes if any(sizes[place])), key=sizes.__getitem__)[-MOST_SHOWN:]
    return [changes[place] for place in sorted(largest)]


def _figures(change: RecordPair, fields: Sequence[str]) -> list[str]:
    return [*(_from_to(change, field) for field in fields), _share(change, fields[-1])]


def _from_to(change: RecordPair, field: str) -> str:
    before, after = change.values(field)
    return f"{before:,} -> {after:,}" if before != after else f"{after:,}" if after else ""


def _share(change: RecordPair, field: str) -> str:
    before, after = change.values(field)
    if not (change.before and change.after):
        return "gone" if change.before else "new"
    return f"{after / before - 1:+.0%}" if before and before != after else ""


def _place(change: RecordPair) -> str:
    return f"{basename(change.latest['file'])}:{change.latest['line']}"
