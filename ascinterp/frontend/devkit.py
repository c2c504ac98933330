"""How clang is shown a checkout of asc-devkit: its libraries as they are, standing on our headers."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from pathlib import Path

from ascinterp.frontend.checkouts import TILING_STRUCTS
from ascinterp.lexer import regex

_INCLUDE_DIRS = ("", "include", "include/adv_api", "include/basic_api", "impl", "impl/basic_api")
# What our own headers stand in for.
_OURS = (
    *("include/kernel_operator.h", "include/adv_api/kernel_api.h", "include/adv_api/utils/init_global_memory.h"),
    *("include/basic_api/**/*.h", "impl/basic_api/*.h", "impl/basic_api/utils/*.h"),
    *("impl/basic_api/dav_3510/*.h", "impl/basic_api/dav_c220/*.h"),
    *("include/utils/*.h", "include/utils/base/*.h", "include/utils/debug/*.h", "include/utils/std/*.h"),
    *("impl/utils/*.h", "impl/utils/std/**/*.h", "include/c_api/*.h", "include/simt_api/**/*.h"),
)
# Of these, only the structs that are the high-level API's own are read.
_WITH_PARAMETERS = tuple(f"impl/basic_api/utils/kernel_utils_struct_{end}.h" for end in ("confusion_pad", "norm_sort"))
_PARAMETERS = regex(
    rb"^(?:template <[^\n]*>\s*)?struct \w+(?:Params|Tiling|ShapeInfo) \{.*?^\};"
    rb"|^namespace AscendC \{|^\} // namespace",
    re.MULTILINE | re.DOTALL,
)
# A file in this folder of our headers replaces the checkout's file of the same path.
_REPLACEMENTS = "in_checkout"
# Besides all of `adv_api/`, the toolkit installs these in `lib/`.
_INSTALLED_AS = {"matmul_intf.h": "matmul/matmul_intf.h", "matrix/matmul/matmul.h": "matmul/matmul.h"}
_STANDARD_HEADERS = ("type_traits", "utility")  # that Matmul includes. Our prelude has their contents
_NEEDS_A_NETWORK = "hccl"
_FOR_DEBUGGER = "/kernel_check/"

_INCLUDE = regex(rb'#\s*include\s*"([^"]+)"')
# The SDK indents nothing that stands at the top of a namespace.
_DECLARED = regex(
    rb"^(?:__aicore__|constexpr|inline|static)(?:[^;{(=]|__\([\w, ]*\))*?\b([^\W_]\w*)\s*[;{(=]"
    rb"|^(?:struct|class|union|enum(?: class)?|using|namespace) (?!AscendC\b|namespace\b)(\w+)",
    re.MULTILINE,
)
_STRUCT = regex(rb"^\s*BEGIN_TILING_DATA_DEF\((\w+)\)(.*?)END_TILING_DATA_DEF", re.MULTILINE | re.DOTALL)
_FIELD = regex(rb"^\s*TILING_DATA_FIELD_DEF\w*\(\s*(\w+)\s*,(?:([^,()]+),)?\s*(\w+)\s*\)", re.MULTILINE)


class Devkit:
    def __init__(self, root: str) -> None:
        self.root = Path(root)
        self._public = self.root / "include/adv_api"
        self.include_dirs = [str(self.root / folder) for folder in _INCLUDE_DIRS]

    def overlay(self, our_folder: str) -> dict[str, bytes]:
        """The files that clang sees in place of the checkout's, or that only an installed toolkit has."""
        files = dict(self._overlay)
        replacements = Path(our_folder, _REPLACEMENTS)
        for ours in replacements.rglob("*.h"):
            files[str(self.root / ours.relative_to(replacements))] = _forward(ours)
        for api in ("c_api", "simt_api"):
            for ours in Path(our_folder, api).glob("*.h"):
                files[str(self.root / "include" / api / ours.name)] = _forward(ours)
        return files

    def headers_for(self, names: Iterable[bytes]) -> set[str]:
        """The headers of the high-level API that declare any of these."""
        return {header for name in names for header in self._declaring.get(name, ())}

    def headers_reaching(self, names: Iterable[bytes]) -> set[str]:
        """For each name, the first header that brings a declaration of it from `impl/`. This is the slow search."""
        found = set()
        for name in names:
            spelling = ((header, text) for header, text in self._all_texts.values() if name in text)
            found.add(next((header for header, text in spelling if name in _names_in(text)), ""))
        return found - {""}

    def files_declaring(self, names: set[bytes]) -> list[str]:
        """For each name, the first file of the high-level API itself that declares it, Matmul's included."""
        found = []
        for file in (*self.public_headers, *sorted((self.root / "impl/adv_api/detail").rglob("*.h"))):
            text = b"" if _NEEDS_A_NETWORK in file.parts else file.read_bytes()
            declared = names.intersection(_names_in(text)) if any(name in text for name in names) else None
            if declared and not _is_for_the_host(file):
                found.append(str(file))
                names = names - declared
        return found

    def in_order(self, headers: set[str]) -> list[str]:
        """After the structs, and as `kernel_operator.h` has them, since some count on an earlier one."""
        return [*self._always_read, *(header for header in self._entry_points if header in headers)]

    @cached_property
    def tiling_structs(self) -> bytes:
        """A plain twin of each struct that the host's side of the library defines by macros."""
        text = b"#pragma once\n"
        for file in (file for file in self.public_headers if file.name.endswith("tilingdata.h")):
            for name, body in _STRUCT.findall(file.read_bytes()):
                fields = (
                    b"%b %b%b = {};" % (type, field, count and b"[%b]" % count)
                    for type, count, field in _FIELD.findall(body)
                )
                text += b"namespace AscendC::tiling {\nstruct %b { %b };\n}\n" % (name, b" ".join(fields))
                text += b"using AscendC::tiling::%b;\n" % name
        return text

    @cached_property
    def stood_in_for(self) -> list[Path]:
        return [file for pattern in _OURS for file in self.root.glob(pattern)]

    @cached_property
    def public_headers(self) -> list[Path]:
        return sorted(self._public.rglob("*.h"))

    @cached_property
    def _overlay(self) -> dict[str, bytes]:
        files = {str(file): b"" for file in self.stood_in_for}
        files |= {str(self.root / name): b"" for name in _STANDARD_HEADERS}
        installed = {name: self._public / real for name, real in _INSTALLED_AS.items()}
        for file in self.public_headers:
            installed[str(file.relative_to(self._public))] = file
            if _is_for_the_host(file):
                files[str(file)] = b""
        files |= {str(self.root / "include/lib" / name): _forward(file) for name, file in installed.items()}
        return files | self._always_read

    @cached_property
    def _always_read(self) -> dict[str, bytes]:
        files = [file for name in _WITH_PARAMETERS if (file := self.root / name).is_file()]
        parameters = {str(file): _only(_PARAMETERS, file.read_bytes()) for file in files}
        return {str(self.root / "include" / TILING_STRUCTS): self.tiling_structs, **parameters}

    @cached_property
    def _entry_points(self) -> list[str]:
        """What `kernel_operator.h` brings of the high-level API."""
        whole = self._public / "kernel_api.h"
        listed = self._included_by(str(whole), whole.read_bytes()) if whole.is_file() else ()
        return [file for file in listed if Path(file).parent.name != _NEEDS_A_NETWORK]

    @cached_property
    def _declaring(self) -> dict[bytes, set[str]]:
        """By the names in the public headers."""
        found = defaultdict(set)
        for header, text in self._always_read.items():
            for name in _names_in(text):
                found[name].add(header)
        for header in self._entry_points:
            text = Path(header).read_bytes()
            parts = [file for file in self._included_by(header, text) if file.startswith(str(self._public))]
            texts = [text, *(Path(file).read_bytes() for file in parts if file not in self._entry_points)]
            for name in (name for each in texts for name in _names_in(each)):
                found[name].add(header)
        return found

    @cached_property
    def _all_texts(self) -> dict[str, tuple[str, bytes]]:
        """Each file of the vector calls, with the first entry point that reaches it."""
        texts: dict[str, tuple[str, bytes]] = {}
        for header in self._entry_points:
            files = [header]
            for file in (file for file in files if file not in texts):
                texts[file] = header, Path(file).read_bytes()
                files += [each for each in self._included_by(file, texts[file][1]) if each not in self._entry_points]
        return texts

    def _included_by(self, header: str, text: bytes) -> Iterator[str]:
        """The headers of the high-level API that it names, under any `#if`."""
        for name in map(os.fsdecode, _INCLUDE.findall(text)):
            for folder in (os.path.dirname(header), self.root):
                file = os.path.normpath(os.path.join(folder, name))
                inner = file.removeprefix(os.path.join(self.root, ""))
                if "adv_api/" in inner and inner not in _OURS and _FOR_DEBUGGER not in inner and os.path.isfile(file):
                    yield file


@cache
def devkit_at(root: str) -> Devkit:
    return Devkit(root)


def _forward(header: Path) -> bytes:
    return b'#include "%b"\n' % os.fsencode(header)


def _only(pattern: re.Pattern[bytes], text: bytes) -> bytes:
    """What matches, each on the line where it stood."""
    kept = bytearray(b"#pragma once")
    for found in pattern.finditer(text):
        kept += b"\n" * (text.count(b"\n", 0, found.start()) - kept.count(b"\n")) + found[0]
    return bytes(kept)


def _is_for_the_host(header: Path) -> bool:
    return "tiling" in header.name and b"__aicore__" not in header.read_bytes()


def _names_in(text: bytes) -> list[bytes]:
    return [value or type for value, type in _DECLARED.findall(text)]
