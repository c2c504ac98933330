"""The files that a case names: arrays in .npy and .bin, and Python functions."""

import inspect
import math
import re
import runpy
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ascinterp.cases.imports import Imports
from ascinterp.errors import UsageError
from ascinterp.golden.elements import decode, dtype_of_array
from ascinterp.machine.dtypes import DTYPES, Array, DType
from ascinterp.suggest import suggest

DATA_SUFFIXES = (".npy", ".bin")
COMPLEX_PARTS = {"complex32": DTYPES["float16"], "complex64": DTYPES["float32"]}
MOST_SCRIPTS_KEPT = 16
_SCRIPTS: dict[Path, tuple[dict[str, Any], Imports]] = {}
_FUNCTION = re.compile(r"([^\n=]+\.py)(?::(\w*))?")


class Data(NamedTuple):
    """An array as it lies in GM."""

    raw: Array  # bytes
    dtype: DType
    shape: tuple[int, ...]
    role: str = "in"  # or "out" or "scratch", which start unwritten; or "filled scratch"
    is_complex: bool = False  # the last axis is then the real and the imaginary part

    @property
    def starts_unwritten(self) -> bool:
        return self.role in ("out", "scratch")

    @property
    def type_name(self) -> str:
        return f"complex{2 * self.dtype.bits}" if self.is_complex else self.dtype.name

    @property
    def declared_shape(self) -> tuple[int, ...]:
        return self.shape[:-1] if self.is_complex else self.shape

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def values(self) -> Array:
        """As float64 or exact integers."""
        return decode(self.raw, self.dtype, self.size).reshape(self.shape)

    def native(self) -> Array:
        """A copy in NumPy's own type for the elements, where it has one."""
        if self.is_complex:
            return self.values().astype(np.float32).view(np.complex64).reshape(self.declared_shape)
        if self.dtype.bits == 4 or self.dtype.name == "hifloat8":
            return self.values()
        return self.raw.view(bool if self.dtype.kind == "bool" else self.dtype.numpy).reshape(self.shape).copy()


def as_pairs(values: Array) -> Array:
    """With a last axis for the real and the imaginary part."""
    return np.stack([values.real, values.imag], axis=-1)


def data_of(array: Array, what: str) -> Data:
    if array.dtype.name == "complex64":
        return data_of(as_pairs(array), what)._replace(is_complex=True)
    dtype = dtype_of_array(array)
    if dtype is None:
        raise UsageError(f"{what} holds {array.dtype}, which is not an element type that a case can use")
    array = array.astype(array.dtype.newbyteorder("="), order="C")
    return Data(array.reshape(-1).view(np.uint8), dtype, array.shape)


def read_bytes(path: Path) -> Array:
    with _reading(path):
        raw = bytearray(path.read_bytes())
    if raw.startswith(np.lib.format.MAGIC_PREFIX):
        raise UsageError(f"{path} is in NumPy's format, not raw bytes: name it .npy, or write it with tofile()")
    return np.frombuffer(raw, np.uint8)


def read_npy(path: Path) -> Data:
    with _reading(path):
        try:
            array = np.lib.format.open_memmap(path, "r")  # checks the header against the file's size, and no pickles
        except OSError:
            raise
        except Exception as error:  # NumPy's header parser raises many kinds
            raise UsageError(f"{path} is not a .npy file of numbers: {error}") from None
    return data_of(np.asarray(array), str(path))


def save(data: Data, path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            if path.suffix == ".npy":
                array = data.native()
                np.save(file, array.astype(np.float32) if data.dtype.name.startswith("float8") else array)
            else:
                file.write(data.raw.data)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        if path.exists() and not path.is_file():
            raise UsageError(f"{path} is not a file")
        yield
    except FileNotFoundError:
        beside = [other.name for other in path.parent.glob("*") if other.suffix == path.suffix]
        raise UsageError(f"there is no file {path}{suggest(path.name, beside)}") from None
    except (OSError, ValueError) as error:
        raise UsageError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None


def names_function(text: str) -> bool:
    return _FUNCTION.fullmatch(text.strip()) is not None


def call(text: str, folder: Path, names: Mapping[str, Any]) -> Any:
    """Call `FILE.py:function` with those of `names` that it has parameters for."""
    match = _FUNCTION.fullmatch(text.strip())
    assert match
    path, name = folder / match[1], match[2] or ""
    with _reading(path):
        path.stat()
    module, imports = loaded(path)
    if not callable(function := module.get(name)):
        known = [key for key, value in module.items() if inspect.isfunction(value)]
        problem = f"{path} has no function `{name}`" if name else f"name a function, as in {match[1]}:FUNCTION"
        raise UsageError(problem + suggest(name, known))
    with users_code(path):
        signature = inspect.signature(function)
    positional = []
    keywords: dict[str, Any] = {}
    for parameter in signature.parameters.values():
        if parameter.kind == parameter.VAR_KEYWORD:
            keywords |= {key: names[key] for key in names if key not in signature.parameters}
        elif parameter.name in names and parameter.kind == parameter.POSITIONAL_ONLY:
            positional.append(names[parameter.name])
        elif parameter.name in names:
            keywords[parameter.name] = names[parameter.name]
        elif parameter.default is parameter.empty:
            problem = f"`{name}` takes `{parameter.name}`, which is not an argument or a size"
            raise UsageError(problem + suggest(parameter.name, names))
    with users_code(path), imports.active():
        return function(*positional, **keywords)


def loaded(path: Path) -> tuple[dict[str, Any], Imports]:
    """A script's globals. It runs once for all the launches of a sweep."""
    script = path.absolute()
    if script not in _SCRIPTS or _SCRIPTS[script][1].is_stale:
        imports = Imports(script)
        with users_code(path), imports.active():
            _SCRIPTS[script] = runpy.run_path(str(script), run_name=path.stem), imports
        if len(_SCRIPTS) > MOST_SCRIPTS_KEPT:
            del _SCRIPTS[next(other for other in _SCRIPTS if other != script)]
    return _SCRIPTS[script]


@contextmanager
def users_code(path: Path) -> Iterator[None]:
    """Its failure is one line."""
    try:
        yield
    except (Exception, SystemExit) as error:
        lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == str(path.absolute())]
        place = f"{path}:{lines[-1]}" if lines else str(path)
        raise UsageError(f"{place} raised {type(error).__name__}: {error}") from None
