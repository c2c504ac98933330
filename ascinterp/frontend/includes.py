"""The include files that were not found, and whether a result may depend on them."""

from __future__ import annotations

from ascinterp.findings import Finding, Location
from ascinterp.frontend.checkouts import checkout_advice, library_of
from ascinterp.frontend.macros import Macros
from ascinterp.frontend.options import Options
from ascinterp.frontend.parsing import Diagnostic, Parse
from ascinterp.frontend.sdk_names import is_toolkit_header, sdk_names
from ascinterp.lexer import regex

_MISSING_FILE = regex(r"'(.*)' file not found")
_SYSTEM_FOLDERS = ("sys/", "linux/", "asm/", "bits/", "net/", "netinet/", "arpa/")
_OF_DEVKIT = regex(r"(?:lib|adv_api|tensor_api)/")
_UNMODELLED_HEADER = regex(r"(?:lib|adv_api|c_api|simt_api|tensor_api|aicpu_api|highlevel_api)/")
# The toolkit's headers for host code, which a tiling header that both sides share may include.
_FOR_TILING = regex(r"register/(?:op_\w+|tilingdata_base)\.h|exe_graph/runtime/|platform/platform_\w+\.h")
# The toolkit also has a "tiling.h" and a "utils.h" in its folders. With no folder, those are the user's.
_UNMISTAKABLE = regex(
    r".*/|kernel_|asc|acl|std\w+\.h|\w+_(?:api|intf|ascendc)\.h"
    r"|(?:assert|ctype|errno|fcntl|float|inttypes|limits|math|pthread|securec|string|time|unistd)\.h"
)


def _not_found(name: str, location: Location, options: Options) -> Finding:
    help = "if device code needs it, add its folder with -I"
    if (library := library_of(name)) and not options.checkout(library):
        help = f"it is part of a library: {checkout_advice(library)}"
    return Finding("unsupported", "note", f"include file '{name}' was not found", location, help=help)


class MissingIncludes:
    def __init__(self, parse: Parse, errors: list[Diagnostic], macros: Macros, options: Options) -> None:
        self._parse = parse
        self._macros = macros
        names = {error: found[1] for error in errors if (found := _MISSING_FILE.match(error.message))}
        self._all = {error: _not_found(name, error.location, options) for error, name in names.items()}
        self._users = [error for error, name in names.items() if not self._is_passed_over(error, name)]
        self.findings = [self._all[error] for error in self._users]
        self.are_all_angled = all(map(self._is_angled, self._users))  # and so are libraries, not the project's own
        self.brings_more_of_the_sdk = any(map(_UNMODELLED_HEADER.match, names.values()))
        self.lacks_a_library = any(map(_OF_DEVKIT.match, names.values()))  # of asc-devkit

    def finding_for(self, error: Diagnostic) -> Finding | None:
        return self._all.get(error)

    def that_may_matter(self, host_lacks_names: bool) -> list[Finding]:
        """A header can change device code that compiles without it: by a macro, an overload or a specialisation.

        One is taken for the host's if it is a library's or host code misses names, and no condition lacks a macro.
        """
        return [
            self._all[error]
            for error in self._users
            if not (host_lacks_names or self._is_angled(error)) or self._may_set_a_condition(error)
        ]

    def _may_set_a_condition(self, error: Diagnostic) -> bool:
        for file in self._parse.user_files():
            names = self._macros.undefined_in(file, error.offset if file == error.location.file else 0)
            if any(not name.startswith("__") and name not in sdk_names() for name in names):
                return True
        return False

    def _is_passed_over(self, error: Diagnostic, name: str) -> bool:
        if library_of(name):
            return False
        if _FOR_TILING.match(name):
            return True
        if not self._is_angled(error):
            return bool(_UNMISTAKABLE.match(name)) and is_toolkit_header(name)
        is_system = "." not in name or name.startswith(_SYSTEM_FOLDERS) or is_toolkit_header(f"<{name}>")
        return is_system or is_toolkit_header(name)

    def _is_angled(self, error: Diagnostic) -> bool:
        return self._parse.contents(error.location.file).startswith(b"<", error.offset)
