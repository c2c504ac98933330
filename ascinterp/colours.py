"""Colour for a terminal. Text always carries it, and whoever prints removes it where there is no terminal."""

import re

_CODES = {"red": 31, "green": 32, "yellow": 33, "blue": 34, "magenta": 35, "cyan": 36}
_ESCAPE = re.compile(r"\x1b\[\d+m")


def style(text: str, fg: str | None = None, bold: bool = False, dim: bool = False) -> str:
    codes = [_CODES[fg]] if fg else []
    codes += [1] * bold + [2] * dim
    return "".join(f"\x1b[{code}m" for code in codes) + text + "\x1b[0m"


def unstyle(text: str) -> str:
    return _ESCAPE.sub("", text)
