"""Finds the rules: those in this package's modules, and those that others offer in the group `ascinterp.rules`."""

import inspect
import pkgutil
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import import_module

from ascinterp import lint_rules
from ascinterp.errors import UsageError
from ascinterp.findings.catalogue import Entry, catalogue
from ascinterp.lint_rules.program import Rule

GROUP = "ascinterp.rules"


def _in_package() -> Iterator[type[Rule]]:
    for module in pkgutil.walk_packages(lint_rules.__path__, f"{lint_rules.__name__}."):
        for member in list(vars(import_module(module.name)).values()):
            if isinstance(member, type) and issubclass(member, Rule) and member.names:
                yield member


BUILT_IN = tuple(dict.fromkeys(_in_package()))


@cache
def all_rules() -> tuple[type[Rule], ...]:
    """An entry point names a Rule class or a tuple of them. Ours load even from a source tree with no metadata."""
    from importlib.metadata import entry_points  # slow to import, and the check before a Python launch needs none

    rules = list(BUILT_IN)
    for entry in sorted(entry_points(group=GROUP), key=lambda entry: entry.value):
        try:
            offered = entry.load()
        except (ImportError, AttributeError) as error:
            raise UsageError(f"cannot load the lint rules `{entry.value}`: {error}") from error
        for rule in offered if isinstance(offered, tuple | list) else [offered]:
            if not (isinstance(rule, type) and issubclass(rule, Rule)):
                raise UsageError(f"`{entry.value}` in the entry-point group {GROUP} is not a Rule class")
            rules.append(rule)
    return tuple(dict.fromkeys(rules))


def all_entries(rules: Iterable[type[Rule]] | None = None) -> dict[str, Entry]:
    """The catalogue, and each rule that it lacks, as the docstring of its class describes it."""
    entries = dict(catalogue())
    for rule in all_rules() if rules is None else rules:
        summary, _, text = inspect.cleandoc(rule.__doc__ or "").partition("\n")
        for name in rule.names:
            entries.setdefault(name, Entry(name, ["lint"], rule.severity, summary, text))
    return entries
