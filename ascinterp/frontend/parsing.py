"""Runs clang over a source file, after a precompiled copy of our own headers."""

from __future__ import annotations

import os
import weakref
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from ctypes import c_char_p
from functools import cache, cached_property, partial
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from ascinterp.cache import cached, check_room
from ascinterp.errors import KernelError, UsageError
from ascinterp.files import Files
from ascinterp.findings import Location
from ascinterp.frontend import address_spaces, kinds, older_clang, simt_names
from ascinterp.frontend.checkouts import DEVKIT, is_library_file
from ascinterp.frontend.libclang import Cursor, UnsavedFile, api, dispose, included_files, text
from ascinterp.frontend.library_needs import LibraryNeeds
from ascinterp.frontend.matmul_header import Inclusion, MatmulHeader
from ascinterp.frontend.namesakes import without_host_namesakes
from ascinterp.frontend.nesting import on_a_deep_stack, too_deep, written_too_deep
from ascinterp.frontend.options import Options
from ascinterp.frontend.text import as_plain_cpp
from ascinterp.spec.chips import CHIPS

HEADERS = os.path.dirname(os.path.realpath(import_module("ascinterp.fake_headers").__file__ or "")) + os.sep
MAX_PRECOMPILED = 64  # an install makes up to sixteen, of 3 MB each
ENDLESS_INCLUDE = "#include nested too deeply"
_ROOM_TO_SAVE = 16 << 20  # clang aborts the process if it cannot write one

_FLAGS = (
    *(
        "-std=c++17",
        "-nostdinc",
        "--target=aarch64-linux-gnu",
        "-ferror-limit=0",
        "-w",
        "-fno-builtin",
    ),
    # Errors by default in clang, but builds of real kernels accept them.
    *("-Wno-c++11-narrowing", "-Wno-register", "-Wno-non-pod-varargs", "-Wno-reserved-user-defined-literal"),
    *older_clang.FLAGS,
)
_RECORD_MACROS, _INCOMPLETE, _FOR_SERIALIZATION, _SKIP_BODIES, _KEEP_GOING = 0x1, 0x2, 0x10, 0x40, 0x200
_ERROR = 3
_SCOPES = (kinds.NAMESPACE, kinds.LINKAGE, kinds.UNEXPOSED_DECL, kinds.FRIEND, *kinds.CLASSES)
_MOST_REPAIRS = 4  # one tie can hide another
# The variants of a source share their `Files`, so only the first pays for finding the ties in its headers.
_untied_headers: weakref.WeakKeyDictionary[Files, dict[str, bytes]] = weakref.WeakKeyDictionary()
_needs: weakref.WeakKeyDictionary[Files, dict[str, LibraryNeeds]] = weakref.WeakKeyDictionary()  # likewise, by source
_matmul_headers: weakref.WeakKeyDictionary[Files, dict[str, MatmulHeader]] = weakref.WeakKeyDictionary()  # likewise
_with_typed_spaces: weakref.WeakKeyDictionary[Files, set[str]] = weakref.WeakKeyDictionary()  # likewise, their paths
# Many sources share a checkout. Each header of one that had ties, as it was and as it is without them.
_untied_in_checkouts: dict[str, tuple[bytes, bytes]] = {}


class _Target(NamedTuple):
    """What our precompiled headers depend on."""

    arch: str
    core: str
    has_devkit: bool  # its libraries then replace our models of them
    has_typed_spaces: bool = False
    has_simt: bool = True

    @staticmethod
    def of(options: Options, core: str, has_typed_spaces: bool) -> _Target:
        return _Target(options.arch, core, options.checkout(DEVKIT) is not None, has_typed_spaces)


class Diagnostic(NamedTuple):
    message: str
    location: Location
    offset: int
    notes: tuple[Diagnostic, ...]


class Parse:
    """One translation unit. Its cursors are valid for as long as it lives."""

    def __init__(self, handle: int, files: Files, overlay: Mapping[str, bytes], has_typed_spaces: bool) -> None:
        self.handle = handle
        self.has_typed_spaces = has_typed_spaces
        self.root: Cursor = api.getTranslationUnitCursor(handle)
        self.matmul: Inclusion | None = None  # if that was precompiled, and so is not among the files or declarations
        self._files = files
        self._overlay = overlay
        weakref.finalize(self, dispose, handle).atexit = False

    def errors(self) -> list[Diagnostic]:
        return self._errors

    @cached_property
    def _errors(self) -> list[Diagnostic]:
        errors = []
        for error in _diagnostics(api.getDiagnosticSetFromTU(self.handle), _ERROR):
            errors.append(error)
            if error.message == ENDLESS_INCLUDE:  # all that follows is read 200 times over, and redefines itself
                break
        return errors

    @cached_property
    def declarations(self) -> list[Cursor]:
        """The outermost ones, and the instantiations of functions."""
        return [cursor for cursor in self.root.children if not kinds.MACRO <= cursor.kind <= kinds.INCLUDE]

    @cached_property
    def definitions(self) -> list[Cursor]:
        """The user's functions that have a body, instantiations included."""
        found = {cursor.key: cursor for cursor in self.functions if _is_defined(cursor)}
        return list(found.values())

    @cached_property
    def functions(self) -> list[Cursor]:
        """Every declaration of one by the user."""
        return [cursor for cursor in _functions(self.declarations) if not is_ours(cursor.position.expanded()[0])]

    def user_files(self) -> list[str]:
        return [file for file in self._read if not is_ours(file)]

    def is_precompiled(self, file: str) -> bool:
        """Whether it is part of Matmul's source, in which clang then found no error."""
        return self.matmul is not None and file not in self._read

    @cached_property
    def _read(self) -> dict[str, None]:
        return dict.fromkeys(included_files(self.handle))

    def locate(self, file: str, offset: int) -> Location:
        return _locate(file, self.contents(file), offset)

    def contents(self, file: str) -> bytes:
        """As clang was given it."""
        given = self._overlay.get(os.path.abspath(file))
        return read_source(file, self._files) if given is None else given


def _functions(cursors: list[Cursor]) -> Iterator[Cursor]:
    for cursor in cursors:
        if cursor.kind in kinds.FUNCTIONS:
            yield cursor
        elif cursor.kind in _SCOPES:
            yield from _functions(cursor.children)


def _is_defined(function: Cursor) -> bool:
    if api.isCursorDefinition(function):
        return not api.CXXMethod_isDefaulted(function)
    return bool(api.isInvalidDeclaration(function) and function.template)  # an instantiation that failed has no body


def _locate(file: str, text: bytes, offset: int) -> Location:
    before = (text[:offset] + b" ").splitlines()
    return Location(file, len(before), len(before[-1]))


def is_ours(file: str) -> bool:
    return file.startswith(HEADERS)


def our_headers() -> list[str]:
    files = (os.path.join(folder, name) for folder, _, names in os.walk(HEADERS) for name in names)
    return sorted(file for file in files if file.endswith(".h"))


def read_source(path: str, files: Files) -> bytes:
    try:
        return files.read(path)
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None


def parse(path: str, source: bytes, options: Options, files: Files, core: str, skim: bool = False) -> Parse:
    """To skim is to skip the bodies of functions."""
    if options.defines.get("__NPU_ARCH__") not in (
        None,
        *(str(c.npu_arch) for c in CHIPS.values() if c.name == options.arch),
    ):
        raise UsageError(f"__NPU_ARCH__ follows from the architecture, {options.arch}; choose another with --arch")
    if (offset := written_too_deep(source)) is not None:
        raise KernelError([too_deep(_locate(path, source, offset))])
    typed_sources = _with_typed_spaces.setdefault(files, set())
    if path not in typed_sources and not (options.sdk and address_spaces.includes_tensor_api(source)):
        result = _parse(path, source, options, files, _Target.of(options, core, False), skim)
        own = [file for file in result.user_files() if not is_library_file(file, options.sdk)]
        functions = (each for each in result.functions if not is_library_file(each.position.expanded()[0], options.sdk))
        has_tensor_api = any(f"{os.sep}tensor_api{os.sep}" in file for file in result.user_files())
        if skim or not (has_tensor_api or address_spaces.are_told_apart(list(map(result.contents, own)), functions)):
            return result
    typed_sources.add(path)
    return _parse(path, source, options, files, _Target.of(options, core, True), skim)


def _parse(path: str, source: bytes, options: Options, files: Files, target: _Target, skim: bool) -> Parse:
    result = _parse_for(path, source, options, files, target, skim)
    texts = (result.contents(file) for file in result.user_files() if not is_library_file(file, options.sdk))
    if simt_names.are_in_the_way(result.errors(), HEADERS, texts):
        return _parse_for(path, source, options, files, target._replace(has_simt=False), skim)
    return result


def _parse_for(path: str, source: bytes, options: Options, files: Files, target: _Target, skim: bool) -> Parse:
    """Again and again, while clang's errors say how to make it accept more."""
    for_clang = address_spaces.as_typed_cpp if target.has_typed_spaces else as_plain_cpp
    # The second line end closes a last line that ends in a backslash.
    whole = for_clang(source) + b"\n\n" + options.suffix.encode()
    headers = _untied_headers.setdefault(files, {})
    key = f"{path} {options.sdk}"
    needs = _needs.setdefault(files, {}).setdefault(key, LibraryNeeds(options, source, HEADERS))
    matmul = _matmul_headers.setdefault(files, {}).get(key) or MatmulHeader(path, source, options, HEADERS)
    _matmul_headers[files][key] = matmul

    def run(mode: int) -> Parse:
        result = _run(path, flags, files, overlay, mode)
        result.matmul = inclusion
        return result

    while True:
        inclusion = None if target.has_typed_spaces else matmul.inclusion(options)
        precompiled = inclusion and _with_matmul(target, needs, inclusion, matmul.checksum)
        flags = _flags(options, target, needs, precompiled or _prelude(target))
        inclusion = inclusion if precompiled else None
        overlay = needs.overlay | {**options.files, **_untied_earlier(options), **headers, os.path.abspath(path): whole}
        try:
            result = run(_KEEP_GOING | _SKIP_BODIES * skim)
        except UsageError:
            if not precompiled:
                raise
            with suppress(OSError):  # clang refuses it once a file of the checkout has been touched
                os.unlink(precompiled)
            matmul.rule_out()
            continue
        if not needs.grow(result) | matmul.learn(result, options):
            break
    for _ in range(_MOST_REPAIRS):
        untied = {os.path.abspath(file): text for file, text in older_clang.with_ties_broken(result).items()}
        if not untied:
            break
        if len(untied) == 1:
            headers |= untied
            for file in (file for file in untied if is_library_file(file, options.sdk)):
                _untied_in_checkouts[file] = options.files.get(file) or read_source(file, files), untied[file]
        overlay = overlay | untied
        result = run(_KEEP_GOING | _SKIP_BODIES * skim)
    changed = without_host_namesakes(result.functions, result.contents)
    for file in result.user_files():
        if (plain := for_clang(changed.get(file) or result.contents(file))) != result.contents(file):
            changed[file] = plain
    for _ in range(0 if skim else _MOST_REPAIRS):
        if not (changed := changed or address_spaces.with_conversions_allowed(result)):
            break
        overlay = overlay | {os.path.abspath(file): changed[file] for file in changed}
        result, changed = run(_KEEP_GOING), {}
    return result


def _flags(options: Options, target: _Target, needs: LibraryNeeds, precompiled: str) -> list[str]:
    return [
        *("-x", "c++", *_target_flags(target), "-include-pch", precompiled),
        *(f"-D{name}={value}" for name, value in options.defines.items()),
        *(f"-I{folder}" for folder in (*options.search_dirs, *needs.include_dirs, HEADERS)),
        *(word for header in (*needs.headers, *options.forced_includes) for word in ("-include", header)),
    ]


def _untied_earlier(options: Options) -> dict[str, bytes]:
    """Those that have not changed since."""
    found = {}
    for file, (written, untied) in _untied_in_checkouts.items():
        with suppress(OSError):
            if is_library_file(file, options.sdk) and Files(options.files).read(file) == written:
                found[file] = untied
    return found


def _target_flags(target: _Target) -> list[str]:
    arch, core, has_devkit, has_typed_spaces, has_simt = target
    if arch not in CHIPS:
        raise UsageError(f"unknown architecture '{arch}'; choose from {', '.join(CHIPS)}")
    core_macro = "__DAV_CUBE__" if core == "cube" else "__DAV_VEC__"
    flags = [*_FLAGS, f"-D__NPU_ARCH__={CHIPS[arch].npu_arch}", f"-D{core_macro}", "-D__CCE__"]
    flags += address_spaces.FLAGS if has_typed_spaces else ()
    flags += () if has_simt else (simt_names.WITHOUT_SIMT,)
    return [*flags, "-D__ASC_DEVKIT__"] if has_devkit else flags


def _prelude(target: _Target) -> str:
    """The path of our precompiled headers. The cache may be emptied while a process lives."""
    if not os.path.exists(_precompiled(target)):
        _precompiled.cache_clear()
    return _precompiled(target)


@cache
def _precompiled(target: _Target) -> str:
    flags = ["-x", "c++-header", *_target_flags(target), f"-I{HEADERS}"]

    def precompile(made: Path) -> None:
        result = _run(HEADERS + "prelude.h", flags, Files(), {}, _INCOMPLETE | _FOR_SERIALIZATION)
        if errors := result.errors():
            raise RuntimeError("\n".join(f"{error.location}: {error.message}" for error in errors[:10]))
        _save(result, made)

    return str(cached("headers", _key(target, flags), precompile, MAX_PRECOMPILED, ".pch"))


def _with_matmul(target: _Target, needs: LibraryNeeds, inclusion: Inclusion, checksum: int) -> str:
    """The path of our precompiled headers with Matmul's source after them. Empty if clang finds fault with that."""
    first = (HEADERS + "prelude.h", *needs.always_read)
    flags = [
        *("-x", "c++-header", *_target_flags(target)),
        *(f"-I{folder}" for folder in (*needs.include_dirs, HEADERS)),
        *(word for header in first for word in ("-include", header)),
    ]
    path = HEADERS + "with_matmul.h"  # made here

    def precompile(made: Path) -> None:
        result = _run(path, flags, Files(), needs.overlay | {path: inclusion.text}, _INCOMPLETE | _FOR_SERIALIZATION)
        made.touch()
        if not result.errors():
            _save(result, made)

    entry = cached("headers", _key(target, flags, inclusion, checksum), precompile, MAX_PRECOMPILED, ".pch")
    return str(entry) if entry.stat().st_size else ""


def _key(target: _Target, *inputs: object) -> str:
    stats = [(header, os.stat(header)) for header in our_headers()]
    headers = [(name, stat.st_size, stat.st_mtime_ns) for name, stat in stats]
    state = repr([*inputs, _RECORD_MACROS, text(api.getClangVersion()), headers])
    return f"{target.arch}-{target.core}-{zlib.crc32(os.fsencode(state)):08x}"


def _save(headers: Parse, file: Path) -> None:
    check_room(file, _ROOM_TO_SAVE)
    if api.saveTranslationUnit(headers.handle, os.fsencode(file), 0):
        raise OSError("clang could not save its headers")


@cache
def _index() -> int:
    # Leaving out the precompiled declarations also lists instantiated functions among the top-level cursors.
    return int(api.createIndex(1, 0))


def _run(path: str, flags: Sequence[str], files: Files, overlay: Mapping[str, bytes], mode: int) -> Parse:
    words = (c_char_p * len(flags))(*map(os.fsencode, flags))
    unsaved = (UnsavedFile * len(overlay))(
        *(UnsavedFile(os.fsencode(n), data, len(data)) for n, data in overlay.items())
    )
    name = os.fsencode(os.path.abspath(path))
    call = partial(api.parseTranslationUnit, _index(), name, words, len(words), unsaved, len(unsaved))
    handle = on_a_deep_stack(partial(call, mode | _RECORD_MACROS))
    if not handle:
        raise UsageError(f"clang could not parse {path}")
    return Parse(handle, files, overlay, address_spaces.MACRO in flags)


def _diagnostics(group: int, least_severity: int) -> Iterator[Diagnostic]:
    for index in range(api.getNumDiagnosticsInSet(group) if group else 0):
        item = api.getDiagnosticInSet(group, index)
        if api.getDiagnosticSeverity(item) >= least_severity:
            file, line, column, offset = api.getDiagnosticLocation(item).expanded()
            notes = tuple(_diagnostics(api.getChildDiagnostics(item), 0))
            message = address_spaces.with_spaces_named(text(api.getDiagnosticSpelling(item)), HEADERS + "qualifiers.h")
            yield Diagnostic(message, Location(file, line, column), offset, notes)
