"""Types of the IR. The front end makes one object per type, so they compare by identity."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Literal, NamedTuple


class Type:
    """Used as it is for void, functions, and types that the front end cannot describe."""

    def __init__(self, name: str, size: int = 0) -> None:
        self.name = name
        self.size = size

    def __repr__(self) -> str:
        return self.name


# A template argument: a type, a number, an enumerator's name, or None where it cannot be read.
Static = Type | int | str | None


class Scalar(Type):
    """A number. A "packed" one, such as an 8-bit float, has no scalar arithmetic and is held as its bits."""

    def __init__(self, name: str, size: int, kind: Literal["bool", "int", "uint", "float", "packed"]) -> None:
        super().__init__(name, size)
        self.kind = kind

    def wrap(self, value: int) -> int:
        """An integer reduced to this type's range."""
        if self.kind == "bool":
            return int(value != 0)
        span = 1 << 8 * self.size
        return (value + span // 2) % span - span // 2 if self.kind == "int" else value % span


class Enum(Scalar):
    def __init__(self, name: str, base: Scalar, names: Mapping[int, str]) -> None:
        super().__init__(name, base.size, base.kind)
        self.base = base
        self.names = names


class Pointer(Type):
    """A pointer or a reference. Which memory it points into is known only from its value."""

    def __init__(self, pointee: Type) -> None:
        super().__init__(f"{pointee.name}*", 8)
        self.pointee = pointee


class ArrayType(Type):
    def __init__(self, element: Type, count: int) -> None:
        super().__init__(f"{element.name}[{count}]", element.size * count)
        self.element = element
        self.count = count


class Handle(Type):
    """An SDK object that is held as one value, such as a tensor, a queue or a register."""

    def __init__(self, name: str, size: int, arguments: Mapping[str, Static]) -> None:
        super().__init__(name, size)
        self.arguments = arguments  # of the class template, by parameter name


class Field(NamedTuple):
    name: str  # empty for a base class or an anonymous member
    type: Type
    offset: int
    bits: tuple[int, int] | None = None  # a bit-field's shift from `offset`, and its width
    space: str = ""  # of what a pointer points to, where the source says


class Struct(Type):
    """A struct, class, union or closure. Base classes come first among its fields."""

    def __init__(self, name: str, size: int, is_union: bool = False) -> None:
        super().__init__(name, size)
        self.is_union = is_union
        self.alignment = 1
        self.is_base = False  # a class derives from it, and may keep fields in the padding at its end
        self.fields: list[Field] = []

    def named_fields(self) -> Iterator[Field]:
        """Fields as the source names them: those of bases and anonymous members are included."""
        for field in self.fields:
            if field.name:
                yield field
            elif isinstance(field.type, Struct):
                yield from (inner._replace(offset=field.offset + inner.offset) for inner in field.type.named_fields())


def innermost(type: Type) -> Type:
    """The elements of an array of any rank; any other type itself."""
    while isinstance(type, ArrayType):
        type = type.element
    return type


@cache
def pointer_to(pointee: Type) -> Pointer:
    return Pointer(pointee)


@cache
def array_of(element: Type, count: int) -> ArrayType:
    return ArrayType(element, count)


@cache
def packed(name: str, size: int) -> Scalar:
    return Scalar(name, size, "packed")


VOID = Type("void")
FUNCTION = Type("function")
BOOL = Scalar("bool", 1, "bool")
INT8, INT16, INT32, INT64 = (Scalar(f"int{8 * size}", size, "int") for size in (1, 2, 4, 8))
UINT8, UINT16, UINT32, UINT64 = (Scalar(f"uint{8 * size}", size, "uint") for size in (1, 2, 4, 8))
CHAR = Scalar("char", 1, "uint")
FLOAT16 = Scalar("float16", 2, "float")
BFLOAT16 = Scalar("bfloat16", 2, "float")
FLOAT32 = Scalar("float32", 4, "float")
FLOAT64 = Scalar("float64", 8, "float")
