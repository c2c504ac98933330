"""High-level calls on a matrix whose rows are padded to whole blocks: softmax, masks and quantisation."""

from ascinterp.spec.element_types import B8, B16, B32, FLOAT4, FLOAT8, FLOATS, REALS
from ascinterp.spec.limits import Apart, AtLeast, Limit, Multiple, OneOf, Range, Types
from ascinterp.spec.rows.vector.high_level import IN_REGISTERS, IN_STEPS, ScratchUse, call, element_types, whole_rows
from ascinterp.spec.table import Op

_BLOCK = "32 // size(src)"
_GRADIENT_OF_HALVES = "32 + 3 * shape.srcK if size(src) == 2"
_SHAPE = "pass a SoftMaxShapeInfo of srcM, srcK, oriSrcM and oriSrcK"


def _softmax(name: str, floats: str, reads: str = "", writes: str = "") -> Op:
    """It needs scratch space for a repeat, and for `floats` more.

    `reads` and `writes` are what it has besides `src` and `dst`. Of those, only the first row counts here.
    """
    matrix = "shape.oriSrcM * shape.srcK * size(src)"
    limits = [
        *element_types("src", REALS),
        Range("shape.oriSrcM", 1, "shape.srcM", help=_SHAPE),
        Range("shape.oriSrcK", 1, "shape.srcK", help=_SHAPE),
        whole_rows("shape.srcK", "src"),
    ]
    if "sum" in reads + writes:
        limits += element_types("src sum", "float16,float16 float16,float32 float32,float32")
    dst = "32" if name == "SoftmaxGradFront" else matrix
    if dst == matrix:
        limits.append(Apart("dst", dst, "src", matrix, in_place=True))
    sources, results = dict.fromkeys(reads.split(), "4"), dict.fromkeys(writes.split(), "4")
    scratch = ScratchUse(IN_STEPS, stated=f"256 + 4 * ({floats})" if floats else 0)
    return call(name, {"src": matrix, **sources}, {"dst": dst, **results}, limits, scratch)


def _select() -> Op:
    matrix = "info.firstAxis * info.srcLastAxis * size(dst)"
    reads = {"src0": matrix, "src1": matrix, "mask": "info.firstAxis * info.maskLastAxis * size(mask)"}
    limits = [
        *element_types("dst", REALS),
        *element_types("mask", f"bool {B8} {B16} {B32}"),
        whole_rows("info.srcLastAxis", "dst"),
        whole_rows("info.maskLastAxis", "mask"),
        AtLeast("info.maskLastAxis", "info.srcLastAxis"),
        Multiple("info.maskLastAxis", 16, by="manual"),
        *(Apart("dst", matrix, each, matrix, in_place=True) for each in ("src0", "src1")),
    ]
    halves = "2 * whole_blocks(min(info.firstAxis * info.srcLastAxis, 4096))"
    scratch = ScratchUse(IN_STEPS, stated=f"max(1024, {halves} + 512)")
    return call("SelectBytes", reads, {"dst": matrix}, limits, scratch, f"{matrix} == 0")


def _drop_out() -> Op:
    """Modes 1 and 2 have a byte of mask for each element, and 3 and 4 a bit. In 0 the shapes choose."""
    columns, pitch = "info.srcLastAxis", "info.maskLastAxis"
    matrix = f"info.firstAxis * {columns} * size(dst)"
    has_gaps = f"(mode in (1, 4) or mode == 0 and {columns} != {pitch} and {columns} != 8 * {pitch})"
    has_bytes = f"(mode in (1, 2) or mode == 0 and {columns} <= {pitch})"
    limits = [
        Types("dst", FLOATS, when=IN_REGISTERS, by="compiler"),
        Types("dst", REALS, when=IN_STEPS, by="compiler"),
        Range("mode", 0, 4, by="compiler"),
        Multiple(f"{columns} * size(dst)", 32, "the size in bytes of a row", when=has_gaps),
        AtLeast(pitch, f"{columns} if {has_bytes} else ({columns} + 7) // 8", when=has_gaps),
        Apart("dst", matrix, "src", matrix, in_place=True),
    ]
    scratch = ScratchUse(f"{IN_STEPS} and {has_bytes}", stated=512)
    return call("DropOut", {"src": matrix, "mask": "1"}, {"dst": matrix}, limits, scratch, f"{matrix} == 0")


def _quantise() -> Op:
    limits = [
        *element_types("src", FLOATS, REALS),
        Multiple("scaleCount", 32, by="manual"),
        Limit("offsetCount == scaleCount", "`offsetCount` must equal `scaleCount`", by="manual"),
        Multiple("count * size(src)", 32, "the size in bytes of the source", by="manual"),
    ]
    reads = dict.fromkeys(("src", "scale", "offset"), "32")
    return call("AscendQuant", reads, {"dst": "32"}, limits, ScratchUse(IN_STEPS, stated=512))


def _quantise_rows() -> Op:
    scales = "float16,float16 bfloat16,bfloat16 float32,float32 float16,float32 bfloat16,float32"
    limits = [
        Types("src", FLOATS, by="compiler"),
        Types("scale", FLOATS, by="compiler"),
        OneOf("policy", "PER_TOKEN PER_GROUP", by="compiler"),
        Types("dst", f"int8 {FLOAT8}", when="policy == 'PER_TOKEN'", by="compiler"),
        Types("dst", f"int8 {FLOAT8} {FLOAT4}", by="compiler"),
        Types("src scale", scales),
        AtLeast("params.n", 1),
        whole_rows("params.n", "dst"),
        Multiple("params.calCount", "max(params.n, 1)"),
    ]
    reads = {"src": "params.calCount * size(src)", "scale": "1", "offset": "1"}
    return call("AscendQuantRows", reads, {"dst": "params.calCount"}, limits, ScratchUse("False"))


def _dequantise() -> Op:
    src, dst = "params.m * params.n * 4", "params.m * params.n * size(dst)"
    numbers = "float32,float32 float32,bfloat16 bfloat16,float32 bfloat16,bfloat16"
    limits = [
        Types("dst scale", f"{numbers} float16,uint64", when="is_tensor(scale)", by="compiler"),
        Types("dst scale", numbers, when="not is_tensor(scale)", by="compiler"),
        Range("params.calCount", 1, "params.n"),
        whole_rows("params.n", "src"),
        Apart("dst", dst, "src", src, by="manual"),
    ]
    reads = {"src": src, "scale": "params.calCount * size(scale)"}
    scratch = ScratchUse(IN_STEPS, stated="4 * (72 + 2 * params.n)")
    return call("AscendDequant", reads, {"dst": dst}, limits, scratch, "params.m * params.n == 0")


ROWS = [
    _softmax("SoftMax", f"{_BLOCK} + shape.srcK", writes="sum max"),
    _softmax("SimpleSoftMax", "", reads="sum max"),
    _softmax("SoftmaxFlashV2", "64 // size(sum) + shape.srcK if size(src) == 2 else 8", writes="sum max"),
    _softmax("SoftmaxGrad", f"{_GRADIENT_OF_HALVES} else 16 + shape.srcK", reads="grad"),
    _softmax("SoftmaxGradFront", f"{_GRADIENT_OF_HALVES} else 8 + shape.srcK", reads="grad"),
    _select(),
    _drop_out(),
    _quantise(),
    _quantise_rows(),
    _dequantise(),
]
