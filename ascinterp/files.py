"""The one way to the text of source files, for the parser, for excerpts and for NOLINT comments."""

import errno
import os
from collections.abc import Mapping
from contextlib import suppress

MAX_SOURCE_BYTES = 16 << 20


class Files:
    """Each file is read once, so all see the same text. An unsaved buffer stands in for the file of its name."""

    def __init__(self, unsaved: Mapping[str, bytes] = {}) -> None:
        self._texts = {os.path.abspath(path): text for path, text in unsaved.items()}
        self._lines: dict[str, list[bytes]] = {}

    @property
    def paths(self) -> list[str]:
        """Every file that was read so far. A parse reads the source and all that it includes."""
        return list(self._texts)

    def read(self, path: str) -> bytes:
        path = os.path.abspath(path)
        text = self._texts.get(path)
        if text is None:
            with open(path, "rb") as file:
                text = file.read(MAX_SOURCE_BYTES + 1)
        if len(text) > MAX_SOURCE_BYTES:
            raise OSError(errno.EFBIG, f"it is larger than the limit of {MAX_SOURCE_BYTES >> 20} MB for a source file")
        self._texts[path] = text
        return text

    def lines(self, path: str) -> list[bytes]:
        """Empty for a file that cannot be read."""
        if path not in self._lines:
            self._lines[path] = []
            if os.path.abspath(path) in self._texts or os.path.isfile(path):
                with suppress(OSError):
                    self._lines[path] = self.read(path).splitlines()
        return self._lines[path]

    def line(self, path: str, number: int) -> bytes:
        lines = self.lines(path)
        return lines[number - 1] if 0 < number <= len(lines) else b""
