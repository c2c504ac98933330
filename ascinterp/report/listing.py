"""The page's source listing: each line with its counts, its estimated cycles and its findings."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from ascinterp.findings import Finding, Location
from ascinterp.findings.text import file_lines, short_path
from ascinterp.report.markup import Html, join, tag
from ascinterp.report.wording import figures, source_line
from ascinterp.timing.estimates import Counts
from ascinterp.timing.profile import Profile
from ascinterp.timing.reasons import place

WHOLE_FILE, CONTEXT, WIDEST = 300, 6, 400  # a longer file is shown only around its marked lines
_HEADS = ("line", "exec", "loads", "stores", "barriers", "bytes", "est. cycles", "est. wait", "")
_KEYWORDS = (
    "auto bool break case class const constexpr continue do else enum extern false float for half if inline int "
    "namespace private public return sizeof static struct switch template true typename using void while"
)
_TOKEN = re.compile(
    rf"""(?P<comment>//.*|/\*.*?(?:\*/|$)|^\s*\*(?:\s.*|/.*|$))|(?P<string>"(?:\\.|[^"\\])*")"""
    rf"""|(?P<keyword>^\s*\#\s*\w+|\b(?:__\w+__|u?int\d+_t|{"|".join(_KEYWORDS.split())})\b)|(?P<literal>\b\d[\w.]*)"""
)


class Listing:
    def __init__(self, main: str, profile: Profile, findings: Sequence[Finding]) -> None:
        self.counts = profile.lines
        self.notes: dict[Location, list[Html]] = defaultdict(list)
        for finding in findings:
            title = f"{finding.severity}[{finding.rule}]"
            places = [(finding.location, finding.message), *((r.location, r.message) for r in finding.related)]
            for location, text in places:
                note = tag(f"div.note.{finding.severity}-note", tag("b", title), " ", text)
                self.notes[location._replace(column=0)].append(note)
        self.marked: dict[str, set[int]] = {}
        for location in (*self.counts, *self.notes):
            self.marked.setdefault(location.file, set()).add(location.line)
        self.marked = self.marked or {main: set()}
        self.most = max((counts.cycles for counts in self.counts.values()), default=0)

    def anchor(self, location: Location | None) -> str:
        """The id of a line's row. Asking for it makes sure that the row is shown."""
        if not location or not 0 < location.line <= len(file_lines(location.file)):
            return ""
        self.marked.setdefault(location.file, set()).add(location.line)
        return f"f{list(self.marked).index(location.file)}-{location.line}"

    def link(self, location: Location | None) -> Html:
        if not location:
            return Html()
        anchor = self.anchor(location)
        return tag("a.place", place(location), href=f"#{anchor}") if anchor else join(place(location))

    def render(self) -> Html:
        return join(self._file(number, file) for number, file in enumerate(self.marked) if file_lines(file))

    def _file(self, number: int, file: str) -> Html:
        lines = file_lines(file)
        near = {line + step for line in self.marked[file] or {1} for step in range(-CONTEXT, CONTEXT + 1)}
        rows, previous = [], 0
        for line in range(1, len(lines) + 1):
            if len(lines) <= WHOLE_FILE or line in near:
                if line > previous + 1:
                    rows.append(tag("tr.gap", tag("td", "⋯", colspan=len(_HEADS))))
                rows.append(tag("tr", self._cells(Location(file, line, 0)), id=f"f{number}-{line}"))
                previous = line
        table = tag("table.source", tag("thead", tag("tr", (tag("th", head) for head in _HEADS))), tag("tbody", rows))
        return join(tag("h3", short_path(file)), tag("div.card.scroll", table))

    def _cells(self, location: Location) -> Iterator[Html]:
        c, text = self.counts.get(location, Counts()), source_line(location)
        yield tag("td.line", str(location.line))
        yield from (tag("td", figure) for figure in figures(c))
        yield tag("td.cost", f"{c.cycles:,}", style=f"--share:{c.cycles / self.most:.1%}") if c.cycles else tag("td")
        yield tag("td.idle", f"{c.stalled:,}" if c.stalled else "")
        shown = text if len(text) <= WIDEST else text[:WIDEST] + "…"
        yield tag("td.text", tag("code", _coloured(shown)), self.notes.get(location))


def _coloured(text: str) -> Iterator[str]:
    end = 0
    for token in _TOKEN.finditer(text):
        yield text[end : token.start()]
        yield tag(f"span.{token.lastgroup}", token[0])
        end = token.end()
    yield text[end:]
