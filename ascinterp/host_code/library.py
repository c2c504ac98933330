"""The host's side of the high-level API, such as `GetSinMaxMinTmpSize` and Matmul's tiling, from asc-devkit."""

import hashlib
import re
from functools import cached_property
from pathlib import Path, PurePath

from ascinterp.cache import cached
from ascinterp.frontend.checkouts import Checkout

LIBRARY_FOLDERS = ("tiling/", "lib/", "adv_api/", "kernel_tiling/")  # where the toolkit installs its headers
MOST_CACHED = 20

_STRUCT = re.compile(rb"^\s*BEGIN_TILING_DATA_DEF\((\w+)\)(.*?)END_TILING_DATA_DEF", re.MULTILINE | re.DOTALL)
_GUARD = re.compile(rb"#ifndef (\w+)\s+#define \1\b")
_FIELD = re.compile(rb"^\s*TILING_DATA_FIELD_DEF\w*\(\s*(\w+)\s*,(?:([^,()]+),)?\s*(\w+)\s*\)", re.MULTILINE)


class TilingLibrary:
    def __init__(self, devkit: Checkout) -> None:
        self.root = Path(devkit.root)
        self.source_folders = [str(self.root / "impl/adv_api" / inner) for inner in ("tiling", "detail")]

    def header(self, name: str) -> Path | None:
        """The toolkit installs them in other folders than the checkout has, so the file's name decides."""
        if name == "kernel_tiling/kernel_tiling.h":
            return self._plain_structs
        return self._headers.get(PurePath(name).name) if "tiling" in name or name.endswith("utils/types.h") else None

    @cached_property
    def flags(self) -> list[str]:
        """Some of its headers reach the real platform header by a relative path. Defining its guard keeps ours."""
        platform = self.root / "include/utils/tiling/platform/platform_ascendc.h"
        guards = _GUARD.findall(platform.read_bytes()) if platform.is_file() else []
        return [f"-D{guard.decode()}" for guard in guards[:1]]

    @cached_property
    def _headers(self) -> dict[str, Path]:
        return {file.name: file for file in sorted((self.root / "include/adv_api").rglob("*.h"))}

    @cached_property
    def _plain_structs(self) -> Path:
        """The toolkit's build makes a plain twin of each of the library's tiling structs."""
        text = b"#pragma once\n"
        for file in (file for name, file in self._headers.items() if name.endswith("tilingdata.h")):
            for name, body in _STRUCT.findall(file.read_bytes()):
                fields = (
                    b"%b %b%b = {};" % (type, field, count and b"[%b]" % count)
                    for type, count, field in _FIELD.findall(body)
                )
                text += b"namespace AscendC::tiling { struct %b { %b }; }\n" % (name, b" ".join(fields))
                text += b"using AscendC::tiling::%b;\n" % name
        key = hashlib.sha256(text).hexdigest()[:32]
        return cached("operators/headers", key, lambda made: made.write_bytes(text), MOST_CACHED, ".h")
