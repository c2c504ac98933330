"""Opens a source file as its build compiles it."""

import os
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property, partial

from ascinterp.errors import UsageError
from ascinterp.files import Files
from ascinterp.frontend import Options, Source
from ascinterp.frontend.parsing import parse, read_source
from ascinterp.operators.auto_sync import file_has_auto_sync
from ascinterp.operators.element_types import type_defines
from ascinterp.operators.entry import EntryPoint, key_defines, operator_folder
from ascinterp.operators.template_keys import TemplateKeys
from ascinterp.spec.chips import DEFAULT_ARCH


class OperatorSource(Source):
    """A source in an operator's `op_kernel/`. Its tiling key chooses a template kernel's arguments."""

    def __init__(self, path: str, entry: EntryPoint, given: Options, files: Files) -> None:
        super().__init__(path, entry.options(given), files)
        self.entry = entry
        self.given = given  # before the build added to them

    def with_defines(self, defines: Mapping[str, str]) -> "OperatorSource":
        given = replace(self.given, defines={**defines, **self.given.defines})
        return OperatorSource(self.path, self.entry, given, self.files)

    @cached_property
    def keys(self) -> TemplateKeys | None:
        """None if the kernel is no template, or declares none."""
        if not self.entry.template_kernels:
            return None
        skimmed = parse(self.path, self.text, self.options, self.files, "vector", skim=True)
        keys = TemplateKeys(skimmed, partial(self.entry.tensor_type, self.options))
        return keys if keys.declared else None

    def instances(self, most: int) -> tuple[list[str], int]:
        """Some instantiations of the template kernel, and how many the operator declares."""
        choices, count = self.keys.choices(most) if self.keys else ([], 0)
        return [f"{name}<{arguments}>" for name in self.entry.template_kernels for arguments in choices], count

    def distinct_instances(self, most: int) -> tuple[list[str], int]:
        """The same, but only one of those that differ in nothing but a library's schedule."""
        if not self.keys:
            return [], 0
        found, count = [], 0
        for name in self.entry.template_kernels:
            keys = range(len(self.keys.declared))
            choices, count = self.keys.choices(most, [at for at in keys if self.entry.schedules.is_chosen_by(name, at)])
            found += [f"{name}<{arguments}>" for arguments in choices]
        return found, count

    def full_name(self, name: str) -> str:
        if "<" in name or not self.keys:
            return name
        if self.tiling_key is not None:
            return f"{name}<{self.keys.decode(self.tiling_key)}>"
        choices, count = self.keys.choices(1)
        return f"{name}<{choices[0]}>" if count == 1 else name

    def template_advice(self, base: str) -> str:
        instances, _ = self.instances(1)
        return f"as in '{instances[0]}', or its `tiling_key`" if instances else super().template_advice(base)

    def check_key(self) -> None:
        """Raises UsageError if it cannot be launched until a key is chosen."""
        if self.entry.tiling_keys and "TILING_KEY_VAR" not in self.options.defines:
            keys = ", ".join(self.entry.tiling_keys[:8])
            raise UsageError(f"{self.path} is compiled once for each tiling key ({keys}): give `tiling_key`")


def open_source(path: str | os.PathLike[str], options: Options | None = None, operator: str | None = None) -> Source:
    """With whatever its build adds to the user's options. `operator` is the folder, for a file outside `op_kernel/`."""
    path, given = os.fspath(path), options or Options()
    files = Files(given.files)
    if folder := operator or operator_folder(path):
        read_source(path, files)  # a message should spell the path as it was given
        return OperatorSource(path, EntryPoint(folder, path, given, files), given, files)
    return Source(path, replace(given, auto_sync=file_has_auto_sync(path, given.arch or DEFAULT_ARCH)), files)


def entry_of(source: Source) -> EntryPoint | None:
    """None for a source that is no operator's."""
    return source.entry if isinstance(source, OperatorSource) else None


def variant(source: Source, tiling_key: int | None, arrays: Mapping[int, str] = {}) -> Source:
    """The source as it is compiled for a tiling key, and for the element types of the parameters at these positions."""
    source = source.origin
    defines = {}
    if isinstance(source, OperatorSource):
        given = source.given.defines
        if arrays and not any(name.startswith("DTYPE_") for name in given):
            row = source.entry.types_for(arrays)
            defines = type_defines(row) if row != source.entry.type_choices[0] else {}
    else:
        given = source.options.defines
    if tiling_key is not None and (entry_of(source) or b"TILING_KEY" in source.text):
        defines |= key_defines(tiling_key)
    return source if defines.keys() <= given.keys() else source.variant(defines)


def template_values(source: Source) -> dict[str, list[str]]:
    """The values that each template key may take, as C++ text."""
    keys = source.keys if isinstance(source, OperatorSource) else None
    return {name: key.values for name, key in keys.declared.items()} if keys else {}


def first_instances(source: Source) -> list[str]:
    """An instantiation of each template kernel that the operator declares keys for."""
    return source.instances(1)[0] if isinstance(source, OperatorSource) else []


def key_for(source: Source, arguments: Mapping[str, object]) -> int:
    """The tiling key that stands for these template keys."""
    if not isinstance(source, OperatorSource) or not source.keys:
        raise UsageError(f"{source.path} declares no template keys, so its tiling key is a number")
    return source.keys.encode(arguments)
