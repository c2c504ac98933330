"""Writes one launch as a case file, with the arrays that only a file can hold."""

import hashlib
import io
import json
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ascinterp.cases.case import Case, Layout, Spec
from ascinterp.cases.files import Data
from ascinterp.cases.goldens import Expected
from ascinterp.outputs import write_text, writing
from ascinterp.session import Request

HEAD = "# Written by `ascinterp explore`."
_FILE = re.compile(
    r"(\s*(?:\w+\s*=\s*)?(?:[^\[\n]*\[.*\]\s*)?)([^\n=\[\]]+\.(?:npy|bin|py))((?::\w*)?(?:\s+scratch)?\s*)"
)
_SPELLED = 16  # elements of an array that is written out in the case


class CaseWriter:
    def __init__(self, path: Path, request: Request) -> None:
        self._path, self._request = path, request
        self._folder = path.parent.resolve()
        self._data: dict[Path, bytes] = {}

    def write(self, case: Case, source: Path, about: str) -> list[Path]:
        """Returns the files that it wrote beside the case."""
        text = self._text(case, source, about)
        for path, raw in self._data.items():
            with writing(path) as file:
                file.write(raw)
        write_text(self._path, text)
        return list(self._data)

    def _text(self, case: Case, source: Path, about: str) -> str:
        request = self._request
        settings = {
            "source": self._relative(source),
            "kernel": case.kernel,
            "arch": request.arch or case.arch,
            "auto_sync": case.auto_sync if request.auto_sync is None else request.auto_sync,
            "include_dirs": [self._relative(Path(each)) for each in (*request.include_dirs, *case.include_dirs)]
            or None,
            "max_steps": request.max_steps or case.max_steps,
            "seed": case.seed or None,
            "blocks": case.blocks[0],
            "grid": case.grid and list(case.grid),
            "threads": case.threads and list(case.threads),
            "dynamic_ub": case.dynamic_ub,
            "tiling_key": case.tiling_key,
            "golden": case.golden and self._golden(case.golden),
            **{name: getattr(case, name) for name in ("rtol", "atol", "allow_differing")},
        }
        tables: dict[str, Mapping[str, Any]] = {
            "defines": {**case.defines, **request.defines},
            "sizes": {name: values[0] for name, values in case.sizes.items()},
            "attrs": {name: value for name, value in case.attrs.items() if value is not None},
            "formats": {name: _layout(each) for name, each in case.formats.items() if _layout(each) != "ND"},
            "args": {name: self._argument(name, *spec) for name, spec in case.args.items()},
        }
        lines = [HEAD, f"# {''.join(letter if letter.isprintable() else ' ' for letter in about)}"]
        lines += [f"{key} = {_toml(value)}" for key, value in settings.items() if value is not None]
        for name, table in tables.items():
            lines += ["", f"[{name}]"] * bool(table)
            lines += [f"{_key(key)} = {_toml(value)}" for key, value in table.items()]
        return "\n".join(lines) + "\n"

    def _relative(self, path: Path) -> str:
        """A path that shares only the root with the case is clearer in full."""
        real = Path(os.path.realpath(path.parent), path.name)
        return str(real) if real.parts[:2] != self._folder.parts[:2] else os.path.relpath(real, self._folder)

    def _argument(self, name: str, value: Any, folder: Path) -> Any:
        if isinstance(value, Data):
            return self._array(name, value)
        if isinstance(value, list):
            return [self._argument(name, item, folder) for item in value]
        if isinstance(value, Mapping):
            return {key: self._argument(name, item, folder) for key, item in value.items()}
        if isinstance(value, str) and (found := _FILE.fullmatch(value)):
            return found[1] + self._relative(folder / found[2].strip()) + found[3]
        return "null" if value is None else value

    def _array(self, name: str, data: Data) -> str:
        head = f"{data.type_name}{list(data.declared_shape)}"
        if data.starts_unwritten:
            return f"{head} {data.role}"
        if data.dtype.kind != "float" and 0 < data.size <= _SPELLED:
            return spelled_spec(data.type_name, data.declared_shape, [int(n) for n in data.values().flat])
        return f"{head} {self._stored(name, data.raw.tobytes(), '.bin')}"

    def _golden(self, golden: Spec) -> Any:
        if not isinstance(golden.value, Expected):
            return self._argument("golden", *golden)
        table: dict[str, Any] = {}
        for name, values in golden.value.values.items():
            if name not in golden.value.covered:
                port, is_listed, _ = name.partition("[")
                np.save(saved := io.BytesIO(), values.astype(np.float64) if values.dtype == object else values)
                file = self._stored(port, saved.getvalue(), ".npy")
                table[port] = [*table.get(port, ()), file] if is_listed else file
        return table or None

    def _stored(self, name: str, raw: bytes, suffix: str) -> str:
        """The name holds a digest, so the file replaces no other data."""
        stem = re.sub(r"\W", "_", f"{self._path.stem[:40]}_{name[:40]}")
        file = f"{stem}_{hashlib.sha256(raw).hexdigest()[:10]}{suffix}"
        self._data[self._path.parent / file] = raw
        return file


def spelled_spec(type: str, shape: Sequence[int], values: Sequence[float]) -> str:
    """An array with these elements. A fill has no lists, so it chooses by position."""
    *others, last = values
    choices = "".join(f"arange == {place} ? {value} : " for place, value in enumerate(others) if value != last)
    return f"{type}{list(shape)} {choices}{last}"


def _layout(layout: Layout) -> Any:
    if layout.origin_format in (None, layout.format) and layout.format in (None, "ND"):
        return "ND"
    return {name: value for name, value in layout._asdict().items() if value is not None}


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _toml(name)


def _toml(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{ " + ", ".join(f"{_key(key)} = {_toml(item)}" for key, item in value.items()) + " }"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_toml, value))}]"
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
    return str(value).lower()
