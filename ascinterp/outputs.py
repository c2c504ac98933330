"""The files that we write for the user. Each appears whole or not at all, and none replaces a file that we read."""

import errno
import os
import stat
import sys
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from ascinterp.errors import UsageError

AnyPath = str | os.PathLike[str]


class OverwriteError(UsageError):
    """An output would replace a file that the run reads."""


class OutputFile(NamedTuple):
    flag: str  # what asked for it, such as "--html"
    path: Path


def check_outputs(outputs: Iterable[OutputFile], inputs: Iterable[AnyPath]) -> None:
    """Raise UsageError if an output is an input or another output, under any of its names."""
    read = {_identity(path) for path in inputs}
    written: dict[Hashable, OutputFile] = {}
    for output in outputs:
        if os.path.isdir(output.path):
            raise UsageError(f"{output.flag}: {output.path} is a folder")
        if _is_device(output.path):
            continue
        identity = _identity(output.path)
        if identity in read:
            raise OverwriteError(f"{output.flag}: {output.path} is an input of this run, and would be overwritten")
        if identity in written:
            raise UsageError(f"{written[identity].flag} and {output.flag} would both write {output.path}")
        written[identity] = output


def write_text(path: AnyPath, text: str) -> None:
    with writing(path) as file:
        file.write(text.encode("utf-8", "replace"))


@contextmanager
def writing(path: AnyPath, make_folder: bool = False) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` if the block ends well. Raises UsageError if it cannot be written."""
    try:
        if make_folder:
            Path(path).parent.mkdir(parents=True, exist_ok=True)
        if (descriptor := _own_stream(path)) is not None:
            sys.stdout.flush()
            with open(descriptor, "wb", closefd=False) as file:
                yield file
        elif _is_device(path):
            with open(path, "wb") as file:
                yield file
        else:
            with _replacing(Path(os.path.realpath(path))) as file:
                yield file
    except OSError as error:
        raise UsageError(f"cannot write {os.fspath(path)}: {error.strerror or error}") from None


@contextmanager
def _replacing(target: Path) -> Iterator[BinaryIO]:
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    draft = target.with_name(f".ascinterp-{os.urandom(8).hex()}.part")
    try:
        with draft.open("xb") as file:
            with suppress(FileNotFoundError):
                draft.chmod(stat.S_IMODE(target.stat().st_mode))
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        with suppress(OSError):
            draft.unlink()


def _identity(path: AnyPath) -> Hashable:
    """The same for every name of one file, whether or not it exists yet."""
    try:
        status = os.stat(path)
    except OSError:
        real = os.path.realpath(path)  # which also passes through a `missing/..`
        if not os.path.exists(real):
            return real
        status = os.stat(real)
    return status.st_dev, status.st_ino


def is_stream(path: AnyPath) -> bool:
    """Whether writing to it adds to it, and so loses nothing."""
    return _is_device(path) or _own_stream(path) is not None


def holds_something_else(path: Path, starts: tuple[bytes, ...]) -> bool:
    """Whether it is a file with content that starts in none of these ways."""
    if not path.is_file() or is_stream(path):
        return False
    with path.open("rb") as file:
        start = file.read(max(map(len, starts)))
    return bool(start) and not start.startswith(starts)


def _is_device(path: AnyPath) -> bool:
    """Such as a pipe or /dev/null, which holds nothing to lose and cannot be replaced."""
    return os.path.exists(path) and not os.path.isfile(path)


def _own_stream(path: AnyPath) -> int | None:
    """Standard output or error, if the path leads there. The shell may have pointed them at a plain file."""
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.samestat(os.stat(path), os.fstat(descriptor)):
                return descriptor
    return None
