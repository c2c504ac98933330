"""Loads the rules that other packages offer in the entry-point group `ascinterp.rules`."""

import os
import sys
from functools import cache
from importlib.machinery import PathFinder
from pathlib import Path
from typing import NamedTuple

from ascinterp.errors import UsageError
from ascinterp.lint_rules.program import Rule

GROUP = "ascinterp.rules"


class Plugins(NamedTuple):
    rules: list[type[Rule]]
    code: list[str]  # the files and folders of their packages, and of those that they import


@cache
def plugins() -> Plugins:
    """An entry point names a Rule class or a tuple of them."""
    if not _may_have_plugins():
        return Plugins([], [])
    from importlib.metadata import entry_points

    loaded = set(sys.modules)
    rules, modules = [], set()
    for entry in sorted(entry_points(group=GROUP), key=lambda entry: entry.value):
        if entry.module.startswith("ascinterp."):  # the registry finds our own
            continue
        try:
            offered = entry.load()
        except (ImportError, AttributeError) as error:
            raise UsageError(f"cannot load the lint rules `{entry.value}`: {error}") from error
        for rule in offered if isinstance(offered, tuple | list) else [offered]:
            if not (isinstance(rule, type) and issubclass(rule, Rule)):
                raise UsageError(f"`{entry.value}` in the entry-point group {GROUP} is not a Rule class")
            rules.append(rule)
            modules |= {entry.module, *(base.__module__ for base in rule.__mro__)}
    packages = {name.partition(".")[0] for name in modules | sys.modules.keys() - loaded}
    foreign = sorted(packages - sys.stdlib_module_names - {"ascinterp"})
    return Plugins(rules, [path for name in foreign for path in _paths_of(name)])


def _may_have_plugins() -> bool:
    """Importing and asking `importlib.metadata` takes a tenth of a short lint, and mostly finds nothing."""
    if any(finder is not PathFinder and hasattr(finder, "find_distributions") for finder in sys.meta_path):
        return True
    for place in map(Path, sys.path):
        if place.is_file() or place.suffix == ".egg":
            return True
        for listing in place.glob("*-info/entry_points.txt"):
            is_ours = listing.parent.stem.partition("-")[0] == "ascinterp"
            if not is_ours and os.access(listing, os.R_OK) and GROUP.encode() in listing.read_bytes():
                return True
    return False


def _paths_of(package: str) -> list[str]:
    module = sys.modules.get(package)
    return list(filter(None, getattr(module, "__path__", None) or [getattr(module, "__file__", None)]))
