"""What the rows of vector calls share: their forms, and what they ask of each tensor."""

from collections.abc import Mapping, Sequence

from ascinterp.spec.limits import Aligned, Apart, AtLeast, Limit, Objector, Range, Types, in_ub
from ascinterp.spec.table import Destroys, Op

COUNTED = "given(count)"
MASKED = "not given(count)"
IDLE = "core == 'cube' or count == 0 or repeats == 0 and not state.counter_mode"
TWO_TENSORS = "is_tensor(src0) and is_tensor(src1) and not given(scalarIndex)"
SCRATCH_UB = "chip.physical_ub - chip.scratch_ub"  # its address
CAST_FIRST = "Cast to float first, and the result back"
MOST_REPEATS = 255

COUNT = AtLeast("count", 0, "the count", when="chip.imitates_masks or isSetMask != 0")
BLOCK_REPEATS = Range(
    "repeats", 0, MOST_REPEATS, "the number of repeats"
)  # of a call that counter mode does not change


def vector(
    name: str,
    reads: str,
    writes: str = "dst",
    limits: Sequence[Limit] = (),
    steps: str = "",
    destroys: Sequence[Destroys] = (),
    numbers: str = "",
    starts: Mapping[str, int | str] | None = None,
) -> Op:
    """A call on pipe V, whose tensors are in UB.

    `numbers` are the inputs that never are tensors. `starts` has the alignments that are not a block.
    """
    operands = [name for name in dict.fromkeys(f"{writes} {reads}".split()) if name not in numbers.split()]
    placement = [limit for operand in operands for limit in _placement(operand, starts or {})]
    return Op(
        f"vector.{name}", "V", reads.split(), writes.split(), [*limits, *placement], IDLE, (*steps.split(),), destroys
    )


def _placement(operand: str, starts: Mapping[str, int | str]) -> list[Limit]:
    position, start = in_ub(operand, even_if_idle=True)  # a cube core skips the call, and leaves L1 as it was
    if operand in starts:
        start = Aligned(operand, starts[operand])
    elif operand in ("src0", "src1"):  # the one that `scalarIndex` names gives only its first element
        start = Aligned(operand, f"size({operand}) if scalarIndex == {operand[-1]} else 32")
    return [position, start]


def mask_form(size: str = "size(dst)", most_repeats: int = MOST_REPEATS, when: str = "True") -> list[Limit]:
    """`size` is that of the widest element. In counter mode the mask is a count, and the repeats are ignored."""
    repeats = Limit(
        f"0 <= repeats <= {most_repeats} or state.counter_mode",
        f"the number of repeats is {{repeats}}, but must be from 0 to {most_repeats}",
    )
    return [mask_length(size, when), repeats]


def mask_length(size: str, when: str = "True") -> Limit:
    return Limit(
        f"0 <= mask <= 256 // {size} or state.counter_mode",
        f"the mask is {{mask}}, but a repeat has only {{256 // {size}}} lanes of this type",
        when=f"isSetMask != 0 and ({when})",
        help="use more repeats, or the form that takes a count",
    )


def types(masked: str, counted: str = "", when: str = "True", of: str = "dst", help: str = CAST_FIRST) -> list[Limit]:
    """On dav-3510: those of the mask forms, and those that the count form adds."""
    if not counted:
        return [Types(of, masked, on="dav-3510", when=when, by="compiler", help=help)]
    forms = {COUNTED: f"{masked} {counted}", MASKED: masked}
    return [
        Types(of, allowed, on="dav-3510", when=f"{form} and ({when})", by="compiler", help=help)
        for form, allowed in forms.items()
    ]


def older_types(
    allowed: str, by: Objector = "chip", when: str = "True", of: str = "dst", help: str = CAST_FIRST
) -> Limit:
    """On dav-2201."""
    return Types(of, allowed, on="dav-2201", when=when, by=by, help=help)


def extent(operand: str) -> str:
    """The bytes from its start that a call certainly touches."""
    return f"(count if {COUNTED} else 1) * size({operand})"


def scalar_apart(dst_bytes: str = extent("dst")) -> list[Limit]:
    """A tensor that stands for a scalar may not lie in the destination."""
    return [
        Apart("dst", dst_bytes, f"src{place}", f"size(src{place})", when=f"scalarIndex == {place}", by="manual")
        for place in (0, 1)
    ]
