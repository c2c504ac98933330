"""A case: how to launch a kernel, and what it must compute. It comes from a TOML file, flags, or both."""

import itertools
import math
import os
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ascinterp.cases.tile_shapes import awkward_shapes
from ascinterp.errors import UsageError
from ascinterp.spec.chips import CHIPS
from ascinterp.suggest import suggest

SOURCE_SUFFIXES = (".asc", ".cpp", ".cc", ".cxx", ".cce", ".h", ".hpp")
LARGEST_FILE = 1 << 20
MOST_POINTS = 10_000
LEVELS_IN_AN_OPERATOR = 4  # as deep as tests/ut/op_kernel/
DRIVERS = ("plain", "mx", "grouped")
SHAPELESS = re.compile(r"\s*(?:(?P<count>[^\[]+)\*\s*)?(?:(?P<type>\w+)\s+)?out\s*")  # an operator's InferShape says

Value = int | float | str  # a number, or an expression that gives one


class Spec(NamedTuple):
    """A value as the user gave it, and the folder that its file names start from."""

    value: Any
    folder: Path


class Layout(NamedTuple):
    """How an operator's tensor is stored, and what it was before. Only host code sees this."""

    format: str | None = None
    origin_format: str | None = None
    origin_shape: tuple[Value, ...] | None = None


class SweepPoint(NamedTuple):
    """One launch of a sweep."""

    sizes: Mapping[str, Value]
    blocks: Value | None
    label: str  # the swept values, such as "n=63"
    flags: tuple[str, ...]  # what picks this launch on the command line


@dataclass(frozen=True)
class Case:
    path: Path | None = None
    source: Path | None = None
    kernel: str | None = None
    blocks: tuple[Value | None, ...] = (None,)  # None leaves it to the tiling
    grid: tuple[Value, ...] | None = None  # of a pure SIMT kernel: along x, y and z
    threads: tuple[Value, ...] | None = None
    dynamic_ub: Value | None = None
    sizes: Mapping[str, tuple[Value, ...]] = field(default_factory=dict)
    args: Mapping[str, Spec] = field(default_factory=dict)
    replaced: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # fields that flags set afterwards
    attrs: Mapping[str, Any] = field(default_factory=dict)  # an operator's attributes
    formats: Mapping[str, Layout] = field(default_factory=dict)
    golden: Spec | None = None
    rtol: float | Mapping[str, float] | None = None
    atol: float | Mapping[str, float] | None = None
    allow_differing: float | Mapping[str, float] | None = None
    seed: int = 0
    tiling_key: Value | Mapping[str, Value] | None = None
    arch: str | None = None
    auto_sync: bool | None = None
    include_dirs: tuple[str, ...] = ()
    defines: Mapping[str, str] = field(default_factory=dict)
    max_steps: int | None = None
    expect: tuple[str, ...] = ()  # the rules that a test of a faulty kernel must find
    epilogue: str | None = None  # a class to test alone, in place of a kernel
    driver: str | None = None
    n_multiple: int = 1
    is_overridden: bool = False  # so a fault may be the flags', and not the file's

    @property
    def folder(self) -> Path:
        return self.path.parent if self.path else Path()

    def points(self) -> list[SweepPoint]:
        """Every combination of the sizes, the last one changing fastest."""
        shapes = self._shapes()
        if (count := math.prod(map(len, self.sizes.values())) * len(self.blocks) * len(shapes)) > MOST_POINTS:
            raise UsageError(f"the sizes give {count:,} combinations, and a case may have {MOST_POINTS:,}")
        points = []
        combinations = itertools.product(*self.sizes.values())
        for sizes, (purpose, shape), blocks in itertools.product(combinations, shapes, self.blocks):
            chosen = shape | dict(zip(self.sizes, sizes, strict=True))
            swept = [f"{name}={size}" for name, size in chosen.items() if name in shape or len(self.sizes[name]) > 1]
            flags = [word for text in swept for word in ("--size", text)]
            if len(self.blocks) > 1:
                swept.append(f"blocks={blocks}")
                flags += ["--blocks", str(blocks)]
            points.append(SweepPoint(chosen, blocks, ", ".join(filter(None, (purpose, *swept))), tuple(flags)))
        return points

    def _shapes(self) -> list[tuple[str, dict[str, int]]]:
        if self.epilogue is None:
            return [("", {})]
        given = dict(self.sizes)
        if "groupList" in self.args and isinstance(self.args["groupList"].value, list):
            given["m"] = ()  # it is their sum
        return awkward_shapes(given, self.n_multiple)


def macro_text(value: object) -> str:
    """What a macro expands to. None gives 1, as -DNAME does."""
    return "1" if value is None else str(int(value) if isinstance(value, bool) else value)


def source_beside(path: Path) -> Path | None:
    """The source of `gelu.toml` or of `gelu.large.toml`; else the operator whose folder holds the case."""
    stems = (path.stem, path.stem.rpartition(".")[0])
    candidates = (path.parent / (stem + suffix) for stem in stems if stem for suffix in SOURCE_SUFFIXES)
    above = (Path(os.path.normpath(path.parent / ("../" * level))) for level in range(LEVELS_IN_AN_OPERATOR))
    return next(filter(Path.is_file, candidates), None) or next(filter(is_operator, above), None)


def is_operator(folder: Path) -> bool:
    return os.path.isdir(folder / "op_kernel")


def read_case(path: Path) -> Case:
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise UsageError(f"a case file may have {LARGEST_FILE:,} bytes; keep data in .npy or .bin files")
        table = _parsed(path.read_text("utf-8-sig", "replace"))
        return Case(path, **{key: _setting(key, value, path.parent) for key, value in table.items()})
    except OSError as error:
        raise UsageError(f"cannot read the case file {path}: {error.strerror}") from None
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from None


def _parsed(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except ValueError as error:
        place = re.search(r"\(at line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1] if place else None
        raise UsageError(f"not valid TOML in UTF-8: {error}" + (f": {line!r:.80}" if line else "")) from None
    except RecursionError:
        raise UsageError("too deeply nested") from None


def _setting(key: str, value: Any, folder: Path) -> Any:
    match key:
        case "kernel" | "epilogue":
            return _checked(key, value, str, "a name")
        case "driver":
            if _checked(key, value, str, "a name") not in DRIVERS:
                raise UsageError(f"`driver` must be one of {', '.join(DRIVERS)}, not {value!r:.60}")
            return value
        case "source":
            return folder / _checked(key, value, str, "a path")
        case "blocks":
            return _sweep(key, value)
        case "grid" | "threads":
            return tuple(_count(key, length, "a length, or a list of them") for length in _listed(value))
        case "dynamic_ub":
            return _count(key, value, "a number of bytes")
        case "sizes":
            return {name: _sweep(f"sizes.{name}", size) for name, size in _checked(key, value, dict, "a table").items()}
        case "args":
            return {name: Spec(spec, folder) for name, spec in _checked(key, value, dict, "a table").items()}
        case "attrs":
            return _checked(key, value, dict, "a table")
        case "formats":
            return {
                name: _layout(f"{key}.{name}", each) for name, each in _checked(key, value, dict, "a table").items()
            }
        case "golden":
            return Spec(_checked(key, value, str | dict, "a formula, FILE.py:FUNCTION, or a table of files"), folder)
        case "rtol" | "atol" | "allow_differing" if isinstance(value, dict):
            return {name: _tolerance(key, f"{key}.{name}", number) for name, number in value.items()}
        case "rtol" | "atol" | "allow_differing":
            return _tolerance(key, key, value)
        case "seed" | "max_steps" | "n_multiple":
            return _at_least(int(key != "seed"), key, value, int)
        case "tiling_key":
            return _checked(key, value, int | str | dict, "a whole number, an expression or a table of template keys")
        case "arch":
            if _checked(key, value, str, "a name") not in CHIPS:
                raise UsageError(f"there is no architecture `{value}`{suggest(value, CHIPS)}")
            return value
        case "auto_sync":
            return value == "on" if value in ("on", "off") else _checked(key, value, bool, "true or false")
        case "include_dirs":
            return tuple(str(folder / _checked(key, item, str, "a list of paths")) for item in _listed(value))
        case "defines":
            macros = _checked(key, value, dict, "a table").items()
            for name in value:
                if name in KEYS:
                    raise misplaced(name, key)
            return {name: macro_text(_checked(f"defines.{name}", text, Value, "text")) for name, text in macros}
        case "expect":
            return tuple(_checked(key, item, str, "a rule's name, or a list of them") for item in _listed(value))
    raise UsageError(f"there is no key `{key}`{suggest(key, [*KEYS, *_LATER_KEYS])}")


# Not among KEYS, which no size or macro may be named: older cases may have these.
_LATER_KEYS = ("attrs", "formats", "grid", "threads", "dynamic_ub")
KEYS = [name for name in Case.__dataclass_fields__ if name not in (*_LATER_KEYS, "path", "replaced", "is_overridden")]


def misplaced(key: str, table: str) -> UsageError:
    return UsageError(f"`{key}` is under [{table}]: in TOML, it must come before the first [table]")


def _layout(key: str, value: Any) -> Layout:
    if isinstance(_checked(key, value, str | dict, 'a format such as "NCHW", or a table'), str):
        return Layout(value)
    for name in value:
        if name not in Layout._fields:
            raise UsageError(f"`{key}` has no key `{name}`{suggest(name, Layout._fields)}")
        _checked(f"{key}.{name}", value[name], *((list, "a list") if name == "origin_shape" else (str, "a name")))
    shape = value.get("origin_shape")
    lengths = None if shape is None else tuple(_checked(key, length, int | str, "a length") for length in shape)
    return Layout(value.get("format"), value.get("origin_format"), lengths)


def _tolerance(kind: str, key: str, value: Any) -> Any:
    number = _at_least(0, key, value, int | float)
    if kind == "allow_differing" and number > 1:
        raise UsageError(f"`{key}` is a share from 0 to 1, such as 0.02, not {number}")
    return number


def _count(key: str, value: Any, wanted: str) -> Any:
    """A whole number or an expression. To Python, `true` is a whole number too."""
    return _checked(key, value, str if isinstance(value, bool) else int | str, wanted)


def _checked(key: str, value: Any, kinds: Any, wanted: str) -> Any:
    if not isinstance(value, kinds) or (isinstance(value, str) and "\0" in value):
        raise UsageError(f"`{key}` must be {wanted}, not {repr(value):.60}")
    return value


def _at_least(least: int, key: str, value: Any, kinds: Any) -> Any:
    if isinstance(value, bool) or not isinstance(value, kinds) or not least <= value < 1 << 64:
        kind = "whole number" if kinds is int else "number"
        raise UsageError(f"`{key}` must be a {kind}, at least {least}, not {repr(value):.60}")
    return value


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _sweep(key: str, value: Any) -> tuple[Value, ...]:
    if value == []:
        raise UsageError(f"`{key}` is an empty list, so nothing would run")
    wanted = "a number, an expression or a list of them"
    items = (_checked(key, item, Value, wanted) for item in _listed(value))
    return tuple(dict.fromkeys(int(item) if isinstance(item, bool) else item for item in items))
