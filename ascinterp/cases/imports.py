"""Gives each of a case's Python files its own imports, since any two folders may have a `reference.py`."""

import importlib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from types import ModuleType

_STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep
_PACKAGE_FOLDERS = ("site-packages", "dist-packages")
_ALWAYS_SHARED = ("__main__", "ascinterp")


class Imports:
    """The search path and the user's modules, as one script left them. Installed packages are shared by all."""

    def __init__(self, script: Path) -> None:
        self._path = [str(script.parent), *sys.path]
        self._modules: dict[str, ModuleType] = {}
        self._stamps = {str(script): _stamp(str(script))}
        importlib.invalidate_caches()

    @property
    def is_stale(self) -> bool:
        """One of its files has changed since it ran."""
        return any(_stamp(file) != stamp for file, stamp in self._stamps.items())

    @contextmanager
    def active(self) -> Iterator[None]:
        others, path, no_bytecode = _take_users_modules(), sys.path, sys.dont_write_bytecode
        sys.modules.update(self._modules)
        sys.path = self._path
        sys.dont_write_bytecode = True  # Python trusts a .pyc whose source changed within the same second
        try:
            yield
        finally:
            self._path, self._modules = sys.path, _take_users_modules()
            sys.path, sys.dont_write_bytecode = path, no_bytecode
            sys.modules.update(others)
            for file in filter(None, map(_file, self._modules.values())):
                self._stamps.setdefault(file, _stamp(file))


def _take_users_modules() -> dict[str, ModuleType]:
    """Remove them from `sys.modules`. A package with compiled parts stays, as it cannot be loaded twice."""
    loaded = dict(sys.modules)
    packages = {name for name, module in loaded.items() if "." not in name and _is_users(name, module)}
    theirs = {name: module for name, module in loaded.items() if name.partition(".")[0] in packages}
    compiled = {name.partition(".")[0] for name in theirs if _file(theirs[name]).endswith(tuple(EXTENSION_SUFFIXES))}
    return {name: sys.modules.pop(name) for name in theirs if name.partition(".")[0] not in compiled}


def _is_users(name: str, module: ModuleType) -> bool:
    spec = _attribute(module, "__spec__")
    if name in _ALWAYS_SHARED or spec is None:
        return False
    places = [_file(module)] if _file(module) else list(getattr(spec, "submodule_search_locations", None) or ())
    return bool(places) and not any(map(_is_installed, places))


def _is_installed(place: str) -> bool:
    return place.startswith(_STANDARD_LIBRARY) or any(folder in place for folder in _PACKAGE_FOLDERS)


def _file(module: ModuleType) -> str:
    return str(_attribute(module, "__file__") or "")


def _attribute(module: object, name: str) -> object:
    """Without waking a lazy module."""
    with suppress(AttributeError):
        return object.__getattribute__(module, name)
    return None


def _stamp(file: str) -> tuple[int, int] | None:
    with suppress(OSError):
        status = os.stat(file)
        return status.st_mtime_ns, status.st_size
    return None
