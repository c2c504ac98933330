"""The tiling structs that a build generates from `BEGIN_TILING_DATA_DEF` in `op_host/`."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from ascinterp.frontend.parsing import HEADERS
from ascinterp.operators.reading import DIRECTIVE_END, Words, at, calls, places, spelled, up_to, words_of

_FIELDS = ("TILING_DATA_FIELD_DEF", "TILING_DATA_FIELD_DEF_ARR", "TILING_DATA_FIELD_DEF_STRUCT")
_DEEPEST = 8
_LONGEST_EXPRESSION = 64  # words
_LIBRARY = "kernel_tiling/kernel_tiling.h"


@cache
def library_names() -> list[str]:
    """The high-level API's tiling structs."""
    words = words_of(Path(HEADERS + _LIBRARY).read_bytes())
    return [words[place + 1] for place in places(words, "struct")]


def library_declarations(names: list[str]) -> list[str]:
    return [f"using AscendC::tiling::{name};" for name in names]


class HostStructs:
    def __init__(self, texts: Iterable[bytes], operator: str) -> None:
        """Where a name is defined twice, the first text wins."""
        self.bodies: dict[str, Words] = {}
        self.registered: dict[str, str] = {}  # the struct for each tiling key, and for "" the default
        self._texts = list(texts)
        self._constants: dict[str, Words] = {}
        for text in self._texts:
            if b"BEGIN_TILING_DATA_DEF" in text or b"REGISTER_TILING_DATA_CLASS" in text:
                self._read(words_of(text), operator)

    def _read(self, words: Words, operator: str) -> None:
        for call in calls(words, "BEGIN_TILING_DATA_DEF"):
            self.bodies.setdefault(spelled(call.inside), up_to(words, call.start, "END_TILING_DATA_DEF"))
        for call in calls(words, "REGISTER_TILING_DATA_CLASS"):
            owner, _, key = at(call.inside, 0).rpartition("_")
            if not key.isdecimal():
                owner, key = at(call.inside, 0), ""
            if len(call.arguments) == 2 and operator in (owner, ""):
                self.registered.setdefault(key, call.inside[-1])

    def declarations(self, wanted: Iterable[str], taken: set[str]) -> str:
        """These structs and those inside them, but for the ones that the kernel defines itself."""
        lines: dict[str, str] = {}

        def add(name: str, depth: int) -> None:
            if name not in self.bodies or name in lines or name in taken or depth >= _DEEPEST:
                return
            fields = []
            for call in (call for call in calls(self.bodies[name], *_FIELDS) if len(call.arguments) > 1):
                written, *counts, field = call.arguments
                type = spelled(written).rpartition("::")[2]
                add(type, depth + 1)
                bounds = "".join(f"[{spelled(self._expanded(count, 0))}]" for count in counts)
                fields.append(f"{'alignas(8) ' * call.name.endswith('STRUCT')}{type} {spelled(field)}{bounds};")
            lines[name] = f"struct alignas(8) {name} {{ {' '.join(fields)} }};"

        for name in wanted:
            add(name, 0)
        aliases = "".join(f"using ::{name}; " for name in lines)
        return "\n".join([*lines.values(), f"namespace optiling {{ {aliases}}}"]) if lines else ""

    def _expanded(self, expression: Words, depth: int) -> Words:
        """With the host's constants put in, since the kernel may use their names for others."""
        if depth >= _DEEPEST or len(expression) > _LONGEST_EXPRESSION:
            return expression
        words: list[str] = []
        for place, word in enumerate(expression):
            is_name = word.isidentifier() and at(expression, place - 1) != "." and at(expression, place + 1) != "::"
            if is_name and (value := self._constant(word)):
                while words[-1:] == ["::"]:
                    del words[-2 if at(words, len(words) - 2).isidentifier() else -1 :]
                words += ["(", *self._expanded(value, depth + 1), ")"]
            else:
                words.append(word)
        return words

    def _constant(self, name: str) -> Words:
        if name not in self._constants:
            files = (words_of(text) for text in self._texts if name.encode("latin-1", "replace") in text)
            values = (_constant_at(words, place) for words in files for place in places(words, name))
            self._constants[name] = next(filter(None, values), ())
        return self._constants[name]


def _constant_at(words: Words, place: int) -> Words:
    """The number or expression that the name at this place is defined as, if it is."""
    start = next((before for before in range(place, 0, -1) if not _is_part_of_a_type(words[before - 1])), 0)
    if at(words, place - 1) == "define":
        value = up_to(words, place + 1, DIRECTIVE_END)
    elif at(words, place + 1) == "=" and {"const", "constexpr"} & {*words[start:place]}:
        value = up_to(words, place + 2, ";")
    else:
        return ()
    return () if any(word[0] in '{};"' for word in value) else value


def _is_part_of_a_type(word: str) -> bool:
    return word.isidentifier() or word == "::"
