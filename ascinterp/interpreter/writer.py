"""Collects the Python source of one function, and the objects that it names."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ascinterp.interpreter.context import GENERATED
from ascinterp.machine.stack import RunSite

VF_CALL = "vf"  # in `Writer.operations`, for the call of a vector function


class Writer:
    """No text from the user's source enters the code: names are numbered, and other values go through `name`."""

    def __init__(self) -> None:
        self.site: RunSite | None = None
        self.depth = 0
        self._lines: list[str] = []
        self._sites: list[RunSite | None] = [None]
        self.operations: dict[str, str] = {}  # by the name of an SDK call's function
        self.namespace: dict[str, Any] = {"SITES": self._sites, "OPERATIONS": self.operations}
        self._names: dict[int, str] = {}
        self._temporaries = 0

    def name(self, value: object) -> str:
        if id(value) not in self._names:
            hint = getattr(value, "__name__", "") if callable(value) else ""
            self._names[id(value)] = f"{hint if hint.isidentifier() and hint.isascii() else 'c'}_{len(self._names)}"
            self.namespace[self._names[id(value)]] = value
        return self._names[id(value)]

    def call(self, function: object, *arguments: str) -> str:
        return f"{self.name(function)}({', '.join(arguments)})"

    def temporary(self) -> str:
        self._temporaries += 1
        return f"t{self._temporaries}"

    def stack(self) -> str:
        """Source for the stack of the current statement. Our own functions show as the user's call of them."""
        return f"({self.name(self.site)}, frame)" if self.site else "frame"

    def outline(self, code: str) -> str:
        """Shallow source that evaluates `code`, which moves to a closure at the top of the function."""
        name = self.temporary()
        self._lines.insert(1, f" {name} = lambda frame=frame: {code}")
        self._sites.insert(2, self.site)
        return f"{name}()"

    def line(self, text: str) -> None:
        self._lines.append(" " * self.depth + text)
        self._sites.append(self.site)

    def lines_after(self, text: str) -> list[str]:
        """Those written since this line, which is at the present depth."""
        return self._lines[self._lines.index(" " * self.depth + text) + 1 :]

    @contextmanager
    def block(self, header: str) -> Iterator[None]:
        self.line(header)
        self.depth += 1
        start = len(self._lines)
        yield
        if len(self._lines) == start:
            self.line("pass")
        self.depth -= 1

    def build(self, name: str, file: str = GENERATED) -> Any:
        exec(compile("\n".join(self._lines), file, "exec"), self.namespace)
        return self.namespace[name]
