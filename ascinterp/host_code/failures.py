"""Says why host code did not build. Our headers are not the toolkit's, so it blames the user only when certain."""

import re

from ascinterp.files import Files
from ascinterp.findings import Location
from ascinterp.frontend import Options
from ascinterp.frontend.checkouts import DEVKIT, OPBASE, checkout_advice, is_library_file
from ascinterp.frontend.sdk_names import sdk_names
from ascinterp.host.diagnostics import OF_DEVKIT, CompilerError, first_error, is_users, missing_header
from ascinterp.host.stop import Stop

_OF_OPBASE = re.compile(r"atvoss|op_common|Ops::Base")
_SYNTAX = re.compile(r"expected (?:'[;,)}\]]'|expression|primary-expression before '[;,)]')|missing terminating")
_MACRO_CALL = re.compile(rb"\b[A-Z][A-Z\d_]{3,}\s*\(")
_UNKNOWN_VARIABLE = re.compile(r"'([a-z]\w*)' was not declared in this scope|undeclared identifier '([a-z]\w*)'")
_UNKNOWN_MEMBER = re.compile(
    r"'(?:const )?(?:struct |class )?([\w:]+)'.* has no member named|member named .* in '(.*)'"
)
_TOOLKIT_NAMESPACES = ("ge::", "gert::", "fe::", "ops::Op", "Ops::", "platform_ascendc::", "std::", "ascinterp::")
_STANDARD_TYPES = re.compile(r"\w+_t|size_type|uint|ulong|ushort|half|bfloat16|errno")


def is_operators(file: str, options: Options) -> bool:
    """Whether a line of this file can be the user's fault."""
    return is_users(file) and not is_library_file(file, options.sdk) and not _in_opbase(file, options)


def _in_opbase(file: str, options: Options) -> bool:
    opbase = options.checkout(OPBASE)
    return opbase is not None and file.startswith(f"{opbase.root}/src/")


def compile_failure(output: str, place: Location, options: Options) -> Stop:
    error = first_error(output, lambda file: is_operators(file, options))
    if error is None:
        return Stop("unsupported", "the operator's host code cannot be built", place, detail=output[:1500].strip())
    location = error.location or place
    if header := missing_header(output):
        help = _advice(header, options) or "add its folder with -I"
        return Stop("unsupported", f"the operator's host code needs the header {header}", location, help=help)
    if is_operators(error.file, options) and _is_certain(error, location):
        message = f"the operator's host code does not compile: {error.message}"
        return Stop("compile-error", message, location, detail=error.rest)
    return Stop(
        "unsupported",
        f"the operator's host code does not compile against our stand-in headers: {error.message}",
        location,
        help=_advice(error.message, options) or "if the toolkit accepts this, give `tiling` in a case file instead",
        detail=error.rest,
    )


def link_failure(symbols: list[str], place: Location, options: Options) -> Stop:
    listed = ", ".join(f"`{name.partition('(')[0]}`" for name in symbols[:3]) + " and more" * (len(symbols) > 3)
    message = f"the operator's host code needs {listed}, which no source near its headers defines"
    return Stop("unsupported", message, place, help=_advice(listed, options))


def _advice(text: str, options: Options) -> str:
    for library, pattern in ((OPBASE, _OF_OPBASE), (DEVKIT, OF_DEVKIT)):
        if pattern.search(text) and not options.checkout(library):
            return checkout_advice(library)
    return ""


def _is_certain(error: CompilerError, location: Location) -> bool:
    """Whether no header of the toolkit could make it right."""
    files = Files()
    line, before = (files.line(location.file, max(location.line - back, 1)) for back in (0, 1))
    if _SYNTAX.search(error.message):
        return not _MACRO_CALL.search(before + line)
    if found := _UNKNOWN_VARIABLE.search(error.message):
        name = found[1] or found[2]
        is_value = re.search(rb"\b%b\b\s*(?:[-+/%%=;,)\].\[?|!]|[*&<>] |[<>]=)" % name.encode(), line)
        is_known = name in sdk_names() or _STANDARD_TYPES.fullmatch(name) or f"'std::{name}'" in error.message
        return bool(is_value) and not is_known
    if found := _UNKNOWN_MEMBER.search(error.message):
        owner = found[1] or found[2]
        return not owner.startswith(_TOOLKIT_NAMESPACES) and owner.rpartition("::")[2] not in sdk_names()
    return False
