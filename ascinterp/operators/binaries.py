"""The element types that a build compiles, where an operator lists its binaries. It may declare more."""

import json
from pathlib import Path
from typing import Any

from ascinterp.files import Files
from ascinterp.operators.element_types import CODE_BY_NAME, CODE_BY_SPELLING
from ascinterp.operators.entry import HOST_FOLDER, EntryPoint
from ascinterp.operators.socs import is_soc_of


def built_types(entry: EntryPoint, files: Files) -> list[dict[str, str]]:
    """For each binary of this chip, the types that it names, by tensor in capitals. Nothing if we cannot tell."""
    lists = sorted(Path(entry.folder, HOST_FOLDER, "config").glob("*/*_binary.json"))
    rows = []
    try:
        for path in (each for each in lists if is_soc_of(each.parent.name, entry.arch)):
            listed = json.loads(files.read(str(path)))
            if listed["op_type"] == entry.definition.name:
                rows += [_types_of(binary, entry) for binary in listed["op_list"]]
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return []  # so every declared type is checked
    return rows


def _types_of(binary: dict[str, Any], entry: EntryPoint) -> dict[str, str]:
    row = {}
    for key, is_output in (("inputs", False), ("outputs", True)):
        names = [tensor.name.upper() for tensor in entry.tensors if tensor.is_output == is_output]
        for name, given in zip(names, binary[key], strict=False):
            tensor = given[0] if isinstance(given, list) else given  # a tensor list is nested
            if tensor and (code := CODE_BY_NAME.get(tensor["dtype"]) or CODE_BY_SPELLING.get(tensor["dtype"])):
                row[name] = code
    return row
