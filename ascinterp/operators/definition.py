"""What an operator declares in `op_host/`: its chips, and its tensors with their element types."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

from ascinterp.operators.element_types import TYPES
from ascinterp.operators.reading import (
    DIRECTIVE_END,
    Words,
    at,
    calls,
    directives,
    enclosed,
    places,
    starting_with,
    up_to,
)
from ascinterp.operators.socs import SOCS, is_soc_of

_MOST_VARIABLES = 16


class DeclaredTensor(NamedTuple):
    name: str
    is_output: bool
    is_list: bool
    types: tuple[str, ...]  # keys of TYPES, one for each combination that the operator supports
    formats: tuple[str, ...]
    is_optional: bool = False
    is_cleared: bool = False  # an output that is filled before the launch, by InitValue
    has_computed_shape: bool = False  # an output whose shape the kernel reports, through one more parameter


def definitions(words: Words) -> list["OperatorDefinition"]:
    """Those that one file registers."""
    names = [name for call in calls(words, "OP_ADD") for name in call.texts[:1]]
    if len(names) == 1:
        return [OperatorDefinition(names[0], words, words)]
    return [OperatorDefinition(name, _class_body(words, name), words) for name in names]


def _class_body(words: Words, name: str) -> Words:
    for place in places(words, name):
        opener = place + len(up_to(words, place, "{", ";"))
        if at(words, place - 1) in ("class", "struct") and at(words, opener) == "{":
            return enclosed(words, opener)
    return ()


class OperatorDefinition:
    def __init__(self, name: str = "", words: Words = (), file: Words = ()) -> None:
        """`file` is all that lies around its `words`, where its lists of types may be."""
        self.name = name
        self._words = words
        self._file = file
        self._values: dict[str, Words] = {}

    def is_named(self, kernel: str) -> bool:
        """Whether a kernel or a file of this name is the operator's own."""
        interfaces = [at(self._words, place + 2).strip('"') for place in places(self._words, '"opInterface.value"')]
        return kernel in interfaces or kernel.replace("_", "").lower() == self.name.replace("_", "").lower()

    @property
    def chips(self) -> list[str]:
        """Those that it is declared for, of the ones that we model."""
        return [arch for arch in SOCS if self._configs(arch)]

    def _configs(self, arch: str) -> list[str]:
        """The variable that holds each of the chip's configurations; empty for a default one."""
        added = [[*call.texts, "", ""] for call in calls(self._words, "AddConfig")]
        return [variable for soc, variable, *_ in added if is_soc_of(soc.strip('"'), arch)]

    def entry_name(self, arch: str) -> str:
        """The stem of the kernel file for this chip, if it is named."""
        words = self._words
        for place in places(words, '"opFile.value"'):
            start = next((before for before in range(place, 0, -1) if words[before - 1] in (";", "{", "}")), 0)
            if words[start] in self._configs(arch):
                return at(words, place + 2).strip('"')
        return ""

    def tensors(self, arch: str) -> list[DeclaredTensor]:
        """In the order of the kernel's parameters. A chip's own configuration overrides the general one."""
        found: dict[tuple[bool, str], DeclaredTensor] = {}
        chains = list(self._chains())
        for owners in (("", "this"), self._configs(arch)[:1]):
            for chain in (chain for owner, chain in chains if owner in owners):
                tensor = self._tensor(chain, list(found.values()))
                found[tensor.is_output, tensor.name] = tensor
        return sorted(found.values(), key=lambda tensor: tensor.is_output)

    @property
    def lists_every_tensor(self) -> bool:
        """False where running or preprocessing the definition might give others."""
        words = self._words
        is_literal = all(at(words, call.start + 2).startswith('"') for call in calls(words, "Input", "Output"))
        first, *_, last = places(words, "Input", "Output") * 2 or [0, 0]
        is_conditional = any(word in ("#", "if", "for", "while") for word in words[first:last])
        is_under_if = sum(d[0].startswith("if") - (d[0] == "endif") for _, d in directives(words[:first])) > 0
        lends_itself = any(at(words, place + 1) != "->" for place in places(words, "this"))
        has_own_base = not any(at(words, place + 1) == "{" for place in places(self._file, "OpDef"))
        return is_literal and not (is_conditional or is_under_if or lends_itself or has_own_base)

    def _chains(self) -> Iterator[tuple[str, Words]]:
        """Each `Input("x").DataType(...)...`, and the variable that it is called on."""
        words = self._words
        for place in places(words, "Input", "Output"):
            if at(words, place + 1) == "(" and at(words, place + 2).startswith('"'):
                owner = at(words, place - 2) if at(words, place - 1) in (".", "->") else ""
                yield owner.strip(")"), [words[place], *up_to(words, place + 1, ";", "Input", "Output")]

    def _tensor(self, chain: Words, earlier: list[DeclaredTensor]) -> DeclaredTensor:
        types = self._listed(chain, "DataType", "DT_")
        for call in calls(chain, "Follow"):
            followed = at(call.inside, 0).strip('"')
            types = types or next((tensor.types for tensor in earlier if tensor.name == followed), ())
        kinds = [word for call in calls(chain, "ParamType") for word in call.inside]
        return DeclaredTensor(
            chain[2].strip('"'),
            is_output=chain[0] == "Output",
            is_list="DYNAMIC" in kinds,
            types=types,
            formats=self._listed(chain, "Format", "FORMAT_"),
            is_optional="OPTIONAL" in kinds,
            is_cleared="InitValue" in chain,
            has_computed_shape="OutputShapeDependOnCompute" in chain,
        )

    def _listed(self, chain: Words, method: str, prefix: str) -> tuple[str, ...]:
        """The list may be a variable or a macro, or be made from one by a helper."""
        for call in calls(chain, method, f"{method}List"):
            values = [call.inside]
            for value in itertools.islice(values, _MOST_VARIABLES):
                if codes := [word for word in starting_with(prefix, value) if not self._value_of(word)]:
                    return tuple(code.removeprefix(prefix) for code in codes)
                names = [word.strip('"') for word in value]  # a helper may look a list up by its variable's name
                values += filter(None, map(self._value_of, filter(str.isidentifier, names)))
        return ()

    def _value_of(self, name: str) -> Words:
        """What the file defines a name as."""
        if name not in self._values:
            self._values[name] = next(self._initialisers(name), ())
        return self._values[name]

    def _initialisers(self, name: str) -> Iterator[Words]:
        words = self._file
        for place in places(words, name):
            before = at(words, place - 1)
            if before == "define":
                yield up_to(words, place + 1, DIRECTIVE_END)
            elif (before.isidentifier() or before in (">", ">>", "&")) and at(words, place + 1) in ("=", "(", "{", "["):
                yield up_to(words, place + 1, ";")


def combinations(tensors: list[DeclaredTensor]) -> list[dict[str, str]]:
    """Each supported choice of element types, by tensor name. A short list repeats its last entry."""
    count = max((len(tensor.types) for tensor in tensors), default=0)
    rows = [{t.name: t.types[min(index, len(t.types) - 1)] for t in tensors if t.types} for index in range(count)]
    return [row for row in rows if all(code in TYPES for code in row.values())]
