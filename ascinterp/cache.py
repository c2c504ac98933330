"""Files that are slow to make, kept between runs."""

import os
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from ascinterp.errors import UsageError
from ascinterp.version import VERSION


def cached(kind: str, key: str, make: Callable[[Path], object], most: int, suffix: str = "") -> Path:
    """The file that `make` writes for this key. The `most` that were used last are kept.

    An entry appears whole or not at all, so runs may share a cache. Its name holds its checksum, so a damaged one is
    made again.
    """
    return find_cached(kind, key, suffix) or keep_cached(kind, key, make, most, suffix)


def find_cached(kind: str, key: str, suffix: str = "") -> Path | None:
    with suppress(OSError, RuntimeError):
        for entry in _folder(kind).glob(f"{key}-*"):
            with suppress(OSError):
                if entry.name == _name_of(entry, key, suffix):
                    with suppress(OSError):  # a full cache may be read-only
                        os.utime(entry)
                    return entry
    return None


def keep_cached(kind: str, key: str, make: Callable[[Path], object], most: int, suffix: str = "") -> Path:
    from tempfile import TemporaryDirectory  # slow to import, and a warm run has no need of it

    try:
        folder = _folder(kind)
        folder.mkdir(parents=True, exist_ok=True)
    except (OSError, RuntimeError) as error:
        raise _unwritable(error) from None
    try:
        with TemporaryDirectory(dir=folder.parent) as scratch:
            made = Path(scratch) / "entry"
            make(made)
            entry = made.replace(folder / _name_of(made, key, suffix))
    except OSError as error:
        raise _unwritable(error) from None
    with suppress(OSError):  # another run may be doing the same
        for old in sorted(folder.iterdir(), key=os.path.getmtime)[:-most]:
            old.unlink()
    return entry


def check_room(file: Path, size: int) -> None:
    """Raises OSError unless so many bytes can be written. For a writer that would abort on a full disk."""
    file.write_bytes(bytes(size))
    file.unlink()


def _folder(kind: str) -> Path:
    """Raises RuntimeError if there is no home."""
    return Path(_root()).expanduser().absolute() / VERSION / kind


def _name_of(file: Path, key: str, suffix: str) -> str:
    return f"{key}-{zlib.crc32(file.read_bytes()):08x}{suffix}"


def _root() -> str:
    if chosen := os.environ.get("ASCINTERP_CACHE"):
        return chosen
    usual = os.path.join(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "ascinterp")
    if os.environ.get("XDG_CACHE_HOME") or os.path.isdir(usual):
        return usual
    from platformdirs import user_cache_dir  # slow to import, and on Linux only the first run needs it

    return user_cache_dir("ascinterp", appauthor=False)


def _unwritable(error: Exception) -> UsageError:
    cause = getattr(error, "strerror", None) or str(error).rstrip(".")
    return UsageError(f"cannot write to the cache in {_root()}: {cause}; set ASCINTERP_CACHE to a writable folder")
