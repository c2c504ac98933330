"""One parse of a source file: its functions and variables, each made on first use."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, cached_property, partial
from typing import NamedTuple

from ascinterp import ir
from ascinterp.findings import Finding, Location
from ascinterp.frontend import kinds
from ascinterp.frontend.checkouts import is_blaze_file, is_library_file, is_matmul_file, is_self_contained_file
from ascinterp.frontend.libclang import Cursor, api
from ascinterp.frontend.linking import Linker
from ascinterp.frontend.lower import bodies
from ascinterp.frontend.options import Options
from ascinterp.frontend.parsing import HEADERS, Parse, is_ours
from ascinterp.frontend.placeholders import Placeholders
from ascinterp.frontend.problems import Problems
from ascinterp.frontend.qualifiers import is_constexpr, is_template
from ascinterp.frontend.types import TypeTable

_ROLES = {kinds.CONSTRUCTOR: "constructor", kinds.DESTRUCTOR: "destructor"}
_GM = re.compile(rb"\b(?:__gm__|GM_ADDR)\b")


class Declaration(NamedTuple):
    """A function as calls see it."""

    function: ir.Function
    cursor: Cursor  # its definition, if it has one
    owner: ir.Type | None  # the class, if it takes `this`
    statics: dict[str, ir.Static]
    outputs: tuple[str, ...]


class Unit:
    def __init__(
        self,
        parse: Parse,
        path: str,
        options: Options,
        linker: Linker | None = None,
        placeholders: Placeholders | None = None,
    ) -> None:
        self.parse = parse
        self.options = options
        self._linker = linker  # if the program has other sources
        self.errors = Problems(parse, options, placeholders)
        self._is_in_checkout = cache(partial(is_library_file, sdk=options.sdk))
        self._is_in_matmul = cache(partial(is_matmul_file, sdk=options.sdk))
        self._is_self_contained = cache(partial(is_self_contained_file, sdk=options.sdk))
        self._is_in_blaze = cache(partial(is_blaze_file, sdk=options.sdk))
        self.types = TypeTable(self.errors, self._space_of)
        # For each lambda's class, the field that holds each captured variable; None stands for `this`.
        self.closures: dict[ir.Type, dict[int | None, ir.Field]] = {}
        self.cursors: dict[ir.Function, Cursor] = {}  # of the functions that have been declared
        self._shown = {parse.root.name: path}  # the source goes by the name that the user gave
        self._declarations: dict[int, Declaration] = {}
        self._globals: dict[int, ir.Global] = {}

    @cached_property
    def includes(self) -> list[str]:
        """The user's headers that were read."""
        return [file for file in self.parse.user_files() if file not in self._shown]

    @cached_property
    def functions(self) -> list[ir.Function]:
        """Every function that the user defined: host ones, templates and their instantiations too."""
        own = (each for each in self.parse.definitions if not self._is_in_checkout(each.position.expanded()[0]))
        return [self.declaration(cursor).function for cursor in own]

    @cached_property
    def problems(self) -> list[Finding]:
        """What is wrong outside every function."""
        return [*self.missing_includes, *map(self.shown, self.errors.loose)]

    @property
    def missing_includes(self) -> list[Finding]:
        return [self.shown(finding) for finding in self.errors.includes.findings]

    @property
    def compile_errors(self) -> list[Finding]:
        """All that the vendor's compiler is certain to reject, whether or not a kernel reaches it."""
        return [self.shown(finding) for finding in self.errors.compile_errors]

    @property
    def doubts(self) -> list[Finding]:
        """What keeps any run of this parse from being a pass, such as a header that was not found."""
        return [self.shown(finding) for finding in self.errors.doubts]

    def locate(self, cursor: Cursor) -> Location:
        file, line, column, _ = cursor.position.expanded()
        return Location(self._shown.get(file, file), line, column)

    def shown(self, finding: Finding) -> Finding:
        location = finding.location._replace(file=self._shown.get(finding.file, finding.file))
        parts = finding.rule, finding.severity, finding.message, location
        return Finding(*parts, help=finding.help, meant_name=finding.meant_name)

    def declaration(self, cursor: Cursor) -> Declaration:
        if cursor.key not in self._declarations:
            self._declarations[cursor.key] = self._declare(cursor.definition or cursor)
        return self._declarations[cursor.key]

    def variable(self, cursor: Cursor) -> ir.Global:
        return self._linker.variable(self, cursor) if self._linker else self.define(cursor)

    def define(self, cursor: Cursor) -> ir.Global:
        """A variable as this source alone has it."""
        if cursor.key not in self._globals:
            definition = cursor.definition or cursor
            type = self.types.of(definition.type)
            made = ir.Global(cursor.name, type, definition.type.is_const, definition.mark("space:"))
            made.initializer = ir.Function(cursor.name, cursor.name, self.locate(cursor), frozenset({"library"}))
            made.initializer.parameters = [ir.Var("", ir.pointer_to(type))]
            made.initializer.lower = partial(bodies.lower_global, self, made.initializer, definition)
            self._globals[cursor.key] = made
        return self._globals[cursor.key]

    def _declare(self, cursor: Cursor) -> Declaration:
        scopes = list(_scopes(cursor))
        is_member = bool(scopes) and scopes[0].kind in kinds.CLASSES
        owner = self.types.describe(scopes[0].type) if is_member and not api.CXXMethod_isStatic(cursor) else None
        location = self.locate(cursor)
        arguments = self.types.template_arguments(cursor)
        is_instance = bool(arguments) or any(
            self.types.template_arguments(s) for s in scopes if s.kind in kinds.RECORDS
        )
        qualifiers = _qualifiers(cursor, scopes, location.file, is_instance)
        if self._is_in_checkout(location.file):
            qualifiers |= {"checkout", "framework"} if self._is_in_blaze(location.file) else {"checkout"}
            is_matmul = "constexpr" not in qualifiers and self._is_in_matmul(location.file)
            if is_matmul or self._is_self_contained(location.file):
                qualifiers |= {"self_contained"}
        name = cursor.name.partition("<")[0] if cursor.kind in _ROLES else cursor.name
        function = ir.Function(name, _qualified_name(name, scopes, arguments), location, qualifiers)
        function.op, _, outputs = cursor.mark("op:").partition(" -> ")
        if "launch_bounds" in qualifiers:
            function.launch_bound = _launch_bound(cursor)
        function.lower = partial(bodies.lower_function, self, cursor)
        self.cursors[function] = cursor
        self._describe_signature(function, cursor, owner)
        if self._linker and "undefined" in qualifiers and (defined := self._linker.function(cursor)):
            _adopt(function, defined)
        if function.op and is_member:
            arguments = self.types.template_arguments(scopes[0]) | arguments
        return Declaration(function, cursor, owner, arguments, tuple(outputs.replace(",", " ").split()))

    def _describe_signature(self, function: ir.Function, cursor: Cursor, owner: ir.Type | None) -> None:
        function.returns = self.types.describe(cursor.result_type)
        if isinstance(function.returns, ir.Struct):
            function.parameters.append(ir.Var("", ir.pointer_to(function.returns)))
        if owner:
            function.parameters.append(ir.Var("this", ir.pointer_to(owner)))
        for parameter in cursor.arguments:
            type = self.types.describe(parameter.type)
            function.written_types.append(type)
            passed = ir.pointer_to(type) if isinstance(type, ir.Struct) else type
            location = function.location if "library" in function.qualifiers else self.locate(parameter)
            variable = ir.Var(parameter.name, passed, location, self._space_of(parameter))
            variable.is_reference = parameter.type.is_reference
            function.parameters.append(variable)

    def _space_of(self, declared: Cursor) -> str:
        """Clang drops the mark from an alias of a GM pointer, so there it is read from the text."""
        if space := declared.mark("space:"):
            return space
        if declared.type.kind != kinds.POINTER_TYPE:
            return ""
        for child in declared.children:
            alias = child.referenced if child.kind == kinds.TYPE_REF else None
            if alias and alias.kind in (kinds.TYPEDEF, kinds.TYPE_ALIAS) and alias.type.kind == kinds.POINTER_TYPE:
                file, _, _, start = alias.extent.start.expanded()
                written = self.parse.contents(file)[start : alias.extent.end.expanded()[3] + len("GM_ADDR")]
                return "gm" if _GM.search(written.partition(b";")[0]) else self._space_of(alias)
        return ""


def _adopt(declared: ir.Function, defined: ir.Function) -> None:
    """Callers keep the types of their own parse. An `extern "C"` name may have been defined with other parameters."""
    if [type.size for type in declared.written_types] == [type.size for type in defined.written_types]:
        declared.location, declared.qualifiers = defined.location, defined.qualifiers
        declared.parameters, declared.launch_bound = defined.parameters, defined.launch_bound
        declared.lower = lambda: defined.body


def _launch_bound(function: Cursor) -> int | None:
    marks = (each for each in function.children if each.kind == kinds.ANNOTATION and each.name == "asc:launch_bounds")
    number = next((argument.evaluate() for mark in marks for argument in mark.children), None)
    return None if number is None else int(number)


def _scopes(cursor: Cursor) -> Iterator[Cursor]:
    scope = cursor.parent
    while scope and scope.kind != kinds.TRANSLATION_UNIT:
        yield scope
        scope = scope.parent


def _qualifiers(cursor: Cursor, scopes: list[Cursor], file: str, is_instance: bool) -> frozenset[str]:
    # A space on the return type lands on the function.
    written = {mark for mark in cursor.marks if not mark.startswith(("op:", "space:"))}
    facts = {
        "library": is_ours(file),
        "host_api": file.startswith(f"{HEADERS}acl/"),
        "builtin": cursor.name.startswith(("__builtin_", "operator new")),
        "instance": is_instance,
        "template": is_template(cursor),
        "implicit": api.CXXMethod_isDefaulted(cursor),
        "lambda": bool(scopes) and scopes[0].name.startswith("(lambda"),
        "undefined": not (api.isCursorDefinition(cursor) or cursor.mark("op:") or api.isInvalidDeclaration(cursor)),
        "constexpr": not cursor.mark("op:") and is_constexpr(cursor),
        _ROLES.get(cursor.kind, ""): cursor.kind in _ROLES,
    }
    return frozenset(written.union(name for name, holds in facts.items() if holds))


def _qualified_name(name: str, scopes: list[Cursor], arguments: dict[str, ir.Static]) -> str:
    if arguments:
        name += "<" + ", ".join("..." if argument is None else str(argument) for argument in arguments.values()) + ">"
    for scope in scopes:
        if scope.kind in kinds.RECORDS:
            return f"{scope.type.spelling}::{name}"
        if scope.name and scope.kind != kinds.LINKAGE:
            name = f"{scope.name}::{name}"
    return name
