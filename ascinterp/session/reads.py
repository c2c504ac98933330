"""Notes the files that Python opens for reading. A golden script may load any file, and nothing else can tell which."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.util import source_from_cache
from typing import Any

_open_records: list[set[str]] = []


@contextmanager
def recording_reads() -> Iterator[set[str]]:
    """The set grows while the block runs."""
    _install()
    paths: set[str] = set()
    _open_records.append(paths)
    try:
        yield paths
    finally:
        _open_records[:] = [record for record in _open_records if record is not paths]


@cache
def _install() -> None:
    """Once, and only when needed: Python cannot remove the hook."""
    sys.addaudithook(_on_event)


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event != "open" or not _open_records:
        return
    file, mode, flags = arguments
    if isinstance(file, int) or flags & (os.O_WRONLY | os.O_TRUNC):
        return
    if mode is None and sys._getframe(1).f_globals.get("__name__") == "shutil":
        return  # it is deleting a scratch folder, and gives each name relative to the folder above
    path = os.path.abspath(os.fsdecode(file))
    with suppress(ValueError):  # an import opens the compiled module, and only looks at its source's date
        path = source_from_cache(path)
    for record in _open_records:
        record.add(path)
