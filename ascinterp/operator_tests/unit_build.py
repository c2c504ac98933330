"""Stands in for the build of a kernel's unit test: a native program, and the source that its launches interpret."""

import os
import re
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from ascinterp.files import Files
from ascinterp.findings import Finding
from ascinterp.frontend import Options, Source
from ascinterp.frontend.parsing import HEADERS
from ascinterp.host.build import HostBuild, HostExtras, build
from ascinterp.host.stand_ins import stand_in
from ascinterp.host.stop import Stop
from ascinterp.lexer import blanked, only_code
from ascinterp.operator_tests.search import TEST_HEAD
from ascinterp.operators import EntryPoint, OperatorSource, choose_entry, open_source, variant
from ascinterp.operators.cmake import CMakeReader
from ascinterp.operators.entry import HOST_FOLDER, KERNEL_FOLDER
from ascinterp.operators.reading import text_of
from ascinterp.operators.socs import SOCS, chip_of_path, is_soc_of

STAND_INS = Path(HEADERS, "unit_tests")
_FRAMEWORK = re.compile(r"(?:.*/)?(?:gtest|gmock|tikicpulib)\.h")
_INCLUDE = re.compile(rb'^[ \t]*#[ \t]*include[ \t]*[<"]([^">\r\n]+)[">]', re.MULTILINE)
# A test's own header takes these away, for the sake of a compiler that does not know them.
_ERASED_QUALIFIER = re.compile(rb"^[ \t]*#[ \t]*(?:define|undef)[ \t]+__(?:aicore|global|gm|ubuf)__\b.*", re.MULTILINE)
_TILING_HELPERS = ("tiling_case_executor.h", "tiling_context_faker.h", "any_value.h")
_CODE = re.compile(rb"^#define ((?:DT|FORMAT)_\w+)", re.MULTILINE)
_HOST_ALIASES = re.compile(rb"^namespace optiling \{.*", re.MULTILINE)  # natively, these are the host's own classes
_DEFINE = re.compile(r"(?<!\S)-D(\w+)(?:=(\S*))?")


class UnitBuild:
    """One file of tests. It may include its kernel's source, or only declare the kernel."""

    def __init__(self, operator: Path, path: Path, given: Options) -> None:
        self._operator, self._path = os.path.abspath(operator), os.path.abspath(path)
        arch, defines = self._settings(given.arch)
        folder = os.path.dirname(self._path)
        self._given = replace(
            given,
            arch=arch or self._included_chip(given),
            defines={**defines, **given.defines},
            include_dirs=(*given.include_dirs, folder, os.path.join(self._operator, KERNEL_FOLDER)),
        )
        own_header = os.path.join(folder, f"{os.path.basename(self._operator)}_tiling.h")
        self._forced = [own_header] if os.path.isfile(own_header) else []  # the build puts it before every source

    def _settings(self, wanted: str) -> tuple[str, dict[str, str]]:
        """The chip and the macros that CMake gives this test."""
        lists = (folder / "CMakeLists.txt" for folder in Path(self._path).parents[:2])
        text = next(filter(None, (text_of(str(file), Files()) for file in lists)), b"").decode("utf-8-sig", "replace")
        commands = CMakeReader(lambda words: None).commands(text)
        calls = [each.arguments for each in commands if each.name in ("addoptestcase", "addopstestcase")]
        name = os.path.basename(self._path)
        wanted = wanted or chip_of_path(os.path.relpath(self._path, self._operator))
        for words in sorted(calls, key=lambda words: not any(word.endswith(name) for word in words)):
            chips = [arch for word in words for arch in SOCS if is_soc_of(word, arch)]
            if not wanted or not chips or wanted in chips:
                defines = {macro: value or "1" for macro, value in _DEFINE.findall(" ".join(words))}
                return wanted or next(iter(chips), ""), defines
        return wanted, {}

    def _included_chip(self, given: Options) -> str:
        """That of the entry point which the test includes, or else of the operator's usual one."""
        files = EntryPoint(self._operator, self._path, given, Files()).includes.files[1:]
        included = (file for file in files if file.endswith(".cpp") and KERNEL_FOLDER in Path(file).parts)
        entry = next(included, None) or str(choose_entry(Path(self._operator)))
        return EntryPoint(self._operator, entry, given, Files()).arch

    @cached_property
    def own(self) -> OperatorSource:
        return self._source(self._path)

    @cached_property
    def _entry_path(self) -> str:
        return os.path.abspath(choose_entry(Path(self._operator), self._given.arch))

    @cached_property
    def entry(self) -> Source:
        """The operator's entry point, as its own build has it."""
        return open_source(self._entry_path, self._given)

    @cached_property
    def _separate(self) -> OperatorSource:
        return self._source(self._entry_path)

    def source_of(self, kernel: str, tiling_key: int) -> Source:
        name = kernel.partition("<")[0].rpartition("::")[2]
        is_named = any(head.name == name for head in self.own.entry.text.kernels)
        if is_named or not self._declared:
            own = variant(self.own, tiling_key)
            if any(defined.rpartition("::")[2] == name for defined in own.kernels):
                return own
        return variant(self._separate, tiling_key)

    @cached_property
    def _declared(self) -> set[str]:
        """The kernels of the operator's entry point that the test names."""
        kernels = EntryPoint(self._operator, self._entry_path, self._given, Files()).text.kernels
        return {head.name for head in kernels if head.name in self.own.entry.text.vocabulary}

    def _source(self, path: str) -> OperatorSource:
        """A file that exists only here, and includes the test's header and then `path`."""
        unit = os.path.join(os.path.dirname(path), f"unit_of_{os.path.basename(path)}")
        texts = {unit: _including(STAND_INS / "c_library.h", *self._forced, path)}
        for file in EntryPoint(self._operator, unit, self._given, Files(texts)).includes.files[1:]:
            if self._is_tests(file):
                texts[file] = _device_part(text_of(file, Files()))
        given, files = replace(self._given, files=texts), Files(texts)
        return OperatorSource(unit, EntryPoint(self._operator, unit, given, files), given, files)

    def _is_tests(self, file: str) -> bool:
        top = Path(self._operator, Path(os.path.relpath(self._path, self._operator)).parts[0])
        return Path(file).is_relative_to(top)

    @cached_property
    def program(self) -> HostBuild | Finding:
        """Or why it cannot be built."""
        options, includes = self.own.options, self.own.entry.includes
        generated = options.forced_includes[0]
        headers = {os.path.basename(generated): _HOST_ALIASES.sub(b"", options.files[generated])}
        has_host_types = False
        for file in includes.files[2:]:  # after the unit and our own header
            for name in map(os.fsdecode, _INCLUDE.findall(text_of(file, Files()))):
                has_host_types |= HOST_FOLDER in Path(file).parts or name in _TILING_HELPERS
                if (text := self._stand_in(file, name)) is not None:
                    headers[name] = text
        headers |= _libraries(has_host_types)
        native = replace(
            options,
            include_dirs=options.search_dirs,
            # A tensor's format is for device code, and its macro may hide an enumerator, as FORMAT_END does.
            defines={name: value for name, value in options.defines.items() if not name.startswith("FORMAT_")},
            forced_includes=(str(STAND_INS / "prelude.h"), os.path.basename(generated), *self._forced),
        )
        try:
            return build(self._path, native, HostExtras(headers, self._declared, [STAND_INS / "data_files.cpp"]))
        except Stop as stop:
            return stop.finding

    def _stand_in(self, includer: str, name: str) -> bytes | None:
        """For an include that the native compiler would not find by itself."""
        is_host_library = HOST_FOLDER in Path(includer).parts and stand_in(name) is not None
        if _FRAMEWORK.fullmatch(name) or name in _TILING_HELPERS or is_host_library:
            return b""
        folders = (os.path.dirname(includer), *self._given.search_dirs)
        if any(os.path.isfile(os.path.join(folder, name)) for folder in folders):
            return None
        if os.path.basename(name) == "data_utils.h":
            return _including(STAND_INS / "data_utils.h")
        found = self.own.entry.includes.find(includer, name)
        return _including(found) if found else None


def _including(*paths: str | Path) -> bytes:
    return b"".join(b'#include "%s"\n' % os.fsencode(path) for path in paths)


def _libraries(has_host_types: bool) -> dict[str, bytes]:
    """What fake_headers/unit_tests/prelude.h includes. A system header is never pruned."""
    own = ["framework.h", *["host_tiling.h"] * has_host_types]
    # Beside host code, the codes of types and formats are its enumerators, and no macros.
    codes = _CODE.findall(text_of(HEADERS + "operator_build.h", Files())) if has_host_types else []
    return {
        "asc_unit_libraries.h": b"#pragma GCC system_header\n" + _including(*(STAND_INS / name for name in own)),
        "asc_unit_codes.h": b"".join(b"#undef %s\nusing ge::%s;\n" % (code, code) for code in codes),
    }


def _device_part(text: bytes) -> bytes:
    """A test's file with its tests blanked out, and what else only a native build needs. No byte moves."""
    code, kept = only_code(text), bytearray(text)
    spans = [found.span() for found in _ERASED_QUALIFIER.finditer(text)]
    spans += [found.span() for found in _INCLUDE.finditer(text) if _is_for_tests(os.fsdecode(found[1]))]
    spans += [(head.start(), _end_of_body(code, head.end())) for head in TEST_HEAD.finditer(code)]
    for start, end in spans:
        kept[start:end] = b"\n".join(
            line if line.lstrip().startswith((b"#if", b"#el", b"#endif")) else blanked(line)
            for line in text[start:end].split(b"\n")
        )
    return bytes(kept)


def _is_for_tests(header: str) -> bool:
    is_helper = os.path.basename(header) in ("data_utils.h", *_TILING_HELPERS)
    return bool(_FRAMEWORK.fullmatch(header)) or is_helper


def _end_of_body(code: bytes, start: int) -> int:
    depth = 0
    for brace in re.compile(rb"[{}]").finditer(code, start):
        depth += 1 if brace[0] == b"{" else -1
        if depth <= 0:
            return brace.end()
    return len(code)
