"""Breakpoints, and the lines of each function at which they stop."""

import os
from dataclasses import dataclass
from itertools import count

from ascinterp import ir
from ascinterp.debug.syntax import parse
from ascinterp.errors import UsageError
from ascinterp.files import Files
from ascinterp.findings import Location
from ascinterp.lexer import only_code
from ascinterp.machine.machine import is_at


@dataclass(eq=False)
class Breakpoint:
    number: int
    file: str = ""  # the end of a path; nothing for the kernel's own source
    line: int = 0
    function: str = ""  # in place of a line
    condition: str = ""
    hits: int = 0
    has_code: bool = False  # some function that has run has a line for it

    def __str__(self) -> str:
        place = self.function or (f"{os.path.basename(self.file)}:{self.line}" if self.file else f"line {self.line}")
        return f"breakpoint {self.number} at {place}" + f" if {self.condition}" * bool(self.condition)


class Breakpoints:
    def __init__(self) -> None:
        self.by_number: dict[int, Breakpoint] = {}
        self.source = ""  # the kernel's
        self.files = Files()
        self._numbers = count(1)
        self._lines: dict[ir.Function, dict[int, list[Breakpoint]]] = {}

    def add(self, file: str = "", line: int = 0, function: str = "", condition: str = "") -> Breakpoint:
        if condition:
            parse(condition)
        lines = self.files.lines(file or self.source)
        if not function and (line < 1 or (lines and line > len(lines))):
            raise UsageError(f"{file or self.source} has no line {line}")
        made = Breakpoint(next(self._numbers), file, line, function, condition)
        self.by_number[made.number] = made
        self._lines.clear()
        return made

    def remove(self, number: int) -> None:
        if self.by_number.pop(number, None) is None:
            raise UsageError(f"there is no breakpoint {number}")
        self._lines.clear()

    def at(self, function: ir.Function, line: int, is_entry: bool) -> list[Breakpoint]:
        if function not in self._lines:
            self._lines[function] = self._place_in(function)
        lines = self._lines[function]
        return lines.get(line, []) + (lines.get(0, []) if is_entry else [])

    def _place_in(self, function: ir.Function) -> dict[int, list[Breakpoint]]:
        """Line 0 stands for the function's start."""
        found: dict[int, list[Breakpoint]] = {}
        for each in self.by_number.values():
            lines = _lines_of_name(each.function, function) if each.function else {self._line_for(each, function)}
            for line in (line for line in lines if line is not None):
                each.has_code = True
                found.setdefault(line, []).append(each)
        return found

    def _line_for(self, wanted: Breakpoint, function: ir.Function) -> int | None:
        """A line without a statement stands for the statement that it continues, or else for the next one."""
        file, start, _ = function.location
        if wanted.line < start or not self._is_in(wanted, file):
            return None
        lines = {statement.location.line for statement in ir.walk(function.body)}
        if wanted.line in lines:
            return wanted.line
        code = only_code(b"\n".join(self.files.lines(file))).split(b"\n")
        before = max((line for line in lines if line < wanted.line), default=None)
        if (
            before
            and not set(b"".join(code[before - 1 : wanted.line - 1])) & set(b";{}")
            and code[wanted.line - 1].strip()
        ):
            is_header = b"".join(code[before - 1 : wanted.line - 1]).rstrip().endswith(b")")
            if not is_header:
                return before
        after = min((line for line in lines if line > wanted.line), default=None)
        return after if after and b";" not in b"".join(code[wanted.line - 1 : after - 1]) else None

    def _is_in(self, wanted: Breakpoint, file: str) -> bool:
        name = wanted.file or self.source
        return is_at(Location(file, 0, 0), name, 0) or os.path.realpath(file) == os.path.realpath(name)


def _lines_of_name(name: str, function: ir.Function) -> set[int]:
    """An SDK call has no lines of its own, so it stands for those that make it."""
    calls = (each for each in ir.walk(function.body) if isinstance(each, ir.Intrinsic))
    lines = {call.location.line for call in calls if name == call.name or _is_named(call.function, name)}
    return lines | {0} if _is_named(function, name) and "vec_scope" not in function.qualifiers else lines


def _is_named(function: ir.Function, name: str) -> bool:
    """Any of the namespaces in front may be left out."""
    spellings = function.name, function.qualified_name, function.qualified_name.partition("<")[0]
    return any(f"::{spelling}".endswith(f"::{name}") for spelling in spellings)
