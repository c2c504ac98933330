"""Lets one record stand for many old accesses to GM, so that each costs a few numbers and no object.

Nothing is lost. The record is as late as its last member, and where that is not early enough for a later access,
`member_in` finds the member that touched those very bytes.
"""

from collections import defaultdict
from collections.abc import Iterable
from copy import copy
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from ascinterp.machine.dtypes import Array
from ascinterp.machine.history.access import MemoryAccess
from ascinterp.machine.region import Region

MOST_MEMBERS = 1024  # so that a search among them takes constant time


class MergedAccesses(NamedTuple):
    """Accesses of one shape by one call, oldest first."""

    starts: Array
    numbers: Array
    program_orders: Array
    visits: Array


def merge(accesses: Iterable[MemoryAccess]) -> dict[MemoryAccess, MemoryAccess]:
    """What stands for each access from now on, if not itself."""
    groups: dict[object, list[MemoryAccess]] = defaultdict(list)
    for access in filter(_can_merge, accesses):
        shape = access.region.length, access.region.steps
        groups[access.pipe, access.stack, access.buffer, access.mode, shape].append(access)
    stand_ins: dict[MemoryAccess, MemoryAccess] = {}
    for group in groups.values():
        if len(group) > 1:
            group.sort(key=attrgetter("number"))
            for first in range(0, len(group), MOST_MEMBERS):
                part = group[first : first + MOST_MEMBERS]
                stand_ins.update(dict.fromkeys(part, _as_one(part)))
    return stand_ins


def member_in(access: MemoryAccess, region: Region) -> MemoryAccess:
    """The latest of the accesses that a record stands for which touched the region."""
    members, shape = access.members, access.region
    if members is None:
        return access
    shifts = members.starts - shape.start
    near = np.flatnonzero((shape.low + shifts < region.high) & (region.low < shape.high + shifts))
    for index in near[::-1].tolist():
        own = Region(shape.buffer, members.starts.item(index), shape.length, shape.steps)
        if own.overlap(region):
            member = copy(access)
            member.region, member.members = own, None
            member.number = members.numbers.item(index)
            member.program_order = members.program_orders.item(index)
            member.visit = members.visits.item(index)
            return member
    raise AssertionError("a merged record holds bytes that none of its members touched")


def _can_merge(access: MemoryAccess) -> bool:
    is_plain = access.members is None and not access.access_path and not access.clock_at_write and not access.is_flag
    return is_plain and type(access.region) is Region and access.number < access.pipe.count


def _as_one(group: list[MemoryAccess]) -> MemoryAccess:
    one = copy(group[-1])
    rows = [(access.region.start, access.number, access.program_order, access.visit) for access in group]
    one.members = MergedAccesses(*np.array(rows, np.int64).T)
    return one
