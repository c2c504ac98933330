"""A digest of all that a report depends on, worked out without a parse.

Every include is looked up afresh, so a header that appears, goes or hides another changes the digest too.
"""

import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

import ascinterp
from ascinterp import lint_rules
from ascinterp.files import Files
from ascinterp.frontend import Source
from ascinterp.frontend.parsing import HEADERS, our_headers
from ascinterp.lexer import regex
from ascinterp.lint_rules.plugins import plugins

_GAP = rb"(?:[ \t]|/\*(?:[^*]|\*(?!/))*+\*/)*+"
_NAME = rb'(?:"([^"\r\n\0]+)"|<([^>\r\n\0]+)>)?'
_DIRECTIVE = regex(rb"#%s(?:include_next|include|import|embed)\b%s%s" % (_GAP, _GAP, _NAME))
_TEST = regex(rb"__has_(?:include_next|include|embed)%s\(%s%s" % (_GAP, _GAP, _NAME))
_CONTINUATION = regex(rb"\\[ \t]*\n")
_PATH_VARIABLES = ("CPATH", "CPLUS_INCLUDE_PATH")  # clang searches these too
# Half of the package, which lint never imports.
UNUSED_FOLDERS = (
    *("checks", "epilogues", "explore", "golden", "host", "host_code", "interpreter", "line_coverage", "machine"),
    *("operator_tests", "ops", "report", "rule_examples", "session", "timing"),
)


class _ComputedInclude(Exception):
    """A macro names the file, so the text does not tell which it is."""


def key_of(source: Source, settings: str, paths: Iterable[str], files: Files) -> str | None:
    """`paths` were read to open the source, as an operator's host code is. None if the inputs cannot be listed."""
    from hashlib import sha256  # slow to import, and a run has no need of it

    digest = sha256(repr((_tools(), os.getcwd(), source.path, source.options, settings)).encode())
    try:
        for path in (*paths, *_reachable(source, files)):
            text = _text(path, files)
            digest.update(repr((path, text is None or len(text))).encode())
            digest.update(text or b"")
    except _ComputedInclude:
        return None
    return digest.hexdigest()


def _reachable(source: Source, files: Files) -> Iterator[str]:
    """The source and each file that an include may mean, under any `#if` and in any folder that is searched."""
    options = source.options
    variables = (os.environ.get(name) for name in _PATH_VARIABLES)
    folders = [*options.search_dirs, *(each for value in variables if value for each in value.split(os.pathsep))]
    pending = [os.path.abspath(source.path), *options.forced_includes]
    probed, seen = set(pending), set()
    real_folder = cache(os.path.realpath)

    def look_for(names: Iterable[str], places: list[str]) -> None:
        for path in (os.path.join(place, name) for name in names for place in places):
            if path not in probed:
                probed.add(path)
                if os.path.isfile(path):
                    pending.append(path)

    if folders:
        look_for(_names_in_our_headers(), folders)
    look_for((name for value in options.defines.values() for name in _names(os.fsencode(value))), folders)
    for path in pending:
        # A `..` counts from where a link leads. A linked file's own includes count from beside the link.
        folder, name = os.path.split(path)
        place = os.path.join(real_folder(folder), name)
        yield place
        if os.path.islink(place):
            yield os.path.realpath(place)
        if place not in seen:
            seen.add(place)
            text = options.files.get(os.path.abspath(path)) or _text(place, files) or b""
            look_for(_names(text), [real_folder(folder), *folders])


def _text(path: str, files: Files) -> bytes | None:
    try:
        return files.read(path)
    except OSError:
        return None


@lru_cache(256)
def _names(text: bytes) -> list[str]:
    text = _CONTINUATION.sub(b"", text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")).replace(b"%:", b"#")
    names = []
    for found in (*_DIRECTIVE.finditer(text), *_TEST.finditer(text)):
        if name := found[1] or found[2]:
            names.append(os.fsdecode(name))
        elif not text[text.rfind(b"\n", 0, found.start()) + 1 : found.start()].lstrip(b" \t").startswith(b"//"):
            raise _ComputedInclude
    return names


@cache
def _names_in_our_headers() -> list[str]:
    """A header of the user's may take the place of one that ours include."""
    return sorted({name for header in our_headers() for name in _names(Path(header).read_bytes())})


def _tools() -> str:
    return _our_code() + _state_of(plugins().code) + repr([rule.__qualname__ for rule in plugins().rules])


@cache
def _our_code() -> str:
    clang = find_spec("clang")
    native = [os.path.join(folder, "native") for folder in (clang and clang.submodule_search_locations) or ()]
    top = os.path.realpath(ascinterp.__path__[0]) + os.sep
    beside = [folder for folder in (*lint_rules.__path__, HEADERS) if not os.path.realpath(folder).startswith(top)]
    inside = [top + name for name in sorted(os.listdir(top)) if name not in ("__pycache__", *UNUSED_FOLDERS)]
    return sys.version + _state_of([*inside, *beside, *native])


def _state_of(paths: Iterable[str]) -> str:
    """Installed files go by their size and times, which is quicker than reading them."""
    pending, states = list(paths), []
    for path in pending:
        with suppress(OSError):
            status = os.stat(path)
            if stat.S_ISDIR(status.st_mode):
                pending += [f"{path}/{name}" for name in sorted(os.listdir(path)) if name != "__pycache__"]
            else:
                # An installer that links files into another environment changes the ctime of them all.
                changed = status.st_ctime_ns if status.st_nlink == 1 else status.st_ino
                states.append((path, status.st_size, status.st_mtime_ns, changed))
    return repr(states)
