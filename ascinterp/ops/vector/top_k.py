"""The high-level call that takes the largest or smallest elements of each row. Of equal ones, the earlier wins."""

from collections.abc import Sequence
from operator import index
from typing import Any

import numpy as np

from ascinterp.machine.core import Core
from ascinterp.machine.dtypes import Array, DType
from ascinterp.machine.memory import Tensor
from ascinterp.machine.pipe import Pipe
from ascinterp.machine.region import Region
from ascinterp.ops.numerics.formats import bits_of, decode
from ascinterp.ops.own_order import order_before
from ascinterp.ops.registry import NeedsCheckout, op
from ascinterp.ops.vector.masks import lanes_for
from ascinterp.ops.vector.matrix import Matrix, check_tiling, issue_on_rows, over_rows
from ascinterp.ops.vector.stages import Stages
from ascinterp.spec.chips import whole_blocks

_RECORD = 8  # bytes: a value with its index


def _merge_ranks(values: Array, dtype: DType, largest: bool) -> Array:
    """Keys that ascend in the order of taking. NaN comes first either way."""
    exact = np.clip(decode(values, dtype).astype(np.float64), -1e300, 1e300)
    return np.where(np.isnan(exact), -np.inf, -exact if largest else exact)


def _radix_ranks(values: Array, dtype: DType, largest: bool) -> Array:
    """The same by bits, so that a NaN lies beyond the infinity of its sign."""
    bits = bits_of(values)
    sign = bits.dtype.type(1 << dtype.bits - 1)
    if dtype.kind == "float":
        bits = np.where(bits > sign, ~bits, bits | sign)
    elif values.dtype.kind == "i":
        bits = bits ^ sign
    return ~bits if largest else bits


def _pitch(k: int, size: int) -> int:
    return whole_blocks(k * size) // size


def _expected(info: Any, k: int, size: int, is_small: bool) -> dict[str, int]:
    if is_small:
        return {"maskOffset": info.outter * k, "innerDataSize": info.outter * info.inner * _RECORD // size}
    return {
        "maskOffset": info.outter * _pitch(k, size),
        "innerDataSize": info.inner * _RECORD // size,
        "kAlignFourBytes": _pitch(k, 4),
        "maskVreducev2FourBytes": 2 * k,
    }


@op("vector.TopK")
def top_k(
    core: Core,
    dst: Tensor,
    dstIndex: Tensor,
    src: Tensor,
    srcIndex: Tensor,
    finish: Tensor,
    k: int,
    tiling: Any,
    info: Any,
    isLargest: bool,
    isInitIndex: bool,
    isHasfinish: bool,
    mode: str,
    algo: str,
    order: str,
    sorted: bool,
    destroyed: Sequence[Region],
) -> None:
    """A merge takes a row's padding for data; a radix selection leaves it out."""
    k, (rows, pitch, live), dtype = index(k), map(index, info), src.dtype
    if not lanes_for(core, src, rows * pitch):
        return
    is_small, merges = mode == "TOPK_NSMALL", algo == "MERGE_SORT"
    if merges:
        check_tiling(core, tiling, _expected(info, k, dtype.size, is_small))
    elif not sorted:
        raise NeedsCheckout("the order in which TopK leaves an unsorted result")
    largest = isLargest if merges or order == "UNSET" else order == "LARGEST"
    if not merges or (is_small and not core.chip.has_library_in_registers):
        order_before(core, "vector.TopK")
    negates = merges and not largest  # the whole result at the end, its padding too
    columns = pitch if merges else live
    origin = Matrix(core, src, "src", rows, columns, pitch)
    labels = Matrix(core, srcIndex, "srcIndex", rows if is_small else 1, columns, pitch) if isInitIndex else None
    ends = Matrix(core, finish, "finish", 1, rows) if isHasfinish and not is_small else None

    def result(tensor: Tensor, role: str) -> Matrix:
        layout = (1, rows * k) if is_small else (rows, k, _pitch(k, tensor.dtype.size))
        return Matrix(core, tensor, role, *layout)

    targets = result(dst, "dst"), result(dstIndex, "dstIndex")

    def run(pipe: Pipe) -> Stages:
        values, value_tags = origin.load_raw(pipe)
        numbers, number_tags = labels.load_raw(pipe) if labels else (np.arange(columns, dtype=np.int32), np.uint8(0))
        ranks = (_merge_ranks if merges else _radix_ranks)(values, dtype, largest)
        taken = ranks.argsort(axis=1, kind="stable")[:, :k]

        def take(matrix: Any) -> Array:
            return np.take_along_axis(np.broadcast_to(matrix, values.shape), taken, axis=1)

        tags = np.broadcast_to(over_rows(value_tags), taken.shape)
        places, place_tags = take(numbers), np.maximum(tags, take(number_tags))
        if ends:
            is_over, doubts = (each.T for each in ends.load_raw(pipe))
            places, place_tags = np.where(is_over, np.int32(live), places), np.maximum(place_tags * ~is_over, doubts)
        chosen = take(values)
        yield
        for target, found, found_tags in zip(targets, (chosen, places), (tags, place_tags), strict=True):
            store = target.store if negates else target.store_live
            store(pipe, found.reshape(target.shape), found_tags.reshape(target.shape))

    issue_on_rows(core, origin, "Sort Store", run, destroyed)
