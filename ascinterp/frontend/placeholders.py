"""Classes that stand for unknown types in a second parse, so that clang keeps the code around them. For lint only.

A placeholder has no member and converts to nothing, so each real use of it is an error. So is asking for its size, or
for that of anything that holds it: it is larger than `sizeof` is then allowed to tell.
"""

from __future__ import annotations

from typing import NamedTuple

from ascinterp import ir
from ascinterp.findings import Finding, Location
from ascinterp.frontend.parsing import HEADERS, Diagnostic
from ascinterp.lexer import regex
from ascinterp.spec.table import row_of

HEADER = HEADERS + "placeholders.h"  # made for each parse
SIZE = 1 << 16
SCOPE = "__unknown::"

_CLASS = """
namespace __unknown {{
struct {name} {{
    __aicore__ {name}();
    template <typename First, typename... Rest> __aicore__ {name}(const First&, const Rest&...);
    char __bytes[{size}];
}};
}}
using ${number} = __unknown::{name};
"""
_SIZES = f"""
namespace __unknown {{
template <bool is_known> struct __layout;
template <> struct __layout<true> {{ static constexpr unsigned long none = 0; }};
}}
#define __asc_if_known(...) __unknown::__layout<(sizeof(__VA_ARGS__) < {SIZE})>::none
#define sizeof(...) (sizeof(__VA_ARGS__) + __unknown::__layout<(sizeof(__VA_ARGS__) < {SIZE})>::none)
#define alignof(...) (alignof(__VA_ARGS__) + __asc_if_known(__VA_ARGS__))
#define __builtin_offsetof(type, member) (__builtin_offsetof(type, member) + __asc_if_known(type))
"""
_MENTION = regex(r"__unknown::(\w+)|\$(\d+)\b")
_JUMP_OR_CHOICE = regex(rb"[{}?]|\b(?:if|else|for|while|do|switch|return|break|continue|goto|asm|__asm__)\b")
_CALL = regex(rb"(?:(\w+)\s*(?:\[[^\]]*\]\s*)?(?:\.|->)\s*(?:template\s+)?)?([\w:]+)\s*(?:<[^;()]*>\s*)?\(")
_NO_FUNCTION = regex(r"sizeof|alignof|\w+_cast|u?int\d*(?:_t)?|float|half|bool|LocalTensor")


class UnknownName(NamedTuple):
    name: str
    file: str
    offset: int
    cause: Finding


class Placeholders:
    def __init__(self, users_functions: set[str]) -> None:
        self._users_functions = users_functions
        self._unknown: dict[str, UnknownName] = {}
        self._is_sdks: dict[bytes, bool] = {}  # of the variables and fields that are placeholders, by name
        self.has_base = False  # then any undeclared name may be a member

    @property
    def causes(self) -> list[Finding]:
        return [unknown.cause for unknown in self._unknown.values()]

    def type_for(self, unknown: UnknownName) -> bytes:
        """Short, so that it fits where the name stood."""
        self._unknown.setdefault(unknown.name, unknown)
        return b"$%d" % list(self._unknown).index(unknown.name)

    def undeclared(self, unknown: UnknownName) -> bytes:
        return b"$" + self.type_for(unknown)

    def note_object(self, name: bytes, is_sdks: bool) -> None:
        self._is_sdks[name] = self._is_sdks.get(name, True) and is_sdks

    def header(self) -> bytes:
        classes = (_CLASS.format(name=name, number=number, size=SIZE) for number, name in enumerate(self._unknown))
        return "".join([*classes, _SIZES]).encode()

    def cause_in(self, text: str) -> Finding | None:
        """Why the type is unknown that a message or a type's name mentions."""
        found = _MENTION.search(text)
        if not found:
            return None
        by_number = dict(enumerate(self._unknown.values()))
        unknown = self._unknown.get(found[1]) if found[1] else by_number.get(int(found[2]))
        return (unknown or by_number[0]).cause

    def cause_of(self, error: Diagnostic) -> Finding | None:
        return self.cause_in(" ".join(each.message for each in (error, *error.notes)))

    def spares_flags(self, statement: bytes) -> bool:
        """Whether its text shows that it only computes, copies, or calls objects of the SDK's libraries.

        Those take event ids from the TPipe and give them back.
        """
        if _JUMP_OR_CHOICE.search(statement):
            return False
        calls = _CALL.findall(statement)
        return all(
            self._is_sdks.get(object) if object else self._only_computes(name.decode()) for object, name in calls
        )

    def _only_computes(self, function: str) -> bool:
        name = function.removeprefix("AscendC::")
        if name in self._users_functions:
            return False
        is_sdks = not self.has_base and any(row_of(f"{family}.{name}") for family in ("vector", "copy"))
        return is_sdks or bool(_NO_FUNCTION.fullmatch(name))


def harmless_call(location: Location) -> ir.PossibleCall:
    qualifiers = frozenset({"aicore", "library", "undefined", "self_contained"})
    return ir.PossibleCall(location, (ir.Function("", "", location, qualifiers),))
