"""Works out one launch's sizes and arguments. Each may use the others, in any order."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from ascinterp import ir
from ascinterp.cases import files
from ascinterp.cases.arrays import make_array, numbers
from ascinterp.cases.binding import check_blocks, parameters
from ascinterp.cases.case import KEYS, Case, Point
from ascinterp.cases.files import Data
from ascinterp.cases.structs import number, pack, unpack
from ascinterp.cases.tiling import TYPE_KEY, struct_behind
from ascinterp.errors import UsageError
from ascinterp.frontend import Source
from ascinterp.golden.formula import Formula
from ascinterp.golden.syntax import quote
from ascinterp.interpreter.arguments import Allocation, Argument
from ascinterp.machine.dtypes import dtype_of
from ascinterp.suggest import suggest

DEEPEST = 16  # definitions that wait on one another, and tables within tables


class Lazy(Mapping[str, Any]):
    """Values that are worked out when they are asked for."""

    def __init__(self, names: Callable[[], list[str]], get: Callable[[str], Any]) -> None:
        self._names, self._get = names, get

    def __getitem__(self, name: str) -> Any:
        return self._get(name)

    def __contains__(self, name: object) -> bool:
        return name in self._names()

    def __iter__(self) -> Iterator[str]:
        return iter(self._names())

    def __len__(self) -> int:
        return len(self._names())


class Blamed(UsageError):
    """A message that already says which part of the case it is about."""


@contextmanager
def blame(what: str) -> Iterator[None]:
    try:
        yield
    except Blamed:
        raise
    except UsageError as error:
        raise Blamed(f"{what}: {error}") from None


class Inputs:
    def __init__(self, source: Source, kernel: ir.Function, case: Case, point: Point) -> None:
        self._source, self._kernel, self._case, self._point = source, kernel, case, point
        self._types = dict(parameters(kernel))
        self._check_names()
        self._values: dict[tuple[str, str], Any] = {}
        self._open: list[tuple[str, str]] = []
        self._arguments: dict[str, Argument] = {}
        self.arrays: dict[str, Data] = {}
        self.omitted: list[str] = []  # the fields of structs that the case leaves zero

        self.sizes = {name: self._get("size", name) for name in point.sizes}
        for name in self._types:
            self._get("argument", name)
        self.arrays = {name: self.arrays[name] for name in self._types if name in self.arrays}
        self.arguments = [self._arguments[name] for name in self._types]
        self.blocks: int = self._get("setting", "blocks")
        self.tiling_key = None
        if case.tiling_key is not None:
            with blame("tiling_key"):
                self.tiling_key = int(number("tiling_key", ir.UINT64, self._number(case.tiling_key, case.folder)))

    def scope(self, native: bool = False, sizes_first: bool = False) -> Mapping[str, Any]:
        """What an expression can name. With `native`, arrays keep their element type, for a Python function."""

        def kind_of(name: str) -> str:
            if name in self._point.sizes and (sizes_first or name not in self._types):
                return "size"
            return "argument" if name in self._types else "setting"

        def get(name: str) -> Any:
            value = self._get(kind_of(name), name)
            if isinstance(value, Data):
                return value.native() if native else value.values()
            return value

        def names() -> list[str]:
            return list(dict.fromkeys([*self._point.sizes, *self._types, "blocks"]))

        return Lazy(names, get)

    def _check_names(self) -> None:
        signature = f"`{self._kernel.name}({', '.join(self._types)})`"
        for name in self._case.args:
            if name in KEYS and name not in self._types:
                raise UsageError(f"`{name}` is under [args]: in TOML, it must come before the first [table]")
            if name not in self._types:
                raise UsageError(f"{signature} has no parameter `{name}`{suggest(name, self._types)}")
        for name in self._point.sizes.keys() & KEYS - self._types.keys() - {"blocks", "kernel", "source"}:
            raise UsageError(f"`{name}` is under [sizes]: in TOML, it must come before the first [table]")
        given = {*self._case.args, *(n for n in self._point.sizes if isinstance(self._types.get(n), ir.Scalar))}
        if missing := [name for name in self._types if name not in given]:
            names = ", ".join(f"`{name}`" for name in missing)
            raise UsageError(f"{signature} needs {names}: add to [args], or pass --arg {missing[0]}=SPEC")

    def _get(self, kind: str, name: str) -> Any:
        key = (kind, name)
        if key not in self._values:
            if key in self._open:
                circle = " -> ".join(name for _, name in (*self._open[self._open.index(key) :], key))
                raise UsageError(f"`{name}` depends on itself: {circle}")
            if len(self._open) > DEEPEST:
                raise UsageError(f"more than {DEEPEST} definitions wait on one another")
            self._open.append(key)
            with blame(name if kind == "setting" else f"{kind} `{name}`"):
                self._values[key] = self._work_out(kind, name)
            self._open.pop()
        return self._values[key]

    def _work_out(self, kind: str, name: str) -> Any:
        if kind == "setting":
            return check_blocks(self._number(self._point.blocks, self._case.folder))
        if kind == "size":
            return self._number(self._point.sizes[name], self._case.folder)
        type = self._types[name]
        spec, folder = self._case.args.get(name) or (self._get("size", name), Path())
        if isinstance(type, ir.Scalar):
            self._arguments[name] = number(name, type, self._field(type, spec, folder))
            return self._arguments[name]
        if isinstance(spec, str) and "[" not in spec and files.names_function(spec):
            spec = files.call(spec, folder, self._for_function())
        elif isinstance(spec, str) and not isinstance(type, ir.Pointer):
            spec = make_array(name, spec, folder, {}, self._case.seed).raw
        if not isinstance(type, ir.Pointer):
            self._arguments[name] = raw = self._struct(name, type, spec, folder)
            return unpack(type, raw)
        return self._pointer(name, type, spec, folder)

    def _pointer(self, name: str, type: ir.Pointer, spec: Any, folder: Path) -> Any:
        if spec is None or (isinstance(spec, str) and spec.strip() in ("null", "nullptr")):
            self._arguments[name] = None
            return 0
        if isinstance(spec, Mapping):
            struct = struct_behind(self._source, self._kernel, type, spec)
            raw = self._struct(name, struct, spec, folder)
            self._arguments[name] = Allocation(name, np.frombuffer(bytearray(raw), np.uint8))
            return unpack(struct, raw)
        if isinstance(spec, str):
            data = make_array(name, spec, folder, self.scope(sizes_first=True), self._case.seed)
        elif isinstance(spec, np.ndarray) and not spec.dtype.names:
            data = files.data_of(spec, "the function's result")
        elif isinstance(spec, bytes | bytearray | np.ndarray | np.void):
            raw = bytes(spec) if isinstance(spec, bytes | bytearray) else spec.tobytes()
            data = files.data_of(np.frombuffer(raw, np.uint8), "the function's result")
        else:
            example = f"{dtype_of(type.pointee).name if type.pointee.size > 1 else 'float32'}[n] normal"
            raise UsageError(f"a pointer takes an array such as `{example}`, a file, a table of fields or `null`")
        self.arrays[name] = data
        self._arguments[name] = Allocation(name, data.raw, unwritten=data.role != "in")
        if isinstance(type.pointee, ir.Struct) and data.raw.size == type.pointee.size and data.role == "in":
            return unpack(type.pointee, data.raw.tobytes())
        return data

    def _struct(self, name: str, type: ir.Type, spec: Any, folder: Path) -> bytes:
        if isinstance(spec, Mapping) and isinstance(type, ir.Struct):
            spec = {key: value for key, value in spec.items() if key != TYPE_KEY}
            self.omitted += [f"{name}.{field.name}" for field in type.named_fields() if field.name not in spec]
        return pack(name, type, self._field(type, spec, folder))

    def _field(self, type: ir.Type | None, spec: Any, folder: Path) -> Any:
        """Evaluate the expressions in a value, as far as its type goes. `pack` says what does not fit."""
        if isinstance(spec, Mapping) and isinstance(type, ir.Struct):
            types = {field.name: field.type for field in type.named_fields()}
            return {key: self._field(types.get(key), value, folder) for key, value in spec.items()}
        if isinstance(spec, list) and isinstance(type, ir.Array):
            return [self._field(type.element, value, folder) for value in spec]
        if not isinstance(spec, str) or type is None:
            return spec
        if isinstance(type, ir.Enum) and spec in type.names.values():
            return spec
        if isinstance(type, ir.Array):
            return Formula(self.scope(sizes_first=True)).evaluate(spec).tolist()
        return self._number(spec, folder)

    def _number(self, spec: Any, folder: Path) -> int | float:
        if not isinstance(spec, str):
            return int(spec) if isinstance(spec, int) else float(spec)
        if files.names_function(spec):
            value = numbers(files.call(spec, folder, self._for_function()), spec)
        elif "[" in spec and spec.partition("[")[0].strip() not in self.scope():
            value = np.empty(0)
        else:
            value = Formula(self.scope(sizes_first=True)).evaluate(spec)
        if value.size != 1:
            raise UsageError(f"expected one number, and {quote(spec)} is an array")
        result: int | float = value.item()
        return int(result) if result and float(result).is_integer() and abs(result) < 1 << 53 else result

    def _for_function(self) -> Mapping[str, Any]:
        """A function with **keywords gets the sizes; anything else it must ask for by name."""
        return _ByName(self.scope(native=True, sizes_first=True), [n for n in self._point.sizes if self._is_ready(n)])

    def _is_ready(self, size: str) -> bool:
        return ("size", size) in self._values


class _ByName(Lazy):
    def __init__(self, scope: Mapping[str, Any], listed: list[str]) -> None:
        super().__init__(lambda: listed, scope.__getitem__)
        self._scope = scope

    def __contains__(self, name: object) -> bool:
        return name in self._scope
