"""Reports a count that C++ silently cut to the 8 or 16 bits of an SDK parameter or field."""

from __future__ import annotations

from collections.abc import Mapping

from ascinterp import ir
from ascinterp.interpreter.writer import Writer
from ascinterp.machine.changed import ChangedInt
from ascinterp.machine.core import Core
from ascinterp.spec.conditions import Term, parse, terms_of
from ascinterp.spec.staging import type_at
from ascinterp.spec.table import Op


def narrow_counts(row: Op, node: ir.Intrinsic) -> list[Term]:
    named = dict.fromkeys(each for text in (row.idle or "False", *row.counts) for each in terms_of(parse(text)))
    numbers = [each for each in named if not each.query and each.root in node.arguments]
    fields = [each for each in numbers if all(isinstance(part, str) for part in each.path)]
    return [each for each in fields if type_at(node.arguments[each.root].type, each.path) in (ir.UINT8, ir.UINT16)]


def write_checks(w: Writer, counts: list[Term], names: Mapping[str, str]) -> None:
    """`names` has a Python variable for each argument."""
    for count in counts:
        value = ".".join([names[count.root], *map(str, count.path)])
        name = repr(str(count).rpartition(".")[2])
        w.line(f"if {value}.__class__ is {w.name(ChangedInt)}: {w.call(_report, 'core', name, value)}")


def _report(core: Core, name: str, number: ChangedInt) -> None:
    if (change := number.change) and number.exact != number:
        core.report(
            "bad-argument",
            f"`{name}` should be {number.exact:,}, but it does not fit, and the call is given {int(number):,}",
            exemption="only-the-manual",
            related=[core.related(change.stack, f"{change.before:,} {change.how} {change.after:,}")],
            help="split the work into several calls",
        )
