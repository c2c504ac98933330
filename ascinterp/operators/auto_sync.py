"""Whether a build leaves the compiler's auto-sync on, as it is by default."""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from ascinterp.errors import UsageError
from ascinterp.lexer import regex
from ascinterp.operators.cmake import CMakeCommand, CMakeReader, text_of_build_file
from ascinterp.operators.socs import is_soc_of

_REPOSITORY_SETTINGS = "scripts/kernel/binary_config/ascendc_config.json"
_MENTION = regex(r"auto[-_]sync", re.IGNORECASE)
_OPTION = regex(r"--cce-auto-sync(?:=(\w+))?(?![\w-])")
_KEYWORDS = {
    "KERNEL_SRC",
    "SIMPLIFIED_KEY",
    "AUTO_SYNC",
    "IMPL_MODE",
    "COMPUTE_UNITS",
    "COMPUTE_UNIT",
    "OPTIONS",
    "OP_NAME",
}
_FOR_AN_OPERATOR = ("add_ops_compile_options", "npu_op_kernel_options")
_MAKES_A_TARGET = ("add_executable", "add_library", "ascendc_library", "ascendc_fatbin_library", "target_sources")
_FOR_A_TARGET = ("target_compile_options", "ascendc_compile_options", "set_target_properties")
_FOR_ALL = ("add_compile_options", "add_definitions")
_GLOBAL_FLAGS = "CMAKE_ASC_FLAGS"


def operator_has_auto_sync(folder: str, path: str, operator: str, arch: str) -> bool:
    """`operator` is its type, such as AddCustom. Any one setting that turns auto-sync off does so."""
    own = [Path(folder, "op_host"), Path(folder, "op_kernel")]
    names = {"all", operator.lower(), Path(folder).name.replace("_", "").lower()}
    if not _cmake_leaves_it_on([*_projects_above(Path(folder)), *own], Path(path), names, arch):
        return False
    settings = (above / _REPOSITORY_SETTINGS for above in (Path(folder), *Path(folder).parents))
    file = next(filter(os.path.isfile, settings), None)
    name = (operator or Path(folder).name).replace("_", "").lower()
    return file is None or all(_entry_leaves_it_on(entry, arch) for entry in _entries(file, name))


def file_has_auto_sync(path: str, arch: str) -> bool:
    """For a source that is no operator's."""
    file = Path(os.path.abspath(path))
    return _cmake_leaves_it_on(_projects_above(file.parent), file, set(), arch)


def _projects_above(folder: Path) -> list[Path]:
    """The folder and those above it in its checkout, from the top down."""
    above = [folder, *folder.parents]
    top = next((place for place, each in enumerate(above) if os.path.exists(each / ".git")), len(above))
    return above[top::-1]


def _cmake_leaves_it_on(folders: list[Path], file: Path, operators: set[str], arch: str) -> bool:
    texts = [text_of_build_file(folder / "CMakeLists.txt") for folder in folders]
    if not any(map(_MENTION.search, texts)):
        return True
    reader = CMakeReader(partial(_test_of_the_chip, arch))
    commands = [command for text in texts for command in reader.commands(text)]
    builds = partial(_builds, commands, file)
    options = [reader.variables.get(_GLOBAL_FLAGS, "")]
    for command in commands:
        units = command.after("COMPUTE_UNITS", _KEYWORDS) or command.after("COMPUTE_UNIT", _KEYWORDS)
        if not _includes(units, arch):
            continue
        if command.name == "add_kernel_sources" and operators:
            if [word.lower() for word in command.after("AUTO_SYNC", _KEYWORDS)] == ["false"]:
                return False
            options += command.arguments
        elif _gives_options(command, file, operators, builds):
            options += command.arguments
    return _options_leave_it_on(options)


def _gives_options(command: CMakeCommand, file: Path, operators: set[str], builds: Callable[[str], bool]) -> bool:
    if command.name in _FOR_AN_OPERATOR:
        named = command.after("OP_NAME", _KEYWORDS) or command.arguments[command.name == "npu_op_kernel_options" :][:1]
        return any(name.lower() in operators for name in named)
    if command.name == "set_source_files_properties":
        return file.name in map(os.path.basename, command.arguments)
    return builds(command.arguments[0]) if command.name in _FOR_A_TARGET else command.name in _FOR_ALL


def _builds(commands: list[CMakeCommand], file: Path, target: str) -> bool:
    """Whether a target has the file. Where no target lists it, one with sources that we cannot tell may."""
    made = [command.arguments for command in commands if command.name in _MAKES_A_TARGET]
    owners = [name for name, *sources in made if file.name in map(os.path.basename, sources)]
    unknown = [name for name, *sources in made if any(source.endswith("}") for source in sources)]
    return target in (owners or unknown)


def _test_of_the_chip(arch: str, words: list[str]) -> bool | None:
    """Decides a condition that only compares names of chips, as in `if(UNIT STREQUAL "ascend950")`."""
    chips = [word for word in words if word.lower().startswith(("ascend9", "ascend3", "dav-"))]
    if "AND" in words or "NOT" in words or len(chips) != words.count("OR") + 1:
        return None
    return any(is_soc_of(chip, arch) for chip in chips)


def _includes(units: list[Any], arch: str) -> bool:
    return not units or any(is_soc_of(str(unit), arch) or "${" in str(unit) for unit in units)


def _options_leave_it_on(options: Iterable[object]) -> bool:
    """The last wins."""
    values = _OPTION.findall(" ".join(map(str, options)))
    return not values or values[-1].lower() not in ("off", "false")


def _entries(file: Path, name: str) -> Iterator[dict[str, Any]]:
    """One operator's. The build picks them out as text, so the rest of the file need not be valid JSON."""
    text = text_of_build_file(file)
    for found in re.finditer(rf'"name"\s*:\s*"(?i:{re.escape(name)})"', text):
        start, depth = found.start(), 0
        while start > 0 and depth >= 0:  # back to the brace that opens the entry
            start -= 1
            depth += (text[start] == "}") - (text[start] == "{")
        try:
            entry, _ = json.JSONDecoder().raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise UsageError(f"cannot read this operator's auto-sync setting in {file}: {error}") from None
        if isinstance(entry, dict):
            yield entry


def _entry_leaves_it_on(entry: dict[str, Any], arch: str) -> bool:
    """Each setting is one value, or a table of them by product. Off for one product of the chip is off."""

    def values(key: str) -> list[object]:
        value = entry.get(key)
        return [each for soc, each in value.items() if is_soc_of(soc, arch)] if isinstance(value, dict) else [value]

    units = entry.get("compute_units")
    if isinstance(units, list) and not _includes(units, arch):
        return True
    is_off = any(value is False for value in values("auto_sync"))
    return not is_off and all(_options_leave_it_on([options]) for options in values("compile_options"))
