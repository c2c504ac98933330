"""Where the numbers lie in an object.

A local object is a list with a cell for each byte, and its type in one more. A number, pointer or handle is held
whole in the cell of its first byte. Unions, bit-fields and padding are held byte by byte.
"""

from bisect import bisect_right
from collections.abc import Iterator
from functools import cache, lru_cache

from ascinterp import ir

PADDING = ir.Scalar("padding", 1, "uint")


def is_compound(type: ir.Type) -> bool:
    return isinstance(type, ir.Struct | ir.ArrayType)


@cache
def data_size(type: ir.Type) -> int:
    """The size without the padding at the end, where a derived class may keep its own fields."""
    if isinstance(type, ir.Struct):
        return max((field.offset + _span(field) for field in type.fields if _span(field)), default=0)
    return type.size


def _span(field: ir.Field) -> int:
    return (sum(field.bits) + 7) // 8 if field.bits else data_size(field.type)


@cache
def _occupied(type: ir.Struct) -> tuple[list[int], list[ir.Field]]:
    fields = sorted(filter(_span, type.fields), key=lambda field: field.offset)
    return [field.offset for field in fields], fields


def _enter(type: ir.Type, offset: int) -> tuple[ir.Type, int]:
    """The part of a struct or array that holds a byte, and where that part starts."""
    if isinstance(type, ir.ArrayType) and type.element.size:
        return type.element, offset - offset % type.element.size
    if not isinstance(type, ir.Struct) or type.is_union:
        return ir.UINT8, offset
    starts, fields = _occupied(type)
    index = bisect_right(starts, offset) - 1
    if index >= 0 and offset < starts[index] + _span(fields[index]):
        return (ir.UINT8, offset) if fields[index].bits else (fields[index].type, starts[index])
    if fields and isinstance(last := type.fields[-1].type, ir.ArrayType) and not last.count:  # a flexible array
        return last, type.fields[-1].offset
    return PADDING, offset


def enclosing(type: ir.Type, offset: int) -> Iterator[tuple[ir.Type, int]]:
    """Each object that holds a byte, with its start: the whole first, and a number, pointer or handle last."""
    start = 0
    yield type, start
    while is_compound(type):
        type, inner = _enter(type, offset - start)
        start += inner
        yield type, start


@lru_cache(1 << 16)
def leaf_at(type: ir.Type, offset: int) -> tuple[ir.Type, int]:
    *_, leaf = enclosing(type, offset)
    return leaf


@lru_cache(1 << 14)
def is_inside(type: ir.Type, offset: int, part: ir.Type) -> bool:
    """Whether an object of type `part` starts there, so that its cells can be used as they are."""
    if not 0 <= offset < type.size:
        return False
    if isinstance(part, ir.Handle):
        return any(isinstance(inner, ir.Handle) and start == offset for inner, start in enclosing(type, offset))
    return not data_size(part) or (part, offset) in enclosing(type, offset)


@cache
def leaves(type: ir.Type) -> list[tuple[int, ir.Type]]:
    """The offset and type of everything that an object holds, but for padding."""
    found, offset = [], 0
    while offset < data_size(type):
        *_, (leaf, _) = enclosing(type, offset)
        if leaf is not PADDING:
            found.append((offset, leaf))
        offset += max(leaf.size, 1)
    return found


def padding_of(type: ir.Type) -> list[int]:
    """The bytes outside its fields that a copy from memory to memory takes along, as the compiler's does."""
    return _gaps(type, data_size(type) if isinstance(type, ir.Struct) and type.is_base else type.size)


@cache
def _gaps(type: ir.Type, size: int) -> list[int]:
    filled = {offset + at for offset, leaf in leaves(type) for at in range(leaf.size)}
    return [offset for offset in range(size) if offset not in filled] if filled else []
