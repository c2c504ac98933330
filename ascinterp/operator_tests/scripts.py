"""Finds the Python that an operator's tests register for it, without running any, and calls it."""

import ast
import importlib
import inspect
import random
import traceback
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ascinterp.cases import files
from ascinterp.errors import UsageError
from ascinterp.findings import Finding, Location
from ascinterp.operator_tests.rows import RENAMED
from ascinterp.operator_tests.search import files_of

Names = Mapping[str, Any]

_REGISTRIES = {"golden": "__golden__", "customize_inputs": "__input__"}
_SPECIFICATIONS = "__spec__"


class MissingPackage(Exception):
    def __init__(self, package: str, location: Location) -> None:
        super().__init__(package)
        self.package, self.location = package, location


def lacks_package(who: str, package: str, location: Location) -> Finding:
    message = f"{who} needs the Python package `{package}`, so there is no verdict on the values"
    help = "install it where ascinterp is installed, or put it on PYTHONPATH"
    return Finding("unsupported", "note", message, location, help=help)


class Registered(NamedTuple):
    path: Path
    name: str  # of a function, or of a class that has the parts as its members
    is_class: bool


class OperatorScripts:
    """The parts are `golden`, `customize_inputs`, `tolerance`, `compare` and `pre_compare`."""

    def __init__(self, folder: Path, operator: str) -> None:
        self._functions: dict[str, Registered] = {}
        self._class: Registered | None = None
        self.paths = list(files_of(folder, (".py",)))
        self._registered: list[str] = []  # every name, of kernels or of the host's interfaces
        for path in self.paths:
            self._read(path, operator)

    def _read(self, path: Path, operator: str) -> None:
        class_name = "".join(word.capitalize() for word in operator.split("_")) + "TestSpec"
        try:
            text = path.read_bytes()
            if not any(mark.encode() in text for mark in (*_REGISTRIES.values(), _SPECIFICATIONS, class_name)):
                return
            with warnings.catch_warnings(action="ignore"):
                statements = ast.parse(text).body
        except (OSError, SyntaxError, ValueError, RecursionError) as error:
            raise UsageError(f"cannot read {path}: {error}") from None
        tables = dict(_assignments(statements))
        for part, registry in _REGISTRIES.items():
            self._registered += (f"{kind}." for kind in tables.get(registry, {}) if kind != "kernel")
            table = tables.get(registry, {}).get("kernel")
            if name := self._entry(table if isinstance(table, dict) else {}, operator):
                self._functions.setdefault(part, Registered(path, name, False))
        has_class = any(isinstance(each, ast.ClassDef) and each.name == class_name for each in statements)
        if name := self._entry(tables.get(_SPECIFICATIONS, {}), operator) or class_name * has_class:
            self._class = self._class or Registered(path, name, True)

    def _entry(self, table: Mapping[Any, Any], operator: str) -> str:
        self._registered += map(str, table)
        alike = (name for key, name in table.items() if _plain(str(key)) == _plain(operator))
        return str(table.get(operator) or next(alike, ""))

    def part(self, part: str) -> tuple[Any, Path]:
        """With its file; None if there is no such part. This runs the file."""
        for registered in filter(None, (self._class, self._functions.get(part))):
            with _running(registered.path):
                module, _ = files.loaded(registered.path)
            if registered.name not in module:
                raise UsageError(f"{registered.path} registers `{registered.name}`, but does not define it")
            found = module[registered.name]
            if (found := getattr(found, part, None) if registered.is_class else found) is not None:
                return found, registered.path
        return None, Path()

    def check_none_was_meant(self) -> None:
        """For an operator with no golden. Raises UsageError if its files look as if it should have one."""
        for name in self._registered:
            if "." not in name and not name.startswith("aclnn") and not (self._class or self._functions):
                raise UsageError(f"none is registered for this operator, only for `{name}`")
        for path in () if self._registered else self.paths:
            if path.name == "golden.py":
                raise UsageError(f'{path} registers none: add `__golden__ = {{"kernel": {{"OP_NAME": "FUNCTION"}}}}`')

    @property
    def may_make_inputs(self) -> bool:
        has_member = self._class is not None and b"customize_inputs" in self._class.path.read_bytes()
        return has_member or "customize_inputs" in self._functions

    def call(self, part: str, inputs: Names, attributes: Names, about: Names, defaults: Names) -> Any:
        """`about` describes the test. The attributes' `defaults` are for the parameters that have none of their own."""
        function, path = self.part(part)
        _, imports = files.loaded(path)
        with _running(path), imports.active(), np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
            if isinstance(function, str):
                return _call_library(function, list(inputs.values()), attributes)
            if inspect.isclass(function):
                names = {**about, **attributes, **inputs}
                made: Any = function(**_accepted(function, names, defaults))
                return made(**_accepted(made, names, defaults))
            return function(*inputs.values(), **_accepted(function, {**about, **attributes}, defaults, len(inputs)))


def _plain(name: str) -> str:
    return name.replace("_", "").lower()


def _assignments(statements: Sequence[ast.stmt]) -> Iterator[tuple[str, dict[Any, Any]]]:
    """The dicts that a file assigns to names, with a function's name in place of the function."""
    for statement in statements:
        match statement:
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Dict() as table):
                yield name, _table(table)
            case ast.AnnAssign(target=ast.Name(id=name), value=ast.Dict() as table):
                yield name, _table(table)


def _table(node: ast.Dict) -> dict[Any, Any]:
    table: dict[Any, Any] = {}
    for key, value in zip(node.keys, node.values, strict=True):
        if isinstance(key, ast.Constant):
            table[key.value] = _table(value) if isinstance(value, ast.Dict) else ast.unparse(value).strip("'\"")
    return table


def _accepted(function: Callable[..., Any], names: Names, defaults: Names, by_position: int = 0) -> dict[str, Any]:
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except ValueError:  # some built-in functions have none
        return {}
    taken = [each.name for each in parameters[:by_position] if each.kind == each.POSITIONAL_OR_KEYWORD]
    own = {each.name for each in parameters}
    takes_any = any(each.kind == each.VAR_KEYWORD for each in parameters)
    needed = {each.name.removesuffix(RENAMED) for each in parameters if each.default is each.empty}
    names = {**{name: defaults[name] for name in needed & defaults.keys()}, **names}
    renamed = {name + RENAMED if name + RENAMED in own else name: value for name, value in names.items()}
    return {name: value for name, value in renamed.items() if (takes_any or name in own) and name not in taken}


def _call_library(name: str, inputs: list[Any], attributes: Mapping[str, Any]) -> Any:
    """A golden may be the name of a function, such as `numpy.abs` or `torch.abs`."""
    package, *members = name.split(".")
    function: Any = importlib.import_module({"np": "numpy", "tf": "tensorflow"}.get(package, package))
    if package == "torch":
        inputs = [_as_torch(function, array) for array in inputs]
    for member in members:
        function = getattr(function, member)
    return function(*inputs, **attributes)


def _as_torch(torch: Any, array: Any) -> Any:
    if not isinstance(array, np.ndarray):
        return array and [_as_torch(torch, item) for item in array]
    if array.dtype.name == "bfloat16":
        return torch.from_numpy(array.astype(np.float32)).bfloat16()
    return torch.from_numpy(array)


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """For a function that makes inputs with the global generators, so that a failure comes back."""
    states = random.getstate(), np.random.get_state()
    random.seed(seed)
    np.random.seed(seed % (1 << 32))
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])


@contextmanager
def _running(path: Path) -> Iterator[None]:
    try:
        with files.users_code(path):
            yield
    except UsageError as failure:
        error: BaseException | None = failure
        while error and not (isinstance(error, ModuleNotFoundError) and error.name):
            error = error.__cause__ or error.__context__
        if not isinstance(error, ModuleNotFoundError):
            raise
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno or 1 for frame in frames if frame.filename == str(path.absolute())] or [1]
        raise MissingPackage(str(error.name).partition(".")[0], Location(str(path), lines[-1], 1)) from None
