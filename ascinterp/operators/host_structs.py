"""Makes the header that a build generates from `BEGIN_TILING_DATA_DEF` in `op_host/`."""

import re
from collections.abc import Iterable
from functools import cached_property

from ascinterp.frontend.parsing import HEADERS
from ascinterp.operators.reading import calls, code_of, split

_STRUCT = re.compile(r"\bBEGIN_TILING_DATA_DEF\s*\(\s*(\w+)\s*\)(.*?)\bEND_TILING_DATA_DEF", re.DOTALL)
_CONSTANT = re.compile(
    r"\bconst(?:expr)?\s[\w:\s]*?\b(\w+)\s*=\s*([^;{}\"]+);|#[ \t]*define[ \t]+(\w+)[ \t]+([^\n;{}\"]+)"
)
_NAME = re.compile(r"(?<![\w.])(?:\w+::)*([A-Za-z_]\w*)(?!\w*::)")
_DEEPEST = 8
_LIBRARY = "op_kernel/library_tilings.h"


def library_structs(words: set[str]) -> str:
    """Declares those of the high-level API's tiling structs that are among the words."""
    declared = re.findall(r"\b(?:struct |using AscendC::)(\w+)", code_of(HEADERS + _LIBRARY))
    names = [name for name in declared if name in words]
    return (
        "\n".join([f"#include <{_LIBRARY}>", *(f"using AscendC::tiling::{name};" for name in names)]) if names else ""
    )


class HostStructs:
    def __init__(self, texts: Iterable[str], operator: str) -> None:
        """Where a name is defined twice, the first text wins."""
        self._bodies: dict[str, str] = {}
        self._texts = list(texts)
        self.registered: dict[str, str] = {}  # the struct for each tiling key, and for "" the default
        for text in (text for text in self._texts if "TILING_DATA" in text):
            for name, body in _STRUCT.findall(text):
                self._bodies.setdefault(name, body)
            for _, inside in calls(text, "REGISTER_TILING_DATA_CLASS"):
                found = re.fullmatch(r"\s*(\w+?)(?:_(\d+))?\s*,\s*(?:\w+::)*(\w+)\s*", inside)
                if found and (found[1] == operator or not operator):
                    self.registered.setdefault(found[2] or "", found[3])

    @cached_property
    def _constants(self) -> dict[str, str]:
        found = [each for text in self._texts for each in _CONSTANT.findall(text)]
        return {name or macro: value or replacement for name, value, macro, replacement in reversed(found)}

    @property
    def names(self) -> list[str]:
        return list(self._bodies)

    def declarations(self, wanted: Iterable[str], taken: set[str]) -> str:
        """These structs and those inside them, but for the ones that the kernel defines itself."""
        lines: dict[str, str] = {}

        def add(name: str, depth: int) -> None:
            if name in self._bodies and name not in lines and name not in taken and depth < _DEEPEST:
                fields = []
                for macro, inside in calls(self._bodies[name], r"TILING_DATA_FIELD_DEF\w*"):
                    type, *count, field = split(inside) or ["", ""]
                    type = type.rpartition("::")[2]
                    add(type, depth + 1)
                    bounds = "".join(f"[{self._expanded(part, 0)}]" for part in count)
                    fields.append(f"{'alignas(8) ' * ('STRUCT' in macro[0])}{type} {field}{bounds};")
                lines[name] = f"struct alignas(8) {name} {{ {' '.join(fields)} }};"

        for name in wanted:
            add(name, 0)
        aliases = "".join(f"using ::{name}; " for name in lines)
        return "\n".join([*lines.values(), f"namespace optiling {{ {aliases}}}"]) if lines else ""

    def _expanded(self, expression: str, depth: int) -> str:
        """With the host's constants put in, since the kernel may use their names for others."""

        def value(name: re.Match[str]) -> str:
            is_known = name[1] in self._constants and depth < _DEEPEST and len(expression) < 200
            return f"({self._expanded(self._constants[name[1]], depth + 1)})" if is_known else name[0]

        return " ".join(_NAME.sub(value, expression).split())
