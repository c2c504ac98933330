"""Compare, which gives a bit for each element, Select, which reads such bits, and the register between them."""

from ascinterp.spec.element_types import B8, B16, B32, B64, COMPLEX, FLOATS, REALS
from ascinterp.spec.limits import AtMost, Limit, Never, OneOf, Types
from ascinterp.spec.rows.vector.forms import (
    CAST_FIRST,
    COUNT,
    COUNTED,
    MASKED,
    SCRATCH_UB,
    TWO_TENSORS,
    mask_form,
    older_types,
    scalar_apart,
    types,
    vector,
)
from ascinterp.spec.table import ALL_PIPES, Destroys, OwnOrder

_ORDINARY = f"{B16} {B32} {FLOATS}"
_LANES = "(256 // size(src0))"
_BYTES_OF_BITS = "ReinterpretCast the result to uint8_t"


def _whole_repeats(chip: str) -> Limit:
    return Limit(
        f"count % {_LANES} == 0",
        f"{{callee}} needs whole repeats of {{{_LANES}}} elements, but the count is {{count}}",
        on=chip,
        by="chip" if chip == "dav-2201" else "manual",
        help=f"round it up to {{count + -count % {_LANES}}}",
    )


_EQUAL_ONLY = "{callee} with CMPMODE::{mode} does not take {type(src0)} on {chip.name}"
_COMPARE = [
    *types(REALS, when="not given(dst)", of="src0"),
    *types(_ORDINARY, f"{B8} {B64} float64", "given(dst) and not given(scalarIndex)", "src0"),
    *types(f"{B8} {_ORDINARY}", f"{B64} float64", "given(scalarIndex)", "src0"),
    *types(B8, when=f"{MASKED} and {TWO_TENSORS}", help=_BYTES_OF_BITS),
    *types("uint8", when=f"not ({TWO_TENSORS})", help=_BYTES_OF_BITS),
    older_types(REALS, when="not given(dst)", of="src0"),
    older_types(f"int32 {REALS}", of="src0"),
    # In any other mode, the SDK still tests for equality.
    Never("type(src0) == 'int32' and mode != 'EQ'", _EQUAL_ONLY, on="dav-2201", help=CAST_FIRST),
    COUNT,
    *mask_form("size(src0)", when="not (chip.compares_whole_repeats and given(dst))"),
    _whole_repeats("dav-2201"),
    _whole_repeats("dav-3510"),
    Never(f"type(src0) == 'float64' and mode != 'EQ' and not ({TWO_TENSORS})", _EQUAL_ONLY, by="manual"),
    Types("dst", B8, when=TWO_TENSORS, by="manual", help=_BYTES_OF_BITS),
    older_types("uint8", "manual", "not is_tensor(src1)", help=_BYTES_OF_BITS),
    *scalar_apart(f"count // 8 if {COUNTED} else 1"),
]

_SCALAR_MODE = "mode == 'VSEL_TENSOR_SCALAR_MODE'"
_HAS_SCALAR = "given(src1) and not (is_tensor(src0) and is_tensor(src1))"
_BIT_TYPES = "uint8 uint16 uint32 uint64"
_SELECT = [
    *types(_ORDINARY, f"{B8} {B64} {COMPLEX}"),
    *types(_BIT_TYPES, of="bits", help=""),
    older_types(_ORDINARY),
    Never(
        f"{_SCALAR_MODE} and given(bits) and is_tensor(src1)",
        "Select computes nothing on {chip.name} when VSEL_TENSOR_SCALAR_MODE is given two tensors",
        on="dav-2201",
        help="use VSEL_TENSOR_TENSOR_MODE, or pass a scalar",
    ),
    COUNT,
    *mask_form(),
    OneOf("mode", "VSEL_TENSOR_SCALAR_MODE", "the mode of a Select with a scalar", when=_HAS_SCALAR, by="manual"),
    Never(
        f"{_SCALAR_MODE} and given(bits) and {TWO_TENSORS}",
        "VSEL_TENSOR_SCALAR_MODE is given two tensors, and no BinaryConfig says which stands for the scalar",
        on="dav-3510",
        by="manual",
        help="use VSEL_TENSOR_TENSOR_MODE, pass a scalar, or give a config as a template argument",
    ),
    older_types(REALS, "manual", help="ReinterpretCast the tensors to half or float"),
    older_types(_BIT_TYPES, "manual", of="bits", help=""),
    *scalar_apart(),
]
# The scalar, or the address of the bits, passes through here on its way to the register.
_OPERAND = Destroys(
    "UB",
    "128 if is_tensor(src1) else 32 * size(dst)",
    SCRATCH_UB,
    "chip.selects_through_scratch and given(bits) and given(src1) and mode != 'VSEL_CMPMASK_SPR'",
)
_FITS_THE_REGISTER = [AtMost("bits(dst)", 32, "the element's width", by="manual")]
_BETWEEN_BARRIERS = OwnOrder([ALL_PIPES], [ALL_PIPES], chips_with="imitates_masks")

ROWS = [
    vector("Compare", "src0 src1", limits=_COMPARE),
    vector("Select", "bits src0 src1", limits=_SELECT, destroys=[_OPERAND]),
    vector("GetCmpMask", "", limits=_FITS_THE_REGISTER, starts={"dst": 16})._replace(orders=_BETWEEN_BARRIERS),
    vector("SetCmpMask", "src", "", starts={"src": 16})._replace(orders=_BETWEEN_BARRIERS),
]
