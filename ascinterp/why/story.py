"""The answer: the steps that made an element, and what each of them read."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ascinterp.findings import Location
from ascinterp.inspection.numbers import PlainNumber
from ascinterp.machine.stack import Stack, describe_calls


class NamedValue(NamedTuple):
    name: str
    number: PlainNumber | None  # None for a whole mask, and where it is not known
    text: str

    def __str__(self) -> str:
        return f"{self.name} = {self.text}" if self.text else self.name


@dataclass(eq=False)
class Citation:
    """A source of a step, and what made it in turn."""

    value: NamedValue
    steps: list[WhyStep] = field(default_factory=list)
    origin: str = ""  # why the trail ends here, such as "an input"
    skipped: int = 0  # steps between it and `steps`, on lines that are shown elsewhere
    among: str = ""  # the many sources that it stands for


class Placing(NamedTuple):
    """A number that chose a step's addresses or lengths."""

    source: Citation  # which is followed only if it is data, as the index of a gather is
    location: Location | None  # of the line that set it


@dataclass(eq=False)
class WhyStep:
    stack: Stack
    who: str  # the core, and the thread
    operation: str
    result: NamedValue
    inside: Location | None = None  # the line of a library, if the user's line only calls that
    address: str = ""
    note: str = ""
    sources: list[Citation] = field(default_factory=list)
    placings: list[Placing] = field(default_factory=list)


class Story:
    def __init__(self, subject: Citation, launch: str = "") -> None:
        self.subject = subject
        self.launch = launch  # which one of several
        self.steps = _in_order(subject)
        self.numbers = {step: number for number, step in enumerate(self.steps, 1)}

    def as_records(self) -> list[dict[str, Any]]:
        return [
            {
                **_place(step.stack[0].location),
                "operation": step.operation,
                **_value(step.result),
                "context": describe(step.who, step.stack),
                "inside": step.inside and _place(step.inside),
                "note": step.note or None,
                "sources": [self._citation(source) for source in step.sources],
                "where": [{**self._citation(source), **_place(location)} for source, location in step.placings],
            }
            for step in self.steps
        ]

    def _citation(self, source: Citation) -> dict[str, Any]:
        return {
            **_value(source.value),
            "steps": [self.numbers[step] for step in source.steps],
            "skipped": source.skipped,
            "origin": source.origin or None,
            "among": source.among or None,
        }


def describe(who: str, stack: Stack) -> str:
    return ", ".join(filter(None, (who, describe_calls(stack))))


def _place(location: Location | None) -> dict[str, Any]:
    return {"file": location and location.file, "line": location and location.line}


def _value(value: NamedValue) -> dict[str, Any]:
    """JSON has no NaN, no infinity and no complex number. Those, and a mask, are given as text."""
    is_plain = isinstance(value.number, int) or isinstance(value.number, float) and math.isfinite(value.number)
    return {"element": value.name, "value": value.number if is_plain else value.text or None}


def _in_order(subject: Citation) -> list[WhyStep]:
    """Each step comes before those that fed it, and a chain stays in one piece."""
    finished: list[WhyStep] = []
    seen: set[WhyStep] = set()
    pending = [(step, False) for step in subject.steps]
    while pending:
        step, is_expanded = pending.pop()
        if is_expanded:
            finished.append(step)
        elif step not in seen:
            seen.add(step)
            sources = [*step.sources, *(placing.source for placing in step.placings)]
            pending += [(step, True), *((earlier, False) for source in sources for earlier in source.steps)]
    return finished[::-1]
