"""Reads `ascinterp.toml`, or `[tool.ascinterp]` in `pyproject.toml`. The nearest one above a file applies to it."""

import os
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from ascinterp.errors import UsageError
from ascinterp.findings.ledger import Level
from ascinterp.spec.chips import CHIPS
from ascinterp.suggest import suggest

LEVELS = ("error", "warning", "note", "off")
KEYS = {
    "include_dirs": (list, "a list of folders"),
    "sdk": (list, "a list of folders"),
    "defines": (dict, "a table of macros"),
    "arch": (str, "a string"),
    "auto_sync": (bool, "true or false"),
    "exclude": (list, "a list of patterns"),
    "baseline": (str, "a path"),
    "rules": (dict, "a table from rule names to severities"),
}


@dataclass(frozen=True)
class Config:
    path: Path | None = None  # its paths count from the folder of this file
    include_dirs: Sequence[str] = ()
    sdk: Sequence[str] = ()
    defines: Mapping[str, str] = field(default_factory=dict)
    arch: str | None = None
    auto_sync: bool | None = None
    exclude: Sequence[str] = ()
    baseline: Path | None = None
    rules: Mapping[str, Level] = field(default_factory=dict)

    def patterns_excluding(self, file: str) -> set[str]:
        """A pattern matches a path from our folder, a folder on that path, or any one name along it."""
        if not (self.exclude and self.path and (path := Path(os.path.abspath(file))).is_relative_to(self.path.parent)):
            return set()
        inner = path.relative_to(self.path.parent)
        names = [*inner.parts, *(each.as_posix() for each in (inner, *inner.parents[:-1]))] if inner.parts else []
        patterns = [pattern.removeprefix("./").removeprefix("**/").rstrip("/") for pattern in self.exclude]
        return {pattern for pattern in patterns if any(fnmatchcase(name, pattern) for name in names)}


class Configs:
    """Looks in each folder once."""

    def __init__(self) -> None:
        self._by_folder: dict[str, Config] = {}

    def near(self, path: str | os.PathLike[str]) -> Config:
        place = os.path.abspath(path)
        if place not in self._by_folder:
            own, parent = _in_folder(Path(place)) if os.path.isdir(place) else None, os.path.dirname(place)
            self._by_folder[place] = own or (Config() if parent == place else self.near(parent))
        return self._by_folder[place]

    def files(self) -> list[str]:
        """Those that were read."""
        return [str(config.path) for config in self._by_folder.values() if config.path]


def load_config(near: str | os.PathLike[str]) -> Config:
    return Configs().near(near)


def _in_folder(folder: Path) -> Config | None:
    own, shared = folder / "ascinterp.toml", folder / "pyproject.toml"
    if os.path.isfile(own):
        table = _read(own)
        return _checked(own, table["tool"].get("ascinterp", table) if isinstance(table.get("tool"), dict) else table)
    # Another tool's mistakes in the shared file are not ours to report.
    if os.path.isfile(shared) and os.access(shared, os.R_OK) and b"ascinterp" in shared.read_bytes():
        tools = _read(shared).get("tool")
        if isinstance(tools, dict) and "ascinterp" in tools:
            return _checked(shared, tools["ascinterp"])
    return None


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig", "replace"))
    except ValueError as error:
        raise UsageError(f"{path}: not valid TOML in UTF-8: {error}") from error
    except (OSError, RecursionError) as error:
        raise UsageError(f"{path}: {error}") from error


def _checked(path: Path, table: Any) -> Config:
    if not isinstance(table, dict):
        raise UsageError(f"{path}: `tool.ascinterp` must be a table")
    for key, value in table.items():
        if key not in KEYS:
            raise UsageError(f"{path}: there is no setting `{key}`{suggest(key, KEYS)}")
        type, description = KEYS[key]
        if not isinstance(value, type) or (
            isinstance(value, list) and not all(isinstance(each, str) for each in value)
        ):
            raise UsageError(f"{path}: `{key}` must be {description}")
    if (arch := table.get("arch")) is not None and arch not in CHIPS:
        raise UsageError(f"{path}: there is no architecture `{arch}`{suggest(arch, CHIPS)}")
    _check_rules(path, table.get("rules", {}))
    root = path.parent
    return Config(
        path=path,
        include_dirs=[os.path.normpath(root / folder) for folder in table.get("include_dirs", ())],
        sdk=[os.path.normpath(root / os.path.expanduser(folder)) for folder in table.get("sdk", ())],
        defines={name: _macro(path, name, value) for name, value in table.get("defines", {}).items()},
        arch=arch,
        auto_sync=table.get("auto_sync"),
        exclude=table.get("exclude", ()),
        baseline=Path(os.path.normpath(root / table["baseline"])) if "baseline" in table else None,
        rules=table.get("rules", {}),
    )


def _macro(path: Path, name: str, value: object) -> str:
    if not isinstance(value, str | int | float):
        raise UsageError(f"{path}: the macro `{name}` must be a string, a number or a boolean")
    return str(int(value) if isinstance(value, bool) else value)


def _check_rules(path: Path, levels: Mapping[str, object]) -> None:
    if not levels:
        return
    from ascinterp.lint_rules.registry import all_entries

    known = all_entries()
    for name, level in levels.items():
        if name not in known:
            raise UsageError(f"{path}: there is no rule `{name}`{suggest(name, known)}")
        if level not in LEVELS:
            raise UsageError(f"{path}: `{level}` is not a severity for `{name}`{suggest(str(level), LEVELS)}")
