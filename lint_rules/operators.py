"""Chooses how to lint an operator: which element types, tiling keys and template arguments."""

import itertools
import os
from pathlib import PurePath
from typing import NamedTuple

from ascinterp.lexer import regex
from ascinterp.lint_rules.files import contents
from ascinterp.operators import OperatorSource
from ascinterp.operators.binaries import built_types
from ascinterp.operators.element_types import TYPES, type_defines
from ascinterp.operators.entry import HOST_FOLDER, KERNEL_FOLDER, key_defines, operator_folder
from ascinterp.operators.reading import directives, files_below, words_of

# Each element type or tiling key is a parse of its own, so an operator with hundreds is sampled.
MOST_TYPES = 3
MOST_KEYS = 12
MOST_INSTANCES = 12
_FARTHEST_COPY = 3  # folders below its operator
_LAUNCHES = regex(rb"<<<|\bmain\s*\(")  # a program of its own
_VARYING = regex(r"\b(?:DTYPE_|ORIG_DTYPE_|TILING_KEY_(?:VAR|IS|LIST))")  # what differs between variants


class Variant(NamedTuple):
    defines: dict[str, str]
    kernels: list[str]


class Choice(NamedTuple):
    """What was chosen for one entry point, for the report."""

    file: str
    arch: str
    types: list[str]  # such as "X=half Y=float"
    declared_types: int
    tiling_keys: list[str]
    declared_keys: int
    instances: list[str]
    declared_instances: int
    is_complete: bool = False  # nothing in it was left unchecked

    def __str__(self) -> str:
        parts = [self.arch]
        if self.types:
            parts.append(_some("dtypes", " | ".join(self.types), len(self.types), self.declared_types))
        if self.tiling_keys:
            parts.append(_some("tiling keys", "", len(self.tiling_keys), self.declared_keys))
        if self.instances:
            parts.append(_some("template instances", "", len(self.instances), self.declared_instances))
        return f"{self.file}: {'; '.join(parts)}" + ("" if self.is_complete else "; checked in part")


def _some(what: str, which: str, chosen: int, declared: int) -> str:
    count = f"{chosen} of {declared}" if chosen < declared else str(chosen) if declared else "default"
    return f"{what} ({count}) {which}".strip()


def is_operator_test(file: str) -> bool:
    """Unit tests build their kernels for the CPU, against stubs of their own."""
    return os.path.basename(file) == "tests" and os.path.isdir(os.path.join(os.path.dirname(file), KERNEL_FOLDER))


def operator_beside(file: str) -> str | None:
    """The operator's folder, for a copy of its kernel code that lies outside `op_kernel/`, where no build takes it."""
    if operator_folder(file):
        return None
    above = map(str, PurePath(os.path.abspath(file)).parents[:_FARTHEST_COPY])
    parts = (KERNEL_FOLDER, HOST_FOLDER)
    folder = next((each for each in above if all(os.path.isdir(os.path.join(each, part)) for part in parts)), None)
    if not folder or file.endswith(".asc") or _LAUNCHES.search(text := contents(file)):
        return None
    built = map(os.path.basename, files_below(os.path.join(folder, KERNEL_FOLDER)))
    return folder if os.path.basename(file) in built or b"__global__" in text and b"GET_TILING_DATA" in text else None


def variants(source: OperatorSource) -> tuple[list[Variant], Choice]:
    entry, given = source.entry, source.given
    follows_tensors = bool(entry.text.calls("ASCENDC_TPL_INPUT", "ASCENDC_TPL_OUTPUT"))
    names = [name for name in entry.type_macros if f"DTYPE_{name}" not in given.defines]
    shown = names or [*entry.type_choices[0]][:follows_tensors]
    rows = list({tuple(row[name] for name in shown): row for row in reversed(entry.type_choices)}.values())[::-1]
    sample = _most_varied(sorted(_built(rows, shown, source), key=entry.type_choices.index), shown)
    all_keys = [] if "TILING_KEY_VAR" in given.defines else entry.tiling_keys
    keys = all_keys[:: -(-len(all_keys) // MOST_KEYS) or 1]

    found: list[Variant] = []
    kernels: list[str] = []
    declared_instances = 0
    keys_vary = follows_tensors or bool(entry.template_kernels) and _macros_may_choose_keys(source)
    count = max(len(sample), len(keys))
    for _, row, key in zip(range(count), itertools.cycle(sample), itertools.cycle(keys or [""])):
        defines = type_defines(row) | (key_defines(key) if key else {})
        if keys_vary or not found:  # it takes a parse
            kernels, declared_instances = source.with_defines(defines).distinct_instances(MOST_INSTANCES)
        found.append(Variant(defines, kernels))
    instances = found[0].kernels
    if all(each.kernels == instances for each in found):  # otherwise each element type has instances of its own
        found = [each._replace(kernels=_share(instances, turn, count)) for turn, each in enumerate(found)]
    types = [" ".join(f"{name}={TYPES[row[name]].spelling}" for name in shown) for row in sample] if shown else []
    declared_types = len(rows) if any(tensor.types for tensor in entry.tensors) else 0
    choice = Choice(source.path, entry.arch, types, declared_types, keys, len(all_keys), instances, declared_instances)
    return found, choice


def _built(rows: list[dict[str, str]], names: list[str], source: OperatorSource) -> list[dict[str, str]]:
    """Those of the declared choices that the operator's list of binaries has, if it has any."""
    binaries = built_types(source.entry, source.files) if names else []

    def is_built(row: dict[str, str]) -> bool:
        return any(all(binary.get(name, row[name]) == row[name] for name in names) for binary in binaries)

    return list(filter(is_built, rows)) or rows


def _macros_may_choose_keys(source: OperatorSource) -> bool:
    """Whether the template keys that are declared may differ from one variant to the next."""
    entry = source.entry
    declarations = (call.inside for call in entry.text.calls("ASCENDC_TPL_ARGS_DECL", "ASCENDC_TPL_SEL"))
    lines = (line for file in entry.includes.files for _, line in directives(words_of(source.files.read(file))))
    given = " ".join(source.given.defines.values())
    return any(_VARYING.search(" ".join(words)) for words in itertools.chain([[given]], declarations, lines))


def _share(kernels: list[str], turn: int, turns: int) -> list[str]:
    """One variant's part of the instances: all if they are few, and otherwise so that each is checked at least once."""
    size = min(len(kernels), -(-max(MOST_INSTANCES, len(kernels)) // turns))
    return [kernels[(turn * size + index) % len(kernels)] for index in range(size)]


def _most_varied(rows: list[dict[str, str]], names: list[str]) -> list[dict[str, str]]:
    """Kernels branch on an element's width more than on its kind, so new widths come first."""

    def widths(row: dict[str, str]) -> set[tuple[str, object]]:
        return {(name, TYPES[row[name]].bits) for name in names}

    def kinds(row: dict[str, str]) -> set[tuple[str, object]]:
        return {(name, "float" in TYPES[row[name]].name) for name in names}

    def novelty(row: dict[str, str]) -> list[int]:
        return [len(traits(row).difference(*map(traits, chosen))) for traits in (widths, kinds)]

    chosen: list[dict[str, str]] = []
    while rows and len(chosen) < MOST_TYPES:
        chosen.append(max(rows, key=novelty))
        rows = [row for row in rows if row is not chosen[-1]]
    return chosen
