"""High-level calls that normalise each row of a matrix."""

from ascinterp.spec.element_types import REALS
from ascinterp.spec.limits import Aligned, Apart, AtLeast, AtMost, In, Multiple, Range, Types
from ascinterp.spec.rows.vector.high_level import (
    ASKS_SCALAR_CODE,
    IN_REGISTERS,
    IN_STEPS,
    ScratchUse,
    call,
    element_types,
    whole_rows,
)
from ascinterp.spec.table import Destroys, Op


def _rms_norm() -> Op:
    rows = "(tiling.loopRound * tiling.mainBsLength + tiling.tailBsLength)"
    matrix, row = f"{rows} * tiling.hLength * size(src)", "tiling.originalHLength * size(src)"
    basic = f"isBasicBlock and {IN_STEPS}"
    limits = [
        *element_types("src", REALS),
        AtLeast("tiling.mainBsLength", 1),
        Range("tiling.originalHLength", 1, "tiling.hLength"),
        whole_rows("tiling.hLength", "src"),
        Multiple("tiling.hLength", 64, when=basic),
        AtMost("tiling.hLength", 2047, when=basic),
        Apart("dst", matrix, "src", matrix, in_place=True),
        Apart("dst", matrix, "gamma", row),
    ]
    in_steps = "tiling.mainBsLengthAlign + tiling.mainBshLength * (4 // size(src))"
    scratch = ScratchUse("True", f"4 * (tiling.mainBsLength if {IN_REGISTERS} else {in_steps})")
    return call("RmsNorm", {"src": matrix, "gamma": row}, {"dst": matrix}, limits, scratch, orders=ASKS_SCALAR_CODE)


def _layer_norm() -> Op:
    rows, row = "tiling.bLength * tiling.sLength * size(src)", "tiling.hLength * size(src)"
    matrix = f"{rows} * tiling.hLength"
    reads, writes = {"src": matrix, "gamma": row, "beta": row}, {"dst": matrix, "mean": rows, "spread": rows}
    limits = [
        *element_types("src", REALS),
        AtLeast(matrix, 1, what="the size of the tiling's matrix"),
        whole_rows("tiling.hLength", "src"),
        Apart("dst", matrix, "src", matrix, in_place=True),
        *(Apart(name, rows, *source) for name in ("mean", "spread") for source in reads.items()),
    ]
    reuses = "isReuseSource and size(src) == 4"
    last = f"(tiling.secondTmpStartPos if {reuses} else tiling.thirdTmpStartPos)"
    source = Destroys("src", "4 * tiling.inputRoundSize", when=f"{reuses} and {IN_STEPS}")
    scratch = ScratchUse(IN_STEPS, f"4 * ({last} + tiling.oneTmpSize)")
    return call("LayerNorm", reads, writes, limits, scratch, destroys=[source])


def _layer_norm_separate() -> Op:
    matrix, rows = "para.aLength * para.rLengthWithPadding * size(src)", "4 * para.aLength"
    pairs = "float32,float32 float16,float16 float16,float32"
    limits = [
        Types("src gamma", f"{pairs} bfloat16,bfloat16 bfloat16,float32", when=IN_REGISTERS, by="compiler"),
        Types("src gamma", pairs, when=IN_STEPS, by="compiler"),
        Range("para.rLength", 1, "para.rLengthWithPadding"),
        whole_rows("para.rLengthWithPadding", "src"),
        Apart("dst", matrix, "src", matrix, by="manual"),
    ]
    for weight, is_used in (("gamma", "not config.isNoGamma"), ("beta", "not config.isNoBeta")):
        limits += [In(weight, "UB", when=is_used), Aligned(weight, when=is_used)]
    in_steps = "4 * (tiling.secondTmpStartPos + tiling.oneTmpSize)"
    scratch = ScratchUse("True", f"{rows} if {IN_REGISTERS} else {in_steps}")
    writes = {"dst": matrix, "mean": rows, "spread": rows}
    return call(
        "LayerNormSeparate", {"src": matrix}, writes, limits, scratch, f"{matrix} == 0", orders=ASKS_SCALAR_CODE
    )


ROWS = [_rms_norm(), _layer_norm(), _layer_norm_separate()]
