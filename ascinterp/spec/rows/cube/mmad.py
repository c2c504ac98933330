"""Mmad in its forms."""

from ascinterp.spec.element_types import FLOAT4
from ascinterp.spec.limits import AtMost, Limit, Multiple, Needs, Never
from ascinterp.spec.rows.cube.forms import UNIT_FLAG, cube, placed
from ascinterp.spec.table import Op, plain

_FP8 = "float8_e4m3fn float8_e5m2"
_ALIKE = ("int8", "float16", "bfloat16", "float32")
_NOTHING = "params.m == 0 or params.n == 0 or params.k == 0"


def _factors(form: str, chip: str, families: tuple[str, ...], when: str = "") -> Limit:
    """Both factors are of one family of types."""
    pairs = tuple((a, b) for family in families for a in family.split() for b in family.split())
    says = f"{{chip.name}} has no {form} multiplication of {{type(fm)}} by {{type(filter)}}"
    return Limit(f"(type(fm), type(filter)) in {pairs}", says, on=chip, when=when)


def _mmad(name: str, is_scaled: str, *limits: Limit) -> Op:
    # The scales lie at a sixteenth of the address, and fp8 covers a piece of them with two fractals.
    fractals = f"1024 if ({is_scaled}) and bits(fm) == 8 else 512"
    common = [
        *placed("dst", "L0C", 1024),
        *placed("fm", "L0A", fractals),
        *placed("filter", "L0B", fractals),
        Limit(
            "type(dst) == ('int32' if type(fm) in ('int8', 'int4') else 'float32')",
            "a product of {type(fm)} cannot go into {name(dst)}, which holds {type(dst)}",
            help="the result is int32 or float: convert it in Fixpipe, with quantPre",
        ),
        *(AtMost(f"params.{side}", 4095) for side in "mnk"),
        UNIT_FLAG,
    ]
    return cube(name, "M", "fm filter", [*limits, *common], _NOTHING)


_IN_TABLE = "memory(bias) == 'BIAS'"
_BIAS = [
    *placed("bias", "BIAS L0C"),
    Limit("bits(bias) == 32", "the bias must be float or int32_t, not {type(bias)}", when=_IN_TABLE),
    Never(
        "params.cmatrixInitVal and not params.isBias",
        "the bias is ignored, because cmatrixInitVal is true and so the result starts from zero",
        when=_IN_TABLE,
        help="set cmatrixInitVal to false",
    ),
    Limit("type(bias) == type(dst)", "the bias is {type(bias)}, and is added as {type(dst)}", when=_IN_TABLE),
]
_SCALED = "scaled or bits(fm) == 4 and type(fm) != 'int4'"
_WHOLE_GROUPS = "`k` is {params.k}, but must be a multiple of 64 with block scales"

ROWS = [
    _mmad(
        "Mmad",
        _SCALED,
        _factors("plain", "dav-3510", (*_ALIKE, _FP8, "hifloat8"), f"not ({_SCALED})"),
        _factors("scaled", "dav-3510", (_FP8, FLOAT4), _SCALED),
        _factors("plain", "dav-2201", (*_ALIKE, "int4")),
        Multiple("params.k", 64, when=_SCALED, says=_WHOLE_GROUPS),
        *_BIAS,
    ),
    _mmad(
        "MmadMx",
        "True",
        _factors("scaled", "dav-3510", (_FP8, FLOAT4)),
        Needs("has_scaled_mmad", "scaled multiplication"),
        Multiple("params.k", 64, says=_WHOLE_GROUPS),
        *_BIAS,
    ),
    _mmad(
        "MmadWithSparse",
        "False",
        Needs("has_sparse_mmad", "sparse multiplication"),
        _factors("sparse", "dav-2201", ("int8",)),
        Never("params.kDirectionAlign", "a sparse multiplication takes no `kDirectionAlign`", by="manual"),
    ),
    *plain("cube", "SetHF32Mode SetHF32TransMode"),
]
