"""Device code can call only device functions. To clang a qualifier is a mere note, so host namesakes are hidden."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from ascinterp.frontend import kinds
from ascinterp.frontend.libclang import Cursor, api
from ascinterp.frontend.qualifiers import is_constexpr, is_device_code, runs_on_device
from ascinterp.lexer import only_code, regex

_QUALIFIER = regex(rb"__(?:(?:host_)?aicore|global|callee|sim[dt]_\w+)__")
_MACRO = regex(rb"\b[A-Z][A-Z0-9_]{3,}\b")  # which may stand for a qualifier

Reader = Callable[[str], bytes]


def without_host_namesakes(functions: Iterable[Cursor], read: Reader) -> dict[str, bytes]:
    """The files that declare one, each with its name changed. No byte moves."""
    by_name: dict[str, list[Cursor]] = defaultdict(list)
    for function in functions:
        by_name[function.name].append(function)
    texts: dict[str, bytes] = {}
    for name, alike in by_name.items():
        for function in _host_ones(alike, read) if len(alike) > 1 and name.isidentifier() else ():
            file, _, _, offset = function.position.expanded()
            text = texts.get(file) or read(file)
            texts[file] = text[:offset] + b"$" + text[offset + 1 :]
    return texts


def _host_ones(alike: list[Cursor], read: Reader) -> Iterator[Cursor]:
    written = [each for each in alike if not each.template and each.kind != kinds.CONSTRUCTOR]
    if len(written) < 2:
        return
    # With the signature of an earlier one, a function gets that one's qualifier and loses its own.
    clashing = [each for each in written if _clashes(each, written)]
    device = [each for each in written if (_says_device(each, read) if each in clashing else is_device_code(each))]
    homes = {_home(each) for each in device if "global" not in each.marks}
    host = [each for each in written if each not in device and _home(each) in homes and not is_constexpr(each)]
    host += [each for each in alike if host and each.template and not runs_on_device(each.template)]
    yield from (each for each in host if _home(each) in homes and not each.position.is_in_macro)


def _clashes(function: Cursor, written: list[Cursor]) -> bool:
    earlier = written[: written.index(function)]
    is_second_body = function.body and any(each.key == function.key and each.body for each in earlier)
    return bool(is_second_body or api.isInvalidDeclaration(function))


def _says_device(function: Cursor, read: Reader) -> bool:
    file, _, _, offset = function.position.expanded()
    before = only_code(read(file)[:offset])
    head = re.sub(rb"#.*", b"", before[max(map(before.rfind, (b";", b"{", b"}"))) + 1 :])
    return bool(_QUALIFIER.search(head) or _MACRO.search(head))


def _home(function: Cursor) -> str:
    """A member's class. All namespaces count as one, since `using` joins them."""
    scope = function.parent
    return scope.name if scope and scope.kind in kinds.CLASSES else ""
