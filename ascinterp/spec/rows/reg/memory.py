"""Moving data between UB and registers."""

from ascinterp.spec.effort import HALF_RATE, INDEXED, ORDINARY, Effort
from ascinterp.spec.limits import Aligned, AtMost, Limit, OneOf
from ascinterp.spec.rows.reg.forms import holdable, instruction, must, paired_if_wide, single, takes
from ascinterp.spec.table import Op

_ONE_LOADED = (
    "NORM BRC_B8 BRC_B16 BRC_B32 US_B8 US_B16 DS_B8 DS_B16 UNPACK_B8 UNPACK_B16 UNPACK_B32 UNPACK4_B8 BLK E2B_B16 "
    "E2B_B32"
)
_ONE_STORED = (
    "NORM NORM_B8 NORM_B16 NORM_B32 FIRST_ELEMENT_B8 FIRST_ELEMENT_B16 FIRST_ELEMENT_B32 PACK_B16 PACK_B32 PACK_B64 "
    "PACK4_B32"
)
# The distributions that move less than a block, with their bytes.
_NARROW_LOADS = {"BRC_B8": 1, "BRC_B16": 2, "BRC_B32": 4, "E2B_B16": 16}
_NARROW_STORES = {"FIRST_ELEMENT_B8": 1, "FIRST_ELEMENT_B16": 2, "FIRST_ELEMENT_B32": 4}
_ORDERS = (
    *(("VEC_STORE", later) for later in ("VEC_LOAD", "VEC_STORE", "SCALAR_LOAD", "SCALAR_STORE")),
    *(("VEC_LOAD", later) for later in ("VEC_STORE", "SCALAR_STORE")),
    *(("SCALAR_STORE", later) for later in ("VEC_LOAD", "VEC_STORE")),
    ("SCALAR_LOAD", "VEC_STORE"),
    *(("VEC_ALL", later) for later in ("VEC_ALL", "SCALAR_ALL")),
    ("SCALAR_ALL", "VEC_ALL"),
)
_MOVES_ON = must(
    "post == 'POST_MODE_UPDATE'", "has no POST_MODE_NORMAL form", help="give it a pointer that is already moved"
)


def _load(name: str, *limits: Limit, effort: Effort = ORDINARY) -> Op:
    return instruction(name, limits, effort)._replace(reads=["addr"])


def _store(name: str, *limits: Limit, effort: Effort = ORDINARY) -> Op:
    return instruction(name, limits, effort)._replace(writes=["addr"])


def _typed(register: str) -> list[Limit]:
    says = f"is given a register of {{type({register})}} and a pointer to {{type(addr)}}: cast one to the other's type"
    return [holdable(register), must(f"type({register}) == type(addr)", says), paired_if_wide(register)]


def _among(names: str) -> str:
    return f"dist in {tuple(f'DIST_{name}' for name in names.split())}"


def _aligned(register: str, second: str, ones: str, twos: str, narrow: dict[str, int], instead: str) -> list[Limit]:
    """`second` is the other register of the form that moves two."""
    unit = "".join(f"{size} if dist == 'DIST_{name}' else " for name, size in narrow.items()) + "32"
    of_64_bits = "DIST_NORM" if register == "dst" else "DIST_NORM DIST_PACK_B64"
    return [
        *_typed(register),
        _MOVES_ON,
        must(_among(ones), "does not take {dist} with one register", f"not given({second})"),
        must(_among(f"{twos}_B8 {twos}_B16 {twos}_B32"), "does not take {dist} with two registers", f"given({second})"),
        single(register, "given(offset)"),
        Aligned(
            "addr", unit, when="not given(offset)", help=f"use {instead}, or lay the data out on aligned addresses"
        ),
        OneOf(
            "dist",
            of_64_bits,
            "the distribution of 64-bit elements",
            when=f"size({register}) == 8 and not given({second})",
            by="manual",
        ),
    ]


def _blocks(register: str) -> list[Limit]:
    narrow = must(f"size({register}) <= 4", "with DATA_BLOCK_COPY takes elements of at most 32 bits")
    return [*_typed(register), narrow, single(register), Aligned("addr")]


def _indices(register: str) -> list[Limit]:
    return [
        takes("b", "uint16", "size(addr) <= 2"),
        takes("b", "uint32", "size(addr) == 4"),
        takes("b", "uint32 uint64", "size(addr) == 8"),
        paired_if_wide("b"),
        must(
            f"b.registers == 2 or {register}.registers == 1",
            "needs a RegTraitNumTwo register of 64-bit indices for a RegTraitNumTwo register of data",
            "size(b) == 8",
        ),
    ]


_GATHERED = must(
    "size(dst) == max(size(addr), 2)", "from {type(addr)} needs a register of {8 * max(size(addr), 2)}-bit elements"
)

ROWS = [
    _load(
        "LoadAlign", *_aligned("dst", "dst1", _ONE_LOADED, "DINTLV", _NARROW_LOADS, "LoadUnAlignPre and LoadUnAlign")
    ),
    _store(
        "StoreAlign", *_aligned("a", "b", _ONE_STORED, "INTLV", _NARROW_STORES, "StoreUnAlign and StoreUnAlignPost")
    ),
    _load("LoadMask", _MOVES_ON),
    _store("StoreMask", _MOVES_ON, must("dist != 'DIST_DS'", "of a mask does not take DIST_DS")),
    _load("LoadBlocks", *_blocks("dst"), effort=HALF_RATE),
    _store("StoreBlocks", *_blocks("a"), effort=HALF_RATE),
    _load("Gather", holdable("dst"), _GATHERED, paired_if_wide("dst"), *_indices("dst"), effort=INDEXED),
    _load("GatherB", *_typed("dst"), single("dst"), takes("b", "uint32"), effort=HALF_RATE),
    _store("Scatter", *_typed("a"), *_indices("a"), effort=INDEXED),
    _load("Load", *_typed("dst"), single("dst")),
    _store("Store", *_typed("a"), AtMost("count", "256 * a.registers // size(a)")),
    _load("LoadUnAlignPre"),
    _load("LoadUnAlign", *_typed("dst"), _MOVES_ON, single("dst", "given(offset)")),
    _store("StoreUnAlign", *_typed("a"), _MOVES_ON, single("a", "given(offset)")),
    _store("StoreSqueezed", *_typed("a"), single("a")),
    _store("StoreMaskUnAlign", must("size(addr) in (2, 4)", "of a mask needs a pointer to 16-bit or 32-bit elements")),
    _store("StoreUnAlignPost"),
    instruction("LocalMemBar", [must(f"(earlier, later) in {_ORDERS}", "cannot order {later} after {earlier}")]),
    *map(instruction, ("CreateAddrReg", "ClearSpr")),
]
