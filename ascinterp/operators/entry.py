"""One source file of an operator, with the chip, macros and headers that its build would give it."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import PurePath

from ascinterp.files import Files
from ascinterp.frontend import Options
from ascinterp.frontend.checkouts import is_library_file
from ascinterp.operators.auto_sync import operator_has_auto_sync
from ascinterp.operators.definition import OperatorDefinition, combinations, definitions
from ascinterp.operators.element_types import CODE_BY_NAME, CODE_BY_SPELLING, may_be_bits, type_defines
from ascinterp.operators.host_structs import HostStructs
from ascinterp.operators.includes import Includes, included_names
from ascinterp.operators.kernel_text import KernelText
from ascinterp.operators.reading import at, files_below, places, text_of, words_of
from ascinterp.operators.schedules import Schedules
from ascinterp.operators.socs import NEWER, OLDER, PATH_MARKS, chip_of_path
from ascinterp.operators.tiling_header import TilingHeader

KERNEL_FOLDER, HOST_FOLDER = "op_kernel", "op_host"
_GENERATED = "generated_tiling.h"


def operator_folder(path: str) -> str | None:
    """The operator that a file belongs to: the folder that holds its `op_kernel/`."""
    folders = PurePath(os.path.abspath(path)).parents
    return next((str(folder.parent) for folder in folders if folder.name == KERNEL_FOLDER), None)


def key_defines(key: int | str) -> dict[str, str]:
    return {"TILING_KEY_VAR": f"{key}UL" if isinstance(key, int) else key, "__asc_tiling_key()": "(TILING_KEY_VAR)"}


class EntryPoint:
    def __init__(self, folder: str, path: str, given: Options, files: Files) -> None:
        self.folder = folder
        self._path = os.path.abspath(path)
        self._files = files
        self._sdk = given.sdk
        self.includes = Includes(folder, self._path, [*given.search_dirs, os.path.join(folder, KERNEL_FOLDER)], files)
        self.text = KernelText(words_of(files.read(file)) for file in self.includes.files)
        self._host_files = list(files_below(os.path.join(folder, HOST_FOLDER)))
        self.definition = self._own_definition()
        self.arch = given.arch or self.chips[0]
        self.tensors = self.definition.tensors(self.arch)

    def options(self, given: Options) -> Options:
        """What the front end needs to compile it. Element types and a key are chosen by macros in `given`."""
        spellings = {name: given.defines.get(f"DTYPE_{name}", "") for name in self.type_choices[0]}
        own = {name: CODE_BY_SPELLING[type] for name, type in spellings.items() if type in CODE_BY_SPELLING}
        row = max(self.type_choices, key=lambda row: len(row.items() & own.items())) | own
        defines = type_defines(row) | dict(given.defines)
        for tensor in self.tensors:
            if tensor.formats and not self.text.defines(f"FORMAT_{tensor.name.upper()}"):
                defines.setdefault(f"FORMAT_{tensor.name.upper()}", f"FORMAT_{tensor.formats[0]}")
        if self._tests_mode and "HIGH_PRECISION" not in defines:
            defines.setdefault("HIGH_PERFORMANCE", "1")
        header = os.path.join(self.folder, KERNEL_FOLDER, _GENERATED)
        return replace(
            given,
            arch=self.arch,
            auto_sync=self._has_auto_sync,
            defines={name: value for name, value in defines.items() if name in given.defines or name != value},
            files={**given.files, **self.includes.rewritten, header: self.tiling.text(defines)},
            forced_includes=(header, *given.forced_includes),
        )

    def describe(self, options: Options) -> str:
        """What was chosen, for the user to check."""
        macros = (f"DTYPE_{name}" for name in self.type_macros)
        return ", ".join([self.arch, *(f"{macro}={options.defines[macro]}" for macro in macros)])

    @cached_property
    def _tests_mode(self) -> bool:
        """The build defines a macro for its mode. Where no directive tests that, the name may be an enumerator."""
        directive = rb"#[ \t]*(?:el)?if.*\bHIGH_PERFORMANCE\b"
        return any(re.search(directive, self._files.read(file)) for file in self.includes.files)

    @cached_property
    def _has_auto_sync(self) -> bool:
        return operator_has_auto_sync(self.folder, self._path, self.definition.name, self.arch)

    # Chips

    @cached_property
    def chips(self) -> list[str]:
        """Every chip that this file is built for, with the default one first. `definition.chips` has the operator's."""
        if named := chip_of_path(os.path.relpath(self._path, self.folder)):
            return [named]
        folder, stem = os.path.dirname(self._path), PurePath(self._path).stem
        twins = (f"{stem}_apt.cpp", f"arch35/{stem}.cpp", f"arch35/{stem}_apt.cpp")
        has_twin = any(os.path.exists(os.path.join(folder, twin)) for twin in twins)
        declared = self.definition.chips
        if NEWER not in declared:
            return [OLDER if (has_twin or declared) and not self._uses_registers else NEWER]
        if has_twin or self.definition.entry_name(NEWER) not in ("", stem):
            return [OLDER]
        is_shared = OLDER in declared and self.definition.entry_name(OLDER) in ("", stem)
        return [NEWER, OLDER] if is_shared and not self._has_older_twin else [NEWER]

    @property
    def _has_older_twin(self) -> bool:
        """Whether a file of this name lies in a folder for the older chip."""
        folder, name = os.path.split(self._path)
        return any(os.path.exists(os.path.join(folder, older, name)) for older in PATH_MARKS[OLDER])

    @property
    def _uses_registers(self) -> bool:
        words = words_of(self._files.read(self._path))
        names_the_api = any(at(words, place + 1) == "::" for place in places(words, "MicroAPI", "Reg"))
        return names_the_api or "__VEC_SCOPE__" in words or "__simd_vf__" in words

    # Parameters and element types

    @property
    def parameters(self) -> list[str]:
        """The kernel's, by name."""
        return self.text.kernels[0].parameters if self.text.kernels else []

    @property
    def template_kernels(self) -> list[str]:
        return list(dict.fromkeys(kernel.name for kernel in self.text.kernels if kernel.is_template))

    @cached_property
    def schedules(self) -> Schedules:
        library = [file for file in self.includes.files if is_library_file(file, self._sdk)]
        own = [file for file in self.includes.files if file not in library]
        return Schedules(*([words_of(self._files.read(file)) for file in files] for files in (own, library)))

    @cached_property
    def type_macros(self) -> list[str]:
        """The tensors, in capitals, whose element type the kernel asks for."""
        macros = (word for word in self.text.vocabulary if word.startswith(("DTYPE_", "ORIG_DTYPE_")))
        names = dict.fromkeys(macro.partition("DTYPE_")[2] for macro in macros)
        declared = {tensor.name.upper() for tensor in self.tensors}
        possible = (name for name in names if name[:1].isalpha() and name.isupper())
        return [name for name in possible if name in declared or not self.text.defines(f"DTYPE_{name}")]

    @cached_property
    def type_choices(self) -> list[dict[str, str]]:
        """Each declared choice of element types, by tensor in capitals. Where none is declared, float."""
        rows = [{name.upper(): code for name, code in row.items()} for row in combinations(self.tensors)] or [{}]
        return [dict.fromkeys(self.type_macros, "FLOAT") | row for row in rows]

    def types_for(self, arrays: Mapping[int, str]) -> dict[str, str]:
        """The declared choice that best fits the element types of the arrays given, by parameter position.

        An array that fits no choice has its way, unless it may be raw bits.
        """
        names = [tensor.name for tensor in self.tensors] or self.parameters
        given = {names[place].upper(): CODE_BY_NAME.get(name) for place, name in arrays.items() if place < len(names)}
        row = dict(max(self.type_choices, key=lambda row: len(row.items() & given.items())))
        declared = {tensor.name.upper(): tensor.types for tensor in self.tensors if tensor.types}
        for name, code in given.items():
            if code and name in row and (code in declared.get(name, [code]) or not may_be_bits(code, row[name])):
                row[name] = code
        return row

    def tensor_type(self, options: Options, is_output: bool, position: int) -> str:
        names = [tensor.name.upper() for tensor in self.tensors if tensor.is_output == is_output][position:]
        return options.defines.get(f"ORIG_DTYPE_{names[0]}", "DT_FLOAT")[3:] if names else "FLOAT"

    # Tiling

    @property
    def has_host_tiling(self) -> bool:
        texts = (text_of(file, self._files) for file in self._host_files)
        return any(b"IMPL_OP_OPTILING" in text or b"SetTiling(" in text or b".Tiling(" in text for text in texts)

    @cached_property
    def tiling_keys(self) -> list[str]:
        """The keys that the kernel tests, if it must be compiled once for each."""
        return self.text.tested_keys if self.text.needs_constant_key or self.tiling.keyed_structs else []

    @cached_property
    def key_numbers(self) -> dict[int, str]:
        """Each key that the kernel tests, with its spelling there."""
        numbers = {key: self.text.number_of(key) for key in self.text.tested_keys}
        return {number: key for key, number in numbers.items() if number is not None}

    @cached_property
    def tiling(self) -> TilingHeader:
        """Structs come from the operator's own host code for this chip first; then from what it uses of others'."""
        files = list(self._host_files)
        for file in self._host_files:
            names = (name for name in included_names(text_of(file, self._files)) if f"{HOST_FOLDER}/" in name)
            files += filter(None, (self.includes.find(file, name) for name in names))
        for folder in dict.fromkeys(filter(None, map(operator_folder, self.includes.files))):
            files += files_below(os.path.join(folder, HOST_FOLDER))
        files += files_below(os.path.join(self.folder, KERNEL_FOLDER))

        def rank(file: str) -> tuple[bool, int]:
            chip = chip_of_path(file.rpartition(HOST_FOLDER)[2])
            return file not in self._host_files, {self.arch: 0, "": 1}.get(chip, 2)

        texts = (text_of(file, self._files) for file in sorted(dict.fromkeys(files), key=rank))
        return TilingHeader(self.text, HostStructs(texts, self.definition.name))

    def _own_definition(self) -> OperatorDefinition:
        """A project may keep several operators in one pair of folders. `AddCustom` has the kernel `add_custom`."""
        texts = (text_of(file, self._files) for file in self._host_files)
        found = [each for text in texts if b"OP_ADD" in text for each in definitions(words_of(text))]
        names = [*(kernel.name for kernel in self.text.kernels), PurePath(self._path).stem]
        own = (definition for definition in found if any(map(definition.is_named, names)))
        return next(own, found[0] if len(found) == 1 else OperatorDefinition())
