"""The host's side of the high-level API, such as `GetSinMaxMinTmpSize` and Matmul's tiling, from asc-devkit."""

import hashlib
import re
from functools import cached_property
from pathlib import Path, PurePath

from ascinterp.cache import cached
from ascinterp.frontend.checkouts import TILING_STRUCTS, Checkout
from ascinterp.frontend.devkit import devkit_at

LIBRARY_FOLDERS = ("tiling/", "lib/", "adv_api/", "kernel_tiling/")  # where the toolkit installs its headers
MOST_CACHED = 20

_GUARD = re.compile(rb"#ifndef (\w+)\s+#define \1\b")


class TilingLibrary:
    def __init__(self, checkout: Checkout) -> None:
        self._devkit = devkit_at(checkout.root)
        self.root = self._devkit.root
        self.source_folders = [str(self.root / "impl/adv_api" / inner) for inner in ("tiling", "detail")]

    def header(self, name: str) -> Path | None:
        """The toolkit installs them in other folders than the checkout has, so the file's name decides."""
        if name == TILING_STRUCTS:
            return self.structs
        return self._headers.get(PurePath(name).name) if "tiling" in name or name.endswith("utils/types.h") else None

    def declaring(self, names: set[str]) -> list[str]:
        """The headers of the device's side that declare these, as a kernel's template arguments may need."""
        found = self._devkit.files_declaring({name.encode() for name in names})
        is_struct = any(b"struct %b " % name.encode() in self._devkit.tiling_structs for name in names)
        return [str(self.structs)] * is_struct + found

    def holds(self, file: str) -> bool:
        return any(PurePath(file).is_relative_to(self.root / folder) for folder in ("include", "impl"))

    @cached_property
    def flags(self) -> list[str]:
        """Some of its headers reach the real platform header by a relative path. Defining its guard keeps ours."""
        platform = self.root / "include/utils/tiling/platform/platform_ascendc.h"
        return _skipping(platform) if platform.is_file() else []

    @cached_property
    def device_flags(self) -> list[str]:
        """For a header of the device's side, which reaches the basic API in the same way."""
        skipped = (flag for header in self._devkit.stood_in_for for flag in _skipping(header))
        return [*skipped, *(f"-I{folder}" for folder in self._devkit.include_dirs)]

    @cached_property
    def structs(self) -> Path:
        text = self._devkit.tiling_structs
        key = hashlib.sha256(text).hexdigest()[:32]
        return cached("operators/headers", key, lambda made: made.write_bytes(text), MOST_CACHED, ".h")

    @cached_property
    def _headers(self) -> dict[str, Path]:
        return {file.name: file for file in self._devkit.public_headers}


def _skipping(header: Path) -> list[str]:
    guard = _GUARD.search(header.read_bytes())
    return [f"-D{guard[1].decode()}"] if guard else []
