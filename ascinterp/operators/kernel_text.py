"""What a kernel's text shows before it is parsed. That decides which options it is parsed with."""

from collections.abc import Iterable
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from ascinterp.operators.reading import (
    DIRECTIVE_END,
    MacroCall,
    Words,
    at,
    branches_around,
    calls,
    directives,
    enclosed,
    number_of,
    places,
    spelled,
    starting_with,
    up_to,
    without_branches,
)

_BOUNDARIES = (";", "{", "}")
_BEFORE_A_USE = ("const", "volatile", "return", "__gm__", "__ubuf__")


class KernelHead(NamedTuple):
    name: str
    parameters: list[str]
    is_template: bool
    has_defaults: bool


class KernelText:
    """A source and the headers that it includes, with every branch of their `#if`s."""

    def __init__(self, files: Iterable[Words]) -> None:
        self._words = list(chain.from_iterable(files))
        self.vocabulary = dict.fromkeys(self._words)  # in order of first use

    def calls(self, *names: str) -> list[MacroCall]:
        return list(calls(self._words, *(name for name in names if name in self.vocabulary)))

    def is_compiled_with(self, call: MacroCall, other: MacroCall) -> bool:
        """Whether no `#if` can keep `other` and drop `call`."""
        return branches_around(self._words, call.start) <= branches_around(self._words, other.start)

    def _places(self, name: str) -> list[int]:
        return places(self._words, name) if name in self.vocabulary else []

    @cached_property
    def kernels(self) -> list[KernelHead]:
        return list(filter(None, map(self._head, self._places("__global__"))))

    def _head(self, qualifier: int) -> KernelHead | None:
        words = self._words
        start = next((place for place in range(qualifier, 0, -1) if words[place - 1] in _BOUNDARIES), 0)
        head = up_to(words, qualifier, *_BOUNDARIES)
        for opener in places(head, "("):
            name = head[opener - 1]
            if at(head, opener - 2) == "void" or not (name.startswith("__") or name.isupper()):
                parts = MacroCall(name, 0, enclosed(head, opener)).arguments
                parameters = [part[-1] for part in parts if part[-1].isidentifier()]
                return KernelHead(name, parameters, "template" in words[start:qualifier], "=" in head[opener:])
        return None

    @cached_property
    def _values(self) -> dict[str, int]:
        """Where the value starts of each macro, and of each name that is given one. The first wins."""
        words = self._words
        macros = [(at(words, place + 1), place + 2) for place in self._places("define") if words[place - 1] == "#"]
        assigned = [(words[place - 1], place + 1) for place in self._places("=")]
        return dict(reversed(macros + assigned))

    def defines(self, name: str) -> bool:
        """Also as a template parameter or a type."""
        if name not in self.vocabulary:
            return False
        words = self._words
        around = [(words[place - 1], at(words, place + 1)) for place in self._places(name)]
        return name in self._values or any(_declares(before, after) for before, after in around)

    @cached_property
    def tested_keys(self) -> list[str]:
        """The tiling keys that it compares with, as it spells them."""
        words = self._words
        tested = [key for call in self.calls("TILING_KEY_IS", "TILING_KEY_LIST") for key in call.texts]
        tested += [at(words, place + 2) for place in self._places("TILING_KEY_VAR") if at(words, place + 1) == "=="]
        return [key for key in dict.fromkeys(tested) if (key.isalnum() and key[0].isdecimal()) or self.defines(key)]

    def number_of(self, key: str) -> int | None:
        """The value of a literal, or of a name that is defined as one."""
        if not self.defines(key):
            return number_of(key)
        value = up_to(self._words, self._values[key], ";", DIRECTIVE_END)
        return number_of(spelled(value).strip("()"))

    @cached_property
    def needs_constant_key(self) -> bool:
        """Whether the preprocessor or an `if constexpr` tests the tiling key."""
        if "TILING_KEY_IS" not in self.vocabulary:
            return "TILING_KEY_VAR" in self.vocabulary
        words = self._words
        conditions = [rest for _, (kind, *rest) in directives(words) if kind in ("if", "elif")]
        conditions += [list(up_to(words, place, *_BOUNDARIES)) for place in self._places("constexpr")]
        return "TILING_KEY_VAR" in self.vocabulary or any("TILING_KEY_IS" in condition for condition in conditions)

    @cached_property
    def structs_named(self) -> set[str]:
        """By the macros that read the tiling as a struct of the kernel's choice."""
        macros = starting_with("GET_TILING_DATA_", self.vocabulary)
        return {name for call in self.calls(*macros) for name in call.texts[:1]}

    def own_structs(self, names: Iterable[str], defines: Iterable[str]) -> set[str]:
        """Those of the names that it defines as structs, in code that may be compiled with these macros."""
        names, given = [name for name in names if name in self.vocabulary], set(defines)
        if not any(_is_struct_at(self._words, place) for place in places(self._words, *names)):
            return set()
        words = without_branches(self._words, lambda macro: macro not in given and not self._may_define(macro))
        return {words[place] for place in places(words, *names) if _is_struct_at(words, place)}

    def _may_define(self, macro: str) -> bool:
        """A reserved name may be the compiler's, unless it is one that unit tests set."""
        return self.defines(macro) or (macro.startswith("__") and "_TEST" not in macro)


def _is_struct_at(words: Words, place: int) -> bool:
    key = place - 5 if at(words, place - 4) == "alignas" else place - 1
    return at(words, key) in ("struct", "class") and at(words, place + 1) in (":", "{")


def _declares(before: str, after: str) -> bool:
    """Whether the name between these two words is one that is being declared."""
    if before in ("typename", "class", "struct"):
        return after != "::"
    return before.isidentifier() and before not in _BEFORE_A_USE and after in (",", ">", ";")
