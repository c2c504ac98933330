"""The steps of plain Matmul, for a kernel that is given no checkout."""

from ascinterp.spec.chips import CHIPS
from ascinterp.spec.limits import AtLeast, AtMost, In, Limit, Multiple, Never, Range
from ascinterp.spec.table import ANY_ORDER, Op, plain

_FROM_HOST = "take the tiling from the host's GetTiling"
_POSITIVE = ("singleCoreM", "singleCoreN", "singleCoreK", "baseM", "baseN", "baseK", "stepM", "stepN")


def _fits(memory: str, what: str, size: str) -> list[Limit]:
    what = f"the size in bytes of {what} in {memory}"
    return [AtMost(size, chip.memories[memory], what=what, on=name, help=_FROM_HOST) for name, chip in CHIPS.items()]


_A, _B = "tiling.baseM * tiling.baseK * size(A)", "tiling.baseN * tiling.baseK * size(B)"
_TILING = [
    *(AtLeast(f"tiling.{field}", 1, help=_FROM_HOST) for field in _POSITIVE),
    *(Multiple(f"tiling.{field}", 16, help=_FROM_HOST) for field in ("baseM", "baseN")),
    *_fits("L0A", "the tiles of A", f"{_A} * tiling.dbL0A"),
    *_fits("L0B", "the tiles of B", f"{_B} * tiling.dbL0B"),
    *_fits("L0C", "the tiles of C", "tiling.baseM * tiling.baseN * 4 * tiling.dbL0C"),
    *_fits("L1", "the tiles of A and B", f"{_A} * tiling.depthA1 + {_B} * tiling.depthB1"),
    Range("tiling.iterateOrder", 0, 1, help=_FROM_HOST),
]
_IN_TYPE = "set the fourth argument of its MatmulType to match"
_TRANSPOSING = [
    Never("isAsked and not isAllowed", "this matrix is transposed, which its MatmulType does not allow", help=_IN_TYPE),
    Never(
        "isAllowed and not isAsked and not isFree",
        "only a matrix of 16-bit elements may be used both transposed and as it is",
        by="manual",
        help=_IN_TYPE,
    ),
]
_BIAS = Limit("tiling.isBias == 1", "a bias needs a tiling whose `isBias` is 1", help="call EnableBias on the host")

ROWS = [
    Op("cube.CheckMatmul", limits=_TILING),
    Op("cube.CheckTransposing", limits=_TRANSPOSING),
    Op("cube.CheckBias", limits=[_BIAS]),
    Op("cube.MultiplyTile", limits=[AtLeast("aPart.columns", 1, what="K")], orders=ANY_ORDER),
    Op("cube.StoreTile", limits=[Range("atomic", 0, 3)], orders=ANY_ORDER),
    Op("cube.FetchTile", limits=[In("dst", "UB")], orders=ANY_ORDER),
    Op("cube.AwaitTiles", orders=ANY_ORDER),
    *plain("cube", "NewMatmulTile AnnounceTiles ServeMatmul RefuseMatmul"),
]
