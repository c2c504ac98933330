"""Where results that are slow to make are kept between runs."""

import os
from pathlib import Path

from ascinterp.errors import UsageError
from ascinterp.version import VERSION


def cache_dir(name: str) -> Path:
    root = os.environ.get("ASCINTERP_CACHE") or Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "ascinterp"
    folder = Path(root).expanduser() / VERSION / name
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"cannot make {folder}: {error.strerror}; set ASCINTERP_CACHE to a writable folder") from None
    return folder
