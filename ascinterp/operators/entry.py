"""One source file of an operator, with the architecture, macros and headers that its build would give it."""

from __future__ import annotations

import dataclasses
import os
import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import PurePath

from ascinterp.files import Files
from ascinterp.frontend.options import Options
from ascinterp.operators.auto_sync import operator_has_auto_sync
from ascinterp.operators.definition import TYPES, DeclaredTensor, OperatorDefinition, combinations
from ascinterp.operators.host_structs import HostStructs, library_structs
from ascinterp.operators.includes import Includes
from ascinterp.operators.reading import calls, code_of, files_below, split, without_branches

KERNEL_FOLDER = "op_kernel"
_GENERATED = "generated_tiling.h"
_ARCH_FOLDERS = {"dav-3510": re.compile(r"arch35|_apt\.|regbase"), "dav-2201": re.compile(r"arch[23]2")}
_REGISTER_API = re.compile(r"\b(?:MicroAPI|Reg)\s*::|__VEC_SCOPE__|__simd_vf__")
_NEEDS_CONSTANT_KEY = re.compile(r"TILING_KEY_VAR|(?:#\s*(?:el)?if|constexpr)[^\n]*TILING_KEY_IS")
_HOST_INCLUDE = re.compile(r'#\s*include\s*"([^"]*op_host/[^"]*)"')
_TEMPLATE_KERNEL = re.compile(r"\btemplate\s*<[^;{}]*?>[^;{}<>]*?__global__[^;{}]*?\bvoid\s+(\w+)\s*\(")
_CODES = {name: code for code, (_, name) in TYPES.items()}
_PLAIN = re.compile(r"[\w\s:<>=!&|()+\-*/%,]+")


def operator_folder(path: str) -> str | None:
    """The operator that a file belongs to: the folder that holds its `op_kernel/`."""
    folders = PurePath(os.path.abspath(path)).parents
    return next((str(folder.parent) for folder in folders if folder.name == KERNEL_FOLDER), None)


class EntryPoint:
    def __init__(self, folder: str, path: str, given: Options, files: Files) -> None:
        self.folder = folder
        self._path = os.path.abspath(path)
        self._includes = Includes(folder, self._path, [*given.include_dirs, os.path.join(folder, KERNEL_FOLDER)], files)
        self.code = "\n".join(map(code_of, self._includes.files))
        self._host_files = list(files_below(os.path.join(folder, "op_host")))
        self._definition = self._own_definition()
        self.arch = given.arch or self._choose_arch()
        self.tensors: list[DeclaredTensor] = self._definition.tensors(self.arch)

    @cached_property
    def parameters(self) -> list[str]:
        """The kernel's, by name. They are needed to choose how to parse it."""
        found = re.search(r"__global__[^;{}]*?\bvoid\s+\w+\s*\(([^;{}]*)\)", self.code)
        return [name for part in split(found[1]) for name in re.findall(r"\w+$", part)] if found else []

    @cached_property
    def template_kernels(self) -> list[str]:
        return list(dict.fromkeys(_TEMPLATE_KERNEL.findall(self.code)))

    @cached_property
    def _has_auto_sync(self) -> bool:
        return operator_has_auto_sync(self.folder, self._path, self._definition.name, self.arch)

    @cached_property
    def type_macros(self) -> list[str]:
        """The tensors, in capitals, whose element type the kernel asks for."""
        names = re.findall(r"\b(?:ORIG_)?DTYPE_([A-Z][A-Z0-9_]*)\b", self.code)
        declared = {tensor.name.upper() for tensor in self.tensors}
        return [name for name in dict.fromkeys(names) if name in declared or not self._defines(f"DTYPE_{name}")]

    @cached_property
    def type_choices(self) -> list[dict[str, str]]:
        """Each declared choice of element types, by tensor in capitals. Where none is declared, float."""
        rows = [{name.upper(): code for name, code in row.items()} for row in combinations(self.tensors)] or [{}]
        return [dict.fromkeys(self.type_macros, "FLOAT") | row for row in rows]

    @cached_property
    def tiling_keys(self) -> list[str]:
        """The keys that the kernel tests, if it must be compiled once for each."""
        if not _NEEDS_CONSTANT_KEY.search(self.code) and not self._keyed_structs:
            return []
        return self._tested_keys

    @cached_property
    def key_numbers(self) -> dict[int, str]:
        """Each key that the kernel tests, with its spelling there."""
        numbers = {}
        for key in self._tested_keys:
            defined = re.search(rf"\b{key}(?:[ \t(]+|\s*=\s*)(\d+)[uUlL]*[ \t)]*(?:;|\r?$)", self.code, re.MULTILINE)
            if number := re.fullmatch(r"(\d+)[uUlL]*", key) or defined:
                numbers[int(number[1])] = key
        return numbers

    @cached_property
    def _tested_keys(self) -> list[str]:
        tested = [key for _, inside in calls(self.code, "TILING_KEY_IS|TILING_KEY_LIST") for key in split(inside)]
        tested += re.findall(r"TILING_KEY_VAR\s*==\s*(\w+)", self.code)
        return [key for key in dict.fromkeys(tested) if re.fullmatch(r"\d\w*", key) or self._defines(key)]

    @cached_property
    def has_several_structs(self) -> bool:
        """Whether the tiling struct may differ between keys."""
        named = {part for _, inside in calls(self.code, r"GET_TILING_DATA_\w+") for part in split(inside)[:1]}
        return bool(self._keyed_structs) or len(named) + bool(re.search(r"GET_TILING_DATA\s*\(", self.code)) > 1

    def types_for(self, arrays: Mapping[int, str]) -> dict[str, str]:
        """The declared choice that best fits the element types of the arrays given, by parameter position.

        An array that fits no choice has its way, unless it may be raw bits: bytes, or integers of the right width.
        """
        names = [tensor.name for tensor in self.tensors] or self.parameters
        given = {names[place].upper(): _CODES.get(name) for place, name in arrays.items() if place < len(names)}
        row = dict(max(self.type_choices, key=lambda row: len(row.items() & given.items())))
        declared = {tensor.name.upper(): tensor.types for tensor in self.tensors if tensor.types}
        for name, code in given.items():
            if code and name in row and (code in declared.get(name, [code]) or not _may_be_bits(code, row[name])):
                row[name] = code
        return row

    def tensor_type(self, options: Options, is_output: bool, position: int) -> str:
        names = [tensor.name.upper() for tensor in self.tensors if tensor.is_output == is_output][position:]
        return options.defines.get(f"ORIG_DTYPE_{names[0]}", "DT_FLOAT")[3:] if names else "FLOAT"

    def options(self, given: Options) -> Options:
        """The user's own macros take precedence."""
        own = {name: _code_of_type(given.defines.get(f"DTYPE_{name}")) for name in self.type_choices[0]}
        own = {name: code for name, code in own.items() if code}
        row = max(self.type_choices, key=lambda row: len(row.items() & own.items())) | own
        defines = type_defines(row) | dict(given.defines)
        for tensor in self.tensors:
            if tensor.formats and not self._defines(f"FORMAT_{tensor.name.upper()}"):
                defines.setdefault(f"FORMAT_{tensor.name.upper()}", f"FORMAT_{tensor.formats[0]}")
        header = os.path.join(self.folder, KERNEL_FOLDER, _GENERATED)
        return dataclasses.replace(
            given,
            arch=self.arch,
            auto_sync=self._has_auto_sync,
            defines={name: value for name, value in defines.items() if name in given.defines or name != value},
            files={
                **given.files,
                **self._includes.rewritten,
                header: self._header(defines),
            },
            forced_includes=(header, *given.forced_includes),
        )

    def describe(self, options: Options) -> str:
        """What was chosen, for the user to check."""
        macros = (f"DTYPE_{name}" for name in self.type_macros)
        return ", ".join([self.arch, *(f"{macro}={options.defines[macro]}" for macro in macros)])

    def _own_definition(self) -> OperatorDefinition:
        """A project may keep several operators in one pair of folders. `AddCustom` has the kernel `add_custom`."""
        definitions = [found for file in self._host_files if (found := OperatorDefinition(code_of(file))).name]
        kernels = re.findall(r"__global__[^;{}]*?\bvoid\s+(\w+)", self.code)
        names = {name.replace("_", "").lower() for name in (*kernels, PurePath(self._path).stem)}
        own = (definition for definition in definitions if definition.name.replace("_", "").lower() in names)
        return next(own, definitions[0] if len(definitions) == 1 else OperatorDefinition(""))

    def _defines(self, name: str) -> bool:
        return name in self._defined

    @cached_property
    def _defined(self) -> set[str]:
        """The macros, and the names that are given a value."""
        return {*re.findall(r"#\s*define\s+(\w+)", self.code), *re.findall(r"\b(\w++)\s*+=[^=]", self.code)}

    def _may_define(self, macro: str) -> bool:
        """A reserved name may be the compiler's, unless it is one that unit tests set."""
        return self._defines(macro) or macro.startswith("__") and "_TEST" not in macro

    def _choose_arch(self) -> str:
        inside = os.path.relpath(self._path, self.folder)
        for arch, pattern in _ARCH_FOLDERS.items():
            if pattern.search(inside):
                return arch
        stem = PurePath(self._path).stem
        twins = (f"{stem}_apt.cpp", f"arch35/{stem}.cpp", f"arch35/{stem}_apt.cpp")
        has_twin = any(os.path.exists(os.path.join(os.path.dirname(self._path), twin)) for twin in twins)
        if self._definition.supports("dav-3510"):
            return "dav-2201" if self._definition.entry_name("dav-3510") not in ("", stem) or has_twin else "dav-3510"
        is_older = has_twin or self._definition.supports("dav-2201")
        return "dav-2201" if is_older and not _REGISTER_API.search(code_of(self._path)) else "dav-3510"

    @cached_property
    def _host(self) -> HostStructs:
        """The operator's own host code for this chip first; then what it uses of other operators'."""
        (other,) = (pattern for arch, pattern in _ARCH_FOLDERS.items() if arch != self.arch)
        named = ((file, name) for file in self._host_files for name in _HOST_INCLUDE.findall(code_of(file)))
        files = [*self._host_files, *filter(None, (self._includes.find(file, name) for file, name in named))]
        for folder in dict.fromkeys(filter(None, map(operator_folder, self._includes.files))):
            files += files_below(os.path.join(folder, "op_host"))
        files += files_below(os.path.join(self.folder, KERNEL_FOLDER))

        def rank(file: str) -> tuple[bool, int]:
            inside = file.rpartition("op_host")[2]
            return file not in self._host_files, bool(other.search(inside)) - bool(
                _ARCH_FOLDERS[self.arch].search(inside)
            )

        return HostStructs(map(code_of, sorted(dict.fromkeys(files), key=rank)), self._definition.name)

    @cached_property
    def _keyed_structs(self) -> list[tuple[str, str]]:
        """For GET_TILING_DATA: conditions on the key, each with its struct."""
        if not re.search(r"\bGET_TILING_DATA\s*\(", self.code):
            return []
        rules = [split(inside) for _, inside in calls(self.code, "REGISTER_TILING_FOR_TILINGKEY")]
        keyed = [(rule[0].strip('"'), rule[1]) for rule in rules if len(rule) == 2]
        if not self._registered_defaults:
            keyed += [(f"TILING_KEY_VAR == {key}", struct) for key, struct in self._host.registered.items() if key]
        return [(test, struct) for test, struct in keyed if _PLAIN.fullmatch(test + struct)]

    @cached_property
    def _registered_defaults(self) -> Sequence[str]:
        return list(
            dict.fromkeys(" ".join(inside.split()) for _, inside in calls(self.code, "REGISTER_TILING_DEFAULT"))
        )

    def _header(self, defines: Mapping[str, str]) -> bytes:
        words = set(re.findall(r"\w+", self.code))
        compiled = without_branches(self.code, lambda macro: macro not in defines and not self._may_define(macro))
        own = set(re.findall(r"\b(?:struct|class)\s+(?:alignas\(\w+\)\s+)?(\w+)\s*[:{]", compiled))
        used = self._host.registered.values() if "GET_TILING_DATA" in words and not self._registered_defaults else ()
        lines = [self._host.declarations([*(name for name in self._host.names if name in words), *used], own)]
        lines.insert(0, library_structs({*words, *re.findall(r"\w+", lines[0])} - own - {*self._host.names}))
        # With several defaults, each under its own #if, the macro's local alias tells which holds.
        struct = "__asc_tiling" if len(self._registered_defaults) > 1 else ""
        if not struct or "GET_TILING_DATA" not in words:
            struct = [*self._registered_defaults, self._host.registered.get(""), "void"][0] or "void"
            lines.append("#undef REGISTER_TILING_DEFAULT\n#define REGISTER_TILING_DEFAULT(...)")
        for test, keyed in reversed(self._keyed_structs) if "TILING_KEY_VAR" in defines else ():
            struct = f"std::conditional_t<({test}), {keyed}, {struct}>"
        if struct != "void":
            lines.append("#undef GET_TILING_DATA")
            lines.append(f"#define GET_TILING_DATA(name, address) auto name = *(__gm__ {struct}*)(address);")
        return "\n".join([*lines, ""]).encode("latin-1")


def type_defines(row: Mapping[str, str]) -> dict[str, str]:
    defines = {f"DTYPE_{name}": TYPES[code][0] for name, code in row.items()}
    return defines | {f"ORIG_DTYPE_{name}": f"DT_{code}" for name, code in row.items()}


def key_defines(key: int | str) -> dict[str, str]:
    return {"TILING_KEY_VAR": f"{key}UL" if isinstance(key, int) else key, "__asc_tiling_key()": "(TILING_KEY_VAR)"}


def _may_be_bits(given: str, declared: str) -> bool:
    given_bits, declared_bits = (re.findall(r"\d+|$", TYPES[code][1])[0] or "8" for code in (given, declared))
    return given == "UINT8" or "INT" in given and given_bits == declared_bits


def _code_of_type(name: str | None) -> str:
    return next((code for code, (spelling, _) in TYPES.items() if spelling == name), "")
