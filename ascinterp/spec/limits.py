"""The vocabulary in which a row says what its call accepts. docs/extending.md describes it."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable
from typing import Any, Literal, NamedTuple, TypedDict, Unpack

from ascinterp.spec.chips import BLOCK_BYTES, Chip
from ascinterp.spec.conditions import PartlyKnown, Term, Unsettled, ValueOf, needs_absent, parse, settle

# Who objects: a static_assert; the chip, with a wrong result or a hang; or only the manual or a debug assertion.
Objector = Literal["compiler", "chip", "manual"]

_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
_ROLES = {"dst": "destination", "src": "source"}


class Details(TypedDict, total=False):
    """What every limit may be given."""

    when: str  # the limit applies only then
    on: str  # and only to this chip
    by: Objector
    rule: str
    says: str
    label: str
    help: str
    exemption: str  # from exemptions.toml, for a fault that is less than an error
    once: str  # faults for which this has one value are reported once
    even_if_idle: bool


class Violation(NamedTuple):
    rule: str
    message: str
    label: str
    help: str
    exemption: str
    cause: Hashable

    @property
    def stops(self) -> bool:
        """A run cannot tell what such a call does. After an overlap it goes on with what was meant."""
        return not self.exemption and self.rule != "operand-overlap"


class Limit:
    """A condition that a call must meet. In its texts, `{condition}` stands for the value."""

    def __init__(self, holds: str, says: str, /, **details: Unpack[Details]) -> None:
        self.holds = holds
        self.when = details.get("when", "")
        self.on = details.get("on", "")
        self.by = details.get("by", "chip")
        self.rule = "compile-error" if self.by == "compiler" else details.get("rule", "bad-argument")
        self.says = details.get("says", says)
        self.label = details.get("label", "")
        self.help = details.get("help", "")
        self.exemption = details.get("exemption", "only-the-manual" if self.by == "manual" else "")
        self.once = details.get("once", "")
        self.even_if_idle = details.get("even_if_idle", self.by == "compiler")

    def __repr__(self) -> str:
        return self.holds + f" when {self.when}" * bool(self.when) + f" on {self.on}" * bool(self.on)

    def broken(self, chip: Chip, value_of: ValueOf) -> Any:
        """Whether the call breaks it; or the condition under which it does, if that is not known."""
        if self.on and self.on != chip.name:
            return False
        value_of = with_chip(chip, value_of)
        if needs_absent(parse(self.holds), value_of):
            return False  # it is about another overload
        return settle(parse(f"({self.when or True}) and not ({self.holds})"), value_of)

    def check(self, chip: Chip, value_of: ValueOf) -> Violation | None:
        """Silent unless the call certainly breaks it."""
        return self.violation(with_chip(chip, value_of)) if self.broken(chip, value_of) is True else None

    def violation(self, value_of: ValueOf) -> Violation:
        message, label, help = (_fill(text, value_of) for text in self.texts(value_of))
        cause = settle(parse(self.once), value_of) if self.once else None
        is_known = not isinstance(cause, Unsettled)
        return Violation(self.rule, message, label, help, self.exemption, cause if is_known else None)

    def texts(self, value_of: ValueOf) -> tuple[str, str, str]:
        """The message, the label and the help."""
        return self.says, self.label, self.help


def in_order(limits: Iterable[Limit]) -> list[Limit]:
    """As they are judged: the compiler's, then the chip's, then the warnings."""
    return sorted(limits, key=lambda limit: (limit.by != "compiler", bool(limit.exemption)))


def with_chip(chip: Chip, value_of: ValueOf) -> ValueOf:
    def value(asked: Term) -> Any:
        if asked.root != "chip":
            return value_of(asked)
        found = getattr(chip, str(asked.path[0]))
        return found[asked.path[1]] if len(asked.path) > 1 else found

    return value


def _fill(text: str, value_of: ValueOf) -> str:
    def shown(match: re.Match[str]) -> str:
        value = settle(parse(match[1]), value_of)
        if isinstance(value, Unsettled | PartlyKnown):
            return f"`{match[1]}`"
        return str(int(value)) if isinstance(value, int) else str(value)

    return _PLACEHOLDER.sub(shown, text)


def _subject(value: str, what: str) -> str:
    """A field goes by its own name, without the struct's."""
    return what or f"`{value.rpartition('.')[2]}`"


def _listed(names: Iterable[object], joint: str = "or") -> str:
    *others, last = map(str, names)
    return f"{', '.join(others)} {joint} {last}" if others else last


class Never(Limit):
    """Arguments or modes that do not go together."""

    def __init__(self, condition: str, says: str, /, **details: Unpack[Details]) -> None:
        super().__init__(f"not ({condition})", says, **details)


class Needs(Limit):
    """A feature of the chip. `what` completes "dav-2201 has no ..."."""

    def __init__(self, feature: str, what: str, **details: Unpack[Details]) -> None:
        super().__init__(f"chip.{feature}", f"{{chip.name}} has no {what}", **details)


class Range(Limit):
    """Both ends are allowed. `what` names a value that is not simply a parameter or a field."""

    def __init__(self, value: str, low: int | str, high: int | str, what: str = "", **details: Unpack[Details]) -> None:
        says = f"{_subject(value, what)} is {{{value}}}, but must be from {{{low}}} to {{{high}}}"
        super().__init__(f"({low}) <= ({value}) <= ({high})", says, **details)


class AtMost(Limit):
    """For an unsigned value."""

    def __init__(self, value: str, high: int | str, what: str = "", **details: Unpack[Details]) -> None:
        says = f"{_subject(value, what)} is {{{value}}}, but must be from 0 to {{{high}}}"
        super().__init__(f"({value}) <= ({high})", says, **details)


class AtLeast(Limit):
    def __init__(self, value: str, low: int | str, what: str = "", **details: Unpack[Details]) -> None:
        says = f"{_subject(value, what)} is {{{value}}}, but must be at least {{{low}}}"
        super().__init__(f"({value}) >= ({low})", says, **details)


class Multiple(Limit):
    def __init__(self, value: str, unit: int | str, what: str = "", **details: Unpack[Details]) -> None:
        says = f"{_subject(value, what)} is {{{value}}}, but must be a multiple of {{{unit}}}"
        super().__init__(f"({value}) % ({unit}) == 0", says, **details)


class OneOf(Limit):
    """Numbers, or the names of enumerators in one string."""

    def __init__(self, value: str, allowed: str | Iterable[int], what: str = "", **details: Unpack[Details]) -> None:
        choices = tuple(allowed.split() if isinstance(allowed, str) else allowed)
        says = f"{_subject(value, what)} is {{{value}}}, but must be {_listed(choices)}"
        super().__init__(f"({value}) in {choices}", says, **details)


class Types(Limit):
    """The element types of one operand, as "int8 int16"; or of several, as "dst src0" with "float32,float16 ..."."""

    def __init__(self, operands: str, allowed: str, **details: Unpack[Details]) -> None:
        names, choices = operands.split(), allowed.split()
        if len(names) == 1:
            holds = f"type({operands}) in {tuple(choices)}"
            given, listed = f"{{type({operands})}}", _listed(choices, "and")
        else:
            groups = tuple(tuple(choice.split(",")) for choice in choices)
            holds = f"({', '.join(f'type({name})' for name in names)}) in {groups}"
            given = _listed((f"a {{type({name})}} `{name}`" for name in names), "and")
            listed = _listed((f"({', '.join(group)})" for group in groups), "and")
        says = f"{{callee}} does not take {given} on {{chip.name}}; this form takes {listed}"
        super().__init__(holds, says, **details)


class In(Limit):
    """The memories that an operand may be in, as "L0A L0B"."""

    def __init__(self, operand: str, memories: str, **details: Unpack[Details]) -> None:
        says = (
            f"{{callee}} needs {{name({operand})}} in {_listed(memories.split())}, but it is in {{memory({operand})}}"
        )
        super().__init__(f"memory({operand}) in {tuple(memories.split())}", says, **details)


class Aligned(Limit):
    def __init__(self, operand: str, unit: int | str = BLOCK_BYTES, **details: Unpack[Details]) -> None:
        self.operand, self.unit = operand, unit
        defaults: Details = {"rule": "misaligned", "once": f"address({operand})"}
        super().__init__(f"address({operand}) % ({unit}) == 0", "", **(defaults | details))

    def texts(self, value_of: ValueOf) -> tuple[str, str, str]:
        def known(query: str) -> Any:
            return value_of(parse(f"{query}({self.operand})"))

        unit = settle(parse(str(self.unit)), value_of)
        address, inside, bits = known("address"), known("inside"), known("bits")
        subject, excess = known("name"), f"{address % unit} past a multiple of {unit}"
        if inside and (buffer := known("buffer")):
            subject = f"the {_ROLES.get(self.operand, 'operand')}" if subject == buffer else subject
            message = f"{subject} starts {inside} bytes into {buffer}, which is {excess}"
        elif isinstance(address, int):
            message = f"{subject} starts at {known('memory')} {address:#06x}, which is {excess}"
        else:
            message = f"{subject} starts {address % unit} bytes past a multiple of {unit}"
        if inside and inside % unit and bits and unit * 4 >= max(bits, 8):
            help = f"index it by a multiple of {unit * 8 // bits} elements"
        else:
            help = f"round its address, and the size of each buffer before it, up to a multiple of {unit} bytes"
        return message, f"needs {unit}-byte alignment", self.help or help


class Apart(Limit):
    """Two operands, each with the bytes that the call touches, may not overlap. `in_place` lets them coincide."""

    def __init__(
        self, a: str, a_bytes: str, b: str, b_bytes: str, in_place: bool = False, **details: Unpack[Details]
    ) -> None:
        distance = f"address({b}) - address({a})"
        holds = f"{distance} >= ({a_bytes}) or {distance} <= -({b_bytes}) or memory({a}) != memory({b})"
        says = f"{{callee}} does not allow {{name({a})}} to overlap {{name({b})}}"
        if in_place:
            holds += f" or {distance} == 0"
            says = f"{{callee}} allows {{name({a})}} and {{name({b})}} to coincide, but here they overlap in part"
        defaults: Details = {"rule": "operand-overlap", "help": "give each a buffer of its own"}
        super().__init__(holds, says, **(defaults | details))


class Room(Limit):
    """The bytes that an operand, such as scratch space, must have from its start to the end of its buffer."""

    def __init__(self, operand: str, needed: int | str, **details: Unpack[Details]) -> None:
        says = f"{{callee}} needs {{{needed}}} bytes in {{name({operand})}}, which has {{room({operand})}}"
        defaults: Details = {"rule": "out-of-bounds"}
        super().__init__(f"room({operand}) >= ({needed})", says, **(defaults | details))


def in_ub(*operands: str, when: str = "", even_if_idle: bool = False) -> list[Limit]:
    """What a vector call asks of each tensor: that it is in UB, and starts on a block."""
    help = "use VECIN, VECOUT or VECCALC"
    positions = [In(operand, "UB", when=when, even_if_idle=even_if_idle, help=help) for operand in operands]
    return [*positions, *(Aligned(operand, when=when) for operand in operands)]
