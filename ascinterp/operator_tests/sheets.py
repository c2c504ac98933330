"""Reads a CSV file of kernel tests into rows of text, also as a spreadsheet saves it."""

import codecs
import csv
import io
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ascinterp.errors import UsageError
from ascinterp.findings import Location
from ascinterp.operator_tests.cells import literal

LARGEST_FILE = 64 << 20
HEAD_BYTES = 1 << 14  # the names of the columns lie within this many
_DELIMITERS = ",;\t|"
# Columns under their older names.
_RENAMED = {
    "stc_inputs": "input_shapes",
    "stc_input_dtypes": "input_dtypes",
    "stc_input_formats": "input_formats",
    "stc_ori_inputs": "input_ori_shapes",
    "stc_input_ori_formats": "input_ori_formats",
    "stc_outputs": "output_shapes",
    "stc_ori_outputs": "output_ori_shapes",
    "manual_input_data_binaries": "manual_input_binaries",
    "manual_output_data_binaries": "manual_golden_binaries",
}


class SheetRow(NamedTuple):
    path: Path
    line: int
    name: str  # no other row of the file has it
    cells: Mapping[str, str]  # by column, without the empty ones
    fault: str = ""  # why its cells cannot be trusted

    @property
    def location(self) -> Location:
        return Location(str(self.path), self.line, 1)

    @property
    def is_enabled(self) -> bool:
        return self.cells.get("is_enabled", "").lower() not in ("false", "0", "0.0", "no", "n", "off")

    def value(self, column: str, default: Any = None, read: Callable[[str], Any] = literal) -> Any:
        try:
            value = read(self.cells[column]) if column in self.cells else None
        except UsageError as error:
            raise UsageError(f"`{column}`: {error}") from None
        return default if value is None else value


def is_sheet(path: Path) -> bool:
    """Whether a CSV file holds kernel tests. Tests of the host's interfaces have files of the same form."""
    if path.name.startswith(("ttk_geir", "~$", "._")):
        return False
    if path.name.startswith("ttk_kernel"):
        return True
    try:
        with path.open("rb") as file:
            head = file.read(HEAD_BYTES).replace(b"\0", b"").lower()
    except OSError:
        return False
    has_shapes = b"input_shapes" in head or b"stc_inputs" in head
    return has_shapes and b"op_name" in head and b"output_dtypes" in head and b"api_name" not in head


def read_sheet(path: Path) -> list[SheetRow]:
    try:
        with path.open("rb") as file:
            raw = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    if len(raw) > LARGEST_FILE:
        raise UsageError(f"{path} is too large: a file of tests may have {LARGEST_FILE >> 20} MiB")
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, b"PK\3\4")) or b"\0" in raw[:HEAD_BYTES]:
        raise UsageError(f"{path} has zero bytes, as UTF-16 and workbooks do: save it as CSV in UTF-8")
    text = raw.decode("utf-8-sig", "replace")
    for delimiter in _DELIMITERS:
        if any(_is_header(cells) for _, cells in _records(path, text[:HEAD_BYTES], delimiter)):
            return _rows(path, _records(path, text, delimiter))
    raise UsageError(f"{path} has no row that names the columns `input_shapes` and `output_dtypes`")


def _records(path: Path, text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each with the line that it starts on."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            yield line, [cell.strip() for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        raise UsageError(f"{path}:{line}: {error}; is a quote left open?") from None


def _column(cell: str) -> str:
    name = cell.lower().replace(" ", "_")
    return _RENAMED.get(name, name)


def _is_header(cells: list[str]) -> bool:
    return {"input_shapes", "output_dtypes"} <= set(map(_column, cells))


def _rows(path: Path, records: Iterator[tuple[int, list[str]]]) -> list[SheetRow]:
    rows: list[SheetRow] = []
    columns: list[str] = []
    seen: Counter[str] = Counter()
    for line, cells in records:
        if _is_header(cells):
            columns = list(map(_column, cells))
            continue
        filled = [cell for cell in cells if cell]
        is_title = len(filled) == 1 and "(" not in filled[0] and "[" not in filled[0]
        if not columns or not filled or is_title or filled[0].startswith("#"):
            continue
        by_column = {column: cell for column, cell in zip(columns, cells, strict=False) if cell}
        name = " ".join(by_column.get("testcase_name", f"row_{len(rows) + 1}").split())
        seen[name] += 1
        name += f"-{seen[name]}" * (seen[name] > 1)
        rows.append(SheetRow(path, line, name, by_column, _fault(columns, cells)))
    return rows


def _fault(columns: list[str], cells: list[str]) -> str:
    if any(cells[len(columns) :]):
        return "it has more cells than there are columns: put a cell that holds commas in double quotes"
    if any("\n" in cell and cell.count(",") >= len(columns) - 1 and '"' in cell for cell in cells):
        return "a quote is left open, so it runs into the rows below"
    return ""
