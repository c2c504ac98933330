"""Preprocessed C++ as tokens that can be edited without moving any line. System headers pass through unread."""

import codecs
import os
import re
from collections.abc import Iterator

from ascinterp.files import Files
from ascinterp.findings import Location
from ascinterp.frontend.text import with_places_as
from ascinterp.host.stop import Stop
from ascinterp.lexer import NAME, NUMBER, OPERATOR, QUOTED, RAW_STRING

MAX_CHARACTERS = 8_000_000
MAX_NESTING = 256

_LINE_MARKER = re.compile(r'^# (\d{1,10}) "((?:[^"\\\n]|\\.)*)"([ \d]*)\n', re.MULTILINE)
_SPACE = r"(?:\s|(?<![^\n])#[^\n]*)*+"  # with pragmas, which are all that is left of directives
_MARK = r'__asc_mark\((?:\s*+"[^"\n]*+")++\s*+\)'
_TOKEN = re.compile(rf"({_SPACE})({_MARK}|{RAW_STRING}|{NAME}|{NUMBER}|{QUOTED}|{OPERATOR}|.|\Z)", re.DOTALL)
_LOOP_PRAGMA = re.compile(r"#pragma +(?:\w+ +)?(?:unroll|nounroll|loop|ivdep|omp)\b.*")
_TEMPLATE_DECLARATION = re.compile(r"(?:^|(?<=[;{}]))\s*+template <[^;{}]*+;")
_OPERATION_NAME = re.compile(r'__asc_mark\("op:.*? (?!__asc_mark|decltype|operator)(\w+)\(', re.DOTALL)
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


class Tokens:
    """Parallel lists, by token. The last token is empty, so looking one step past either end is safe."""

    def __init__(self, preprocessed: str, path: str) -> None:
        self.text: list[str] = []
        self.space: list[str] = []  # before the token: white space, pragmas, line markers and whole system headers
        self.places: list[tuple[str, int]] = []
        self.edits: dict[int, str] = {}
        self._read(preprocessed, path)
        self.partner = self._pair_brackets()

    def _read(self, preprocessed: str, path: str) -> None:
        pending: list[str] = []
        size = 0
        for marker, file, line, code in _sections(preprocessed, path):
            pending.append(marker)
            size += len(code)
            if size > MAX_CHARACTERS:
                message = f"the source has more than {MAX_CHARACTERS:,} characters after preprocessing"
                raise Stop("limit", message, Location(path, 1, 1))
            for space, text, _ in _TOKEN.findall(code):
                if not text:
                    pending.append(space)
                    continue
                line += space.count("\n")
                if pending:
                    space = "".join(pending) + space
                    pending.clear()
                self.text.append(text)
                self.space.append(space)
                self.places.append((file, line))
                line += text.count("\n")
        self.text.append("")
        self.space.append("".join(pending))
        self.places.append(self.places[-1] if self.places else (path, 1))

    def _pair_brackets(self) -> dict[int, int]:
        partner: dict[int, int] = {}
        opened: list[int] = []
        for index, text in enumerate(self.text):
            if text in _CLOSERS:
                opened.append(index)
                if len(opened) > MAX_NESTING:
                    raise Stop("limit", f"brackets nest more than {MAX_NESTING} deep", self.location(index))
            elif text in (")", "]", "}"):
                if not opened:
                    raise Stop("compile-error", f"`{text}` closes nothing", self.location(index))
                if _CLOSERS[self.text[opened[-1]]] != text:
                    break
                partner[index] = opened.pop()
                partner[partner[index]] = index
        if opened:
            raise Stop("compile-error", f"`{self.text[opened[-1]]}` is never closed", self.location(opened[-1]))
        return partner

    def location(self, index: int) -> Location:
        return locate(*self.places[index], self.text[index])

    def is_name(self, index: int) -> bool:
        return self.text[index].isidentifier()

    def mark(self, index: int) -> str:
        """The qualifier that this token stands for, such as "aicore" or "space:gm"; empty for any other token."""
        text = self.text[index]
        return "".join(text.split('"')[1::2]) if text.startswith("__asc_mark(") else ""

    def after(self, index: int) -> int:
        """The next token at the same depth of brackets."""
        return max(self.partner.get(index, index), index) + 1

    def opens_template(self, index: int) -> bool:
        """Without types, spacing is what tells `vector<int>` from `size < 4`."""
        if self.text[index] != "<" or not self.is_name(index - 1):
            return False
        return self.text[index - 1] == "template" or not (self.space[index] and self.space[index + 1])

    def template_end(self, index: int) -> tuple[int, bool]:
        """Scan from a `<`: the index of its `>` and True, or where the search had to end and False."""
        depth = 1
        index += 1
        while self.text[index] not in (";", ")", "]", "}", ""):
            depth += self.opens_template(index) - (self.text[index] == ">")
            if depth == 0:
                return index, True
            if self.text[index] == "{" and self.text[index - 1] == ")":  # a function's body
                break
            index = self.after(index)
        return index, False

    def delete(self, start: int, end: int) -> None:
        self.edits.update(dict.fromkeys(range(start, end), ""))

    def is_deleted(self, index: int) -> bool:
        return self.edits.get(index) == ""

    def surround(self, index: int, before: str = "", after: str = "") -> None:
        self.edits[index] = before + self.edits.get(index, self.text[index]) + after

    def render(self) -> str:
        """The edited text. Deleted code leaves only its line ends, so that editing it changes nothing here."""
        pieces = []
        gap = ""
        for index, (space, text) in enumerate(zip(self.space, self.text, strict=True)):
            edited = self.edits.get(index, text)
            if edited:
                pieces.append((space or gap) + edited)
                gap = ""
            else:
                if "\n" in space or "\n" in text or not text:
                    pieces.append(_LOOP_PRAGMA.sub("", space).rstrip(" \t") + "\n" * text.count("\n"))
                gap = " "
        return "".join(pieces)


def files_in(preprocessed: str) -> set[str]:
    return {_unescape(file) for _, file, _ in _LINE_MARKER.findall(preprocessed)}


def _sections(preprocessed: str, path: str) -> Iterator[tuple[str, str, int, str]]:
    """Split at line markers: text to pass through, then the file, first line and text of the code to read."""
    parts = _LINE_MARKER.split(preprocessed)
    yield "", path, 1, parts[0]
    system = set()
    for line, file, flags, code in zip(parts[1::4], parts[2::4], parts[3::4], parts[4::4], strict=True):
        marker = f'# {line} "{file}"{flags}\n'
        # GCC also flags a system macro's expansion in the user's file, but never on entering that file.
        if "3" in flags and ("1" in flags or file.endswith("/host/support.h")):
            system.add(file)
        if file in system:
            yield marker + code, path, 1, ""
        else:
            is_ours = "/host/../ascendc/" in file
            yield marker, _unescape(file), int(line), _shorten_operations(code) if is_ours else _marked(code)


def _marked(code: str) -> str:
    """With marks for the qualifiers that are written in the compiler's own syntax."""
    marks = {place: b' __asc_mark("%s") ' % place for place in (b"host", b"aicore")}
    return with_places_as(code.encode(errors="surrogatepass"), marks).decode(errors="surrogatepass")


def _shorten_operations(code: str) -> str:
    """The SDK's overloads are most of the text, and pruning needs only their names."""
    seen = set()

    def shorten(declaration: re.Match[str]) -> str:
        text = declaration[0]
        if not (name := _OPERATION_NAME.search(text)):
            return text
        stub = "" if name[1] in seen else f' __asc_mark("op:") {name[1]}();'
        seen.add(name[1])
        return stub + "\n" * text.count("\n")

    return _TEMPLATE_DECLARATION.sub(shorten, code)


def _unescape(file: str) -> str:
    escape = re.compile(rb"\\([0-3][0-7]{2}|.)")
    name = escape.sub(lambda match: bytes([int(match[1], 8)]) if len(match[1]) == 3 else match[1], os.fsencode(file))
    return os.fsdecode(name)


def locate(file: str, line: int, word: str = "") -> Location:
    """Preprocessing loses columns, so look for the word in the line as it was written."""
    text = Files().line(file, line).removeprefix(codecs.BOM_UTF8)
    column = text.find(os.fsencode(word)) if word else -1
    return Location(file, max(line, 1), 1 + (column if column >= 0 else len(text) - len(text.lstrip())))
