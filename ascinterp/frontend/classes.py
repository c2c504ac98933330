"""The user's classes as they are declared. Unlike the IR, this covers templates that nothing instantiates."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ascinterp import ir
from ascinterp.findings import Location
from ascinterp.frontend import kinds
from ascinterp.frontend.libclang import Cursor, api
from ascinterp.frontend.parsing import is_ours
from ascinterp.frontend.unit import Unit


class Method(NamedTuple):
    name: str
    location: Location
    parameters: list[ir.Type]  # a reference is given as what it refers to
    required: int  # how many have no default
    is_static: bool


class Class(NamedTuple):
    name: str  # with its namespaces
    location: Location
    is_template: bool
    has_bases: bool
    members: frozenset[str]  # the name of everything that it declares itself
    methods: list[Method]

    def overloads(self, name: str) -> list[Method]:
        return [method for method in self.methods if method.name == name]


class Specialization(NamedTuple):
    """A class template with its arguments, where an alias or a variable names it."""

    template: str
    arguments: list[str]  # the names of those that are types
    location: Location


def specializations_in(unit: Unit) -> Iterator[Specialization]:
    for top in unit.parse.declarations:
        for cursor in () if is_ours(top.position.expanded()[0]) else top.walk():
            is_named = cursor.kind in (kinds.TYPEDEF, kinds.TYPE_ALIAS, kinds.VARIABLE, kinds.FIELD)
            if is_named and cursor.type.kind == kinds.RECORD_TYPE and cursor.type.declaration.template:
                declaration = cursor.type.declaration
                arguments = unit.types.template_arguments(declaration).values()
                names = [argument.name for argument in arguments if isinstance(argument, ir.Type)]
                yield Specialization(declaration.name, names, unit.locate(cursor))


def classes_in(unit: Unit) -> list[Class]:
    """Those that are defined in a namespace, or outside any."""
    return list(_classes(unit, unit.parse.root, ""))


def _classes(unit: Unit, scope: Cursor, prefix: str) -> Iterator[Class]:
    for cursor in scope.children:
        if cursor.kind in (kinds.NAMESPACE, kinds.LINKAGE):
            is_named = cursor.kind == kinds.NAMESPACE and cursor.name.isidentifier()
            yield from _classes(unit, cursor, prefix + f"{cursor.name}::" * is_named)
        elif cursor.kind in kinds.CLASSES and api.isCursorDefinition(cursor):
            location = unit.locate(cursor)
            if not is_ours(location.file):
                parts = cursor.children
                yield Class(
                    prefix + cursor.name,
                    location,
                    is_template=cursor.kind not in kinds.RECORDS,
                    has_bases=any(part.kind == kinds.BASE for part in parts),
                    members=frozenset(part.name for part in parts),
                    methods=[_method(unit, part) for part in parts if part.kind in kinds.FUNCTIONS],
                )


def _method(unit: Unit, cursor: Cursor) -> Method:
    types = [parameter.type for parameter in cursor.arguments]
    return Method(
        cursor.name,
        unit.locate(cursor),
        [unit.types.describe(type.pointee if type.is_reference else type) for type in types],
        sum(not parameter.initializer for parameter in cursor.arguments),
        bool(api.CXXMethod_isStatic(cursor)),
    )
