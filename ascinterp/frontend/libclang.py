"""The C interface of libclang, through ctypes. It loads and walks several times faster than `cindex`."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from ctypes import (
    CFUNCTYPE,
    POINTER,
    PyDLL,
    Structure,
    addressof,
    c_char_p,
    c_double,
    c_int,
    c_longlong,
    c_size_t,
    c_uint,
    c_ulong,
    c_void_p,
    py_object,
)
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Generic, TypeVar

from ascinterp.errors import UsageError
from ascinterp.frontend import kinds

T = TypeVar("T")


class _Kept(Generic[T]):
    """`cached_property` without the lock that Python 3.11 takes, which costs more than most of these calls."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute = compute
        self._name = compute.__name__

    def __get__(self, instance: Any, owner: type) -> T:
        value = instance.__dict__[self._name] = self._compute(instance)
        return value


class ClangString(Structure):
    _fields_ = (("data", c_void_p), ("flags", c_uint))


class UnsavedFile(Structure):
    _fields_ = (("name", c_char_p), ("contents", c_char_p), ("length", c_ulong))


class _Decomposed(Structure):
    _fields_ = (("file", c_void_p), ("line", c_uint), ("column", c_uint), ("offset", c_uint))


_LINE, _COLUMN, _OFFSET = _Decomposed.line.offset, _Decomposed.column.offset, _Decomposed.offset.offset


class Position(Structure):
    _fields_ = (("sources", c_void_p), ("language", c_void_p), ("raw", c_uint))

    @property
    def is_in_macro(self) -> bool:
        return bool(self.raw >> 31)

    def expanded(self) -> tuple[str, int, int, int]:
        """File, line, column and offset; inside a macro, those of its use."""
        key = self.sources, self.raw  # the instances of a template share these
        if (found := _expansions.get(key)) is None:
            found = _expansions[key] = self._decompose(api.getExpansionLocation)
        return found

    def spelled(self) -> tuple[str, int, int, int]:
        """The same, for where the characters stand."""
        return self._decompose(api.getSpellingLocation)

    def _decompose(self, function: Any) -> tuple[str, int, int, int]:
        answer = _Decomposed()
        at = addressof(answer)
        function(self, at, at + _LINE, at + _COLUMN, at + _OFFSET)
        return _file_name(answer.file), answer.line, answer.column, answer.offset


class ClangRange(Structure):
    _fields_ = (("sources", c_void_p), ("language", c_void_p), ("first", c_uint), ("last", c_uint))

    @property
    def start(self) -> Position:
        return Position(self.sources, self.language, self.first)

    @property
    def end(self) -> Position:
        return Position(self.sources, self.language, self.last)


class _RangeList(Structure):
    _fields_ = (("count", c_uint), ("ranges", POINTER(ClangRange)))


class ClangType(Structure):
    """Always canonical, as the properties here return it."""

    _fields_ = (("kind", c_int), ("opaque", c_size_t), ("unit", c_void_p))

    @_Kept
    def key(self) -> int:
        """The type's identity without qualifiers. Clang keeps const and volatile in the low bits."""
        return int((api.getUnqualifiedType(self) if self.opaque & _HAS_ADDRESS_SPACE else self).opaque) >> 3

    @_Kept
    def is_const(self) -> bool:
        return bool(api.isConstQualifiedType(self))

    @property
    def is_volatile(self) -> bool:
        return bool(api.isVolatileQualifiedType(self))

    @_Kept
    def is_reference(self) -> bool:
        return self.kind in kinds.REFERENCE_TYPES

    @_Kept
    def spelling(self) -> str:
        # A class template has no type, and libclang crashes on asking more of that.
        return text(api.getTypeSpelling(api.getUnqualifiedType(self))) if self.kind else "<dependent type>"

    @_Kept
    def pointee(self) -> ClangType:
        return canonical(api.getPointeeType(self))

    @property
    def element(self) -> ClangType:
        return canonical(api.getArrayElementType(self))

    @property
    def declaration(self) -> Cursor:
        cursor: Cursor = api.getTypeDeclaration(self)
        return cursor

    def fields(self) -> list[Cursor]:
        return _collect(api.Type_visitFields, self, _append_member)

    def bases(self) -> list[Cursor]:
        return _collect(api.visitCXXBaseClasses, self, _append_member)

    def methods(self) -> list[Cursor]:
        return _collect(api.visitCXXMethods, self, _append_member)


class Decayed(ClangType):
    """The pointer that an array or function parameter really is. libclang gives the type as it was written."""

    _written: ClangType

    @_Kept
    def key(self) -> int:
        return -self._written.key

    @_Kept
    def is_const(self) -> bool:
        return False

    @_Kept
    def pointee(self) -> ClangType:
        return self._written if self._written.kind == kinds.FUNCTION_TYPE else self._written.element

    @staticmethod
    def of(written: ClangType) -> Decayed:
        pointer = Decayed(kinds.POINTER_TYPE, written.opaque, written.unit)
        pointer._written = written
        return pointer


class Cursor(Structure):
    _fields_ = (("kind", c_int), ("extra", c_int), ("first", c_size_t), ("second", c_size_t), ("unit", c_void_p))

    @property
    def is_expression(self) -> bool:
        return self.kind in _EXPRESSIONS

    @_Kept
    def children(self) -> list[Cursor]:
        found: list[Cursor] = []
        if self.kind not in _CHILDLESS:
            api.visitChildren(self, _append_child, found)
        return found

    @_Kept
    def operands(self) -> list[Cursor]:
        children = self.children
        if len(children) == 1:
            return children if children[0].kind in _EXPRESSIONS else []
        return [child for child in children if child.kind in _EXPRESSIONS] if children else children

    @_Kept
    def type(self) -> ClangType:
        # libclang takes __builtin_bit_cast for a statement, which has no type.
        type = canonical(api.getCursorType(self.as_kind(kinds.UNEXPOSED) if self.kind == kinds.BIT_CAST else self))
        return Decayed.of(type) if type.kind in kinds.DECAYING_TYPES and self._has_decayed() else type

    def _has_decayed(self) -> bool:
        if self.kind == kinds.PARAMETER:
            return True
        if self.kind == kinds.UNARY:
            return self.unary_operator != "*"
        if self.kind in (kinds.NAME, kinds.VARIABLE_REF):
            sources = [self.referenced]
        elif self.kind == kinds.VARIABLE:
            sources = [self.initializer]
        else:
            sources = [*self.operands] if self.kind in kinds.TYPED_BY_OPERAND else []
        return any(source and source.type.kind in (kinds.POINTER_TYPE, kinds.NULLPTR_TYPE) for source in sources)

    @_Kept
    def result_type(self) -> ClangType:
        return canonical(api.getCursorResultType(self))

    @_Kept
    def name(self) -> str:
        return text(api.getCursorSpelling(self))

    @_Kept
    def key(self) -> int:
        """The identity of a declaration, shared by its redeclarations."""
        return int(api.getCanonicalCursor(self).first)

    @_Kept
    def referenced(self) -> Cursor | None:
        return _shared(api.getCursorReferenced(self))

    @_Kept
    def definition(self) -> Cursor | None:
        return _unless_null(api.getCursorDefinition(self))

    @_Kept
    def parent(self) -> Cursor | None:
        return _shared(api.getCursorSemanticParent(self))

    @_Kept
    def template(self) -> Cursor | None:
        """What an instantiation was made from."""
        return _shared(api.getSpecializedCursorTemplate(self))

    @_Kept
    def initializer(self) -> Cursor | None:
        """Of a variable; or a parameter's default."""
        return _unless_null(api.Cursor_getVarDeclInitializer(self))

    @_Kept
    def arguments(self) -> list[Cursor]:
        """Of a call; or a function's parameters."""
        if self.kind == kinds.FUNCTION_TEMPLATE:
            return [child for child in self.children if child.kind == kinds.PARAMETER]
        return [api.Cursor_getArgument(self, index) for index in range(api.Cursor_getNumArguments(self))]

    @_Kept
    def body(self) -> Cursor | None:
        return next((child for child in reversed(self.children) if child.kind == kinds.BLOCK), None)

    @_Kept
    def marks(self) -> list[str]:
        """The annotations of fake_headers/qualifiers.h on a declaration."""
        if self.kind not in (kinds.FUNCTION_TEMPLATE, kinds.CLASS_TEMPLATE) and not api.Cursor_hasAttrs(self):
            return []
        names = (child.name for child in self.children if child.kind == kinds.ANNOTATION)
        return [name[4:] for name in names if name.startswith("asc:")]

    def mark(self, prefix: str) -> str:
        for mark in self.marks:
            if mark.startswith(prefix):
                return mark.removeprefix(prefix)
        return ""

    @_Kept
    def position(self) -> Position:
        position: Position = api.getCursorLocation(self)
        return position

    @property
    def extent(self) -> ClangRange:
        extent: ClangRange = api.getCursorExtent(self)
        return extent

    @property
    def unary_operator(self) -> str:
        return kinds.UNARY_OPERATORS[int(api.getCursorUnaryOperatorKind(self))]

    @_Kept
    def binary_operator(self) -> str:
        return kinds.BINARY_OPERATORS[int(api.getCursorBinaryOperatorKind(self))]

    def evaluate(self) -> int | float | None:
        """The value of a constant scalar expression or variable. Side effects are ignored."""
        result = api.Cursor_Evaluate(self)
        if not result:
            return None
        read = {1: api.EvalResult_getAsLongLong, 2: api.EvalResult_getAsDouble}.get(api.EvalResult_getKind(result))
        value: int | float | None = read(result) if read else None
        api.EvalResult_dispose(result)
        return value

    def signature(self) -> str:
        """A declaration as clang prints it, without its body."""
        policy = api.getCursorPrintingPolicy(self)
        api.PrintingPolicy_setProperty(policy, _TERSE_OUTPUT, 1)
        printed = text(api.getCursorPrettyPrinted(self, policy))
        api.PrintingPolicy_dispose(policy)
        return printed

    def as_kind(self, kind: int) -> Cursor:
        return Cursor(kind, self.extra, self.first, self.second, self.unit)

    def landmarks(self) -> list[Cursor]:
        """Below it: each call, `switch` and name in a template argument, and each `if` without what that holds."""
        return _collect(api.visitChildren, self, _append_landmark)

    def walk(self) -> Iterator[Cursor]:
        """This cursor and all below it, in source order."""
        pending = [self]
        while pending:
            cursor = pending.pop()
            yield cursor
            pending.extend(reversed(cursor.children))


_ENCODING = sys.getfilesystemencoding()
_TERSE_OUTPUT = 17
_HAS_ADDRESS_SPACE = 8
_CHILDLESS = frozenset({kinds.THIS, kinds.INTEGER, kinds.FLOATING, kinds.BOOLEAN, kinds.TYPE_REF, kinds.TEMPLATE_REF})
_NULL = frozenset(range(70, 74))
_LANDMARKS = (kinds.CALL, kinds.IF, kinds.SWITCH)
_EXPRESSIONS = frozenset({*range(100, 200), kinds.BIT_CAST})

# Answers by address in clang's memory. Addresses are reused once a unit is disposed of.
_file_names: dict[int | None, str] = {}
_expansions: dict[tuple[int | None, int], tuple[str, int, int, int]] = {}
_canonical: dict[int, ClangType] = {}
_declarations: dict[bytes, Cursor] = {}

_ChildVisitor = CFUNCTYPE(c_int, Cursor, Cursor, py_object)

# Each function's result type, then its parameter types. Those not listed take a cursor and give an int.
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "getClangVersion": (ClangString,),
    "createIndex": (c_void_p, c_int, c_int),
    "parseTranslationUnit": (c_void_p, c_void_p, c_char_p, c_void_p, c_int, c_void_p, c_uint, c_uint),
    "saveTranslationUnit": (c_int, c_void_p, c_char_p, c_uint),
    "disposeTranslationUnit": (None, c_void_p),
    "getTranslationUnitCursor": (Cursor, c_void_p),
    "getInclusions": (None, c_void_p, c_void_p, py_object),
    "getAllSkippedRanges": (POINTER(_RangeList), c_void_p),
    "disposeSourceRangeList": (None, POINTER(_RangeList)),
    "getDiagnosticSetFromTU": (c_void_p, c_void_p),
    "getNumDiagnosticsInSet": (c_uint, c_void_p),
    "getDiagnosticInSet": (c_void_p, c_void_p, c_uint),
    "getChildDiagnostics": (c_void_p, c_void_p),
    "getDiagnosticSeverity": (c_int, c_void_p),
    "getDiagnosticSpelling": (ClangString, c_void_p),
    "getDiagnosticLocation": (Position, c_void_p),
    "getCString": (c_char_p, ClangString),
    "disposeString": (None, ClangString),
    "getFileName": (ClangString, c_void_p),
    "getExpansionLocation": (None, Position, *[c_void_p] * 4),
    "getSpellingLocation": (None, Position, *[c_void_p] * 4),
    "getCursorLocation": (Position, Cursor),
    "getCursorExtent": (ClangRange, Cursor),
    "getCursorUSR": (ClangString, Cursor),
    "getCursorSpelling": (ClangString, Cursor),
    "Cursor_getGCCAssemblyTemplate": (ClangString, Cursor),
    "getCursorKindSpelling": (ClangString, c_int),
    "getCursorPrintingPolicy": (c_void_p, Cursor),
    "getCursorPrettyPrinted": (ClangString, Cursor, c_void_p),
    "PrintingPolicy_setProperty": (None, c_void_p, c_int, c_uint),
    "PrintingPolicy_dispose": (None, c_void_p),
    "visitChildren": (c_uint, Cursor, _ChildVisitor, py_object),
    **dict.fromkeys(
        ("Type_visitFields", "visitCXXBaseClasses", "visitCXXMethods"), (c_uint, ClangType, c_void_p, py_object)
    ),
    **dict.fromkeys(("getCursorType", "getCursorResultType", "getEnumDeclIntegerType"), (ClangType, Cursor)),
    **dict.fromkeys(
        ("getCanonicalType", "getUnqualifiedType", "getPointeeType", "getArrayElementType"), (ClangType, ClangType)
    ),
    **dict.fromkeys(("getCanonicalCursor", "getCursorReferenced", "getCursorDefinition"), (Cursor, Cursor)),
    **dict.fromkeys(("getCursorSemanticParent", "getSpecializedCursorTemplate"), (Cursor, Cursor)),
    **dict.fromkeys(("Cursor_getArgument", "getOverloadedDecl"), (Cursor, Cursor, c_uint)),
    **dict.fromkeys(("Type_getSizeOf", "Type_getAlignOf", "getArraySize"), (c_longlong, ClangType)),
    **dict.fromkeys(("Cursor_getOffsetOfField", "getEnumConstantDeclValue"), (c_longlong, Cursor)),
    "Cursor_getVarDeclInitializer": (Cursor, Cursor),
    "getResultType": (ClangType, ClangType),
    "getArgType": (ClangType, ClangType, c_uint),
    "getTypeDeclaration": (Cursor, ClangType),
    "getTypeSpelling": (ClangString, ClangType),
    **dict.fromkeys(("isConstQualifiedType", "isVolatileQualifiedType"), (c_uint, ClangType)),
    "getOffsetOfBase": (c_longlong, Cursor, Cursor),
    "Cursor_getTemplateArgumentKind": (c_int, Cursor, c_uint),
    "Cursor_getTemplateArgumentType": (ClangType, Cursor, c_uint),
    "Cursor_getTemplateArgumentValue": (c_longlong, Cursor, c_uint),
    "Cursor_Evaluate": (c_void_p, Cursor),
    "EvalResult_getKind": (c_int, c_void_p),
    "EvalResult_getAsLongLong": (c_longlong, c_void_p),
    "EvalResult_getAsDouble": (c_double, c_void_p),
    "EvalResult_dispose": (None, c_void_p),
}


@cache
def library() -> PyDLL:
    package = find_spec("clang")
    for folder in (package and package.submodule_search_locations) or ():
        for path in Path(folder, "native").glob("*clang.*"):
            loaded = PyDLL(str(path))  # keeps the GIL: most calls are shorter than giving it up
            if hasattr(loaded, "clang_visitCXXBaseClasses"):
                return loaded
    # Several distributions install into `clang/`, and one can overwrite another.
    raise UsageError("libclang 22 is missing or was replaced; run: pip install --force-reinstall libclang-ng")


class _Api:
    """Binds `clang_NAME` on the first use of `api.NAME`."""

    def __getattr__(self, name: str) -> Any:
        function = getattr(library(), f"clang_{name}")
        function.restype, *parameters = _SIGNATURES.get(name, (c_int, Cursor))
        if not all(issubclass(each, Structure) for each in parameters):  # those need no converting, which takes time
            function.argtypes = parameters
        setattr(self, name, function)
        return function


api = _Api()


def text(string: ClangString) -> str:
    data = api.getCString(string)
    api.disposeString(string)
    return data.decode(_ENCODING, "surrogateescape") if data else ""


def canonical(type: ClangType) -> ClangType:
    known = _canonical.get(type.opaque)
    if known is None:
        known = _canonical[type.opaque] = api.getCanonicalType(type)
    return known


def dispose(unit: int) -> None:
    for answers in (_file_names, _expansions, _canonical, _declarations):
        answers.clear()
    api.disposeTranslationUnit(unit)


def _file_name(file: int | None) -> str:
    name = _file_names.get(file)
    if name is None:
        name = _file_names[file] = text(api.getFileName(file))
    return name


def _shared(declaration: Cursor) -> Cursor | None:
    """One object for all uses of a declaration, so that clang is asked about it once."""
    return None if declaration.kind in _NULL else _declarations.setdefault(bytes(declaration), declaration)


def included_files(unit: int) -> list[str]:
    return _collect(api.getInclusions, unit, _append_file)


def skipped_ranges(unit: int) -> list[ClangRange]:
    """Without those in precompiled headers, whose places clang numbers from the top down."""
    found = api.getAllSkippedRanges(unit)
    ranges = [ClangRange.from_buffer_copy(each) for each in found.contents.ranges[: found.contents.count]]
    api.disposeSourceRangeList(found)
    return [each for each in ranges if each.first < 1 << 30]


def _unless_null(cursor: Cursor) -> Cursor | None:
    return None if cursor.kind in _NULL else cursor


def _collect(visit: Any, subject: Any, callback: Any) -> list[Any]:
    found: list[Any] = []
    visit(subject, callback, found)
    return found


_NEXT_SIBLING, _DESCEND = 1, 2


def _note_landmark(node: Cursor, parent: Cursor, found: list[Cursor]) -> int:
    kind = node.kind
    if kind in _LANDMARKS or kind == kinds.NAME == parent.kind:
        found.append(node)
    return _NEXT_SIBLING if kind == kinds.IF else _DESCEND


# The 1 is _NEXT_SIBLING.
_append_landmark = _ChildVisitor(_note_landmark)
_append_child = _ChildVisitor(lambda child, _, found: found.append(child) or 1)
_append_member = CFUNCTYPE(c_int, Cursor, py_object)(lambda member, found: found.append(member) or 1)
_append_file = CFUNCTYPE(None, c_void_p, POINTER(Position), c_uint, py_object)(
    lambda file, _stack, _depth, found: found.append(text(api.getFileName(file)))
)
