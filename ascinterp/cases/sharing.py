"""Arrays that a caller passes may be views of one another, or read-only. The kernel must see them so."""

import ctypes
from collections.abc import Sequence

import numpy as np

from ascinterp.interpreter.arguments import Allocation, Argument, ArrayView, TensorList
from ascinterp.machine.dtypes import Array


def share_memory(arguments: Sequence[Argument]) -> list[Argument]:
    """Arrays that overlap become views of one allocation, so that a race between them is seen."""
    given = (each for argument in arguments for each in _allocations(argument))
    views: dict[int, Allocation | ArrayView] = {}
    for group in _overlapping([each for each in given if each.data.size]):
        views |= zip(map(id, group), _views(group), strict=True)
    shared: dict[int, Argument] = dict(views)
    for argument in arguments:
        if isinstance(argument, TensorList):
            shared[id(argument)] = argument._replace(tensors=[views.get(id(each), each) for each in argument.tensors])
    return [shared.get(id(argument), argument) for argument in arguments]


def bytes_at(address: int, size: int) -> Array:
    """Whoever owns them must stay alive."""
    return np.ctypeslib.as_array((ctypes.c_uint8 * size).from_address(address))


def _allocations(argument: Argument) -> list[Allocation]:
    parts = argument.tensors if isinstance(argument, TensorList) else [argument]
    return [part for part in parts if isinstance(part, Allocation)]


def _start(allocation: Allocation) -> int:
    return int(allocation.data.ctypes.data)


def _end(allocation: Allocation) -> int:
    return _start(allocation) + allocation.data.size


def _overlapping(allocations: list[Allocation]) -> list[list[Allocation]]:
    groups: list[list[Allocation]] = []
    end = 0
    for start, _, allocation in sorted((_start(each), place, each) for place, each in enumerate(allocations)):
        if start >= end:
            groups.append([])
        groups[-1].append(allocation)
        end = max(end, start + allocation.data.size)
    return groups


def _views(group: list[Allocation]) -> Sequence[Allocation | ArrayView]:
    first = group[0]
    if len(group) == 1 and first.data.flags.writeable:
        return group
    start, end = _start(first), max(map(_end, group))
    if all(each.data.flags.writeable and each.data.size == end - start for each in group):
        return [first] * len(group)
    name = "/".join(list(dict.fromkeys(each.name for each in group))[:3])
    whole = Allocation(name, bytes_at(start, end - start))
    return [
        ArrayView(each.name, whole, _start(each) - start, _end(each) - start, not each.data.flags.writeable)
        for each in group
    ]
