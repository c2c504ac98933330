"""The page's source listing: each line with its counts, its estimated cycles and its findings."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from pygments.lexers import get_lexer_by_name
from pygments.token import Token, is_token_subtype

from ascinterp.files import Files
from ascinterp.findings import Finding, Location
from ascinterp.findings.text import short_path
from ascinterp.report.markup import Html, join, tag
from ascinterp.report.wording import figures, source_line
from ascinterp.timing.estimates import Counts
from ascinterp.timing.profile import Profile
from ascinterp.timing.reasons import place

WHOLE_FILE, CONTEXT, WIDEST = 300, 6, 400  # a longer file is shown only around its marked lines
_COUNTS = ("line", "exec", "loads", "stores", "barriers", "bytes")
_ESTIMATES = ("est. cycles", "est. wait")
_STYLES = (  # the first that fits
    (Token.Comment.PreprocFile, "string"),
    (Token.Comment.Preproc, "keyword"),
    (Token.Comment, "comment"),
    (Token.Keyword, "keyword"),
    (Token.String, "string"),
    (Token.Number, "literal"),
)


class Listing:
    def __init__(self, main: str, profile: Profile, findings: Sequence[Finding], files: Files) -> None:
        self.files = files
        self.counts, self.is_timed = profile.lines, profile.is_timed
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
        if not location or not 0 < location.line <= len(self.files.lines(location.file)):
            return ""
        self.marked.setdefault(location.file, set()).add(location.line)
        return f"f{list(self.marked).index(location.file)}-{location.line}"

    def link(self, location: Location | None) -> Html:
        if not location:
            return Html()
        anchor = self.anchor(location)
        return tag("a.place", place(location), href=f"#{anchor}") if anchor else join(place(location))

    def render(self) -> Html:
        return join(self._file(number, file) for number, file in enumerate(self.marked) if self.files.lines(file))

    def _file(self, number: int, file: str) -> Html:
        count = len(self.files.lines(file))
        near = {line + step for line in self.marked[file] or {1} for step in range(-CONTEXT, CONTEXT + 1)}
        heads = (*_COUNTS, *(_ESTIMATES if self.is_timed else ()), "")
        rows = []
        for is_shown, lines in groupby(range(1, count + 1), lambda line: count <= WHOLE_FILE or line in near):
            if not is_shown:
                rows.append(tag("tr.gap", tag("td", "⋯", colspan=len(heads))))
                continue
            places = [Location(file, line, 0) for line in lines]
            for at, code in zip(places, _coloured([source_line(at, self.files) for at in places]), strict=False):
                rows.append(tag("tr", self._cells(at, code), id=f"f{number}-{at.line}"))
        table = tag("table.source", tag("thead", tag("tr", (tag("th", head) for head in heads))), tag("tbody", rows))
        return join(tag("h3", short_path(file)), tag("div.card.scroll", table))

    def _cells(self, location: Location, code: Sequence[str]) -> Iterator[Html]:
        counts = self.counts.get(location, Counts())
        yield tag("td.line", str(location.line))
        yield from (tag("td", figure) for figure in figures(counts))
        if self.is_timed:
            cycles = counts.cycles
            yield tag("td.cost", f"{cycles:,}", style=f"--share:{cycles / self.most:.1%}") if cycles else tag("td")
            yield tag("td.idle", f"{counts.stalled:,}" if counts.stalled else "")
        yield tag("td.text", tag("code", code), self.notes.get(location))


def _coloured(lines: Sequence[str]) -> list[list[str]]:
    """The pieces of each line. They are read together, since a comment may span several."""
    text = "\n".join(line if len(line) <= WIDEST else line[:WIDEST] + "…" for line in lines)
    pieces: list[list[str]] = [[]]
    for kind, token in get_lexer_by_name("cpp", stripnl=False).get_tokens(text + "\n"):
        style = next((style for family, style in _STYLES if is_token_subtype(kind, family)), "")
        for number, part in enumerate(token.split("\n")):
            if number:
                pieces.append([])
            pieces[-1].append(tag(f"span.{style}", part) if style and part else part)
    return pieces
