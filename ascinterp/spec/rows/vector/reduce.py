"""Reductions of pairs, blocks, repeats and whole tensors."""

from ascinterp.spec.element_types import B16, B32, B64, REALS
from ascinterp.spec.limits import Aligned, AtMost, Limit, OneOf, Range, Room, Types, in_ub
from ascinterp.spec.rows.vector.forms import COUNT, COUNTED, MASKED, mask_form, older_types, types, vector
from ascinterp.spec.table import AWAITS_VECTOR, Destroys, Op

_MOST_STRIDE = 65535
_SUMS, _FINDS = "kind == 'SUM'", "kind != 'SUM'"
_REPEAT_STRIDE = Range("repeatStride", 0, _MOST_STRIDE, "`srcRepStride`")
_STRIDED = [
    *mask_form("size(src)"),
    Range("dstStride", 0, _MOST_STRIDE, "`dstRepStride`"),
    Range("blockStride", 0, _MOST_STRIDE, "`srcBlkStride`"),
    _REPEAT_STRIDE,
]


def _same_type(when: str = "True") -> Limit:
    says = "{callee} needs a destination of {type(src)}, like its source, not of {type(dst)}"
    return Limit("type(dst) == type(src)", says, when=when, by="compiler")


_GROUPS = [_same_type(), *types(REALS, of="src"), older_types(REALS, of="src"), *_STRIDED]
_REPEATS = [
    _same_type(_FINDS),
    Limit("type(dst) == type(src)", "{callee} cannot widen its sums on {chip.name}", on="dav-2201", by="compiler"),
    *types(f"{B16} {B32} {REALS}", of="src"),
    *types(f"{B32} {REALS}", when=_SUMS),
    older_types(REALS, of="src"),
    Types("dst src", "int32,int16 int32,int32 uint32,uint16 uint32,uint32 float16,float16 float32,float32", when=_SUMS),
    *_STRIDED,
]
_RESULT_BYTES = (
    f"size(dst) if {_SUMS} or order == 'ORDER_ONLY_VALUE' else 4 if order == 'ORDER_ONLY_INDEX' else 2 * size(dst)"
)

# Where an index is wanted, each round leaves its pairs of a value and an index behind those of the round before.
_LANES = "(256 // size(src))"
_WHOLE_REPEATS = f"(count // {_LANES} if {COUNTED} else repeats)"
_FIRST_ROUND = f"whole_blocks(2 * {_WHOLE_REPEATS} * size(src))"
_SECOND_PAIRS = f"((2 * {_WHOLE_REPEATS} + {_LANES} - 1) // {_LANES})"
_LATER_ROUNDS = f"whole_blocks(2 * {_SECOND_PAIRS} * size(src)) + (32 if {_SECOND_PAIRS} > 1 else 0)"
_IN_ROUNDS = (
    f"chip.reduces_through_scratch and withIndex and {_WHOLE_REPEATS} > 1 and ({COUNTED} or not state.counter_mode)"
)
_USES_SCRATCH = (
    f"({_FINDS} or {MASKED}) if chip.reduces_through_scratch"
    f" else ({_SUMS} and size(src) < 8 and (count > 4 * {_LANES} if {COUNTED} else repeats > 4))"
)
_ALL = [
    *types(f"{B32} {REALS}", B64, _SUMS),
    *types(f"{B16} {B32} {REALS}", B64, _FINDS),
    older_types(REALS),
    COUNT,
    *mask_form(most_repeats=2**31 - 1),
    _REPEAT_STRIDE,
    *in_ub("scratch", when=_USES_SCRATCH),
    Room("scratch", f"{_FIRST_ROUND} + {_LATER_ROUNDS}", when=_IN_ROUNDS, help="an index needs room for every round"),
    AtMost("count", 65536, "the count", when="withIndex and size(src) == 2", by="manual", help="the index has 16 bits"),
    Aligned("scratch", by="manual"),
    Aligned("dst", "2 * size(dst)", when="withIndex and address(dst) % size(dst) == 0", by="manual"),
]

ROWS = [
    vector("ReducePairElem", "src", limits=[OneOf("kind", "SUM", by="compiler"), *_GROUPS]),
    vector("ReduceDataBlock", "src", limits=_GROUPS, starts={"dst": "8 * size(dst)"}),
    vector("ReduceRepeat", "src", limits=_REPEATS, starts={"dst": _RESULT_BYTES}),
    vector(
        "ReduceAll",
        "src",
        limits=_ALL,
        destroys=[Destroys("scratch", _LATER_ROUNDS, _FIRST_ROUND, _IN_ROUNDS)],
        starts={"dst": "size(dst)"},
    )._replace(orders=AWAITS_VECTOR),  # in the forms that end in scalar code
    *(
        Op(f"vector.{name}", limits=[Types("T", REALS)], idle="core == 'cube'", orders=AWAITS_VECTOR)
        for name in ("LastSum", "LastExtreme")
    ),
]
