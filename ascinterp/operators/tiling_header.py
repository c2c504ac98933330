"""The header that a build generates for a kernel: its tiling structs, and the one that GET_TILING_DATA reads."""

from collections.abc import Mapping
from functools import cached_property

from ascinterp.operators.host_structs import HostStructs, library_declarations, library_names
from ascinterp.operators.kernel_text import KernelText
from ascinterp.operators.reading import spelled, words_of

# Nothing else may be pasted into a macro's line.
_OPERATORS = frozenset(" _:<>=!&|()+-*/%,")


class TilingHeader:
    def __init__(self, kernel: KernelText, host: HostStructs) -> None:
        self._kernel = kernel
        self._host = host
        self._is_read = bool(kernel.calls("GET_TILING_DATA"))
        self._defaults = list(dict.fromkeys(spelled(call.inside) for call in kernel.calls("REGISTER_TILING_DEFAULT")))

    @cached_property
    def keyed_structs(self) -> list[tuple[str, str]]:
        """For GET_TILING_DATA: conditions on the key, each with its struct."""
        if not self._is_read:
            return []
        rules = [call.texts for call in self._kernel.calls("REGISTER_TILING_FOR_TILINGKEY")]
        keyed = [(rule[0].strip('"'), rule[1]) for rule in rules if len(rule) == 2]
        if not self._defaults:
            keyed += [(f"TILING_KEY_VAR == {key}", struct) for key, struct in self._host.registered.items() if key]
        return [(test, struct) for test, struct in keyed if all(c.isalnum() or c in _OPERATORS for c in test + struct)]

    @cached_property
    def _may_fall_to_host(self) -> bool:
        """Whether GET_TILING_DATA may be compiled with no default of the kernel's, as for the other of two chips."""
        kernel = self._kernel
        defaults = kernel.calls("REGISTER_TILING_DEFAULT")
        return "" in self._host.registered and any(
            not any(kernel.is_compiled_with(default, read) for default in defaults)
            for read in kernel.calls("GET_TILING_DATA")
        )

    @property
    def has_several_structs(self) -> bool:
        """Whether the tiling struct may differ between keys."""
        return bool(self.keyed_structs) or len(self._kernel.structs_named) + self._is_read > 1

    def text(self, defines: Mapping[str, str]) -> bytes:
        return "\n".join([*self._structs(defines), *self._macros(defines), ""]).encode("latin-1")

    def _structs(self, defines: Mapping[str, str]) -> list[str]:
        kernel, host = self._kernel, self._host
        own = kernel.own_structs([*host.bodies, *library_names()], defines)
        wanted = [name for name in host.bodies if name in kernel.vocabulary]
        if self._is_read and (not self._defaults or self._may_fall_to_host):
            wanted += host.registered.values()
        generated = host.declarations(wanted, own)
        inside = words_of(generated.encode("latin-1"))
        used = [name for name in library_names() if name in kernel.vocabulary or name in inside]
        return [
            *library_declarations([name for name in used if name not in own and name not in host.bodies]),
            generated,
        ]

    def _macros(self, defines: Mapping[str, str]) -> list[str]:
        lines = []
        if self._defaults and self._may_fall_to_host:
            struct = "__asc_tiling"  # the macro's local alias hides this one
            lines.append(f"using {struct} = struct {self._host.registered['']};")
        elif len(self._defaults) > 1 and self._is_read:
            struct = "__asc_tiling"  # each is under its own #if, so the macro's local alias tells which holds
        else:
            struct = [*self._defaults, self._host.registered.get("")][0] or "void"
            lines += ["#undef REGISTER_TILING_DEFAULT", "#define REGISTER_TILING_DEFAULT(...)"]
        for test, keyed in reversed(self.keyed_structs) if "TILING_KEY_VAR" in defines else ():
            struct = f"std::conditional_t<({test}), {keyed}, {struct}>"
        if struct != "void":
            lines.append("#undef GET_TILING_DATA")
            lines.append(f"#define GET_TILING_DATA(name, address) auto name = *(__gm__ {struct}*)(address);")
        return lines
