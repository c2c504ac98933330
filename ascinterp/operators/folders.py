"""Picks the source file that a launch means when it names only an operator's folder."""

import os
from collections.abc import Callable
from pathlib import Path

from ascinterp.errors import UsageError
from ascinterp.files import Files
from ascinterp.frontend.options import Options
from ascinterp.operators.entry import KERNEL_FOLDER, EntryPoint, operator_folder
from ascinterp.operators.reading import files_below
from ascinterp.spec.chips import DEFAULT_ARCH


def choose_entry(folder: Path, arch: str | None = None, kernel: str | None = None) -> Path:
    """`folder` is an operator, its `op_kernel/`, or a folder inside that."""
    inside = folder / KERNEL_FOLDER if (folder / KERNEL_FOLDER).is_dir() else folder
    operator = operator_folder(os.path.join(inside, "any"))
    if not operator:
        advice = "name a source file, or use `ascinterp test` for every case below it"
        raise UsageError(f"{folder} is a folder with no {KERNEL_FOLDER}/: {advice}")
    sources = (file for file in files_below(str(inside)) if file.endswith((".cpp", ".cc", ".asc")))
    read = Files()
    entries = {Path(file): EntryPoint(operator, file, Options(), read) for file in sources}
    files = [file for file, entry in entries.items() if entry.text.kernels]
    if not files:
        raise UsageError(f"{inside} has no kernel: no function in it is `__global__`")
    name = kernel.partition("<")[0].rpartition(":")[2].strip() if kernel else ""
    preferences: tuple[Callable[[Path], object], ...] = (
        lambda file: any(head.name == name for head in entries[file].text.kernels),
        lambda file: entries[file].arch == arch,
        lambda file: file.with_suffix(".toml").is_file(),
        lambda file: entries[file].arch == DEFAULT_ARCH,
    )
    for prefers in preferences:
        files = list(filter(prefers, files)) or files
    if len(files) > 1:
        names = ", ".join(str(file.relative_to(folder)) for file in files)
        raise UsageError(f"{folder} has several entry points; name its file or its kernel: {names}")
    return files[0]
