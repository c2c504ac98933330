"""Sorting and merging records of a score and an index, largest score first. Equal scores keep their order."""

from ascinterp.spec.effort import ACROSS_LANES
from ascinterp.spec.element_types import REALS
from ascinterp.spec.limits import Apart, AtMost, OneOf, Range, Room, Types, in_ub
from ascinterp.spec.rows.vector.high_level import call, element_types
from ascinterp.spec.table import AWAITS_VECTOR, Destroys, Op

_RECORDS = "repeats * 256"
_COLUMNS = {"scores": "repeats * 32 * size(scores)", "indices": "repeats * 128"}
_MERGES = "isFullSort and repeats > 1"

_SORT = [
    *element_types("dst", REALS),
    Range("repeats", 0, 255, "the number of repeats"),
    # The records would outrun their input.
    *(
        Apart("dst", _RECORDS, name, extent, when=f"repeats > 1 and address({name}) - address(dst) <= 0")
        for name, extent in _COLUMNS.items()
    ),
    *in_ub("scratch", when=_MERGES),
    Room("scratch", _RECORDS, when=_MERGES),
    Apart("scratch", _RECORDS, "dst", _RECORDS, when=_MERGES),
]
_EXTRACT = [Types("src", REALS, by="manual"), Range("repeats", 0, 255, "the number of repeats")]
_MERGE = [
    Types("dst", REALS, by="manual"),
    OneOf("params.validBit", (3, 7, 15)),
    *(AtMost(f"params.elementLengths[{each}]", 4095, when=f"params.validBit >> {each} & 1 == 1") for each in range(4)),
]
_SPARE = [Destroys("scratch", _RECORDS, when=_MERGES)]

ROWS = [
    call("Sort", _COLUMNS, {"dst": _RECORDS}, _SORT, idle="repeats == 0", destroys=_SPARE, effort=ACROSS_LANES),
    call("Extract", {"src": _RECORDS}, _COLUMNS, _EXTRACT, idle="repeats == 0"),
    call("MrgSort", {}, {"dst": "8"}, _MERGE, idle="params.repeatTimes == 0"),
    Op("vector.GetMrgSortResult", orders=AWAITS_VECTOR),
]
