"""Stands in for an operator's build: turns a folder, a chip, element types and a tiling key into plain options."""

from ascinterp.operators.entry import EntryPoint
from ascinterp.operators.folders import choose_entry
from ascinterp.operators.includes import forget_headers
from ascinterp.operators.sources import (
    OperatorSource,
    entry_of,
    first_instances,
    key_for,
    open_source,
    template_values,
    variant,
)

__all__ = [
    "EntryPoint",
    "OperatorSource",
    "choose_entry",
    "entry_of",
    "first_instances",
    "forget_headers",
    "key_for",
    "open_source",
    "template_values",
    "variant",
]
