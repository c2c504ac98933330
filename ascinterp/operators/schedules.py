"""Finds the template keys on which none of the user's code depends: they choose a library's schedule, or nothing."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ascinterp.lexer import regex
from ascinterp.operators.reading import DIRECTIVE_END, Words, at, calls, places, starting_with, up_to

_SCHEDULE = regex(r"\w+Sch(?:[A-Z0-9]\w*)?")  # as atvoss names them
_LONGEST_LIST = 400  # words
_NESTING = {"<": 1, "(": 1, ">": -1, ")": -1}
_BOUNDARIES = (";", "{", "}", DIRECTIVE_END)


class _Slot(NamedTuple):
    """One place in a list between angle brackets."""

    owner: str  # the word before the list
    position: int
    words: Words


class Schedules:
    """It goes by names alone, so a namesake in another scope makes a key count as the user's."""

    def __init__(self, own: Iterable[Words], library: Iterable[Words]) -> None:
        self._schedules: set[str] = set()
        lists: dict[str, Words] = {}  # macros that stand for several parameters or arguments
        for words in library:
            self._schedules.update(filter(_SCHEDULE.fullmatch, _classes(words)))
            for place in places(words, "define"):
                if "," in (body := up_to(words, place + 2, DIRECTIVE_END)) and body[0] != "(":
                    lists[words[place + 1]] = body
        self._words = [part for words in own for word in _without_key_tables(words) for part in lists.get(word, [word])]
        self._schedules.difference_update(_classes(self._words))
        self._templates: dict[str, list[list[str]]] = {}
        for name, parameters in self._read_templates():
            self._templates.setdefault(name, []).append(parameters)

    def is_chosen_by(self, template: str, position: int, callers: tuple[str, ...] = ()) -> bool:
        """Whether a template does nothing with this parameter, unless to hand it to a schedule."""
        if template in self._schedules:
            return True
        names = [at(parameters, position) for parameters in self._templates.get(template, [[]])]
        return all(name in callers or (name and self._is_handed_on(name, callers)) for name in names)

    def _is_handed_on(self, name: str, callers: tuple[str, ...]) -> bool:
        slots = [self._slot_at(place) for place in places(self._words, name)]
        uses = [slot for slot in slots if not (slot and slot.owner == "template" and "=" not in slot.words)]
        return all(
            slot and slot.words == [name] and self.is_chosen_by(slot.owner, slot.position, (*callers, name))
            for slot in uses
        )

    def _slot_at(self, place: int) -> _Slot | None:
        depth = 0
        for opener in range(place, max(place - _LONGEST_LIST, 0), -1):
            word = self._words[opener]
            depth += _NESTING.get(word, 0)
            if word in _BOUNDARIES or (depth > 0 and word != "<"):
                break
            if depth > 0:
                for position, (start, end) in enumerate(self._parts(opener)):
                    if start <= place < end:
                        return _Slot(self._words[opener - 1], position, self._words[start:end])
                break
        return None

    def _parts(self, opener: int) -> list[tuple[int, int]]:
        """Where each starts and ends. There are none if the `<` is never closed."""
        parts: list[tuple[int, int]] = []
        start, depth = opener + 1, 0
        for place, word in enumerate(self._words[opener : opener + _LONGEST_LIST], opener):
            depth += _NESTING.get(word, 0)
            if word in _BOUNDARIES:
                break
            if depth <= 0:
                return [*parts, (start, place)]
            if depth == 1 and word == ",":
                parts.append((start, place))
                start = place + 1
        return []

    def _read_templates(self) -> Iterator[tuple[str, list[str]]]:
        """Each function template's name, with the names of its parameters."""
        words = self._words
        for place in places(words, "template"):
            if at(words, place + 1) == "<" and (parts := self._parts(place + 1)):
                head = up_to(words, parts[-1][1], "(", *_BOUNDARIES)
                if at(words, parts[-1][1] + len(head)) == "(":
                    yield head[-1], [words[end - 1] if "=" not in words[start:end] else "" for start, end in parts]


def _classes(words: Words) -> Iterator[str]:
    return (at(words, place + 1) for place in places(words, "class", "struct"))


def _without_key_tables(words: Words) -> Words:
    """Those name the keys too, and are no code."""
    kept: list[str] = []
    start = 0
    for call in calls(words, *starting_with("ASCENDC_TPL_", set(words))):
        kept += words[start : call.start]
        start = call.start + len(call.inside) + len("f()")
    return [*kept, *words[start:]]
