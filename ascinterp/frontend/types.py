"""Clang's types as IR types, and what lowering must know about a class."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from ascinterp import ir
from ascinterp.frontend import kinds
from ascinterp.frontend.libclang import ClangType, Cursor, api, canonical
from ascinterp.frontend.problems import Problems, Unsupported

_BUILT_IN: dict[int, ir.Type] = {
    **{2: ir.VOID, 3: ir.BOOL, 4: ir.CHAR, 5: ir.UINT8, 6: ir.UINT16, 7: ir.UINT32, 8: ir.UINT16, 9: ir.UINT32},
    **{10: ir.UINT64, 11: ir.UINT64, 14: ir.INT8, 15: ir.UINT32, 16: ir.INT16, 17: ir.INT32, 18: ir.INT64},
    **{19: ir.INT64, 21: ir.FLOAT32, 22: ir.FLOAT64, 31: ir.FLOAT16, 32: ir.FLOAT16, 39: ir.BFLOAT16},
    **{kinds.NULLPTR_TYPE: ir.pointer_to(ir.VOID), kinds.FUNCTION_TYPE: ir.FUNCTION},
}
_TYPE_ARGUMENT, _INTEGER_ARGUMENT = 1, 4


class RecordPart(NamedTuple):
    """A base class or a field."""

    field: ir.Field
    cursor: Cursor

    @property
    def is_base(self) -> bool:
        return bool(self.cursor.kind == kinds.BASE)

    @property
    def is_reference(self) -> bool:
        return self.cursor.type.is_reference

    @property
    def initializer(self) -> Cursor | None:
        """A field's default. Its other children are array bounds, template arguments and a bit width."""
        cursor = self.cursor
        if self.is_base or self.field.bits or not cursor.operands:
            return None
        last = cursor.operands[-1]
        has_type = last.type.key == (cursor.type.pointee if self.is_reference else cursor.type).key
        return last if has_type and last.extent.last == cursor.extent.last else None


class Record:
    """A class, be it a struct, a handle or a packed number in the IR."""

    def __init__(self, table: TypeTable, type: ir.Type, clang: ClangType) -> None:
        self._table = table
        self.type = type
        self.clang = clang
        self.parts: list[RecordPart] = []
        self.is_union = isinstance(type, ir.Struct) and type.is_union

    @cached_property
    def methods(self) -> list[Cursor]:
        return self.clang.methods()

    @cached_property
    def constructors(self) -> list[Cursor]:
        return [m for m in self.methods if m.kind == kinds.CONSTRUCTOR and not api.CXXMethod_isDeleted(m)]

    @cached_property
    def is_aggregate(self) -> bool:
        return all(map(api.CXXMethod_isDefaulted, self.constructors))

    @cached_property
    def default_constructor(self) -> Cursor | None:
        return self._written("CXXConstructor_isDefaultConstructor")

    @cached_property
    def defaults_by_template(self) -> bool:
        """Whether only a constructor template could take no arguments. libclang does not list its instances."""
        if any(map(api.CXXConstructor_isDefaultConstructor, self.constructors)):
            return False
        declaration = self.clang.declaration
        members = (*declaration.children, *(declaration.template.children if declaration.template else ()))
        names = (member.name for member in members if member.kind == kinds.FUNCTION_TEMPLATE)
        return any(name.partition("<")[0] == declaration.name for name in names)

    @cached_property
    def destructor(self) -> Cursor | None:
        return next((m for m in self.methods if m.kind == kinds.DESTRUCTOR and not api.CXXMethod_isDefaulted(m)), None)

    @cached_property
    def needs_destroying(self) -> bool:
        inner = not self.is_union and any(self._table.needs_destroying(part.field.type) for part in self.parts)
        return inner or self.destructor is not None

    @cached_property
    def _own_fields(self) -> dict[int, ir.Field]:
        return {part.cursor.first: part.field for part in self.parts if not part.is_base}

    def copier(self, assigns: bool, moves: bool) -> Cursor | None:
        """The constructor or assignment operator that the user wrote to copy or move, if any."""
        test = "CXXMethod_is{}AssignmentOperator" if assigns else "CXXConstructor_is{}Constructor"
        can_move = moves and any(map(getattr(api, test.format("Move")), self.methods))
        return self._written(test.format("Move" if can_move else "Copy"))

    def _written(self, test: str) -> Cursor | None:
        found = filter(getattr(api, test), self.methods)
        return next((m for m in found if not api.CXXMethod_isDefaulted(m) and not api.CXXMethod_isDeleted(m)), None)

    def path_to(self, base: ir.Type) -> list[ir.Field] | None:
        """The base classes that lead to `base`, or None if it is not one."""
        if base is self.type:
            return []
        for part in self.parts:
            if part.is_base and (rest := self._table.records[part.field.type].path_to(base)) is not None:
                return [part.field, *rest]
        return None

    def path_to_field(self, field: Cursor) -> list[ir.Field] | None:
        """The way to a field, through anonymous members."""
        if own := self._own_fields.get(field.first):
            return [own]
        for part in self.parts:
            inner = None if part.field.name else self._table.records.get(part.field.type)
            if inner and (rest := inner.path_to_field(field)):
                return [part.field, *rest]
        return None


class TypeTable:
    def __init__(self, problems: Problems, space_of: Callable[[Cursor], str]) -> None:
        self._space_of = space_of
        self._problems = problems
        self._known: dict[int, ir.Type] = {}
        self._arguments: dict[int, dict[str, ir.Static]] = {}
        self.records: dict[ir.Type, Record] = {}

    def describe(self, type: ClangType) -> ir.Type:
        """A reference is a pointer. What we cannot describe is a bare ir.Type."""
        known = self._known.get(type.key)
        if known is None:
            known = self._known[type.key] = self._make(type)
        return known

    def of(self, type: ClangType) -> ir.Type:
        """The same, for a type that code computes with."""
        known = self._known.get(type.key) or self.describe(type)
        if known.__class__ is not ir.Type or known is ir.VOID or known is ir.FUNCTION:
            return known
        if type.kind == kinds.RECORD_TYPE and api.isInvalidDeclaration(type.declaration):
            raise self._problems.rejected(type.declaration)
        if "dependent" in known.name or "type-parameter" in known.name:
            cause = self._problems.first_cause
            raise Unsupported(f"this depends on a template argument, or on code that could not be compiled{cause}")
        raise Unsupported(f"the type `{known.name}` is not modelled")

    def needs_destroying(self, type: ir.Type) -> bool:
        record = self.records.get(ir.innermost(type))
        return bool(record and record.needs_destroying)

    def template_arguments(self, cursor: Cursor) -> dict[str, ir.Static]:
        """Of an instantiated class or function, by parameter name."""
        if cursor.first not in self._arguments:
            self._arguments[cursor.first] = self._read_arguments(cursor)
        return self._arguments[cursor.first]

    def _read_arguments(self, cursor: Cursor) -> dict[str, ir.Static]:
        template = cursor.template
        while template and template.kind == kinds.PARTIAL_SPECIALIZATION:
            template = template.template
        if not template:
            return {}
        if cursor.kind in kinds.FUNCTIONS:
            cursor = cursor.as_kind(kinds.FUNCTION)  # libclang answers for plain functions only
        parameters = [child for child in template.children if child.kind in kinds.TEMPLATE_PARAMETERS]
        return {p.name or str(index): self._argument(cursor, index, p) for index, p in enumerate(parameters)}

    def _argument(self, cursor: Cursor, index: int, parameter: Cursor) -> ir.Static:
        kind = api.Cursor_getTemplateArgumentKind(cursor, index)
        if kind == _TYPE_ARGUMENT:
            return self.describe(canonical(api.Cursor_getTemplateArgumentType(cursor, index)))
        if kind != _INTEGER_ARGUMENT:
            return None
        type, number = self.describe(parameter.type), int(api.Cursor_getTemplateArgumentValue(cursor, index))
        number = type.wrap(number) if isinstance(type, ir.Scalar) else number
        return type.names.get(number, number) if isinstance(type, ir.Enum) else number

    def _make(self, type: ClangType) -> ir.Type:
        kind = type.kind
        if kind in _BUILT_IN:
            return _BUILT_IN[kind]
        if kind == kinds.POINTER_TYPE or type.is_reference:
            return ir.pointer_to(self.describe(type.pointee))
        if kind == kinds.MEMBER_POINTER_TYPE and type.pointee.kind == kinds.FUNCTION_TYPE:
            return ir.pointer_to(ir.FUNCTION)
        if kind in (kinds.ARRAY_TYPE, kinds.OPEN_ARRAY_TYPE):
            return ir.array_of(self.describe(type.element), max(api.getArraySize(type), 0))
        name = type.spelling
        if name == "__bf16":
            return ir.BFLOAT16
        if kind == kinds.ENUM_TYPE:
            return self._enum(name, type.declaration)
        return self._record(name, type) if kind == kinds.RECORD_TYPE else ir.Type(name)

    def _enum(self, name: str, declaration: Cursor) -> ir.Type:
        base = self.describe(canonical(api.getEnumDeclIntegerType(declaration)))
        if not isinstance(base, ir.Scalar):
            return ir.Type(name)
        enumerators = [c for c in (declaration.definition or declaration).children if c.kind == kinds.ENUMERATOR]
        # Where several share a number, the first names it.
        names = {base.wrap(api.getEnumConstantDeclValue(c)): c.name for c in reversed(enumerators)}
        return ir.Enum(name, base, names)

    def _record(self, name: str, type: ClangType) -> ir.Type:
        declaration = type.declaration
        size = -1 if api.isInvalidDeclaration(declaration) else api.Type_getSizeOf(type)
        marked = declaration if size >= 0 else declaration.template or declaration
        made: ir.Type
        if "handle" in marked.marks:  # its class may be named by a pointer, and never instantiated
            made = ir.Handle(name, size if size > 0 else 8, self.template_arguments(declaration))
        elif size < 0 or any(map(api.isVirtualBase, type.bases())):
            return ir.Type(name)
        elif packed := declaration.mark("packed:"):
            made = ir.packed(packed, size)
        else:
            made = ir.Struct(name, size, declaration.kind == kinds.UNION)
        record = self.records[made] = Record(self, made, type)
        self._known[type.key] = made  # a field may point back to it
        if isinstance(made, ir.Struct):
            made.alignment = max(api.Type_getAlignOf(type), 1)
            for base in type.bases():
                offset = api.getOffsetOfBase(declaration, base) // 8
                inherited = self.describe(base.type)
                if isinstance(inherited, ir.Struct):
                    inherited.is_base = True
                record.parts.append(RecordPart(ir.Field("", inherited, offset), base))
            record.parts += [RecordPart(self._field(field), field) for field in type.fields()]
            made.fields = [part.field for part in record.parts]
        return made

    def _field(self, cursor: Cursor) -> ir.Field:
        type, bit = self.describe(cursor.type), api.Cursor_getOffsetOfField(cursor)
        name = cursor.name if cursor.name.isidentifier() else ""
        if not api.Cursor_isBitField(cursor):
            return ir.Field(name, type, bit // 8, space=self._space_of(cursor))
        offset, shift = divmod(bit, 8)
        return ir.Field(name, type, offset, (shift, api.getFieldDeclBitWidth(cursor)))
