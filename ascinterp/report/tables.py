"""Columns in a terminal."""

from collections.abc import Iterator, Sequence
from shutil import get_terminal_size

from ascinterp.colours import style
from ascinterp.findings.text import printable


def terminal_width() -> int:
    return max(get_terminal_size((120, 0)).columns, 80)


def table(
    heads: Sequence[str], rows: Sequence[Sequence[str]], sides: str, cuts: bool = False, without: Sequence[str] = ()
) -> Iterator[str]:
    columns = [column for column, head in enumerate(heads) if head not in without]
    cells = [[printable(row[column]) for column in columns] for row in (heads, *rows)]
    sides = "".join(sides[column] for column in columns)
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for number, row in enumerate(cells):
        line = "  ".join(["", *map("{:{}{}}".format, row, sides, widths)]).rstrip()
        line = line[: terminal_width() - 3] + "..." if cuts and len(line) > terminal_width() else line
        yield line if number else style(line, dim=True)
