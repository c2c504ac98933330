"""Turns the host compiler's complaints into one finding, and tells the user's mistakes from our gaps."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ascinterp import fake_headers
from ascinterp.findings import Location
from ascinterp.frontend import Options
from ascinterp.frontend.checkouts import DEVKIT, checkout_advice, is_library_file
from ascinterp.frontend.sdk_names import sdk_names
from ascinterp.host.stop import Stop
from ascinterp.host.tokens import locate

_OURS = str(Path(fake_headers.__file__).resolve().parent)
_PLACED = re.compile(r"^(?P<file>[^\s<].*?):(?P<line>\d+):(?:\d+:)? +(?P<text>.*)", re.MULTILINE)
_ERROR = re.compile(r"(?:fatal )?error: (.*)")
_NO_HEADER = re.compile(r"fatal error: (?:(.*): No such file or directory|'(.*)' file not found)")
_UNDEFINED = re.compile(r"undefined (?:reference to [`']|symbol: )([^'\n]*)|\"(.*)\", referenced from")
_DEFINED_TWICE = re.compile(r"(?:(?<!error: )multiple definition of [`']|duplicate symbol:? '?)([^'\n]*)")
_UNDECLARED = re.compile(
    r"not (?:been )?declared|not a member|not name a|no member|no type named|no template named|undeclared|unknown type"
    r"|is not a namespace|incomplete type"
)
_SDK_NAME = re.compile(
    r"acl[a-z]*[A-Z]\w*|ACL_\w+|ASCRT_\w+|AscendC|matmul_tiling|optiling|platform_ascendc|ge|gert|fe"
)
OF_DEVKIT = re.compile(r"matmul_tiling|AscendC|TCubeTiling|\w+Tiling(?:Func)?'")
_SHOWN_LINES = 12


def is_users(file: str) -> bool:
    return not file.startswith((_OURS, "/usr/include/", "/usr/lib/")) and "/include/c++/" not in file


def missing_header(output: str) -> str:
    found = _NO_HEADER.search(output)
    return found[1] or found[2] if found else ""


def undefined_symbols(output: str) -> list[str]:
    return list(dict.fromkeys(gnu or apple for gnu, apple in _UNDEFINED.findall(output)))


def undeclared_names(output: str) -> set[str]:
    """With the namespaces that the compiler looked in."""
    errors = (line["text"].partition("; did you mean")[0] for line in _PLACED.finditer(output))
    quoted = (name for text in errors if _UNDECLARED.search(text) for name in re.findall(r"'([\w:]+)'", text))
    return {word for name in quoted for word in name.split("::")}


class CompilerError(NamedTuple):
    message: str
    names: list[str]  # that it quotes
    file: str
    location: Location | None  # the user's line that led there
    rest: str


def first_error(output: str, is_own: Callable[[str], bool] = is_users) -> CompilerError | None:
    placed = list(_PLACED.finditer(output))
    errors = [line for line in placed if _ERROR.match(line["text"])]
    if not errors:
        return None
    # GCC may trip over an unknown type before it names it, so prefer an error on that line that does.
    on_first_line = [line for line in errors if line.group("file", "line") == errors[0].group("file", "line")]
    errors[0] = next((line for line in on_first_line if _UNDECLARED.search(line["text"])), errors[0])
    message = _ERROR.sub(r"\1", errors[0]["text"], count=1)
    names = re.findall(r"'([^']+)'", message.partition("; did you mean")[0])
    # An error inside a library is the fault of the line that led there.
    blamed = next((line for line in (errors[0], *placed) if is_own(line["file"])), None)
    location = locate(blamed["file"], int(blamed["line"]), names[0] if names else "") if blamed else None
    return CompilerError(message, names, errors[0]["file"], location, _rest(placed, errors[0]))


def explain_failure(output: str, main: Location, device_functions: set[str], options: Options) -> Stop:
    error = first_error(output, lambda file: is_users(file) and not is_library_file(file, options.sdk))
    if error is None or _DEFINED_TWICE.search(output):
        return _link_failure(output, main)
    message, names, location = error.message, error.names, error.location or main
    if header := missing_header(output):
        return Stop("unsupported", f"cannot find the header {header}", location, help="add its folder with -I")
    if _UNDECLARED.search(message):
        if device := [name for name in names if name in device_functions]:
            help = "mark it `__host__ __aicore__` or `constexpr`, or call it from a kernel"
            return Stop("compile-error", f"host code calls the device function `{device[0]}`", location, help=help)
        if any(word in sdk_names() or _SDK_NAME.fullmatch(word) for name in names for word in name.split("::")):
            help = "launch the kernel without main(), by --arg or a case file"
            if not options.checkout(DEVKIT) and OF_DEVKIT.search(message):
                help = f"{checkout_advice(DEVKIT)}, or {help}"
            return Stop(
                "unsupported", f"host code needs a part of the SDK that is not modelled: {message}", location, help=help
            )
    if is_library_file(error.file, options.sdk):
        return Stop("unsupported", f"the SDK's host code does not compile with our headers: {message}", location)
    if error.file.startswith(_OURS) and error.location is None:
        return Stop("unsupported", f"host code uses a device type that cannot be built natively: {message}", location)
    return Stop("compile-error", f"the host code does not compile: {message}", location, detail=error.rest)


def _rest(placed: list[re.Match[str]], first: re.Match[str]) -> str:
    """The compiler's other lines, without its excerpts: their columns belong to the rewritten text."""
    lines = [f"{line['file']}:{line['line']}: {line['text'][:200]}" for line in placed if line is not first]
    return "\n".join(lines[:_SHOWN_LINES])


def _link_failure(output: str, main: Location) -> Stop:
    if twice := _DEFINED_TWICE.search(output):
        help = "name only one of them; a file that another includes is no source of its own"
        return Stop("compile-error", f"two sources define `{twice[1]}`", main, help=help)
    names = undefined_symbols(output)
    if not names:
        return Stop(
            "unsupported", "the host compiler failed", main, detail="\n".join(output.splitlines()[:_SHOWN_LINES])
        )
    return undefined_failure(names, main)


def undefined_failure(names: list[str], main: Location) -> Stop:
    listed = ", ".join(f"`{name}`" for name in names[:3]) + (" and more" if len(names) > 3 else "")
    help = "name every source of the program, as in `ascinterp run main.cpp kernel.asc`"
    return Stop("unsupported", f"the program needs {listed}, which no source that was given defines", main, help=help)
