"""Preprocesses a source for the host, with a stand-in for each of the toolkit's headers that it includes."""

import os
import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from ascinterp.files import Files
from ascinterp.frontend import Options
from ascinterp.frontend.checkouts import TILING_STRUCTS
from ascinterp.frontend.sdk_names import is_toolkit_header
from ascinterp.host.compiler import Compiler
from ascinterp.host.diagnostics import explain_failure, missing_header
from ascinterp.host.objects import write_stand_ins
from ascinterp.host.rewrite import HostSite
from ascinterp.host.stand_ins import ALL_HEADERS
from ascinterp.host.units import HostUnits
from ascinterp.lexer import without_comments
from ascinterp.operators.host_structs import library_names
from ascinterp.spec.chips import CHIPS

HEADERS = ALL_HEADERS / "host"

_HEADER_NAME = re.compile(r"(?:\w+/)*(\w+\.h)")
_PROFILER = "acl/acl_prof.h"  # not in the prelude, since programs that lack it declare its types themselves
# Any other of the SDK's is found by its absence, which costs one more run of the preprocessor.
_USUAL_HEADERS = (
    *("kernel_operator.h", "acl/acl.h", _PROFILER, "tiling/platform/platform_ascendc.h"),
    *(TILING_STRUCTS, "lib/matmul_intf.h"),
)
_TILING_API, _TILING_BASE = "tiling/tiling_api.h", "register/tilingdata_base.h"
_LIBRARY_HEADERS = "ascinterp_library_headers.h"  # host/tiling.h includes it
_LIBRARY_TYPES = "ascinterp_library_types.h"  # and host/prelude.h this
_FOR_TILING = re.compile(r"register/tilingdata_base\.h|graph/(?:tensor|types)\.h|securec\.h|.*tiling(?:_\w+|data)?\.h")
# The SDK's host libraries bring these in, and programs count on it.
_CONTAINERS = "".join(f"#include <{name}>\n" for name in ("algorithm", "map", "memory", "string", "vector"))


class Preprocessor:
    """For the sources of one program."""

    def __init__(self, compiler: Compiler, options: Options, scratch: Path) -> None:
        self._compiler, self._options, self._scratch = compiler, options, scratch
        self.units = HostUnits(options, Files())
        self.makes_tiling = False  # whether it has met a header that is meant for an operator's tiling
        self._of_library: list[Path] = []
        self._declarations: dict[str, None] = {}  # lines that declare what the host code has missed
        self._stand_ins = scratch / "include"
        self._tried = set(_USUAL_HEADERS)
        for name in self._tried:
            self._stand_in(name)

    def run(self, path: str) -> str:
        if self._will_miss_tiling_api(path):
            self._supply(_TILING_API)
        while (result := self._compiler.run(*self._flags(), path)).returncode != 0:
            name = missing_header(result.stderr)
            header = _HEADER_NAME.fullmatch(name)
            if name in self._tried or header is None or not (is_toolkit_header(header[1]) or name == _TILING_BASE):
                if "error" not in result.stderr or path not in result.stderr:
                    raise self._compiler.unusable(f"failed: {result.stderr.strip()[:300] or 'it gave no reason'}")
                raise explain_failure(result.stderr, HostSite(path, 1, "").location, set(), self._options)
            self._supply(name)
        if "namespace ascinterp" not in result.stdout:
            raise self._compiler.unusable("does not preprocess as g++ and clang++ do")
        return result.stdout

    def _will_miss_tiling_api(self, path: str) -> bool:
        """Most programs that use a checkout do, and to know it spares them a run of the preprocessor."""
        if not self.units.library or _TILING_API in self._tried:
            return False
        folders = (os.path.dirname(path), *self._options.include_dirs)
        is_own = any(os.path.exists(os.path.join(folder, _TILING_API)) for folder in folders)
        return not is_own and f'#include "{_TILING_API}"'.encode() in without_comments(self.units.text(path))

    def _supply(self, name: str) -> None:
        self._tried.add(name)
        self._stand_in(name)
        if _FOR_TILING.fullmatch(name):
            self.makes_tiling = True
            self._use_library(name)

    def declare(self, names: set[str]) -> bool:
        """Host code seldom names a type of the high-level API, so each is read only once it is missed.

        False if none of these is such a type.
        """
        if library := self.units.library:
            lines = [f'#include "{header}"' for header in library.declaring(names)]
            write_stand_ins(self._stand_ins, {TILING_STRUCTS: [library.structs]})
        else:
            lines = [f"using AscendC::tiling::{name};" for name in sorted(names) if name in library_names()]
        before = len(self._declarations)
        self._declarations |= dict.fromkeys(lines)
        (self._scratch / _LIBRARY_TYPES).write_bytes(os.fsencode("\n".join([*self._declarations, ""])))
        return len(self._declarations) > before

    def _flags(self) -> list[str]:
        options, library = self._options, self.units.library
        flags = ["-E", "-x", "c++", f"-DASC_NPU_ARCH={CHIPS[options.arch].npu_arch}"]
        if library:
            flags += ["-D__ASC_DEVKIT__", *library.flags]
        if self.makes_tiling:
            flags.append("-DASC_MAKES_TILING")
        if self._declarations:
            flags += ["-DASC_NAMES_LIBRARY_TYPES", f"-I{self._scratch}", *(library.device_flags if library else ())]
        return [
            *flags,
            *_including(str(HEADERS / "prelude.h")),
            *_define(options.defines, self._scratch / "defines.h"),
            *(f"-I{os.path.abspath(folder)}" for folder in options.include_dirs),
            *_including(*options.forced_includes),
            *("-idirafter", str(self._stand_ins)),
        ]

    def _stand_in(self, name: str) -> None:
        """The prelude has declared what we know of the SDK, so its headers only need to exist."""
        file = self._stand_ins / name
        file.parent.mkdir(parents=True, exist_ok=True)
        if name == _PROFILER:
            shutil.copyfile(ALL_HEADERS / name, file)
        elif name.startswith("simt_api/"):  # host code may use its constants
            shutil.copyfile(ALL_HEADERS / "simt_api" / "math_constants.h", file)
        else:
            file.write_text(_CONTAINERS if name.startswith(("tiling/", "register/", "graph/")) else "")

    def _use_library(self, name: str) -> None:
        library = self.units.library
        if library and (header := library.header(name)):
            write_stand_ins(self._stand_ins, {name: [header], **self.units.unit(str(header)).stand_ins})
            self._of_library.append(header)
        headers = [library.structs, *self._of_library] if library else []
        write_stand_ins(self._stand_ins, {_LIBRARY_HEADERS: headers})


def _including(*headers: str) -> list[str]:
    return [word for header in headers for word in ("-include", header)]


def _define(defines: Mapping[str, str], header: Path) -> list[str]:
    """Defines come after the prelude, as they do for device code, so that `-DT=half` cannot break it.

    Those that configure the standard library must come first.
    """
    early = [name for name in defines if name.startswith("_") or name == "NDEBUG"]
    # The line that follows each one is blank, in case its value ends in a backslash.
    lines = [f"#define {name} {value}".splitlines()[0] + "\n\n" for name, value in defines.items() if name not in early]
    header.write_bytes(os.fsencode("".join(lines)))
    return [*(f"-D{name}={defines[name]}" for name in early), "-include", str(header)]
