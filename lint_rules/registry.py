"""Finds the rules: those in this package's modules, and those of plug-ins."""

import inspect
import pkgutil
from collections.abc import Iterable, Iterator
from importlib import import_module

from ascinterp import lint_rules
from ascinterp.findings.catalogue import Entry, catalogue
from ascinterp.lint_rules.plugins import plugins
from ascinterp.lint_rules.program import Rule

# These serve the `lint` command and hold no rule, so a run need not import them.
_OF_THE_COMMAND = {"driver", "selection", "device_files", "files", "workers", "results", "report"}
_OF_THE_COMMAND |= {"targets", "operators", "chip_names", "unmade_pairs", "parts", "surveys"}


def _in_package() -> Iterator[type[Rule]]:
    """A folder of rules names them in its `__init__`."""
    for name in sorted({module.name for module in pkgutil.iter_modules(lint_rules.__path__)} - _OF_THE_COMMAND):
        for member in list(vars(import_module(f"{lint_rules.__name__}.{name}")).values()):
            if isinstance(member, type) and issubclass(member, Rule) and member.names:
                yield member


BUILT_IN = tuple(dict.fromkeys(_in_package()))


def all_rules() -> tuple[type[Rule], ...]:
    return tuple(dict.fromkeys([*BUILT_IN, *plugins().rules]))


def all_entries(rules: Iterable[type[Rule]] | None = None) -> dict[str, Entry]:
    """The catalogue, and each rule that it lacks, as the docstring of its class describes it."""
    entries = dict(catalogue())
    for rule in all_rules() if rules is None else rules:
        summary, _, text = inspect.cleandoc(rule.__doc__ or "").partition("\n")
        for name in rule.names:
            entries.setdefault(name, Entry(name, ["lint"], rule.severity, summary, text))
    return entries
